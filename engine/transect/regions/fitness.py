"""The fitness of a region, and of every interval on a profile at once."""

import numpy as np

from transect.records import Array
from transect.regions.options import RegionOptions

LEAST_GAP = 1e-9  # keeps a fitness finite where the floor is 0 and the members are identical


def transform(x: Array, c: float) -> Array:
    """T(x) = c (c^-x - 1) / (1 - c), which maps [0, 1] onto itself and favours large values."""
    return c * (c**-x - 1) / (1 - c)


def fitness(w: Array, h: Array, p: Array, options: RegionOptions) -> Array:
    """From the width w, the height h and the members' gap p, which broadcast."""
    form = options.fitness
    # Off the data a model can leave the target's range by far, and an exponential would overflow.
    if form == "original" or options.transform in ("width", "both"):
        w = transform(w, options.width_base)
    if form == "original" or options.transform in ("height", "both"):
        h = transform(np.minimum(h, 2), options.height_base)
    if form == "original":
        return 100 * w * h * 2 ** (-options.spread_weight * p) + 1
    agreement = 1 / np.maximum(p + options.floor, LEAST_GAP)
    match form:
        case "product":
            return w * h * agreement
        case "sum-w2":
            w = w**2
        case "sum-p2":
            agreement = agreement**2
        case "sum-h2":
            h = h**2
        case "sum-expw":
            w = np.exp(w)
        case "sum-exph":
            h = np.exp(np.minimum(h, 50))
    return w + h + agreement


def gap_integral(place: Array, gap: Array) -> Array:
    """(profiles, samples): the integral of the gap from the first sample, by trapezoids."""
    areas = np.diff(place) * (gap[:, 1:] + gap[:, :-1]) / 2
    return np.concatenate([np.zeros((len(gap), 1)), areas.cumsum(1)], axis=1)


def interval_fitness(
    place: Array, mean: Array, gap: Array, stretch: Array, options: RegionOptions
) -> Array:
    """(profiles, first, last): the fitness of each interval, and 0 where there is no such region.

    Arguments are (profiles, samples), scaled to [0, 1]. `place` never decreases. An interval lies
    within one `stretch` of data, and a negative stretch is none.
    """
    from transect.regions.scans import measure_intervals

    measures = np.zeros((3, *place.shape, place.shape[1]))
    # Fresh arrays of one type, so that the scan is compiled once.
    curves = np.array([place, mean, gap], float)
    measure_intervals(
        curves[0], curves[1], curves[2], np.array(stretch, np.int64, order="C"), measures
    )
    w, h, p = measures
    return fitness(w, h, p, options) * (w > 0)
