"""Saving, exporting, and never losing work."""

import os
import signal
import subprocess
import sys
import threading

import pytest
from PIL import Image
from qtpy.QtTest import QTest

import transect
from transect.viewer import preferences, recovery


def change(user):
    user.type(user.window.explorer.controls.inputs.controls["c"].box, "0.123")


def last_c(session):
    return session.timeline[-1].state.at["c"]


def test_closing_asks_only_about_unsaved_work(user, session):
    user.start(session)
    change(user)
    assert user.window.isWindowModified()
    user.will_answer("Cancel")
    assert not user.window.close()
    user.will_answer("Save")
    assert user.window.close()
    assert last_c(transect.load(session.path)) == 0.123
    user.start(transect.load(session.path))
    assert user.window.close()
    assert len(user.asked) == 2


def test_a_change_that_has_not_settled_is_saved_too(user, session):
    document = user.start(session).document
    document.move(user.state.replace(at=user.state.at | {"c": 0.123}))
    user.will_answer("Save")
    assert user.window.close()
    assert last_c(transect.load(session.path)) == 0.123


def test_a_save_that_fails_keeps_the_window_open(user, session, tmp_path):
    user.start(session)
    change(user)
    session.path = tmp_path / "plant.h5" / "not a folder.h5"
    user.will_answer("Save", "OK")
    assert not user.window.close()
    assert session.unsaved


def test_a_file_changed_elsewhere_is_not_replaced_unasked(user, session, tmp_path):
    user.start(session)
    change(user)
    other = transect.load(session.path)
    other.record(caption="a colleague's")
    other.save()
    user.will_answer("Save as…", tmp_path / "mine")
    user.keys("Ctrl+S")
    assert transect.load(tmp_path / "plant.h5").timeline[-1].caption == "a colleague's"
    assert last_c(transect.load(tmp_path / "mine.h5")) == 0.123
    assert preferences.recent_files() == [tmp_path / "mine.h5"]
    assert not user.window.isWindowModified()


def test_the_view_the_report_and_the_movie_are_exported(user, session, tmp_path):
    while len(session.timeline) > 1:
        session.timeline.delete(1)
    explorer = user.start(session)
    for entry, name in (
        ("This view", "v.png"),
        ("Report", "r.html"),
        ("Timeline as a movie", "m.gif"),
    ):
        user.will_answer(tmp_path / name)
        user.window.menus.actions[entry].trigger()
    width, height = Image.open(tmp_path / "v.png").size
    assert width / height == pytest.approx(
        explorer.picture.width() / explorer.picture.height(), 0.01
    )
    assert "rises" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert Image.open(tmp_path / "m.gif").format == "GIF"


CRASH = """
import os, sys, transect
from qtpy.QtWidgets import QApplication
from transect.viewer.background import timer
from transect.viewer.launch import application

def work():
    (window,) = (w for w in QApplication.topLevelWidgets() if hasattr(w, "keeper"))
    document = window.explorer.document
    document.commit(document.state.replace(at=document.state.at | {"c": 0.123}))
    if window.keeper.copy.file.exists():
        ticks.stop()
        os.kill(os.getpid(), int(sys.argv[2]))

ticks = timer(application(), 100, work, once=False)
ticks.start()
transect.load(sys.argv[1]).view()
"""


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_work_is_recovered_after_the_process_dies(user, session, home, how):
    ended = subprocess.run(
        [sys.executable, "-c", CRASH, session.path, str(how.value)], timeout=120, env=os.environ
    )
    assert ended.returncode == -how
    user.start()
    user.window.offer_recovery()
    assert recovery.abandoned_copy() is None  # no second window can take the same copy
    user.qtbot.wait(20)
    user.click(user.window.rescue.offers["Recover"])
    recovered = user.window.explorer.document.session
    assert (last_c(recovered), recovered.unsaved, recovered.path) == (0.123, True, session.path)
    user.will_answer("Don't save")
    assert user.window.close()
    user.until(lambda: not list((home / "recovery").iterdir()))


def begin_caption(user, words):
    explorer = user.window.explorer
    user.tab(explorer.left, "Timeline")
    user.click(explorer.steps.caption)
    explorer.steps.caption.selectAll()
    QTest.keyClicks(explorer.steps.caption, words)


def test_a_caption_still_being_typed_is_saved(user, session):
    user.start(session)
    begin_caption(user, "for Monday")
    user.keys("Ctrl+S")
    assert transect.load(session.path).timeline[0].caption == "for Monday"


def test_closing_asks_about_a_caption_still_being_typed(user, session):
    user.start(session)
    begin_caption(user, "for Monday")
    user.will_answer("Save")
    assert user.window.close()
    assert transect.load(session.path).timeline[0].caption == "for Monday"


def test_a_name_with_a_dot_gets_its_suffix_and_replaces_nothing_unasked(user, session, tmp_path):
    user.start(session)
    user.will_answer(tmp_path / "mix 1.2")
    user.keys("Ctrl+Shift+S")
    assert session.path == tmp_path / "mix 1.2.h5"
    before = session.path.read_bytes()
    change(user)
    user.will_answer(tmp_path / "mix 1.2", "Cancel")
    user.keys("Ctrl+Shift+S")
    assert "mix 1.2.h5" in user.asked[-1]
    assert session.path.read_bytes() == before


def test_a_recovery_copy_that_falls_due_during_a_save_raises_no_alarm(user, session, home):
    document, keeper = user.start(session).document, user.window.keeper
    change(user)
    gate, begun, ended = (threading.Event() for _ in range(3))
    save_copy = session.save_copy

    def slow_copy(path):
        begun.set()
        ended.wait(30)
        save_copy(path)

    def saved(_):
        begun.wait(0.3)
        document.edited.emit()
        ended.set()

    session.save_copy = slow_copy
    document.writer.submit(gate.wait)
    document.writer.submit(session.save, saved)
    keeper.write()
    gate.set()
    user.until(lambda: ended.is_set() and not document.writer.busy)
    assert not user.window.notice.isVisible()
    assert not list(home.glob("recovery/*"))


@pytest.mark.filterwarnings("ignore:.*but not the model")
def test_saving_says_when_the_model_is_left_out_and_any_name_reopens(user, plant, tmp_path):
    own = transect.explore(plant[["a", "b", "y"]], model=lambda rows: rows.a, jobs=1)
    own.path = tmp_path / "no suffix"
    user.start(own)
    user.will_answer("Save", "OK")
    assert user.window.close()
    assert "cannot be stored" in user.asked[-1]
    user.start(None)
    user.window.open(own.path)
    assert user.window.explorer.document.session.summary() == own.summary()
