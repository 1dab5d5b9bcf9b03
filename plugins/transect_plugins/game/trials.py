"""Compiled trials of candidate units against what a network has left unexplained."""

from typing import NamedTuple

import numpy as np

from transect.plugin import Array
from transect_plugins.game.backward import apply_inverse, dot, invert_root
from transect_plugins.game.forward import blocks, run, workspace
from transect_plugins.game.lanes import LANES, inner, kernel, lane_sum, load, splat, store
from transect_plugins.game.tape import BY_U, END, FIRST, SUMS, VALUE, Tape


class Candidates(NamedTuple):
    """A population of units. Slot 0 is the bias, and the slots in use come first."""

    kind: Array
    """(units,) int64"""
    output: Array
    """(units,) int64: the output whose errors it tries to explain."""
    source: Array
    """(units, slots) int64: a node, or -1."""
    weight: Array
    """(units, 2, slots) float32: of u and v, on standardised sources."""


class Residue(NamedTuple):
    """What candidates may read and what they should explain, as float32 (..., rows)."""

    pool: Array
    """(nodes, rows), standardised. Node 0 is all ones."""
    stiffness: Array
    """(outputs, rows): the root of the loss's curvature."""
    errors: Array
    """(outputs, rows): minus the loss's slope, divided by the stiffness."""


def try_out(
    units: Candidates, tape: Tape, residue: Residue, steps: int, decay: tuple[float, float]
) -> tuple[Array, Array]:
    """Fit each unit's weights in place, beside a linear pass-through of its sources.

    `decay` is the prior's precision for its weights, and for the weight of its output. Returns the
    gain in log-likelihood (units,), and what each adds to the fit (units, rows), at unit length.
    """
    count, slots = units.source.shape
    most, rows = 3 * slots + 2, residue.pool.shape[1]
    gains, shapes = np.zeros(count), blocks(count, rows)
    room = (workspace(0, tape), blocks(most, rows), blocks(3 * most + 5))
    _try_out(units, tape, residue, steps, *decay, *room, gains, shapes)
    return gains, shapes


@inner
def _linearise(
    tape: Tape, kind: int, source: Array, weight: Array, pool: Array, work: Array, design: Array
) -> None:
    """Below the rows of `design` that hold the sources: the value, then its slope by each weight.

    Row 0 is the constant source, so it holds the stiffness that every row is scaled by.
    """
    fan, about = len(source), tape.types[kind]
    for row in range(0, pool.shape[1], LANES):
        for which in range(2):
            value = splat(0)
            for j in range(fan):
                value += weight[which, j] * load(pool, source[j], row)
            store(work, which, 0, value)
        run(tape.steps, about[FIRST], about[END], work)
        store(design, fan, row, load(work, about[VALUE], 0) * load(design, 0, row))
        for which in range(about[SUMS]):
            slope = load(work, about[BY_U + which], 0)
            for j in range(fan):
                store(design, (which + 1) * fan + 1 + j, row, slope * load(design, j, row))


@inner
def _product(design: Array, a: int, b: int) -> float:
    total = splat(0)
    for row in range(0, design.shape[1], LANES):
        total += load(design, a, row) * load(design, b, row)
    return lane_sum(total)


@kernel(_nrt=False)
def _try_out(
    units: Candidates,
    tape: Tape,
    residue: Residue,
    steps: int,
    decay: float,
    output_decay: float,
    work: Array,
    design: Array,
    spare: Array,
    gains: Array,
    shapes: Array,
) -> None:
    most, rows = design.shape
    gram, matrix, root = spare[:most], spare[most : 2 * most], spare[2 * most : 3 * most]
    moment, right, solved, kept, move = spare[-1], spare[-2], spare[-3], spare[-4], spare[-5]
    for unit in range(len(gains)):
        kind, output, weight = units.kind[unit], units.output[unit], units.weight[unit]
        fan = 1
        while fan < weight.shape[1] and units.source[unit, fan] >= 0:
            fan += 1
        source, free = units.source[unit, :fan], tape.types[kind, SUMS] * fan
        size = fan + 1 + free
        for row in range(0, rows, LANES):
            store(design, most - 1, row, load(residue.errors, output, row))
            for j in range(fan):
                value = load(residue.pool, source[j], row) * load(residue.stiffness, output, row)
                store(design, j, row, value)
        best, done = -np.inf, 0
        for i in range(free):
            kept[i], move[i] = weight[i // fan, i % fan], 0
        for step in range(steps + 1):
            cost = 0.0
            for i in range(free):
                weight[i // fan, i % fan] = kept[i] + move[i]
                cost += 0.5 * decay * (kept[i] + move[i]) ** 2 if i % fan else 0
            _linearise(tape, kind, source, weight, residue.pool, work, design)
            # First the linear part alone, which judges these weights; then all, for the next step.
            for end in (fan + 1, size):
                for i in range(done, end):
                    moment[i] = _product(design, i, most - 1)
                    for j in range(i + 1):
                        gram[i, j] = _product(design, i, j)
                done = end
                for i in range(end):
                    right[i] = moment[i]
                    store(matrix, i, 0, splat(0))
                    for j in range(i + 1):
                        matrix[j, i] = gram[i, j]
                    matrix[i, i] += 1e-4 * gram[i, i] + (output_decay if i == fan else 1e-3)
                size_of_output = solved[fan]
                for i in range(fan + 1, end):
                    j = i - fan - 1
                    pull = decay / size_of_output if j % fan else 0.0
                    matrix[i, i] += 2 * decay / size_of_output**2 + 1e-3 * gram[i, i]
                    right[i] -= pull * kept[j]
                invert_root(matrix, root, end)
                apply_inverse(root, right, solved, end)
                if end == size:
                    for i in range(free):
                        move[i] = solved[fan + 1 + i] / size_of_output
                    break
                gain = 0.5 * dot(root[fan], moment, end) ** 2 - cost
                if not gain > best:
                    for i in range(free):
                        move[i] *= 0.3
                    break
                best = gain
                for i in range(free):
                    kept[i] += move[i]
                for row in range(0, rows, LANES):
                    value = splat(0)
                    for j in range(end):
                        value += root[fan, j] * load(design, j, row)
                    store(shapes, unit, row, value)
                if step == steps:
                    break
            done = fan
        for i in range(free):
            weight[i // fan, i % fan] = kept[i]
        gains[unit] = best
