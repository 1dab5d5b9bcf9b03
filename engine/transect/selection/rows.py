"""Which rows a selector is given, and which of those it must not search."""

from typing import Literal

import numpy as np

from transect.errors import TransectError
from transect.plugin.selection import Selecting
from transect.records import Array
from transect.table.columns import Table
from transect.tasks import Runner, task_rng
from transect.trust.resampling import join_groups, twin_groups

FEWEST_ROWS = 20
MOST_ROWS = 20_000
MOST_CELLS = 10_000_000
BLOCKS = 60


def prepare(
    table: Table,
    outputs: tuple[int, ...],
    groups: Array | None,
    order: Literal["auto", "rows", "none"],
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
    twins = twin_groups(table.values)
    groups = twins if groups is None else join_groups(groups[kept], twins)
    held_out = hold_out(groups, rng)
    if min(held_out.sum(), (~held_out).sum()) < FEWEST_ROWS // 4:
        raise TransectError(
            "The rows fall into too few groups to hold some out. Give more groups, or more "
            "distinct rows."
        )
    return Selecting(table, outputs, held_out, groups, order, threshold, seed, runner), notes


def thinned(rows: int, columns: int, rng: np.random.Generator) -> Array:
    """Ascending indices: every row, or one from each of many even stretches of a long table.

    Even stretches keep a series a series, and the random place in each avoids any period in it.
    """
    kept = min(rows, MOST_ROWS, max(MOST_CELLS // columns, 1))
    edges = np.arange(kept + 1) * rows // kept
    return rng.integers(edges[:-1], edges[1:])


def hold_out(groups: Array, rng: np.random.Generator) -> Array:
    """(rows,) bool: about a third of the rows, in whole groups (rows,).

    The table is cut into blocks, and one of each three in a row is held out. So neighbours in a
    series mostly stay together, and a sorted table is still sampled from end to end.
    """
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    blocks = min(BLOCKS, len(first))
    block = np.argsort(np.argsort(first))[group] * blocks // len(first)
    held = np.arange(0, blocks - 1, 3)
    return np.isin(block, rng.integers(held, np.minimum(held + 3, blocks)))
