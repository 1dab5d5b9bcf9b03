import numpy as np
import pytest

from transect import TransectError
from transect.plugin import (
    Column,
    Ensemble,
    ModelSource,
    Prediction,
    Registry,
    Runner,
    Training,
    draw_bags,
)
from transect_plugins.gmdh import Gmdh
from transect_plugins.stack import Stack


class Memory(Ensemble):
    """Each member answers 1 for a row that it learned from, by the first input, and else 0."""

    def __init__(self, training):
        self.training = training

    @property
    def size(self):
        return len(self.training.bags)

    def predict(self, points):
        seen = [np.isin(points[:, 0], self.training.x[bag > 0, 0]) for bag in self.training.bags]
        members = np.array(seen, float)[..., None]
        return Prediction(members, members.mean(axis=0))


class Remembering(ModelSource):
    name = "remembering"

    def fit(self, training):
        return Memory(training)

    def restore(self, stored, inputs, target, registry):
        raise ValueError


def fit(levels, x, y, groups, options=None):
    registry = Registry()
    for source in (Remembering, Gmdh, Stack):
        registry.add(source)
    registry = registry.with_options(options or {})
    inputs, target = tuple(Column.describe("x", each) for each in x.T), Column.describe("y", y)
    bags = draw_bags(groups, 3, 0)
    training = Training(inputs, target, x, y, bags, groups, 0, Runner(1), registry)
    return Stack(levels=levels).fit(training), bags


def test_a_level_learns_only_from_out_of_bag_outputs_of_whole_groups():
    groups = np.arange(120) // 4
    x = groups[:, None] * 1.0
    model, bags = fit(("remembering",) * 3, x, np.arange(120.0), groups)
    for scheme, bag in zip(model.members, bags, strict=True):
        for (level,) in scheme:
            np.testing.assert_array_equal(level.training.x[:, 0], x[bag > 0, 0])
        for (level,) in scheme[1:]:
            assert level.training.x.shape[1] == 2
            assert not level.training.x[:, 1].any()
    assert model.store() is None


def test_recirculating_a_source_goes_further_than_it_does_alone():
    x = np.random.default_rng(0).uniform(-1, 1, (300, 4))
    y = x.sum(axis=1)
    errors = []
    for count in (2, 3):
        model, _ = fit(("gmdh",) * count, x, y, np.arange(300), {"gmdh": {"layers": 1}})
        errors.append(np.std(model.predict(x).mean[:, 0] - y) / y.std())
    # One unit reads two of four equal inputs, and so leaves 0.71 of the deviation at best.
    assert errors[1] < errors[0] < 0.6


@pytest.mark.parametrize(("name", "message"), [("stack", "cannot be a level"), ("gmhd", "'gmdh'")])
def test_a_bad_level_is_named(name, message):
    with pytest.raises(TransectError, match=message):
        fit(("gmdh", name), np.eye(12), np.arange(12.0), np.arange(12))
