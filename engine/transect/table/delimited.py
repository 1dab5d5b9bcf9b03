"""Text files, read a few megabytes at a time.

Arrow splits a regular stretch of lines. One with comments, blank lines or ragged rows goes through
Python's reader, which is slower but lets us mend each row or name it.
"""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from transect.errors import TransectError
from transect.table import arrays, limits, words
from transect.table.cells import Block, Heading, Source, block_of, empty_rows, rows_named
from transect.table.decoding import Lines
from transect.table.layout import HEAD_ROWS, find_layout, is_value
from transect.table.margins import laid_out
from transect.table.reading import Reading
from transect.table.separators import SPACES, WHOLE, Separator, find_separator, usual_width
from transect.table.threads import in_order

# In characters. Arrow's cost is per column and block, so a wide table takes larger ones.
HEAD, CHUNK, CHUNK_PER_COLUMN = 1 << 15, 3 << 20, 8192
_ABSENT = ["", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "?", "#N/A"]
# No leading zero, as a code has, and no whole number too long for a float.
_PLAIN = r" *(?:-?(?:0|[1-9][0-9]{{0,14}})(?:[{}][0-9]+)?(?:[eE][+-]?[0-9]+)?|NA|nan|NaN)? *"


def open_text(
    file: IO[bytes], name: str, size: int, reading: Reading, expected: Collection[str]
) -> Source:
    """Lay out a text file of `size` bytes (0 if not known)."""
    text = _Text(file, reading)
    try:
        return text.source(name, size, expected)
    except csv.Error as error:
        raise TransectError(f"{name} cannot be split into cells: {error}.") from None


class _Text:
    def __init__(self, file: IO[bytes], reading: Reading) -> None:
        self.reading = reading
        self.lines = Lines(file, reading.encoding)
        self.separator = Separator(",")
        self.headings: list[Heading] = []
        self.width = 0
        self.decimal = "."
        self.notes: list[str] = []
        self.short: list[int] = []

    def source(self, name: str, size: int, expected: Collection[str]) -> Source:
        count = max(HEAD_ROWS, (self.reading.header or 0) + 50)
        text = self.lines.read(HEAD).removeprefix("\ufeff")
        while (
            text.count("\n") < count and len(text) < CHUNK and (more := self.lines.read(len(text)))
        ):
            text += more
        if len(re.findall("[\0-\x08\x0e-\x19]", text[:2000])) > len(text[:2000]) / 5 + 1:
            raise TransectError(
                f"{name} is not a text table, a workbook or a Parquet file. "
                "If it is text, name its encoding, as in --encoding utf-16-le."
            )
        lone = words.fold(text.partition("\n")[0].strip('"')) in map(words.fold, expected)
        lone = lone and len(expected) == 1
        self.separator = find_separator(text, self.reading.delimiter or (WHOLE if lone else None))
        text = self._whole_rows(text)
        rows = list(itertools.islice(self.separator.split(io.StringIO(text)), count))
        limits.check_width(max(map(len, rows), default=0))
        layout = find_layout(self._squared(rows), self.reading.header, expected)
        # The table is as wide as its header or its usual row, whatever a title is.
        named = [j + 1 for j, heading in enumerate(layout.headings) if heading.named]
        self.width = max(usual_width(rows[layout.first :]), *named[-1:], 1)
        self._check_header(rows, layout.first, named)
        del layout.headings[self.width :]
        layout.valued = [j for j in layout.valued if j < self.width]
        body = io.StringIO(text)
        for _ in itertools.islice(self.separator.split(body), layout.first):
            pass
        rest = body.read()
        source = laid_out(
            name, layout, lambda wanted: self._blocks(rest, layout.first + 1, wanted), self.notes
        )
        length = len(text.encode(self.lines.encoding, "replace")) / max(len(rows), text.count("\n"))
        source.rows = int(size / length)
        if self.separator.mark == ";":
            source.decimal = source.decimal or "?"
        self.headings = layout.headings
        self._find_plain(rows[layout.first :], self.reading.decimal or source.decimal)
        return source

    def _find_plain(self, rows: list[list[str]], decimal: str | None) -> None:
        """Mark the columns that Arrow can read as floats at once, if the decimal mark is sure."""
        if decimal == "?":
            return
        self.decimal = decimal or "."
        cell = _PLAIN.format(self.decimal)
        plain = re.compile(f"(?:{cell}\n)*+")
        columns = zip(*(row for row in rows if len(row) == self.width), strict=True)
        for heading, cells in zip(self.headings, columns, strict=False):
            text = "\n".join(cells) + "\n"
            heading.plain = (
                self.decimal if re.search("[0-9]", text) and plain.fullmatch(text) else ""
            )
            heading.marks = self.decimal in text

    def _squared(self, rows: list[list[str]]) -> list[list[str]]:
        usual = usual_width(rows)
        top = next((row for row in rows if any(row)), [])
        one_short = self.separator.mark in (SPACES, "\t") and len(top) == usual - 1 > 1
        if one_short and not any(map(is_value, top)) and rows[-1][-1:] != [""]:
            top.insert(0, "")  # R writes no name over its row names
        width = max(map(len, rows), default=0)
        return [row + [""] * (width - len(row)) for row in rows]

    def _check_header(self, rows: list[list[str]], first: int, named: list[int]) -> None:
        """Rows that are all longer than their header may have commas inside their numbers."""
        header = next((row for row in rows[:first][::-1] if len(row) >= max(named, default=0)), [])
        for line, row in enumerate(rows[first:], first + 1) if named else ():
            if len(row) == self.width and any(cell.strip() for cell in row[len(header) :]):
                raise self._ragged(line, row, len(header))

    def _whole_rows(self, text: str) -> str:
        """The text, read on until it does not end inside quotes."""
        if self.separator.is_space or '"' not in text:
            return text
        mark = re.escape(self.separator.mark)
        quoted = re.compile(rf'(?<![^{mark}\n]) *"[^"]*+(?:""[^"]*+)*+("?)')
        while text.count('"') % 2:
            opened = next((found for found in quoted.finditer(text) if not found[1]), None)
            if opened is None:
                break
            more = self.lines.read(CHUNK // 16)
            if not more or len(opened[0]) > limits.MAX_LINE:
                start = words.quoted(opened[0].partition("\n")[0])
                raise TransectError(
                    f"The quote before {start} is never closed. Close or remove it."
                )
            text += more
        return text

    def _chunks(self, text: str) -> Iterator[str]:
        size = max(CHUNK, min(self.width, 4096) * CHUNK_PER_COLUMN)
        while text := self._whole_rows(text + self.lines.read(size)):
            yield text
            text = ""

    def _blocks(self, start: str, line: int, wanted: Sequence[int]) -> Iterator[Block]:
        def split(text: str) -> tuple[str, tuple[Block, int] | None]:
            return text, self._regular(text, wanted)

        for text, regular in in_order(split, self._chunks(start)):
            block, count = regular or self._mended(text, line, wanted)
            yield Block(block.cells, block.lines + line)
            line += count
        if self.short:
            which = "all of them" if self.separator.is_space else "the last ones"
            self.notes.append(
                f"Too few cells in {rows_named(self.short)}: {which} count as missing."
            )

    def _regular(self, text: str, wanted: Sequence[int]) -> tuple[Block, int] | None:
        """The block, numbered from 0, and the rows that it used up, if Arrow can split the text."""
        mark = self.separator.mark
        if self.separator.is_space:
            if mark != SPACES or '"' in text:
                return None
            mark = "\t"
            text = "\n".join(mark.join(each.split()) for each in text.split("\n"))
        if ('"' in text and f'{mark} "' in text) or ("#" in text and re.search("(?m)^# ", text)):
            return None
        data = text.encode(errors="replace")
        plain = {position for position in wanted if self.headings[position].plain}
        block = self._split(data, mark, wanted, plain) if plain else None
        if block is not None and not empty_rows(block).any():
            return block, len(block.lines)
        if (block := self._split(data, mark, wanted, set())) is None:
            return None
        count = len(block.lines)
        if empty_rows(block).any():  # a blank line is no row, but ',,' is one
            lines = text.removesuffix("\n").split("\n")
            if len(lines) != count:
                return None
            block = block.take(np.flatnonzero(list(map(bool, lines))))
        return block, count

    def _split(
        self, data: bytes, mark: str, wanted: Sequence[int], plain: set[int]
    ) -> Block | None:
        """The `plain` columns as floats and the others as texts, or None if the rows do not fit."""
        names = [str(position) for position in range(self.width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=mark, newlines_in_values=b'"' in data, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types={
                        names[i]: pa.float64() if i in plain else pa.string() for i in wanted
                    },
                    include_columns=[names[position] for position in wanted],
                    null_values=_ABSENT,
                    decimal_point=self.decimal,
                ),
            )
        except pa.ArrowInvalid:
            return None
        cells = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
        return Block(
            [
                c if i in plain else arrays.empty_as_null(c)
                for i, c in zip(wanted, cells, strict=True)
            ],
            np.arange(len(table)),
        )

    def _mended(self, text: str, line: int, wanted: Sequence[int]) -> tuple[Block, int]:
        rows, lines, count = [], [], 0
        try:
            for count, row in enumerate(self.separator.split(io.StringIO(text)), 1):
                if self._mend(row, line + count - 1):
                    rows.append(row)
                    lines.append(count - 1)
        except csv.Error as error:
            raise TransectError(f"Row {line + count} cannot be split: {error}.") from None
        return block_of(rows, lines, wanted), count

    def _mend(self, row: list[str], line: int) -> bool:
        """Make a row as wide as the table, and say whether it is a row at all."""
        fits = len(row) == self.width
        if not row or (len(row) == 1 and not fits and not row[0].strip(" \t\0\x1a")):
            return False
        if row[0].startswith(("#", "```")) and not (fits and any(map(is_value, row[1:]))):
            return fits and not row[0].startswith(("# ", "```"))
        if any(cell.strip() for cell in row[self.width :]):
            raise self._ragged(line, row, self.width)
        if 1 < len(row) < self.width and any(row):
            self.short.append(line)
            if self.separator.is_space:  # nothing shows which cell is absent
                row.clear()
        row += [""] * (self.width - len(row))
        return True

    def _ragged(self, line: int, row: list[str], width: int) -> TransectError:
        return TransectError(
            f"Row {line} has {len(row)} cells, but the table has {words.counted(width, 'column')}: "
            f"{words.quoted(self.separator.mark.join(row))}. Put quotes round a cell that holds "
            "the separator, or set --delimiter or --header."
        )
