"""Which columns are targets and which are inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from transect.records import Array
from transect.table.columns import Table
from transect.table.reading import Reading, read_table

Names = str | Sequence[Any] | None


@dataclass(frozen=True)
class Study:
    """A table with a role for each column."""

    table: Table
    """The inputs, then the targets. With several targets, one of them may be NaN in a row."""
    targets: tuple[str, ...]
    inputs: tuple[str, ...]
    order: Literal["auto", "rows", "none"]
    groups: Array | None
    """(rows,) integer labels."""


def read_study(
    source: Any,
    reading: Reading | None = None,
    *,
    target: Names = None,
    inputs: Names = None,
    exclude: Names = None,
    order: str | None = None,
    group: str | None = None,
    verbatim: bool = False,
) -> Study:
    """The columns that a job uses."""
    table = read_table(source, reading)

    def named(names: Names) -> list[str]:
        listed = names.split(",") if isinstance(names, str) else list(names or ())
        return [table.column(str(name)).name for name in listed]

    targets = named(target) or table.names[-1:]
    by = [] if order in (None, "auto", "rows", "none") else named(order)
    others = {*targets, *named(exclude), *named(group)}
    chosen = named(inputs) or [name for name in table.names if name not in others]
    used = [table.index(name) for name in (*chosen, *targets)]
    rows = np.flatnonzero(~np.isnan(table.values[:, used[len(chosen) :]]).all(axis=1))
    if by:
        rows = rows[np.argsort(table.values[rows, table.index(by[0])], kind="stable")]
    labels = table.values[rows, table.index(group)] if group else None
    return Study(
        table.replace(
            columns=tuple(table.columns[i] for i in used),
            values=table.values[np.ix_(rows, used)],
            lines=table.lines[rows],
        ),
        tuple(targets),
        tuple(chosen),
        "rows" if by or order == "rows" else "none" if order == "none" else "auto",
        None if labels is None else np.unique(labels, return_inverse=True)[1],
    )
