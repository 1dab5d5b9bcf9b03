"""The small tables, models and scenes on which the conformance kit tries components."""

import functools
from collections.abc import Iterator

import numpy as np

from transect.plugin.components import SearchStrategy
from transect.plugin.ensemble import Ensemble, Prediction
from transect.plugin.registry import Registry, installed
from transect.plugin.training import Training
from transect.records import Array
from transect.regions.options import RegionOptions
from transect.regions.results import Search
from transect.regions.search import search_regions
from transect.scene import Scene
from transect.table.columns import Column, Table, filled
from transect.tasks import Runner
from transect.trust.fitted import Fitted
from transect.trust.fitting import Rows, adopt_model, fit_target
from transect.trust.resampling import draw_bags

_ROWS = 150
_INPUTS = 4


@functools.cache
def table() -> Table:
    """Four inputs of mixed kinds with a few missing cells, then a number and a class."""
    rng = np.random.default_rng(0)
    slope, wave = rng.uniform(0, 100, _ROWS), rng.uniform(-1, 1, _ROWS)
    batch, count = rng.integers(3, size=_ROWS), rng.integers(1, 6, _ROWS)
    number = 500 + slope + 8 * np.sin(3 * wave) + 5 * (batch == 1) + rng.normal(0, 2, _ROWS)
    grade = np.digitize(number, np.quantile(number, [1 / 3, 2 / 3]))
    values = np.column_stack([slope, wave, batch, count, number, grade])
    values[::25, 1] = values[3::50, 2] = np.nan
    levels = {"batch": ("a", "b", "c"), "grade": ("low", "middle", "high")}
    names = ("slope", "wave", "batch", "count", "number", "grade")
    columns = [Column.describe(n, values[:, i], levels.get(n, ())) for i, n in enumerate(names)]
    return Table(name="sample", columns=tuple(columns), values=values, lines=np.arange(_ROWS) + 2)


def training(classes: bool, registry: Registry) -> Training:
    """Three bags of the table."""
    columns, values = table().columns, table().values.copy()
    target, groups = _INPUTS + classes, np.arange(_ROWS)
    x, y, bags = values[:, :_INPUTS].copy(), values[:, target].copy(), draw_bags(groups, 3, 0)
    return Training(columns[:_INPUTS], columns[target], x, y, bags, groups, 0, Runner(1), registry)


def scenes(registry: Registry) -> Iterator[tuple[str, Scene]]:
    """Scenes that differ in what a view or a layer can count on, each with a description."""
    for about, (fitted, search) in _searched().items():
        yield about, Scene(fitted, search, registry)


class _Slopes(Ensemble):
    """Least-squares planes, which need no plugin."""

    def __init__(self, inputs: tuple[Column, ...], weights: Array) -> None:
        self._inputs, self._weights = inputs, weights

    @classmethod
    def fit(cls, training: Training) -> "_Slopes":
        levels, y = training.target.levels, training.y
        truth = np.eye(len(levels))[y.astype(int)] if levels else y[:, None]
        x = np.column_stack([filled(training.inputs, training.x), np.ones(len(y))])
        fits = [np.linalg.lstsq(x[bag > 0], truth[bag > 0])[0] for bag in training.bags]
        return cls(training.inputs, np.array(fits))

    @property
    def size(self) -> int:
        return len(self._weights)

    def alone(self) -> "_Slopes":
        return _Slopes(self._inputs, self._weights[:1])

    def predict(self, points: Array) -> Prediction:
        members = filled(self._inputs, points) @ self._weights[:, :-1] + self._weights[:, -1:]
        if members.shape[2] > 1:
            members = members.clip(1e-3, 1)
            members /= members.sum(axis=2, keepdims=True)
        return Prediction(members, members.mean(axis=0))


@functools.cache
def _searched() -> dict[str, tuple[Fitted, Search]]:
    columns, values, runner = table().columns, table().values, Runner(1)

    def bagged(inputs: int, target: int) -> Fitted:
        x, y = values[:, :inputs], values[:, target]
        return fit_target(columns[:inputs], columns[target], x, y, _Slopes, runner=runner)

    numbers = bagged(_INPUTS, _INPUTS)
    assert isinstance(numbers.ensemble, _Slopes)
    rows = Rows(numbers.x, numbers.y, numbers.lines)
    models = {
        "a numeric target": numbers,
        "a class target": bagged(_INPUTS, _INPUTS + 1),
        "one input": bagged(1, _INPUTS),
        "a lone model": adopt_model(numbers.inputs, numbers.target, rows, numbers.ensemble.alone()),
    }
    strategy, quick = installed().make(SearchStrategy, "niching"), RegionOptions(effort=0.2)
    return {
        about: (fitted, search_regions(fitted, strategy, quick, runner=runner))
        for about, fitted in models.items()
    }
