"""The window, which holds one page at a time: the start screen, a preview or a session."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from qtpy.QtCore import QByteArray, QSize, Signal
from qtpy.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from qtpy.QtWidgets import QMainWindow, QWidget

from transect.errors import TransectError
from transect.examples import locate
from transect.files import is_hdf5
from transect.plugin.components import View
from transect.progress import Progress
from transect.scene import ViewState
from transect.session.loading import load
from transect.session.session import Session
from transect.table.reading import sheet_names
from transect.viewer import files, preferences, recovery
from transect.viewer.background import timer
from transect.viewer.controls.basics import column, framed
from transect.viewer.controls.notice import Notice
from transect.viewer.explorer.document import Document
from transect.viewer.explorer.page import Explorer
from transect.viewer.look import theme
from transect.viewer.menus import Menus
from transect.viewer.remedies import in_window
from transect.viewer.start.preview import Preview
from transect.viewer.start.welcome import Welcome
from transect.viewer.waiting import wait_for


def opening_state(session: Session) -> ViewState:
    """The first step, or else the profiles. It prepares each scene, which can take a while."""
    modelled = [target for target in session.targets if session.has_model(target)]
    for target in modelled:
        session.scene(target)
    if len(session.timeline):
        return session.live(session.timeline[0])
    if not modelled or not session.registry.all(View):
        raise TransectError(" ".join(["This session has no steps to show.", *session.missing]))
    return session.state(target=modelled[0])


class Window(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.page: QWidget | None = None
        self.preview: Preview | None = None
        """The preview on screen, or the one that led to the session on screen."""
        self.keeper: recovery.Keeper | None = None
        self.look = preferences.settings().value("look", "desktop", str)
        self.notice, self.rescue = Notice(), Notice()
        self._orphan: recovery.Copy | None = None
        self._pages = column(self.rescue, self.notice, gap=0)
        self.setCentralWidget(framed(self._pages))
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.icon("transect"))
        self.menus = Menus(self)
        self._dress()
        self.resize(self.screen().availableSize().boundedTo(QSize(1360, 820)))
        self.restoreGeometry(preferences.settings().value("geometry", QByteArray(), QByteArray))

    @property
    def explorer(self) -> Explorer | None:
        return self.page if isinstance(self.page, Explorer) else None

    def show_start(self) -> None:
        if self._may_leave():
            page = Welcome()
            page.browsed.connect(self.choose_file)
            page.chosen.connect(self.open)
            self._set_preview(None)
            self._turn_to(page, "Transect")

    def choose_file(self) -> None:
        if path := files.choose_to_open(self):
            self.open(path)

    def open(self, source: Path | str) -> None:
        """Open a session, or preview a table or "example:NAME"."""
        if not self._may_leave():
            return
        if isinstance(source, Path) and (
            source.suffix.lower() in files.SESSION_SUFFIXES or is_hdf5(source)
        ):
            if self.obtain(f"Opening {source.name}", lambda _: load(source)):
                preferences.remember_file(source)
                self._set_preview(None)
            return
        sheets = wait_for(self, "Opening the table", lambda _: sheet_names(locate(source)))
        if sheets is None:
            return
        page = Preview(source, sheets)
        page.left.connect(self.show_start)
        page.accepted.connect(self.obtain)
        self._show_preview(page)

    def revise(self) -> None:
        """Go back to the preview, with every choice as it was."""
        if self.preview and self._may_leave():
            self._show_preview(self.preview)

    def obtain(
        self, title: str, make: Callable[[Progress], Session], copy: recovery.Copy | None = None
    ) -> bool:
        """Explore the session that `make` gives in the background, unless it fails."""

        def work(progress: Progress) -> tuple[Session, ViewState]:
            session = make(progress)
            return session, opening_state(session)

        if made := wait_for(self, title, work):
            self.explore(*made, copy)
        return made is not None

    def explore(
        self, session: Session, state: ViewState, copy: recovery.Copy | None = None
    ) -> None:
        document = Document(session, state)
        explorer = Explorer(document)
        self._turn_to(explorer, "")
        self.keeper = recovery.Keeper(document, copy)
        self.menus.attach(explorer)
        document.noticed.connect(self.notice.say)
        document.changed.connect(self.menus.refresh)
        document.edited.connect(self._edited)
        explorer.frames.dark = explorer.player.dark = self.property("dark")
        if len(session.timeline) and state == session.live(session.timeline[0]):
            document.visit(state, "", 0, session.timeline[0].frame if document.missing else None)
        else:
            document.visit(state)
        if document.missing:
            words = " ".join([*document.missing, "Steps are shown as they were stored."])
            own = not document.has_model and session.analysis(state.target).model.stored is None
            self.notice.say(in_window(words), {"Attach the model…": self._attach} if own else None)
        explorer.picture.setFocus()
        self._edited()

    def offer_recovery(self) -> None:
        """Offer the work that a crash left behind, if there is any."""
        self._orphan = recovery.abandoned_copy()
        if self._orphan:
            self.rescue.say(
                self._orphan.describe(), {"Recover": self._recover, "Discard": self._discard}
            )

    def choose_look(self, look: str) -> None:
        """ "light", "dark" or "desktop"."""
        self.look = look
        preferences.settings().setValue("look", look)
        self._dress()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = Path(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))
        event.acceptProposedAction()
        # The program that the file came from is frozen until this handler returns.
        timer(self, 0, lambda: self.open(path)).start()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_leave():
            event.ignore()
            return
        preferences.settings().setValue("geometry", self.saveGeometry())
        self.release()
        self.closed.emit()

    def release(self) -> None:
        """Let go of the page and all its work, without asking."""
        self._set_preview(None)
        self._turn_to(None, "Transect")
        if self._orphan:
            self._orphan.release()

    def interrupt(self) -> None:
        """Close at once, leaving unsaved work to be recovered."""
        if self.explorer and self.keeper and self.explorer.document.unsaved:
            self.keeper.leave()
            self.keeper = None
        self.release()
        self.hide()
        self.closed.emit()

    def _may_leave(self) -> bool:
        return self.explorer is None or files.may_leave(self, self.explorer.document)

    def _show_preview(self, page: Preview) -> None:
        self._set_preview(page)
        self._turn_to(page, f"{page.name} – Transect")
        page.read()

    def _set_preview(self, page: Preview | None) -> None:
        if self.preview and self.preview not in (page, self.page):
            self.preview.deleteLater()
        self.preview = page
        self.menus.refresh()

    def _turn_to(self, page: QWidget | None, title: str) -> None:
        if self.explorer:
            self.explorer.stop()
        if self.keeper:
            self.keeper.close()
            self.keeper = None
        if self.page:
            self.page.hide()
            if self.preview and self.page is self.preview:
                self._pages.removeWidget(self.preview)
                self.preview.put_aside()
            else:
                self.page.deleteLater()
        self.page = page
        if page:
            self._pages.addWidget(page, 1)
            page.show()
        self.notice.hide()
        self.setWindowModified(False)
        self.setWindowTitle(_title_text(title))
        self.menus.refresh()

    def _edited(self) -> None:
        if self.explorer:
            session = self.explorer.document.session
            name = session.path.name if session.path else session.table.name
            self.setWindowTitle(f"{_title_text(name)}[*] – Transect")
            self.setWindowModified(self.explorer.document.unsaved)
        self.menus.refresh()

    def _dress(self) -> None:
        dark = theme.desktop_is_dark() if self.look == "desktop" else self.look == "dark"
        theme.dress(self, dark)
        if self.explorer:
            self.explorer.set_dark(dark)

    def _attach(self) -> None:
        assert self.explorer
        session, target = self.explorer.document.session, self.explorer.document.state.target

        def attach(progress: Progress) -> Session:
            session.attach(target=target, **(chosen or {}))
            return session

        if not ((chosen := files.choose_model(self)) and self.obtain("Checking the model", attach)):
            self.notice.show()

    def _recover(self) -> None:
        copy = self._orphan
        assert copy

        def reopen(progress: Progress) -> Session:
            session = load(copy.file)
            own = copy.about().value("path", "", str)
            session.path, session.unsaved = Path(own) if own else None, True
            return session

        if self._may_leave() and self.obtain("Recovering", reopen, copy):
            self._set_preview(None)
        else:
            copy.release()
        self.offer_recovery()

    def _discard(self) -> None:
        if self._orphan:
            self._orphan.discard()
        self.offer_recovery()


def _title_text(text: str) -> str:
    """Qt reads a lone [*] in a title as the place for its unsaved mark."""
    return text.replace("[*]", "[*][*]")
