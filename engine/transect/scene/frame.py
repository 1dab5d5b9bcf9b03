"""A finished picture, of no particular size. It replays with no plugin installed."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from transect.records import Array, Record
from transect.scene import colours
from transect.scene.marks import Colour, Finite, Mark, OneLine

LARGEST_GRID = 256


class Axis(Record):
    """A span in the table's units."""

    low: Finite
    high: Finite
    label: OneLine = ""
    reading: OneLine = ""
    """The present value, shown after the label of an x axis."""
    key: str | None = None
    """Its entry in `ViewState.zoom`, or None where it cannot be zoomed."""
    limits: tuple[Finite, Finite] | None = None
    """The span before any zoom."""
    input: str | None = None
    """The name of the input that it shows."""
    levels: tuple[OneLine, ...] = ()
    """Names for the places 0, 1, 2..."""
    whole: bool = False
    time: bool = False
    ticks: bool = True

    @model_validator(mode="after")
    def _rises(self) -> Self:
        for low, high in ((self.low, self.high), self.limits or (0, 1)):
            if not 1e-300 < high - low < math.inf:
                raise ValueError(f"an axis needs low < high, but runs from {low} to {high}")
        return self

    @classmethod
    def around(cls, values: Any, margin: float = 0.05, **fields: Any) -> Self:
        """An axis that holds every finite value, with a share of their span to spare."""
        known = np.asarray(values, float)
        known = known[np.isfinite(known)]
        low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
        spare = (high - low) * margin if high > low else abs(low) / 10 or 1.0
        return cls(low=low - spare, high=high + spare, **fields)

    @property
    def span(self) -> float:
        return self.high - self.low

    def at(self, share: float) -> float:
        """The value a share of the way along."""
        return self.low + share * self.span


class Key(Record):
    """An entry of the legend."""

    label: OneLine
    colour: Colour
    glyph: Literal["line", "dashed", "patch", "disc", "square", "diamond"] = "patch"


class ColourBar(Record):
    """What the colours of a panel stand for."""

    axis: Axis
    rgba: Array
    """(steps, 4) uint8, from `axis.low` to `axis.high`."""

    @field_validator("rgba", mode="before")
    @classmethod
    def _steps(cls, value: Any) -> Array:
        steps = colours.rgba(value)
        if steps.ndim != 2 or not 1 <= len(steps) <= 1024:
            raise ValueError(f"needs shape (steps, 4) with 1 to 1024 steps, not {steps.shape}")
        return np.ascontiguousarray(steps)

    def colours(self, values: Any) -> Array:
        """(..., 4) uint8 for values (...). Past either end the colour stays. NaN is clear."""
        from transect.scene.shading import shade

        return shade(np.asarray(values), self.axis.low, self.axis.high, self.rgba)


class Drawing(Record):
    """What a layer gives: marks, and what explains them."""

    marks: tuple[Mark, ...] = ()
    keys: tuple[Key, ...] = ()
    bar: ColourBar | None = None


class Change(Record):
    """What a click sets in the view state."""

    fields: dict[str, Any]


class Drag(Record):
    """The inputs that a press or a drag sets, from the pointer's place on each axis."""

    x: str | None = None
    y: str | None = None


class Area(Record):
    """A part of a panel with its own hover text, and perhaps its own click."""

    extent: tuple[Finite, Finite, Finite, Finite]
    """left, right, bottom, top"""
    tip: str
    click: Change | None = None


class Panel(Record):
    """A pair of axes with marks, in a cell of the frame's grid."""

    row: Annotated[int, Field(ge=0, lt=LARGEST_GRID)] = 0
    column: Annotated[int, Field(ge=0, lt=LARGEST_GRID)] = 0
    rows: Annotated[int, Field(ge=1, le=LARGEST_GRID)] = 1
    columns: Annotated[int, Field(ge=1, le=LARGEST_GRID)] = 1
    title: OneLine = ""
    x: Axis
    y: Axis
    marks: tuple[Mark, ...] = ()
    """From back to front."""
    grid: Literal["", "x", "y", "xy"] = ""
    """The axes whose ticks run across the panel, behind the marks."""
    border: bool = True
    live: bool = False
    """Whether it is a slice through `ViewState.at`, so that hovering can give the response."""
    click: Change | None = None
    drag: Drag | None = None
    areas: tuple[Area, ...] = ()


class Frame(Record):
    """Panels with a heading and one legend."""

    title: OneLine = ""
    subtitle: OneLine = ""
    """Such as the values at which the other inputs are held."""
    panels: tuple[Panel, ...] = ()
    flow: bool = False
    """Whether the panels share one y axis and fill rows to suit the sheet, whatever their cells."""
    keys: tuple[Key, ...] = ()
    bar: ColourBar | None = None
    bar_row: int | None = None
    """The one row of the grid that the colour bar stands beside. By default, all."""
    notes: tuple[OneLine, ...] = ()
    """Small print under the legend: what is left out, and why."""
    message: OneLine = ""
    """Shown in place of panels, where a view lacks what it needs."""
    dark: bool = False
    """Whether its marks are coloured for a dark background."""
    components: tuple[str, ...] = ()
    """The view and the layers that drew it."""
    layers: tuple[str, ...] = ()
    """The layers that drew on it or are switched off, from back to front."""
    failed_layers: dict[str, str] = {}
    """The error of each layer that raised one, by name."""
