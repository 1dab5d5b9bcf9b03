"""A compiled scan of every interval on some profiles."""

import numba

from transect.records import Array


@numba.njit(cache=True, nogil=True)
def measure_intervals(place: Array, mean: Array, gap: Array, stretch: Array, out: Array) -> None:
    """Set w, h and p in `out` (3, profiles, first, last), for the intervals within one stretch."""
    for i in range(len(place)):
        for first in range(place.shape[1]):
            if stretch[i, first] < 0:
                continue
            lowest = highest = mean[i, first]
            area = 0.0
            for last in range(first + 1, place.shape[1]):
                if stretch[i, last] != stretch[i, first]:
                    break
                lowest, highest = min(lowest, mean[i, last]), max(highest, mean[i, last])
                area += (place[i, last] - place[i, last - 1]) * (gap[i, last] + gap[i, last - 1])
                width = place[i, last] - place[i, first]
                if width > 0:
                    out[0, i, first, last] = width
                    out[1, i, first, last] = highest - lowest
                    out[2, i, first, last] = area / (2 * width)
