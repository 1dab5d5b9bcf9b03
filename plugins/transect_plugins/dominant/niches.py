"""The default search: a small population for each output, whose children climb first."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transect import genetic
from transect.plugin import (
    Array,
    FeatureSet,
    FeatureSets,
    Selecting,
    checkpoint,
    task_rng,
    twin_groups,
)
from transect_plugins.dominant import climbing
from transect_plugins.dominant.climbing import EMPTY, Goal
from transect_plugins.dominant.confirming import Trial
from transect_plugins.dominant.correlation import unexplained
from transect_plugins.dominant.features import Features

if TYPE_CHECKING:
    from transect_plugins.dominant import Genetic

OUTPUTS_PER_TASK = 16
NEAR_MISSES = 3
SLACK = 0.1
"""How far under the threshold a set may be on the searched rows, and still be put to the test."""


class Niche(NamedTuple):
    """What the search for one output came to."""

    candidates: list[list[int]]
    history: list[float]
    """The fittest set's R in each generation."""


def find_sets(options: Genetic, selecting: Selecting) -> FeatureSets:
    """Search, then keep what the held-out rows confirm."""
    features = Features.of(selecting)
    trial = Trial(features, selecting)
    moments = features.moments(~selecting.held_out)
    pairs, limit = climbing.alike_pairs(moments, features.allowed)
    rows = float(twin_groups(selecting.table.values[~selecting.held_out]).max() + 1)
    known = (~np.isnan(features.values[:, features.starts[:-1]])).mean(axis=0)
    outputs = features.outputs.tolist()
    batches = selecting.runner.map(
        functools.partial(_search_each, options, selecting.threshold, known, selecting.seed),
        [outputs[i : i + OUTPUTS_PER_TASK] for i in range(0, len(outputs), OUTPUTS_PER_TASK)],
        shared=Goal(moments, 0, features.allowed, pairs, rows, options.gain),
        label="Searching for sets",
    )
    niches = [niche for batch in batches for niche in batch]
    candidates = [
        (o, c) for o, niche in zip(outputs, niches, strict=True) for c in niche.candidates
    ]

    sets: list[FeatureSet] = []
    short: list[FeatureSet] = []
    drifting = set()
    for output, inputs in candidates:
        checkpoint()
        kept = trial.on_held_out(output, inputs, options.significance, len(candidates))
        if not kept:
            continue
        steady = trial.on_changes(output, kept, options.significance)
        if steady != kept and trial.judge(output, kept).trusted_r >= selecting.threshold:
            drifting.add(output)
        if steady:
            found = trial.judge(output, steady)
            (sets if found.trusted_r >= selecting.threshold else short).append(found)

    notes = list(features.notes)
    if limit:
        notes.append(
            f"Columns that matter only together were sought among each one's {limit} closest."
        )
    if drifting:
        notes.append(
            f"The rows look like a series. For {len(drifting)} of the outputs, inputs were dropped "
            "that go with the values but not with their row-to-row changes. If the rows are in no "
            "order, add --order none."
        )
    answered = {each.output for each in sets}
    nearest = {s.output: s for s in sorted(short, key=lambda s: s.trusted_r) if s.r_held_out}
    missed = sorted((s for s in nearest.values() if s.output not in answered), key=lambda s: -s.r)
    notes += [
        f"{each.output} falls short, with R {each.r:.2f} and {each.r_held_out:.2f} held out, from "
        f"{', '.join(each.inputs)}. Lower --threshold to get this set."
        for each in missed[:NEAR_MISSES]
    ]
    return FeatureSets(sets=tuple(sets), notes=tuple(notes), progress=_progress(niches))


def _search_each(
    options: Genetic, threshold: float, known: Array, seed: int, goal: Goal, outputs: list[int]
) -> list[Niche]:
    return [
        _search(
            options, threshold, known, goal._replace(output=each), task_rng(seed, "output", each)
        )
        for each in outputs
    ]


def _search(
    options: Genetic, threshold: float, known: Array, goal: Goal, rng: np.random.Generator
) -> Niche:
    """The best set, then the best without any of its inputs, and so on.

    `known` (columns,) is the share of cells that are there. Filled ones lower R in the search.
    """
    named = not goal.allowed[goal.output]
    goal = goal._replace(allowed=goal.allowed.copy())
    goal.allowed[goal.output] = False
    niche = Niche([], [])
    while len(niche.candidates) < options.sets:
        genes, history = _evolve(options, goal, rng)
        if not niche.history:
            niche.history.extend(history)
        inputs = genes[genes != EMPTY]
        # A named output's best set is always tested, so that the user can be told how near it is.
        wanted = named and not niche.candidates
        least = (threshold - SLACK) * (known[goal.output] * known[inputs].min(initial=1)) ** 0.5
        if not len(inputs) or (history[-1] < least and not wanted):
            break
        niche.candidates.append(inputs.tolist())
        goal.allowed[inputs] = False
    return niche


def _evolve(options: Genetic, goal: Goal, rng: np.random.Generator) -> tuple[Array, list[float]]:
    """The fittest chromosome under deterministic crowding, and its R by generation."""

    @functools.cache
    def climbed(columns: tuple[int, ...], with_pairs: bool = False) -> tuple[Array, float]:
        genes = np.array(columns)
        score = climbing.climb(goal, genes, with_pairs)
        genes.sort()
        return genes, score

    def best_r() -> float:
        return (1 - unexplained(goal.moments, genes[fitness.argmax()], goal.output)) ** 0.5

    genes = _first(options, goal)
    fitness = np.array([climbing.fitness(goal, each) for each in genes])
    history, stalled = [best_r()], 0
    while stalled < options.stall and len(history) <= options.generations:
        checkpoint()
        mothers, fathers = genetic.pair_up(len(genes), rng)
        children = genetic.uniform_crossover(genes[mothers], genes[fathers], rng)
        children = genetic.one_point_mutation(children - EMPTY, rng, len(goal.allowed) + 1) + EMPTY
        climbs = [climbed(tuple(child)) for child in np.sort(children).tolist()]
        # There are far more pairs than columns, so only the fittest child tries them.
        top = max(range(len(climbs)), key=lambda i: climbs[i][1])
        climbs[top] = climbed(tuple(climbs[top][0].tolist()), True)
        grown, scores = zip(*climbs, strict=True)
        pool, pool_fitness = np.vstack([genes, grown]), np.append(fitness, scores)
        kept = genetic.crowd(mothers, fathers, pool_fitness, functools.partial(_distance, pool))
        stalled = 0 if max(scores) > fitness.max() + 1e-9 else stalled + 1
        genes, fitness = pool[kept], pool_fitness[kept]
        history.append(best_r())
    return genes[fitness.argmax()], history


def _first(options: Genetic, goal: Goal) -> Array:
    """(population, size): the best columns alone, and the best pairs."""
    genes = np.full((options.population, options.size), EMPTY)
    singles, pairs = climbing.prospects(goal, genes[0], options.size > 1)
    together = _largest(pairs, options.population // 2)
    alone = _largest(singles, options.population - len(together))
    genes[: len(alone), -1] = alone
    if len(together):
        genes[len(genes) - len(together) :, -2:] = goal.pairs[together]
    return genes


def _largest(gains: Array, count: int) -> Array:
    """Where the largest positive gains are, without sorting the rest."""
    least = np.partition(gains, -count)[-count] if len(gains) > count else 0
    high = np.flatnonzero(gains >= max(least, 1e-12))
    return high[genetic.fittest(gains[high], count)]


def _distance(pool: Array, i: Array, j: Array) -> Array:
    """How many columns are in only one of two sets."""
    a, b = pool[i], pool[j]
    shared = ((a[:, :, None] == b[:, None]) & (a != EMPTY)[:, :, None]).sum(axis=(1, 2))
    return (a != EMPTY).sum(axis=1) + (b != EMPTY).sum(axis=1) - 2 * shared


def _progress(niches: list[Niche]) -> tuple[tuple[float, float], ...]:
    """The best and the mean over the niches. One that has stopped keeps its last R."""
    length = max(len(niche.history) for niche in niches)
    r = np.array([n.history + n.history[-1:] * (length - len(n.history)) for n in niches])
    return tuple(zip(r.max(axis=0).tolist(), r.mean(axis=0).tolist(), strict=True))
