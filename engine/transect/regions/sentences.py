"""Findings and verdicts in words. They tell what goes with what, never what causes what."""

from collections.abc import Sequence

import numpy as np

from transect.records import Array
from transect.regions.context import Context
from transect.regions.evidence import Evidence
from transect.regions.line import Line
from transect.regions.region import Region
from transect.table.columns import Column
from transect.table.formats import chance
from transect.trust.fitted import Fitted

MOST_LISTED = 8
STEEP_CHANGE, STEEP_WIDTH = 0.8, 0.35  # shares of the change, and of the interval


def sentence(line: Line, region: Region, context: Context, rows_near: int) -> str:
    """One finding."""
    fitted, column = line.fitted, line.fitted.inputs[line.index]
    subject = fitted.target.name
    if fitted.classes:
        subject = f"the chance that {subject} is {fitted.classes[region.output]}"
    y = [_response(fitted, value, region.height) for value in region.curve[region.turns]]
    x = _distinctly(column, line.xs[region.samples[region.turns]])
    along = f"as {column.name} goes from {x[0]} to {x[-1]}"
    if region.shape == "differs":
        story = f"{fitted.target.name} is "
        if fitted.classes:
            story += f"{fitted.classes[region.output]} with a chance of "
        story += f"{y[0]} where {column.name} is {x[0]} and {y[1]} where it is {x[1]}"
    elif region.shape == "waves":
        low, high = (_response(fitted, f(region.curve), region.height) for f in (np.min, np.max))
        story = f"{subject} goes up and down between {low} and {high} {along}"
    elif region.shape in ("peaks", "dips"):
        up, down = ("rises", "falls") if region.shape == "peaks" else ("falls", "rises")
        story = f"{subject} {up} from {y[0]} to {y[1]}, then {down} to {y[2]}, {along}"
        story += f", turning at {x[1]}"
    else:
        story = f"{subject} {region.shape} from {y[0]} to {y[1]} {along}"
        if (steep := _steep_part(line.xs[region.samples], region.curve)) is not None:
            story += ", mostly between {} and {}".format(*_distinctly(column, steep))

    held = [
        f"{fitted.inputs[j].name} {fitted.inputs[j].format(region.at[j])}" for j in context.named
    ]
    if held:
        story = f"With {listing(held)}, {story}"
    elif fitted.classes and region.shape != "differs":
        story = "T" + story[1:]
    if context.decisive is not None:
        story += f"; the pattern depends on {fitted.inputs[context.decisive].name}"
    facts = [f"{rows_near:,} row{'' if rows_near == 1 else 's'} near"]
    if region.spread is not None:
        facts.insert(0, f"members within {_spread(fitted, region.spread, region.height)}")
    return f"{story} ({'; '.join(facts)})."


def remarks(
    fitted: Fitted, evidence: Evidence, without: Sequence[int], unfinished: Sequence[int]
) -> list[str]:
    """Why each of the inputs `without` has no finding, and which were not searched to the end."""
    names, target = [column.name for column in fitted.inputs], fitted.target.name

    def those(verdict: str) -> list[str]:
        return [
            names[j] for j in evidence.ranked() if j in without and evidence.verdicts[j] == verdict
        ]

    said = []
    for group in evidence.groups:
        if any(j in without for j in group.inputs):
            way = ["", "rises", "falls"][group.direction]
            trend = f" {target} {way} as {names[group.inputs[0]]} goes up with the rest." * bool(
                way
            )
            said.append(
                f"Only as a group: {listing([names[j] for j in group.inputs])}. They are related, "
                f"and together predict {target}, but held-out rows cannot tell them apart.{trend}"
            )
    for leader in dict.fromkeys(evidence.follows[j] for j in without if j in evidence.follows):
        followers = [names[j] for j in without if evidence.follows.get(j) == leader]
        said.append(f"No reliable effect beyond moving with {names[leader]}: {listing(followers)}.")
    openings = {
        "real": f"Helps to predict {target}, but in no one region that held-out rows confirm",
        "unchecked": "Used by the model, but with no clear effect where there is data",
        "covered": "No reliable effect beyond what the other inputs tell",
        "unsure": "Too little independent data to tell",
        "idle": "No reliable effect" if fitted.held_out else "No effect in the model",
    }
    said += [f"{text}: {listing(those(v))}." for v, text in openings.items() if those(v)]
    if unfinished:
        said.append(f"Not searched in full: {listing([names[j] for j in unfinished])}.")
    return said


def listing(items: Sequence[str]) -> str:
    """As "a, b and c", cut short where there are many."""
    if len(items) > MOST_LISTED:
        items = [*items[: MOST_LISTED - 1], f"{len(items) - MOST_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _steep_part(xs: Array, curve: Array) -> Array | None:
    """The ends of a short stretch that holds most of the change, if there is one."""
    progress = np.maximum.accumulate((curve - curve[0]) / (curve[-1] - curve[0]))
    lasts = np.searchsorted(progress, progress + STEEP_CHANGE)
    widths = np.append(xs, np.inf)[lasts] - xs
    first = widths.argmin()
    return xs[[first, lasts[first]]] if widths[first] < STEEP_WIDTH * np.ptp(xs) else None


def _distinctly(column: Column, values: Array) -> list[str]:
    """Values with enough digits to tell them apart, however little of the axis they span."""
    span = float(np.ptp(values))
    if not column.levels and 0 < 10 * span < column.high - column.low:
        column = column.replace(low=float(values.min()), high=float(values.min()) + 10 * span)
    return [column.format(value) for value in values]


def _scale(fitted: Fitted, height: float) -> Column:
    """The target as a number, with digits that suit a change of this height."""
    target = fitted.target
    span = min(target.high - target.low, 10 * height)
    return target.replace(kind="number", high=target.low + span)


def _response(fitted: Fitted, value: float, height: float) -> str:
    return chance(value) if fitted.classes else _scale(fitted, height).format(value)


def _spread(fitted: Fitted, spread: float, height: float) -> str:
    if fitted.classes:
        return f"{100 * spread:.0f} points" if spread >= 0.015 else "1 point"
    return _scale(fitted, height).format_change(spread)
