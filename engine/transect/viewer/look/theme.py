"""The light and the dark look."""

import functools
import string
from pathlib import Path
from typing import NamedTuple

import darkdetect
from qtpy.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from qtpy.QtWidgets import QApplication, QWidget

_HERE = Path(__file__).parent


class Colours(NamedTuple):
    """By the part that each plays."""

    panel: str
    paper: str
    ink: str
    muted: str
    faint: str
    line: str
    hover: str
    accent: str
    button: str
    chosen: str
    warning: str
    warning_paper: str
    good: str


LIGHT = Colours(
    panel="#f4f5f7",
    paper="#ffffff",
    ink="#1d232c",
    muted="#5d6776",
    faint="#a3abb7",
    line="#d9dde3",
    hover="#e8ebef",
    accent="#2563c9",
    button="#2563c9",
    chosen="#e1ebfb",
    warning="#8f5300",
    warning_paper="#fff4dd",
    good="#17734d",
)
DARK = Colours(
    panel="#23272e",
    paper="#1b1e24",
    ink="#e4e7ec",
    muted="#9ba5b4",
    faint="#5c6573",
    line="#3a404a",
    hover="#30353e",
    accent="#74a7f7",
    button="#3470d4",
    chosen="#26395a",
    warning="#f0bb62",
    warning_paper="#3a301c",
    good="#62c99b",
)


@functools.cache
def icon(name: str) -> QIcon:
    """One of the icons, which suit both looks."""
    drawn = QIcon(str(_HERE / "icons" / f"{name}.svg")).pixmap(144, 144)
    made = QIcon(drawn)
    # Qt would grey it for the desktop's colours, which need not be the window's.
    faded = drawn.toImage()
    painter = QPainter(faded)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
    painter.fillRect(faded.rect(), QColor(0, 0, 0, 90))
    painter.end()
    made.addPixmap(QPixmap.fromImage(faded), QIcon.Mode.Disabled)
    return made


def desktop_is_dark() -> bool:
    """Qt 5 sees a dark desktop on macOS and KDE, and darkdetect on Windows and GNOME."""
    return QApplication.palette().window().color().lightness() < 128 or bool(darkdetect.isDark())


def colours_of(widget: QWidget) -> Colours:
    """The colours of the window that holds a widget."""
    return DARK if widget.window().property("dark") else LIGHT


def dress(window: QWidget, dark: bool) -> None:
    """Style one window and its dialogs, leaving the rest of a host program as it is."""
    colours = DARK if dark else LIGHT
    palette = QPalette(QColor(colours.panel), QColor(colours.panel))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText), colours.ink),
        ((role.Base,), colours.paper),
        ((role.Highlight,), colours.button),
        ((role.PlaceholderText,), colours.faint),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    window.setProperty("dark", dark)
    window.setPalette(palette)
    sheet = string.Template((_HERE / "style.qss").read_text(encoding="utf-8"))
    window.ensurePolished()  # or Qt keeps rules of the sheet before
    window.setStyleSheet(sheet.substitute(colours._asdict(), icons=(_HERE / "icons").as_posix()))
