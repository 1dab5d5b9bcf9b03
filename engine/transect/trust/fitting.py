"""From rows to a Fitted: resample, fit, and measure on what was held out."""

import dataclasses
from typing import Any, Literal, NamedTuple

import numpy as np

from transect.errors import TransectError
from transect.plugin.components import ModelSource
from transect.plugin.ensemble import Ensemble
from transect.plugin.registry import Registry, installed
from transect.plugin.training import Training
from transect.records import Array
from transect.table.columns import Column, Table
from transect.tasks import Runner
from transect.trust import series
from transect.trust.fitted import Fitted
from transect.trust.heldout import HeldOut, unseen_mean
from transect.trust.intervals import Interval, calibrate
from transect.trust.resampling import count_shared, draw_bags, join_groups, time_blocks, twin_groups
from transect.trust.scores import score
from transect.trust.support import Support

MOST_HELD_OUT = 20_000
"""More rows than this would sharpen no figure enough to matter."""
LAST_QUARTER_MEMBERS = 6
"""The fewest members of which two hold out each row, as the interval needs."""


class Rows(NamedTuple):
    """Rows with a known target."""

    x: Array
    y: Array
    lines: Array


def target_rows(table: Table, inputs: int, target: str) -> Rows:
    """From a table whose first columns are the inputs."""
    y = table.values[:, table.index(target)]
    known = slice(None) if np.isfinite(y).all() else np.isfinite(y)
    return Rows(table.values[known, :inputs], np.ascontiguousarray(y[known]), table.lines[known])


class _Measured(NamedTuple):
    ensemble: Ensemble
    held_out: HeldOut
    interval: Interval | None


def fit_target(
    inputs: tuple[Column, ...],
    target: Column,
    x: Array,
    y: Array,
    source: ModelSource | Any,
    *,
    members: int = 10,
    seed: int = 0,
    runner: Runner | None = None,
    registry: Registry | None = None,
    order: Literal["auto", "rows", "none"] = "auto",
    groups: Array | None = None,
    lines: Array | None = None,
    test: Rows | None = None,
) -> Fitted:
    """Bag `source`, which is anything with a model source's `fit`, on x (rows, inputs) and y."""
    given = Rows(x, y, np.arange(1, len(y) + 1) if lines is None else lines)
    # The reader leaves only wild values outside a column's span.
    y = y.clip(target.low, target.high)
    rows, notes = given._replace(y=y), []
    if wild := int(np.count_nonzero(y != given.y)):
        span = f"{target.format(target.low)} to {target.format(target.high)}"
        notes.append(
            f"To fit and score the model, {wild:,} wild value{'s' * (wild > 1)} of {target.name} "
            f"counted as the nearest within {span}."
        )
    twins = twin_groups(x, y)
    units = twins if groups is None else join_groups(groups, twins)
    if units.max() < 2:
        raise TransectError(
            f"The rows for {target.name} fall into only {units.max() + 1} independent groups, and "
            "at least 3 are needed to hold some out. Give more rows, or another --group."
        )
    runner, registry = runner or Runner(), registry or installed()

    def fit(part: slice, labels: Array, count: int, ordered: bool) -> _Measured:
        some = Rows(*(array[part] for array in rows))
        bags = draw_bags(labels, count, seed, some.y if target.levels else None, ordered=ordered)
        purpose = "without its last quarter" if part.stop else "in blocks" if ordered else ""
        training = Training(
            inputs, target, some.x, some.y, bags, labels, seed, runner, registry, purpose
        )
        return _measure(source.fit(training), inputs, target, some, bags == 0, labels, ordered)

    watch = order == "auto" and groups is None and series.could_be_series(target, y)
    probed = _spread_runs(len(y))
    ordered = order == "rows" or (
        watch and series.looks_logged(inputs, x[probed], _truth(target, y[probed]))
    )
    if not ordered:
        model = fit(slice(None), units, members, False)
        residuals = _truth(target, model.held_out.y) - model.held_out.predicted
        ordered = watch and series.persistence(residuals) > series.PERSISTENT
    if repeats := int(len(y) - twins.max() - 1):
        some = f"{repeats:,} rows repeat" if repeats > 1 else "One row repeats"
        notes.append(f"{some} another. Identical rows were held out together.")
    if not ordered:
        return _assemble(inputs, target, given, model.ensemble, model, test, seed, notes)

    blocks = time_blocks(units)
    model = fit(slice(None), blocks, members, True)
    why = "are in order" if order == "rows" else "look like a series in time (--order none if not)"
    notes.append(
        f"The rows {why}, so {target.name} was fitted and tested in {blocks.max() + 1} blocks."
    )
    fitted = _assemble(inputs, target, given, model.ensemble, model, test, seed, notes)
    split = len(y) * 3 // 4
    if len(np.unique(y[:split])) < 2 or time_blocks(units[:split]).max() < 2:
        return fitted
    past = fit(slice(split), time_blocks(units[:split]), min(members, LAST_QUARTER_MEMBERS), True)
    later = split + _spread_runs(len(y) - split)
    figures = _score_unseen(target, past.ensemble, past.interval, x[later], y[later])
    return dataclasses.replace(fitted, scores=(fitted.scores or {}) | {"last_quarter": figures})


def adopt_model(
    inputs: tuple[Column, ...],
    target: Column,
    rows: Rows,
    ensemble: Ensemble,
    seed: int = 0,
    test: Rows | None = None,
) -> Fitted:
    """A model that the user fitted, perhaps on these very rows. Only `test` can measure it."""
    notes, some = [], _spread_runs(len(rows.y))[::10] if len(rows.y) > 2000 else slice(None)
    figures = _score_unseen(target, ensemble, None, rows.x[some], rows.y[some])
    if (figures.get("r2") or 0) < -0.5 or figures.get("balanced_accuracy", 1) < 0.5 / max(
        len(target.levels), 1
    ):
        notes.append(
            f"The model's answers are far from {target.name} in this table. Check that it predicts "
            "this column, in these units and with these labels."
        )
    return _assemble(inputs, target, rows, ensemble, None, test, seed, notes)


def _assemble(
    inputs: tuple[Column, ...],
    target: Column,
    rows: Rows,
    ensemble: Ensemble,
    bagged: _Measured | None,
    test: Rows | None,
    seed: int,
    notes: list[str],
) -> Fitted:
    tested, scores = None, None
    if test is not None:
        notes = [*notes, *_overlap(rows, test, ours=bagged is not None)]
        unseen = np.ones((ensemble.size, len(test.y)), bool)
        tested = _measure(
            ensemble, inputs, target, test, unseen, twin_groups(test.x, test.y), False
        )
        tested = tested._replace(held_out=tested.held_out.replace(test=True))
        # An interval that was calibrated on the test rows cannot also be tested on them.
        figures = _score_unseen(target, ensemble, bagged and bagged.interval, test.x, test.y)
        scores = figures | {"source": "holdout"}
    elif bagged:
        out = bagged.held_out
        answers = out.predicted.argmax(axis=1) if target.levels else out.predicted[:, 0]
        scores = score(target, out.y, answers) | {"source": "out-of-bag"}
        if len(rows.y) > MOST_HELD_OUT:
            notes.append(f"Held-out figures for {target.name} use a sample of {len(out.y):,} rows.")
    measured = bagged or tested
    support = Support.learn(inputs, rows.x, seed)
    return Fitted(
        inputs,
        target,
        *rows,
        ensemble,
        support,
        held_out=measured and measured.held_out,
        interval=measured and measured.interval,
        test=tested and tested.held_out,
        scores=scores,
        notes=(*notes, *ensemble.notes, *support.notes),
    )


def _overlap(rows: Rows, test: Rows, ours: bool) -> list[str]:
    """A note on test rows that are in the table too. A test made mostly of those is no test."""
    shared = count_shared((rows.x, rows.y), (test.x, test.y))
    about = f"{shared:,} of the {len(test.y):,} test rows are also in the table"
    if ours and shared > len(test.y) / 2:
        raise TransectError(f"{about}, which the model learns from. Give --holdout other rows.")
    seen = "The model has seen those" if ours else "If the model was fitted on those"
    return [f"{about}. {seen}, {'so ' * ours}the test flatters it."] if shared else []


def _measure(
    ensemble: Ensemble,
    inputs: tuple[Column, ...],
    target: Column,
    rows: Rows,
    unseen: Array,
    groups: Array,
    ordered: bool,
) -> _Measured:
    """Predict each row by the members marked in unseen (members, rows), and calibrate on that."""
    kept = _spread_runs(len(rows.y))
    kept = kept[unseen[:, kept].any(axis=0)]
    x, unseen = rows.x[kept], unseen[:, kept]
    prediction = ensemble.predict(x)
    held_out = HeldOut(
        x=x,
        y=rows.y[kept],
        lines=rows.lines[kept],
        unseen=unseen,
        groups=np.unique(groups[kept], return_inverse=True)[1],
        predicted=unseen_mean(prediction, unseen),
        ordered=ordered,
    )
    members = prediction.members[..., 0].astype(float)
    return _Measured(
        ensemble, held_out, None if target.levels else calibrate(inputs, held_out, members)
    )


def _score_unseen(
    target: Column, ensemble: Ensemble, interval: Interval | None, x: Array, y: Array
) -> dict[str, Any]:
    answers, inside = [], 0
    for start in range(0, len(y), MOST_HELD_OUT):
        part = slice(start, start + MOST_HELD_OUT)
        prediction = ensemble.predict(x[part])
        mean = prediction.mean
        answers.append(ensemble.choose(x[part], mean) if target.levels else mean[:, 0])
        if interval:
            low, high = interval.bounds(x[part], prediction)
            inside += int(np.sum((low <= y[part]) & (y[part] <= high)))
    figures = score(target, y, np.concatenate(answers, dtype=float))
    return figures | {"coverage": float(inside / len(y))} if interval else figures


def _spread_runs(rows: int) -> Array:
    """At most MOST_HELD_OUT rows, as evenly spread runs of 100 in which a series still shows."""
    if rows <= MOST_HELD_OUT:
        return np.arange(rows)
    starts = np.arange(MOST_HELD_OUT // 100) * (rows - 100) // (MOST_HELD_OUT // 100 - 1)
    return (starts[:, None] + np.arange(100)).ravel()


def _truth(target: Column, y: Array) -> Array:
    """(rows, outputs): what a perfect model would predict."""
    return np.eye(len(target.levels))[y.astype(int)] if target.levels else y[:, None]
