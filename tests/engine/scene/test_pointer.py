import numpy as np
import pytest
from scenes import cube, finding, of_type, scene_of, search_with

from transect.scene import LayerState, pointer
from transect.scene.layout import lay_out

NO_SPOTS = {"spots": LayerState(visible=False)}


def shown(scene, state):
    frame = scene.frame(state)
    return frame, lay_out(frame, 900, 600)


def pixel(plot, x, y):
    across = (x - plot.x[0]) / (plot.x[1] - plot.x[0])
    up = (y - plot.y[0]) / (plot.y[1] - plot.y[0])
    return plot.box.left + across * plot.box.width, plot.box.bottom - up * plot.box.height


def test_hovering_over_a_slice_gives_the_response_there():
    scene = scene_of()
    state = scene.start("slice", at={"c": 0.5}).replace(layers=NO_SPOTS)
    frame, sheet = shown(scene, state)
    lines = pointer.hover(scene, state, frame, sheet, pixel(sheet.plots[0], 0.4, 0.3)).split("\n")
    assert lines[:3] == ["a: 0.4", "b: 0.3", "z: -2.1"]
    assert lines[3].startswith("90% interval: -2.")
    assert lines[4].startswith("Members within 0.6")
    assert pointer.hover(scene, state, frame, sheet, (2, 2)) is None


def test_hovering_claims_nothing_that_is_unknown_and_warns_off_the_data():
    table = cube()
    table["b"] = table["a"] + table["b"] / 20
    scene = scene_of(table, offsets=[0], held_out=False)
    state = scene.start("slice")
    frame, sheet = shown(scene, state)
    lines = pointer.hover(scene, state, frame, sheet, pixel(sheet.plots[0], 0.9, 0.1)).split("\n")
    assert lines[3:] == ["No data near here"]


@pytest.mark.parametrize("shape", ["disc", "diamond"])
def test_a_click_on_a_spot_moves_to_its_row(shape):
    table = cube(120)
    scene = scene_of(table, test_rows=40)
    state = scene.start("slice")
    frame, sheet = shown(scene, state)
    spots = next(m for m in of_type(frame.panels[0].marks, "points") if m.shape == shape)
    row = int(np.abs(table["a"] - spots.xy[-1, 0]).argmin())
    place = pixel(sheet.plots[0], *spots.xy[-1])
    assert pointer.cursor(frame, sheet, place) == "spot"
    assert pointer.click(scene, state, frame, sheet, place).at == {n: table[n][row] for n in "abc"}
    kind = "Row" if shape == "disc" else "Test row"
    assert pointer.hover(scene, state, frame, sheet, place).startswith(f"{kind} {row + 2}\n")


def test_dragging_in_a_profile_sets_its_input_and_stops_at_its_end():
    table = cube()
    table["b"] = np.round(table["b"] * 10)
    scene = scene_of(table)
    state = scene.start()
    frame, sheet = shown(scene, state)
    plot = sheet.plots[1]
    start = pixel(plot, 5, -50)
    moved = pointer.drag(scene, state, frame, sheet, start, pixel(plot, 2.7, -50))
    assert moved.at == state.at | {"b": 3}
    assert pointer.drag(scene, state, frame, sheet, start, (5000, -5)).at["b"] == 10
    assert pointer.drag(scene, state, frame, sheet, (0, 0), start) is None


def test_a_click_in_the_matrix_opens_that_slice():
    scene = scene_of()
    state = scene.start("matrix")
    frame, sheet = shown(scene, state)
    plot = next(
        q for p, q in zip(frame.panels, sheet.plots, strict=True) if (p.row, p.column) == (2, 1)
    )
    opened = pointer.click(scene, state, frame, sheet, pixel(plot, 0.5, 0.5))
    assert (opened.view, opened.x, opened.y, opened.at) == ("slice", "b", "c", state.at)


def test_a_click_on_a_finding_goes_there():
    scene = scene_of(search=search_with(findings=(finding(),)))
    state = scene.start()
    frame, sheet = shown(scene, state)
    place = pixel(sheet.plots[1], 0.4, frame.panels[1].y.at(0.015))
    assert pointer.hover(scene, state, frame, sheet, place) == "z falls with b."
    assert pointer.click(scene, state, frame, sheet, place).at == scene.start(finding=0).at


def test_zooming_keeps_the_place_under_the_pointer_and_samples_what_is_shown():
    scene = scene_of()
    state = scene.start("slice")
    frame, sheet = shown(scene, state)
    place = pixel(sheet.plots[0], 0.7, 0.2)
    closer = pointer.wheel(state, frame, sheet, place, 5)
    near_frame, near_sheet = shown(scene, closer)
    near = near_sheet.plots[0]._replace(box=sheet.plots[0].box)
    assert pixel(near, 0.7, 0.2) == pytest.approx(place)
    assert near_frame.panels[0].x.span == pytest.approx(frame.panels[0].x.span * 0.8**5)
    assert of_type(near.marks, "image")[0].extent == pytest.approx((*near.x, *near.y), abs=1e-3)
    assert pointer.wheel(closer, near_frame, near_sheet, place, -6).zoom == {}
    assert pointer.wheel(state, frame, sheet, place, -1) is None


def test_panning_follows_the_pointer_as_far_as_the_data_goes():
    scene = scene_of()
    state = scene.start("slice").replace(zoom={"input:a": (0.4, 0.6)})
    frame, sheet = shown(scene, state)
    start, end = (pixel(sheet.plots[0], a, 0.5) for a in (0.55, 0.45))
    assert pointer.pan(state, frame, sheet, start, end).zoom == {
        "input:a": pytest.approx((0.5, 0.7))
    }
    far = pointer.pan(state, frame, sheet, start, (-1e5, 0)).zoom["input:a"]
    assert far[1] == pytest.approx(scene.fitted.inputs[0].high, abs=0.03)
