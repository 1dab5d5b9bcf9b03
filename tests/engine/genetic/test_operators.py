import numpy as np
import pytest

from transect import genetic


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def frequencies(indices, size):
    return np.bincount(indices, minlength=size) / len(indices)


def test_roulette_draws_in_proportion_to_fitness(rng):
    drawn = genetic.roulette(np.array([1, 0, 3, np.nan, 6]), 20_000, rng)
    assert frequencies(drawn, 5) == pytest.approx([0.1, 0, 0.3, 0, 0.6], abs=0.01)


@pytest.mark.parametrize("fitness", [0, -2, np.nan, np.inf])
def test_roulette_is_even_where_all_are_alike(rng, fitness):
    drawn = genetic.roulette(np.full(4, float(fitness)), 20_000, rng)
    assert frequencies(drawn, 4) == pytest.approx([0.25] * 4, abs=0.015)


def test_ranking_weighs_rank_i_by_the_base_to_the_power_i(rng):
    drawn = genetic.exponential_ranking(np.array([5.0, 900, -1]), 20_000, rng, base=0.5)
    assert frequencies(drawn, 3) == pytest.approx([2 / 7, 4 / 7, 1 / 7], abs=0.01)


def test_a_tournament_of_two_favours_rank_by_the_closed_form(rng):
    drawn = genetic.tournament(np.array([np.nan, 1, 2, 3]), 20_000, rng)
    assert frequencies(drawn, 4) == pytest.approx(np.array([1, 3, 5, 7]) / 16, abs=0.01)


def test_the_fittest_survive_with_nan_last():
    assert genetic.fittest(np.array([2, np.nan, 7, 2, -5])).tolist() == [2, 0, 3, 4, 1]


def test_mean_crossover_gives_the_midpoint_twice():
    children = genetic.mean_crossover(np.array([[0.0, 4]]), np.array([[2.0, 0]]))
    assert children.tolist() == [[1, 2], [1, 2]]


def test_uniform_crossover_exchanges_a_share_of_genes_and_loses_none(rng):
    children = genetic.uniform_crossover(np.zeros((500, 20)), np.ones((500, 20)), rng, 0.2)
    assert children[:500].mean() == pytest.approx(0.2, abs=0.02)
    assert (children[:500] + children[500:] == 1).all()


def test_one_point_crossover_cuts_once_and_strictly_inside(rng):
    firsts = genetic.one_point_crossover(np.zeros((200, 5)), np.ones((200, 5)), rng)[:200]
    assert (np.diff(firsts) >= 0).all()
    assert set(firsts.sum(1)) == {1, 2, 3, 4}


def test_step_mutation_keeps_to_its_probability_and_step(rng):
    moved = genetic.step_mutation(np.zeros((5000, 2)), rng, 0.6, np.array([0.1, 2]))
    assert (moved != 0).mean() == pytest.approx(0.6, abs=0.02)
    assert np.abs(moved).max(0) == pytest.approx([0.1, 2], rel=0.01)


def test_one_point_mutation_gives_exactly_one_gene_another_value(rng):
    genes = rng.integers(3, size=(300, 6))
    mutated = genetic.one_point_mutation(genes, rng, values=3)
    assert ((mutated != genes).sum(1) == 1).all()
    assert set(mutated.ravel()) == {0, 1, 2}


@pytest.mark.parametrize("size", [2, 7, 40])
def test_crowding_matches_the_rule_applied_pair_by_pair(rng, size):
    mothers, fathers = genetic.pair_up(size, rng)
    pairs = len(mothers)
    place, fitness = rng.random((2, size + 2 * pairs))
    expected = list(range(size))
    for k, (m, f) in enumerate(zip(mothers, fathers, strict=True)):
        a, b = size + k, size + pairs + k
        straight = abs(place[m] - place[a]) + abs(place[f] - place[b])
        crossed = abs(place[m] - place[b]) + abs(place[f] - place[a])
        for parent, child in [(m, a), (f, b)] if straight <= crossed else [(m, b), (f, a)]:
            expected[parent] = child if fitness[child] > fitness[parent] else parent
    survivors = genetic.crowd(mothers, fathers, fitness, lambda i, j: abs(place[i] - place[j]))
    assert survivors.tolist() == expected


def test_niches_are_headed_by_those_far_from_anything_fitter():
    place, fitness = np.array([0, 1, 10, 12.0]), np.array([4, 5, 3, 1.0])
    distances = abs(place[:, None] - place)
    better, gaps = genetic.nearest_better(fitness, distances)
    assert (better.tolist(), gaps.tolist()) == ([1, 1, 1, 2], [1, np.inf, 9, 2])
    assert genetic.distinct(fitness, distances, apart=3).tolist() == [1, 2]
    assert genetic.distinct(fitness, distances, apart=0, count=3).tolist() == [1, 0, 2]
