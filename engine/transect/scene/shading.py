"""From values to colours in one pass, since this runs on every pixel of every frame."""

import numba
import numpy as np

from transect.records import Array


def shade(values: Array, low: float, high: float, steps: Array) -> Array:
    """(..., 4) uint8 for values (...), from steps (count, 4) spread evenly over low to high."""
    flat = np.ascontiguousarray(values, float).reshape(-1).view()
    table = np.ascontiguousarray(steps).view(np.uint32).reshape(-1).view()
    # Writable and read-only arrays would each be compiled for.
    flat.flags.writeable = table.flags.writeable = False
    pixels = np.empty(len(flat), np.uint32)
    _look_up(flat, float(low), len(table) / (high - low), table, pixels)
    return pixels.view(np.uint8).reshape(*values.shape, 4)


@numba.njit(cache=True, nogil=True)
def _look_up(values: Array, low: float, scale: float, table: Array, pixels: Array) -> None:
    last = len(table) - 1
    for i in range(len(values)):
        place = (values[i] - low) * scale
        if place >= last:
            pixels[i] = table[last]
        elif place > 0:
            pixels[i] = table[int(place)]
        else:
            pixels[i] = table[0] if place <= 0 else 0
