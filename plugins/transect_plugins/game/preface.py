"""Units that restate the inputs. They are fixed before the target is looked at."""

from collections.abc import Sequence

import numpy as np

from transect.plugin import Array, Coding
from transect_plugins.game.draft import Draft, Link, NewUnit
from transect_plugins.game.tape import LINEAR

SKEWED = 1.0
COLLINEAR = 0.02
"""Features are collinear when half of their principal components have less spread than this."""
MOST_COMPONENTS = 20
MOST_LANDMARKS = 150
MOST_LANDMARK_WEIGHTS = 450
MOST_LANDMARK_FEATURES = 100
NEIGHBOUR = 3
"""A landmark falls to 1 / e as far away as its third nearest fellow."""
_SAMPLE = 1000  # rows that are enough to find principal components


def restate(draft: Draft, names: Sequence[str], coding: Coding, given: Array) -> Draft:
    """With the principal components of collinear numbers, or else a logarithm of each skewed one.

    given (nodes, rows) holds the constant and the features. `names` are the tape's types.
    """
    nodes = 1 + np.flatnonzero(coding.level == coding.NUMBER)
    values = given[nodes]
    units = _components(nodes, values[:, :: -(-values.shape[1] // _SAMPLE)].astype(float))
    if not units and "logarithm" in names:
        warps = (
            _warp(int(node), each.astype(float)) for node, each in zip(nodes, values, strict=True)
        )
        units = [NewUnit(names.index("logarithm"), links) for links in warps if links]
    return draft.with_layer(units) if units else draft


def with_landmarks(
    draft: Draft, names: Sequence[str], features: Array, classes: int, rng: np.random.Generator
) -> tuple[Draft, int]:
    """With units, the last, that each say how near a point is to one of the rows.

    features (features, rows) are nodes 1 and on. Also returns how many there are. Each is
    exp(-|x - row|^2 / width), where all share the part |x|^2 and the rest is a weighted sum.
    """
    size, rows = features.shape
    if not {"polynomial", "exponential"} <= set(names) or not 0 < size <= MOST_LANDMARK_FEATURES:
        return draft, 0
    count = min(MOST_LANDMARKS, MOST_LANDMARK_WEIGHTS // classes)
    places = np.unique(features[:, rng.permutation(rows)[:count]].T.astype(float), axis=0)
    if len(places) <= NEIGHBOUR:
        return draft, 0
    lengths = np.square(places).sum(1)
    gaps = np.sort(lengths + lengths[:, None] - 2 * places @ places.T, axis=1)
    widths = np.maximum(gaps[:, NEIGHBOUR], 1e-3 * (1 + lengths))  # float32 must resolve it
    nodes, radius = range(1, size + 1), draft.nodes + size
    squares = [NewUnit(names.index("polynomial"), [Link(i, 2)], [Link(i, 1)]) for i in nodes]
    draft = draft.with_layer([*squares, NewUnit(LINEAR, [Link(radius - i, 1) for i in nodes])])
    units = []
    for place, length, width in zip(places, lengths, widths, strict=True):
        links = [Link(0, 2 - length / width), Link(radius, -1 / width)]  # the type takes 2 off
        links += map(Link, nodes, (2 * place / width).tolist())
        units.append(NewUnit(names.index("exponential"), links))
    return draft.with_layer(units), len(units)


def _skew(values: Array) -> Array:
    centred = values - values.mean(-1, keepdims=True)
    squares = centred * centred
    return (squares * centred).mean(-1) / (squares.mean(-1) ** 1.5 + 1e-30)


def _warp(node: int, values: Array) -> list[Link]:
    """The links into asinh that leave the values least skewed, or none if they hardly are."""
    skew = _skew(values)
    if abs(skew) < SKEWED or len(np.unique(values)) < 4:
        return []
    side = np.sign(skew)
    end, factors = (side * values).min(), 2.0 ** np.arange(7)
    warped = np.arcsinh(factors[:, None] * (side * values - end))
    factor = factors[np.abs(_skew(warped)).argmin()]
    return [Link(0, 1 - factor * end), Link(node, factor * side)]


def _components(nodes: Array, values: Array) -> list[NewUnit]:
    """Whitened components, which bring out small differences between near copies."""
    if len(nodes) < 10:
        return []
    _, sizes, directions = np.linalg.svd(values.T, full_matrices=False)
    sizes /= np.sqrt(values.shape[1])
    if np.median(sizes) > COLLINEAR:
        return []
    kept = np.flatnonzero(sizes > 1e-4 * sizes[0])[:MOST_COMPONENTS]  # float32 loses the rest
    weights = directions[kept] / sizes[kept, None]
    return [NewUnit(LINEAR, list(map(Link, nodes, each))) for each in weights]
