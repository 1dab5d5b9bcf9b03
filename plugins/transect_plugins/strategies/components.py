"""The strategies and their options."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from transect.plugin import SearchStrategy

if TYPE_CHECKING:
    import numpy as np

    from transect.genetic import Generation, Problem


def _option(default: Any, description: str, **limits: Any) -> Any:
    return Field(
        default, description=description, json_schema_extra={"group": "Operators"}, **limits
    )


class Niching(SearchStrategy):
    """Splits the starting points into niches, each of which climbs with a step of its own."""

    name = "niching"

    niches: int = _option(16, "How many niches climb at a time.", ge=1, le=256)
    step: float = _option(0.1, "A niche's first step, as a share of a gene's range.", gt=0, le=0.5)
    start_share: float = _option(
        0.25, "The share of the budget that is spent on starting points.", gt=0, le=1
    )

    def evolve(self, problem: Problem, rng: np.random.Generator) -> Iterator[Generation]:
        from transect_plugins.strategies.niching import evolve_niches

        return evolve_niches(self, problem, rng)


class Published(SearchStrategy):
    """The options that the two published algorithms share, at the original program's settings."""

    population: int = _option(100, "Chromosomes in a generation.", ge=2, le=2000)
    generations: int = _option(50, "Generations after the first.", ge=0, le=2000)
    crossover: Literal["mean", "uniform"] = _option(
        "uniform", "Children are their parents' mean, or exchange genes."
    )
    exchange: float = _option(
        0.5, "The probability that uniform crossover exchanges a gene.", ge=0, le=1
    )
    crossover_share: float = _option(
        0.5, "The share of a generation that comes from crossover.", ge=0, le=1
    )
    mutation: float = _option(0.6, "The probability that a gene mutates.", ge=0, le=1)
    step: float = _option(0.1, "The largest mutation, as a share of a gene's range.", ge=0, le=1)


class Simple(Published):
    """The plain genetic algorithm, as published. It ends with one species."""

    name = "simple"

    selection: Literal["ranking", "roulette"] = _option(
        "ranking", "Parents are drawn by exponential ranking, or in proportion to fitness."
    )
    ranking_base: float = _option(0.95, "Rank i has this weight to the power i.", gt=0, le=1)
    elite: float = _option(0.2, "The share of the fittest that pass on unchanged.", ge=0, le=1)

    def evolve(self, problem: Problem, rng: np.random.Generator) -> Iterator[Generation]:
        from transect_plugins.strategies.published import evolve_simply

        return evolve_simply(self, problem, rng)


class Crowding(Published):
    """Deterministic crowding, as published. A child replaces the nearer parent if it is fitter."""

    name = "crowding"

    def evolve(self, problem: Problem, rng: np.random.Generator) -> Iterator[Generation]:
        from transect_plugins.strategies.published import evolve_by_crowding

        return evolve_by_crowding(self, problem, rng)
