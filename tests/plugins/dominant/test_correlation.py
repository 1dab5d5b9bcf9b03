import itertools

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from transect_plugins.dominant.climbing import EMPTY, Goal, alike_pairs, prospects
from transect_plugins.dominant.correlation import Moments, correlations, unexplained


def mixed(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(80, 8)) @ rng.normal(size=(8, 8))


def r2(x, inputs, output):
    return LinearRegression().fit(x[:, inputs], x[:, output]).score(x[:, inputs], x[:, output])


@pytest.mark.parametrize("seed", range(5))
def test_r_is_that_of_least_squares_even_with_a_repeated_column(seed):
    x = mixed(seed)
    x[:, 3] = 2 * x[:, 1]
    left = unexplained(Moments(correlations(x), np.arange(9)), np.array([1, EMPTY, 3, 5]), 0)
    assert 1 - left == pytest.approx(r2(x, [1, 5], 0))


def test_a_group_of_features_as_the_output_gives_the_set_correlation():
    x = mixed(0)
    errors = x[:, 5:] - LinearRegression().fit(x[:, :2], x[:, 5:]).predict(x[:, :2])
    wilks = np.linalg.det(np.cov(errors.T)) / np.linalg.det(np.cov(x[:, 5:].T))
    moments = Moments(correlations(x), np.array([0, 2, 5, 8]))
    assert unexplained(moments, np.array([0]), 2) == pytest.approx(wilks)


@pytest.mark.parametrize("seed", range(3))
def test_prospects_are_what_a_refit_would_gain(seed):
    x, allowed = mixed(seed), np.arange(8) > 0
    moments = Moments(correlations(x), np.arange(9))
    pairs, _ = alike_pairs(moments, allowed)
    close = [p for p in itertools.combinations(range(1, 8), 2) if abs(np.corrcoef(x.T)[p]) >= 0.3]
    assert list(map(tuple, pairs)) == close

    goal = Goal(moments, 0, allowed, pairs, 80.0, 0.01)
    singles, together = prospects(goal, np.array([2, EMPTY, 6]), True)
    for added, gain in [
        *zip(np.arange(8)[:, None], singles, strict=True),
        *zip(close, together, strict=True),
    ]:
        refit = r2(x, [2, 6, *added], 0) - r2(x, [2, 6], 0)
        assert gain == pytest.approx(-1 if {0, 2, 6} & set(added) else refit, abs=1e-9)
