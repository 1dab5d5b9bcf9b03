"""A list of cards, each with a title over wrapped text."""

from collections.abc import Iterable
from typing import NamedTuple

from qtpy.QtCore import QModelIndex, QRect, QRectF, QSize, Qt, Signal
from qtpy.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter
from qtpy.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from transect.viewer.controls.words import tip
from transect.viewer.look.theme import colours_of

_PAD, _GAP, _MOST_LINES = 9, 6, 16
_BODY = Qt.ItemDataRole.UserRole
_WRAP = int(Qt.TextFlag.TextWordWrap)


class Card(NamedTuple):
    title: str
    body: str = ""


class Cards(QListWidget):
    """Announces the card that the user clicks or moves to with the keys."""

    picked = Signal(int)

    def __init__(self, keys_pick: bool = True) -> None:
        """Without `keys_pick`, the arrow keys only move, and Enter picks."""
        super().__init__()
        self._keys_pick = keys_pick
        self.setProperty("role", "cards")
        self.setItemDelegate(_Painter(self))
        self.setMouseTracking(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(20)
        self.clicked.connect(lambda index: self.picked.emit(index.row()))

    def fill(self, cards: Iterable[Card]) -> None:
        scrolled = self.verticalScrollBar().value()
        self.clear()
        for card in cards:
            item = QListWidgetItem(card.title, self)
            item.setData(_BODY, card.body)
            item.setToolTip(tip("\n".join(card).strip()))
        self.verticalScrollBar().setValue(scrolled)

    def mark(self, number: int | None) -> None:
        """Highlight a card, or none, without announcing it."""
        self.setCurrentRow(-1 if number is None else number)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentRow()
        super().keyPressEvent(event)
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if self.currentRow() >= 0 and (
            entered or (self._keys_pick and self.currentRow() != before)
        ):
            self.picked.emit(self.currentRow())


class _Painter(QStyledItemDelegate):
    def __init__(self, cards: Cards) -> None:
        super().__init__(cards)
        self._cards = cards

    def _text_width(self) -> int:
        """The same with and without a scroll bar, whose coming does not lay the cards out again."""
        cards = self._cards
        bar = cards.verticalScrollBar().sizeHint().width()
        return int(cards.contentsRect().width() - bar - 2 * _PAD - 2)

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:
        metrics, width = option.fontMetrics, self._cards.viewport().width()
        room = QRect(0, 0, self._text_width(), 0)
        body = index.data(_BODY)
        height = metrics.boundingRect(room, _WRAP, body).height() + 3 if body else 0
        height = min(height, _MOST_LINES * metrics.lineSpacing() + 3)
        return QSize(width, metrics.height() + height + 2 * _PAD + _GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        colours = colours_of(self._cards)
        chosen = option.state & QStyle.StateFlag.State_Selected
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        outline = option.rect.adjusted(0, 0, -2, -_GAP)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.accent if chosen or hovered else colours.line))
        painter.setBrush(QColor(colours.chosen if chosen else colours.paper))
        painter.drawRoundedRect(QRectF(outline).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        room = outline.adjusted(_PAD, _PAD, -_PAD, -_PAD)
        bold = QFont(option.font)
        bold.setBold(True)
        title = QFontMetrics(bold).elidedText(
            index.data(), Qt.TextElideMode.ElideMiddle, room.width()
        )
        painter.setFont(bold)
        painter.setPen(QColor(colours.ink))
        painter.drawText(room, int(Qt.TextFlag.TextSingleLine), title)
        painter.setFont(option.font)
        painter.setPen(QColor(colours.ink if chosen else colours.muted))
        room.setWidth(self._text_width())
        room.setTop(room.top() + option.fontMetrics.height() + 3)
        painter.drawText(room, _WRAP, index.data(_BODY))
        painter.restore()
