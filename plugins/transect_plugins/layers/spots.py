"""The rows near a slice, as discs that shrink with distance. Test rows are diamonds."""

import functools

import numpy as np

from transect.scene import Drawing, Key, Points, Spots, Theme, rgba, translucent

from . import NearRows

_CROWD = 300  # with more spots than this in a panel, all shrink so that the response shows


def draw_spots(spots: Spots, options: NearRows) -> Drawing:
    cut, theme = spots.cut, spots.cut.theme
    reach = spots.reach if options.reach is None else options.reach
    falloff = options.falloff or spots.reach * 0.75
    near = spots.distance <= reach
    full = options.size * (0.55 if cut.small else 1 if cut.y is not None else 0.85)
    full *= max(0.55, min(1, (_CROWD / max(near.sum(), 1)) ** 0.25))
    sizes = np.rint(4 * full * falloff / (falloff + spots.distance)) / 4
    by_value = cut.y is not None and cut.shows != "disagreement"
    if by_value or cut.target.levels:
        colours = spots.colours
        edge = translucent(theme.ink, 0.75) if cut.y is not None else None
    else:
        colours = np.tile(rgba(translucent(theme.ink, 0.5)), (len(sizes), 1))
        edge = theme.background if cut.y is not None else None
    shapes = _shapes(options.rows, spots.has_test)
    marks = []
    for shape in shapes:
        chosen = near & (spots.test == (shape == "diamond"))
        marks.append(
            Points(
                xy=spots.xy[chosen],
                rgba=colours[chosen],
                size=sizes[chosen] * (1.3 if shape == "diamond" else 1),
                shape=shape,
                edge=edge,
                rows=spots.rows[chosen],
            )
        )
    hidden = len(cut.at) > (1 if cut.y is None else 2)
    return Drawing(marks=tuple(marks), keys=_keys(shapes, spots.has_test, hidden, theme))


def _shapes(rows: str, has_test: bool) -> tuple[str, ...]:
    training = ("disc",) if rows != "test" else ()
    return (*training, "diamond") if rows != "training" and has_test else training


@functools.cache
def _keys(shapes: tuple[str, ...], has_test: bool, hidden: bool, theme: Theme) -> tuple[Key, ...]:
    names = {"disc": "training rows" if has_test else "rows", "diamond": "test rows"}
    colour = translucent(theme.ink, 0.5)
    suffix = ", larger when nearer" if hidden else ""
    return tuple(
        Key(
            label=names[shape] + (suffix if shape == shapes[-1] else ""), colour=colour, glyph=shape
        )
        for shape in shapes
    )
