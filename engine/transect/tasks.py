"""Independent tasks, run in parallel. Each is single-threaded and has its own seed."""

import contextlib
import contextvars
import functools
import hashlib
import numbers
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from transect.cluster import Cluster, find_cluster
from transect.errors import Cancelled, TransectError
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
    """Raise Cancelled if this work is no longer wanted. Call it a few times a second."""
    if any(stop.is_set() for stop in _stops.get()):
        raise Cancelled


@contextlib.contextmanager
def stopped_by(*events: threading.Event) -> Iterator[None]:
    """Within this, `checkpoint` raises in this thread once any of the events is set."""
    token = _stops.set((*_stops.get(), *events))
    try:
        yield
    finally:
        _stops.reset(token)


@dataclass(frozen=True)
class Runner:
    """Where tasks run: on a Dask cluster, or else on `jobs` cores (None or -1 for all).

    The cluster is that of `scheduler`, or of an active Dask client. Used as a context manager, it
    lets go of the cluster at the end.
    """

    jobs: int | None = None
    progress: Progress = field(default_factory=Progress)
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and (not isinstance(self.jobs, numbers.Integral) or not self.jobs):
            raise TransectError(f"--jobs cannot be {self.jobs!r}. Give a count, or -1 for all.")

    def __enter__(self) -> "Runner":
        _ = self._cluster  # an unreachable scheduler should fail before any work is done
        return self

    def __exit__(self, *error: object) -> None:
        if self._cluster:
            self._cluster.close()

    @functools.cached_property
    def _cluster(self) -> Cluster | None:
        return find_cluster(self.scheduler)

    @property
    def remote(self) -> bool:
        """Whether tasks go to a cluster, where they can share no callback or event with us."""
        return self._cluster is not None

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

        Local tasks run in threads, or in processes where they hold the GIL.
        """
        abandoned = threading.Event()
        outcomes: Iterator[R]
        if self._cluster:
            outcomes = self._cluster.map(task, items, shared, self.progress.cancelled)
        else:
            stops = () if holds_gil else (abandoned, self.progress.cancelled, *_stops.get())
            outcomes = _locally(task, items, shared, stops, self.jobs or -1, holds_gil)
        results = []
        try:
            with threadpool_limits(1), self.progress.bar(label, len(items)) as advance:
                for result in outcomes:
                    if self.progress.cancelled.is_set():
                        raise Cancelled
                    results.append(result)
                    advance()
        finally:
            abandoned.set()
        return results


def _locally(
    task: Callable[[Any, T], R],
    items: Sequence[T],
    shared: Any,
    stops: tuple[threading.Event, ...],
    jobs: int,
    processes: bool,
) -> Iterator[R]:
    parallel = joblib.Parallel(
        n_jobs=jobs if len(items) > 1 else 1,
        backend="loky" if processes else "threading",
        return_as="generator",
        batch_size=1,
        max_nbytes=None,
    )
    yield from parallel(joblib.delayed(_run)(task, shared, item, stops) for item in items)


def _run(
    task: Callable[[Any, T], R], shared: Any, item: T, stops: tuple[threading.Event, ...]
) -> R:
    with stopped_by(*stops):
        checkpoint()
        return task(shared, item)
