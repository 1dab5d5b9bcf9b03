"""Whether held-out rows near a region show what the model claims there.

A row's target, less what members that never saw it predict with the input held at the middle of
the interval, is that row's own evidence of the input's effect. It is set against the claimed curve.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from transect.records import Array
from transect.regions.line import Line
from transect.regions.region import Region
from transect.regions.significance import Slope, slope
from transect.regions.trial import Trial

NEAREST = 40, 120, 360, 1080, 3240  # rows are added until the shape shows, or is contradicted
FEWEST_SHARES = 8  # no group gives more than one part in so many of the rows
SURE, LEG_SURE, CONTRADICTED = 2.3, 1.5, 2.0  # z
SHOWN = 0.6, 3.0  # the share of the claimed change that the rows must show


class Witnesses(NamedTuple):
    """Held-out rows inside a region's interval, the nearest first."""

    x: Array
    """(rows,): their values of the input."""
    seen: Array
    """(rows, outputs)"""
    groups: Array

    def slopes(
        self, xs: Array, claim: Array, output: int, less: Array | None = None
    ) -> Iterator[Slope]:
        """How much of a claim at xs ever more rows show, once the curve `less` is taken off."""
        inside = (xs[0] <= self.x) & (self.x <= xs[-1])
        x, seen, groups = self.x[inside], self.seen[inside, output], self.groups[inside]
        claimed = np.interp(x, xs, claim)
        if less is not None:
            seen = seen - np.interp(x, xs, less)
        for count in sorted({min(count, len(x)) for count in NEAREST}):
            yield slope(claimed[:count], seen[:count], groups[:count])


def witnesses(
    trial: Trial, line: Line, importance: Array, regions: list[Region], most: int
) -> list[Witnesses]:
    """Up to `most` for each region, from one call of the model."""
    support, values = line.fitted.support, trial.x[:, line.index]
    weights = np.sqrt(importance) + 0.02 * np.sqrt(importance.max())
    weights[line.index] = 0
    counted = np.argsort(-weights, kind="stable")[:16]
    z = support.standardise(trial.x)[:, counted]
    chosen = []
    for region in regions:
        xs = line.xs[region.samples]
        inside = np.isin(values, xs) if region.unordered else (xs[0] <= values) & (values <= xs[-1])
        rows = np.flatnonzero(inside)
        gaps = support.squared_gaps(z[rows], support.standardise(region.at)[counted], counted)
        rows = rows[np.argsort(gaps @ weights[counted], kind="stable")]
        chosen.append(rows[_place_in_group(trial.groups[rows]) < most // FEWEST_SHARES][:most])
    counts, rows = [len(each) for each in chosen], np.concatenate(chosen)
    points = trial.x[rows]
    points[:, line.index] = np.repeat([region.at[line.index] for region in regions], counts)
    seen = np.split(trial.truth[rows] - trial.predict(points, rows), np.cumsum(counts)[:-1])
    return [Witnesses(values[r], s, trial.groups[r]) for r, s in zip(chosen, seen, strict=True)]


def confirms(rows: Witnesses, line: Line, region: Region) -> bool:
    """Whether the rows show the region's curve, at about its size, and each leg of it."""
    xs, curve, output = line.xs[region.samples], region.curve, region.output
    for shown in rows.slopes(xs, curve, output):
        if shown.above(SHOWN[0]) < -CONTRADICTED:
            return False
        if shown.above(0) > SURE and SHOWN[0] <= shown.value <= SHOWN[1]:
            return len(region.legs) == 1 or all(
                any(each.above(0) > LEG_SURE for each in rows.slopes(xs[leg], curve[leg], output))
                for leg in region.legs
            )
    return False


def tells_apart(rows: Witnesses, xs: Array, own: Array, other: Array, output: int) -> bool:
    """Whether a region's rows side with its own curve against another, both (xs,)."""
    return any(
        shown.above(0) > SURE and shown.value > 0.5
        for shown in rows.slopes(xs, own - other, output, less=other)
    )


def _place_in_group(groups: Array) -> Array:
    """(rows,): how many earlier rows each has in its group."""
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), int)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places
