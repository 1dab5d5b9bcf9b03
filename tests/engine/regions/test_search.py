"""Users' functions, whose regions are known exactly."""

import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import transect
from transect.plugin import Runner, SearchStrategy
from transect.regions.board import Board
from transect.regions.landscape import diversity, landscape
from transect.regions.options import RegionOptions
from transect.regions.search import search_regions
from transect_plugins.strategies.components import Crowding, Niching, Simple


def uniform(names, rows=400):
    values = np.random.default_rng(0).random((rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


def described(frame, *functions, **keywords):
    frame = frame.assign(y=functions[0](frame) + np.linspace(0, 1e-3, len(frame)))
    return transect.explore(frame, target="y", model=list(functions), jobs=1, **keywords)


@pytest.fixture(scope="module")
def plane():
    members = [lambda f, k=k: 4 * f.a - f.b + k for k in (0, 0.1)]
    return described(uniform("abc"), *members)


def test_planted_regions_are_all_found_at_their_centres():
    centres = np.array([[0.2] * 6, [0.8] * 6, [0.2, 0.8] * 3])
    slopes, width = np.array([1, -0.8, 0.5]), 0.2

    def member(offset):
        def respond(frame):
            x = frame.to_numpy()
            inside = np.exp(-((x[:, None, 1:] - centres) ** 2).sum(2) / (2 * width**2))
            return x[:, 0] * (inside @ slopes) + offset * (1 - inside.max(1))

        return respond

    search = described(uniform("xabcdef"), member(0.3), member(-0.3), along=["x"]).searched()
    assert [each.shape for each in search.findings] == ["rises", "falls", "rises"]
    assert np.array([each.at[1:] for each in search.findings]) == pytest.approx(centres, abs=0.005)


def test_a_function_is_described_once_per_input_and_unchecked(plane):
    search = plane.searched()
    assert [(f.input, f.shape, f.checked) for f in search.findings] == [
        (0, "rises", False),
        (1, "falls", False),
    ]
    assert search.findings[0].spread == pytest.approx(0.1)
    assert search.remarks == ("No effect in the model: c.",)
    assert [each.permutation for each in search.ranking] == pytest.approx(
        [16 / 17, 1 / 17, 0], abs=0.02
    )
    assert [each.fitness for each in search.ranking] == pytest.approx([0.8, 0.2, 0], abs=0.02)
    assert (search.pairs[0].x, search.pairs[0].y) == (0, 1)


def test_a_sentence_names_the_shape_and_a_lone_model_claims_no_agreement():
    frame = pd.DataFrame(
        {"dose": np.tile(np.arange(0, 101, 5), 3), "lot": np.repeat([1, 2, 3], 21)}
    )
    (finding,) = described(frame, lambda f: 50 - (f.dose - 60) ** 2 / 100).searched().findings
    assert finding.spread is None
    assert finding.text == (
        "y rises from 14 to 50, then falls to 34, as dose goes from 0 to 100, turning at 60 "
        f"({finding.rows_near} rows near)."
    )


def test_a_sentence_names_only_the_held_inputs_that_matter():
    frame = uniform([f"v{j}" for j in range(60)], 150)
    search = described(frame, lambda f: f.v7 * (1 + 3 * f.v40) + 1e-4 * f.sum(axis=1)).searched()
    lead = next(each for each in search.findings if each.input == 7)
    assert lead.text.startswith("With v40 ")
    assert lead.text.split("(")[0].count("v") == 3
    assert lead.depends_on == 40
    assert {each.input for each in search.findings} == {7, 40}


def test_the_best_pair_is_held_where_it_shows():
    session = described(uniform("abcd"), lambda f: (f.a + f.b) * (f.d > 0.8) + 0.02 * f.c)
    pairs = {frozenset((pair.x, pair.y)): pair for pair in session.searched().pairs}
    assert pairs[frozenset((0, 1))].at[3] > 0.8
    assert pairs[frozenset((0, 1))].score > 10 * pairs[frozenset((0, 2))].score


def test_the_model_is_given_only_values_that_exist():
    frame = uniform("a").assign(age=np.tile([1, 7, 28, 90], 100), mix=list("pqrst") * 80)
    ages = set()

    def model(f):
        ages.update(f.age)
        return f.a * np.log(f.age.astype(float)) + (f.mix == "q")

    fitted = described(frame, model).fitted()
    ages.clear()
    for strategy in (Niching(), Crowding(generations=3)):
        search_regions(fitted, strategy)
    assert ages == {1, 7, 28, 90}


def test_regions_leave_the_data_only_when_allowed():
    frame = uniform("ab")
    frame["b"] = frame.a + 0.1 * frame.b
    widths = [
        described(frame, lambda f: f.a, options={"regions": {"on_data": on}}).searched().findings[0]
        for on in (True, False)
    ]
    assert widths[0].high - widths[0].low < 0.25 < 0.95 < widths[1].high - widths[1].low


@pytest.mark.parametrize("strategy", [Simple(generations=4), Crowding(generations=4)])
def test_every_generation_is_recorded_with_its_true_fitness(plane, strategy):
    fitted = plane.fitted()
    history = search_regions(fitted, strategy, RegionOptions(on_data=False), along=[0]).histories[0]
    a, y = (column.high - column.low for column in (fitted.inputs[0], fitted.target))
    width = np.diff(history.interval)[..., 0]
    assert history.at.shape == (5, 100, 3)
    assert history.fitness == pytest.approx(width / a * (4 * width / y) / (0.1 / y + 0.01))


def test_the_landscape_peaks_at_the_finding_and_diversity_is_sorted(plane):
    search = plane.searched()
    finding = search.findings[0]
    starts, widths, fitness = landscape(plane.fitted(), search, 0, finding.at)
    width, start = np.unravel_index(np.nanargmax(fitness), fitness.shape)
    assert np.nanmax(fitness) == pytest.approx(finding.fitness)
    assert (starts[start], widths[width]) == pytest.approx(
        (finding.low, finding.high - finding.low)
    )
    assert np.isnan(fitness[-1, -1])
    ranked, distances = diversity(plane.fitted(), search.histories[0], 0)
    assert (np.diff(ranked) <= 0).all()
    assert distances == pytest.approx(distances.T)
    assert distances[0, 1:].min() > distances[0, 0] == 0


def test_a_stopped_search_keeps_what_it_has_found(plane):
    runner, lengths = Runner(1), []

    def watch(partial):
        lengths.append(len(partial.histories[0].fitness))
        if len(lengths) == 3:
            runner.progress.cancelled.set()

    search = search_regions(plane.fitted(), Crowding(), runner=runner, on_update=watch)
    assert lengths == [1, 2, 3]
    assert not search.complete
    assert [(each.input, each.shape) for each in search.findings] == [(0, "rises")]
    assert 1 not in search.no_effect
    assert "Not searched in full: b." in search.remarks


def test_the_result_depends_on_the_seed_and_not_on_the_jobs(plane):
    one, two, other = (
        search_regions(plane.fitted(), Niching(), seed=seed, runner=Runner(jobs)).findings
        for seed, jobs in ((0, 1), (0, 2), (1, 1))
    )
    assert one == two != other


def test_less_effort_asks_the_model_for_fewer_points():
    counts = []
    for effort in (1, 0.05):
        sizes = []
        described(
            uniform("abcd"),
            lambda f, sizes=sizes: sizes.append(len(f)) or f.a * f.b + f.c * f.d,
            options={"regions": {"effort": effort}},
        )
        counts.append(sum(sizes))
    assert counts[1] < counts[0] / 4


def test_a_strategy_that_yields_the_wrong_shape_is_named(plane):
    class Lopsided(SearchStrategy):
        name: ClassVar[str] = "lopsided"

        def evolve(self, problem, rng):
            yield np.zeros((3, 1)), np.zeros(3)

    with pytest.raises(transect.TransectError, match=r"lopsided must yield genes \(chromosomes, 4"):
        search_regions(plane.fitted(), Lopsided())


def test_a_board_reaches_another_process_without_its_watcher():
    assert pickle.loads(pickle.dumps(Board(lambda outcomes: None))).close() == []


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_linear_model_has_one_finding_for_each_input_and_no_interaction(dtype):
    frame = uniform("abcd")
    frame["b"] = frame.a + 0.3 * frame.b
    weights = np.array([3.1, -1.7, 0.9, 2.3])
    found = described(frame, lambda f: (f.to_numpy() @ weights + 20).astype(dtype)).searched()
    assert sorted(each.input for each in found.findings) == [0, 1, 2, 3]
    assert not any(each.depends_on is not None or "depends" in each.text for each in found.findings)
