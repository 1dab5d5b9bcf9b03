"""Predictions for the rows of a table."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from transect.errors import TransectError
from transect.examples import locate
from transect.plugin.ensemble import TakesNewLevels
from transect.records import Array
from transect.table.columns import Column, Table
from transect.table.matching import read_like, stream_like, to_frame
from transect.table.reading import Reading
from transect.trust.fitted import Fitted

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 50_000
_IN_UNITS = ("prediction", "low", "high")


class Block(NamedTuple):
    """Some rows of output, and what the reader noted about them."""

    columns: dict[str, Array]
    notes: tuple[str, ...]


def predict_blocks(fitted: Fitted, source: Any, reading: dict[str, Any]) -> Iterator[Block]:
    """Blocks in the order of the file, which is never wholly in memory."""
    for table in stream_like(
        locate(source), fitted.inputs, Reading.given(**reading), _growing(fitted)
    ):
        columns = _predict(fitted, table)
        if fitted.target.time:
            columns |= {name: _moments(fitted.target, columns[name]) for name in _IN_UNITS}
        yield Block(columns, table.notes)


def predict_frame(fitted: Fitted, source: Any, reading: dict[str, Any]) -> pd.DataFrame:
    """With the index of a DataFrame that was given, and classes or dates in their own type."""
    import pandas as pd

    table = read_like(locate(source), fitted.inputs, Reading.given(**reading), _growing(fitted))
    frame = pd.DataFrame(_predict(fitted, table))
    if fitted.classes:
        codes = pd.Index(fitted.classes).get_indexer(frame["prediction"])
        frame["prediction"] = to_frame([fitted.target], codes[:, None].astype(float)).iloc[:, 0]
    for name in _IN_UNITS if fitted.target.time else ():
        frame[name] = to_frame([fitted.target], frame[[name]].to_numpy()).iloc[:, 0]
    return frame.set_axis(source.index) if isinstance(source, pd.DataFrame) else frame


def _predict(fitted: Fitted, table: Table) -> dict[str, Array]:
    if table.columns == fitted.inputs:
        whole = _in_parts(fitted, table.values)
    else:
        whole = _with_new_levels(fitted, table)
    if table.unseen is not None:
        whole["on_data"] &= ~table.unseen
    mean = whole["mean"]
    if fitted.classes:
        answer = {"prediction": np.array(fitted.classes, object)[whole["best"]]}
        answer |= {f"p_{name}": mean[:, index] for index, name in enumerate(fitted.classes)}
    else:
        answer = {"prediction": mean[:, 0], "low": whole["low"], "high": whole["high"]}
    return answer | {"spread": whole["spread"], "on_data": whole["on_data"]}


def _moments(target: Column, seconds: Array) -> Array:
    """Dates in ISO form: to the second, unless the whole column spans only minutes."""
    unit, ticks = ("s", 1) if target.high - target.low > 1000 else ("us", 1e6)
    texts = np.datetime_as_string(np.rint(seconds * ticks).astype(f"M8[{unit}]"))
    return np.where(np.isnan(seconds), "", texts)


def _growing(fitted: Fitted) -> int:
    return len(fitted.inputs) if isinstance(fitted.ensemble, TakesNewLevels) else 0


def _in_parts(fitted: Fitted, points: Array) -> dict[str, Array]:
    starts = range(0, max(len(points), 1), _ROWS_AT_ONCE)
    parts = [fitted.predict(points[start : start + _ROWS_AT_ONCE]) for start in starts]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _with_new_levels(fitted: Fitted, table: Table) -> dict[str, Array]:
    """The user's model gets the new levels or, if it refuses them, missing cells."""
    assert isinstance(fitted.ensemble, TakesNewLevels)
    try:
        wider = dataclasses.replace(fitted, ensemble=fitted.ensemble.over(table.columns))
        return _in_parts(wider, table.values)
    except TransectError:
        known = [len(column.levels) or np.inf for column in fitted.inputs]
        return _in_parts(fitted, np.where(table.values < known, table.values, np.nan))
