"""Which of the held inputs a region's curve depends on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from transect.records import Array
from transect.regions.line import Line
from transect.regions.region import Region, moved

MOST_PROBED = 12
MOST_NAMED = 3
SKETCH = 5  # samples of each probing profile
WORTH_NAMING = 0.15  # of the region's height: how far an input must move the curve
EXPLAINS = 0.05  # likewise, for the form of the curve on the way to a rival
CHANGES_EFFECT = 0.6  # likewise, for the change along the input rather than the level


class Context(NamedTuple):
    """What a sentence says of the other inputs."""

    named: list[int]
    """The few whose values matter, the chief first."""
    decisive: int | None
    """The one that makes the difference from a rival region, or else most changes the effect."""


def contexts(
    line: Line,
    regions: list[Region],
    rivals: list[Region | None],
    relevant: Array,
    differ: Callable[[Region, Region], bool],
) -> list[Context]:
    """Move each relevant input low, high and to the rival's value, and watch the curve.

    A rival is a region on the same stretch that is known to differ. Without one, `differ` says
    whether a region really differs from a copy that was moved along another input.
    """
    probed = relevant[relevant != line.index][:MOST_PROBED]
    if not len(probed):
        return [Context([], None)] * len(regions)
    ats = np.array([[[region.at] * 3] * len(probed) for region in regions])
    for i, (region, rival) in enumerate(zip(regions, rivals, strict=True)):
        values = np.vstack([line.space.tails, (rival or region).at])
        ats[i, np.arange(len(probed)), :, probed] = values[:, probed].T
    shape, flat = (*ats.shape[:3], SKETCH), ats.reshape(-1, ats.shape[-1])
    samples = np.repeat([r.samples[r.sketch(SKETCH)] for r in regions], 3 * len(probed), axis=0)
    curves = line.curves(flat, np.ones(samples.shape, bool), samples)
    known = np.asarray(curves.known.reshape(shape).all(-1))
    on_data = np.take_along_axis(line.supported(flat), samples, 1).reshape(shape).mean(-1) > 0.5
    means = curves.mean.reshape(*shape, -1)

    found = []
    for i, (region, rival) in enumerate(zip(regions, rivals, strict=True)):
        change = means[i, ..., region.output] - region.curve[region.sketch(SKETCH)]
        change *= known[i, ..., None] / region.height
        form = np.ptp(change, axis=-1)
        weight = (np.abs(change).max(-1) + 2 * form).max(1)
        decisive = None
        if rival is not None and form[:, 2].max() > EXPLAINS:
            decisive = int(form[:, 2].argmax())
        # A probability flattens near 0 and 1, so for classes every input would change the effect.
        if rival is None and not line.fitted.classes:
            k, side = np.unravel_index((form * on_data[i]).argmax(), form.shape)
            if form[k, side] * on_data[i, k, side] > CHANGES_EFFECT:
                decisive = int(k) if differ(region, moved(line, region, ats[i, k, side])) else None
        if decisive is not None:
            weight[decisive] = np.inf
        chief = np.argsort(-weight, kind="stable")[:MOST_NAMED]
        named = probed[chief[weight[chief] > WORTH_NAMING]].tolist()
        found.append(Context(named, None if decisive is None else named[0]))
    return found
