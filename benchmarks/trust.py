"""Whether the intervals and the held-out figures hold on rows that the session never had."""

from pathlib import Path

import numpy as np
import pandas as pd
from measuring import heading, line, run_parts
from scipy.signal import lfilter
from sklearn.model_selection import ShuffleSplit

import transect

TABLES = [
    "concrete",
    "energy",
    "yacht",
    "power_plant",
    "kin8nm",
    "airfoil",
    "auto_mpg",
    "abalone",
    "tecator",
]
DESIGNED = ["concrete", "energy", "yacht", "airfoil"]
NO_SEARCH = {"regions": {"effort": 0.01}}


def scores(session: transect.Session) -> dict:
    return session.summary()["targets"][0]["held_out"]


def coverage(folder: Path) -> None:
    heading("table", "coverage of the 90% interval, %", "true RMSE / claimed")
    covered = []
    for name in TABLES:
        table, shares, ratios = pd.read_csv(folder / f"{name}.csv"), [], []
        for train, test in ShuffleSplit(3, test_size=0.25, random_state=0).split(table):
            session = transect.explore(table.iloc[train], options=NO_SEARCH)
            answer, truth = session.predict(table.iloc[test]), table.iloc[test, -1]
            shares.append(truth.between(answer.low, answer.high).mean())
            ratios.append(
                np.mean((answer.prediction - truth) ** 2) ** 0.5 / scores(session)["rmse"]
            )
        covered.append(100 * np.mean(shares))
        line(name, f"{covered[-1]:.1f}", f"{np.mean(ratios):.2f}")
    line(
        "mean; lowest (target: 88 to 93; at least 84)",
        f"{np.mean(covered):.1f}; {min(covered):.1f}",
        "",
    )


def series(_: Path) -> None:
    """Inputs and noise are AR(1). The session gets 1,000 rows, and the next 1,000 test it."""
    heading("series", "noticed", "future RMSE / claimed (target: at most 1.15)", "coverage, %")
    for memory in (0.0, 0.9, 0.99):
        noticed, ratios, shares = 0, [], []
        for seed in range(100, 120):
            shocks = np.random.default_rng(seed).normal(size=(2500, 5))
            a, b, c, d, noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)[
                500:
            ].T
            table = pd.DataFrame(
                {"a": a, "b": b, "c": c, "d": d, "y": np.sin(1.5 * a) + 0.7 * b + 0.5 * noise}
            )
            session, future = transect.explore(table[:1000], options=NO_SEARCH), table[1000:]
            answer = session.predict(future)
            noticed += "last_quarter" in scores(session)
            ratios.append(
                np.mean((answer.prediction - future.y) ** 2) ** 0.5 / scores(session)["rmse"]
            )
            shares.append(future.y.between(answer.low, answer.high).mean())
        name = f"AR(1), {memory}" if memory else "independent"
        line(name, f"{noticed} of 20", f"{np.mean(ratios):.2f}", f"{100 * np.mean(shares):.0f}")


def designed(folder: Path) -> None:
    heading("designed experiment, in its own order", "resampled by (target: rows)")
    for name in DESIGNED:
        session = transect.explore(folder / f"{name}.csv", options=NO_SEARCH)
        line(name, "blocks" if "last_quarter" in scores(session) else "rows")


if __name__ == "__main__":
    run_parts(__doc__, {"coverage": coverage, "series": series, "designed": designed})
