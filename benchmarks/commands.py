"""Whole commands, sessions and users' models, against what a user would run instead."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import TRANSECT, heading, line, process, run_parts, seconds
from sklearn.ensemble import RandomForestRegressor

import transect

INPUTS = ["temp", "humid", "solar", "wind"]
PEER_SCRIPT = f"""
import sys, matplotlib, pandas
matplotlib.use("agg")
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import PartialDependenceDisplay
table = pandas.read_csv(sys.argv[1])
x = table[{INPUTS}]
forest = RandomForestRegressor(100, n_jobs=-1, random_state=0).fit(x, table["wbcw"])
PartialDependenceDisplay.from_estimator(forest, x, {INPUTS}, kind="both").figure_.savefig("a.png")
"""


def median_seconds(command: list, repeats: int = 3) -> float:
    with tempfile.TemporaryDirectory() as folder:
        process(command, folder)  # fills the caches
        return float(np.median([process(command, folder)[0] for _ in range(repeats)]))


def main_job(folder: Path) -> None:
    table = folder / "building.csv"
    ours = median_seconds(
        [*TRANSECT, "explore", table, "--target", "wbcw", "--inputs", ",".join(INPUTS), "--json"]
    )
    peer = median_seconds([sys.executable, "-c", PEER_SCRIPT, table])
    heading(
        "the main job on building",
        "ours, s",
        "forest and partial dependence, s",
        "times as fast",
        "target",
    )
    line("explore --json", f"{ours:.2f}", f"{peer:.2f}", f"{peer / ours:.1f}", "at least 3")


def start(_: Path) -> None:
    pandas = median_seconds([sys.executable, "-c", "import pandas"], 9)
    heading("start-up", "figure", "target")
    for words in ("--help", "plugins"):
        line(
            f"transect {words} / import pandas",
            f"{median_seconds([*TRANSECT, words], 9) / pandas:.2f}",
            "below 1",
        )
    with tempfile.TemporaryDirectory() as folder:
        first, again = (
            process([*TRANSECT, "explore", "--json"], folder, NUMBA_CACHE_DIR=folder)[0]
            for _ in range(2)
        )
    line("the first run's compile, s", f"{first - again:.1f}", "under 30")


def sessions(folder: Path) -> None:
    table, rng = pd.read_csv(folder / "building.csv"), np.random.default_rng(0)
    session = transect.explore(table, "wbcw", inputs=INPUTS)
    while len(session.timeline) < 100:
        view = rng.choice(["slice", "profiles", "matrix"], p=[0.5, 0.4, 0.1])
        x, y = rng.choice(INPUTS, 2, replace=False)
        session.record(view, x=x, y=y, at=table[INPUTS].iloc[rng.integers(len(table))].to_dict())
    forest = seconds(RandomForestRegressor(100).fit, table[INPUTS], table.wbcw, repeats=3)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "s.h5")
        save, load = (seconds(work, path, repeats=3) for work in (session.save, transect.load))
        same = transect.load(path).predict(table).equals(session.predict(table))
        heading("building, with 100 steps", "figure", "target")
        line("size, MB", f"{path.stat().st_size / 1e6:.1f}", "at most 20")
    line(
        "save; load; both, / the forest's fit",
        f"{save / forest:.2f}; {load / forest:.2f}; {(save + load) / forest:.2f}",
        "at most 1",
    )
    line("predictions after loading", "identical" if same else "DIFFERENT", "identical")


def own_forest(folder: Path) -> None:
    heading("a user's 100-tree forest", "our 256 x 256 slice / its predict (target: at most 1.2)")
    for name in ("concrete", "power_plant", "yacht"):
        table = pd.read_csv(folder / f"{name}.csv")
        x = table.iloc[:, :-1]
        forest = RandomForestRegressor(100, random_state=0).fit(x, table.iloc[:, -1])
        session, ratios = (
            transect.explore(table, model=forest, options={"regions": {"effort": 0.05}}),
            [],
        )
        across, up = x.columns[[0, -1 if name != "concrete" else 3]]
        for row in range(0, len(x), len(x) // 7):
            at = x.iloc[row].drop([across, up]).to_dict() | {
                x.columns[1]: x.iloc[row, 1] + 1e-6 * row
            }
            ours = seconds(session.slice, across, up, at)
            grid = pd.DataFrame(
                session.slice(across, up, at).points.reshape(-1, x.shape[1]), columns=x.columns
            )
            ratios.append(ours / seconds(forest.predict, grid))
        line(name, f"{np.median(ratios):.2f}")


if __name__ == "__main__":
    run_parts(__doc__, {"main": main_job, "start": start, "sessions": sessions, "own": own_forest})
