"""The kinds of component that a plugin can offer."""

from __future__ import annotations

import inspect
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from transect.errors import TransectError, unknown
from transect.hookspecs import hookimpl as hookimpl
from transect.hookspecs import hookspec as hookspec

if TYPE_CHECKING:
    import numpy as np

    from transect.genetic import Generation, Problem
    from transect.plugin.ensemble import Ensemble, Stored
    from transect.plugin.own import OwnModel
    from transect.plugin.registry import Registry
    from transect.plugin.selection import FeatureSets, Selecting
    from transect.plugin.training import Training
    from transect.scene import Drawing, Frame, Slice, Spots, Stage
    from transect.table.columns import Column

API_VERSION = 1


class Component(BaseModel):
    """A named part of Transect. Its fields are its options, and an instance is one setting of them.

    Give each field a default and a description: validation, `--set`, the help text, the viewer's
    form and the saved state all come from them. `json_schema_extra={"group": ...}` puts a field
    under a heading in the form.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    name: ClassVar[str]
    """Unique among the components of every kind."""
    version: ClassVar[int] = 1
    """Raise it when the same options, or the same stored arrays, come to mean something else."""
    kind: ClassVar[str]
    hook: ClassVar[str]

    @classmethod
    def summary(cls) -> str:
        """The first line of the docstring."""
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]

    @classmethod
    def configured(cls, options: dict[str, Any]) -> Self:
        """An instance with options from a user, who gets a plain message for a bad one."""
        for option in options.keys() - cls.model_fields.keys():
            raise unknown(f"{cls.name} option", option, cls.model_fields)
        try:
            return cls(**{name: cls._from_text(name, value) for name, value in options.items()})
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join([cls.name, *map(str, first["loc"][:1])])
            raise TransectError(f"{where} cannot be {first['input']!r}: {first['msg']}.") from None

    def check(self, registry: Registry) -> None:
        """For a kind that a plugin declares: its conformance checks, raising AssertionError."""

    @classmethod
    def _from_text(cls, option: str, value: Any) -> Any:
        """The two spellings of `--set` that pydantic does not read itself: "a,b" and "none"."""
        if not isinstance(value, str):
            return value
        annotation = cls.model_fields[option].annotation
        if get_origin(annotation) in (tuple, list):
            return [part.strip() for part in value.split(",") if part.strip()]
        return None if value.lower() == "none" and type(None) in get_args(annotation) else value


class ModelSource(Component):
    """Fits an ensemble, or loads one that the user brings."""

    kind = "model"
    hook = "transect_model_sources"

    fits: ClassVar[bool] = True
    """Whether it can be named with `--model`. A source that only loads says False."""

    def fit(self, training: Training) -> Ensemble:
        """One member for each bag, usually through `training.each_member`."""
        raise NotImplementedError

    def open(self, model: Any, trust: bool) -> OwnModel | None:
        """What the user gave as the model, or None if it is not this source's kind.

        `model` is an object, a list of them, a file's Path or a "module:object" string. Without
        `trust`, a file must not get to run code.
        """
        return None

    @abstractmethod
    def restore(
        self, stored: Stored, inputs: Sequence[Column], target: Column, registry: Registry
    ) -> Ensemble:
        """Undo `Ensemble.store`. The file may be damaged: raise ValueError if it makes no sense."""


class Layer(Component):
    """Something drawn on each panel that shows a slice."""

    order: ClassVar[int] = 50
    """Layers with a larger number are drawn on top."""
    shown: ClassVar[bool] = True
    """Whether it is visible until the user says otherwise."""


class FunctionLayer(Layer):
    """Draws the response over a slice."""

    kind = "function layer"
    hook = "transect_function_layers"

    @abstractmethod
    def draw(self, cut: Slice) -> Drawing:
        """Marks in the table's units. On a profile, `cut.y` is None and the response is up."""


class SpotsLayer(Layer):
    """Draws the rows that lie near a slice."""

    kind = "spots layer"
    hook = "transect_spots_layers"

    @abstractmethod
    def draw(self, spots: Spots) -> Drawing:
        """Marks in the table's units."""


class View(Component):
    """Lays out panels."""

    kind = "view"
    hook = "transect_views"

    axes: ClassVar[int] = 0
    """How many of `state.x` and `state.y` it uses. The viewer offers a picker for each."""

    @abstractmethod
    def draw(self, stage: Stage) -> Frame:
        """The picture for `stage.state`."""


class SearchStrategy(Component):
    """Maximises the fitness of a problem, of which it knows nothing else."""

    kind = "strategy"
    hook = "transect_search_strategies"

    @abstractmethod
    def evolve(self, problem: Problem, rng: np.random.Generator) -> Iterator[Generation]:
        """Yield each generation, the first included. The caller may stop at any of them."""


class FeatureSelector(Component):
    """Finds the sets of columns that predict another."""

    kind = "selector"
    hook = "transect_feature_selectors"

    @abstractmethod
    def select(self, selecting: Selecting) -> FeatureSets:
        """The sets, best first."""
