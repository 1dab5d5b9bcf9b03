"""Running tasks on a Dask cluster."""

import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from transect.errors import Cancelled, TransectError

CONNECT_SECONDS = 4
WORKER_SECONDS = 60
_RESENDS = 3
_LARGE = 1 << 14
"""Bytes from which an array is sent apart from the tasks that use it."""


def find_cluster(scheduler: str | None) -> "Cluster | None":
    """The cluster at an address or, without one, that of an active client."""
    if scheduler is None:
        if "distributed" not in sys.modules:
            return None
        try:
            return Cluster(sys.modules["distributed"].default_client(), owned=False)
        except ValueError:
            return None
    try:
        from distributed import Client
    except ImportError:
        raise TransectError("--scheduler needs Dask. Install Transect's extra `dask`.") from None
    try:
        return Cluster(Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False), owned=True)
    except (OSError, ValueError) as error:
        raise TransectError(
            f"Cannot reach a Dask scheduler at {scheduler}. Check the address, start one with "
            "`dask scheduler`, or leave out --scheduler."
        ) from error


class Cluster:
    """Sends each large array to the workers once, however many tasks and stages use it."""

    def __init__(self, client: Any, owned: bool) -> None:
        self._client = client
        self._owned = owned
        self._sent: dict[bytes, Any] = {}

    def close(self) -> None:
        self._sent.clear()
        if self._owned:
            self._client.close()

    def map(
        self, task: Callable[..., Any], items: Sequence[Any], shared: Any, stop: threading.Event
    ) -> Iterator[Any]:
        """Yield `task(shared, item)` in order. Dask reruns what a lost worker was doing."""
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        done = 0
        for _ in range(1 + _RESENDS):
            futures = self._submit(task, items[done:], shared)
            try:
                for future in futures:
                    yield _wait(future, stop)
                    done += 1
                return
            except (CancelledError, KilledWorker):
                self._sent.clear()  # every worker that held an array has gone
            finally:
                if self._client.status == "running":
                    self._client.cancel(futures)
        raise TransectError("The cluster keeps losing its workers. Their logs may say why.")

    def _submit(self, task: Callable[..., Any], items: Sequence[Any], shared: Any) -> list[Any]:
        import cloudpickle

        if self._client.status != "running":
            raise TransectError("The connection to the Dask scheduler was lost. Run it again.")
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise TransectError(
                "The cluster has no workers. Start some with `dask worker`."
            ) from None
        arrays = []

        def send_apart(value: Any) -> int | None:
            if type(value) is not np.ndarray or value.nbytes < _LARGE or value.dtype.hasobject:
                return None
            digest = hashlib.sha256(np.ascontiguousarray(value).data)
            digest.update(repr((value.shape, value.dtype)).encode())
            if digest.digest() not in self._sent:
                (future,) = self._client.scatter([value], broadcast=True, hash=False)
                self._sent[digest.digest()] = future
            arrays.append(self._sent[digest.digest()])
            return len(arrays) - 1

        class Packer(cloudpickle.Pickler):
            persistent_id = staticmethod(send_apart)

        packed = io.BytesIO()
        Packer(packed).dump((task, shared))
        return [
            self._client.submit(
                _run, packed.getvalue(), cloudpickle.dumps(item), arrays, pure=False
            )
            for item in items
        ]


def _wait(future: Any, stop: threading.Event) -> Any:
    while not stop.is_set():
        try:
            return future.result(timeout=0.25)
        except TimeoutError:
            if future.status == "error":
                raise
    raise Cancelled


def _run(packed: bytes, item: bytes, arrays: list[np.ndarray]) -> Any:
    from threadpoolctl import threadpool_limits

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, index: int) -> np.ndarray:
            # numba compiles anew for an array that is read-only.
            return np.require(arrays[index], requirements="W")

    task, shared = Unpacker(io.BytesIO(packed)).load()
    with threadpool_limits(1):
        return task(shared, pickle.loads(item))
