import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn import metrics

import transect
from transect.trust.series import persistence

QUICK = {"options": {"regions": {"effort": 0.05}}}


def held_out(table, **keywords):
    return transect.explore(table, **QUICK, **keywords).summary()["targets"][0]["held_out"]


def wander(rng, shape, memory):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=shape), axis=0)


def fan(rng, rows):
    """A flat line in x, with noise that grows fivefold along it."""
    x, z = rng.uniform(0, 1, (2, rows))
    return pd.DataFrame({"x": x, "z": z, "y": 3 * z + rng.normal(size=rows) * (0.1 + 0.4 * x)})


def test_the_interval_covers_nine_in_ten_where_noise_is_small_and_where_it_is_large():
    rng = np.random.default_rng(1)
    session, new = transect.explore(fan(rng, 1200), **QUICK), fan(rng, 6000)
    answer = session.predict(new)
    inside = new.y.between(answer.low, answer.high)
    assert 0.87 < inside.mean() < 0.93
    assert 0.84 < inside[new.x < 0.2].mean() < 0.97
    assert 0.84 < inside[new.x > 0.8].mean() < 0.97
    width = answer.high - answer.low
    assert width[new.x > 0.8].mean() > 2 * width[new.x < 0.2].mean()


def test_persistence_is_the_mean_autocorrelation():
    series = wander(np.random.default_rng(0), (50_000, 1), 0.9)
    assert persistence(series) == pytest.approx(np.mean(0.9 ** np.arange(1, 11)), abs=0.03)


@pytest.mark.parametrize("memory", [0.9, 0.99])
def test_a_series_of_noise_is_noticed_and_claims_no_skill(memory):
    table = pd.DataFrame(wander(np.random.default_rng(3), (600, 4), memory), columns=list("abcy"))
    summary = transect.explore(table, **QUICK).summary()
    assert any("series in time" in note for note in summary["notes"])
    scores = summary["targets"][0]["held_out"]
    assert scores["r2"] < 0.15
    assert scores["last_quarter"]["rows"] == 150


def test_a_drift_is_noticed_when_no_input_drifts():
    rng = np.random.default_rng(4)
    x = rng.normal(size=400)
    table = pd.DataFrame({"x": x, "y": x + wander(rng, 400, 0.97)})
    assert "last_quarter" in held_out(table)
    assert "last_quarter" not in held_out(table, order="none")


@pytest.mark.parametrize("by", ["heat", "crust"])
def test_a_sorted_table_is_no_series(oven, by):
    assert "last_quarter" not in held_out(oven.sort_values(by))


def test_a_designed_experiment_stays_row_wise():
    assert "last_quarter" not in held_out("example:concrete")


def test_a_group_is_held_out_whole():
    rng = np.random.default_rng(5)
    subjects = np.repeat(rng.normal(size=(16, 3)), 20, axis=0) + rng.normal(0, 0.01, (320, 3))
    table = pd.DataFrame(subjects, columns=list("aby")).assign(who=np.repeat(np.arange(16), 20))
    table = table.sample(frac=1, random_state=0)
    assert held_out(table, target="y", exclude="who")["r2"] > 0.8
    assert held_out(table, target="y", group="who")["r2"] < 0.2


def test_repeating_every_row_does_not_flatter_the_model():
    noise = pd.DataFrame(np.random.default_rng(6).normal(size=(40, 4)), columns=list("abcy"))
    assert held_out(pd.concat([noise] * 8).sample(frac=1, random_state=0))["r2"] < 0.1


def test_test_rows_give_the_figures_that_scikit_learn_computes(oven):
    train, test = oven[:180], oven[180:]
    session = transect.explore(train, holdout=test, **QUICK)
    scores, answer = session.summary()["targets"][0]["held_out"], session.predict(test)
    assert scores["rmse"] == pytest.approx(
        metrics.root_mean_squared_error(test.crust, answer.prediction)
    )
    assert scores["r2"] == pytest.approx(metrics.r2_score(test.crust, answer.prediction))
    assert scores["coverage"] == test.crust.between(answer.low, answer.high).mean()


def test_class_figures_match_scikit_learn(oven):
    graded = oven.assign(
        crust=np.where(oven.crust + 8 * oven.idle.to_numpy()[::-1] > 105, "dark", "pale")
    )
    train, test = graded[:160], graded[160:]
    session = transect.explore(train, holdout=test, **QUICK)
    scores, said = session.summary()["targets"][0]["held_out"], session.predict(test).prediction
    assert scores["accuracy"] == metrics.accuracy_score(test.crust, said)
    assert scores["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(test.crust, said)
    )
    assert scores["majority_accuracy"] == (test.crust == "pale").mean()


def test_too_few_groups_are_refused(oven):
    with pytest.raises(transect.TransectError, match="group"):
        transect.explore(oven.assign(shift=np.arange(240) % 2), target="crust", group="shift")


def test_test_rows_that_the_model_learns_from_are_counted_or_refused(oven):
    notes = transect.explore(oven[:200], holdout=oven[195:], members=3, **QUICK).notes
    assert any(note.startswith("5 of the 45 test rows") for note in notes)
    with pytest.raises(transect.TransectError, match="240 of the 240 test rows"):
        transect.explore(oven, holdout=oven, members=3)


def test_subjects_measured_side_by_side_in_time_are_held_out_whole():
    table = fan(np.random.default_rng(0), 200).assign(day=np.arange(200), who=list("abcde") * 40)
    session = transect.explore(table, "y", order="day", group="who", model="gmdh", **QUICK)
    rows = session.fitted().held_out
    assert len(rows.y) == 200
    assert (rows.unseen == np.tile(rows.unseen[:, :5], 40)).all()
    assert session.fitted().scores["last_quarter"]["r2"] > 0.8


def test_test_rows_that_cannot_be_scored_are_counted():
    table = fan(np.random.default_rng(0), 150)
    table["y"] = np.where(table.z > 0.5, "high", "low")
    table.loc[130:, "y"] = "new"
    session = transect.explore(table[:100], holdout=table[100:], model="gmdh", **QUICK)
    assert session.fitted().scores["rows"] == 30
    assert any("leave out 20 of the 50 test rows" in note for note in session.notes)
