"""Grows a network layer by layer, as published."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transect.plugin import Array, Coded, checkpoint
from transect_plugins.gmdh.networks import POWERS, Network, quadratic

if TYPE_CHECKING:
    from transect_plugins.gmdh import Gmdh

RIDGE = 1e-10
"""Settles the weights where two sources coincide, or one takes only two values."""
FALL = 0.999
"""A layer stays if it brings the validation error below this share of the last layer's."""
MARGIN = 0.25


class Layer(NamedTuple):
    """The survivors, the best first."""

    pairs: Array
    """(units, 2): places in the layer before."""
    weights: Array
    errors: Array
    """(units,): the mean squared error on the validation rows."""


def grow(options: Gmdh, rows: Coded) -> Network:
    """A network for each output, without the units that do not lead to one."""
    split = rows.split(options.validation)
    bounds = rows.y.min() + np.ptp(rows.y) * np.array([-MARGIN, 1 + MARGIN])
    nodes = np.c_[np.zeros(len(rows.x)), rows.x]
    sources: list[tuple[int, int]] = []
    weights, quality, outputs = [], [], []
    for y in rows.y.T:
        first = _first_nodes(nodes, y, options.inputs)
        layers = _layers(options, nodes[:, first], y, rows.weights, split, bounds)
        needed = [np.array([0])]
        for layer in layers[:0:-1]:
            needed.insert(0, np.unique(layer.pairs[needed[0]]))
        names = dict(enumerate(first.tolist()))
        for layer, units in zip(layers, needed, strict=True):
            start = nodes.shape[1] + len(sources)
            sources += [(names[a], names[b]) for a, b in layer.pairs[units]]
            weights += list(layer.weights[units])
            quality += list(np.maximum(1 - layer.errors[units] / (y.var() or 1), 0))
            names = {unit: start + i for i, unit in enumerate(units)}
        outputs.append(names[0])
    return Network(
        coding=rows.coding,
        scale=rows.scale,
        sources=np.array(sources),
        weights=np.array(weights),
        bounds=bounds,
        quality=np.array(quality),
        outputs=np.array(outputs),
    )


def _first_nodes(nodes: Array, y: Array, most: int) -> Array:
    """The features to pair. The constant partners a lone one, and too many are screened singly."""
    if nodes.shape[1] < 3:
        return np.array([0, nodes.shape[1] - 1])
    x, y = nodes[:, 1:], y - y.mean()
    if x.shape[1] <= most:
        return 1 + np.arange(x.shape[1])
    fit = sum((y @ power) ** 2 / (power.var(axis=0) + 1e-9) for power in (x, x**2))
    return 1 + np.sort(np.argsort(-fit, kind="stable")[:most])


def _layers(
    options: Gmdh, x: Array, y: Array, weights: Array, split: tuple[Array, Array], bounds: Array
) -> list[Layer]:
    layers: list[Layer] = []
    while x.shape[1] > 1 and len(layers) < options.layers:
        checkpoint()
        pairs = np.array(list(itertools.combinations(range(x.shape[1]), 2)))
        fitting, judging = (_moments(x[r], y[r], weights[r], pairs) for r in split)
        w = np.linalg.solve(fitting[0] + RIDGE * np.eye(len(POWERS)), fitting[1][..., None])[..., 0]
        errors = np.einsum("pi,pi->p", w, np.einsum("pij,pj->pi", judging[0], w) - 2 * judging[1])
        errors += np.average(y[split[1]] ** 2, weights=weights[split[1]])
        best = np.argsort(errors, kind="stable")[: options.survivors]
        if layers and errors[best[0]] >= FALL * layers[-1].errors[0]:
            break
        layers.append(Layer(pairs[best], w[best], errors[best]))
        if errors[best[0]] <= options.enough**2:
            break
        x = quadratic(w[best].T, x[:, pairs[best, 0]], x[:, pairs[best, 1]]).clip(*bounds)
    return layers


def _moments(x: Array, y: Array, weights: Array, pairs: Array) -> tuple[Array, Array]:
    """The normal equations (pairs, 6, 6) and (pairs, 6) of every pair of columns of x.

    Each entry is a mean of a^i b^j, so a few products of whole matrices give those of all pairs.
    """
    powers = [np.ones_like(x)]
    for _ in range(4):
        powers.append(powers[-1] * x)

    def means(i: int, j: int, factor: Array) -> Array:
        return (powers[i].T * factor @ powers[j])[pairs[:, 0], pairs[:, 1]]

    share = weights / weights.sum()
    mean = {(i, j): means(i, j, share) for i in range(5) for j in range(5 - i)}
    gram = np.array([[mean[i + k, j + m] for k, m in POWERS] for i, j in POWERS])
    return gram.transpose(2, 0, 1), np.array([means(i, j, share * y) for i, j in POWERS]).T
