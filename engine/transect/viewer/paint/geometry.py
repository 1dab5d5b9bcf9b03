"""Marks as vertices in device pixels, batched over all panels.

Places go from the table's units to pixels in float64, so timestamps and narrow ranges survive the
GPU's float32.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from transect.records import Array
from transect.scene.marks import Image, Text
from transect.scene.sheet import Plot

VERTEX = np.dtype([("place", "f4", 2), ("clip", "f4", 4), ("colour", "f4", 4), ("detail", "f4", 4)])
_SHAPES = {"disc": 0, "square": 1, "diamond": 2}
_QUAD = np.array([0, 1, 2, 2, 1, 3], np.uint32)
_ATLAS_WIDTH = 2048
_FAR = 1e6  # pixels; rasterisers lose precision beyond this


class Batch(NamedTuple):
    """One draw call."""

    program: str
    vertices: Array
    triangles: Array | None
    """Indices into the vertices, or None where each vertex is a point."""
    atlas: Array | None = None
    smooth: bool = True


@functools.lru_cache(maxsize=1024)
def rgba(colour: str) -> tuple[float, ...]:
    """Four shares from 0 to 1, for "#rrggbb" or "#rrggbbaa"."""
    return tuple(byte / 255 for byte in bytes.fromhex(colour[1:].ljust(8, "f")))


def placement(plot: Plot, scale: float) -> tuple[float, ...]:
    """A plot's top left corner in its units, its pixels per unit, and its edges in pixels."""
    left, top, width, height = (side * scale for side in plot.box)
    (x0, x1), (y0, y1) = plot.x, plot.y
    return x0, y1, width / (x1 - x0), height / (y0 - y1), left, top, left + width, top + height


def batches(plots: Sequence[Plot], scale: float) -> list[Batch]:
    """The draw calls for everything but text."""
    placements = np.array([placement(plot, scale) for plot in plots])
    made = (
        _BUILDERS[marks[0].type](marks, placements[owners], scale)
        for marks, owners in _passes(plots)
    )
    return [batch for batch in made if len(batch.vertices)]


def _passes(plots: Sequence[Plot]) -> Iterator[tuple[list[Any], list[int]]]:
    """Marks of one kind with their plots' numbers, in an order that keeps each plot's own."""
    stacks = {
        number: [mark for mark in reversed(plot.marks) if not isinstance(mark, Text)]
        for number, plot in enumerate(plots)
    }
    while stacks := {number: stack for number, stack in stacks.items() if stack}:
        kind = _kind(max(stacks.values(), key=len)[-1])
        marks, owners = [], []
        for number, stack in stacks.items():
            while stack and _kind(stack[-1]) == kind:
                marks.append(stack.pop())
                owners.append(number)
        yield marks, owners


def _kind(mark: Any) -> object:
    if mark.type == "polygon":
        return mark.type, mark.corners.shape[1]
    return mark.type, mark.type == "image" and mark.smooth


def _to_pixels(xy: Array, placed: Array) -> Array:
    """Places (points, 2) under their placements (points, 8)."""
    place = (xy - placed[:, :2]) * placed[:, 2:4] + placed[:, 4:6]
    if (np.abs(place) > _FAR).any():
        # Drawn in along its own direction, so that a line to a wild value keeps its slope.
        with np.errstate(invalid="ignore"):
            place /= np.maximum(np.abs(place).max(axis=1, keepdims=True) / _FAR, 1)
    return place


def _vertices(shape: tuple[int, ...], **fields: Any) -> Array:
    vertices = np.zeros(shape, VERTEX)
    for name, values in fields.items():
        vertices[name] = values
    return vertices


def _points(marks: list[Any], placed: Array, scale: float) -> Batch:
    owner = np.repeat(np.arange(len(marks)), [len(mark.xy) for mark in marks])
    placed = placed.take(owner, 0)
    place = _to_pixels(np.concatenate([mark.xy for mark in marks]), placed)
    radius = np.concatenate([mark.size for mark in marks]) * (scale / 2)
    vertices = _vertices(
        owner.shape,
        place=place,
        clip=placed[:, 4:],
        colour=np.concatenate([mark.rgba for mark in marks]) * np.float32(1 / 255),
        detail=np.array([_point_style(m.shape, m.edge) for m in marks], "f4").take(owner, 0),
    )
    vertices["detail"][:, 0] = radius
    x, y = place.T
    seen = (x + radius > placed[:, 4]) & (x - radius < placed[:, 6]) & (radius > 0)
    seen &= (y + radius > placed[:, 5]) & (y - radius < placed[:, 7])
    return Batch("points", vertices if seen.all() else vertices.compress(seen), None)


def _point_style(shape: str, edge: str | None) -> tuple[float, ...]:
    """A slot for the radius, the shape, and the edge as 0xrrggbb (exact in float32) and alpha."""
    return 0, _SHAPES[shape], int(edge[1:7], 16) if edge else 0, rgba(edge)[3] if edge else 0


def _polygons(marks: list[Any], placed: Array, scale: float) -> Batch:
    sides = marks[0].corners.shape[1]
    owner = np.repeat(np.arange(len(marks)), [len(mark.corners) * sides for mark in marks])
    placed = placed.take(owner, 0)
    place = _to_pixels(np.concatenate([mark.corners for mark in marks]).reshape(-1, 2), placed)
    colour = np.array([rgba(mark.colour) for mark in marks]).take(owner, 0)
    vertices = _vertices(owner.shape, place=place, clip=placed[:, 4:], colour=colour)
    whole = np.flatnonzero(~np.isnan(place).reshape(-1, sides * 2).any(1))
    fan = np.array([(0, corner, corner + 1) for corner in range(1, sides - 1)]).ravel()
    return Batch("polygons", vertices, (whole[:, None] * sides + fan).astype(np.uint32).ravel())


def _lines(marks: list[Any], placed: Array, scale: float) -> Batch:
    """A mitred ribbon for each curve, half a pixel wider on each side for its soft edge."""
    lift = np.full((1, 2), np.nan)
    owner = np.repeat(np.arange(len(marks)), [len(mark.xy) + 1 for mark in marks])
    placed = placed.take(owner, 0)
    place = _to_pixels(np.concatenate([xy for mark in marks for xy in (mark.xy, lift)]), placed)
    styles = np.array([(*rgba(m.colour), m.width * scale, m.dashed) for m in marks], "f4")
    styles = styles.take(owner, 0)
    width = styles[:, 4]
    _snap(place, width)
    point = place.view(complex).ravel()
    step = np.diff(point, append=np.nan)
    length = np.abs(step)
    drawn = length > 0
    ahead = np.divide(step, length, out=np.zeros_like(step), where=drawn)
    behind = np.roll(ahead, 1)
    tangent = ahead + behind
    # For unit directions, their sum times 2 / |sum|^2 is the mitre. A hairpin's is capped.
    mitre = np.where(drawn & (behind != 0), 2 / np.maximum(np.abs(tangent) ** 2, 1), 1) * tangent
    reach = width / 2 + 0.5
    sides = point[:, None] + (1j * mitre * reach)[:, None] * [-1, 1]

    vertices = _vertices(
        sides.shape,
        place=sides.view(float).reshape(-1, 2, 2),
        clip=placed[:, None, 4:],
        colour=styles[:, None, :4],
    )
    detail = vertices["detail"]
    detail[..., 0] = reach[:, None] * [-1, 1]
    detail[..., 1] = width[:, None]
    if styles[:, 5].any():
        travelled = np.cumsum(np.where(drawn, length, 0)) - np.where(drawn, length, 0)
        travelled -= np.maximum.accumulate(np.where(np.isnan(point), travelled, 0))
        detail[..., 2] = (travelled * styles[:, 5])[:, None]
    triangles = (np.flatnonzero(drawn).astype(np.uint32)[:, None] * 2 + _QUAD).ravel()
    return Batch("lines", vertices.ravel(), triangles)


def _snap(place: Array, width: Array) -> None:
    """Move long level and upright segments onto whole pixels, so that they are sharp."""
    step = np.abs(np.diff(place, axis=0))
    alone = np.isnan(step[:, 0])
    for axis in (0, 1):
        straight = (step[:, axis] == 0) & (step[:, 1 - axis] > 2)
        square = alone | (step == 0).any(1)
        straight[1:] &= square[:-1]
        straight[:-1] &= square[1:]
        ends = np.flatnonzero(straight)
        ends = np.concatenate([ends, ends + 1])
        half = np.maximum(np.round(width[ends]), 1) / 2
        place[ends, axis] = np.floor(place[ends, axis] - half + 0.5) + half


def _images(marks: list[Image], placed: Array, scale: float) -> Batch:
    atlas, tiles = _pack([mark.rgba for mark in marks])
    extents = np.array([mark.extent for mark in marks], float)
    corners = extents[:, [[0, 2], [1, 2], [0, 3], [1, 3]]]
    edges = (corners - placed[:, None, :2]) * placed[:, None, 2:4] + placed[:, None, 4:6]
    place = np.clip(edges, placed[:, None, 4:6], placed[:, None, 6:])
    with np.errstate(invalid="ignore", divide="ignore"):
        share = (place - edges[:, :1]) / (edges[:, 3:] - edges[:, :1])
    size = np.array(atlas.shape[1::-1])
    start, span = tiles[:, None, :2], tiles[:, None, 2:]
    inner = np.concatenate([(start + 0.5) / size, (start + span - 0.5) / size], axis=2)
    vertices = _vertices((len(marks), 4), place=place, clip=inner)
    vertices["detail"][..., :2] = (start + share * span) / size
    triangles = (np.arange(len(marks), dtype=np.uint32)[:, None] * 4 + _QUAD).ravel()
    return Batch("images", vertices.ravel(), triangles, atlas, marks[0].smooth)


def _pack(pictures: list[Array]) -> tuple[Array, Array]:
    """One texture of shelves, and each picture's left, top, width and height on it."""
    tiles = []
    left = top = bottom = right = 0
    for picture in pictures:
        height, width = picture.shape[:2]
        if left + width > _ATLAS_WIDTH:
            left, top = 0, bottom
        tiles.append((left, top, width, height))
        left += width
        right, bottom = max(right, left), max(bottom, top + height)
    atlas = np.zeros((max(bottom, 1), max(right, 1), 4), np.uint8)
    for picture, (left, top, width, height) in zip(pictures, tiles, strict=True):
        atlas[top : top + height, left : left + width] = picture
    return atlas, np.array(tiles, float)


_BUILDERS = {"image": _images, "line": _lines, "polygon": _polygons, "points": _points}
