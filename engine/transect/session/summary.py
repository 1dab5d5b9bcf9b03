"""A session as JSON, in the table's units."""

from collections.abc import Sequence
from typing import Any

from transect.regions.results import Finding
from transect.session.contents import Analysis, Contents
from transect.table.columns import Column


def summarise(contents: Contents) -> dict[str, Any]:
    """It needs no model and no plugin."""
    table = contents.table
    inputs = table.columns[: -len(contents.analyses)]
    notes = [*table.notes, *(note for analysis in contents.analyses for note in analysis.notes)]
    return {
        "table": table.name,
        "rows": len(table.values),
        "seed": contents.seed,
        "inputs": [{"name": column.name, "kind": column.kind} for column in inputs],
        "notes": list(dict.fromkeys(notes)),
        "targets": [_target(each, inputs, table.column(each.target)) for each in contents.analyses],
    }


def _target(analysis: Analysis, inputs: Sequence[Column], target: Column) -> dict[str, Any]:
    search = analysis.search
    return {
        "name": target.name,
        "task": "classification" if target.levels else "regression",
        "classes": list(target.levels) or None,
        "model": analysis.model.name,
        "members": analysis.model.members,
        "held_out": analysis.scores,
        "strategy": search.strategy,
        "complete": search.complete,
        "ranking": [
            share.model_dump() | {"input": inputs[share.input].name} for share in search.ranking
        ],
        "findings": [_finding(finding, inputs, target) for finding in search.findings],
        "no_effect": [inputs[index].name for index in search.no_effect],
        "remarks": list(search.remarks),
        "pairs": [
            {
                "x": inputs[pair.x].name,
                "y": inputs[pair.y].name,
                "at": _held(inputs, pair.at, pair.x, pair.y),
                "score": pair.score,
            }
            for pair in search.pairs
        ],
    }


def _finding(finding: Finding, inputs: Sequence[Column], target: Column) -> dict[str, Any]:
    along = inputs[finding.input]
    ends = {"start": finding.start, "end": finding.end}
    shown = {"shape", "spread", "rows_near", "fitness", "checked", "main", "text"}
    return {
        "input": along.name,
        "from": along.plain(finding.low),
        "to": along.plain(finding.high),
        "at": _held(inputs, finding.at, finding.input),
        "class": target.levels[finding.output] if target.levels else None,
        "depends_on": None if finding.depends_on is None else inputs[finding.depends_on].name,
        **{key: target.plain(value) if target.time else value for key, value in ends.items()},
    } | finding.model_dump(include=shown)


def _held(inputs: Sequence[Column], at: Sequence[float], *free: int) -> dict[str, Any]:
    return {column.name: column.plain(at[i]) for i, column in enumerate(inputs) if i not in free}
