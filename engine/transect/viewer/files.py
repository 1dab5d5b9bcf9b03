"""Saving a session, and exporting its view, its report and its movie."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QApplication, QFileDialog, QWidget

from transect.errors import TransectError
from transect.progress import Progress
from transect.table.reading import SUFFIXES
from transect.viewer import preferences
from transect.viewer.controls.basics import finish_typing
from transect.viewer.controls.words import ask
from transect.viewer.explorer.document import Document
from transect.viewer.explorer.page import Explorer
from transect.viewer.waiting import wait_for

SESSION_SUFFIXES = (".h5", ".hdf5")
_OTHER_SPELLINGS = ("hdf5", "htm")


def choose_to_open(parent: QWidget) -> Path | None:
    """Ask for a table or a session."""
    patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, *SESSION_SUFFIXES))
    kinds = f"Tables and sessions ({patterns});;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Open a table or a session", _folder(), kinds)
    return Path(name) if name else None


def choose_model(parent: QWidget) -> dict[str, Any] | None:
    """Ask for the user's own model, and for their trust where opening it would run its code."""
    kinds = "Models (*.onnx *.skops *.joblib *.pkl *.pickle);;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Open a model", _folder(), kinds)
    if not name:
        return None
    path = Path(name)
    runs_code = path.suffix.lower() not in (".onnx", ".skops")
    warning = (
        f"Opening {path.name} can run any code that is in it. Do you trust where it came from?"
    )
    if runs_code and ask(parent, warning, "No", "Yes, open it", "Cancel") != "Yes, open it":
        return None
    return {"model": path, "trust": runs_code}


def choose_to_write(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """Ask where to write. `kinds` describes each suffix, and the dialog asks before replacing."""
    filters = {f"{words} (*.{suffix})": suffix for suffix, words in kinds.items()}
    dialog = QFileDialog(parent, title, _folder(), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    plain = "".join(letter if letter.isalnum() or letter in " -_" else "_" for letter in stem)
    dialog.selectFile(f"{plain}.{next(iter(kinds))}")
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    usual = dialog.defaultSuffix()
    dialog.deleteLater()
    if chosen is None or chosen.suffix[1:].lower() in (*kinds, *_OTHER_SPELLINGS):
        return chosen
    # The dialog takes the end of "mix 1.2" for a suffix, and adds none.
    chosen = chosen.with_name(f"{chosen.name}.{usual}")
    question = f"{chosen.name} already exists. Replace it?"
    if chosen.exists() and ask(parent, question, "Replace", "Cancel") != "Replace":
        return None
    return chosen


def save(parent: QWidget, document: Document, choose: bool = False) -> bool:
    """Save the session, asking where if need be. False where it was not saved."""
    session, path = document.session, document.session.path
    if path and not choose:
        try:
            session.files.check_replaceable(path, force=False)
        except TransectError:
            question = f"{path.name} holds other work than this window opened or saved. Replace it?"
            answer = ask(parent, question, "Save as…", "Replace", "Cancel")
            if answer == "Cancel":
                return False
            choose = answer != "Replace"
    if choose or path is None:
        stem = path.stem if path else session.table.name
        path = choose_to_write(parent, "Save the session", stem, {"h5": "Transect session"})
    if path is None or not _write(parent, document, path, lambda _: session.save(path, force=True)):
        return False
    preferences.remember_file(path)
    document.edited.emit()
    if session.unstored:
        ask(
            parent,
            f"{path.name} has the findings and the steps, but your model cannot be stored safely. "
            "Keep the model's file, and attach it when you open the session again.",
        )
    return True


def may_leave(parent: QWidget, document: Document) -> bool:
    """Whether the session may be closed, after offering to save what is unsaved."""
    finish_typing(parent)
    if not document.unsaved:
        return True
    session = document.session
    name = session.path.name if session.path else session.table.name
    question = f"Save the work on {name}? Without saving, it is lost."
    answer = ask(parent, question, "Save", "Don't save", "Cancel")
    return save(parent, document) if answer == "Save" else answer == "Don't save"


def export_view(explorer: Explorer) -> None:
    """Write the view as it is on screen, on white, as fits a page."""
    document, size = explorer.document, explorer.picture.size()
    state, stored = document.state, document.stored
    kinds = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}
    stem = f"{document.session.table.name}-{state.view}"

    def work(path: Path) -> None:
        from transect.export.figures import save_figure

        frame = stored or document.session.frame(state)
        save_figure(frame, path, width=size.width(), height=size.height())

    if path := choose_to_write(explorer, "Export the view", stem, kinds):
        _write(explorer, document, path, lambda _: work(path))


def copy_view(explorer: Explorer) -> None:
    QApplication.clipboard().setImage(explorer.picture.grab().toImage())


def export_report(explorer: Explorer) -> None:
    session = explorer.document.session
    if path := choose_to_write(
        explorer, "Export the report", session.table.name, {"html": "Web page"}
    ):
        _write(explorer, explorer.document, path, lambda _: session.report(path))


def export_movie(explorer: Explorer) -> None:
    session, kinds = explorer.document.session, {"mp4": "MP4 video", "gif": "Animated GIF"}

    def work(path: Path, progress: Progress) -> None:
        from transect.export.movie import write_movie

        write_movie(session, path, progress=progress)

    if path := choose_to_write(explorer, "Export the timeline", session.table.name, kinds):
        _write(explorer, explorer.document, path, lambda progress: work(path, progress))


def _write(
    parent: QWidget, document: Document, path: Path, work: Callable[[Progress], None]
) -> bool:
    """Write a file once every change so far is recorded."""

    def written(progress: Progress) -> bool:
        work(progress)
        return True

    finish_typing(parent)
    document.touched.emit()
    document.settle()
    if not wait_for(parent, f"Writing {path.name}", written, document.writer):
        return False
    document.captioned.emit(f"Wrote {path}")
    return True


def _folder() -> str:
    return next((str(path.parent) for path in preferences.recent_files()), "")
