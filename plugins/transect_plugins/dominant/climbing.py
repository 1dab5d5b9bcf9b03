"""The fitness of a small set, and the best columns and pairs of columns to add to one."""

from typing import NamedTuple

import numba
import numpy as np

from transect.plugin import Array
from transect_plugins.dominant.correlation import TINY, Moments, features_of, unexplained

ALIKE = 0.3
"""Of two columns less correlated than this, one alone gives a third of the pair's R squared."""
PAIRS = 20_000
EMPTY = -1


class Goal(NamedTuple):
    """One output's search. A chromosome is (size,) columns, with EMPTY in the unused places."""

    moments: Moments
    output: int
    allowed: Array
    """(columns,) bool"""
    pairs: Array
    """(pairs, 2): columns that may matter only together."""
    rows: float
    gain: float


def alike_pairs(moments: Moments, allowed: Array) -> tuple[Array, int | None]:
    """The correlated pairs of one-feature columns, and the limit for each column if it was met.

    Only in such a pair can two columns say much more together than apart.
    """
    columns = np.flatnonzero(allowed & (np.diff(moments.starts) == 1))
    features = moments.starts[columns]
    most = max(PAIRS // max(len(columns), 1), 4)
    found, limited = [np.empty((0, 2), np.int64)], False
    for column, feature in zip(columns, features, strict=True):
        closeness = np.abs(moments.matrix[feature, features]) * (columns != column)
        near = np.flatnonzero(closeness >= ALIKE)
        if len(near) > most:
            near, limited = near[np.argsort(-closeness[near], kind="stable")[:most]], True
        found.append(np.c_[np.minimum(columns[near], column), np.maximum(columns[near], column)])
    return np.unique(np.concatenate(found), axis=0), most if limited else None


@numba.njit(cache=True, nogil=True)
def fitness(goal: Goal, genes: Array) -> float:
    """R squared, less what picking each input from so many would give by chance, and its price."""
    starts = goal.moments.starts
    width = starts[goal.output + 1] - starts[goal.output]
    size, chance = 0, 0.0
    for column in genes:
        if column != EMPTY:
            size += 1
            weights = (starts[column + 1] - starts[column]) * width
            chance += 2 * (np.log(len(goal.allowed)) + weights - 1) / goal.rows
    return 1 - unexplained(goal.moments, genes, goal.output) * np.exp(chance) - goal.gain * size


@numba.njit(cache=True, nogil=True, fastmath=True)
def prospects(goal: Goal, genes: Array, with_pairs: bool) -> tuple[Array, Array]:
    """About what each column (columns,) and pair (pairs,) would add to a set's R squared.

    It is exact for columns of one feature. A column that cannot be added gets -1.
    """
    matrix, starts = goal.moments
    chosen = features_of(starts, genes)
    first, width = starts[goal.output], starts[goal.output + 1] - starts[goal.output]
    # Gram-Schmidt: rows of `shadow` are every feature's share in the set's orthogonal directions,
    # and then its covariance with what the set leaves of each of the output's features.
    shadow = np.empty((len(chosen) + width, len(matrix)))
    spare = np.ones(len(matrix))
    for i in range(len(shadow)):
        feature = chosen[i] if i < len(chosen) else first + i - len(chosen)
        row = shadow[i]
        for f in range(len(row)):
            row[f] = matrix[feature, f]
        for j in range(min(i, len(chosen))):
            earlier, share = shadow[j], shadow[j, feature]
            for f in range(len(row)):
                row[f] -= share * earlier[f]
        if i < len(chosen):
            scale = spare[feature] ** -0.5 if spare[feature] > TINY else 0.0
            for f in range(len(row)):
                row[f] *= scale
                spare[f] -= row[f] * row[f]

    singles = np.empty(len(goal.allowed))
    for column in range(len(singles)):
        total, usable = 0.0, False
        for f in range(starts[column], starts[column + 1]):
            if spare[f] > TINY:
                for i in range(len(chosen), len(shadow)):
                    total += shadow[i, f] ** 2 / spare[f]
                total -= width * usable / goal.rows
                usable = True
        singles[column] = max(total, 0.0) if usable and goal.allowed[column] else -1.0

    pairs = np.empty(len(goal.pairs) if with_pairs else 0)
    for p in range(len(pairs)):
        pairs[p] = -1.0
        if singles[goal.pairs[p, 0]] < 0 or singles[goal.pairs[p, 1]] < 0:
            continue
        a, b = starts[goal.pairs[p, 0]], starts[goal.pairs[p, 1]]
        common = matrix[a, b]
        for j in range(len(chosen)):
            common -= shadow[j, a] * shadow[j, b]
        beyond = spare[b] - common * common / spare[a]
        if beyond > TINY:
            pairs[p] = singles[goal.pairs[p, 0]]
            for i in range(len(chosen), len(shadow)):
                pairs[p] += (shadow[i, b] - shadow[i, a] * common / spare[a]) ** 2 / beyond
    return singles, pairs


@numba.njit(cache=True, nogil=True)
def climb(goal: Goal, genes: Array, with_pairs: bool) -> float:
    """Drop an input, add one, or add a pair, in place, while that helps. Returns the fitness."""
    for i in range(len(genes)):
        if genes[i] != EMPTY and not goal.allowed[genes[i]]:
            genes[i] = EMPTY
    best, before = fitness(goal, genes), -np.inf
    while best > before:
        before = best
        idle, free, also_free = -1, -1, -1
        for i in range(len(genes)):
            column = genes[i]
            if column == EMPTY:
                free, also_free = i, free
                continue
            genes[i] = EMPTY
            score = fitness(goal, genes) + TINY  # of two equal sets, the smaller
            genes[i] = column
            if score > best:
                idle, best = i, score
        if idle >= 0:
            genes[idle] = EMPTY
        for step in range(1 + with_pairs):
            in_pairs = step == 1
            if best > before or free < 0 or (in_pairs and (also_free < 0 or not len(goal.pairs))):
                break
            singles, pairs = prospects(goal, genes, in_pairs)
            gains = pairs if in_pairs else singles
            pick = gains.argmax()
            other = also_free if in_pairs else free
            genes[other] = goal.pairs[pick, 1] if in_pairs else pick
            genes[free] = goal.pairs[pick, 0] if in_pairs else pick
            score = fitness(goal, genes) if gains[pick] > 0 else best
            if score > best + TINY:
                best = score
            else:
                genes[free] = genes[other] = EMPTY
    return best
