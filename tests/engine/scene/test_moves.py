import numpy as np
import pandas as pd
import pytest

import transect
from transect import TransectError
from transect.scene import moves, tours


def truth(rows):
    """A low hill at a = 0.2, a higher one at 0.75, and a rise with b that runs off the data."""
    hills = np.exp(-(((rows.a - 0.2) / 0.1) ** 2)) + 2 * np.exp(-(((rows.a - 0.75) / 0.05) ** 2))
    return hills + rows.b - (rows.n - 3.4) ** 2 / 10 + (rows.kind == "q")


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.random(900), "n": rng.integers(0, 7, 900)})
    rows["b"] = 1 - rows.a + 0.05 * rng.normal(size=900)
    rows["kind"] = rng.choice(["p", "q", "r"], 900)
    return rows.assign(y=truth(rows) + 0.01 * rng.normal(size=900))


@pytest.fixture(scope="module")
def session(rows):
    test = rows.head(50).copy()
    test.loc[[7, 20], "y"] += [3, -5]
    return transect.explore(rows, "y", model=[truth], holdout=test, along=["a"], jobs=1)


def best_on_a_grid(fitted, sign, a=None):
    sides = [
        np.linspace(0, 1, 81) if a is None else [a],
        range(7),
        np.linspace(-0.2, 1.2, 71),
        range(3),
    ]
    points = np.stack(np.meshgrid(*sides), -1).reshape(-1, 4).astype(float)
    points = points[
        (points[:, 2] >= fitted.inputs[2].low) & (points[:, 2] <= fitted.inputs[2].high)
    ]
    points = points[
        (points[:, 0] >= fitted.inputs[0].low) & (points[:, 0] <= fitted.inputs[0].high)
    ]
    return (sign * fitted.ensemble.predict(points[fitted.support.on_data(points)]).mean).max()


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("a", [None, 0.4])
def test_an_extreme_is_on_the_data_and_matches_a_brute_force_search(session, sign, a):
    fitted, start = session.fitted(), np.array([0.4, 1, 0.6, 0])
    at = moves.extreme(fitted, start, highest=sign > 0, locked=[0] if a else []).at
    answer = fitted.predict(at[None])
    assert answer["on_data"][0]
    assert sign * answer["mean"][0, 0] >= best_on_a_grid(fitted, sign, a) - 0.02
    assert at[1].is_integer()
    assert at[3].is_integer()
    assert a in (None, at[0])


def test_locks_with_no_data_near_are_refused(session):
    start = np.array([0.95, 3, 0.95, 0])
    with pytest.raises(TransectError, match="No data lies near the locked"):
        moves.extreme(session.fitted(), start, highest=True, locked=[0, 2])
    with pytest.raises(TransectError, match="Every input"):
        moves.extreme(session.fitted(), start, highest=True, locked=range(4))


def test_the_nearest_row_is_the_one_that_was_nudged(session):
    fitted = session.fitted()
    for row in (3, 500, 899):
        move = moves.nearest_row(fitted, fitted.x[row] + [1e-4, 0, -1e-4, 0])
        assert (move.at == fitted.x[row]).all()
        assert f"Row {fitted.lines[row]}," in move.text


def test_data_lies_along_an_input_where_its_partner_allows(session):
    near = moves.data_along(session.fitted(), np.array([0.5, 3, 0.25, 1]), [0, 3])
    assert np.flatnonzero(near[0]).mean() / len(near[0]) == pytest.approx(0.75, abs=0.05)
    assert 0.1 < near[0].mean() < 0.5
    assert len(near[3]) == 3


def test_the_tour_of_errors_begins_with_the_planted_ones(session, rows):
    stops = tours.to_largest_errors(session.fitted(), session.state("ranking"))
    assert [stop.state.at["a"] for stop in stops[:2]] == rows.a[[20, 7]].tolist()
    assert {stop.state.view for stop in stops} == {"profiles"}


def test_a_tour_along_a_category_visits_each_level(session):
    stops = tours.along_input(session.state("slice", x="a", y="b"), session.table.column("kind"))
    assert [(s.state.at["kind"], s.caption) for s in stops] == [
        (0, "kind: p"),
        (1, "kind: q"),
        (2, "kind: r"),
    ]


def test_the_tour_of_findings_keeps_the_users_view(session):
    findings, state = (
        session.searched().findings,
        session.state("slice", options={"spots": {"size": 4}}),
    )
    stops = tours.through_findings(session.scene(), state, findings)
    assert [tuple(stop.state.at.values()) for stop in stops] == [found.at for found in findings]
    assert (stops[0].state.view, stops[0].state.layers) == ("slice", state.layers)


def test_an_extreme_leaves_an_input_whose_slight_effect_the_members_dispute():
    rows = pd.DataFrame(np.random.default_rng(0).random((400, 3)), columns=["a", "b", "c"])
    members = [lambda t, s=s: t.a + 0.004 * t.b + s * t.c for s in (0.01, 0.005, -0.005)]
    rows["y"] = members[0](rows)
    fitted = transect.explore(rows, "y", model=members, along=["a"], jobs=1).fitted()
    move = moves.extreme(fitted, np.full(3, 0.5), highest=True)
    assert move.at[:2].min() > 0.9
    assert move.at[2] == 0.5
    assert move.text.endswith("there: c")


def test_inputs_that_stand_in_for_each_other_are_not_all_left_alone():
    rows = pd.DataFrame(np.random.default_rng(0).random((400, 2)), columns=["a", "b"])
    members = [
        lambda t, s=s: np.tanh(6 * (t.a + t.b)) + s * (t.a + t.b) for s in (0.01, 0.005, -0.005)
    ]
    rows["y"] = members[0](rows)
    fitted = transect.explore(rows, "y", model=members, along=["a"], jobs=1).fitted()
    move = moves.extreme(fitted, np.full(2, 0.05), highest=True)
    assert fitted.predict(move.at[None])["mean"][0, 0] > 0.99
