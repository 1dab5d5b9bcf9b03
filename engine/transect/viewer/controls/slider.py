"""A slider over any span of floats, whose track can show where data lies."""

import numpy as np
from qtpy.QtCore import QPointF, QRectF, QSize, Qt, Signal
from qtpy.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from qtpy.QtWidgets import QSizePolicy, QWidget

from transect.records import Array
from transect.viewer.look.theme import colours_of

_INSET = 8
_KEY_STEPS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Down: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: 1,
    Qt.Key.Key_PageDown: -10,
    Qt.Key.Key_PageUp: 10,
}


class Slider(QWidget):
    """The handle jumps to a press and follows the pointer. Keys move it by a hundredth."""

    moved = Signal(float)
    held = Signal(bool)

    def __init__(self, low: float, high: float, whole: bool = False) -> None:
        super().__init__()
        self.low, self.high, self.whole = low, high, whole
        self.value = low
        self.lit: Array | None = None
        """For equal parts of the track, whether each is lit. None lights it up to the handle."""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(48)

    def sizeHint(self) -> QSize:
        return QSize(80, 18)

    def set_value(self, value: float) -> None:
        """Move the handle without announcing it."""
        if value != self.value:
            self.value = value
            self.update()

    def light(self, parts: Array) -> None:
        self.lit = parts
        self.update()

    def pixel(self, value: float) -> float:
        """Where on the track a value lies."""
        share = (value - self.low) / ((self.high - self.low) or 1)
        return _INSET + min(max(share, 0), 1) * (self.width() - 2 * _INSET)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.held.emit(True)
            if abs(event.pos().x() - self.pixel(self.value)) > 3:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            share = (event.pos().x() - _INSET) / (self.width() - 2 * _INSET)
            self._go(self.low + share * (self.high - self.low))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.held.emit(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = (self.high - self.low) / 100
        if event.key() in _KEY_STEPS:
            self._go(self.value + _KEY_STEPS[event.key()] * (max(step, 1) if self.whole else step))
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self._go(self.low if event.key() == Qt.Key.Key_Home else self.high)
        else:
            super().keyPressEvent(event)

    def _go(self, value: float) -> None:
        value = min(max(value, self.low), self.high)
        value = float(round(value)) if self.whole else value
        if value != self.value:
            self.set_value(value)
            self.moved.emit(value)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = colours_of(self)
        accent = QColor(colours.accent if self.isEnabled() else colours.faint)
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        middle, length, handle = (
            self.height() / 2,
            self.width() - 2 * _INSET,
            self.pixel(self.value),
        )
        painter.setBrush(QColor(colours.line))
        painter.drawRoundedRect(QRectF(_INSET, middle - 2, length, 4), 2, 2)
        painter.setBrush(accent)
        if self.lit is None:
            painter.drawRoundedRect(QRectF(_INSET, middle - 2, handle - _INSET, 4), 2, 2)
        else:
            edges = np.flatnonzero(np.diff(self.lit, prepend=False, append=False))
            for start, end in edges.reshape(-1, 2) * length / len(self.lit):
                painter.drawRoundedRect(QRectF(_INSET + start, middle - 3, end - start, 6), 2, 2)
        painter.setBrush(accent if self.hasFocus() else QColor(colours.paper))
        painter.setPen(QPen(accent, 2))
        painter.drawEllipse(QPointF(handle, middle), 6, 6)
