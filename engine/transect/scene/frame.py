"""A finished picture, of no particular size. It replays with no plugin installed."""

from typing import Any, Literal

from transect.records import Array, Record
from transect.scene.marks import Mark


class Axis(Record):
    """A span in the table's units."""

    low: float
    high: float
    label: str = ""
    key: str | None = None
    """Its entry in `ViewState.zoom`, or None where it cannot be zoomed."""
    levels: tuple[str, ...] = ()
    """Names for the places 0, 1, 2..."""
    whole: bool = False
    time: bool = False
    ticks: bool = True


class Key(Record):
    """An entry of the legend."""

    label: str
    colour: str
    glyph: Literal["line", "dashed", "patch", "disc", "square", "diamond"] = "patch"


class ColourBar(Record):
    """What the colours of a panel stand for."""

    axis: Axis
    rgba: Array
    """(steps, 4) uint8, from `axis.low` to `axis.high`."""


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


class Panel(Record):
    """A pair of axes with marks, in a cell of the frame's grid."""

    row: int = 0
    column: int = 0
    rows: int = 1
    columns: int = 1
    title: str = ""
    x: Axis
    y: Axis
    marks: tuple[Mark, ...] = ()
    """From back to front."""
    click: Change | None = None
    drag: Drag | None = None


class Frame(Record):
    """Panels with a heading and one legend."""

    title: str = ""
    subtitle: str = ""
    """Such as the values at which the other inputs are held."""
    panels: tuple[Panel, ...] = ()
    keys: tuple[Key, ...] = ()
    bar: ColourBar | None = None
    message: str = ""
    """Shown in place of panels, where a view lacks what it needs."""
    failed_layers: dict[str, str] = {}
    """The error of each layer that raised one, by name."""
