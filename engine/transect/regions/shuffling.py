"""Shuffles only the part of an input that the other inputs do not predict.

A plain shuffle also breaks an input's ties to the others, so an idle input would seem to matter
whenever the model reads it in place of a real one that it follows.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from transect.records import Array
from transect.regions.space import Space
from transect.regions.trial import Trial
from transect.trust.ties import correlation, predictors

CANDIDATES = 20  # rows drawn for each one, the most alike, that lends a row its values
MOST_MATCHED = 12  # inputs on which they are alike
MOST_LEVELS = 8  # of a nominal input, as predictors
MOST_SQUARED = 64  # inputs, past which their squares are no longer predictors


class Shuffler:
    """Redraws inputs of a trial's rows, given the rest."""

    def __init__(
        self, space: Space, trial: Trial, importance: Array, repeats: int, rng: np.random.Generator
    ) -> None:
        x, groups, support = trial.x, trial.groups, trial.fitted.support
        self.space, self.trial, self.x, self.repeats = space, trial, x, repeats
        z = support.standardise(x)
        parts = [self._features(j, z[:, j]) for j in range(x.shape[1])]
        self.owner = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        self.first = np.searchsorted(self.owner, np.arange(len(parts)))
        features = np.array([feature for part in parts for feature in part], float).T
        deviation = np.maximum(features.std(0), 1e-12)
        self.features = (features - features.mean(0)) / deviation
        self.unit = deviation[self.first] * support.scale
        self.correlations = correlation(self.features)

        self.candidates = rng.integers(len(x), size=(len(x), CANDIDATES * repeats))
        self.kin = groups[self.candidates] == groups[:, None]
        self.matched = np.argsort(-importance, kind="stable")[:MOST_MATCHED]
        self.weights = np.sqrt(importance[self.matched]) + 1e-30
        self.gaps = np.stack(
            [support.squared_gaps(z[self.candidates, j], z[:, [j]], j) for j in self.matched]
        )

    def likeness(self) -> Array:
        """(inputs, inputs): the strongest correlation between any features of two inputs."""
        by_row = np.maximum.reduceat(np.abs(self.correlations), self.first, axis=0)
        return np.maximum.reduceat(by_row, self.first, axis=1)

    def sources(self, index: int) -> tuple[float, Array]:
        """How much of an input's variance the others predict, and each one's weight (inputs,)."""
        own = self.first[[index]]
        weights = predictors(self.correlations, own, self.owner != index, len(self.x))[:, 0]
        explained = float(weights @ self.correlations[own[0]])
        return explained, np.maximum.reduceat(np.abs(weights), self.first)

    def outcomes(self, sets: Sequence[Sequence[int]]) -> Iterator[tuple[Array, Array]]:
        """For each set of inputs, its `redraw` and the predictions (repeats, rows, outputs)."""
        drawn = [self.redraw(each) for each in sets]
        changes = [(s, one) for s, values in zip(sets, drawn, strict=True) for one in values]
        predictions = self.trial.altered(changes)
        return ((values, np.array([next(predictions) for _ in values])) for values in drawn)

    def redraw(self, inputs: Sequence[int]) -> Array:
        """(repeats, rows, inputs): what the others predict, plus a like row's residual."""
        held = ~np.isin(self.owner, inputs)
        leveled = [j for j in inputs if self.space.inputs[j].levels]
        outputs = np.append(self.first[list(inputs)], np.flatnonzero(np.isin(self.owner, leveled)))
        expected = self.features @ predictors(self.correlations, outputs, held, len(self.x))

        weights = self.weights * ~np.isin(self.matched, inputs)
        unlike = np.tensordot((weights / max(weights.sum(), 1e-30)).astype("f4"), self.gaps, 1)
        # A level cannot be shifted, so it is lent by a row for which the same is expected.
        for k in range(len(inputs), len(outputs)):
            left = max((self.features[:, outputs[k]] - expected[:, k]).var(), 1e-3)
            unlike += (expected[self.candidates, k] - expected[:, [k]]) ** 2 / left
        unlike[self.kin] = np.inf
        nearest = np.argpartition(unlike, self.repeats)[:, : self.repeats]
        lenders = np.take_along_axis(self.candidates, nearest, 1).T

        values = self.x[:, inputs][lenders]
        for k, j in enumerate(inputs):
            if j not in leveled:
                shift = (expected[:, k] - expected[lenders, k]) * self.unit[j]
                values[..., k] = self.space.snap(j, values[..., k] + shift)
        return values

    def _features(self, index: int, z: Array) -> list[Array]:
        column = self.space.inputs[index]
        if column.kind == "nominal":
            return [self.x[:, index] == level for level in self.space.levels(index, MOST_LEVELS)]
        z = z.astype(float).clip(-30, 30)
        if column.kind == "binary" or len(self.space.inputs) > MOST_SQUARED:
            return [z]
        return [z, (z - z.mean()) ** 2]
