"""Ways to keep unlike chromosomes alive. They see only fitness, distances and indices."""

from collections.abc import Callable

import numpy as np

from transect.genetic.problem import ordered
from transect.genetic.selection import fittest
from transect.records import Array


def pair_up(size: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Mothers and fathers (size // 2,): everyone mates once, but for one in an odd population."""
    order = rng.permutation(size)
    return order[: size // 2], order[size // 2 : size // 2 * 2]


def crowd(
    mothers: Array, fathers: Array, fitness: Array, distance: Callable[[Array, Array], Array]
) -> Array:
    """Deterministic crowding: each child meets the nearer parent, and replaces it if fitter.

    The pool is the old population followed by the children, in the order that a crossover gives
    them. `fitness` is the pool's, and `distance(i, j)` compares the pool's members i[k] and j[k];
    it is called once. Returns the new population as indices into the pool, each in the place of
    the parent that it replaced.
    """
    fitness = ordered(fitness)
    size = len(fitness) - 2 * len(mothers)
    children = np.arange(size, len(fitness))
    straight, crossed = np.concatenate([mothers, fathers]), np.concatenate([fathers, mothers])
    gaps = distance(np.concatenate([straight, crossed]), np.concatenate([children, children]))
    summed = gaps.reshape(2, 2, -1).sum(1)
    rivals = np.where(np.tile(summed[0] <= summed[1], 2), straight, crossed)
    survivors = np.arange(size)
    survivors[rivals] = np.where(fitness[children] > fitness[rivals], children, rivals)
    return survivors


def nearest_better(fitness: Array, distances: Array) -> tuple[Array, Array]:
    """For each chromosome, the nearest fitter one and how far it is, given distances (n, n).

    A long way marks the head of a niche. The fittest points at itself, from infinitely far.
    """
    rank = np.argsort(fittest(fitness))
    gaps = np.where(rank < rank[:, None], distances, np.inf)
    return np.where(rank == 0, np.arange(len(rank)), gaps.argmin(1)), gaps.min(1)


def distinct(fitness: Array, distances: Array, apart: float, count: int | None = None) -> Array:
    """Best first, those over `apart` from each fitter one chosen, given distances (n, n)."""
    chosen: list[int] = []
    free = np.ones(len(fitness), bool)
    for each in fittest(fitness):
        if len(chosen) == count:
            break
        if free[each]:
            chosen.append(each)
            free &= distances[each] > apart
    return np.array(chosen, int)
