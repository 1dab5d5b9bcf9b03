"""The scatterplot matrix: a slice for every pair of inputs, and profiles on the diagonal."""

import functools

from transect.scene import Axis, Change, Drag, Frame, Line, Panel, Slice, Stage, segments

from . import Matrix
from .plane import cursor_key, cursor_mark, only_profile
from .showing import choose, showing, subject

_DRAFT_SAMPLES = 48
_SAMPLES_ACROSS = 900  # over the whole matrix, once settled
_PROFILE_SAMPLES = 48


def draw_matrix(stage: Stage, options: Matrix) -> Frame:
    if len(stage.inputs) == 1:
        return only_profile(stage)
    shown = stage.ranked[: options.inputs]
    count = len(shown)
    resolution = options.resolution or min(max(_SAMPLES_ACROSS // count, 64), 192)
    if stage.draft:
        resolution = min(resolution, max(_DRAFT_SAMPLES, 256 // count))
    cells = [(row, column) for row in range(count) for column in range(row)]
    pairs = [(shown[column], shown[row]) for row, column in cells]
    planes = showing(stage, stage.cuts(pairs, resolution=resolution, small=count > 2), options)
    profiles = stage.cuts([(i, None) for i in shown], resolution=_PROFILE_SAMPLES, small=count > 2)
    if options.mirror:
        cells += [(column, row) for row, column in cells]
        planes += [cut.transposed() for cut in planes]
    panels = [
        _plane(stage, cut, row, column, shown, options.cursor)
        for (row, column), cut in zip(cells, planes, strict=True)
    ]
    panels += [_profile(stage, cut, place, shown) for place, cut in enumerate(profiles)]
    notes = [f"The diagonal shows {profiles[0].y_axis.label} along each input."]
    if count < len(stage.inputs):
        order = ", by rank" if stage.search and stage.search.ranking else ""
        notes.append(f"{count} of {len(stage.inputs)} inputs are shown{order}.")
    return stage.frame(
        sorted(panels, key=lambda panel: (panel.row, panel.column)),
        title=f"{subject(stage, options)} over each pair of inputs",
        subtitle=stage.held(),
        keys=[cursor_key(stage)] if options.cursor else [],
        notes=[*notes, *choose(stage, options)[1]],
    )


def _plane(
    stage: Stage, cut: Slice, row: int, column: int, shown: list[int], cursor: bool
) -> Panel:
    x, y = shown[column], shown[row]
    return stage.panel(
        cut,
        over=[cursor_mark(stage, stage.at[x], stage.at[y], 4 if cut.small else 7)]
        if cursor
        else [],
        row=row,
        column=column,
        x=cut.x_axis if row == len(shown) - 1 else _bare(cut.x_axis),
        y=cut.y_axis if column == 0 else _bare(cut.y_axis),
        click=Change(
            fields={"view": "slice", "x": stage.inputs[x].name, "y": stage.inputs[y].name}
        ),
    )


def _profile(stage: Stage, cut: Slice, place: int, shown: list[int]) -> Panel:
    value, up = stage.at[shown[place]], cut.y_axis
    return stage.panel(
        cut,
        over=[Line(xy=segments(value, up.low, value, up.high), colour=stage.theme.cursor)],
        row=place,
        column=place,
        x=cut.x_axis if place == len(shown) - 1 else _bare(cut.x_axis),
        y=up if place == 0 else _bare(up),
        drag=Drag(x=cut.x_input.name),
    )


@functools.lru_cache(maxsize=256)
def _bare(axis: Axis) -> Axis:
    return axis.replace(label="", ticks=False)
