"""Compiled counts of the rows near points, lines and planes.

Rows are standardised and held as (inputs, rows). A squared distance is the sum over inputs of
min(difference ** 2, cap), so that all the levels of a nominal input are equally far apart.
"""

import numba
import numpy as np

from transect.records import Array

BLOCK = 256  # rows compared before looking whether enough are near


@numba.njit(cache=True, nogil=True, fastmath=True)
def _squares(
    rows: Array, first: int, caps: Array, point: Array, x: int, y: int, out: Array
) -> None:
    """Fill `out` with squared distances to the rows from `first` on, ignoring inputs x and y."""
    for i in range(len(out)):
        out[i] = 0
    for j in range(len(point)):
        if j != x and j != y:
            column, value, cap = rows[j, first:], point[j], caps[j]
            for i in range(len(out)):
                gap = column[i] - value
                out[i] += min(gap * gap, cap)


@numba.njit(cache=True, nogil=True)
def squared_distances(rows: Array, caps: Array, points: Array, out: Array) -> None:
    """Fill `out` (points, rows)."""
    zero = np.int64(0)
    for p in range(len(points)):
        _squares(rows, zero, caps, points[p], zero - 1, zero - 1, out[p])


@numba.njit(cache=True, nogil=True)
def points_covered(
    rows: Array, caps: Array, points: Array, room: float, needed: int, out: Array
) -> None:
    """Set `out` (points,) where `needed` rows lie within the squared distance `room`."""
    buffer = np.empty(BLOCK, np.float32)
    none = np.int64(-1)
    for p in range(len(points)):
        near = 0
        for first in range(0, rows.shape[1], BLOCK):
            squares = buffer[: min(BLOCK, rows.shape[1] - first)]
            _squares(rows, first, caps, points[p], none, none, squares)
            for i in range(len(squares)):
                near += squares[i] <= room
            if near >= needed:
                break
        out[p] = near >= needed


@numba.njit(cache=True, nogil=True)
def _span(axis: Array, centre: float, room: float, cap: float) -> tuple[int, int]:
    """The indices [first, last) of a sorted axis within the squared distance `room` of centre."""
    size = len(axis)
    if room >= cap:
        return 0, size
    reach = np.sqrt(room)
    # Start from where an evenly spaced axis would have them.
    density = (size - 1) / max(axis[-1] - axis[0], 1e-30)
    first = int(min(max((centre - reach - axis[0]) * density + 1, 0), size))
    last = int(min(max((centre + reach - axis[0]) * density + 1, 0), size))
    while first > 0 and axis[first - 1] >= centre - reach:
        first -= 1
    while first < size and axis[first] < centre - reach:
        first += 1
    while last > 0 and axis[last - 1] > centre + reach:
        last -= 1
    while last < size and axis[last] <= centre + reach:
        last += 1
    return first, last


@numba.njit(cache=True, nogil=True)
def planes_covered(
    rows: Array,
    caps: Array,
    ats: Array,
    x: int,
    xs: Array,
    y: int,
    ys: Array,
    room: float,
    needed: int,
    out: Array,
) -> None:
    """As `points_covered`, for `out` (ats, ys, xs) over sorted axes. With y = -1, ys is one value.

    Each near row covers a disc, which is added line by line as a step up and a step down.
    """
    squares = np.empty(rows.shape[1], np.float32)
    steps = np.empty((len(ys), len(xs) + 1), np.int32)
    for p in range(len(ats)):
        _squares(rows, np.int64(0), caps, ats[p], x, y, squares)
        steps.fill(0)
        for i in range(len(squares)):
            left = room - squares[i]
            if left < 0:
                continue
            bottom, top = (0, 1) if y < 0 else _span(ys, rows[y, i], left, caps[y])
            for line in range(bottom, top):
                used = 0.0 if y < 0 else min((ys[line] - rows[y, i]) ** 2, caps[y])
                first, last = _span(xs, rows[x, i], max(left - used, 0.0), caps[x])
                steps[line, first] += 1
                steps[line, last] -= 1
        for line in range(len(ys)):
            near = 0
            for column in range(len(xs)):
                near += steps[line, column]
                out[p, line, column] = near >= needed


@numba.njit(cache=True, nogil=True)
def count_near_box(
    table: Array, typical: Array, scale: Array, caps: Array, low: Array, high: Array, room: float
) -> int:
    """How many rows of a table (rows, inputs), in its own units, lie near the box low to high."""
    count = 0
    for i in range(len(table)):
        total = 0.0
        for j in range(len(low)):
            value = typical[j] if np.isnan(table[i, j]) else table[i, j]
            gap = max(low[j] - value, value - high[j], 0.0) / scale[j]
            total += min(gap * gap, caps[j])
            if total > room:
                break
        count += total <= room
    return count
