"""Blocks of rows, or columns, worked on side by side. Arrow and NumPy let go of the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

from transect.tasks import checkpoint

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 4  # more only wait for memory


def in_order(task: Callable[[T], R], items: Iterable[T], *, parallel: bool = True) -> Iterator[R]:
    """`map`, drawing only a few items ahead, so that a stream is never wholly in memory."""
    threads = min(pa.cpu_count(), _MOST_THREADS) if parallel else 1
    if threads == 1:
        for item in items:
            checkpoint()
            yield task(item)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            checkpoint()
            running.append(pool.submit(task, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        yield from (each.result() for each in running)
