"""The sets that were found, and what can be made of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from transect.files import check_exportable
from transect.plugin.selection import FeatureSet
from transect.records import Record
from transect.table.columns import Table
from transect.table.words import counted


class ScoredRule(Record):
    """A rule, and how it fares on rows that it was not learned from."""

    text: str
    conditions: tuple[dict[str, Any], ...]
    then: float | int | str
    coverage: float
    """The share of the held-out rows that meet its conditions."""
    rows: int
    """How many those are."""
    accuracy: float | None
    """The share of those with the stated class, or within `tolerance` of the stated number."""
    tolerance: float | None


class Dominant(FeatureSet):
    """A set, with its place among the others."""

    folded: int = 0
    """How many more sets it stands for, which differ from it only by near-copies of columns."""
    alike: tuple[str, ...] = ()
    """The other outputs of those sets."""
    repeats: int | None = None
    """The index of an earlier set that says this with another output, or says it better."""
    rules: tuple[ScoredRule, ...] | None = None


@dataclass(frozen=True)
class Selection:
    """What `transect.select` returns."""

    table: Table
    """Every row, and every column that was searched."""
    sets: tuple[Dominant, ...]
    """The best first, and all repeats after all the others."""
    method: str
    threshold: float
    notes: tuple[str, ...]
    progress: tuple[tuple[float, float], ...]
    """For each generation, the best and the mean R on the searched rows."""

    @property
    def distinct(self) -> tuple[Dominant, ...]:
        """The sets that repeat no other."""
        return tuple(each for each in self.sets if each.repeats is None)

    @property
    def verdict(self) -> str:
        """What was found, in a sentence or two."""
        where = f"with R of {self.threshold:g} or more"
        if not self.sets:
            return f"No set of columns predicts another {where}."
        count, (rows, columns) = len(self.distinct), self.table.values.shape
        found = f"{counted(count, 'set')} {where}, in {rows:,} rows of {columns:,} columns."
        if repeats := len(self.sets) - count:
            found += f" {repeats} more say{'s' * (repeats == 1)} much the same."
        if all(each.trusted_r < self.threshold for each in self.sets):
            found += " None holds on held-out rows."
        return found

    def summary(self) -> dict[str, Any]:
        """What `transect select --json` prints."""
        return {
            "rows": len(self.table.values),
            "columns": len(self.table.columns),
            "method": self.method,
            "threshold": self.threshold,
            "sets": [s.model_dump(mode="json") | {"strength": s.strength} for s in self.sets],
            "notes": list(self.notes),
        }

    def training_table(self, chosen: FeatureSet) -> Table:
        """A set's inputs and then its output, in every row that has the output."""
        used = [self.table.index(name) for name in (*chosen.inputs, chosen.output)]
        rows = np.flatnonzero(~np.isnan(self.table.values[:, used[-1]]))
        return Table(
            name=self.table.name,
            columns=tuple(self.table.columns[i] for i in used),
            values=self.table.values[rows[:, None], used],
            lines=self.table.lines[rows],
        )

    def export(self, folder: str | Path, *, force: bool = False) -> list[Path]:
        """Write each set's training table as CSV, and return the paths in the order of `sets`."""
        from transect.selection.exporting import export_tables

        return export_tables(self, Path(folder).expanduser(), force)

    def write_page(self, path: str | Path) -> None:
        """Write one self-contained HTML page."""
        from transect.selection.page import write_page

        check_exportable(path)
        write_page(self, Path(path))
