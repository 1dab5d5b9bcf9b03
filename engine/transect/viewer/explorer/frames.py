"""Turns the document's states into frames, off the interface thread."""

import math
import time
from typing import Literal

from qtpy.QtCore import QObject, Signal

from transect.scene import Frame, ViewState
from transect.viewer.background import Lane, explained, timer
from transect.viewer.explorer.document import Document

Detail = Literal["coarse", "draft", "whole"]
_QUICK_SECONDS = 0.1
_SLOW_SECONDS = 0.4
_REST_MILLISECONDS = 120


class Frames(QObject):
    """The newest request wins. Where a whole frame is slow, a draft comes first.

    Drafts and their refinements have a lane each, so a slow refinement delays no later draft.
    """

    ready = Signal(object, object)
    """A state and its frame."""
    rested = Signal()
    """The state has stayed the same for a moment."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.dark = False
        self.finished = False
        """Whether the last frame is the whole one for the present state."""
        self._first, self._second = Lane(), Lane()
        self._asked = self._shown = 0
        self._seconds: dict[tuple[str, str, Detail], float] = {}
        self._rest = timer(self, _REST_MILLISECONDS, self._refine)
        document.changed.connect(self.request)

    @property
    def resting(self) -> bool:
        """Whether `rested` is still to come."""
        return self._rest.isActive()

    def request(self) -> None:
        document, state = self._document, self._document.state
        self._asked += 1
        self.finished = False
        self._second.abandon()
        self._rest.stop()
        if document.stored is not None:
            self._first.abandon()
            self._arrive(self._asked, state, document.stored, draft=False)
        else:
            self._submit(self._first, self._affordable(state))

    def close(self) -> None:
        self._rest.stop()
        self._first.abandon()
        self._second.abandon()

    def _affordable(self, state: ViewState) -> Detail:
        """The most detail that will come at once, going by the frames so far."""
        seconds = self._seconds.copy()
        slowest = max((s for key, s in seconds.items() if key[0] == state.target), default=math.inf)
        whole = seconds.get((state.target, state.view, "whole"))
        if whole is not None and whole < _QUICK_SECONDS:
            return "whole"
        draft = seconds.get((state.target, state.view, "draft"), math.inf)
        return "draft" if min(draft, (whole or slowest) / 4) < _SLOW_SECONDS else "coarse"

    def _refine(self) -> None:
        self.rested.emit()
        if not self.finished:
            self._submit(self._second, "whole")

    def _submit(self, lane: Lane, detail: Detail) -> None:
        number, state, scene = self._asked, self._document.state, self._document.scene
        draft, dark = detail != "whole", self.dark

        def compute() -> Frame:
            start = time.perf_counter()
            frame = scene.frame(state, draft=draft, coarse=detail == "coarse", dark=dark)
            if detail != "coarse":
                # A frame from the cache is quick whatever the model, so slowness fades by halves.
                key = state.target, state.view, detail
                self._seconds[key] = max(time.perf_counter() - start, self._seconds.get(key, 0) / 2)
            return frame

        def failed(error: BaseException) -> None:
            message = f"This view could not be drawn. {explained(error)}"
            self._arrive(number, state, Frame(message=message, dark=dark), draft=False)

        lane.submit(compute, lambda frame: self._arrive(number, state, frame, draft), failed)

    def _arrive(self, number: int, state: ViewState, frame: Frame, draft: bool) -> None:
        if number < self._shown:
            return
        self._shown = number
        if number == self._asked:
            self.finished = not draft
            if not self._rest.isActive():
                self._rest.start(0 if draft and not self._document.held else _REST_MILLISECONDS)
        self.ready.emit(state, frame)
        if frame.failed_layers and number == self._asked and self._document.stored is None:
            self._document.switch_off(frame.failed_layers)
