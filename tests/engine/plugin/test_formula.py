import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transect.plugin import Column, formula
from transect.plugin.notation import spell

AWKWARD = '"""\nraise SystemExit # $x_1$ \\input{a} % 水'
VALUES = np.array([0.0, 1, 2])


def module(page, members):
    names = {}
    exec(page.write("python", members), names)
    return names


def combine(pairs):
    return st.one_of(
        st.builds(lambda a, b: (a[0] + b[0], a[1] + b[1]), pairs, pairs),
        st.builds(lambda a, b: (a[0] - b[0], a[1] - b[1]), pairs, pairs),
        st.builds(lambda a, b: (a[0] * b[0], a[1] * b[1]), pairs, pairs),
        st.builds(lambda a, b: (a[0] / (b[0] ** 2 + 1), a[1] / (b[1] ** 2 + 1)), pairs, pairs),
        st.builds(lambda a: (-a[0], -a[1]), pairs),
    )


@settings(derandomize=True, deadline=None)
@given(
    st.recursive(st.integers(-3, 3).map(lambda n: (formula.number(n), n)), combine, max_leaves=8)
)
def test_brackets_and_signs_keep_the_value(pair):
    term, value = pair
    assert eval(spell(term, "text")) == pytest.approx(value)


def test_names_and_levels_stay_text():
    column = Column.describe(AWKWARD, VALUES, ("a", AWKWARD, "c"))
    page = formula.Formula([column], column)
    members = [page.softmax("e", [formula.number(0), 9 * page.x[0], formula.number(1)])]
    assert module(page, members)["predict"]({AWKWARD: AWKWARD}) == AWKWARD
    text, latex = page.write("text", members), page.write("latex", members)
    assert "水" in text
    assert "\nraise" not in text + latex
    assert r"\$x\_1\$ \textbackslash{}\textbackslash{}input\{a\} \% 水" in latex


def test_probabilities_survive_large_scores():
    page = formula.Formula([Column.describe("x", VALUES)], Column.describe("y", VALUES, ("a", "b")))
    chances = module(page, [page.softmax("e", [page.x[0], page.x[0] + 1])])["probabilities"]
    assert chances({"x": 1e4})["a"] == pytest.approx(1 / (1 + math.e))


def test_a_very_long_sum_compiles_and_members_are_averaged():
    page = formula.Formula([Column.describe("x", VALUES)], Column.describe("y", VALUES))
    members = [[formula.total(page.x * 5000)], [formula.number(0)]]
    assert module(page, members)["predict"]({"x": 2}) == 5000


def test_a_time_may_be_given_as_a_date():
    column = Column.describe("when", VALUES).replace(time=True)
    page = formula.Formula([column], Column.describe("y", VALUES))
    assert module(page, [page.x])["predict"]({"when": "1970-01-02 00:01"}) == 86_460
