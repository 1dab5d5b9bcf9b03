"""Kinds, roles, and what is left out."""

import numpy as np
import pandas as pd
import pytest

from transect import TransectError
from transect.table import limits
from transect.table.reading import Reading
from transect.table.roles import read_study, read_survey

ROWS = 120


@pytest.fixture
def frame():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 3)), columns=["a", "b", "y"])


@pytest.fixture(params=["frame", "file"])
def study(request, write):
    """`read_study` of a DataFrame, once as it is and once through a CSV file."""

    def study(frame, reading=None, **roles):
        source = frame if request.param == "frame" else write(frame.to_csv(index=False))
        return read_study(source, Reading.given(**reading or {}), **roles)

    return study


def cycle(*values):
    return [values[i % len(values)] for i in range(ROWS)]


def notes(found):
    return " ".join(found.table.notes)


@pytest.mark.parametrize(
    ("cells", "kind", "levels"),
    [
        (cycle(0.5, 1, 2), "number", ()),
        (cycle(3, 1, 20), "integer", ()),
        (cycle(1, 0), "binary", ("0", "1")),
        (cycle(True, False), "binary", ("False", "True")),
        (cycle("yes", "no", "yes", "no", "Y", "FALSE", "1"), "binary", ("no", "yes")),
        (cycle("Oak", "Oak", " oak ", "OAK", "ash"), "binary", ("ash", "Oak")),
        (cycle("site 10", "site 2", "site 1"), "nominal", ("site 1", "site 2", "site 10")),
        (cycle("high", "none", "low"), "ordinal", ("none", "low", "high")),
        (cycle("EU", "NA", "AS"), "nominal", ("AS", "EU", "NA")),
        (cycle("K", "Na", "NA", "?", "Mg"), "nominal", ("K", "Mg", "Na")),
        (cycle("+", "-"), "binary", ("+", "-")),
        (cycle("007", "012", "100"), "nominal", ("007", "012", "100")),
        (cycle("1", "2", "3", "4+"), "nominal", ("1", "2", "3", "4+")),
        (cycle("50-", "55-", "60-"), "nominal", ("50-", "55-", "60-")),
        (cycle("1A", "2A", "1B"), "nominal", ("1A", "1B", "2A")),
    ],
)
def test_the_kind_of_an_input(cells, kind, levels, frame, study):
    column = study(frame.assign(a=cells)).table.column("a")
    assert (column.kind, column.levels) == (kind, levels)


@pytest.mark.parametrize(
    ("name", "cells", "classes"),
    [
        ("y", cycle(2, 5, 9), True),
        ("y", cycle(0, 1, 2), True),
        ("y", cycle(*range(15)), True),
        ("y", cycle(11, 40, 41, 73, 99), True),
        ("fault type", cycle(*range(1, 8)), True),
        ("y", cycle(1, 2, 3, 4, 5), False),
        ("y", cycle(10, 20, 30, 40), False),
        ("y", np.random.default_rng(0).poisson(2, ROWS), False),
        ("star rating", cycle(1, 2, 3), False),
        ("y", cycle(0.5, 1.5, 4.25), False),
    ],
)
def test_codes_are_classes_and_counts_are_numbers(name, cells, classes, frame, study):
    frame = frame.drop(columns="y").assign(**{name: cells})
    found = study(frame)
    assert bool(found.table.column(name).levels) == classes
    assert ("--kind" in notes(found)) == (np.asarray(cells).dtype.kind == "i")
    other = study(frame, {"kind": {name: "number" if classes else "nominal"}})
    assert bool(other.table.column(name).levels) != classes


def test_a_model_settles_its_task_and_classes(frame, study):
    frame["y"] = cycle(0, 1)
    assert study(frame, task="regression").table.column("y").kind == "number"
    target = study(frame, task="classification", classes=np.arange(3)).table.column("y")
    assert [target.plain(code) for code in range(len(target.levels))] == [0, 1, 2]


def test_the_user_orders_an_ordinal(frame, study):
    frame["a"] = cycle("warm", "cold", "<=hot")
    found = study(frame, {"kind": ["A=ordinal:Cold,mild,warm,<=hot"]})
    assert found.table.column("a").levels == ("cold", "warm", "<=hot")
    assert found.table.values[:3, 0].tolist() == [1, 0, 2]
    with pytest.raises(TransectError, match="leaves out '<=hot'"):
        study(frame, {"kind": {"a": ["cold", "warm"]}})


def test_useless_columns_are_left_out_with_the_reason(frame, study):
    rng = np.random.default_rng(1)
    useless = {
        "Unnamed: 0": (range(ROWS), "numbers the rows"),
        "PatientId": (rng.permutation(9000)[:ROWS], "ID"),
        "tag": ([f"T-{i}x" for i in range(ROWS)], "ID"),
        "Remarks": (cycle("ok", "late", "wet"), "free text"),
        "plant": ("north", "constant"),
        "spare": (np.nan, "empty"),
        "a again": (frame["a"], "copy of 'a'"),
        "leak": (frame["y"], "copy of 'y'"),
    }
    kept = {"Reynolds number": rng.permutation(9000)[:ROWS], "day": range(1, ROWS + 1)}
    found = study(frame.assign(**{n: c for n, (c, _) in useless.items()}, **kept), target="y")
    assert found.inputs == ("a", "b", *kept)
    for name, (_, reason) in useless.items():
        assert reason in found.table.left_out[name]
        assert f"'{name}'" in notes(found)


def test_a_counter_stays_when_named_or_alone(frame, study):
    frame["a"] = range(ROWS)
    assert study(frame).inputs == ("b",)
    assert study(frame, inputs="a,b").inputs == ("a", "b")
    assert study(frame[["a", "y"]]).inputs == ("a",)


def test_rare_levels_are_pooled_but_rare_classes_are_not(frame, study):
    cells = ["ant", "bee", *cycle("cat", "dog")[2:]]
    found = study(frame.assign(a=cells, y=cells[::-1]))
    assert found.table.column("a").levels == ("cat", "dog", "(other)")
    assert found.table.values[:3, 0].tolist() == [2, 2, 0]
    assert found.table.column("y").levels == ("ant", "bee", "cat", "dog")


def test_levels_past_the_limit_are_pooled(frame, study, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LEVELS", 3)
    assert study(frame.assign(a=cycle(*"pqrspq"))).table.column("a").levels == ("p", "q", "(other)")


def test_a_stray_word_is_named_and_many_stop_the_job(frame, study):
    frame["a"] = frame["a"].astype(object)
    frame.loc[0, "a"] = "broken"
    found = study(frame)
    assert found.table.column("a").kind == "number"
    assert f"'broken' (row {found.table.lines[0]})" in notes(found)
    frame.loc[:30, "a"] = "<0.01"
    with pytest.raises(TransectError, match=r"'<0\.01' \(row .*--kind a=number"):
        study(frame)
    for reading in ({"kind": "a=number"}, {"missing": "<0.01"}):
        assert np.isnan(study(frame, reading).table.values[:, 0]).sum() == 31
    assert study(frame, exclude="a").inputs == study(frame, inputs="b").inputs == ("b",)


def test_missing_and_infinite_cells_are_counted(frame, study):
    frame.loc[:2, "a"] = [np.nan, np.inf, -999]
    frame.loc[5:8, "y"] = np.nan
    found = study(frame, {"missing": -999})
    assert "3 in 'a'" in notes(found)
    assert "4 rows with no target" in notes(found)
    np.testing.assert_array_equal(found.table.values[3:, 1], frame["b"].drop(range(5, 9))[3:])


def test_a_mistyped_value_is_kept_but_off_the_axis(frame, study):
    ordinary = frame["a"].drop(7)
    frame.loc[7, "a"] = 5230.0
    found = study(frame)
    column = found.table.column("a")
    assert (column.low, column.high) == (ordinary.min(), ordinary.max())
    assert found.table.values[7, 0] == 5230
    assert f"(row {found.table.lines[7]})" in notes(found)
    assert np.isnan(study(frame, {"outliers": "missing"}).table.values[7, 0])


def test_the_last_usable_column_is_the_target(frame, study):
    found = study(frame.assign(checked="yes"))
    assert found.targets == ("y",)
    assert "The target is 'y'" in notes(found)
    assert study(frame, inputs="Y,a").targets == ("b",)


def test_names_match_in_any_case_and_may_hold_commas(frame, study):
    frame.columns = ["Flow, m3/h", "t", "T"]
    assert study(frame, inputs="flow, M3/H,t", target="T").inputs == ("Flow, m3/h", "t")
    assert study(frame, target="flow__m3_h").targets == ("Flow, m3/h",)
    frame.columns = ["a", "Temp", "TEMP"]
    with pytest.raises(TransectError, match="could be 'Temp' or 'TEMP'"):
        study(frame, target="temp")


def test_two_columns_with_one_name_both_stay(frame, study):
    found = study(frame.set_axis(["a", "a", "y"], axis=1))
    assert found.inputs == ("a", "a (2)")
    np.testing.assert_array_equal(found.table.values, frame)


def test_rows_are_sorted_and_grouped(frame, study):
    frame["day"] = cycle("2024-03-02", "2024-03-01")
    frame["clock"] = [f"{23 - i // 6}:{59 - i % 6}" for i in range(ROWS)]
    frame["animal"] = cycle("Rex", "Tom", "rex ", None)
    found = study(frame, target="y", inputs="a", order="day,clock", group="animal")
    ordered = frame.iloc[[*range(ROWS - 1, 0, -2), *range(ROWS - 2, -1, -2)]]
    assert found.order == "rows"
    np.testing.assert_array_equal(found.table.values, ordered[["a", "y"]])
    assert sorted(np.bincount(found.groups)) == [1] * 30 + [30, 60]
    assert len(set(found.groups[(ordered["animal"] == "Tom").to_numpy()])) == 1


def test_a_long_table_is_typed_on_threads_as_pandas_reads_it(write):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 9000, (60_000, 4)) / 8, columns=list("abcy"))
    frame = frame.mask(rng.random(frame.shape) < 0.01).assign(t=rng.permutation(60_000))
    found = read_study(write(frame.to_csv(index=False)), target="y", order="t")
    wanted = frame.dropna(subset="y").sort_values("t")
    np.testing.assert_array_equal(found.table.values, wanted[list("abcty")])
    np.testing.assert_array_equal(found.table.lines, wanted.index + 2)


def test_a_named_index_is_used_only_when_asked_for(frame):
    indexed = frame.set_index("a")
    assert read_study(indexed).inputs == ("b",)
    assert read_study(indexed, order="a").table.values[:, 0].tolist() == list(
        indexed.sort_index().b
    )


@pytest.mark.parametrize(
    ("change", "roles", "message"),
    [
        ({"yield": 1.5}, {"target": "yeild"}, "Did you mean 'yield'"),
        ({"y": 4.5}, {"target": "y"}, "'y' cannot be the target: it is constant"),
        ({"y": [1.5, 2.5, *[None] * (ROWS - 2)]}, {"target": "y"}, "Too few rows.*2 rows"),
        ({"y": [f"n{i}x" for i in range(ROWS)]}, {"target": "y"}, "looks like an ID"),
        ({"a": 1}, {"inputs": "a,b"}, "'a' cannot be an input: it is constant"),
        ({"a": 1, "b": 2}, {}, "No column is left to be an input: 'a' is constant"),
        ({}, {"target": "y", "inputs": "a,y"}, "both the target and an input"),
        ({}, {"target": "y", "exclude": "y"}, "both the target and excluded"),
        ({}, {"inputs": "a", "exclude": "a"}, "both an input and excluded"),
        ({"a": cycle("p", "q")}, {"order": "a"}, "holds categories"),
        ({"a": "p"}, {"group": "a"}, "one group"),
        ({}, {"reading": {"kind": "a=integer"}}, "not all whole"),
        ({}, {"reading": {"kind": "a=numbr"}}, "Did you mean 'number'"),
        ({}, {"reading": {"kind": "c=number"}}, "no column 'c'"),
        ({}, {"reading": {"decimal": ";"}}, "--decimal cannot be"),
        ({}, {"reading": {"encoding": "klingon"}}, "no encoding"),
        ({}, {"reading": {"shet": "1"}}, "Did you mean 'sheet'"),
    ],
)
def test_a_job_that_cannot_run_says_why(change, roles, message, frame, study):
    with pytest.raises(TransectError, match=message):
        study(frame.assign(**change), **roles)


def test_too_few_rows_or_too_many_classes(frame, study, monkeypatch):
    with pytest.raises(TransectError, match="Too few rows: the table has 3 rows"):
        study(frame[:3])
    monkeypatch.setattr(limits, "MAX_CLASSES", 3)
    with pytest.raises(TransectError, match="4 classes"):
        study(frame.assign(y=cycle(*"pqrs")))


def test_a_survey_keeps_every_row_and_skips_what_is_excluded(frame):
    frame = frame.assign(a=cycle("01/02/2024", "03/04/2024"), b=range(ROWS))
    assert read_survey(frame, exclude="a").table.names == ["y"]
    frame = frame.assign(subject=[f"s{i // 2}x" for i in range(ROWS)], rank=range(ROWS, 0, -1))
    found = read_survey(frame, exclude="a", outputs="B", order="rank", group="subject")
    assert (found.targets, found.inputs, found.order) == (("b",), ("y",), "rows")
    np.testing.assert_array_equal(found.table.values, frame[["b", "y"]][::-1])
    assert np.bincount(found.groups).tolist() == [2] * (ROWS // 2)
