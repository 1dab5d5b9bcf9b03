"""Every hook of the engine.

A plugin is a module named in the entry-point group `transect`. It implements any of these hooks,
marked with `transect.plugin.hookimpl`, and each returns a list of component classes. Hooks only
list: heavy imports belong inside the components' methods.

A plugin may declare further hooks by marking a function with `transect.plugin.hookspec`, as the
GAME plugin does for `transect_game_units`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from transect.plugin import components

hookspec = pluggy.HookspecMarker("transect")
hookimpl = pluggy.HookimplMarker("transect")


@hookspec
def transect_model_sources() -> list[type[components.ModelSource]]:
    """Ways to fit or load an ensemble, and to restore it from a session. See `--model`."""
    return []


@hookspec
def transect_function_layers() -> list[type[components.FunctionLayer]]:
    """Ways to draw the response over a slice. Each appears in the viewer's list of layers."""
    return []


@hookspec
def transect_spots_layers() -> list[type[components.SpotsLayer]]:
    """Ways to draw the rows near a slice. Each appears in the viewer's list of layers."""
    return []


@hookspec
def transect_views() -> list[type[components.View]]:
    """Arrangements of panels, such as the scatterplot matrix. See `--view`."""
    return []


@hookspec
def transect_search_strategies() -> list[type[components.SearchStrategy]]:
    """Ways to maximise a fitness, generation by generation. See `--strategy`."""
    return []


@hookspec
def transect_feature_selectors() -> list[type[components.FeatureSelector]]:
    """Ways to find the sets of columns that predict another. See `transect select --method`."""
    return []
