"""Profiles along one input, and the search for the fittest as a genetic problem.

A chromosome holds the other inputs' values, then the interval's start and width, all in [0, 1].
"""

import copy
import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from transect.genetic import Generation, Problem, euclidean
from transect.plugin.ensemble import Prediction
from transect.records import Array
from transect.regions.fitness import fitness, gap_integral, interval_fitness
from transect.regions.options import RegionOptions
from transect.regions.space import Space, spans
from transect.table.columns import Column
from transect.tasks import checkpoint
from transect.trust.fitted import Fitted

MOST_CELLS = 2_000_000  # in one call of the model, and in one table of intervals
MOST_COMPARED = 24  # held inputs that count in the distance between chromosomes


class Curves(NamedTuple):
    """Profiles at some samples of the axis, in the target's units."""

    members: Array
    """(members, profiles, samples, outputs)"""
    mean: Array
    """(profiles, samples, outputs)"""
    known: Array
    """(profiles, samples): where the model was asked and gave an answer. Elsewhere all is 0."""


def respond(fitted: Fitted, points: Array) -> Prediction:
    """The ensemble's prediction, in as few calls as memory allows."""
    outputs = max(len(fitted.classes), 1)
    members = np.empty((fitted.ensemble.size, len(points), outputs))
    mean = np.empty((len(points), outputs))
    size = min(MOST_CELLS // points.shape[1], 50_000)
    for first in range(0, len(points), size):
        checkpoint()
        part = slice(first, first + size)
        members[:, part], mean[part] = fitted.ensemble.predict(points[part])
    return Prediction(members, mean)


def respond_where(fitted: Fitted, points: Array, wanted: Array) -> Curves:
    """Curves from the points (wanted.sum(), inputs) for the marked cells (profiles, samples)."""
    members, mean = respond(fitted, points)
    known = wanted.copy()
    known[wanted] = finite = np.isfinite(members.sum(0) + mean).all(1)
    if not finite.all():
        members, mean = members[:, finite], mean[finite]
    if known.all() and known.size:
        return Curves(
            members.reshape(len(members), *known.shape, -1), mean.reshape(*known.shape, -1), known
        )
    shape = (*wanted.shape, mean.shape[1])
    curves = Curves(np.zeros((len(members), *shape)), np.zeros(shape), known)
    curves.members[:, known], curves.mean[known] = members, mean
    return curves


def known_range(values: Array, known: Array, axis: int | tuple[int, int]) -> Array:
    """The range of the known values along an axis, and 0 where none is known."""
    highest = np.where(known, values, -np.inf).max(axis)
    return np.maximum(highest - np.where(known, values, np.inf).min(axis), 0)


def chromosomes(inputs: tuple[Column, ...], index: int, ats: Array, intervals: Array) -> Array:
    """(regions, inputs + 1) for ats (regions, inputs) and intervals (regions, 2) on one input."""
    low, span = spans(inputs)
    start, end = ((intervals - low[index]) / span[index]).T
    return np.column_stack([np.delete((ats - low) / span, index, axis=1), start, end - start])


class Line:
    """One input of a fitted model, along which profiles are drawn."""

    def __init__(self, fitted: Fitted, space: Space, index: int, options: RegionOptions) -> None:
        self.fitted, self.space, self.index, self.options = fitted, space, index, options
        self.support = space.support
        self.xs = space.axis(index, options.samples)
        self.place = (self.xs - space.low[index]) / space.span[index]
        self.unordered = bool(space.unordered[index])
        self.scale = 1.0 if fitted.classes else fitted.target.high - fitted.target.low
        self.others = np.delete(np.arange(len(fitted.inputs)), index)

    def widened(self) -> "Line":
        """The same line, on which regions may reach the fringe of the data."""
        line = copy.copy(self)
        line.support = self.fitted.support
        return line

    def supported(self, ats: Array) -> Array:
        """(ats, samples): where a region may lie."""
        if not self.options.on_data:
            return np.ones((len(ats), len(self.xs)), bool)
        return self.support.lines(ats, self.index, self.xs)

    def curves(self, ats: Array, wanted: Array, samples: Array | None = None) -> Curves:
        """The profiles at ats, where wanted (ats, samples), at all `xs` or those of `samples`."""
        profile, sample = np.nonzero(wanted)
        points = ats[profile]
        points[:, self.index] = self.xs[sample if samples is None else samples[wanted]]
        return respond_where(self.fitted, points, wanted)

    def response(self, curves: Curves, output: int | None = None) -> tuple[Array, Array, Array]:
        """Each profile's output (profiles,), with its scaled mean and gap (profiles, samples).

        Of several classes it is the one that moves most clearly, unless `output` says.
        """
        gaps = np.ptp(curves.members, axis=0)
        outputs = np.full(len(gaps), gaps.shape[2] - 1 if output is None else output)
        if gaps.shape[2] > 2 and output is None:
            moves = known_range(curves.mean, curves.known[..., None], 1)
            blur = gaps.sum(1) / np.maximum(curves.known.sum(1, keepdims=True), 1)
            # Squared, or a class that stays near 0, where members cannot differ, would win.
            outputs = (moves**2 / (blur + 0.05)).argmax(1)
        chosen = np.arange(len(gaps)), slice(None), outputs
        return outputs, curves.mean[chosen] / self.scale, gaps[chosen] / self.scale

    def output(self, at: Array, interval: Array) -> int:
        """The output that `response` chooses for one region."""
        if len(self.fitted.classes) <= 2:
            return len(self.fitted.classes) // 2
        inside = (interval[0] <= self.xs) & (self.xs <= interval[1])
        return int(self.response(self.curves(at[None], inside[None]))[0][0])

    def rows_near(self, rows: Array, at: Array, low: float, high: float) -> int:
        """How many rows lie near an interval, or near either of two levels."""
        support = self.fitted.support
        if self.unordered:
            return sum(
                support.rows_near(rows[rows[:, self.index] == level], at, self.index, level, level)
                for level in (low, high)
            )
        return support.rows_near(rows, at, self.index, low, high)

    def intervals(self, mean: Array, gap: Array, known: Array) -> Array:
        """(profiles, first, last): as `interval_fitness`, for profiles at all of `xs`."""
        place = np.broadcast_to(self.place, known.shape)
        stretch = np.where(known, np.cumsum(~known, axis=1), -1)
        return interval_fitness(place, mean, gap, stretch, self.options)

    def contrasts(self, mean: Array, gap: Array, known: Array) -> tuple[Array, Array]:
        """For an input with no order: the two levels (profiles, 2) farthest apart, and the fitness.

        The width is the share of the levels that are on data.
        """
        lowest = np.where(known, mean, np.inf).argmin(1)
        ends = np.sort([lowest, np.where(known, mean, -np.inf).argmax(1)], axis=0).T
        count = known.sum(1)
        p = gap.sum(1) / np.maximum(count, 1)
        scores = fitness(count / len(self.xs), known_range(mean, known, 1), p, self.options)
        return ends, scores * (ends[:, 0] < ends[:, 1])

    def problem(self, budget: int, free: Array) -> Problem:
        """The search along this input. `free` lists the inputs worth varying, the chief first."""
        width = len(self.others) + 2
        position = np.searchsorted(self.others, free[free != self.index])
        compared = np.arange(width)
        if width - 2 > MOST_COMPARED:
            compared = np.append(position[:MOST_COMPARED], [width - 2, width - 1])
        coarse = len(self.xs) if self.unordered else self.options.coarse
        solve = functools.partial(self._in_batches, self._solve, coarse)
        score = functools.partial(self._in_batches, self._score, len(self.xs))
        return Problem(
            fitness=lambda genes: (solve if self.unordered else score)(genes).fitness,
            low=np.zeros(width),
            high=np.ones(width),
            distance=lambda a, b: euclidean(a[..., compared], b[..., compared]),
            starts=self._starts(budget) if self.options.on_data else None,
            budget=budget,
            repair=self._repair,
            grain=np.append(self.space.grain[self.others], [0, 0]),
            solve=solve,
            free=position,
        )

    def regions(self, genes: Array) -> tuple[Array, Array]:
        """Ats (chromosomes, inputs) and intervals (chromosomes, 2), in the table's units."""
        ats, ends = self._held(genes), self._ends(genes)
        ats[:, self.index] = self.xs[ends.sum(1) // 2]
        return ats, self.xs[ends]

    def nearest(self, shares: Array) -> Array:
        """The samples nearest to places on the axis, from 0 to 1."""
        return np.searchsorted((self.place[1:] + self.place[:-1]) / 2, shares)

    def _held(self, genes: Array) -> Array:
        """As the ats of `regions`, with any value for the line's own input."""
        scaled = np.zeros((len(genes), len(self.others) + 1))
        scaled[:, self.others] = genes[:, :-2]
        return self.space.points(scaled)

    def _ends(self, genes: Array) -> Array:
        """(chromosomes, 2): the samples nearest to each interval's ends."""
        return self.nearest(genes[:, -2:].cumsum(1))

    def _starts(self, count: int) -> Array:
        """Distinct rows, each with a short interval round its own value."""
        rows = self.space.rows[: max(count, 100)]
        reach = self.space.span[self.index] * np.array([-0.05, 0.05])
        genes = chromosomes(self.fitted.inputs, self.index, rows, rows[:, [self.index]] + reach)
        if not len(self.others):
            return genes
        held = np.ascontiguousarray(genes[:, :-2])
        return genes[np.sort(np.unique(held.view(f"V{held.strides[0]}"), return_index=True)[1])]

    def _repair(self, genes: Array) -> Array:
        if self.space.values:
            genes[:, :-2] = self.space.genes(self._held(genes))[:, self.others]
        genes[:, -1] = np.minimum(genes[:, -1], 1 - genes[:, -2])
        return genes

    def _in_batches(
        self, score: Callable[[Array], Generation], samples: int, genes: Array
    ) -> Generation:
        per_point = max(genes.shape[1], self.fitted.ensemble.size * len(self.fitted.classes))
        size = max(1, MOST_CELLS // (samples * max(per_point, samples)))
        parts = (score(genes[first : first + size]) for first in range(0, len(genes), size))
        return functools.reduce(Generation.join, parts)

    def _score(self, genes: Array) -> Generation:
        """The fitness of each chromosome's own interval, as published."""
        ats, (first, last) = self._held(genes), self._ends(genes).T
        sample = np.arange(len(self.xs))
        inside = (first[:, None] <= sample) & (sample <= last[:, None])
        real = (first < last) & (self.supported(ats) >= inside).all(1)
        curves = self.curves(ats, inside & real[:, None])
        real &= (curves.known == inside).all(1)
        _, mean, gap = self.response(curves)
        integral, each = gap_integral(self.place[None], gap), np.arange(len(genes))
        w = self.place[last] - self.place[first]
        p = (integral[each, last] - integral[each, first]) / np.where(real, w, np.inf)
        h = known_range(mean, curves.known, 1)
        return Generation(genes, fitness(w, h, p, self.options) * real)

    def _solve(self, genes: Array) -> Generation:
        """The best interval of each chromosome's profile, from a few points on its data."""
        ats = self._held(genes)
        supported = self.supported(ats)
        if self.unordered:
            curves = self.curves(ats, supported)
            ends, scores = self.contrasts(*self.response(curves)[1:], curves.known)
        else:
            samples = spread_samples(supported, min(self.options.coarse, len(self.xs)))
            each = np.arange(len(genes))[:, None]
            curves = self.curves(ats, supported[each, samples], samples)
            stretch = (~supported).cumsum(1)[each, samples] + (~curves.known).cumsum(1)
            _, mean, gap = self.response(curves)
            stretch[~curves.known] = -1
            table = interval_fitness(self.place[samples], mean, gap, stretch, self.options)
            ends, scores = best_intervals(table)
            ends = samples[each, ends]
        start, end = self.place[ends].T
        return Generation(np.column_stack([genes[:, :-2], start, end - start]), scores)


def spread_samples(marked: Array, count: int) -> Array:
    """(profiles, count): samples spread evenly over those marked in (profiles, samples)."""
    ranks = np.arange(count) / max(count - 1, 1) * np.maximum(marked.sum(1, keepdims=True) - 1, 0)
    each = np.arange(len(marked))[:, None]
    return (~marked).argsort(1, kind="stable")[each, np.rint(ranks).astype(int)]


def best_intervals(table: Array) -> tuple[Array, Array]:
    """The ends (profiles, 2) and fitness of the best in a table (profiles, first, last)."""
    flat = table.reshape(len(table), -1)
    return np.column_stack(np.divmod(flat.argmax(1), table.shape[2])), flat.max(1)
