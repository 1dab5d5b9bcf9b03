"""A user at the window: events enter where the window system's do, and pixels are read back."""

import os

import numpy as np
import pandas as pd
import pytest
from qtpy.QtCore import QPoint, QPointF, QSettings, Qt, QTimer
from qtpy.QtGui import QCursor, QImage, QKeySequence, QWheelEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMessageBox

import transect
from transect.viewer.launch import application
from transect.viewer.window import Window, opening_state

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 30_000


@pytest.fixture(scope="session")
def qapp(tmp_path_factory):
    # Qt's own file dialog remembers folders there.
    folder = str(tmp_path_factory.mktemp("qt"))
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, folder)
    os.environ["QT_FONT_DPI"] = "96"
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    return application()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TRANSECT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def plant():
    """y = 3a - 2b + c + 1 for the second mix, with no rows where a and b are both high."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.random((400, 3)), columns=["a", "b", "c"])
    rows["mix"] = rng.choice(["<b>old</b>", "R&D"], len(rows))
    rows["y"] = 3 * rows.a - 2 * rows.b + rows.c + (rows["mix"] == "R&D")
    rows["y"] += 0.05 * rng.normal(size=len(rows))
    return rows[(rows.a < 0.55) | (rows.b < 0.55)].reset_index(drop=True)


@pytest.fixture(scope="session")
def saved(plant, tmp_path_factory):
    path = tmp_path_factory.mktemp("sessions") / "plant.h5"
    transect.explore(plant, "y", jobs=1).save(path)
    return path


@pytest.fixture
def session(saved, tmp_path):
    (tmp_path / "plant.h5").write_bytes(saved.read_bytes())
    return transect.load(tmp_path / "plant.h5")


@pytest.fixture
def user(qtbot):
    user = User(qtbot)
    yield user
    user.quit()


@pytest.fixture(scope="session")
def as_array():
    return rgb


def rgb(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    data = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8)
    return data.reshape(image.height(), image.width(), 4)[..., :3].astype(int)


class User:
    def __init__(self, qtbot):
        self.qtbot, self.window = qtbot, None
        self.asked = []
        self._answers = []
        self._watch = QTimer(interval=20, timeout=self._answer)
        self._watch.start()

    def start(self, session=None, **where):
        self._put_away()
        self.window = Window()
        self.window.choose_look("light")
        self.window.resize(1280, 720)
        if session:
            self.window.explore(
                session, session.state(**where) if where else opening_state(session)
            )
        else:
            self.window.show_start()
        self.window.show()
        self.qtbot.waitUntil(self.window.windowHandle().isExposed)
        self.rest()
        return self.window.page

    def quit(self):
        self._watch.stop()
        self._put_away()

    def _put_away(self):
        if self.window:
            self.window.release()
            self.window.hide()
            self.window.deleteLater()

    @property
    def state(self):
        return self.window.explorer.document.state

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def rest(self):
        """Wait until every change has settled, is recorded, and is on screen in full."""
        QApplication.processEvents()
        if explorer := self.window.explorer:
            document = explorer.document
            self.until(
                lambda: (
                    explorer.finished
                    and not document.writer.busy
                    and (document.held or not document.unsettled)
                )
            )
            explorer.picture.repaint()

    def pixels(self, widget=None):
        widget = widget or self.window.explorer.picture
        corner = widget.mapTo(self.window, QPoint())
        return rgb(self.window.grab(widget.rect().translated(corner)).toImage())

    def place(self, x, y, panel=0):
        """The pixel of the picture at which a panel shows (x, y)."""
        plot = self.window.explorer.picture.shown.sheet.plots[panel]
        across = (x - plot.x[0]) / (plot.x[1] - plot.x[0])
        down = (plot.y[1] - y) / (plot.y[1] - plot.y[0])
        box = plot.box
        return QPoint(int(box.left + across * box.width), int(box.top + down * box.height))

    def colour(self, x, y, panel=0):
        """The usual colour round a place, whatever spot or line crosses it."""
        at = self.place(x, y, panel)
        patch = self.pixels()[at.y() - 8 : at.y() + 9, at.x() - 8 : at.x() + 9]
        return np.median(patch.reshape(-1, 3), axis=0)

    def press(self, widget, at=None, button=LEFT):
        handle, place = self._aim(widget, at)
        QTest.mousePress(handle, button, PLAIN, place)

    def move(self, widget, at):
        QTest.mouseMove(*self._aim(widget, at))

    def release(self, widget, at=None, button=LEFT):
        handle, place = self._aim(widget, at)
        QTest.mouseRelease(handle, button, PLAIN, place)

    def click(self, widget, at=None):
        self.press(widget, at)
        self.release(widget, at)
        self.rest()

    def drag(self, widget, start, end, button=LEFT):
        self.press(widget, start, button)
        for share in (0.3, 0.6, 1):
            self.move(widget, start + (end - start) * share)
        self.release(widget, end, button)
        self.rest()

    def drag_item(self, items, start, end):
        """Drag an item of a list to the far side of another. Qt runs a drag in its own loop."""
        view, goal = items.viewport(), items.visualItemRect(items.item(end))
        first = items.visualItemRect(items.item(start)).center()
        last = QPoint(first.x(), goal.bottom() - 2 if end > start else goal.top() + 2)
        places = [first + (last - first) * share for share in (0.3, 0.5, 0.7, 0.9, 1, 1)]

        def go_on(number):
            if number == len(places):
                self.release(view, last)
                done.append(True)
                return
            QTimer.singleShot(30, lambda: go_on(number + 1))
            QCursor.setPos(view.mapToGlobal(places[number]))
            self.move(view, places[number])

        done = []
        self.press(view, first)
        go_on(0)
        self.until(lambda: done)

    def slide(self, slider, value):
        start, end = (QPoint(round(slider.pixel(v)), 9) for v in (slider.value, value))
        self.drag(slider, start, end)

    def wheel(self, widget, at, notches):
        place, turn, button = QPointF(at), QPoint(0, 120 * notches), Qt.MouseButton.NoButton
        phase = Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            widget, QWheelEvent(place, place, QPoint(), turn, button, PLAIN, phase, False)
        )
        self.rest()

    def keys(self, *shortcuts):
        for shortcut in shortcuts:
            QApplication.setActiveWindow(self.window)
            QTest.keySequence(self.window.windowHandle(), QKeySequence(shortcut))
        self.rest()

    def type(self, box, text):
        self.click(box)
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        self.rest()

    def tab(self, tabs, text):
        bar = tabs.tabBar() if hasattr(tabs, "tabBar") else tabs
        number = [bar.tabText(i) for i in range(bar.count())].index(text)
        self.click(bar, bar.tabRect(number).center())

    def card(self, cards, number):
        cards.scrollToItem(cards.item(number))
        self.click(cards.viewport(), cards.visualItemRect(cards.item(number)).center())

    def choose(self, choice, text):
        """Open a drop-down list and pick from it."""
        QTest.keyClick(choice, Qt.Key.Key_Space)
        view = choice.view()
        QTest.keyClick(view, Qt.Key.Key_Home)
        texts = [choice.itemText(i).removesuffix(" (no data)") for i in range(choice.count())]
        for _ in range(texts.index(text)):
            QTest.keyClick(view, Qt.Key.Key_Down)
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.rest()

    def pick(self, text):
        """Click an entry of the menu that is open."""
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.iconText() == text)
        menu.setActiveAction(action)
        QTest.keyClick(menu, Qt.Key.Key_Return)

    def will_answer(self, *answers):
        """For the next dialogs: the text of a button, or a path for a file dialog."""
        self._answers += answers

    def _answer(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None:
            return
        wanted = self._answers[0] if self._answers else None
        buttons = {b.text(): b for b in dialog.findChildren(QAbstractButton)}
        if isinstance(dialog, QFileDialog):
            name = dialog.findChild(QLineEdit, "fileNameEdit")
            name.setText(str(self._answers.pop(0)) if self._answers else "")
            QTest.keyClick(name, Qt.Key.Key_Return)
            if dialog.isVisible():
                dialog.close()
                raise AssertionError(f"The file dialog did not take {wanted}")
        elif wanted in buttons or isinstance(dialog, QMessageBox):
            self.asked.append(dialog.text() if isinstance(dialog, QMessageBox) else "")
            if wanted in buttons:
                QTest.mouseClick(buttons[self._answers.pop(0)], LEFT)
            else:
                dialog.close()
                raise AssertionError(f"An unexpected message: {self.asked[-1]}")

    def _aim(self, widget, at):
        assert widget.isVisible()
        window = widget.window()
        QApplication.setActiveWindow(window)
        return window.windowHandle(), widget.mapTo(
            window, widget.rect().center() if at is None else at
        )
