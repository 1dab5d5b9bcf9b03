import numpy as np
import pytest

from transect.plugin import Column, Runner, Training, draw_bags, installed
from transect_plugins.gmdh import Gmdh


def fit(x, y, levels=(), **options):
    inputs = tuple(Column.describe(f"x {i}", each) for i, each in enumerate(x.T))
    groups, target = np.arange(len(y)), Column.describe("y", y, levels)
    bags = draw_bags(groups, 3, 0)
    return Gmdh(**options).fit(
        Training(inputs, target, x, y, bags, groups, 0, Runner(1), installed())
    )


@pytest.fixture
def x():
    return np.random.default_rng(0).uniform(-1, 1, (300, 6))


def test_one_quadratic_is_found_exactly_and_growth_stops(x):
    y = 1 + 2 * x[:, 1] - x[:, 4] + 3 * x[:, 1] * x[:, 4] - x[:, 4] ** 2
    model = fit(x, y)
    np.testing.assert_allclose(model.predict(x).mean[:, 0], y, atol=1e-6)
    *inputs, unit, output = model.graph(0)
    assert [node.label for node in inputs] == [f"x {i}" for i in range(6)]
    assert (unit.sources, unit.layer, output.sources) == ((1, 4), 1, (6,))
    np.testing.assert_allclose(model.usage(), [0, 0.5, 0, 0, 0.5, 0])


def test_layers_join_what_one_pair_cannot():
    x = np.random.default_rng(0).uniform(-1, 1, (3000, 6))
    y = x[:, 0] * x[:, 1] + x[:, 2] * x[:, 3]
    errors = [np.std(fit(x, y, layers=n).predict(x).mean[:, 0] - y) / y.std() for n in (1, 10)]
    assert errors[1] < 0.15 < 0.5 < errors[0]


def test_a_lone_input_gets_its_parabola(x):
    y = x[:, 0] ** 2
    np.testing.assert_allclose(fit(x[:, :1], y).predict(x[:, :1]).mean[:, 0], y, atol=1e-6)


def test_screening_a_wide_table_keeps_a_slope_and_a_bend():
    x = np.random.default_rng(0).uniform(-1, 1, (400, 60))
    assert fit(x, x[:, 17] + 2 * x[:, 50] ** 2, inputs=5).usage()[[17, 50]].sum() > 0.99


@pytest.mark.parametrize("levels", [(), ("a", "b", "c")])
def test_the_python_formula_gives_the_predictions(x, levels):
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2]
    model = fit(x, np.digitize(y, [-0.5, 0.5]) * 1.0 if levels else y, levels)
    module = {}
    exec(model.formula("python"), module)
    points = np.vstack([x[:5], 9 * x[:5], np.full(6, np.nan)])
    for point, mean in zip(points, model.predict(points).mean, strict=True):
        row = {f"x {i}": value for i, value in enumerate(point)}
        said = list(module["probabilities"](row).values()) if levels else [module["predict"](row)]
        np.testing.assert_allclose(said, mean, atol=1e-8)
    assert "x 0" in model.formula("text")
