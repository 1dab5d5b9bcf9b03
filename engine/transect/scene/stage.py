"""What a view is given: the state, the model's slices, and the layers to draw on them."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.regions.results import Finding
from transect.scene.colours import theme_for
from transect.scene.frame import Axis, Frame, Key, Panel
from transect.scene.layering import Layering
from transect.scene.lettering import shortened
from transect.scene.marks import Mark
from transect.scene.scales import zoomed
from transect.scene.slicer import Request, Sweep
from transect.scene.slices import Slice, Spots
from transect.scene.state import ViewState
from transect.table.columns import find_column

if TYPE_CHECKING:
    from transect.scene.scene import Scene

_COARSE_POINTS = 1_024
_SPOTS_PER_FRAME = 3_000
_SPOTS_PER_PANEL = 2_000
_MOST_LETTERS = 400  # in all the inputs' names, past which the subtitle shortens them
_SHORT_NAME = 16


class Stage:
    """Everything that a view may read, for one frame.

    The usual view asks for `cuts`, makes a `panel` of each, and returns `frame(panels)`. Inputs are
    named by their index in `inputs`.
    """

    def __init__(
        self, scene: Scene, state: ViewState, *, draft: bool, coarse: bool, dark: bool
    ) -> None:
        self.state = state
        self.fitted = scene.fitted
        """The model, its rows and its held-out rows."""
        self.search = scene.search
        """The findings and rankings, or None before any search."""
        self.inputs = scene.fitted.inputs
        self.target = scene.fitted.target
        self.theme = theme_for(dark)
        self.draft = draft or coarse
        """Whether the user is dragging, so that speed counts for more than finish."""
        self.coarse = coarse
        """Whether a slow model needs a first, rough picture. `cuts` sees to that itself."""
        self.at = scene.point(state.at)
        """(inputs,): `state.at` as an array."""
        names = [column.name for column in self.inputs]
        self.x = find_column(state.x, names, "input")
        self.y = None if state.y is None else find_column(state.y, names, "input")
        self.rows = scene.rows
        self.scales = scene.scales
        self._scene = scene
        self._dark = dark
        self._index = {name: i for i, name in enumerate(names)}
        self._spots_per_panel = _SPOTS_PER_PANEL
        self._squares: dict[tuple[float, ...], tuple[Array, Array]] = {}
        self._layering = Layering(scene.registry, state.layers)
        self._sampled = False

    @property
    def ranked(self) -> list[int]:
        """Every input, the most important first, or in the table's order before any search."""
        return self._scene.ranked

    @property
    def finding(self) -> Finding | None:
        """The finding that the user chose."""
        findings, index = self.search.findings if self.search else (), self.state.finding
        return findings[index] if index is not None and 0 <= index < len(findings) else None

    def axis(self, input: int, flush: bool = False) -> Axis:
        """An input's axis as the user zoomed it. Unless `flush`, rows at its ends have room."""
        return zoomed((self.scales.flush if flush else self.scales.roomy)[input], self.state.zoom)

    def cut(
        self, x: int, y: int | None = None, *, resolution: int = 256, at: Array | None = None
    ) -> Slice:
        """The slice along x, or over x and y, through `at` (by default the state's)."""
        return self.cuts([(x, y)], resolution=resolution, at=at)[0]

    def cuts(
        self,
        axes: Sequence[tuple[int, int | None]],
        *,
        resolution: int = 256,
        at: Array | None = None,
        small: bool = False,
        cached: bool = True,
    ) -> list[Slice]:
        """A slice for each (x, y) or (x, None), in one batch, over the spans zoomed to.

        `small` tells the layers that the panels will have no room for detail.
        """
        point = (self.at if at is None else np.asarray(at, float)).tolist()
        if self.coarse:
            planes = sum(y is not None for _, y in axes)
            resolution = min(resolution, max(8, int((_COARSE_POINTS / max(planes, 1)) ** 0.5)))
        share = max((_SPOTS_PER_FRAME // 3 if small else _SPOTS_PER_FRAME) // max(len(axes), 1), 16)
        self._spots_per_panel = min(self._spots_per_panel, share)
        axis = functools.cache(lambda i: self.axis(i, small))
        response = zoomed(self.scales.response, self.state.zoom)
        shown = [(axis(x), response if y is None else axis(y)) for x, y in axes]
        requests = [
            Request.through(point, *self._sweeps(pair, spans, resolution))
            for pair, spans in zip(axes, shown, strict=True)
        ]
        slicer = self._scene.slicer
        samples = slicer.cached(requests) if cached else slicer.compute(requests)
        common: dict[str, Any] = {
            "at": dict(zip(self._index, point, strict=True)),
            "target": self.target,
            "bar": self.scales.bar,
            "theme": self.theme,
            "interval": self.fitted.interval,
            "small": small,
            "draft": self.draft,
        }
        return [
            Slice(
                *found,
                x_input=self.inputs[x],
                y_input=None if y is None else self.inputs[y],
                x_axis=spans[0],
                y_axis=spans[1],
                **common,
            )
            for (x, y), spans, found in zip(axes, shown, samples, strict=True)
        ]

    def spots(self, cut: Slice) -> Spots:
        """The rows near a slice. The more panels there are, the fewer each gets."""
        point = tuple(cut.at.values())
        if point not in self._squares:
            self._squares[point] = self.rows.squares_from(np.array(point))
        axes = tuple(self._index[column.name] for column in (cut.x_input, cut.y_input) if column)
        self._sampled = self.rows.pooled_training < self.rows.training
        return self.rows.spots(cut, axes, self._squares[point], self._spots_per_panel)

    def panel(
        self, cut: Slice, *, under: Sequence[Mark] = (), over: Sequence[Mark] = (), **fields: Any
    ) -> Panel:
        """A panel with every visible layer drawn on a slice, between the view's own marks.

        `fields` are those of Panel. The layers' legends are gathered for `frame`.
        """
        marks = self._layering.draw(cut, functools.cache(lambda: self.spots(cut)))
        live = list(cut.at.values()) == self.at.tolist()
        defaults = {"x": cut.x_axis, "y": cut.y_axis, "live": live}
        return Panel(**defaults | fields, marks=(*under, *marks, *over))

    def frame(
        self,
        panels: Sequence[Panel] = (),
        *,
        keys: Sequence[Key] = (),
        notes: Sequence[str] = (),
        **fields: Any,
    ) -> Frame:
        """The picture, with the layers' legend before the view's `keys`. `fields` are Frame's."""
        notes = list(notes)
        if self._sampled:
            pooled, rows = self.rows.pooled_training, self.rows.training
            notes.append(f"Spots come from a random {pooled:,} of the {rows:,} rows.")
        fields.setdefault("bar", self._layering.bar)
        return Frame(
            **fields,
            panels=tuple(panels),
            keys=tuple(self._layering.keys | dict.fromkeys(keys)),
            notes=tuple(notes),
        )

    def finished(self, frame: Frame) -> Frame:
        """A view's frame, with the theme and what became of each layer."""
        layering = self._layering
        failures = [f"The layer {name} failed: {why}" for name, why in layering.failed.items()]
        return frame.replace(
            dark=self._dark,
            components=(self.state.view, *layering.drew),
            layers=layering.relevant,
            failed_layers=layering.failed,
            notes=(*failures, *frame.notes),
        )

    def held(self, free: Sequence[int] = (), at: Array | None = None) -> str:
        """A subtitle that gives the value of every input but the `free` ones."""
        point = self.at if at is None else at
        order = self.ranked if len(self.inputs) > 12 else range(len(self.inputs))
        names = list(self._index)
        if sum(map(len, names)) > _MOST_LETTERS:
            ordered = sorted(names)
            names = [shortened(name, _SHORT_NAME, ordered) for name in names]
        values = [f"{names[i]} = {self.reading(i, point[i])}" for i in order if i not in free]
        return "With " + ",  ".join(values) if values else ""

    def reading(self, input: int, value: float) -> str:
        """A value of an input in words, with its unit."""
        column = self.inputs[input]
        return f"{column.format(value)} {column.unit}".strip()

    def _sweeps(
        self, pair: tuple[int, int | None], spans: tuple[Axis, Axis], resolution: int
    ) -> list[Sweep]:
        if pair[0] == pair[1]:
            name = self.inputs[pair[0]].name
            raise TransectError(f"A slice needs two different inputs, but both are '{name}'.")
        return [
            Sweep(i, axis.low, axis.high, resolution)
            for i, axis in zip(pair, spans, strict=True)
            if i is not None
        ]
