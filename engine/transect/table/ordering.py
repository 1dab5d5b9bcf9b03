"""Rows that come in an order, and rows that go together."""

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.table import arrays, levels
from transect.table.assembling import Assembly
from transect.table.cells import rows_named


def sort_rows(assembly: Assembly, positions: list[int]) -> None:
    """Sort the rows that are kept by these columns, the first foremost. Ties keep their order."""
    if positions:
        assembly.keep(np.lexsort([_sort_key(assembly, i) for i in reversed(positions)]))


def _sort_key(assembly: Assembly, position: int) -> Array:
    typed = assembly.required(position, "order", "the order of the rows")
    name = typed.column.name
    if typed.column.levels and typed.column.kind != "ordinal":
        raise TransectError(
            f"'{name}' cannot be the order of the rows: it holds categories, not numbers or dates. "
            "Use --order rows if they are in order already, or --group for rows that go together."
        )
    if (unknown := np.isnan(typed.values)).any():
        assembly.notes.append(
            f"'{name}' is missing in {rows_named(assembly.lines[unknown])}, put last."
        )
    return typed.values


def group_labels(assembly: Assembly, positions: list[int]) -> Array | None:
    """One label for each combination of the columns' cells. A row that lacks one stands alone."""
    if not positions:
        return None
    keys = []
    for cells in map(assembly.raw, positions):
        if not isinstance(cells, np.ndarray):
            texts, codes = arrays.distinct(cells)
            absent = levels.absent_texts(texts, assembly.parser.missing())
            codes = levels.find_levels(texts, codes, {}, absent, merge=True).codes
            cells = np.where(codes < 0, np.nan, codes)
        alone = np.isnan(cells)
        key = np.unique(cells, return_inverse=True)[1]
        keys.append(np.where(alone, len(key) + np.arange(len(key)), key))
    labels = keys[0]
    for key in [*keys[1:], np.zeros_like(labels)]:
        labels = np.unique(labels * (key.max() + 1) + key, return_inverse=True)[1]
    if labels.max() == 0:
        raise TransectError("All rows are in one group, so none can be held out. Check --group.")
    return labels
