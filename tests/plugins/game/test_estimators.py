import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from transect_plugins.game import GameClassifier, GameRegressor


@parametrize_with_checks([GameRegressor(2, layers=1), GameClassifier(2, layers=1)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_classifier_tells_irises_apart_by_name():
    iris = load_iris()
    names = iris.target_names[iris.target]
    assert cross_val_score(GameClassifier(3, random_state=0), iris.data, names, cv=3).mean() > 0.93


def test_the_result_depends_on_the_seed_and_not_on_the_jobs():
    x = np.random.default_rng(0).normal(size=(80, 2))
    one, two, other = (
        GameRegressor(3, random_state=seed, n_jobs=jobs).fit(x, x[:, 0] ** 2).predict(x)
        for seed, jobs in ((0, 1), (0, 2), (1, 1))
    )
    assert np.array_equal(one, two)
    assert not np.array_equal(one, other)


def test_a_bad_option_is_a_value_error():
    with pytest.raises(ValueError, match="layers"):
        GameRegressor(layers=-1).fit(np.eye(5), np.arange(5))
