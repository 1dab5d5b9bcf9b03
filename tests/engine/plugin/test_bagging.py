"""What gmdh, mlp, fuzzy and stack all promise."""

import functools
import json
import pickle
import threading

import numpy as np
import pytest

from transect.errors import Cancelled
from transect.plugin import Column, ModelSource, Runner, Stored, Training, draw_bags, installed
from transect.progress import Progress

OPTIONS = {
    "gmdh": {},
    "mlp": {"hidden": (8,), "iterations": 60},
    "fuzzy": {},
    "stack": {"levels": ("gmdh+gmdh", "gmdh")},
}
KINDS = [(name, classes) for name in OPTIONS for classes in (False, True)]
LEVELS = ("low", "mid", "top", "never seen")


def rows(count, seed, classes):
    """A huge number, a tiny one with gaps, a category and a constant."""
    rng = np.random.default_rng(seed)
    a, b, kind = rng.uniform(-1, 1, count), rng.uniform(-1, 1, count), rng.integers(3, size=count)
    y = 2 * a + b**2 + (kind == 1)
    x = np.c_[1.7e9 + 100 * a, np.where(rng.random(count) < 0.05, np.nan, b * 1e-9), kind, 0 * a]
    return x, np.digitize(y, [0, 1.3]).astype(float) if classes else 1e6 * y


def training(x, y, classes, members=3, runner=None):
    levels = ((), (), ("p", "q", "r"), ())
    inputs = tuple(Column.describe(f"x{i}", x[:, i], levels[i]) for i in range(x.shape[1]))
    target = Column.describe("y", y, LEVELS if classes else ())
    groups = np.arange(len(y))
    bags = draw_bags(groups, members, 0)
    return Training(inputs, target, x, y, bags, groups, 0, runner or Runner(1), installed())


def source(name):
    return installed().make(ModelSource, name, OPTIONS[name])


@functools.cache
def fitted(name, classes):
    given = training(*rows(300, 0, classes), classes)
    return given, source(name).fit(given)


@pytest.mark.parametrize(("name", "classes"), KINDS)
def test_new_rows_are_predicted_at_any_scale(name, classes):
    x, y = rows(500, 1, classes)
    members, mean = fitted(name, classes)[1].predict(x)
    assert members.shape == (3, 500, len(LEVELS) if classes else 1)
    if classes:
        assert np.mean(mean.argmax(axis=1) == y) > 0.78
    else:
        assert np.std(mean[:, 0] - y) < 0.25 * y.std()


@pytest.mark.parametrize(("name", "classes"), KINDS)
def test_the_response_is_bounded_far_off_the_data(name, classes):
    given, model = fitted(name, classes)
    far = np.random.default_rng(0).choice([-1e300, -1e12, 0, 7, np.nan, np.inf], (300, 4))
    members = model.predict(far).members
    if classes:
        assert members.min() > 0
        np.testing.assert_allclose(members.sum(axis=2), 1)
    else:
        margin = 0.2501 * np.ptp(given.y)
        assert given.y.min() - margin <= members.min() <= members.max() <= given.y.max() + margin


@pytest.mark.parametrize(("name", "classes"), KINDS)
def test_a_member_learns_nothing_from_its_held_out_rows(name, classes):
    given, model = fitted(name, classes)
    x, y = given.x.copy(), given.y.copy()
    unseen = given.bags[0] == 0
    x[unseen], y[unseen] = (each[: unseen.sum()] for each in rows(300, 5, classes))
    again = source(name).fit(Training(**vars(given) | {"x": x, "y": y, "runner": Runner(2)}))
    before, after = model.predict(given.x).members, again.predict(given.x).members
    np.testing.assert_array_equal(before[0], after[0])
    assert not np.array_equal(before[1], after[1])


@pytest.mark.parametrize(("name", "classes"), KINDS)
def test_plain_arrays_and_json_restore_the_same_model(name, classes):
    given, model = fitted(name, classes)
    stored = model.store()
    assert all(array.dtype.kind in "if" for array in stored.arrays.values())
    stored = stored.replace(json_data=json.loads(json.dumps(stored.json_data)))
    plain = installed().make(ModelSource, name)
    restored = plain.restore(stored, given.inputs, given.target, installed())
    for each in (restored, pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(each.predict(given.x).members, model.predict(given.x).members)


@pytest.mark.parametrize("name", OPTIONS)
def test_damaged_arrays_are_refused(name):
    given, model = fitted(name, False)
    stored = model.store()
    damaged = [stored.replace(json_data={}), Stored(json_data=stored.json_data)]
    for key in [key for key in stored.arrays if key.startswith("0.")]:
        array = stored.arrays[key]
        wrong = [array[:-1], array[None], array * np.nan]
        if key.endswith(("column", "sources", "outputs", "features", "sizes")):
            wrong += [array + 10_000, array - 10_000, array + 0.5]
        damaged += [stored.replace(arrays=stored.arrays | {key: each}) for each in wrong]
    for each in damaged:
        with pytest.raises(ValueError, match=r"\w"):
            source(name).restore(each, given.inputs, given.target, installed())


@pytest.mark.parametrize(("name", "classes"), KINDS)
def test_rows_that_say_nothing_give_a_sound_constant(name, classes):
    x, y = np.ones((12, 1)), np.array([0.0] * 11 + [1.0])
    given = training(x, y, classes)
    model = source(name).fit(given)
    restored = source(name).restore(model.store(), given.inputs, given.target, installed())
    members = restored.predict(np.array([[1.0], [5.0]])).members
    np.testing.assert_allclose(members[:, 0], members[:, 1])
    assert members[:, 0, 0].mean() > 0.5 if classes else members.mean() < 0.5


def test_a_long_table_is_sampled_and_the_user_is_told():
    given = training(*rows(300, 0, False), False)
    model = installed().make(ModelSource, "gmdh", {"rows": 100}).fit(given)
    assert "100 sampled rows" in model.notes[0]
    assert not fitted("gmdh", False)[1].notes


@pytest.mark.parametrize("name", OPTIONS)
def test_cancelling_stops_a_member_in_the_middle_of_its_fit(name):
    class Impatient(threading.Event):
        asked = 0

        def is_set(self):
            self.asked += 1
            return self.asked == 3  # the runner asks once before the task, and once after

    progress = Progress()
    progress.cancelled = Impatient()
    with pytest.raises(Cancelled):
        source(name).fit(training(*rows(100, 0, False), False, 1, Runner(1, progress)))
