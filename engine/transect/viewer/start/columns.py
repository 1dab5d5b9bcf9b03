"""The table's columns, each with a role and a kind to choose, and its first rows."""

from typing import Any

import numpy as np
from qtpy.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from qtpy.QtGui import QColor, QKeyEvent
from qtpy.QtWidgets import QAbstractItemView, QMenu, QTableView, QTableWidget, QTableWidgetItem

from transect.table.columns import Column, Table
from transect.viewer.controls.words import tip
from transect.viewer.look.theme import colours_of, icon
from transect.viewer.remedies import KINDS
from transect.viewer.start.dialogs import put_in_order

INPUT, TARGET, UNUSED, ORDER, GROUP = "Input", "Target", "Not used", "Time order", "Group"
_ROLES = {
    INPUT: "Something to predict from",
    TARGET: "Something to predict",
    UNUSED: "Left out of the model and of the session",
    ORDER: "Puts the rows in order, so that the model is tested on whole stretches of time",
    GROUP: "Names a batch or a subject, whose rows are held out together",
}
_NAME, _ROLE, _KIND, _VALUES, _MISSING = range(5)
_ROWS_SHOWN = 1000


class Columns(QTableWidget):
    """A click on a role or a kind opens a menu, whose choice goes to every selected column."""

    roles_changed = Signal()
    kinds_chosen = Signal(dict)
    """By column: a kind, as the reader takes it."""

    def __init__(self) -> None:
        super().__init__(0, 5)
        self.roles: dict[str, str] = {}
        self._columns: dict[str, Column] = {}
        self.setHorizontalHeaderLabels(["Column", "Use as", "Kind", "Values", "Missing"])
        _plain(self)
        self.verticalHeader().hide()
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        header = self.horizontalHeader()
        for section in (_NAME, _VALUES):
            header.setSectionResizeMode(section, header.ResizeMode.Stretch)
        for section, width in ((_ROLE, 124), (_KIND, 160), (_MISSING, 80)):
            header.resizeSection(section, width)
        self._chevron = icon("down")
        self._menu = QMenu(self)
        self._menu.setToolTipsVisible(True)

    def fill(self, table: Table) -> None:
        """List a table's columns, keeping the roles chosen so far."""
        kept = {name for name in self.roles if (name in self._columns) == (name in table.names)}
        self._columns = {column.name: column for column in table.columns}
        first = dict.fromkeys(table.names, INPUT) | dict.fromkeys(table.left_out, UNUSED)
        self.roles = {name: self.roles[name] if name in kept else first[name] for name in first}
        if TARGET not in self.roles.values():
            self.roles[table.names[-1]] = TARGET
        missing = np.isnan(table.values).sum(axis=0)
        lines = [
            (
                c.name,
                "",
                KINDS["time" if c.time else c.kind],
                _span(c),
                f"{gaps:,}" if gaps else "",
            )
            for c, gaps in zip(table.columns, missing, strict=True)
        ]
        lines += [
            (name, UNUSED, "Left out", f"It {why}", "") for name, why in table.left_out.items()
        ]
        self.setRowCount(len(lines))
        for number, line in enumerate(lines):
            for section, text in enumerate(line):
                item = QTableWidgetItem(text)
                item.setToolTip(tip(text) if section in (_NAME, _VALUES) else "")
                if section in (_ROLE, _KIND):
                    item.setIcon(self._chevron)
                self.setItem(number, section, item)
        self.assign({})

    def named(self, role: str) -> list[str]:
        return [name for name, given in self.roles.items() if given == role]

    def assign(self, roles: dict[str, str]) -> None:
        """Change some roles. One column at most gives the order, and one the groups."""
        for name, role in roles.items():
            if role in (ORDER, GROUP):
                self.roles |= dict.fromkeys(self.named(role), UNUSED)
            self.roles[name] = role
        self.recolour()
        self.roles_changed.emit()

    def recolour(self) -> None:
        colours = colours_of(self)
        for number in range(self.rowCount()):
            role = self.roles[self.item(number, _NAME).text()]
            self.item(number, _ROLE).setText(role)
            colour = {TARGET: colours.accent, UNUSED: colours.muted}.get(role, colours.ink)
            font = self.font()
            font.setBold(role == TARGET)
            for section in range(self.columnCount()):
                item, leads = self.item(number, section), section in (_NAME, _ROLE)
                item.setForeground(QColor(colour if leads else colours.muted))
                if leads:
                    item.setFont(font)

    def mousePressEvent(self, event: Any) -> None:
        index = self.indexAt(event.pos())
        opens = index.column() in (_ROLE, _KIND) and not event.modifiers()
        if not (opens and self.selectionModel().isSelected(index)):
            super().mousePressEvent(event)
        if opens:
            self._offer(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.currentIndex().isValid():
            self._offer(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _offer(self, index: QModelIndex) -> None:
        names = [chosen.data() for chosen in self.selectionModel().selectedRows(_NAME)]
        menu = self._menu
        menu.clear()
        if index.column() == _KIND:
            for kind, words in KINDS.items():
                menu.addAction(words, lambda kind=kind: self._choose_kind(names, kind))
        else:
            for role, hint in _ROLES.items():
                roles = dict.fromkeys(names, role)
                action = menu.addAction(role, lambda roles=roles: self.assign(roles))
                action.setToolTip(tip(hint))
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))

    def _choose_kind(self, names: list[str], kind: str) -> None:
        kinds: dict[str, Any] = dict.fromkeys(names, kind)
        column = self._columns.get(names[0]) if len(names) == 1 else None
        if kind == "ordinal" and column and column.levels:
            if (levels := put_in_order(self, column)) is None:
                return
            kinds[column.name] = levels
        self.kinds_chosen.emit(kinds)


class Rows(QTableView):
    """The first rows as they were understood, under their numbers in the file."""

    def __init__(self) -> None:
        super().__init__()
        _plain(self)
        self.horizontalHeader().setDefaultSectionSize(116)
        self._cells: _Cells | None = None

    def fill(self, table: Table) -> None:
        self._cells = _Cells(table)
        self.setModel(self._cells)

    def empty(self) -> None:
        self.setModel(None)
        self._cells = None


class _Cells(QAbstractTableModel):
    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return min(len(self._table.values), _ROWS_SHOWN)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._table.columns)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        value = self._table.values[index.row(), index.column()]
        if role != Qt.ItemDataRole.DisplayRole or np.isnan(value):
            return None
        column = self._table.columns[index.column()]
        return column.format(value) if column.levels or column.time else f"{value:.15g}"

    def headerData(self, section: int, along: Qt.Orientation, role: int = 0) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        across = along == Qt.Orientation.Horizontal
        return self._table.columns[section].name if across else str(self._table.lines[section])


def _plain(view: QTableView) -> None:
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.verticalHeader().setDefaultSectionSize(30)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
    view.horizontalHeader().setHighlightSections(False)


def _span(column: Column) -> str:
    if column.levels:
        return (" < " if column.kind == "ordinal" else ", ").join(column.levels)
    return f"{column.format(column.low)} to {column.format(column.high)} {column.unit}".rstrip()
