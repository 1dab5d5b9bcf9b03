"""Typed columns, and the table that they make."""

import math
from typing import Any, Literal

import numpy as np

from transect.errors import unknown
from transect.records import Array, Record

Kind = Literal["number", "integer", "ordinal", "nominal", "binary"]


class Column(Record):
    """What a column is. Its cells are floats: a category is its level's index, missing is NaN."""

    name: str
    kind: Kind
    low: float
    high: float
    """The span of its axis, low < high. A wild value may lie outside."""
    typical: float
    """A value that it takes, to stand in for a missing cell: the median or the commonest level."""
    levels: tuple[str, ...] = ()
    """For ordinal, nominal and binary columns."""
    unit: str = ""
    time: bool = False
    """Whether values are seconds since 1970, to be shown as dates."""

    @classmethod
    def describe(cls, name: str, values: Array, levels: tuple[str, ...] = ()) -> "Column":
        """The column for numbers (rows,), or for indices into `levels`."""
        known = values[np.isfinite(values)]
        if levels:
            return cls(
                name=name,
                kind="binary" if len(levels) == 2 else "nominal",
                low=0,
                high=max(len(levels) - 1, 1),
                typical=float(np.bincount(known.astype(int)).argmax()),
                levels=levels,
            )
        low, high = float(known.min()), float(known.max())
        return cls(
            name=name,
            kind="integer" if np.all(known == np.round(known)) else "number",
            low=low,
            high=high if high > low else low + 1,
            typical=float(np.quantile(known, 0.5, method="lower")),
        )

    @property
    def label(self) -> str:
        """Its name on an axis."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def discrete(self) -> bool:
        """Whether it takes whole values only."""
        return self.kind != "number"

    def format(self, value: float) -> str:
        """A value in words, with enough digits to place it on the axis."""
        if self.levels:
            return self.levels[round(value)]
        digits = 0 if self.discrete else max(0, 2 - math.floor(math.log10(self.high - self.low)))
        return f"{value:.{digits}f}"

    def parse(self, value: Any) -> float:
        """The float for a value as a user gives it."""
        if not self.levels:
            return float(value)
        if str(value) not in self.levels:
            raise unknown(f"{self.name} level", str(value), self.levels)
        return float(self.levels.index(str(value)))

    def plain(self, value: float) -> float | int | str:
        """A value for JSON, unrounded. `parse` undoes it."""
        return self.levels[round(value)] if self.levels else float(value)


class Table(Record):
    """Rows under typed columns."""

    name: str
    """The file's stem, never its path."""
    columns: tuple[Column, ...]
    values: Array
    """(rows, columns) float64"""
    lines: Array
    """(rows,): the number under which the user finds each row in their own file."""
    notes: tuple[str, ...] = ()
    """What was skipped, filled in or assumed."""
    left_out: dict[str, str] = {}
    """Why each unusable column is absent, by name."""
    unseen: Array | None = None
    """(rows,) bool, in a table read like another: the row holds a level that the other lacks."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def index(self, name: str) -> int:
        """Where a column is."""
        return find_column(name, self.names)

    def column(self, name: str) -> Column:
        return self.columns[self.index(name)]


def find_column(name: str, names: list[str], what: str = "column") -> int:
    """The position of a name, in any letter case where that is unambiguous."""
    if name in names:
        return names.index(name)
    alike = [i for i, each in enumerate(names) if each.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise unknown(what, name, names)
    return alike[0]


def filled(columns: tuple[Column, ...], points: Array) -> Array:
    """Points (points, columns) with each missing cell at its column's typical value."""
    missing = np.isnan(points)
    return np.where(missing, [c.typical for c in columns], points) if missing.any() else points
