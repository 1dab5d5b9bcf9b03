"""The rows near a slice, as discs that shrink with distance. Test rows are diamonds."""

import functools

import numpy as np

from transect.plugin import Array
from transect.scene import Drawing, Key, Points, Shape, Spots, Theme, is_light, rgba, translucent

from . import NearRows

_CROWD = 300  # with more spots than this in a panel, all shrink so that the response shows
_DARK_EDGE = "#1c2430cc"


def draw_spots(spots: Spots, options: NearRows) -> Drawing:
    cut = spots.cut
    reach = spots.reach if options.reach is None else options.reach
    falloff = options.falloff or spots.reach * 0.75
    near = spots.distance <= reach
    nearness = falloff / (falloff + spots.distance)
    full = options.size * (0.4 if cut.small else 0.68 if cut.y is None else 1)
    roominess = (_CROWD / max(int(near.sum()), 1)) ** 0.25
    full *= max(0.55, min(roominess, 1 if cut.small or cut.y is None else 1.25))
    sizes = np.rint(4 * full * nearness) / 4
    colours, edges = _looks(spots, nearness)
    shapes = _shapes(options.rows, spots.has_test)
    marks = []
    for shape in shapes:
        for edge, edged in edges:
            chosen = np.flatnonzero(near & edged & (spots.test == (shape == "diamond")))
            if len(chosen):
                points = Points(
                    xy=spots.xy.take(chosen, axis=0),
                    rgba=colours.take(chosen, axis=0),
                    size=sizes[chosen] * (1.3 if shape == "diamond" else 1),
                    shape=shape,
                    edge=edge,
                    rows=spots.rows[chosen],
                )
                marks.append(points)
    hidden = len(cut.at) > (1 if cut.y is None else 2)
    return Drawing(marks=tuple(marks), keys=_keys(shapes, spots.has_test, hidden, cut.theme))


def _looks(spots: Spots, nearness: Array) -> tuple[Array, list[tuple[str | None, Array | bool]]]:
    """Each spot's colour, and each colour of edge with the spots that have it."""
    cut, ink = spots.cut, spots.cut.theme.ink
    if cut.target.levels:
        edge = None if cut.y is None else translucent(ink, 0.3 if cut.small else 0.75)
        return spots.colours, [(edge, True)]
    if cut.y is None:
        colours = np.repeat(rgba(ink)[None], len(nearness), axis=0)
        colours[:, 3] = 135 * nearness**2
        return colours, [(None, True)]
    if cut.shows == "disagreement":
        return np.repeat(rgba("#ffffff")[None], len(nearness), axis=0), [(_DARK_EDGE, True)]
    colours = spots.colours
    if cut.small:
        return colours, [("#ffffff70", True)]
    # Where the model is right, a spot has the colour of its ground, and only its edge shows.
    light = is_light(colours)
    return colours, [("#ffffffdd", ~light), (_DARK_EDGE, light)]


def _shapes(rows: str, has_test: bool) -> tuple[Shape, ...]:
    training: tuple[Shape, ...] = ("disc",) if rows != "test" else ()
    return (*training, "diamond") if rows != "training" and has_test else training


@functools.cache
def _keys(shapes: tuple[Shape, ...], has_test: bool, hidden: bool, theme: Theme) -> tuple[Key, ...]:
    names = {"disc": "training rows" if has_test else "rows", "diamond": "test rows"}
    colour = translucent(theme.ink, 0.5)
    suffix = ", larger when nearer" if hidden else ""
    return tuple(
        Key(
            label=names[shape] + (suffix if shape == shapes[-1] else ""), colour=colour, glyph=shape
        )
        for shape in shapes
    )
