"""Genetic operators on whole populations, which know nothing of what they evolve.

A population is an array (chromosomes, genes) with a fitness (chromosomes,). Higher is fitter, and
NaN is the least fit. Operators that choose chromosomes return indices, so they suit any genome.
"""

from transect.genetic.niches import crowd, distinct, nearest_better, pair_up
from transect.genetic.problem import Generation, Problem, euclidean
from transect.genetic.selection import exponential_ranking, fittest, roulette, tournament
from transect.genetic.variation import (
    mean_crossover,
    one_point_crossover,
    one_point_mutation,
    step_mutation,
    uniform_crossover,
)

__all__ = [
    "Generation",
    "Problem",
    "crowd",
    "distinct",
    "euclidean",
    "exponential_ranking",
    "fittest",
    "mean_crossover",
    "nearest_better",
    "one_point_crossover",
    "one_point_mutation",
    "pair_up",
    "roulette",
    "step_mutation",
    "tournament",
    "uniform_crossover",
]
