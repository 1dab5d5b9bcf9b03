"""Held-out predictions against the truth: a scatter, a confusion matrix, and errors over time."""

import numpy as np

from transect.plugin import Array, task_rng
from transect.scene import (
    Area,
    Axis,
    HeldOut,
    Image,
    Key,
    Line,
    Mark,
    Panel,
    Points,
    Stage,
    Text,
    class_colours,
    ink_on,
    rgba,
    segments,
    translucent,
    zoomed,
)

_MOST_POINTS = 3_000
_MOST_COUNTED_CLASSES = 15
_MOST_CLASSES = 64
_WINDOWS = 60


def truth_panel(stage: Stage, rows: HeldOut) -> tuple[Panel, list[Key], list[str]]:
    theme, target, which = stage.theme, stage.target, _sample(rows)
    ends = [stage.scales.bar.axis.low, stage.scales.bar.axis.high]
    truth, predicted = rows.y[which], rows.predicted[which, 0]
    span = Axis.around([*ends, *np.quantile(truth, [0.01, 0.99])], 0.04, time=target.time)
    across = span.replace(label=f"true {target.label}", key="truth")
    up = span.replace(label="predicted", key="predicted")
    panel = Panel(
        title=f"{_kind(rows)} against the truth",
        x=zoomed(across, stage.state.zoom),
        y=zoomed(up, stage.state.zoom),
        grid="xy",
        marks=(
            _dots(stage, rows, which, truth, predicted),
            Line(xy=[(span.low, span.low), (span.high, span.high)], colour=theme.ink, dashed=True),
        ),
    )
    keys = [
        Key(label=_kind(rows).lower(), colour=translucent(theme.accent, 0.6), glyph="disc"),
        Key(label="no error", colour=theme.ink, glyph="dashed"),
    ]
    notes = []
    if len(which) < len(rows.y):
        notes.append(f"A random {len(which):,} of the {len(rows.y):,} rows are shown.")
    if outside := np.count_nonzero(
        np.abs(np.array([truth, predicted]) - span.at(0.5)).max(axis=0) > span.span / 2
    ):
        notes.append(f"Rows beyond the axes: {outside}.")
    return panel, keys, notes


def confusion_panel(stage: Stage, rows: HeldOut) -> tuple[Panel, list[Key], list[str]]:
    """True classes down the side, the first at the top. Shade is the share of the true class."""
    theme, classes = stage.theme, stage.fitted.classes
    count = len(classes)
    cells = rows.y.astype(int) * count + rows.predicted.argmax(axis=1)
    counts = np.bincount(cells, minlength=count**2).reshape(count, count)[::-1]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # The square root lets a few mistakes show beside a full diagonal.
    depth = np.sqrt(shares)[..., None] * 0.9
    shades = (
        (depth * class_colours(count) + (1 - depth) * rgba(theme.background))
        .round()
        .astype(np.uint8)
    )
    edge, lines = count - 0.5, np.arange(count - 1) + 0.5
    marks: list[Mark] = [
        Image(rgba=shades, extent=(-0.5, edge, -0.5, edge), smooth=False),
        Line(
            xy=np.concatenate(
                [segments(lines, -0.5, lines, edge), segments(-0.5, lines, edge, lines)]
            ),
            colour=theme.grid,
        ),
    ]
    areas = []
    for y, x in np.argwhere(counts).tolist() if count <= _MOST_CLASSES else []:
        tip = (
            f"True {classes[-1 - y]}, predicted {classes[x]}\n"
            f"Rows: {counts[y, x]:,} ({shares[y, x]:.0%} of the class)"
        )
        areas.append(Area(extent=(x - 0.5, x + 0.5, y - 0.5, y + 0.5), tip=tip))
        if count <= _MOST_COUNTED_CLASSES:
            size = 14 if count <= 4 else 11 if count <= 9 else 9
            marks.append(
                Text(
                    text=_brief(counts[y, x], count),
                    x=x,
                    y=y,
                    colour=ink_on(shades[y, x]),
                    size=size,
                )
            )
    panel = Panel(
        title=f"{_kind(rows)} by class",
        x=Axis(low=-0.5, high=edge, label="predicted", levels=classes),
        y=Axis(low=-0.5, high=edge, label="true", levels=classes[::-1]),
        marks=tuple(marks),
        areas=tuple(areas),
    )
    return (
        panel,
        [],
        ["A deeper cell holds more of its true class."],
    )


def residual_panel(stage: Stage, rows: HeldOut) -> Panel:
    """Errors in the order of the rows, with their running mean. A drift shows as a slope."""
    theme, which = stage.theme, _sample(rows)
    if stage.fitted.classes:
        errors = 1 - rows.predicted[np.arange(len(rows.y)), rows.y.astype(int)]
        up = Axis(low=-0.05, high=1.05, label="1 − p(true)")
    else:
        errors = rows.y - rows.predicted[:, 0]
        widest = np.quantile(np.abs(errors[which]), 0.995)
        up = Axis.around([-widest, widest], 0.08, label="true − predicted")
    starts = np.unique(
        np.linspace(0, len(errors), min(_WINDOWS, len(errors) // 5 + 1), endpoint=False).astype(int)
    )
    sizes = np.diff(starts, append=len(errors))
    running = np.column_stack([starts + (sizes + 1) / 2, np.add.reduceat(errors, starts) / sizes])
    across = Axis.around(
        [1, len(errors)], 0.005, label="rows in time order", whole=True, key="time"
    )
    return Panel(
        title="Errors over time, with their running mean",
        x=zoomed(across, stage.state.zoom),
        y=up,
        grid="y",
        marks=(
            _dots(stage, rows, which, which + 1, errors[which], 0.75),
            Line(xy=segments(across.low, 0, across.high, 0), colour=theme.ink, dashed=True),
            Line(xy=running, colour=theme.cursor, width=1.8),
        ),
    )


def _kind(rows: HeldOut) -> str:
    return "Test rows" if rows.test else "Held-out rows"


def _sample(rows: HeldOut) -> Array:
    count = len(rows.y)
    return np.sort(task_rng(0, "truth").choice(count, min(count, _MOST_POINTS), replace=False))


def _dots(
    stage: Stage, rows: HeldOut, which: Array, x: Array, y: Array, scale: float = 1.0
) -> Points:
    """Smaller and fainter the more there are."""
    crowd = max(1.0, len(which) / 150) ** 0.25
    return Points(
        xy=np.column_stack([x, y]),
        rgba=translucent(stage.theme.accent, 0.75 / crowd),
        size=7 * scale / crowd,
        rows=stage.rows.numbers(rows, which),
    )


def _brief(count: int, classes: int) -> str:
    """A count that fits a cell of the confusion matrix."""
    return f"{count / 1000:.0f}k" if count >= 1000 and classes > 6 else f"{count:,}"
