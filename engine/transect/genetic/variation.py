"""Crossover and mutation. Arguments are (chromosomes, genes), and are never changed.

A crossover of n mothers and n fathers gives 2n children: the first child of every pair, then the
second of every pair.
"""

import numpy as np

from transect.records import Array


def mean_crossover(mothers: Array, fathers: Array) -> Array:
    """Both children are their parents' mean."""
    return np.tile((mothers + fathers) / 2, (2, 1))


def uniform_crossover(
    mothers: Array, fathers: Array, rng: np.random.Generator, probability: float = 0.5
) -> Array:
    """The parents exchange each gene with this probability."""
    return _exchange(mothers, fathers, rng.random(mothers.shape) < probability)


def one_point_crossover(mothers: Array, fathers: Array, rng: np.random.Generator) -> Array:
    """The parents exchange every gene after a random cut."""
    pairs, genes = mothers.shape
    cuts = rng.integers(1, max(genes, 2), size=(pairs, 1))
    return _exchange(mothers, fathers, np.arange(genes) >= cuts)


def step_mutation(
    genes: Array, rng: np.random.Generator, probability: float, step: float | Array
) -> Array:
    """Each gene, with this probability, moves by a uniform amount of at most `step` (genes,)."""
    moves = rng.uniform(-1, 1, genes.shape) * step
    return genes + moves * (rng.random(genes.shape) < probability)


def one_point_mutation(
    genes: Array, rng: np.random.Generator, values: int | Array = 2, probability: float = 1.0
) -> Array:
    """In each chromosome, with this probability, one gene takes another of its values.

    Genes are whole numbers from 0 to below `values`, which is one number or (genes,).
    """
    rows = np.flatnonzero(rng.random(len(genes)) < probability)
    sites = rng.integers(genes.shape[1], size=len(rows))
    counts = np.broadcast_to(values, genes.shape[1])[sites]
    mutated = genes.copy()
    mutated[rows, sites] = (genes[rows, sites] + rng.integers(1, np.maximum(counts, 2))) % counts
    return mutated


def _exchange(mothers: Array, fathers: Array, swapped: Array) -> Array:
    return np.concatenate(
        [np.where(swapped, fathers, mothers), np.where(swapped, mothers, fathers)]
    )
