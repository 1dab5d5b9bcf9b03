"""The values that the inputs can take, and the rows from which a search starts."""

import functools

import numpy as np

from transect.records import Array
from transect.table.columns import Column, filled
from transect.tasks import task_rng
from transect.trust.fitted import Fitted
from transect.trust.voids import FEW_SETTINGS

MOST_ROWS = 20_000
MOST_CELLS = 1_000_000
MOST_LEVELS = 64  # along a nominal input only the commonest are compared


def spans(inputs: tuple[Column, ...]) -> tuple[Array, Array]:
    """Where each input's axis begins, and how long it is."""
    low, high = np.array([(column.low, column.high) for column in inputs], float).T
    return low, high - low


class Space:
    """A sample of the table, from which genes in [0, 1] get their meaning."""

    def __init__(self, fitted: Fitted, seed: int = 0) -> None:
        self.inputs = fitted.inputs
        self.low, self.span = spans(self.inputs)
        most = min(len(fitted.x), MOST_ROWS, max(1000, MOST_CELLS // len(self.inputs)))
        drawn = task_rng(seed, "space").choice(len(fitted.x), most, replace=False)
        self.rows = np.clip(filled(self.inputs, fitted.x[drawn]), self.low, self.low + self.span)
        """(rows, inputs), in random order, with no missing cell and no wild value."""
        # Held-out rows say nothing of what lies between the few settings of a designed experiment.
        few = min(FEW_SETTINGS, most // 10) if fitted.held_out else 0
        self.values = {
            j: values
            for j, values in enumerate(map(np.unique, self.rows.T))
            if self.inputs[j].discrete or len(values) <= few
        }
        """The values that each discrete input takes."""
        self._between = {j: _between(values) for j, values in self.values.items()}
        self.support = fitted.support.core() if fitted.held_out else fitted.support
        """Where a region may lie."""
        self.unordered = np.array([column.kind in ("nominal", "binary") for column in self.inputs])
        self.tails = np.quantile(self.rows, [0.1, 0.9], axis=0, method="nearest")
        """(2, inputs): a low and a high value of each input."""
        from_typical = fitted.support.squared_gaps(fitted.support.standardise(self.rows), 0).sum(1)
        self.central = self.rows[np.argsort(from_typical, kind="stable")[:4]]
        """The most ordinary rows."""

    def genes(self, points: Array) -> Array:
        """Points (..., inputs) scaled to [0, 1]."""
        return (points - self.low) / self.span

    def points(self, genes: Array) -> Array:
        """The nearest points (points, inputs) that can exist."""
        points = self.low + genes * self.span
        for j, known in self.values.items():
            points[:, j] = known[self._between[j].searchsorted(points[:, j])]
        return points

    def existing(self, points: Array) -> Array:
        """Points (points, inputs) with each value moved to the nearest that some row has."""
        columns = zip(self._sorted, points.T, strict=True)
        return np.column_stack([_nearest(known, values) for known, values in columns])

    def snap(self, index: int, values: Array) -> Array:
        """The nearest values that an input can take. NaN stays NaN."""
        if (known := self.values.get(index)) is None:
            return values.clip(self.low[index], self.low[index] + self.span[index])
        return np.where(np.isnan(values), np.nan, _nearest(known, values))

    @functools.cached_property
    def _sorted(self) -> Array:
        return np.sort(self.rows.T)

    @functools.cached_property
    def grain(self) -> Array:
        """(inputs,): as `Problem.grain`."""
        grain = np.zeros(len(self.inputs))
        for j, values in self.values.items():
            grain[j] = np.median(np.diff(values)) / self.span[j] if len(values) > 1 else 0
        return np.where(self.unordered, np.inf, grain)

    def levels(self, index: int, most: int) -> Array:
        """The commonest values of a discrete input, in their own order."""
        values, counts = np.unique(self.rows[:, index], return_counts=True)
        return np.sort(values[np.argsort(-counts, kind="stable")[:most]])

    def thin_axis(self, index: int, most: int) -> Array:
        """As `axis`, with no more than `most` values even for a nominal input."""
        return self.levels(index, most) if self.unordered[index] else self.axis(index, most)

    def axis(self, index: int, samples: int) -> Array:
        """About `samples` rising values of an input. A discrete one takes only those that exist."""
        if self.unordered[index]:
            return self.levels(index, MOST_LEVELS)
        values = self.values.get(index)
        if values is not None and len(values) <= samples:
            return values
        shares = np.linspace(0, 1, samples)
        axis = self.low[index] + shares * self.span[index]
        if np.ptp(self.tails[:, index]) < 0.15 * self.span[index]:
            # So skewed that even steps would pass over most rows in a few.
            axis[1:-1:2] = np.quantile(self.rows[:, index], shares[1:-1:2])
        if values is not None:
            axis = values[np.searchsorted(values, axis).clip(max=len(values) - 1)]
        return np.unique(axis)


def _nearest(known: Array, values: Array) -> Array:
    """For each value, the nearest of those known, which are sorted."""
    return known[_between(known).searchsorted(values)]


def _between(known: Array) -> Array:
    return (known[1:] + known[:-1]) / 2
