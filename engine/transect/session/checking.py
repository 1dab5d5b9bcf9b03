"""Recomputing the timeline's steps, and comparing them with their stored frames."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from transect.errors import TransectError
from transect.plugin.components import Layer
from transect.scene.frame import Frame, Panel
from transect.scene.state import LayerState
from transect.session.session import Session
from transect.session.timeline import Step

PLACE = 1e-3
"""Of an axis: how far a mark may move, about a pixel."""
SHADES = 2
"""Of 255: how far a colour may change."""
STRAY_PIXELS = 0.002
"""The share of an image that may change more, since rounding can flip a pixel at a sharp edge."""


def check_steps(session: Session) -> Iterator[str | None]:
    """For each step, None if it is the same again, or else what is wrong."""
    for step in session.timeline:
        try:
            frame = recompute(session, step)
        except TransectError as error:
            yield f"cannot be recomputed. {error}"
        else:
            difference = _frame_difference(step.frame, frame)
            yield difference and f"differs in {difference}."


def recompute(session: Session, step: Step) -> Frame:
    """A step's frame from the model, with the search and the layers that it was drawn with."""
    scene = session.scene(step.state.target)
    if absent := [name for name in step.frame.components if name not in session.registry]:
        raise TransectError(f"It needs {', '.join(absent)}, which no loaded plugin offers.")
    # A layer that was installed after the step was recorded is no part of it.
    later = {each.name for each in session.registry.all(Layer)} - set(step.frame.components)
    hidden = {name: LayerState(visible=False) for name in later}
    search = session.analysis(step.state.target).searches[step.search]
    scene = scene.with_search(search)
    return scene.frame(step.state.replace(layers=step.state.layers | hidden), dark=step.frame.dark)


def _frame_difference(stored: Frame, new: Frame) -> str | None:
    if (stored.title, stored.subtitle, stored.message) != (new.title, new.subtitle, new.message):
        return "its heading"
    if len(stored.panels) != len(new.panels):
        return "its number of panels"
    for number, (a, b) in enumerate(zip(stored.panels, new.panels, strict=True), 1):
        if not _same_panel(a, b):
            return f"panel {number}" + (f" ({a.x.label})" if a.x.label else "")
    return None


def _same_panel(a: Panel, b: Panel) -> bool:
    slack = PLACE * np.abs([a.x.high - a.x.low, a.y.high - a.y.low])
    ends = [np.array([[p.x.low, p.y.low], [p.x.high, p.y.high]]) for p in (a, b)]
    if len(a.marks) != len(b.marks) or not _same_field("xy", ends[0], ends[1], slack):
        return False
    return all(
        one.type == other.type
        and all(_same_field(name, value, getattr(other, name), slack) for name, value in one)
        for one, other in zip(a.marks, b.marks, strict=True)
    )


def _same_field(name: str, a: Any, b: Any, slack: np.ndarray) -> bool:
    if not isinstance(a, np.ndarray | float | tuple):
        return a == b
    if np.shape(a) != np.shape(b):
        return False
    if name == "rgba":
        stray = np.abs(np.subtract(a, b, dtype=int)) > SHADES
        return stray.sum() <= STRAY_PIXELS * stray.size
    allowed = {
        "xy": slack,
        "corners": slack,
        "x": slack[0],
        "y": slack[1],
        "extent": slack.repeat(2),
    }
    return bool(np.isclose(a, b, rtol=0, atol=allowed.get(name, 0.05), equal_nan=True).all())
