"""A control for each input, in the table's units, under the prediction at their setting."""

import functools
from collections.abc import Callable

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QLineEdit, QWidget

from transect.errors import TransectError
from transect.records import Array
from transect.scene import moves, tours
from transect.table.columns import Column
from transect.viewer.background import Lane, explained
from transect.viewer.controls.basics import STRETCH, Choice, Scroller, button, column, row, tool
from transect.viewer.controls.slider import Slider
from transect.viewer.controls.words import Name, Paragraph, set_role, tip
from transect.viewer.explorer.document import Document
from transect.viewer.explorer.readout import Readout
from transect.viewer.look.theme import icon

_FILTER_FROM = 13
_MOST_SHOWN = 64
_LONG_NAME = 22


class InputControl(QWidget):
    """A slider and a box for a number, or a list for a category, with a lock."""

    moved = Signal(float)
    chosen = Signal(float)
    refused = Signal(str)

    def __init__(self, described: Column, long_names: bool) -> None:
        """With `long_names`, the name has its line to itself."""
        super().__init__()
        self.column = described
        self._value: float | None = None
        self.name = Name(described.label)
        self.lock = tool("unlocked", "Keep this input as it is when finding the highest or lowest")
        self.lock.setCheckable(True)
        self.lock.setStyleSheet("padding: 1px")
        self.lock.toggled.connect(
            lambda on: self.lock.setIcon(icon("locked" if on else "unlocked"))
        )
        if described.levels:
            self.levels = Choice((name, place) for place, name in enumerate(described.levels))
            self.levels.setAccessibleName(described.name)
            self.levels.chosen.connect(lambda place: self.chosen.emit(float(place)))
            top = row(self.name, self.lock, margin=(8, 0, 0, 0), grow=self.name)
            self.setLayout(column(top, row(self.levels, margin=(8, 0, 2, 4)), gap=0))
            return
        self.box = QLineEdit()
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        # A small value in a wide span gets more digits than the ends do.
        shown = (described.low, described.high, described.typical, described.typical / 3)
        self.box.setFixedWidth(
            min(max(66, 8 * max(len(described.format(v)) for v in shown) + 18), 150)
        )
        self.box.editingFinished.connect(self._typed)
        self.slider = Slider(described.low, described.high, described.discrete)
        self.slider.moved.connect(self._slid)
        self.slider.setToolTip(
            tip(
                f"{described.format(described.low)} to {described.format(described.high)}. "
                "The track is coloured where data lies near, with the other inputs as they are."
            )
        )
        for widget in (self.box, self.slider):
            widget.setAccessibleName(described.name)
        upper, lower = ((), (self.box,)) if long_names else ((self.box,), ())
        top = row(self.name, *upper, self.lock, gap=4, margin=(8, 0, 0, 0), grow=self.name)
        self.setLayout(column(top, row(self.slider, *lower, gap=2), gap=0))

    def set_value(self, value: float) -> None:
        if value != self._value:
            self._value = value
            if self.column.levels:
                self.levels.set_value(round(value))
            else:
                self.slider.set_value(value)
                self.box.setText(self.column.format(value))

    def show_data(self, near: Array) -> None:
        if not self.column.levels:
            self.slider.light(near)
            return
        for place, name in enumerate(self.column.levels):
            self.levels.setItemText(place, name if near[place] else f"{name} (no data)")

    def _slid(self, value: float) -> None:
        # Rounded as it is shown, so that typing the same figure gives the same picture.
        self.moved.emit(self.column.parse(self.column.format(value)))

    def _typed(self) -> None:
        if not self.box.isModified():
            return
        text, value = self.box.text(), self._value
        self._value = None
        self.set_value(value or 0.0)
        try:
            self.chosen.emit(moves.value_for(self.column, text))
        except TransectError as error:
            self.refused.emit(str(error))


class Inputs(QWidget):
    """The controls for one target's inputs. Of very many, it shows those that a filter picks."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._fitted = document, document.fitted
        self._target = document.state.target
        self._tracks, self._mover = Lane(), Lane()
        self.controls: dict[str, InputControl] = {}
        self._shown: list[int] = []
        self._long_names = any(len(c.label) > _LONG_NAME for c in self._fitted.inputs)
        others = [t for t in document.session.targets if t in document.modelled - {self._target}]
        self.readout = Readout(self._fitted, [document.session.fitted(t) for t in others])
        self.filter = QLineEdit()
        self.filter.setPlaceholderText(f"Find among {len(self._fitted.inputs)} inputs")
        self.filter.setClearButtonEnabled(True)
        self.filter.textChanged.connect(self._list)
        self._more = Paragraph(role="muted")
        self._rows = column(gap=4)
        self.scroller = Scroller(column(self._rows, self._more, STRETCH, margin=(4, 0, 8, 0)))
        classes = self._fitted.classes
        self.output = Choice((f"Aim at the chance of {c}", i) for i, c in enumerate(classes))
        if len(classes) == 2:
            self.output.set_value(1)  # the class that the findings speak of
        self.output.setToolTip("The class whose chance Highest and Lowest look for")
        on_data = "prediction that is still on the data. Locked inputs stay as they are."
        self.nearest = button("Nearest row", self.to_nearest, "Move to the nearest real row")
        self.highest = button("Highest", lambda: self.to_extreme(True), f"The highest {on_data}")
        self.lowest = button("Lowest", lambda: self.to_extreme(False), f"The lowest {on_data}")
        top = column(self.readout, self.filter, gap=8, margin=(10, 10, 10, 2))
        foot = column(
            self.output, row(self.nearest, self.highest, self.lowest), margin=(10, 2, 10, 8)
        )
        self.setLayout(column(top, self.scroller, foot))
        self.filter.setVisible(len(self._fitted.inputs) >= _FILTER_FROM)
        self.output.setVisible(bool(self._fitted.classes))
        self._list()

    @property
    def busy(self) -> bool:
        return self._tracks.busy or self._mover.busy or self.readout.lane.busy

    def follow(self) -> None:
        """Show the document's setting."""
        state = self._document.state
        axes = (state.x, state.y) if state.view == "slice" else ()
        for name, control in self.controls.items():
            control.set_value(state.at[name])
            control.lock.setChecked(name in self._document.locked)
            set_role(control.name, "strong" if name in axes else "")
        self.readout.predict(state)

    def light_tracks(self) -> None:
        """Colour each track where data lies at the present setting."""

        def show(near: dict[int, Array]) -> None:
            for number, parts in near.items():
                self.controls[self._fitted.inputs[number].name].show_data(parts)

        at = moves.setting(self._fitted, self._document.state)
        self._tracks.submit(
            functools.partial(moves.data_along, self._fitted, at, self._shown), show
        )

    def to_nearest(self) -> None:
        self._go(functools.partial(moves.nearest_row, self._fitted))

    def to_extreme(self, highest: bool) -> None:
        names = self._document.locked
        locked = [number for number, c in enumerate(self._fitted.inputs) if c.name in names]
        find = functools.partial(moves.extreme, self._fitted, output=self.output.value() or 0)
        self._go(functools.partial(find, highest=highest, locked=locked))

    def stop(self) -> None:
        for lane in (self._tracks, self._mover, self.readout.lane):
            lane.abandon()

    def _go(self, find: Callable[[Array], moves.Move]) -> None:
        document, start = self._document, self._document.state.at

        def arrive(move: moves.Move) -> None:
            # If the user has moved on meanwhile, their move stands.
            if document.state.at == start and document.state.target == self._target:
                state = moves.moved(self._fitted, tours.slicing(document.state), move.at)
                document.commit(state.replace(zoom={}), move.text)

        document.touched.emit()
        document.captioned.emit("Looking…")
        at = moves.setting(self._fitted, document.state)
        self._mover.abandon()
        self._mover.submit(lambda: find(at), arrive, self._failed)

    def _failed(self, error: BaseException) -> None:
        self._document.captioned.emit("")
        self._document.noticed.emit(explained(error))

    def _list(self) -> None:
        inputs, wanted = self._fitted.inputs, self.filter.text().casefold()
        order = list(range(len(inputs)))
        if len(inputs) >= _FILTER_FROM:
            order = list(dict.fromkeys([s.input for s in self._document.search.ranking] + order))
        found = [number for number in order if wanted in inputs[number].name.casefold()]
        self._shown = found[:_MOST_SHOWN]
        for control in self.controls.values():
            control.hide()
        for place, number in enumerate(self._shown):
            control = self.controls.get(inputs[number].name) or self._make(inputs[number])
            self._rows.removeWidget(control)
            self._rows.insertWidget(place, control)
            control.show()
        more = len(found) - len(self._shown)
        self._more.setText(f"  {more} more. Find them by name." if found else "  No such input.")
        self._more.setVisible(bool(more or not found))
        self.follow()
        self.light_tracks()

    def _make(self, described: Column) -> InputControl:
        document, control = self._document, InputControl(described, self._long_names)

        def change(apply: Callable[..., None], value: float) -> None:
            apply(document.state.replace(at=document.state.at | {described.name: value}))

        def lock(on: bool) -> None:
            (document.locked.add if on else document.locked.discard)(described.name)

        control.lock.toggled.connect(lock)
        control.moved.connect(functools.partial(change, document.move))
        control.chosen.connect(functools.partial(change, document.commit))
        control.refused.connect(document.noticed)
        if not described.levels:
            control.slider.held.connect(document.grip)
        self.controls[described.name] = control
        return control
