"""Values in words, the span of an axis, and records that come from a file."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from transect import TransectError
from transect.table.columns import Column, Table

MARCH_8 = 1_709_856_000.0


def spanning(low, high, **fields):
    return Column.describe("x", np.linspace(low, high, 101), **fields)


@pytest.mark.parametrize(
    ("low", "high", "value", "text"),
    [
        (102, 540, 310.4, "310"),
        (0.003, 0.022, 0.018432, "0.0184"),
        (2.3, 82.6, 52.34, "52.3"),
        (2.3, 82.6, 52.0, "52"),
        (-5, 5, -1e-12, "0"),
        (0, 5e-9, 2.5e-9, "2.5e-9"),
        (-5e-9, 5e-9, 1e-20, "0"),
        (1e12, 9e12, 3.25e12, "3.25e12"),
        (-9e12, 9e12, 0, "0"),
        (1e12, 1e12 + 50, 1e12 + 12, "1000000000012"),
        (1.7e9, 1.7e9 + 600, 1.7e9 + 12, "1700000012"),
        (1, 101, 29.64, "29.6"),
        (50_000, 900_000, 123_456, "123456"),
    ],
)
def test_a_number_reads_naturally(low, high, value, text):
    assert spanning(low, high).format(value) == text


def test_small_values_of_a_skewed_column_keep_their_digits():
    column = Column.describe("dose", np.geomspace(0.001, 10_000, 200))
    assert [column.format(value) for value in (0.042, 3.21, 9000)] == ["0.042", "3.21", "9000"]


@pytest.mark.parametrize(
    ("span", "text"),
    [
        (3e7, "2024-03-08"),
        (3e5, "2024-03-08 01:02"),
        (600, "2024-03-08 01:02:03"),
        (5, "2024-03-08 01:02:03.25"),
    ],
)
def test_a_time_is_shown_as_finely_as_its_axis_needs(span, text):
    column = spanning(MARCH_8, MARCH_8 + span, time=True)
    assert column.format(MARCH_8 + 3723.25) == text
    assert column.parse(column.plain(MARCH_8 + 3723.25)) == MARCH_8 + 3723.25


def test_a_change_keeps_two_digits():
    assert spanning(2, 82).format_change(0.234) == "0.23"
    assert spanning(0, 1e8, time=True).format_change(3 * 86_400) == "3 days"


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.integers(-15, 15), st.floats(-1e6, 1e6), st.floats(0, 1))
def test_words_place_a_value_on_its_axis(power, offset, share):
    span = 10.0**power
    column = spanning(offset * span, (offset + 1) * span)
    value = (offset + share) * span
    assert abs(column.parse(column.format(value)) - value) <= span / 190
    assert column.parse(column.plain(value)) == value


@pytest.mark.parametrize("junk", ["wet", "nan", float("inf"), None, ""])
def test_junk_is_refused_with_an_example(junk):
    with pytest.raises(TransectError, match="Give a number such as 50"):
        spanning(0, 100).parse(junk)


def test_a_level_is_found_in_any_spelling():
    column = Column.describe("heated", np.array([0.0, 1.0]), ("no", "yes"))
    assert [column.parse(value) for value in (" YES", True, 0, "n")] == [1, 1, 0, 0]
    with pytest.raises(TransectError, match="Did you mean 'yes'"):
        column.parse("yess")


DRAWS = {
    "normal": lambda rng, rows: rng.normal(50, 10, rows),
    "exponential": lambda rng, rows: rng.exponential(1, rows),
    "lognormal": lambda rng, rows: rng.lognormal(0, 2, rows),
    "pareto": lambda rng, rows: rng.pareto(1.2, rows),
    "mostly zero": lambda rng, rows: rng.exponential(1, rows) * (np.arange(rows) % 30 == 0),
    "counts": lambda rng, rows: rng.poisson(1, rows).astype(float),
}


@pytest.mark.parametrize("draw", DRAWS)
def test_a_skewed_column_keeps_its_range(draw):
    rng = np.random.default_rng(0)
    columns = [DRAWS[draw](rng, rows) for rows in (40, 200, 3000) for _ in range(60)]
    cut = sum(Column.describe("x", values).high < values.max() for values in columns)
    assert cut <= 0.02 * len(columns)


@pytest.mark.parametrize("rows", [20, 200, 50_000])
@pytest.mark.parametrize("wild", [[5230.0], [-999.0], [5230.0, 1e9]])
def test_wild_values_do_not_stretch_the_axis(rows, wild):
    values = np.random.default_rng(0).uniform(30, 70, rows)
    column = Column.describe("x", np.append(values, wild))
    assert (column.low, column.high) == (values.min(), values.max())


def test_a_code_for_missing_is_off_the_axis_however_common():
    column = Column.describe("x", np.append(np.linspace(3, 30, 50), [-999] * 60))
    assert (column.low, column.high) == (3, 30)


@pytest.mark.parametrize(
    "damage",
    [
        {"high": 0.0},
        {"low": float("nan")},
        {"typical": 7.0},
        {"levels": ()},
        {"levels": ("a", "a", "b")},
        {"kind": "binary"},
        {"origin": {"values": (1,)}},
    ],
)
def test_a_damaged_column_is_refused(damage):
    with pytest.raises(ValidationError):
        Column.describe("x", np.arange(3.0), ("a", "b", "c")).replace(**damage)


@pytest.mark.parametrize(
    "damage",
    [
        {"values": np.zeros((3, 2))},
        {"values": np.zeros((3, 1), int)},
        {"values": np.full((3, 1), 3.0)},
        {"values": np.full((3, 1), 0.5)},
        {"values": np.full((3, 1), np.inf)},
        {"lines": np.arange(4)},
        {"unseen": np.zeros(2, bool)},
    ],
)
def test_a_damaged_table_is_refused(damage):
    column = Column.describe("x", np.arange(3.0), ("a", "b", "c"))
    table = Table(name="t", columns=(column,), values=np.zeros((3, 1)), lines=np.arange(3))
    with pytest.raises(ValidationError):
        table.replace(**damage)
