"""`transect select` against its targets, on generated tables and real ones."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from transect.selection import select

ROWS, COLUMNS, PLANTED = 450, 822, 20
Truth = set[tuple[str, frozenset[str]]]


def frame(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"c{i}" for i in range(values.shape[1])])


def planted(
    seed: int, columns: int = COLUMNS, factors: int = 0, missing: float = 0.0
) -> tuple[pd.DataFrame, Truth]:
    """Twenty sets of 2 to 4 inputs with R from 0.85 to 0.98. Every other one has near-twins.

    With `factors`, all the inputs share that many common causes, and so are correlated.
    """
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(ROWS, columns))
    x += (
        rng.normal(size=(ROWS, factors))
        @ rng.normal(size=(factors, columns))
        / (factors or 1) ** 0.5
    )
    free, truth = iter(rng.permutation(columns)), set()
    for k in range(PLANTED):
        output, *inputs = (next(free) for _ in range(3 + k % 3))
        terms = [x[:, i] / x[:, i].std() for i in inputs]
        for pair in range(k % 2 * (2 if k % 12 == 11 else 1)):
            a, b = inputs[2 * pair : 2 * pair + 2]
            difference = rng.normal(size=ROWS)
            x[:, b] = x[:, a] + rng.uniform(0.02, 0.2) * difference
            terms[2 * pair : 2 * pair + 2] = difference, np.zeros(ROWS)
        weights = rng.uniform(0.5, 1.5, len(terms)) * rng.choice([-1, 1], len(terms))
        signal, r = weights @ terms, rng.uniform(0.85, 0.98)
        x[:, output] = r * signal / signal.std() + (1 - r**2) ** 0.5 * rng.normal(size=ROWS)
        truth.add((f"c{output}", frozenset(f"c{i}" for i in inputs)))
    x[rng.random(x.shape) < missing] = np.nan
    return frame(x), truth


def found_exactly(table: pd.DataFrame, truth: Truth) -> int:
    return len(truth & {(s.output, frozenset(s.inputs)) for s in select(table, jobs=1).sets})


def rules_returned(seed: int) -> bool:
    """Whether the rules are exactly the three that made the table, with each cut within 3%."""
    rng = np.random.default_rng(seed)
    table = frame(rng.uniform(0, 100, (ROWS, 30)))
    table["y"] = np.where(table.c0 < 40, 10, np.where(table.c1 < 60, 50, 80)) + rng.normal(
        0, 3, ROWS
    )
    truth = {
        (("c0", "low"),): 10,
        (("c0", "high"), ("c1", "low")): 50,
        (("c0", "high"), ("c1", "high")): 80,
    }
    sets = select(table, "y", rules=True, jobs=1).sets
    rules = (sets[0].rules or ()) if sets else ()
    said = {tuple((c["input"], c["term"]) for c in r.conditions): r.then for r in rules}
    cuts = [(c["input"], c["low"] or c["high"]) for r in rules for c in r.conditions]
    return (
        said.keys() == truth.keys()
        and all(abs(float(said[key]) - value) < 2 for key, value in truth.items())
        and all(abs(cut - {"c0": 40, "c1": 60}[name]) < 3 for name, cut in cuts)
    )


def line(measure: str, figure: object, target: str = "") -> None:
    print(f"| {measure} | {figure} | {target} |", flush=True)


def quality(data: Path, seeds: range) -> None:
    def each_seed(measure: Callable[[int], object]) -> str:
        return ", ".join(str(measure(seed)) for seed in seeds)

    def sets_in(draw: Callable[[np.random.Generator], np.ndarray]) -> str:
        return each_seed(lambda s: len(select(frame(draw(np.random.default_rng(s))), jobs=1).sets))

    def walks(rng: np.random.Generator, rows: int) -> np.ndarray:
        return rng.normal(size=(rows, COLUMNS)).cumsum(axis=0)

    line("planted sets found exactly, of 20", each_seed(lambda s: found_exactly(*planted(s))), "19")
    line(
        "the same with correlated inputs",
        each_seed(lambda s: found_exactly(*planted(s, factors=5))),
    )
    line("the same with 5% missing", each_seed(lambda s: found_exactly(*planted(s, missing=0.05))))
    for rows in (ROWS, 100):
        line(
            f"sets in noise, {rows} rows",
            sets_in(lambda g, n=rows: g.normal(size=(n, COLUMNS))),
            "0",
        )
        line(f"sets in random walks, {rows} rows", sets_in(lambda g, n=rows: walks(g, n)), "0")
    line("sets in Cauchy noise", sets_in(lambda g: g.standard_cauchy((ROWS, COLUMNS))))
    line("tables whose three rules come back, of 20", sum(map(rules_returned, range(20))), "20")

    child = [sys.executable, __file__, "--data", str(data), "--wide"]
    found, peak = subprocess.run(child, capture_output=True, check=True).stdout.split()
    line("5,000 columns: planted sets found; peak memory", f"{int(found)}; {int(peak)} MB", "2 GB")

    paper = select(
        frame(np.random.default_rng(0).normal(size=(ROWS, COLUMNS))), method="paper"
    ).sets
    figures = (min(s.r for s in paper), max(s.r_held_out or 0 for s in paper))
    line("`paper` on noise: least R; largest held-out R", "{:.2f}; {:.2f}".format(*figures))
    for name in ("tecator", "sonar"):
        selection = select(data / f"{name}.csv")
        line(
            f"{name}: sets listed; with repeats",
            f"{len(selection.distinct)}; {len(selection.sets)}",
        )


def timing() -> None:
    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.linear_model import LinearRegression

    table, truth = planted(0)
    output = min(name for name, _ in truth)
    select(table.iloc[:, :20], jobs=1)  # compiles
    start = time.perf_counter()
    select(table, jobs=1)
    middle = time.perf_counter()
    peer = SequentialFeatureSelector(LinearRegression(), n_features_to_select=3)
    peer.fit(table.drop(columns=output).to_numpy(), table[output].to_numpy())
    ratio = (middle - start) / (time.perf_counter() - middle)
    line("time for all 822 outputs / SequentialFeatureSelector's for one", f"{ratio:.2f}", "0.5")


def wide() -> None:
    import resource

    found = found_exactly(*planted(0, columns=5000, missing=0.01))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    print(found, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the tables' folder")
    parser.add_argument("--seeds", type=int, default=3, help="tables of each generated kind")
    parser.add_argument("--only", choices=["quality", "timing"])
    parser.add_argument("--wide", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    with threadpool_limits(1):
        if given.wide:
            return wide()
        print("| measure | figure | target |\n| --- | --- | --- |")
        if given.only != "timing":
            quality(given.data, range(given.seeds))
        if given.only != "quality":
            timing()
    return None


if __name__ == "__main__":
    main()
