"""A user's options of views and layers, put into a view state."""

from collections.abc import Mapping
from typing import Any

from transect.plugin.components import Layer, View
from transect.plugin.registry import Registry
from transect.scene.state import LayerState, ViewState


def with_options(
    state: ViewState,
    registry: Registry,
    saved: Mapping[str, dict[str, Any]],
    given: Mapping[str, dict[str, Any]] | None,
) -> ViewState:
    """The state with the options that `explore` was given, and over them those given now."""
    views, layers = dict(state.options), dict(state.layers)
    changed = registry.check_options(given)
    for component in (*registry.all(View), *registry.all(Layer)):
        name = component.name
        if name not in saved and name not in changed:
            continue
        options = saved.get(name, {}) | changed.get(name, {})
        if issubclass(component, View):
            views[name] = views.get(name, {}) | options
        else:
            layers[name] = LayerState(options=options)
    return state.replace(options=views, layers=layers)
