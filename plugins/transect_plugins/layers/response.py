"""A numeric response, and its prediction interval."""

from transect.scene import Drawing, Key, Line, Polygon, Slice, translucent


def draw_response(cut: Slice) -> Drawing:
    if cut.classes:
        return Drawing()
    if cut.y is not None:
        return Drawing(marks=(cut.image(cut.bar.colours(cut.values)),), bar=cut.bar)
    colour = cut.theme.accent
    curve = Line(xy=cut.curves(cut.mean), colour=colour, width=1.6 if cut.small else 2.4)
    return Drawing(marks=(curve,), keys=(Key(label="prediction", colour=colour, glyph="line"),))


def draw_interval(cut: Slice) -> Drawing:
    if cut.y is not None or cut.bounds is None:
        return Drawing()
    colour = translucent(cut.theme.accent, 0.16)
    band = Polygon(corners=cut.band(*cut.bounds), colour=colour)
    return Drawing(marks=(band,), keys=(Key(label="90% interval", colour=colour),))
