"""From the start screen to a session."""

import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from qtpy.QtCore import QMimeData, QPoint, Qt, QTimer, QUrl
from qtpy.QtGui import QDragEnterEvent, QDropEvent
from qtpy.QtWidgets import QApplication, QListWidget, QToolButton
from sklearn.linear_model import LinearRegression

import transect
from transect.tasks import checkpoint
from transect.viewer.start.preview import Preview


def drop(user, path):
    data, before = QMimeData(), user.window.page
    data.setUrls([QUrl.fromLocalFile(str(path))])
    how = QPoint(600, 300), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(*how))
    QApplication.sendEvent(user.window, QDropEvent(*how))
    user.until(lambda: user.window.page is not before or user.asked)
    user.rest()
    return user.window.page


def set_cell(user, name, section, choice):
    columns = user.window.page.columns
    (item,) = (i for i in columns.findItems(name, Qt.MatchFlag.MatchExactly) if i.column() == 0)
    user.press(
        columns.viewport(), columns.visualItemRect(columns.item(item.row(), section)).center()
    )
    user.release(columns.viewport(), QPoint(5, 5))
    user.pick(choice)
    user.rest()


def test_a_dropped_table_is_explored_as_chosen_in_the_preview(user, plant, tmp_path):
    rows = plant.assign(grade=np.tile([1, 2, 3], 200)[: len(plant)], junk=np.cos(plant.index))
    rows.to_csv(tmp_path / "plant.csv", index=False)
    user.start()
    preview = drop(user, tmp_path / "plant.csv")
    set_cell(user, "y", 1, "Target")
    set_cell(user, "junk", 1, "Not used")
    set_cell(user, "grade", 2, "Category")
    user.choose(preview.model.names, "gmdh")
    user.type(preview.model.fitting.fields["members"], "4")
    user.click(preview.explore)
    session = user.window.explorer.document.session
    assert [column.name for column in session.inputs] == ["a", "b", "c", "mix", "grade"]
    assert session.table.column("grade").levels == ("1", "2", "3")
    assert (session.analysis("y").model.name, session.fitted().ensemble.size) == ("gmdh", 4)
    user.will_answer("Don't save")
    user.keys("Ctrl+N")
    assert user.window.page.recent.item(0).text() == "plant.csv"


@pytest.mark.parametrize("answer", ["Use this order", "Cancel"])
def test_levels_are_put_in_order_in_a_dialog(user, plant, tmp_path, answer):
    plant.assign(mix=np.resize(["cold", "hot", "mild"], len(plant))).to_csv(
        tmp_path / "plant.csv", index=False
    )
    user.start()
    preview = drop(user, tmp_path / "plant.csv")
    before = preview.table.column("mix")

    def arrange():
        dialog = QApplication.activeModalWidget()
        levels, (up, down) = dialog.findChild(QListWidget), dialog.findChildren(QToolButton)
        try:
            assert levels.item(0).text() == "cold"
            user.click(up)
            user.click(down)
            user.card(levels, 2)
            user.click(up)
        finally:
            user.will_answer(answer)

    columns = preview.columns
    user.click(columns.viewport(), columns.visualItemRect(columns.item(3, 2)).center())
    QTimer.singleShot(0, arrange)
    user.pick("Ordered category")
    after = preview.table.column("mix")
    if answer == "Cancel":
        assert after == before
    else:
        assert (after.kind, after.levels) == ("ordinal", ("hot", "mild", "cold"))
        assert preview.table.values[:3, 3].tolist() == [2, 0, 1]


def test_two_targets_share_locks_and_the_choices_can_be_revised(user, plant, tmp_path):
    plant.assign(z=10 * plant.c).to_csv(tmp_path / "plant.csv", index=False)
    user.start()
    preview = drop(user, tmp_path / "plant.csv")
    set_cell(user, "y", 1, "Target")
    user.choose(preview.model.names, "gmdh")
    user.type(preview.model.fitting.fields["members"], "3")
    user.click(preview.explore)
    explorer = user.window.explorer
    inputs = explorer.controls.inputs
    user.type(inputs.controls["c"].box, "0.4")
    name, value = inputs.readout.others[0].text().split(",")[0].split(": ")
    assert (name, float(value)) == ("z", pytest.approx(4, abs=0.1))
    user.click(inputs.controls["c"].lock)
    user.choose(explorer.header.target, "z")
    assert explorer.controls.inputs.controls["c"].lock.isChecked()

    user.will_answer("Don't save")
    user.keys("Ctrl+Shift+M")
    assert preview.isVisible()
    assert preview.columns.named("Target") == ["y", "z"]
    set_cell(user, "z", 1, "Not used")
    user.click(preview.explore)
    session = user.window.explorer.document.session
    assert (list(session.targets), session.fitted().ensemble.size) == (["y"], 3)


def test_an_example_opens_and_classes_get_a_slice(user):
    user.card(user.start().examples, 1)
    user.click(user.window.page.explore)
    user.keys("Ctrl+2")
    explorer = user.window.explorer
    assert explorer.controls.inputs.readout.value.text() in ("setosa", "versicolor", "virginica")
    assert np.ptp(user.pixels(), axis=2).max() > 100


def test_ambiguous_dates_are_settled_with_a_button(user, tmp_path):
    lines = [f"{1 + i % 12:02}/{1 + i * 5 % 11:02}/2024,{i * 7 % 13}" for i in range(40)]
    (tmp_path / "log.csv").write_text("\n".join(["day,y", "03/04/2024,1", *lines]))
    user.start()
    preview = drop(user, tmp_path / "log.csv")
    assert not preview.explore.isEnabled()
    assert "--" not in preview.problem.text.text()
    user.click(preview.problem.offers["Day first"])
    assert preview.table.values[0, 0] == pd.Timestamp("2024-04-03").timestamp()
    assert preview.explore.isEnabled()


def test_a_word_among_numbers_is_settled_with_a_button(user, plant, tmp_path):
    rows = plant.astype({"a": object})
    rows.loc[::4, "a"] = "broken"
    rows.to_csv(tmp_path / "mixed.csv", index=False)
    user.start()
    preview = drop(user, tmp_path / "mixed.csv")
    user.click(preview.problem.offers["Number"])
    assert np.isnan(preview.table.values[::4, 0]).all()


def test_a_workbooks_sheets_are_offered(user, plant, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        plant.head(40).to_excel(book, sheet_name="first", index=False)
        plant.head(60).to_excel(book, sheet_name="second", index=False)
    user.start()
    preview = drop(user, tmp_path / "book.xlsx")
    user.tab(preview.sides, "Reading")
    user.choose(preview.reading.fields["sheet"], "second")
    assert len(preview.table.values) == 60


def test_a_dominant_set_is_found_picked_and_explored(user, tmp_path):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(rng.normal(size=(200, 20))).add_prefix("c")
    rows["sum"] = rows.c3 + rows.c11 + 0.1 * rng.normal(size=200)
    rows.to_csv(tmp_path / "wide.csv", index=False)
    user.start()
    preview = drop(user, tmp_path / "wide.csv")
    user.will_answer("Only the target", "Explore this set")
    user.click(preview.dominant)
    assert user.window.explorer.document.session.table.names == ["c3", "c11", "sum"]


def test_cancel_stops_the_work_and_keeps_the_preview(user):
    user.card(user.start().examples, 0)
    stopped = threading.Event()

    def fit(progress):
        try:
            while not stopped.wait(0.01):
                checkpoint()
        finally:
            stopped.set()

    user.will_answer("Cancel")
    assert not user.window.obtain("Fitting", fit)
    assert stopped.wait(30)
    assert isinstance(user.window.page, Preview)


@pytest.mark.parametrize("whole", [True, False])
def test_a_dropped_session_opens_or_is_refused_in_words(user, saved, tmp_path, whole):
    (tmp_path / "x.h5").write_bytes(saved.read_bytes()[: None if whole else 2000])
    user.start()
    user.will_answer("OK")
    drop(user, tmp_path / "x.h5")
    assert (user.window.explorer is not None) == whole
    assert whole or "x.h5" in user.asked[0]


def test_a_pickled_model_opens_only_once_trusted(user, plant, tmp_path):
    plant.drop(columns="mix").to_csv(tmp_path / "plant.csv", index=False)
    model = LinearRegression().fit(plant[["b", "a"]], plant.y)
    (tmp_path / "line.pkl").write_bytes(pickle.dumps(model))
    user.start()
    preview = drop(user, tmp_path / "plant.csv")
    user.will_answer(tmp_path / "line.pkl", "No", tmp_path / "line.pkl", "Yes, open it")
    user.choose(preview.model.names, "My own model…")
    assert preview.model.names.currentText() == "game"
    user.choose(preview.model.names, "My own model…")
    user.click(preview.explore)
    predicted = user.window.explorer.document.session.predict(plant).prediction
    assert predicted.to_numpy() == pytest.approx(model.predict(plant[["b", "a"]]))


def test_a_model_that_the_session_lacks_can_be_attached(user, plant, tmp_path):
    model = LinearRegression().fit(plant[["a", "b"]], plant.y)
    (tmp_path / "line.pkl").write_bytes(pickle.dumps(model))
    rows = plant[["a", "b", "y"]]
    with pytest.warns(UserWarning, match="but not the model"):
        transect.explore(rows, model=[lambda t: model.predict(t)], jobs=1).save(tmp_path / "own.h5")
    assert user.start(transect.load(tmp_path / "own.h5")).controls is None
    user.will_answer(tmp_path / "line.pkl", "Yes, open it")
    user.click(user.window.notice.offers["Attach the model…"])
    assert user.window.explorer.controls.isVisible()
