"""What the viewer remembers between runs."""

import os
from pathlib import Path

import platformdirs
from qtpy.QtCore import QSettings

_MOST_RECENT = 8


def home() -> Path:
    """The folder of the settings and the recovery copies."""
    return Path(os.environ.get("TRANSECT_HOME") or platformdirs.user_data_path("transect", False))


def settings() -> QSettings:
    return QSettings(str(home() / "viewer.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    """The tables and sessions opened last that are still there, newest first."""
    return [path for path in map(Path, settings().value("recent", [], list)) if path.is_file()]


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *recent_files()])
    settings().setValue("recent", [str(each) for each in paths][:_MOST_RECENT])


def forget_files() -> None:
    settings().remove("recent")
