"""Compiled evaluation of a network, a block of rows at a time."""

from typing import Any, NamedTuple

import numpy as np

from transect.plugin import Array
from transect_plugins.game import lanes
from transect_plugins.game.lanes import LANES, inner, kernel, load, splat, store
from transect_plugins.game.tape import (
    BY_U,
    BY_V,
    END,
    FIRST,
    LINEAR,
    OPS,
    VALUE,
    VALUE_END,
    Tape,
)

_operate = lanes.switch([lanes.OPERATIONS[name] for name in OPS[1:]])


class Wiring(NamedTuple):
    """A network's nodes: first a constant 1, then the features, then units in working order.

    Node i has the sums u and v, over the links start[2i] to start[2i + 1] and from there to
    start[2i + 2]. The constant and the features have no links.
    """

    kind: Array
    """(nodes,) int64: rows of `Tape.types`."""
    start: Array
    """(2 nodes + 1,) int64"""
    source: Array
    """(links,) int64: an earlier node. The link to node 0 is the bias."""
    weight: Array
    """(links,) float32"""
    bounds: Array
    """(nodes, 2) float32: the least and the most that a unit puts out."""
    outputs: Array
    """(outputs,) int64: the node that holds the number, or each class's score."""


def blocks(rows: int, columns: int = LANES) -> Array:
    """Zeros (rows, columns) float32 that start on a cache line, so that no load straddles two."""
    raw = np.zeros(rows * columns + 16, np.float32)
    skip = -raw.__array_interface__["data"][0] // 4 % 16
    return raw[skip : skip + rows * columns].reshape(rows, columns)


def workspace(nodes: int, tape: Tape) -> Array:
    """The tape's registers with its constants loaded, then a block for each of so many nodes."""
    work = blocks(len(tape.numbers) + nodes)
    work[: len(tape.numbers)] = tape.numbers[:, None]
    return work


@inner
def run(steps: Array, first: int, end: int, work: Array) -> None:
    """Carry out steps of a tape."""
    for i in range(first, end):
        a, b = load(work, steps[i, 1], 0), load(work, steps[i, 2], 0)
        store(work, i, 0, _operate(steps[i, 0] - 1, a, b))


@inner
def advance(
    net: Wiring, tape: Tape, given: Array, row: int, work: Array, slopes: Any, learning: bool
) -> None:
    """Fill `work` with every node's value, for the block of `given` nodes that starts at `row`.

    When learning, slopes[2i] and slopes[2i + 1] get node i's derivatives by u and v. Kernels
    hand `learning` down from Python: for a literal True or False, numba would compile this twice.
    """
    _, start, source, weight, bounds, _ = net
    types, offset = tape.types, len(tape.numbers)
    for node in range(len(given)):
        store(work, offset + node, 0, load(given, node, row))
    for node in range(len(given), len(net.kind)):
        for which in range(2):
            value = splat(0)
            for link in range(start[2 * node + which], start[2 * node + which + 1]):
                value += weight[link] * load(work, offset + source[link], 0)
            store(work, which, 0, value)
        kind = net.kind[node]
        if kind != LINEAR:
            run(tape.steps, types[kind, FIRST], types[kind, END if learning else VALUE_END], work)
        value = lanes.maximum(load(work, types[kind, VALUE], 0), bounds[node, 0])
        store(work, offset + node, 0, lanes.minimum(value, bounds[node, 1]))
        if learning:
            store(slopes, 2 * node, 0, load(work, types[kind, BY_U], 0))
            store(slopes, 2 * node + 1, 0, load(work, types[kind, BY_V], 0))


@kernel(_nrt=False)
def _evaluate(
    net: Wiring, tape: Tape, given: Array, wanted: Array, work: Array, out: Array, learning: bool
) -> None:
    for row in range(0, given.shape[1], LANES):
        advance(net, tape, given, row, work, work, learning)
        for i in range(len(wanted)):
            store(out, i, row, load(work, len(tape.numbers) + wanted[i], 0))


def evaluate(net: Wiring, tape: Tape, given: Array, wanted: Array | None = None) -> Array:
    """(wanted, rows): those nodes' values, or all, from the first nodes' values (nodes, rows).

    The number of rows is a multiple of LANES.
    """
    wanted = np.arange(len(net.kind)) if wanted is None else wanted
    out = blocks(len(wanted), given.shape[1])
    _evaluate(net, tape, given, wanted, workspace(len(net.kind), tape), out, False)
    return out
