"""Places with no row that the support's radius alone would reach."""

import itertools

import numpy as np
import pytest

from transect.table.columns import Column
from transect.trust.support import Support

SEASON, SPECIES, ISLAND, WING, FLAG, EGGS = range(6)


def learn(x, levels=None):
    names = [tuple("abcdef"[: (levels or {}).get(j, 0)]) for j in range(x.shape[1])]
    return Support.learn([Column.describe("x", *each) for each in zip(x.T, names, strict=True)], x)


def share(support, rows, changes):
    rows = rows.copy()
    rows[:, list(changes)] = list(changes.values())
    return support.on_data(rows).mean()


@pytest.fixture(scope="module")
def birds():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1400, 30))
    x[:, SEASON] = 365 * rng.integers(3, size=1400) + rng.integers(30, size=1400)
    x[:, SPECIES] = rng.integers(3, size=1400)
    x[:, ISLAND] = (x[:, SPECIES] + rng.integers(2, size=1400)) % 3
    x[:, WING] += 5 * (x[:, SPECIES] == 2)
    x[:, FLAG] = rng.integers(2, size=1400)
    x[:, EGGS] = rng.integers(1, 4, size=1400) + x[:, FLAG]
    return x[400:], learn(x[:400], {SPECIES: 3, ISLAND: 3, FLAG: 2})


@pytest.mark.parametrize(
    ("empty", "full"),
    [
        ({SEASON: 100}, {SEASON: 380}),
        ({SEASON: 900}, {SEASON: 755}),
        ({9: 5.5}, {9: 1}),
        ({SPECIES: 0, WING: 0, ISLAND: 2}, {SPECIES: 0, WING: 0, ISLAND: 1}),
        ({SPECIES: 2, ISLAND: 2, WING: 0}, {SPECIES: 2, ISLAND: 2, WING: 4}),
        ({FLAG: 0, EGGS: 4}, {FLAG: 1, EGGS: 4}),
        ({FLAG: 1, EGGS: 5}, {FLAG: 0, EGGS: 1}),
    ],
)
def test_among_many_inputs_a_place_with_no_row_is_off_data(birds, empty, full):
    new, support = birds
    assert share(support, new, empty) == 0
    assert share(support, new, full) > 0.85


@pytest.mark.parametrize(
    ("x", "y"), list(itertools.permutations([SEASON, SPECIES, ISLAND, WING], 2))
)
def test_grids_and_lines_have_the_same_voids_as_points(birds, x, y):
    new, support = birds
    axes = {SEASON: np.linspace(900, -200, 47), WING: np.linspace(-6, 11, 31)}
    xs, ys = (axes.get(j, np.arange(3.0)) for j in (x, y))
    at = new[support.on_data(new)][0]
    points = np.tile(at, (len(ys), len(xs), 1))
    points[..., x], points[..., y] = np.meshgrid(xs, ys)
    expected = support.on_data(points.reshape(-1, 30)).reshape(len(ys), len(xs))
    assert 0 < expected.sum() < expected.size
    assert (support.grid(at, x, xs, y, ys) == expected).all()
    assert (support.lines(points[:, 0], x, xs) == expected).all()


@pytest.mark.parametrize(("rows", "inputs"), [(100, 8), (400, 40), (3000, 100)])
@pytest.mark.parametrize("kind", ["skewed", "counts", "levels", "mixed"])
def test_new_rows_stay_on_data(kind, rows, inputs):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows + 1000, inputs)) + rng.normal(size=(rows + 1000, 1))
    leveled = {"levels": inputs, "mixed": inputs // 2}.get(kind, 0)
    x[:, :leveled] = np.digitize(x[:, :leveled], [-1.5, 0, 1.5])
    if not leveled:
        x = np.exp(x / 2) if kind == "skewed" else rng.poisson(np.exp(x / 2)).astype(float)
    support = learn(x[:rows], dict.fromkeys(range(leveled), 4))
    without = support.replace(voids=support.voids[:0]).on_data(x[rows:]).mean()
    assert support.on_data(x[rows:]).mean() > without - 0.05


def test_what_lies_between_the_settings_of_a_designed_experiment_is_on_data():
    settings = [1, 2, 3, 100], [150, 250], [0.1, 0.2, 0.4], [0, 1], [5, 10, 15]
    x = np.array(list(itertools.product(*settings)), float)
    support, middle = learn(x), np.array([[2, 150, 0.2, 0, 10.0]])
    assert support.lines(middle, 0, np.linspace(1, 100, 50)).all()
    assert support.lines(middle, 1, np.linspace(150, 250, 50)).all()
    assert not support.lines(middle, 1, np.array([120.0, 280])).any()


def test_missing_cells_stay_on_data_and_do_not_widen_a_levels_range():
    x = np.random.default_rng(1).normal(size=(600, 12))
    x[:, 0] = np.arange(600) % 3
    x[:, 1] += 8 * (x[:, 0] == 2)
    x[::17, 1] = np.nan
    support, large = learn(x, {0: 3}), x[x[:, 0] == 2]
    assert share(support, large, {1: np.nan}) > 0.5
    assert share(support, large, {1: 2}) == 0


def test_a_void_in_an_input_that_does_not_exist_is_refused(birds):
    with pytest.raises(ValueError, match="line up"):
        birds[1].replace(voids=birds[1].voids + np.float32([30, 0, 0]))


def test_a_few_dates_are_no_designed_experiment():
    x = np.random.default_rng(2).normal(size=(300, 8))
    x[:, 0] = 86_400 * np.resize([0, 1, 2, 3, 365, 366, 367, 368], 300)
    columns = [Column.describe("x", values, time=j == 0) for j, values in enumerate(x.T)]
    support = Support.learn(columns, x)
    assert share(support, x, {0: 86_400 * 180}) == 0
    assert share(support, x, {0: 86_400 * 2.5}) > 0.9
