"""Rows inside or under a table that are not data: repeated headers, totals and footnotes."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transect.errors import TransectError
from transect.records import Array
from transect.table import arrays, words
from transect.table.cells import Block, Source, empty_rows, rows_named
from transect.table.layout import Layout, is_value

_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|celkem|suma|totale|итого|合计|合計|"
    r"mean|average|avg|median|std|stdev|sd|min|max|count)\W*"
)
_TAIL_ROWS, _TAIL_COLUMNS = 100, 30  # how much of the table's end is looked at
_FOOT_ROWS = 12
_PADDING = " \t\n\xa0\u3000\ufeff"  # files that were joined each bring their byte-order mark
Blocks = Callable[[Sequence[int]], Iterator[Block]]


def laid_out(name: str, layout: Layout, blocks: Blocks, notes: list[str]) -> Source:
    """The source for a text file or a sheet, whose `blocks` start at the first row of data."""

    def data(wanted: Sequence[int]) -> Iterator[Block]:
        labels = range(min(3, len(layout.headings)))  # a total's label stands at the left
        read = sorted({*wanted, *labels, *layout.valued[-1:]})
        places = {position: place for place, position in enumerate(read)}
        for block in _Margins(layout, read, notes).trim(blocks(read)):
            yield Block([block.cells[places[position]] for position in wanted], block.lines)

    notes += layout.notes
    return Source(name, layout.headings, data, notes, decimal=layout.decimal, dates=layout.dates)


class _Margins:
    def __init__(self, layout: Layout, read: list[int], notes: list[str]) -> None:
        self.headings = [layout.headings[position] for position in read]
        self.valued = [position in layout.valued for position in read]
        self.notes = notes

    def trim(self, blocks: Iterator[Block]) -> Iterator[Block]:
        repeats: list[int] = []
        held: deque[tuple[Block, Array]] = deque()  # the last blocks, and their filled rows
        spare = -_TAIL_ROWS
        for block in blocks:
            if (again := self._repeated_headers(block)).any():
                repeats += block.lines[again].tolist()
                block = block.take(np.flatnonzero(~again))
            held.append((block, np.flatnonzero(~empty_rows(block))))
            self._check_one_table(*held[-1])
            spare += len(held[-1][1])
            while spare >= len(held[0][1]):
                block, filled = held.popleft()
                spare -= len(filled)
                yield block
        if repeats:
            self.notes.append(f"Skipped {rows_named(repeats)}, where the header comes again.")
        last = self._last_line(list(held))
        for block, _ in held:
            kept = np.flatnonzero(block.lines <= last)
            yield block if len(kept) == len(block.lines) else block.take(kept)

    def _repeated_headers(self, block: Block) -> Array:
        named = [pair for pair in zip(self.headings, block.cells, strict=True) if pair[0].named][:3]
        worded = any(self.valued) and any(not is_value(heading.name) for heading, _ in named)
        again = np.full(len(block.lines), worded and _all_text(block))
        for heading, cells in named:
            if again.any():
                name = arrays.texts([heading.name])
                again &= arrays.mask(pc.is_in(pc.utf8_trim(cells, _PADDING), value_set=name))
        return again

    def _check_one_table(self, block: Block, filled: Array) -> None:
        """Stop at a gap that is followed by names over every column of values, and more rows."""
        valued = [j for j, is_valued in enumerate(self.valued) if is_valued][:_TAIL_COLUMNS]
        if len(valued) < 2 or not _all_text(block):
            return
        after_gaps = np.flatnonzero(np.diff(block.lines[filled]) > 1)[:20] + 1
        for row in (int(r) for at in after_gaps for r in filled[:-3][at : at + 2]):
            texts = [_folded(block.cells[j][row].as_py()) for j in valued]
            units = [words.fold(self.headings[j].unit) for j in valued]
            if texts != units and not any(t in words.NO_VALUE or is_value(t) for t in texts):
                raise TransectError(
                    f"A second table seems to start at row {block.lines[row]}. "
                    "Put each table in a file or a sheet of its own."
                )

    def _last_line(self, held: list[tuple[Block, Array]]) -> float:
        """The number of the last row that is data."""
        lines: list[int] = []
        rows: list[tuple[str | float | None, ...]] = []
        for block, filled in held:
            tail = Block(block.cells[:_TAIL_COLUMNS], block.lines).take(filled[-_TAIL_ROWS:])
            lines += tail.lines.tolist()
            rows += zip(*(column.to_pylist() for column in tail.cells), strict=True)
        end = len(rows)
        while end > max(5, len(rows) - _FOOT_ROWS) and self._is_foot(rows[:end], lines[:end]):
            end -= 1
        if end == len(rows):
            return np.inf
        self.notes.append(f"Skipped {rows_named(lines[end:])}: totals or notes under the table.")
        return lines[end - 1]

    def _is_foot(self, rows: Sequence[Sequence[object]], lines: Sequence[int]) -> bool:
        """Whether the last of these rows is a total or a note."""
        cells = [(j, text) for j, cell in enumerate(rows[-1]) if (text := _folded(cell))]
        if not cells or is_value(cells[0][1]) or cells[0][1] in words.NO_VALUE:
            return False
        place, label = cells[0]
        if any(_folded(row[place]) == label for row in rows[:-1]):
            return False
        if _TOTAL.fullmatch(label):
            return True
        alone = len(cells) == 1 and len(rows[-1]) > 1
        return alone and (self.valued[place] or lines[-1] - lines[-2] > 1 or label.count(" ") >= 2)


def _all_text(block: Block) -> bool:
    """A block in which any column came as floats has no row of words."""
    return all(cells.type == pa.string() for cells in block.cells)


def _folded(cell: object) -> str:
    return "" if cell is None else words.fold(str(cell))
