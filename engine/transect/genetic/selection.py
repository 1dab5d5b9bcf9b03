"""Who breeds and who survives. Each takes a fitness (chromosomes,) and returns indices (count,)."""

import numpy as np

from transect.genetic.problem import ordered
from transect.records import Array


def fittest(fitness: Array, count: int | None = None) -> Array:
    """The best first, the earlier of equals first: elitism, and survival of the fittest."""
    return np.argsort(-ordered(fitness), kind="stable")[:count]


def roulette(fitness: Array, count: int, rng: np.random.Generator) -> Array:
    """Draw in proportion to fitness, counted from the lowest where that is negative."""
    fitness = ordered(fitness)
    if np.isposinf(fitness).any():
        return _draw(np.isposinf(fitness), count, rng)
    known = np.isfinite(fitness)
    weights = np.where(known, fitness - fitness.min(where=known, initial=0), 0)
    return _draw(weights if weights.any() else np.ones(len(fitness)), count, rng)


def exponential_ranking(
    fitness: Array, count: int, rng: np.random.Generator, base: float = 0.95
) -> Array:
    """Draw the chromosome of rank i with weight base ** i."""
    return fittest(fitness)[_draw(base ** np.arange(len(fitness)), count, rng)]


def tournament(fitness: Array, count: int, rng: np.random.Generator, size: int = 2) -> Array:
    """The fittest of `size` drawn at random, `count` times."""
    rivals = rng.integers(len(fitness), size=(count, size))
    return rivals[np.arange(count), ordered(fitness)[rivals].argmax(1)]


def _draw(weights: Array, count: int, rng: np.random.Generator) -> Array:
    edges = np.cumsum(weights)
    return np.searchsorted(edges / edges[-1], rng.random(count), side="right")
