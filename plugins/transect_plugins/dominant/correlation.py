"""The multiple correlation of any set of columns, from one correlation matrix."""

from typing import NamedTuple

import numba
import numpy as np

from transect.plugin import Array

TINY = 1e-10
"""A variance below this share is rounding error."""


class Moments(NamedTuple):
    """All that a linear fit needs to know of some rows."""

    matrix: Array
    """(features, features) correlations."""
    starts: Array
    """(columns + 1,): column c owns the features from starts[c] up to starts[c + 1]."""


def correlations(values: Array) -> Array:
    """(features, features) of values (rows, features). A constant correlates with nothing."""
    unit = values - values.mean(axis=0)
    norms = np.linalg.norm(unit, axis=0)
    unit /= np.where(norms > TINY, norms, np.inf)
    matrix = unit.T @ unit
    np.fill_diagonal(matrix, 1)
    return matrix


@numba.njit(cache=True, nogil=True)
def unexplained(moments: Moments, inputs: Array, output: int) -> float:
    """1 - R squared of a column on others. Negative entries of `inputs` are empty places.

    For an output of several indicators this is Wilks' lambda, so R is the set correlation.
    """
    given = features_of(moments.starts, inputs)
    first, width = moments.starts[output], moments.starts[output + 1] - moments.starts[output]
    order = np.empty(len(given) + width, np.int64)
    for i in range(len(order)):
        order[i] = given[i] if i < len(given) else first + i - len(given)
    share = _last_pivots(moments.matrix, order, width)
    if width > 1:
        share /= _last_pivots(moments.matrix, order[len(given) :], width)
    return min(share, 1.0)


@numba.njit(cache=True, nogil=True)
def features_of(starts: Array, columns: Array) -> Array:
    """The features that these columns own, in their order."""
    count = 0
    for column in columns:
        if column >= 0:
            count += starts[column + 1] - starts[column]
    features = np.empty(count, np.int64)
    count = 0
    for column in columns:
        if column >= 0:
            for feature in range(starts[column], starts[column + 1]):
                features[count] = feature
                count += 1
    return features


@numba.njit(cache=True, nogil=True, fastmath=True)
def _last_pivots(matrix: Array, order: Array, count: int) -> float:
    """The product of a Cholesky factor's last squared pivots. It skips repeated features."""
    factor = np.empty((len(order), len(order)))
    product = 1.0
    for i in range(len(order)):
        for j in range(i + 1):
            rest = matrix[order[i], order[j]]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest * factor[j, j]
            else:
                factor[i, i] = rest**-0.5 if rest > TINY else 0.0  # the reciprocal
                if i >= len(order) - count:
                    product *= max(rest, TINY)
    return product
