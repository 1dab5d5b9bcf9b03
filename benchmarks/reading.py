"""Reading tables: speed and memory against pandas.read_csv, and the published originals."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from transect.table.roles import read_study

# Each reader runs in a fresh process, on one thread. Its imports are timed apart from its work.
MEASURE = """
import json, resource, sys, time
start = time.perf_counter()
{imports}
imported = time.perf_counter()
{read}
done = time.perf_counter()
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
megabytes = peak / 2**10 if sys.platform == "darwin" else peak
print(json.dumps([done - imported, done - start, megabytes]))
"""
# A process starts with its parent's peak of memory, so a small one stands between.
LAUNCH = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
OURS = {"imports": "from transect.table.roles import read_study", "read": "read_study(sys.argv[1])"}
STREAM = {
    "imports": "import numpy; from transect.table import columns, matching",
    "read": "like = [columns.Column.describe(f'c{i}', numpy.arange(3.0)) for i in range(20)]\n"
    "for table in matching.stream_like(sys.argv[1], like): pass",
}


def peer(**options: str) -> dict[str, str]:
    return {"imports": "import pandas", "read": f"pandas.read_csv(sys.argv[1], **{options})"}


def measure(reader: dict[str, str], path: Path, repeats: int) -> np.ndarray:
    """The least over some runs of: seconds reading, seconds with imports, and peak megabytes."""
    command = [
        sys.executable,
        "-c",
        LAUNCH,
        sys.executable,
        "-c",
        MEASURE.format(**reader),
        str(path),
    ]
    runs = [subprocess.run(command, capture_output=True, check=True) for _ in range(repeats)]
    return np.min([json.loads(run.stdout) for run in runs], axis=0)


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


def timings(folder: Path, rows: int, repeats: int) -> None:
    european = {"sep": ";", "decimal": ","}
    cases: list[tuple[str, Callable[[], pd.DataFrame], dict[str, str], str]] = [
        (f"{rows:,} x 21, four decimals", lambda: numbers(rows).round(4), {}, "at most 1.5"),
        (f"{rows:,} x 21, all digits", lambda: numbers(rows), {}, "at most 1.5"),
        (f"{rows:,} x 21, mixed kinds", lambda: mixed(rows), {}, "at most 1.5"),
        (f"{rows:,} x 21, decimal commas", lambda: numbers(rows).round(4), european, ""),
        ("450 x 5,000", lambda: numbers(450, 5000).round(4), {}, ""),
        ("1,000 x 9", lambda: numbers(1000, 9).round(4), {}, ""),
    ]
    print("| table | seconds | times pandas | target | with imports | peak MB | pandas' MB |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for number, (name, make, options, target) in enumerate(cases):
        path = folder / f"{number}.csv"
        make().to_csv(path, index=False, **options)
        ours, theirs = (measure(reader, path, repeats) for reader in (OURS, peer(**options)))
        print(
            f"| {name} | {ours[0]:.2f} | {ours[0] / theirs[0]:.2f} | {target} | "
            f"{ours[1] / theirs[1]:.2f} | {ours[2]:.0f} | {theirs[2]:.0f} |",
            flush=True,
        )
    print("\n| streamed for `predict` | file MB | peak MB |\n| --- | --- | --- |")
    for number in (0, 1):
        path = folder / f"{number}.csv"
        peak = measure(STREAM, path, 1)[2]
        print(f"| {cases[number][0]} | {path.stat().st_size / 2**20:.0f} | {peak:.0f} |")


def originals(data: Path) -> None:
    print("| file | rows | inputs | left out |\n| --- | --- | --- | --- |")
    targets = {"building_as_published.dat": "wbcw", "penguins_as_published.csv": "species"}
    for name, target in targets.items():
        study = read_study(data / name, target=target)
        left_out = ", ".join(study.table.left_out)
        print(f"| {name} | {len(study.table.lines):,} | {len(study.inputs)} | {left_out} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of public tables")
    parser.add_argument("--timing", action="store_true", help="run only the timings")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.data and not arguments.timing:
        originals(arguments.data)
    with tempfile.TemporaryDirectory() as folder:
        timings(Path(folder), arguments.rows, arguments.repeats)


if __name__ == "__main__":
    main()
