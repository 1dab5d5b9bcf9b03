"""All members wired side by side as one network, so that a prediction is a few compiled calls."""

from collections.abc import Sequence

import numpy as np

from transect.plugin import Array, Coding, Prediction
from transect_plugins.game.forward import Wiring, evaluate
from transect_plugins.game.fused import fused_indices
from transect_plugins.game.lanes import LANES, padded
from transect_plugins.game.network import Network, given_nodes
from transect_plugins.game.plane import ALONG_X, ALONG_Y, evaluate_plane
from transect_plugins.game.refit import chances
from transect_plugins.game.tape import Tape

_BATCH_CELLS = 2**18  # features times points that stay in the cache


class Committee:
    """The constant, then every member's features, then every member's units."""

    def __init__(self, tape: Tape, members: Sequence[Network]) -> None:
        self.tape, self.size = tape, len(members)
        self.quick = fused_indices(tape)
        self.coding = Coding.joined([member.coding for member in members])
        targets = [member.target for member in members if member.target]
        self.target = Coding.joined(targets) if targets else None
        given = self.coding.size + 1
        start, bounds = np.zeros(2 * given + 1, np.int64), np.zeros((given, 2), np.float32)
        none = np.zeros(0, np.int64)
        parts = [Wiring(start[:given], start, none, np.zeros(0, np.float32), bounds, none)]
        feature, unit, link = 1, given, 0
        for member in members:
            net, first = member.net, member.coding.size + 1
            units = len(net.kind) - first
            moved = np.r_[0, feature : feature + first - 1, unit : unit + units]
            parts.append(
                Wiring(
                    net.kind[first:],
                    net.start[2 * first + 1 :] + link,
                    moved[net.source],
                    net.weight,
                    net.bounds[first:],
                    moved[net.outputs],
                )
            )
            feature, unit, link = feature + first - 1, unit + units, link + len(net.source)
        self.net = Wiring(*map(np.concatenate, zip(*parts, strict=True)))

    def predict(self, points: Array) -> Prediction:
        scores = np.empty((len(self.net.outputs), len(points)), np.float32)
        step = max(padded(_BATCH_CELLS // (self.coding.size + 1)), LANES)
        for first in range(0, len(points), step):
            batch = points[first : first + step]
            values = evaluate(
                self.net, self.tape, given_nodes(self.coding, batch), self.net.outputs
            )
            scores[:, first : first + step] = values[:, : len(batch)]
        return self._respond(scores)

    def grid(self, at: Array, x: int, xs: Array, y: int, ys: Array) -> Prediction:
        across = padded(len(xs))
        lines = np.full((across + len(ys), len(at)), at, float, order="F")
        lines[: len(xs), x], lines[across:, y] = xs, ys
        axes = np.zeros(len(at), np.int64)
        axes[x], axes[y] = ALONG_X, ALONG_Y
        given, follows = given_nodes(self.coding, lines), axes[self.coding.column]
        scores = evaluate_plane(
            self.net, self.tape, self.quick, given, follows, (len(ys), len(xs)), self.size
        )
        return self._respond(scores.reshape(len(scores), -1))

    def _respond(self, scores: Array) -> Prediction:
        """From the output nodes' values (members * outputs, points)."""
        if self.target:
            members = np.multiply(scores, self.target.scale[:, None])
            members += self.target.centre[:, None]
            return Prediction(members[:, :, None], members.mean(0)[:, None])
        by_class = scores.reshape(self.size, len(scores) // self.size, -1).transpose(1, 0, 2)
        members = chances(by_class.astype(float)).transpose(1, 2, 0)
        return Prediction(members, members.mean(0))
