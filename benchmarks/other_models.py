"""Held-out accuracy of the gmdh, mlp, fuzzy and stack models, beside a random forest."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import ShuffleSplit

from transect.plugin import ModelSource, Runner, Table, Training, draw_bags, filled, installed
from transect.table.reading import read_table

TABLES = "concrete,energy,yacht,airfoil,auto_mpg,tecator,penguins,ionosphere,wheat,glass,sonar"


def score(table: Table, model: str, train: np.ndarray, test: np.ndarray, members: int) -> float:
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
        bags = draw_bags(groups, members, 0, y[train] if target.levels else None)
        rows = Training(inputs, target, x[train], y[train], bags, groups, 0, Runner(1), installed())
        mean = installed().make(ModelSource, model).fit(rows).predict(x[test]).mean
        said = mean.argmax(axis=1) if target.levels else mean[:, 0]
    return np.mean(said == y[test]) if target.levels else np.mean((said - y[test]) ** 2) ** 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the tables' folder")
    parser.add_argument("--tables", default=TABLES)
    parser.add_argument("--models", default="forest,gmdh,mlp,fuzzy,stack")
    parser.add_argument("--members", type=int, default=10)
    parser.add_argument("--splits", type=int, default=1)
    given = parser.parse_args()
    models = given.models.split(",")
    print("| table | measure |", " | ".join(models), "|\n|" + " --- |" * (2 + len(models)))
    for name in given.tables.split(","):
        table = read_table(given.data / f"{name}.csv")
        splits = list(
            ShuffleSplit(given.splits, test_size=0.25, random_state=0).split(table.values)
        )
        means = [np.mean([score(table, m, *s, given.members) for s in splits]) for m in models]
        measure = "accuracy" if table.columns[-1].levels else "RMSE"
        print(f"| {name} | {measure} |", " | ".join(f"{m:.3g}" for m in means), "|", flush=True)


if __name__ == "__main__":
    main()
