"""From a table to its dominant sets."""

import dataclasses
import numbers
from typing import Any

from transect.errors import TransectError
from transect.examples import locate
from transect.plugin.components import FeatureSelector, ModelSource
from transect.plugin.registry import Registry, installed
from transect.plugin.selection import STRONG
from transect.progress import Progress
from transect.selection.folding import NEAR_COPY, fold
from transect.selection.results import Selection
from transect.selection.rows import prepare
from transect.selection.rules import with_rules
from transect.table.reading import Reading
from transect.table.roles import Names, read_survey
from transect.table.words import counted
from transect.tasks import Runner, check_seed, stopped_by

RULES_SHOWN = 10


def select(
    table: Any,
    outputs: Names = None,
    *,
    exclude: Names = None,
    order: str | None = None,
    group: str | None = None,
    threshold: float = STRONG,
    method: str = "genetic",
    rules: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    options: dict[str, dict[str, Any]] | None = None,
    progress: Progress | None = None,
    registry: Registry | None = None,
    **reading: Any,
) -> Selection:
    """Find the sets of columns that predict another, with a multiple correlation of `threshold`.

    `table` is a path or a DataFrame. With no `outputs`, any column may be one. The other keywords
    are the flags of `transect select`.
    """
    registry, progress = registry or installed(), progress or Progress()
    options, seed = registry.check_options(options), check_seed(seed)
    if not isinstance(threshold, numbers.Real) or not 0 < float(threshold) < 1:
        raise TransectError(
            f"The threshold is an R, and {threshold!r} is none. Give one from 0 to 1."
        )
    selector = registry.make(FeatureSelector, method, options.get(method))
    few_rules = {"rules": RULES_SHOWN} | options.get("fuzzy", {})
    source = registry.make(ModelSource, "fuzzy", few_rules) if rules else None
    roles = {"outputs": outputs, "exclude": exclude, "order": order, "group": group}
    with (
        Runner(jobs, progress, scheduler) as runner,
        stopped_by(progress.cancelled),
        progress.explaining_compiles(),
    ):
        study = read_survey(locate(table), Reading.given(**reading), **roles)
        table, named = study.table, tuple(map(study.table.index, study.targets))
        selecting, notes = prepare(table, named, study.groups, study.order, threshold, seed, runner)
        found = selector.select(selecting)
        sets = fold(selecting.table, found.sets, bool(named))
        if source:
            sets = with_rules(selecting, sets, source)
    if folded := len(found.sets) - len(sets):
        notes.append(
            f"Left out as differing from another only by near-copies of its columns "
            f"(|r| of {NEAR_COPY} or more): {counted(folded, 'set')}."
        )
    notes = [*table.notes, *notes, *found.notes]
    selection = Selection(table, sets, method, threshold, tuple(notes), found.progress)
    return selection if sets else dataclasses.replace(selection, notes=(selection.verdict, *notes))
