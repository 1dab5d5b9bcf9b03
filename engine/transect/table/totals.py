"""A last row that adds up the rows above it, with no label to say so."""

from collections.abc import Sequence

import numpy as np

from transect.records import Array
from transect.table import limits
from transect.table.cells import Cells
from transect.table.parsing import Parser

_MOST_ROWS = 50_000  # totals are added by hand, in a spreadsheet
_END_COLUMNS = 15  # a wider table is judged by the columns at its two ends
_TOWERS = 2.5  # times any other value; in a series that doubles, each is about the sum before it
_ROUNDING = 2e-3  # of the sum: a sheet adds up more digits than it shows


def ends_in_totals(cells: Cells, wanted: Sequence[int], parser: Parser) -> bool:
    """Whether the last row has the sums of two columns, or one sum and nothing else."""
    if parser.source.is_frame or not limits.MIN_ROWS < len(cells.lines) <= _MOST_ROWS:
        return False
    judged = {*wanted[:_END_COLUMNS], *wanted[-_END_COLUMNS:]}
    sums = filled = 0
    for position in judged:
        column = cells.column(position, None, last=False)
        tail = parser.numbers(column[-limits.MIN_ROWS :])
        filled += bool(tail.stray[-1] or not np.isnan(tail.values[-1]))
        sums += _last_towers(tail.values) and _last_is_sum(parser.numbers(column).values)
    return sums >= 2 or sums == filled == 1 < len(judged)


def _last_towers(values: Array) -> bool:
    highest = np.fmax.reduce(np.abs(values[:-1]), initial=0)
    return bool(highest < abs(values[-1]) / _TOWERS < limits.MAX_VALUE)


def _last_is_sum(values: Array) -> bool:
    return _last_towers(values) and bool(abs(np.nansum(values[:-1]) / values[-1] - 1) < _ROUNDING)
