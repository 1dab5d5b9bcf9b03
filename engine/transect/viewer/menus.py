"""The menus and their shortcuts."""

from __future__ import annotations

import functools
import importlib.metadata
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from qtpy.QtCore import Qt
from qtpy.QtGui import QKeySequence
from qtpy.QtWidgets import QAction, QActionGroup, QMenu, QToolButton

from transect.errors import TransectError
from transect.scene import tours
from transect.viewer import files, preferences
from transect.viewer.controls.basics import tool, tool_for
from transect.viewer.controls.words import ask, menu_text, spoken
from transect.viewer.explorer.page import Explorer
from transect.viewer.look.theme import icon

if TYPE_CHECKING:
    from transect.viewer.window import Window

Key: TypeAlias = QKeySequence.StandardKey
Test = Callable[[Explorer], object]

_HELP = """Move the inputs: drag a slider, type a value, or drag in a profile.
See values: rest the pointer on the picture.
Go to a real row: click its spot.
Zoom: turn the wheel. Pan: drag with the right button.
Show everything again: double-click with the right button, or press Ctrl+0.
Open a slice from the matrix: click it.

Where the picture is faded, no data lies near, and the model is guessing."""


class Menus:
    """Each entry is made once, and acts on whichever session is open."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._tests: dict[QAction, Test] = {}
        self.actions: dict[str, QAction] = {}
        self._views: list[QAction] = []
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._view(bar.addMenu("&View"))
        self._go(bar.addMenu("&Go"))
        self._timeline(bar.addMenu("&Timeline"))
        menu = bar.addMenu("&Help")
        self._add(menu, "&Using the picture", lambda: ask(window, _HELP), Key.HelpContents)
        self._add(menu, "&About Transect", self._about)

    def attach(self, explorer: Explorer) -> None:
        """List the session's views, and put the commonest entries in its header."""
        for action in self._views:
            self._tests.pop(action)
            self._window.removeAction(action)
            action.deleteLater()
        self._views = []
        for number, name in enumerate(explorer.header.names):
            choose = functools.partial(lambda n, e: e.header.choose_view(n), number)
            key = f"Ctrl+{number + 1}" if number < 9 else ""
            action = self._on(self._view_menu, menu_text(spoken(name)), choose, key, _has_model)
            self._view_menu.insertAction(self._below_views, action)
            self._views.append(action)
        for name in ("Undo", "Redo", "Show everything"):
            explorer.header.tools.addWidget(tool_for(self.actions[name]))
        for name, menu in (("Tour", self._tours), ("Export", self._exports)):
            opener = tool(name.lower(), "")
            opener.setText(name)
            opener.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            opener.setMenu(menu)
            explorer.header.tools.addSpacing(6)
            explorer.header.tools.addWidget(opener)
        self.actions["Side panels"].setChecked(True)

    def refresh(self) -> None:
        explorer = self._window.explorer
        for action, test in self._tests.items():
            action.setEnabled(explorer is not None and bool(test(explorer)))

    def _file(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "Start &screen", window.show_start, Key.New)
        self._add(menu, "&Open…", window.choose_file, Key.Open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        back = "Change the &columns or the model…"
        self._on(menu, back, lambda _: window.revise(), "Ctrl+Shift+M", lambda _: window.preview)
        menu.addSeparator()
        self._on(menu, "&Save", lambda e: files.save(window, e.document), Key.Save)
        self._on(menu, "Save &as…", lambda e: files.save(window, e.document, True), "Ctrl+Shift+S")
        self._exports = exports = menu.addMenu("&Export")
        self._on(exports, "This &view…", files.export_view, "Ctrl+E")
        self._on(exports, "&Report…", files.export_report)
        self._on(exports, "Timeline as a &movie…", files.export_movie, "", _has_steps)
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, "Ctrl+Q")

    def _edit(self, menu: QMenu) -> None:
        def can_undo(explorer: Explorer) -> bool:
            return bool(explorer.document.past) or explorer.document.unsettled

        undo = self._on(menu, "&Undo", lambda e: e.document.undo(), Key.Undo, can_undo)
        redo = self._on(menu, "&Redo", lambda e: e.document.redo(), "", lambda e: e.document.undone)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        undo.setIcon(icon("undo"))
        redo.setIcon(icon("redo"))
        menu.addSeparator()
        self._on(menu, "&Copy the picture", files.copy_view, Key.Copy)

    def _view(self, menu: QMenu) -> None:
        def show_all(explorer: Explorer) -> None:
            explorer.document.commit(explorer.document.state.replace(zoom={}))

        def is_zoomed(explorer: Explorer) -> bool:
            return bool(explorer.document.state.zoom) and _has_model(explorer)

        self._view_menu, self._below_views = menu, menu.addSeparator()
        self._on(menu, "Zoom &in", lambda e: e.picture.zoom_all(2), Key.ZoomIn, _has_model)
        self._on(menu, "Zoom &out", lambda e: e.picture.zoom_all(-2), Key.ZoomOut, is_zoomed)
        self._on(menu, "Show &everything", show_all, "Ctrl+0", is_zoomed).setIcon(icon("fit"))
        menu.addSeparator()
        panels = self._on(menu, "Side &panels", lambda e: e.show_panels(panels.isChecked()), "F9")
        panels.setCheckable(True)
        looks, group = menu.addMenu("&Appearance"), QActionGroup(menu)
        for look in ("desktop", "light", "dark"):
            text = "As the desktop" if look == "desktop" else spoken(look)
            action = self._add(looks, text, functools.partial(self._window.choose_look, look))
            action.setCheckable(True)
            action.setChecked(look == self._window.look)
            group.addAction(action)

    def _go(self, menu: QMenu) -> None:
        def on_inputs(text: str, key: str, act: Callable[..., object]) -> None:
            self._on(menu, text, lambda e: e.controls and act(e.controls.inputs), key, _has_model)

        def has_findings(explorer: Explorer) -> bool:
            return explorer.findings.cards.count() > 0

        self._on(menu, "Next &finding", lambda e: e.findings.step(1), "Ctrl+]", has_findings)
        self._on(menu, "&Previous finding", lambda e: e.findings.step(-1), "Ctrl+[", has_findings)
        menu.addSeparator()
        on_inputs("&Nearest row", "Ctrl+R", lambda inputs: inputs.to_nearest())
        on_inputs("&Highest", "Ctrl+Up", lambda inputs: inputs.to_extreme(True))
        on_inputs("&Lowest", "Ctrl+Down", lambda inputs: inputs.to_extreme(False))
        menu.addSeparator()
        self._tours = menu.addMenu("&Tour")
        self._tour(
            "Through the &findings",
            lambda d: tours.through_findings(d.scene, d.state, d.search.findings),
        )
        self._tour("To the largest &errors", lambda d: tours.to_largest_errors(d.fitted, d.state))
        self.along = self._tours.addMenu("One &input as time")
        self._tests[self.along.menuAction()] = _has_model
        self.along.aboutToShow.connect(self._list_inputs)

    def _timeline(self, menu: QMenu) -> None:
        self._on(menu, "&Play or pause", lambda e: e.player.toggle(), "F5", _has_steps)
        self._on(menu, "Previous &step", lambda e: e.player.step(-1), "Alt+Left", _has_steps)
        self._on(menu, "&Next step", lambda e: e.player.step(1), "Alt+Right", _has_steps)
        menu.addSeparator()
        self._on(menu, "&Add this view", lambda e: e.document.record(), "Ctrl+D", _has_model)

        def set_recording() -> None:
            preferences.settings().setValue("record", record.isChecked())
            if self._window.explorer:
                self._window.explorer.document.recording = record.isChecked()

        record = self._add(menu, "&Record each change", set_recording)
        record.setCheckable(True)
        record.setChecked(preferences.settings().value("record", True, bool))

    def _tour(self, text: str, plan: Callable[..., list[tours.Stop]]) -> None:
        def start(explorer: Explorer) -> None:
            try:
                explorer.player.start(plan(explorer.document))
            except TransectError as error:
                explorer.document.noticed.emit(str(error))

        self._on(self._tours, text, start, "", _has_model)

    def _list_inputs(self) -> None:
        self.along.clear()
        if explorer := self._window.explorer:
            state = explorer.document.state
            for column in explorer.document.session.inputs:
                action = self.along.addAction(menu_text(column.name))
                action.setEnabled(state.view != "slice" or column.name not in (state.x, state.y))
                action.triggered.connect(
                    lambda _=False, c=column: explorer.player.start(tours.along_input(state, c))
                )

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        recent = preferences.recent_files()
        for path in recent:
            action = menu.addAction(menu_text(str(path)))
            action.triggered.connect(lambda _=False, path=path: self._window.open(path))
        menu.addSeparator()
        menu.addAction("Clear the list", preferences.forget_files).setEnabled(bool(recent))

    def _about(self) -> None:
        version = importlib.metadata.version("transect")
        ask(
            self._window,
            f"Transect {version}\nSee what a model has learned, and where to believe it.",
        )

    def _add(
        self, menu: QMenu, text: str, act: Callable[[], object], key: Key | str = ""
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcut(QKeySequence(key))
        action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: act())
        self.actions[action.iconText().rstrip("…")] = action
        return action

    def _on(
        self, menu: QMenu, text: str, act: Test, key: Key | str = "", test: Test = bool
    ) -> QAction:
        """An entry that acts on the open session, and is enabled where that passes `test`."""
        action = self._add(
            menu, text, lambda: self._window.explorer and act(self._window.explorer), key
        )
        self._tests[action] = test
        return action


def _has_model(explorer: Explorer) -> bool:
    return explorer.document.has_model


def _has_steps(explorer: Explorer) -> bool:
    return len(explorer.player.stops) > 0
