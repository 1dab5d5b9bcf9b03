import warnings

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

import transect
from transect.plugin import Coded, Column, Sample
from transect_plugins.mlp import Mlp
from transect_plugins.mlp.fitting import fit_perceptron


@pytest.mark.parametrize("present", [(), (0, 1), (0, 3), (0, 2, 3)])
def test_the_arrays_predict_as_the_scikit_learn_network_did(present, monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(90, 3))
    y = np.take(present, np.digitize(x[:, 0], [0, 1][: len(present) - 1])) if present else x[:, 0]
    target = Column.describe("y", y, tuple("abcd") if present else ())
    inputs = [Column.describe("x", each) for each in x.T]
    rows = Coded.of(Sample(0, x, y, np.ones(90), np.arange(90), rng), inputs, target, 90)
    kind = MLPClassifier if present else MLPRegressor
    networks, fit = [], kind.fit
    monkeypatch.setattr(kind, "fit", lambda self, x, y: networks.append(self) or fit(self, x, y))

    ours = fit_perceptron(Mlp(iterations=5), rows).respond(rows.x)

    (network,) = networks
    if present:
        np.testing.assert_allclose(ours[:, present], network.predict_proba(rows.x), atol=1e-6)
    else:
        np.testing.assert_allclose(ours[:, 0], network.predict(rows.x))


@pytest.mark.parametrize("model", ["mlp", "stack"])
def test_members_in_threads_hide_their_own_warnings_and_no_others(oven, model):
    options = {"mlp": {"iterations": 20}, "stack": {"levels": ["mlp", "gmdh"]}}
    options |= {"regions": {"effort": 0.05}}
    with warnings.catch_warnings(record=True, action="always") as heard:
        transect.explore(oven, model=model, members=6, jobs=3, options=options)
        warnings.warn("the user's own", ConvergenceWarning, stacklevel=1)
    assert [str(each.message) for each in heard] == ["the user's own"]
