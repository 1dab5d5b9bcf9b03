"""Which inputs matter: how much worse held-out rows are predicted when an input is shuffled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from transect.records import Array
from transect.regions.line import MOST_CELLS, respond
from transect.regions.shuffling import Shuffler
from transect.regions.significance import critical_z, mean_z, slope
from transect.regions.space import Space
from transect.trust.fitted import Fitted
from transect.trust.heldout import unseen_mean

Verdict = Literal["real", "unchecked", "idle", "unsure", "follows", "grouped"]

MOST_ROWS = 8000
MOST_SHUFFLED = 100_000_000  # cells, in shuffling every input once
MOST_TESTED = 48  # inputs
CHANCE = 0.05
# Each row helped to fit the members that predict the others, so row losses are not independent,
# and z for an idle input is wider than a standard normal.
WIDENING = 1.25
WITHOUT_SKILL = 1.5  # added to the critical z where the model does no better than the mean
FEW_GROUPS = 40
SHORT = 10  # short changes in a block
DRIFTING = 0.25  # the errors' autocorrelation over a short change, from which a series drifts
TOGETHER = 0.7  # the correlation from which inputs move together
SLIGHT = 1e-4  # of the target's variance: a smaller change in the prediction is none


class Group(NamedTuple):
    """Inputs that move together, and pass only when shuffled together."""

    inputs: tuple[int, ...]
    """The most important first."""
    direction: int
    """Whether a numeric target rises (1) or falls (-1) with the first, or 0 if that is unclear."""


@dataclass
class Evidence:
    """What the tests say of each input."""

    importance: Array
    """(inputs,): the rise in squared error when it is shuffled, or 0."""
    verdicts: list[Verdict]
    groups: list[Group] = field(default_factory=list)
    follows: dict[int, int] = field(default_factory=dict)
    """For an input that adds nothing of its own, the real one with which it moves."""

    def ranked(self, *verdicts: Verdict) -> Array:
        """The inputs with these verdicts, or all of them, the most important first."""
        order = np.argsort(-self.importance, kind="stable")
        return np.array([j for j in order if not verdicts or self.verdicts[j] in verdicts], int)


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
        return np.nan_to_num((self.truth - predicted) ** 2, posinf=0).sum(-1)

    def moved(self, predicted: Array) -> bool:
        """Whether predictions (..., rows, outputs) differ from the unaltered ones at all."""
        return bool(np.nanmean((predicted - self.predicted) ** 2) > SLIGHT * self.variance)

    def z(self, predicted: Array, groups: Array) -> float:
        """How surely predictions (repeats, rows, outputs) are worse, across groups (rows,)."""
        if not self.moved(predicted):
            return 0.0
        before = np.bincount(groups, self.loss(self.predicted))
        after = np.array([np.bincount(groups, loss) for loss in self.loss(predicted)])
        if len(before) < FEW_GROUPS and len(groups) >= 3 * len(before):
            # Blocks differ widely in their error, and the worst would drown the rest.
            return mean_z(((after - before) / np.maximum(after + before, 1e-300)).mean(0))
        return mean_z(after.mean(0) - before)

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
        return shown.above(0) > critical_z(CHANCE, 3)


def weigh(trial: Trial, space: Space, rng: np.random.Generator) -> Evidence:
    """Rank the inputs by a plain shuffle, and test each by shuffling what is its own."""
    rows, inputs = trial.x.shape
    repeats = int(np.clip(16_000 // (rows * inputs), 1, 4))
    orders = [rng.permutation(rows) for _ in range(repeats)]
    shuffles = [([j], trial.x[order, j, None]) for j in range(inputs) for order in orders]
    before = trial.loss(trial.predicted).mean()
    outcomes = [(trial.loss(p).mean() - before, trial.moved(p)) for p in trial.altered(shuffles)]
    rise, used = np.reshape(outcomes, (inputs, repeats, 2)).mean(1).T
    if trial.fitted.held_out is None:
        return Evidence(rise, ["unchecked" if each > 0 else "idle" for each in rise])
    evidence = Evidence(np.maximum(rise, 0), ["idle"] * inputs)
    tested = [int(j) for j in evidence.ranked()[:MOST_TESTED] if used[j] and rise[j] > 0]
    if tested:
        _test(trial, space, evidence, tested, rng)
    return evidence


def _test(
    trial: Trial, space: Space, evidence: Evidence, tested: list[int], rng: np.random.Generator
) -> None:
    rows, inputs = trial.x.shape
    support, importance = trial.fitted.support, evidence.importance
    shuffler = Shuffler(space, support, trial.x, trial.groups, importance, rng)
    repeats = int(np.clip(4000 // rows, 2, 6))
    skilled = trial.loss(trial.predicted).mean() < trial.variance
    critical = critical_z(CHANCE, inputs) + WITHOUT_SKILL * (not skilled)
    few = trial.groups.max() + 1 < FEW_GROUPS
    critical *= 1 if few else WIDENING

    def redrawn(sets: Sequence[Sequence[int]]) -> Iterator[tuple[Array, Array]]:
        drawn = [shuffler.redraw(each, repeats) for each in sets]
        changes = [(s, one) for s, values in zip(sets, drawn, strict=True) for one in values]
        predictions = trial.altered(changes)
        return ((values, np.array([next(predictions) for _ in values])) for values in drawn)

    def passes(members: Sequence[int], predicted: Array) -> bool:
        return trial.z(predicted, trial.groups) > critical and trial.tracks(members)

    for j, (_, predicted) in zip(tested, redrawn([[j] for j in tested]), strict=True):
        if passes([j], predicted):
            evidence.verdicts[j] = "real"
        elif (few and trial.moved(predicted)) or trial.z(predicted, np.arange(rows)) > critical:
            evidence.verdicts[j] = "unsure"

    likeness, real = shuffler.likeness(), evidence.ranked("real")
    sets = _moving_together(shuffler, likeness, evidence, tested)
    for members, (values, predicted) in zip(sets, redrawn(sets), strict=True):
        if passes(members, predicted):
            for j in members:
                evidence.verdicts[j] = "grouped"
            direction = _direction(trial, members[0], values[..., 0], predicted)
            evidence.groups.append(Group(tuple(members), direction))
    for j in evidence.ranked("idle", "unsure"):
        if len(real) and likeness[j, real].max() > 0.9:
            evidence.verdicts[j] = "follows"
            evidence.follows[int(j)] = int(real[likeness[j, real].argmax()])


def _moving_together(
    shuffler: Shuffler, likeness: Array, evidence: Evidence, tested: list[int]
) -> list[list[int]]:
    """Sets of inputs that failed alone and are linked by correlation, or by adding up."""
    failed = evidence.ranked("idle", "unsure")
    linked = likeness > TOGETHER
    for j in tested:
        explained, weights = shuffler.sources(j)
        linked[j] |= (weights > 0.2) & (explained > 0.9)
    linked = (linked | linked.T | np.eye(len(linked), dtype=bool))[failed[:, None], failed]
    sets: list[list[int]] = []
    free = np.isin(failed, tested)
    while free.any():
        reached = linked[free.argmax()]
        while (wider := linked[reached].any(0)).sum() > reached.sum():
            reached = wider
        free &= ~reached
        if reached.sum() > 1:
            sets.append(failed[reached].tolist())
    return sets


def _direction(trial: Trial, index: int, values: Array, predicted: Array) -> int:
    if trial.fitted.classes or trial.fitted.inputs[index].levels:
        return 0
    moved = np.nan_to_num(values - trial.x[:, index]).ravel()
    changed = (predicted - trial.predicted).ravel()
    product = moved @ changed
    return int(np.sign(product)) if product**2 > 0.5 * (moved @ moved) * (changed @ changed) else 0


def _truth(fitted: Fitted, y: Array) -> Array:
    """(rows, outputs). A wild target is pulled in, or it alone would decide every test."""
    if fitted.classes:
        return np.eye(len(fitted.classes))[y.astype(int)]
    low, high = np.quantile(y, [0.01, 0.99], method="nearest")
    return (y.clip(2 * low - high, 2 * high - low) if high > low else y)[:, None]
