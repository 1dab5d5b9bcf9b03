"""A network over a plane, on which most of its sums change along only one axis, or neither."""

from typing import Any

import numpy as np

from transect.plugin import Array
from transect_plugins.game import lanes
from transect_plugins.game.forward import Wiring, blocks, evaluate, run, workspace
from transect_plugins.game.fused import fused
from transect_plugins.game.lanes import LANES, kernel, load, padded, splat, store
from transect_plugins.game.tape import FIRST, VALUE, VALUE_END, Tape

ALONG_X, ALONG_Y, BOTH = 1, 2, 3


def evaluate_plane(
    net: Wiring,
    tape: Tape,
    quick: Array,
    given: Array,
    axes: Array,
    shape: tuple[int, int],
    members: int,
) -> Array:
    """(outputs, height, width) from the first nodes' values along the two axes.

    `given` holds a line along x, padded, and then a line along y. axes (features,) says which
    axis each feature follows, or is 0. `quick` is the tape's `fused_indices`.
    """
    nodes, (height, width) = len(net.kind), shape
    follows = np.zeros(nodes, np.int64)
    follows[1 : len(axes) + 1] = axes
    lines = evaluate(net, tape, given)
    out = blocks(len(net.outputs) * height, padded(width))
    plan = np.empty((3, len(net.source) + 2 * nodes + 1), np.uint32)
    gains = np.empty_like(net.weight)
    parts, work = blocks(2 * nodes, given.shape[1]), workspace(nodes, tape)
    _sweep(net, tape, quick, lines, follows, plan, gains, parts, work, out, members)
    return out.reshape(len(net.outputs), height, padded(width))[:, :, :width]


@kernel(_nrt=False, no_cpython_wrapper=True, forceinline=True)
def _sum(
    side: Any,
    column: int,
    row: int,
    parts: Array,
    ends: Array,
    reads: Array,
    gains: Array,
    work: Array,
) -> Any:
    """One weighted sum of a node that follows both axes. Unsigned indices need no wrapping."""
    value = load(parts, side, column) + parts[side, np.uint32(row)]
    for j in range(ends[side], ends[np.uint32(side + 1)]):
        value += gains[j] * load(work, reads[j], 0)
    return value


@kernel(_nrt=False)
def _sweep(
    net: Wiring,
    tape: Tape,
    quick: Array,
    lines: Array,
    follows: Array,
    plan: Array,
    gains: Array,
    parts: Array,
    work: Array,
    out: Array,
    members: int,
) -> None:
    kind, start, source, weight, bounds, outputs = net
    types, offset, across = tape.types, len(tape.numbers), out.shape[1]
    # Only the nodes that follow both axes are worked out at every point, and only from each other.
    # What their other sources add is summed once along each axis, into `parts`.
    mixed, ends, reads = plan[0], plan[1], plan[2]
    count, kept = 0, 0
    ends[0] = 0
    for node in range(len(kind)):
        for link in range(start[2 * node], start[2 * node + 2]):
            follows[node] |= follows[source[link]]
        if follows[node] != BOTH:
            continue
        for which in range(2):
            side = 2 * count + which
            for link in range(start[2 * node + which], start[2 * node + which + 1]):
                read = source[link]
                if follows[read] == BOTH:
                    reads[kept], gains[kept] = offset + read, weight[link]
                    kept += 1
                    continue
                first, end = (across, lines.shape[1]) if follows[read] == ALONG_Y else (0, across)
                for i in range(first, end, LANES):
                    store(
                        parts, side, i, load(parts, side, i) + weight[link] * load(lines, read, i)
                    )
            ends[side + 1] = kept
        mixed[count] = node
        count += 1

    # One member and one strip of columns at a time, so that its values stay in the nearest cache.
    height, each, strips = len(out) // len(outputs), len(outputs) // members, across // LANES
    first, end = 0, 0
    for task in range(members * strips):
        member, column = task // strips, task % strips * LANES
        if column == 0:
            first, last = end, 0
            for k in range(member * each, (member + 1) * each):
                last = max(last, outputs[k])
            while end < count and mixed[end] <= last:
                end += 1
        for row in range(height):
            for i in range(first, end):
                node = mixed[np.uint32(i)]
                u = _sum(np.uint32(2 * i), column, across + row, parts, ends, reads, gains, work)
                v = _sum(
                    np.uint32(2 * i + 1), column, across + row, parts, ends, reads, gains, work
                )
                form = np.uint32(kind[node])
                if quick[form] >= 0:
                    value = fused(quick[form], u, v)
                else:
                    store(work, 0, 0, u)
                    store(work, 1, 0, v)
                    run(tape.steps, types[form, FIRST], types[form, VALUE_END], work)
                    value = load(work, types[form, VALUE], 0)
                value = lanes.maximum(value, bounds[node, 0])
                store(work, offset + node, 0, lanes.minimum(value, bounds[node, 1]))
            for k in range(member * each, (member + 1) * each):
                output = outputs[k]
                if follows[output] == BOTH:
                    value = load(work, offset + output, 0)
                elif follows[output] == ALONG_Y:
                    value = splat(lines[output, across + row])
                else:
                    value = load(lines, output, column)
                store(out, k * height + row, column, value)
