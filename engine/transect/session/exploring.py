"""The main job: read, fit, search."""

import dataclasses
import numbers
from collections.abc import Mapping
from typing import Any

from transect.errors import TransectError
from transect.examples import DEFAULT, locate
from transect.plugin.own import OwnModel
from transect.plugin.registry import Registry, installed
from transect.progress import Progress
from transect.session import models, provenance, searching
from transect.session.analysing import Job
from transect.session.contents import Contents
from transect.session.session import Session
from transect.table.matching import read_like
from transect.table.reading import Reading
from transect.table.roles import Names, Study, listed, read_study
from transect.tasks import Runner, check_seed, stopped_by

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
    seed = check_seed(seed)
    registry, progress = registry or installed(), progress or Progress()
    changed = registry.check_options(options)
    source, own = models.choose_model(model, registry.with_options(changed), trust)
    plan = searching.Plan.new(registry, strategy, changed)
    how = Reading.given(**reading)
    count = _count_members(members, refit, own)
    for flag, names in (("target", target), ("exclude", exclude)):
        if own and own.inputs and set(own.inputs) & set(listed(names, list(own.inputs))):
            raise TransectError(
                f"--{flag} names a column that {own.name} reads as an input. "
                + ("Name the one that it predicts." if flag == "target" else "See --along.")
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
            job = Job(study, tests, source, own, count, seed, runner, registry, changed)
            done = {name: job.analyse(name, plan, axes) for name in study.targets}

    files = {"table": table, "holdout": holdout, "model": model}
    settings = {"target": study.targets, "inputs": inputs, "exclude": exclude, "along": along}
    settings |= {"order": order, "group": group, **reading, "strategy": strategy, "seed": seed}
    settings |= {"refit": refit, "trust": trust or None} if own else {"members": members}
    contents = Contents(
        versions=provenance.versions(registry),
        settings=provenance.repeatable(files, settings),
        options=changed,
        seed=seed,
        table=study.table,
        analyses=tuple(analysis for analysis, _ in done.values()),
    )
    session = Session(contents, registry, {name: ensemble for name, (_, ensemble) in done.items()})
    for name in session.targets:
        session.record_findings(name)
    return session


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
