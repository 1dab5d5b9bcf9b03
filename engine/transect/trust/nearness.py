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
def _below(axis: Array, value: float) -> int:
    """How many values of a sorted axis are below this one."""
    first, last = 0, len(axis)
    while first < last:
        middle = (first + last) // 2
        first, last = (middle + 1, last) if axis[middle] < value else (first, middle)
    return first


@numba.njit(cache=True, nogil=True, fastmath=True)
def _reach(room: np.float32, cap: np.float32) -> np.float32:
    """How far along one input a squared distance goes."""
    return np.float32(1e9) if room >= cap else np.sqrt(room)


@numba.njit(cache=True, nogil=True, fastmath=True)
def planes_covered(
    rows: Array,
    caps: Array,
    ats: Array,
    x: int,
    xs: Array,
    density: float,
    y: int,
    ys: Array,
    room: float,
    needed: int,
    out: Array,
) -> None:
    """As `points_covered`, for `out` (ats, ys, xs) over sorted axes. With y = -1, ys is one value.

    Each near row covers a disc, which is added line by line as a step up and a step down.
    `density` is the values per unit of an evenly spaced xs, and 0 for any other.
    """
    squares = np.empty(rows.shape[1], np.float32)
    steps = np.empty((len(ys), len(xs) + 1), np.int32)
    firsts, lasts = np.empty(len(ys), np.uint32), np.empty(len(ys), np.uint32)
    zero, size, per_unit = np.float32(0), np.float32(len(xs)), np.float32(density)
    cap_x, cap_y = caps[x], zero if y < 0 else caps[y]
    for p in range(len(ats)):
        _squares(rows, np.int64(0), caps, ats[p], x, y, squares)
        steps.fill(0)
        for i in range(len(squares)):
            left = np.float32(room) - squares[i]
            if left < 0:
                continue
            across, up, high = rows[x, i], rows[y, i], _reach(left, cap_y)
            bottom, top = _below(ys, up - high), _below(ys, up + high)
            middle = (across - xs[0]) * per_unit + np.float32(1)
            for k in range(np.uint64(bottom), np.uint64(top)):
                wide = _reach(max(left - min((ys[k] - up) * (ys[k] - up), cap_y), zero), cap_x)
                if per_unit:
                    firsts[k] = np.int32(min(max(middle - wide * per_unit, zero), size))
                    lasts[k] = np.int32(min(max(middle + wide * per_unit, zero), size))
                else:
                    firsts[k], lasts[k] = _below(xs, across - wide), _below(xs, across + wide)
            for k in range(np.uint64(bottom), np.uint64(top)):
                steps[k, firsts[k]] += 1
                steps[k, lasts[k]] -= 1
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


@numba.njit(cache=True, nogil=True)
def clear_voids(voids: Array, ats: Array, x: int, xs: Array, y: int, ys: Array, out: Array) -> None:
    """Clear `out` (ats, ys, xs) inside each void. An axis whose input is -1 is one value."""
    for p in range(len(ats)):
        for v in range(len(voids)):
            left = bottom = np.float32(-np.inf)
            right = top = np.float32(np.inf)
            for side in range(2):
                j, low, high = int(voids[v, side, 0]), voids[v, side, 1], voids[v, side, 2]
                if j == x:
                    left, right = low, high
                elif j == y:
                    bottom, top = low, high
                elif not low < ats[p, j] < high:
                    break
            else:
                for line in range(len(ys)):
                    if bottom < ys[line] < top:
                        for column in range(len(xs)):
                            out[p, line, column] &= (xs[column] <= left) | (right <= xs[column])


@numba.njit(cache=True, nogil=True)
def clear_strained(
    ties: Array, ats: Array, x: int, xs: Array, y: int, ys: Array, out: Array
) -> None:
    """Clear `out` (ats, ys, xs) where a tie (inputs + 1,) is broken."""
    held = np.empty(len(ties))
    for p in range(len(ats)):
        for t in range(len(ties)):
            held[t] = ties[t, -1]
            for j in range(ats.shape[1]):
                held[t] += ties[t, j] * ats[p, j] * (j != x and j != y)
        for line in range(len(ys)):
            # Along x each tie holds on one stretch, so all of them do too.
            left, right = -np.inf, np.inf
            for t in range(len(ties)):
                slope = ties[t, x] if ties[t, x] else 1e-30
                middle = -(held[t] + ties[t, y] * ys[line]) / slope
                left, right = (
                    max(left, middle - 1 / abs(slope)),
                    min(right, middle + 1 / abs(slope)),
                )
            for column in range(len(xs)):
                out[p, line, column] &= (left <= xs[column]) & (xs[column] <= right)
