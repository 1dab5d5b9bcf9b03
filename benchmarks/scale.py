"""Long and wide tables, streaming, two cores and Ctrl-C. The tables are generated."""

import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from measuring import TRANSECT, Run, heading, line, process, run_parts, seconds
from pyarrow import csv
from sklearn.ensemble import HistGradientBoostingRegressor

from transect.plugin import Column, ModelSource, Runner, Training, draw_bags, installed


def friedman(rows: int, inputs: int) -> tuple[np.ndarray, np.ndarray]:
    """Friedman's first function, of five of the inputs, with noise of deviation 1."""
    rng = np.random.default_rng(0)
    x = rng.random((rows, inputs)).round(5)
    y = (
        10 * np.sin(np.pi * x[:, 0] * x[:, 1])
        + 20 * (x[:, 2] - 0.5) ** 2
        + 10 * x[:, 3]
        + 5 * x[:, 4]
    )
    return x, (y + rng.normal(size=rows)).round(4)


def write(folder: str, rows: int, inputs: int) -> Path:
    x, y = friedman(rows, inputs)
    path = Path(folder, f"{rows}-{inputs}.csv")
    csv.write_csv(pa.table({f"x{i}": x[:, i] for i in range(inputs)} | {"y": y}), path)
    return path


def explore(folder: str, rows: int, inputs: int) -> Run:
    return process([*TRANSECT, "explore", write(folder, rows, inputs), "--json"], folder)


def growth(_: Path) -> None:
    heading("scale", "figure", "target")
    with tempfile.TemporaryDirectory() as folder:
        explore(folder, 1000, 20)  # fills the caches
        sizes = [(1000, 20), (10_000, 20), (100_000, 20), (10_000, 200), (1_000_000, 20)]
        runs = {size: explore(folder, *size) for size in sizes}
        took, memory, _ = runs[1_000_000, 20]
        peer = seconds(HistGradientBoostingRegressor().fit, *friedman(1_000_000, 20))
        line("a million rows by 20 inputs: GB", f"{memory:.2f}", "at most 2")
        line("its time / boosting's fit", f"{took / peer:.1f} ({took:.1f} s)", "at most 5")
        steps = [runs[10 * rows, 20][0] / runs[rows, 20][0] for rows in (1000, 10_000, 100_000)]
        line("ten times the rows, from 1,000", "; ".join(f"{s:.1f}" for s in steps), "at most 10")
        line(
            "ten times the inputs, from 20",
            f"{runs[10_000, 200][0] / runs[10_000, 20][0]:.1f}",
            "at most 10",
        )

        long = Path(folder, "1000000-20.csv")
        predict = [*TRANSECT, "predict", "10000-20.h5", long, "-o", "out.csv"]
        once = process(predict, folder)[1]
        body = long.read_bytes().partition(b"\n")[2]
        with long.open("ab") as file:
            file.writelines([body] * 3)
        del body
        line(
            "predict, GB for 1 and 4 million rows",
            f"{once:.2f}; {process(predict, folder)[1]:.2f}",
            "no growth",
        )


def cores(_: Path) -> None:
    heading("rows", "fit on one core / on two (target: at least 1.7)")
    for rows in (1000, 10_000):
        x, y = friedman(rows, 10)
        inputs = tuple(Column.describe(f"x{i}", x[:, i]) for i in range(10))
        groups, game, times = np.arange(rows), installed().make(ModelSource, "game"), []
        for jobs in (2, 1, 2):  # the first loads the compiled code
            given = inputs, Column.describe("y", y), x, y, draw_bags(groups, 10, 0), groups, 0
            times.append(seconds(game.fit, Training(*given, Runner(jobs), installed()), repeats=3))
        line(f"{rows:,}", f"{times[1] / times[2]:.2f}")


def stopping(_: Path) -> None:
    heading("Ctrl-C", "slowest stop, s (target: at most 2)", "files left")
    with tempfile.TemporaryDirectory() as data:
        long, wide = write(data, 1_000_000, 20), write(data, 2000, 3000)
        process([*TRANSECT, "explore", write(data, 1000, 20), "--json", "-o", "s.h5"], data)
        session = Path(data, "s.h5")
        commands = {
            "explore": ["explore", long, "--json"],
            "explore --model mlp": ["explore", long, "--json", "--model", "mlp"],
            "predict": ["predict", session, long, "-o", "out.csv"],
            "select": ["select", wide],
            "replay": ["replay", session, "-o", "a.mp4"],
        }
        for name, words in commands.items():
            delays, left = [], 0
            for wait in (0.3, 1, 2, 3.5):
                with tempfile.TemporaryDirectory() as folder:
                    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                    child = subprocess.Popen([*TRANSECT, *words], cwd=folder, **quiet)
                    time.sleep(wait)
                    child.send_signal(signal.SIGINT)
                    delay = seconds(child.wait)
                    if child.returncode:
                        delays.append(delay)
                        left += len(list(Path(folder).iterdir()))
            line(name, f"{max(delays):.2f}", str(left))


if __name__ == "__main__":
    run_parts(__doc__, {"growth": growth, "cores": cores, "stopping": stopping}, data=False)
