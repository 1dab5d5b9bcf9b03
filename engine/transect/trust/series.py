"""Noticing that rows are in time order, where neighbours are not independent."""

import numpy as np

from transect.records import Array
from transect.table.columns import Column, filled

PERSISTENT = 0.25
FEWEST_ROWS = 50
"""In a shorter table an autocorrelation of PERSISTENT arises by chance."""


def persistence(values: Array) -> float:
    """The autocorrelation of values (rows, outputs), averaged over lags 1 to 10.

    Values are clipped at their outer percentiles, so that one wild cell cannot hide a series.
    """
    clipped = np.clip(values, *np.quantile(values, [0.01, 0.99], axis=0))
    centred = clipped - clipped.mean(axis=0)
    power = np.vdot(centred, centred)
    lagged = [np.vdot(centred[lag:], centred[:-lag]) for lag in range(1, 11)]
    return float(np.mean(lagged) / power) if power else 0.0


def could_be_series(target: Column, y: Array) -> bool:
    """False for a short table, and for one sorted by its target, whose residuals always persist."""
    steps = np.diff(y)
    if target.levels:
        is_sorted = int(np.count_nonzero(steps)) < 2 * len(target.levels)
    else:
        is_sorted = bool(np.all(steps >= 0) or np.all(steps <= 0))
    return len(y) >= FEWEST_ROWS and not is_sorted


def looks_logged(inputs: tuple[Column, ...], x: Array, truth: Array) -> bool:
    """Whether the target (rows, outputs) persists, and an input drifts as a measured signal does.

    This needs no model. It also catches a series so smooth that a flexible model memorises it and
    leaves residuals that look independent.
    """
    if persistence(truth) <= PERSISTENT:
        return False
    signals = filled(inputs, x).T
    return any(_drifts(s) for column, s in zip(inputs, signals, strict=True) if not column.levels)


def _drifts(signal: Array) -> bool:
    """Small steps that add up, in both directions: not a design's sweep, nor a sorted column."""
    steps = np.diff(signal)
    moves = np.sign(steps[steps != 0])
    return bool(
        len(np.unique(signal)) >= 40
        and len(moves) > len(steps) / 2
        and np.mean(moves[1:] != moves[:-1]) > 0.1
        and np.abs(steps).mean() < 0.6 * np.abs(signal[8:] - signal[:-8]).mean()
    )
