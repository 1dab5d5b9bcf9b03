"""Where the searches along all inputs post their progress."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from transect.genetic import Generation
from transect.regions.history import record
from transect.regions.line import Line
from transect.regions.results import Finding, History


class Outcome(NamedTuple):
    """The search along one input."""

    history: History
    findings: list[Finding] | None
    """None until it is over."""


class Board:
    """The latest outcome for each input, which is what a stopped search keeps."""

    def __init__(self, show: Callable[[list[Outcome]], None] | None = None) -> None:
        self._show, self._lock = show, threading.Lock()
        self._generations: dict[int, tuple[Line, list[Generation]]] = {}
        self._outcomes: dict[int, Outcome] = {}
        self._open = True

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A worker in another process gets a board that nobody reads."""
        return Board, ()

    def post(self, line: Line, generations: list[Generation], final: Outcome | None = None) -> None:
        """Report the generations so far, and at the end the outcome."""
        with self._lock:
            if not self._open:
                return
            self._generations[line.index] = line, list(generations)
            if final or self._show:
                self._outcomes[line.index] = final or Outcome(record(line, generations), None)
            if self._show:
                self._show(list(self._outcomes.values()))

    def close(self) -> list[tuple[Line, Outcome]]:
        """What has been posted. Searches that are still running are no longer heard."""
        with self._lock:
            self._open = False
        return [
            (line, self._outcomes.get(j) or Outcome(record(line, generations), None))
            for j, (line, generations) in self._generations.items()
        ]
