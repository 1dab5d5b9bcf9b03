import numpy as np
import pytest

from transect.genetic import Problem, distinct, euclidean
from transect_plugins.strategies.components import Crowding, Niching, Simple

PEAKS = np.array([[-3, -3], [3, -2], [0, 3.0]])


def hills(genes):
    return (np.exp(-(euclidean(genes[:, None], PEAKS) ** 2) / 2) * [1, 0.8, 0.6]).sum(1)


def evolve(strategy, fitness=hills, genes=2, **more):
    problem = Problem(fitness, np.full(genes, -5.0), np.full(genes, 5.0), **more)
    return list(strategy.evolve(problem, np.random.default_rng(1)))


def peaks_held(generation, within):
    return (euclidean(generation.genes[:, None], PEAKS).min(0) < within).tolist()


@pytest.mark.parametrize(
    "options", [{}, {"selection": "roulette"}, {"crossover": "mean", "mutation": 0.3}]
)
def test_the_plain_algorithm_ends_on_one_peak_and_never_loses_its_best(options):
    generations = evolve(Simple(**options))
    best = [each.fitness.max() for each in generations]
    assert [len(each.fitness) for each in generations] == [100] * 51
    assert best == sorted(best)
    assert peaks_held(generations[-1], 0.1) == [True, False, False]


def test_crowding_keeps_every_peak():
    assert peaks_held(evolve(Crowding())[-1], 0.2) == [True] * 3


def test_niching_ends_with_one_head_on_each_peak_within_its_budget():
    calls = []
    last = evolve(Niching(), lambda g: calls.append(len(g)) or hills(g), budget=800)[-1]
    good = last.take(last.fitness > 0.5)
    assert peaks_held(good, 0.02) == [True] * 3
    assert len(distinct(good.fitness, euclidean(good.genes[:, None], good.genes), 0)) == 3
    assert sum(calls) <= 800


def test_niching_climbs_a_negative_fitness_in_many_genes():
    top = np.linspace(-4, 4, 20)
    last = evolve(Niching(), lambda g: -(euclidean(g, top) ** 2), genes=20, budget=1500)[-1]
    assert last.genes[0] == pytest.approx(top, abs=0.01)


def test_niching_finds_the_best_of_unordered_values():
    worth = np.random.default_rng(0).permutation(11)
    last = evolve(
        Niching(),
        lambda g: worth[g.astype(int) + 5].sum(1) + 1.0,
        genes=3,
        repair=np.round,
        grain=np.full(3, np.inf),
        budget=2000,
    )[-1]
    assert last.fitness.max() == 31


@pytest.mark.parametrize("value", [np.nan, 0.0, 3.0])
@pytest.mark.parametrize("strategy", [Niching(), Simple(population=2), Crowding(population=3)])
def test_a_flat_or_unknown_fitness_ends_inside_the_bounds(strategy, value):
    last = evolve(strategy, lambda g: np.full(len(g), value), genes=1, budget=200)[-1]
    assert len(last.genes) > 0
    assert (np.abs(last.genes) <= 5).all()
