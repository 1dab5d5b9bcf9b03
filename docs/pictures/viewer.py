"""Regenerates the viewer's screenshots beside this file.

Run it with a display of at least 1280 x 760, or as
`xvfb-run -a -s "-screen 0 1920x1080x24" python docs/pictures/viewer.py`.
"""

import os
import tempfile
from pathlib import Path

from PIL import Image
from qtpy.QtCore import QThread

import transect
from transect.viewer.launch import application
from transect.viewer.window import Window

HERE = Path(__file__).parent


def photograph(window, name):
    app = application()
    app.processEvents()
    while window.explorer and not window.explorer.finished:
        QThread.msleep(10)
        app.processEvents()
    path = HERE / f"{name}.png"
    window.grab().save(str(path))
    Image.open(path).convert("RGB").save(path, optimize=True)


def show(window, session, name, view, tab=None, **where):
    window.explore(session, session.state(view, **where))
    if tab:
        window.explorer.controls.setCurrentWidget(window.explorer.controls.layers)
        window.explorer.left.setCurrentWidget(window.explorer.steps)
    photograph(window, name)


def main():
    application()
    window = Window()
    window.choose_look("light")
    window.resize(1280, 760)
    window.show_start()
    window.show()
    photograph(window, "viewer-start")
    window.open("example:concrete")
    photograph(window, "viewer-preview")

    concrete = transect.explore("example:concrete")
    show(window, concrete, "viewer", "profiles", finding=0)
    show(window, concrete, "viewer-slice", "slice", "layers", x="cement", y="water")
    show(window, concrete, "viewer-search", "search", options={"search": {"generation": 1}})
    for view in ("matrix", "network", "ranking"):
        show(window, concrete, f"viewer-{view}", view)
    window.choose_look("dark")
    show(window, transect.explore("example:spirals"), "viewer-classes", "slice")
    window.release()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"TRANSECT_HOME": home, "QT_FONT_DPI": "96"}
        main()
