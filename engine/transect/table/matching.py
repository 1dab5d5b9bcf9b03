"""Reading new rows as a session's columns were read, and giving points back as a DataFrame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.table import arrays, dates, limits, words
from transect.table.arrays import Texts
from transect.table.cells import Block, Heading, Source, joined, side_by_side
from transect.table.columns import Column, Scalar, Table, find_column, matching_columns
from transect.table.parsing import Parser, cells_at, settle
from transect.table.reading import AmbiguousError, Reading
from transect.table.sources import open_source

if TYPE_CHECKING:
    import pandas as pd


def read_like(
    source: Any, columns: Sequence[Column], reading: Reading | None = None, growing: int = 0
) -> Table:
    """All of `stream_like` as one table."""
    tables, rows = [], 0
    for table in stream_like(source, columns, reading, growing):
        rows += len(table.lines)
        limits.check_size(rows, len(columns))
        tables.append(table)
    if len(tables) == 1:
        return tables[0]
    return tables[-1].replace(
        notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        **{
            part: np.concatenate([getattr(table, part) for table in tables])
            for part in ("values", "lines", "unseen")
        },
    )


def stream_like(
    source: Any, columns: Sequence[Column], reading: Reading | None = None, growing: int = 0
) -> Iterator[Table]:
    """The source's rows under `columns`, in order, in one or more blocks. Others are ignored.

    A cell that its column cannot hold, such as an unseen level, is NaN and sets `unseen`. The
    first `growing` columns are the inputs of a user's own model, which may know more levels than
    the session: they gain each new spelling as a level.
    """
    reading = reading or Reading()
    with open_source(source, reading, [column.name for column in columns]) as opened:
        positions = _positions(opened, columns, reading)
        matches = [
            _Match(column, opened.headings[position], Parser(opened, reading), i < growing)
            for i, (column, position) in enumerate(zip(columns, positions, strict=True))
        ]
        for match in matches:
            if match.column.levels:
                match.heading.plain = ""
        blocks = opened.blocks(positions)
        block: Block | None = next(blocks, Block([np.empty(0)] * len(columns), np.empty(0, int)))
        told = 0
        while block is not None:
            following = next(blocks, None)  # so that the last table has the source's last notes
            notes, told = opened.notes[told:], len(opened.notes)
            read = [
                match.read(joined([cells]), block.lines, notes)
                for match, cells in zip(matches, block.cells, strict=True)
            ]
            yield Table(
                name=opened.name,
                columns=tuple(match.column for match in matches),
                values=side_by_side([values for values, _ in read], len(block.lines)),
                lines=block.lines,
                notes=tuple(notes),
                unseen=np.any([odd for _, odd in read], axis=0),
            )
            block = following


def _positions(source: Source, columns: Sequence[Column], reading: Reading) -> list[int]:
    exact = {name: position for position, name in enumerate(source.names)}
    if any(heading.named for heading in source.headings):  # an array's x0 is a DataFrame's 0
        labels = {heading.origin.get("label"): i for i, heading in enumerate(source.headings)}
        numbered = [c for c in columns if isinstance(c.origin.label, int)]
        exact |= {c.name: labels[c.origin.label] for c in numbered if c.origin.label in labels}
    taken = {column.name for column in columns}
    unused = [name for name in source.names if name not in taken]  # 't' is no stand-in for 'T'
    absent = [
        c.name for c in columns if c.name not in exact and not matching_columns(c.name, unused)
    ]
    if not absent:
        names = [
            c.name if c.name in exact else unused[find_column(c.name, unused)] for c in columns
        ]
        if len(set(names)) == len(names):
            return [exact[name] for name in names]
        absent = [c.name for c, name in zip(columns, names, strict=True) if names.count(name) > 1]
    needed = words.listed([f"'{column.name}'" for column in columns], 20)
    if not any(heading.named for heading in source.headings):
        if len(source.names) == len(columns) and (source.is_frame or reading.header == 0):
            return list(range(len(columns)))
        raise TransectError(
            f"The table has no column names. Add a header, or give just {needed}, in that order"
            + ("." if source.is_frame else ", with --header 0.")
        )
    hint = words.suggestion(absent[0], unused)
    lacking = words.listed([f"'{name}'" for name in absent])
    raise TransectError(
        f"The table has no column {lacking}, which the model needs. "
        f"{hint or 'Add it, or rename a column.'} It has: {words.listed(source.names, 20)}."
    )


class _Match:
    """Reads one column, and remembers what its earlier blocks showed."""

    def __init__(self, column: Column, heading: Heading, parser: Parser, grows: bool) -> None:
        self.column, self.heading, self.parser = column, heading, parser
        self.known, self.grows = len(column.levels), grows
        self.origin = column.origin
        self.habit: str | None = None
        self.said: set[str] = set()

    def read(self, cells: Texts | Array, lines: Array, notes: list[str]) -> tuple[Array, Array]:
        """The floats, and which cells the column cannot hold. The first of each fault is noted."""
        column = self.column
        values, odd = self._levels(cells) if column.levels else self._quantities(cells, lines)
        found = {}
        if odd.any():
            what = "levels that the table lacked" if column.levels else "unreadable cells"
            found["odd"] = (
                f"has {what}, so those rows are off the data: {cells_at(cells, lines, odd)}"
            )
        if (empty := np.isnan(values) & ~odd).any():
            found["empty"] = f"has missing cells, the first in row {lines[empty.argmax()]}"
        if self.heading.unit and column.unit and self.heading.unit != column.unit:
            raise TransectError(
                f"'{column.name}' is in {self.heading.unit} here, but the model has it in "
                f"{column.unit}. Convert it first."
            )
        notes += [f"'{column.name}' {text}." for key, text in found.items() if key not in self.said]
        self.said.update(found)
        return values, odd

    def _levels(self, cells: Texts | Array) -> tuple[Array, Array]:
        if isinstance(cells, np.ndarray):
            found, codes = np.unique(cells, return_inverse=True)
            texts = ["" if np.isnan(value) else words.number_text(value) for value in found]
        else:
            texts, codes = arrays.distinct(cells)
        absent = words.NO_LEVEL | words.DASHES | set(self.parser.missing(self.origin))
        given = np.array([words.tidy(text) not in absent for text in texts], bool)
        if self.grows:
            self._grow([text for text, there in zip(texts, given, strict=True) if there])
        indices = np.array([self.column.find_level(text) for text in texts], float)
        odd = (np.isnan(indices) & given) | (indices >= self.known)
        return indices[codes], odd[codes]

    def _grow(self, texts: list[str]) -> None:
        """Text counts as it is spelled. Other values keep their type, or stay unknown."""
        values = self.column.origin.values or self.column.levels
        added: Sequence[Scalar] = ()
        if all(isinstance(value, str) for value in values):
            added = [
                text for text in texts if text not in values and text not in self.column.levels
            ]
        elif all(type(value) is int for value in values):
            added = [int(t) for t in texts if t.isdecimal() and self.column.find_level(t) is None]
        if added and len(values) + len(added) <= self.known + limits.MAX_NEW_LEVELS:
            self.column = self.column.with_levels(list(dict.fromkeys(added)))

    def _quantities(self, cells: Texts | Array, lines: Array) -> tuple[Array, Array]:
        column = self.column
        time = column.time and not isinstance(cells, np.ndarray)
        time = time and any(map(dates.looks_like_date, arrays.sample(cells, 24)))
        if time:
            parsed = self.parser.dates(cells, self.origin)
        else:
            parsed = self.parser.numbers(cells, self.origin, column.unit)
        settle(parsed, column.name, cells, lines, time=time)
        if time and parsed.habit:
            self._keep_order(parsed.habit, lines)
        elif parsed.habit:
            self.origin = self.origin.replace(decimal=parsed.habit)
        endless = np.abs(parsed.values) > limits.MAX_VALUE
        values = np.where(endless, np.nan, parsed.values)
        if column.time and not (time or self.heading.time):
            values = dates.numbers_as_dates(values)
        return values, parsed.stray | endless

    def _keep_order(self, order: str, lines: Array) -> None:
        """Rows that were already answered cannot be read again in another order."""
        if self.habit not in (None, order):
            raise AmbiguousError(
                f"The dates in '{self.column.name}' were read as {self.habit}, but from about row "
                f"{lines[0]} they are {order}. Pass --dates {order}.",
                "dates",
                (self.habit, order),
            )
        self.habit, self.origin = order, self.origin.replace(dates=order)


def to_frame(columns: Sequence[Column], points: Array) -> pd.DataFrame:
    """Points (points, columns) with the labels, types and values of the user's own table."""
    from transect.table.restoring import restore_frame

    return restore_frame(columns, points)
