"""The Session: a table, its models, what was found in them and what was looked at."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from transect.errors import TransectError
from transect.files import check_writable
from transect.plugin.ensemble import Ensemble
from transect.plugin.registry import Registry
from transect.progress import Progress
from transect.regions.results import Search
from transect.scene.frame import Frame
from transect.scene.state import ViewState
from transect.session import models, predicting, searching, storage
from transect.session.contents import Analysis, Contents
from transect.session.styling import with_options
from transect.session.summary import summarise
from transect.session.timeline import Step, Timeline
from transect.table.columns import Column, Table, find_column
from transect.table.roles import Names
from transect.tasks import Runner, check_seed
from transect.trust.fitted import Fitted
from transect.trust.fitting import target_rows

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from transect.scene import Scene, Slice


class Session:
    """Made by `transect.explore` or `transect.load`.

    Inputs are named as in the table, and values are in its units. With several targets, name one
    with `target=`; only views fall back on the first.
    """

    def __init__(
        self, contents: Contents, registry: Registry, ensembles: dict[str, Ensemble] | None = None
    ) -> None:
        self.registry = registry
        self.timeline = Timeline(contents.steps, self._touch)
        self.path: Path | None = None
        """Where it was last saved or loaded from."""
        self.unsaved = True
        self.unstored: list[str] = []
        """The user's models that the last save had to leave out."""
        self.files = storage.KnownFiles()
        self._contents = contents
        self._analyses = {analysis.target: analysis for analysis in contents.analyses}
        self._ensembles = dict(ensembles or {})
        self._scenes: dict[str, Scene] = {}
        self._lock = threading.RLock()

    @property
    def table(self) -> Table:
        return self._contents.table

    @property
    def inputs(self) -> tuple[Column, ...]:
        return self.table.columns[: -len(self._analyses)]

    @property
    def targets(self) -> list[str]:
        return list(self._analyses)

    @property
    def notes(self) -> list[str]:
        """What was skipped, filled in or assumed."""
        return self.summary()["notes"]

    @property
    def contents(self) -> Contents:
        """The session as it stands, less the ensembles that are not stored yet."""
        steps = tuple(self.timeline[:])
        return self._contents.replace(analyses=tuple(self._analyses.values()), steps=steps)

    def summary(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return summarise(self.contents)

    def analysis(self, target: str | None = None) -> Analysis:
        """All that is stored about a target."""
        if target is None and len(self._analyses) > 1:
            raise TransectError(f"Name a target: this session has {', '.join(self.targets)}.")
        index = 0 if target is None else find_column(str(target), self.targets, "target")
        return self._analyses[self.targets[index]]

    def searched(self, target: str | None = None) -> Search:
        """A target's current search."""
        return self.analysis(target).search

    def fitted(self, target: str | None = None) -> Fitted:
        """A target's live model. Raises TransectError, saying why, where there is none."""
        known = self.analysis(target)
        column = self.table.column(known.target)
        with self._lock:
            if known.target not in self._ensembles:
                restored = models.restore_model(known.model, self.inputs, column, self.registry)
                self._ensembles[known.target] = restored
        return Fitted(
            self.inputs,
            column,
            *target_rows(self.table, len(self.inputs), known.target),
            self._ensembles[known.target],
            known.support,
            known.held_out,
            known.interval,
            known.test,
            known.scores,
            known.notes,
        )

    def has_model(self, target: str | None = None) -> bool:
        """False where the target has only its findings and its stored frames."""
        return self._why_no_model(self.analysis(target).target) is None

    @property
    def missing(self) -> list[str]:
        """A sentence for each model, view or layer that the session uses and cannot have."""
        used = {
            name for step in self.timeline for name in (step.state.view, *step.frame.components)
        }
        absent = sorted(name for name in used if name not in self.registry)
        sentences = [why for why in map(self._why_no_model, self.targets) if why]
        if absent:
            sentences.append(f"These views and layers are not loaded: {', '.join(absent)}.")
        return sentences

    def attach(self, model: Any, *, target: str | None = None, trust: bool = False) -> None:
        """Bring back the user's own model, after checking it against the stored predictions."""
        known = self.analysis(target)
        self._ensembles[known.target] = models.attach_model(
            model, trust, known.model, self.inputs, self.table.column(known.target), self.registry
        )
        self._scenes.pop(known.target, None)

    def predict(self, table: Any, *, target: str | None = None, **reading: Any) -> pd.DataFrame:
        """`prediction`, `low`, `high`, `spread` and `on_data` for each row of a table.

        For classes, a `p_<class>` for each takes the place of `low` and `high`.
        """
        return predicting.predict_frame(self.fitted(target), table, reading)

    def predict_blocks(
        self, table: Any, *, target: str | None = None, **reading: Any
    ) -> Iterator[predicting.Block]:
        """`predict` for a file of any length, a block of rows at a time."""
        return predicting.predict_blocks(self.fitted(target), table, reading)

    def formula(
        self, format: Literal["text", "latex", "python"] = "text", *, target: str | None = None
    ) -> str:
        """The model, written out."""
        name = self.analysis(target).model.name
        return models.write_formula(self.fitted(target).ensemble, name, format)

    def scene(self, target: str | None = None) -> Scene:
        """What draws a target."""
        from transect.scene import Scene

        name = self.analysis(target).target
        with self._lock:
            if name not in self._scenes:
                self._scenes[name] = Scene(self.fitted(name), self.searched(name), self.registry)
            return self._scenes[name]

    def slice(
        self,
        x: str,
        y: str,
        at: Mapping[str, Any] | None = None,
        resolution: int = 256,
        *,
        target: str | None = None,
    ) -> Slice:
        """The response over two inputs. Those not in `at` are held where a real row has them."""
        return self.scene(target).slice(x, y, at=at, resolution=resolution)

    def profile(
        self,
        x: str,
        at: Mapping[str, Any] | None = None,
        resolution: int = 256,
        *,
        target: str | None = None,
    ) -> Slice:
        """The response along one input."""
        return self.scene(target).slice(x, at=at, resolution=resolution)

    def state(
        self,
        view: str = "profiles",
        *,
        target: str | None = None,
        options: Mapping[str, dict[str, Any]] | None = None,
        **place: Any,
    ) -> ViewState:
        """The state for `x`, `y`, `at` and `finding`, with options of views and layers by name."""
        state = self.scene(self.targets[0] if target is None else target).start(view, **place)
        return with_options(state, self.registry, self._contents.options, options)

    def frame(self, state: ViewState, *, draft: bool = False, dark: bool = False) -> Frame:
        """The picture for a state."""
        return self.scene(state.target).frame(state, draft=draft, dark=dark)

    def figure(
        self, view: str = "profiles", *, width: int = 1000, height: int = 680, **where: Any
    ) -> Figure:
        """A view as a matplotlib Figure, `width` by `height` pixels. Other keywords as `state`."""
        from transect.export.figures import figure

        return figure(self.frame(self.state(view, **where)), width=width, height=height)

    def step(self, state: ViewState, caption: str = "") -> Step:
        """A step for the timeline, not yet added to it."""
        number = self.analysis(state.target).search_number
        return Step(state=state, frame=self.frame(state), caption=caption, search=number)

    def live(self, step: Step) -> ViewState:
        """The state in which to carry on from a step. A later search renumbers the findings."""
        current = step.search == self.analysis(step.state.target).search_number
        return step.state if current else step.state.replace(finding=None)

    def record(self, view: str = "profiles", *, caption: str = "", **where: Any) -> None:
        """Add a step to the timeline. Other keywords as `state`."""
        self.timeline.add(self.step(self.state(view, **where), caption))

    def record_findings(self, target: str) -> None:
        """Add a step for each main finding, or one of the profiles where there is none."""
        findings = self.searched(target).findings
        for index, finding in enumerate(findings):
            if finding.main:
                self.record(target=target, finding=index, caption=finding.text)
        if not findings:
            self.record(target=target)

    def search(
        self,
        *,
        target: str | None = None,
        strategy: str | None = None,
        options: Mapping[str, dict[str, Any]] | None = None,
        along: Names = None,
        seed: int | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        on_update: Callable[[Search], None] | None = None,
    ) -> None:
        """Search one target again, or all of them. If it is stopped, it keeps what it has found."""
        changed = searching.check_again(options, self.registry)
        for name in self.targets if target is None else [self.analysis(target).target]:
            known = self._analyses[name]
            plan = searching.Plan.like(known.search, self.registry, strategy, changed)
            axes = known.search.along if along is None else searching.axes(along, self.inputs)
            with Runner(jobs, progress or Progress(), scheduler) as runner:
                found = plan.run(
                    self.fitted(name),
                    along=axes,
                    seed=known.search.seed if seed is None else check_seed(seed),
                    runner=runner,
                    on_update=on_update,
                )
            with self._lock:
                searches = known.searches | {known.search_number + 1: found}
                self._analyses[name] = known.replace(searches=searches)
                if name in self._scenes:
                    self._scenes[name] = self._scenes[name].with_search(found)
            self._touch()
            if not found.complete:
                break

    def view(self, view: str | None = None, **where: Any) -> None:
        """Open the viewer. Other keywords as `state`."""
        from transect.viewer import open_viewer

        open_viewer(self, state=self.state(view or "profiles", **where) if view or where else None)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that works offline."""
        from transect.export.report import write_report

        write_report(self, Path(path))

    def save(self, path: str | os.PathLike[str] | None = None, *, force: bool = False) -> None:
        """Write the session file. Without `force`, it replaces only this session's own file."""
        if not (path := path or self.path):
            raise TransectError("This session has no file yet. Give a path to save it to.")
        path = Path(path).expanduser()
        check_writable(path)
        self.files.check_replaceable(path, force)
        self.unsaved = False  # before the snapshot, so that a change during the write counts
        try:
            self.unstored = storage.write_session(path, self.contents, self._ensembles)
        except BaseException:
            self.unsaved = True
            raise
        self.files.remember(path)
        self.path = path
        for name in self.unstored:
            warnings.warn(
                f"{path.name} has the findings and the steps, but not the model ({name}), which "
                "cannot be stored safely. To work in it later, give the model again with --model.",
                stacklevel=2,
            )

    def save_copy(self, path: str | os.PathLike[str]) -> None:
        """Write the session to a file that does not become its own, replacing what is there."""
        storage.write_session(Path(path), self.contents, self._ensembles)

    def __repr__(self) -> str:
        return f"<Session {self.table.name}: {', '.join(self.targets)}>"

    def _repr_html_(self) -> str:
        from transect.export.report import summary_html

        return summary_html(self)

    def _why_no_model(self, target: str) -> str | None:
        try:
            self.fitted(target)
        except TransectError as error:
            return str(error)
        return None

    def _touch(self) -> None:
        self.unsaved = True
