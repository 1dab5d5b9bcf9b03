"""Each member's own curve: where they fan out, the members disagree."""

from transect.scene import Drawing, Key, Line, Slice, class_colour, translucent

_FAINT = 0.02  # a class that no member gives this probability has no curves


def draw_members(cut: Slice) -> Drawing:
    count = len(cut.members)
    if cut.y is not None or count < 2 or cut.small:
        return Drawing()
    opacity = min(0.45, max(0.1, 1.1 / count**0.5))
    if cut.classes:
        colour = translucent(cut.theme.muted, opacity)
        present = cut.members.reshape(-1, len(cut.classes)).max(axis=0) > _FAINT
        curves = [
            (cut.members[..., i], translucent(class_colour(i), opacity))
            for i in present.nonzero()[0].tolist()
        ]
    else:
        colour = translucent(cut.theme.accent, opacity)
        curves = [(cut.members, colour)]
    return Drawing(
        marks=tuple(Line(xy=cut.curves(values), colour=hue, width=0.9) for values, hue in curves),
        keys=(Key(label=f"{count} members", colour=colour, glyph="line"),),
    )
