import numpy as np
import pytest
from pydantic import ValidationError

from transect.scene import Axis, ColourBar, Image, Line, Panel, Points, Polygon, Text, class_colour

UNIT = Axis(low=0, high=1)
BOX = (0, 1, 0, 1)


def test_one_colour_and_size_do_for_all_points():
    points = Points(xy=[(0, 1), (2, 3)], rgba="#f80", size=6)
    assert points.rgba.tolist() == [[255, 136, 0, 255]] * 2
    assert points.size.tolist() == [6, 6]


def test_colours_come_as_hex_floats_or_bytes():
    for given in (["#ff0000", "#0000ff"], [[1.0, 0, 0], [0, 0, 1.0]], [[255, 0, 0], [0, 0, 255]]):
        points = Points(xy=np.zeros((2, 2)), rgba=given, size=[1, 2])
        assert points.rgba.tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]


def test_a_point_with_no_place_is_left_out_with_its_size_and_row():
    points = Points(xy=[(0, np.inf), (1, 1)], rgba="#000", size=[3, 4], rows=[7, 8])
    assert (points.xy.tolist(), points.size.tolist(), points.rows.tolist()) == ([[1, 1]], [4], [8])


def test_text_is_one_line_and_otherwise_as_typed():
    assert Text(text="$x_1$\n<b>\0", x=0, y=0, colour="#000").text == "$x_1$ <b> "


@pytest.mark.parametrize(
    ("kind", "fields", "words"),
    [
        (Line, {"xy": np.zeros((2, 5)), "colour": "#000"}, r"shape \(points, 2\)"),
        (Line, {"xy": [["a", "b"]], "colour": "#000"}, "needs numbers"),
        (Line, {"xy": [(0, 0)], "colour": "red"}, "#rrggbb"),
        (Line, {"xy": [(0, 0)], "colour": "#000", "width": 1e9}, "less than"),
        (Polygon, {"corners": [(0, 0), (1, 1)], "colour": "#000"}, "3 corners"),
        (Points, {"xy": np.zeros((3, 2)), "rgba": "#000", "size": [1, 2]}, "one value or 3"),
        (Points, {"xy": [(0, 0)], "rgba": "#000", "size": np.nan}, "size must be"),
        (Points, {"xy": [(0, 0)], "rgba": "#000", "size": 1, "rows": [1, 2]}, "rows needs"),
        (Image, {"rgba": np.zeros((4, 4)), "extent": BOX}, "rows, columns, 4"),
        (Image, {"rgba": np.zeros((0, 4, 4)), "extent": BOX}, "rows, columns, 4"),
        (Image, {"rgba": np.zeros((2, 2, 4)), "extent": (0, 0, 0, 1)}, "width and height"),
        (Text, {"text": "a", "x": np.nan, "y": 0, "colour": "#000"}, "finite"),
        (Axis, {"low": 1, "high": 1}, "low < high"),
        (Axis, {"low": -1e308, "high": 1e308}, "low < high"),
        (Panel, {"x": UNIT, "y": UNIT, "row": 10**9}, "less than"),
        (ColourBar, {"axis": UNIT, "rgba": np.zeros((0, 4))}, "steps"),
    ],
)
def test_a_malformed_part_is_refused_with_the_reason(kind, fields, words):
    with pytest.raises(ValidationError, match=words):
        kind(**fields)


def test_a_colour_bar_holds_its_ends_and_leaves_nan_clear():
    bar = ColourBar(axis=Axis(low=1e12, high=1e12 + 3), rgba=["#100000", "#200000", "#300000"])
    values = 1e12 + np.array([-np.inf, 0.5, 1.5, 2.5, 99, np.nan])
    assert bar.colours(values)[:, 0].tolist() == [16, 16, 32, 48, 48, 0]
    assert bar.colours(values)[:, 3].tolist() == [255] * 5 + [0]


def test_every_class_has_its_own_colour():
    assert len({class_colour(i) for i in range(60)}) == 60
