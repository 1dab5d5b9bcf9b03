"""A network while it grows: its wiring, and what is believed of each weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from transect.plugin import Array
from transect_plugins.game.forward import Wiring
from transect_plugins.game.tape import LINEAR

FIXED, BIAS, DIRECT, READ_OUT, INNER, LOCAL = range(6)
"""A link's role. Into an output, a DIRECT link comes from an input, a READ_OUT one from a grown
unit and a LOCAL one from a landmark. An INNER one goes into a grown unit."""
UNBOUNDED = (-1e4, 1e4)


class Link(NamedTuple):
    source: int
    weight: float
    role: int = FIXED
    spread: float = 1.0
    """Of the source's values, so that weight * spread does not depend on their scale."""


class NewUnit(NamedTuple):
    kind: int
    u: Sequence[Link]
    v: Sequence[Link] = ()


@dataclass(frozen=True)
class Draft:
    """An array is (links,) unless it says otherwise."""

    net: Wiring
    layer: Array
    """(nodes,)"""
    role: Array
    spread: Array
    variance: Array
    """Of the prior on weight * spread."""
    typical: Array
    """(roles,): the variance that a new link starts with."""
    columns: Array
    """(features,): the input that each comes from."""
    inputs: int = 0
    """The nodes before this one, but for the constant, are the inputs in one form or another."""
    noise: float = 1.0
    """What the loss is divided by: the variance of a number's error, times the rows' dependence."""

    @classmethod
    def of_features(cls, columns: Array, typical: Array) -> Self:
        """The constant and the features, and no unit yet."""
        nodes, none = len(columns) + 1, np.zeros(0, np.int64)
        start, bounds = np.zeros(2 * nodes + 1, np.int64), np.zeros((nodes, 2), np.float32)
        net = Wiring(np.full(nodes, LINEAR), start, none, np.zeros(0, np.float32), bounds, none)
        return cls(net, np.zeros(nodes, np.int64), none, np.zeros(0), np.zeros(0), typical, columns)

    @property
    def nodes(self) -> int:
        return len(self.layer)

    @property
    def decay(self) -> Array:
        """(links,): the prior's precision for each weight."""
        return np.where(self.role == FIXED, 0, self.spread**2 / self.variance).astype(np.float32)

    def with_layer(self, units: Sequence[NewUnit], outputs: int = 0) -> Self:
        """With these units added, the last `outputs` of them as the new outputs."""
        net, sums = self.net, [links for unit in units for links in (unit.u, unit.v)]
        table = np.array([link for links in sums for link in links], float).reshape(-1, 4)
        source, weight, role, spread = table.T
        role, nodes = role.astype(np.int64), self.nodes + len(units)
        grown = Wiring(
            np.append(net.kind, [unit.kind for unit in units]),
            np.append(net.start, net.start[-1] + np.cumsum([len(links) for links in sums])),
            np.append(net.source, source.astype(np.int64)),
            np.append(net.weight, weight.astype(np.float32)),
            np.vstack([net.bounds, np.full((len(units), 2), UNBOUNDED, np.float32)]),
            np.arange(nodes - outputs, nodes) if outputs else net.outputs,
        )
        layers = self.layer
        for unit in units:
            read = [link.source for link in (*unit.u, *unit.v)]
            layers = np.append(layers, layers[read].max(initial=0) + 1)
        layers[nodes - outputs :] = layers.max()
        return replace(
            self,
            net=grown,
            layer=layers,
            role=np.append(self.role, role),
            spread=np.append(self.spread, spread),
            variance=np.append(self.variance, self.typical[role]),
        )

    def with_links(self, kept: Array) -> Self:
        """With only the links marked in kept (links,)."""
        start = np.append(0, np.cumsum(kept))[self.net.start]
        source, weight = self.net.source[kept], self.net.weight[kept]
        arrays = {name: getattr(self, name)[kept] for name in ("role", "spread", "variance")}
        return replace(
            self, net=self.net._replace(start=start, source=source, weight=weight), **arrays
        )

    def with_outputs(self, sums: Sequence[Sequence[Link]], units: Sequence[NewUnit] = ()) -> Self:
        """With a layer of `units` and a linear unit for each output.

        Of two classes, the first needs no score of its own, and keeps 0.
        """
        sums = [[], sums[1]] if len(sums) == 2 else sums
        return self.with_layer([*units, *(NewUnit(LINEAR, links) for links in sums)], len(sums))


def owners(net: Wiring) -> Array:
    """(links,): the node that each link feeds."""
    return np.repeat(np.arange(len(net.kind)), np.diff(net.start[::2]))


def needed(net: Wiring) -> Array:
    """(nodes,) bool: those that the outputs depend on."""
    owner, source = owners(net), net.source
    found = np.zeros(len(net.kind), bool)
    found[net.outputs] = True
    while not found[read := source[found[owner]]].all():
        found[read] = True
    return found
