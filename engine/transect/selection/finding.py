"""From a table to its dominant sets, and to the inputs that they suggest."""

import dataclasses
from typing import Any

import numpy as np

from transect.errors import TransectError
from transect.examples import locate
from transect.plugin.components import Component, FeatureSelector, ModelSource
from transect.plugin.registry import Registry, installed
from transect.plugin.selection import STRONG
from transect.progress import Progress
from transect.records import Array
from transect.selection.folding import NEAR_COPY, fold
from transect.selection.results import Selection
from transect.selection.rows import prepare
from transect.selection.rules import with_rules
from transect.table.columns import Table
from transect.table.reading import Reading, read_table
from transect.table.roles import Names
from transect.table.words import counted
from transect.tasks import Runner, stopped_by

ORDERS = (None, "auto", "rows", "none")
RULES_SHOWN = 10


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
        keep = [*_names(outputs), *_names(None if order in ORDERS else order), *_names(group)]
        table = read_table(locate(table), Reading.given(**reading), exclude=exclude, keep=keep)
        exclude = None
    table, named, groups = _arrange(table, outputs, exclude, order, group)
    with Runner(jobs, progress, scheduler) as runner, progress.explaining_compiles():
        selecting, notes = prepare(table, named, groups, order, threshold, seed, runner)
        with stopped_by(progress.cancelled):
            found = selector.select(selecting)
        sets = fold(selecting.table, found.sets, bool(named))
        if source:
            sets = with_rules(selecting, sets, source)
    if folded := len(found.sets) - len(sets):
        notes.append(
            f"Left out as differing from another only by near-copies of its columns "
            f"(|r| of {NEAR_COPY} or more): {counted(folded, 'set')}."
        )
    notes = [*table.notes, *notes, *found.notes]
    selection = Selection(table, sets, method, threshold, tuple(notes), found.progress)
    return selection if sets else dataclasses.replace(selection, notes=(selection.verdict, *notes))


def _names(names: Names) -> list[Any]:
    """A name that holds a comma must come in a list."""
    if isinstance(names, str):
        return [name for name in names.split(",") if name.strip()]
    return [] if names is None else list(names) if np.iterable(names) else [names]


def _arrange(
    table: Table, outputs: Names, exclude: Names, order: str | None, group: str | None
) -> tuple[Table, tuple[int, ...], Array | None]:
    """The columns to search with their rows in order, the outputs' places, and the rows' groups."""

    def find(names: Names) -> list[int]:
        return list(dict.fromkeys(table.index(str(name)) for name in _names(names)))

    by, batch = find(None if order in ORDERS else order), find(group)
    named, unused = find(outputs), {*find(exclude), *by, *batch}
    if both := unused.intersection(named):
        raise TransectError(
            f"'{table.names[min(both)]}' is an output, and is also named by --exclude, --order or "
            "--group. Give it one role."
        )
    used = [i for i in range(len(table.columns)) if i not in unused]
    rows = np.arange(len(table.values))
    if by:
        if any(table.columns[i].kind == "nominal" for i in by):
            raise TransectError(
                f"'{order}' holds categories, which give the rows no order. Use --group for rows "
                "that go together."
            )
        rows = np.lexsort(table.values[:, by[::-1]].T)
    groups = None
    if batch:
        groups = np.unique(table.values[np.ix_(rows, batch)], axis=0, return_inverse=True)[1]
    if unused:
        table = table.replace(
            columns=tuple(table.columns[i] for i in used),
            values=table.values[np.ix_(rows, used)],
            lines=table.lines[rows],
        )
    return table, tuple(used.index(i) for i in named), groups
