"""Where a table sits among the first rows of its file: titles, the header, units and the data."""

import functools
import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from transect.errors import TransectError
from transect.table import dates, numbers, words
from transect.table.cells import Heading, rows_named

HEAD_ROWS = 200
_JUDGED_COLUMNS = 60  # a wider table is judged by the columns at its two ends
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°‰$€£²³].*|[-–1]|[\w^.*·-]{1,6}/[\w^.*·/() -]{1,9}|deg ?\w*|"
    r"[kMGmµμunchd]?(m[23]?|g|s|l|L|Pa|W|Wh|V|A|N|Nm|J|Hz|bar|mol|Ohm|Ω|S|B|K|M)|"
    r"(?i:t|h|hrs?|d|min|sec|days?|hours?|years?|yr|weeks?|months?|ppm|ppb|rpm|psi|mph|mpg|ft|in|"
    r"lbs?|oz|hp|dB|C|F|rad|kcal|mmHg|usd|eur|gbp|pcs|count|units?|volts?|seconds?|a\.u\.|TS|RN|"
    r"celsius|fahrenheit|kelvin|percent|degrees?|(kilo|milli|centi)?(met(er|re)s?|grams?|lit(er|re)s?))"
)
_RULE = re.compile(r"[-–—=:+_ ]+")
Rows = Sequence[Sequence[str]]


@dataclass
class Layout:
    headings: list[Heading]
    first: int
    """The position of the first row of data."""
    valued: list[int]
    """Columns that hold numbers or dates."""
    decimal: str | None = None
    dates: str | None = None
    notes: list[str] = field(default_factory=list)


@functools.lru_cache(4096)
def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date."""
    return numbers.spell(cell) is not None or dates.looks_like_date(cell)


def find_layout(
    rows: Rows, header: int | None, expected: Collection[str], start: int = 1
) -> Layout:
    """Lay out the first rows of a file, which are all as long and numbered from `start`.

    `header` is the user's word on it, and `expected` holds names that the header should have.
    """
    head = _Head(rows)
    if not head.filled:
        raise TransectError("The table is empty. Check that the export finished.")
    if header is None:
        names_at = head.row_naming(expected)
        names_at = head.guess_header() if names_at is None else names_at
    elif header and header - start not in head.filled:
        raise TransectError(f"Row {header} is empty, so it cannot be the header. Check --header.")
    else:
        names_at = header - start if header else None
    if names_at is None:
        first = next(i for i in head.filled if head.is_full(i) or i == head.filled[-1])
        names, units = [""] * len(rows[0]), []
    else:
        names, units = list(rows[names_at]), head.rows_of_units(names_at)
        names[0] = re.sub(r"^# ?(?=\S)", "", names[0]) if head.is_comment(names_at) else names[0]
        first = max([names_at, *units]) + 1
    layout = Layout(_headings(names, rows[units[0]] if units else ()), first, head.valued)
    body = [rows[i][j] for i in head.filled if i >= first for j in head.judged]
    layout.decimal = numbers.decimal_mark(body[:: len(body) // 500 * 2 + 1])
    layout.dates = dates.date_order(
        [cell for cell in body if len(cell) > 5 and cell[1:6].count("/")]
    )
    if above := [i + start for i in head.filled if i < (first if names_at is None else names_at)]:
        layout.notes.append(f"Skipped {rows_named(above)} above the table (see --header).")
    if units:
        layout.notes.append(
            f"Read {rows_named([i + start for i in units])} as units or more header, not data."
        )
    if names_at is None and header is None:
        layout.notes.append(
            "No row looks like a header, so the columns are called column1, column2 and so on. "
            f"If row {first + start} holds their names, pass --header {first + start}."
        )
    return layout


def _headings(names: Sequence[str], units: Sequence[str]) -> list[Heading]:
    headings = []
    for position, text in enumerate(names):
        name = words.tidy(text)
        unit = re.sub(r"^[(\[](.*)[)\]]$", r"\1", words.tidy(units[position])) if units else ""
        known = (
            not _RULE.fullmatch(unit) and unit != "1" and f"({unit})" not in name and len(unit) < 20
        )
        heading = Heading(name or f"column{position + 1}", unit if known else "", bool(name))
        if name and name != text:
            heading.origin["label"] = text
        headings.append(heading)
    return headings


class _Head:
    """The first rows, each cell seen as empty, a value or a word."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.filled = [i for i, row in enumerate(rows) if any(cell.strip() for cell in row)]
        self.body = self.filled[len(self.filled) // 2 :][-30:]
        width = len(rows[0]) if rows else 0
        used = [j for j in range(width) if any(rows[i][j].strip() for i in self.body)]
        half = _JUDGED_COLUMNS // 2
        self.judged = used if len(used) <= _JUDGED_COLUMNS else used[:half] + used[-half:]
        self.valued = [j for j in self.judged if self._holds_values(j)]
        self.worded = [j for j in self.judged if j not in self.valued]

    def _holds_values(self, column: int) -> bool:
        cells = [self.rows[i][column].strip() for i in self.body]
        known = [is_value(cell) for cell in cells if cell.casefold() not in words.NO_VALUE]
        return sum(known) > len(known) / 2

    def cells(self, row: int, columns: Sequence[int]) -> list[str]:
        return [cell for j in columns if (cell := self.rows[row][j].strip())]

    def is_full(self, row: int) -> bool:
        """Whether a row fills enough of the table's columns to be more than a title."""
        count = len(self.cells(row, self.judged))
        unnamed_index = len(self.judged) == 2 and self.cells(row, self.judged[1:])
        return count > len(self.judged) / 2 or bool(unnamed_index)

    def is_comment(self, row: int) -> bool:
        return bool(re.match(r"#\s*[^\s#]|```", self.rows[row][0]))

    def words_over_values(self, row: int) -> float:
        """The share of words among a row's cells in the columns of values."""
        cells = [c for c in self.cells(row, self.valued) if c.casefold() not in words.NO_VALUE]
        return sum(not is_value(cell) for cell in cells) / max(len(cells), 1)

    def recurs(self, row: int) -> bool:
        """Whether most of a row's texts come again below it, as levels do and names do not."""
        later = [self.rows[i] for i in self.filled if i > row and self.rows[i] != self.rows[row]]
        again = [
            any(other[j] == self.rows[row][j] for other in later)
            for j in self.worded
            if self.rows[row][j].strip()
        ]
        return sum(again) > len(again) / 2

    def _has_levels(self) -> bool:
        return any(
            len({self.rows[i][j] for i in self.body}) < len(self.body) / 2 for j in self.worded
        )

    def row_naming(self, expected: Collection[str]) -> int | None:
        """The first full row that holds two or more expected names, and most of them."""
        wanted = {words.fold(name) for name in expected}
        if len(wanted) < min(2, len(self.judged)) or not wanted:
            return None
        for i in self.filled[:30]:
            if len(wanted & set(map(words.fold, self.rows[i]))) > len(wanted) / 2:
                return i
        return None

    def guess_header(self) -> int | None:
        full = [i for i in self.filled if self.is_full(i)] or self.filled
        plain = [i for i in full if not self.is_comment(i)] or full
        if not self.valued:
            return None if self.recurs(plain[0]) and len(self.judged) > 1 else plain[0]
        run = self._run_of_names(plain) or self._run_of_names(full)
        for above, row in itertools.pairwise(run):
            if self._is_units(row, above):
                return above
        if run:
            counts = {i: len(set(self.cells(i, self.judged))) for i in run}
            # Of two full rows the first names and the second describes. But a title with a comma
            # fills a narrow table, and over one column of values the second may be a stray word.
            narrow = len(self.judged) < 3 and (len(self.valued) > 1 or self._has_levels())
            return max(run[::-1] if narrow else run, key=counts.__getitem__)
        return plain[0] if self._has_numbers_as_names(plain[0]) else None

    def _run_of_names(self, full: list[int]) -> list[int]:
        """The rows of words that stand right above the data."""
        named = [i for i in full if self.words_over_values(i) > 0.5]
        named = [i for i in named if i == full[0] or not self.recurs(i)]
        starts = [i for i in named if i == full[0]]
        for i in named:  # export details, such as 'Serial, 1234', end at a gap
            before = [j for j in full if j < i]
            labelled = all(not is_value(self.cells(j, self.judged)[0]) for j in before)
            repeats = any(self.rows[j] == self.rows[i] for j in before)
            gap = i - 1 not in full or (self.judged[0] in self.valued and i - 1 not in named)
            if before and gap and labelled and not repeats and not self._is_units(i, before[-1]):
                starts.append(i)
        run = starts[-1:]
        while run and run[-1] + 1 in named:
            run.append(run[-1] + 1)
        return run

    def _has_numbers_as_names(self, row: int) -> bool:
        """Whether a row is names such as wavelengths, years or 0, 1, 2, and not data."""
        steps = self._steps(row)
        if steps is None or not (all(s > 0 for s in steps) or all(s < 0 for s in steps)):
            return False
        if self.words_over_values(row):
            return len(steps) > 2 or not any("." in c for c in self.cells(row, self.valued))
        below = [self._steps(i) for i in self.filled if i > row][:3]
        even = len(steps) >= 2 and len(set(steps[:20])) == 1
        counts = self.cells(row, self.judged) == ["0", "1"]
        return (even or counts) and steps not in below and not self.recurs(row)

    def _steps(self, row: int) -> list[float] | None:
        spelled = [numbers.spell(cell) for cell in self.cells(row, self.valued)]
        values = [
            each.point if each.point == each.point else each.comma for each in spelled if each
        ]
        steps = [round(b - a, 9) for a, b in itertools.pairwise(values)]
        return steps if values else None

    def _is_units(self, row: int, header: int) -> bool:
        cells = self.cells(row, self.valued)
        if any(self.rows[row][j].strip() and not self.rows[header][j].strip() for j in self.valued):
            return False
        if all(map(_RULE.fullmatch, self.cells(row, self.judged))):
            return True
        if any(is_value(cell) and cell != "1" for cell in cells) or self.recurs(row):
            return False
        units = [cell for cell in cells if _UNIT.fullmatch(cell)]
        if not all(map(_UNIT.fullmatch, self.cells(row, self.worded))) and len(units) < 2:
            return False
        return len(units) >= len(cells) / 2 and any(c not in words.DASHES | {"1"} for c in units)

    def rows_of_units(self, header: int) -> list[int]:
        """The rows between the header and the data: units, a rule, or more words on each column."""
        found: list[int] = []
        for row in [i for i in self.filled[:-1] if i > header][:3] if self.valued else ():
            wordy = self.words_over_values(row) == 1 and not self.recurs(row)
            if not (
                self._is_units(row, header) or (wordy and len(self.cells(row, self.valued)) > 1)
            ):
                break
            found.append(row)
        return found
