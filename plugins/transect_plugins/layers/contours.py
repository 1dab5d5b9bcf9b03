"""Lines of equal response, with their values written on them, and borders between classes."""

import contourpy
import numpy as np

from transect.plugin import Array
from transect.scene import Drawing, Key, Line, Mark, Slice, Text, ink_on, round_ticks, translucent

_SAMPLES = 128  # a side; finer lines look the same and cost more to trace and to store
_LABEL = np.array([0.007, 0.016])  # half a character's width and height, as shares of a panel
_NO_LINE = np.empty((0, 2))


def draw_contours(cut: Slice, most: int, labelled: bool) -> Drawing:
    if cut.y is None or cut.small or not cut.smooth or min(cut.on_data.shape) < 2:
        return Drawing()
    if cut.classes:
        return _borders(cut)
    if cut.shows == "overlay":
        return _members(cut, max(2, most // 2))
    levels = round_ticks(cut.bar.axis, most)
    lines = _trace(cut, cut.values, [level.value for level in levels])
    inks = [ink_on(colour) for colour in cut.bar.colours([level.value for level in levels])]
    labels: list[Text] = []
    if labelled:
        for level, line, ink in zip(levels, lines, inks, strict=True):
            labels += _label(cut, line, level.label, ink, labels)
    marks: list[Mark] = [
        Line(
            xy=np.concatenate([line for line, own in zip(lines, inks, strict=True) if own == ink]),
            colour=translucent(ink, 0.5),
            width=0.9,
        )
        for ink in dict.fromkeys(inks)
    ]
    return Drawing(marks=(*marks, *labels))


def _trace(cut: Slice, values: Array, levels: list[float]) -> list[Array]:
    """For each level, `Line.xy` of where values (y, x) equal it, ending in a lifted pen."""
    assert cut.y is not None
    rows, columns = (
        np.unique(np.linspace(0, n - 1, _SAMPLES).round().astype(int)) for n in values.shape
    )
    heights = values.take(rows, axis=0).take(columns, axis=1)
    tracer = contourpy.contour_generator(
        cut.x[columns], cut.y[rows], heights, line_type="ChunkCombinedNan"
    )
    low, high = np.fmin.reduce(heights, axis=None), np.fmax.reduce(heights, axis=None)
    found = [tracer.lines(level)[0][0] if low < level < high else None for level in levels]
    return [_NO_LINE if xy is None else np.vstack([xy, [np.nan, np.nan]]) for xy in found]


def _label(cut: Slice, line: Array, words: str, ink: str, others: list[Text]) -> list[Text]:
    """A label on the data, clear of the edges and other labels. Cuts a gap for it in `line`."""
    if not len(line):
        return []
    origin = np.array([cut.x_axis.low, cut.y_axis.low])
    spans = np.array([cut.x_axis.span, cut.y_axis.span])
    shares = (line - origin) / spans
    stride = max(1, len(line) // 64)
    places = shares[::stride]
    room = np.nan_to_num(np.minimum(places, 1 - places).min(axis=1)) * 2
    for other in others:
        taken = ((other.x, other.y) - origin) / spans
        room = np.fmin(room, np.abs(places - taken).max(axis=1))
    assert cut.y is not None
    columns, rows = map(np.searchsorted, (cut.x[:-1], cut.y[:-1]), line[::stride].T)
    on_data = cut.on_data[rows, columns]
    half = _LABEL * (len(words) * 0.8 + 0.8, 1)
    roomy = room > 0.03 + 2 * half[0]
    best = int(np.argmax(roomy * (1 + on_data + room)))
    if not roomy[best] or np.isfinite(line[:, 0]).sum() < 16:
        return []
    x, y = line[best * stride]
    line[(np.abs(shares - places[best]) < half).all(axis=1)] = np.nan
    colour = ink if on_data[best] else cut.theme.muted
    return [Text(text=words, x=x, y=y, colour=colour, size=11)]


def _members(cut: Slice, most: int) -> Drawing:
    """Every member's own lines, which lie together where the members agree."""
    levels = [level.value for level in round_ticks(cut.bar.axis, most)]
    traced = [_trace(cut, member, levels) for member in cut.members]
    marks = [
        Line(xy=np.concatenate(lines), colour=translucent(ink_on(colour), 0.55), width=0.8)
        for colour, lines in zip(cut.bar.colours(levels), zip(*traced, strict=True), strict=True)
    ]
    key = Key(label="each member's contours", colour=cut.theme.muted, glyph="line")
    return Drawing(marks=tuple(marks), keys=(key,))


def _borders(cut: Slice) -> Drawing:
    """Where the likeliest class changes. A product has gaps between classes, not borders."""
    if cut.shows in ("product", "overlay"):
        return Drawing()
    planes = np.ascontiguousarray(np.moveaxis(cut.values, -1, 0))
    leading = planes.max(axis=0)
    present = [plane for plane in planes if (plane == leading).any()]
    lines = [_NO_LINE]
    for i, plane in enumerate(
        present[:-1] if len(present) == 2 else present if len(present) > 2 else []
    ):
        lines += _trace(cut, plane - np.max(present[:i] + present[i + 1 :], axis=0), [0.0])
    return Drawing(marks=(Line(xy=np.concatenate(lines), colour=cut.theme.muted, width=0.8),))
