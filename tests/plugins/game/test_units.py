import numpy as np
import pytest

from transect.plugin import Registry, TransectError, check_component, formula, installed
from transect_plugins.game import Game, Unit
from transect_plugins.game.backward import invert_root
from transect_plugins.game.forward import blocks


def unit_of(write):
    class Made(Unit):
        """A unit from a plugin."""

        name = "made"

        def expression(self, u, v):
            return write(u, v)

    return Made


@pytest.mark.parametrize("unit", installed().all(Unit), ids=lambda unit: unit.name)
def test_each_type_conforms(unit):
    check_component(unit)


def test_every_operation_has_the_right_value_and_slope():
    f = formula
    unit = unit_of(
        lambda u, v: f.total([f.cos(3 * u), f.clip(v, -1, 2) ** 3, -abs(u - v), (2 + v**2) ** -2])
    )
    unit().check(Registry())


def test_a_unit_that_is_not_always_finite_does_not_conform():
    with pytest.raises(AssertionError, match="finite"):
        unit_of(lambda u, v: u / v)().check(Registry())


@pytest.mark.parametrize(
    "write",
    [lambda u, v: np.sin(u), lambda u, v: u if u else v, lambda u, v: u**0.5, lambda u, v: 1],
)
def test_a_unit_that_is_no_expression_is_named(write):
    with pytest.raises(TransectError, match="'made' is not an expression"):
        unit_of(write)().check(Registry())


def test_a_plugins_unit_is_used_and_outlives_its_plugin(grow):
    registry = Registry()
    registry.add(unit_of(lambda u, v: abs(u)))
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    y = np.abs(x[:, 0] - x[:, 1])
    model = grow(x, y, registry=registry, units="made")
    assert "made" in {node.label for node in model.graph(0)}
    restored = Game().restore(model.store(), model.inputs, model.target, Registry())
    assert np.abs(restored.predict(x).mean[:, 0] - y).mean() < 0.01
    axis = np.linspace(-0.8, 0.8, 9)
    plane = restored.grid(x[0], 0, axis, 1, axis).mean.reshape(9, 9)
    assert np.abs(plane - np.abs(axis - axis[:, None])).mean() < 0.01


def test_an_unknown_type_gets_a_suggestion(grow):
    with pytest.raises(TransectError, match="Did you mean 'sigmoid'"):
        grow(np.eye(5), np.arange(5.0), units="sigmod")


@pytest.mark.parametrize("size", [1, 63, 64, 150])
def test_the_inverse_root_matches_numpy(size):
    rows = np.random.default_rng(size).normal(size=(2 * size, size))
    matrix, root = blocks(size, 192), blocks(size, 192)
    matrix[:, :size] = rows.T @ rows
    invert_root(matrix, root, size)
    expected = np.linalg.inv(np.linalg.cholesky(rows.T @ rows))
    np.testing.assert_allclose(root[:, :size], expected, rtol=1e-4, atol=1e-5)
