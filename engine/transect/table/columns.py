"""Typed columns, and the table that they make."""

import functools
import math
import re
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from transect.errors import TransectError, unknown
from transect.records import Array, Record
from transect.table import formats, words
from transect.table.spans import middle_and_span

Kind = Literal["number", "integer", "ordinal", "nominal", "binary"]
Scalar = bool | int | float | str


class Origin(Record):
    """How the user's table held a column, so that we can read more of it and hand it back."""

    label: Scalar | tuple[Scalar, ...] | None = None
    """Its label in a DataFrame, where that is not its name."""
    dtype: str = ""
    """The name of its pandas type. For a `category`, that of the categories."""
    values: tuple[Scalar, ...] = ()
    """The value behind each level."""
    categories: tuple[Scalar, ...] | None = None
    """All those of a `category`, used or not."""
    ordered: bool = False
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    missing: tuple[str, ...] = ()
    """The user's own spellings of a missing value."""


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
    pooled: tuple[str, ...] = ()
    """The rare levels that the last level stands for."""
    origin: Origin = Origin()

    @model_validator(mode="after")
    def _check(self) -> Self:
        count = len(self.levels)
        if not (0 < self.high - self.low < math.inf and math.isfinite(self.typical)):
            raise ValueError(f"column '{self.name}' has no finite span")
        if bool(count) == (self.kind in ("number", "integer")) or (count and self.time):
            raise ValueError(f"the levels of column '{self.name}' do not suit its kind")
        if len(set(self.levels)) < count or (self.kind == "binary" and count != 2):
            raise ValueError(f"column '{self.name}' has the wrong levels")
        if count and (self.typical not in range(count) or self.low < 0 or self.high > count):
            raise ValueError(f"column '{self.name}' points outside its levels")
        if len(self.origin.values) not in (0, count) or (self.pooled and not count):
            raise ValueError(f"the values of column '{self.name}' do not match its levels")
        return self

    @classmethod
    def describe(
        cls, name: str, values: Array, levels: tuple[str, ...] = (), **fields: Any
    ) -> "Column":
        """The column for numbers (rows,), or for indices into `levels`. `fields` override."""
        if levels:
            known = values[np.isfinite(values)]
            kind = "binary" if len(levels) == 2 else "nominal"
            typical = float(np.bincount(known.astype(int), minlength=1).argmax())
            low, high = 0.0, max(len(levels) - 1.0, 1.0)
        else:
            whole = not any(np.any(part > np.floor(part)) for part in (values[:64], values))
            kind = "integer" if whole and not fields.get("time") else "number"
            typical, low, high = middle_and_span(values)
            if high == low:
                high = low + max(1.0, abs(low) * 1e-6)
        found = {"kind": kind, "low": low, "high": high, "typical": typical, "levels": levels}
        return cls.model_validate({"name": name} | found | fields)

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
        value = float(value)
        if math.isnan(value):
            return "missing"
        if self.levels:
            return self.levels[self._level(value)]
        scale = self.high - self.low
        if self.time:
            return formats.format_instant(value, scale)
        if self.low >= 0:  # in a skewed column, most values are far smaller than the span
            scale = min(scale, max(abs(value), self.low, self.typical / 10) or scale)
        return formats.format_number(value, scale)

    def format_change(self, change: float) -> str:
        """A difference between two values in words, such as a spread: two digits or more."""
        change = float(change)
        if self.time:
            return formats.format_duration(change)
        span = self.high - self.low
        return formats.format_number(change, min(span, max(10 * abs(change), span / 1000)))

    def parse(self, value: Any) -> float:
        """The float for a value as a user gives it."""
        if self.levels:
            index = self.find_level(str(value))
            if index is None:
                raise unknown(f"{self.name} level", str(value), self.levels)
            return float(index)
        if self.time and isinstance(value, date | np.datetime64):
            value = str(value)
        try:
            if self.time and isinstance(value, str):
                number = formats.to_seconds(datetime.fromisoformat(value.strip()))
            else:
                number = float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise TransectError(
                f"{self.name} cannot be {words.quoted(str(value))}. "
                f"Give a {'date' if self.time else 'number'} such as {self.format(self.typical)}."
            )
        return number

    def plain(self, value: float) -> Scalar:
        """A value for JSON, unrounded: a number, a level or an ISO date. `parse` undoes it."""
        value = float(value)
        if self.levels:
            index = self._level(value)
            if self.origin.values and not (self.pooled and index == len(self.levels) - 1):
                own = self.origin.values[index]
                return self.levels[index] if isinstance(own, str) else own
            return self.levels[index]
        if self.time:
            return formats.to_datetime(value).isoformat().removesuffix("T00:00:00")
        return int(value) if self.discrete and value.is_integer() and abs(value) < 2**53 else value

    def with_levels(self, added: Sequence[Scalar]) -> "Column":
        """The column with more levels at its end, given as the user's own values."""
        own = self.origin
        origin = own.replace(values=(*(own.values or self.levels), *added))
        if own.categories is not None:
            origin = origin.replace(categories=tuple(dict.fromkeys((*own.categories, *added))))
        labels = (words.level_key(str(v)) if isinstance(v, float) else str(v) for v in added)
        levels = (*self.levels, *labels)
        kind = "ordinal" if self.kind == "ordinal" else "binary" if len(levels) == 2 else "nominal"
        return self.replace(kind=kind, levels=levels, high=len(levels) - 1, origin=origin)

    def find_level(self, text: str) -> int | None:
        """The index of the level that a text names, in any of its spellings."""
        exact, loose = self._spellings
        if text in exact:
            return exact[text]
        return loose.get(words.level_key(text), loose.get(words.truth(text)))

    @functools.cached_property
    def _spellings(self) -> tuple[dict[str, int], dict[str | bool | None, int]]:
        exact = dict.fromkeys(self.pooled, len(self.levels) - 1)
        for texts in (map(str, self.origin.values), self.levels):
            exact |= {text: index for index, text in enumerate(texts)}
        loose: dict[str | bool | None, int] = {
            words.level_key(text): index for text, index in reversed(exact.items())
        }
        if words.is_yes_no(self.levels):
            loose |= {words.truth(level): index for index, level in enumerate(self.levels)}
        return exact, loose

    def _level(self, value: float) -> int:
        return min(max(round(value), 0), len(self.levels) - 1)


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
    """(rows,) bool, in a table read like another: the row holds a level that the other lacks, or
    something that is no finite number. That cell is NaN."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.lines.ndim != 1 or self.lines.dtype.kind not in "iu":
            raise ValueError("the table's row numbers are not a list of whole numbers")
        shape = (len(self.lines), len(self.columns))
        if self.values.shape != shape or self.values.dtype != np.float64:
            raise ValueError("the table's values do not match its rows and columns")
        if self.unseen is not None and (self.unseen.shape, self.unseen.dtype) != (shape[:1], bool):
            raise ValueError("the table's flags do not match its rows")
        if len(set(self.names)) < len(self.columns):
            raise ValueError("two of the table's columns have one name")
        if any(np.isinf(self.values[at : at + 4096]).any() for at in range(0, shape[0], 4096)):
            raise ValueError("the table holds an infinite value")
        for column, cells in zip(self.columns, self.values.T, strict=True):
            if column.levels:
                codes = np.ascontiguousarray(cells)
                if np.any((codes < 0) | (codes >= len(column.levels)) | (codes > np.floor(codes))):
                    raise ValueError(f"column '{column.name}' holds a level that it does not have")
        return self

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def index(self, name: str) -> int:
        """Where a column is."""
        if name in self.left_out:
            raise TransectError(f"Column '{name}' was left out: it {self.left_out[name]}.")
        return find_column(name, self.names)

    def column(self, name: str) -> Column:
        return self.columns[self.index(name)]


def matching_columns(name: str, names: Sequence[str]) -> list[int]:
    """The positions of the names that match best: as typed, in any case, or but for punctuation."""
    if name in names:
        return [names.index(name)]
    wanted = _name_forms(name)
    forms = list(map(_name_forms, names))
    # An identifier is compared with a plain name only, or 'price $' would match 'price €'.
    for own, other in ((0, 0), (1, 0), (0, 1), (2, 2)):
        if alike := [i for i, each in enumerate(forms) if each[other] == wanted[own] != ""]:
            return alike
    return []


@functools.lru_cache(1 << 15)
def _name_forms(name: str) -> tuple[str, str, str]:
    """In lower case; as the identifier that model exporters make of it; with no word breaks."""
    folded = words.fold(name)
    return folded, re.sub(r"\W", "_", folded), re.sub("[ _]", "", folded)


def find_column(name: str, names: Sequence[str], what: str = "column") -> int:
    """The position of a name, in any letter case where that is unambiguous."""
    alike = matching_columns(str(name), names)
    if not alike:
        raise unknown(what, str(name), names)
    if len(alike) > 1:
        choices = " or ".join(f"'{names[i]}'" for i in alike)
        raise TransectError(f"The {what} '{name}' could be {choices}. Type it as it is there.")
    return alike[0]


def filled(columns: tuple[Column, ...], points: Array) -> Array:
    """Points (points, columns) with each missing cell at its column's typical value."""
    missing = np.isnan(points)
    return np.where(missing, [c.typical for c in columns], points) if missing.any() else points
