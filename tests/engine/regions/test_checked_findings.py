"""Fitted models, whose findings held-out rows must back."""

import re

import numpy as np
import pandas as pd
import pytest

import transect
from transect.regions.checks import confirms, witnesses
from transect.regions.line import Line
from transect.regions.options import RegionOptions
from transect.regions.region import Region
from transect.regions.space import Space
from transect.regions.trial import Trial


def normal(seed, rows=300, names="abc"):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: rng.normal(size=rows) for name in names}), rng.normal(size=rows)


def wandering(seed, rows, names):
    frame, noise = normal(seed, rows, names)
    return frame.assign(y=noise).ewm(alpha=0.01).mean().iloc[rows // 2 :] * 14


def result(frame, **keywords):
    session = transect.explore(frame, jobs=1, **keywords)
    return session.summary()["targets"][0], session.searched()


@pytest.fixture(scope="module")
def baked(oven):
    return transect.explore(oven, jobs=1)


def test_each_real_input_has_one_finding_of_the_true_size(baked):
    (target,) = baked.summary()["targets"]
    found = {each["input"]: each for each in target["findings"]}
    assert len(target["findings"]) == 3
    assert target["no_effect"] == ["idle"]
    for name, rate, shape in (("heat", 0.5, "rises"), ("steam", -20, "falls")):
        each = found[name]
        assert (each["shape"], each["checked"]) == (shape, True)
        true = rate * (each["to"] - each["from"])
        assert each["end"] - each["start"] == pytest.approx(true, rel=0.05)
    tray = found["tray"]
    assert tray["shape"] == "differs"
    assert "steel" in (tray["from"], tray["to"])
    assert abs(tray["end"] - tray["start"]) == pytest.approx(15, abs=1)
    assert not any("idle" in each["text"] for each in found.values())
    assert baked.searched().remarks == ("No reliable effect: idle.",)


def test_findings_are_what_the_model_predicts_and_lie_on_data(baked):
    fitted, findings = baked.fitted(), baked.searched().findings
    assert [each.fitness for each in findings] == sorted(
        (f.fitness for f in findings), reverse=True
    )
    for finding in findings:
        points = np.tile(finding.at, (2, 1))
        points[:, finding.input] = finding.low, finding.high
        said = fitted.predict(points)
        assert said["mean"][:, 0] == pytest.approx([finding.start, finding.end], rel=1e-5)
        assert said["on_data"].all()


def test_the_rankings_sum_to_one_and_follow_the_true_variances(baked):
    ranking = baked.summary()["targets"][0]["ranking"]
    assert [each["input"] for each in ranking] == ["heat", "tray", "steam", "idle"]
    assert ranking[0]["permutation"] == pytest.approx(208 / (208 + 50 + 33), abs=0.06)
    for kind in ("permutation", "fitness", "usage"):
        assert sum(each[kind] for each in ranking) == pytest.approx(1)


@pytest.mark.parametrize(
    ("claim", "backed"),
    [
        (lambda heat: 0.5 * heat, True),
        (lambda heat: -0.5 * heat, False),
        (lambda heat: 2 * heat, False),
        (lambda heat: 0.5 * heat - 1.2 * np.maximum(heat - 230, 0), False),
    ],
)
def test_held_out_rows_refute_a_wrong_direction_size_or_turn(baked, claim, backed):
    fitted = baked.fitted()
    line = Line(fitted, Space(fitted), 0, RegionOptions())
    curve = claim(line.xs)[:, None]
    region = Region(fitted.x[0], np.arange(100), curve[None], curve, 0, 1.0, unordered=False)
    trial = Trial(fitted, 1, np.random.default_rng(0))
    (rows,) = witnesses(trial, line, np.ones(4), [region], 360)
    assert confirms(rows, line, region) == backed


@pytest.mark.parametrize("seed", range(3))
def test_noise_has_no_finding(seed):
    frame, noise = normal(seed)
    assert result(frame.assign(y=noise))[0]["no_effect"] == ["a", "b", "c"]


@pytest.mark.parametrize("seed", range(3))
def test_series_that_only_wander_together_have_no_finding(seed):
    assert result(wandering(seed, 800, "abcd"))[0]["findings"] == []


def test_a_real_effect_in_a_wandering_series_is_found():
    frame = wandering(0, 1600, "ab")
    target, search = result(frame.assign(y=0.3 * frame.y - frame.a))
    assert {(each["input"], each["shape"]) for each in target["findings"]} == {("a", "falls")}
    assert search.remarks == ("Too little independent data to tell: b.",)


def test_an_idle_input_does_not_borrow_the_effect_of_one_that_it_follows():
    frame, noise = normal(1, 500)
    frame["b"] = 0.98 * frame.a + 0.2 * frame.b
    target, search = result(frame.assign(y=frame.a + frame.c + 0.2 * noise))
    assert target["no_effect"] == ["b"]
    assert search.remarks == ("No reliable effect beyond moving with a: b.",)


def test_inputs_that_cannot_be_told_apart_are_named_as_a_group():
    frame, noise = normal(2)
    frame["b"] = frame.a + 0.005 * frame.b
    target, search = result(frame.assign(y=frame.c - frame.a + 0.3 * noise))
    (remark,) = search.remarks
    assert target["no_effect"] == ["a", "b"]
    assert remark.startswith(("Only as a group: a and b.", "Only as a group: b and a."))
    assert "y falls as" in remark


def test_opposite_effects_name_the_input_that_makes_the_difference():
    frame, noise = normal(3, 500)
    _, search = result(frame.assign(y=frame.a * np.tanh(3 * frame.c) + frame.b + 0.1 * noise))
    along_a = [each for each in search.findings if each.input == 0 and each.main]
    assert {(each.shape, each.at[2] > 0) for each in along_a} == {("rises", True), ("falls", False)}
    assert all(each.depends_on == 2 and "depends on c" in each.text for each in along_a)
    assert [each.depends_on for each in search.findings if each.input == 1] == [None]


def test_a_class_finding_is_a_probability_that_changes_at_the_true_boundary():
    frame, _ = normal(4)
    target, _ = result(frame.assign(kind=np.where(frame.b > 0.5, "late", "early")))
    (finding,) = target["findings"]
    assert (finding["input"], finding["class"], finding["shape"]) == ("b", "late", "rises")
    assert finding["text"].startswith("The chance that kind is late rises from ")
    assert finding["start"] < 0.05 < 0.95 < finding["end"]
    low, high = finding["text"].split("mostly between ")[1].split(" (")[0].split(" and ")
    assert 0.2 < float(low) < 0.55 and 0.45 < float(high) < 0.8


def test_each_cluster_of_a_lone_input_has_its_own_finding():
    target, _ = result("example:clusters")
    spans = sorted((each["from"], each["to"]) for each in target["findings"])
    assert len(spans) == 3
    assert all(each["main"] for each in target["findings"])
    assert spans[0][1] < spans[1][0] < spans[1][1] < spans[2][0]


def test_a_class_finding_along_levels_reads_as_a_sentence():
    frame, noise = normal(5, names="a")
    frame["tray"] = np.where(noise > 0, "glass", "steel")
    target, _ = result(frame.assign(burnt=np.where(noise > 0, "no", "yes")))
    (finding,) = target["findings"]
    assert re.match(
        r"burnt is yes with a chance of <?\d% where tray is glass and ", finding["text"]
    )


def test_what_few_test_rows_cannot_confirm_is_told_apart_from_the_findings():
    frame, noise = normal(6, 360, "abcd")
    frame["b"] = frame.a + 0.02 * frame.b
    frame["d"] = frame.a + 0.7 * frame.d

    def model(rows):
        return rows.a + 2 * rows.b + 3 * rows.c

    frame["y"] = model(frame) + noise
    target, search = result(frame[:300], model=model, holdout=frame[300:])
    assert [(each["input"], each["checked"]) for each in target["findings"]] == [("c", True)]
    group, idle, *told = search.remarks
    assert group.startswith("Only as a group: b and a. ")
    assert idle == "No reliable effect: d."
    number = r"(-?[\d.]+)"
    for remark, (name, rate) in zip(told, [("b", 2), ("a", 1)], strict=True):
        assert remark.startswith("Unconfirmed, from the model alone")
        said = f"rises from {number} to {number} as {name} goes from {number} to {number}"
        start, end, low, high = map(float, re.search(said, remark).groups())
        assert end - start == pytest.approx(rate * (high - low), rel=0.15)
