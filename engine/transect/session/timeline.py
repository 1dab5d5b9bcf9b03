"""What the author saw, step by step."""

from collections.abc import Callable, Iterable, Sequence
from typing import overload

from transect.errors import TransectError
from transect.records import Record
from transect.scene.frame import Frame
from transect.scene.state import ViewState
from transect.table.columns import Column


class Step(Record):
    """A view state, and the frame that it gave. The frame replays with no model and no plugin."""

    state: ViewState
    frame: Frame
    caption: str = ""
    search: int = 0
    """The number of the search that was current."""


class Timeline(Sequence[Step]):
    """The steps of a session, counted from 0."""

    def __init__(self, steps: Iterable[Step], changed: Callable[[], None]) -> None:
        self._steps = list(steps)
        self._changed = changed

    def __len__(self) -> int:
        return len(self._steps)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        return self._steps[index]

    def add(self, step: Step, position: int | None = None) -> None:
        """Put a step at the end, or at a position."""
        self._steps.insert(len(self) if position is None else position, step)
        self._changed()

    def delete(self, index: int) -> Step:
        """Remove a step, and return it."""
        step = self._steps.pop(self._checked(index))
        self._changed()
        return step

    def move(self, index: int, position: int) -> None:
        """Make a step the one at `position`."""
        position = self._checked(position)
        self.add(self.delete(index), position)

    def caption(self, index: int, text: str) -> None:
        """Set the words shown with a step."""
        self._steps[index] = self._steps[self._checked(index)].replace(caption=text)
        self._changed()

    def _checked(self, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise TransectError(f"There is no step {index}: the timeline has {len(self)}, from 0.")
        return index % len(self)


def between(a: ViewState, b: ViewState, t: float, inputs: Sequence[Column]) -> ViewState:
    """The state at a share t of the way from a to b, easing in and out.

    It shows b's view while the inputs slide from a's values. A category jumps half-way.
    """
    if t >= 1:
        return b
    eased = t * t * (3 - 2 * t)
    at = {}
    for column in inputs:
        start, end = a.at[column.name], b.at[column.name]
        if column.kind in ("nominal", "binary"):
            at[column.name] = start if eased < 0.5 else end
        else:
            value = start + (end - start) * eased
            at[column.name] = float(round(value)) if column.discrete else value
    return b.replace(at=at, finding=None)
