"""The one value that says what is on screen."""

from typing import Any

from pydantic import Field

from transect.records import Record


class LayerState(Record):
    """What the user changed about a layer."""

    visible: bool = True
    opacity: float = Field(default=1.0, ge=0, le=1)
    options: dict[str, Any] = {}


class ViewState(Record):
    """Widgets, undo, the timeline, the command line and the session file all use this."""

    view: str
    target: str
    x: str
    y: str | None
    """The inputs on a slice's axes. A table with one input has no y."""
    at: dict[str, float]
    """A value for every input, in the table's units, a level as its index."""
    finding: int | None = None
    """The finding to point out, as an index into the target's findings."""
    options: dict[str, dict[str, Any]] = {}
    """By view: the options that the user changed."""
    layers: dict[str, LayerState] = {}
    """By layer. One that is absent has its defaults."""
    zoom: dict[str, tuple[float, float]] = {}
    """By `Axis.key`: the span shown. One that is absent shows its whole span."""
