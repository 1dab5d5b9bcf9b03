"""What a session file holds."""

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from transect.plugin.ensemble import Stored
from transect.records import Array, Record
from transect.regions.results import Search
from transect.session.timeline import Step
from transect.table.columns import Table
from transect.trust.heldout import HeldOut
from transect.trust.intervals import Interval
from transect.trust.support import Support


class Model(Record):
    """An ensemble by name, never by class path."""

    source: str
    version: int
    options: dict[str, Any]
    name: str
    """The source's name, or that of the user's own model."""
    members: int
    refitted: bool = False
    """Whether it is made of copies of the user's model."""
    stored: Stored | None = None
    """None for a user's model that cannot be stored safely."""
    probes: Array
    """(points, inputs): a few rows."""
    answers: Array
    """(points, outputs): its predictions there, which a restored or attached model must repeat."""


class Analysis(Record):
    """All that is known about one target."""

    target: str
    model: Model
    support: Support
    held_out: HeldOut | None
    test: HeldOut | None
    interval: Interval | None
    scores: dict[str, Any] | None
    notes: tuple[str, ...]
    searches: dict[int, Search]
    """By number. The last is current, and earlier ones stay while a step shows them."""

    @property
    def search_number(self) -> int:
        return max(self.searches)

    @property
    def search(self) -> Search:
        return self.searches[self.search_number]


class Contents(Record):
    """The document of a session file."""

    versions: dict[str, str]
    """Of Python and of the packages that made it."""
    settings: dict[str, Any]
    """The keywords of `explore` that were given, with files by their names alone."""
    options: dict[str, dict[str, Any]]
    """By component: what `--set` changed."""
    seed: int
    table: Table
    """The inputs, then the targets."""
    analyses: tuple[Analysis, ...]
    steps: tuple[Step, ...] = ()

    @model_validator(mode="after")
    def _agree(self) -> Self:
        inputs = len(self.table.columns) - len(self.analyses)
        targets = {analysis.target: analysis for analysis in self.analyses}
        if inputs < 1 or not targets or self.table.names[inputs:] != list(targets):
            raise ValueError("the targets are not the table's last columns")
        if not np.isfinite(self.table.values[:, inputs:]).any(axis=0).all():
            raise ValueError("a target has no values")
        for analysis, column in zip(self.analyses, self.table.columns[inputs:], strict=True):
            _check_analysis(analysis, inputs, len(column.levels) or 1)
        for step in self.steps:
            shown = targets.get(step.state.target)
            if shown is None or step.search not in shown.searches:
                raise ValueError("a step shows a target or a search that is not there")
        return self


def _check_analysis(analysis: Analysis, inputs: int, outputs: int) -> None:
    tables = [(analysis.model.probes, analysis.model.answers)]
    tables += [(rows.x, rows.predicted) for rows in (analysis.held_out, analysis.test) if rows]
    if any(x.shape[1:] != (inputs,) or y.shape != (len(x), outputs) for x, y in tables):
        raise ValueError("stored rows do not match the table")
    if len(analysis.support.typical) != inputs:
        raise ValueError("the support does not match the table")
    named = [max(f.column, 0) for f in analysis.interval.factors] if analysis.interval else []
    for search in analysis.searches.values():
        named += [*search.along, *search.no_effect]
        named += [finding.input for finding in search.findings]
        named += [finding.depends_on or 0 for finding in search.findings]
        named += [share.input for share in search.ranking] + [h.input for h in search.histories]
        named += [axis for pair in search.pairs for axis in (pair.x, pair.y)]
        places = [finding.at for finding in search.findings] + [pair.at for pair in search.pairs]
        if any(len(at) != inputs for at in places):
            raise ValueError("a finding does not match the table")
        for each in search.histories:
            size = each.fitness.shape
            if (len(size), each.at.shape, each.interval.shape) != (2, (*size, inputs), (*size, 2)):
                raise ValueError("a search's generations do not match the table")
        if any(not 0 <= finding.output < outputs for finding in search.findings):
            raise ValueError("a finding names a class that is not there")
    if not analysis.searches or any(not 0 <= index < inputs for index in named):
        raise ValueError("a search is missing, or names an input that is not there")
