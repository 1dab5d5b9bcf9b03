"""Giving a column its kind, from its cells, its name and its part in the job."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.table import arrays, dates, hints, levels, limits, numbers, words
from transect.table.arrays import Texts
from transect.table.cells import Heading
from transect.table.columns import Column, Origin, Scalar
from transect.table.numbers import Parsed
from transect.table.parsing import Parser, cell_at, cells_at, settle
from transect.table.reading import AmbiguousError

Role = Literal["spare", "input", "target", "verbatim", "order"]
"""A spare column is an input that nobody asked for by name, so it may be left out as an ID."""

_CATEGORIES = ("binary", "nominal", "ordinal")
_FEW = 12  # so many distinct values could as well be categories


class UnusableError(Exception):
    """Why a column is of no use. The reason goes on from 'it'."""


@dataclass
class Typed:
    column: Column
    values: Array
    notes: list[str]


@dataclass
class Typing:
    """One column on its way to a kind."""

    heading: Heading
    cells: Texts | Array
    lines: Array
    parser: Parser
    role: Role
    kind: str = ""
    """What the user says that it is, as in `Reading.kind`."""
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """The notes on why it is not numbers, which matter even if it is then left out."""

    def typed(self) -> Typed:
        """Raises UnusableError for a column to leave out, and TransectError for a fault in it."""
        self.kind, _, self.order = self.kind.partition(":")
        self.name = self.heading.name
        parsed, time = self._parsed() or (None, False)
        if parsed is None:
            return self._categories(*arrays.distinct(self.cells), self.heading.values)
        settle(parsed, self.name, self.cells, self.lines, time=time)
        self._note(*parsed.notes)
        values = self._finite(parsed)
        if self.kind == "time" and not time:
            values, time = dates.numbers_as_dates(values), True
        if not time and self._are_codes(values):
            return self._coded(values)
        return self._quantity(values, parsed, time)

    def _note(self, *texts: str) -> None:
        self.notes += [f"'{self.name}' {text}." for text in texts]

    def _parsed(self) -> tuple[Parsed, bool] | None:
        """The cells as floats, and whether they are times. None if they are categories."""
        cells, origin = self.cells, self.heading.origin
        if isinstance(cells, np.ndarray):
            return self.parser.numbers(cells), self.heading.time
        forced = self.kind in ("number", "integer", "time")
        held = "categories" in origin or origin.get("dtype", "").startswith("bool")
        as_typed = self.role == "verbatim" and self.parser.source.is_frame
        if not forced and (held or (as_typed and not self.heading.values)):
            return None
        shown = [c for c in arrays.sample(cells, 24) if c.strip().casefold() not in words.NO_VALUE]
        if not forced and any(each.isalpha() for each in shown) and words.is_yes_no(shown):
            return None
        if (
            sum(map(dates.looks_like_date, shown[:9])) > len(shown[:9]) / 2
            and self.kind != "number"
        ):
            if not numbers.spell(shown[0]) or self.kind == "time":
                parsed = self.parser.dates(cells)
                return (parsed, True) if self._mostly_read(parsed, "dates") else None
        if shown and not forced and not any(map(numbers.spell, shown)):
            return None
        parsed = self.parser.numbers(cells)
        if self.kind in _CATEGORIES and (parsed.stray.any() or parsed.unit or _padded(shown)):
            return None
        if not forced and self._are_labels(parsed, shown):
            return None
        return (parsed, False) if self._mostly_read(parsed, "numbers") else None

    def _are_labels(self, parsed: Parsed, shown: list[str]) -> bool:
        """Whether cells that read as numbers are names, as 007 and 2D are."""
        if _padded(shown) and not hints.names_an_axis(self.name) and self.role != "verbatim":
            self._note(
                f"has leading zeros, so it was read as codes (see {self._option('integer')})"
            )
            self.doubts = self.notes[-1:]
            return True
        return parsed.unit.isalpha() and len(np.unique(parsed.values)) <= 4

    def _mostly_read(self, parsed: Parsed, what: str) -> bool:
        """Whether the column is numbers or dates. Cells that are not are never passed over."""
        if self.kind in _CATEGORIES and what == "dates":
            return False
        strays = int(parsed.stray.sum())
        if not strays:
            return True
        read = parsed.values[~np.isnan(parsed.values)]
        where = cells_at(self.cells, self.lines, parsed.stray)
        if self.kind and not len(read):
            raise TransectError(f"Column '{self.name}' holds no {what}: {where}. Check --kind.")
        texts = arrays.distinct(arrays.take(self.cells, np.flatnonzero(parsed.stray)))[0]
        varied = len(np.unique(read[:10_000])) > _FEW
        if self.kind or strays <= max(len(read) // (20 if varied else 100), min(2, len(read) // 4)):
            self._note(f"holds {what}, apart from {where}, which count as missing")
            return True
        if varied and len(texts) <= _FEW:
            raise AmbiguousError(
                f"Column '{self.name}' mixes {what} with {strays:,} other cells: {where}. Pass "
                f"{self._option('time' if what == 'dates' else 'number')} to count those as "
                f"missing, {self._option('nominal')} for categories, or --exclude it."
            )
        if len(read) >= strays:
            self._note(f"mixes {what} with text, such as {where}, so it was read as text")
            self.doubts = self.notes[-1:]
        return False

    def _option(self, kind: str) -> str:
        pair = f"{self.name}={kind}"
        return f"--kind {pair}" if self.name.isidentifier() else f'--kind "{pair}"'

    def _finite(self, parsed: Parsed) -> Array:
        endless = np.abs(parsed.values) > limits.MAX_VALUE
        if not endless.any():
            return parsed.values
        where = cells_at(self.cells, self.lines, endless)
        self._note(f"has infinite values, which count as missing: {where}")
        return np.where(endless, np.nan, parsed.values)

    def _are_codes(self, values: Array) -> bool:
        """Whether numbers stand for categories. It also turns away those that are IDs."""
        if self.kind or self.role == "order":
            return self.kind in _CATEGORIES
        known = values[:2000][~np.isnan(values[:2000])]
        if self.role != "target" and np.any(known != np.rint(known)):
            return False
        if self.role == "spare" and hints.numbers_the_rows(self.name, values):
            raise UnusableError("only numbers the rows")
        named = self.role == "spare" and hints.names_a_code(self.name)
        if self.role != "target" and not named and not np.isin(known, (0, 1)).all():
            return False
        found, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if found.tolist() == [0, 1] and self.role != "target":
            return True
        if self.role == "target":
            return self._are_classes(found, counts)
        if not named or len(found) < 2:
            return False
        if len(found) > min(limits.MAX_LEVELS, counts.sum() / 5):
            raise UnusableError("looks like an ID")
        self._note(f"was read as codes for categories (see {self._option('integer')})")
        return True

    def _are_classes(self, found: Array, counts: Array) -> bool:
        if len(found) < 2:
            return False
        classes = hints.are_classes(self.name, found, counts)
        shown = words.listed(list(map(words.number_text, found[:20])), 20, len(found))
        if classes:
            self._note(
                f"was read as the classes {shown}; for a number, pass {self._option('number')}"
            )
        elif len(found) <= 20:
            self._note(
                f"was read as a number; for the classes {shown}, pass {self._option('nominal')}"
            )
        return classes

    def _coded(self, values: Array) -> Typed:
        found, codes = np.unique(values, return_inverse=True)
        texts = ["" if np.isnan(value) else words.number_text(value) for value in found]
        whole = self._dtype(values).lower().startswith(("int", "uint"))
        behind = {
            text: int(v) if whole else float(v)
            for text, v in zip(texts, found, strict=True)
            if text
        }
        return self._categories(texts, codes, behind, self._dtype(values))

    def _dtype(self, values: Array) -> str:
        """The type that the column has in a DataFrame, or would have after pandas.read_csv."""
        if isinstance(self.cells, np.ndarray) or (self.role == "verbatim" and self.heading.values):
            return self.heading.origin["dtype"]
        whole = np.array_equal(values, np.rint(values))
        return "int64" if whole and "." not in "".join(arrays.sample(self.cells, 24)) else "float64"

    def _quantity(self, values: Array, parsed: Parsed, time: bool) -> Typed:
        fields: dict[str, Any] = {"unit": self.heading.unit or parsed.unit, "time": time}
        if self.kind in ("number", "integer"):
            fields |= {"kind": self.kind, "time": False}
        if self.kind == "integer" and (broken := values % 1 > 0).any():
            where = cell_at(self.cells, self.lines, int(broken.argmax()))
            raise TransectError(f"'{self.name}' holds {where}, which is not whole. Check --kind.")
        was_date = time and (self.heading.time or self.kind != "time")
        origin = {
            "dtype": "datetime64[us]" if was_date and not self.heading.time else self._dtype(values)
        }
        origin["dates" if was_date else "decimal"] = None if time != was_date else parsed.habit
        column = Column.describe(self.name, values, origin=self._origin(origin), **fields)
        least, most = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
        if not least < most and self.role != "verbatim":
            raise _constant(None if np.isnan(least) else column.format(least))
        if least < column.low or most > column.high:
            values = self._wild(column, values)
        return Typed(column, values, self.notes)

    def _wild(self, column: Column, values: Array) -> Array:
        wild = (values < column.low) | (values > column.high)
        dropped = self.parser.reading.outliers == "missing"
        fate = (
            "Counted as missing"
            if dropped
            else "Kept, but off the axis (see --outliers, --missing)"
        )
        self._note(
            f"runs from {column.format(column.low)} to {column.format(column.high)}, apart from "
            f"{words.counted(int(wild.sum()), 'outlier')}: "
            f"{cells_at(self.cells, self.lines, wild)}. {fate}"
        )
        return np.where(wild, np.nan, values) if dropped else values

    def _origin(self, found: dict[str, Any]) -> Origin:
        return Origin(**self.heading.origin | found, missing=self.parser.missing())

    def _categories(
        self, texts: list[str], codes: Array, behind: dict[str, Scalar], dtype: str = ""
    ) -> Typed:
        exact = self.role == "verbatim"
        if not exact and len(texts) > max(1000, len(codes) // 2):
            raise UnusableError("looks like an ID or free text")
        own = self.parser.missing()
        as_typed = self.parser.source.is_frame and (exact or "categories" in self.heading.origin)
        absent = {"", *own} if as_typed else levels.absent_texts(texts, own)
        if not behind and {text.lower() for text in set(texts) - absent} == {"true", "false"}:
            if not self.parser.source.is_frame:  # as pandas.read_csv has them
                behind, dtype = {text: text.lower() == "true" for text in texts}, "bool"
        found = levels.find_levels(texts, codes, behind, absent, merge=not exact)
        if found.merged:
            self._note(f"has several spellings of a level; read {words.listed(found.merged, 5)}")
        self._order(found)
        if not exact:
            self._check_levels(found)
        if self.role in ("spare", "input") and not found.ordered:
            levels.pool_rare(found)
        if found.pooled:
            rare = words.listed(list(map(words.quoted, found.pooled[:5])), 5, len(found.pooled))
            self._note(f"has rare levels, pooled as '{found.labels[-1]}': {rare}")
            if found.counts[-1] > 0.8 * found.counts.sum():
                raise UnusableError("has too many different values, each in few rows")
        values = np.where(found.codes < 0, np.nan, found.codes)
        origin = {
            "values": tuple(found.values),
            "dtype": dtype or self.heading.origin.get("dtype", ""),
        }
        fields: dict[str, Any] = {"pooled": tuple(found.pooled), "origin": self._origin(origin)}
        if found.ordered and (len(found.labels) > 2 or self.kind == "ordinal"):
            fields["kind"] = "ordinal"
        column = Column.describe(self.name, values, tuple(found.labels), **fields)
        return Typed(column, values, self.notes)

    def _order(self, found: levels.Levels) -> None:
        if self.order:
            mark = next((mark for mark in "\n,<" if mark in self.order), ",")
            levels.put_in_order(found, self.order.split(mark), self.name)
        elif "categories" in self.heading.origin:
            levels.put_in_order(found, list(self.heading.values), self.name)
            found.ordered = self.heading.origin["ordered"]
        elif self.kind == "ordinal" and not found.ordered:
            self._note(f"was put in the order {words.listed(found.labels, 12)}")
        if self.kind:
            found.ordered = self.kind == "ordinal"

    def _check_levels(self, found: levels.Levels) -> None:
        count, rows = len(found.labels), int(found.counts.sum())
        if count < 2:
            raise _constant(found.labels[0] if count else None)
        if self.kind == "binary" and count > 2:
            raise TransectError(
                f"'{self.name}' has {count} levels, so it is not binary: "
                f"{words.listed(found.labels)}. Pass {self._option('nominal')}."
            )
        if self.kind or found.ordered:
            return
        if count > rows / 2 and (count > _FEW or count == rows >= limits.MIN_ROWS):
            raise UnusableError("looks like an ID or free text")
        wordy = np.mean([label.count(" ") >= 3 for label in found.labels]) > 0.5
        sparse = rows < len(found.codes) / 2
        if (
            self.role == "spare"
            and count > 2
            and (hints.names_a_remark(self.name) or (wordy and sparse))
        ):
            raise UnusableError("looks like free text")


def _constant(value: str | None) -> UnusableError:
    if value is None:
        return UnusableError("is empty")
    return UnusableError(f"is constant (always {words.quoted(value)})")


def _padded(cells: list[str]) -> bool:
    digits = [cell.strip() for cell in cells]
    return all(map(str.isdecimal, digits)) and any(c[0] == "0" and len(c) > 1 for c in digits)
