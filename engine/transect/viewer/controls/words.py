"""Text that stays text. Left alone, Qt reads tags as HTML and an ampersand as a shortcut."""

import bisect
import html

from qtpy.QtCore import Qt
from qtpy.QtGui import QPainter, QPaintEvent
from qtpy.QtWidgets import QLabel, QMessageBox, QSizePolicy, QWidget


def tip(text: str) -> str:
    """Text for a tooltip."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def menu_text(text: str) -> str:
    """Text for a menu, a tab or a button."""
    return text.replace("&", "&&").replace("\t", " ")


def spoken(name: str) -> str:
    """The name of a component or an option, as a label."""
    return name[:1].upper() + name[1:].replace("_", " ")


def set_role(widget: QWidget, role: str) -> None:
    """Choose the widget's rule in the style sheet."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class Label(QLabel):
    """Plain text, as wide as it needs."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)


class Paragraph(Label):
    """Wrapped text that can be copied, and never widens its panel."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWordWrap(True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


class Name(Label):
    """One line, cut short in the middle where there is no room, since names often differ last."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, text: str | None) -> None:
        super().setText(text)
        self.setToolTip(tip(text or ""))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        fitted = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, self.width()
        )
        QPainter(self).drawText(self.rect(), int(self.alignment()), fitted)


class Excerpt(Name):
    """Wrapped text, cut short after the last line that fits."""

    def paintEvent(self, event: QPaintEvent | None) -> None:
        flags = int(self.alignment()) | int(Qt.TextFlag.TextWordWrap)
        text, room = self.text(), self.rect()

        def overflows(words: str) -> bool:
            return bool(
                self.fontMetrics().boundingRect(room, flags, words).height() > room.height()
            )

        if overflows(text):
            ends = range(1, len(text))
            fitting = bisect.bisect(ends, False, key=lambda end: overflows(f"{text[:end]}…"))
            text = f"{text[:fitting]}…"
        QPainter(self).drawText(room, flags, text)


def ask(parent: QWidget, text: str, *answers: str) -> str:
    """Show a message and return the answer. The first is the default, and Escape is the last."""
    box = QMessageBox(parent)
    box.setWindowTitle("Transect")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    answers = answers or ("OK",)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    set_role(buttons[0], "primary")
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    answer = answers[box.exec()]
    box.deleteLater()
    return answer
