"""The niching GA that finds one layer's units: their types, connections and weights."""

from functools import partial

import numpy as np

from transect.genetic import crowd, distinct, pair_up, uniform_crossover
from transect.plugin import Array, checkpoint
from transect_plugins.game.tape import Tape
from transect_plugins.game.trials import Candidates, Residue, try_out

MOST_SOURCES = 8
STEPS = 3
"""Gauss-Newton steps in a candidate's trial."""
APART = 0.3
"""The least distance between two survivors."""
SHARPNESS = (0.5, 4.0)
"""The span of a fresh sum's standard deviation."""
FRESH = 0.25
"""The share of children that are replaced by random units."""
EXCHANGE = 0.2
"""The chance that parents exchange a connection."""
MEAN_SOURCES = 5


class Evolution:
    """Deterministic crowding among candidates for one layer."""

    def __init__(
        self,
        tape: Tape,
        residue: Residue,
        appeal: Array,
        decay: tuple[float, float],
        price: float,
        rng: np.random.Generator,
    ) -> None:
        """`appeal` (nodes,) is how often each node should be tried as a source.

        `decay` is as for `try_out`, and `price` is that of each source, in log-likelihood.
        """
        self.tape, self.residue, self.decay, self.rng = tape, residue, decay, rng
        self.price = price
        self.nodes = np.cumsum(appeal) / np.cumsum(appeal)[-1]
        surprise = np.cumsum(np.square(residue.errors), dtype=float)
        self.places = surprise / surprise[-1]

    def survivors(self, size: int, generations: int, count: int) -> Candidates:
        """Up to `count` unlike units, the best first."""
        units = self._fresh(size)
        fitness, shapes = self._judge(units)
        for _ in range(generations):
            checkpoint()
            mothers, fathers = pair_up(size, self.rng)
            children = self._breed(units, mothers, fathers)
            scored = zip((fitness, shapes), self._judge(children), strict=True)
            fitness, shapes = (np.concatenate(pair) for pair in scored)
            units = Candidates(*map(np.concatenate, zip(units, children, strict=True)))
            apart = _distances(units, shapes)
            kept = crowd(mothers, fathers, fitness, partial(_between, apart))
            units, fitness, shapes = _take(units, kept), fitness[kept], shapes[kept]
        chosen = distinct(fitness, _distances(units, shapes), APART, count)
        return _take(units, chosen[np.isfinite(fitness[chosen])])

    def _judge(self, units: Candidates) -> tuple[Array, Array]:
        gains, shapes = try_out(units, self.tape, self.residue, STEPS, self.decay)
        return gains - self.price * (units.source > 0).sum(1), shapes

    def _fresh(self, size: int) -> Candidates:
        """Random units, each bending at a row that the network gets wrong."""
        rng, pool = self.rng, self.residue.pool
        output, row = np.divmod(np.searchsorted(self.places, rng.random(size)), pool.shape[1])
        source = self._draw_sources((size, MOST_SOURCES + 1))
        fan = rng.geometric(1 / MEAN_SOURCES, (size, 1))
        source[np.arange(MOST_SOURCES + 1) > fan] = -1
        least, most = np.log(SHARPNESS)
        sharpness = np.exp(rng.uniform(least, most, (size, 1, 1))) / np.sqrt(fan[:, None])
        weight = rng.standard_normal((size, 2, MOST_SOURCES + 1), np.float32)
        weight *= sharpness
        units = _tidy(Candidates(self._draw_kinds(size), output, source, weight))
        at_row = np.einsum("uws,us->uw", units.weight, pool[units.source, row[:, None]])
        units.weight[:, :, 0] += 0.5 * rng.standard_normal((size, 2)) - at_row
        return units

    def _breed(self, units: Candidates, mothers: Array, fathers: Array) -> Candidates:
        """Parents exchange connections; then a child gains one, loses one or changes its type."""
        rng, slots = self.rng, np.arange(MOST_SOURCES + 1)
        hers, his = (np.repeat(each[:, None], len(slots), 1) for each in (mothers, fathers))
        donor = uniform_crossover(hers, his, rng, EXCHANGE)
        own = donor[:, 0] = np.concatenate([mothers, fathers])
        size = len(own)
        source = units.source[donor, slots]
        weight = units.weight[donor, :, slots].transpose(0, 2, 1).copy()
        grow, shrink, retype, replace = rng.random((4, size))
        fan = (source >= 0).sum(1)
        who = np.flatnonzero(shrink < 0.3 * (fan > 2))
        source[who, 1 + rng.integers(fan[who] - 1)] = -1
        for slot, chance in ((-1, 0.8), (-2, 0.3)):
            who = np.flatnonzero((grow < chance) & (source[:, slot] < 0))
            source[who, slot] = self._draw_sources(len(who))
            weight[who, :, slot] = 0.1 * rng.standard_normal((len(who), 2))
        kind = np.where(retype < 0.3, self._draw_kinds(size), units.kind[own])
        children = _tidy(Candidates(kind, units.output[own], source, weight))
        who = np.flatnonzero(replace < FRESH)
        for genes, fresh in zip(children, self._fresh(len(who)), strict=True):
            genes[who] = fresh
        return children

    def _draw_kinds(self, size: int) -> Array:
        return self.rng.integers(1, len(self.tape.types), size)

    def _draw_sources(self, shape: int | tuple[int, int]) -> Array:
        return np.searchsorted(self.nodes, self.rng.random(shape), side="right")


def _tidy(units: Candidates) -> Candidates:
    """With the bias first, no source twice, and the empty slots last."""
    source = units.source
    source[:, 0] = 0
    repeated = np.tril(source[:, :, None] == source[:, None, :], -1).any(2)
    source[repeated] = -1
    order = np.argsort(source < 0, axis=1, kind="stable")
    each = np.arange(len(source))[:, None]
    source = source[each, order]
    weight = units.weight[each, :, order] * (source >= 0)[:, :, None]
    return units._replace(source=source, weight=weight.transpose(0, 2, 1).copy())


def _between(distances: Array, i: Array, j: Array) -> Array:
    return distances[i, j]


def _take(units: Candidates, which: Array) -> Candidates:
    return Candidates(*(genes[which] for genes in units))


def _distances(units: Candidates, shapes: Array) -> Array:
    """(units, units) from 0 to 1: mostly the difference in errors, and partly in connections."""
    reads = np.zeros((len(shapes), units.source.max() + 2), np.float32)
    reads[np.arange(len(shapes))[:, None], units.source[:, 1:]] = 1
    shared = reads[:, :-1] @ reads[:, :-1].T
    overlap = 2 * shared / np.maximum(shared.diagonal() + shared.diagonal()[:, None], 1)
    alike = np.abs(shapes @ shapes.T) * (units.output == units.output[:, None])
    return 1 - 0.8 * alike - 0.2 * overlap
