import io
import subprocess
import sys
import warnings
from xml.etree import ElementTree

import matplotlib
import numpy as np
import PIL.Image
import pytest
from matplotlib import font_manager
from scenes import scene_of

from transect import TransectError
from transect.export.figures import encoded, figure, measure, pixels, save_figure
from transect.scene import Axis, Frame, Image, Line, Panel, Points, Polygon, Text, rectangles
from transect.scene.layout import lay_out

SIZE = (400, 300)
RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]


def painted(*marks, offset=0.0):
    """A function from a place in a 10 x 10 panel to the colour there, and all the pixels."""
    panel = Panel(x=Axis(low=offset, high=offset + 10), y=Axis(low=0, high=10), marks=marks)
    frame = Frame(panels=[panel])
    image, box = pixels(frame, *SIZE), lay_out(frame, *SIZE, measure=measure).plots[0].box

    def colour(x, y):
        return image[
            int(box.bottom - y / 10 * box.height), int(box.left + x / 10 * box.width)
        ].tolist()

    return colour, image


@pytest.mark.parametrize("offset", [0, 1.7e12])
def test_each_mark_lands_on_its_place(offset):
    colour, _ = painted(
        Image(rgba=[[RED, GREEN], [BLUE, WHITE]], extent=(offset, offset + 4, 0, 4), smooth=False),
        Polygon(corners=rectangles(offset + 6, offset + 9, 1, 2), colour="#0f0"),
        Line(
            xy=[(offset + 1, 9), (offset + 4, 9), (np.nan,) * 2, (offset + 6, 9), (offset + 9, 9)],
            colour="#00f",
            width=4,
        ),
        Points(xy=[(offset + 7, 6)], rgba="#f00", size=10),
        offset=offset,
    )
    assert [colour(1, 1), colour(3, 1), colour(1, 3)] == [RED, GREEN, BLUE]
    assert [colour(8, 1.5), colour(7, 6), colour(7, 7)] == [GREEN, RED, WHITE]
    assert [colour(2, 9), colour(5, 9), colour(8, 9)] == [BLUE, WHITE, BLUE]


@pytest.mark.parametrize(("shape", "area"), [("disc", np.pi / 4), ("square", 1), ("diamond", 0.5)])
def test_a_point_is_as_wide_as_its_size(shape, area):
    _, image = painted(Points(xy=[(5, 5)], rgba="#f00", size=40, shape=shape))
    covered = (image[..., 0] == 255) * (255 - image[..., 1]) / 255
    assert covered.sum() == pytest.approx(area * 40**2, rel=0.03)


def test_marks_are_clipped_to_their_panel():
    colour, image = painted(Polygon(corners=rectangles(-1e30, 1e30, -50, 50), colour="#f00"))
    assert colour(5, 5) == RED
    assert image[0, 0].tolist() == image[-1, -1].tolist() == WHITE


def test_a_band_shows_no_seams():
    x = np.linspace(0, 10, 37)
    colour, _ = painted(Polygon(corners=rectangles(x[:-1], x[1:], 2, 8), colour="#0000ff80"))
    assert len({tuple(colour(x, 5)) for x in np.linspace(0.2, 9.8, 300)}) == 1


def test_dollar_signs_are_not_mathematics():
    words = r"$x_1$ $\frac$"
    _, image = painted(Text(text=words, x=5, y=5, colour="#f00", size=20))
    inked = np.flatnonzero(((image[..., 0] == 255) & (image[..., 1] < 128)).any(axis=0))
    assert np.ptp(inked) == pytest.approx(measure(words, 20, False), abs=6)


@pytest.mark.skipif(
    not any("CJK" in name for name in font_manager.get_font_names()), reason="needs fonts-noto-cjk"
)
@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_chinese_and_cyrillic_have_glyphs(kind):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        encoded(Frame(title="温度 время", subtitle="流量"), kind, *SIZE)
    assert [str(warning.message) for warning in caught] == []


def test_files_are_what_their_names_say_and_repeat_exactly(tmp_path):
    scene = scene_of()
    frame = scene.frame(scene.start("slice"), coarse=True)
    for kind in ("png", "svg", "pdf"):
        save_figure(frame, tmp_path / f"a.{kind}", *SIZE)
        with matplotlib.rc_context({"savefig.bbox": "tight", "font.size": 30}):
            assert (tmp_path / f"a.{kind}").read_bytes() == encoded(frame, kind, *SIZE)
    assert PIL.Image.open(tmp_path / "a.png").size == (800, 600)
    assert ElementTree.parse(tmp_path / "a.svg").getroot().get("width") == "300pt"
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_a_bad_name_or_size_is_refused_and_writes_nothing(tmp_path):
    with pytest.raises(TransectError, match=r"\.png, \.svg or \.pdf"):
        save_figure(Frame(), tmp_path / "a.jpg")
    with pytest.raises(TransectError, match="from 100 to"):
        save_figure(Frame(), tmp_path / "a.png", width=10**6)
    assert list(tmp_path.iterdir()) == []


def test_a_figure_shows_in_a_notebook_with_what_the_user_drew_on_its_axes():
    frame = Frame(panels=[Panel(x=Axis(low=100, high=200), y=Axis(low=0, high=1))])
    picture = figure(frame, *SIZE)
    picture.axes[0].plot([125], [0.75], "s", color="#ff0000")
    image = np.asarray(PIL.Image.open(io.BytesIO(picture._repr_png_()[0])))[..., :3]
    box = lay_out(frame, *SIZE, measure=measure).plots[0].box
    centre = np.argwhere((image == RED).all(axis=-1)).mean(axis=0) / 2
    assert centre == pytest.approx([box.top + box.height / 4, box.left + box.width / 4], abs=1)


def test_painting_needs_no_pyplot_plugin_or_compiler():
    script = """
import sys
from transect.export.figures import pixels
from transect.scene import Axis, Frame, Panel
pixels(Frame(panels=[Panel(x=Axis(low=0, high=1), y=Axis(low=0, high=1))]))
print({"matplotlib.pyplot", "transect_plugins", "numba", "qtpy"} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "set()"
