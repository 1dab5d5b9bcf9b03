"""What a frame costs beyond its model, and how much room frames take in a session file.

A time runs from a new value of a held input to the laid-out sheet, on one thread, with no painter.
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import heading, line, run_parts, seconds
from sklearn.ensemble import RandomForestRegressor
from threadpoolctl import threadpool_limits

import transect
from transect.scene.layout import lay_out

STEPS = 100
MOVES = 15


def forest_overhead(data):
    """Our time for a 256 x 256 slice over the forest's own `predict` on the same points, less 1."""
    table = pd.read_csv(data / "concrete.csv")
    inputs = table.drop(columns="strength")
    forest = RandomForestRegressor(100, random_state=0).fit(inputs, table["strength"])
    session = transect.explore(table, target="strength", model=forest, along=["water"], jobs=1)
    ratios = []
    for slag in np.linspace(1, 200, MOVES + 1):
        state = session.state("slice", x="water", y="cement", at={"slag": slag})
        ours = seconds(lambda state: lay_out(session.frame(state), 1280, 720), state)
        points = session.slice("water", "cement", at=state.at).points.reshape(-1, len(state.at))
        ratios.append(ours / seconds(forest.predict, pd.DataFrame(points, columns=list(state.at))))
    return statistics.median(ratios[1:]) - 1


def megabytes(data, view):
    """The building session, with a timeline of one view in which an input moves at every step."""
    inputs = ["temp", "humid", "solar", "wind"]
    session = transect.explore(data / "building.csv", target="wbcw", inputs=inputs, jobs=1)
    for wind in np.linspace(0.5, 15, STEPS):
        session.record(view, x="temp", y="humid", at={"wind": wind})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "building.h5"
        session.save(path)
        return path.stat().st_size / 1e6


def timing(data):
    heading("measure", "figure", "target")
    with threadpool_limits(1):
        overhead = forest_overhead(data)
    line("a slice's frame, added to a 100-tree forest's time", f"{overhead:.0%}", "at most 20%")


def sizes(data):
    heading("measure", "figure", "target")
    for view in ("profiles", "slice", "matrix"):
        size = f"{megabytes(data, view):.1f} MB"
        line(f"building with {STEPS} steps of `{view}`", size, "at most 20 MB")


if __name__ == "__main__":
    run_parts(__doc__, {"timing": timing, "sizes": sizes})
