"""Reading new rows as a session's columns were read, and giving points back as a DataFrame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from transect.records import Array
from transect.table.columns import Column, Table
from transect.table.reading import Reading, read_table

if TYPE_CHECKING:
    import pandas as pd


def read_like(source: Any, columns: Sequence[Column], reading: Reading | None = None) -> Table:
    """The source's rows under `columns`, found by name. An unseen level is NaN and flagged."""
    table = read_table(source, reading)
    values = table.values[:, [table.index(column.name) for column in columns]]
    unseen = np.zeros(len(values), bool)
    for cells, column in zip(values.T, columns, strict=True):
        if column.levels:
            known = {level: i for i, level in enumerate(column.levels)}
            codes = np.array([known.get(each, np.nan) for each in table.column(column.name).levels])
            there = ~np.isnan(cells)
            cells[there] = codes[cells[there].astype(int)]
            unseen |= there & np.isnan(cells)
    return table.replace(columns=tuple(columns), values=values, unseen=unseen)


def stream_like(
    source: Any, columns: Sequence[Column], reading: Reading | None = None
) -> Iterator[Table]:
    """`read_like`, a block of rows at a time."""
    yield read_like(source, columns, reading)


def to_frame(columns: Sequence[Column], points: Array) -> pd.DataFrame:
    """Points (points, columns) with the labels, types and values of the user's own table."""
    import pandas as pd

    return pd.DataFrame(
        {
            column.name: np.array([*column.levels, None])[np.nan_to_num(cells, nan=-1).astype(int)]
            if column.levels
            else cells
            for column, cells in zip(columns, points.T, strict=True)
        }
    )
