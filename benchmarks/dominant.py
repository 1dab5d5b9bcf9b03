"""`transect select` against its targets, on generated tables and real ones."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import TRANSECT, heading, line, process, run_parts, seconds
from threadpoolctl import threadpool_limits

from transect.selection import select

ROWS, COLUMNS, PLANTED = 450, 822, 20
SEEDS = 3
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


def quality(data: Path) -> None:
    heading("measure", f"figure (for {SEEDS} tables where there are several)", "target")

    def each_seed(measure: Callable[[int], object]) -> str:
        return ", ".join(str(measure(seed)) for seed in range(SEEDS))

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


def timing(_: Path) -> None:
    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.linear_model import LinearRegression

    table, truth = planted(0)
    output = min(name for name, _ in truth)
    select(table.iloc[:, :20], jobs=1)  # compiles
    peer = SequentialFeatureSelector(LinearRegression(), n_features_to_select=3)
    theirs = seconds(peer.fit, table.drop(columns=output).to_numpy(), table[output].to_numpy())
    ours = seconds(lambda: select(table, jobs=1), repeats=3)
    heading("measure", "figure", "target")
    line(
        "time for 822 outputs / SequentialFeatureSelector's for one", f"{ours / theirs:.2f}", "0.5"
    )


def wide(_: Path) -> None:
    table, truth = planted(0, columns=5000, missing=0.01)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "wide.csv"), index=False)
        peak = process([*TRANSECT, "select", "wide.csv", "--export", "sets"], folder).gigabytes
        headers = [list(pd.read_csv(path, nrows=0)) for path in Path(folder, "sets").iterdir()]
    found = truth & {(names[-1], frozenset(names[:-1])) for names in headers}
    heading("measure", "figure", "target")
    line("5,000 columns: peak memory of the command, GB", f"{peak:.2f}", "2")
    line("5,000 columns: planted sets found exactly, of 20", len(found), "")


if __name__ == "__main__":
    with threadpool_limits(1):
        run_parts(__doc__, {"wide": wide, "quality": quality, "timing": timing})
