"""A Table from a source's columns, with the notes on what became of each."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa

from transect.errors import TransectError
from transect.records import Array
from transect.table import words
from transect.table.arrays import Texts
from transect.table.cells import Cells, Source, side_by_side
from transect.table.columns import Table
from transect.table.drafts import Draft, Role, Typed, UnusableError
from transect.table.kinds import give_kind
from transect.table.parsing import Parser
from transect.table.reading import Reading
from transect.table.threads import in_order
from transect.table.totals import ends_in_totals

R = TypeVar("R")

_MOST_NOTES = 40
_LONG = 50_000  # rows; below this, threads only queue for the GIL


class Assembly:
    """The wanted columns of a source, typed one by one over the rows that are kept."""

    def __init__(self, source: Source, reading: Reading, wanted: Sequence[int]) -> None:
        self.source = source
        self.kinds = {source.find(name): kind for name, kind in reading.kind.items()}
        self.parser = Parser(source, reading)
        self.cells = Cells(source, wanted)
        self.notes: list[str] = []
        if ends_in_totals(self.cells, wanted, self.parser):
            self.notes.append(f"Skipped row {self.cells.lines[-1]}: it adds up the rows above it.")
            self.cells.drop_last_row()
        self.rows: Array | None = None
        """The positions of the rows that are kept, in order. None for all."""
        self.lines = self.cells.lines
        self._finishing: set[int] = set()
        self._doubts: dict[int, list[str]] = {}
        self.left_out: dict[int, str] = {}
        self._seen: dict[object, list[tuple[str, Array]]] = {}

    def keep(self, rows: Array) -> None:
        """Of the rows that are kept so far, keep these, in this order."""
        self.rows = rows if self.rows is None else self.rows[rows]
        self.lines = self.lines[rows]

    def raw(self, position: int) -> Texts | Array:
        """A column's cells in the rows that are kept."""
        return self.cells.column(position, self.rows, last=position in self._finishing)

    def typed(self, position: int, role: Role, kind: str = "") -> Typed | None:
        """A column with its kind, or None if it is of no use: `left_out` then says why."""
        kind, _, order = self.kinds.get(position, kind).partition(":")
        heading = self.source.headings[position]
        draft = Draft(heading, self.raw(position), self.lines, self.parser, role, kind, order)
        self.left_out.pop(position, None)
        try:
            return give_kind(draft)
        except UnusableError as reason:
            self.left_out[position], self._doubts[position] = str(reason), draft.doubts
            return None

    def required(self, position: int, role: Role, part: str, kind: str = "") -> Typed:
        """A column that the user named as `part`, such as 'the target'."""
        if typed := self.typed(position, role, kind):
            return typed
        name, reason = self.source.names[position], self.left_out[position]
        remedy = "Choose another column" + (", or set its --kind" if "looks" in reason else "")
        doubts = "".join(f" {doubt}" for doubt in self._doubts[position])
        raise TransectError(f"'{name}' cannot be {part}: it {reason}. {remedy}.{doubts}")

    def finish(self, positions: Sequence[int], give: Callable[[int], R]) -> list[R]:
        """`give` for each of these columns, whose cells are then let go."""
        self._finishing = set(positions)
        return list(in_order(give, positions, parallel=len(self.lines) > _LONG))

    def is_copy(self, position: int, typed: Typed) -> bool:
        """Whether a column equals one that was shown here before. If so, it is left out."""
        values = typed.values
        key = (values[:: len(values) // 128 + 1].tobytes(), typed.column.levels)
        for name, other in self._seen.setdefault(key, []):
            if np.array_equal(values, other, equal_nan=True):
                self.left_out[position] = f"is a copy of '{name}'"
                return True
        self._seen[key].append((typed.column.name, values))
        return False

    def table(self, columns: Sequence[Typed]) -> Table:
        """The table of these columns, which all have the rows that are kept."""
        pa.default_memory_pool().release_unused()
        headings = self.source.headings
        left_out = {
            headings[position].name: reason
            for position, reason in sorted(self.left_out.items())
            if headings[position].named or reason != "is empty"  # a margin, not a column
        }
        notes = [note for i in sorted(self.left_out) for note in self._doubts.get(i, ())]
        notes += [note for typed in columns for note in typed.notes]
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more such notes are not shown."]
        notes = [*self.source.notes, *self.notes, *_on_left_out(left_out), *notes]
        return Table(
            name=self.source.name,
            columns=tuple(typed.column for typed in columns),
            values=side_by_side([typed.values for typed in columns], len(self.lines)),
            lines=self.lines,
            notes=tuple(dict.fromkeys(notes + _on_missing(columns))),
            left_out=left_out,
        )


def _on_left_out(left_out: dict[str, str]) -> list[str]:
    notes = [f"Left out '{name}': it {reason}." for name, reason in left_out.items()]
    if len(notes) <= 12:
        return notes
    by_reason: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        kind = "is a copy of another" if "copy of" in reason else reason.partition(" (")[0]
        by_reason.setdefault(kind, []).append(f"'{name}'")
    return [
        f"Left out, as each {why}: {words.listed(names, 50)}." for why, names in by_reason.items()
    ]


def _on_missing(columns: Sequence[Typed]) -> list[str]:
    counts = {typed.column.name: np.count_nonzero(np.isnan(typed.values)) for typed in columns}
    gaps = [f"{count:,} in '{name}'" for name, count in counts.items() if count]
    return [f"Missing cells: {words.listed(gaps, 20)}."] if gaps else []
