import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge

import transect

QUICK = {"along": "heat", "options": {"regions": {"effort": 0.05}}}


def test_a_reordered_series_is_matched_to_its_rows(oven):
    session = transect.explore(oven, model=lambda f: f.sort_values("steam").heat / 2, **QUICK)
    np.testing.assert_allclose(session.predict(oven).prediction, oven.heat / 2)


def test_ragged_answers_are_explained(oven):
    with pytest.raises(transect.TransectError, match="different lengths"):
        transect.explore(oven, model=lambda _: [[1], [1, 2]])


def test_an_estimators_method_gets_that_estimators_columns(oven):
    x = oven[["steam", "heat"]]
    ridge = Ridge().fit(x, oven.crust)
    session = transect.explore(oven, "crust", model=ridge.predict, **QUICK)
    np.testing.assert_allclose(session.predict(oven).prediction, ridge.predict(x))


def test_one_refitted_forest_comes_back_as_one_member(oven, tmp_path):
    forest = RandomForestRegressor(4)
    session = transect.explore(oven, exclude="tray", model=forest, refit=1, **QUICK)
    session.save(tmp_path / "one.h5")
    assert transect.load(tmp_path / "one.h5").predict(oven).equals(session.predict(oven))
