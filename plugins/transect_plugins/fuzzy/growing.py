"""First rules: the leaves of a small tree, whose splits share a few cuts on each input."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transect.plugin import Array, Coded, checkpoint

if TYPE_CHECKING:
    from transect_plugins.fuzzy import Fuzzy

BINS = 64
FRESH = 0.8
"""A new cut's gain counts for this much, so that rules share their terms where they can."""
LEAST_GAIN = 0.002
"""Of the target's variance."""
NARROWEST = 0.08
"""The least share of the rows between two cuts. Tuning makes the finer corrections."""
LOOKED_AHEAD = 8

Cut = tuple[int, int]
"""A feature, and the last of its bins that lies below the cut."""


class Leaf(NamedTuple):
    rows: Array
    path: dict[Cut, int]
    gains: Array
    """(features, BINS - 1): the fall in squared error from each split."""
    error: float


class Tree:
    """Grows by the best split of any leaf, until there are enough or none beats noise."""

    def __init__(self, options: Fuzzy, rows: Coded, usable: Array) -> None:
        self.options, self.y, self.weights, self.usable = options, rows.y, rows.weights, usable
        self.places = np.array([_places(x) for x in rows.x.T]).reshape(-1, BINS - 1)
        binned = [np.searchsorted(p, x) for p, x in zip(self.places, rows.x.T, strict=True)]
        self.bins = np.array(binned, int).reshape(-1, len(rows.y))
        counts = [np.bincount(each, minlength=BINS) for each in self.bins]
        self.below = np.reshape(counts, (-1, BINS)).cumsum(axis=1)[:, :-1] / len(rows.y)
        self.fewest = max(3, len(rows.y) // 100)
        self.cuts: list[Cut] = []
        self.leaves = [self._leaf(np.arange(len(rows.y)), {})]

    def grow(self) -> tuple[Array, Array, Array]:
        """The features and places (cuts,), and the signs (rules, cuts)."""
        total = self.leaves[0].error
        # The best of this many splits gains about 2 log(splits) error variances by chance.
        chance = 2 * np.log(2 + self.usable.sum() * 8) * self.weights.mean() / self.weights.sum()
        while len(self.leaves) < self.options.rules and self.usable.any():
            checkpoint()
            needed = max(LEAST_GAIN * total, chance * sum(leaf.error for leaf in self.leaves), 1e-9)
            offers = [self._best_split(leaf) for leaf in self.leaves]
            if max(gain for gain, _ in offers) < max(needed, total / 20 * (len(offers) == 1)):
                offers = [
                    max(o, self._look_ahead(f)) for o, f in zip(offers, self.leaves, strict=True)
                ]
            gain, cut = max(offers)
            if gain < needed:
                break
            self.leaves += self._split(self.leaves.pop(offers.index((gain, cut))), cut)
            self.cuts += [cut] * (cut not in self.cuts)
        features, bins = np.array(self.cuts, int).reshape(-1, 2).T
        signs = [[leaf.path.get(cut, 0) for cut in self.cuts] for leaf in self.leaves]
        return features, self.places[features, bins], np.array(signs, float)

    def _open_gains(self, leaf: Leaf) -> Array:
        """The leaf's gains, with 0 for a split that would exceed the terms or the conditions."""
        used = np.bincount([feature for feature, _ in self.cuts], minlength=len(self.usable))
        worth = np.repeat(FRESH * (used < self.options.terms - 1)[:, None], BINS - 1, axis=1)
        for feature, last in self.cuts:
            worth[feature] *= np.abs(self.below[feature] - self.below[feature, last]) >= NARROWEST
        for cut in self.cuts:
            worth[cut] = 1
        allowed = self.usable
        if len(asked := {feature for feature, _ in leaf.path}) >= self.options.conditions:
            allowed = np.isin(np.arange(len(allowed)), list(asked))
        return leaf.gains * worth * allowed[:, None]

    def _best_split(self, leaf: Leaf) -> tuple[float, Cut]:
        gains = self._open_gains(leaf)
        return float(gains.max()), divmod(int(gains.argmax()), BINS - 1)

    def _look_ahead(self, leaf: Leaf) -> tuple[float, Cut]:
        """The best split near a median, by the gain per split that it opens up.

        Where the response is high when exactly one of two inputs is, no single split gains.
        """
        gains, offers = self._open_gains(leaf), [(0.0, (0, 0))]
        for feature in np.argsort(-gains.max(axis=1), kind="stable")[:LOOKED_AHEAD].tolist():
            if len(bins := np.flatnonzero(gains[feature])):
                middle = np.median(self.bins[feature, leaf.rows]) - 0.5
                cut = (feature, int(bins[np.abs(bins - middle).argmin()]))
                opened = sum(self._best_split(child)[0] for child in self._split(leaf, cut))
                offers.append(((gains[cut] + opened) / 3, cut))
        return max(offers)

    def _split(self, leaf: Leaf, cut: Cut) -> list[Leaf]:
        above = self.bins[cut[0], leaf.rows] > cut[1]
        return [
            self._leaf(leaf.rows[~above], leaf.path | {cut: -1}),
            self._leaf(leaf.rows[above], leaf.path | {cut: 1}),
        ]

    def _leaf(self, rows: Array, path: dict[Cut, int]) -> Leaf:
        weights, features = self.weights[rows], len(self.bins)
        y = self.y[rows] - np.average(self.y[rows], axis=0, weights=weights)
        cells = (self.bins[:, rows] + BINS * np.arange(features)[:, None]).ravel()

        def below(values: Array) -> Array:
            sums = np.bincount(cells, np.tile(values, features), features * BINS)
            return sums.reshape(features, BINS).cumsum(axis=1)[:, :-1]

        count, weight = below(np.ones(len(rows))), below(weights)
        enough = np.minimum(count, len(rows) - count) >= self.fewest
        balance = np.where(enough, weight * (1 - weight / weights.sum()), np.inf)
        gains = sum(below(weights * each) ** 2 + 1e-12 for each in y.T) / balance
        return Leaf(rows, path, gains, float(weights @ (y**2).sum(axis=1)))


def _places(x: Array) -> Array:
    """(BINS - 1,) ascending: midway between values that occur, and then infinite."""
    values = np.unique(x)
    gaps = np.arange(len(values) - 1)
    if len(gaps) >= BINS:
        quantiles = np.quantile(x, np.arange(1, BINS) / BINS, method="lower")
        gaps = np.unique(np.searchsorted(values, quantiles).clip(max=len(values) - 2))
    places = (values[gaps] + values[gaps + 1]) / 2
    return np.pad(places, (0, BINS - 1 - len(places)), constant_values=np.inf)
