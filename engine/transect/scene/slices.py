"""What a layer is given: the response over a line or a plane, or the rows near it."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from transect.plugin.ensemble import Prediction
from transect.records import Array
from transect.scene.colours import Theme, class_colours
from transect.scene.frame import Axis, ColourBar
from transect.scene.marks import Image
from transect.table.columns import Column
from transect.trust.intervals import Interval

Shown = Literal["mean", "member", "overlay", "product", "disagreement"]

_LEVEL_WIDTH = 0.7  # the share of its slot that a level's dash takes on a profile
_FEW_VALUES = 40  # an integer axis with no more than these is drawn as blocks


@dataclass(frozen=True, eq=False, repr=False)
class Slice:
    """The response along one input (a profile) or over two, with the others held.

    Below, `grid` is (len(x),) on a profile and (len(y), len(x)) on a plane. For a class target,
    `mean`, `members` and `values` have one more axis at the end, with each class's probability.
    """

    x: Array
    """The values taken along the first input, rising. A level is its index."""
    y: Array | None
    """Those along the second, or None on a profile."""
    mean: Array
    """(*grid): the model's own answer."""
    members: Array
    """(members, *grid)"""
    on_data: Array
    """(*grid) bool: whether rows lie near."""
    at: dict[str, float]
    """The value of every input, in order. Those on the axes do not change the slice."""
    x_input: Column
    y_input: Column | None
    target: Column
    x_axis: Axis
    y_axis: Axis
    """The panel's axes. On a profile, y is the response."""
    bar: ColourBar
    """The colour scale for `values`. It stays the same while inputs move."""
    theme: Theme
    interval: Interval | None = None
    shows: Shown = "mean"
    """What the user chose to see, which `values` follows."""
    member: int = 0
    small: bool = False
    """Whether the panel is one of many, with no room for detail."""
    draft: bool = False
    """Whether the user is dragging, so that speed counts for more than finish."""

    def __repr__(self) -> str:
        names = " and ".join(column.name for column in (self.x_input, self.y_input) if column)
        return f"<Slice of {self.target.name} along {names}: mean {self.mean.shape}>"

    def replace(self, **changes: Any) -> "Slice":
        """A copy with some fields changed."""
        return dataclasses.replace(self, **changes)

    def transposed(self) -> "Slice":
        """The same plane with its axes swapped."""
        return self.replace(
            x=self.y,
            y=self.x,
            mean=self.mean.swapaxes(0, 1),
            members=self.members.swapaxes(1, 2),
            on_data=self.on_data.T,
            x_input=self.y_input,
            y_input=self.x_input,
            x_axis=self.y_axis,
            y_axis=self.x_axis,
        )

    @property
    def classes(self) -> tuple[str, ...]:
        """The names along the last axis of `values`. Empty where `values` are plain numbers."""
        return () if self.shows == "disagreement" else self.target.levels

    @functools.cached_property
    def values(self) -> Array:
        """(*grid): what to draw. The mean, one member, the members' product, or `spread`."""
        match self.shows:
            case "member":
                return self.members[self.member]
            case "product":
                return self.members.prod(axis=0)
            case "disagreement" if self.spread is not None:
                return self.spread
        return self.mean

    @functools.cached_property
    def spread(self) -> Array | None:
        """(*grid): highest member less lowest, for the likeliest class. None for a lone model."""
        if len(self.members) < 2:
            return None
        gaps = np.ptp(self.members, axis=0)
        if not self.target.levels:
            return gaps
        return np.take_along_axis(gaps, self.mean.argmax(axis=-1)[..., None], axis=-1)[..., 0]

    @property
    def points(self) -> Array:
        """(*grid, inputs): where the model was asked."""
        points = np.empty((*self.on_data.shape, len(self.at)))
        points[:] = list(self.at.values())
        points[..., list(self.at).index(self.x_input.name)] = self.x
        if self.y is not None and self.y_input is not None:
            points[..., list(self.at).index(self.y_input.name)] = self.y[:, None]
        return points

    @functools.cached_property
    def bounds(self) -> tuple[Array, Array] | None:
        """The ends (*grid) of the 90% interval. None for classes, or with no held-out rows."""
        if self.interval is None:
            return None
        flat = Prediction(self.members.reshape(-1, self.mean.size, 1), self.mean.reshape(-1, 1))
        low, high = self.interval.bounds(self.points.reshape(self.mean.size, -1), flat)
        return low.reshape(self.mean.shape), high.reshape(self.mean.shape)

    @property
    def smooth(self) -> bool:
        """Whether the response between neighbouring samples means anything."""
        return not _is_stepped(self.x_input, self.x) and not _is_stepped(self.y_input, self.y)

    def image(self, rgba: Any) -> Image:
        """A mark with colours (*grid, 4) in their places. On a profile it fills the height."""
        if np.shape(rgba)[: self.on_data.ndim] != self.on_data.shape:
            raise ValueError(
                f"an image needs shape {(*self.on_data.shape, 4)}, not {np.shape(rgba)}"
            )
        if self.y is None:
            rgba, rise = np.asarray(rgba)[None], (self.y_axis.low, self.y_axis.high)
        else:
            rise = _edges(self.y)
        return Image(rgba=rgba, extent=(*_edges(self.x), *rise), smooth=self.smooth)

    def curves(self, values: Any) -> Array:
        """`Line.xy` on a profile, for values (len(x),) or (curves, len(x)). Levels get dashes."""
        heights = np.asarray(values).reshape(-1, len(self.x))
        if self.x_input.levels:
            x = (self.x[:, None] + np.array([-0.5, 0.5, np.nan]) * _LEVEL_WIDTH).ravel()
            heights = np.repeat(heights, 3, axis=1)
        else:
            x = self.x
        xy = np.full((len(heights), len(x) + 1, 2), np.nan)
        xy[:, :-1, 0], xy[:, :-1, 1] = x, heights
        xy[np.isnan(xy[..., 0])] = np.nan
        return xy.reshape(-1, 2)[:-1]

    def band(self, low: Any, high: Any) -> Array:
        """`Polygon.corners` on a profile, for the area between two curves (len(x),)."""
        below, above = self.curves(low), self.curves(high)
        return np.stack([below[:-1], below[1:], above[1:], above[:-1]], axis=1)


@dataclass(frozen=True, eq=False)
class Spots:
    """The rows nearest to a slice that lie inside its panel, the farthest first."""

    cut: Slice
    xy: Array
    """(spots, 2): their places. Rows that share a level are spread a little."""
    value: Array
    """(spots,): the target, or the index of the class."""
    distance: Array
    """(spots,): from the slice, over the inputs that are not on its axes, each scaled to [0, 1]."""
    test: Array
    """(spots,) bool: whether the row is from the user's test table."""
    rows: Array
    """(spots,): pass it on as `Points.rows`, and a click on a spot moves the slice to its row."""
    reach: float
    """A distance that counts as near in this table. It stays the same while inputs move."""
    has_test: bool
    """Whether there are test rows at all, near or not."""

    @property
    def colours(self) -> Array:
        """(spots, 4) uint8: by class, or by value on the slice's own colour scale."""
        if classes := self.cut.target.levels:
            return class_colours(len(classes))[self.value.astype(np.intp)]
        return self.cut.bar.colours(self.value)

    def where(self, keep: Array) -> "Spots":
        """Those for which `keep` (spots,) is true."""
        names = ("xy", "value", "distance", "test", "rows")
        return dataclasses.replace(self, **{name: getattr(self, name)[keep] for name in names})


def _is_stepped(column: Column | None, values: Array | None) -> bool:
    if column is None or values is None or not column.discrete:
        return False
    return bool(column.levels) or values[-1] - values[0] + 1 == len(values) <= _FEW_VALUES


def _edges(values: Array) -> tuple[float, float]:
    half = (values[-1] - values[0]) / (len(values) - 1) / 2 if len(values) > 1 else 0.5
    return float(values[0] - half), float(values[-1] + half)
