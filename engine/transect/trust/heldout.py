"""Rows that a model did not learn from, and its errors on them."""

from typing import Self

import numpy as np
from pydantic import model_validator

from transect.plugin.ensemble import Ensemble, Prediction
from transect.records import Array, Record


class HeldOut(Record):
    """Out-of-bag rows, or the user's test rows."""

    x: Array
    """(rows, inputs)"""
    y: Array
    """(rows,)"""
    lines: Array
    """(rows,): their numbers in the user's file."""
    unseen: Array
    """(members, rows) bool: which members never saw each row. There is always at least one."""
    groups: Array
    """(rows,): labels from 0 of the independent units: twins, batches or blocks of time."""
    predicted: Array
    """(rows, outputs), by the members that never saw the row."""
    ordered: bool = False
    """Whether the rows are a series. They are then in time order, and the groups are blocks."""
    test: bool = False
    """Whether the rows come from a table of their own."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        rows = len(self.y)
        lengths = {len(a) for a in (self.x, self.lines, self.unseen.T, self.groups, self.predicted)}
        if lengths != {rows} or not 0 <= self.groups.min() <= self.groups.max() < rows:
            raise ValueError("the held-out rows do not line up")
        return self

    def predict(
        self, ensemble: Ensemble, points: Array, rows: Array | slice = slice(None)
    ) -> Array:
        """(points, outputs) at altered copies of `x[rows]`, by the members that never saw them."""
        return unseen_mean(ensemble.predict(points), self.unseen[:, rows])


def unseen_mean(prediction: Prediction, unseen: Array) -> Array:
    """(points, outputs): the mean over the members marked in unseen (members, points)."""
    members, mean = prediction
    if unseen.all():
        return np.asarray(mean, float)
    return np.einsum("mp,mpo->po", unseen / unseen.sum(0), members)
