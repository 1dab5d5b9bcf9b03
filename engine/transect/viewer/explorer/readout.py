"""The prediction at the present setting, with its interval and whether data lies near."""

import numpy as np
from qtpy.QtWidgets import QFrame

from transect.records import Array
from transect.trust.fitted import Fitted
from transect.viewer.background import Lane
from transect.viewer.controls.basics import column, row
from transect.viewer.controls.words import Label, Name, set_role


class Readout(QFrame):
    def __init__(self, fitted: Fitted) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._fitted = fitted
        self._at: Array | None = None
        self.lane = Lane()
        self.value, self.detail = Name(" ", "figure"), Name(" ", "muted")
        self.support = Label()
        title = Name(f"Predicted {fitted.target.label}", "muted")
        figure = row(self.value, self.support, grow=self.value)
        self.setLayout(column(title, figure, self.detail, gap=1, margin=(10, 8, 10, 8)))

    def predict(self, at: Array) -> None:
        if self._at is None or not np.array_equal(at, self._at):
            self._at = at
            self.lane.submit(lambda: self._fitted.predict(at[None]), self._show, self._fail)

    def _show(self, answer: dict[str, Array]) -> None:
        target, mean = self._fitted.target, answer["mean"][0]
        low, high, near = (answer[key][0] for key in ("low", "high", "on_data"))
        if not np.isfinite(mean).all():
            self._fail()
            return
        if target.levels:
            first, second = np.argsort(-mean, kind="stable")[:2]
            value = target.levels[first]
            detail = f"Chance {mean[first]:.0%}, then {target.levels[second]} {mean[second]:.0%}"
        else:
            # The mean of a count need not be whole.
            written = target.replace(kind="number").format
            value, detail = written(mean[0]), "No interval is known"
            if np.isfinite(low + high):
                detail = f"90% interval {written(low)} to {written(high)}"
        self._set(value, detail, "● on the data" if near else "○ no data near", bool(near))

    def _fail(self, error: BaseException | None = None) -> None:
        self._set("–", "The model gives no answer here", "", False)

    def _set(self, value: str, detail: str, support: str, near: bool) -> None:
        self.value.setText(value)
        self.detail.setText(detail)
        self.support.setText(support)
        set_role(self.support, "good" if near else "warning")
