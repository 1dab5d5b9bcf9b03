"""A panel for each input: the response along it, a cursor to drag, and its findings."""

import math

import numpy as np

from transect.plugin import Array
from transect.scene import (
    Drag,
    Frame,
    Key,
    Line,
    Mark,
    Panel,
    Points,
    Slice,
    Stage,
    chance,
    segments,
)

from . import Profiles
from .findings import Marked, caption, finding_colour, mark_findings


def draw_profiles(stage: Stage, options: Profiles) -> Frame:
    shown = _page(stage, options)
    cuts = stage.cuts([(i, None) for i in shown], resolution=options.resolution)
    prediction = stage.fitted.predict(stage.at[None])
    panels = [
        _panel(stage, cut, i, prediction, options) for i, cut in zip(shown, cuts, strict=True)
    ]
    notes = []
    if 1 < len(shown) < len(stage.inputs):
        order = ", by rank" if stage.search and stage.search.ranking else ""
        notes.append(f"{len(shown)} of {len(stage.inputs)} inputs are shown{order}.")
    return stage.frame(
        panels,
        flow=True,
        title=_headline(stage, prediction),
        subtitle=stage.held(shown),
        keys=_keys(stage, panels),
        notes=[*(caption(stage) if options.caption else []), *notes, *_caveats(stage)],
    )


def _panel(
    stage: Stage, cut: Slice, input: int, prediction: dict[str, Array], options: Profiles
) -> Panel:
    """A profile with the cursor, which a drag moves."""
    alone = options.panels == 1 and stage.finding is not None
    marked = mark_findings(stage, cut, input, alone) if options.findings else Marked()
    value, axis, theme = stage.at[input], cut.y_axis, stage.theme
    cursor: list[Mark] = [
        Line(xy=segments(value, axis.low, value, axis.high), colour=theme.cursor, dashed=True)
    ]
    if not cut.classes:
        place = [(value, prediction["mean"][0, 0])]
        cursor.append(Points(xy=place, rgba=theme.cursor, size=8, edge=theme.background))
    return stage.panel(
        cut,
        under=marked.under,
        over=[*marked.over, *cursor],
        x=cut.x_axis.replace(reading=cut.x_input.format(value)),
        grid="y",
        drag=Drag(x=cut.x_input.name),
        areas=marked.areas,
    )


def _keys(stage: Stage, panels: list[Panel]) -> list[Key]:
    keys = [Key(label="current value", colour=stage.theme.cursor, glyph="dashed")]
    if any(panel.areas for panel in panels):
        keys.append(Key(label="finding", colour=finding_colour(stage), glyph="line"))
    return keys


def _headline(stage: Stage, prediction: dict[str, Array]) -> str:
    """The model's answer where the inputs stand, in words."""
    target, mean = stage.target, prediction["mean"][0]
    if not np.isfinite(mean).all():
        return f"{target.name}: the model gives no answer here"
    if target.levels:
        words = f"{target.levels[mean.argmax()]}, with probability {chance(mean.max())}"
    else:
        words = f"{target.format(mean[0])} {target.unit}".rstrip()
    if np.isfinite(prediction["low"][0]):
        low, high = (target.format(prediction[end][0]) for end in ("low", "high"))
        words += f" (90% interval {low} to {high})"
    return f"{target.name}: {words}" + ("" if prediction["on_data"][0] else ", no data near")


def _caveats(stage: Stage) -> list[str]:
    """What a profile lacks, and why."""
    notes = []
    if stage.fitted.ensemble.size < 2:
        notes.append("A lone model has no agreement to show.")
    if not stage.target.levels and not stage.fitted.interval:
        few = "Too few" if stage.fitted.held_out else "No"
        notes.append(f"{few} rows were held out, so there is no interval.")
    return notes


def _page(stage: Stage, options: Profiles) -> list[int]:
    """The inputs of one page by rank, and always that of the chosen finding."""
    pages = math.ceil(len(stage.inputs) / options.panels)
    first = (min(options.page, pages) - 1) * options.panels
    shown = stage.ranked[first : first + options.panels]
    if stage.finding and stage.finding.input not in shown:
        shown[-1] = stage.finding.input
    return shown
