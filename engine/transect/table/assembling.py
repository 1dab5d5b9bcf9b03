"""A Table from a source's columns, with the notes on what became of each."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from transect.errors import TransectError
from transect.records import Array
from transect.table import words
from transect.table.arrays import Texts
from transect.table.cells import Cells, Source, pick
from transect.table.columns import Table, side_by_side
from transect.table.drafts import Draft, Role, Typed, UnusableError
from transect.table.kinds import give_kind
from transect.table.parsing import Parser
from transect.table.reading import Reading

_MOST_NOTES = 40


class Assembly:
    """The wanted columns of a source, typed one by one over the rows that are kept."""

    def __init__(self, source: Source, reading: Reading, wanted: Sequence[int]) -> None:
        self.source = source
        self.kinds = {source.find(name): kind for name, kind in reading.kind.items()}
        self.parser = Parser(source, reading)
        self.cells = Cells(source, wanted)
        self.rows: Array | None = None
        """The positions of the rows that are kept, in order. None for all."""
        self.notes: list[str] = []
        self.left_out: dict[int, str] = {}
        self._seen: dict[object, list[tuple[str, Array]]] = {}

    @property
    def lines(self) -> Array:
        return pick(self.cells.lines, self.rows)

    def raw(self, position: int) -> Texts | Array:
        """A column's cells in the rows that are kept."""
        return pick(self.cells.column(position), self.rows)

    def typed(self, position: int, role: Role, kind: str = "") -> Typed | None:
        """A column with its kind, or None if it is of no use: `left_out` then says why."""
        kind, _, order = self.kinds.get(position, kind).partition(":")
        heading = self.source.headings[position]
        draft = Draft(heading, self.raw(position), self.lines, self.parser, role, kind, order)
        self.left_out.pop(position, None)
        try:
            return give_kind(draft)
        except UnusableError as reason:
            self.notes += draft.doubts
            self.left_out[position] = str(reason)
            return None

    def required(self, position: int, role: Role, part: str, kind: str = "") -> Typed:
        """A column that the user named as `part`, such as 'the target'."""
        if typed := self.typed(position, role, kind):
            return typed
        name, reason = self.source.names[position], self.left_out[position]
        remedy = "Choose another column" + (", or set its --kind" if "looks" in reason else "")
        raise TransectError(f"'{name}' cannot be {part}: it {reason}. {remedy}.")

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
        self.cells.release()
        pa.default_memory_pool().release_unused()
        headings = self.source.headings
        left_out = {
            headings[position].name: reason
            for position, reason in sorted(self.left_out.items())
            if headings[position].named or reason != "is empty"  # a margin, not a column
        }
        notes = [note for typed in columns for note in typed.notes]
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
    counts = {typed.column.name: int(np.isnan(typed.values).sum()) for typed in columns}
    gaps = [f"{count:,} in '{name}'" for name, count in counts.items() if count]
    return [f"Missing cells: {words.listed(gaps, 20)}."] if gaps else []
