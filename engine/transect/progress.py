"""How long work reports to whoever is waiting, and how they stop it."""

import contextlib
import threading
from collections.abc import Callable, Iterator


class Progress:
    """Reports nothing. The terminal and the viewer override `bar` and `note`."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()
        """Set it from any thread, and the work raises Cancelled at its next checkpoint."""

    @contextlib.contextmanager
    def bar(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        """Yield a function to call after each of `total` steps."""
        yield lambda: None

    def note(self, text: str) -> None:
        """Explain a wait."""

    @contextlib.contextmanager
    def explaining_compiles(self) -> Iterator[None]:
        """Within this, give a note the first time that numba has to compile something."""
        from numba.core import event

        note, said = self.note, threading.Lock()

        class Listener(event.Listener):
            def on_start(self, _: object) -> None:
                if said.acquire(blocking=False):
                    note("Compiling for this machine. It takes up to half a minute, and only once.")

            def on_end(self, _: object) -> None:
                pass

        with event.install_listener("numba:compile", Listener()):
            yield
