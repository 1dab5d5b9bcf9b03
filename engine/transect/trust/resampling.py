"""Which rows belong together, and which of them each member sees."""

import math

import numpy as np

from transect.records import Array
from transect.tasks import task_rng

BLOCKS = 10


def draw_bags(
    groups: Array, members: int, seed: int, classes: Array | None = None, *, ordered: bool = False
) -> Array:
    """A balanced bootstrap of whole groups: (members, rows) counts, from groups (rows,).

    Each group's counts over the members are the quantiles of the bootstrap's Poisson law, so every
    row is held out by the same number of members (three of ten) and none is left without a test.
    Given classes (rows,), each member also gets its share of each class. Where the groups are
    `ordered` blocks of time, a member holds out consecutive ones, so that few of its held-out rows
    have a neighbour that it saw.
    """
    rng = task_rng(seed, "bags")
    _, first, label = np.unique(groups, return_index=True, return_inverse=True)
    order = np.arange(len(first)) if ordered else rng.permutation(len(first))
    if classes is not None and not ordered:
        order = order[np.argsort(classes[first][order], kind="stable")]

    width = max(members, 3)
    poisson = np.cumsum([math.exp(-1) / math.factorial(k) for k in range(12)])
    pattern = np.searchsorted(poisson, np.arange(1, width + 1) / (width + 0.5)).astype(np.uint8)
    # Each run of `width` groups is a Latin square: one shuffled pattern, turned a step per group.
    # Blocks, or fewer groups than that, take evenly spaced turns of the sorted pattern instead.
    size = len(order) if ordered else min(width, len(order))
    patterns = np.tile(pattern, (-(-len(order) // size), 1))
    if size == width and not ordered:
        patterns = rng.permuted(patterns, axis=1)
    turns = np.arange(size) * width // size
    counts = np.empty((members, len(order)), np.uint8)
    for member in range(members):
        counts[member, order] = patterns[:, (turns + member) % width].ravel()[: len(order)]
    return counts[:, label]


def twin_groups(*tables: Array) -> Array:
    """Labels (rows,) that are equal for rows that are identical in all the arrays given.

    In a coarse table, such as a few yes-or-no answers, separate cases coincide by chance. Holding
    out all of those together would hide whole kinds of case, so there each row stands alone.
    """
    columns = [column for table in tables for column in table.reshape(len(table), -1).T]
    labels = _label_rows(columns)
    twins = len(labels) - labels.max() - 1
    if twins:
        rng = task_rng(0, "twins")
        by_chance = len(labels) - _label_rows([rng.permutation(c) for c in columns]).max() - 1
        if by_chance < twins / 2:
            return labels
    return np.arange(len(labels))


def count_shared(table: tuple[Array, ...], other: tuple[Array, ...]) -> int:
    """How many rows of `other` are in `table` too, and not by chance. Each is arrays of columns."""
    labels = twin_groups(*(np.concatenate(pair) for pair in zip(table, other, strict=True)))
    return int(np.isin(labels[len(table[0]) :], labels[: len(table[0])]).sum())


def join_groups(groups: Array, twins: Array) -> Array:
    """Labels (rows,) from 0 under which both a user's groups and identical rows stay together."""
    labels = np.unique(groups, return_inverse=True)[1]
    while True:
        joined = _lowest_within(labels, _lowest_within(twins, labels))
        if np.array_equal(joined, labels):
            return np.unique(labels, return_inverse=True)[1]
        labels = joined


def time_blocks(groups: Array) -> Array:
    """Labels (rows,) of blocks of whole groups, taken in the order of their first rows.

    The blocks have about as many rows each, even where the groups run side by side in time.
    """
    _, first, label = np.unique(groups, return_index=True, return_inverse=True)
    place = np.argsort(np.argsort(first))[label]
    sizes = np.bincount(place)
    blocks = (np.cumsum(sizes) - sizes) * BLOCKS // len(groups)
    if len(np.unique(blocks)) < 3:  # one group has nearly every row
        blocks = np.arange(len(sizes)) * BLOCKS // len(sizes)
    return np.unique(blocks, return_inverse=True)[1][place]


def _lowest_within(labels: Array, values: Array) -> Array:
    lowest = np.full(labels.max() + 1, values.max())
    np.minimum.at(lowest, labels, values)
    return lowest[labels]


def _label_rows(columns: list[Array]) -> Array:
    """Labels from 0 in order of first appearance, through a 64-bit hash of each row."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= (column + 0.0).astype(np.float64).view(np.uint64)  # adding 0 turns -0 into 0
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    _, first, labels = np.unique(hashes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[labels]
