"""Work that runs off the interface thread, and reports back on it."""

import collections
import contextlib
import functools
import logging
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from qtpy.QtCore import QObject, Qt, QTimer, Signal

from transect.errors import Cancelled, TransectError
from transect.progress import Progress
from transect.tasks import stopped_by
from transect.viewer.remedies import in_window

_log = logging.getLogger("transect.viewer")


def explained(error: BaseException) -> str:
    """An error in words for the user. One that we did not foresee is logged in full as well."""
    if isinstance(error, TransectError):
        return in_window(str(error))
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    _log.error("Unexpected error", exc_info=error)
    return f"{type(error).__name__}: {error}"


def timer(
    owner: QObject, milliseconds: int, act: Callable[[], object], once: bool = True
) -> QTimer:
    """A timer that is not running yet."""
    made = QTimer(owner)
    made.setInterval(milliseconds)
    made.setSingleShot(once)
    made.timeout.connect(act)
    return made


class _Request(NamedTuple):
    work: Callable[[], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[BaseException], object] | None
    unwanted: threading.Event


class Lane(QObject):
    """Runs one request at a time. Its thread is a daemon, so quitting never waits for a model."""

    _finished = Signal(object, object, object)

    def __init__(self, keep_all: bool = False) -> None:
        """A request replaces the one that is still waiting, unless `keep_all`."""
        super().__init__()
        self._waiting: collections.deque[_Request] = collections.deque(
            maxlen=None if keep_all else 1
        )
        self._lock = threading.Lock()
        self._running = False
        self._undelivered = 0
        self._unwanted = threading.Event()
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._running or self._undelivered)

    def submit(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[BaseException], object] | None = None,
    ) -> None:
        """Run `work`, then call `done` with its result or `failed` with its error."""
        with self._lock:
            self._waiting.append(_Request(work, done, failed, self._unwanted))
            if not self._running:
                self._running = True
                threading.Thread(target=self._serve, name="transect-lane", daemon=True).start()

    def abandon(self) -> None:
        """Drop every request so far. One that has begun stops at its next checkpoint."""
        with self._lock:
            self._waiting.clear()
            self._unwanted.set()
            self._unwanted = threading.Event()

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._running = False
                    return
                request = self._waiting.popleft()
                self._undelivered += 1
            outcome: tuple[Any, BaseException | None]
            try:
                with stopped_by(request.unwanted):
                    outcome = request.work(), None
            except BaseException as error:  # a user's model may even call sys.exit
                outcome = None, error
            self._finished.emit(request, *outcome)

    def _deliver(self, request: _Request, result: Any, error: BaseException | None) -> None:
        with self._lock:
            self._undelivered -= 1
        if request.unwanted.is_set():
            return
        if error is None and request.done:
            request.done(result)
        elif error is not None and request.failed:
            request.failed(error)
        elif error is not None and not isinstance(error, Cancelled):
            _log.debug("Background work failed", exc_info=error)


class Report(Progress):
    """Progress that a widget reads at its own pace."""

    def __init__(self) -> None:
        super().__init__()
        self.label = self.remark = ""
        self.steps = self.total = 0

    @contextlib.contextmanager
    def bar(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        self.label, self.steps, self.total = label, 0, total
        try:
            yield functools.partial(self._advance, label)
        finally:
            self.total = 0

    def note(self, text: str) -> None:
        self.remark = in_window(text)

    def _advance(self, label: str) -> None:
        self.steps += label == self.label
