"""What a feature selector is given and returns, and the rules that a model may be read as."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from transect.records import Array, Record
from transect.table.columns import Column, Table
from transect.tasks import Runner

STRONG = 0.75
WEAK = 0.25


@dataclass(frozen=True)
class Selecting:
    """A table to search for columns that predict another."""

    table: Table
    """In the user's order of rows. A long table has been thinned evenly."""
    outputs: tuple[int, ...]
    """The columns to predict, which are then never inputs. Empty where any column may be both."""
    held_out: Array
    """(rows,) bool: rows that the search must not see, to judge what it finds."""
    groups: Array
    """(rows,): labels from 0, equal for identical rows and within one of the user's groups."""
    order: Literal["auto", "rows", "none"]
    """Whether the rows are a series. With "auto", the selector is to notice."""
    threshold: float
    """The least R worth reporting."""
    seed: int
    runner: Runner


class FeatureSet(Record):
    """Columns that predict another, by name."""

    output: str
    inputs: tuple[str, ...]
    r: float
    """The multiple correlation, on the rows that have all of these columns."""
    r_held_out: float | None = None
    """The same for a fit to the searched rows, scored on the held-out ones."""

    @property
    def trusted_r(self) -> float:
        """The lower of the two figures, which ranks the set and names its strength."""
        return min(self.r, self.r_held_out or 0.0)

    @property
    def strength(self) -> str:
        """Strong above 0.75, weak below 0.25 and moderate between."""
        if self.r_held_out is None:
            return "unchecked"
        return (
            "strong" if self.trusted_r > STRONG else "weak" if self.trusted_r < WEAK else "moderate"
        )


class FeatureSets(Record):
    """The answer of a selector. The engine ranks the sets, and folds those that repeat another."""

    sets: tuple[FeatureSet, ...]
    notes: tuple[str, ...] = ()
    progress: tuple[tuple[float, float], ...] = ()
    """For each generation, the best and the mean R on the searched rows."""


class Condition(Record):
    """That an input lies in a range, low < value <= high. A category counts as its index."""

    input: int
    term: str
    """The range in a word, such as "low", "not high" or a level's name."""
    low: float | None = None
    high: float | None = None
    negated: bool = False
    """Whether the value must lie outside the range instead."""

    def holds(self, points: Array) -> Array:
        """(points,) bool for points (points, inputs). A missing cell meets no condition."""
        values = points[:, self.input]
        inside = (values > (-np.inf if self.low is None else self.low)) & (
            values <= (np.inf if self.high is None else self.high)
        )
        return (inside != self.negated) & ~np.isnan(values)

    def words(self, column: Column) -> str:
        """Such as "age is medium (14 to 90)"."""
        if column.levels:
            return f"{column.name} is {self.term}"
        # The first whole number above `low` is where a range of whole numbers starts.
        low, high = self.low, self.high
        if column.discrete:
            low = None if low is None else np.floor(low) + 1
            high = None if high is None else np.floor(high)
        ends = [column.format(end) for end in (low, high) if end is not None]
        if len(ends) == 2:
            span = " to ".join(dict.fromkeys(ends))
        else:
            span = f"up to {ends[0]}" if low is None else f"from {ends[0]}"
        return f"{column.name} is {self.term} ({span}{' ' if column.unit else ''}{column.unit})"


class Rule(Record):
    """IF all conditions hold THEN the target is near a value. `HasRules.rules` lists these."""

    conditions: tuple[Condition, ...]
    then: float
    """In the target's units, or the index of a class."""

    def covers(self, points: Array) -> Array:
        """(points,) bool"""
        covered = np.ones(len(points), bool)
        for condition in self.conditions:
            covered &= condition.holds(points)
        return covered

    def words(self, inputs: Sequence[Column], target: Column) -> str:
        """The rule as a sentence, in the columns' own units."""
        value = f"{target.format(self.then)} {target.unit}".strip()
        then = f"{target.name} is {'' if target.levels else 'about '}{value}"
        conditions = " AND ".join(each.words(inputs[each.input]) for each in self.conditions)
        return f"IF {conditions} THEN {then}" if conditions else f"ALWAYS {then}"
