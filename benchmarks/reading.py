"""Reading tables: speed and memory against pandas.read_csv, and the published originals."""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import heading, line, process, run_parts

from transect.table.roles import read_study

ROWS = 1_000_000
# Each reader runs in a fresh process, on all cores. Its imports are timed apart from its work.
MEASURE = """
import json, sys, time
start = time.perf_counter()
{imports}
imported = time.perf_counter()
{read}
done = time.perf_counter()
print(json.dumps([done - imported, done - start]))
"""
OURS = {"imports": "from transect.table.roles import read_study", "read": "read_study(sys.argv[1])"}
STREAM = {
    "imports": "import numpy; from transect.table import columns, matching",
    "read": "like = [columns.Column.describe(f'c{i}', numpy.arange(3.0)) for i in range(20)]\n"
    "for table in matching.stream_like(sys.argv[1], like): pass",
}


def peer(**options: str) -> dict[str, str]:
    return {"imports": "import pandas", "read": f"pandas.read_csv(sys.argv[1], **{options})"}


def measure(reader: dict[str, str], path: Path) -> np.ndarray:
    """The least over some runs of: seconds reading, seconds with imports, and peak megabytes."""
    command = [sys.executable, "-c", MEASURE.format(**reader), path]
    runs = [process(command, path.parent) for _ in range(3)]
    return np.min([[*json.loads(run.output), run.gigabytes * 2**10] for run in runs], axis=0)


def numbers(rows: int, columns: int = 21) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(50, 20, (rows, columns))
    return pd.DataFrame(values, columns=[f"c{i}" for i in range(columns)])


def mixed(rows: int) -> pd.DataFrame:
    """Two categories, a time, a count, and measurements of which one in a hundred is missing."""
    rng = np.random.default_rng(0)
    frame = numbers(rows, 17).round(3).mask(rng.random((rows, 17)) < 0.01)
    frame.insert(0, "site", rng.choice(["north", "south", "east", "west"], rows))
    frame.insert(1, "heated", rng.choice(["yes", "no"], rows))
    frame.insert(2, "time", pd.date_range("2020-01-01", periods=rows, freq="min"))
    frame.insert(3, "count", rng.poisson(30, rows))
    return frame


def timing(_: Path) -> None:
    european = {"sep": ";", "decimal": ","}
    cases: list[tuple[str, Callable[[], pd.DataFrame], dict[str, str], str]] = [
        (f"{ROWS:,} x 21, four decimals", lambda: numbers(ROWS).round(4), {}, "at most 1.5"),
        (f"{ROWS:,} x 21, all digits", lambda: numbers(ROWS), {}, "at most 1.5"),
        (f"{ROWS:,} x 21, mixed kinds", lambda: mixed(ROWS), {}, "at most 1.5"),
        (f"{ROWS:,} x 21, decimal commas", lambda: numbers(ROWS).round(4), european, ""),
        ("450 x 5,000", lambda: numbers(450, 5000).round(4), {}, ""),
        ("1,000 x 9", lambda: numbers(1000, 9).round(4), {}, ""),
    ]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.csv") for number in range(len(cases))]
        heading("table", "seconds", "x pandas", "target", "with imports", "peak MB", "pandas' MB")
        for path, (name, make, options, target) in zip(paths, cases, strict=True):
            make().to_csv(path, index=False, **options)
            ours, theirs = (measure(reader, path) for reader in (OURS, peer(**options)))
            ratios = (ours / theirs).round(2)
            line(name, ours[0].round(2), ratios[0], target, ratios[1], ours[2] // 1, theirs[2] // 1)
        heading("streamed for `predict`", "file MB", "peak MB")
        for path, case in zip(paths[:2], cases, strict=False):
            line(case[0], path.stat().st_size >> 20, measure(STREAM, path)[2] // 1)


def originals(data: Path) -> None:
    heading("file", "rows", "inputs", "left out")
    targets = {"building_as_published.dat": "wbcw", "penguins_as_published.csv": "species"}
    for name, target in targets.items():
        study = read_study(data / name, target=target)
        line(name, len(study.table.lines), len(study.inputs), ", ".join(study.table.left_out))


if __name__ == "__main__":
    run_parts(__doc__, {"originals": originals, "timing": timing})
