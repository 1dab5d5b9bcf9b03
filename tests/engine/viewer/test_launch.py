import subprocess
import sys
import types

import numpy as np
import pytest
from PIL import Image
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QApplication

from transect import TransectError
from transect.viewer import display, display_problem, open_viewer
from transect.viewer.window import Window


def open_windows():
    return [w for w in QApplication.topLevelWidgets() if isinstance(w, Window) and w.isVisible()]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_an_error_that_points_to_the_report(monkeypatch, session):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(TransectError, match=r"no display.*transect report"):
        session.view()


def test_a_qt_that_would_abort_is_reported(monkeypatch):
    assert display_problem() is None
    monkeypatch.setenv("QT_QPA_PLATFORM", "no-such-platform")
    assert "no display" in display_problem()


def test_a_missing_library_is_named_with_its_remedy():
    log = "(libxcb-icccm.so.4: cannot open shared object file: No such file or directory)"
    words = display.explain(-6, log)
    assert "libxcb-icccm.so.4" in words
    assert "apt-get install" in words


def test_asking_about_the_display_imports_no_qt():
    code = "import sys, transect.viewer as v; v.display_problem(); sys.exit('qtpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_screenshot_holds_the_finished_picture_and_leaves_nothing(qapp, session, tmp_path, home):
    open_viewer(session, state=session.state("slice"), screenshot=tmp_path / "shot.png")
    pixels = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB")).astype(int)
    assert (np.ptp(pixels, axis=2) > 60).mean() > 0.1
    assert (open_windows(), session.unsaved, home.exists()) == ([], False, False)


def test_a_script_waits_for_the_window_and_can_open_another(qapp, session):
    hook, seen = sys.excepthook, []

    def close():
        (window,) = open_windows()
        seen.append(window.explorer.document.state.view)
        window.close()

    for view in ("slice", "ranking"):
        QTimer.singleShot(0, close)
        session.view(view)
    assert (seen, sys.excepthook) == (["slice", "ranking"], hook)


def test_a_notebook_gets_its_prompt_back_and_runs_the_window(qapp, session, monkeypatch):
    loops = []
    shell = types.SimpleNamespace(enable_gui=loops.append)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    session.view()
    (window,) = open_windows()
    assert window.close()
    assert loops == ["qt"]
