"""Checks that a component keeps the promises of its kind. The built-in ones pass them too."""

import dataclasses
import functools
import json
import pickle
from collections.abc import Iterator
from typing import Any

import cloudpickle
import numpy as np

from transect.genetic import Generation, Problem
from transect.plugin import samples
from transect.plugin.components import (
    Component,
    FeatureSelector,
    Layer,
    ModelSource,
    SearchStrategy,
    View,
)
from transect.plugin.ensemble import Ensemble, HasGraph, HasGrid, HasUsage, Stored
from transect.plugin.registry import Registry, installed
from transect.plugin.selection import FeatureSets, Selecting
from transect.plugin.training import Training
from transect.scene import Frame, LayerState
from transect.scene.layout import lay_out
from transect.tasks import Runner

_MOST_GENERATIONS = 20_000


def check_component(component: type[Component], **options: Any) -> None:
    """Try a component, with these options, on small tables. Raises AssertionError on a fault."""
    try:
        _check(component, options)
    except AssertionError:
        raise
    except Exception as error:
        raise AssertionError(
            f"The component does not conform: using it raised {type(error).__name__}: {error}"
        ) from error


def _check(component: type[Component], options: dict[str, Any]) -> None:
    registry = Registry()
    for each in (*installed().all(Component), component):
        registry.add(each)
    _need(component.summary(), "it needs a docstring, whose first line describes it")
    for option, field in component.model_fields.items():
        _need(field.description, f"its option {option} needs a description")
    made = component.configured(options)
    saved = json.loads(made.model_dump_json())
    _need(component.configured(saved) == made, "its options must survive a trip through JSON")
    _need(pickle.loads(cloudpickle.dumps(made)) == made, "it must pickle, to reach other processes")
    match made:
        case ModelSource():
            _check_source(made, registry)
        case Layer():
            _check_layer(made, registry)
        case View():
            _check_view(made, registry)
        case SearchStrategy():
            _check_strategy(made)
        case FeatureSelector():
            _check_selector(made)
    made.check(registry)


def _need(condition: Any, promise: str) -> None:
    if not condition:
        raise AssertionError(f"The component does not conform: {promise}.")


def _check_source(source: ModelSource, registry: Registry) -> None:
    _need(source.open(object(), False) is None, "`open` must give None for what it does not know")
    for classes in (False, True) if source.fits else ():
        training = samples.training(classes, registry)
        ensemble = source.fit(training)
        answer = _check_predictions(ensemble, training)

        # The rows outside member 0's bag change, and so does the number of jobs.
        y = np.where(training.bags[0] > 0, training.y, training.y[::-1])
        other = source.fit(dataclasses.replace(training, y=y, runner=Runner(2)))
        _need(
            np.array_equal(other.predict(training.x).members[0], answer[0]),
            "a member must depend on its own bag and its `rng` alone",
        )
        copies = [pickle.loads(cloudpickle.dumps(ensemble))]
        if stored := ensemble.store():
            plain = all(array.dtype.kind in "biuf" for array in stored.arrays.values())
            _need(plain, "stored arrays must hold numbers or booleans")
            stored = Stored(
                arrays=stored.arrays, json_data=json.loads(json.dumps(stored.json_data))
            )
            copies.append(source.restore(stored, training.inputs, training.target, registry))
        for copy in copies:
            same = np.array_equal(copy.predict(training.x).members, answer)
            _need(same, "a restored or unpickled ensemble must give identical predictions")
        _check_protocols(ensemble, training)


def _check_predictions(ensemble: Ensemble, training: Training) -> np.ndarray:
    points, outputs = training.x.copy(), len(training.target.levels) or 1
    members, mean = ensemble.predict(points)
    _need(
        np.array_equal(points, training.x, equal_nan=True), "`predict` must not change its points"
    )
    _need(ensemble.size == len(training.bags), "it must have one member for each bag")
    _need(
        members.shape == (ensemble.size, len(points), outputs) and mean.shape == members.shape[1:],
        "members must have shape (members, points, outputs), and the mean (points, outputs)",
    )
    _need(np.isfinite(members).all(), "predictions must be finite, even where a cell is missing")
    alone = ensemble.predict(points[:1]).mean
    _need(np.allclose(alone, mean[:1], atol=1e-4), "a prediction must not depend on its batch")
    if training.target.levels:
        _need(
            members.min() >= 0 and np.allclose(members.sum(2), 1, atol=1e-4),
            "classes must sum to 1",
        )
        _need(np.mean(mean.argmax(1) == training.y) > 0.6, "it must learn three plain classes")
    else:
        error = np.mean((mean[:, 0] - training.y) ** 2)
        _need(error < training.y.var() / 2, "it must learn a plain slope, in the target's units")
    return members


def _check_protocols(ensemble: Ensemble, training: Training) -> None:
    if isinstance(ensemble, HasGrid):
        at = np.array([column.typical for column in training.inputs])
        xs, ys = np.linspace(0, 100, 5), np.linspace(-1, 1, 3)
        points = np.tile(at, (15, 1))
        points[:, 0], points[:, 1] = np.tile(xs, 3), np.repeat(ys, 5)
        quick, plain = ensemble.grid(at, 0, xs, 1, ys).members, ensemble.predict(points).members
        _need(np.allclose(quick, plain, atol=1e-3 * np.ptp(plain)), "`grid` must match `predict`")
    if isinstance(ensemble, HasUsage):
        usage = ensemble.usage()
        _need(usage.shape == (len(training.inputs),), "`usage` must have a share for each input")
        _need(usage.min() >= 0 and np.isclose(usage.sum(), 1), "`usage` must sum to 1")
    if isinstance(ensemble, HasGraph):
        ordered = all(0 <= s < i for i, node in enumerate(ensemble.graph(0)) for s in node.sources)
        _need(ordered, "each node of `graph` must come after its sources")


def _check_layer(layer: Layer, registry: Registry) -> None:
    layers = {each.name: LayerState(visible=False) for each in registry.all(Layer)}
    layers[layer.name] = LayerState(options=layer.model_dump())
    views = ("profiles", "slice", "matrix")
    frames = [frame for view in views for frame in _frames(registry, view, layers=layers)]
    _need(any(layer.name in frame.components for frame in frames), "it must draw on some slice")


def _check_view(view: View, registry: Registry) -> None:
    frames = list(_frames(registry, view.name, options={view.name: view.model_dump()}))
    _need(all(f.panels or f.message for f in frames), "it must give panels, or say why it has none")


def _frames(registry: Registry, view: str, **changes: Any) -> Iterator[Frame]:
    """The view of each sample scene, checked to be repeatable, storable and fit to lay out."""
    for about, scene in samples.scenes(registry):
        state = scene.start(view).replace(**changes)
        frame = scene.frame(state)
        _need(
            not frame.failed_layers,
            f"with {about}, it raised {'; '.join(frame.failed_layers.values())}",
        )
        again = Frame.model_validate(scene.frame(state).model_dump())
        _need(
            _as_json(again) == _as_json(frame),
            f"with {about}, it must draw the same thing twice, and leave its arguments as they are",
        )
        lay_out(frame, 800, 500)
        yield frame


def _as_json(frame: Frame) -> str:
    return json.dumps(frame.model_dump(), default=lambda array: hash(array.tobytes()))


def _check_strategy(strategy: SearchStrategy) -> None:
    def hill(genes: np.ndarray) -> np.ndarray:
        return 1 / (1 + ((genes - [1.5, 12.0, -0.25]) ** 2).sum(axis=1))

    problem = Problem(hill, np.array([-2.0, 10.0, -1.0]), np.array([2.0, 14.0, 1.0]), budget=2000)
    run = _evolve(strategy, problem)
    for genes, fitness in run:
        _need(
            genes.shape == (len(fitness), 3), "it must yield (chromosomes, genes), with a fitness"
        )
        _need(np.all((problem.low <= genes) & (genes <= problem.high)), "genes must stay in bounds")
        _need(np.allclose(fitness, hill(genes)), "each fitness must be that of its chromosome")
    _need(max(each.fitness.max() for each in run) > 0.9, "it must climb a single smooth hill")
    again = _evolve(strategy, problem)[-1].genes
    _need(np.array_equal(again, run[-1].genes), "it must take all its randomness from `rng`")
    for value in (1.0, np.nan):
        flat = Problem(functools.partial(_level, value), np.zeros(1), np.ones(1), budget=200)
        _need(
            np.isfinite(_evolve(strategy, flat)[-1].genes).all(),
            f"it must bear a fitness of {value}",
        )


def _level(value: float, genes: np.ndarray) -> np.ndarray:
    return np.full(len(genes), value)


def _evolve(strategy: SearchStrategy, problem: Problem) -> list[Generation]:
    run = []
    for each in strategy.evolve(problem, np.random.default_rng(0)):
        _need(isinstance(each, Generation), "it must yield each Generation(genes, fitness)")
        run.append(Generation(np.array(each.genes), np.array(each.fitness)))
        _need(len(run) < _MOST_GENERATIONS, "it must come to an end")
    _need(run, "it must yield at least one generation")
    return run


def _check_selector(selector: FeatureSelector) -> None:
    table = samples.table()
    held_out = np.arange(len(table.values)) % 3 == 0
    for outputs in ((), (table.index("number"),)):
        selecting = Selecting(
            table, outputs, held_out, np.arange(len(held_out)), "none", 0.6, 0, Runner(1)
        )
        found = selector.select(selecting)
        _need(isinstance(found, FeatureSets), "it must return FeatureSets")
        for each in found.sets:
            _need({each.output, *each.inputs} <= set(table.names), "sets must name real columns")
            _need(each.inputs and each.output not in each.inputs, "an output is not its own input")
            _need(not outputs or each.output == "number", "it must keep to the outputs asked for")
            _need(0 <= each.r <= 1 + 1e-9, "R must lie from 0 to 1")
        linked = any({"slope", "number"} <= {each.output, *each.inputs} for each in found.sets)
        asked = "for the output named" if outputs else "where no output is named, so any may be one"
        _need(linked, f"it must find a column that plainly predicts another, {asked}")
        again = selector.select(dataclasses.replace(selecting, runner=Runner(2)))
        _need(again.sets == found.sets, "its sets must depend on the seed alone")
