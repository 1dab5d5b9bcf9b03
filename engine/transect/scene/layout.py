"""From a frame and a size to a sheet: where each panel, tick and word goes."""

import functools
import re
from typing import NamedTuple

import numpy as np

from transect.scene.colours import theme_for
from transect.scene.frame import Axis, ColourBar, Frame, Key, Panel
from transect.scene.grid import Cell, Placed, flowed, place
from transect.scene.legend import bar_width, draw_bar, draw_legend
from transect.scene.lettering import Measure, Pen, estimate, text
from transect.scene.marks import Line, Mark, segments
from transect.scene.rulers import draw_x_label, draw_x_ticks, draw_y
from transect.scene.sheet import Box, Plot, Sheet

_NUMBER = re.compile(r"(?<== )[−-]?[\d.,]*\d")


class _Skeleton(NamedTuple):
    """What stays the same while inputs move."""

    placed: list[Placed]
    grids: list[tuple[Mark, ...]]
    chrome: tuple[Mark, ...]


def lay_out(
    frame: Frame, width: int, height: int, dark: bool = False, measure: Measure | None = None
) -> Sheet:
    """The sheet for a frame, at a size in logical pixels.

    `measure(text, size, bold)` is the painter's width of a text; pass the same function each time,
    since layouts are cached by it. Marks suit one background, so a frame with panels keeps the
    theme that it was drawn for, and `dark` decides only for one without.
    """
    size = float(np.clip(round(9 + min(width / 400, height / 225)), 10, 14))
    pen = Pen(measure or estimate, theme_for(frame.dark if frame.panels else dark), size)
    margin = round(size * 1.1)
    page = Box(margin, margin - 2, max(width - 2 * margin, 20), max(height - 2 * margin + 4, 20))
    heading, used = _heading(frame, page, pen)
    body = page._replace(top=page.top + used, height=max(page.height - used, 20))
    if not frame.panels:
        return Sheet(
            width, height, pen.theme.background, (), (*heading, *_message(frame, body, pen))
        )
    pen = pen._replace(names=_names(frame))
    bar = frame.bar and (frame.bar.axis, frame.bar.rgba.tobytes(), frame.bar_row)
    cells = tuple(map(_cell, frame.panels))
    skeleton = _skeleton(cells, frame.flow, frame.keys, frame.notes, bar, body, pen)
    plots, words = [], heading
    for panel, placed, grid in zip(frame.panels, skeleton.placed, skeleton.grids, strict=True):
        box, x, y = placed.box, panel.x, panel.y
        plots.append(Plot(box, (x.low, x.high), (y.low, y.high), grid + panel.marks))
        words += draw_x_label(x, box, placed.below, pen)
        if panel.title:
            title = pen.fit(panel.title, box.width, bold=True)
            top = box.top - pen.line / 2 - 2
            words.append(text(title, box.left, top, pen.theme.ink, size, align="left", bold=True))
    return Sheet(width, height, pen.theme.background, tuple(plots), (*skeleton.chrome, *words))


def _names(frame: Frame) -> tuple[str, ...]:
    axes = {id(axis): axis for panel in frame.panels for axis in (panel.x, panel.y)}.values()
    return tuple(sorted({name for axis in axes for name in (axis.label, *axis.levels)}))


def _cell(panel: Panel) -> Cell:
    """The layout depends on whether there is a reading, but not on what it says."""
    x = panel.x.model_copy(update={"reading": "0"}) if panel.x.reading else panel.x
    where = (panel.row, panel.column, panel.rows, panel.columns)
    return Cell(*where, bool(panel.title), x, panel.y, panel.grid, panel.border)


def _heading(frame: Frame, page: Box, pen: Pen) -> tuple[list[Mark], float]:
    marks: list[Mark] = []
    y = page.top
    if frame.title:
        size = pen.size + 3
        title = pen.fit(frame.title, page.width, size, bold=True)
        marks.append(
            text(title, page.left, y + size * 0.6, pen.theme.ink, size, align="left", bold=True)
        )
        y += round(size * 1.45)
    # Room is set aside for wide numbers, so that panels stay put while the values change.
    widest = _NUMBER.sub(lambda number: "0" * max(5, len(number[0])), frame.subtitle)
    size, count = pen.size, len(pen.wrap(widest, page.width))
    if count > 2:
        size = pen.size - 2
        count = len(pen.wrap(widest, page.width, size))
    step = round(size * 1.35)
    count = min(count, max(3, int(page.height * 0.12 / step)))
    lines = pen.wrap(frame.subtitle, page.width, size)
    for i, line in enumerate(_at_most(lines, count, page.width, size, pen)):
        marks.append(
            text(line, page.left, y + (i + 0.5) * step, pen.theme.muted, size, align="left")
        )
    y += count * step
    return marks, y - page.top + (round(pen.size * 0.7) if marks else 0)


def _at_most(lines: list[str], count: int, width: float, size: float, pen: Pen) -> list[str]:
    """The first lines, ending with how many values are left out."""
    if len(lines) <= count:
        return lines
    last = pen.wrap(lines[count - 1], width - size * 8, size)[0]
    left_out = " ".join(lines[count - 1 :]).count(" = ") - last.count(" = ")
    return [*lines[: count - 1], f"{last}  and {left_out} more" if left_out else f"{last} …"]


def _message(frame: Frame, body: Box, pen: Pen) -> list[Mark]:
    size = pen.size + 2
    lines = pen.wrap(frame.message, min(body.width, size * 36), size)[:40]
    top = body.top + body.height * 0.45 - len(lines) * size * 0.75
    return [
        text(line, body.left + body.width / 2, top + i * size * 1.5, pen.theme.muted, size)
        for i, line in enumerate(lines)
    ]


@functools.lru_cache(maxsize=16)
def _skeleton(
    cells: tuple[Cell, ...],
    flow: bool,
    keys: tuple[Key, ...],
    notes: tuple[str, ...],
    bar_parts: tuple[Axis, bytes, int | None] | None,
    body: Box,
    pen: Pen,
) -> _Skeleton:
    foot = Box(body.left, body.top + body.height * 0.7, body.width, body.height * 0.3)
    chrome, used = draw_legend(keys, notes, foot, pen)
    area = body._replace(height=body.height - used - (pen.size * 0.6 if used else 0))
    bar = None
    if bar_parts:
        bar = ColourBar(
            axis=bar_parts[0], rgba=np.frombuffer(bar_parts[1], np.uint8).reshape(-1, 4)
        )
        area = area._replace(width=area.width - bar_width(bar, area.height * 0.85, pen))
    placed, gap = place(flowed(cells, area) if flow else cells, area, pen, flow)
    strokes = [np.empty((0, 2))]
    rightmost = max(each.box.right for each in placed)
    for cell, each in zip(cells, placed, strict=True):
        spare = (each.left + gap / 2 - 4, pen.size if each.box.right == rightmost else gap / 2 - 4)
        for labels, ticks in (
            draw_x_ticks(each.x, each.box, spare, pen),
            draw_y(each.y, each.box, each.left, pen),
        ):
            chrome += labels
            strokes.append(ticks)
        if cell.border:
            strokes.append(each.box.outline())
    chrome.append(Line(xy=np.concatenate(strokes), colour=pen.theme.border))
    if bar and bar_parts:
        beside = [p for c, p in zip(cells, placed, strict=True) if c.row == bar_parts[2]] or placed
        top, bottom = min(p.box.top for p in beside), max(p.box.bottom for p in beside)
        chrome += draw_bar(bar, rightmost, top, bottom - top, pen)
    grids = [_grid(cell, each, pen) for cell, each in zip(cells, placed, strict=True)]
    return _Skeleton(placed, grids, tuple(chrome))


def _grid(cell: Cell, placed: Placed, pen: Pen) -> tuple[Mark, ...]:
    if not cell.grid:
        return ()
    xs = [tick.value for tick in placed.x.ticks if "x" in cell.grid]
    ys = [tick.value for tick in placed.y.ticks if "y" in cell.grid]
    lines = [segments(xs, cell.y.low, xs, cell.y.high), segments(cell.x.low, ys, cell.x.high, ys)]
    return (Line(xy=np.concatenate(lines), colour=pen.theme.grid),)
