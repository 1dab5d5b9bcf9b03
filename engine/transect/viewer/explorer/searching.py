"""Starts, pauses and stops a region search, and holds its settings."""

import threading
import time

from pydantic import BaseModel, Field
from qtpy.QtWidgets import QProgressBar, QWidget

from transect.errors import Cancelled, TransectError
from transect.plugin.components import SearchStrategy, View
from transect.regions.options import RegionOptions
from transect.regions.results import Search
from transect.viewer.background import Lane, Report, explained, timer
from transect.viewer.controls.basics import STRETCH, Choice, Scroller, button, column, row
from transect.viewer.controls.form import Form, all_valid
from transect.viewer.controls.slider import Slider
from transect.viewer.controls.words import Label, Name, spoken, tip
from transect.viewer.explorer.document import Document
from transect.viewer.explorer.layers import ViewOptions

VIEW = "search"


class Scope(BaseModel):
    along: str = Field("all", description="The inputs to search along.")
    seed: int = Field(0, ge=0, description="The same seed gives the same search.")


class Pace(BaseModel):
    rate: int = Field(10, ge=1, le=30, title="Redraws a second")
    slow: bool = Field(
        False, title="Slow motion", description="Hold the search at each generation for one redraw."
    )


class Run:
    """One search, shared between its threads and the interface."""

    def __init__(self, target: str, pace: Pace) -> None:
        self.target, self.pace = target, pace
        self.report = Report()
        self.going = threading.Event()
        self.going.set()
        self.latest: Search | None = None
        self.unwanted = False

    def update(self, partial: Search) -> None:
        self.latest = partial
        if self.pace.slow and not self.report.cancelled.is_set():
            time.sleep(1 / self.pace.rate)
        self.going.wait()
        if self.unwanted:
            # Cancelling would keep the unfinished findings in place of the session's own.
            raise TransectError("The window was closed.")

    def stop(self) -> None:
        self.report.cancelled.set()
        self.going.set()


class Searching(QWidget):
    """For one target."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.lane = document, Lane()
        self._target, self._registry = document.state.target, document.session.registry
        self.run: Run | None = None
        self._drawn: Search | None = None
        self._redraws = timer(self, 100, self._redraw, once=False)
        self.start = button("Start", self._start, "Search again. New findings replace the old.")
        self.pause = button("Pause", self._pause)
        self.stop = button("Stop", self._stop, "Stop, and keep what has been found")
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self.generation, self._counted = Slider(0, 0, whole=True), Name(role="muted")
        self.generation.setAccessibleName("Generation")
        self.generation.moved.connect(self._show_generation)
        self.generation.held.connect(document.grip)
        buttons = row(self.start, self.pause, self.stop)
        top = column(buttons, self._bar, self._counted, self.generation, margin=(10, 10, 10, 0))
        self.setLayout(column(top, self._settings(document.search)))
        self._enable()

    def _settings(self, last: Search) -> Scroller:
        view = self._registry.get(View, VIEW)
        self.shown = ViewOptions(self._document, view, skip=("generation",))
        self.pace = Form(Pace)
        self.pace.changed.connect(self._set_pace)
        scopes = [("All inputs", "all"), ("The input shown", "shown")]
        if len(last.along) < len(self._document.session.inputs):
            scopes.append(("As before", "before"))
        self.scope = Form(Scope, choices={"along": scopes})
        self.scope.set_values({"seed": last.seed, "along": "before" if scopes[2:] else "all"})
        self.fitness = Form(RegionOptions)
        self.fitness.set_values(last.region_options)
        strategies = self._registry.all(SearchStrategy)
        self.operators = {each.name: Form(each) for each in strategies}
        self.strategy = Choice((spoken(each.name), each.name) for each in strategies)
        self.strategy.setToolTip(tip("\n".join(f"{s.name}: {s.summary()}" for s in strategies)))
        self.strategy.chosen.connect(self._show_operators)
        if last.strategy in self.operators:
            self.strategy.set_value(last.strategy)
            self.operators[last.strategy].set_values(last.strategy_options)
        operators = (
            Label("Strategy", "heading"),
            self.strategy,
            self.scope,
            *self.operators.values(),
        )
        parts = self.shown, self.pace, 6, *operators, self.fitness
        scroller = Scroller(column(*parts, STRETCH, margin=(10, 0, 10, 10)))
        self._show_operators()
        return scroller

    def follow(self) -> None:
        document, state = self._document, self._document.state
        self.shown.follow()
        number = [column.name for column in document.session.inputs].index(state.x)
        histories = (document.partial or document.search).histories
        count = max((len(h.fitness) for h in histories if h.input == number), default=0)
        chosen = state.options.get(VIEW, {}).get("generation")
        self.generation.high = last = max(count - 1, 0)
        self.generation.set_value(last if chosen is None else min(chosen, last))
        self.generation.setEnabled(count > 1)
        self.generation.update()
        counted = f"Generation {self.generation.value:.0f} of {last}"
        self._counted.setText(counted if count else "No generations along this input")

    def halt(self) -> None:
        """End any search, since nobody is left to see it."""
        self._redraws.stop()
        if self.run:
            self.run.unwanted = True
            self.run.going.set()

    def _show_generation(self, number: float) -> None:
        options = dict(self._document.state.options.get(VIEW, {}), generation=int(number))
        if number == self.generation.high:
            del options["generation"]
        self._document.set_options(VIEW, options)

    def _show_operators(self) -> None:
        for name, form in self.operators.items():
            form.setVisible(name == self.strategy.value())

    def _set_pace(self) -> None:
        pace = Pace(**self.pace.values)
        self._redraws.setInterval(1000 // pace.rate)
        if self.run:
            self.run.pace = pace

    def _start(self) -> None:
        if not all_valid(self):
            return
        document, strategy = self._document, self.strategy.value()
        scope, names = Scope(**self.scope.values), [c.name for c in document.session.inputs]
        along = {"all": names, "shown": [document.state.x], "before": None}[scope.along]
        options = {
            strategy: self.operators[strategy].complete,
            RegionOptions.name: self.fitness.complete,
        }
        self.run = run = Run(self._target, Pace(**self.pace.values))
        self._show_generation(self.generation.high)
        self.lane.submit(
            lambda: document.session.search(
                target=run.target,
                strategy=strategy,
                options=options,
                along=along,
                seed=scope.seed,
                progress=run.report,
                on_update=run.update,
            ),
            lambda _: self._end(None),
            self._end,
        )
        self._redraws.start()
        self._enable()

    def _pause(self) -> None:
        if self.run:
            (self.run.going.clear if self.run.going.is_set() else self.run.going.set)()
            self._enable()

    def _stop(self) -> None:
        if self.run:
            self.run.stop()
            self._enable()

    def _redraw(self) -> None:
        if run := self.run:
            self._bar.setRange(0, run.report.total)
            self._bar.setValue(run.report.steps)
            if run.latest is not self._drawn:
                self._drawn = run.latest
                self._document.show_search(run.target, self._drawn)

    def _end(self, error: BaseException | None) -> None:
        if self.run and self.run.unwanted:
            return
        self._redraws.stop()
        self.run = self._drawn = None
        self._enable()
        self._document.show_search(self._target, None)
        if error and not isinstance(error, Cancelled):
            self._document.noticed.emit(f"The search failed. {explained(error)}")

    def _enable(self) -> None:
        active = self.run is not None and not self.run.report.cancelled.is_set()
        self.start.setEnabled(self.run is None and bool(self.operators))
        self.pause.setEnabled(active)
        self.stop.setEnabled(active)
        self.pause.setText("Resume" if self.run and not self.run.going.is_set() else "Pause")
        if self.run is None:
            self._bar.setRange(0, 1)
            self._bar.reset()
