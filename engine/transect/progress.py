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
