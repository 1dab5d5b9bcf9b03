"""A table as it was read, with the choices that turn it into a session."""

import functools
import re
from pathlib import Path
from typing import Any

from qtpy.QtCore import QEvent, Signal
from qtpy.QtWidgets import QTabWidget, QWidget

from transect.errors import Cancelled, TransectError
from transect.examples import locate
from transect.selection import select
from transect.session.exploring import explore
from transect.table.columns import Table
from transect.table.reading import AmbiguousError, Reading, read_table
from transect.table.words import listed
from transect.viewer import preferences
from transect.viewer.background import explained
from transect.viewer.controls.basics import STRETCH, Scroller, button, column, framed, row
from transect.viewer.controls.form import Form, all_valid
from transect.viewer.controls.notice import Notice
from transect.viewer.controls.words import Label, Name, Paragraph, ask
from transect.viewer.remedies import KINDS, in_window
from transect.viewer.start.columns import GROUP, INPUT, ORDER, TARGET, UNUSED, Columns, Rows
from transect.viewer.start.dialogs import pick_set
from transect.viewer.start.model import ModelChoice
from transect.viewer.waiting import outcome_of, wait_for

_WORDS = {
    "decimal": [("Point: 1,234.5", "."), ("Comma: 1.234,5", ",")],
    "dates": [("Day first", "dmy"), ("Month first", "mdy"), ("Year first", "ymd")],
}
_MOST_OFFERS = 4


class Preview(QWidget):
    left = Signal()
    accepted = Signal(str, object)
    """What the wait is called, and a function from a Progress to the session."""

    def __init__(self, source: Path | str, sheets: list[str]) -> None:
        super().__init__()
        self._source = source
        self.name = source.name if isinstance(source, Path) else source.partition(":")[2]
        self.table: Table | None = None
        self._kinds: dict[str, Any] = {}
        self._size, self.summary = Label(role="muted"), Name()
        self.problem = Notice()
        self.columns, self.rows, self._notes = Columns(), Rows(), Scroller()
        self.columns.roles_changed.connect(self._summarise)
        self.columns.kinds_chosen.connect(self._set_kinds)
        self.tabs = QTabWidget()
        self.tabs.addTab(framed(column(self.columns, margin=(0, 10, 0, 0))), "Columns")
        self.tabs.addTab(framed(column(self.rows, margin=(0, 10, 0, 0))), "Rows")
        self.tabs.addTab(self._notes, "Notes")

        self._choices = _WORDS | {"sheet": [(name, name) for name in sheets]}
        automatic = {name: [("Automatic", None), *listed] for name, listed in self._choices.items()}
        self.reading = Form(Reading, skip=("kind",), choices=automatic)
        self.reading.changed.connect(lambda _: self.read())
        self.sides = QTabWidget()
        self.model = ModelChoice()
        self.sides.addTab(self.model, "Model")
        self.sides.addTab(Scroller(column(self.reading, STRETCH, margin=(0, 10, 4, 0))), "Reading")
        self.sides.setFixedWidth(300)

        hint = "Search for the columns that predict another, and explore one such set"
        self.dominant = button("Find dominant sets…", self._find_sets, hint)
        self.explore = button("Explore", self._explore, role="primary")
        title = Name(self.name, "figure")
        head = row(column(title, self._size, gap=0), margin=(20, 12, 20, 0))
        body = row(self.tabs, self.sides, gap=20, margin=(20, 0, 16, 12))
        parts = button("Back", self.left.emit), self.summary, self.dominant, self.explore
        foot = framed(row(*parts, gap=12, margin=(20, 10, 20, 10), grow=self.summary), "footer")
        self.setLayout(column(self.problem, head, body, foot, gap=0, grow=body))
        self._summarise()

    @property
    def _how(self) -> dict[str, Any]:
        """The reader's keywords."""
        return self.reading.values | ({"kind": self._kinds} if self._kinds else {})

    def read(self) -> None:
        """Read the file as the options stand. Where that fails, say so beside the options."""
        if error := self._try_reading():
            self.table = None
            self._size.setText("Not read yet")
            self._ask_about(error)
            self.sides.setCurrentIndex(1)
        self._summarise()

    def put_aside(self) -> None:
        """Keep the choices, and free the memory of the table until `read`."""
        self.table = None
        self.rows.empty()

    def _ask_about(self, error: Exception) -> None:
        """Offer the ways to settle an ambiguity as buttons, in place of its flags."""
        if not (isinstance(error, AmbiguousError) and error.choices):
            self.problem.say(explained(error))
            return
        words = {value: label for label, value in self._choices.get(error.option, ())}
        offers = {}
        for choice in error.choices[:_MOST_OFFERS]:
            if error.option == "kind":
                name, _, kind = choice.rpartition("=")
                offers[KINDS[kind]] = functools.partial(self._settle_kind, name, kind)
            else:
                settle = functools.partial(self.reading.edit, error.option, choice)
                offers[words.get(choice, choice)] = settle
        sentences = re.split(r"(?<=\.) (?=[A-Z])", str(error))
        self.problem.say(" ".join([s for s in sentences if " --" not in s] or sentences), offers)

    def _settle_kind(self, name: str, kind: str) -> None:
        self._kinds[name] = kind
        self.read()

    def _try_reading(self) -> Exception | None:
        source, how = self._source, Reading(**self._how)
        try:
            table = outcome_of(
                self, f"Reading {self.name}", lambda _: read_table(locate(source), how)
            )
        except Cancelled:
            return TransectError("Reading was cancelled.")
        except Exception as error:
            return error
        if isinstance(source, Path):
            preferences.remember_file(source)
        self.table = table
        self.problem.hide()
        self.columns.fill(table)
        self.rows.fill(table)
        notes = map(in_window, table.notes or ("The file was read as it stands.",))
        self._notes.fill(column(*map(Paragraph, notes), STRETCH, gap=8, margin=(0, 12, 0, 0)))
        self.tabs.setTabText(2, f"Notes ({len(table.notes)})" if table.notes else "Notes")
        self._size.setText(f"{len(table.values):,} rows and {len(table.columns):,} columns")
        return None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.table:
            self.columns.recolour()

    def _set_kinds(self, kinds: dict[str, Any]) -> None:
        before, self._kinds = self._kinds, self._kinds | kinds
        if error := self._try_reading():
            self._kinds = before
            self._ask_about(error)

    def _summarise(self) -> None:
        targets, inputs = self.columns.named(TARGET), self.columns.named(INPUT)
        ready = bool(self.table and targets and inputs)
        self.tabs.setEnabled(self.table is not None)
        self.dominant.setEnabled(self.table is not None)
        self.explore.setEnabled(ready)
        if ready:
            self.summary.setText(f"Predict {listed(targets, 4)} from {listed(inputs, 5)}")
        else:
            self.summary.setText("Choose at least one target and one input." if self.table else "")

    def _roles(self) -> dict[str, Any]:
        order = next(iter(self.columns.named(ORDER)), self.model.settings.order)
        group = next(iter(self.columns.named(GROUP)), None)
        return {"order": None if order == "auto" else order, "group": group}

    def _explore(self) -> None:
        if not all_valid(self):
            return
        # The user's own model may name its inputs itself.
        own = self.model.own
        job = functools.partial(
            explore,
            self._source,
            self.columns.named(TARGET),
            inputs=None if own else self.columns.named(INPUT),
            exclude=self.columns.named(UNUSED) if own else None,
            **self.model.keywords,
            **self._roles(),
            **self._how,
        )
        self.accepted.emit(f"Exploring {self.name}", lambda progress: job(progress=progress))

    def _find_sets(self) -> None:
        targets = self.columns.named(TARGET)
        scope = "Any column"
        if targets:
            question = f"Look for sets that predict {listed(targets, 4)}, or any column?"
            scope = ask(self, question, "Any column", "Only the target", "Cancel")
        if scope == "Cancel":
            return
        job = functools.partial(
            select,
            self._source,
            None if scope == "Any column" else targets,
            exclude=self.columns.named(UNUSED),
            seed=self.model.settings.seed,
            **self._roles(),
            **self._how,
        )
        selection = wait_for(self, "Finding dominant sets", lambda progress: job(progress=progress))
        if selection and not selection.sets:
            ask(self, in_window(selection.verdict))
        elif selection and (chosen := pick_set(self, selection)):
            used = self.columns.named(INPUT) + targets
            roles = dict.fromkeys(used, UNUSED) | dict.fromkeys(chosen.inputs, INPUT)
            self.columns.assign(roles | {chosen.output: TARGET})
            self._explore()
