"""One target's model, with its rows and all that is known of how far to believe it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from transect.plugin.ensemble import Ensemble
from transect.records import Array
from transect.table.columns import Column, filled
from transect.trust.heldout import HeldOut
from transect.trust.intervals import Interval
from transect.trust.support import Support


@dataclass(frozen=True)
class Fitted:
    """What searches and views are given."""

    inputs: tuple[Column, ...]
    target: Column
    x: Array
    """(rows, inputs): the rows that have a target, NaN where a cell is missing."""
    y: Array
    """(rows,)"""
    lines: Array
    """(rows,): their numbers in the user's file."""
    ensemble: Ensemble
    support: Support
    held_out: HeldOut | None
    """Out-of-bag rows, or else the test rows. None where the model may have seen every row."""
    interval: Interval | None
    """None for classes, and where there are no held-out rows."""
    test: HeldOut | None = None
    """The rows of `--holdout`."""
    scores: dict[str, Any] | None = None
    """`held_out` of the JSON summary: on the test rows where there are any."""
    notes: tuple[str, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a numeric target."""
        return self.target.levels

    def predict(self, points: Array) -> dict[str, Array]:
        """`mean` (points, outputs), and `best`, `low`, `high`, `spread` and `on_data` (points,).

        `best` is the index of the predicted class, or 0. `spread` runs from the lowest member to
        the highest, in that output. What is not known is NaN.
        """
        prediction = self.ensemble.predict(points)
        low = high = spread = np.full(len(points), np.nan)
        best = np.zeros(len(points), int)
        if self.classes:
            best = self.ensemble.choose(points, prediction.mean)
        if self.interval:
            low, high = self.interval.bounds(points, prediction)
        if self.ensemble.size > 1:
            chosen = prediction.members[:, np.arange(len(points)), best]
            spread = np.ptp(chosen, axis=0).astype(float)
        return {
            "mean": np.asarray(prediction.mean, float),
            "best": best,
            "low": low,
            "high": high,
            "spread": spread,
            "on_data": self.support.on_data(filled(self.inputs, points)),
        }
