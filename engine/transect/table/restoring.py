"""Points as the DataFrame that a user's own model was fitted on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from transect.records import Array
from transect.table.columns import Column, Origin, Scalar


def restore_frame(columns: Sequence[Column], points: Array) -> pd.DataFrame:
    """See `matching.to_frame`."""
    restored = {
        position: (_levels if column.levels else _quantities)(column, points[:, position])
        for position, column in enumerate(columns)
    }
    labels = [c.name if c.origin.label is None else c.origin.label for c in columns]
    return pd.DataFrame(restored, copy=False).set_axis(pd.Index(labels), axis=1)


def _levels(column: Column, cells: Array) -> pd.Series:
    origin = column.origin
    absent = np.isnan(cells)
    codes = np.where(absent, -1, np.rint(cells).clip(0, len(column.levels) - 1)).astype(int)
    values = origin.values or column.levels
    if origin.categories is not None:
        places = {value: place for place, value in enumerate(origin.categories)}
        codes = np.array([*(places[value] for value in values), -1])[codes]
        categories = _index(origin.categories, origin)
        return pd.Series(pd.Categorical.from_codes(codes, categories, origin.ordered))
    found = pd.Series(_index(values, origin))
    return found.reindex(codes).reset_index(drop=True)


def _index(values: Sequence[Scalar], origin: Origin) -> pd.Index:
    if origin.dtype.startswith("interval"):  # from pandas.cut, kept as '(0.0, 2.5]'
        ends = [tuple(map(float, str(value)[1:-1].split(","))) for value in values]
        closed = pd.api.types.pandas_dtype(origin.dtype).closed
        return pd.IntervalIndex.from_tuples(ends, closed).astype(origin.dtype)
    return pd.Index(values, dtype=origin.dtype or None)


def _quantities(column: Column, cells: Array) -> Any:
    origin = column.origin
    dtype = pd.api.types.pandas_dtype(origin.dtype or ("M8[us]" if column.time else float))
    if isinstance(dtype, pd.PeriodDtype) or dtype.kind == "M":
        moments = pd.Series(np.rint(cells * 1e6).astype("M8[us]"))
        if isinstance(dtype, pd.PeriodDtype):
            return moments.dt.to_period(dtype.freq)
        zoned = getattr(dtype, "tz", None)
        return (moments.dt.tz_localize("UTC") if zoned else moments).astype(dtype)
    if dtype.kind == "m":
        return pd.Series(np.rint(cells * 1e6).astype("m8[us]")).astype(dtype)
    if dtype.kind in "iu":
        cells = np.rint(cells)
        room = np.iinfo(getattr(dtype, "numpy_dtype", dtype))
        has_no_null = isinstance(dtype, np.dtype) and np.isnan(cells).any()
        if has_no_null or np.any((cells < room.min) | (cells > room.max)):
            return cells  # casting would wrap them round
    return pd.Series(cells).astype(dtype) if dtype.kind in "iuf" else cells
