"""What a search strategy is given, and what it yields."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from transect.records import Array


class Generation(NamedTuple):
    """A population and its fitness."""

    genes: Array
    """(chromosomes, genes)"""
    fitness: Array
    """(chromosomes,)"""

    def take(self, which: Array | slice) -> "Generation":
        """Some of the chromosomes."""
        return Generation(self.genes[which], self.fitness[which])

    def join(self, other: "Generation") -> "Generation":
        """These chromosomes, then the other's."""
        return Generation(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))


def euclidean(a: Array, b: Array) -> Array:
    """The distance (...) between chromosomes (..., genes), which broadcast."""
    gap = a - b
    return np.sqrt(np.einsum("...g,...g->...", gap, gap))


@dataclass(frozen=True)
class Problem:
    """A fitness to maximise over a box. Each call of it is costly, so pass whole populations."""

    fitness: Callable[[Array], Array]
    """(chromosomes, genes) -> (chromosomes,)"""
    low: Array
    high: Array
    """(genes,): the bounds."""
    distance: Callable[[Array, Array], Array] = euclidean
    """As `euclidean`."""
    starts: Array | None = None
    """(chromosomes, genes): good places to begin, in random order."""
    budget: int = 5000
    """How many chromosomes to evaluate, for a strategy whose options do not fix that."""
    repair: Callable[[Array], Array] | None = None
    """Turns chromosomes inside the bounds into ones that can exist. See `legal`."""
    grain: Array | None = None
    """(genes,): the least change that has an effect. It is inf where values have no order."""
    solve: Callable[[Array], Generation] | None = None
    """As `fitness`, but it first sets some genes to their best values, at no further cost."""
    free: Array | None = None
    """The indices of the genes that are still worth varying when `solve` is used."""

    def legal(self, genes: Array) -> Array:
        """The nearest chromosomes (chromosomes, genes) that can exist."""
        inside = np.clip(genes, self.low, self.high)
        return self.repair(inside) if self.repair else inside

    def steps(self, share: float | Array) -> Array:
        """(..., genes): a share of each gene's range, but no less than has an effect."""
        span = self.high - self.low
        return np.clip(share * span, 0 if self.grain is None else self.grain, span)

    def first(self, size: int, rng: np.random.Generator) -> Array:
        """(size, genes): the starts, and random chromosomes where those are too few."""
        given = np.empty((0, len(self.low))) if self.starts is None else self.starts[:size]
        drawn = rng.uniform(self.low, self.high, (size - len(given), len(self.low)))
        return self.legal(np.concatenate([given, drawn]))

    def evaluate(self, genes: Array, *, solve: bool = False) -> Generation:
        """Make chromosomes legal and score them. A fitness of NaN becomes -inf."""
        genes = self.legal(genes)
        genes, fitness = self.solve(genes) if solve and self.solve else (genes, self.fitness(genes))
        return Generation(genes, ordered(fitness))


def ordered(fitness: Array) -> Array:
    """The fitness with -inf for NaN, so that any two compare."""
    return np.fmax(fitness, -np.inf)
