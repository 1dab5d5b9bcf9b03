"""The 90% prediction interval: conformal, and wider where held-out errors are larger."""

import math
from typing import Self

import numpy as np
from pydantic import model_validator

from transect.plugin.ensemble import Prediction
from transect.records import Array, Record
from transect.table.columns import Column
from transect.trust.heldout import HeldOut

COVERAGE = 0.9
FEWEST_ROWS = 9
"""With fewer held-out rows, no quantile of their errors covers 90% of new ones."""
_MOST_FACTORS = 4
_FOLDS = 5


class Factor(Record):
    """How the size of errors changes along one input, or along the prediction."""

    column: int
    """An input, or -1 for the prediction."""
    knots: Array
    heights: Array

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.knots.ndim != 1 or self.knots.shape != self.heights.shape or not len(self.knots):
            raise ValueError("an interval's knots and heights do not match")
        return self

    def at(self, values: Array) -> Array:
        return np.nan_to_num(np.interp(values, self.knots, self.heights), nan=1.0)


class Interval(Record):
    """Half-width = quantile * sqrt(noise^2 + (weight + 1 / members) * variance) * factors.

    `variance` is that between the members. The term 1 / members allows for calibrating on the mean
    of the few members that held a row out, which errs more than the mean of all.
    """

    noise: float
    weight: float
    factors: tuple[Factor, ...]
    quantile: float

    def bounds(self, points: Array, prediction: Prediction) -> tuple[Array, Array]:
        """Low and high (points,), for points (points, inputs) and the prediction there."""
        members, mean = prediction.members[..., 0], prediction.mean[:, 0]
        variance = members.var(axis=0, ddof=1, dtype=float) if len(members) > 1 else 0 * mean
        half = self.quantile * _scale(self.noise, self.weight, variance, len(members))
        for factor in self.factors:
            half *= factor.at(mean if factor.column < 0 else points[:, factor.column])
        return mean - half, mean + half


def calibrate(inputs: tuple[Column, ...], held_out: HeldOut, members: Array) -> Interval | None:
    """The interval for held-out rows, given each member's prediction there (members, rows)."""
    rows = len(held_out.y)
    if rows < FEWEST_ROWS:
        return None
    mean = held_out.predicted[:, 0]
    errors = np.abs(held_out.y - mean)
    speakers = held_out.unseen.sum(axis=0)
    centred = members - (members * held_out.unseen).sum(axis=0) / speakers
    variance = (centred**2 * held_out.unseen).sum(axis=0) / np.maximum(speakers - 1, 1)

    # The widths are shaped on clipped errors, so that one wild row cannot decide them.
    tame = np.minimum(errors, 3 * np.quantile(errors, 0.95))
    typical = max(float(tame.mean()), 1e-12 * float(np.ptp(held_out.y)), 1e-150)
    tame = np.maximum(tame, typical * 1e-3)
    noise, weight = min(
        ((typical * share, w) for share in (1.25, 1, 0.8, 0.6, 0.4) for w in (0.0, 0.3, 1.0)),
        key=lambda pair: _laplace_loss(tame, _scale(pair[0], pair[1], variance, speakers)),
    )
    scale = _scale(noise, weight, variance, speakers)

    candidates = {-1: (mean, 0)} | {
        i: (held_out.x[:, i], len(c.levels)) for i, c in enumerate(inputs)
    }
    bases = {i: _hat_basis(*candidate) for i, candidate in candidates.items()}
    factors = []
    for _ in range(min(_MOST_FACTORS, len(bases))):
        ratios = tame / scale / np.mean(tame / scale)
        gains = {i: _gain(hats, ratios, held_out.groups) for i, (_, hats) in bases.items()}
        best = max(gains, key=lambda i: gains[i])
        if gains[best] < 2 + math.log(len(bases)):
            break
        knots, hats = bases.pop(best)
        factors.append(Factor(column=best, knots=knots, heights=_heights(hats, ratios)))
        scale = scale * factors[-1].at(candidates[best][0])

    quantile = np.sort(errors / scale)[math.ceil((rows + 1) * COVERAGE) - 1]
    quantile *= _allowance(np.sign(held_out.y - mean) * tame / scale, held_out.groups)
    return Interval(noise=noise, weight=weight, factors=tuple(factors), quantile=float(quantile))


def _allowance(residuals: Array, groups: Array) -> float:
    """Student's widening of a 90% interval, for residuals that are alike within their groups.

    A long series can be worth as few independent rows as it has blocks.
    """
    sizes = np.bincount(groups)
    centred = residuals - residuals.mean()
    likeness = np.sum(np.bincount(groups, centred) ** 2) / max(np.sum(centred**2), 1e-300)
    if sizes.max() == 1 or likeness <= 1:
        return 1.0
    independent = max(len(residuals) / likeness, len(sizes))
    return math.sqrt(1 + 1 / independent) * (1 + (1.645**2 + 1) / (4 * max(independent - 1, 1)))


def _scale(noise: float, weight: float, variance: Array, members: Array | int) -> Array:
    return np.sqrt(noise**2 + (weight + 1 / members) * variance.astype(float))


def _laplace_loss(errors: Array, scale: Array) -> float:
    """Minus the log-likelihood of errors proportional to `scale`, up to a constant."""
    return float(np.log(scale).sum() + len(errors) * np.log(np.mean(errors / scale)))


def _hat_basis(values: Array, levels: int) -> tuple[Array, Array]:
    """Knots, and each row's weight on each knot (rows, knots). A missing cell weighs nothing."""
    known = values[~np.isnan(values)]
    if 0 < levels <= 12 or not len(known):
        knots = np.arange(float(max(levels, 1)))
    else:
        knots = np.unique(np.quantile(known, np.linspace(0.02, 0.98, 5)))
    hats = np.column_stack([np.interp(values, knots, unit) for unit in np.eye(len(knots))])
    return knots, np.nan_to_num(hats).astype(np.float32)


def _heights(hats: Array, ratios: Array) -> Array:
    """The mean ratio near each knot, drawn towards 1 as if by five more rows."""
    return (ratios @ hats + 5) / (hats.sum(axis=0) + 5)


def _gain(hats: Array, ratios: Array, groups: Array) -> float:
    """The log-likelihood that a factor gains on groups of rows that it was not fitted to."""
    folds = np.eye(_FOLDS, dtype=np.float32)[groups % _FOLDS]
    sums, counts = (folds * ratios[:, None]).T @ hats, folds.T @ hats
    heights = (sums.sum(axis=0) - sums + 5) / (counts.sum(axis=0) - counts + 5)
    scale = 1 + (hats * (heights[groups % _FOLDS] - 1)).sum(axis=1)
    return float((ratios - np.log(scale) - ratios / scale).sum())
