"""Niches that each climb to a peak, with a step of their own.

The heads of niches are the starting points that lie farthest from any fitter chromosome. In each
generation a head is mutated one gene at a time, both ways, and the mutants are recombined by how
much they gained. A niche that runs into a fitter one, or stops gaining, makes room for a new one.
"""

from collections.abc import Iterator

import numpy as np

from transect import genetic
from transect.genetic import Generation, Problem
from transect.plugin import Array
from transect_plugins.strategies.components import Niching

MOST_SEEDS = 256
MOST_SHOWN = 32
MOST_MUTATED = 48  # genes in one generation
CHILDREN = 5
CLIMB = 4  # a niche begins only if the budget holds this many generations for it
STALL = 0.005  # a smaller relative gain counts as none
LAGGING = 0.05  # of the best fitness
LARGEST_STEP = 0.3


def evolve_niches(
    options: Niching, problem: Problem, rng: np.random.Generator
) -> Iterator[Generation]:
    """The first generation is the best starting points, and each later one the niches' heads."""
    free = np.arange(len(problem.low)) if problem.free is None else problem.free
    count = max(2, round(options.start_share * problem.budget))
    if problem.starts is not None:
        count = min(count, len(problem.starts))
    starts = problem.evaluate(problem.first(count, rng), solve=True)
    starts = starts.take(genetic.fittest(starts.fitness, min(MOST_SEEDS, max(count // 2, 16))))
    yield starts.take(slice(MOST_SHOWN))
    if not len(free):
        return

    counted = np.isin(np.arange(len(problem.low)), free)

    def distances(a: Generation, b: Generation) -> Array:
        return problem.distance((a.genes * counted)[:, None], b.genes * counted)

    isolation = genetic.nearest_better(starts.fitness, distances(starts, starts))[1]
    isolation[~np.isfinite(starts.fitness)] = 0
    cost = 2 * min(len(free), MOST_MUTATED) + CHILDREN
    climbs = (problem.budget - count) // cost
    reach = np.mean((problem.high - problem.low)[free])
    heads = peaks = starts.take(slice(0))
    steps, stalls = np.empty(0), np.empty(0)
    while climbs > 0:
        known = peaks.join(heads)
        beaten = np.where(known.fitness > starts.fitness[:, None], distances(starts, known), np.inf)
        gaps = np.minimum(isolation, beaten.min(1, initial=np.inf))
        room = min(options.niches, max(climbs // CLIMB, int(not len(known.fitness)))) - len(steps)
        seeds = genetic.fittest(gaps, max(0, min(room, int(np.count_nonzero(gaps)))))
        isolation[seeds] = 0
        heads = heads.join(starts.take(seeds))
        steps = np.append(steps, np.full(len(seeds), options.step))
        stalls = np.append(stalls, np.zeros(len(seeds)))
        if not len(steps):
            return
        going = genetic.fittest(heads.fitness, climbs)
        before, steps, stalls = heads.take(going), steps[going], stalls[going]
        climbs -= len(steps)

        mutated = free if len(free) <= MOST_MUTATED else rng.permutation(free)[:MOST_MUTATED]
        heads = _climb(problem, before, steps, mutated, rng)
        moved = problem.distance(heads.genes * counted, before.genes * counted) / reach
        steps = np.clip(moved / 2, steps / 3, np.minimum(1.5 * steps, LARGEST_STEP))
        gained = heads.fitness > before.fitness + STALL * np.abs(before.fitness)
        # One that lags far behind the best must gain fast, or it is only on a ripple.
        best = peaks.join(heads).fitness.max()
        gained &= (best <= 0) | (heads.fitness > np.minimum(LAGGING * best, 2 * before.fitness))
        stalls = np.where(gained, 0, stalls + 1)

        known = peaks.join(heads)
        gaps = genetic.nearest_better(known.fitness, distances(known, known))[1] / reach
        own = gaps[len(peaks.fitness) :] > np.maximum(steps, options.step / 2)
        peaks = peaks.take(gaps[: len(peaks.fitness)] > options.step / 2)
        peaks = peaks.join(heads.take(own & (stalls >= 2)))
        going = own & (stalls < 2)
        heads, steps, stalls = heads.take(going), steps[going], stalls[going]
        known = peaks.join(heads)
        yield known.take(genetic.fittest(known.fitness, MOST_SHOWN))


def _climb(
    problem: Problem, heads: Generation, steps: Array, mutated: Array, rng: np.random.Generator
) -> Generation:
    """The fittest of each head, its mutants in the genes `mutated`, and their children."""
    niches, width = heads.genes.shape
    span = (problem.high - problem.low)[mutated]
    sizes = problem.steps(steps[:, None])[:, mutated]
    unordered = np.zeros(len(mutated), bool)
    if problem.grain is not None:
        unordered = np.isinf(problem.grain[mutated])
    own = heads.genes[:, None, mutated]
    drawn = rng.uniform(problem.low[mutated], problem.high[mutated], (niches, 2, len(mutated)))
    tried = np.where(unordered, drawn, own + np.array([[1], [-1]]) * sizes[:, None])
    genes = np.tile(heads.genes[:, None, None], (1, 2, len(mutated), 1))
    genes[:, :, np.arange(len(mutated)), mutated] = tried
    mutants = problem.evaluate(genes.reshape(-1, width), solve=True)

    shifts = mutants.genes.reshape(genes.shape)[:, :, np.arange(len(mutated)), mutated] - own
    gains = _gains(mutants.fitness.reshape(shifts.shape), heads.fitness[:, None, None])
    moves = _recombine(shifts / np.where(span > 0, span, 1), gains, steps, unordered) * span
    genes = np.tile(heads.genes[:, None], (1, CHILDREN, 1))
    genes[:, :, mutated] += moves
    children = problem.evaluate(genes.reshape(-1, width), solve=True)

    pool = heads.join(mutants).join(children)
    ends = np.cumsum([len(each.fitness) for each in (heads, mutants)])
    kin = np.hstack([i.reshape(niches, -1) for i in np.split(np.arange(len(pool.fitness)), ends)])
    return pool.take(kin[np.arange(niches), pool.fitness[kin].argmax(1)])


def _gains(fitness: Array, before: Array) -> Array:
    """How much fitter each is, NaN where it cannot be told.

    A positive fitness is compared as a ratio, since a peak's flanks are then as telling as its top.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        gains = np.where(before > 0, np.log(fitness / before), fitness - before)
    return np.where(np.isfinite(gains), gains, np.nan)


def _recombine(shifts: Array, gains: Array, steps: Array, unordered: Array) -> Array:
    """Moves (niches, CHILDREN, genes) from the mutants' shifts and gains (niches, 2, genes).

    One child inherits every mutation that gained. Two go up the slope that the mutants show, and
    two go to the top of a parabola through them: one for each gene, and one for all.
    """
    better = np.fmax(gains, -np.inf)
    inherited = np.take_along_axis(shifts * (better > 0), better.argmax(1)[:, None], 1)[:, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        rates = np.where(unordered | (shifts == 0), np.nan, gains / shifts)
        up, down = rates[:, 0], rates[:, 1]
        bend = 2 * (down - up) / (shifts[:, 0] - shifts[:, 1])
        slope = up + bend * shifts[:, 0] / 2
        # Against a wall on one side, only a gain on the other is worth following.
        slope = np.where(np.isnan(slope), np.fmax(up, 0) + np.fmin(down, 0), slope)
        common = np.nansum(bend, 1, keepdims=True) / np.isfinite(bend).sum(1, keepdims=True)
        uphill = steps[:, None] * slope / np.linalg.norm(slope, axis=1, keepdims=True)
        tops = [np.where(each > 0, slope / each, 2 * inherited) for each in (bend, common)]
    moves = np.stack([inherited, uphill, 3 * uphill, *tops], axis=1)
    moves[np.isnan(moves)] = 0
    limit = 6 * steps[:, None, None]
    return np.where(unordered, inherited[:, None], np.clip(moves, -limit, limit))
