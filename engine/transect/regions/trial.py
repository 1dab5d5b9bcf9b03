"""Held-out rows, and how much worse they are predicted once altered."""

from collections.abc import Iterator, Sequence

import numpy as np

from transect.records import Array
from transect.regions.line import MOST_CELLS, respond
from transect.regions.significance import mean_z, slope
from transect.trust.fitted import Fitted
from transect.trust.heldout import unseen_mean

MOST_ROWS = 8000
MOST_SHUFFLED = 100_000_000  # cells, in shuffling every input once
FEW_GROUPS = 40
SLIGHT = 1e-4  # of the target's variance: a smaller change in the prediction is none
SHORT = 10  # short changes in a block
DRIFTING = 0.25  # the errors' autocorrelation over a short change, from which a series drifts
TRACKING = 2.3  # z


class Trial:
    """A sample of the held-out rows. With none, it is the table's rows and the model's answers."""

    def __init__(self, fitted: Fitted, effort: float, rng: np.random.Generator) -> None:
        self.fitted, held = fitted, fitted.held_out
        x = fitted.x if held is None else held.x
        most = min(MOST_ROWS if held else 500, MOST_SHUFFLED // x.shape[1] ** 2) * effort
        rows = np.sort(rng.choice(len(x), min(len(x), max(int(most), 300 if held else 50)), False))
        self.x = x[rows]
        if held is None:
            self.unseen = np.ones((fitted.ensemble.size, len(rows)), bool)
            self.groups = np.arange(len(rows))
            self.truth = self.predicted = respond(fitted, self.x).mean
        else:
            self.unseen, self.predicted = held.unseen[:, rows], held.predicted[rows]
            self.groups = np.unique(held.groups[rows], return_inverse=True)[1]
            self.truth = _truth(fitted, held.y[rows])
        self.variance = float(np.nansum(np.nanvar(self.truth, axis=0)))
        self.unaltered = self.loss(self.predicted)
        """(rows,): the loss of `predicted`."""

    def predict(self, points: Array, rows: Array) -> Array:
        """(points, outputs) at altered copies of `x[rows]`, by the members that never saw them."""
        predicted = unseen_mean(respond(self.fitted, points), self.unseen[:, rows])
        return np.where(np.isfinite(predicted), predicted, self.predicted[rows])

    def altered(self, changes: Sequence[tuple[Sequence[int], Array]]) -> Iterator[Array]:
        """Predictions (rows, outputs) with some inputs set to values (rows, inputs), for each."""
        size = max(1, MOST_CELLS // (2 * self.x.size))
        for first in range(0, len(changes), size):
            batch = changes[first : first + size]
            points = np.tile(self.x, (len(batch), 1, 1))
            for copy, (inputs, values) in zip(points, batch, strict=True):
                copy[:, inputs] = values
            rows = np.tile(np.arange(len(self.x)), len(batch))
            yield from np.split(self.predict(points.reshape(len(rows), -1), rows), len(batch))

    def loss(self, predicted: Array) -> Array:
        """(..., rows): the squared error of predictions (..., rows, outputs)."""
        return _finite((self.truth - predicted) ** 2).sum(-1)

    def shift(self, predicted: Array) -> float:
        """The mean squared change from the unaltered predictions to these (..., rows, outputs)."""
        return float(_finite((predicted - self.predicted) ** 2).sum()) / predicted.size

    def moved(self, predicted: Array) -> bool:
        """Whether they differ at all."""
        return self.shift(predicted) > SLIGHT * self.variance

    def z(self, predicted: Array, groups: Array) -> float:
        """How surely predictions (repeats, rows, outputs) are worse, across groups (rows,)."""
        if not self.moved(predicted):
            return 0.0
        if groups.max() + 1 < min(FEW_GROUPS, len(groups) / 3):
            before = np.bincount(groups, self.unaltered)
            after = np.array([np.bincount(groups, loss) for loss in self.loss(predicted)])
            # Blocks differ widely in their error, and the worst would drown the rest.
            return mean_z(((after - before) / np.maximum(after + before, 1e-300)).mean(0))
        # Unsquared, so that a few large errors do not hide what most rows show.
        rise = np.sqrt(self.loss(predicted)).mean(0) - np.sqrt(self.unaltered)
        return mean_z(np.bincount(groups, rise))

    def tracks(self, inputs: Sequence[int]) -> bool:
        """Whether, in a series that drifts, the target's short changes follow these inputs' part.

        Two slow series can keep step by chance over many blocks, but their changes do not.
        """
        held = self.fitted.held_out
        if held is None or not held.ordered:
            return True
        lag = max(1, len(self.x) // (SHORT * (self.groups.max() + 1)))
        errors = self.truth - self.predicted
        errors = errors - errors.mean(0)
        if (errors[lag:] * errors[:-lag]).sum() < DRIFTING * (errors**2).sum():
            return True
        (stale,) = self.altered([(inputs, np.roll(self.x[:, inputs], lag, axis=0))])
        within = self.groups[lag:] == self.groups[:-lag]
        claimed = (self.predicted - stale)[lag:][within]
        seen = claimed + (errors[lag:] - errors[:-lag])[within]
        blocks = np.repeat(self.groups[lag:][within], stale.shape[1])
        shown = slope(claimed.ravel(), seen.ravel(), blocks)
        return shown.above(0) > TRACKING


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0)


def _truth(fitted: Fitted, y: Array) -> Array:
    """(rows, outputs). A wild target is pulled in, or it alone would decide every test."""
    if fitted.classes:
        return np.eye(len(fitted.classes))[y.astype(int)]
    low, high = np.quantile(y, [0.01, 0.99], method="nearest")
    return (y.clip(2 * low - high, 2 * high - low) if high > low else y)[:, None]
