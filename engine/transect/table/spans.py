"""The span of an axis, which a mistyped value must not flatten."""

import numpy as np

from transect.records import Array

MISSING_CODES = (-99, -99.9, -999, -999.9, -999.25, -9999, -99999, 999, 999.9, 9999, 99999)
_SAMPLE = 20_000
_LEAP = 6.0  # a wild value lies this many times as far from the median as any ordinary one
_TAIL = 20  # distinct values that show how heavy the ordinary tail is


def extremes(values: Array) -> tuple[float, float]:
    """The least and the greatest, passing over NaN. Both are NaN if all are."""
    return np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)


def middle_and_span(values: Array) -> tuple[float, float, float]:
    """The median of the finite values (rows,), and the least and the greatest that are not wild.

    In a long column the median is that of a fixed sample. With no values, all three are 0.
    """
    low, high = extremes(values)
    if not np.isfinite(high - low) or low in MISSING_CODES or high in MISSING_CODES:
        values = values[np.isfinite(values)]
        if not len(values):
            return 0.0, 0.0, 0.0
        values = _without_missing_codes(values)
        low, high = extremes(values)
    sample = values
    if len(values) > _SAMPLE:
        sample = values[np.random.default_rng(0).integers(len(values), size=_SAMPLE)]
        sample = sample if np.isnan(sample).mean() < 0.9 else values
    sample = np.sort(sample[~np.isnan(sample)])
    middle, tenth = float(sample[(len(sample) - 1) // 2]), len(sample) // 10
    ordinary = max(middle - sample[tenth], sample[-1 - tenth] - middle)
    if max(middle - low, high - middle) > _LEAP * ordinary:
        distances = np.abs(values - middle)
        low, high = extremes(values[distances <= _farthest_ordinary(distances)])
    return middle, float(low), float(high)


def _without_missing_codes(known: Array) -> Array:
    """A logger's -999 is wild however often it comes, if the other values lie far from it."""
    for code in {known.min(), known.max()}.intersection(MISSING_CODES):
        others = known[known != code]
        if len(np.unique(others[:1000])) > 2 and np.abs(others - code).min() > np.ptp(others):
            known = others
    return known


def _farthest_ordinary(distances: Array) -> float:
    """The distance from the median beyond which a few values stand alone.

    In a tail of Pareto index 1/g, the log ratio of the two largest distances is exponential with
    mean g. So a leap counts only above 7 g, with Hill's estimate of g from the distances below it:
    a skewed column makes such a leap about once in 500.
    """
    far, counts = np.unique(distances[distances > 0], return_counts=True)
    far, counts = np.log(far[::-1]), counts[::-1]
    beyond = np.cumsum(counts)
    leaps = far[:-1] - far[1:]
    few = min(max(3, len(distances) // 500), len(leaps))
    for last in np.flatnonzero(leaps[:few] > np.log(_LEAP))[::-1]:
        rest = beyond[-1] - beyond[last]
        if rest < 5 or beyond[last] > max(2, rest // 25):
            continue
        tail = far[last + 1 :][: min(_TAIL, max(2, (len(far) - last) // 4))]
        heaviness = np.mean(tail[:-1] - tail[-1]) if len(tail) > 1 else 0.0
        if leaps[last] > 7 * heaviness or leaps[last] > np.log(1000):
            return float(np.exp(far[last + 1]) * 1.001)
    return np.inf
