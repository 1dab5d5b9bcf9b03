"""One finished member."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from transect.plugin import Array, Coding
from transect_plugins.game.draft import Draft, needed, owners
from transect_plugins.game.forward import Wiring, blocks
from transect_plugins.game.lanes import padded
from transect_plugins.game.tape import Tape

MARGIN = 0.25
"""How far past what it gave on the rows a unit may go, as a share of that range."""


def given_nodes(coding: Coding, points: Array) -> Array:
    """(1 + features, padded points): the constant and the features."""
    given = blocks(coding.size + 1, padded(len(points)))
    given[0] = 1
    coding.apply_into(points, given[1:])
    return given


@dataclass(frozen=True)
class Network:
    """The coding of the inputs, the units, and the way back to the target's units."""

    coding: Coding
    target: Coding | None
    """None for classes."""
    net: Wiring
    layer: Array
    """(nodes,) int64: 0 for the constant and the features."""
    spread: Array
    """(nodes,) float32: the standard deviation of each node over the rows."""

    @classmethod
    def finished(cls, draft: Draft, coding: Coding, target: Coding | None, values: Array) -> Self:
        """Without what the outputs do not need, and bounded near `values` (nodes, rows)."""
        low, high = values.min(1), values.max(1)
        bounds = np.column_stack([low - MARGIN * (high - low), high + MARGIN * (high - low)])
        net, kept = draft.net, needed(draft.net)
        kept[0] = True
        if target:
            limits = target.apply(np.array([target.low, target.high]))
            bounds[net.outputs] = bounds[net.outputs].clip(*limits)
        links, renumbered = kept[owners(net)], np.cumsum(kept) - 1
        net = Wiring(
            net.kind[kept],
            np.append(0, np.cumsum(np.diff(net.start).reshape(-1, 2)[kept])),
            renumbered[net.source[links]],
            net.weight[links],
            bounds[kept],
            renumbered[net.outputs],
        )
        layer = np.unique(draft.layer[kept], return_inverse=True)[1]
        used = coding.take(np.flatnonzero(kept[1 : coding.size + 1]))
        return cls(used, target, net, layer, values.std(1)[kept])

    def arrays(self, prefix: str) -> dict[str, Array]:
        own = self.net._asdict() | {"layer": self.layer, "spread": self.spread}
        return (
            {prefix + name: array for name, array in own.items()}
            | self.coding.arrays(f"{prefix}input_")
            | (self.target.arrays(f"{prefix}target_") if self.target else {})
        )

    @classmethod
    def from_arrays(
        cls, arrays: dict[str, Array], prefix: str, tape: Tape, inputs: int, classes: int
    ) -> Self:
        """Undo `arrays`. Raises ValueError or KeyError unless the kernels can run it safely."""
        network = cls(
            Coding.from_arrays(arrays, inputs, f"{prefix}input_"),
            None if classes else Coding.from_arrays(arrays, 1, f"{prefix}target_"),
            Wiring(*(np.require(arrays[prefix + n], None, ["C", "W"]) for n in Wiring._fields)),
            arrays[f"{prefix}layer"],
            arrays[f"{prefix}spread"],
        )
        kind, start, source, weight, bounds, outputs = net = network.net
        nodes, links, given = kind.size, source.size, network.coding.size + 1
        whole, real = (
            (kind, start, source, outputs, network.layer),
            (weight, bounds, network.spread),
        )
        sizes = (nodes, 2 * nodes + 1, links, max(classes, 1), nodes)
        if not (
            [a.shape for a in whole] == [(size,) for size in sizes]
            and [a.shape for a in real] == [(links,), (nodes, 2), (nodes,)]
            and all(a.dtype == np.int64 and a.min(initial=0) >= 0 for a in whole)
            and all(a.dtype == np.float32 and np.isfinite(a).all() for a in real)
            and given < nodes
            and (network.target is None or network.target.size == 1)
            and kind.max() < len(tape.types)
            and max(outputs.max(), network.layer.max()) < nodes
            and outputs.min() >= given
            and (bounds[:, 0] <= bounds[:, 1]).all()
            and (start[2 * given], start[-1]) == (0, links)
            and (np.diff(start) >= 0).all()
            and (source < owners(net)).all()
        ):
            raise ValueError("a network's connections make no sense")
        return network
