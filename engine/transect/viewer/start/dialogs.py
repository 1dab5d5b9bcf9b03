"""The two questions that the preview asks in a dialog."""

from qtpy.QtWidgets import QAbstractItemView, QDialog, QListWidget, QWidget

from transect.plugin.selection import FeatureSet
from transect.selection.results import Selection
from transect.table.columns import Column
from transect.table.words import listed
from transect.viewer.controls.basics import STRETCH, Part, button, column, row, tool
from transect.viewer.controls.cards import Card, Cards
from transect.viewer.controls.words import Paragraph
from transect.viewer.remedies import in_window


def put_in_order(parent: QWidget, described: Column) -> list[str] | None:
    """Ask for the order of a category's levels. None where the user cancels."""
    levels = QListWidget()
    levels.addItems(described.levels)
    levels.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
    levels.setSpacing(2)
    levels.setCurrentRow(0)

    def shift(by: int) -> None:
        to = min(max(levels.currentRow() + by, 0), levels.count() - 1)
        levels.insertItem(to, levels.takeItem(levels.currentRow()))
        levels.setCurrentRow(to)

    up, down = tool("up", "Move up", lambda: shift(-1)), tool("down", "Move down", lambda: shift(1))
    about = Paragraph(f"Put the values of {described.name} in order, the lowest first.")
    body = row(levels, column(up, down, STRETCH))
    if not _confirmed(parent, "Ordered category", (380, 360), about, body, "Use this order"):
        return None
    return [levels.item(number).text() for number in range(levels.count())]


def pick_set(parent: QWidget, selection: Selection) -> FeatureSet | None:
    """Ask which dominant set to explore. None where the user cancels."""
    sets, cards = selection.distinct, Cards()
    cards.fill(Card(f"{each.output} from {listed(each.inputs)}", _strength(each)) for each in sets)
    cards.mark(0)
    notes = [note for note in selection.notes if note not in selection.table.notes]
    about = Paragraph(" ".join(map(in_window, [selection.verdict, *notes])))
    accepted = _confirmed(
        parent, "Dominant sets", (640, 520), about, column(cards), "Explore this set"
    )
    return sets[cards.currentRow()] if accepted else None


def _strength(found: FeatureSet) -> str:
    held_out = "" if found.r_held_out is None else f", and {found.r_held_out:.3f} on held-out rows"
    return f"{found.strength.capitalize()}: R is {found.r:.3f}{held_out}"


def _confirmed(
    parent: QWidget, title: str, size: tuple[int, int], about: QWidget, body: Part, verb: str
) -> bool:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.resize(*size)
    accept = button(verb, dialog.accept, role="primary")
    answers = row(STRETCH, button("Cancel", dialog.reject), accept)
    dialog.setLayout(column(about, body, answers, gap=12, margin=16, grow=body))
    accept.setDefault(True)
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted
