"""A veil over the places where no data lies near."""

import functools

import numpy as np

from transect.plugin import Array
from transect.scene import Drawing, Key, Polygon, Slice, rectangles, rgba, translucent


def draw_support(cut: Slice, strength: float) -> Drawing:
    keys = _keys(cut.theme.veil)
    if cut.on_data.all():
        return Drawing(keys=keys)
    if cut.y is None:
        veil = Polygon(corners=_gaps(cut), colour=translucent(cut.theme.veil, strength))
        return Drawing(marks=(veil,), keys=keys)
    off = (~cut.on_data).view(np.uint8)
    ninths = _softened(off) if cut.smooth and min(off.shape) > 100 else off * np.uint8(9)
    pixels = np.full(off.shape, rgba(cut.theme.veil).view(np.uint32))[..., None].view(np.uint8)
    pixels[..., 3] = ninths * np.uint16(round(255 * strength)) // 9
    return Drawing(marks=(cut.image(pixels),), keys=keys)


@functools.cache
def _keys(veil: str) -> tuple[Key, ...]:
    return (Key(label="faded: no data near", colour=veil),)


def _gaps(cut: Slice) -> Array:
    """A rectangle over each run of a profile's samples that have no data near."""
    first, last = min(cut.x_axis.low, cut.x[0]), max(cut.x_axis.high, cut.x[-1])
    edges = np.concatenate([[first], (cut.x[1:] + cut.x[:-1]) / 2, [last]])
    changes = edges[np.diff(~cut.on_data, prepend=False, append=False)]
    return rectangles(changes[::2], changes[1::2], cut.y_axis.low, cut.y_axis.high)


def _softened(off: Array) -> Array:
    """How many of the nine samples round each are off the data, which smooths the edge's steps."""
    padded = np.pad(off, 1, mode="edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
