"""Long work that the user waits for, with progress and Cancel."""

from collections.abc import Callable
from typing import Any, TypeVar

from qtpy.QtCore import QEventLoop, Qt
from qtpy.QtWidgets import QDialog, QProgressBar, QWidget

from transect.errors import Cancelled
from transect.progress import Progress
from transect.viewer.background import Lane, Report, explained, timer
from transect.viewer.controls.basics import STRETCH, button, column, row
from transect.viewer.controls.words import Name, Paragraph, ask

T = TypeVar("T")
_QUIET_MILLISECONDS = 300


class Waiting(QDialog):
    """Shows how far some work has come."""

    def __init__(self, parent: QWidget, title: str, report: Report) -> None:
        super().__init__(parent)
        self.setWindowTitle("Transect")
        self.setWindowFlag(Qt.WindowType.WindowContextHelpButtonHint, False)
        self.setFixedWidth(440)
        self._report = report
        self._stage, self._remark = Name(role="muted"), Paragraph(role="muted")
        self._remark.setMinimumHeight(48)
        self._remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self.cancel = button("Cancel", self.reject)
        parts = Name(title, "strong"), self._bar, self._stage, self._remark
        self.setLayout(column(*parts, row(STRETCH, self.cancel), gap=10, margin=20))
        timer(self, 80, self._refresh, once=False).start()
        self._refresh()

    def _refresh(self) -> None:
        report = self._report
        self._bar.setRange(0, report.total)
        self._bar.setValue(report.steps)
        self._stage.setText(report.label)
        self._remark.setText(report.remark)


def outcome_of(
    parent: QWidget, title: str, work: Callable[[Progress], T], lane: Lane | None = None
) -> T:
    """What `work` returns or raises, after whatever is in `lane`. The window keeps painting.

    Cancel raises Cancelled at once, and the work stops at its next checkpoint.
    """
    own, report = Lane(), Report()
    dialog, quiet = Waiting(parent, title, report), QEventLoop()
    ended: list[tuple[Any, BaseException | None]] = []

    def end(result: Any, error: BaseException | None) -> None:
        if not report.cancelled.is_set():
            ended.append((result, error))
            quiet.quit()
            dialog.accept()

    def run() -> T:
        if report.cancelled.is_set():
            raise Cancelled
        return work(report)

    (lane or own).submit(run, lambda result: end(result, None), lambda error: end(None, error))
    timer(dialog, _QUIET_MILLISECONDS, quiet.quit).start()
    quiet.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if not ended:
        dialog.exec()
    dialog.deleteLater()
    if not ended:
        report.cancelled.set()
        own.abandon()
        raise Cancelled
    result, error = ended[0]
    if error is not None:
        raise error if isinstance(error, Exception) else RuntimeError(repr(error))
    return result


def wait_for(
    parent: QWidget, title: str, work: Callable[[Progress], T], lane: Lane | None = None
) -> T | None:
    """As `outcome_of`, but an error is shown to the user. None where it failed or was cancelled."""
    try:
        return outcome_of(parent, title, work, lane)
    except Cancelled:
        return None
    except Exception as error:
        ask(parent, explained(error))
        return None
