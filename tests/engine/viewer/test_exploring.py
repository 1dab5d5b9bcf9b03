"""The inputs, the picture and the panels, by clicks, drags and keys."""

import numpy as np
import pytest
from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest

import transect

SLICE = {"view": "slice", "x": "a", "y": "b", "at": {"c": 0.2, "mix": "R&D", "a": 0.1, "b": 0.1}}


def shown_value(user, x, y):
    """The response that the colour at a place stands for, read off the colour bar."""
    bar = user.window.explorer.picture.shown.frame.bar
    step = np.abs(bar.rgba[:, :3] - user.colour(x, y)).sum(axis=1).argmin()
    return bar.axis.at((step + 0.5) / len(bar.rgba))


def test_the_slice_shows_the_planted_function_and_follows_its_controls(user, session):
    controls = user.start(session, **SLICE).controls.inputs.controls
    user.slide(controls["c"].slider, 0.3)
    assert shown_value(user, 0.7, 0.25) == pytest.approx(2.1 - 0.5 + 0.3 + 1, abs=0.15)
    assert shown_value(user, 0.25, 0.7) == pytest.approx(0.75 - 1.4 + 0.3 + 1, abs=0.15)
    user.type(controls["c"].box, "0.7")
    assert user.state.at["c"] == 0.7
    assert shown_value(user, 0.7, 0.25) == pytest.approx(2.1 - 0.5 + 0.7 + 1, abs=0.15)
    user.choose(controls["mix"].levels, "<b>old</b>")
    assert shown_value(user, 0.7, 0.25) == pytest.approx(2.1 - 0.5 + 0.7, abs=0.15)


def test_no_data_is_faded_in_the_picture_and_unlit_on_the_track(user, session):
    inputs = user.start(session, **SLICE).controls.inputs
    assert user.colour(0.93, 0.93).min() > 160 > user.colour(0.3, 0.3).min()
    slider = inputs.controls["a"].slider

    def lit(value):
        red, _, blue = user.pixels(slider)[9, round(slider.pixel(value))]
        return blue - red > 100

    user.type(inputs.controls["c"].box, "0.5")
    user.type(inputs.controls["b"].box, "0.2")
    assert (lit(0.3), lit(0.85)) == (True, True)
    user.type(inputs.controls["b"].box, "0.9")
    assert (lit(0.3), lit(0.9)) == (True, False)
    assert "on the data" in inputs.readout.support.text()
    user.type(inputs.controls["a"].box, "0.95")
    assert "no data" in inputs.readout.support.text()


def test_a_word_in_a_number_box_is_refused(user, session):
    box = user.start(session, **SLICE).controls.inputs.controls["c"].box
    user.type(box, "lots")
    assert (user.state.at["c"], box.text()) == (0.2, "0.2")
    assert user.window.notice.isVisible()
    assert "lots" in user.window.notice.text.text()


def test_a_drag_is_one_undo_and_one_step(user, session):
    explorer = user.start(session, **SLICE)
    start, before, steps = user.state, user.pixels(), len(session.timeline)
    user.slide(explorer.controls.inputs.controls["c"].slider, 0.9)
    moved = user.state
    assert moved.at["c"] == pytest.approx(0.9, abs=0.01)
    assert [step.state for step in session.timeline[steps:]] == [moved]
    assert (user.pixels() != before).any()
    user.keys("Ctrl+Z")
    assert user.state == start
    assert (user.pixels() == before).all()
    user.keys("Ctrl+Shift+Z")
    assert user.state == moved
    user.keys("End")
    assert user.state.at["c"] == pytest.approx(session.table.column("c").high, abs=0.001)


def test_dragging_a_profiles_cursor_sets_that_input(user, session):
    explorer = user.start(session, view="profiles")
    panel = [p.x.input for p in explorer.picture.shown.frame.panels].index("b")
    others = user.state.at | {"b": None}
    user.drag(explorer.picture, user.place(0.3, 1, panel), user.place(0.6, 1, panel))
    assert user.state.at["b"] == pytest.approx(0.6, abs=0.02)
    assert user.state.at | {"b": None} == others
    assert float(explorer.controls.inputs.controls["b"].box.text()) == pytest.approx(0.6, abs=0.02)


def test_hovering_gives_values_and_a_spot_leads_to_its_row(user, session, plant):
    picture = user.start(session, **SLICE).picture
    user.until(lambda: user.move(picture, user.place(0.9, 0.9)) or picture.values.isVisible())
    assert "No data" in picture.values.text()
    spots = next(
        m for m in picture.shown.frame.panels[0].marks if getattr(m, "rows", None) is not None
    )
    a, b = spots.xy[-1]
    user.click(picture, user.place(a, b))
    row = plant.loc[np.hypot(plant.a - a, plant.b - b).idxmin()]
    assert [user.state.at[name] for name in "abc"] == [row.a, row.b, row.c]


def test_zoom_pan_and_show_everything(user, session):
    picture = user.start(session, **SLICE).picture
    whole = np.ptp(picture.shown.sheet.plots[0].x)
    user.wheel(picture, user.place(0.3, 0.3), 3)
    low, high = picture.shown.sheet.plots[0].x
    assert high - low == pytest.approx(whole * 0.8**3)
    user.drag(picture, user.place(0.5, 0.4), user.place(0.3, 0.4), Qt.MouseButton.RightButton)
    assert picture.shown.sheet.plots[0].x == pytest.approx((low + 0.2, high + 0.2), abs=0.01)
    assert shown_value(user, 0.6, 0.3) == pytest.approx(1.8 - 0.6 + 0.2 + 1, abs=0.15)
    user.keys("Ctrl+0")
    assert user.state.zoom == {}
    user.keys("Ctrl++")
    assert set(user.state.zoom) == {"input:a", "input:b"}


def test_each_view_opens_and_a_matrix_panel_leads_to_its_slice(user, session):
    explorer = user.start(session)
    seen = set()
    for name in ("Slice", "Search", "Network", "Ranking", "Profiles", "Matrix"):
        user.tab(explorer.header.views, name)
        assert explorer.picture.shown.frame.panels
        seen.add(user.pixels().tobytes())
    assert len(seen) == 6
    panels = explorer.picture.shown.frame.panels
    number = next(i for i, p in enumerate(panels) if {p.x.input, p.y.input} == {"b", "c"})
    user.click(explorer.picture, user.place(0.5, 0.5, number))
    axes = panels[number].x.input, panels[number].y.input
    assert (user.state.view, user.state.x, user.state.y) == ("slice", *axes)
    user.click(explorer.axes.swap)
    assert (user.state.y, user.state.x) == axes
    user.choose(explorer.axes.across, "a")
    assert explorer.picture.shown.frame.panels[0].x.input == "a"


def test_a_finding_is_one_click_away(user, session):
    explorer = user.start(session, view="ranking")
    user.card(explorer.findings.cards, 1)
    finding = session.searched().findings[user.state.finding]
    assert explorer.findings.cards.item(1).data(Qt.ItemDataRole.UserRole) == finding.text
    assert (user.state.view, tuple(user.state.at.values())) == ("profiles", finding.at)


def test_highest_keeps_a_locked_input_and_nearest_finds_a_row(user, session, plant):
    inputs = user.start(session, **SLICE).controls.inputs
    user.click(inputs.controls["c"].lock)
    user.click(inputs.highest)
    at = user.state.at
    assert (at["c"], at["a"] > 0.8, at["b"] < 0.2) == (0.2, True, True)
    assert float(inputs.readout.value.text()) == pytest.approx(
        3 * at["a"] - 2 * at["b"] + 1.2, abs=0.15
    )
    user.click(inputs.nearest)
    assert ((plant.a == user.state.at["a"]) & (plant.c == user.state.at["c"])).any()


def test_layers_hide_fade_and_take_options(user, session):
    explorer = user.start(session, **SLICE)
    user.tab(explorer.controls, "Layers")
    layers, full = explorer.controls.layers, user.colour(0.3, 0.3)
    assert not layers.cards["classification"].isVisible()
    user.slide(layers.cards["response"].opacity, 0.5)
    assert user.colour(0.3, 0.3) == pytest.approx((full + 255) / 2, abs=6)
    user.click(layers.cards["response"].visible, QPoint(7, 9))
    assert user.colour(0.3, 0.3).tolist() == [255, 255, 255]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert layers.cards["response"].visible.isChecked()
    user.choose(layers.views["slice"].form.fields["colours"], "Grey")
    assert np.ptp(user.colour(0.3, 0.3)) < 10 < np.ptp(full)


def test_the_search_pauses_resumes_and_replaces_the_findings(user, session):
    explorer = user.start(session, view="search", x="a")
    panel, document = explorer.controls.searching, explorer.document
    panel.pace.edit("slow", True)
    panel.scope.edit("seed", 7)
    panel.scope.edit("along", "shown")
    user.press(panel.start)
    user.release(panel.start)
    user.until(lambda: document.partial)
    user.click(panel.pause)
    user.qtbot.wait(300)
    held = panel.run.latest
    user.qtbot.wait(300)
    assert panel.run.latest is held
    assert not held.complete
    panel.pace.edit("slow", False)
    user.click(panel.pause)
    user.until(lambda: panel.run is None)
    user.rest()
    search = session.searched()
    assert (search.seed, search.along, search.complete) == (7, (0,), True)
    assert explorer.findings.cards.count() == len(search.findings) > 0
    last = user.pixels()
    user.slide(panel.generation, 0)
    assert "generation 0 " in explorer.picture.shown.frame.title
    assert (user.pixels() != last).any()


def test_a_paused_search_can_be_stopped(user, session):
    panel = user.start(session, view="search", x="a").controls.searching
    panel.pace.edit("slow", True)
    for button in (panel.start, panel.pause):
        user.press(button)
        user.release(button)
    user.until(lambda: panel.run.latest)
    user.click(panel.stop)
    user.until(panel.start.isEnabled)
    assert not session.searched().complete


def test_the_dark_look_reaches_the_picture_and_every_panel(user, session):
    explorer = user.start(session, **SLICE)
    user.window.menus.actions["Dark"].trigger()
    user.rest()
    for widget in (explorer.header, explorer.axes.across, explorer.controls.inputs.readout):
        pixels = user.pixels(widget)
        assert np.median(pixels) < 60 < 180 < pixels.max()
    assert user.pixels()[2, 2].max() < 60


def test_closing_the_window_during_a_search_keeps_the_old_findings(user, session):
    panel, before = user.start(session, view="search", x="a").controls.searching, session.searched()
    panel.pace.edit("slow", True)
    panel.start.click()
    user.until(lambda: panel.run.latest)
    assert user.window.close()
    user.until(lambda: not panel.lane.busy)
    assert session.searched() is before


def test_each_strategy_runs_from_the_panel_with_its_own_changed_options(user, session):
    panel = user.start(session, view="search", x="a").controls.searching
    panel.scope.edit("along", "shown")
    for form in panel.operators.values():
        form.edit("step", 0.25)
    for name in ("simple", "crowding"):
        panel.operators[name].edit("generations", 3)
    panel.fitness.edit("most", 2)
    assert len(panel.operators) == 3
    for name in panel.operators:
        user.choose(panel.strategy, name.capitalize())
        user.click(panel.start)
        user.until(lambda: panel.run is None)
        search = session.searched()
        assert not user.window.notice.isVisible()
        assert (search.strategy, search.strategy_options["step"]) == (name, 0.25)
        assert search.region_options["most"] == 2


def test_a_count_takes_only_whole_numbers_and_is_predicted_with_decimals(user, plant):
    rows = plant[["a", "c"]].assign(n=(plant.b * 20).round(), y=(plant.y * 9).round())
    model = [lambda rows: 10.37 + rows.n + 0 * rows.a]
    explorer = user.start(transect.explore(rows, "y", model=model, jobs=1))
    inputs = explorer.controls.inputs
    user.type(inputs.controls["n"].box, "4")
    assert inputs.readout.value.text().startswith("14.")
    assert explorer.picture.shown.frame.title.startswith(f"y: {inputs.readout.value.text()}")
    for wrong in ("6.5", "inf", "nan"):
        user.window.notice.hide()
        user.type(inputs.controls["n"].box, wrong)
        assert user.state.at["n"] == 4
        assert wrong in user.window.notice.text.text()


def test_a_search_does_not_start_with_an_option_that_was_refused(user, session):
    panel = user.start(session, view="search", x="a").controls.searching
    panel.fitness.edit("effort", -1)
    user.will_answer("OK")
    user.click(panel.start)
    assert panel.run is None
    assert "Correct this option" in user.asked[-1]


def test_a_button_takes_an_option_that_was_typed_without_enter(user, session):
    panel = user.start(session, view="search", x="a").controls.searching
    panel.scope.edit("along", "shown")
    box = panel.scope.fields["seed"]
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "7")
    user.click(panel.start)
    user.until(lambda: panel.run is None)
    assert session.searched().seed == 7
