"""Scenes of models whose answers are known in closed form."""

import numpy as np

from transect.plugin import Column, Ensemble, Finding, Prediction, Registry, Search, installed
from transect.scene import Scene
from transect.tasks import Runner
from transect.trust.fitting import Rows, adopt_model, fit_target


class Formula(Ensemble):
    """Member i is a function of the points plus `offsets[i]`, or a shifted softmax for classes."""

    def __init__(self, function, offsets):
        self.function, self.offsets = function, np.asarray(offsets, float)
        self.calls = []

    @property
    def size(self):
        return len(self.offsets)

    def predict(self, points):
        self.calls.append(points.copy())
        answer = self.function(np.nan_to_num(points))
        if answer.ndim == 1:
            members = (answer + self.offsets[:, None])[..., None]
        else:
            first = np.arange(answer.shape[1]) == 0
            members = np.exp(
                answer - answer.max(1, keepdims=True) + self.offsets[:, None, None] * first
            )
            members /= members.sum(axis=-1, keepdims=True)
        return Prediction(members, members.mean(axis=0))

    def fit(self, training):
        return self


def tilted(points):
    """Asymmetric, so that swapped or flipped axes show."""
    return points[:, 0] - 10 * points[:, 1] + points[:, 2:].sum(axis=1)


def cube(rows=400, names="abc", seed=0):
    values = np.random.default_rng(seed).random((len(names), rows))
    return dict(zip(names, values, strict=True))


def scene_of(
    table=None,
    function=tilted,
    *,
    offsets=(-0.3, -0.1, 0.1, 0.3),
    noise=0.2,
    target="z",
    classes=(),
    columns=None,
    held_out=True,
    test_rows=0,
    order="none",
    search=None,
    extra=(),
):
    """`columns` changes fields of the described columns, and `extra` adds components."""
    table = cube() if table is None else table
    changes = columns or {}
    x = np.column_stack(list(table.values())).astype(float)
    inputs = []
    for name, values in zip(table, x.T, strict=True):
        change = changes.get(name, {})
        inputs.append(Column.describe(name, values, change.get("levels", ())).replace(**change))
    truth = function(np.nan_to_num(x))
    truth = truth + noise * np.random.default_rng(1).standard_normal(truth.shape)
    y = truth.argmax(axis=1).astype(float) if classes else truth
    response = Column.describe(target, y, tuple(classes))
    lines, kept = np.arange(len(y)) + 2, len(y) - test_rows
    rows = Rows(x[:kept], y[:kept], lines[:kept])
    test = Rows(x[kept:], y[kept:], lines[kept:]) if test_rows else None
    model = Formula(function, offsets)
    if held_out:
        how = {"members": len(offsets), "order": order, "runner": Runner(1), "test": test}
        fitted = fit_target(tuple(inputs), response, rows.x, rows.y, model, lines=rows.lines, **how)
    else:
        fitted = adopt_model(tuple(inputs), response, rows, model, test=test)
    registry = Registry()
    for plugin in installed().plugins:
        for component in plugin.components:
            registry.add(component)
    for component in extra:
        registry.add(component)
    return Scene(fitted, search, registry)


def search_with(**fields):
    settings = {"strategy": "niching", "strategy_options": {}, "region_options": {}, "seed": 0}
    return Search(**settings | {"along": (0, 1, 2)} | fields)


def finding(**fields):
    place = {"input": 1, "low": 0.2, "high": 0.6, "at": (0.25, 0.4, 0.75), "output": 0}
    effect = {"start": -1.0, "end": -5.0, "shape": "falls", "spread": 0.6, "rows_near": 30}
    rest = {"fitness": 2.0, "checked": True, "main": True, "text": "z falls with b."}
    return Finding(**place | effect | rest | fields)


def with_options(state, **options):
    return state.replace(options={state.view: options})


def of_type(marks, kind):
    return [mark for mark in marks if mark.type == kind]
