"""Round places on an axis, and their labels."""

import math
from typing import NamedTuple

import numpy as np

from transect.scene.frame import Axis
from transect.table.formats import (
    DAY,
    FIRST_SECOND,
    LAST_SECOND,
    format_instant,
    format_number,
    to_datetime,
)

_MONTH = 30.44 * DAY
_CLOCK_STEPS = (
    *(1, 2, 5, 10, 15, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(DAY * days for days in (1, 2, 4, 7, 14)),
)


class Tick(NamedTuple):
    value: float
    label: str


def round_ticks(axis: Axis, most: int) -> list[Tick]:
    """Up to about `most` ticks inside an axis, at round numbers, dates or levels."""
    most = max(most, 1)
    if axis.levels:
        shown = range(max(0, math.ceil(axis.low)), min(len(axis.levels), math.floor(axis.high) + 1))
        return [Tick(i, axis.levels[i]) for i in shown[:: max(1, math.ceil(len(shown) / most))]]
    if _is_dated(axis) and axis.span >= 2:
        return _dates(axis, axis.span / most)
    step = _round_step(axis.span / most)
    step = max(step, 1) if axis.whole else step
    values = _multiples(axis, step)
    return list(map(Tick, values, _labels(values, step)))


def describe(axis: Axis, value: float) -> str:
    """A place on an axis in words, to about a thousandth of its span."""
    if axis.levels:
        return axis.levels[min(max(round(value), 0), len(axis.levels) - 1)]
    if axis.time:
        return format_instant(value, axis.span)
    return format_number(round(value), 100) if axis.whole else format_number(value, axis.span)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * m for m in (1, 2, 5, 10) if power * m >= least * (1 - 1e-9))


def _multiples(axis: Axis, step: float) -> list[float]:
    first, last = math.ceil(axis.low / step - 1e-9), math.floor(axis.high / step + 1e-9)
    return [i * step for i in range(first, last + 1)]


def _labels(values: list[float], step: float) -> list[str]:
    """Plain numbers, or powers of ten where those are much shorter."""
    last_digit = math.floor(math.log10(step) + 1e-9)
    largest = max([*map(abs, values), step])
    power = math.floor(math.log10(largest) + 1e-9)
    commas = "," if largest >= 1e4 else ""
    plain = [f"{value:z{commas}.{max(0, -last_digit)}f}" for value in values]
    powers = [
        f"{value / 10.0**power:.{power - last_digit}f}e{power}" if value else "0"
        for value in values
    ]
    longest = [max(map(len, labels), default=0) for labels in (plain, powers)]
    chosen = powers if longest[0] > max(7, longest[1] + 1) else plain
    return [label.replace("-", "−") for label in chosen]


def _is_dated(axis: Axis) -> bool:
    return axis.time and axis.low > FIRST_SECOND and axis.high < LAST_SECOND


def _dates(axis: Axis, least: float) -> list[Tick]:
    if least > _CLOCK_STEPS[-1]:
        return _months(axis, least / _MONTH)
    step = next(step for step in _CLOCK_STEPS if step >= least)
    clock = "" if step >= DAY else "%H:%M" if step >= 60 else "%H:%M:%S"
    found, last_day = [], None
    for value in _multiples(axis, step):
        moment = to_datetime(value)
        day = moment.date().isoformat()
        label = f"{day if day != last_day else ''} {moment.strftime(clock)}"
        found.append(Tick(value, label.strip()))
        last_day = day
    return found


def _months(axis: Axis, least: float) -> list[Tick]:
    step = next((m for m in (1, 2, 3, 6, 12) if m >= least), 12 * round(_round_step(least / 12)))
    first, last = (
        to_datetime(end).year * 12 + to_datetime(end).month - 1 for end in (axis.low, axis.high)
    )
    found = []
    for months in range(math.ceil(first / step) * step, last + 1, step):
        month = np.datetime64(months - 1970 * 12, "M")
        value = float(month.astype("datetime64[s]").astype(np.int64))
        if value >= axis.low:
            found.append(Tick(value, str(month)[: 4 if step >= 12 else 7]))
    return found
