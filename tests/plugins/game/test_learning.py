import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from transect.examples import locate
from transect.plugin import check_component
from transect_plugins.game import Game


def friedman(rows, inputs, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs))
    truth = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3]
    return x, truth + rng.normal(0, 0.5, rows), truth


def miss(model, x, truth):
    """The RMSE, as a share of the truth's standard deviation."""
    return np.sqrt(np.mean((model.predict(x).mean[:, 0] - truth) ** 2)) / truth.std()


def test_it_conforms():
    check_component(Game)


@pytest.mark.parametrize(("rows", "inputs"), [(400, 5), (1200, 200)])
def test_it_recovers_a_planted_function_and_credits_its_inputs(grow, rows, inputs):
    model = grow(*friedman(rows, inputs)[:2])
    x, _, truth = friedman(500, inputs, seed=1)
    assert miss(model, x, truth) < 0.12
    assert set(np.argsort(model.usage())[-4:]) == {0, 1, 2, 3}


def test_with_no_layers_it_is_least_squares(grow):
    x, y, _ = friedman(2000, 5)
    design = np.column_stack([x, np.ones(len(x))])
    assert miss(grow(x, y, layers=0, members=10), x, design @ np.linalg.lstsq(design, y)[0]) < 0.03


def test_it_reads_small_differences_between_near_copies(grow):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(400, 4))
    x = (hidden * [1, 0.1, 0.01, 0.003]) @ rng.normal(size=(4, 40))
    truth = hidden[:, 3] + np.tanh(2 * hidden[:, 2])
    assert miss(grow(x[:200], truth[:200]), x[200:], truth[200:]) < 0.1


def test_it_follows_two_spirals(grow):
    table = pd.read_csv(locate("example:spirals"))
    x, y = table[["x", "y"]].to_numpy(), (table.spiral == "B").to_numpy(float)
    model = grow(x, y, levels={-1: ("A", "B")}, members=10)
    turned = (x @ [1, 1j]) * np.exp(1j * np.pi / 32)
    said = model.predict(np.column_stack([turned.real, turned.imag])).mean.argmax(1)
    assert np.mean(said == y) > 0.93


@pytest.mark.parametrize("memory", [0, 0.9])
def test_noise_gives_a_nearly_flat_model(grow, memory):
    series = lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=(1000, 5)), axis=0)
    blocks = np.arange(1000) // 100 if memory else None
    model = grow(series[:, :4], series[:, 4], groups=blocks, members=10)
    assert model.predict(series[:, :4]).mean.std() < 0.15 * series[:, 4].std()


@pytest.mark.parametrize("where", ["input", "target"])
def test_one_wild_value_does_not_ruin_it(grow, where):
    x, y, _ = friedman(400, 5)
    (x[:, 3] if where == "input" else y)[7] = 1e9
    fresh, _, truth = friedman(500, 5, seed=1)
    assert miss(grow(x, y), fresh, truth) < 0.25


def test_scales_and_jobs_do_not_change_the_model(grow):
    x, y, _ = friedman(200, 4)
    x = np.round(x * 1024)
    moved = x * [1e-9, 1, 1e200, 1] + [0, 1.7e9, 0, 1e12]
    plain = grow(x, y).predict(x).members
    scaled = grow(moved, y * 1e-12, jobs=2).predict(moved).members * 1e12
    np.testing.assert_allclose(scaled, plain, atol=1e-4)
    assert np.array_equal(grow(x, y, jobs=2).predict(x).members, plain)


def test_it_stays_near_the_targets_range_far_from_the_data(grow):
    x, y, _ = friedman(200, 4)
    far = np.random.default_rng(1).choice([-1e300, -5, 0.5, 5, np.inf, np.nan], (500, 4))
    members = grow(x, y).predict(far).members
    assert (
        y.min() - 0.26 * np.ptp(y) <= members.min() <= members.max() <= y.max() + 0.26 * np.ptp(y)
    )


@pytest.mark.parametrize("rows", [3, 4, 30])
def test_degenerate_columns_give_the_mean_or_better(grow, rows):
    y = np.arange(rows, dtype=float)
    for x in (np.ones((rows, 2)), np.column_stack([y, y, y == 0])):
        assert miss(grow(x, y), x, y) < 1.1


def test_a_class_that_a_member_never_saw_is_unlikely(grow):
    x = np.linspace(0, 1, 90)[:, None]
    y = np.where(np.arange(90) == 0, 2, x[:, 0] > 0.5).astype(float)
    chances = grow(x, y, levels={-1: ("a", "b", "rare")}).predict(np.array([[0.25], [0.9]])).members
    assert (chances[:, [0, 1], [0, 1]] > 0.8).all()


def test_it_says_when_it_samples_rows(grow):
    x, y, truth = friedman(2000, 4)
    model = grow(x, y, rows=300)
    assert "300 rows" in model.notes[0]
    assert miss(model, x, truth) < 0.15
