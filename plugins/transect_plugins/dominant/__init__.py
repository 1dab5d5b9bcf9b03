"""Dominant features: genetic searches for the sets of columns that predict another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from transect.plugin import FeatureSelector, hookimpl

if TYPE_CHECKING:
    from transect.plugin import FeatureSets, Selecting


class Genetic(FeatureSelector):
    """Small sets, evolved in a niche for each output and confirmed on held-out rows."""

    name = "genetic"

    size: int = Field(6, ge=1, le=30, description="The most inputs in a set.")
    gain: float = Field(0.01, ge=0, lt=1, description="What each input must add to R squared.")
    significance: float = Field(
        0.05, gt=0, le=1, description="The largest p-value of an input on the held-out rows."
    )
    sets: int = Field(
        3, ge=1, le=100, description="The most sets for one output. They share no input."
    )
    population: int = Field(8, ge=2, le=1000, description="Chromosomes in each output's niche.")
    generations: int = Field(30, ge=1, le=10_000, description="The most generations.")
    stall: int = Field(3, ge=1, description="A niche stops after so many with no gain.")

    def select(self, selecting: Selecting) -> FeatureSets:
        from transect_plugins.dominant.niches import find_sets

        return find_sets(self, selecting)


class Paper(FeatureSelector):
    """The published searches, with no limit on a set's size. Trust only the held-out R."""

    name = "paper"

    population: int = Field(50, ge=2, le=10_000, description="Chromosomes in a generation.")
    generations: int = Field(100, ge=1, le=100_000, description="The most generations.")
    stall: int = Field(15, ge=1, description="Stop after so many with no better best.")
    mutation: float = Field(0.5, ge=0, le=1, description="The chance that a child is mutated.")
    redraws: int = Field(
        5, ge=0, le=1000, description="Redraws of a first population wholly above the threshold."
    )
    most: int = Field(100, ge=1, description="The most sets reported from the archive.")

    def select(self, selecting: Selecting) -> FeatureSets:
        from transect_plugins.dominant.paper import find_sets

        return find_sets(self, selecting)


@hookimpl
def transect_feature_selectors() -> list[type[FeatureSelector]]:
    return [Genetic, Paper]
