"""The inputs that `explore --inputs auto` takes from the dominant sets."""

import dataclasses
from collections.abc import Sequence
from typing import Literal

import numpy as np

from transect.errors import TransectError
from transect.plugin.components import FeatureSelector
from transect.plugin.registry import Registry
from transect.plugin.selection import WEAK
from transect.records import Array
from transect.selection.folding import fold
from transect.selection.rows import prepare
from transect.table.columns import Column, Table
from transect.tasks import Runner

OPTIONS = {"size": 14, "gain": 0.003, "significance": 0.1}
"""Looser than for `select`: a model loses more by lacking an input than by having an idle one."""
AS_GOOD = 0.9
"""A second set counts if it has this share of the best one's R."""
MOST_BENT = 3000


def auto_inputs(
    table: Table,
    target: str | Sequence[str],
    seed: int,
    runner: Runner,
    registry: Registry,
    *,
    order: Literal["auto", "rows", "none"] = "auto",
    groups: Array | None = None,
) -> list[str]:
    """The inputs of the dominant sets for one target or several, in the table's order.

    A set that is only moderate counts too, since a curved response lowers R.
    """
    named = tuple(table.index(name) for name in ([target] if isinstance(target, str) else target))
    selecting, _ = prepare(table, named, groups, order, WEAK, seed, runner)
    widened, origins = _with_bends(selecting.table, named)
    selector = registry.make(FeatureSelector, "genetic")
    unset = {name: OPTIONS[name] for name in OPTIONS.keys() - selector.model_fields_set}
    found = selector.model_copy(update=unset).select(dataclasses.replace(selecting, table=widened))
    sets = fold(widened, found.sets, named=True)
    chosen: set[str] = set()
    for name in (table.names[i] for i in named):
        own = [each for each in sets if each.output == name]
        if not own:
            raise TransectError(
                f"No set of columns predicts '{name}' on held-out rows with R of {WEAK} or more, "
                "though R misses inputs that act only through their product. Name the inputs with "
                "--inputs, or leave that out to use all."
            )
        good = (each for each in own if each.r >= AS_GOOD * own[0].r)
        chosen.update(origins.get(name, name) for each in good for name in each.inputs)
    return [name for name in table.names if name in chosen]


def _with_bends(table: Table, outputs: tuple[int, ...]) -> tuple[Table, dict[str, str]]:
    """The table with each number's distance from its median, and whose each of those columns is.

    R sees only slopes, and would miss an input along which the response peaks or dips.
    """
    taken, origins = set(table.names), {}
    columns, cells = list(table.columns), [table.values]
    for i, column in enumerate(table.columns if len(table.columns) <= MOST_BENT else ()):
        known = table.values[~np.isnan(table.values[:, i]), i]
        if i in outputs or column.levels or len(np.unique(known)) < 3:
            continue
        name = f"|{column.name}|"
        while name in taken:
            name += "'"
        taken.add(name)
        origins[name] = column.name
        cells.append(np.abs(table.values[:, i] - np.median(known)))
        columns.append(Column.describe(name, cells[-1]))
    return table.replace(columns=tuple(columns), values=np.column_stack(cells)), origins
