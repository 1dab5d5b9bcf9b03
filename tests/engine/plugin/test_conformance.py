import numpy as np
import pytest

from transect.plugin import (
    Component,
    FunctionLayer,
    SearchStrategy,
    View,
    check_component,
    installed,
)
from transect.scene import Drawing, Line
from transect_plugins.gmdh import Gmdh


def test_every_built_in_plugin_loads():
    assert [plugin.error for plugin in installed().plugins] == [None] * 10


@pytest.mark.parametrize("component", installed().all(Component), ids=lambda each: each.name)
def test_built_in_components_conform(component):
    assert check_component(component) is None


class OnlyPlanes(FunctionLayer):
    """Forgets that a profile has no y."""

    name = "only-planes"

    def draw(self, cut):
        return Drawing(marks=[Line(xy=[[cut.x[0], cut.y[0]]], colour="#000000")])


class Restless(FunctionLayer):
    """Draws something new each time."""

    name = "restless"

    def draw(self, cut):
        return Drawing(marks=[Line(xy=np.random.default_rng().random((2, 2)), colour="#000000")])


class Blank(View):
    """Shows nothing, and does not say why."""

    name = "blank"

    def draw(self, stage):
        return stage.frame()


class Idle(SearchStrategy):
    """Stays in a corner."""

    name = "idle"

    def evolve(self, problem, rng):
        yield problem.evaluate(problem.low[None])


class Peeking(Gmdh):
    """Learns from the rows that were held out."""

    name = "peeking"

    def fit(self, training):
        return super().fit(type(training)(**vars(training) | {"bags": training.bags + 1}))


@pytest.mark.parametrize(
    ("component", "message"),
    [
        (OnlyPlanes, "raised"),
        (Restless, "same thing twice"),
        (Blank, "must give panels"),
        (Idle, "must climb"),
        (Peeking, "its own bag"),
    ],
)
def test_a_faulty_component_is_caught(component, message):
    with pytest.raises(AssertionError, match=message):
        check_component(component)
