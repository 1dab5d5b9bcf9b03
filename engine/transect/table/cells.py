"""A table as its file holds it, before any column has a kind."""

import contextlib
import mmap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from transect.records import Array
from transect.table import arrays, limits, numbers, words
from transect.table.arrays import Texts
from transect.table.columns import Scalar, find_column
from transect.table.threads import in_order
from transect.tasks import checkpoint


@dataclass
class Heading:
    """What is known of a column apart from its cells."""

    name: str
    unit: str = ""
    named: bool = True
    """False where we made the name up."""
    aside: bool = False
    """A DataFrame's index, which is used only when asked for by name."""
    time: bool = False
    """Whether its floats are seconds since 1970."""
    plain: str = ""
    """The decimal mark, where a text file's first rows hold only plain numbers here."""
    marks: bool = False
    """Whether those rows write them with decimal marks."""
    origin: dict[str, Any] = field(default_factory=dict)
    """The fields of `Origin` that a DataFrame settles."""
    values: dict[str, Scalar] = field(default_factory=dict)
    """The value behind each text, in a DataFrame, in the order of its categories."""


@dataclass
class Block:
    """Some rows of the columns that were asked for: each strings or floats. See `joined`."""

    cells: list[Any]
    lines: Array

    def take(self, rows: Array) -> "Block":
        return Block([pick(column, rows) for column in self.cells], self.lines[rows])


@dataclass
class Source:
    """An open table."""

    name: str
    headings: list[Heading]
    blocks: Callable[[Sequence[int]], Iterator[Block]]
    """Reads the columns at these positions. Call it once."""
    notes: list[str] = field(default_factory=list)
    """It grows as blocks are read."""
    rows: int = 0
    """About how many rows it has, or 0 if that is not known."""
    decimal: str | None = None
    """The decimal mark that its first rows show; '?' if 1.234 could well be a thousand."""
    dates: str | None = None
    """The order of day and month that its first rows show."""
    is_frame: bool = False

    def __post_init__(self) -> None:
        limits.check_width(len(self.headings))
        taken = {heading.name for heading in self.headings}
        seen: dict[str, int] = {}
        for heading in self.headings:
            name = heading.name
            seen[name] = seen.get(name, 0) + 1
            if seen[name] > 1:
                while f"{name} ({seen[name]})" in taken:
                    seen[name] += 1
                heading.name = f"{name} ({seen[name]})"
                self.notes.append(
                    f"Another column is also named '{name}'. It goes by '{heading.name}'."
                )
        self.names = [heading.name for heading in self.headings]

    def find(self, name: Any) -> int:
        """The position of a column that a user names, or gives the DataFrame label of."""
        if not isinstance(name, str):
            for position, heading in enumerate(self.headings):
                if heading.origin.get("label") == name:
                    return position
        return find_column(str(name), self.names)


class Cells:
    """All the rows of some columns, less the empty rows."""

    def __init__(self, source: Source, wanted: Sequence[int]) -> None:
        limits.check_size(source.rows // 2, len(wanted))  # later rows may well be longer
        self._columns = {i: _Growing(source.headings[i].plain, source.rows) for i in wanted}
        lines, rows, size = [np.empty(0, int)], 0, 0
        for block in source.blocks(wanted):
            checkpoint()
            if not source.is_frame and (empty := empty_rows(block)).any():
                block = block.take(np.flatnonzero(~empty))
            rows += len(block.lines)
            size += sum(cells.nbytes for cells in block.cells)
            limits.check_size(rows, len(wanted), size)
            for position, cells in zip(wanted, block.cells, strict=True):
                self._columns[position].add(cells)
            lines.append(block.lines)
        self.lines = np.concatenate(lines)

    def drop_last_row(self) -> None:
        self.lines = self.lines[:-1]

    def column(self, position: int, rows: Array | None, *, last: bool) -> Texts | Array:
        """A column's cells in these rows. Asked for the `last` time, it gives up its memory."""
        growing = self._columns.pop(position) if last else self._columns[position]
        cells = pick(growing.whole()[: len(self.lines)], rows)
        if last and rows is not None and growing.count and not growing.parts:
            growing.floats[: len(rows)] = cells
            return growing.floats[: len(rows)]
        return cells


class _Growing:
    """A column as its blocks arrive. Floats go straight into one array, so Arrow's are reused."""

    def __init__(self, mark: str, rows: int) -> None:
        self.mark = mark
        self.floats = _reserve(int(rows * 1.1)) if mark else np.empty(0)
        self.count = 0
        self.parts: list[Texts | Array] = []

    def add(self, cells: Texts | Array) -> None:
        if self.parts or isinstance(cells, np.ndarray) or cells.type != pa.float64():
            self.parts.append(cells)
            return
        start, self.count = self.count, self.count + len(cells)
        if self.count > len(self.floats):
            self.floats, before = _reserve(2 * self.count), self.floats
            self.floats[:start] = before[:start]
        self.floats[start : self.count] = arrays.floats(cells)

    def whole(self) -> Texts | Array:
        floats = self.floats[: self.count]
        if not self.count:
            return joined(self.parts, self.mark)
        return joined([arrays.numbers(floats), *self.parts], self.mark) if self.parts else floats


def _reserve(count: int) -> Array:
    """Room for floats that costs nothing until it is filled, and is handed back when let go."""
    room = mmap.mmap(-1, 8 * (count + 1), access=mmap.ACCESS_COPY)
    with contextlib.suppress(AttributeError, OSError):  # only Linux has it, and may refuse
        room.madvise(mmap.MADV_HUGEPAGE)  # filling small pages costs more than parsing into them
    return np.frombuffer(room, np.float64)


def joined(parts: Sequence[Any], mark: str = ".") -> Texts | Array:
    """A column's blocks as NumPy's floats, or as texts if any block is."""
    if not parts:
        return arrays.texts([])
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts) if len(parts) > 1 else parts[0]
    if all(part.type == pa.float64() for part in parts):
        return arrays.floats(pa.concat_arrays(parts))
    texts = [numbers.as_texts(part, mark) if part.type == pa.float64() else part for part in parts]
    if sum(each.nbytes for each in texts) >= 2**31:
        texts = [each.cast(pa.large_string()) for each in texts]
    return pa.concat_arrays(texts) if len(texts) > 1 else texts[0]


def pick(cells: Texts | Array, rows: Array | None) -> Texts | Array:
    """The cells at these positions, or all of them for None."""
    if rows is None:
        return cells
    return cells[rows] if isinstance(cells, np.ndarray) else arrays.take(cells, rows)


def empty_rows(block: Block) -> Array:
    """(rows,) bool, for a block from a text file or a sheet."""
    empty = np.full(len(block.lines), all(column.null_count for column in block.cells))
    for column in block.cells:
        if not empty.any():
            break
        empty &= arrays.mask(column.is_null())
    return empty


def block_of(rows: Sequence[Sequence[str]], lines: Sequence[int], wanted: Sequence[int]) -> Block:
    """Some columns of rows that are all as long."""
    return Block([arrays.texts([row[i] for row in rows]) for i in wanted], np.array(lines, int))


def rows_named(lines: Sequence[int] | Array) -> str:
    """'row 7', 'rows 7, 9, 12 and 40 more'."""
    return f"{'row' if len(lines) == 1 else 'rows'} {words.listed(list(lines[:5]), 5, len(lines))}"


def side_by_side(cells: Sequence[Array], rows: int) -> Array:
    """Columns, each (rows,), as one (rows, columns) array, copied in blocks that fit the cache."""
    values = np.empty((rows, len(cells)))

    def copy(start: int) -> None:
        block = slice(start, start + 8192)
        values[block] = np.array([column[block] for column in cells]).T

    list(in_order(copy, range(0, rows, 8192), parallel=rows > 50_000))
    return values
