"""Tests across independent groups of rows: single rows, batches or blocks of time."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from transect.records import Array

FEWEST_GROUPS = 4


class Slope(NamedTuple):
    """How much of a claimed curve the rows show: 1 is all of it, and 0 is none."""

    value: float
    error: float
    groups: int

    def above(self, level: float) -> float:
        """The normal z by which it exceeds a level."""
        return t_to_z((self.value - level) / self.error, self.groups - 1)


def t_to_z(t: float, freedom: int) -> float:
    """The normal deviate with the tail area of Student's t, by Wallace's approximation."""
    if freedom < FEWEST_GROUPS - 1:
        return 0.0
    size = math.sqrt(freedom * math.log1p(t * t / freedom))
    return math.copysign(size * (8 * freedom + 1) / (8 * freedom + 3), t)


def mean_z(values: Array) -> float:
    """The normal z by which the mean of independent values (groups,) exceeds 0."""
    if len(values) < FEWEST_GROUPS or not values.any():
        return 0.0
    error = max(values.std(ddof=1) / math.sqrt(len(values)), 1e-9 * np.abs(values).max())
    return t_to_z(values.mean() / error, len(values) - 1)


def critical_z(chance: float, tests: int) -> float:
    """The z that any of so many tests of nothing exceeds with at most this chance."""
    return -NormalDist().inv_cdf(chance / tests)


def slope(claimed: Array, seen: Array, groups: Array) -> Slope:
    """The regression of seen on claimed, all (rows,), with an error from leaving each group out.

    Groups are labelled from 0.
    """
    if len(claimed) and claimed.max() > claimed.min():
        claimed, seen = claimed - claimed.sum() / len(seen), seen - seen.sum() / len(seen)
        products, squares = np.bincount(groups, claimed * seen), np.bincount(groups, claimed**2)
        total = float(squares.sum())
        value = float(products.sum()) / total
        shifts = (products - value * squares) / np.maximum(total - squares, 1e-9 * total)
        count = int(np.count_nonzero(np.bincount(groups)))
        return Slope(value, max(math.sqrt(shifts @ shifts), 1e-9), count)
    return Slope(0.0, math.inf, 0)
