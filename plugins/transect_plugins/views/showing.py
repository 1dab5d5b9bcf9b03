"""The choice of what a plane shows, and on which colour scale."""

import numpy as np

from transect.scene import Axis, ColourBar, Slice, Stage, ramp

from . import Planes

_CLASS_COLOURS = {
    "mean": "Colour is the likeliest class, deeper where it is more probable.",
    "member": "Colour is the member's likeliest class, deeper where it is more probable.",
    "overlay": "Each member tints its likeliest class, so colour is deepest where most agree.",
    "product": "Colour stays only where all members agree.",
}


def choose(stage: Stage, options: Planes) -> tuple[str, list[str]]:
    """What can be shown of what was asked for, and notes on how to read it."""
    if options.show != "mean" and stage.fitted.ensemble.size < 2:
        return "mean", ["A lone model has no members to compare, so its own answer is shown."]
    if options.show == "product" and not stage.target.levels:
        return "mean", ["A product needs classes, so the mean is shown."]
    meaning = _CLASS_COLOURS.get(options.show) if stage.target.levels else None
    notes = [meaning] if meaning else []
    if options.show == "product":
        notes.append(f"It is full at a product of {stage.scales.product.axis.high:.2g}.")
    return options.show, notes


def subject(stage: Stage, options: Planes) -> str:
    """What is shown, as the start of a title."""
    name, size = stage.target.name, stage.fitted.ensemble.size
    return {
        "mean": name,
        "member": f"{name} by member {min(options.member, size)} of {size}",
        "overlay": f"{name}, {size} members overlaid,",
        "product": f"{name}, where all {size} members agree,",
        "disagreement": f"Disagreement on {name}",
    }[choose(stage, options)[0]]


def showing(stage: Stage, cuts: list[Slice], options: Planes) -> list[Slice]:
    """The slices set to show what was chosen, all on one colour scale."""
    shows = choose(stage, options)[0]
    member = min(options.member, stage.fitted.ensemble.size) - 1
    if shows == "disagreement":
        bar = stage.scales.disagreement
    elif shows == "product":
        bar = stage.scales.product
    else:
        bar = ColourBar(axis=stage.scales.bar.axis, rgba=ramp(options.colours))
    cuts = [cut.replace(shows=shows, member=member, bar=bar) for cut in cuts]
    if not options.stretch or not cuts or cuts[0].classes:
        return cuts
    values = np.concatenate([cut.values[cut.on_data] for cut in cuts])
    values = values if values.size else np.concatenate([cut.values.ravel() for cut in cuts])
    bar = bar.replace(axis=Axis.around(values, 0, label=bar.axis.label, time=bar.axis.time))
    return [cut.replace(bar=bar) for cut in cuts]
