"""The slices most worth looking at."""

import itertools
from collections.abc import Sequence

import numpy as np

from transect.records import Array
from transect.regions.line import known_range, respond_where
from transect.regions.results import Finding, Pair
from transect.regions.space import Space
from transect.trust.fitted import Fitted

MOST_INPUTS = 5
SIDE = 12


def best_pairs(
    fitted: Fitted, space: Space, ranked: Array, findings: Sequence[Finding]
) -> tuple[Pair, ...]:
    """Each pair of the first few ranked inputs, held where it shows most, the best first.

    The score is the share of the slice that is on data, less where members disagree, times the
    change along each axis as a share of the target's range.
    """
    axes = {int(j): space.thin_axis(j, SIDE) for j in ranked[:MOST_INPUTS]}
    leads = {finding.input: np.array(finding.at) for finding in reversed(findings)}
    slices = [
        (x, y, at)
        for x, y in itertools.combinations(axes, 2)
        for at in (*space.central[:2], *(leads[j] for j in (x, y) if j in leads))
    ]
    if not slices:
        return ()
    wanted, points = np.zeros((len(slices), SIDE, SIDE), bool), []
    for mask, (x, y, at) in zip(wanted, slices, strict=True):
        mask[: len(axes[y]), : len(axes[x])] = fitted.support.grid(at, x, axes[x], y, axes[y])
        up, across = np.nonzero(mask)
        points.append(np.tile(at, (len(up), 1)))
        points[-1][:, x], points[-1][:, y] = axes[x][across], axes[y][up]
    members, mean, known = respond_where(fitted, np.concatenate(points), wanted)

    scale = 1 if fitted.classes else fitted.target.high - fitted.target.low
    along_x, along_y = (_change(mean, known, axis) / scale for axis in (2, 1))
    height = known_range(mean, known[..., None], (1, 2)).max(1)[:, None, None]
    agreed = known * height / np.maximum(height + np.ptp(members, axis=0).max(-1), 1e-300)
    cells = [len(axes[x]) * len(axes[y]) for x, y, _ in slices]
    scores = agreed.sum((1, 2)) / cells * along_x * along_y
    best: dict[tuple[int, int], Pair] = {}
    for i in np.argsort(-scores, kind="stable"):
        x, y, at = slices[i]
        best.setdefault((x, y), Pair(x=x, y=y, at=tuple(at.tolist()), score=scores[i]))
    return tuple(best.values())


def _change(mean: Array, known: Array, axis: int) -> Array:
    """(slices,): the range along an axis of the output that moves most, averaged over the data."""
    ranges, cells = known_range(mean, known[..., None], axis).max(-1), known.sum(axis)
    return (ranges * cells).sum(1) / np.maximum(cells.sum(1), 1)
