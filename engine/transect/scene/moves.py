"""Places to move to: the nearest real row, and the best setting that is still on the data."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.scene.state import ViewState
from transect.table.columns import Column, filled
from transect.table.words import listed
from transect.tasks import checkpoint, task_rng
from transect.trust.fitted import Fitted

_CHUNK_CELLS = 1 << 19
_TRACK_PARTS = 96
_STARTS, _CLIMBERS, _TRIES, _ROUNDS = 2000, 12, 24, 40
_PROBES = 17
_FLAT = 0.03  # of the target's span, or of a probability
_CLEAR = 2  # standard deviations among the members, beyond which even a small effect counts


class Move(NamedTuple):
    at: Array
    """(inputs,)"""
    text: str
    """Where it leads, in words."""


def value_for(column: Column, given: Any) -> float:
    """The value at which to hold an input, from what a user gave."""
    value = column.parse(given)
    if column.discrete and value != round(value):
        raise TransectError(f"{column.name} takes whole numbers, so it cannot be {given}.")
    return value


def setting(fitted: Fitted, state: ViewState) -> Array:
    """(inputs,): where a state holds the inputs."""
    return np.array([state.at[column.name] for column in fitted.inputs])


def moved(fitted: Fitted, state: ViewState, at: Array) -> ViewState:
    """The state with every input set from at (inputs,)."""
    names = (column.name for column in fitted.inputs)
    return state.replace(at=dict(zip(names, at.tolist(), strict=True)), finding=None)


def nearest_row(fitted: Fitted, at: Array) -> Move:
    """The nearest of all rows. A missing cell counts as one standard deviation away."""
    row = int(np.argmin(_squared_distances(fitted, at, slice(None))))
    return Move(
        filled(fitted.inputs, fitted.x[[row]])[0],
        f"Row {fitted.lines[row]}, where {fitted.target.name} is "
        f"{fitted.target.format(fitted.y[row])}",
    )


def data_along(fitted: Fitted, at: Array, inputs: Iterable[int]) -> dict[int, Array]:
    """For each input, whether data lies near each equal part of its span with the rest at `at`.

    An input with levels has one part for each.
    """
    found = {}
    for number in inputs:
        checkpoint()
        column = fitted.inputs[number]
        values = np.arange(len(column.levels), dtype=float)
        if not column.levels:
            shares = (np.arange(_TRACK_PARTS) + 0.5) / _TRACK_PARTS
            values = column.low + shares * (column.high - column.low)
        values = values.round() if column.discrete else values
        found[number] = fitted.support.grid(at, number, values)
    return found


def extreme(
    fitted: Fitted, at: Array, *, highest: bool, locked: Collection[int] = (), output: int = 0
) -> Move:
    """The setting on the data with the highest or lowest prediction, keeping the locked inputs.

    Climbers start on the best rows and each adapts its own step, so one false peak cannot hold
    them all. For classes, the prediction is the probability of class `output`. An input with
    no clear effect stays as it is, since its best value is noise.
    """
    free = np.array([number not in locked for number in range(len(at))])
    if not free.any():
        raise TransectError("Every input is locked. Unlock at least one.")
    low, high = np.array([(column.low, column.high) for column in fitted.inputs]).T
    whole = np.array([column.discrete for column in fitted.inputs])
    nominal = np.array([column.kind in ("nominal", "binary") for column in fitted.inputs])
    rng = task_rng(0, "extreme")

    def allowed(points: Array) -> Array:
        return np.where(free, np.clip(np.where(whole, points.round(), points), low, high), at)

    def merit(points: Array) -> Array:
        checkpoint()
        merits = np.full(len(points), -np.inf)
        near = fitted.support.on_data(points)
        if near.any():
            merits[near] = fitted.ensemble.predict(points[near]).mean[:, output]
            merits[near] *= 1 if highest else -1
        return np.where(np.isnan(merits), -np.inf, merits)

    starts = np.unique(allowed(np.vstack([at, _promising_rows(fitted, at, free, rng)])), axis=0)
    merits = merit(starts)
    if merits.max() == -np.inf:
        raise TransectError("No data lies near the locked values. Unlock an input, or move it.")
    best = np.argsort(-merits, kind="stable")[:_CLIMBERS]
    points, merits, steps = starts[best], merits[best], np.full(len(best), 0.1)
    everyone = np.arange(len(best))
    for _ in range(_ROUNDS):
        shape = (len(best), _TRIES, len(at))
        # A whole input keeps a step that can reach its next value.
        reach = np.maximum(steps[:, None] * (high - low), 0.6 * whole)[:, None]
        tries = points[:, None] + reach * rng.standard_normal(shape)
        tries = np.where(nominal, rng.uniform(low - 0.5, high + 0.5, shape), tries)
        changed = rng.random(shape) < rng.uniform(1 / free.sum(), 1, (*shape[:2], 1)) ** 2
        tries = allowed(np.where(changed, tries, points[:, None]))
        tried = merit(tries.reshape(-1, len(at))).reshape(shape[:2])
        winner = tried.argmax(axis=1)
        better = tried[everyone, winner] > merits
        points[better] = tries[everyone, winner][better]
        merits[better] = tried[everyone, winner][better]
        steps = np.minimum(steps * np.where(better, 1.1, 0.55), 0.2)
    peak = points[merits.argmax()]
    found = _put_back_idle(fitted, peak, at, output)
    idle = [fitted.inputs[number].name for number in np.flatnonzero(found != peak)]
    what = f"chance of {fitted.classes[output]}" if fitted.classes else fitted.target.name
    kept = f", with {len(locked)} locked" if locked else ""
    word = "Highest" if highest else "Lowest"
    left = f". Left alone, with no clear effect there: {listed(idle, 3)}" if idle else ""
    return Move(found, f"{word} {what} found on the data{kept}{left}")


def _put_back_idle(fitted: Fitted, best: Array, start: Array, output: int) -> Array:
    """`best`, with the inputs that have no clear effect as at `start`, where that is as good."""

    def predicted(point: Array) -> float:
        return float(fitted.ensemble.predict(point[None]).mean[0, output])

    def as_good(point: Array) -> bool:
        """Inputs that are idle one by one need not be so together, as where a chance is near 1."""
        near = fitted.support.on_data(point[None])[0]
        return bool(near and abs(predicted(point) - peak) <= _slight(fitted))

    peak = predicted(best)
    idle = [i for i in np.flatnonzero(best != start).tolist() if _is_idle(fitted, best, i, output)]
    point = best.copy()
    point[idle] = start[idle]
    # The best often lies at the data's edge, from which only several inputs together lead back.
    if as_good(point):
        return point
    for number in idle:
        trial = np.where(np.arange(len(best)) == number, start, best)
        best = trial if as_good(trial) else best
    return best


def _is_idle(fitted: Fitted, at: Array, input: int, output: int) -> bool:
    """Whether the profile along an input is nearly flat, and the members dispute what is left."""
    checkpoint()
    column = fitted.inputs[input]
    values = np.linspace(column.low, column.high, len(column.levels) or _PROBES)
    points = np.tile(at, (len(values), 1))
    points[:, input] = values.round() if column.discrete else values
    members, mean = (part[..., output] for part in fitted.ensemble.predict(points))
    rises = members[:, mean.argmax()] - members[:, mean.argmin()]
    return bool(np.ptp(mean) <= min(_slight(fitted), _CLEAR * rises.std()))


def _slight(fitted: Fitted) -> float:
    """The largest change of the prediction that counts as slight."""
    return _FLAT * (1 if fitted.classes else fitted.target.high - fitted.target.low)


def _promising_rows(fitted: Fitted, at: Array, free: Array, rng: np.random.Generator) -> Array:
    """A sample of the rows, both ends of the target, and those nearest to the locked values."""
    count = len(fitted.y)
    picks = [rng.choice(count, min(count, _STARTS), replace=False)]
    if count > _STARTS:
        by_target = np.argsort(fitted.y, kind="stable")
        picks += [by_target[: _STARTS // 10], by_target[-_STARTS // 10 :]]
        if not free.all():
            gaps = _squared_distances(fitted, at, ~free)
            picks.append(np.argsort(gaps, kind="stable")[: _STARTS // 2])
    return filled(fitted.inputs, fitted.x[np.concatenate(picks)])


def _squared_distances(fitted: Fitted, at: Array, inputs: Array | slice) -> Array:
    """(rows,): from `at` over some of the inputs, in standard deviations."""
    support, here = fitted.support, fitted.support.standardise(at)
    parts = []
    for rows in np.array_split(fitted.x, fitted.x.size // _CHUNK_CELLS + 1):
        checkpoint()
        squares = support.squared_gaps(support.standardise(rows), here) + np.isnan(rows)
        parts.append(squares[:, inputs].sum(axis=1))
    return np.concatenate(parts)
