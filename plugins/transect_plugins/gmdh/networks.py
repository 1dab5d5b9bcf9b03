"""Networks of quadratic units: their values, their graph and their formula."""

from typing import Any

import numpy as np

from transect.plugin import Array, Bagged, Member, Node, formula

POWERS = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2))
"""Of a unit's two sources, in each of its six terms."""


def quadratic(w: Any, a: Any, b: Any) -> Any:
    """A unit's value before clipping, for arrays and for a formula's terms alike."""
    return w[0] + a * (w[1] + w[3] * b + w[4] * a) + b * (w[2] + w[5] * b)


class Network(Member):
    """Node 0 is the constant 0, the features follow, and then the units."""

    sources: Array
    """(units, 2) earlier nodes."""
    weights: Array
    """(units, 6), for POWERS."""
    bounds: Array
    """(2,): every unit is clipped to these, or layers of squares would explode off the data."""
    quality: Array
    """(units,): R squared on the validation rows, from 0."""
    outputs: Array
    """(outputs,) nodes."""

    @property
    def first_unit(self) -> int:
        return 1 + self.coding.size

    def respond(self, features: Array) -> Array:
        nodes = [np.zeros(len(features)), *features.T]
        for (a, b), weights in zip(self.sources, self.weights, strict=True):
            nodes.append(quadratic(weights, nodes[a], nodes[b]).clip(*self.bounds))
        return np.column_stack([nodes[node] for node in self.outputs])

    def sound(self, outputs: int) -> bool:
        units = self.quality.size
        arrays = (self.sources, self.weights, self.bounds, self.quality, self.outputs)
        own = self.first_unit + np.arange(units)
        return bool(
            [a.shape for a in arrays] == [(units, 2), (units, 6), (2,), (units,), (outputs,)]
            and self.sources.dtype.kind == self.outputs.dtype.kind == "i"
            and ((self.sources >= 0) & (self.sources < own[:, None])).all()
            and np.isin(self.outputs, own).all()
            and (self.quality >= 0).all()
        )


class Networks(Bagged[Network]):
    """A bag of GMDH networks."""

    def usage(self) -> Array:
        """Each unit shares its quality among the inputs that it depends on."""
        credit = np.zeros(len(self.inputs))
        for network in self.members:
            reads = [set[int](), *({column} for column in network.coding.column.tolist())]
            for (a, b), quality in zip(network.sources, network.quality, strict=True):
                reads.append(reads[a] | reads[b])
                credit[list(reads[-1])] += quality / max(len(reads[-1]), 1)
        return credit / credit.sum() if credit.any() else np.full(len(credit), 1 / len(credit))

    def graph(self, member: int) -> list[Node]:
        network = self.members[member]
        nodes = [Node(label=column.name, layer=0) for column in self.inputs]
        place = [-1, *network.coding.column.tolist()]
        for sources, w in zip(network.sources, np.abs(network.weights), strict=True):
            reads: dict[int, float] = {}
            for source, strength in zip(sources, w[1:3] + w[3] / 2 + w[4:], strict=True):
                if source:
                    reads[place[source]] = reads.get(place[source], 0) + strength
            top = max(reads.values(), default=0) or 1
            place.append(len(nodes))
            nodes.append(
                Node(
                    label="quadratic",
                    layer=1 + max((nodes[each].layer for each in reads), default=0),
                    sources=tuple(reads),
                    weights=tuple(strength / top for strength in reads.values()),
                )
            )
        last = 1 + max(node.layer for node in nodes)
        labels = self.target.levels or (self.target.name,)
        return nodes + [
            Node(label=label, layer=last, sources=(place[node],), weights=(1.0,))
            for label, node in zip(labels, network.outputs, strict=True)
        ]

    def formula(self, style: formula.Style) -> str:
        sheet = formula.Formula(self.inputs, self.target)
        results = []
        for m, network in enumerate(self.members, 1):
            nodes = [formula.number(0), *network.coding.terms(sheet.x)]
            for node in np.unique(network.sources[network.sources < network.first_unit]):
                nodes[node] = sheet.let(f"z{m}_{node}", nodes[node])
            units = zip(network.sources, network.weights.tolist(), strict=True)
            for u, ((a, b), weights) in enumerate(units, 1):
                value = formula.clip(quadratic(weights, nodes[a], nodes[b]), *network.bounds)
                nodes.append(sheet.let(f"h{m}_{u}", value))
            results.append(self.output_terms(network, [nodes[node] for node in network.outputs]))
        return sheet.write(style, results)
