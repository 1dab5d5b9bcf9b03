"""The live painter.

It draws off screen and hands Qt an image. An OpenGL widget would make Qt compose the whole window
through OpenGL for each frame, which without a graphics card costs more than the picture does.
"""

import functools
import math

import numpy as np
from qtpy.QtCore import QRectF
from qtpy.QtGui import QImage, QOffscreenSurface, QOpenGLContext, QPainter
from vispy import gloo
from vispy.gloo.context import FakeCanvas, set_current_canvas

from transect.errors import TransectError
from transect.records import Array
from transect.scene.marks import Mark, Text
from transect.scene.sheet import Box, Plot, Sheet
from transect.viewer.paint import geometry, lettering
from transect.viewer.paint.shaders import PROGRAMS

_OVER_OPAQUE = ("src_alpha", "one_minus_src_alpha", "zero", "one")


class Painter:
    """An OpenGL context with its programs. Use it on the interface thread."""

    def __init__(self) -> None:
        self._surface = QOffscreenSurface()
        self._surface.create()
        self._context = QOpenGLContext()
        if not (self._context.create() and self._context.makeCurrent(self._surface)):
            raise TransectError("OpenGL cannot start. Update the graphics driver.")
        self._canvas = FakeCanvas()
        self._programs = {name: gloo.Program(*sources) for name, sources in PROGRAMS.items()}
        self._vertices = gloo.VertexBuffer()
        self._triangles = gloo.IndexBuffer()
        self._atlas = gloo.Texture2D((1, 1, 4))
        self._programs["images"]["atlas"] = self._atlas
        self._target = gloo.FrameBuffer(color=gloo.RenderBuffer((1, 1, 4)))
        self._chrome: tuple[object, list[Mark], list[geometry.Batch]] = (None, [], [])

    def paint(self, sheet: Sheet, scale: float = 1.0) -> QImage:
        """The sheet, at `scale` device pixels to a logical one."""
        width, height = math.ceil(sheet.width * scale), math.ceil(sheet.height * scale)
        batches = geometry.batches(sheet.plots, scale) + self._chrome_batches(sheet, scale)
        self._context.makeCurrent(self._surface)
        set_current_canvas(self._canvas)
        if self._target.shape != (height, width):
            self._target.resize((height, width))
        with self._target:
            gloo.set_viewport(0, 0, width, height)
            gloo.set_state(blend=True, blend_func=_OVER_OPAQUE)
            gloo.clear(color=geometry.rgba(sheet.background), depth=False, stencil=False)
            for batch in batches:
                self._draw(batch, (width, height), scale)
            self._canvas.flush()
            pixels = gloo.gl.glReadPixels(
                0, 0, width, height, gloo.gl.GL_RGBA, gloo.gl.GL_UNSIGNED_BYTE
            )
        image = QImage(pixels, width, height, QImage.Format.Format_RGBX8888)
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        _write_texts(image, sheet, scale)
        image.setDevicePixelRatio(scale)
        return image

    def _chrome_batches(self, sheet: Sheet, scale: float) -> list[geometry.Batch]:
        shapes: list[Mark] = [mark for mark in sheet.chrome if not isinstance(mark, Text)]
        key = (sheet.width, sheet.height, scale, *map(id, shapes))
        if key != self._chrome[0]:
            # The marks are kept with their key, so that no other object can take their ids.
            self._chrome = key, shapes, geometry.batches([_chrome_plot(sheet)], scale)
        return self._chrome[2]

    def _draw(self, batch: geometry.Batch, size: tuple[int, int], scale: float) -> None:
        program = self._programs[batch.program]
        self._vertices.set_data(batch.vertices)
        program.bind(self._vertices)
        program["size"] = size
        if batch.atlas is not None:
            self._atlas.set_data(_premultiplied(batch.atlas))
            self._atlas.interpolation = "linear" if batch.smooth else "nearest"
        if batch.triangles is None:
            program["scale"] = scale
            program.draw("points")
        elif len(batch.triangles):
            self._triangles.set_data(batch.triangles)
            program.draw("triangles", self._triangles)


@functools.cache
def shared_painter() -> Painter:
    """The painter of this process."""
    return Painter()


def _premultiplied(atlas: Array) -> Array:
    """Colours times their alpha, so that smoothing takes no colour from a transparent pixel."""
    height, width = atlas.shape[:2]
    image = QImage(atlas.data, width, height, QImage.Format.Format_RGBA8888)
    image = image.convertToFormat(QImage.Format.Format_RGBA8888_Premultiplied)
    return np.frombuffer(image.constBits().asstring(atlas.size), np.uint8).reshape(atlas.shape)


def _chrome_plot(sheet: Sheet) -> Plot:
    box = Box(0, 0, sheet.width, sheet.height)
    return Plot(box, (0, sheet.width), (sheet.height, 0), sheet.chrome)


def _write_texts(image: QImage, sheet: Sheet, scale: float) -> None:
    painter = QPainter(image)
    for plot in (*sheet.plots, _chrome_plot(sheet)):
        if texts := [mark for mark in plot.marks if isinstance(mark, Text)]:
            x, y, per_x, per_y, left, top, right, bottom = geometry.placement(plot, scale)
            painter.setClipRect(QRectF(left, top, right - left, bottom - top))
            for mark in texts:
                place = left + (mark.x - x) * per_x, top + (mark.y - y) * per_y
                lettering.write(painter, mark, *place, scale)
    painter.end()
