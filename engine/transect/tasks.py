"""Independent tasks, run in parallel. Each is single-threaded and has its own seed."""

import contextvars
import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from transect.errors import Cancelled
from transect.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

_stops: contextvars.ContextVar[tuple[threading.Event, ...]] = contextvars.ContextVar(
    "stops", default=()
)


def task_rng(seed: int, *task: str | int) -> np.random.Generator:
    """A generator that depends on the user's seed and on what the task is, and on nothing else."""
    digest = hashlib.sha256(repr([str(part) for part in (seed, *task)]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def checkpoint() -> None:
    """Raise Cancelled if this task is no longer wanted. Call it a few times a second."""
    if any(stop.is_set() for stop in _stops.get()):
        raise Cancelled


@dataclass(frozen=True)
class Runner:
    """Where tasks run: on `jobs` cores (None for all), or on a Dask cluster."""

    jobs: int | None = None
    progress: Progress = field(default_factory=Progress)

    def map(
        self,
        task: Callable[[Any, T], R],
        items: Sequence[T],
        *,
        shared: Any = None,
        label: str,
        holds_gil: bool = False,
    ) -> list[R]:
        """`task(shared, item)` for each item, in order.

        Tasks run in threads, or in processes where they hold the GIL. `shared` goes to each worker
        of a cluster once.
        """
        abandoned = threading.Event()
        stops = () if holds_gil else (abandoned, self.progress.cancelled)
        parallel = joblib.Parallel(
            n_jobs=self.jobs or -1,
            backend="loky" if holds_gil else "threading",
            return_as="generator",
            batch_size=1,
        )
        results = []
        try:
            with threadpool_limits(1), self.progress.bar(label, len(items)) as advance:
                for result in parallel(joblib.delayed(_run)(task, shared, i, stops) for i in items):
                    if self.progress.cancelled.is_set():
                        raise Cancelled
                    results.append(result)
                    advance()
        finally:
            abandoned.set()
        return results


def _run(
    task: Callable[[Any, T], R], shared: Any, item: T, stops: tuple[threading.Event, ...]
) -> R:
    token = _stops.set(stops)
    try:
        checkpoint()
        return task(shared, item)
    finally:
        _stops.reset(token)
