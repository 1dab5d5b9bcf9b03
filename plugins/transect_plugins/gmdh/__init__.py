"""The group method of data handling, in its multilayer form (MIA)."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from transect.plugin import ModelSource, hookimpl

if TYPE_CHECKING:
    from transect.plugin import Column, Ensemble, Registry, Stored, Training


class Gmdh(ModelSource):
    """Layers of quadratics in two inputs, of which the best on validation rows survive."""

    name = "gmdh"

    survivors: int = Field(10, ge=2, le=60, description="Units that feed the next layer.")
    layers: int = Field(10, ge=1, le=100, description="The most layers.")
    validation: float = Field(
        0.33, gt=0, lt=1, description="The share of a member's rows that judges its units."
    )
    enough: float = Field(
        1e-4, ge=0, description="Stop at this validation error, in standard deviations."
    )
    inputs: int = Field(
        100, ge=2, le=500, description="The most inputs paired in the first layer: the best alone."
    )
    rows: int = Field(20_000, ge=20, description="The most rows that a member learns from.")

    def fit(self, training: Training) -> Ensemble:
        from transect_plugins.gmdh.growing import grow
        from transect_plugins.gmdh.networks import Networks

        return Networks.fit(training, functools.partial(grow, self), self.rows)

    def restore(
        self, stored: Stored, inputs: Sequence[Column], target: Column, registry: Registry
    ) -> Ensemble:
        from transect_plugins.gmdh.networks import Network, Networks

        return Networks.restore(Network, stored, inputs, target)


@hookimpl
def transect_model_sources() -> list[type[ModelSource]]:
    return [Gmdh]
