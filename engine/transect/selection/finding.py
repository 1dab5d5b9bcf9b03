"""From a table to its dominant sets, and to the inputs that they suggest."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from transect.errors import TransectError
from transect.examples import locate
from transect.plugin.components import Component, FeatureSelector, ModelSource
from transect.plugin.registry import Registry, installed
from transect.plugin.selection import STRONG, WEAK, Selecting
from transect.progress import Progress
from transect.records import Array
from transect.selection.folding import NEAR_COPY, fold
from transect.selection.results import Selection
from transect.selection.rows import hold_out, thinned
from transect.selection.rules import with_rules
from transect.table.columns import Table
from transect.table.reading import Reading, read_table
from transect.tasks import Runner, stopped_by, task_rng

FEWEST_ROWS = 20
RULES_SHOWN = 6
AUTO_OPTIONS = {"size": 10, "gain": 0.003, "significance": 0.2}
"""Looser than for `select`: a model loses more by lacking an input than by having an idle one."""

Names = str | Sequence[Any] | None


def select(
    table: Any,
    outputs: Names = None,
    *,
    exclude: Names = None,
    order: str | None = None,
    group: str | None = None,
    threshold: float = STRONG,
    method: str = "genetic",
    rules: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    options: dict[str, dict[str, Any]] | None = None,
    progress: Progress | None = None,
    registry: Registry | None = None,
    **reading: Any,
) -> Selection:
    """Find the sets of columns that predict another, with a multiple correlation of `threshold`.

    `table` is a path or a DataFrame. With no `outputs`, any column may be one. The other keywords
    are the flags of `transect select`.
    """
    registry, progress = registry or installed(), progress or Progress()
    options = options or {}
    if not 0 < threshold < 1:
        raise TransectError(
            f"The threshold is an R, and {threshold} is none. Give one from 0 to 1."
        )
    for name, given in options.items():
        registry.make(Component, name, given)
    selector = registry.make(FeatureSelector, method, options.get(method))
    few_rules = {"rules": RULES_SHOWN} | options.get("fuzzy", {})
    source = registry.make(ModelSource, "fuzzy", few_rules) if rules else None
    if not isinstance(table, Table):
        table = read_table(locate(table), Reading(**reading))
    table, named, groups = _arrange(table, outputs, exclude, order, group)
    with Runner(jobs, progress, scheduler) as runner, progress.explaining_compiles():
        selecting, notes = _selecting(table, named, groups, order, threshold, seed, runner)
        with stopped_by(progress.cancelled):
            found = selector.select(selecting)
        sets = fold(selecting.table, found.sets, bool(named))
        if source:
            sets = with_rules(selecting, sets, source)
    if folded := len(found.sets) - len(sets):
        notes.append(
            f"Left out as differing from another only by near-copies of its columns "
            f"(|r| of {NEAR_COPY} or more): {folded} set{'s' * (folded > 1)}."
        )
    notes = [*table.notes, *notes, *found.notes]
    selection = Selection(table, sets, method, threshold, tuple(notes), found.progress)
    return selection if sets else dataclasses.replace(selection, notes=(selection.verdict, *notes))


def auto_inputs(
    table: Table,
    target: str | Sequence[str],
    seed: int,
    runner: Runner,
    registry: Registry,
    *,
    order: str | None = None,
    groups: Array | None = None,
) -> list[str]:
    """The inputs of the dominant sets for one target or several, in the table's order.

    A set that is only moderate counts too, since a curved response lowers R.
    """
    targets = [target] if isinstance(target, str) else list(target)
    named = tuple(table.index(name) for name in targets)
    selecting, _ = _selecting(table, named, groups, order, WEAK, seed, runner)
    selector = registry.make(FeatureSelector, "genetic")
    unset = {k: v for k, v in AUTO_OPTIONS.items() if k not in selector.model_fields_set}
    found = selector.model_copy(update=unset).select(selecting)
    sets = fold(selecting.table, found.sets, named=True)
    chosen: set[str] = set()
    for name in (table.names[i] for i in named):
        own = [each for each in sets if each.output == name]
        if not own:
            raise TransectError(
                f"No set of columns predicts '{name}' on held-out rows with R of {WEAK} or more, "
                "and R misses a response that only peaks or dips. Name the inputs with --inputs, "
                "or leave that out to use all."
            )
        chosen.update(*(each.inputs for each in own if each.r >= 0.9 * own[0].r))
    return [name for name in table.names if name in chosen]


def _arrange(
    table: Table, outputs: Names, exclude: Names, order: str | None, group: str | None
) -> tuple[Table, tuple[int, ...], Array | None]:
    """The columns to search with their rows in order, the outputs' places, and the rows' groups."""

    def find(names: Names) -> list[int]:
        if isinstance(names, str):
            names = [names] if names in table.names else names.split(",")
        return list(dict.fromkeys(table.index(str(name)) for name in names or ()))

    by = [] if order in (None, "auto", "rows", "none") else [table.index(str(order))]
    batch = [] if group is None else [table.index(group)]
    named, unused = find(outputs), {*find(exclude), *by, *batch}
    if both := unused.intersection(named):
        raise TransectError(
            f"'{table.names[min(both)]}' is an output, and is also named by --exclude, --order or "
            "--group. Give it one role."
        )
    used = [i for i in range(len(table.columns)) if i not in unused]
    rows = np.arange(len(table.values))
    if by:
        rows = np.argsort(table.values[:, by[0]], kind="stable")
    groups = np.unique(table.values[rows, batch[0]], return_inverse=True)[1] if batch else None
    if unused:
        table = table.replace(
            columns=tuple(table.columns[i] for i in used),
            values=table.values[np.ix_(rows, used)],
            lines=table.lines[rows],
        )
    return table, tuple(used.index(i) for i in named), groups


def _selecting(
    table: Table,
    outputs: tuple[int, ...],
    groups: Array | None,
    order: str | None,
    threshold: float,
    seed: int,
    runner: Runner,
) -> tuple[Selecting, list[str]]:
    """What the selector is given, and notes on it."""
    if len(table.columns) <= max(len(outputs), 1):
        raise TransectError(
            "No column is left to predict from. Name fewer outputs, or add columns."
        )
    rows = np.arange(len(table.values))
    if outputs:
        rows = rows[~np.isnan(table.values[:, outputs]).all(axis=1)]
    if len(rows) < FEWEST_ROWS:
        raise TransectError(
            f"{len(rows)} rows are too few to confirm a set on some of them. "
            f"Give at least {FEWEST_ROWS}."
        )
    rng = task_rng(seed, "selection")
    kept = rows[thinned(len(rows), len(table.columns), rng)]
    notes = []
    if len(kept) < len(rows):
        notes.append(f"The sets come from an even sample of {len(kept):,} of {len(rows):,} rows.")
    table = table.replace(values=table.values[kept], lines=table.lines[kept])
    held_out = hold_out(table.values, None if groups is None else groups[kept], rng)
    if min(held_out.sum(), (~held_out).sum()) < FEWEST_ROWS // 4:
        raise TransectError(
            "The rows fall into too few groups to hold some out. Give more groups, or more "
            "distinct rows."
        )
    series: Any = "auto" if order in (None, "auto") else "none" if order == "none" else "rows"
    return Selecting(table, outputs, held_out, series, threshold, seed, runner), notes
