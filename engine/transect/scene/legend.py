"""What explains the panels: the keys and small print below, and the colour bar beside."""

import numpy as np

from transect.scene.frame import ColourBar, Key
from transect.scene.lettering import Pen, text
from transect.scene.marks import Image, Line, Mark, Points, Polygon, rectangles, segments
from transect.scene.rulers import draw_y, y_ruler
from transect.scene.sheet import Box

_GLYPH = 16


def draw_legend(
    keys: tuple[Key, ...], notes: tuple[str, ...], room: Box, pen: Pen
) -> tuple[list[Mark], float]:
    """Marks along the foot of `room`, and how much of its height they take."""
    rows = _rows(keys, room.width, pen)
    small_print = pen.wrap(" ".join(notes), room.width, pen.small)
    most = max(2, int(room.height / pen.line))
    small_print = small_print[: max(1, most - len(rows))]
    if len(rows) > (kept := max(1, most - len(small_print))):
        rows = rows[:kept]
        more = len(keys) - sum(map(len, rows)) + 1
        rows[-1][-1] = (rows[-1][-1][0], Key(label=f"and {more} more", colour="#00000000"))
    height = (len(rows) + len(small_print)) * pen.line
    y = room.bottom - height + pen.line / 2
    marks: list[Mark] = []
    for row in rows:
        for offset, key in row:
            x = room.left + offset
            marks += _glyph(key, x, y, pen)
            marks.append(text(key.label, x + _GLYPH + 5, y, pen.theme.ink, pen.small, align="left"))
        y += pen.line
    for line in small_print:
        marks.append(text(line, room.left, y, pen.theme.muted, pen.small, align="left"))
        y += pen.line
    return marks, height


def bar_width(bar: ColourBar, height: float, pen: Pen) -> float:
    """The room that a colour bar takes, with its gap and its labels."""
    return pen.size * 2.2 + y_ruler(bar.axis, height, pen.size * 8, pen).depth


def draw_bar(bar: ColourBar, left: float, top: float, height: float, pen: Pen) -> list[Mark]:
    box = Box(round(left + pen.size * 1.1), top, round(pen.size * 1.1), height)
    ruler = y_ruler(bar.axis, height, pen.size * 8, pen)
    labels, strokes = draw_y(ruler, box, ruler.depth, pen, side=1)
    return [
        Image(
            rgba=bar.rgba[:, None], extent=(box.left, box.right, box.bottom, box.top), smooth=False
        ),
        Line(xy=np.concatenate([box.outline(), strokes]), colour=pen.theme.border),
        *labels,
    ]


def _rows(keys: tuple[Key, ...], width: float, pen: Pen) -> list[list[tuple[float, Key]]]:
    """Each key, cut to fit, with its distance from the left."""
    rows: list[list[tuple[float, Key]]] = []
    x = width
    for key in keys:
        label = pen.fit(key.label, max(width * 0.6, 60), pen.small)
        needed = _GLYPH + 5 + pen.width(label, pen.small)
        if x + needed > width:
            rows.append([])
            x = 0
        rows[-1].append((x, key.replace(label=label)))
        x += round(needed + pen.size * 1.3)
    return rows


def _glyph(key: Key, x: float, y: float, pen: Pen) -> list[Mark]:
    if key.glyph in ("line", "dashed"):
        dashed = key.glyph == "dashed"
        xy = segments(x, y, x + _GLYPH, y)
        return [Line(xy=xy, colour=key.colour, width=1.2 if dashed else 2, dashed=dashed)]
    if key.glyph == "patch":
        box = Box(x + 1, round(y - 5), _GLYPH - 2, 10)
        fill = Polygon(
            corners=rectangles(box.left, box.right, box.top, box.bottom), colour=key.colour
        )
        hidden = key.colour[7:] == "00"
        return [] if hidden else [fill, Line(xy=box.outline(), colour=pen.theme.border)]
    size = 9 if key.glyph == "diamond" else 7
    place = [(x + _GLYPH / 2, y)]
    return [Points(xy=place, rgba=key.colour, size=size, shape=key.glyph, edge=pen.theme.muted)]
