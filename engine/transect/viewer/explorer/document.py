"""A session being explored: its present state, undo, and the recording of settled changes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qtpy.QtCore import QObject, Signal

from transect.regions.results import Search
from transect.scene import Frame, LayerState, Scene, ViewState
from transect.trust.fitted import Fitted
from transect.viewer import preferences
from transect.viewer.background import Lane, timer

if TYPE_CHECKING:
    from transect.session.session import Session

_SETTLE_MILLISECONDS = 500


class Document(QObject):
    """Every widget changes the state through this, and redraws itself from it."""

    changed = Signal()
    touched = Signal()
    """The user changed the state, as opposed to a tour or a replay."""
    edited = Signal()
    """The timeline, the undo history or what is unsaved changed."""
    searched = Signal()
    noticed = Signal(str)
    """Something that the user should know, until they dismiss it."""
    captioned = Signal(str)
    """Where the last move led, in words."""

    def __init__(self, session: Session, state: ViewState) -> None:
        super().__init__()
        self.session = session
        self.modelled = {target for target in session.targets if session.has_model(target)}
        self.missing = session.missing
        self.state = self._settled = state
        self.stored: Frame | None = None
        """A frame of the timeline, to show in place of a computed one."""
        self.step: int | None = None
        """The step of the timeline that is on screen."""
        self.held = False
        """Whether a drag or a replay is under way."""
        self.recording = preferences.settings().value("record", True, bool)
        self.writer = Lane(keep_all=True)
        """Records steps and writes files, in the order asked."""
        self.locked: set[str] = set()
        """The inputs that Highest and Lowest leave as they are, whichever the target."""
        self.undone: list[ViewState] = []
        self.past: list[ViewState] = []
        self._by_user = False
        self._caption = ""
        self._unrecorded = 0
        self._partial: tuple[str, Search] | None = None
        self._settling = timer(self, _SETTLE_MILLISECONDS, self.settle)

    def can_draw(self, state: ViewState) -> bool:
        """Whether the model and the view that a state needs are here."""
        return state.target in self.modelled and state.view in self.session.registry

    @property
    def has_model(self) -> bool:
        return self.state.target in self.modelled

    @property
    def fitted(self) -> Fitted:
        return self.session.fitted(self.state.target)

    @property
    def search(self) -> Search:
        """The last finished search of the target on screen."""
        return self.session.searched(self.state.target)

    @property
    def partial(self) -> Search | None:
        """The search under way for the target on screen."""
        return self._partial[1] if self._partial and self._partial[0] == self.state.target else None

    @property
    def scene(self) -> Scene:
        scene = self.session.scene(self.state.target)
        return (
            scene.with_search(self.partial)
            if self.partial and self.state.view == "search"
            else scene
        )

    @property
    def unsettled(self) -> bool:
        return self.state != self._settled

    @property
    def unsaved(self) -> bool:
        waiting = self.recording and self._by_user and self.unsettled
        return self.session.unsaved or waiting or self._unrecorded > 0

    def move(self, state: ViewState, caption: str = "") -> None:
        """The user's change. It settles when they let go, or rest."""
        if state == self.state and self.stored is None:
            return
        self.touched.emit()
        if not self._by_user:
            self.settle()
        self._show(state, caption, by_user=True)
        if not self.held:
            self._settling.start()

    def commit(self, state: ViewState, caption: str = "") -> None:
        """The user's change, complete in itself."""
        self.touched.emit()
        self.settle()
        self.move(state, caption)
        self.captioned.emit(caption)
        if not self.held:
            self.settle()

    def visit(
        self,
        state: ViewState,
        caption: str = "",
        step: int | None = None,
        frame: Frame | None = None,
    ) -> None:
        """A move by a tour or a replay, which is not recorded."""
        if self._by_user:
            self.settle()
        self._show(state, caption, by_user=False, step=step, frame=frame)

    def grip(self, held: bool) -> None:
        """The user begins or ends a drag, which is one change however long it lasts."""
        if held:
            self.touched.emit()
            self.settle()
        self.hold(held)

    def hold(self, held: bool) -> None:
        self.held = held
        self._settling.stop()
        if not held:
            self.settle()

    def settle(self) -> None:
        """Make the present state a place to undo to and, if the user chose it, a step."""
        self._settling.stop()
        if not self.unsettled:
            return
        self.past.append(self._settled)
        self.undone.clear()
        self._settled = self.state
        if self._by_user and self.recording:
            self.record()
        self.edited.emit()

    def undo(self) -> None:
        self._travel(self.past, self.undone)

    def redo(self) -> None:
        self._travel(self.undone, self.past)

    def record(self) -> None:
        """Add what is on screen to the timeline."""
        if not self.can_draw(self.state):
            return
        state, caption, session = self.state, self._caption, self.session
        search = self.search

        def add() -> None:
            renumbered = session.searched(state.target) is not search
            shown = state.replace(finding=None) if renumbered else state
            session.timeline.add(session.step(shown, caption))

        def added(_: object) -> None:
            self._unrecorded -= 1
            self.edited.emit()

        self._unrecorded += 1
        self.writer.submit(add, added, added)

    def set_options(self, view: str, options: dict[str, Any]) -> None:
        """Replace the options of a view, and show it."""
        changed = {name: own for name, own in (self.state.options | {view: options}).items() if own}
        self.move(self.state.replace(view=view, options=changed))

    def switch_off(self, errors: dict[str, str]) -> None:
        """Hide the layers that raised errors, as part of the change that made them fail."""
        layers = self.state.layers
        off = {name: layers.get(name, LayerState()).replace(visible=False) for name in errors}
        if layers | off == layers:
            return
        state = self.state.replace(layers=layers | off)
        self._settled = state if self._settled == self.state else self._settled
        self.state = state
        self.changed.emit()
        self.noticed.emit(
            "\n".join(
                f"The layer '{name}' failed and is off. {why}" for name, why in errors.items()
            )
        )

    def show_search(self, target: str, partial: Search | None) -> None:
        """Show a search under way, or with None the one that has just ended."""
        self._partial = (target, partial) if partial else None
        if partial is None:
            # The findings are new, so their old numbers mean nothing.
            def forget(state: ViewState) -> ViewState:
                return state.replace(finding=None) if state.target == target else state

            self.state, self._settled = forget(self.state), forget(self._settled)
            self.past, self.undone = list(map(forget, self.past)), list(map(forget, self.undone))
            self.searched.emit()
            self.edited.emit()
        if partial is None or self.state.view == "search":
            self.changed.emit()

    def close(self) -> None:
        self.touched.emit()
        self._settling.stop()
        self.writer.abandon()

    def _travel(self, source: list[ViewState], other: list[ViewState]) -> None:
        self.touched.emit()
        self.settle()
        if source:
            other.append(self.state)
            self._settled = source.pop()
            self._show(self._settled, "", by_user=False)
            self.edited.emit()

    def _show(
        self,
        state: ViewState,
        caption: str,
        by_user: bool,
        step: int | None = None,
        frame: Frame | None = None,
    ) -> None:
        if frame is None and not self.can_draw(state):
            step, frame = self._stored_like(state)
        self.state, self.step, self.stored = state, step, frame
        self._by_user, self._caption = by_user, caption
        self.changed.emit()
        self.captioned.emit(caption)

    def _stored_like(self, state: ViewState) -> tuple[int | None, Frame]:
        for number, step in enumerate(self.session.timeline):
            if self.session.live(step) == state:
                return number, step.frame
        return None, Frame(message="This picture is not stored, and cannot be computed here.")
