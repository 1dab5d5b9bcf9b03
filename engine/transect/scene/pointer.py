"""What the pointer does, as pure functions of a picture and a pixel.

A pixel is (x, y) in the sheet's logical pixels. A function that changes the state gives None where
it has nothing to do. Only `hover` calls the model.
"""

from typing import Literal, NamedTuple

import numpy as np

from transect.scene.frame import Area, Axis, Frame, Panel
from transect.scene.marks import Points
from transect.scene.rulers import along
from transect.scene.scene import Scene
from transect.scene.sheet import Box, Sheet
from transect.scene.state import ViewState
from transect.scene.ticks import describe
from transect.table.columns import Column
from transect.table.formats import chance

Pixel = tuple[float, float]

_ZOOM_STEP = 0.8
_DEEPEST_ZOOM = 1e-4
_SLACK = 1.5  # pixels round a spot that still count as on it
_LISTED = 8


class Hit(NamedTuple):
    """A place in a panel."""

    panel: Panel
    box: Box
    x: float
    y: float


def locate(frame: Frame, sheet: Sheet, pixel: Pixel) -> Hit | None:
    """The panel under a pixel, and the place there in its own units."""
    for panel, plot in zip(frame.panels, sheet.plots, strict=True):
        box = plot.box
        if box.left <= pixel[0] <= box.right and box.top <= pixel[1] <= box.bottom:
            return _hit(panel, box, pixel)
    return None


def cursor(frame: Frame, sheet: Sheet, pixel: Pixel) -> Literal["spot", "click", "drag", "none"]:
    """What a press at a pixel would act on, to choose the pointer's shape."""
    if not (hit := locate(frame, sheet, pixel)):
        return "none"
    area = _area(hit)
    if hit.panel.click or (area and area.click):
        return "click"
    if _spot(hit) is not None:
        return "spot"
    return "drag" if hit.panel.drag else "none"


def hover(scene: Scene, state: ViewState, frame: Frame, sheet: Sheet, pixel: Pixel) -> str | None:
    """Lines of plain text on what lies under a pixel. It may ask the model for one point."""
    if not (hit := locate(frame, sheet, pixel)):
        return None
    if area := _area(hit):
        return area.tip
    axes = ((hit.panel.x, hit.x), (hit.panel.y, hit.y))
    if (row := _spot(hit)) is not None:
        return _row_text(scene, row, [axis.input for axis, _ in axes if axis.input])
    if not hit.panel.live:
        named = [f"{axis.label}: {describe(axis, value)}" for axis, value in axes if axis.label]
        return "\n".join(named) or None
    moved = _moved(scene, {axis.input: (axis, value) for axis, value in axes if axis.input})
    lines = [_cell_text(_column(scene, name), value) for name, value in moved.items()]
    return "\n".join(lines + _response_text(scene, state.at | moved))


def click(
    scene: Scene, state: ViewState, frame: Frame, sheet: Sheet, pixel: Pixel
) -> ViewState | None:
    """A press and release in one place: follow a link, go to a spot's row, or move the cursor."""
    if not (hit := locate(frame, sheet, pixel)):
        return None
    area = _area(hit)
    if change := (area and area.click) or hit.panel.click:
        return state.replace(**change.fields)
    if (row := _spot(hit)) is not None:
        return state.replace(at=scene.place(scene.rows.row(row)[0]), finding=None)
    return drag(scene, state, frame, sheet, pixel, pixel)


def drag(
    scene: Scene, state: ViewState, frame: Frame, sheet: Sheet, start: Pixel, pixel: Pixel
) -> ViewState | None:
    """Set the inputs of the panel pressed at `start`, even once the pointer has left it."""
    pressed = locate(frame, sheet, start)
    if not pressed or not pressed.panel.drag:
        return None
    panel, hit = pressed.panel, _hit(pressed.panel, pressed.box, pixel)
    wanted = ((pressed.panel.drag.x, panel.x, hit.x), (pressed.panel.drag.y, panel.y, hit.y))
    moved = _moved(scene, {name: (axis, value) for name, axis, value in wanted if name})
    return state.replace(at=state.at | moved)


def wheel(
    state: ViewState, frame: Frame, sheet: Sheet, pixel: Pixel, steps: float
) -> ViewState | None:
    """Zoom in by some notches, or out by negative ones. The place under the pixel stays put."""
    if not (hit := locate(frame, sheet, pixel)):
        return None
    zoom = dict(state.zoom)
    for axis, value in ((hit.panel.x, hit.x), (hit.panel.y, hit.y)):
        # The state may be ahead of the frame on screen, when notches come faster than frames.
        low, high = zoom.get(axis.key or "", axis.limits or (axis.low, axis.high))
        share = (value - axis.low) / axis.span
        whole = axis.limits[1] - axis.limits[0] if axis.limits else axis.span
        least = max(whole * _DEEPEST_ZOOM, 2 if axis.whole else 0, abs(value) * 1e-12)
        span = max((high - low) * _ZOOM_STEP**steps, least)
        _show(zoom, axis, low + share * (high - low - span), span)
    return state.replace(zoom=zoom) if zoom != state.zoom else None


def pan(
    state: ViewState, frame: Frame, sheet: Sheet, start: Pixel, pixel: Pixel
) -> ViewState | None:
    """Slide a zoomed panel. `frame` and `sheet` are those shown when the drag began at `start`."""
    if not (pressed := locate(frame, sheet, start)):
        return None
    hit, zoom = _hit(pressed.panel, pressed.box, pixel), dict(state.zoom)
    for axis, shift in ((hit.panel.x, pressed.x - hit.x), (hit.panel.y, pressed.y - hit.y)):
        _show(zoom, axis, axis.low + shift, axis.span)
    return state.replace(zoom=zoom) if zoom != state.zoom else None


def _show(zoom: dict[str, tuple[float, float]], axis: Axis, low: float, span: float) -> None:
    """Enter a span for an axis, moved to lie inside its limits."""
    if axis.key is None:
        return
    least, most = axis.limits or (axis.low, axis.high)
    if span >= (most - least) * (1 - 1e-9):
        zoom.pop(axis.key, None)
    else:
        low = min(max(low, least), most - span)
        zoom[axis.key] = (low, low + span)


def _hit(panel: Panel, box: Box, pixel: Pixel) -> Hit:
    x = panel.x.at((pixel[0] - box.left) / box.width)
    return Hit(panel, box, x, panel.y.at((box.bottom - pixel[1]) / box.height))


def _area(hit: Hit) -> Area | None:
    for area in reversed(hit.panel.areas):
        left, right, bottom, top = area.extent
        if left <= hit.x <= right and bottom <= hit.y <= top:
            return area
    return None


def _spot(hit: Hit) -> int | None:
    """The row of the nearest spot that covers the place. Of equals, the one on top."""
    panel, box = hit.panel, hit.box
    for mark in reversed(panel.marks):
        if isinstance(mark, Points) and mark.rows is not None and len(mark.rows):
            across = along(panel.x, mark.xy[:, 0], 0, box.width) - along(
                panel.x, hit.x, 0, box.width
            )
            up = along(panel.y, mark.xy[:, 1], 0, box.height) - along(panel.y, hit.y, 0, box.height)
            distance = np.hypot(across, up)
            distance[(distance > mark.size / 2 + _SLACK) | (mark.rgba[:, 3] == 0)] = np.inf
            if np.isfinite(distance.min()):
                return int(mark.rows[::-1][distance[::-1].argmin()])
    return None


def _column(scene: Scene, name: str) -> Column:
    return scene.fitted.inputs[scene.names.index(name)]


def _moved(scene: Scene, places: dict[str, tuple[Axis, float]]) -> dict[str, float]:
    """For each input, the nearest value that it can take inside the panel."""
    moved = {}
    for name, (axis, value) in places.items():
        column = _column(scene, name)
        value = min(max(min(max(value, axis.low), axis.high), column.low), column.high)
        moved[name] = float(round(value)) if column.discrete else value
    return moved


def _cell_text(column: Column, value: float) -> str:
    words = "missing" if np.isnan(value) else f"{column.format(value)} {column.unit}"
    return f"{column.name}: {words}".rstrip()


def _row_text(scene: Scene, row: int, first: list[str]) -> str:
    values, target, line = scene.rows.row(row)
    order = list(dict.fromkeys([*map(scene.names.index, first), *scene.ranked]))
    cells = [_cell_text(scene.fitted.inputs[i], values[i]) for i in order[:_LISTED]]
    more = [f"and {len(order) - _LISTED} more inputs"] if len(order) > _LISTED else []
    kind = "Test row" if row >= scene.rows.training else "Row"
    return "\n".join([f"{kind} {line}", _cell_text(scene.fitted.target, target), *cells, *more])


def _response_text(scene: Scene, at: dict[str, float]) -> list[str]:
    target = scene.fitted.target
    answer = {
        name: values[0] for name, values in scene.fitted.predict(scene.point(at)[None]).items()
    }
    mean, spread = answer["mean"], answer["spread"]
    if not np.isfinite(mean).all():
        return ["The model gives no answer here"]
    if target.levels:
        likeliest = np.argsort(-mean, kind="stable")[:3]
        lines = [f"{target.levels[i]}: {chance(mean[i])}" for i in likeliest]
        within = f"{spread:.0%}"
    else:
        lines = [_cell_text(target, mean[0])]
        if np.isfinite(answer["low"]):
            low, high = (target.format(answer[end]) for end in ("low", "high"))
            lines.append(f"90% interval: {low} to {high}")
        within = target.format_change(spread) if np.isfinite(spread) else ""
    if np.isfinite(spread):
        lines.append(f"Members within {within}")
    return lines if answer["on_data"] else [*lines, "No data near here"]
