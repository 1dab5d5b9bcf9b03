"""From points in the table's units to numbers that a model can work with."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numba
import numpy as np
from pydantic import model_validator

from transect.plugin import formula
from transect.records import Array, Record
from transect.table.columns import Column

NUMBER, MISSING = -1, -2
"""Stand in `Coding.level` for a feature that is no indicator of a level."""
MARGIN = 0.25
"""How far past its rows a feature may go, as a share of their range."""
_WILD = 4.0  # ranges of the bulk, beyond it
_FLAG_SCALE = 0.5  # a flag that is set in half the rows has unit variance; rarer ones count less
_FEWEST_MISSING = 3


class Coding(Record):
    """Features with mean 0 and a scale near 1, always finite and bounded.

    A number, an ordinal or a binary column gives one feature, and a nominal one an indicator for
    each level. A column with missing cells also gives a flag for them. A constant one gives none.
    Every array is (features,).
    """

    NUMBER: ClassVar[int] = NUMBER

    column: Array
    level: Array
    centre: Array
    scale: Array
    fill: Array
    """Stands in for a missing cell. In the table's units, as `low` and `high` are."""
    low: Array
    high: Array

    @model_validator(mode="after")
    def _sound(self) -> Self:
        whole = (self.column, self.level)
        real = (self.centre, self.scale, self.fill, self.low, self.high)
        if (
            any(a.shape != (self.column.size,) for a in whole + real)
            or any(a.dtype != np.int64 for a in whole)
            or any(a.dtype != np.float64 or not np.isfinite(a).all() for a in real)
            or (self.column < 0).any()
            or (self.scale <= 0).any()
        ):
            raise ValueError("the coding of the inputs makes no sense")
        return self

    @classmethod
    def learn(cls, columns: Sequence[Column], x: Array, *, indicators: int = 1000) -> Self:
        """From rows x (rows, columns). Only the commonest `indicators` levels get a feature."""
        features, levels = [], []
        for i, column in enumerate(columns):
            known = x[np.isfinite(x[:, i]), i]
            if _FEWEST_MISSING <= len(x) - len(known) < len(x):
                features.append(_flag(i, MISSING, 1 - len(known) / len(x)))
            if not len(known) or known.min() == known.max():
                continue
            if column.kind == "nominal":
                seen, counts = np.unique(known.astype(int), return_counts=True)
                levels += [_flag(i, k, n / len(known)) for k, n in zip(seen, counts, strict=True)]
            else:
                features.append(_number(i, known.clip(column.low, column.high)))
        features += sorted(levels, key=lambda feature: -feature[2])[:indicators]
        table = np.array(sorted(features), float).reshape(-1, len(cls.model_fields)).T.copy()
        arrays = [*table[:2].astype(np.int64), *table[2:]]
        return cls(**dict(zip(cls.model_fields, arrays, strict=True)))

    @classmethod
    def learn_target(cls, y: Array, target: Column | None = None) -> Self:
        """Exactly one feature for the numbers y (rows,), even if they are all equal.

        Given the `target` column, a value beyond its span does not count towards the scale.
        """
        y = y.clip(target.low, target.high) if target else y
        column, level, *real = np.array(_number(0, y))[:, None]
        arrays = [column.astype(np.int64), level.astype(np.int64), *real]
        return cls(**dict(zip(cls.model_fields, arrays, strict=True)))

    @classmethod
    def joined(cls, codings: Sequence[Self]) -> Self:
        """One that gives the features of each in turn."""
        return cls(
            **{n: np.concatenate([getattr(c, n) for c in codings]) for n in cls.model_fields}
        )

    @property
    def size(self) -> int:
        """How many features it gives."""
        return len(self.column)

    def apply(self, points: Array) -> Array:
        """(points, features) float64 from points (points, columns)."""
        features = np.empty((self.size, len(points)))
        self.apply_into(points, features)
        return features.T

    def apply_into(self, points: Array, out: Array) -> None:
        """Write the features into the top left of `out`, a feature to a row."""
        if out.shape[0] < self.size or out.shape[1] < len(points):
            raise ValueError("there is no room for the features")
        by_column = np.require(points.T, float, ["C", "W"])
        real = (self.centre, self.scale, self.fill, self.low, self.high)
        _code(by_column, self.column, self.level, *real, out)

    def decode(self, values: Array) -> Array:
        """Undo a coding from `learn_target`, for an array of any shape, within its bounds."""
        return np.clip(self.centre[0] + self.scale[0] * values.astype(float), *self._bounds)

    def decode_term(self, value: formula.Term) -> formula.Term:
        """`decode`, for a formula."""
        return formula.clip(float(self.centre[0]) + float(self.scale[0]) * value, *self._bounds)

    @property
    def _bounds(self) -> tuple[float, float]:
        return self.low[0], self.high[0]

    def take(self, features: Array) -> Self:
        """The coding that gives only these features."""
        return type(self)(**{name: array[features] for name, array in self.arrays().items()})

    def terms(self, x: Sequence[formula.Term]) -> list[formula.Term]:
        """`apply`, for a formula whose inputs are `x`."""
        terms = []
        for column, level, centre, scale, fill, low, high in zip(
            *(array.tolist() for array in self.arrays().values()), strict=True
        ):
            if level == MISSING:
                value = formula.call("missing", x[column])
            elif level == NUMBER:
                value = formula.clip(formula.call("fill", x[column], fill), low, high)
            else:
                value = formula.call("fill", formula.call("equal", x[column], level), fill)
            terms.append((value - centre) / scale)
        return terms

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        """For `Stored.arrays`."""
        return {prefix + name: getattr(self, name) for name in type(self).model_fields}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], columns: int, prefix: str = "") -> Self:
        """Undo `arrays` for so many columns. Raises ValueError if they make no sense."""
        coding = cls.model_validate({name: arrays.get(prefix + name) for name in cls.model_fields})
        if (coding.column >= columns).any():
            raise ValueError("the coding reads an input that does not exist")
        return coding


def _flag(column: int, level: int, share: float) -> tuple[float, ...]:
    return column, level, share, _FLAG_SCALE, share, 0, 1


def _number(column: int, known: Array) -> tuple[float, ...]:
    """A number's feature. Values far beyond the bulk count as the last that is not."""
    ordered = np.sort(known)
    skip = max(len(ordered) // 200, min(2, len(ordered) // 10))
    first, last = ordered[skip], ordered[-1 - skip]
    if first == last and len(distinct := np.unique(ordered)) > 3:
        first, last = distinct[1], distinct[-2]
    reach = _WILD * (last - first) or np.inf
    tame = ordered[(ordered >= first - reach) & (ordered <= last + reach)]
    low, span = tame[0], tame[-1] - tame[0]
    shares = (np.clip(ordered, low, tame[-1]) - low) / (span or 1)  # squares must not overflow
    # A coarse binary fraction is exact even beside a large offset, such as a date's, so that
    # moving a column leaves its feature the same to the last bit.
    centre, scale = low + span * (round(shares.mean() * 4096) / 4096), span * shares.std() or 1
    median = ordered[len(ordered) // 2]
    return column, NUMBER, centre, scale, median, low - MARGIN * span, tame[-1] + MARGIN * span


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _code(
    by_column: Array,
    column: Array,
    level: Array,
    centre: Array,
    scale: Array,
    fill: Array,
    low: Array,
    high: Array,
    out: Array,
) -> None:
    for f in range(len(column)):
        if column[f] >= len(by_column):
            raise ValueError("the points have too few columns")
        cells, coded, kind = by_column[column[f]], out[f], level[f]
        middle, factor, stand_in, least, most = centre[f], 1 / scale[f], fill[f], low[f], high[f]
        for i in range(len(cells)):
            cell = cells[i]
            value = cell if kind == NUMBER else 1.0 if cell == kind else 0.0
            if cell - cell != 0:
                value = 1.0 if kind == MISSING else stand_in
            value = least if value < least else most if value > most else value
            coded[i] = (value - middle) * factor
