"""The desktop application. Importing this module imports no Qt."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from transect.errors import TransectError
from transect.viewer.display import display_problem

if TYPE_CHECKING:
    from transect.scene import ViewState
    from transect.session.session import Session

__all__ = ["display_problem", "main", "open_viewer"]


def open_viewer(
    session: Session | None = None,
    *,
    state: ViewState | None = None,
    screenshot: str | Path | None = None,
    replay: bool = False,
    file: Path | None = None,
) -> None:
    """Show a session, a table or session in `file`, or the start screen.

    It returns when the window closes, or at once in a notebook, where the window stays live. With
    `screenshot`, it saves the window as an image and closes it.
    """
    if problem := display_problem():
        raise TransectError(f"{problem} `transect report` and `transect render` need no window.")
    from transect.viewer.launch import launch

    launch(session, state, Path(screenshot) if screenshot else None, replay, file)


def main() -> None:
    """The `transect-viewer` program, which opens the file that it is given."""
    try:
        open_viewer(file=Path(sys.argv[1]) if len(sys.argv) > 1 else None)
    except TransectError as error:
        sys.exit(str(error))
