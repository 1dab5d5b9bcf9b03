"""Units that restate the inputs, and are fixed before the target is looked at."""

import numpy as np

from transect.plugin import Array, Coding
from transect_plugins.game.draft import Draft, Link, NewUnit
from transect_plugins.game.tape import LINEAR, Tape

SKEWED = 1.0
COLLINEAR = 0.02
MOST_COMPONENTS = 20
WHITEN = 1.0


def with_preface(
    draft: Draft, tape: Tape, logarithm: int | None, coding: Coding, features: Array, rows: int
) -> Draft:
    """With a logarithm of each skewed feature, and the principal components of collinear ones."""
    numbers = 1 + np.flatnonzero(coding.level == -1)
    values = features[numbers, :rows].astype(float)
    units = _components(numbers, values)
    if logarithm is not None and not units:
        for node, each in zip(numbers, values, strict=True):
            if link := _warp(node, each):
                units.append(NewUnit(logarithm, link))
    return draft.with_layer(units) if units else draft


def _skew(values: Array) -> Array:
    centred = values - values.mean(-1, keepdims=True)
    squares = centred * centred
    return (squares * centred).mean(-1) / (squares.mean(-1) ** 1.5 + 1e-30)


def _warp(node: int, values: Array) -> list[Link]:
    """The links into asinh that leave the values least skewed, or none if they hardly are."""
    skew = _skew(values)
    if abs(skew) < SKEWED or len(np.unique(values)) < 4:
        return []
    end = values.min() if skew > 0 else values.max()
    factors = 2.0 ** np.arange(7)
    factor = factors[np.abs(_skew(np.arcsinh(factors[:, None] * (values - end)))).argmin()]
    return [Link(0, 1 - factor * np.sign(skew) * end), Link(node, factor * np.sign(skew))]


def _components(nodes: Array, values: Array) -> list[NewUnit]:
    """Whitened components, if most of the directions among the features hold almost nothing."""
    if not 10 <= len(nodes) <= 2000:
        return []
    _, sizes, directions = np.linalg.svd(values[:, :1000], full_matrices=False)
    sizes /= np.sqrt(min(values.shape[1], 1000))
    if np.median(sizes) > COLLINEAR:
        return []
    directions = np.linalg.svd(values[:, :1000].T, full_matrices=False)[2]
    kept = np.flatnonzero(sizes > 1e-4 * sizes[0])[:MOST_COMPONENTS]
    weights = directions[kept] / sizes[kept, None] ** WHITEN
    return [NewUnit(LINEAR, list(map(Link, nodes, each))) for each in weights]
