"""What separates the cells of a text file, and splitting its lines by that."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from transect.errors import TransectError
from transect.table.layout import is_value

SPACES, GAPS, WHOLE = " ", "  ", "\x1f"  # WHOLE is in no file, so it leaves lines as they are
_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_TOKENS = {
    SPACES: re.compile(r'"(?:[^"]|"")*"(?!\S)|\d+[-/.]\d+[-/.]\d+ \d+:\S+|#\s+\S+|\S+'),
    GAPS: re.compile(r"\S+(?: \S+)*"),
}


@dataclass(frozen=True)
class Separator:
    mark: str
    spans: tuple[tuple[int, int], ...] = ()
    """Where each column lies along a line, in text that is aligned with spaces."""

    @property
    def is_space(self) -> bool:
        return self.mark in _TOKENS

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """The cells of each row. It draws no more lines than the row has."""
        if self.is_space:
            return map(self._split_at_spaces, lines)
        return csv.reader(lines, delimiter=self.mark, skipinitialspace=True)

    def _split_at_spaces(self, line: str) -> list[str]:
        tokens = list(_TOKENS[self.mark].finditer(line))
        if not self.spans or len(tokens) in (0, len(self.spans)):
            return [_unquoted(token[0]) for token in tokens]
        if len(wide := _TOKENS[GAPS].findall(line)) == len(self.spans):
            return wide
        cells = [""] * len(self.spans)
        for token in tokens:  # an empty cell, or one with a space in it: go by position
            overlaps = [min(end, token.end()) - max(at, token.start()) for at, end in self.spans]
            column = overlaps.index(max(overlaps))
            cells[column] = f"{cells[column]} {_unquoted(token[0])}".lstrip()
        return cells


def find_separator(text: str, given: str | None) -> Separator:
    """The separator that gives the first lines equal numbers of cells, and the most values."""
    lines = [line for line in itertools.islice(io.StringIO(text), 200) if line.strip()]
    while len(lines) > 6 and sum(map(len, lines)) > 100_000:
        del lines[len(lines) // 2 + 3 :]
        if len(lines) <= 7:
            break
    hint = re.fullmatch(r'"?sep=(.)"?\n', lines[0]) if lines else None
    mark = _NAMES.get(given, given) if given else hint[1] if hint else _best_mark(lines)
    if mark not in _TOKENS and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
        raise TransectError(f"--delimiter cannot be {mark!r}. Give one character, tab or space.")
    return Separator(mark, _spans(lines, mark) if mark in _TOKENS else ())


def usual_width(rows: Iterable[list[str]]) -> int:
    """The commonest number of cells in the later half of these rows."""
    widths = [len(row) for row in rows if any(row)]
    counts = Counter(widths[len(widths) // 2 :])
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _best_mark(lines: list[str]) -> str:
    lines = [line for line in lines if not line.startswith(("# ", "```"))] or lines
    if (
        lines
        and not re.search("[,;\t|]", lines[0])
        and all(map(is_value, map(str.strip, lines[1:])))
    ):
        return WHOLE if len(lines) > 1 and not re.search(r"\d +\d", lines[-1]) else SPACES
    scores: dict[str, tuple[bool, float, float]] = {}  # sure, values in a row, share of rows
    for mark in ("\t", ";", "|", ",", SPACES, GAPS):
        try:
            rows = list(Separator(mark).split(lines))
        except csv.Error:
            continue
        width = usual_width(rows)
        regular = [row for row in rows if len(row) == width]
        if width > 1 and len(regular) >= len(rows) / 3:
            values = sum(is_value(cell.strip()) for row in regular[-5:] for cell in row[:50])
            # 'New York 3' and '5 kg' split at spaces too, so the first row must agree.
            doubtful = mark in _TOKENS and bool(scores) and len(rows[0]) != width
            if mark in _TOKENS and not values and len(rows[0]) != width:
                continue
            scores[mark] = (not doubtful, values / len(regular[-5:]), len(regular) / len(rows))
    steadiest = max((score[2] for score in scores.values()), default=0)
    steady = [mark for mark in scores if scores[mark][2] >= 0.8 * steadiest]
    if marks := [mark for mark in steady if mark not in _TOKENS]:
        most, best = (max(scores[mark][part] for mark in marks) for part in (1, 2))
        steady = [m for m in steady if m in marks or scores[m][2] > best or scores[m][1] > most + 1]
    return max(steady, key=scores.__getitem__, default=WHOLE)


def _spans(lines: list[str], mark: str) -> tuple[tuple[int, int], ...]:
    rows = [[token.span() for token in _TOKENS[mark].finditer(line)] for line in lines]
    width = usual_width(Separator(mark).split(lines))
    regular = [row for row in rows if len(row) == width]
    spans = tuple(
        (min(start for start, _ in column), max(end for _, end in column))
        for column in zip(*regular[len(regular) // 4 :], strict=True)
    )
    aligned = all(left[1] < right[0] for left, right in itertools.pairwise(spans))
    return spans if aligned and any("  " in line for line in lines) else ()


def _unquoted(token: str) -> str:
    quoted = len(token) > 1 and token[0] == token[-1] == '"'
    return token[1:-1].replace('""', '"') if quoted else token
