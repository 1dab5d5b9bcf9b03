import json

import numpy as np
import pandas as pd
import pytest

from transect import TransectError
from transect.cli import run
from transect.plugin import Runner, installed
from transect.selection import auto_inputs, select
from transect.selection.rows import hold_out, thinned
from transect.table.reading import read_table
from transect.table.roles import read_study

NAME = "<b>flow m3/h"


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 100, (450, 4)), columns=["a", "b", "c", "d"])
    table[NAME] = np.where(table.a < 40, 10, np.where(table.b < 60, 50, 80))
    table[NAME] += rng.normal(0, 3, 450)
    return table


def test_near_copies_fold_into_one_set_and_turned_sets_stay_as_repeats():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 1)) + rng.normal(0, 0.05, (200, 30))).add_prefix("x")
    table[["a", "b"]] = rng.normal(size=(200, 2))
    table["sum"] = table.a + table.b
    selection = select(table)
    total, bands = selection.distinct
    assert (total.output, total.inputs) == ("sum", ("a", "b"))
    assert len(bands.inputs) == 1 and len(bands.alike) == 29
    assert {(s.output, s.repeats) for s in selection.sets[2:]} == {("a", 0), ("b", 0)}


def test_rules_are_scored_on_rows_in_the_users_units(table):
    (only,) = select(table, NAME, rules=True).summary()["sets"]
    rules = sorted(only["rules"], key=lambda rule: rule["then"])
    assert [rule["then"] for rule in rules] == pytest.approx([10, 50, 80], abs=1)
    assert [rule["coverage"] for rule in rules] == pytest.approx([0.4, 0.36, 0.24], abs=0.08)
    assert min(rule["accuracy"] for rule in rules) > 0.95
    assert sum(rule["rows"] for rule in rules) == pytest.approx(150, abs=10)
    assert rules[0]["conditions"][0]["high"] == pytest.approx(40, abs=1)
    assert rules[0]["text"].startswith("IF a is low (up to ")


def test_a_rule_that_is_often_wrong_says_so(table):
    flipped = np.random.default_rng(1).random(450) < 0.2
    table["class"] = np.where((table.c > 50) ^ flipped, "yes", "no")
    rules = select(table, "class", rules=True, threshold=0.3).sets[0].rules
    assert [rule.accuracy for rule in rules] == pytest.approx([0.8, 0.8], abs=0.09)


def test_explore_reads_an_exported_table_as_it_is(table, tmp_path):
    table.loc[0, NAME] = table.loc[1, "a"] = np.nan
    (path,) = select(table, NAME).export(tmp_path / "sets")
    assert path == tmp_path / "sets" / "01-b_flow_m3_h.csv"
    study = read_study(path)
    assert (study.inputs, study.targets) == (("a", "b"), (NAME,))
    np.testing.assert_array_equal(study.table.values, table.loc[1:, ["a", "b", NAME]])


def test_exporting_replaces_a_different_file_only_when_forced(table, tmp_path):
    selection = select(table, NAME)
    (path,) = selection.export(tmp_path)
    assert selection.export(tmp_path) == [path]
    path.write_text("mine")
    with pytest.raises(TransectError, match="--force"):
        selection.export(tmp_path)
    assert path.read_text() == "mine"
    selection.export(tmp_path, force=True)
    assert path.read_text().startswith("a,b,")


def test_the_command_prints_sets_rules_and_json_and_writes_a_page(table, tmp_path, capsys):
    path, page = tmp_path / "t.csv", tmp_path / "t.html"
    table.to_csv(path, index=False)
    assert run(["select", str(path), "--outputs", NAME, "--rules", "-o", str(page)]) == 0
    printed = capsys.readouterr().out
    assert "strong     a, b\n" in printed and printed.count(f"THEN {NAME} is about") == 3
    html = page.read_text(encoding="utf-8")
    assert NAME not in html and "&lt;b&gt;flow m3/h" in html
    assert html.count('<path d="M0 ') == 3  # two inputs, and the threshold

    assert run(["select", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == select(path).summary()
    assert run(["select", str(path), "--exclude", NAME, "-o", str(page)]) == 0
    assert capsys.readouterr().out.startswith("No set")
    assert "No set" in page.read_text(encoding="utf-8")


def test_automatic_inputs_include_one_along_which_the_response_dips():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(-1, 1, (400, 40))).add_prefix("x")
    table["y"] = table.x3 + 2 * table.x20**2 + rng.normal(0, 0.2, 400)
    read = read_table(table)
    assert auto_inputs(read, "y", 0, Runner(1), installed()) == ["x3", "x20"]
    with pytest.raises(TransectError, match="No set of columns predicts 'x7'"):
        auto_inputs(read, "x7", 0, Runner(1), installed())


def test_an_order_column_reveals_a_shuffled_series():
    rng = np.random.default_rng(0)
    walks = pd.DataFrame(rng.normal(size=(200, 12)).cumsum(axis=0)).add_prefix("w")
    table = walks.assign(hour=range(200)).sample(frac=1, random_state=0)
    assert select(table, exclude="hour").sets
    assert not select(table, order="hour").sets


def test_rows_of_one_subject_are_no_evidence_for_each_other():
    rng = np.random.default_rng(0)
    subject = rng.permutation(np.arange(600) // 30)
    values = rng.normal(size=(20, 60))[subject] + rng.normal(0, 0.01, (600, 60))
    table = pd.DataFrame(values).add_prefix("x").assign(subject=subject)
    assert select(table, exclude="subject").sets
    assert not select(table, group="subject", threshold=0.3).sets
    table["y"] = table.x0 + rng.normal(0, 0.1, 600)
    assert select(table, "y", group="subject").sets[0].inputs == ("x0",)


@pytest.mark.parametrize("rows", [20, 61, 500])
def test_about_a_third_is_held_out_and_groups_stay_together(rows):
    rng = np.random.default_rng(rows)
    held = hold_out(np.tile(np.arange(rows), 2), rng)
    assert held.mean() == pytest.approx(1 / 3, abs=0.04)
    np.testing.assert_array_equal(held[:rows], held[rows:])


def test_a_long_table_is_thinned_evenly_and_in_order():
    rng = np.random.default_rng(0)
    np.testing.assert_array_equal(thinned(1_000_000, 20, rng) // 50, np.arange(20_000))
    np.testing.assert_array_equal(thinned(450, 5000, rng), np.arange(450))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"outputs": "aa"}, "Did you mean 'a'"),
        ({"outputs": ["a", "b", "c", "d", NAME]}, "No column is left"),
        ({"threshold": 75}, "from 0 to 1"),
        ({"method": "genetc"}, "Did you mean 'genetic'"),
        ({"options": {"genetic": {"size": 0}}}, "genetic.size"),
    ],
)
def test_bad_input_is_named(table, keywords, message):
    with pytest.raises(TransectError, match=message):
        select(table, **keywords)


def test_too_few_rows_are_refused(table):
    with pytest.raises(TransectError, match="at least 20"):
        select(table[:15])


def test_a_near_miss_is_named_beside_the_sets_that_pass():
    selection = select("example:concrete")
    assert selection.sets
    assert any(note.startswith("strength falls short") for note in selection.notes)


@pytest.mark.parametrize("bad", [{"threshold": "x"}, {"seed": "x"}, {"options": {"genetic": 3}}])
def test_keywords_of_the_wrong_type_are_explained(table, bad):
    with pytest.raises(TransectError, match=r"'x'|by component"):
        select(table, **bad)
