"""Which rows a selector is given, and which of those it must not search."""

import numpy as np

from transect.records import Array
from transect.trust.resampling import join_groups, twin_groups

MOST_ROWS = 20_000
MOST_CELLS = 10_000_000
BLOCKS = 60


def thinned(rows: int, columns: int, rng: np.random.Generator) -> Array:
    """Ascending indices: every row, or one from each of many even stretches of a long table.

    Even stretches keep a series a series, and the random place in each avoids any period in it.
    """
    kept = min(rows, MOST_ROWS, max(MOST_CELLS // columns, 1))
    edges = np.arange(kept + 1) * rows // kept
    return rng.integers(edges[:-1], edges[1:])


def hold_out(values: Array, groups: Array | None, rng: np.random.Generator) -> Array:
    """(rows,) bool: about a third of values (rows, columns).

    The table is cut into blocks, and one of each three in a row is held out. So neighbours in a
    series mostly stay together, and a sorted table is still sampled from end to end. A group stays
    together, as do identical rows.
    """
    twins = twin_groups(values)
    groups = twins if groups is None else join_groups(groups, twins)
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    blocks = min(BLOCKS, len(first))
    block = np.argsort(np.argsort(first))[group] * blocks // len(first)
    held = np.arange(0, blocks - 1, 3)
    return np.isin(block, rng.integers(held, np.minimum(held + 3, blocks)))
