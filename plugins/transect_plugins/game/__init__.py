"""GAME: ensembles of networks that grow a layer at a time. It is the default model."""

import importlib
from typing import Any

from transect.plugin import ModelSource, hookimpl, hookspec
from transect_plugins.game.source import Game
from transect_plugins.game.units import BUILT_IN, Unit

__all__ = ["Game", "Unit"]


@hookimpl
def transect_model_sources() -> list[type[ModelSource]]:
    return [Game]


@hookspec
@hookimpl
def transect_game_units() -> list[type[Unit]]:
    """Types of unit that compete for a place in GAME's networks. See the option `game.units`."""
    return list(BUILT_IN)


def __getattr__(name: str) -> Any:
    """The estimators load on first use, since scikit-learn takes a second to import."""
    if name in ("GameClassifier", "GameRegressor"):
        return getattr(importlib.import_module(f"{__name__}.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
