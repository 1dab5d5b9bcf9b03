"""The rows that can be shown as spots, and how far each is from a slice."""

import functools

import numpy as np

from transect.records import Array
from transect.scene.slices import Slice, Spots
from transect.table.columns import filled
from transect.tasks import task_rng
from transect.trust.fitted import Fitted
from transect.trust.heldout import HeldOut

_POOL_ROWS = 20_000
_POOL_CELLS = 1_000_000
_PAIRS = 1_000
_JITTER = 0.5  # the share of a level's slot over which its rows are spread
CLASS_LANES = (1.04, 1.16)
"""The heights between which a class profile shows its rows, above every probability."""


class Rows:
    """Training rows, then test rows, under one numbering.

    Spots come from a seeded pool of bounded size, so a frame costs the same on any long table.
    """

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._inputs = fitted.inputs
        self._test = fitted.test
        self.training = len(fitted.y)
        self.count = self.training + (len(self._test.y) if self._test else 0)
        most = max(2_000, min(_POOL_ROWS, _POOL_CELLS // len(self._inputs)))
        rng = task_rng(0, "spots")
        parts: list[Fitted | HeldOut] = [fitted, self._test] if self._test else [fitted]
        picks = [rng.choice(len(part.y), min(len(part.y), most), replace=False) for part in parts]
        self.pooled_training = len(picks[0])
        self.pool = np.concatenate([pick + i * self.training for i, pick in enumerate(picks)])
        self.x = np.concatenate([part.x[pick] for part, pick in zip(parts, picks, strict=True)])
        self.y = np.concatenate([part.y[pick] for part, pick in zip(parts, picks, strict=True)])
        self._low = np.array([column.low for column in self._inputs])
        self._span = np.array([column.high - column.low for column in self._inputs])
        self._nominal = np.flatnonzero([column.kind == "nominal" for column in self._inputs])
        self._scaled = np.ascontiguousarray(self._scale(filled(self._inputs, self.x)).T)
        self._jitter = rng.random((2, len(self.pool))) - 0.5
        self._pairs = rng.integers(self.pooled_training, size=(2, _PAIRS))
        self._reaches: dict[tuple[int, ...], float] = {}
        self._placed = functools.lru_cache(maxsize=128)(self._place)

    def row(self, number: int) -> tuple[Array, float, int]:
        """A row's inputs (NaN where missing), its target, and its line in the user's file."""
        if self._test and number >= self.training:
            test, number = self._test, number - self.training
            return test.x[number], float(test.y[number]), int(test.lines[number])
        fitted = self._fitted
        return fitted.x[number], float(fitted.y[number]), int(fitted.lines[number])

    def numbers(self, rows: HeldOut, which: Array) -> Array:
        """The numbers of the held-out or test rows at the positions `which`."""
        if rows.test:
            return which + self.training
        lines = self._fitted.lines
        order = np.argsort(lines, kind="stable")
        found = np.searchsorted(lines, rows.lines[which], sorter=order)
        return order[found.clip(max=len(order) - 1)]

    @functools.cached_property
    def home(self) -> Array:
        """(inputs,): a real row near the middle of the table, with as few gaps as any."""
        crowd = self._scaled[:, : min(self.pooled_training, 1_000)]
        gaps = np.isnan(self.x[: self.pooled_training]).sum(axis=1)
        candidates = np.flatnonzero(gaps == gaps.min())[:100]
        near = max(1, crowd.shape[1] // 2)
        remoteness = [
            np.sqrt(np.sort(self._squares(crowd, self._scaled[:, [row]]).sum(axis=0))[:near]).sum()
            for row in candidates
        ]
        return filled(self._inputs, self.x[candidates[[np.argmin(remoteness)]]])[0]

    def nearest(self, at: Array) -> Array:
        """(inputs,): the pooled training row nearest to a point."""
        row = np.argmin(self.squares_from(at)[1][: self.pooled_training])
        return filled(self._inputs, self.x[[row]])[0]

    def squares_from(self, at: Array) -> tuple[Array, Array]:
        """The squared scaled gaps (inputs, pool) from a point, and their sums (pool,)."""
        squares = self._squares(self._scaled, self._scale(at)[:, None])
        return squares, squares.sum(axis=0, dtype=float)

    def spots(
        self, cut: Slice, axes: tuple[int, ...], squares: tuple[Array, Array], most: int
    ) -> Spots:
        """The `most` nearest training rows in the panel, and as many test rows."""
        across, up = cut.x_axis, cut.y_axis
        x, beside = self._placed(axes[0], 0, across.low, across.high)
        y, beyond = self._placed(axes[1] if len(axes) == 2 else None, 1, up.low, up.high)
        hidden = squares[1] - squares[0][axes[0]]
        if len(axes) == 2:
            hidden -= squares[0][axes[1]]
        if len(axes) == len(self._inputs):
            hidden[:] = 0
        hidden[beside] = hidden[beyond] = np.inf
        split = self.pooled_training
        chosen = _nearest(hidden[:split], most)
        if self._test:
            chosen = np.concatenate([chosen, split + _nearest(hidden[split:], most)])
        chosen = chosen[np.argsort(-hidden[chosen], kind="stable")]
        xy = np.empty((len(chosen), 2))
        xy[:, 0], xy[:, 1] = x[chosen], y[chosen]
        return Spots(
            cut=cut,
            xy=xy,
            value=self.y[chosen],
            distance=np.sqrt(np.maximum(hidden[chosen], 0)),
            test=chosen >= self.pooled_training,
            rows=self.pool[chosen],
            reach=self._reach(axes),
            has_test=self._test is not None,
        )

    def _scale(self, points: Array) -> Array:
        # The bound keeps a wild value's square finite in float32.
        return np.clip((points - self._low) / self._span, -1e6, 1e6).astype(np.float32)

    def _squares(self, scaled: Array, others: Array) -> Array:
        """(inputs, rows). Any two levels of a nominal input are 1 apart."""
        squares = scaled - others
        squares *= squares
        squares[self._nominal] = squares[self._nominal] > 0
        return squares

    def _place(
        self, input: int | None, direction: int, low: float, high: float
    ) -> tuple[Array, Array]:
        """Each row's place along an input or the response (None), and the rows outside a span."""
        if input is None:
            places = self._heights
        else:
            shift = _JITTER * self._jitter[direction] if self._inputs[input].levels else 0.0
            places = self.x[:, input] + shift
        return places, np.flatnonzero(~((places >= low) & (places <= high)))

    @functools.cached_property
    def _heights(self) -> Array:
        """(pool,): where a profile shows each row."""
        if not self._fitted.classes:
            return self.y
        lane = (self.y + 0.5 + _JITTER * self._jitter[1]) / len(self._fitted.classes)
        return CLASS_LANES[0] + lane * (CLASS_LANES[1] - CLASS_LANES[0])

    @functools.cached_property
    def _pair_squares(self) -> Array:
        return self._squares(*(self._scaled[:, side] for side in self._pairs))

    def _reach(self, axes: tuple[int, ...]) -> float:
        """The distance that takes in a tenth of the rows for each axis, or 50 in a short table."""
        if axes not in self._reaches:
            share = np.clip(50 / self.pooled_training, 0.1 * len(axes), 0.5)
            squares = np.delete(self._pair_squares, axes, axis=0).sum(axis=0)
            self._reaches[axes] = max(float(np.sqrt(np.quantile(squares, share))), 0.05)
        return self._reaches[axes]


def _nearest(distances: Array, most: int) -> Array:
    """Where the `most` least finite distances are. Ties go to the earlier, on any machine."""
    limit = np.partition(distances, most - 1)[most - 1] if len(distances) > most else np.inf
    near = np.flatnonzero(distances <= min(limit, np.finfo(float).max))
    return near[np.argsort(distances[near], kind="stable")[:most]] if len(near) > most else near
