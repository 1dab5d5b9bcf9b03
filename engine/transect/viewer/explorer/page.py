"""The picture, with its panels on either side."""

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from transect.scene import Frame, ViewState
from transect.viewer.controls.basics import column, framed
from transect.viewer.explorer import searching
from transect.viewer.explorer.document import Document
from transect.viewer.explorer.findings import Findings, Notes
from transect.viewer.explorer.frames import Frames
from transect.viewer.explorer.header import Axes, Header
from transect.viewer.explorer.inputs import Inputs
from transect.viewer.explorer.layers import Layers
from transect.viewer.explorer.picture import Picture
from transect.viewer.explorer.player import Player
from transect.viewer.explorer.steps import Steps
from transect.viewer.explorer.transport import Transport


class Controls(QTabWidget):
    """The right-hand panel of one target. Only the tab in front follows the document."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.inputs, self.layers = Inputs(document), Layers(document)
        self.addTab(self.inputs, "Inputs")
        self.addTab(self.layers, "Layers")
        self.searching: searching.Searching | None = None
        if searching.VIEW in document.session.registry:
            self.searching = searching.Searching(document)
            self.addTab(self.searching, "Search")
        self._was_searching = False
        self.currentChanged.connect(self.follow)

    def follow(self) -> None:
        is_searching = self._document.state.view == searching.VIEW
        if self.searching and is_searching != self._was_searching:
            self._was_searching = is_searching
            if is_searching or self.currentWidget() is self.searching:
                self.setCurrentWidget(self.searching if is_searching else self.inputs)
        for tab in (self.inputs, self.layers, self.searching):
            if tab and tab is self.currentWidget():
                tab.follow()

    def stop(self) -> None:
        self.inputs.stop()
        if self.searching:
            self.searching.halt()


class Explorer(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.frames, self.player = Frames(document), Player(document)
        self.header, self.axes = Header(document), Axes(document)
        self.picture = Picture(document)
        self.findings, self.notes = Findings(document), Notes(document)
        self.steps, self.transport = Steps(document, self.player), Transport(document, self.player)
        self.left, self.right = QTabWidget(), QStackedWidget()
        self.left.addTab(self.findings, "Findings")
        self.left.addTab(self.steps, "Timeline")
        self.left.addTab(self.notes, "Notes")
        self._controls: dict[str, Controls] = {}
        self._target: str | None = None
        self._panels_wanted = True

        splitter = QSplitter(Qt.Orientation.Horizontal)
        splitter.setHandleWidth(1)
        splitter.setChildrenCollapsible(False)
        paper = framed(column(self.axes, self.picture, gap=0, grow=self.picture), "paper")
        for part in (self.left, paper, self.right):
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([280, 400, 280])
        self.left.setMinimumWidth(220)
        self.right.setMinimumWidth(260)
        self.setLayout(column(self.header, splitter, self.transport, gap=0, grow=splitter))

        self.frames.ready.connect(self._show)
        self.frames.rested.connect(self._rested)
        document.changed.connect(self._follow)
        document.searched.connect(self._list)

    @property
    def controls(self) -> Controls | None:
        """None where the target on screen has no model."""
        return self._controls.get(self.document.state.target)

    @property
    def finished(self) -> bool:
        """Whether nothing on screen is still being computed."""
        busy = self.controls is not None and self.controls.inputs.busy
        return self.frames.finished and not (self.frames.resting or busy)

    def set_dark(self, dark: bool) -> None:
        self.frames.dark = self.player.dark = dark
        self.frames.request()

    def show_panels(self, shown: bool) -> None:
        self._panels_wanted = shown
        self.left.setVisible(shown)
        self.right.setVisible(shown and self.controls is not None)

    def stop(self) -> None:
        """Leave no work running."""
        self.document.close()
        self.frames.close()
        self.picture.stop()
        for controls in self._controls.values():
            controls.stop()

    def _follow(self) -> None:
        document = self.document
        if document.state.target != self._target:
            self._target = document.state.target
            self._list()
            if document.has_model and self.controls is None:
                self._controls[self._target] = Controls(document)
                self.right.addWidget(self._controls[self._target])
            if self.controls:
                self.right.setCurrentWidget(self.controls)
            self.show_panels(self._panels_wanted)
        self.header.follow()
        self.axes.follow()
        if self.controls:
            self.controls.setEnabled(document.can_draw(document.state))
            self.controls.follow()

    def _show(self, state: ViewState, frame: Frame) -> None:
        self.picture.show_frame(state, frame)
        if self.controls and frame.panels:
            self.controls.layers.list_only(frame.layers)

    def _list(self) -> None:
        self.findings.fill()
        self.notes.refresh()

    def _rested(self) -> None:
        if self.controls:
            self.controls.inputs.light_tracks()
