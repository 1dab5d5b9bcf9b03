"""Whether a set holds on rows that the search never saw, and on the changes of a series."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from transect.plugin import Array, FeatureSet, Selecting
from transect_plugins.dominant.correlation import TINY, Moments, correlations, unexplained
from transect_plugins.dominant.features import Features

FALSE_ALARM = 0.01
"""The chance that any set at all passes in a table of noise."""
SERIAL = 0.3
"""The correlation with the row before, above which a column is a series."""
SPARE_ROWS = 3
ROWS_PER_RARE = 4
LARGE_CLASS = 20


class Trial:
    """Judges sets of columns. Each figure comes from the rows that have all of a set's columns."""

    def __init__(self, features: Features, selecting: Selecting) -> None:
        self.features, self.held_out, self.order = features, selecting.held_out, selecting.order
        self.groups = selecting.groups
        self.classes = [
            each
            for each in np.flatnonzero(features.in_order).tolist()
            if 0
            < len(selecting.table.column(features.names[each]).levels) * LARGE_CLASS
            <= len(self.held_out)
        ]
        """The columns of classes by which the table is sorted."""

    def judge(self, output: int, inputs: Sequence[int]) -> FeatureSet:
        """A set with its R, and the R on held-out rows of a fit to the others."""
        inputs = sorted(inputs)
        values, starts = self.features.take([*inputs, output])
        whole = ~np.isnan(values).any(axis=1)
        r = 0.0
        if whole.sum() > 1:
            moments = Moments(correlations(values[whole]), starts)
            r = (1 - unexplained(moments, np.arange(len(inputs)), len(inputs))) ** 0.5
        return FeatureSet(
            output=self.features.names[output],
            inputs=tuple(self.features.names[i] for i in inputs),
            r=r,
            r_held_out=_held_out_r(values[whole], starts[-2], self.held_out[whole]),
        )

    def on_held_out(
        self, output: int, inputs: Sequence[int], significance: float, tested: int
    ) -> list[int]:
        """The inputs that add to the set: none, if on held-out rows chance could give them all.

        An input shows that it adds on the held-out rows, or else on all rows, by a test so strict
        that it allows for the choice among all columns.
        """
        kept, choices = list(inputs), self.features.allowed.sum() / significance
        while kept:
            values, starts = self.features.take([*kept, output])
            worth = _independent(values, starts, self.groups)
            test, whole = _Test(values[self.held_out], starts, worth), _Test(values, starts, worth)
            chances = [min(test.chance([i]), whole.chance([i]) * choices) for i in range(len(kept))]
            if max(chances) <= significance:
                return kept if test.chance(range(len(kept))) <= FALSE_ALARM / tested else []
            del kept[np.argmax(chances)]
        return []

    def on_changes(self, output: int, inputs: Sequence[int], significance: float) -> list[int]:
        """The inputs that do not merely drift with the output, where that is a series.

        Two series that drift correlate by chance, on held-out rows too. So an input must stand out
        on the few independent rows that the two amount to, or else on their row-to-row changes.
        The search saw most of these rows, so the tests allow for all that it could have picked.
        """
        kept = list(inputs)
        if not self._is_series(output):
            return kept
        columns = float(self.features.allowed.sum())
        alarm = FALSE_ALARM / len(self.features.outputs)
        while kept:
            values, starts = self.features.take([*kept, output])
            levels = [_series_chance(values, starts, [i]) * columns for i in range(len(kept))]
            # Once one input shows that the output can be predicted, the others need less proof.
            bar = significance if min(levels) <= alarm else alarm
            doubted = [
                i
                for i, column in enumerate(kept)
                if levels[i] > bar and not self._merely_sorted(output, kept, column)
            ]
            if not doubted:
                return kept
            changes = np.diff(values, axis=0)
            chances = [_series_chance(changes, starts, [i]) for i in doubted]
            together = _series_chance(changes, starts, doubted) * columns ** len(doubted)
            if max(chances) * columns <= significance and together <= alarm:
                return kept
            del kept[doubted[np.argmax(chances)]]
        return []

    def _is_series(self, output: int) -> bool:
        if self.order != "auto":
            return self.order == "rows"
        if _persistence(self.features.take([output])[0]) <= SERIAL:
            return False
        # A table that is sorted into a few large classes is no series, unless it is within them.
        return all(self._persistence_given([each], output) > SERIAL for each in self.classes)

    def _merely_sorted(self, output: int, inputs: list[int], column: int) -> bool:
        """Whether sorting by this input or by the output is all that makes them a series."""
        if self.features.in_order[output]:
            return self._persistence_given([output], column) < 0.5
        return self.features.in_order[column] and self._persistence_given(inputs, output) < 0.5

    def _persistence_given(self, given: list[int], column: int) -> float:
        values, starts = self.features.take([*given, column])
        values = values[~np.isnan(values).any(axis=1)]
        return _persistence(_errors(values, values, starts[-2])) if len(values) else 0.0


class _Test:
    """Bartlett's test on the complete rows of values, whose last column is the output."""

    def __init__(self, values: Array, starts: Array, independent: float) -> None:
        values = values[~np.isnan(values).any(axis=1)]
        # A mostly constant output matches by chance in a few rows, so only its other rows count.
        counts = (np.unique(y, return_counts=True)[1] for y in values.T[starts[-2] :])
        rare = sum(len(values) - each.max(initial=0) for each in counts)
        self.rows = min(len(values), ROWS_PER_RARE * rare) * independent
        self.widths, self.inputs = np.diff(starts), np.arange(len(starts) - 2)
        self.possible = self.rows >= starts[-1] + SPARE_ROWS
        if self.possible:
            self.moments = Moments(correlations(values), starts)
            self.left = unexplained(self.moments, self.inputs, len(self.inputs))

    def chance(self, among: Sequence[int]) -> float:
        """The p-value that these inputs add nothing to the others."""
        if not self.possible:
            return 1.0
        others = np.delete(self.inputs, list(among))
        ratio = self.left / unexplained(self.moments, others, len(self.inputs))
        added, outputs = self.widths[list(among)].sum(), self.widths[-1]
        freedom = self.rows - 1 - self.widths[others].sum() - (added + outputs + 1) / 2
        return float(chdtrc(added * outputs, max(-freedom * np.log(ratio), 0)))


def _errors(learn: Array, test: Array, inputs: int) -> Array:
    """(rows of test, outputs) of a linear fit to `learn`. The first `inputs` features are given."""
    centre = learn.mean(axis=0)
    learn, test = learn - centre, test - centre
    weights = np.linalg.lstsq(learn[:, :inputs], learn[:, inputs:], rcond=TINY**0.5)[0]
    return test[:, inputs:] - test[:, :inputs] @ weights


def _held_out_r(values: Array, inputs: int, held_out: Array) -> float | None:
    """sqrt(1 - squared errors / squared deviations), by determinants for several indicators."""
    if min(held_out.sum(), (~held_out).sum()) < SPARE_ROWS:
        return None
    errors = _errors(values[~held_out], values[held_out], inputs)
    deviations = values[held_out, inputs:] - values[held_out, inputs:].mean(axis=0)
    # A level that no held-out row has is a direction with no spread, and says nothing.
    spread, directions = np.linalg.eigh(deviations.T @ deviations)
    varied = spread > TINY * len(errors)
    if not varied.any():
        return None
    scaled = errors @ directions[:, varied] / np.sqrt(spread[varied])
    return float(np.clip(1 - np.linalg.det(scaled.T @ scaled), 0, 1) ** 0.5)


def _independent(values: Array, starts: Array, groups: Array) -> float:
    """What a row is worth as evidence, when rows of a group are alike in inputs and output."""
    whole = ~np.isnan(values).any(axis=1)
    groups, sizes = groups[whole], np.bincount(groups[whole])
    if sizes.max(initial=0) < 2:
        return 1.0
    values, pairs = values[whole] - values[whole].mean(axis=0), sizes @ (sizes - 1)
    products = np.array([(np.bincount(groups, each) ** 2).sum() - each @ each for each in values.T])
    alike = (products / pairs / np.maximum(values.var(axis=0), TINY)).clip(0, 1)
    return 1 / (1 + pairs / len(values) * alike[: starts[-2]].max() * alike[starts[-2] :].max())


def _series_chance(values: Array, starts: Array, among: list[int]) -> float:
    """`_Test.chance`, on as many rows as the series amount to by Bartlett's formula."""
    echoes = _autocorrelations(values)
    given = np.concatenate([np.arange(starts[i], starts[i + 1]) for i in among])
    shared = (echoes[:, given].T @ echoes[:, starts[-2] :]).max()
    return _Test(values, starts, 1 / (1 + 2 * max(shared, 0))).chance(among)


def _persistence(values: Array) -> float:
    """The largest correlation of a feature of values (rows, features) with its previous row."""
    return float(_autocorrelations(values)[:1].max(initial=0))


def _autocorrelations(values: Array) -> Array:
    """(lags, features) from lag 1 to a quarter of the complete rows of values (rows, features)."""
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < 4:
        return np.zeros((0, values.shape[1]))
    length = 1 << (2 * len(values)).bit_length()
    power = np.abs(np.fft.rfft(values - values.mean(axis=0), length, axis=0)) ** 2
    sums = np.fft.irfft(power, axis=0)[: len(values) // 4 + 1]
    return sums[1:] / np.maximum(sums[0], TINY**0.5)
