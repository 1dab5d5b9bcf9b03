"""The main job: read, fit, search."""

import dataclasses
import importlib.metadata
import numbers
import os
import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from transect.errors import Cancelled, TransectError
from transect.examples import DEFAULT, locate
from transect.plugin.components import ModelSource
from transect.plugin.ensemble import Ensemble
from transect.plugin.own import OwnModel
from transect.plugin.registry import Registry, installed
from transect.progress import Progress
from transect.session import models, searching
from transect.session.contents import Analysis, Contents
from transect.session.pacing import pace
from transect.session.session import Session
from transect.table.columns import Table
from transect.table.matching import read_like
from transect.table.reading import Reading
from transect.table.roles import Names, Study, listed, read_study
from transect.tasks import Runner, stopped_by
from transect.trust.fitted import Fitted
from transect.trust.fitting import adopt_model, fit_target, target_rows

MOST_MEMBERS = 500


def explore(
    table: Any = DEFAULT,
    target: Names = None,
    *,
    inputs: Names = None,
    exclude: Names = None,
    along: Names = None,
    order: str | None = None,
    group: str | None = None,
    holdout: Any = None,
    model: Any = "game",
    refit: int | None = None,
    trust: bool = False,
    strategy: str = "niching",
    members: int = 10,
    seed: int = 0,
    options: Mapping[str, dict[str, Any]] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    registry: Registry | None = None,
    **reading: Any,
) -> Session:
    """Fit an ensemble to a table, or take the user's model, and search it for findings.

    The keywords are the flags of `transect explore`, with `options={"game": {...}}` for `--set`.
    It saves nothing and opens no window.
    """
    if not isinstance(seed, numbers.Integral):
        raise TransectError(f"The seed must be a whole number, not {seed!r}.")
    registry, progress = registry or installed(), progress or Progress()
    changed = searching.check_options(options, registry)
    source, own = models.choose_model(model, registry.with_options(changed), trust)
    plan = searching.Plan.new(registry, strategy, changed)
    how = Reading.given(**reading)
    count = _count_members(members, refit, own)
    if own and own.inputs and set(own.inputs) & set(listed(exclude, list(own.inputs))):
        raise TransectError(
            f"--exclude names a column that {own.name} reads. To search only some, use --along."
        )

    with Runner(jobs, progress, scheduler) as runner, stopped_by(progress.cancelled):
        study = read_study(
            locate(table),
            how,
            target=target,
            inputs=own.inputs if own and own.inputs else None if _automatic(inputs) else inputs,
            exclude=exclude,
            order=order,
            group=group,
            verbatim=own is not None,
            task=own.task if own else None,
            classes=own.classes if own else (),
        )
        with progress.explaining_compiles():
            if own:
                _check_own(own, study, inputs)
            elif _automatic(inputs):
                study = _keep_dominant(study, seed, runner, registry.with_options(changed))
            axes = searching.axes(along, study.table.columns[: len(study.inputs)])
            tests = None
            if holdout is not None:
                growing = len(study.inputs) if own else 0
                tests = read_like(locate(holdout), study.table.columns, how, growing)
                study = dataclasses.replace(study, table=study.table.replace(columns=tests.columns))
            job = _Job(study, tests, source, own, count, int(seed), runner, registry, changed)
            done = {name: job.analyse(name, plan, axes) for name in study.targets}

    files = {"table": table, "holdout": holdout, "model": model}
    settings = {"target": study.targets, "inputs": inputs, "exclude": exclude, "along": along}
    settings |= {"order": order, "group": group, **reading, "strategy": strategy, "seed": seed}
    settings |= {"refit": refit, "trust": trust or None} if own else {"members": members}
    contents = Contents(
        versions=_versions(registry),
        settings=_repeatable(files, settings),
        options=changed,
        seed=job.seed,
        table=study.table,
        analyses=tuple(analysis for analysis, _ in done.values()),
    )
    session = Session(contents, registry, {name: ensemble for name, (_, ensemble) in done.items()})
    for name in session.targets:
        session.record_findings(name)
    return session


@dataclasses.dataclass(frozen=True)
class _Job:
    """What is the same for every target."""

    study: Study
    tests: Table | None
    source: ModelSource
    own: OwnModel | None
    members: int | None
    """None takes the user's model as it is."""
    seed: int
    runner: Runner
    registry: Registry
    options: searching.Options

    def analyse(
        self, name: str, plan: searching.Plan, axes: tuple[int, ...]
    ) -> tuple[Analysis, Ensemble]:
        fitted = self._fit(name)
        notes = [f"Test rows: {note}" for note in self.tests.notes] if self.tests else []
        if self.own:
            plan, slowed = pace(plan, fitted, len(axes), self.options)
            notes += slowed
        search = plan.run(fitted, along=axes, seed=self.seed, runner=self.runner)
        if not search.complete:
            raise Cancelled
        refitted = bool(self.own and self.members)
        analysis = Analysis(
            target=name,
            model=models.describe_model(
                self.source, (self.own or self.source).name, fitted, refitted
            ),
            support=fitted.support,
            held_out=fitted.held_out,
            test=fitted.test,
            interval=fitted.interval,
            scores=fitted.scores,
            notes=(*fitted.notes, *notes),
            searches={0: search},
        )
        return analysis, fitted.ensemble

    def _fit(self, name: str) -> Fitted:
        table, groups = self.study.table, self.study.groups
        inputs, target = table.columns[: len(self.study.inputs)], table.column(name)
        rows = target_rows(table, len(inputs), name)
        test = target_rows(self.tests, len(inputs), name) if self.tests else None
        if test and not len(test.y):
            raise TransectError(f"No row of the --holdout table has a known value of {name}.")
        if self.own and not self.members:
            return adopt_model(inputs, target, rows, self.own.bind(inputs, target), self.seed, test)
        known = np.isfinite(table.values[:, table.index(name)])
        return fit_target(
            inputs,
            target,
            rows.x,
            rows.y,
            self.own or self.source,
            members=self.members or 1,
            seed=self.seed,
            runner=self.runner,
            registry=self.registry.with_options(self.options),
            order=self.study.order,
            groups=None if groups is None else groups[known],
            lines=rows.lines,
            test=test,
        )


def _count_members(members: Any, refit: Any, own: OwnModel | None) -> int | None:
    if refit is not None and own is None:
        raise TransectError("--refit is for your own model. For ours, use --members.")
    if own and refit is None:
        return None
    flag, count = ("refit", refit) if own else ("members", members)
    if not isinstance(count, numbers.Integral) or not 1 <= int(count) <= MOST_MEMBERS:
        raise TransectError(f"--{flag} must be from 1 to {MOST_MEMBERS}, not {count!r}.")
    return int(count)


def _automatic(inputs: Names) -> bool:
    return isinstance(inputs, str) and inputs == "auto"


def _check_own(own: OwnModel, study: Study, inputs: Names) -> None:
    if len(study.targets) > 1:
        raise TransectError(f"{own.name} is a model of one target. Name only one with --target.")
    if _automatic(inputs):
        raise TransectError(f"{own.name} has its own inputs. Leave out --inputs auto.")
    columns = study.table.columns[: len(study.inputs)]
    if own.inputs and len(searching.axes(inputs, columns)) != len(columns):
        raise TransectError(
            f"{own.name} reads {', '.join(study.inputs)}, so --inputs cannot differ. "
            "Use --along to search only some of them."
        )


def _keep_dominant(study: Study, seed: int, runner: Runner, registry: Registry) -> Study:
    """The study with only the inputs that are in a dominant set of some target."""
    from transect.selection import auto_inputs

    table = study.table
    inputs = auto_inputs(
        table, list(study.targets), seed, runner, registry, order=study.order, groups=study.groups
    )
    kept = [table.index(name) for name in (*inputs, *study.targets)]
    table = table.replace(
        columns=tuple(table.columns[index] for index in kept),
        values=table.values[:, kept],
        notes=(*table.notes, f"The inputs come from the dominant sets: {', '.join(inputs)}."),
    )
    return dataclasses.replace(study, table=table, inputs=tuple(inputs))


def _repeatable(files: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The keywords as JSON: a file by its name, never its path, and an object by its type."""
    files = {keyword: value for keyword, value in files.items() if value is not None}
    objects = [k for k, value in files.items() if not isinstance(value, str | os.PathLike)]
    names = {k: type(v).__name__ if k in objects else Path(v).name for k, v in files.items()}
    plain = {keyword: _plain(value) for keyword, value in settings.items() if value is not None}
    return names | plain | ({"objects": objects} if objects else {})


def _plain(value: Any) -> Any:
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return [f"{key}={each}" for key, each in value.items()]
    if np.iterable(value):
        return [str(each) for each in value]
    return int(value) if isinstance(value, numbers.Integral) else str(value)


def _versions(registry: Registry) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    versions |= {name: importlib.metadata.version(name) for name in ("transect", "numpy", "numba")}
    packages = {plugin.distribution for plugin in registry.plugins if plugin.components}
    return versions | dict(sorted((each.name, each.version) for each in packages if each))
