"""Asks the model for many slices at once, and remembers the latest."""

import itertools
import math
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from transect.errors import TransectError
from transect.plugin.ensemble import HasGrid, Prediction
from transect.records import Array
from transect.table.columns import Column
from transect.tasks import checkpoint
from transect.trust.fitted import Fitted

_CACHE_BYTES = 96 << 20
_CELLS_PER_CALL = 4_000_000
_LARGEST_SLICE = 100_000_000  # numbers, over members, samples and classes


class Sweep(NamedTuple):
    """Evenly spaced values of one input."""

    input: int
    low: float
    high: float
    samples: int

    def values(self, column: Column) -> Array:
        """Every level or whole number in the span, or as many of the latter as are asked for."""
        low, high = (min(max(end, column.low), column.high) for end in (self.low, self.high))
        if not column.discrete:
            return np.linspace(low, high, self.samples if high > low else 1)
        low, high = round(low), round(high)
        count = high - low + 1 if column.levels else min(high - low + 1, self.samples)
        return np.rint(np.linspace(float(low), float(high), count))


class Request(NamedTuple):
    """A slice to compute."""

    at: tuple[float, ...]
    sweeps: tuple[Sweep, ...]
    """Along x, and perhaps y."""

    @classmethod
    def through(cls, at: Sequence[float], *sweeps: Sweep) -> "Request":
        """Equal for all points of one slice, so that moving along it computes nothing."""
        held = list(at)
        for sweep in sweeps:
            held[sweep.input] = 0.0
        return cls(tuple(held), sweeps)


class Samples(NamedTuple):
    """The fields of a Slice that come from the model and the rows."""

    x: Array
    y: Array | None
    mean: Array
    members: Array
    on_data: Array


class Slicer:
    """Safe to call from several threads."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._cache: OrderedDict[Request, Samples] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def cached(self, requests: Sequence[Request]) -> list[Samples]:
        """As `compute`, but the arrays are shared, and so read-only."""
        with self._lock:
            known = {each: self._cache[each] for each in requests if each in self._cache}
        missing = [each for each in dict.fromkeys(requests) if each not in known]
        known |= zip(missing, self.compute(missing), strict=True)
        with self._lock:
            for request, samples in known.items():
                self._remember(request, samples)
        return [known[each] for each in requests]

    def compute(self, requests: Sequence[Request]) -> list[Samples]:
        """The samples of each slice, from as few calls to the model as memory allows."""
        fitted, ensemble = self._fitted, self._fitted.ensemble
        axes = [[s.values(fitted.inputs[s.input]) for s in each.sweeps] for each in requests]
        for values in axes:
            self._check_size(values)
        answers: dict[int, Prediction] = {}
        if any(len(values) == 2 for values in axes) and isinstance(ensemble, HasGrid):
            for i, (request, values) in enumerate(zip(requests, axes, strict=True)):
                if len(values) == 2:
                    checkpoint()
                    answers[i] = ensemble.grid(np.array(request.at), *_along(request, values))
        rest = [i for i in range(len(requests)) if i not in answers]
        answers |= zip(rest, self._predict([(requests[i], axes[i]) for i in rest]), strict=True)
        return [self._shaped(requests[i], axes[i], answers[i]) for i in range(len(requests))]

    def _predict(self, grids: list[tuple[Request, list[Array]]]) -> list[Prediction]:
        if not grids:
            return []
        inputs = len(self._fitted.inputs)
        starts = [0, *itertools.accumulate(math.prod(map(len, values)) for _, values in grids)]
        parts = []
        step = max(1, _CELLS_PER_CALL // inputs)
        for first in range(0, starts[-1], step):
            checkpoint()
            points = np.empty((min(step, starts[-1] - first), inputs))
            for (request, values), start, end in zip(grids, starts, starts[1:], strict=False):
                block = points[max(start - first, 0) : max(end - first, 0)]
                _fill(block, request, values, max(first - start, 0))
            parts.append(self._fitted.ensemble.predict(points))
        members, mean = parts[0]
        if len(parts) > 1:
            members = np.concatenate([part.members for part in parts], axis=1)
            mean = np.concatenate([part.mean for part in parts])
        if len(grids) == 1:
            return [Prediction(members, mean)]
        # Copies, or one slice in the cache would keep its whole batch alive.
        return [
            Prediction(members[:, start:end].copy(), mean[start:end].copy())
            for start, end in itertools.pairwise(starts)
        ]

    def _shaped(self, request: Request, values: list[Array], answer: Prediction) -> Samples:
        shape = [len(each) for each in reversed(values)]
        if classes := self._fitted.classes:
            shape.append(len(classes))
        return Samples(
            values[0],
            values[1] if len(values) == 2 else None,
            answer.mean.reshape(shape),
            answer.members.reshape(-1, *shape),
            self._fitted.support.grid(np.array(request.at), *_along(request, values)),
        )

    def _check_size(self, values: list[Array]) -> None:
        depth = self._fitted.ensemble.size * max(1, len(self._fitted.classes))
        if (size := depth * math.prod(map(len, values))) > _LARGEST_SLICE:
            raise TransectError(
                f"This slice would hold {size:,} numbers, and the limit is {_LARGEST_SLICE:,}. "
                "Choose a lower resolution."
            )

    def _remember(self, request: Request, samples: Samples) -> None:
        if request in self._cache:
            self._cache.move_to_end(request)
            return
        for array in samples:
            if array is not None:
                array.flags.writeable = False
        self._cache[request] = samples
        self._bytes += _weight(request, samples)
        while self._bytes > _CACHE_BYTES and len(self._cache) > 1:
            self._bytes -= _weight(*self._cache.popitem(last=False))


def _along(request: Request, values: list[Array]) -> tuple:
    """x, xs and perhaps y, ys."""
    pairs = zip(request.sweeps, values, strict=True)
    return tuple(part for sweep, taken in pairs for part in (sweep.input, taken))


def _fill(block: Array, request: Request, values: list[Array], skipped: int) -> None:
    """Write a grid's points into block (points, inputs), x fastest, less the first `skipped`."""
    block[:] = request.at
    wanted = slice(skipped, skipped + len(block))
    for sweep, taken in zip(request.sweeps, np.meshgrid(*values, copy=False), strict=True):
        block[:, sweep.input] = taken.ravel()[wanted]


def _weight(request: Request, samples: Samples) -> int:
    """Bytes, with an allowance for Python's own objects."""
    return samples.members.nbytes + samples.mean.nbytes + 32 * len(request.at) + 2048
