"""The five things that a painter can draw. Places are in the units of the panel's axes.

A colour is "#rrggbb" or "#rrggbbaa". Sizes and widths are in logical pixels. Lists do for arrays.
Whatever passes the validators is safe to paint, even when it comes from a damaged file.
"""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from transect.records import Array, Record
from transect.scene import colours

LARGEST_SIZE = 200
LARGEST_IMAGE = 4096
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")

Colour = Annotated[str, BeforeValidator(colours.hex_colour)]
Finite = Annotated[float, Field(allow_inf_nan=False)]
Size = Annotated[float, Field(gt=0, le=LARGEST_SIZE)]
OneLine = Annotated[str, AfterValidator(lambda text: _CONTROL.sub(" ", text))]
Shape = Literal["disc", "square", "diamond"]


def _places(value: Any, *axes: str) -> Array:
    """A float array of shape (*axes, 2), with NaN for whatever is not finite."""
    array = np.asarray(value)
    if array.size == 0:
        return np.empty((0, 3, 2) if len(axes) == 2 else (0, 2))
    if array.dtype.kind not in "biuf" or array.ndim != len(axes) + 1 or array.shape[-1] != 2:
        raise ValueError(
            f"needs numbers of shape ({', '.join(axes)}, 2), but has {array.dtype} {array.shape}"
        )
    if array.dtype != np.float32:
        array = array.astype(float, copy=False)
    endless = np.isinf(array)
    return np.where(endless, np.nan, array) if endless.any() else array


def _one_each(what: str, values: Array, shape: tuple[int, ...]) -> Array:
    if values.shape == shape:
        return values
    if values.shape != shape[1:]:
        raise ValueError(
            f"{what} needs one value or {shape[0]}, one to a point, but has shape {values.shape}"
        )
    return np.broadcast_to(values, shape).copy()


class Image(Record):
    """A grid of colours, stretched over a rectangle."""

    type: Literal["image"] = "image"
    rgba: Array
    """(rows, columns, 4) uint8. Row 0 lies at `bottom`, and column 0 at `left`."""
    extent: tuple[Finite, Finite, Finite, Finite]
    """left, right, bottom, top: the outer edges of the pixels."""
    smooth: bool = True

    @field_validator("rgba", mode="before")
    @classmethod
    def _pixels(cls, value: Any) -> Array:
        pixels = colours.rgba(value)
        if pixels.ndim != 3 or not pixels.size or max(pixels.shape) > LARGEST_IMAGE:
            raise ValueError(
                f"needs shape (rows, columns, 4), 1 to {LARGEST_IMAGE} a side, not {pixels.shape}"
            )
        return pixels

    @field_validator("extent")
    @classmethod
    def _has_area(cls, extent: tuple[float, ...]) -> tuple[float, ...]:
        if extent[0] == extent[1] or extent[2] == extent[3]:
            raise ValueError("needs (left, right, bottom, top) with some width and height")
        return extent


class Line(Record):
    """Joined points. A row of NaN lifts the pen, so one mark can hold many curves."""

    type: Literal["line"] = "line"
    xy: Array
    """(points, 2)"""
    colour: Colour
    width: Size = 1.0
    dashed: bool = False

    if TYPE_CHECKING:

        def __init__(
            self, *, xy: ArrayLike, colour: str, width: float = 1.0, dashed: bool = False
        ) -> None: ...

    @field_validator("xy", mode="before")
    @classmethod
    def _path(cls, value: Any) -> Array:
        return _places(value, "points")


class Polygon(Record):
    """Filled convex shapes with the same number of corners. A band is a run of quadrilaterals."""

    type: Literal["polygon"] = "polygon"
    corners: Array
    """(shapes, corners, 2), or (corners, 2) for one. A shape with a NaN is left out."""
    colour: Colour

    @field_validator("corners", mode="before")
    @classmethod
    def _shapes(cls, value: Any) -> Array:
        corners = _places([value] if np.ndim(value) == 2 else value, "shapes", "corners")
        if corners.shape[1] < 3:
            raise ValueError("a shape needs at least 3 corners")
        missing = np.isnan(corners)
        return corners[~missing.any(axis=(1, 2))] if missing.any() else corners


class Points(Record):
    """Markers. One colour or size does for all. A point with a NaN is left out."""

    type: Literal["points"] = "points"
    xy: Array
    """(points, 2)"""
    rgba: Array
    """(points, 4) uint8"""
    size: Array
    """(points,): diameters."""
    shape: Shape = "disc"
    edge: Colour | None = None
    rows: Array | None = None
    """(points,): `Spots.rows`. With it, hovering names the row, and a click moves to it."""

    if TYPE_CHECKING:

        def __init__(
            self,
            *,
            xy: ArrayLike,
            rgba: ArrayLike,
            size: ArrayLike,
            shape: Shape = "disc",
            edge: str | None = None,
            rows: ArrayLike | None = None,
        ) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _lined_up(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not {"xy", "rgba", "size"} <= given.keys():
            return given
        xy = _places(given["xy"], "points")
        count = len(xy)
        size = np.asarray(given["size"], np.float32)
        if size.size and not 0 <= size.min() <= size.max() <= LARGEST_SIZE:
            raise ValueError(f"size must be from 0 to {LARGEST_SIZE} pixels")
        arrays = {
            "xy": xy,
            "rgba": _one_each("rgba", colours.rgba(given["rgba"]), (count, 4)),
            "size": _one_each("size", size, (count,)),
        }
        if given.get("rows") is not None:
            arrays["rows"] = _one_each("rows", np.asarray(given["rows"], np.int32), (count,))
        missing = np.isnan(xy)
        if missing.any():
            arrays = {name: array[~missing.any(axis=1)] for name, array in arrays.items()}
        return given | arrays


class Text(Record):
    """One line, shown exactly as typed."""

    type: Literal["text"] = "text"
    text: OneLine
    x: Finite
    y: Finite
    colour: Colour
    size: Size = 12.0
    """The font's em, in pixels."""
    align: Literal["left", "centre", "right"] = "centre"
    """Which point of the text, along its own direction, lies at (x, y), at half its height."""
    upright: bool = True
    """False turns it a quarter turn, to read from bottom to top."""
    bold: bool = False


Mark = Annotated[Image | Line | Polygon | Points | Text, Field(discriminator="type")]


def segments(x0: Any, y0: Any, x1: Any, y1: Any) -> Array:
    """`Line.xy` for separate strokes from (x0, y0) to (x1, y1): numbers, or arrays of them."""
    ends = np.broadcast_arrays(x0, y0, x1, y1, np.nan, np.nan)
    return np.stack(ends, axis=-1).reshape(-1, 2)


def rectangles(left: Any, right: Any, bottom: Any, top: Any) -> Array:
    """`Polygon.corners` for upright rectangles: numbers, or arrays of them."""
    corners = np.broadcast_arrays(left, bottom, right, bottom, right, top, left, top)
    return np.stack(corners, axis=-1).reshape(-1, 4, 2)


def faded(mark: Mark, opacity: float) -> Mark:
    """The mark with its opacity multiplied."""
    if not isinstance(mark, Image | Points):
        return mark.model_copy(update={"colour": colours.translucent(mark.colour, opacity)})
    changes: dict[str, Any] = {"rgba": (mark.rgba * [1, 1, 1, opacity]).astype(np.uint8)}
    if isinstance(mark, Points) and mark.edge:
        changes["edge"] = colours.translucent(mark.edge, opacity)
    return mark.model_copy(update=changes)


def single_precision(mark: Mark) -> Mark:
    """The mark with its places as float32, which halves it in a session file."""
    if isinstance(mark, Image | Text):
        return mark
    name = "corners" if isinstance(mark, Polygon) else "xy"
    largest = np.finfo(np.float32).max
    places = np.minimum(np.maximum(getattr(mark, name), -largest), largest)
    return mark.model_copy(update={name: places.astype(np.float32)})
