"""The one way in for every table. Importing this module loads no table library."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    from transect.table.columns import Table


class Reading(BaseModel):
    """What a user can say about a file, to settle what it leaves open."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    sheet: str | None = Field(None, description="The workbook's sheet, by name or number from 1.")
    header: int | None = Field(
        None, ge=0, description="The line that holds the column names, or 0 if none does."
    )
    delimiter: str | None = Field(
        None, description="What separates the cells: one character, 'tab' or 'space'."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    dates: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="The order of day, month and year in dates such as 03/04/2024."
    )
    encoding: str | None = Field(None, description="The text encoding, such as windows-1250.")
    missing: tuple[str, ...] = Field(
        (), description="More spellings of a missing value, such as -999."
    )
    kind: dict[str, str] = Field(
        {},
        description="COLUMN=KIND, where KIND is number, integer, time, binary, nominal, ordinal"
        " or ordinal:low,medium,high.",
    )


def read_table(source: Any, reading: Reading | None = None) -> Table:
    """Every usable column of a path or a DataFrame."""
    from pathlib import Path

    import numpy as np
    import pandas as pd

    from transect.table.columns import Column, Table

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
