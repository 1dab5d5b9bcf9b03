import json

import numpy as np
import pandas as pd
import pytest

import transect
from transect.progress import Progress
from transect.session.timeline import between


@pytest.fixture(scope="module")
def session(oven_file):
    return transect.load(oven_file)


def test_the_summary_tells_the_planted_truth(session):
    summary = json.loads(json.dumps(session.summary(), allow_nan=False))
    (target,) = summary["targets"]
    assert (summary["rows"], target["task"], target["members"]) == (240, "regression", 10)
    assert 0.9 < target["held_out"]["rmse"] < 1.5
    assert [target["ranking"][i]["input"] for i in (0, -1)] == ["heat", "idle"]
    assert target["no_effect"] == ["idle"]
    shapes = {finding["input"]: finding["shape"] for finding in target["findings"]}
    assert shapes == {"heat": "rises", "steam": "falls", "tray": "differs"}
    for kind in ("permutation", "fitness", "usage"):
        assert sum(share[kind] for share in target["ranking"]) == pytest.approx(1)


def test_each_finding_can_be_repeated_through_predict(session):
    for finding in session.summary()["targets"][0]["findings"]:
        ends = [finding["at"] | {finding["input"]: finding[end]} for end in ("from", "to")]
        answer = session.predict(pd.DataFrame(ends))
        assert answer.prediction.tolist() == pytest.approx(
            [finding["start"], finding["end"]], abs=0.01
        )
        assert answer.on_data.all()


def test_a_slice_has_y_down_its_rows(session):
    cut = session.slice("heat", "steam", at={"tray": "steel"}, resolution=20)
    truth = 0.5 * cut.x[None] - 20 * cut.y[:, None] + 15
    assert np.abs(cut.mean - truth)[cut.on_data].max() < 2.5
    assert cut.members.shape == (10, 20, 20)


def test_predict_keeps_the_index_and_flags_what_is_off_the_data(session, oven):
    rows = (
        oven[:3]
        .set_axis(["p", "q", "r"])
        .assign(tray=["steel", "clay", "steel"], heat=[200, 200, 900])
    )
    answer = session.predict(rows[rows.columns[::-1]].assign(steam=0.5, idle=0.0))
    assert answer.columns.tolist() == ["prediction", "low", "high", "spread", "on_data"]
    assert answer.on_data.to_dict() == {"p": True, "q": False, "r": False}


def test_the_result_depends_on_the_seed_and_not_on_the_jobs(session, oven):
    assert transect.explore(oven, jobs=1).summary() == session.summary()
    assert transect.explore(oven, seed=1).summary()["targets"] != session.summary()["targets"]


def test_several_targets_must_be_named(oven):
    both = oven.assign(loss=np.where(oven.index < 30, np.nan, -oven.crust))
    session = transect.explore(both, ["crust", "loss"], members=3)
    with pytest.raises(transect.TransectError, match="crust, loss"):
        session.predict(oven)
    crust, loss = (session.predict(oven, target=name).prediction for name in ("crust", "LOSS"))
    assert np.abs(crust + loss).mean() < 1
    assert session.summary()["targets"][1]["held_out"]["rows"] == 210


def test_explore_records_each_main_finding(session):
    main = [each["text"] for each in session.summary()["targets"][0]["findings"] if each["main"]]
    assert [step.caption for step in session.timeline] == [*main, "The steel tray"]


def test_steps_can_be_captioned_moved_and_deleted(oven_copy):
    session = transect.load(oven_copy)
    first, second, *_ = (step.caption for step in session.timeline)
    assert not session.unsaved
    session.timeline.caption(-1, "Steel")
    session.timeline.move(-1, 1)
    session.timeline.delete(0)
    assert session.unsaved
    session.save()
    captions = [step.caption for step in transect.load(oven_copy).timeline]
    assert captions[:2] == ["Steel", second]
    assert first not in captions


def test_between_two_steps_numbers_slide_and_categories_jump(session):
    a = session.state(at={"heat": 160, "tray": "glass"})
    b = session.state(at={"heat": 240, "tray": "stone"})
    path = [between(a, b, t, session.inputs).at for t in np.linspace(0, 1, 9)]
    heats = [at["heat"] for at in path]
    assert heats == sorted(set(heats))
    assert (heats[0], heats[4], heats[8]) == (160, 200, 240)
    assert {at["tray"] for at in path} == {a.at["tray"], b.at["tray"]}


def test_a_stopped_search_keeps_what_it_has(oven_file):
    session, progress = transect.load(oven_file), Progress()
    session.search(
        progress=progress, jobs=1, on_update=lambda s: s.findings and progress.cancelled.set()
    )
    (target,) = session.summary()["targets"]
    assert not target["complete"]
    assert target["findings"][0]["input"] == "heat"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"members": 0}, "--members must be"),
        ({"model": "gane"}, "Did you mean 'game'"),
        ({"model": 3}, "int as a model"),
        ({"strategy": "nich"}, "Did you mean 'niching'"),
        ({"along": ["crust"]}, "no input 'crust'"),
        ({"options": {"game": {"layer": 1}}}, "Did you mean 'layers'"),
        ({"options": {"game": {"layers": -1}}}, "game.layers cannot be -1"),
        ({"options": {"game": 3}}, "by component"),
        ({"options": ["game.layers=3"]}, "by component"),
        ({"strategy": None}, "no strategy 'None'"),
        ({"options": {"crowding": {"population": 10}}}, "need --strategy crowding"),
        ({"refit": 3}, "your own model"),
        ({"jobs": 0}, "--jobs"),
        ({"seed": "x"}, "seed"),
    ],
)
def test_bad_keywords_are_explained(oven, keywords, message):
    with pytest.raises(transect.TransectError, match=message):
        transect.explore(oven, **keywords)


def test_bad_arguments_of_a_sessions_methods_are_explained(session):
    with pytest.raises(transect.TransectError, match="whole number"):
        session.search(seed="x")
    with pytest.raises(transect.TransectError, match="no use for the options of game"):
        session.search(options={"game": {"layers": 1}})
    with pytest.raises(transect.TransectError, match="no format 'pyhton'"):
        session.formula("pyhton")


def test_an_option_given_now_keeps_the_others_that_explore_was_given(oven):
    session = transect.explore(oven, model="gmdh", members=3, options={"profiles": {"panels": 2}})
    state = session.state(options={"profiles": {"caption": False}})
    assert state.options["profiles"] == {"panels": 2, "caption": False}


def test_a_date_is_predicted_as_a_date(oven, command):
    done = pd.Timestamp("2024-03-01") + pd.to_timedelta(oven.heat, unit="D").dt.round("s")
    table = oven[["heat"]].assign(done=done)
    session = transect.explore(table, "done", model="gmdh", members=3)
    session.save("dates.h5")
    table.to_csv("dates.csv", index=False)
    command("predict", "dates.h5", "dates.csv", "-o", "out.csv")
    ends = ["prediction", "low", "high"]
    for answer in session.predict(table), pd.read_csv("out.csv", parse_dates=ends):
        assert all((answer[end] - done).abs().max() < pd.Timedelta(hours=1) for end in ends)
    finding = session.summary()["targets"][0]["findings"][0]
    expected = pd.Timestamp("2024-03-01") + pd.Timedelta(days=finding["from"])
    assert abs(pd.Timestamp(finding["start"]) - expected) < pd.Timedelta(hours=1)


def test_a_target_labelled_zero_is_not_taken_for_none(oven):
    table = oven[["heat", "steam", "crust"]].assign(loss=-oven.crust).set_axis([3, 2, 1, 0], axis=1)
    session = transect.explore(table, [1, 0], model="gmdh", members=3)
    assert session.state(target=0).target == "0"
    session.search(target=0)
    assert [session.analysis(name).search_number for name in session.targets] == [0, 1]
