"""The `slice` view: the response over two inputs."""

from transect.scene import Drag, Frame, Key, Line, Mark, Points, Slice, Stage, segments, translucent

from . import Plane, Profiles
from .findings import caption, finding_colour, mark_chosen
from .profiles import draw_profiles
from .showing import choose, showing, subject


def draw_plane(stage: Stage, options: Plane) -> Frame:
    if stage.y is None:
        return only_profile(stage)
    (cut,) = showing(stage, [stage.cut(stage.x, stage.y, resolution=options.resolution)], options)
    x, y = stage.inputs[stage.x], stage.inputs[stage.y]
    chosen = mark_chosen(stage, stage.x, stage.y)
    cursor = _crosshair(stage, cut, stage.at[stage.x], stage.at[stage.y]) if options.cursor else []
    keys = [cursor_key(stage)] if options.cursor else []
    if stage.finding:
        keys.append(Key(label="finding", colour=finding_colour(stage), glyph="line"))
    return stage.frame(
        [
            stage.panel(
                cut,
                over=[*chosen, *cursor],
                drag=Drag(x=x.name, y=y.name),
                border=bool(cut.classes),
            )
        ],
        title=f"{subject(stage, options)} over {x.name} and {y.name}",
        subtitle=stage.held([stage.x, stage.y]),
        keys=keys,
        notes=[*caption(stage), *choose(stage, options)[1]],
    )


def only_profile(stage: Stage) -> Frame:
    """What a view of planes shows for a table with one input."""
    frame = draw_profiles(stage, Profiles.configured({"resolution": 256}))
    return frame.replace(notes=(*frame.notes, "With one input, a slice is a profile."))


def cursor_key(stage: Stage) -> Key:
    return Key(label="current values", colour=stage.theme.cursor, glyph="square")


def cursor_mark(stage: Stage, x: float, y: float, size: float) -> Points:
    return Points(xy=[(x, y)], rgba=stage.theme.cursor, size=size, shape="square", edge="#ffffff")


def _crosshair(stage: Stage, cut: Slice, x: float, y: float) -> list[Mark]:
    across, up = cut.x_axis, cut.y_axis
    xy = segments([across.low, x], [y, up.low], [across.high, x], [y, up.high])
    return [
        Line(xy=xy, colour=translucent(stage.theme.background, 0.55)),
        Line(xy=xy, colour=stage.theme.cursor, dashed=True),
        cursor_mark(stage, x, y, 8),
    ]
