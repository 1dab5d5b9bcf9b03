"""`transect plugins`, with `show` and `new`."""

import itertools
import json
from pathlib import Path
from typing import Any

from cyclopts import App

from transect.cli import flags
from transect.cli.terminal import print_json, say

plugins = App(
    name="plugins", help="List plugins, show a component's options, or start a new plugin."
)


@plugins.default
def listing(*, as_json: flags.Json = False, no_plugins: flags.NoPlugins = False) -> None:
    """List the plugins, their components, and any that failed."""
    loaded = flags.registry(no_plugins).plugins
    if as_json:
        entries = [
            {
                "name": plugin.name,
                "components": [
                    {"kind": each.kind, "name": each.name} for each in plugin.components
                ],
                "error": plugin.error,
            }
            for plugin in loaded
        ]
        print_json({"plugins": entries})
        return
    width = max((len(plugin.name) for plugin in loaded), default=0) + 2
    for plugin in loaded:
        by_kind = itertools.groupby(plugin.components, lambda each: each.kind)
        lines = [f"{kind}: {', '.join(each.name for each in same)}" for kind, same in by_kind]
        for number, line in enumerate(lines or [f"FAILED. {plugin.error}"]):
            say(line, ("" if number else plugin.name).ljust(width))
    if not loaded:
        say("No plugins are loaded.")


@plugins.command
def show(name: str, /, *, as_json: flags.Json = False, no_plugins: flags.NoPlugins = False) -> None:
    """List a component's options, which --set NAME.OPTION=VALUE sets.

    Parameters
    ----------
    name
        A component, or 'regions' for the fitness of the region search.
    """
    component = flags.registry(no_plugins).settable(name)
    options = component.model_json_schema().get("properties", {})
    if as_json:
        about = {"name": name, "kind": component.kind, "summary": component.summary()}
        print_json(about | {"options": options})
        return
    say(f"{name} ({component.kind}): {component.summary()}")
    for option, schema in options.items():
        say()
        say(f"{name}.{option} = {_spelled(schema.get('default'))}   ({_allowed(schema)})")
        say(schema.get("description", ""), "    ")
    if not options:
        say("It has no options.")


@plugins.command
def new(name: Path, /, *, kind: str = "function-layer") -> None:
    """Write an installable plugin project, with a working example and its tests.

    Parameters
    ----------
    name
        The folder to make. The plugin takes its name.
    kind
        function-layer, spots-layer, view, model, strategy, selector or unit.
    """
    from transect.plugin.scaffold import write_project

    write_project(name, kind, flags.registry(False))
    say(f"Wrote {name}. To install and test it:")
    say(f"cd {name} && pip install -e . pytest && pytest", "    ")


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_spelled, value))
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)


def _allowed(schema: dict[str, Any]) -> str:
    """What a JSON schema admits, in words."""
    if "anyOf" in schema:
        return ", or ".join(map(_allowed, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(map(_spelled, schema["enum"]))
    names = {
        "null": "none",
        "array": "a list, with commas",
        "boolean": "true or false",
        "string": "text",
    }
    bounds = {
        "minimum": "from",
        "exclusiveMinimum": "above",
        "maximum": "up to",
        "exclusiveMaximum": "below",
    }
    limits = [f"{word} {schema[key]:g}" for key, word in bounds.items() if key in schema]
    kind = schema.get("type", "any value")
    return " ".join([names.get(kind, kind), *limits])
