"""GAME as a model source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from transect.plugin import ModelSource

if TYPE_CHECKING:
    from transect.plugin import Column, Ensemble, Registry, Stored, Training


class Game(ModelSource):
    """Networks of mixed units, grown a layer at a time by a niching genetic algorithm."""

    name = "game"

    units: str = Field(
        "all", description="The unit types that compete, separated by commas, or 'all'."
    )
    layers: int = Field(20, ge=0, le=100, description="The most layers; 0 gives a linear model.")
    population: int = Field(24, ge=2, le=500, description="Candidate units for each layer.")
    generations: int = Field(3, ge=0, le=1000, description="Generations for each layer.")
    rows: int = Field(
        12_000, ge=20, le=200_000, description="The most rows that one member learns from."
    )

    def fit(self, training: Training) -> Ensemble:
        from transect_plugins.game.ensemble import GameEnsemble

        return GameEnsemble.fit(self, training)

    def restore(
        self, stored: Stored, inputs: Sequence[Column], target: Column, registry: Registry
    ) -> Ensemble:
        from transect_plugins.game.ensemble import GameEnsemble

        return GameEnsemble.restore(stored, inputs, target)
