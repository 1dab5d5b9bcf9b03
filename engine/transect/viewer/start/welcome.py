"""The start screen."""

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QLabel, QWidget

from transect.examples import EXAMPLES
from transect.viewer import preferences
from transect.viewer.controls.basics import STRETCH, Scroller, button, column, framed, row
from transect.viewer.controls.cards import Card, Cards
from transect.viewer.controls.words import Label, Paragraph, spoken
from transect.viewer.look.theme import icon


class Welcome(QWidget):
    browsed = Signal()
    chosen = Signal(object)
    """A path, or "example:NAME"."""

    def __init__(self) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(icon("transect").pixmap(56, 56))
        motto = Label("See what a model has learned, and where to believe it.", "lead")
        heading = row(logo, column(Label("Transect", "title"), motto, gap=0), STRETCH, gap=16)

        self.browse = button("Open a file…", self.browsed.emit, role="primary")
        words = (
            Label("Drop a table or a saved session here", "lead"),
            Label(
                "CSV, Excel, OpenDocument, Parquet or plain text, one row for each case", "muted"
            ),
        )
        for label in words:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        drop = framed(column(*words, 6, row(STRETCH, self.browse, STRETCH), margin=24), "drop")

        self.examples, self.recent = Cards(keys_pick=False), Cards(keys_pick=False)
        self.examples.fill(Card(spoken(name), about) for name, about in EXAMPLES.items())
        self.examples.picked.connect(lambda n: self.chosen.emit(f"example:{list(EXAMPLES)[n]}"))
        self.examples.setMinimumHeight(310)
        paths = preferences.recent_files()
        self.recent.fill(Card(path.name, str(path.parent)) for path in paths)
        self.recent.picked.connect(lambda number: self.chosen.emit(paths[number]))
        recent = (
            self.recent if paths else Paragraph("The files that you open appear here.", "muted")
        )
        lists = row(
            column(Label("Try an example", "heading"), self.examples, gap=8),
            column(Label("Recent", "heading"), recent, 0 if paths else STRETCH, gap=8),
            gap=20,
        )
        lists.setStretch(0, 1)
        lists.setStretch(1, 1)
        sheet = framed(column(heading, drop, lists, gap=22))
        sheet.setMaximumWidth(880)
        middle = row(STRETCH, sheet, STRETCH)
        middle.setStretch(1, 50)
        self.setLayout(column(Scroller(column(STRETCH, middle, STRETCH, margin=20))))
