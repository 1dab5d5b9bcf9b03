"""Schemes composed of other model sources."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from transect.plugin import ModelSource, hookimpl

if TYPE_CHECKING:
    from transect.plugin import Column, Ensemble, Registry, Stored, Training


class Stack(ModelSource):
    """Levels of other models, each given the inputs and the last level's out-of-bag outputs."""

    name = "stack"

    levels: tuple[str, ...] = Field(
        ("gmdh+mlp", "game"),
        min_length=2,
        max_length=10,
        description="The model of each level, first to last. a+b puts two side by side.",
    )
    folds: int = Field(
        3, ge=3, le=20, description="Models fitted within each member for each earlier source."
    )

    def fit(self, training: Training) -> Ensemble:
        from transect_plugins.stack.fitting import fit_schemes

        return fit_schemes(self, training)

    def restore(
        self, stored: Stored, inputs: Sequence[Column], target: Column, registry: Registry
    ) -> Ensemble:
        from transect_plugins.stack.schemes import Schemes

        return Schemes.restore(stored, inputs, target, registry)


@hookimpl
def transect_model_sources() -> list[type[ModelSource]]:
    return [Stack]
