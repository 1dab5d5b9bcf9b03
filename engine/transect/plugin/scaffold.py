"""Writing a new plugin project."""

import re
from pathlib import Path

import jinja2

from transect.errors import TransectError, unknown
from transect.plugin.components import API_VERSION
from transect.plugin.registry import Registry

KINDS = {
    "function-layer": ("transect_function_layers", "transect explore"),
    "spots-layer": ("transect_spots_layers", "transect explore"),
    "view": ("transect_views", "transect explore"),
    "model": ("transect_model_sources", "transect explore --model {}"),
    "strategy": ("transect_search_strategies", "transect explore --strategy {}"),
    "selector": ("transect_feature_selectors", "transect select example:iris --method {}"),
    "unit": ("transect_game_units", "transect explore --set game.units={},linear"),
}
"""For each `--kind`, its hook and a command that uses the example."""


def write_project(folder: Path, kind: str, registry: Registry) -> None:
    """An installable project with one working component, named after the folder, and its tests."""
    kind = _find_kind(kind)
    name = re.sub(r"^transect[-_]", "", folder.name.lower())
    if not re.fullmatch(r"[a-z]([a-z0-9_-]*[a-z0-9])?", name):
        raise TransectError(
            f"'{folder.name}' cannot name a plugin. Start with a letter, and use only letters, "
            "digits, - and _."
        )
    if name in registry or name in (
        "plugins",
        "regions",
        *(each.name for each in registry.plugins),
    ):
        raise TransectError(f"The name '{name}' is taken. Choose another.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TransectError(f"{folder} already exists. Choose another name.")

    hook, usage = KINDS[kind]
    module = "transect_" + name.replace("-", "_")
    title = re.sub(r"[-_]", "", name.title()) + kind.rpartition("-")[2].title()
    values = {"kind": kind, "hook": hook, "usage": usage.format(name), "api": API_VERSION}
    values |= {"name": name, "module": module, "package": f"transect-{name}", "title": title}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("transect.plugin"), keep_trailing_newline=True, trim_blocks=True
    )
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}.py": "module.py",
        f"tests/test_{module}.py": "test.py",
    }
    try:
        (folder / "tests").mkdir(parents=True)
        for path, template in files.items():
            text = templates.get_template(f"{template}.jinja").render(values)
            (folder / path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise TransectError(f"Cannot write {folder}: {error.strerror}.") from error


def _find_kind(given: str) -> str:
    """By its own name or its hook's, in any of the likely spellings."""
    wanted = re.sub(r"[_ ]", "-", given.lower()).removeprefix("transect-")
    for kind, (hook, _) in KINDS.items():
        plural = hook.removeprefix("transect_").replace("_", "-")
        if wanted in (kind, plural, re.sub(r"ies$", "y", plural).removesuffix("s")):
            return kind
    raise unknown("kind of plugin", given, KINDS)
