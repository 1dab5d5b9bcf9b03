"""Finds the installed plugins and collects their components."""

import copy
import functools
import importlib.metadata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pluggy

from transect import hookspecs
from transect.errors import TransectError, unknown
from transect.plugin.components import API_VERSION, Component

C = TypeVar("C", bound=Component)


@dataclass
class Plugin:
    """An entry point, with what it offers or why it offers nothing."""

    name: str
    distribution: importlib.metadata.Distribution | None
    components: list[type[Component]] = field(default_factory=list)
    error: str | None = None


class Registry:
    """The components that can be used, by name. `Registry()` is empty."""

    def __init__(self) -> None:
        self.plugins: list[Plugin] = []
        self._components: dict[str, type[Component]] = {}
        self._options: dict[str, dict[str, Any]] = {}

    def with_options(self, options: dict[str, dict[str, Any]]) -> "Registry":
        """The same components, which `make` gives the user's options, by component name."""
        configured = copy.copy(self)
        configured._options = options
        return configured

    def all(self, kind: type[C]) -> list[type[C]]:
        """Every component of a kind, the built-in ones first."""
        return [each for each in self._components.values() if issubclass(each, kind)]

    def __contains__(self, name: str) -> bool:
        return name in self._components

    def get(self, kind: type[C], name: str) -> type[C]:
        """The component with this name."""
        found = self._components.get(name)
        if found is not None and issubclass(found, kind):
            return found
        error = unknown(getattr(kind, "kind", "component"), name, [c.name for c in self.all(kind)])
        if not self.plugins:
            raise TransectError(f"{error} No plugins are loaded: leave out --no-plugins.")
        if failed := [plugin.name for plugin in self.plugins if plugin.error]:
            raise TransectError(
                f"{error} These plugins failed: {', '.join(failed)}. `transect plugins` says why."
            )
        raise error

    def settable(self, name: str) -> type[Component]:
        """Whatever `--set` can name: a component of any kind, or the region search itself."""
        from transect.regions.options import RegionOptions

        return RegionOptions if name == RegionOptions.name else self.get(Component, name)

    def check_options(self, options: Any) -> dict[str, dict[str, Any]]:
        """A user's options by component, validated and as JSON values. None gives none."""
        options = options or {}
        if not isinstance(options, Mapping) or not all(
            isinstance(given, dict) for given in options.values()
        ):
            raise TransectError(
                f"Cannot read the options {options!r}. Write them by component, as in "
                '{"regions": {"effort": 0.5}}.'
            )
        return {
            name: self.settable(name).configured(given).model_dump(mode="json", include=set(given))
            for name, given in options.items()
        }

    def make(self, kind: type[C], name: str, options: dict[str, Any] | None = None) -> C:
        """The component with this name and these options."""
        return self.get(kind, name).configured(self._options.get(name, {}) | (options or {}))

    def add(self, component: type[Component]) -> None:
        """Add a component that belongs to no package, replacing one that was added this way."""
        _check_component(component)
        self._check_free(component.name)
        self._components[component.name] = component

    def load_installed(self) -> None:
        """Load every entry point. A plugin that fails is noted, and offers nothing."""
        manager = pluggy.PluginManager("transect")
        manager.add_hookspecs(hookspecs)
        modules = []
        for entry in sorted(importlib.metadata.entry_points(group="transect"), key=_built_in_first):
            plugin = Plugin(entry.name, entry.dist)
            self.plugins.append(plugin)
            try:
                modules.append((plugin, _import(entry, manager)))
            except (Exception, SystemExit) as error:
                plugin.error = _describe(error)
        # Only now are all hooks known, since a plugin may declare one that another implements.
        for plugin, module in modules:
            try:
                self._collect(plugin, module, manager)
            except Exception as error:
                plugin.error = _describe(error)

    def _collect(self, plugin: Plugin, module: object, manager: pluggy.PluginManager) -> None:
        manager.register(module)
        hooks = [name for name, caller in vars(manager.hook).items() if caller.has_spec()]
        offered: dict[str, type[Component]] = {}
        for caller in manager.get_hookcallers(module) or []:
            if caller.name not in hooks:
                raise unknown("hook", caller.name, hooks)
            (hook,) = (each for each in caller.get_hookimpls() if each.plugin is module)
            listed = hook.function()
            if not isinstance(listed, list | tuple):
                raise TransectError(f"{caller.name} must return a list of component classes.")
            for component in listed:
                _check_component(component)
                if component.hook != caller.name:
                    raise TransectError(f"{component.name} must be listed by {component.hook}.")
                if component.name in offered:
                    raise TransectError(f"It lists two components named '{component.name}'.")
                self._check_free(component.name)
                offered[component.name] = component
        if not offered:
            raise TransectError("It offers no component. Is each hook marked with @hookimpl?")
        plugin.components = list(offered.values())
        self._components |= offered

    def _check_free(self, name: str) -> None:
        for plugin in self.plugins:
            if any(component.name == name for component in plugin.components):
                raise TransectError(
                    f"The name '{name}' is taken by the plugin {plugin.name}. Choose another."
                )


@functools.cache
def installed() -> Registry:
    """The registry of this process, with every installed plugin."""
    registry = Registry()
    registry.load_installed()
    return registry


def register(component: type[C]) -> type[C]:
    """Make a component usable in this process without packaging it. Works as a decorator."""
    installed().add(component)
    return component


def _built_in_first(entry: importlib.metadata.EntryPoint) -> tuple[bool, str]:
    return not entry.module.startswith("transect_plugins."), entry.name


def _import(entry: importlib.metadata.EntryPoint, manager: pluggy.PluginManager) -> object:
    module = entry.load()
    needed = getattr(module, "TRANSECT_API", API_VERSION)
    if needed > API_VERSION:
        raise TransectError(
            f"It needs plugin API {needed}, and this Transect has {API_VERSION}. Upgrade Transect."
        )
    if any(manager.parse_hookspec_opts(module, name) for name in vars(module)):
        manager.add_hookspecs(module)
    return module


def _check_component(component: Any) -> None:
    if not (isinstance(component, type) and issubclass(component, Component)):
        raise TransectError(f"{component!r} is not a component class. List the class itself.")
    if "name" in component.model_fields:
        raise TransectError(f'In {component.__name__}, write `name = "..."` with no annotation.')
    if not hasattr(component, "name") or not hasattr(component, "hook"):
        raise TransectError(f"{component.__name__} needs a `name`, and a kind as its base class.")
    if component.__abstractmethods__:
        raise TransectError(f"{component.name} lacks {', '.join(component.__abstractmethods__)}.")
    if required := [name for name, info in component.model_fields.items() if info.is_required()]:
        raise TransectError(f"The option {component.name}.{required[0]} needs a default.")


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, TransectError) else f"{type(error).__name__}: {error}"
