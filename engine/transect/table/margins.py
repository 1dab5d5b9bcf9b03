"""Rows inside or under a table that are not data: repeated headers, totals and footnotes."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transect.table import arrays, words
from transect.table.cells import Block, Source, empty_rows, rows_named
from transect.table.layout import Layout, is_value

_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|celkem|suma|totale|итого|合计|合計|"
    r"mean|average|avg|median|std|stdev|sd|min|max|count)\W*"
)
_FOOT_ROWS = 12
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
        held: list[Block] = []  # the last block with data, and the empty ones after it
        for block in blocks:
            if (again := self._repeated_headers(block)).any():
                repeats += block.lines[again].tolist()
                block = block.take(np.flatnonzero(~again))
            if not empty_rows(block).all():
                yield from held
                held = []
            held.append(block)
        if repeats:
            self.notes.append(f"Skipped {rows_named(repeats)}, where the header comes again.")
        if held:
            yield held[0].take(np.arange(end)) if (end := self._end(held[0])) else held[0]

    def _repeated_headers(self, block: Block) -> np.ndarray:
        again = np.full(len(block.lines), any(self.valued))
        named = [pair for pair in zip(self.headings, block.cells, strict=True) if pair[0].named]
        for heading, cells in named[:3]:
            if cells.type != pa.string():
                again[:] = False
            elif again.any():
                name = arrays.texts([heading.name])
                again &= arrays.mask(pc.is_in(pc.utf8_trim_whitespace(cells), value_set=name))
        return again & any(not is_value(heading.name) for heading, _ in named[:3])

    def _end(self, block: Block) -> int | None:
        """How many of the last block's rows are data, or None if all are."""
        filled = np.flatnonzero(~empty_rows(block))
        foot = []
        for row in filled[:0:-1][:_FOOT_ROWS]:
            if not self._is_foot(block, int(row)):
                break
            foot.append(int(block.lines[row]))
        if foot:
            self.notes.append(f"Skipped {rows_named(foot[::-1])}: totals or notes under the table.")
        end = int(filled[-1 - len(foot)]) + 1 if len(filled) else len(block.lines)
        # One empty row at the end is a row whose cells are all missing; more are padding.
        return end if foot or end < len(block.lines) - 1 else None

    def _is_foot(self, block: Block, row: int) -> bool:
        cells = [(j, _folded(c[row].as_py())) for j, c in enumerate(block.cells[:40])]
        cells = [(j, text) for j, text in cells if text]
        if not cells or is_value(cells[0][1]) or cells[0][1] in words.NO_VALUE:
            return False
        place, label = cells[0]
        above = block.cells[place][max(row - 200, 0) : row].to_pylist()
        if row < 5 or label in set(map(_folded, above)):
            return False
        if _TOTAL.fullmatch(label):
            return True
        alone = len(cells) == 1 and len(block.cells) > 1
        after_gap = block.lines[row] - block.lines[row - 1] > 1 or above[-1] is None
        return alone and bool(self.valued[place] or after_gap or label.count(" ") >= 2)


def _folded(cell: str | float | None) -> str:
    return "" if cell is None else words.fold(str(cell))
