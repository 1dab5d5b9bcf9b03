"""The bars above the picture: the target and the view, then the axes."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFrame, QTabBar

from transect.plugin.components import View
from transect.viewer.controls.basics import STRETCH, Choice, framed, row, tool
from transect.viewer.controls.words import Label, menu_text, spoken, tip
from transect.viewer.explorer.document import Document

_USUAL_ORDER = ("profiles", "slice", "matrix", "search", "network", "ranking")


class Header(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        session = document.session
        views = {view.name: view for view in session.registry.all(View)}
        self.names = [name for name in dict.fromkeys([*_USUAL_ORDER, *views]) if name in views]
        self.target = Choice((name, name) for name in session.targets)
        self.target.setAccessibleName("Target")
        self.target.chosen.connect(self._choose_target)
        self.views = QTabBar()
        self.views.setProperty("role", "views")
        self.views.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for number, name in enumerate(self.names):
            self.views.addTab(menu_text(spoken(name)))
            self.views.setTabToolTip(number, tip(views[name].summary()))
        self.views.currentChanged.connect(self.choose_view)
        self.tools = row(gap=2)
        target = framed(row(Label("Target", "muted"), self.target, gap=8, grow=self.target))
        target.setFixedWidth(258)
        self.setLayout(row(target, 14, self.views, STRETCH, self.tools, margin=(12, 4, 10, 7)))

    def follow(self) -> None:
        state = self._document.state
        self.target.set_value(state.target)
        self.views.setEnabled(self._document.has_model)
        if state.view in self.names:
            self.views.blockSignals(True)
            self.views.setCurrentIndex(self.names.index(state.view))
            self.views.blockSignals(False)

    def choose_view(self, number: int) -> None:
        self._document.commit(self._document.state.replace(view=self.names[number]))

    def _choose_target(self, target: str) -> None:
        document = self._document
        if target == document.state.target:
            return
        zoom = {key: span for key, span in document.state.zoom.items() if key.startswith("input:")}
        state = document.state.replace(target=target, finding=None, zoom=zoom)
        if not document.can_draw(state):
            stored = map(document.session.live, document.session.timeline)
            state = next((each for each in stored if each.target == target), state)
        document.commit(state)


class Axes(QFrame):
    """Chooses the inputs on the axes, for a view that has any."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        entries = [(column.name, column.name) for column in document.session.inputs]
        letters = min(max(len(name) for name, _ in entries), 18) + 1
        self.across, self.up = Choice(entries, letters), Choice(entries, letters)
        self.across.chosen.connect(lambda name: self._choose(name, document.state.y))
        self.up.chosen.connect(lambda name: self._choose(document.state.x, name))
        self.swap = tool("swap", "Swap the axes", lambda: self._choose(*[document.state.y] * 2))
        self._first = Label("", "muted")
        self._second = framed(row(self.swap, Label("Up", "muted"), self.up))
        self.setLayout(row(self._first, self.across, self._second, STRETCH, margin=(14, 8, 10, 0)))
        for choice, name in ((self.across, "Across"), (self.up, "Up")):
            choice.setAccessibleName(name)
            choice.setMinimumWidth(70)

    def follow(self) -> None:
        document, state = self._document, self._document.state
        axes = 0
        if document.can_draw(state) and state.y is not None:
            axes = document.session.registry.get(View, state.view).axes
        self.setVisible(axes > 0)
        self._second.setVisible(axes > 1)
        self._first.setText("Across" if axes > 1 else "Along")
        self.across.set_value(state.x)
        self.up.set_value(state.y)

    def _choose(self, x: str | None, y: str | None) -> None:
        """Choosing the input of the other axis swaps the two."""
        state = self._document.state
        x, y = (state.y, state.x) if x == y else (x, y)
        self._document.commit(state.replace(x=x, y=y))
