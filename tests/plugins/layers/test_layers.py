import numpy as np
import pytest
from scenes import cube, of_type, scene_of, with_options

from transect.scene import LayerState, class_colour, ramp, rgba

LAYERS = ("interval", "members", "response", "classification", "contours", "support", "spots")


def alone(scene, layer, state, **options):
    """The frame, and the marks of its first panel, with one layer shown and no cursor."""
    settings = {name: LayerState(visible=False) for name in LAYERS}
    state = state.replace(layers=settings | {layer: LayerState(options=options)})
    frame = scene.frame(state)
    assert frame.failed_layers == {}
    cursor = scene.frame(state.replace(layers=settings)).panels[0].marks
    return frame, frame.panels[0].marks[: -len(cursor)]


def colour_at(image, x, y):
    left, right, bottom, top = image.extent
    rows, columns, _ = image.rgba.shape
    return image.rgba[
        int((y - bottom) / (top - bottom) * rows), int((x - left) / (right - left) * columns)
    ]


def split(points):
    """Class 1 lies to the right of a = 0.5. Class 2 lies only where c is above 0.9."""
    return 40 * np.column_stack([0 * points[:, 0], points[:, 0] - 0.5, 20 * (points[:, 2] - 0.9)])


def test_a_plane_has_the_colour_that_the_bar_gives_for_its_value():
    scene = scene_of()
    frame, (image,) = alone(scene, "response", scene.start("slice", at={"c": 0.5}))
    axis = frame.bar.axis
    for a, b in ((0.1, 0.1), (0.9, 0.1), (0.1, 0.9)):
        step = int((a - 10 * b + 0.5 - axis.low) / axis.span * 256)
        assert colour_at(image, a, b) == pytest.approx(ramp()[step], abs=4)


def test_where_the_model_gives_no_answer_nothing_is_drawn():
    scene = scene_of(held_out=False)
    scene.fitted.ensemble.function = lambda p: np.where(p[:, 0] < 0.5, np.nan, p[:, 1])
    _, (image,) = alone(scene, "response", scene.start("slice"))
    assert (colour_at(image, 0.2, 0.5)[3], colour_at(image, 0.8, 0.5)[3]) == (0, 255)
    for view in ("profiles", "slice", "matrix"):
        assert scene.frame(scene.start(view, at={"a": 0.1})).failed_layers == {}


def test_a_profile_has_the_mean_each_member_and_the_interval():
    scene = scene_of()
    state = scene.start(at={"b": 0.2, "c": 0.5})
    (mean,), (members,), (band,) = (
        alone(scene, name, state)[1] for name in ("response", "members", "interval")
    )
    assert mean.xy[:, 1] == pytest.approx(mean.xy[:, 0] - 1.5, abs=1e-5)
    x, y = members.xy[~np.isnan(members.xy[:, 0])].T
    assert np.unique((y - x + 1.5).round(3)) == pytest.approx([-0.3, -0.1, 0.1, 0.3])
    known = scene.fitted.predict(np.array([[mean.xy[0, 0], 0.2, 0.5]]))
    assert band.corners[0, [0, 3], 1] == pytest.approx(
        [known["low"][0], known["high"][0]], abs=1e-5
    )


def test_levels_are_not_joined_by_a_line():
    table = cube() | {"a": np.arange(400) % 3}
    scene = scene_of(table, columns={"a": {"levels": ("p", "q", "r")}})
    _, (curve,) = alone(scene, "response", scene.start())
    steps = np.diff(curve.xy, axis=0)
    assert steps[~np.isnan(steps[:, 0]), 1].tolist() == [0, 0, 0]


def test_contours_and_their_labels_lie_at_their_values():
    scene = scene_of()
    _, marks = alone(scene, "contours", scene.start("slice", at={"c": 0.5}))
    a, b = np.concatenate([line.xy for line in of_type(marks, "line")]).T
    heights = (a - 10 * b + 0.5)[~np.isnan(a)]
    assert heights == pytest.approx(heights.round(), abs=1e-4)
    assert len(of_type(marks, "text")) >= 5
    for text in of_type(marks, "text"):
        assert float(text.text.replace("−", "-")) == pytest.approx(text.x - 10 * text.y + 0.5)


def test_the_border_between_classes_lies_where_they_are_equally_likely():
    scene = scene_of(None, split, classes="pqr", offsets=[0, 0, 0, 0])
    _, (border,) = alone(scene, "contours", scene.start("slice", at={"c": 0.2}))
    assert border.xy[:-1, 0] == pytest.approx(0.5, abs=1e-3)


def test_a_class_keeps_its_colour_and_key_on_a_slice_that_lacks_others():
    scene = scene_of(None, split, classes="pqr")
    for c, expected in ((0.2, [0, 1]), (0.99, [2, 2])):
        frame, (image,) = alone(scene, "classification", scene.start("slice", at={"c": c}))
        found = [colour_at(image, a, 0.5)[:3].tolist() for a in (0.1, 0.9)]
        assert found == [rgba(class_colour(i))[:3].tolist() for i in expected]
        assert [(k.label, k.colour) for k in frame.keys[:3]] == [
            (n, class_colour(i)) for i, n in enumerate("pqr")
        ]


def test_opacity_is_membership_in_each_way_of_combining_members():
    scene = scene_of(None, split, classes="pqr", offsets=[-12, 0, 0, 12])
    state = scene.start("slice", at={"c": 0.2})

    def opacity(a, **options):
        _, (image,) = alone(scene, "classification", with_options(state, **options))
        return int(colour_at(image, a, 0.5)[3])

    # At a = 0.65 three members are sure of q and the last is sure of p. At 0.99 all are sure.
    full = opacity(0.99)
    assert opacity(0.65) / full == pytest.approx(0.75, abs=0.02)
    assert opacity(0.65, show="overlay") / full == pytest.approx(0.75, abs=0.02)
    assert opacity(0.65, show="member", member=4) / full == pytest.approx(1, abs=0.02)
    assert (opacity(0.65, show="product"), opacity(0.99, show="product")) == (0, full)


def test_the_picture_is_faded_exactly_where_no_data_lies_near():
    table = cube(600)
    table["a"] = table["a"] + 3 * (table["a"] > 0.5)
    scene = scene_of(table)
    at = {"a": 0.25, "b": 0.5, "c": 0.5}
    frame, (veil,) = alone(scene, "support", scene.start("slice", at=at))
    assert [colour_at(veil, a, 0.5)[3] > 150 for a in (0.25, 2, 3.75)] == [False, True, False]
    assert colour_at(veil, 0.25, 0.5)[3] == 0
    assert "no data near" in frame.keys[0].label
    _, (gap,) = alone(scene, "support", scene.start(at=at))
    cut = scene.slice("a", at=at, resolution=96)
    ((left, _), (right, _), *_), *others = gap.corners
    assert not others
    assert np.array_equal((cut.x > left) & (cut.x < right), ~cut.on_data)


def test_spots_shrink_as_published_and_vanish_past_the_reach():
    table = cube(300, "abcd") | {"kind": np.arange(300) % 3}
    table["c"] *= 1000
    scene = scene_of(table, columns={"kind": {"levels": ("p", "q", "r")}})
    state = scene.start("slice", at={"c": 300, "d": 0.6, "kind": "q"})
    _, marks = alone(scene, "spots", state, reach=1.05, falloff=0.5, size=40)
    distance = np.sqrt(
        ((table["c"] - 300) / np.ptp(table["c"])) ** 2
        + ((table["d"] - 0.6) / np.ptp(table["d"])) ** 2
        + (table["kind"] != 1)
    )
    rows, sizes, xy = (
        np.concatenate([getattr(m, f) for m in marks]) for f in ("rows", "size", "xy")
    )
    assert sorted(rows) == np.flatnonzero(distance <= 1.05).tolist()
    assert xy == pytest.approx(np.column_stack([table["a"], table["b"]])[rows])
    shares = 0.5 / (0.5 + distance[rows])
    assert sizes / sizes.max() == pytest.approx(shares / shares.max(), abs=0.01)


def test_test_rows_are_told_from_training_rows():
    scene = scene_of(cube(100), test_rows=30)
    for rows, shapes in (
        ("both", {"disc", "diamond"}),
        ("test", {"diamond"}),
        ("training", {"disc"}),
    ):
        frame, marks = alone(scene, "spots", scene.start("slice"), rows=rows, reach=2)
        assert {mark.shape for mark in marks} == {key.glyph for key in frame.keys[:-1]} == shapes
        assert all(((mark.rows >= 70) == (mark.shape == "diamond")).all() for mark in marks)


def test_a_long_table_gives_a_bounded_number_of_near_spots_and_says_so():
    scene = scene_of(cube(60_000), held_out=False)
    frame, marks = alone(scene, "spots", scene.start("slice", at={"c": 0.5}))
    rows = np.concatenate([mark.rows for mark in marks])
    assert len(rows) == 2000
    assert np.abs(scene.fitted.x[rows, 2] - 0.5).max() < 0.06
    assert "20,000 of the 60,000 rows" in frame.notes[-1]
