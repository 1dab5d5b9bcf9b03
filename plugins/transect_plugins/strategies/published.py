"""The plain genetic algorithm and deterministic crowding, after Saidl (2006)."""

import functools
from collections.abc import Iterator

import numpy as np

from transect import genetic
from transect.genetic import Generation, Problem
from transect.plugin import Array
from transect_plugins.strategies.components import Crowding, Published, Simple


def evolve_simply(
    options: Simple, problem: Problem, rng: np.random.Generator
) -> Iterator[Generation]:
    """Each generation is the elite, children of selected parents, and selected copies."""
    size = options.population
    elite = min(int(np.ceil(options.elite * size)), size - 1)
    crossed = min(round(options.crossover_share * size), size - elite)
    ranking = functools.partial(genetic.exponential_ranking, base=options.ranking_base)
    select = genetic.roulette if options.selection == "roulette" else ranking
    current = problem.evaluate(problem.first(size, rng))
    yield current
    for _ in range(options.generations):
        genes, fitness = current
        mothers, fathers = (genes[select(fitness, (crossed + 1) // 2, rng)] for _ in range(2))
        children = _cross(options, mothers, fathers, rng)[:crossed]
        copies = genes[select(fitness, size - elite - crossed, rng)]
        young = _mutate(options, problem, np.concatenate([children, copies]), rng)
        current = current.take(genetic.fittest(fitness, elite)).join(problem.evaluate(young))
        yield current


def evolve_by_crowding(
    options: Crowding, problem: Problem, rng: np.random.Generator
) -> Iterator[Generation]:
    """Everyone mates at random. A pair that does not cross has mutated copies for children."""
    current = problem.evaluate(problem.first(options.population, rng))
    yield current
    for _ in range(options.generations):
        mothers, fathers = genetic.pair_up(options.population, rng)
        children = np.where(
            np.tile(np.arange(len(mothers)) < options.crossover_share * len(mothers), 2)[:, None],
            _cross(options, current.genes[mothers], current.genes[fathers], rng),
            current.genes[np.concatenate([mothers, fathers])],
        )
        pool = current.join(problem.evaluate(_mutate(options, problem, children, rng)))
        distance = functools.partial(_between, problem, pool.genes)
        current = pool.take(genetic.crowd(mothers, fathers, pool.fitness, distance))
        yield current


def _between(problem: Problem, genes: Array, i: Array, j: Array) -> Array:
    return problem.distance(genes[i], genes[j])


def _cross(options: Published, mothers: Array, fathers: Array, rng: np.random.Generator) -> Array:
    if options.crossover == "mean":
        return genetic.mean_crossover(mothers, fathers)
    return genetic.uniform_crossover(mothers, fathers, rng, options.exchange)


def _mutate(options: Published, problem: Problem, genes: Array, rng: np.random.Generator) -> Array:
    return genetic.step_mutation(genes, rng, options.mutation, problem.steps(options.step))
