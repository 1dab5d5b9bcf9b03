"""Opening a saved session."""

import os
from pathlib import Path
from typing import Any

from transect.plugin.registry import Registry, installed
from transect.session.session import Session
from transect.session.storage import read_session


def load(
    path: str | os.PathLike[str],
    *,
    model: Any = None,
    trust: bool = False,
    registry: Registry | None = None,
) -> Session:
    """Open a session file. `model` attaches the user's own model, where the file lacks it."""
    path = Path(path).expanduser()
    session = Session(read_session(path), registry or installed())
    session.files.remember(path)
    session.path, session.unsaved = path, False
    if model is not None:
        session.attach(model, trust=trust)
    return session
