import numpy as np
import pytest
from scipy import ndimage

from transect.export import figures
from transect.scene import Axis, Frame, Image, Line, Panel, Points, Polygon, Text
from transect.scene.layout import lay_out
from transect.scene.sheet import Box, Plot, Sheet
from transect.viewer.paint.lettering import measure
from transect.viewer.paint.painter import shared_painter

RED, BLUE, WHITE = [255, 0, 0], [0, 0, 255], [255, 255, 255]


@pytest.fixture
def paint(qapp, as_array):
    def paint(*marks, x=(0, 100), y=(0, 100), scale=1.0):
        """Marks in a box from pixel 20 to 120."""
        sheet = Sheet(140, 140, "#ffffff", (Plot(Box(20, 20, 100, 100), x, y, marks),), ())
        return as_array(shared_painter().paint(sheet, scale))

    return paint


def dots(xy, size=20, colour=RED, **style):
    xy = np.array(xy, float)
    rgba = np.tile(np.array([*colour, 255], np.uint8), (len(xy), 1))
    return Points(xy=xy, rgba=rgba, size=np.full(len(xy), size, float), **style)


def square(left, right, colour):
    corners = [[left, left], [right, left], [right, right], [left, right]]
    return Polygon(corners=np.array([corners], float), colour=colour)


def ink(pixels):
    return 1 - pixels[..., 1] / 255


@pytest.mark.parametrize("scale", [1, 1.5, 2])
@pytest.mark.parametrize(
    ("shape", "area"), [("disc", np.pi * 100), ("square", 400), ("diamond", 200)]
)
def test_a_point_has_its_place_and_area(paint, shape, area, scale):
    cover = ink(paint(dots([[30, 80]], shape=shape), scale=scale))
    assert cover.sum() / scale**2 == pytest.approx(area, rel=0.02)
    assert (np.array(ndimage.center_of_mass(cover)) + 0.5) / scale == pytest.approx(
        [40, 50], abs=0.1
    )


def test_the_first_row_of_an_image_is_at_the_bottom(paint):
    rgba = np.array([[[*RED, 255], [*WHITE, 255]], [[*WHITE, 255], [*BLUE, 255]]], np.uint8)
    pixels = paint(Image(rgba=rgba, extent=(0, 100, 0, 100), smooth=False))
    assert (pixels[70:120, 20:70] == RED).all()
    assert (pixels[20:70, 70:120] == BLUE).all()


def test_a_line_has_its_width_and_lifts_the_pen(paint):
    xy = np.array([[0, 0], [30, 40], [np.nan, np.nan], [70, 60], [100, 100]])
    cover = ink(paint(Line(xy=xy, colour="#ff0000", width=2)))
    assert cover.sum() == pytest.approx(2 * 100, rel=0.03)
    assert cover[65:75, 65:75].max() == 0


def test_marks_stay_inside_their_box(paint):
    image = Image(rgba=np.full((2, 2, 4), [*RED, 255], np.uint8), extent=(-50, 150, -50, 150))
    line = Line(xy=np.array([[-1e9, -1e9], [1e9, 1e9]]), colour="#ff0000", width=3)
    text = Text(text="a long overhang", x=100, y=50, colour="#ff0000")
    cover = ink(paint(image, square(-50, 150, "#ff0000"), line, dots([[0, 0]]), text))
    assert cover[20:120, 20:120].min() == 1
    assert cover.sum() == 100 * 100


def test_a_line_to_a_far_point_keeps_its_slope(paint):
    near = paint(Line(xy=np.array([[0, 0], [200, 100.0]]), colour="#ff0000"))
    far = paint(Line(xy=np.array([[0, 0], [2e12, 1e12]]), colour="#ff0000"))
    assert np.abs(near - far).max() <= 24


def test_batching_keeps_each_panels_order(qapp, as_array):
    dot, patch = dots([[50, 50]]), square(0, 100, "#0000ff")
    plots = tuple(
        Plot(Box(100 * place, 0, 100, 100), (0, 100), (0, 100), marks)
        for place, marks in enumerate([(dot, patch), (patch, dot), (dot, patch, dot)])
    )
    pixels = as_array(shared_painter().paint(Sheet(300, 100, "#ffffff", plots, ())))
    assert pixels[50, [50, 150, 250]].tolist() == [BLUE, RED, RED]


@pytest.mark.parametrize(("origin", "unit"), [(1.7e9, 0.1), (0, 1e-11), (1e12, 1)])
def test_extreme_scales_give_the_same_picture(paint, origin, unit):
    xy = np.array([[10, 20], [35, 90], [80, 40.0]])

    def picture(origin, unit):
        span, places = (origin, origin + 100 * unit), origin + xy * unit
        return paint(Line(xy=places, colour="#0000ff"), dots(places), x=span, y=span)

    assert np.abs(picture(origin, unit) - picture(0, 1)).max() <= 2


def both(frame, as_array, width=640, height=480):
    sheet = lay_out(frame, width, height, measure=figures.measure)
    return (
        as_array(shared_painter().paint(sheet)),
        figures.pixels(frame, width, height).astype(int),
        sheet,
    )


MARKS = {
    "image": Image(
        rgba=np.array([[[0, 0, 0, 255], [0, 0, 0, 0]], [[0, 0, 0, 60], [0, 0, 0, 160]]], np.uint8),
        extent=(1, 6, 2, 9),
        smooth=False,
    ),
    "line": Line(xy=np.array([[1, 1], [3, 8], [9, 5.0]]), colour="#000000", width=3),
    "dashes": Line(xy=np.array([[1, 1], [9, 5.0]]), colour="#000000", width=2, dashed=True),
    "polygon": Polygon(corners=np.array([[[1, 1], [8, 2], [3, 7.0]]]), colour="#00000080"),
    **{s: dots([[2, 7], [8, 1]], 24, shape=s) for s in ("disc", "square", "diamond")},
    "text": Text(text="Flow m3/h", x=3, y=6, colour="#000000", size=20, align="left"),
    "turned": Text(text="Flow m3/h", x=3, y=6, colour="#000000", size=20, upright=False),
}


@pytest.mark.parametrize("name", MARKS)
def test_both_painters_put_a_mark_in_the_same_place(qapp, as_array, name):
    def frame(*marks):
        return Frame(panels=(Panel(x=Axis(low=0, high=10), y=Axis(low=0, high=10), marks=marks),))

    marked, blank = both(frame(MARKS[name]), as_array), both(frame(), as_array)
    live, file = (
        ink(with_it) - ink(without) for with_it, without in zip(marked[:2], blank[:2], strict=True)
    )
    lettered = isinstance(MARKS[name], Text)  # The two need not have the same font.
    assert live.sum() > 100
    assert live.sum() == pytest.approx(file.sum(), rel=0.35 if lettered else 0.04)
    centres = [ndimage.center_of_mass(cover) for cover in (live, file)]
    assert centres[0] == pytest.approx(centres[1], abs=6 if lettered else 1)


def test_a_transparent_pixels_colour_leaves_no_fringe(qapp, as_array):
    rgba = np.zeros((4, 4, 4), np.uint8)
    rgba[1:3, 1:3] = [*RED, 200]
    axis, mark = Axis(low=0, high=10), Image(rgba=rgba, extent=(0, 10, 0, 10))
    *pictures, sheet = both(Frame(panels=(Panel(x=axis, y=axis, marks=(mark,)),)), as_array)
    box = sheet.plots[0].box
    for pixels in pictures:
        line = pixels[int(box.top + box.height * 0.45), int(box.left) + 4 : int(box.right) - 4]
        assert line[:, 0].min() >= 253
        assert (line[:, 1].min(), line[:, 1].max()) == pytest.approx((55, 255), abs=3)


@pytest.mark.parametrize("view", ["profiles", "slice", "matrix", "search", "network", "ranking"])
def test_both_painters_draw_the_same_view(qapp, as_array, session, view):
    frame = session.frame(session.state(view))
    live, file, sheet = both(frame, as_array)
    assert sheet.plots
    inside = np.zeros(live.shape[:2], bool)
    for box in (plot.box for plot in sheet.plots):
        inside[int(box.top) + 2 : int(box.bottom) - 2, int(box.left) + 2 : int(box.right) - 2] = (
            True
        )

    def differing(a, b):
        gap = ndimage.uniform_filter((a - b).astype(float), (3, 3, 1))
        return (np.abs(gap).max(axis=2) > 48)[inside].mean()

    assert differing(live, file) < 0.01
    assert differing(live, file) < differing(np.roll(live, 3, axis=(0, 1)), file) / 4


def test_letters_of_any_script_have_a_width(qapp):
    assert 0 < measure("水", 12, False) < measure("水水 → x", 12, False)
