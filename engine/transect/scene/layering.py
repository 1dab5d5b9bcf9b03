"""Runs the layers over the slices of one frame, and gathers what they say of themselves."""

import functools
from collections.abc import Callable

from pydantic import ValidationError

from transect.errors import TransectError
from transect.plugin.components import FunctionLayer, Layer, SpotsLayer
from transect.plugin.registry import Registry
from transect.scene.frame import Axis, ColourBar, Drawing, Key
from transect.scene.marks import Mark, faded, single_precision
from transect.scene.slices import Slice, Spots
from transect.scene.state import LayerState

_SINGLE_PRECISION_RATIO = 500  # up to this |value| / span, float32 errs by under 0.1 pixel


class Layering:
    """A layer that raises is noted in `failed`, and the others go on."""

    def __init__(self, registry: Registry, settings: dict[str, LayerState]) -> None:
        self.keys: dict[Key, None] = {}
        self.bar: ColourBar | None = None
        self.failed: dict[str, str] = {}
        self._kinds = sorted(registry.all(Layer), key=lambda kind: kind.order)
        self._settings = settings
        self._drew: set[str] = set()
        self._asked = False

    @property
    def drew(self) -> tuple[str, ...]:
        """The layers that left anything in the frame, from back to front."""
        return tuple(kind.name for kind in self._kinds if kind.name in self._drew)

    @property
    def relevant(self) -> tuple[str, ...]:
        """Those too that might have, had they not failed, been hidden, or been set otherwise."""
        named = self._drew | self.failed.keys() | self._settings.keys()
        kinds = self._kinds if self._asked else []
        return tuple(kind.name for kind in kinds if kind.name in named or not kind.shown)

    def draw(self, cut: Slice, spots: Callable[[], Spots]) -> list[Mark]:
        """The marks of every visible layer, from back to front."""
        self._asked = True
        marks: list[Mark] = []
        for layer, opacity in self._visible:
            if layer.name in self.failed:
                continue
            try:
                drawing = layer.draw(spots()) if isinstance(layer, SpotsLayer) else layer.draw(cut)
                if not isinstance(drawing, Drawing):
                    raise TypeError(f"draw must return a Drawing, not {type(drawing).__name__}")
            except Exception as error:
                self.failed[layer.name] = _describe(error)
                continue
            marks += [faded(m, opacity) for m in drawing.marks] if opacity < 1 else drawing.marks
            self.keys |= dict.fromkeys(drawing.keys)
            self.bar = drawing.bar or self.bar
            if drawing.marks or drawing.keys:
                self._drew.add(layer.name)
        if _suits_single_precision(cut.x_axis) and _suits_single_precision(cut.y_axis):
            return [single_precision(mark) for mark in marks]
        return marks

    @functools.cached_property
    def _visible(self) -> list[tuple[FunctionLayer | SpotsLayer, float]]:
        layers = []
        for kind in self._kinds:
            setting = self._settings.get(kind.name) or LayerState(visible=kind.shown)
            if setting.visible and issubclass(kind, FunctionLayer | SpotsLayer):
                try:
                    layers.append((kind.configured(setting.options), setting.opacity))
                except Exception as error:
                    self.failed[kind.name] = _describe(error)
        return layers


def _suits_single_precision(axis: Axis) -> bool:
    largest = max(abs(axis.low), abs(axis.high))
    return 1e-20 < largest < min(1e20, _SINGLE_PRECISION_RATIO * axis.span)


def _describe(error: Exception) -> str:
    if isinstance(error, ValidationError):
        # A misspelt keyword explains a missing one, so it comes first.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        where = ".".join([error.title, *map(str, first["loc"])])
        return f"{where}: {first['msg'].removeprefix('Value error, ')}"
    return str(error) if isinstance(error, TransectError) else f"{type(error).__name__}: {error}"
