"""Real packages, built and installed into a folder that only these tests' processes see."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from transect.plugin import Registry
from transect.plugin.scaffold import KINDS, write_project

GUIDE = Path(__file__).parents[3] / "docs" / "plugins.md"
LAYER = """
from transect.plugin import FunctionLayer, hookimpl
class Mine(FunctionLayer):
    name = "{name}"
    def draw(self, cut): ...
@hookimpl
def {hook}():
    return [Mine]
"""
FAULTY = {
    "absent": ("import no_such_library", "no_such_library"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "typo": (
        LAYER.format(name="a", hook="transect_function_layer"),
        "mean 'transect_function_layers'",
    ),
    "misplaced": (LAYER.format(name="b", hook="transect_views"), "must be listed by"),
    "aardvark": (
        LAYER.format(name="game", hook="transect_function_layers"),
        "taken by the plugin game",
    ),
    "future": (
        "TRANSECT_API = 99" + LAYER.format(name="c", hook="transect_function_layers"),
        "API 99",
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("plugins")


@pytest.fixture(scope="module")
def run(folder):
    """Installs a scaffold of each kind, the tutorial's plugin and the faulty ones."""
    for kind in KINDS:
        write_project(folder / f"my-{kind}", kind, Registry())
    (folder / "tutorial").mkdir()
    for name, text in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', GUIDE.read_text(), re.DOTALL):
        (folder / "tutorial" / name).write_text(text)
    (folder / "faulty").mkdir()
    for name, (source, _) in FAULTY.items():
        (folder / "faulty" / f"faulty_{name}.py").write_text(source)
    (folder / "faulty" / "pyproject.toml").write_text(
        '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
        '[tool.hatch.build]\ninclude = ["*.py"]\n'
        '[project]\nname = "faulty"\nversion = "1"\n[project.entry-points.transect]\n'
        + "".join(f'{name} = "faulty_{name}"\n' for name in FAULTY)
    )
    projects = list(folder.iterdir())

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(folder / "site")}
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    offline = ["--offline", "--no-cache", "--no-build-isolation", "--python", sys.executable]
    run("-m", "uv", "pip", "install", *offline, "--target", "site", *projects)
    return run


def test_each_scaffold_passes_its_own_tests(run):
    report = run("-m", "pytest", "-q", "-p", "no:pytest-qt", *(f"my-{kind}" for kind in KINDS))
    assert f"{2 * len(KINDS)} passed" in report


def test_faulty_plugins_are_reported_and_stop_nothing_else(run):
    listed = json.loads(run("-m", "transect", "plugins", "--json"))["plugins"]
    errors = {plugin["name"]: plugin["error"] for plugin in listed if plugin["error"]}
    assert errors.keys() == FAULTY.keys()
    assert all(message in errors[name] for name, (_, message) in FAULTY.items())


def test_the_plugins_work_together_and_the_session_outlives_them(run, folder, command):
    ours = ["--model", "my-model", "--strategy", "my-strategy", "--set", "threshold.level=0.6"]
    summary = json.loads(run("-m", "transect", "explore", "example:balls", *ours, "--json"))
    assert "z" in {finding["input"] for finding in summary["targets"][0]["findings"]}
    run("-m", "transect", "replay", "balls.h5", "--check")
    run("-m", "transect", "render", "balls.h5", "--view", "my-view", "-o", "view.png")

    without = command("replay", folder / "balls.h5", "-o", "steps")
    assert without.status == 0
    assert all(name in without.err for name in ("my-model", "my-function-layer", "threshold"))


def test_the_tutorial_is_short(run, folder):
    assert (
        10
        < sum(len(path.read_text().splitlines()) for path in (folder / "tutorial").glob("*.*"))
        < 40
    )


def test_new_refuses_a_name_that_is_taken_or_a_folder_with_files(command):
    assert command("plugins", "new", "ridge", "--kind", "transect_model_sources").status == 0
    assert "transect_model_sources" in Path("ridge/transect_ridge.py").read_text()
    assert "already exists" in command("plugins", "new", "ridge").err
    assert "is taken" in command("plugins", "new", "game").err
