"""How a session was made, so that it can be made again."""

import importlib.metadata
import numbers
import os
import platform
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from transect.plugin.registry import Registry
from transect.session.contents import Contents


def repeatable(files: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """The keywords as JSON: a file by its name, never its path, and an object by its type."""
    files = {keyword: value for keyword, value in files.items() if value is not None}
    objects = [k for k, value in files.items() if not isinstance(value, str | os.PathLike)]
    names = {k: type(v).__name__ if k in objects else Path(v).name for k, v in files.items()}
    plain = {keyword: _plain(value) for keyword, value in settings.items() if value is not None}
    return names | plain | ({"objects": objects} if objects else {})


def _plain(value: Any) -> Any:
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return [f"{name}={_kind(kind)}" for name, kind in value.items()]
    if np.iterable(value):
        return [str(each) for each in value]
    return int(value) if isinstance(value, numbers.Integral) else str(value)


def _kind(kind: Any) -> str:
    """As `--kind` spells it. Python also takes the levels of an ordinal column as a list."""
    return kind if isinstance(kind, str) else f"ordinal:{','.join(map(str, kind))}"


def versions(registry: Registry) -> dict[str, str]:
    """Of Python, of the packages that compute, and of those that offer plugins."""
    found = {"python": platform.python_version()}
    found |= {name: importlib.metadata.version(name) for name in ("transect", "numpy", "numba")}
    packages = {plugin.distribution for plugin in registry.plugins if plugin.components}
    return found | dict(sorted((each.name, each.version) for each in packages if each))


def repeat_command(contents: Contents) -> str:
    """The command that makes the session again, or the call if it was given Python objects."""
    settings = dict(contents.settings)
    if objects := settings.pop("objects", None):
        settings |= {"options": contents.options} if contents.options else {}
        given = (f"{k}={f'<your {v}>' if k in objects else repr(v)}" for k, v in settings.items())
        return f"transect.explore({', '.join(given)})"
    words = ["transect", "explore", settings.pop("table", contents.table.name)]
    for name, value in settings.items():
        if isinstance(value, list) and name not in ("kind", "missing"):
            value = ",".join(value)
        for each in value if isinstance(value, list) else [value]:
            words += [f"--{name}"] if each is True else [f"--{name}", str(each)]
    for component, options in contents.options.items():
        for option, value in options.items():
            text = ",".join(map(str, value)) if isinstance(value, list) else value
            words += ["--set", f"{component}.{option}={text}"]
    return shlex.join(words)
