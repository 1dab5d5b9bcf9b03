"""What the benchmark scripts share: their arguments, their clocks and their tables."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

TRANSECT = [sys.executable, "-m", "transect"]
# A process starts with its parent's peak of memory, so a small one stands between.
_LAUNCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_parts(
    about: str | None, parts: dict[str, Callable[[Path], None]], data: bool = True
) -> None:
    """Run the parts chosen with --only, each given the folder of --data."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--data", type=Path, required=data, help="the tables' folder")
    parser.add_argument("--only", choices=list(parts), nargs="+", default=list(parts))
    given = parser.parse_args()
    for name in given.only:
        parts[name](given.data and given.data.resolve())


def heading(*titles: str) -> None:
    print()
    line(*titles)
    line(*["---"] * len(titles))


def line(*cells: str | float) -> None:
    print("|", " | ".join(c if isinstance(c, str) else f"{c:.5g}" for c in cells), "|", flush=True)


def seconds(work: Callable[..., object], *args: object, repeats: int = 1) -> float:
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work(*args)
        times.append(time.perf_counter() - start)
    return sorted(times)[repeats // 2]


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    """At its peak, as Linux gives it."""
    output: str


def process(command: list, folder: Path | str, **environment: str) -> Run:
    """Run a command, whose output must end with a new line."""
    launch = [sys.executable, "-c", _LAUNCH, *command]
    done = subprocess.run(launch, cwd=folder, env=os.environ | environment, capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    output, _, figures = done.stdout.decode().rstrip().rpartition("\n")
    took, kilobytes = map(float, figures.split())
    return Run(took, kilobytes / 2**20, output)
