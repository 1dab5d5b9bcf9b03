"""The ticks and labels beside a panel, and the room that they need."""

import itertools
from typing import NamedTuple

import numpy as np

from transect.records import Array
from transect.scene.frame import Axis
from transect.scene.lettering import Pen, text
from transect.scene.marks import Text, segments
from transect.scene.sheet import Box
from transect.scene.ticks import Tick, round_ticks

TICK = 4
_GAP = 3
_LEAST_ROOM = (44, 30)  # pixels along x and y, below which an axis has no ticks


class Ruler(NamedTuple):
    """An axis worked out for one length."""

    axis: Axis
    ticks: list[Tick]
    """With their labels cut to fit."""
    ticks_depth: float
    depth: float
    """The room that it needs beside the panel."""
    turned: bool = False
    """Whether the tick labels of an x axis stand on end, or the label of a y axis lies flat."""


def x_ruler(axis: Axis, length: float, deepest: float, pen: Pen) -> Ruler:
    found, turned, depth = _number_ticks(axis, length, pen), False, pen.small
    if axis.levels:
        found, turned = _level_ticks(axis, length, deepest, pen)
        depth = _widest(found, pen) if turned else depth
    labelled = axis.ticks and found and length >= _LEAST_ROOM[0]
    depth = TICK + _GAP + depth if labelled else 0
    label = _GAP + pen.line if axis.label else 0
    return Ruler(axis, found, depth, depth + label, turned)


def y_ruler(axis: Axis, length: float, deepest: float, pen: Pen, flat: bool = False) -> Ruler:
    most = length / (pen.small * 1.25) if axis.levels else max(2.5, length / (pen.size * 2.6))
    found = round_ticks(axis, min(int(most), 200 if axis.levels else 9))
    if len(found) < 2 and length > pen.size * 4 and not axis.levels:
        found = round_ticks(axis, 4)
    if axis.levels:
        found = [Tick(value, pen.fit(label, deepest, pen.small)) for value, label in found]
    labelled = axis.ticks and found and length >= _LEAST_ROOM[1]
    depth = TICK + _GAP + _widest(found, pen) if labelled else 0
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
    top = box.bottom + TICK + _GAP
    labels = []
    for tick, x in zip(shown, places.tolist(), strict=True):
        if ruler.turned:
            labels.append(
                text(tick.label, x, top, pen.theme.muted, pen.small, align="right", upright=False)
            )
            continue
        half = pen.width(tick.label, pen.small) / 2
        if box.left - spare[0] <= x - half and x + half <= box.right + spare[1]:
            labels.append(text(tick.label, x, top + pen.small / 2, pen.theme.muted, pen.small))
    return labels, segments(places, box.bottom, places, box.bottom + TICK)


def draw_x_label(axis: Axis, box: Box, depth: float, pen: Pen) -> list[Text]:
    """The label, and after it the reading, at the foot of a gutter of that depth."""
    if not axis.label:
        return []
    y, room = box.bottom + depth - pen.line / 2, box.width + 2
    if not axis.reading:
        return [
            text(pen.fit(axis.label, room), box.left + box.width / 2, y, pen.theme.ink, pen.size)
        ]
    reading = pen.fit(axis.reading, room * 0.7, bold=True)
    width, gap = pen.width(reading, bold=True), pen.size * 0.6
    label = pen.fit(axis.label, room - width - gap)
    # The label stays put while the reading's width changes, unless that leaves too little room.
    usual = max(width, min(pen.size * 2.5, room - pen.width(label) - gap))
    split = round(box.left + (box.width + pen.width(label) - usual) / 2)
    return [
        text(label, split - gap / 2, y, pen.theme.ink, pen.size, align="right"),
        text(reading, split + gap / 2, y, pen.theme.cursor, pen.size, align="left", bold=True),
    ]


def draw_y(
    ruler: Ruler, box: Box, depth: float, pen: Pen, side: int = -1
) -> tuple[list[Text], Array]:
    """Labels and strokes in a gutter of that depth, to the left (-1) or the right (1) of a box."""
    shown = ruler.ticks if ruler.ticks_depth else []
    places = along(ruler.axis, np.array([tick.value for tick in shown]), box.bottom, -box.height)
    edge, align = (box.left, "right") if side < 0 else (box.right, "left")
    inset = pen.small * 0.35 if box.height < pen.size * 10 else 0
    labels = [
        text(tick.label, edge + side * (TICK + _GAP), y, pen.theme.muted, pen.small, align=align)
        for tick, y in zip(
            shown, places.clip(box.top + inset, box.bottom - inset).tolist(), strict=True
        )
    ]
    middle, name = box.top + box.height / 2, ruler.axis.label
    if name and ruler.turned:
        words = pen.fit(name, ruler.depth - ruler.ticks_depth - 2 * _GAP + 0.01)
        labels.append(text(words, edge - depth, middle, pen.theme.ink, pen.size, align="left"))
    elif name:
        x = edge + side * (depth - pen.line / 2)
        labels.append(
            text(pen.fit(name, box.height + 8), x, middle, pen.theme.ink, pen.size, upright=False)
        )
    return labels, segments(edge, places, edge + side * TICK, places)


def _widest(found: list[Tick], pen: Pen) -> float:
    return max((pen.width(tick.label, pen.small) for tick in found), default=0)


def _number_ticks(axis: Axis, length: float, pen: Pen) -> list[Tick]:
    """As many as leave their labels clear of each other."""
    if axis.levels:
        return []
    for most in range(min(max(int(length / (pen.size * 4.2)), 4), 11), 0, -1):
        found = round_ticks(axis, most)
        if all(
            (b.value - a.value) / axis.span * length >= _widest([a, b], pen) * 0.9 + pen.size * 0.8
            for a, b in itertools.pairwise(found)
        ):
            return found
    return found[:1]


def _level_ticks(axis: Axis, length: float, deepest: float, pen: Pen) -> tuple[list[Tick], bool]:
    """Every level that there is room for, and whether their names must stand on end."""
    found = round_ticks(axis, int(length / (pen.small * 1.2)))
    slot = length / axis.span * (found[1].value - found[0].value if len(found) > 1 else 1)
    room = min(slot, length) - pen.size / 2
    turned = room < min(_widest(found, pen), pen.size * 5) and room < deepest
    fitted = [Tick(v, pen.fit(label, deepest if turned else room, pen.small)) for v, label in found]
    return fitted, turned
