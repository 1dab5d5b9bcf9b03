"""Fixtures that tests in several folders share."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import transect
from transect import cli


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True, scope="session")
def _private_settings(tmp_path_factory):
    os.environ["TRANSECT_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def oven():
    """A table whose truth is known: crust = 0.5 heat - 20 steam + 15 [tray is steel] + noise."""
    rng = np.random.default_rng(7)
    frame = pd.DataFrame(
        {
            "heat": rng.uniform(150, 250, 240).round(1),
            "steam": rng.uniform(0, 1, 240).round(3),
            "tray": rng.choice(["stone", "steel", "glass"], 240),
            "idle": rng.normal(size=240).round(3),
        }
    )
    crust = 0.5 * frame.heat - 20 * frame.steam + 15 * (frame.tray == "steel")
    return frame.assign(crust=(crust + rng.normal(0, 1, 240)).round(2))


@pytest.fixture(scope="session")
def oven_file(oven, tmp_path_factory):
    """A saved session of the oven. Tests that change it use `oven_copy`."""
    path = tmp_path_factory.mktemp("oven") / "oven.h5"
    session = transect.explore(oven)
    session.record("slice", x="heat", y="steam", at={"tray": "steel"}, caption="The steel tray")
    session.save(path)
    return path


@pytest.fixture
def oven_copy(oven_file, tmp_path):
    return Path(shutil.copy(oven_file, tmp_path))


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `transect ...` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        status = cli.run([str(each) for each in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def program():
    """The installed command, for tests that need a process of its own."""
    return shutil.which("transect", path=Path(sys.executable).parent)


@pytest.fixture(scope="session")
def no_display():
    """An environment in which no window can open."""
    return {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
