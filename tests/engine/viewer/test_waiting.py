"""The window never waits for a model, and outlives a plugin that fails."""

import threading

import numpy as np
import pytest
from pydantic import Field
from qtpy.QtCore import QPoint

import transect
from transect.plugin import FunctionLayer, Registry, View
from transect.scene import Drawing, Polygon
from transect.tasks import checkpoint
from transect.viewer.background import Lane


class Gated:
    """A model that answers only while its gate is open."""

    def __init__(self):
        self.gate, self.threads, self.sizes, self.seen = threading.Event(), set(), [], set()
        self.gate.set()

    def __call__(self, rows):
        self.threads.add(threading.current_thread())
        self.gate.wait()
        self.sizes.append(len(rows))
        self.seen.update(rows.c.unique()[:1])
        return 3 * rows.a - 2 * rows.b + rows.c


def test_controls_move_while_the_model_is_stuck_and_the_newest_request_wins(user, plant):
    model = Gated()
    session = transect.explore(plant.drop(columns="mix"), "y", model=[model], jobs=1)
    session.state("slice")
    model.threads.clear()
    model.sizes.clear()
    explorer = user.start(session, view="slice", x="a", y="b")
    planes = [size for size in model.sizes if size > 500]
    assert planes[0] < 2000 < sum(planes[1:])  # a coarse picture came first
    control = explorer.controls.inputs.controls["c"]
    model.gate.clear()
    try:
        user.press(control.slider)
        passed = []
        for x in range(20, 200, 20):
            user.move(control.slider, QPoint(x, 9))
            passed.append(user.state.at["c"])
            assert float(control.box.text()) == passed[-1]
        assert explorer.picture.shown.state.at["c"] not in passed
    finally:
        model.gate.set()
    user.rest()
    assert explorer.picture.shown.state.at["c"] == passed[-1]
    assert len(model.seen & set(passed)) <= 3 < len(set(passed))
    assert threading.main_thread() not in model.threads


WASH_FAILED = threading.Event()


class Wash(FunctionLayer):
    """Paints over the slice."""

    name = "wash"
    order = 99
    strength: float = Field(0.001, description="Above 1, it fails.")

    def draw(self, cut):
        if self.strength > 1:
            WASH_FAILED.set()
            raise ValueError("<too> strong")
        corners = np.array([[[0, 0], [1, 0], [1, 1], [0, 1.0]]])
        return Drawing(marks=(Polygon(corners=corners, colour="#ff00ff"),))


class Broken(View):
    """Never draws."""

    name = "broken"

    def draw(self, stage):
        raise transect.TransectError("No luck.")


@pytest.fixture
def extended(saved):
    registry = Registry()
    registry.load_installed()
    registry.add(Wash)
    registry.add(Broken)
    return transect.load(saved, registry=registry)


def test_a_third_partys_layer_gets_a_form_and_is_switched_off_when_it_fails(user, extended):
    explorer = user.start(extended, view="slice", x="a", y="b")
    assert user.colour(0.3, 0.3).tolist() == [255, 0, 255]
    user.tab(explorer.controls, "Layers")
    card = explorer.controls.layers.cards["wash"]
    user.click(card.unfold)
    assert card.form.fields["strength"].text() == "0.001"
    user.type(card.form.fields["strength"], "2")
    assert not card.visible.isChecked()
    assert "<too> strong" in user.window.notice.text.text()
    assert user.colour(0.3, 0.3).tolist() not in ([255, 0, 255], [255, 255, 255])


def test_a_view_that_fails_says_so_and_the_window_goes_on(user, extended):
    explorer = user.start(extended)
    user.tab(explorer.header.views, "Broken")
    assert "No luck." in explorer.picture.shown.frame.message
    user.keys("Ctrl+2")
    assert explorer.picture.shown.frame.panels


def test_abandoned_work_stops_and_reports_nothing(qtbot):
    lane, begun, results = Lane(), threading.Event(), []

    def forever():
        begun.set()
        while not threading.Event().wait(0.01):
            checkpoint()

    lane.submit(forever, results.append, results.append)
    begun.wait()
    lane.abandon()
    lane.submit(lambda: "next", results.append)
    qtbot.waitUntil(lambda: not lane.busy)
    assert results == ["next"]


def test_a_layer_is_not_switched_off_for_options_that_it_no_longer_has(user, extended):
    explorer = user.start(extended, view="slice", x="a", y="b")
    form = explorer.controls.layers.cards["wash"].form
    WASH_FAILED.clear()
    form.edit("strength", 2)
    assert WASH_FAILED.wait(30)
    form.edit("strength", 0.5)
    user.rest()
    assert user.state.layers["wash"].visible
