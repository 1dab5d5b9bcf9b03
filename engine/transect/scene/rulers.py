"""The ticks and labels beside a panel, and the room that they need."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from transect.records import Array
from transect.scene.frame import Axis
from transect.scene.lettering import Pen, text
from transect.scene.marks import Text, segments
from transect.scene.sheet import Box
from transect.scene.ticks import Tick, describe, round_ticks

_TICK = 4
_GAP = 3
_LEAST_ROOM = (44, 30)  # pixels along x and y, below which an axis has no tick labels
_READING = 2.5  # ems set aside for a reading


class Ruler(NamedTuple):
    """An axis worked out for one length."""

    axis: Axis
    ticks: list[Tick]
    """With their labels cut to fit. Under an x axis, a label may have two lines."""
    ticks_depth: float
    """0 where the ticks are not shown."""
    depth: float
    """The room that it needs beside the panel."""
    turned: bool = False
    """Whether the tick labels of an x axis stand on end, or the label of a y axis lies flat."""


def x_ruler(axis: Axis, length: float, deepest: float, pen: Pen) -> Ruler:
    if axis.levels:
        found, turned = _level_ticks(axis, length, deepest, pen)
    else:
        found, turned = _number_ticks(axis, length, pen), False
    lines = max((tick.label.count("\n") for tick in found), default=0)
    depth = _widest(found, pen) if turned else pen.small + lines * (pen.small + 2)
    shown = axis.ticks and found and length >= _LEAST_ROOM[0]
    depth = _TICK + _GAP + depth if shown else 0
    label = _GAP + pen.line * (2 if _is_stacked(axis, length, pen) else 1) if axis.label else 0
    return Ruler(axis, found, depth, depth + label, turned)


def y_ruler(axis: Axis, length: float, deepest: float, pen: Pen, flat: bool = False) -> Ruler:
    """`flat` is for short panels, whose label lies flat and leaves little room for ticks."""
    widest = min(deepest, pen.size * 4.5) if flat else deepest
    if axis.levels:
        found = round_ticks(axis, int(length / (pen.small * 1.15)))
        found = [Tick(value, pen.fit(label, widest, pen.small)) for value, label in found]
    else:
        most = min(max(int(length / (pen.size * 2.6)), 2), 9)
        choices = (round_ticks(axis, count) for count in range(most, most + 4))
        roomy = [each for each in choices if _least_gap(axis, each) * length >= pen.small * 1.4]
        found = next((each for each in roomy if len(each) >= 3), max(roomy, key=len, default=[]))
    crowded = flat and _widest(found, pen) > widest
    shown = axis.ticks and found and length >= _LEAST_ROOM[1] and not crowded
    depth = _TICK + _GAP + _widest(found, pen) if shown else 0
    flat = flat or len(axis.label) <= 2
    label = pen.width(pen.fit(axis.label, deepest)) + _GAP if flat else pen.line
    return Ruler(axis, found, depth, depth + (label + _GAP if axis.label else 0), flat)


def along(axis: Axis, values: Array | float, start: float, length: float) -> Array:
    """Pixels from values, for an axis that begins at `start` and runs for a signed length."""
    return start + (np.asarray(values, float) - axis.low) / axis.span * length


def draw_x_ticks(
    ruler: Ruler, box: Box, spare: tuple[float, float], pen: Pen
) -> tuple[list[Text], Array]:
    """Labels and strokes under a box. A label may reach `spare` past its left and right."""
    shown = ruler.ticks if ruler.ticks_depth else []
    places = along(ruler.axis, np.array([tick.value for tick in shown]), box.left, box.width)
    top, ink = box.bottom + _TICK + _GAP, pen.theme.muted
    labels = []
    taken, end = box.left - spare[0], box.right + spare[1]
    for tick, x in zip(shown, places.tolist(), strict=True):
        if ruler.turned:
            labels.append(text(tick.label, x, top, ink, pen.small, align="right", upright=False))
            continue
        half = _widest([tick], pen) / 2
        x = min(max(x, box.left - spare[0] + half), end - half)
        if x - half >= taken - 1e-6:
            taken = x + half + 2
            for i, line in enumerate(tick.label.split("\n")):
                labels.append(
                    text(line, x, top + pen.small / 2 + i * (pen.small + 2), ink, pen.small)
                )
    return labels, segments(places, box.bottom, places, box.bottom + _TICK)


def draw_x_label(axis: Axis, box: Box, depth: float, pen: Pen) -> list[Text]:
    """The label, and beside or under it the reading, at the foot of a gutter of that depth."""
    if not axis.label:
        return []
    ink, cursor = pen.theme.ink, pen.theme.cursor
    middle, y, room = box.left + box.width / 2, box.bottom + depth - pen.line / 2, box.width
    if not axis.reading:
        return [text(pen.fit(axis.label, room - 2), middle, y, ink, pen.size)]
    if _is_stacked(axis, box.width, pen):
        return [
            text(pen.fit(axis.label, room), middle, y - pen.line, ink, pen.size),
            text(pen.fit(axis.reading, room, bold=True), middle, y, cursor, pen.size, bold=True),
        ]
    # The label stays put while the reading's width changes.
    width, gap = pen.width(axis.label), pen.size * 0.6
    split = round(middle + (width - _reading_room(axis, pen)) / 2)
    reading = pen.fit(axis.reading, box.right + pen.size / 2 - split - gap / 2, bold=True)
    return [
        text(axis.label, split - gap / 2, y, ink, pen.size, align="right"),
        text(reading, split + gap / 2, y, cursor, pen.size, align="left", bold=True),
    ]


def draw_y(
    ruler: Ruler, box: Box, depth: float, pen: Pen, side: int = -1
) -> tuple[list[Text], Array]:
    """Labels and strokes in a gutter of that depth, to the left (-1) or the right (1) of a box."""
    shown = ruler.ticks if ruler.ticks_depth else []
    places = along(ruler.axis, np.array([tick.value for tick in shown]), box.bottom, -box.height)
    edge, inner, outer = (box.left, "right", "left") if side < 0 else (box.right, "left", "right")
    inset = pen.small * 0.4 if box.height < pen.size * 10 else 0
    heights = places.clip(box.top + inset, box.bottom - inset).tolist()
    labels = [
        text(tick.label, edge + side * (_TICK + _GAP), y, pen.theme.muted, pen.small, align=inner)
        for tick, y in zip(shown, heights, strict=True)
    ]
    middle, name, ink = box.top + box.height / 2, ruler.axis.label, pen.theme.ink
    if name and ruler.turned:
        words = pen.fit(name, ruler.depth - ruler.ticks_depth - 2 * _GAP + 0.01)
        labels.append(text(words, edge + side * depth, middle, ink, pen.size, align=outer))
    elif name:
        x = edge + side * (depth - pen.line / 2)
        labels.append(text(pen.fit(name, box.height + 8), x, middle, ink, pen.size, upright=False))
    return labels, segments(edge, places, edge + side * _TICK, places)


def _reading_room(axis: Axis, pen: Pen) -> float:
    """The width of the widest reading, as far as that can be foreseen."""
    return _foreseen(axis.model_copy(update={"reading": ""}), pen)


@functools.lru_cache(maxsize=256)
def _foreseen(axis: Axis, pen: Pen) -> float:
    if axis.levels:
        return max(pen.width(level, bold=True) for level in axis.levels[:100])
    whole = axis.replace(low=axis.limits[0], high=axis.limits[1]) if axis.limits else axis
    ends = (describe(whole, end).replace(",", "") for end in (whole.low, whole.high))
    return max(pen.size * _READING, *(pen.width(end, bold=True) for end in ends))


def _is_stacked(axis: Axis, length: float, pen: Pen) -> bool:
    """Whether the reading needs a line of its own."""
    if not axis.reading:
        return False
    return pen.width(axis.label) + _reading_room(axis, pen) + pen.size * 0.6 > length


def _widest(found: list[Tick], pen: Pen) -> float:
    lines = (line for tick in found for line in tick.label.split("\n"))
    return max((pen.width(line, pen.small) for line in lines), default=0)


def _least_gap(axis: Axis, found: list[Tick]) -> float:
    """As a share of the axis."""
    return min(((b.value - a.value) / axis.span for a, b in itertools.pairwise(found)), default=1)


def _number_ticks(axis: Axis, length: float, pen: Pen) -> list[Tick]:
    """As many as leave their labels clear of each other. A date goes under its time of day."""
    found: list[Tick] = []
    for most in range(min(max(int(length / (pen.size * 3.8)), 5), 11), 0, -1):
        ticks = [
            Tick(value, "\n".join(reversed(label.split())))
            for value, label in round_ticks(axis, most)
        ]
        found = ticks or found[:1]
        if _least_gap(axis, found) * length >= _widest(found, pen) + pen.size * 0.6:
            break
    return found if _widest(found, pen) <= length + pen.size else []


def _level_ticks(axis: Axis, length: float, deepest: float, pen: Pen) -> tuple[list[Tick], bool]:
    """Every level that there is room for, and whether their names must stand on end."""
    found = round_ticks(axis, int(length / (pen.small * 1.2)))
    room = min(_least_gap(axis, found), 1) * length - pen.size / 2
    wrapped = [pen.wrap(tick.label, room, pen.small) for tick in found]
    if all(len(lines) <= 2 and "…" not in "".join(lines) and all(lines) for lines in wrapped):
        pairs = zip(found, wrapped, strict=True)
        return [Tick(tick.value, "\n".join(lines)) for tick, lines in pairs], False
    turned = room < min(pen.size * 5, deepest)
    fitted = [Tick(v, pen.fit(label, deepest if turned else room, pen.small)) for v, label in found]
    return fitted, turned
