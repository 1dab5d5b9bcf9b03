"""Columns of every kind as features for a linear fit, safe from wild values and missing cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from transect.plugin import Array, Column, Selecting, TransectError, checkpoint
from transect_plugins.dominant.correlation import Moments, correlations

MOST_FEATURES = 8000
MOST_LEVELS = 30
CLOSE = 0.7
"""The correlation from which one column may stand in for another's missing cell."""


@dataclass(frozen=True)
class Features:
    """The usable columns of a table. Columns are counted among these alone."""

    names: tuple[str, ...]
    values: Array
    """(rows, features), standardised. NaN where a cell is missing or wild."""
    starts: Array
    """As in `Moments`."""
    in_order: Array
    """(columns,) bool: whether the table is sorted by it."""
    outputs: Array
    """The columns to predict. A date is one only if it is named, as in `explore`."""
    allowed: Array
    """(columns,) bool: whether it may be an input."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, selecting: Selecting) -> "Features":
        """Numbers as they are, ordinal columns by rank, and others as a group of indicators."""
        table = selecting.table
        _check_width(len(table.columns))
        blocks, usable, wild = [], [], {}
        for i, column in enumerate(table.columns):
            checkpoint()
            cells = table.values[:, i]
            if not column.levels and (far := _wild(cells)).any():
                wild[column.name], cells = int(far.sum()), np.where(far, np.nan, cells)
            if (block := _block(column, cells)).size:
                blocks.append(block)
                usable.append(i)
            elif i in selecting.outputs:
                raise TransectError(
                    f"'{column.name}' varies in too few rows to be predicted. Name another output."
                )
        named = np.isin(usable, selecting.outputs)
        if len(usable) < 2 or named.all():
            raise TransectError("Too few columns vary to predict one from another. Add columns.")
        starts = np.cumsum([0, *(block.shape[1] for block in blocks)])
        _check_width(starts[-1])
        names = tuple(table.columns[i].name for i in usable)
        dates = np.array([table.columns[i].time for i in usable])
        values = np.hstack(blocks)
        return cls(
            names,
            values,
            starts,
            np.array([_sorted(table.columns[i], table.values[:, i]) for i in usable]),
            np.flatnonzero(named if named.any() else dates.all() | ~dates),
            ~named,
            _notes(selecting, names, wild),
        )

    def moments(self, rows: Array) -> Moments:
        """Of some rows (rows,) bool, for a search.

        A missing cell is filled from the most alike feature, where one is close. With the mean in
        its place, the small difference between two near-twins would drown.
        """
        values = self.values[rows]
        known = ~np.isnan(values)
        values[~known] = 0
        matrix = correlations(values)
        if known.all():
            return Moments(matrix, self.starts)
        np.fill_diagonal(matrix, 0)
        gappy = np.flatnonzero(~known.all(axis=0))
        partners = [np.abs(matrix[feature]).argmax() for feature in gappy]
        del matrix
        for feature, partner in zip(gappy, partners, strict=True):
            both = known[:, feature] & known[:, partner]
            a, b = values[both, feature], values[both, partner]
            if both.sum() > 2 and abs(r := correlations(np.c_[a, b])[0, 1]) >= CLOSE:
                gaps = ~known[:, feature] & known[:, partner]
                slope = r * a.std() / b.std()
                values[gaps, feature] = a.mean() + slope * (values[gaps, partner] - b.mean())
        return Moments(correlations(values), self.starts)

    def take(self, columns: Sequence[int]) -> tuple[Array, Array]:
        """The values of some columns, and their `starts`."""
        blocks = [self.values[:, self.starts[c] : self.starts[c + 1]] for c in columns]
        return np.hstack(blocks), np.cumsum([0, *(block.shape[1] for block in blocks)])


def _check_width(features: int) -> None:
    if features > MOST_FEATURES:
        raise TransectError(
            f"The search takes at most {MOST_FEATURES:,} columns, counting a category once for "
            f"each level, and this table has {features:,} or more. Leave some out with --exclude."
        )


def _wild(cells: Array) -> Array:
    """(rows,) bool: farther from the middle 96% of the values than that range is wide."""
    known = np.sort(cells[~np.isnan(cells)])
    skip = max(2, len(known) // 50)
    if len(known) <= 2 * skip:
        return np.zeros(len(cells), bool)
    low, high = known[skip], known[-1 - skip]
    if (
        low == high and (known != low).sum() >= 10
    ):  # a sparse column, whose few values are its point
        return np.abs(cells - low) > 10 * np.median(np.abs(known[known != low] - low))
    return (cells < low - (high - low)) | (cells > high + (high - low))


def _block(column: Column, cells: Array) -> Array:
    """(rows, features): none where the column hardly varies."""
    known = ~np.isnan(cells)
    levels, level, counts = np.unique(cells[known], return_inverse=True, return_counts=True)
    fewest = np.clip(known.sum() // 10, 2, 5)
    if len(levels) < 2 or known.sum() - counts.max() < fewest:
        return np.empty((len(cells), 0))
    if column.kind == "ordinal":
        coded = (counts.cumsum() - counts / 2)[level, None]
    elif column.kind == "nominal":
        ranked = np.argsort(-counts, kind="stable")
        common = ranked[: min(MOST_LEVELS, max(known.sum() // 15, 2))]
        common = common[counts[common] >= fewest]
        # The rare levels together are the base, unless they are too few to be one.
        if known.sum() - counts[common].sum() < fewest:
            common = common[1:]
        coded = (level[:, None] == common).astype(float)
    else:
        coded = ((cells[known] - levels[0]) / (levels[-1] - levels[0]))[:, None]
    block = np.full((len(cells), coded.shape[1]), np.nan)
    block[known] = (coded - coded.mean(axis=0)) / coded.std(axis=0)
    return block


def _sorted(column: Column, cells: Array) -> bool:
    known = cells[~np.isnan(cells)]
    steps = np.diff(known)
    if column.levels:
        return bool(np.count_nonzero(steps) < len(np.unique(known)))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _notes(selecting: Selecting, names: tuple[str, ...], wild: dict[str, int]) -> tuple[str, ...]:
    def some(listed: list[str]) -> str:
        return ", ".join(listed[:5]) + (f" and {len(listed) - 5} more" if len(listed) > 5 else "")

    notes = []
    used = set(names)
    if idle := [name for name in selecting.table.names if name not in used]:
        notes.append(f"Left out, since they vary in too few rows: {some(idle)}.")
    if wild := {name: count for name, count in wild.items() if name in used}:
        total = sum(wild.values())
        counted = "1 wild value counts" if total == 1 else f"{total} wild values count"
        notes.append(f"{counted} as missing, in {some(list(wild))}.")
    if np.isnan(selecting.table.values).any():
        notes.append("Each R comes from the rows that have all the columns of its set.")
    return tuple(notes)
