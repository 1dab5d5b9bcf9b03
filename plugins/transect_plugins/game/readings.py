"""What one network says about itself: its graph, its formula and the inputs that it uses."""

import itertools
from collections.abc import Sequence

import numpy as np

from transect.plugin import Array, Column, Node, formula
from transect_plugins.game.draft import owners
from transect_plugins.game.network import Network
from transect_plugins.game.tape import LINEAR, Tape


def _strengths(network: Network, inputs: int) -> Array:
    """(units, inputs + units): how far each source moves a unit's sums over the rows.

    A feature stands for its input, and the bias is left out.
    """
    net, features = network.net, network.coding.size
    units = len(net.kind) - features - 1
    place = np.concatenate([[0], network.coding.column, inputs + np.arange(units)])
    squares = np.square(net.weight * network.spread[net.source], dtype=float) * (net.source > 0)
    table = np.zeros((units, inputs + units))
    np.add.at(table, (owners(net) - features - 1, place[net.source]), squares)
    return np.sqrt(table)


def graph(
    network: Network, inputs: Sequence[Column], target: Column, names: Sequence[str]
) -> list[Node]:
    """Every input, then the units, of which the outputs bear the target's or a class's name."""
    first = network.coding.size + 1
    labels = [names[kind] for kind in network.net.kind[first:]]
    for node, label in zip(network.net.outputs, target.levels or [target.name], strict=True):
        labels[node - first] = label
    nodes = [Node(label=column.name, layer=0) for column in inputs]
    strengths = _strengths(network, len(inputs))
    for label, layer, row in zip(labels, network.layer[first:], strengths, strict=True):
        sources = np.flatnonzero(row)
        weights = tuple((row[sources] / row.max()).tolist())
        nodes.append(
            Node(label=label, layer=int(layer), sources=tuple(sources.tolist()), weights=weights)
        )
    return nodes


def usage(network: Network, inputs: int) -> Array:
    """(inputs,): each unit's credit goes to its sources, by the variance that each feeds it.

    The outputs start with their own spread, so a unit counts as much as it adds to the answer.
    """
    first, strengths = network.coding.size + 1, _strengths(network, inputs) ** 2
    credit = np.zeros(strengths.shape[1])
    credit[network.net.outputs - first + inputs] = network.spread[network.net.outputs]
    for unit in reversed(range(len(strengths))):
        if whole := strengths[unit].sum():
            credit += credit[inputs + unit] * strengths[unit] / whole
    return credit[:inputs]


def write(network: Network, tape: Tape, page: formula.Formula, member: int) -> list[formula.Term]:
    """Add its lines to the page, and return its outputs. Members are numbered from 1."""
    net, parts = network.net, itertools.count(1)

    def let(term: formula.Term) -> formula.Term:
        return page.let(f"t{member}_{next(parts)}", term)

    features = enumerate(network.coding.terms(page.x), 1)
    nodes = [formula.number(1), *(page.let(f"z{member}_{i}", term) for i, term in features)]
    weights, bounds = _shortest(net.weight), _shortest(net.bounds)
    for unit, node in enumerate(range(len(nodes), len(net.kind)), 1):
        sums = []
        for first, end in itertools.pairwise(net.start[2 * node : 2 * node + 3]):
            source, weight = net.source[first:end], weights[first:end]
            read = [nodes[i] for i in source[source > 0]]
            sums.append(formula.weighted(weight[source > 0], read, weight[source == 0].sum()))
        if net.kind[node] == LINEAR:
            value = sums[0]
        else:
            u = page.let(f"u{member}_{unit}", sums[0])
            v = page.let(f"v{member}_{unit}", sums[1]) if first < end else sums[1]
            value = tape.term(net.kind[node], u, v, let)
        nodes.append(page.let(f"h{member}_{unit}", formula.clip(value, *bounds[node])))
    outputs = [nodes[node] for node in net.outputs]
    if network.target:
        return [page.let(f"y{member}", network.target.decode_term(outputs[0]))]
    chances = enumerate(page.softmax(f"e{member}", outputs), 1)
    return [page.let(f"q{member}_{k}", chance) for k, chance in chances]


def _shortest(values: Array) -> Array:
    """float32 values as the float64 ones with the fewest digits that name them."""
    return values.astype(str).astype(float)
