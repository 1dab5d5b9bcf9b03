"""Tours: states to glide through, each with a caption."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transect.errors import TransectError
from transect.regions.results import Finding
from transect.scene.moves import moved
from transect.scene.state import ViewState
from transect.table.columns import Column, filled
from transect.trust.fitted import Fitted

if TYPE_CHECKING:
    from transect.scene import Scene

_SLICING_VIEWS = ("profiles", "slice", "matrix")
_SWEEP_SECONDS = 8.0
_WORST_ROWS = 10


class Stop(NamedTuple):
    """A state, with the seconds taken to reach it and to stay on it."""

    state: ViewState
    caption: str
    travel: float = 0.8
    stay: float = 2.5


def slicing(state: ViewState) -> ViewState:
    """The state in a view that shows where the inputs stand."""
    return state if state.view in _SLICING_VIEWS else state.replace(view=_SLICING_VIEWS[0])


def at_finding(scene: Scene, state: ViewState, number: int) -> ViewState:
    """A finding's place, seen with the layers and options of `state`."""
    place = scene.start(slicing(state).view, finding=number)
    return place.replace(layers=state.layers, options=state.options)


def along_input(state: ViewState, column: Column) -> list[Stop]:
    """One input runs as time over its span, or from level to level."""
    state = slicing(state).replace(finding=None)

    def stop(value: float, caption: str, travel: float, stay: float) -> Stop:
        return Stop(state.replace(at=state.at | {column.name: float(value)}), caption, travel, stay)

    if column.levels:
        return [stop(i, f"{column.name}: {name}", 0, 1.5) for i, name in enumerate(column.levels)]
    caption = f"{column.name} from {column.format(column.low)} to {column.format(column.high)}"
    return [stop(end, caption, _SWEEP_SECONDS, 0.4) for end in (column.low, column.high)]


def through_findings(scene: Scene, state: ViewState, findings: tuple[Finding, ...]) -> list[Stop]:
    """Each finding in turn, for long enough to read it."""
    if not findings:
        raise TransectError("There are no findings to visit.")
    return [Stop(at_finding(scene, state, i), f.text, stay=4) for i, f in enumerate(findings)]


def to_largest_errors(fitted: Fitted, state: ViewState) -> list[Stop]:
    """The held-out rows that the model gets most wrong, the worst first."""
    held, target = fitted.test or fitted.held_out, fitted.target
    if held is None:
        raise TransectError("The model may have seen every row, so its errors are not known.")
    if target.levels:
        said = held.predicted.argmax(axis=1)
        errors = (1 - held.predicted[np.arange(len(said)), held.y.astype(int)]) * (said != held.y)
    else:
        said = held.predicted[:, 0]
        errors = np.abs(held.y - said)
    worst = [row for row in np.argsort(-errors, kind="stable")[:_WORST_ROWS] if errors[row] > 0]
    if not worst:
        raise TransectError("The model gets every held-out row right.")
    return [
        Stop(
            moved(fitted, slicing(state), filled(fitted.inputs, held.x[[row]])[0]),
            f"{'Test row' if held.test else 'Row'} {held.lines[row]}: {target.name} is "
            f"{target.format(held.y[row])}, and was predicted as {target.format(said[row])} "
            "when held out",
            stay=3,
        )
        for row in worst
    ]
