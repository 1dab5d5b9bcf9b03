"""The spans of axes and colour bars. None depends on where the inputs stand."""

import functools

import numpy as np

from transect.records import Array
from transect.scene.colours import ramp
from transect.scene.frame import Axis, ColourBar
from transect.scene.rows import CLASS_LANES
from transect.table.columns import Column
from transect.trust.fitted import Fitted

PROBE_ROWS = 256


def input_axis(column: Column, margin: float = 0.0) -> Axis:
    """An input's whole span, plus a share of it. A whole value has half a unit either side."""
    spare = max(0.5 if column.discrete else 0.0, margin * (column.high - column.low))
    limits = (column.low - spare, column.high + spare)
    return Axis(
        low=limits[0],
        high=limits[1],
        label=column.label,
        key=f"input:{column.name}",
        limits=limits,
        input=column.name,
        levels=column.levels,
        whole=column.discrete,
        time=column.time,
    )


def zoomed(axis: Axis, zoom: dict[str, tuple[float, float]]) -> Axis:
    """The part of an axis that the user zoomed to."""
    if axis.key not in zoom:
        return axis
    whole = axis.limits or (axis.low, axis.high)
    low, high = max(zoom[axis.key][0], whole[0]), min(zoom[axis.key][1], whole[1])
    return axis.replace(low=low, high=high, limits=whole) if low < high else axis


class Scales:
    """How far the response and the members' disagreement range, judged on a few rows."""

    def __init__(self, fitted: Fitted, probe: Array) -> None:
        self._fitted = fitted
        self._probe = probe
        self.flush = [input_axis(column) for column in fitted.inputs]
        self.roomy = [input_axis(column, 0.02) for column in fitted.inputs]

    @functools.cached_property
    def bar(self) -> ColourBar:
        """For the response: the target's span, widened to what the model says on the rows."""
        target = self._fitted.target
        if target.levels:
            return ColourBar(axis=Axis(low=0, high=1, label="probability"), rgba=ramp())
        ends = [target.low, target.high, *_quantiles(self._predicted[1], [0.01, 0.99])]
        return ColourBar(
            axis=Axis.around(ends, 0, label=target.label, time=target.time), rgba=ramp()
        )

    @functools.cached_property
    def response(self) -> Axis:
        """The y axis of a profile."""
        axis = self.bar.axis
        if self._fitted.classes:
            # Room for the findings' bars, short of a tick at -0.1.
            low, high = -0.099, CLASS_LANES[1] + 0.02
        else:
            low, high = axis.at(-0.08), axis.at(1.08)
        return axis.replace(low=low, high=high, limits=(low, high), key="response")

    @functools.cached_property
    def disagreement(self) -> ColourBar:
        """Up to three times a large disagreement on the rows, since it grows away from them."""
        target = self._fitted.target
        high = 1.0
        if not target.levels:
            usual = _quantiles(np.ptp(self._predicted[0], axis=0), [0.9])
            high = 3 * max(usual, default=0) or self.bar.axis.span / 10
        what = "probability" if target.levels else target.label
        label = f"highest − lowest member, {what}"
        return ColourBar(axis=Axis(low=0, high=high, label=label), rgba=ramp("magma"))

    @functools.cached_property
    def product(self) -> ColourBar:
        """Up to the usual product of memberships on the rows, which is small for many members."""
        usual = max(_quantiles(self._predicted[0].prod(axis=0).max(axis=1), [0.75]), default=1)
        return ColourBar(axis=Axis(low=0, high=max(usual, 1e-30), label="product"), rgba=ramp())

    @functools.cached_property
    def _predicted(self) -> tuple[Array, Array]:
        return self._fitted.ensemble.predict(self._probe)


def _quantiles(values: Array, shares: list[float]) -> list[float]:
    known = values[np.isfinite(values)]
    return np.quantile(known, shares).tolist() if known.size else []
