"""A network over a plane, on which most of its sums change along only one axis, or neither."""

import numpy as np

from transect.plugin import Array
from transect_plugins.game import lanes
from transect_plugins.game.forward import Wiring, blocks, evaluate, run, workspace
from transect_plugins.game.lanes import LANES, kernel, load, padded, splat, store
from transect_plugins.game.tape import FIRST, LINEAR, VALUE, VALUE_END, Tape

ALONG_X, ALONG_Y, BOTH = 1, 2, 3


def evaluate_plane(
    net: Wiring, tape: Tape, given: Array, axes: Array, shape: tuple[int, int], members: int
) -> Array:
    """(outputs, height, width) from the first nodes' values along the two axes.

    `given` holds a line along x, padded, and then a line along y. axes (features,) says which
    axis each feature follows, or is 0.
    """
    nodes, (height, width) = len(net.kind), shape
    follows = np.zeros(nodes, np.int64)
    follows[1 : len(axes) + 1] = axes
    lines = evaluate(net, tape, given)
    out = blocks(len(net.outputs) * height, padded(width))
    plan = np.empty((3, len(net.source) + 2 * nodes + 1), np.int64)
    parts = blocks(2 * nodes, given.shape[1])
    _sweep(net, tape, lines, follows, plan, parts, workspace(nodes, tape), out, members)
    return out.reshape(len(net.outputs), height, padded(width))[:, :, :width]


@kernel(_nrt=False)
def _sweep(
    net: Wiring,
    tape: Tape,
    lines: Array,
    follows: Array,
    plan: Array,
    parts: Array,
    work: Array,
    out: Array,
    members: int,
) -> None:
    kind, start, source, weight, bounds, outputs = net
    types, offset, across = tape.types, len(tape.numbers), out.shape[1]
    # Only the nodes that follow both axes are worked out at every point, and only from each other.
    # What their other sources add is summed once along each axis, into `parts`.
    mixed, ends, links = plan[0], plan[1], plan[2]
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
                    links[kept] = link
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
                for side in range(2 * i, 2 * i + 2):
                    value = load(parts, side, column) + parts[side, across + row]
                    for j in range(ends[side], ends[side + 1]):
                        value += weight[links[j]] * load(work, offset + source[links[j]], 0)
                    store(work, side - 2 * i, 0, value)
                node = mixed[i]
                if kind[node] != LINEAR:
                    run(tape.steps, types[kind[node], FIRST], types[kind[node], VALUE_END], work)
                value = lanes.maximum(load(work, types[kind[node], VALUE], 0), bounds[node, 0])
                store(work, offset + node, 0, lanes.minimum(value, bounds[node, 1]))
            for k in range(member * each, (member + 1) * each):
                node = outputs[k]
                if follows[node] == BOTH:
                    value = load(work, offset + node, 0)
                elif follows[node] == ALONG_Y:
                    value = splat(lines[node, across + row])
                else:
                    value = load(lines, node, column)
                store(out, k * height + row, column, value)
