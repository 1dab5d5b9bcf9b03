"""Which inputs matter by each ranking, beside how well the model does on held-out rows."""

import numpy as np

from transect.scene import (
    Area,
    Axis,
    Change,
    Frame,
    Key,
    Panel,
    Polygon,
    Stage,
    Text,
    describe_scores,
    rectangles,
)

from . import Ranking
from .truth import confusion_panel, residual_panel, truth_panel

_MEASURES = {
    "permutation": "permutation: held-out loss when shuffled",
    "fitness": "fitness of its best region",
    "usage": "usage by the model",
}


def draw_ranking(stage: Stage, options: Ranking) -> Frame:
    fitted, title, labels = stage.fitted, f"{stage.target.name}: what matters", _MEASURES
    if fitted.held_out:
        title += ", and how well it is predicted"
    else:
        labels = labels | {"permutation": "permutation: change in the answers when shuffled"}
    panels, keys, notes = [], [], []
    shares = stage.search.ranking if stage.search else ()
    measures = [m for m in _MEASURES if any(getattr(share, m) is not None for share in shares)]
    if measures:
        colours = _colours(stage)
        panels.append(_bars(stage, measures, options.inputs))
        keys += [Key(label=labels[m], colour=colours[m]) for m in measures]
        if len(shares) > options.inputs:
            notes.append(f"The top {options.inputs} of {len(shares)} inputs are shown.")
    else:
        notes.append("There is no ranking until a search has finished.")

    rows = fitted.test or fitted.held_out
    if rows is None:
        notes.append("No rows were held out, so there is no error to show.")
    else:
        draw = confusion_panel if fitted.classes else truth_panel
        panel, more_keys, more_notes = draw(stage, rows)
        panels.append(panel.replace(column=len(panels)))
        keys += more_keys
        notes += more_notes
        if fitted.held_out and fitted.held_out.ordered:
            over_time = residual_panel(stage, fitted.held_out).replace(row=2, columns=len(panels))
            panels = [*(panel.replace(rows=2) for panel in panels), over_time]
    if not panels:
        return Frame(title=title, message=" ".join(notes))
    scores = describe_scores(stage.target, fitted.scores) if fitted.scores else []
    return Frame(
        title=title,
        subtitle=" ".join(scores),
        panels=tuple(panels),
        keys=tuple(keys),
        notes=tuple(notes),
    )


def _colours(stage: Stage) -> dict[str, str]:
    theme = stage.theme
    return {"permutation": theme.accent, "fitness": theme.highlight, "usage": theme.border}


def _bars(stage: Stage, measures: list[str], most: int) -> Panel:
    assert stage.search
    shares = stage.search.ranking[:most][::-1]
    names = tuple(stage.inputs[share.input].name for share in shares)
    percent = 100 * np.array([[getattr(share, m) for m in measures] for share in shares], float)
    across = Axis(low=0, high=max(np.nanmax(percent, initial=0) * 1.16, 1), label="share, %")
    slots = np.arange(len(shares))
    # The first measure, by which the inputs are sorted, has the thickest bar.
    thickness = np.array([2.0, 1.0, 1.0][: len(measures)])
    thickness *= min(0.76, 0.16 * len(shares) + 0.14) / thickness.sum()
    tops = thickness.sum() / 2 - np.cumsum(thickness) + thickness
    colours = _colours(stage)
    marks = [
        Polygon(
            corners=rectangles(0, percent[:, i], slots + tops[i] - thickness[i], slots + tops[i]),
            colour=colours[measure],
        )
        for i, measure in enumerate(measures)
    ]
    figures = [
        Text(
            text=f"{row[0]:.0f}",
            x=row[0] + across.span * 0.015,
            y=slot + tops[0] - thickness[0] / 2,
            colour=stage.theme.accent,
            size=11,
            align="left",
        )
        for slot, row in enumerate(percent)
        if np.isfinite(row[0]) and len(shares) <= 8
    ]
    areas = [
        Area(
            extent=(across.low, across.high, slot - 0.5, slot + 0.5),
            tip="\n".join(
                [
                    name,
                    *(
                        f"{m}: {p:.1f}%"
                        for m, p in zip(measures, row, strict=True)
                        if np.isfinite(p)
                    ),
                ]
            ),
            click=_opening(stage, name),
        )
        for slot, (name, row) in enumerate(zip(names, percent, strict=True))
    ]
    return Panel(
        title="Ranking of the inputs",
        x=across,
        y=Axis(low=-0.5, high=len(shares) - 0.5, levels=names),
        grid="x",
        marks=(*marks, *figures),
        areas=tuple(areas),
    )


def _opening(stage: Stage, name: str) -> Change:
    """Opens a slice along an input."""
    state = stage.state
    return Change(fields={"view": "slice", "x": name, "y": state.x if name == state.y else state.y})
