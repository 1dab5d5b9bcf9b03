"""Shares out an area among panels, leaving gutters for their rulers and titles."""

import math
from typing import NamedTuple

import numpy as np

from transect.records import Array
from transect.scene.frame import Axis
from transect.scene.lettering import Pen
from transect.scene.rulers import Ruler, x_ruler, y_ruler
from transect.scene.sheet import Box

_BEST_ASPECT = 1.25


class Cell(NamedTuple):
    """All of a panel that bears on the layout."""

    row: int
    column: int
    rows: int
    columns: int
    titled: bool
    x: Axis
    y: Axis
    grid: str
    border: bool


class Placed(NamedTuple):
    """A panel's box, its rulers, and the gutters to its left and below."""

    box: Box
    x: Ruler
    y: Ruler
    left: float
    below: float


def flowed(cells: tuple[Cell, ...], area: Box) -> tuple[Cell, ...]:
    """The cells in the rows and columns that make them largest, with one y ruler to a row."""

    def merit(columns: int) -> float:
        rows = math.ceil(len(cells) / columns)
        width, height = (area.width - 50) / columns - 12, area.height / rows - 50
        return min(width / _BEST_ASPECT, height) + 0.1 * min(width, height * _BEST_ASPECT * 2)

    columns = max(range(1, len(cells) + 1), key=merit)
    columns = math.ceil(len(cells) / math.ceil(len(cells) / columns))
    return tuple(
        cell._replace(
            row=i // columns,
            column=i % columns,
            rows=1,
            columns=1,
            y=cell.y.replace(label="", ticks=False) if i % columns else cell.y,
        )
        for i, cell in enumerate(cells)
    )


def place(cells: tuple[Cell, ...], area: Box, pen: Pen, flow: bool) -> tuple[list[Placed], float]:
    """Each cell's place, and the gap between neighbours."""
    rows = max(cell.row + cell.rows for cell in cells)
    columns = max(cell.column + cell.columns for cell in cells)
    bare = not flow and len(cells) > 1 and all(not c.titled for c in cells)
    gap = round(
        np.clip(min(area.width / columns, area.height / rows) / (22 if bare else 10), 2, 16)
    )
    left, above, below = np.zeros(columns), np.zeros(rows), np.zeros(rows)
    for cell in cells:
        above[cell.row] = max(above[cell.row], pen.line + 2 if cell.titled else 0)
    widest = area.width * min(0.2, 0.45 / columns if columns < 5 else 0.16)
    tallest = area.height * min(0.25, 0.35 / rows if flow else 0.14 if bare and rows > 2 else 1)
    # A ruler's depth depends on its length, which depends on the other rulers' depths.
    for _ in range(3):
        boxes = _boxes(cells, area, gap, left, above, below)
        flat = bare and any(
            box.height < pen.size * 9 and pen.width(cell.y.label) > box.height - 6
            for cell, box in zip(cells, boxes, strict=True)
        )
        xs = [x_ruler(c.x, box.width, tallest, pen) for c, box in zip(cells, boxes, strict=True)]
        ys = [
            y_ruler(c.y, box.height, widest, pen, flat) for c, box in zip(cells, boxes, strict=True)
        ]
        left[:], below[:] = 0, 0
        for cell, x, y in zip(cells, xs, ys, strict=True):
            last = cell.row + cell.rows - 1
            below[last] = max(below[last], math.ceil(x.depth))
            left[cell.column] = max(left[cell.column], math.ceil(y.depth))
    boxes = _boxes(cells, area, gap, left, above, below)
    placed = [
        Placed(box, x, y, float(left[cell.column]), float(below[cell.row + cell.rows - 1]))
        for cell, box, x, y in zip(cells, boxes, xs, ys, strict=True)
    ]
    return placed, gap


def _boxes(
    cells: tuple[Cell, ...],
    area: Box,
    gap: float,
    left: Array,
    above: Array,
    below: Array,
) -> list[Box]:
    lefts, rights = _tracks(area.left, area.width, gap, left, 0 * left)
    tops, bottoms = _tracks(area.top, area.height, gap, above, below)
    return [
        Box(
            lefts[cell.column],
            tops[cell.row],
            rights[cell.column + cell.columns - 1] - lefts[cell.column],
            bottoms[cell.row + cell.rows - 1] - tops[cell.row],
        )
        for cell in cells
    ]


def _tracks(
    start: float, length: float, gap: float, before: Array, after: Array
) -> tuple[list[float], list[float]]:
    """Where each of some equal tracks begins and ends, on whole pixels."""
    count = len(before)
    size = max(2, (length - gap * (count - 1) - before.sum() - after.sum()) // count)
    ends = np.rint(start + np.cumsum(before + size + after + gap) - after - gap)
    return (ends - size).tolist(), ends.tolist()
