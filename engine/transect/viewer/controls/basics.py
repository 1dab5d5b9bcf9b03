"""Rows, columns, buttons and lists, made the same way everywhere."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from qtpy.QtCore import QSize, Qt, Signal
from qtpy.QtGui import QPaintEvent, QWheelEvent
from qtpy.QtWidgets import (
    QAction,
    QBoxLayout,
    QComboBox,
    QFrame,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

from transect.viewer.controls.words import tip
from transect.viewer.look.theme import icon

STRETCH = None
Part: TypeAlias = QWidget | QLayout | int | None
"""A widget, a layout, a gap in pixels, or STRETCH."""
Margin = int | tuple[int, int, int, int]


def row(*parts: Part, gap: int = 6, margin: Margin = 0, grow: Part = None) -> QBoxLayout:
    """Parts side by side. `grow` takes the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, gap, margin, grow)


def column(*parts: Part, gap: int = 6, margin: Margin = 0, grow: Part = None) -> QBoxLayout:
    """Parts from top to bottom. `grow` takes the spare room."""
    return _box(QBoxLayout.Direction.TopToBottom, parts, gap, margin, grow)


def _box(
    direction: QBoxLayout.Direction, parts: Iterable[Part], gap: int, margin: Margin, grow: Part
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(gap)
    box.setContentsMargins(*(margin if isinstance(margin, tuple) else (margin,) * 4))
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        else:
            box.addWidget(part, int(part is grow))
    return box


def framed(layout: QLayout, role: str = "") -> QFrame:
    """A widget round a layout."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


class Scroller(QScrollArea):
    """A page that scrolls up and down."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if layout is not None:
            self.fill(layout)

    def fill(self, layout: QLayout) -> None:
        """Replace the page. The old one may be the sender of the signal that led here."""
        if old := self.takeWidget():
            old.setParent(self)
            old.deleteLater()
        page = framed(layout)
        page.setObjectName("page")
        self.setWidget(page)


def finish_typing(widget: QWidget) -> None:
    """Enter what is being typed in a widget's window. Buttons and shortcuts take no focus."""
    box = widget.window().focusWidget()
    if isinstance(box, QLineEdit) and box.isModified():
        box.editingFinished.emit()


def button(text: str, act: Callable[[], object], hint: str = "", role: str = "") -> QPushButton:
    """A button with words."""
    made = QPushButton(text)
    made.setProperty("role", role)
    made.setToolTip(tip(hint))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: finish_typing(made))
    made.clicked.connect(lambda: act())
    return made


def tool(picture: str, hint: str, act: Callable[[], object] | None = None) -> QToolButton:
    """A button with an icon."""
    made = QToolButton()
    made.setIcon(icon(picture))
    made.setIconSize(QSize(18, 18))
    made.setToolTip(tip(hint))
    made.setAccessibleName(hint)
    if act:
        made.clicked.connect(lambda: act())
    return made


def tool_for(action: QAction) -> QToolButton:
    """A button that mirrors a menu's entry."""
    made = QToolButton()
    made.setIconSize(QSize(18, 18))
    made.setDefaultAction(action)
    return made


class Choice(QComboBox):
    """A drop-down list of (label, value), which long labels do not widen."""

    chosen = Signal(object)

    def __init__(self, entries: Iterable[tuple[str, Any]] = (), letters: int = 6) -> None:
        super().__init__()
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setIconSize(QSize(0, 0))
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(entries)
        self.activated.connect(lambda: self.chosen.emit(self.value()))

    def offer(self, entries: Iterable[tuple[str, Any]]) -> None:
        """Replace the entries."""
        listed = list(entries)
        self._values = [value for _, value in listed]
        self.clear()
        self.addItems([label for label, _ in listed])

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        """Show a value without announcing it."""
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 560))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a panel must not change whatever passes under the pointer.
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, self.width() - 36
        )
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
