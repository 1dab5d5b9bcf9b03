"""The predictions at the present setting, with their intervals and whether data lies near."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from qtpy.QtWidgets import QFrame

from transect.scene import ViewState, chance, moves
from transect.trust.fitted import Fitted
from transect.viewer.background import Lane
from transect.viewer.controls.basics import column, row
from transect.viewer.controls.words import Label, Name, set_role

_MOST_OTHERS = 3


class Answer(NamedTuple):
    value: str = "–"
    detail: str = "The model gives no answer here"
    brief: str = "no answer"
    near: bool | None = None


class Readout(QFrame):
    """The target on screen in full, and a line for each of the first few others."""

    def __init__(self, fitted: Fitted, others: Sequence[Fitted] = ()) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._fitted = [fitted, *others[:_MOST_OTHERS]]
        self._at: dict[str, float] | None = None
        self.lane = Lane()
        self.value, self.detail = Name(" ", "figure"), Name(" ", "muted")
        self.support = Label()
        self.others = [Name(" ") for _ in self._fitted[1:]]
        title = Name(f"Predicted {fitted.target.label}", "muted")
        figure = row(self.value, self.support, grow=self.value)
        below = [4, *self.others] if self.others else []
        self.setLayout(column(title, figure, self.detail, *below, gap=1, margin=(10, 8, 10, 8)))

    def predict(self, state: ViewState) -> None:
        if state.at != self._at:
            self._at = state.at
            self.lane.submit(
                lambda: [_answer(fitted, state) for fitted in self._fitted],
                self._show,
                lambda _: self._show([Answer()] * len(self._fitted)),
            )

    def _show(self, answers: list[Answer]) -> None:
        own = answers[0]
        self.value.setText(own.value)
        self.detail.setText(own.detail)
        self.support.setText({True: "● on the data", False: "○ no data near", None: ""}[own.near])
        set_role(self.support, "good" if own.near else "warning")
        for line, fitted, answer in zip(self.others, self._fitted[1:], answers[1:], strict=True):
            guess = ", no data near" if answer.near is False else ""
            line.setText(f"{fitted.target.name}: {answer.brief}{guess}")
            set_role(line, "" if answer.near else "warning")


def _answer(fitted: Fitted, state: ViewState) -> Answer:
    predicted = fitted.predict(moves.setting(fitted, state)[None])
    mean, low, high, near = (predicted[key][0] for key in ("mean", "low", "high", "on_data"))
    target = fitted.target
    if not np.isfinite(mean).all():
        return Answer()
    if target.levels:
        first, second = np.argsort(-mean, kind="stable")[:2]
        value, likely = target.levels[first], chance(mean[first])
        detail = f"Chance {likely}, then {target.levels[second]} {chance(mean[second])}"
        return Answer(value, detail, f"{value} ({likely})", bool(near))
    written = target.format
    value, detail = written(mean[0]), "No interval is known"
    if np.isfinite(low + high):
        detail = f"90% interval {written(low)} to {written(high)}"
    return Answer(value, detail, f"{value} {target.unit}".rstrip(), bool(near))
