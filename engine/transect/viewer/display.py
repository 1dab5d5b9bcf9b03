"""Whether a window can open. Qt aborts the process when it cannot, so a child process asks."""

import functools
import os
import re
import subprocess
import sys

PACKAGES = (
    "libgl1 libegl1 libfontconfig1 libglib2.0-0 libdbus-1-3 libxkbcommon-x11-0 libxcb-icccm4 "
    "libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xinerama0"
)
_SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_NO_OPENGL = 3
_PROBE = f"""
import os
from qtpy.QtGui import QGuiApplication, QOpenGLContext
app = QGuiApplication([])
context = QOpenGLContext()
os._exit(0 if context.create() and context.format().majorVersion() >= 2 else {_NO_OPENGL})
"""


def display_problem() -> str | None:
    """Why no window can open and what to do about it, or None where one can."""
    screen = tuple(os.environ.get(name, "") for name in _SCREEN_VARIABLES)
    if sys.platform == "linux" and not any(screen):
        return "There is no display."
    return _probe(screen)


@functools.cache
def _probe(screen: tuple[str, ...]) -> str | None:
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", _PROBE],
            env=os.environ | {"QT_DEBUG_PLUGINS": "1"},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
        )
    except subprocess.TimeoutExpired:
        return "The display does not answer."
    return explain(child.returncode, child.stderr) if child.returncode else None


def explain(status: int, log: str) -> str:
    """The cause and the remedy, from the exit status and the messages of a Qt that failed."""
    install = f"On Debian or Ubuntu, run: sudo apt-get install {PACKAGES}"
    if library := re.search(r"(lib[\w.+-]+): cannot open shared object file", log):
        return f"The viewer needs the system library {library[1]}. {install}."
    if status == _NO_OPENGL:
        remedy = f"{install} libgl1-mesa-dri" if sys.platform == "linux" else "Update its driver"
        return f"This display has no OpenGL 2. {remedy}."
    if "QtBindingsNotFoundError" in log:
        return f"Qt cannot be loaded. Install it with `pip install PyQt5`. {install}."
    return "There is no display that Qt can connect to."
