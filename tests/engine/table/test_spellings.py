"""Numbers and dates are read as they were meant, or not at all."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transect.table import arrays, dates, delimited, numbers
from transect.table.reading import AmbiguousError, Reading, read_table

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def read_numbers(*cells, given=None):
    return numbers.read_numbers(arrays.texts(cells), given=given, likely=None)


def read_dates(*cells, given=None):
    return dates.read_dates(arrays.texts(cells), given=given, likely=None)


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("1,234.5", 1234.5, ""),
        ("1.234,5", 1234.5, ""),
        ("1\u00a0234,5", 1234.5, ""),
        ("1'234.5", 1234.5, ""),
        ("12,34,567", 1234567, ""),
        ("1.234.567", 1234567, ""),
        ("0,125", 0.125, ""),
        ("1,5E-3", 0.0015, ""),
        ("1.5D+02", 150, ""),
        ("−3.5", -3.5, ""),
        ("(3.5)", -3.5, ""),
        ("3.5-", -3.5, ""),
        ("１２.５", 12.5, ""),
        ("12.5 %", 12.5, "%"),
        ("-$1,200.50", -1200.5, "$"),
        ("$45,000", 45000, "$"),
        ("($12)", -12, "$"),
        ("1 200,50 €", 1200.5, "€"),
        ("21.5°C", 21.5, "°C"),
        ("3 m/s", 3, "m/s"),
        ("1:30 PM", 13.5, "hours"),
    ],
)
def test_a_number_in_any_spelling(text, value, unit):
    parsed = read_numbers(text)
    assert (parsed.values[0], parsed.unit, parsed.doubt) == (value, unit, None)


@pytest.mark.parametrize(
    "text", ["about 3", "<0.5", "1-2", "1.2.3", "1,23,4", "3rd", "0x10", "12k"]
)
def test_what_is_no_number_is_stray(text):
    parsed = read_numbers("1.5", "2.5", text, "n/a", "", "#DIV/0!")
    assert parsed.stray.tolist() == [False, False, True, False, False, False]
    assert np.isnan(parsed.values[2:]).all()


@quick
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    st.integers(0, 4),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("", ","), ("", ".")]),
)
def test_grouped_numbers_are_right_or_doubted(wholes, places, marks):
    values = [whole / 10**places for whole in wholes]
    style = str.maketrans({",": marks[0], ".": marks[1]})
    cells = [f"{value:,.{places}f}".translate(style) for value in values]
    assert read_numbers(*cells, given=marks[1]).values.tolist() == values
    guessed = numbers.read_numbers(arrays.texts(cells), given=None, likely="?")
    assert guessed.doubt is not None or guessed.values.tolist() == values


def table_of(write, cells, other="a", separator=",", **options):
    rows = [f'"{cell}"{separator}{other}\n' for cell in cells * 6]
    return read_table(write(f"x{separator}y\n" + "".join(rows)), Reading(**options))


def test_a_thousand_or_a_fraction_takes_evidence_or_an_option(write):
    with pytest.raises(AmbiguousError, match=r"'1,234' \(row 3\).*--decimal") as raised:
        table_of(write, ["17", "1,234"])
    assert (raised.value.option, raised.value.choices) == ("decimal", (".", ","))
    with pytest.raises(AmbiguousError, match="--decimal"):
        table_of(write, ["17", "1.234"], separator=";")
    assert table_of(write, ["17", "1,234"], decimal=",").values[1, 0] == 1.234
    assert table_of(write, ["17", "1,234"], other="0.5").values[1, 0] == 1234
    assert table_of(write, ["17", "1.234"], other="0,5", separator=";").values[1, 0] == 1234
    assert table_of(write, ["1,7", "1,234"]).values[1, 0] == 1.234


def test_a_stray_word_far_down_a_long_file_is_named(write, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK", 1000)
    monkeypatch.setattr(delimited, "CHUNK_PER_COLUMN", 1)
    monkeypatch.setattr(delimited, "HEAD", 1000)
    values = np.random.default_rng(0).uniform(1, 900, 2000).round(3)
    cells = [f"{value:.3f}".replace(".", ",") for value in values]
    cells[1500], values[1500] = "broken", np.nan
    table = read_table(write("x;y\n" + "".join(f"{cell};0,5\n" for cell in cells)))
    np.testing.assert_array_equal(table.values[:, 0], values)
    assert "'broken' (row 1502)" in " ".join(table.notes)


@quick
@given(
    st.lists(st.datetimes(datetime(1950, 1, 1), datetime(2049, 1, 1)), min_size=1, max_size=6),
    st.sampled_from(
        [
            ("%Y-%m-%dT%H:%M:%S", "ymd"),
            ("%Y/%m/%d %H:%M:%S", "ymd"),
            ("%y-%m-%d %H:%M:%S", "ymd"),
            ("%d.%m.%Y %H:%M:%S", "dmy"),
            ("%d/%m/%y %H:%M:%S", "dmy"),
            ("%m/%d/%Y %I:%M:%S %p", "mdy"),
            ("%d-%b-%y %H:%M:%S", "dmy"),
            ("%A, %B %d, %Y %H:%M:%S", "mdy"),
        ]
    ),
)
def test_dates_are_right_or_doubted(moments, form):
    cells = [moment.strftime(form[0]) for moment in moments]
    seconds = [moment.replace(microsecond=0, tzinfo=UTC).timestamp() for moment in moments]
    assert read_dates(*cells, given=form[1]).values.tolist() == seconds
    guessed = read_dates(*cells)
    assert guessed.doubt is not None or guessed.values.tolist() == seconds


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("08.03.2024", "2024-03-08"),
        ("8. 3. 2024", "2024-03-08"),
        ("March 8th, 2024", "2024-03-08"),
        ("2024-03", "2024-03-01"),
        ("Mar 2024", "2024-03-01"),
        ("2024年3月8日", "2024-03-08"),
        ("2024-03-08T10:00:00+05:30", "2024-03-08 04:30"),
        ("2024/03/08 10:00:00,25 -0100", "2024-03-08 11:00:00.25"),
        ("13/03/2024 12:05 am", "2024-03-13 00:05"),
    ],
)
def test_a_date_in_any_spelling(text, moment):
    assert dates.looks_like_date(text)
    parsed = read_dates(text)
    assert (parsed.values[0], parsed.doubt) == (pd.Timestamp(moment).timestamp(), None)


def test_a_day_that_does_not_exist_is_stray():
    assert read_dates("2023-02-28", "2023-02-29", "NA").stray.tolist() == [False, True, False]


def test_day_or_month_first_takes_evidence_or_an_option(write):
    def first(*cells, **options):
        table = table_of(write, list(cells), **options)
        return table.columns[0].plain(table.values[0, 0])

    with pytest.raises(AmbiguousError, match=r"'03/04/2024' \(row 2\).*--dates dmy"):
        first("03/04/2024", "05/06/2024")
    assert first("03/04/2024", "05/06/2024", dates="mdy") == "2024-03-04"
    assert first("03/04/2024", "25/06/2024") == "2024-04-03"
    assert first("03/04/2024", "05/06/2024", other="06/25/2024") == "2024-03-04"


def test_a_file_that_mixes_both_orders_is_not_read_in_either(write):
    with pytest.raises(AmbiguousError, match="--dates"):
        table_of(write, ["03/04/2024", "25/06/2024", "06/25/2024", "26/06/2024"])


@pytest.mark.parametrize("number", [45359, 20240308, 1709856000, 1709856000000, 1709856000e9])
def test_numbers_that_are_said_to_be_times(number):
    table = read_table({"t": [number, number * 1.00000001 + 1]}, Reading(kind={"t": "time"}))
    assert table.columns[0].plain(table.values[0, 0]) == "2024-03-08"
