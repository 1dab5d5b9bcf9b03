"""Starts Qt, or joins the one that a notebook or a host program runs."""

import signal
import sys
import threading
from pathlib import Path
from types import TracebackType

from qtpy.QtCore import QEvent, QEventLoop, Qt, QThread
from qtpy.QtGui import QImageWriter
from qtpy.QtWidgets import QApplication

from transect.errors import TransectError
from transect.files import replacing
from transect.scene import ViewState
from transect.session.session import Session
from transect.viewer.background import explained, timer
from transect.viewer.window import Window, opening_state

_alive: list[object] = []
"""Qt destroys an application or a window that Python lets go of."""


def application() -> QApplication:
    """The application of this process, made if there is none."""
    if threading.current_thread() is not threading.main_thread():
        raise TransectError("The viewer can open only on the main thread.")
    if QApplication.instance() is None:
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
        QApplication.setHighDpiScaleFactorRoundingPolicy(
            Qt.HighDpiScaleFactorRoundingPolicy.PassThrough
        )
        _alive.append(QApplication(["transect"]))
        QApplication.setApplicationName("Transect")
        QApplication.setStyle("Fusion")
    return QApplication.instance()


def launch(
    session: Session | None,
    state: ViewState | None,
    screenshot: Path | None,
    replay: bool,
    file: Path | None,
) -> None:
    application()
    if (
        screenshot
        and screenshot.suffix[1:].lower().encode() not in QImageWriter.supportedImageFormats()
    ):
        raise TransectError(f"A screenshot cannot be saved as '{screenshot.name}'. Use .png.")
    window = Window()
    if session:
        first = opening_state(session)
        window.explore(session, state or first)
    else:
        window.show_start()
    window.show()
    if screenshot:
        _photograph(window, screenshot)
        return
    _alive.append(window)
    window.closed.connect(window.deleteLater)
    window.closed.connect(lambda: _alive.remove(window))
    window.offer_recovery()
    if file:
        timer(window, 0, lambda: window.open(file)).start()
    if replay and window.explorer:
        window.explorer.left.setCurrentWidget(window.explorer.steps)
        window.explorer.player.play()
    _run(window)


def _run(window: Window) -> None:
    """Keep the window live: in the host's event loop where there is one, or else in our own."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    hosted = QThread.currentThread().loopLevel() > 0
    hook = sys.excepthook

    def show_error(kind: type, error: BaseException, traceback: TracebackType | None) -> None:
        window.notice.say(f"Something went wrong. {explained(error)}")

    # PyQt aborts the process on an error in a slot, unless a hook takes it.
    if not hosted:
        sys.excepthook = show_error
        window.closed.connect(lambda: setattr(sys, "excepthook", hook))
    if shell:
        shell.enable_gui("qt")
    if shell or hosted:
        return
    # A loop of our own, since quitting the application would end a host's later loops too.
    loop, interrupted = QEventLoop(), threading.Event()
    window.closed.connect(loop.quit)

    def check() -> None:
        if interrupted.is_set() and (dialog := QApplication.activeModalWidget()):
            dialog.close()
        elif interrupted.is_set():
            window.interrupt()

    before = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    # Python runs a signal's handler only when Qt calls back into it.
    checks = timer(loop, 100, check, once=False)
    checks.start()
    try:
        loop.exec()
    finally:
        checks.stop()
        signal.signal(signal.SIGINT, before)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if interrupted.is_set():
        raise KeyboardInterrupt


def _photograph(window: Window, path: Path) -> None:
    loop = QEventLoop()

    def check() -> None:
        if window.explorer is None or window.explorer.finished:
            loop.quit()

    checks = timer(window, 50, check, once=False)
    checks.start()
    loop.exec()
    checks.stop()
    picture = window.grab()
    window.release()
    window.hide()
    with replacing(path) as temporary:
        if not picture.save(str(temporary), path.suffix[1:]):
            raise TransectError(f"The screenshot cannot be written to {path}.")
