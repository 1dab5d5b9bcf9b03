"""A message across the top of the window, which stays until it is dismissed."""

from collections.abc import Callable, Mapping

from qtpy.QtWidgets import QFrame, QPushButton

from transect.viewer.controls.basics import button, row, tool
from transect.viewer.controls.words import Paragraph, menu_text

_LONGEST = 600


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.text = Paragraph()
        self._offers = row()
        self.offers: dict[str, QPushButton] = {}
        parts = self.text, self._offers, tool("close", "Dismiss", self.hide)
        self.setLayout(row(*parts, gap=8, margin=(14, 6, 10, 6), grow=self.text))
        self.hide()

    def say(self, text: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        """Show a message, with a button for each offer."""
        for old in self.offers.values():
            old.hide()
            old.deleteLater()
        self.offers = {}
        for label, act in (offers or {}).items():
            self.offers[label] = made = button(menu_text(label), self.hide)
            made.clicked.connect(lambda _=False, act=act: act())
            self._offers.addWidget(made)
        self.text.setText(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")
        self.show()
