import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import cube, of_type, scene_of

from transect.export.figures import measure
from transect.scene import Axis, ColourBar, Frame, Key, Panel, ramp
from transect.scene.layout import lay_out


def awkward():
    rng = np.random.default_rng(0)
    table = cube(300, ["время", "$x_1$", "温度 <b>", "day"])
    table["время"] = 1.7e9 + 50 * table["время"]
    table["$x_1$"] *= 3e-9
    table["温度 <b>"] = 1e12 + 100 * table["温度 <b>"]
    table["day"] = 1.7e9 + 4e7 * table["day"]
    table["site"] = rng.integers(0, 9, 300)
    levels = tuple(f"Station number {i}" for i in range(9))
    columns = {"время": {"time": True}, "day": {"time": True}, "site": {"levels": levels}}
    return scene_of(table, lambda p: p[:, 1] * 1e9 + p[:, 4], columns=columns, order="rows")


def wide():
    names = [f"reactor {i} inlet temperature" if i % 3 else f"x{i}" for i in range(60)]
    return scene_of(cube(200, names))


def many_classes():
    centres = np.random.default_rng(0).random((15, 3))
    names = [f"class number {i}" for i in range(15)]
    return scene_of(None, lambda p: -60 * ((p[:, None] - centres) ** 2).sum(2), classes=names)


def rectangle(text):
    length, half = measure(text.text, text.size, text.bold), text.size * 0.38
    before = {"left": 0, "centre": 0.5, "right": 1}[text.align] * length
    if text.upright:
        return text.x - before, text.x - before + length, text.y - half, text.y + half
    return text.x - half, text.x + half, text.y + before - length, text.y + before


def overlap(a, b):
    return min(a[1], b[1]) > max(a[0], b[0]) and min(a[3], b[3]) > max(a[2], b[2])


@pytest.mark.parametrize("make", [scene_of, awkward, wide, many_classes])
def test_words_stay_on_the_sheet_and_clear_of_panels_and_each_other(make):
    scene = make()
    for view in ("profiles", "slice", "matrix", "ranking"):
        frame = scene.frame(scene.start(view), coarse=True)
        for width, height in ((640, 400), (1000, 660), (1920, 1080)):
            sheet = lay_out(frame, width, height, measure=measure)
            texts = [text for text in of_type(sheet.chrome, "text") if text.text]
            things = [(text.text, rectangle(text)) for text in texts]
            things += [("panel", (b.left, b.right, b.top, b.bottom)) for b, *_ in sheet.plots]
            for name, (left, right, top, bottom) in things:
                assert 0 <= left < right <= width and 0 <= top < bottom <= height, (view, name)
            clashes = [
                (a, b) for (a, p), (b, q) in itertools.combinations(things, 2) if overlap(p, q)
            ]
            assert not clashes, (view, width)


def test_a_tick_label_stands_at_its_value():
    panel = Panel(x=Axis(low=100, high=300), y=Axis(low=-1, high=1))
    sheet = lay_out(Frame(panels=[panel]), 800, 600)
    box, texts = sheet.plots[0].box, {text.text: text for text in of_type(sheet.chrome, "text")}
    assert texts["140"].x == pytest.approx(box.left + box.width * 0.2)
    assert texts["0.5"].y == pytest.approx(box.top + box.height * 0.25)


@pytest.mark.parametrize("view", ["profiles", "slice", "matrix"])
def test_nothing_but_the_values_moves_with_a_slider(view):
    scene = scene_of()
    first, second = (
        lay_out(scene.frame(scene.start(view, at={"c": c}), coarse=True), 900, 600)
        for c in (0.5, 0.987)
    )
    assert [plot[:3] for plot in first.plots] == [plot[:3] for plot in second.plots]
    changed = [b for a, b in zip(first.chrome, second.chrome, strict=True) if a is not b]
    assert any("0.987" in text.text for text in changed)
    assert len(changed) <= 2


def test_profiles_fill_rows_to_suit_the_sheet():
    scene = scene_of(cube(100, "abcdefgh"))
    frame = scene.frame(scene.start())
    for size, columns in (((1600, 700), 4), ((600, 1000), 2)):
        assert len({plot.box.left for plot in lay_out(frame, *size).plots}) == columns


def test_held_values_that_do_not_fit_are_counted():
    scene = wide()
    sheet = lay_out(scene.frame(scene.start("slice"), coarse=True), 640, 400)
    words = " ".join(text.text for text in of_type(sheet.chrome, "text"))
    assert f"and {58 - words.count(' = ')} more" in words


def test_a_frame_keeps_the_theme_that_its_marks_suit():
    scene = scene_of()
    dark = lay_out(scene.frame(scene.start(), dark=True), 640, 400, dark=False)
    assert dark.background == lay_out(Frame(), 640, 400, dark=True).background != "#ffffff"


@st.composite
def axes(draw):
    low = draw(st.floats(-1e300, 1e300))
    span = max(draw(st.floats(1e-290, 1e300)), abs(low) * 1e-15)
    words = st.text(max_size=30)
    return Axis(
        low=low,
        high=low + span,
        label=draw(words),
        reading=draw(words),
        levels=draw(st.lists(words, max_size=4)),
        whole=draw(st.booleans()),
        time=draw(st.booleans()),
    )


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(axes(), axes(), st.text(), st.integers(1, 3000), st.integers(1, 3000), st.booleans())
def test_any_valid_frame_can_be_laid_out_at_any_size(x, y, words, width, height, flow):
    frame = Frame(
        title=words,
        subtitle=words * 5,
        panels=[Panel(x=x, y=y, title=words, grid="xy"), Panel(x=y, y=x, row=3, columns=2)],
        flow=flow,
        keys=[Key(label=words, colour="#000")] * 9,
        notes=[words],
        bar=ColourBar(axis=x, rgba=ramp()),
    )
    plots = lay_out(frame, width, height).plots
    assert len(plots) == 2
    assert all(plot.box.width > 0 and plot.box.height > 0 for plot in plots)


@pytest.mark.parametrize("pattern", ["absorbance at wavelength {} nm", "{} bearing temperature"])
def test_names_that_are_cut_short_still_differ(pattern):
    parts = [850, 852, 855, "inner", "inlet", "outer", 9, 90, 900, "upper", "lower", "left"]
    scene = scene_of(cube(100, [pattern.format(p) for p in parts]))
    sheet = lay_out(scene.frame(scene.start("matrix"), coarse=True), 800, 600, measure=measure)
    foot = max(plot.box.bottom for plot in sheet.plots)
    labels = [t.text for t in of_type(sheet.chrome, "text") if "…" in t.text and t.y > foot]
    assert len(set(labels)) == 12
