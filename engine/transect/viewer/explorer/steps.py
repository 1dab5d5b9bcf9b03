"""The timeline as a list, in which steps are captioned, moved and deleted."""

from qtpy.QtCore import QModelIndex, Qt
from qtpy.QtGui import QKeySequence
from qtpy.QtWidgets import QAbstractItemView, QLineEdit, QShortcut, QWidget

from transect.session.timeline import Step
from transect.viewer.controls.basics import STRETCH, button, column, row, tool
from transect.viewer.controls.cards import Card, Cards
from transect.viewer.controls.words import spoken
from transect.viewer.explorer.document import Document
from transect.viewer.explorer.player import Player


class Steps(QWidget):
    def __init__(self, document: Document, player: Player) -> None:
        super().__init__()
        self._document, self._player = document, player
        self._timeline = document.session.timeline
        self._listed: list[Card] = []
        self._deleted: list[tuple[int, Step]] = []
        self._captioned: Step | None = None
        self.cards = Cards()
        self.cards.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.cards.picked.connect(self._visit)
        self.cards.model().rowsMoved.connect(self._dragged, Qt.ConnectionType.QueuedConnection)
        self.caption = QLineEdit()
        self.caption.setPlaceholderText("Add a caption")
        self.caption.editingFinished.connect(self._set_caption)
        self.earlier = tool("up", "Move the step earlier", lambda: self._shift(-1))
        self.later = tool("down", "Move the step later", lambda: self._shift(1))
        self.delete = tool("delete", "Delete the step", self._delete)
        self.restore = button("Put back", self._restore, "Put back the step deleted last")
        key = QShortcut(QKeySequence(QKeySequence.StandardKey.Delete), self.cards, self._delete)
        key.setContext(Qt.ShortcutContext.WidgetShortcut)
        tools = row(self.earlier, self.later, STRETCH, self.restore, self.delete, gap=2)
        self.setLayout(column(self.cards, self.caption, tools, margin=(10, 10, 8, 6)))
        document.edited.connect(self._refresh)
        player.moved.connect(self._mark)
        self._refresh()

    def _refresh(self) -> None:
        cards = [_card(number, step) for number, step in enumerate(self._timeline)]
        if cards != self._listed:
            self._listed = cards
            self.cards.fill(cards)
        self._mark()

    def _mark(self) -> None:
        number = round(self._player.position)
        if self._player.tour is not None or number >= len(self._timeline):
            number = -1
        if number != self.cards.currentRow():
            self.cards.mark(number)
        step = self._timeline[number] if number >= 0 else None
        if step is not self._captioned and not self.caption.isModified():
            self._captioned = step
            self.caption.setText(step.caption if step else "")
            self.caption.setCursorPosition(0)
        self.caption.setEnabled(number >= 0)
        self.earlier.setEnabled(number > 0)
        self.later.setEnabled(0 <= number < len(self._timeline) - 1)
        # Without a model, the last stored frame is all that there is to show.
        self.delete.setEnabled(
            number >= 0 and (self._document.has_model or len(self._timeline) > 1)
        )
        self.restore.setVisible(bool(self._deleted))

    def _visit(self, number: int) -> None:
        self._player.leave()
        self._player.seek(number)

    def _edited(self, number: int) -> None:
        """Announce an edit, and show the step that it leaves at `number`."""
        self._player.leave()
        self._document.edited.emit()
        if len(self._timeline):
            self._player.seek(number)

    def _set_caption(self) -> None:
        """Caption the step on which typing began, wherever it is by now."""
        if self.caption.isModified():
            self.caption.setModified(False)
            for number, step in enumerate(self._timeline):
                if step is self._captioned:
                    self._timeline.caption(number, self.caption.text())
                    self._edited(number)
                    return

    def _shift(self, by: int) -> None:
        self._set_caption()
        self._move(self.cards.currentRow(), self.cards.currentRow() + by)

    def _dragged(self, _: QModelIndex, start: int, end: int, __: QModelIndex, before: int) -> None:
        self._listed = []
        self._move(start, before - (before > start))

    def _move(self, number: int, to: int) -> None:
        self._timeline.move(number, to)
        self._edited(to)

    def _delete(self) -> None:
        self._set_caption()
        if self.delete.isEnabled():
            number = self.cards.currentRow()
            self._player.pause()
            self._deleted.append((number, self._timeline.delete(number)))
            self._edited(number)

    def _restore(self) -> None:
        number, step = self._deleted.pop()
        self._timeline.add(step, number)
        self._edited(number)


def _card(number: int, step: Step) -> Card:
    title = f"{number + 1}. {spoken(step.state.view)} of {step.state.target}"
    held = step.frame.subtitle or step.frame.title
    return Card(title, step.caption or (held if len(held) <= 90 else f"{held[:89]}…"))
