import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from transect.selection import select


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def frame(values):
    return pd.DataFrame(values).add_prefix("c")


def found(table, outputs=None, **keywords):
    sets = select(table, outputs, jobs=1, **keywords).sets
    return {(each.output, " ".join(each.inputs)) for each in sets}


def planted(rng):
    table = frame(rng.normal(size=(450, 60)))
    table["c1"] = table.c0 + 0.05 * rng.normal(size=450)
    table["c3"] = table.c2 + 0.05 * rng.normal(size=450)
    table["twins"] = 20 * (table.c0 - table.c1)
    table["more"] = 8 * (table.c2 - table.c3) + table.c4 + table.c5
    table["three"] = table.c6 - table.c7 + table.c8
    table[["twins", "more", "three"]] += 0.4 * rng.normal(size=(450, 3))
    return table, {("twins", "c0 c1"), ("more", "c2 c3 c4 c5"), ("three", "c6 c7 c8")}


@pytest.mark.parametrize("missing", [0, 0.08])
def test_planted_sets_are_found_exactly_with_near_twins_and_gaps(rng, missing):
    table, truth = planted(rng)
    table = table.mask(rng.random(table.shape) < missing)
    assert found(table) >= truth
    assert found(table, "twins,more,three") == truth


def test_a_set_is_found_when_a_third_of_all_cells_are_missing(rng):
    table = frame(rng.normal(size=(600, 10)))
    table["y"] = table.c0 + table.c1 + rng.normal(0, 0.8, 600)
    assert ("y", "c0 c1") in found(table.mask(rng.random(table.shape) < 0.35))


def test_r_is_that_of_a_fit_to_the_complete_rows(rng):
    table, _ = planted(rng)
    table.loc[:30, "c6"] = np.nan
    (only,) = select(table, "three").sets
    x, y = table.loc[31:, ["c6", "c7", "c8"]], table.three[31:]
    assert only.r == pytest.approx(LinearRegression().fit(x, y).score(x, y) ** 0.5)
    assert only.r_held_out == pytest.approx(only.r, abs=0.02)


def test_the_jobs_do_not_change_the_answer(rng):
    table, _ = planted(rng)
    assert select(table, jobs=1).summary() == select(table, jobs=2).summary()


NOISE = {
    "normal": lambda rng: rng.normal(size=(100, 150)),
    "few rows": lambda rng: rng.normal(size=(20, 100)),
    "heavy tails": lambda rng: rng.standard_cauchy((100, 100)),
    "rare flags": lambda rng: rng.random((100, 200)) < 0.07,
    "categories": lambda rng: rng.choice(list("abcdef"), (100, 40)),
    "repeated rows": lambda rng: np.tile(rng.normal(size=(25, 100)), (6, 1)),
    "random walks": lambda rng: rng.normal(size=(300, 50)).cumsum(axis=0),
    "noisy walks": lambda rng: rng.normal(size=(300, 40)).cumsum(0) + rng.normal(0, 3, (300, 40)),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_gives_no_set_even_at_a_low_threshold(rng, kind):
    assert found(frame(NOISE[kind](rng)), threshold=0.3) == set()


def test_a_real_relation_among_random_walks_stays(rng):
    table = frame(rng.normal(size=(300, 20)).cumsum(axis=0))
    table["y"] = table.c0 / table.c0.std() - table.c1 / table.c1.std() + rng.normal(0, 0.1, 300)
    assert found(table, "y,c5") == {("y", "c0 c1")}
    assert "c5" in {output for output, _ in found(table, "y,c5", order="none", threshold=0.6)}


@pytest.mark.parametrize("by", ["y", "c0", "kind"])
def test_a_sorted_table_is_not_taken_for_a_drifting_series(rng, by):
    table = frame(rng.normal(size=(300, 8)))
    table["y"] = table.c0 + table.c1 + rng.normal(0, 0.7, 300)
    table["kind"] = np.where(table.y + rng.normal(size=300) > 0, "big", "small")
    assert ("y", "c0 c1") in found(table.sort_values(by, kind="stable"), "y,kind")


def test_a_wild_row_neither_makes_a_set_nor_hides_one(rng):
    table, truth = planted(rng)
    table.loc[[5, 200], ["c20", "c21", "c0", "three"]] = 1e6
    sets = found(table)
    assert sets >= truth
    assert not any("c20" in (output, *inputs.split()) for output, inputs in sets)


def test_every_kind_of_column_can_be_an_input_or_an_output(rng):
    table = frame(rng.normal(size=(400, 6)))
    kind, grade, flag = rng.integers(4, size=400), rng.integers(3, size=400), rng.random(400) < 0.5
    table["kind"] = np.array(["oak", "ash", "elm", "fir"])[kind]
    table["grade"] = pd.Categorical.from_codes(grade, ["poor", "fair", "good"], ordered=True)
    table["flag"] = flag
    table["y"] = np.array([0, 2, -1, 1])[kind] + grade + 2 * flag + rng.normal(0, 0.3, 400)
    table["band"] = np.array(["n", "e", "s", "w"])[np.digitize(table.c0, [-0.6, 0, 0.6])]
    assert found(table, "y,band") == {("y", "kind grade flag"), ("band", "c0")}


def test_a_date_is_an_input_but_no_output(rng):
    days = rng.permutation(200)
    table = pd.DataFrame({"wear": days + rng.normal(0, 25, 200)})
    table["day"] = pd.Timestamp("2024") + pd.to_timedelta(days, "D")
    assert found(table) == {("wear", "day")}


def test_a_column_that_predicts_alone_is_a_set_of_one_and_rivals_are_found_too(rng):
    table = frame(rng.normal(size=(300, 10)))
    table["y"] = table.c0 + table.c1
    table["gauge"] = table.y + rng.normal(0, 0.5, 300)
    assert found(table, "y") == {("y", "c0 c1"), ("y", "gauge")}
    assert found(table, "y", options={"genetic": {"size": 1}}) == {("y", "gauge")}


def test_a_set_under_the_threshold_is_named_in_a_note(rng):
    table = frame(rng.normal(size=(300, 5)))
    table["y"] = table.c3 + rng.normal(0, 1.5, 300)
    none, near = select(table, "y").notes
    assert none.startswith("No set")
    assert "y falls short" in near and "from c3." in near
    assert select(table, "y", threshold=0.4).sets[0].strength == "moderate"
