"""Classes: hue is the class, and opacity is membership."""

import functools

import numpy as np

from transect.plugin import Array
from transect.scene import Drawing, Key, Line, Slice, class_colour, class_colours

_FULL = 0.6  # the opacity of a certain class, which leaves its own spots standing out


def draw_classes(cut: Slice) -> Drawing:
    if not cut.classes:
        return Drawing()
    keys = _keys(cut.classes)
    if cut.y is None:
        width = 1.6 if cut.small else 2.4
        curves = [
            Line(xy=cut.curves(cut.mean[:, i]), colour=class_colour(i), width=width)
            for i in range(len(cut.classes))
        ]
        return Drawing(marks=tuple(curves), keys=keys)
    if cut.shows == "overlay":
        colours = overlaid(cut.members)
    else:
        colours = blended(cut.values, cut.bar.axis.high)
    return Drawing(marks=(cut.image(colours),), keys=keys)


def blended(memberships: Array, full: float) -> Array:
    """(..., 4) uint8 for memberships (..., classes): the leading class's hue, deepest at `full`."""
    memberships = _sound(memberships)
    leading = _largest(memberships)
    # The eighth power mixes hues only along a border, where it smooths the pixels.
    weights = memberships / np.maximum(leading, 1e-30)[..., None]
    for _ in range(3):
        weights *= weights
    return _coloured(weights, np.minimum(leading / full, 1) * _FULL)


def overlaid(members: Array) -> Array:
    """(..., 4) uint8 for (members, ..., classes): each lays down a tint of its leading class."""
    weights = np.zeros(members.shape[1:], np.float32)
    for member in map(_sound, members):
        weights += member * (member >= _largest(member)[..., None])
    return _coloured(weights, _largest(weights) * (_FULL / len(members)))


def _sound(memberships: Array) -> Array:
    """Inside [0, 1], with NaN as 0."""
    return np.minimum(np.fmax(memberships, 0, dtype=np.float32), 1)


def _largest(memberships: Array) -> Array:
    """As `max(axis=-1)`, which is several times slower over so short an axis."""
    return functools.reduce(np.maximum, np.moveaxis(memberships, -1, 0))


def _coloured(weights: Array, opacity: Array) -> Array:
    palette = class_colours(weights.shape[-1]).astype(np.float32)
    palette[:, 3] = 1
    mixed = palette.T @ weights.reshape(-1, len(palette)).T
    mixed[:3] /= np.maximum(mixed[3], 1e-30)
    mixed[3] = 255 * opacity.ravel()
    channels = (mixed + 0.5).astype(np.uint8)
    return np.stack(list(channels), axis=-1).reshape(*opacity.shape, 4)


@functools.lru_cache(maxsize=16)
def _keys(classes: tuple[str, ...]) -> tuple[Key, ...]:
    return tuple(Key(label=name, colour=class_colour(i)) for i, name in enumerate(classes))
