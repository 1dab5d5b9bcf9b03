"""A small neuro-fuzzy network, which can be read as IF-THEN rules."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import Field

from transect.plugin import ModelSource, hookimpl

if TYPE_CHECKING:
    from transect.plugin import Column, Ensemble, Registry, Stored, Training


class Fuzzy(ModelSource):
    """Rules over a few learned terms of each input, such as low, medium and high."""

    name = "fuzzy"

    rules: int = Field(16, ge=2, le=100, description="The most rules in a member.")
    terms: int = Field(3, ge=2, le=5, description="The most terms of one input.")
    conditions: int = Field(4, ge=1, le=10, description="The most inputs in one rule.")
    rows: int = Field(5000, ge=20, description="The most rows that a member learns from.")

    def fit(self, training: Training) -> Ensemble:
        from transect_plugins.fuzzy.learning import learn
        from transect_plugins.fuzzy.network import RuleBases

        return RuleBases.fit(training, functools.partial(learn, self), self.rows)

    def restore(
        self, stored: Stored, inputs: Sequence[Column], target: Column, registry: Registry
    ) -> Ensemble:
        from transect_plugins.fuzzy.network import RuleBase, RuleBases

        return RuleBases.restore(RuleBase, stored, inputs, target)


@hookimpl
def transect_model_sources() -> list[type[ModelSource]]:
    return [Fuzzy]
