"""Whether data lies near a point.

A point is on data when enough distinct rows lie within a radius in standardised inputs, and it
keeps each tie: an input that the others predict well stays about as close to that prediction as
it does in the rows. With many inputs, distance alone would miss two that were moved apart.
It would also miss a gap in one input, so the point must lie in no void either.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from transect.records import Array, Record
from transect.table.columns import Column
from transect.tasks import checkpoint, task_rng
from transect.trust.ties import correlation, predictors
from transect.trust.voids import find_voids

MOST_ROWS = 4096
MOST_CELLS = 500_000
NEEDED = 5
# Shares of the rows that pass each test when left out; together about 95%.
PASS_DISTANCE, PASS_TIES = 0.96, 0.99
PASS_CORE = 0.9
# In standard deviations. Below it, chance gaps between rows would riddle 1 or 2 inputs with holes.
LEAST_RADIUS = 0.15
LEVEL_GAP = 2.0  # between two levels, as between those of an evenly split binary input
FAR = 1e6  # standardised values are clipped here, so that their squares fit in float32
TIED = 0.6  # the R squared from which an input counts as predicted by the others
CHUNK = 16384
NO_AXIS = np.zeros(1, np.float32)


class Support(Record):
    """Where the rows are. Points are in the table's units."""

    typical: Array
    scale: Array
    nominal: Array
    """(inputs,) each. A point is standardised as (point - typical) / scale."""
    rows: Array
    """(inputs, rows) float32: distinct rows, standardised."""
    radius: float
    needed: int
    ties: Array
    """(ties, inputs + 1): a standardised point z keeps them where |ties @ (z, 1)| <= 1."""
    voids: Array = Field(default_factory=lambda: np.empty((0, 2, 3), np.float32))
    """(voids, 2, 3) float32: boxes that hold no row, as `find_voids` gives them."""
    inner: tuple[float, float] = (1, 1)
    """The shares of the radius, and of the ties' slack, that make the `core`."""
    notes: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _agree(self) -> Self:
        inputs = self.typical.size
        if (
            {a.shape for a in (self.typical, self.scale, self.nominal)} != {(inputs,)}
            or (self.rows.shape[:-1], self.rows.dtype) != ((inputs,), np.float32)
            or self.ties.shape[1:] != (inputs + 1,)
            or (self.voids.shape[1:], self.voids.dtype) != ((2, 3), np.float32)
            or not np.isin(self.voids[..., 0], np.arange(inputs)).all()
            or self.nominal.dtype != bool
            or any(a.dtype != np.float64 for a in (self.typical, self.scale, self.ties))
        ):
            raise ValueError("the support's arrays do not line up")
        # The compiled code turns distances into indices, so none may overflow float32.
        if not (
            all(np.isfinite(a).all() for a in (self.typical, self.scale, self.ties))
            and (self.scale > 0).all()
            and (np.abs(self.rows) <= FAR).all()
            and 0 < self.radius < FAR**2
            and 1 <= self.needed <= MOST_ROWS
            and all(1 / FAR**2 < share <= 1 for share in self.inner)
        ):
            raise ValueError("the support's values are out of range")
        return self

    @classmethod
    def learn(cls, inputs: Sequence[Column], x: Array, seed: int = 0) -> "Support":
        """From rows x (rows, inputs), NaN where missing."""
        most = min(MOST_ROWS, max(1000, MOST_CELLS // len(inputs)))
        # More than are kept, since many may be repeats.
        drawn = task_rng(seed, "support").choice(len(x), min(len(x), 4 * most), replace=False)
        sample = x[drawn]
        typical = np.array([column.typical for column in inputs], float)
        scale = np.array([_scale(column, sample[:, j]) for j, column in enumerate(inputs)])
        z = _standardise(sample, typical, scale)
        firsts = np.sort(np.unique(z.view(f"V{z.strides[0]}"), return_index=True)[1])
        kept = firsts[:most]
        nominal = np.array([column.kind == "nominal" for column in inputs])
        rows = np.ascontiguousarray(z[kept].T)
        needed = int(np.clip(len(kept) // 10, 1, NEEDED))
        whole = kept[~np.isnan(sample[kept]).any(1)]
        sampled = len(kept) < len(firsts) or len(drawn) < len(x)
        note = f"Whether data lies near a point is judged from a sample of {len(kept):,} rows."
        radius, core_radius = _radii(rows, _caps(nominal), needed)
        ties, core_slack = _ties(z[whole if 2 * len(whole) > len(kept) else kept], nominal)
        spans = np.array([(column.low, column.high) for column in inputs], float).T
        return cls(
            typical=typical,
            scale=scale,
            nominal=nominal,
            rows=rows,
            radius=radius,
            needed=needed,
            ties=ties,
            voids=find_voids(inputs, z, np.isnan(sample), _standardise(spans, typical, scale)),
            inner=(core_radius / radius, core_slack),
            notes=(note,) if sampled else (),
        )

    def core(self) -> "Support":
        """The part that leaves out the thin fringe of the data, where a fitted model guesses."""
        radius, slack = self.inner
        return self.replace(radius=radius * self.radius, ties=self.ties / slack, inner=(1, 1))

    def standardise(self, points: Array) -> Array:
        """Points (..., inputs) in standard deviations from the typical row, which fills gaps."""
        return _standardise(points, self.typical, self.scale)

    def squared_gaps(
        self, a: Array, b: Array | float, inputs: Array | slice = slice(None)
    ) -> Array:
        """Each input's part of the squared distance between standardised values (..., inputs)."""
        return np.minimum((a - b) ** 2, _caps(self.nominal[inputs]))

    def on_data(self, points: Array) -> Array:
        """(points,) bool for points (points, inputs)."""
        from transect.trust.nearness import clear_voids, points_covered

        covered = np.empty(len(points), bool)
        for first in range(0, len(points), CHUNK):
            checkpoint()
            z, out = self._points(points[first : first + CHUNK]), covered[first : first + CHUNK]
            points_covered(self.rows, _caps(self.nominal), z, self.radius**2, self.needed, out)
            out &= (np.abs(z @ self.ties[:, :-1].T + self.ties[:, -1]) <= 1).all(1)
            clear_voids(self.voids, z, -1, NO_AXIS, -1, NO_AXIS, out.reshape(-1, 1, 1))
        return covered

    def grid(
        self, at: Array, x: int, xs: Array, y: int | None = None, ys: Array | None = None
    ) -> Array:
        """`on_data` at `at` with x set to each of xs, and y to each of ys: (ys, xs) or (xs,)."""
        if y is None or ys is None:
            return self.lines(np.asarray(at)[None], x, xs)[0]
        return self._planes(np.asarray(at)[None], x, xs, y, self._axis(y, ys))[0]

    def lines(self, ats: Array, x: int, xs: Array) -> Array:
        """(ats, xs) bool: `on_data` at each of ats (ats, inputs) with x set to each of xs."""
        return self._planes(ats, x, xs, -1, NO_AXIS)[:, 0]

    def rows_near(self, table: Array, at: Array, x: int, low: float, high: float) -> int:
        """How many rows of a table (rows, inputs) lie near `at` as x goes from low to high."""
        from transect.trust.nearness import count_near_box

        box = np.array([at, at], float)
        box[:, x] = low, high
        table = np.ascontiguousarray(table, float)
        self._check_width(box, table)
        caps = _caps(self.nominal)
        return count_near_box(table, self.typical, self.scale, caps, *box, self.radius**2)

    def _check_width(self, *points: Array) -> None:
        if any(each.shape[1:] != self.typical.shape for each in points):
            raise ValueError(f"points must have {len(self.typical)} inputs")

    def _points(self, points: Array) -> Array:
        self._check_width(points)
        return self.standardise(points)

    def _axis(self, index: int, values: Array) -> Array:
        values = np.round(values) if self.nominal[index] else np.asarray(values)
        return _standardise(values, self.typical[index], self.scale[index])

    def _planes(self, ats: Array, x: int, xs: Array, y: int, up: Array) -> Array:
        from transect.trust.nearness import clear_strained, clear_voids, planes_covered

        if not (0 <= x < len(self.typical) and -1 <= y < len(self.typical)):
            raise IndexError("no such input")
        z, across = self._points(ats), self._axis(x, xs)
        by_x, by_y = across.argsort(kind="stable"), up.argsort(kind="stable")
        across, up, x, y = across[by_x], up[by_y], int(x), int(y)
        covered = np.empty((len(z), len(up), len(across)), bool)
        if covered.size:
            axes: tuple[Any, ...] = x, across, _density(across), y, up
            room = self.radius**2
            planes_covered(self.rows, _caps(self.nominal), z, *axes, room, self.needed, covered)
            clear_voids(self.voids, z, x, across, y, up, covered)
            if len(self.ties):
                clear_strained(self.ties, z, x, across, y, up, covered)
        return covered.take(by_y.argsort(), axis=1).take(by_x.argsort(), axis=2)


def _standardise(points: Array, typical: Array, scale: Array) -> Array:
    z = np.minimum(np.maximum((points - typical) / scale, -FAR), FAR).astype(np.float32, order="C")
    z[np.isnan(z)] = 0
    return z


def _caps(nominal: Array) -> Array:
    return np.where(nominal, np.float32(LEVEL_GAP**2), np.float32(1e30))


def _density(axis: Array) -> float:
    """The values per unit of an evenly spaced axis, or 0."""
    gaps = axis[1:] - axis[:-1]
    even = len(gaps) and gaps[0] > 1e-9 and gaps.max() - gaps.min() < 1e-3 * gaps[0]
    return len(gaps) / float(axis[-1] - axis[0]) if even else 0.0


def _scale(column: Column, values: Array) -> float:
    if column.kind in ("nominal", "binary"):
        return 1 / LEVEL_GAP
    span = column.high - column.low
    known = np.clip((values[~np.isnan(values)] - column.low) / span, 0, 1)
    return span * (float(known.std()) if len(known) and np.ptp(known) else 1)


def _radii(rows: Array, caps: Array, needed: int) -> list[float]:
    """The radius, and that of the core."""
    from transect.trust.nearness import squared_distances

    probes = np.ascontiguousarray(rows.T[:600])
    squares = np.empty((len(probes), rows.shape[1]), np.float32)
    squared_distances(rows, caps, probes, squares)
    # Each probe is its own nearest row, at place 0.
    place = min(needed, rows.shape[1] - 1)
    squares.partition(place, axis=1)
    reach = np.sqrt(np.quantile(squares[:, place], [PASS_DISTANCE, PASS_CORE], method="higher"))
    # The margin keeps rows on a lattice, all at the same distance, from failing by rounding.
    return [max(float(each) * 1.001, LEAST_RADIUS) for each in reach]


def _ties(z: Array, nominal: Array) -> tuple[Array, float]:
    """`Support.ties` from standardised rows (rows, inputs), and the core's share of the slack."""
    (rows, inputs), z = z.shape, z.astype(float)
    mean, deviation = z.mean(0), z.std(0)
    usable = ~nominal & (deviation > 0)
    correlations = correlation(z)
    found = []
    for j in np.flatnonzero(usable):
        others = usable & (np.arange(inputs) != j)
        tie = -predictors(correlations, np.array([j]), others, rows)[:, 0]
        # A new row misses the fit by more than the fitted rows do.
        optimism = rows / max(rows - 2 * np.count_nonzero(tie) - 2, 1e-9)
        unexplained = (1 + tie @ correlations[j]) * optimism
        if unexplained < 1 - TIED:
            tie[j] = 1
            found.append(tie / np.sqrt(max(unexplained, 1e-4)) / np.where(usable, deviation, 1))
    if not found:
        return np.empty((0, inputs + 1)), 1
    weights = np.array(found)
    worst = np.abs((z - mean) @ weights.T).max(1)
    limit = max(1.1 * np.quantile(worst, PASS_TIES), 3)
    core = max(np.quantile(worst, PASS_CORE), 2.2)
    return np.column_stack([weights, -weights @ mean]) / limit, float(core / limit)
