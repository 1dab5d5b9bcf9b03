"""IF-THEN rules for each set: learned on the searched rows, and scored on the held-out ones."""

import functools

import numpy as np

from transect.errors import TransectError
from transect.plugin.components import ModelSource
from transect.plugin.ensemble import HasRules
from transect.plugin.registry import Registry
from transect.plugin.selection import WEAK, Rule, Selecting
from transect.plugin.training import Training
from transect.records import Array
from transect.selection.results import Dominant, ScoredRule
from transect.table.columns import Column, Table
from transect.tasks import InlineRunner


def with_rules(
    selecting: Selecting, sets: tuple[Dominant, ...], source: ModelSource
) -> tuple[Dominant, ...]:
    """The sets with their rules. One that is weak on held-out rows gets none."""
    return tuple(
        selecting.runner.map(
            functools.partial(_add_rules, source, selecting.seed),
            sets,
            shared=(selecting.table, selecting.held_out),
            label="Learning rules",
        )
    )


def _add_rules(
    source: ModelSource, seed: int, shared: tuple[Table, Array], chosen: Dominant
) -> Dominant:
    if chosen.trusted_r < WEAK:
        return chosen.replace(rules=())
    table, held_out = shared
    used = [table.index(name) for name in chosen.inputs]
    inputs, target = tuple(table.columns[i] for i in used), table.column(chosen.output)
    x, y = table.values[:, used], table.values[:, table.index(chosen.output)]
    learn, test = ~held_out & ~np.isnan(y), held_out & ~np.isnan(y)
    count = int(learn.sum())
    bags, groups = np.ones((1, count), int), np.arange(count)
    rows = x[learn], y[learn], bags, groups
    model = source.fit(Training(inputs, target, *rows, seed, InlineRunner(), Registry()))
    if not isinstance(model, HasRules):
        raise TransectError(f"The model {source.name} gives no rules. Leave out --rules.")
    tolerance = None if target.levels else _tolerance(y[learn])
    scored = (_score(r, inputs, target, x[test], y[test], tolerance) for r in model.rules())
    return chosen.replace(rules=tuple(sorted(scored, key=lambda rule: -rule.coverage)))


def _tolerance(y: Array) -> float:
    """Half a standard deviation, without the wildest values, to two digits."""
    return float(f"{y.clip(*np.quantile(y, [0.01, 0.99], method='nearest')).std() / 2:.2g}")


def _score(
    rule: Rule,
    inputs: tuple[Column, ...],
    target: Column,
    x: Array,
    y: Array,
    tolerance: float | None,
) -> ScoredRule:
    covered = rule.covers(x)
    right = np.abs(y[covered] - rule.then) <= (tolerance or 0)
    return ScoredRule(
        text=rule.words(inputs, target),
        conditions=tuple(dict(c) | {"input": inputs[c.input].name} for c in rule.conditions),
        then=target.plain(rule.then),
        coverage=float(covered.mean()),
        rows=len(right),
        accuracy=float(right.mean()) if len(right) else None,
        tolerance=tolerance,
    )
