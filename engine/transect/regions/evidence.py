"""Which inputs matter: how much worse held-out rows are predicted when an input is shuffled."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from transect.records import Array
from transect.regions.shuffling import Shuffler
from transect.regions.significance import critical_z
from transect.regions.space import Space
from transect.regions.trial import FEW_GROUPS, SLIGHT, Trial

Verdict = Literal["real", "unchecked", "idle", "unsure", "covered", "follows", "grouped"]

ALWAYS_TESTED, MOST_TESTED = 12, 48  # inputs
HOPEFUL = 1.5  # the z of a plain shuffle from which one of the others is tested
CHANCE = 0.05
# Each row helped to fit the members that predict the others, so row losses are not independent,
# and z for an idle input is wider than a standard normal.
WIDENING = 1.3
WITHOUT_SKILL = 1.5  # added to the critical z where the model does no better than the mean
FOLLOWING = 0.9  # the correlation from which an input that failed is said to follow a real one
TOGETHER = 0.7  # the correlation from which inputs move together
LEANED_ON = 0.03  # of the most that any input counts for


class Group(NamedTuple):
    """Related inputs that pass only when shuffled together."""

    inputs: tuple[int, ...]
    """The most important first."""
    direction: int
    """Whether a numeric target rises (1) or falls (-1) with the first, or 0 if that is unclear."""


@dataclass
class Evidence:
    """What the tests say of each input."""

    importance: Array
    """(inputs,): the rise in squared error when it is shuffled, or 0."""
    reliance: Array
    """(inputs,): the mean squared change in the predictions then, right or wrong."""
    verdicts: list[Verdict]
    groups: list[Group] = field(default_factory=list)
    follows: dict[int, int] = field(default_factory=dict)
    """For an input that adds nothing of its own, the real one with which it moves."""

    @property
    def passed(self) -> list[int]:
        """The inputs that may have findings, the most important first."""
        return self.ranked("real", "unchecked").tolist()

    def ranked(self, *verdicts: Verdict) -> Array:
        """The inputs with these verdicts, or all of them, the most important first."""
        order = np.argsort(-self.importance, kind="stable")
        return np.array([j for j in order if not verdicts or self.verdicts[j] in verdicts], int)


def weigh(trial: Trial, space: Space, rng: np.random.Generator) -> Evidence:
    """Rank the inputs by a plain shuffle, and test each by shuffling what is its own."""
    rows, inputs = trial.x.shape
    repeats = int(np.clip(9000 // (rows * inputs), 1, 4))
    orders = [rng.permutation(rows) for _ in range(repeats)]
    shuffles = [([j], trial.x[order, j, None]) for j in range(inputs) for order in orders]
    before, held = trial.unaltered.mean(), trial.fitted.held_out
    altered = trial.altered(shuffles)
    outcomes = []
    for _ in range(inputs):
        p = np.array([next(altered) for _ in orders])
        plain = np.mean([trial.z(each[None], trial.groups) for each in p]) if held else 0
        outcomes.append((trial.loss(p).mean() - before, trial.shift(p), plain))
    rise, reliance, plain_z = np.array(outcomes, float).T
    if held is None:
        return Evidence(rise, reliance, ["unchecked" if each > 0 else "idle" for each in rise])
    evidence = Evidence(np.maximum(rise, 0), reliance, ["idle"] * inputs)
    used = reliance > SLIGHT * trial.variance
    helping = [j for j in evidence.ranked().tolist() if used[j] and rise[j] > 0]
    tested = helping[:ALWAYS_TESTED] + [j for j in helping[ALWAYS_TESTED:] if plain_z[j] > HOPEFUL]
    tested = tested[:MOST_TESTED]
    if tested:
        _test(trial, space, evidence, tested, rng)
    for j in evidence.ranked("idle"):
        if plain_z[j] > critical_z(CHANCE, inputs) + WITHOUT_SKILL:
            evidence.verdicts[j] = "covered"
        # Where a model is right to use an input, its error rises as much as its predictions move.
        elif held.test and 2 * rise[j] > reliance[j] > LEANED_ON * reliance.max():
            evidence.verdicts[j] = "unsure"
    return evidence


def _test(
    trial: Trial, space: Space, evidence: Evidence, tested: list[int], rng: np.random.Generator
) -> None:
    """Test each input alone, and then the sets that move together among those that failed."""
    rows, inputs = trial.x.shape
    repeats = int(np.clip(min(2000, 12_000 // len(tested)) // rows, 1 + (rows < 3000), 8))
    shuffler = Shuffler(space, trial, evidence.importance, repeats, rng)
    few = trial.groups.max() + 1 < FEW_GROUPS
    skilled = trial.unaltered.mean() < trial.variance
    own_table = trial.fitted.held_out is not None and trial.fitted.held_out.test
    widening = 1 if few or own_table else WIDENING
    critical = critical_z(CHANCE, inputs) * widening + WITHOUT_SKILL * (not skilled)

    alone = np.zeros(inputs)
    for j, (_, predicted) in zip(tested, shuffler.outcomes([[j] for j in tested]), strict=True):
        alone[j] = trial.z(predicted, trial.groups)
        if alone[j] > critical and trial.tracks([j]):
            evidence.verdicts[j] = "real"
        elif (few and trial.moved(predicted)) or trial.z(predicted, np.arange(rows)) > critical:
            evidence.verdicts[j] = "unsure"

    likeness = shuffler.likeness()
    linked = likeness > TOGETHER
    for j in tested:
        explained, weights = shuffler.sources(j)
        linked[j] |= (weights > 0.2) & (explained > 0.9)
    sets = _linked_sets(linked, evidence.ranked("idle", "unsure"), tested)
    while sets:
        members = sets.pop(0)
        ((values, predicted),) = shuffler.outcomes([members])
        if trial.z(predicted, trial.groups) <= critical or not trial.tracks(members):
            continue
        # Now that the set is known to matter, the choice is only among its members.
        best = members[alone[members].argmax()]
        if alone[best] > critical_z(CHANCE / 2, len(members)) and trial.tracks([best]):
            evidence.verdicts[best] = "real"
            sets += _linked_sets(linked, np.array([j for j in members if j != best]), tested)
            continue
        # The others were shuffled too only so that they could not stand in for these.
        weights = evidence.importance[members]
        chief = np.array(members)[weights >= LEANED_ON * weights.max()]
        named = [j for j in members if j in chief or likeness[j, chief].max() > FOLLOWING]
        for j in named:
            evidence.verdicts[j] = "grouped" if len(named) > 1 else "covered"
        if len(named) > 1:
            direction = _direction(trial, members[0], values[..., 0], predicted)
            evidence.groups.append(Group(tuple(named), direction))

    real = evidence.ranked("real")
    for j in evidence.ranked("idle", "unsure"):
        if len(real) and likeness[j, real].max() > FOLLOWING:
            evidence.verdicts[j] = "follows"
            evidence.follows[int(j)] = int(real[likeness[j, real].argmax()])


def _linked_sets(linked: Array, among: Array, tested: list[int]) -> list[list[int]]:
    """The connected sets of two or more among some inputs, given links (inputs, inputs)."""
    linked = (linked | linked.T | np.eye(len(linked), dtype=bool))[among[:, None], among]
    sets: list[list[int]] = []
    free = np.isin(among, tested)
    while free.any():
        reached = linked[free.argmax()]
        while (wider := linked[reached].any(0)).sum() > reached.sum():
            reached = wider
        free &= ~reached
        if reached.sum() > 1:
            sets.append(among[reached].tolist())
    return sets


def _direction(trial: Trial, index: int, values: Array, predicted: Array) -> int:
    if trial.fitted.classes or trial.fitted.inputs[index].levels:
        return 0
    moved = np.nan_to_num(values - trial.x[:, index]).ravel()
    changed = (predicted - trial.predicted).ravel()
    product = moved @ changed
    return int(np.sign(product)) if product**2 > 0.5 * (moved @ moved) * (changed @ changed) else 0
