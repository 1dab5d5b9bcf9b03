"""One column on its way to a kind, and what comes of it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from transect.records import Array
from transect.table import arrays, words
from transect.table.arrays import Texts
from transect.table.cells import Heading
from transect.table.columns import Column, Origin
from transect.table.parsing import Parser, cells_at
from transect.table.spans import extremes

Role = Literal["spare", "input", "target", "verbatim", "order"]
"""A spare column is an input that nobody asked for by name, so it may be left out as an ID."""

FEW = 12  # so many distinct values could as well be categories


class UnusableError(Exception):
    """Why a column is of no use. The reason goes on from 'it'."""


def constant(value: str | None) -> UnusableError:
    """The reason for a column with one value, or none."""
    return UnusableError(
        "is empty" if value is None else f"is constant (always {words.quoted(value)})"
    )


@dataclass
class Typed:
    column: Column
    values: Array
    notes: list[str]


@dataclass
class Draft:
    heading: Heading
    cells: Texts | Array
    lines: Array
    parser: Parser
    role: Role
    kind: str = ""
    """What the user says that it is: one of `reading.KINDS`."""
    order: str = ""
    """The levels that the user lists for an ordinal column."""
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """The notes on why it is not numbers, which matter even if it is then left out."""

    @property
    def name(self) -> str:
        return self.heading.name

    def note(self, text: str, *, doubt: bool = False) -> None:
        """Add a sentence that goes on from the column's name."""
        self.notes.append(f"'{self.name}' {text}.")
        if doubt:
            self.doubts.append(self.notes[-1])

    def option(self, kind: str) -> str:
        """What to type to give it this kind."""
        pair = f"{self.name}={kind}"
        return f"--kind {pair}" if self.name.isidentifier() else f'--kind "{pair}"'

    def shown(self, marked: Array) -> str:
        """The first few marked cells, each with its row."""
        return cells_at(self.cells, self.lines, marked)

    def origin(self, **found: Any) -> Origin:
        return Origin(**self.heading.origin | found, missing=self.parser.missing())

    def dtype(self, values: Array) -> str:
        """The type of its numbers in a DataFrame, or after pandas.read_csv."""
        is_text = not isinstance(self.cells, np.ndarray)
        if self.parser.source.is_frame and (not is_text or self.role == "verbatim"):
            return self.heading.origin["dtype"]
        has_marks = "." in "".join(arrays.sample(self.cells, 24)) if is_text else self.heading.marks
        whole = not has_marks and np.all(values == np.floor(values))
        return "int64" if whole and max(map(abs, extremes(values))) < 2**63 else "float64"
