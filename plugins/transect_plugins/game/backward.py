"""Compiled derivatives of a network's loss, and a preconditioned descent along them."""

from typing import NamedTuple

import numpy as np

from transect.plugin import Array
from transect_plugins.game import lanes
from transect_plugins.game.forward import Wiring, advance, blocks, workspace
from transect_plugins.game.lanes import LANES, inner, kernel, lane_sum, load, splat, store
from transect_plugins.game.tape import Tape

MEMORY = 8
"""How many past steps L-BFGS keeps."""


class Lesson(NamedTuple):
    """Rows to learn from, as float32 with a multiple of LANES in each array's rows."""

    given: Array
    """(nodes, rows): the values of the nodes that do not learn."""
    wanted: Array
    """(outputs, rows): the number, or 1 at the row's class."""
    counts: Array
    """(1, rows): how much each row counts; 0 for padding."""


class Scratch(NamedTuple):
    """Room for one block of rows."""

    work: Array
    slopes: Array
    """(2 nodes, LANES)"""
    pull: Array
    """(nodes, LANES): the derivative of the loss by each node."""

    @classmethod
    def of(cls, net: Wiring, tape: Tape) -> "Scratch":
        nodes = len(net.kind)
        return cls(workspace(nodes, tape), blocks(2 * nodes), blocks(nodes))


@inner
def _retreat(
    net: Wiring, first: int, offset: int, room: Scratch, out: Array, slot: Array, row: int
) -> None:
    """Carry `room.pull` back from the outputs to each link, and leave it zero.

    A link with a slot has its derivative at each row written to out[slot, row:]. For any other,
    the sum of their squares is added to out[-1, link]; or, if row < 0, their plain sum.
    """
    work, slopes, pull = room
    start, source, weight, last = net.start, net.source, net.weight, len(out) - 1
    for node in range(len(net.kind) - 1, first - 1, -1):
        for side in range(2 * node, 2 * node + 2):
            by_sum = load(pull, node, 0) * load(slopes, side, 0)
            for link in range(start[side], start[side + 1]):
                read = source[link]
                by_link = by_sum * load(work, offset + read, 0)
                if row < 0:
                    out[last, link] += lane_sum(by_link)
                elif slot[link] >= 0:
                    store(out, slot[link], row, by_link)
                else:
                    out[last, link] += lane_sum(by_link * by_link)
                if read >= first:
                    store(pull, read, 0, load(pull, read, 0) + by_sum * weight[link])
        store(pull, node, 0, splat(0))


@kernel(_nrt=False)
def sensitivities(
    net: Wiring,
    tape: Tape,
    given: Array,
    pulls: Array,
    slot: Array,
    room: Scratch,
    out: Array,
    learning: bool,
) -> None:
    """The derivatives of sum(pulls * outputs) at each row by each link, laid out by `_retreat`."""
    for row in range(0, given.shape[1], LANES):
        advance(net, tape, given, row, room.work, room.slopes, learning)
        for k in range(len(net.outputs)):
            store(room.pull, net.outputs[k], 0, load(pulls, k, row))
        _retreat(net, len(given), len(tape.numbers), room, out, slot, row)


@kernel(_nrt=False)
def loss(
    net: Wiring, tape: Tape, lesson: Lesson, room: Scratch, gradient: Array, learning: bool
) -> float:
    """Half the squared error, or the cross-entropy. Its gradient is added to (1, links)."""
    given, wanted, counts = lesson
    outputs, offset, total = net.outputs, len(tape.numbers), 0.0
    for row in range(0, given.shape[1], LANES):
        advance(net, tape, given, row, room.work, room.slopes, learning)
        count = load(counts, 0, row)
        if len(outputs) == 1:
            error = load(room.work, offset + outputs[0], 0) - load(wanted, 0, row)
            store(room.pull, outputs[0], 0, error * count)
            total += 0.5 * lane_sum(error * error * count)
        else:
            top, whole, right = splat(-np.inf), splat(0), splat(0)
            for k in range(len(outputs)):
                top = lanes.maximum(top, load(room.work, offset + outputs[k], 0))
            for k in range(len(outputs)):
                score = load(room.work, offset + outputs[k], 0) - top
                odds = lanes.exp(score)
                store(room.pull, outputs[k], 0, odds)
                whole += odds
                right += score * load(wanted, k, row)
            for k in range(len(outputs)):
                error = load(room.pull, outputs[k], 0) / whole - load(wanted, k, row)
                store(room.pull, outputs[k], 0, error * count)
            total += lane_sum((lanes.log(whole) - right) * count)
        _retreat(net, len(given), offset, room, gradient, outputs, np.int64(-1))
    return total


class Metric(NamedTuple):
    """The inverse of the curvature: full among some links, and diagonal among the rest."""

    links: Array
    root: Array
    """(len(links), padded) lower triangular, with root' root the inverse."""
    diagonal: Array
    """(all links,): 0 for those in `links`, and for those that must not move."""


@kernel(_nrt=False, no_cpython_wrapper=True, fastmath=True)
def dot(a: Array, b: Array, size: int) -> np.float32:
    total = np.float32(0)
    for i in range(size):
        total += a[i] * b[i]
    return total


@kernel(_nrt=False, no_cpython_wrapper=True, fastmath=True)
def add_to(a: Array, factor: float, b: Array, size: int) -> None:
    for i in range(size):
        a[i] += factor * b[i]


@kernel(_nrt=False)
def invert_root(matrix: Array, root: Array, size: int) -> None:
    """Set root' root to the inverse of matrix[:size, :size], whose upper half is used and lost.

    Both have a multiple of LANES in each row. This is Cholesky's method, with a floor under each
    pivot where LAPACK's would give up.
    """
    for i in range(size):
        own, factor = i - i % LANES, np.float32(0)
        floor = np.float32(1e-6) * matrix[i, i] + np.float32(1e-20)
        for first in range(own, size, LANES):
            row = load(matrix, i, first)
            for k in range(i):
                row = row - matrix[k, i] * load(matrix, k, first)
            if first == own:
                store(matrix, i, first, row)
                factor = np.float32(1) / np.sqrt(max(matrix[i, i], floor))
                for j in range(own, i):
                    matrix[i, j] = 0
                row = load(matrix, i, first)
            store(matrix, i, first, row * factor)
        for first in range(0, i + 1, LANES):
            row = splat(0)
            for k in range(first, i):
                row = row - matrix[k, i] * load(root, k, first)
            store(root, i, first, row * factor)
        root[i, i] = factor


@inner
def apply_inverse(root: Array, vector: Array, out: Array, size: int) -> None:
    for i in range(size):
        out[i] = 0
        add_to(out, dot(root[i], vector, i + 1), root[i], i + 1)


@kernel(_nrt=False)
def descend(
    net: Wiring,
    tape: Tape,
    lesson: Lesson,
    decay: Array,
    metric: Metric,
    room: Scratch,
    spare: Array,
    budget: int,
    enough: float,
    learning: bool,
) -> None:
    """L-BFGS on the loss + sum(decay * weight^2) / 2, in place, for `budget` evaluations.

    It stops once a step promises to gain less than `enough`. `spare` is zeros
    (2 MEMORY + 7, links + 2 MEMORY).
    """
    weight, size = net.weight, len(net.weight)
    moves, turns = spare[:MEMORY], spare[MEMORY : 2 * MEMORY]
    origin, slope, way = spare[-1], spare[-2], spare[-3]
    packed, solved, factors, trial = spare[-4], spare[-5], spare[-6], spare[-7:-6]
    best, reach, promise, kept = np.inf, np.float32(0), 0.0, 0
    for i in range(size):
        origin[i] = weight[i]
    for _ in range(budget):
        value = 0.0
        for i in range(size):
            weight[i] = origin[i] - reach * way[i]
            trial[0, i] = decay[i] * weight[i]
            value += 0.5 * trial[0, i] * weight[i]
        value += loss(net, tape, lesson, room, trial, learning)
        if not value <= best - 1e-4 * reach * promise:
            parabola = 0.5 * reach * promise / (value - best + reach * promise)
            reach *= np.float32(parabola if parabola > 0.1 else 0.1)
            continue
        move, turn = moves[kept % MEMORY], turns[kept % MEMORY]
        for i in range(size):
            move[i], turn[i] = weight[i] - origin[i], trial[0, i] - slope[i]
            origin[i], slope[i], way[i] = weight[i], trial[0, i], trial[0, i]
        bend = dot(move, turn, size)
        factors[kept % MEMORY] = 1 / bend if bend > 1e-10 else 0
        best, kept = value, kept + 1
        for past in range(kept - 1, max(kept - MEMORY, 0) - 1, -1):
            j = past % MEMORY
            factors[MEMORY + j] = factors[j] * dot(moves[j], way, size)
            add_to(way, -factors[MEMORY + j], turns[j], size)
        for i in range(len(metric.links)):
            packed[i] = way[metric.links[i]]
        apply_inverse(metric.root, packed, solved, len(metric.links))
        for i in range(size):
            way[i] *= metric.diagonal[i]
        for i in range(len(metric.links)):
            way[metric.links[i]] = solved[i]
        for past in range(max(kept - MEMORY, 0), kept):
            j = past % MEMORY
            add_to(way, factors[MEMORY + j] - factors[j] * dot(turns[j], way, size), moves[j], size)
        promise = dot(slope, way, size)
        if not promise > enough:
            break
        reach = np.float32(min(1.0, 3.0 * float(reach)) if kept > 1 else 1.0)
    for i in range(size):
        weight[i] = origin[i]
