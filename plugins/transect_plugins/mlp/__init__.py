"""Bagged back-propagation networks."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field, PositiveInt

from transect.plugin import ModelSource, hookimpl

if TYPE_CHECKING:
    from transect.plugin import Column, Ensemble, Registry, Stored, Training


class Mlp(ModelSource):
    """Multilayer perceptrons, fitted by scikit-learn and kept as plain arrays."""

    name = "mlp"

    hidden: tuple[PositiveInt, ...] = Field(
        (32, 16), min_length=1, description="The units in each hidden layer."
    )
    penalty: float = Field(0.1, ge=0, description="The weight of the squared weights in the loss.")
    iterations: int = Field(400, ge=1, description="The most steps of L-BFGS.")
    validation: float = Field(
        0.15, gt=0, lt=1, description="The share of a member's rows that says when to stop."
    )
    rows: int = Field(10_000, ge=20, description="The most rows that a member learns from.")

    def fit(self, training: Training) -> Ensemble:
        from transect.plugin import Bagged
        from transect_plugins.mlp.fitting import fit_perceptron

        return Bagged.fit(training, functools.partial(fit_perceptron, self), self.rows)

    def restore(
        self, stored: Stored, inputs: Sequence[Column], target: Column, registry: Registry
    ) -> Ensemble:
        from transect.plugin import Bagged
        from transect_plugins.mlp.perceptron import Perceptron

        return Bagged.restore(Perceptron, stored, inputs, target)


@hookimpl
def transect_model_sources() -> list[type[ModelSource]]:
    return [Mlp]
