"""How long the viewer takes from a slider's move to the finished frame.

Run it with a display, or as `xvfb-run -a python benchmarks/viewer.py`. The tables are generated.
Each figure is the median over moves to values not seen before, so no frame comes from a cache. A
move is a mouse event on the slider of an input that the slice holds fixed, and it ends when the
picture for that value has been painted in a 1280 x 720 window.
On a busy machine the viewer drops to coarser pictures, which the last row of the table shows.
"""

import os
import statistics
import tempfile
import time

import numpy as np
import pandas as pd
from measuring import heading, line, run_parts
from qtpy.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from qtpy.QtGui import QMouseEvent
from qtpy.QtWidgets import QApplication

import transect
from transect.viewer.launch import application
from transect.viewer.window import Window

INPUTS = [f"x{number}" for number in range(12)]
SAMPLES = 256
LONG = 1_000_000
MOVES, WARM_UP = 30, 5


def table(rows):
    """Twelve inputs that all matter, some of them together."""
    rng = np.random.default_rng(0)
    x = rng.random((rows, len(INPUTS)))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    y += x[:, 3:] @ np.linspace(8, 2, len(INPUTS) - 3) + rng.normal(size=rows)
    return pd.DataFrame(x, columns=INPUTS).assign(y=y)


class Bench:
    """A window on one table."""

    def __init__(self, rows):
        application()
        session = transect.explore(rows, "y")

        self.window = Window()
        self.window.resize(1280, 720)
        self.window.explore(session, session.state("slice", x="x0", y="x1"))
        self.window.show()
        self.explorer = self.window.explorer
        self.slider = self.explorer.controls.inputs.controls["x3"].slider
        self.places = iter(np.random.default_rng(0).permutation(np.arange(50, 200)))

    def run(self, view, whole):
        """The seconds for each move of one drag, and the samples along each panel's side."""

        explorer, document = self.explorer, self.explorer.document
        document.commit(document.state.replace(view=view))
        until(lambda: explorer.finished and not document.writer.busy)

        def painted():
            current = explorer.picture.shown.state == document.state
            return current and (
                not whole or (explorer.frames.finished and self.samples() >= SAMPLES)
            )

        seconds, samples = [], []
        self.send(QEvent.Type.MouseButtonPress, self.slider.pixel(self.slider.value))
        for _ in range(WARM_UP + MOVES):
            before, start = document.state, time.perf_counter()
            self.send(QEvent.Type.MouseMove, next(self.places))
            until(painted)
            if document.state != before:
                seconds.append(time.perf_counter() - start)
                samples.append(self.samples())
        self.send(QEvent.Type.MouseButtonRelease, 0)
        until(lambda: explorer.finished and not document.writer.busy)
        explorer.picture.repaint()
        return statistics.median(seconds[WARM_UP:]), min(samples[WARM_UP:])

    def samples(self):
        planes = [panel for panel in self.explorer.picture.shown.frame.panels if panel.y.input]
        images = [next(m for m in panel.marks if m.type == "image") for panel in planes]
        return min(min(image.rgba.shape[:2]) for image in images)

    def send(self, kind, x):

        left = Qt.MouseButton.LeftButton
        event = QMouseEvent(kind, QPointF(x, 9), left, left, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.slider, event)

    def close(self):
        self.window.release()
        self.window.hide()


def until(condition):

    wake = QTimer(interval=20)
    wake.start()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def peer(rows, size):
    """The seconds for a 100-tree forest on all cores to predict a slice, and Agg to redraw it."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from sklearn.ensemble import RandomForestRegressor

    x, y = rows[INPUTS].to_numpy(), rows["y"].to_numpy()
    forest = RandomForestRegressor(100, n_jobs=-1, random_state=0).fit(x, y)
    grid = np.full((SAMPLES**2, len(INPUTS)), 0.5)
    grid[:, :2] = np.stack(np.meshgrid(*[np.linspace(0, 1, SAMPLES)] * 2), -1).reshape(-1, 2)
    figure = Figure((size.width() / 100, size.height() / 100), dpi=100)
    canvas, axes = FigureCanvasAgg(figure), figure.subplots()
    blank = np.zeros((SAMPLES, SAMPLES))
    image = axes.imshow(blank, extent=(0, 1, 0, 1), origin="lower", vmin=y.min(), vmax=y.max())
    figure.colorbar(image)
    axes.scatter(x[:, 0], x[:, 1], c=y, s=9)
    seconds = []
    for value in np.linspace(0.2, 0.8, WARM_UP + MOVES):
        start = time.perf_counter()
        grid[:, 3] = value
        image.set_data(forest.predict(grid).reshape(SAMPLES, SAMPLES))
        canvas.draw()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[WARM_UP:])


def slices(data):
    """The short table, against the peer, and the matrix against the slice."""
    rows = table(5000)
    bench = Bench(rows)
    size = bench.explorer.picture.size()
    one, _ = bench.run("slice", whole=True)
    matrix, dragged = bench.run("matrix", whole=False)
    settled, panels = bench.samples(), len(bench.explorer.picture.shown.frame.panels)
    bench.close()
    theirs = peer(rows, size)
    heading("measure", "figure", "target")
    against = f"{theirs / one:.1f} times as fast as a forest and matplotlib ({ms(theirs)})"
    line("256 x 256 slice, 5,000 rows", f"{ms(one)}; {against}", "at least 3 times")
    dragging = f"{ms(matrix)}; {matrix / one:.1f} times one slice"
    line(f"12 x 12 matrix ({panels} panels), dragging", dragging, "at most 4 times")
    line("its samples a side", f"{dragged} dragging, {settled} settled", "at least 48, then more")


def long_table(data):
    times = []
    for rows in (5000, LONG):
        bench = Bench(table(rows))
        times.append(bench.run("slice", whole=True)[0])
        bench.close()
    heading("measure", "figure", "target")
    figure = f"{ms(times[1])}; {times[1] / times[0]:.1f} times that of 5,000 rows ({ms(times[0])})"
    line(f"256 x 256 slice, {LONG:,} rows", figure, "at most 3 times")


def ms(seconds):
    return f"{seconds * 1000:.0f} ms"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"TRANSECT_HOME": home, "QT_FONT_DPI": "96"}
        run_parts(__doc__, {"slices": slices, "long": long_table}, data=False)
