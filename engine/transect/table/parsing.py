"""A column's cells as floats, in the way that the user and the file say. Also for new rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from transect.records import Array
from transect.table import arrays, dates, numbers, words
from transect.table.arrays import Texts
from transect.table.cells import Source
from transect.table.columns import Origin
from transect.table.numbers import Parsed
from transect.table.reading import AmbiguousError, Reading


@dataclass(frozen=True)
class Parser:
    """Reads the cells of one source. `before` is how a session's own table wrote the column."""

    source: Source
    reading: Reading

    def numbers(
        self, cells: Texts | Array, before: Origin | None = None, unit: str | None = None
    ) -> Parsed:
        if isinstance(cells, np.ndarray):
            mark = self.reading.decimal or self.source.decimal
            parsed = Parsed(cells, np.zeros(len(cells), bool), habit=mark if mark != "?" else None)
        else:
            shown, earlier = self.source.decimal, before and before.decimal
            likely = earlier if earlier and shown in (None, "?") else shown
            parsed = numbers.read_numbers(
                cells, given=self.reading.decimal, likely=likely, unit=unit
            )
        if marks := [each for each in map(numbers.spell, self.missing(before)) if each]:
            marked = [each.comma if np.isnan(each.point) else each.point for each in marks]
            parsed.values = np.where(np.isin(parsed.values, marked), np.nan, parsed.values)
        return self._less_missing(parsed, cells, before)

    def dates(self, cells: Texts, before: Origin | None = None) -> Parsed:
        likely = self.source.dates or (before.dates if before else None)
        parsed = dates.read_dates(cells, given=self.reading.dates, likely=likely)
        return self._less_missing(parsed, cells, before)

    def missing(self, before: Origin | None = None) -> tuple[str, ...]:
        """The user's own spellings of a missing value."""
        return self.reading.missing + (before.missing if before else ())

    def _less_missing(self, parsed: Parsed, cells: Texts | Array, before: Origin | None) -> Parsed:
        if self.missing(before) and not isinstance(cells, np.ndarray):
            spellings = arrays.texts([each.strip().lower() for each in self.missing(before)])
            lower = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
            marked = arrays.mask(pc.is_in(lower, value_set=spellings))
            parsed.values = np.where(marked, np.nan, parsed.values)
            parsed.stray &= ~marked
        return parsed


def settle(parsed: Parsed, name: str, cells: Texts | Array, lines: Array, *, time: bool) -> None:
    """Stop if a cell can be read in two ways."""
    if parsed.doubt is None:
        return
    where = f"{cell_at(cells, lines, parsed.doubt)} in column '{name}'"
    if time:
        raise AmbiguousError(
            f"The order of the date {where} is not clear. Pass --dates dmy if the day "
            "comes first, --dates mdy if the month does, or --dates ymd if the year does.",
            "dates",
            ("dmy", "mdy", "ymd"),
        )
    raise AmbiguousError(
        f"The number {where} could be a fraction or thousands. "
        "Name the decimal mark with --decimal . or --decimal ,",
        "decimal",
        (".", ","),
    )


def cell_at(cells: Texts | Array, lines: Array, row: int) -> str:
    """'about 12' (row 7)"""
    cell = cells[row] if isinstance(cells, np.ndarray) else cells[int(row)].as_py()
    text = cell if isinstance(cell, str) else words.number_text(cell)
    return f"{words.quoted(text)} (row {lines[row]})"


def cells_at(cells: Texts | Array, lines: Array, marked: Array) -> str:
    """The first few of the marked cells, each with its row."""
    rows = np.flatnonzero(marked)
    return words.listed([cell_at(cells, lines, row) for row in rows[:5]], 5, len(rows))
