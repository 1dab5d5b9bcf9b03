import enum
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from pydantic import BaseModel, Field
from qtpy.QtCore import Qt
from qtpy.QtGui import QTextDocument
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QLabel, QLineEdit

import transect
from transect.viewer.controls.form import Form
from transect.viewer.controls.words import tip


class Shade(enum.Enum):
    PALE = "pale"
    DEEP = "deep"


class Options(BaseModel):
    tiny: float = Field(1e-9, gt=0)
    share: float = Field(0.5, gt=0, lt=1)
    count: int | None = None
    words: tuple[str, ...] = ("a",)
    pair: tuple[int, int] = (1, 2)
    name: str = "007"
    shade: Shade = Shade.PALE
    size: Literal[1, 2] = 1
    on: bool = False


@pytest.fixture
def form(qtbot):
    form = Form(Options)
    qtbot.addWidget(form)
    form.sent = []
    form.changed.connect(form.sent.append)
    return form


def enter(box, text):
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("tiny", "2.5e-12", 2.5e-12),
        ("count", "12", 12),
        ("words", "b, c", ["b", "c"]),
        ("pair", "[3, 4]", [3, 4]),
        ("name", "12", "12"),
    ],
)
def test_a_form_gives_what_was_typed(form, name, text, value):
    enter(form.fields[name], text)
    assert form.sent == [{name: value}]


def test_a_form_lists_enumerations_and_leaves_out_defaults(form):
    for name in ("shade", "size"):
        QTest.keyClick(form.fields[name], Qt.Key.Key_Down)
    QTest.keyClick(form.fields["on"], Qt.Key.Key_Space)
    QTest.keyClick(form.fields["size"], Qt.Key.Key_Up)
    assert form.sent[-1] == {"shade": "deep", "on": True}


@pytest.mark.parametrize("text", ["1", "-3", "half", "NaN"])
def test_a_form_refuses_a_bad_value_in_words(form, text):
    enter(form.fields["share"], text)
    assert form.sent == []
    assert form.problem.text().startswith("Share: ")


def test_a_tooltip_shows_markup_as_typed(qapp):
    document = QTextDocument()
    document.setHtml(tip("<b>a</b> & <img src=x>"))
    assert document.toPlainText() == "<b>a</b> & <img src=x>"


@pytest.mark.parametrize("count", [1, 60])
def test_long_and_odd_names_fit_a_small_screen_and_stay_text(user, count):
    names = [f"<b>R&D</b> reading of the {'very ' * 12}long sensor 水 {i}" for i in range(count)]
    rows = pd.DataFrame(np.random.default_rng(0).random((80, count)), columns=names)
    rows["<h1>y" * 20] = rows[names[0]]
    session = transect.explore(rows, model=[lambda table: table[names[0]]], along=names[:1], jobs=1)
    explorer = user.start(session)
    for number in range(1, 7):
        user.keys(f"Ctrl+{number}")
        assert (user.window.width(), user.window.height()) == (1280, 720)
        assert explorer.picture.width() > 700
        assert "could not" not in explorer.picture.shown.frame.message
    labels = [label for label in user.window.findChildren(QLabel) if label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    user.window.menus.along.aboutToShow.emit()
    assert user.window.menus.along.actions()[0].text() == names[0].replace("&", "&&")
    if count > 1:
        inputs = explorer.controls.inputs
        user.type(inputs.filter, " 59")
        assert [name for name, c in inputs.controls.items() if c.isVisible()] == names[-1:]
        assert (
            inputs.controls[names[-1]].findChild(QLineEdit).visibleRegion().boundingRect().width()
            > 60
        )
