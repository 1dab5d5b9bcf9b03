"""The matplotlib painter: figures for files, papers and notebooks. It needs no display."""

import functools
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager, transforms
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.text import Text as Label
from matplotlib.textpath import text_to_path

from transect.errors import TransectError
from transect.files import replacing
from transect.records import Array
from transect.scene.frame import Frame
from transect.scene.layout import lay_out
from transect.scene.marks import Image, Line, Mark, Points, Polygon, Text
from transect.scene.sheet import Box, Plot, Sheet

FORMATS = ("png", "svg", "pdf")
WIDTH, HEIGHT = 960, 600
_SIDES = (100, 8192)
_DPI = 96  # so that a logical pixel is a CSS pixel
_POINTS = 72 / _DPI
_HALF_CAP = 0.365  # of the em
_FAR = 1e9  # pixels; a model that explodes must not overflow the renderer
_FALLBACKS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Hiragino Sans", "Microsoft YaHei"),
    *("Malgun Gothic", "Apple SD Gothic Neo", "WenQuanYi Zen Hei", "Noto Sans Devanagari"),
    *("Noto Sans Thai", "Nirmala UI", "Leelawadee UI", "Arial Unicode MS"),
)
_MARKERS = {"disc": ("o", 1.0), "square": ("s", 1.0), "diamond": ("D", 0.5**0.5)}
_NO_DATE: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_SAVING: Any = {
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.hashsalt": "transect",
    "svg.fonttype": "path",
    "savefig.bbox": None,
    "savefig.facecolor": "auto",
    "savefig.transparent": False,
}

ToPixels = Callable[[Array], Array]


class Picture(Figure):
    """A matplotlib figure that shows itself in a notebook without pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        # Hinting changes the width of small text, which would then not be as it was measured.
        with matplotlib.rc_context({"text.hinting": "no_hinting"}):
            super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=2 * _DPI)
        return buffer.getvalue(), {"width": round(self.get_figwidth() * _DPI)}


def figure(frame: Frame, width: int = WIDTH, height: int = HEIGHT) -> Figure:
    """A frame as a figure, at a size in pixels of 1/96 inch.

    Over each panel lies a clear Axes in the table's units, on which to draw more.
    """
    picture, sheet = _painted(frame, width, height)
    for panel, (box, x, y, _) in zip(frame.panels, sheet.plots, strict=True):
        place = np.divide((box.left, height - box.bottom, *box[2:]), (width, height) * 2)
        axes = picture.add_axes(tuple(place), xlim=x, ylim=y)
        axes.set_xlabel(panel.x.label, parse_math=False)
        axes.set_ylabel(panel.y.label, parse_math=False)
        axes.set_axis_off()
    return picture


def save_figure(
    frame: Frame, path: str | Path, width: int = WIDTH, height: int = HEIGHT, scale: float = 2.0
) -> None:
    """Write a PNG, SVG or PDF, as the name ends. `scale` is a PNG's dots per logical pixel."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise TransectError(f"Cannot write a figure to {path}. End the name in .png, .svg or .pdf.")
    data = encoded(frame, kind, width, height, scale)
    with replacing(Path(path)) as temporary:
        temporary.write_bytes(data)


def encoded(
    frame: Frame, kind: str, width: int = WIDTH, height: int = HEIGHT, scale: float = 2.0
) -> bytes:
    """The bytes of a "png", "svg" or "pdf" file. One frame always gives the same bytes."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(_SAVING):
        _painted(frame, width, height)[0].savefig(
            buffer, format=kind, dpi=_DPI * scale, metadata=_NO_DATE.get(kind)
        )
    return buffer.getvalue()


def pixels(frame: Frame, width: int = WIDTH, height: int = HEIGHT) -> Array:
    """(height, width, 3) uint8, row 0 at the top."""
    canvas = FigureCanvasAgg(_painted(frame, width, height)[0])
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def measure(text: str, size: float, bold: bool) -> float:
    """The width of a text in logical pixels."""
    font = _font(size, bold)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / _POINTS


def _painted(frame: Frame, width: int, height: int) -> tuple[Figure, Sheet]:
    if not _SIDES[0] <= min(width, height) <= max(width, height) <= _SIDES[1]:
        raise TransectError(
            f"A figure's sides must be from {_SIDES[0]} to {_SIDES[1]} pixels, "
            f"not {width} x {height}."
        )
    sheet = lay_out(frame, width, height, frame.dark, measure)
    size = (width / _DPI, height / _DPI)
    picture = Picture(size, dpi=_DPI, facecolor=sheet.background)
    picture.set_layout_engine("none")
    FigureCanvasAgg(picture)
    page = transforms.Affine2D().scale(1 / width, -1 / height).translate(0, 1) + picture.transFigure
    for plot in sheet.plots:
        _paint(picture, page, plot.marks, _mapping(plot), plot.box)
    _paint(picture, page, sheet.chrome, lambda xy: np.asarray(xy, float), None)
    return picture, sheet


@functools.cache
def _font(size: float, bold: bool) -> font_manager.FontProperties:
    installed = set(font_manager.get_font_names())
    family = ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)]
    weight = "bold" if bold else "normal"
    return font_manager.FontProperties(
        family=family, style="normal", weight=weight, size=size * _POINTS
    )


def _mapping(plot: Plot) -> ToPixels:
    """To the sheet's pixels in float64, so that dates and narrow spans keep their detail."""
    box = plot.box
    scale = np.array([box.width / (plot.x[1] - plot.x[0]), -box.height / (plot.y[1] - plot.y[0])])
    origin = np.array([plot.x[0], plot.y[0]])
    return lambda xy: ((xy - origin) * scale + [box.left, box.bottom]).clip(-_FAR, _FAR)


def _paint(
    picture: Figure,
    page: transforms.Transform,
    marks: tuple[Mark, ...],
    to_pixels: ToPixels,
    clip: Box | None,
) -> None:
    bounds = clip and transforms.TransformedBbox(transforms.Bbox.from_bounds(*clip), page)
    for mark in sorted(marks, key=lambda mark: isinstance(mark, Text)):
        artist = _artist(mark, to_pixels, page)
        artist.set_zorder(-1)
        picture.add_artist(artist)
        artist.set_clip_box(bounds)


def _artist(mark: Mark, to_pixels: ToPixels, page: transforms.Transform) -> Artist:
    match mark:
        case Image():
            return _image(mark, to_pixels, page)
        case Line():
            return _line(mark, to_pixels, page)
        case Polygon():
            return _polygon(mark, to_pixels, page)
        case Points():
            return _points(mark, to_pixels, page)
    return _text(mark, to_pixels, page)


def _image(mark: Image, to_pixels: ToPixels, page: transforms.Transform) -> Artist:
    left, right, bottom, top = mark.extent
    (x0, y0), (x1, y1) = to_pixels(np.array([[left, bottom], [right, top]]))
    rgba = mark.rgba[:: 1 if y1 < y0 else -1, :: 1 if x0 < x1 else -1]
    box = transforms.Bbox([[min(x0, x1), min(y0, y1)], [max(x0, x1), max(y0, y1)]])
    interpolation = "bilinear" if mark.smooth else "nearest"
    image = BboxImage(
        transforms.TransformedBbox(box, page), interpolation=interpolation, origin="lower"
    )
    image.set_data(rgba)
    return image


def _line(mark: Line, to_pixels: ToPixels, page: transforms.Transform) -> Artist:
    xy = to_pixels(mark.xy)
    return Line2D(
        xy[:, 0],
        xy[:, 1],
        transform=page,
        color=mark.colour,
        linewidth=mark.width * _POINTS,
        linestyle=(0, (3.7, 1.6)) if mark.dashed else "-",
        marker="",
        solid_capstyle="butt",
        solid_joinstyle="round",
    )


def _polygon(mark: Polygon, to_pixels: ToPixels, page: transforms.Transform) -> Artist:
    """One path, since shapes filled one by one would show seams where they meet."""
    corners = to_pixels(mark.corners)
    x, y = corners[..., 0], corners[..., 1]
    backwards = (x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1)).sum(axis=1) < 0
    corners[backwards] = corners[backwards, ::-1]
    outline = Outline.make_compound_path_from_polys(corners)
    return PathPatch(outline, transform=page, facecolor=mark.colour, edgecolor="none", linewidth=0)


def _points(mark: Points, to_pixels: ToPixels, page: transforms.Transform) -> Artist:
    symbol, scale = _MARKERS[mark.shape]
    marker = MarkerStyle(symbol)
    return PathCollection(
        [marker.get_path().transformed(marker.get_transform())],
        sizes=(mark.size * scale * _POINTS) ** 2,
        offsets=to_pixels(mark.xy),
        offset_transform=page,
        transform=transforms.IdentityTransform(),
        facecolors=mark.rgba / 255,
        edgecolors=mark.edge or "none",
        linewidths=0.7 * _POINTS,
    )


def _text(mark: Text, to_pixels: ToPixels, page: transforms.Transform) -> Artist:
    x, y = to_pixels(np.array([mark.x, mark.y]))
    drop = _HALF_CAP * mark.size
    return Label(
        *((x, y + drop) if mark.upright else (x + drop, y)),
        mark.text,
        transform=page,
        color=mark.colour,
        fontproperties=_font(mark.size, mark.bold),
        horizontalalignment="center" if mark.align == "centre" else mark.align,
        verticalalignment="baseline",
        rotation=0 if mark.upright else 90,
        rotation_mode="anchor",
        parse_math=False,
        usetex=False,
    )
