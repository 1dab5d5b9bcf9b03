from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transect.scene import Axis, round_ticks


def labels(most=5, **axis):
    return [tick.label for tick in round_ticks(Axis(**axis), most)]


def seconds(*moment):
    return datetime(*moment, tzinfo=UTC).timestamp()


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.floats(-1, 1), st.integers(-12, 13), st.floats(0, 11), st.integers(3, 10))
def test_a_label_reads_back_as_its_place_at_any_scale(start, power, narrowness, most):
    low, span = start * 10.0**power, 10.0 ** (power - narrowness)
    ticks = round_ticks(Axis(low=low, high=low + span), most)
    assert 1 <= len(ticks) <= most + 1
    for value, label in ticks:
        assert low - span * 1e-3 <= value <= low + span * 1.001
        read = float(label.replace("−", "-").replace(",", ""))
        assert read == pytest.approx(value, abs=span * 1e-3, rel=0)


def test_tiny_and_huge_values_take_powers_of_ten():
    assert labels(low=0, high=4e-9) == ["0", "1e−9", "2e−9", "3e−9", "4e−9"]
    assert labels(low=1e12, high=2e12, most=2) == ["1.0e12", "1.5e12", "2.0e12"]


def test_a_whole_axis_has_whole_ticks():
    assert labels(low=0.5, high=3.5, whole=True, most=10) == ["1", "2", "3"]


def test_levels_are_named_and_thinned():
    assert labels(low=-0.5, high=5.5, levels=tuple("abcdef"), most=3) == ["a", "c", "e"]


def test_dates_fall_on_calendar_boundaries():
    axis = Axis(low=seconds(2023, 11, 20), high=seconds(2024, 8, 1), time=True)
    months = [(2024, 1), (2024, 4), (2024, 7)]
    assert round_ticks(axis, 4) == [(seconds(y, m, 1), f"{y}-{m:02}") for y, m in months]


def test_a_time_of_day_gives_the_date_where_it_changes():
    span = {"low": seconds(2024, 3, 8, 22, 30), "high": seconds(2024, 3, 9, 1, 10)}
    assert labels(**span, time=True) == ["2024-03-08 23:00", "2024-03-09 00:00", "01:00"]
