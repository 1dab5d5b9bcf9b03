import pickle
import sys
import time
import warnings
from pathlib import Path

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import skops.io
import xgboost
from sklearn import compose, ensemble, impute, linear_model, neighbors, pipeline, preprocessing, svm

import transect
from transect import TransectError
from transect.plugin import Stored
from transect.session import pacing
from transect_plugins.external.opening import restore_model

NUMBERS = ["heat", "steam", "idle"]


def explore(table, model, **keywords):
    return transect.explore(
        table, "crust", model=model, options={"regions": {"effort": 0.03}}, **keywords
    )


def encoded(estimator):
    columns = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(handle_unknown="ignore"), ["tray"]),
        (impute.SimpleImputer(), NUMBERS),
    )
    return pipeline.make_pipeline(columns, estimator)


@pytest.fixture(scope="module")
def graded(oven):
    return oven.assign(crust=pd.cut(oven.crust, 3, labels=[9, 2, 5]).astype(int))


@pytest.mark.parametrize(
    ("estimator", "members"),
    [
        (ensemble.RandomForestRegressor(23, random_state=0), 10),
        (ensemble.BaggingRegressor(n_estimators=4, max_features=0.8, random_state=0), 4),
        (ensemble.GradientBoostingRegressor(n_estimators=10), 1),
        (ensemble.HistGradientBoostingRegressor(max_iter=10), 1),
        (linear_model.Ridge(), 1),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_pipeline_is_matched_by_name_and_stored(oven, tmp_path, estimator, members):
    gappy = oven.assign(steam=oven.steam.mask(oven.index % 9 == 0))
    model = encoded(estimator).fit(gappy.drop(columns="crust"), gappy.crust)
    shuffled = gappy.assign(extra=1.5 * gappy.index)[["extra", *gappy.columns[::-1]]]
    shuffled = shuffled.sample(frac=1, random_state=0)
    explore(shuffled, model).save(tmp_path / "s.h5")
    session = transect.load(tmp_path / "s.h5")
    answer = session.predict(shuffled)
    assert answer.prediction.to_numpy() == pytest.approx(model.predict(shuffled), rel=1e-12)
    (target,) = session.summary()["targets"]
    assert (target["members"], target["held_out"]) == (members, None)
    assert answer.low.isna().all()
    assert answer.spread.isna().all() == (members == 1)
    assert target["findings"]
    assert all(
        not f["checked"] and (f["spread"] is None) == (members == 1) for f in target["findings"]
    )


@pytest.mark.parametrize(
    "estimator",
    [
        ensemble.ExtraTreesClassifier(12, max_depth=3, random_state=0),
        ensemble.BaggingClassifier(svm.LinearSVC(), 3, random_state=0),
        svm.SVC(),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_classifier_gives_its_own_labels_and_probabilities(graded, estimator):
    model = encoded(estimator).fit(graded.drop(columns="crust"), graded.crust)
    answer = explore(graded, model).predict(graded)
    assert answer.prediction.tolist() == model.predict(graded).tolist()
    if hasattr(model, "predict_proba"):
        assert answer[["p_2", "p_5", "p_9"]].to_numpy() == pytest.approx(
            model.predict_proba(graded)
        )


def test_a_table_may_lack_one_of_the_models_classes(graded):
    model = linear_model.LogisticRegression(max_iter=999).fit(graded[NUMBERS], graded.crust)
    answer = explore(graded[graded.crust != 2], model).predict(graded)
    assert answer.p_2.to_numpy() == pytest.approx(model.predict_proba(graded[NUMBERS])[:, 0])


@pytest.mark.parametrize(
    "estimator",
    [
        xgboost.XGBRegressor(n_estimators=8, enable_categorical=True, n_jobs=1),
        lightgbm.LGBMRegressor(n_estimators=8, verbose=-1, n_jobs=1, min_data_per_group=5),
    ],
    ids=["xgboost", "lightgbm"],
)
def test_boosters_get_their_categories_even_from_a_text_file(oven, tmp_path, estimator):
    table = oven.rename(columns={"heat": "oven heat"})
    x = table.drop(columns="crust").astype({"tray": "category"})
    estimator.fit(x, table.crust)
    table.to_csv(tmp_path / "t.csv", index=False)
    answer = explore(tmp_path / "t.csv", estimator).predict(tmp_path / "t.csv")
    assert answer.prediction.to_numpy() == pytest.approx(estimator.predict(x))


def test_a_function_receives_the_tables_own_types(oven):
    table = oven.assign(
        tray=pd.Categorical(oven.tray, ["stone", "steel", "glass", "unused"]),
        fan=oven.idle > 0,
        loaves=pd.array(oven.index % 7, "Int64"),
        baker=pd.array(np.where(oven.index % 2, "Ann", "ann "), "string"),
    )

    def picky(frame):
        assert frame.dtypes.equals(table.drop(columns="crust").dtypes)
        assert set(frame.baker) <= {"Ann", "ann "}
        return frame.heat + frame.loaves + frame.fan

    assert (
        explore(table, picky).predict(table).prediction.tolist()
        == picky(table.drop(columns="crust")).tolist()
    )


def test_a_list_is_an_ensemble_and_is_described_as_it_is(oven):
    members = [
        lambda frame, shift=shift: frame.heat - 10 * frame.steam + shift for shift in (0, 1, 5)
    ]
    session = explore(oven, members, along=["steam"])
    (finding,) = session.summary()["targets"][0]["findings"]
    assert finding["end"] - finding["start"] == pytest.approx(
        -10 * (finding["to"] - finding["from"])
    )
    assert finding["spread"] == pytest.approx(5)


def test_a_model_that_takes_no_missing_cell_gets_them_filled(oven):
    model = linear_model.LinearRegression().fit(oven[NUMBERS].to_numpy(), oven.crust)
    gappy = oven.assign(steam=oven.steam.mask(oven.index < 5))
    session = explore(gappy, model, inputs=NUMBERS)
    assert session.predict(gappy).prediction[5:].to_numpy() == pytest.approx(
        model.predict(oven[NUMBERS][5:].to_numpy())
    )
    assert any("in that order" in note for note in session.notes)
    with pytest.raises(TransectError, match="takes 3 unnamed columns"):
        explore(oven, model)


def test_test_rows_give_a_lone_model_an_error_and_intervals(oven):
    train, test = oven[:120], oven[120:]
    model = encoded(linear_model.LinearRegression()).fit(train.drop(columns="crust"), train.crust)
    session = explore(train, model, holdout=test)
    (target,) = session.summary()["targets"]
    assert target["held_out"]["rmse"] == pytest.approx(
        np.sqrt(np.mean((model.predict(test) - test.crust) ** 2))
    )
    answer = session.predict(test)
    assert test.crust.between(answer.low, answer.high).mean() == pytest.approx(0.9, abs=0.02)
    assert all(finding["checked"] for finding in target["findings"])


def test_refitted_copies_reveal_the_error_of_a_model_that_memorised(oven):
    model = neighbors.KNeighborsRegressor(1).fit(oven[NUMBERS], oven.crust)
    (target,) = explore(oven, model, refit=5).summary()["targets"]
    assert target["members"] == 5
    assert target["held_out"]["rmse"] > 5


def test_a_model_that_is_not_stored_is_checked_when_it_is_attached(command, oven, monkeypatch):
    Path("recipes.py").write_text(
        "def crust(f):\n    return f.heat / 2\ndef other(f):\n    return f.heat\n"
    )
    monkeypatch.setattr(sys, "path", sys.path.copy())
    oven.to_csv("t.csv", index=False)
    with pytest.warns(UserWarning, match="but not the model"):
        made = command(
            "explore", "t.csv", "--model", "recipes:crust", "--no-view", "--along", "heat"
        )
    assert "No held-out error" in made.out
    assert "Attach it with --model" in command("predict", "t.h5", "t.csv").err
    assert (
        "does not give the predictions"
        in command("predict", "t.h5", "t.csv", "--model", "recipes:other").err
    )
    assert command("replay", "t.h5", "--check", "--model", "recipes:crust").status == 0


class Tripwire:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled_without_trust(oven, tmp_path):
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(Tripwire(tmp_path / "ran")))
    with pytest.raises(TransectError, match="--trust"):
        explore(oven, tmp_path / "m.pkl")
    assert not (tmp_path / "ran").exists()
    model = linear_model.Ridge().fit(oven[NUMBERS], oven.crust)
    joblib.dump(model, tmp_path / "m.joblib")
    answer = explore(oven, tmp_path / "m.joblib", trust=True).predict(oven)
    assert answer.prediction.to_numpy() == pytest.approx(model.predict(oven[NUMBERS]))


def test_a_pickle_that_needs_an_absent_library_names_it(oven, tmp_path):
    (tmp_path / "m.pkl").write_bytes(b"cbakery_models\nOven\n.")
    with pytest.raises(TransectError, match="bakery_models"):
        explore(oven, tmp_path / "m.pkl", trust=True)


def test_a_skops_forest_needs_no_trust_but_a_function_inside_does(oven, tmp_path):
    model = ensemble.RandomForestRegressor(3).fit(oven[NUMBERS], oven.crust)
    skops.io.dump(model, tmp_path / "m.skops")
    answer = explore(oven, tmp_path / "m.skops").predict(oven)
    assert answer.prediction.to_numpy() == pytest.approx(model.predict(oven[NUMBERS]))
    skops.io.dump(preprocessing.FunctionTransformer(warnings.warn), tmp_path / "m.skops")
    with pytest.raises(TransectError, match=r"warn.*--trust"):
        explore(oven, tmp_path / "m.skops")


@pytest.mark.parametrize(
    ("field", "value"), [("left_child", 10**6), ("right_child", 0), ("feature", 3)]
)
def test_a_stored_tree_with_a_bad_index_is_refused(oven, field, value):
    model = ensemble.RandomForestRegressor(2).fit(oven[NUMBERS], oven.crust)
    state = model.estimators_[1].tree_.__getstate__()
    state["nodes"][field][0] = value
    archive = np.frombuffer(skops.io.dumps(model), np.uint8)
    with pytest.raises(TransectError, match="trees"):
        restore_model(Stored(arrays={"0": archive}, json_data={"formats": ["skops"]}))


def failing(frame):
    return 1 / 0


def gives_nan(frame):
    return np.where(frame.heat > 200, np.nan, 1)


def too_short(frame):
    return frame.heat[:1]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (failing, "failing raised ZeroDivisionError"),
        (gives_nan, "gives_nan returned NaN"),
        (too_short, r"too_short returned an array of shape \(1,\)"),
        (linear_model.Ridge(), "Ridge is not fitted"),
        (linear_model.Ridge, "is a class"),
        (linear_model.Ridge().fit(pd.DataFrame({"yeast": [1, 2]}), [1, 2]), "yeast"),
        (linear_model.Ridge().fit(pd.DataFrame({"crust": [1, 2]}), [1, 2]), "reads as an input"),
        ("no_such_module:f", "no_such_module"),
        ("gone.onnx", "no model file"),
    ],
)
def test_a_faulty_model_is_named(oven, model, message):
    with pytest.raises(TransectError, match=message):
        explore(oven.drop(columns="tray"), model)


def test_a_slow_model_gets_a_smaller_search_and_a_note(oven, monkeypatch):
    def slow(frame):
        time.sleep(len(frame) * 1e-5)
        return frame.heat

    monkeypatch.setattr(pacing, "PATIENCE", 0.001)
    session = transect.explore(oven, model=slow, along="heat")
    assert session.searched().region_options["effort"] == 0.01
    assert any("regions.effort=0.01" in note for note in session.notes)


def test_a_bound_predict_proba_keeps_its_owners_order_of_classes(graded):
    table = graded.assign(crust=pd.Categorical(graded.crust.astype(str) + "x", ["9x", "2x", "5x"]))[
        [*NUMBERS, "crust"]
    ]
    model = linear_model.LogisticRegression(max_iter=999).fit(table[NUMBERS], table.crust)
    said = explore(table, model.predict_proba).predict(table).prediction
    assert said.tolist() == model.predict(table[NUMBERS]).tolist()


def test_a_model_of_another_scale_gets_a_note(oven):
    def noted(y):
        session = explore(oven, linear_model.Ridge().fit(oven[NUMBERS], y))
        return any("far from crust" in note for note in session.notes)

    assert noted(np.log(oven.crust))
    assert not noted(oven.crust)


def test_a_level_that_only_the_model_knows_reaches_it(oven):
    model = encoded(linear_model.Ridge()).fit(oven.drop(columns="crust"), oven.crust)
    seen, steel = oven[oven.tray != "steel"], oven[oven.tray == "steel"]
    rows = oven.assign(tray=oven.tray.replace("glass", "GLASS"))
    answer = explore(seen, model).predict(rows)
    assert answer.prediction.to_numpy() == pytest.approx(model.predict(rows))
    assert not answer.on_data[steel.index].any()
    scores = explore(seen, model, holdout=steel).summary()["targets"][0]["held_out"]
    assert scores["mae"] == pytest.approx(np.abs(model.predict(steel) - steel.crust).mean())


def test_a_level_that_the_model_refuses_is_off_the_data(oven):
    model = encoded(linear_model.Ridge()).set_params(
        columntransformer__onehotencoder__handle_unknown="error"
    )
    session = explore(oven, model.fit(oven.drop(columns="crust"), oven.crust))
    assert session.predict(oven[:2].assign(tray=["clay", "steel"])).on_data.tolist() == [
        False,
        True,
    ]


def test_a_bare_xgboost_booster_works_and_saving_says_that_it_is_left_out(oven, tmp_path):
    rows = xgboost.DMatrix(oven[NUMBERS], oven.crust)
    booster = xgboost.train({"nthread": 1}, rows, 3)
    session = explore(oven, booster)
    assert session.predict(oven).prediction.to_numpy() == pytest.approx(booster.predict(rows))
    with pytest.warns(UserWarning, match="but not the model"):
        session.save(tmp_path / "s.h5")
