"""The five things that a painter can draw. Places are in the units of the panel's axes.

A colour is "#rrggbb" or "#rrggbbaa". Sizes and widths are in logical pixels.
"""

from typing import Annotated, Literal

from pydantic import Field

from transect.records import Array, Record


class Image(Record):
    """A grid of colours, stretched over a rectangle."""

    type: Literal["image"] = "image"
    rgba: Array
    """(rows, columns, 4) uint8. Row 0 lies at `bottom`, and column 0 at `left`."""
    extent: tuple[float, float, float, float]
    """left, right, bottom, top: the outer edges of the pixels."""
    smooth: bool = True


class Line(Record):
    """Joined points. A row of NaN lifts the pen, so one mark can hold many curves."""

    type: Literal["line"] = "line"
    xy: Array
    """(points, 2)"""
    colour: str
    width: float = 1.0
    dashed: bool = False


class Polygon(Record):
    """Filled convex shapes with the same number of corners. A band is a run of quadrilaterals."""

    type: Literal["polygon"] = "polygon"
    corners: Array
    """(shapes, corners, 2)"""
    colour: str


class Points(Record):
    """Markers."""

    type: Literal["points"] = "points"
    xy: Array
    """(points, 2)"""
    rgba: Array
    """(points, 4) uint8"""
    size: Array
    """(points,): diameters."""
    shape: Literal["disc", "square", "diamond"] = "disc"
    edge: str | None = None


class Text(Record):
    """One line, shown exactly as typed."""

    type: Literal["text"] = "text"
    text: str
    x: float
    y: float
    colour: str
    size: float = 12.0
    """The font's em, in pixels."""
    align: Literal["left", "centre", "right"] = "centre"
    """Which point of the text, along its own direction, lies at (x, y), at half its height."""
    upright: bool = True
    """False turns it a quarter turn, to read from bottom to top."""
    bold: bool = False


Mark = Annotated[Image | Line | Polygon | Points | Text, Field(discriminator="type")]
