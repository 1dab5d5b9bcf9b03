"""Generations of chromosomes, as the record that a session keeps."""

from collections.abc import Sequence

import numpy as np

from transect.genetic import Generation, fittest
from transect.regions.line import Line
from transect.regions.results import History

MOST_CELLS = 120_000  # in one input's history
FEWEST_KEPT = 8


def record(line: Line, generations: Sequence[Generation]) -> History:
    """Every generation, the fittest first. Large ones are thinned evenly by rank."""
    inputs = len(line.fitted.inputs)
    most = max(FEWEST_KEPT, MOST_CELLS // (len(generations) * inputs))
    size = min(most, max(len(each.fitness) for each in generations))
    kept = np.zeros((len(generations), size), bool)
    genes, scores = [], []
    for mask, each in zip(kept, generations, strict=True):
        ranks = np.linspace(0, len(each.fitness) - 1, min(size, len(each.fitness)))
        chosen = fittest(each.fitness)[ranks.round().astype(int)]
        mask[: len(chosen)] = True
        genes.append(each.genes[chosen])
        scores.append(each.fitness[chosen])
    at, interval = np.full((*kept.shape, inputs), np.nan), np.full((*kept.shape, 2), np.nan)
    fitness = np.full(kept.shape, np.nan)
    at[kept], interval[kept] = line.regions(np.concatenate(genes))
    fitness[kept] = np.fmax(np.concatenate(scores), 0)
    output = line.output(at[-1, 0], interval[-1, 0])
    return History(input=line.index, output=output, at=at, interval=interval, fitness=fitness)
