"""The one way in for every table."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from transect.table.columns import Column, Table


class Reading(BaseModel):
    """What a user can say about a file, to settle what it leaves open."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    sheet: str | None = None
    kind: dict[str, str] = {}


def read_table(source: Any, reading: Reading | None = None) -> Table:
    """Every usable column of a path or a DataFrame."""
    from pathlib import Path

    import pandas as pd

    frame = source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    columns, cells = [], []
    for name, series in frame.items():
        levels: tuple[str, ...] = ()
        if series.dtype.kind in "if":
            values = series.to_numpy(float)
        else:
            codes, found = pd.factorize(series, sort=True)
            values, levels = np.where(codes < 0, np.nan, codes), tuple(map(str, found))
        columns.append(Column.describe(str(name), values, levels))
        cells.append(values)
    return Table(
        name="table" if frame is source else Path(source).stem,
        columns=tuple(columns),
        values=np.column_stack(cells),
        lines=np.arange(len(frame)) + 2,
    )
