"""New rows under old columns, frames for a user's model, and CSV that is safe to open."""

import csv
import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from transect import TransectError
from transect.table import delimited
from transect.table.columns import Column
from transect.table.matching import read_like, stream_like, to_frame
from transect.table.reading import Reading, read_table
from transect.table.roles import read_study
from transect.table.writing import write_csv, write_table


@pytest.fixture
def columns(plots):
    return read_table(plots[["site", "mass"]]).columns


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK", 100_000)
    monkeypatch.setattr(delimited, "CHUNK_PER_COLUMN", 1)
    monkeypatch.setattr(delimited, "HEAD", 2000)


def test_each_row_in_is_a_row_out(columns, write, as_lists):
    text = (
        "MASS,extra,Site\n1.5,x, brno \n,,\n\n2.5,1/2/24,Praha\nheavy,,Plzeň\ninf,,Brno\nNA,,NA\n"
    )
    table = read_like(write(text), columns)
    assert as_lists(table) == {
        "site": ["Brno", None, None, "Plzeň", "Brno", None],
        "mass": [1.5, None, 2.5, None, None, None],
    }
    assert table.unseen.tolist() == [False, False, True, True, True, False]
    assert "'Praha' (row 5)" in " ".join(table.notes)


@pytest.mark.parametrize("rows", [0, 1, 2])
def test_a_handful_of_rows_will_do(rows, columns, write):
    frame = pd.DataFrame({"site": ["Praha", None], "mass": [7, None]})[:rows]
    for source in (frame, write(frame.to_csv(index=False))):
        assert read_like(source, columns).unseen.tolist() == [True, False][:rows]


def test_empty_rows_at_the_end_are_rows_too(columns, write):
    table = read_like(write("site,mass\nBrno,1.5\n,\n,\n,\n\n"), columns)
    assert table.lines.tolist() == [2, 3, 4, 5]


def test_one_column_is_not_split(write, columns):
    assert read_like(write("mass\n1,5\n2,25\n"), columns[1:]).values.tolist() == [[1.5], [2.25]]
    table = read_like(write("site\n" + "Žďár nad Sázavou\n" * 5), columns[:1])
    assert table.values.tolist() == [[2]] * 5


def test_a_missing_column_is_named(columns, write):
    with pytest.raises(TransectError, match=r"no column 'mass'.*Did you mean 'mas'"):
        read_like(write("site,mas\nBrno,1\n"), columns)


@pytest.mark.parametrize(("old", "new"), [(["t", "T"], ["T"]), (["price $"], ["price €"])])
def test_a_similar_name_is_no_stand_in(old, new):
    columns = [Column.describe(name, np.arange(3.0)) for name in old]
    with pytest.raises(TransectError, match="which the model needs"):
        read_like(dict.fromkeys(new, 1.5), columns)


def test_an_array_and_its_frame_have_the_same_columns():
    values = np.random.default_rng(0).normal(size=(20, 3))
    columns = read_study(values, target=0).table.columns[:2]
    for source in (values, values[:, 1:], pd.DataFrame(values)):
        np.testing.assert_array_equal(read_like(source, columns).values, values[:, 1:])


def test_rows_with_no_names_go_by_position_only_when_meant(columns, write):
    path = write("Brno,1.5\nBrno,2.5\n")
    with pytest.raises(TransectError, match="--header 0"):
        read_like(path, columns)
    assert read_like(path, columns, Reading(header=0)).values.tolist() == [[0, 1.5], [0, 2.5]]
    assert read_like(np.array([["Brno", 4]], object), columns).values.tolist() == [[0, 4]]


def test_new_rows_are_read_as_the_old_ones_were(plots, write, as_lists):
    plots["ripe"] = ["yes", "no"] * 15
    plots.loc[:1, "site"] = ["Cheb", "Aš"]
    old = pd.concat([plots, *[plots[2:]] * 3]).to_csv(
        index=False, sep=";", decimal=",", date_format="%d/%m/%Y"
    )
    columns = read_table(write(old), Reading(missing=["-999"])).columns
    new = "site;day;teplota °C;plants;mass;ripe\nCheb;03/04/2024;1,234;-999;1.234;TRUE\n"
    table = read_like(write(new), columns)
    assert [*as_lists(table).values()] == [
        ["(other)"],
        ["2024-04-03"],
        [1.234],
        [None],
        [1234],
        ["yes"],
    ]
    assert not table.unseen.any()


def test_another_unit_is_never_taken_for_the_old_one(write):
    columns = read_table({"mass": [f"{i}.5 kg" for i in range(20)]}).columns
    assert read_like({"mass": ["3 kg", "3 lb", "3"]}, columns).unseen.tolist() == [0, 1, 0]
    with pytest.raises(TransectError, match="is in lb here"):
        read_like(write("mass\nlb\n3\n4\n"), columns)


def test_dates_cannot_change_their_order_halfway(plots, write, small_blocks):
    columns = read_table(write(plots.to_csv(index=False, date_format="%d/%m/%Y"))).columns[1:2]
    path = write("day\n" + "03/04/2024\n" * 12_000 + "03/25/2024\n" * 10)
    with pytest.raises(TransectError, match="--dates mdy"):
        read_like(path, columns)


def test_a_long_file_streams_in_order_and_in_little_memory(columns, write, small_blocks):
    path = write(
        "site,mass,padding\n" + "".join(f"Brno,{i}.5,{'x' * 200}\n" for i in range(30_000))
    )
    tracemalloc.start()
    masses = np.concatenate([table.values[:, 1] for table in stream_like(path, columns)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(masses, np.arange(30_000) + 0.5)
    assert peak < path.stat().st_size * 0.6


def typed_frame():
    rng = np.random.default_rng(0)
    few = rng.integers(0, 3, 40)
    gaps = pd.Series(few).where(few > 0)
    return pd.DataFrame(
        {
            "category": pd.Categorical.from_codes(few, ["b", "a", "A", "unused"], ordered=True),
            "coded": pd.Categorical(few * 3),
            "bins": pd.cut(rng.normal(size=40), [-np.inf, 0, 0.5, np.inf]),
            "whole bins": pd.cut(few, [-1, 0, 5]),
            "bool": few > 0,
            "boolean": (gaps > 1).astype("boolean").where(few > 0),
            "nullable": gaps.astype("Int32"),
            "flag": (few > 0).astype("uint8"),
            "float flag": (few > 0).astype("float32"),
            "string": pd.array(np.array(["NA", " x", "X"])[few], "string"),
            "digits": pd.Series(few.astype(str), dtype=object),
            "gappy": pd.Series(np.array(["p", "q", np.nan], object)[few], dtype=object),
            "float32": rng.normal(size=40).astype("float32"),
            "when": pd.date_range("2024-03-30", periods=40, freq="7h", tz="Europe/Prague"),
            "naive": pd.date_range("2024-03-30", periods=40, freq="1500ms", unit="ns"),
            "month": pd.period_range("2024-01", periods=40, freq="M"),
            "wait": pd.to_timedelta(few, "min"),
            " padded ": few * 1.5,
            "constant": 7,
            "id": range(40),
            3: rng.normal(size=40),
            "y": rng.normal(size=40),
        }
    )


def test_a_model_gets_back_the_frame_that_it_was_fitted_on():
    frame = typed_frame()
    table = read_study(frame, target="y", inputs=list(frame.columns[:-1]), verbatim=True).table
    stored = [Column.model_validate(column.model_dump(mode="json")) for column in table.columns]
    pd.testing.assert_frame_equal(to_frame(stored, table.values), frame)
    again = read_like(frame, stored)
    np.testing.assert_array_equal(again.values, table.values)
    assert not again.unseen.any()


@pytest.mark.parametrize("labels", [[0, 1], pd.MultiIndex.from_tuples([("a", 1), ("b", 2)])])
def test_labels_need_not_be_text(labels):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=labels)
    table = read_study(frame, target=labels[1], verbatim=True).table
    pd.testing.assert_frame_equal(
        to_frame(table.columns, table.values), frame, check_column_type=False
    )


def test_a_file_gives_the_types_that_pandas_reads(plots, write):
    frame = plots.drop(columns="day").assign(ripe=[True, False] * 15, whole=2.0 * plots["plants"])
    path = write(frame.to_csv(index=False))
    table = read_study(path, verbatim=True).table
    pd.testing.assert_frame_equal(to_frame(table.columns, table.values), pd.read_csv(path))


def test_an_integer_is_never_fractional_nor_wrapped_round():
    column = read_table(pd.DataFrame({"n": np.array([3, 9, 4], "uint8")})).columns
    assert to_frame(column, np.array([[2.6]]))["n"].tolist() == [3]
    assert to_frame(column, np.array([[300.0]]))["n"].tolist() == [300]


def test_written_text_is_never_a_formula():
    file = io.BytesIO()
    block = {"=1+1": np.array(["@cmd", "-2", 'a,"b"\nc']), "温度": np.array([-1.5, np.nan, 1e-9])}
    write_csv(file, [block, {"=1+1": [], "温度": []}, {"=1+1": [None], "温度": [True]}])
    assert list(csv.reader(io.StringIO(file.getvalue().decode()))) == [
        ["'=1+1", "温度"],
        ["'@cmd", "-1.5"],
        ["-2", ""],
        ['a,"b"\nc', "1e-9"],
        ["", "True"],
    ]


def test_a_written_table_reads_back(plots, write, as_lists):
    plots.loc[3, ["site", "day", "mass"]] = None
    table, file = read_table(plots.assign(sign=["+", "-"] * 15)), io.BytesIO()
    write_table(file, table)
    assert as_lists(read_table(write(file.getvalue()))) == as_lists(table)
