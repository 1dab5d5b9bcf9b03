"""Marks that point out the findings on a profile or a plane."""

from typing import NamedTuple

import numpy as np

from transect.plugin import Array, Finding
from transect.scene import (
    Area,
    Change,
    Line,
    Mark,
    Polygon,
    Slice,
    Stage,
    rectangles,
    segments,
    translucent,
)

_MOST = 4
_LANES = 2
_LANE = 0.03  # of a panel's height; the lanes fit under the lowest value of the response


class Marked(NamedTuple):
    under: tuple[Mark, ...] = ()
    over: tuple[Mark, ...] = ()
    areas: tuple[Area, ...] = ()


def finding_colour(stage: Stage) -> str:
    """Among classes, any hue would be taken for one of them."""
    return stage.theme.ink if stage.target.levels else stage.theme.highlight


def lies_on(stage: Stage, finding: Finding, free: tuple[int, ...]) -> bool:
    """Whether a slice along the `free` inputs passes through a finding."""
    spans = np.array([column.high - column.low for column in stage.inputs])
    apart = np.abs(stage.at - finding.at) > 1e-3 * spans
    return finding.input in free and not np.delete(apart, free).any()


def caption(stage: Stage) -> list[str]:
    """The chosen finding's sentence, for as long as it is chosen."""
    return [stage.finding.text] if stage.finding else []


def mark_findings(stage: Stage, cut: Slice, input: int, alone: bool) -> Marked:
    """A bar at the foot of a profile for each finding, and a band where the profile is its own.

    `alone` leaves out all but the chosen finding.
    """
    findings = stage.search.findings if stage.search else ()
    own = [(i, finding) for i, finding in enumerate(findings) if finding.input == input]
    chosen = [pair for pair in own if pair[0] == stage.state.finding]
    lanes = _lanes(own[:_MOST])
    if alone or (chosen and stage.state.finding not in lanes):
        others = [pair for pair in own if pair[0] != stage.state.finding]
        lanes = _lanes([*chosen, *others][: 1 if alone else _MOST])
    colour, axis = finding_colour(stage), cut.y_axis
    under: list[Mark] = []
    over, areas = [], []
    for index, lane in lanes.items():
        finding = findings[index]
        left, right = _ends(stage, finding)
        here = lies_on(stage, finding, (input,))
        if here and (index == stage.state.finding or not under):
            band = rectangles(left, right, axis.low, axis.high)
            under = [Polygon(corners=band, colour=translucent(stage.theme.highlight, 0.1))]
        height = axis.at(_LANE * (lane + 0.55))
        hue = translucent(colour, 1 if here else 0.45)
        over.append(Line(xy=segments(left, height, right, height), colour=hue, width=3))
        place = dict(zip(cut.at, finding.at, strict=True))
        click = Change(fields={"finding": index, "at": place})
        foot = (axis.at(_LANE * lane), axis.at(_LANE * (lane + 1.1)))
        areas += [
            Area(extent=(*ends, *foot), tip=finding.text, click=click)
            for ends in zip(left, right, strict=True)
        ]
    return Marked(tuple(under), tuple(over), tuple(areas))


def mark_chosen(stage: Stage, x: int, y: int) -> list[Mark]:
    """The chosen finding's interval, where it lies in the plane of x and y."""
    finding = stage.finding
    if not finding or not lies_on(stage, finding, (x, y)):
        return []
    low, high = _ends(stage, finding)
    if finding.input == x:
        xy = segments(low, finding.at[y], high, finding.at[y])
    else:
        xy = segments(finding.at[x], low, finding.at[x], high)
    outline = stage.theme.background if stage.target.levels else stage.theme.ink
    return [
        Line(xy=xy, colour=outline, width=5.5),
        Line(xy=xy, colour=finding_colour(stage), width=3.5),
    ]


def _lanes(findings: list[tuple[int, Finding]]) -> dict[int, int]:
    """By number, the lowest lane in which each overlaps no earlier one, for those that have one."""
    spans = {index: sorted((finding.low, finding.high)) for index, finding in findings}
    lanes: dict[int, int] = {}
    for index, (low, high) in spans.items():
        taken = {lane for i, lane in lanes.items() if spans[i][0] <= high and low <= spans[i][1]}
        if free := set(range(_LANES)) - taken:
            lanes[index] = min(free)
    return lanes


def _ends(stage: Stage, finding: Finding) -> tuple[Array, Array]:
    """The ends (stretches,) of its interval, or of each of the two levels that it compares."""
    column, ends = stage.inputs[finding.input], np.sort([finding.low, finding.high])
    if column.kind == "nominal":
        return ends - 0.4, ends + 0.4
    spare = 0.4 if column.levels else 0
    return ends[:1] - spare, ends[1:] + spare
