"""Held-out accuracy of the gmdh, mlp, fuzzy and stack models, beside a random forest."""

import functools
from pathlib import Path

import numpy as np
from measuring import heading, line, run_parts
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import ShuffleSplit

from transect.plugin import ModelSource, Runner, Table, Training, draw_bags, filled, installed
from transect.table.reading import read_table

TABLES = {"numbers": "concrete,yacht,auto_mpg,tecator", "classes": "penguins,wheat,glass"}
MODELS = ("forest", "gmdh", "mlp", "fuzzy", "stack")
MEMBERS = 10


def score(table: Table, model: str, train: np.ndarray, test: np.ndarray) -> float:
    """The RMSE, or the accuracy for classes."""
    inputs, target = table.columns[:-1], table.columns[-1]
    x, y = table.values[:, :-1], table.values[:, -1]
    if model == "forest":
        forest = (RandomForestClassifier if target.levels else RandomForestRegressor)(
            random_state=0
        )
        x = filled(inputs, x)
        said = forest.fit(x[train], y[train]).predict(x[test])
    else:
        groups = np.arange(len(train))
        bags = draw_bags(groups, MEMBERS, 0, y[train] if target.levels else None)
        rows = Training(inputs, target, x[train], y[train], bags, groups, 0, Runner(1), installed())
        mean = installed().make(ModelSource, model).fit(rows).predict(x[test]).mean
        said = mean.argmax(axis=1) if target.levels else mean[:, 0]
    return np.mean(said == y[test]) if target.levels else np.mean((said - y[test]) ** 2) ** 0.5


def compare(tables: str, data: Path) -> None:
    heading("table", "measure", *MODELS)
    for name in tables.split(","):
        table = read_table(data / f"{name}.csv")
        (split,) = ShuffleSplit(1, test_size=0.25, random_state=0).split(table.values)
        measure = "accuracy" if table.columns[-1].levels else "RMSE"
        line(name, measure, *(f"{score(table, model, *split):.3g}" for model in MODELS))


if __name__ == "__main__":
    run_parts(__doc__, {part: functools.partial(compare, TABLES[part]) for part in TABLES})
