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


def check_seed(seed: Any) -> int:
    """A user's seed, as a plain integer."""
    if not isinstance(seed, numbers.Integral):
        raise TransectError(f"The seed must be a whole number, not {seed!r}.")
    return int(seed)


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
    holds the reader of tables to `jobs` too, and lets go of the cluster at the end.
    """

    jobs: int | None = None
    progress: Progress = field(default_factory=Progress)
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and (not isinstance(self.jobs, numbers.Integral) or not self.jobs):
            raise TransectError(f"--jobs cannot be {self.jobs!r}. Give a count, or -1 for all.")

    def __enter__(self) -> "Runner":
        import pyarrow

        # An unreachable scheduler should fail before any work is done.
        if self._cluster:
            self._undo.callback(self._cluster.close)
        if self.jobs is not None:  # the reader sizes its threads by Arrow's count
            self._undo.callback(pyarrow.set_cpu_count, pyarrow.cpu_count())
            pyarrow.set_cpu_count(joblib.effective_n_jobs(self.jobs))
        return self

    def __exit__(self, *error: object) -> None:
        self._undo.close()

    @functools.cached_property
    def _undo(self) -> contextlib.ExitStack:
        return contextlib.ExitStack()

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
    ) -> list[R]:
        """`task(shared, item)` for each item, in order. Local tasks run in threads."""
        abandoned = threading.Event()
        outcomes: Iterator[R]
        if self._cluster:
            outcomes = self._cluster.map(task, items, shared, self.progress.cancelled)
        else:
            stops = (abandoned, self.progress.cancelled, *_stops.get())
            outcomes = _locally(task, items, shared, stops, self.jobs or -1)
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


class InlineRunner(Runner):
    """For work inside a task, which must not wait for the cores or the cluster that it occupies."""

    @functools.cached_property
    def _cluster(self) -> None:
        return None

    def map(
        self, task: Callable[[Any, T], R], items: Sequence[T], *, shared: Any = None, label: str
    ) -> list[R]:
        return [_run(task, shared, item, ()) for item in items]


def _locally(
    task: Callable[[Any, T], R],
    items: Sequence[T],
    shared: Any,
    stops: tuple[threading.Event, ...],
    jobs: int,
) -> Iterator[R]:
    parallel = joblib.Parallel(
        n_jobs=jobs if len(items) > 1 else 1,
        backend="threading",
        return_as="generator",
        batch_size=1,
    )
    yield from parallel(joblib.delayed(_run)(task, shared, item, stops) for item in items)


def _run(
    task: Callable[[Any, T], R], shared: Any, item: T, stops: tuple[threading.Event, ...]
) -> R:
    with stopped_by(*stops):
        checkpoint()
        return task(shared, item)
