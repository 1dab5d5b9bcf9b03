"""One target's model, ready to be looked at: from a view state to a frame."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from transect.errors import TransectError
from transect.plugin.components import View
from transect.plugin.registry import Registry
from transect.records import Array
from transect.regions.results import Finding, Search
from transect.scene.frame import Frame
from transect.scene.moves import value_for
from transect.scene.rows import Rows
from transect.scene.scales import PROBE_ROWS, Scales
from transect.scene.slicer import Slicer
from transect.scene.slices import Slice
from transect.scene.stage import Stage
from transect.scene.state import ViewState
from transect.table.columns import filled, find_column
from transect.trust.fitted import Fitted

FINEST = 4096


class Scene:
    """Safe to use from several threads."""

    def __init__(self, fitted: Fitted, search: Search | None, registry: Registry) -> None:
        self.fitted = fitted
        self.search = search
        self.registry = registry
        self.names = [column.name for column in fitted.inputs]
        self.rows = Rows(fitted)
        self.slicer = Slicer(fitted)
        self.scales = Scales(fitted, filled(fitted.inputs, self.rows.x[:PROBE_ROWS]))

    def with_search(self, search: Search | None) -> "Scene":
        """The same scene, with its caches, for another search."""
        scene = copy.copy(self)
        scene.search = search
        return scene

    @property
    def ranked(self) -> list[int]:
        """Every input, the most important first, or in the table's order before any search."""
        known = [share.input for share in self.search.ranking] if self.search else []
        return list(dict.fromkeys([*known, *range(len(self.names))]))

    def start(
        self,
        view: str = "profiles",
        x: str | None = None,
        y: str | None = None,
        at: Mapping[str, Any] | None = None,
        finding: int | None = None,
    ) -> ViewState:
        """A state from names and values as users give them. `finding` counts from 0.

        What is not given comes from the finding, or else from the best pair and a real row.
        """
        self.registry.get(View, view)
        first, second = (None if name is None else self._find(name) for name in (x, y))
        point = self.rows.home
        if finding is not None:
            found = self._finding(finding)
            point = np.array(found.at)
            if found.input not in (first, second):
                first, second = (found.input, second) if first is None else (first, second)
        elif view == "slice" and not (x or y or at) and self.search and self.search.pairs:
            point = self.rows.nearest(np.array(self.search.pairs[0].at))
        elif view == "search" and not x and self.search and self.search.histories:
            searched = {history.input for history in self.search.histories}
            first = next((i for i in self.ranked if i in searched and i != second), None)
        first, second = self._axes(first, second)
        return ViewState(
            view=view,
            target=self.fitted.target.name,
            x=self.names[first],
            y=None if second is None else self.names[second],
            at=self.place(point) | self._parsed(at or {}),
            finding=finding,
        )

    def frame(
        self, state: ViewState, draft: bool = False, dark: bool = False, coarse: bool = False
    ) -> Frame:
        """The picture for a state.

        `draft` is for dragging. `coarse` asks the model for about 1,000 points in all (64 a panel
        at least), to have something to show while a slow one works.
        """
        view = self.registry.make(View, state.view, state.options.get(state.view))
        stage = Stage(self, state, draft=draft, coarse=coarse, dark=dark)
        frame = view.draw(stage)
        if not isinstance(frame, Frame):
            raise TransectError(
                f"The view {view.name} must return a Frame, not {type(frame).__name__}."
            )
        return stage.finished(frame)

    def slice(
        self,
        x: str,
        y: str | None = None,
        at: Mapping[str, Any] | None = None,
        resolution: int = 256,
    ) -> Slice:
        """The response along x, or over x and y. Inputs not in `at` are those of a real row."""
        if not isinstance(resolution, int | np.integer) or not 2 <= resolution <= FINEST:
            raise TransectError(
                f"The resolution must be a whole number from 2 to {FINEST}, not {resolution!r}."
            )
        place = self.place(self.rows.home) | self._parsed(at or {})
        state = ViewState(view="slice", target=self.fitted.target.name, x=x, y=y, at=place)
        stage = Stage(self, state, draft=False, coarse=False, dark=False)
        return stage.cuts([(stage.x, stage.y)], resolution=int(resolution), cached=False)[0]

    def place(self, point: Array) -> dict[str, float]:
        """`ViewState.at` for a point (inputs,). A missing cell takes its column's typical value."""
        whole = filled(self.fitted.inputs, np.asarray(point, float)[None])[0]
        return dict(zip(self.names, whole.tolist(), strict=True))

    def point(self, at: Mapping[str, float]) -> Array:
        """(inputs,) for `ViewState.at`. An integer or a level takes a value that exists."""
        point = []
        for column in self.fitted.inputs:
            value = at.get(column.name, math.nan)
            if not math.isfinite(value):
                raise TransectError(f"The view state needs a finite value for '{column.name}'.")
            if column.levels:
                value = min(max(value, 0), len(column.levels) - 1)
            point.append(round(value) if column.discrete else value)
        return np.array(point, float)

    def _find(self, name: str) -> int:
        return find_column(name, self.names, "input")

    def _finding(self, index: int) -> Finding:
        findings = self.search.findings if self.search else ()
        if not 0 <= index < len(findings):
            raise TransectError(
                f"{self.fitted.target.name} has {len(findings)} findings, counted from 0, "
                f"so there is no finding {index}."
            )
        return findings[index]

    def _axes(self, x: int | None, y: int | None) -> tuple[int, int | None]:
        """Two inputs that include those given: the best such pair, or the top-ranked ones."""
        if x is not None and x == y:
            raise TransectError(f"x and y are both '{self.names[x]}'. Choose two different inputs.")
        if len(self.names) == 1:
            return 0, None
        if x is not None and y is not None:
            return x, y
        pairs = [(pair.x, pair.y) for pair in self.search.pairs] if self.search else []
        given = y if x is None else x
        if given is None:
            return pairs[0] if pairs else (self.ranked[0], self.ranked[1])
        partners = [i for pair in pairs if given in pair for i in pair] + self.ranked
        partner = next(i for i in partners if i != given)
        return (partner, given) if x is None else (given, partner)

    def _parsed(self, at: Mapping[str, Any]) -> dict[str, float]:
        parsed = {}
        for name, given in at.items():
            column = self.fitted.inputs[self._find(str(name))]
            parsed[column.name] = value_for(column, given)
        return parsed
