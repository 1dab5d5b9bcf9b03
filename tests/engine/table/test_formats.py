"""Every format and layout gives the table that was written."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from transect import TransectError
from transect.table import delimited, limits
from transect.table.reading import Reading, read_table, sheet_names


def csv(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def with_line(text, at, line):
    lines = text.splitlines()
    return "\n".join([*lines[:at], line, *lines[at:]]) + "\n"


def aligned(frame):
    cells = [list(frame.columns), *frame.astype(str).to_numpy().tolist()]
    return "".join("".join(cell.rjust(19) for cell in row) + "\n" for row in cells)


FORMS = {
    "clean": csv,
    "tabs": lambda f: csv(f, sep="\t"),
    "pipes": lambda f: csv(f, sep="|"),
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "aligned": aligned,
    "spaces and quotes": lambda f: csv(f, sep=" "),
    "all quoted": lambda f: csv(f, quoting=1),
    "spaces before quotes": lambda f: csv(f, quoting=1).replace('","', '", "'),
    "spaces round cells": lambda f: csv(f).replace(",", " , "),
    "crlf": lambda f: csv(f).replace("\n", "\r\n"),
    "cr": lambda f: csv(f).replace("\n", "\r"),
    "doubled line ends": lambda f: csv(f).replace("\n", "\r\r\n"),
    "no last line end": lambda f: csv(f).rstrip(),
    "utf-8 mark": lambda f: csv(f).encode("utf-8-sig"),
    "utf-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "utf-16 big-endian": lambda f: ("\ufeff" + csv(f)).encode("utf-16-be"),
    "windows-1250": lambda f: csv(f).encode("cp1250"),
    "title": lambda f: "Field trial, spring 2024\n\n" + csv(f),
    "padded title": lambda f: "Field trial,,,,\n,,,,\n" + csv(f),
    "logger details": lambda f: "Serial,10442\nOperator,KL\n\n" + csv(f),
    "comments": lambda f: "# exported today\n" + with_line(csv(f), 9, "# restarted"),
    "commented header": lambda f: "# " + csv(f),
    "group names": lambda f: "Where,When,Measured,,\n" + csv(f),
    "separator hint": lambda f: "sep=;\n" + csv(f, sep=";"),
    "starts at B3": lambda f: ",,,,,\n,,,,,\n" + "".join(f",{r}\n" for r in csv(f).splitlines()),
    "separator ends each line": lambda f: csv(f).replace("\n", ",\n"),
    "separator ends each row of data": lambda f: (
        csv(f).replace("\n", ",\n").replace(",\n", "\n", 1)
    ),
    "empty rows": lambda f: with_line(with_line(csv(f), 5, ""), 9, ",,,,") + ",,,,\n,,,,\n  \n",
    "units": lambda f: with_line(csv(f), 1, ",,°C,-,kg"),
    "units in words": lambda f: with_line(csv(f), 1, "name,date,Celsius,per plot,grams"),
    "rule": lambda f: with_line(csv(f, sep="|"), 1, "---|---|--:|--:|--:"),
    "index": lambda f: f.set_axis(range(2 * len(f), 0, -2)).to_csv(lineterminator="\n"),
    "header again": lambda f: with_line(csv(f), 12, csv(f).splitlines()[0]),
    "totals": lambda f: csv(f) + "Total,,90.5,600,451000.5\nMean,,3.1,20,15033.2\n",
    "totals with no label": lambda f: csv(f) + f",,,{f['plants'].sum()},{f['mass'].sum():.0f}\n",
    "one total with no label": lambda f: csv(f) + f",,,,{f['mass'].sum():.1f}\n",
    "totals with an unknown label": lambda f: (
        csv(f) + f"All sites,,3.1,{f['plants'].sum()},{f['mass'].sum():.1f}\n"
    ),
    "joined files with marks": lambda f: "\ufeff" + csv(f[:12]) + "\ufeff" + csv(f[12:]),
    "bzip2 in small blocks": lambda f: bz2.compress(csv(f).encode(), 1),
    "footnote": lambda f: csv(f) + "\nSource: field notes\n",
    "thousands": lambda f: csv(f.assign(mass=f["mass"].map("{:,.1f}".format))),
    "currency": lambda f: csv(f.assign(mass=f["mass"].map("${:,.2f}".format))),
    "month names": lambda f: csv(f, date_format="%b %d, %Y"),
    "month first": lambda f: csv(f, date_format="%m/%d/%Y"),
    "gzip": lambda f: gzip.compress(csv(f).encode()),
    "bzip2": lambda f: bz2.compress(csv(f).encode()),
    "xz": lambda f: lzma.compress(csv(f).encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_reads_as_the_clean_table(form, plots, expected, write, as_lists):
    assert as_lists(read_table(write(FORMS[form](plots)))) == expected


@pytest.mark.parametrize("form", FORMS)
def test_a_form_reads_the_same_in_many_blocks(form, plots, expected, write, as_lists, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK", 64)
    monkeypatch.setattr(delimited, "CHUNK_PER_COLUMN", 1)
    monkeypatch.setattr(delimited, "HEAD", 2000)
    table = read_table(write(FORMS[form](pd.concat([plots] * 3))))
    assert as_lists(table) == {name: values * 3 for name, values in expected.items()}


WRITERS = {
    "book.xlsx": lambda f, path: f.to_excel(path, index=False, startrow=2, startcol=1),
    "book.ods": lambda f, path: f.to_excel(path, index=False, startrow=2, startcol=1),
    "table.parquet": lambda f, path: f.set_axis(f.index[::-1].tolist()).to_parquet(path),
    "table.zip": lambda f, path: f.to_csv(path, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_content_tells_the_format(name, plots, expected, tmp_path, as_lists):
    WRITERS[name](plots, tmp_path / name)
    table = read_table((tmp_path / name).rename(tmp_path / "misnamed.csv"))
    assert as_lists(table) == expected
    assert table.name == "misnamed"


@pytest.mark.parametrize(
    "convert",
    [
        lambda f: f,
        lambda f: f.convert_dtypes(),
        lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
        lambda f: f.astype(object),
        lambda f: f.astype(str),
        lambda f: f.to_dict("list"),
        pl.from_pandas,
        lambda f: pl.from_pandas(f).with_columns(pl.col("site").cast(pl.Categorical)).lazy(),
        lambda f: io.StringIO(csv(f)),
    ],
)
def test_tables_in_memory(convert, plots, expected, as_lists):
    assert as_lists(read_table(convert(plots))) == expected


def test_an_array_gets_numbered_names():
    values = np.random.default_rng(0).normal(size=(20, 3))
    table = read_table(values)
    assert table.names == ["x0", "x1", "x2"]
    assert np.array_equal(table.values, values)


def test_standard_input_is_read_without_loading_pandas(plots):
    code = (
        "import sys; from transect.table.reading import read_table; "
        "print(read_table('-').values.shape, 'pandas' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], input=csv(plots).encode(), capture_output=True, check=True
    )
    assert done.stdout.split() == [b"(30,", b"5)", b"False"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(plots, write, tmp_path):
    text = "Title\n\n" + with_line(csv(plots), 3, "")
    assert read_table(write(text)).lines[:3].tolist() == [4, 5, 7]
    for name in ("book.xlsx", "book.ods"):
        WRITERS[name](plots, tmp_path / name)
        assert read_table(tmp_path / name).lines[0] == 4


def test_a_row_of_units_labels_the_axes(plots, write):
    table = read_table(write(FORMS["units"](plots)))
    assert [column.unit for column in table.columns] == ["", "", "°C", "", "kg"]
    assert table.column("mass").label == "mass (kg)"


def test_a_logger_header_of_four_rows(write):
    head = "TOA5,station,CR1000\nTIMESTAMP,Batt,AirT\nTS,Volts,Deg C\n,Min,Avg\n"
    rows = "".join(f'"2024-03-01 {hour:02}:00:00",12.{hour},{hour}.5\n' for hour in range(20))
    table = read_table(write(head + rows))
    assert table.names == ["TIMESTAMP", "Batt", "AirT"]
    assert table.values[:, 2].tolist() == [hour + 0.5 for hour in range(20)]


def test_a_file_with_no_header_keeps_its_first_row(plots, expected, write, as_lists):
    table = read_table(write(csv(plots, header=False)))
    assert list(as_lists(table).values()) == list(expected.values())
    assert table.names[0] == "column1"
    assert "--header 1" in table.notes[0]


@pytest.mark.parametrize("names", ["850,852,854,fat", "0,1,2,3", "2019,2020,2021,2022"])
def test_numbers_can_be_names(names, write):
    values = np.random.default_rng(1).normal(size=(20, 4)).round(3)
    table = read_table(write(names + "\n" + csv(pd.DataFrame(values), header=False)))
    assert table.names == names.split(",")
    assert np.array_equal(table.values, values)


def test_the_header_option_overrides_the_guess(write):
    path = write("7,3\n" + "".join(f"{i * i},{i % 4}.5\n" for i in range(12)))
    assert len(read_table(path).values) == 13
    assert read_table(path, Reading(header=1)).names == ["7", "3"]


def test_aligned_text_places_a_row_with_an_empty_cell(plots, expected, write, as_lists):
    blank = plots.astype(str)
    blank.loc[20, "plants"] = ""
    expected["plants"][20] = None
    assert as_lists(read_table(write(aligned(blank)))) == expected


def test_r_writes_no_name_over_its_row_names(write):
    rows = "".join(f'"{i + 1}" {i * i}.5 {i % 3}.25\n' for i in range(12))
    table = read_table(write('"a" "b"\n' + rows))
    assert table.names == ["a", "b"]
    assert table.values[3].tolist() == [9.5, 0.25]


def test_quotes_hold_line_breaks_and_inches_open_none(write, as_lists, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD", 16)
    rows = [f'{i}.5,"two\nlines"' if i % 2 else f'{i}.5,5" pipe' for i in range(301)]
    found = as_lists(read_table(write("\n".join(["x,part", *rows]))))
    assert found["part"] == ["two lines" if i % 2 else '5" pipe' for i in range(301)]


def test_sheets_are_chosen_by_name_or_number(plots, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["two seasons"]}).to_excel(book, sheet_name="Read me", index=False)
        plots.to_excel(book, sheet_name="Spring", index=False)
        plots[:20].to_excel(book, sheet_name="Autumn", index=False)
    assert sheet_names(path) == ["Read me", "Spring", "Autumn"]
    assert "Read sheet 'Spring', not 'Read me', 'Autumn'" in read_table(path).notes[0]
    for sheet in ("autumn", 3):
        assert len(read_table(path, Reading.given(sheet=sheet)).values) == 20
    with pytest.raises(TransectError, match="Did you mean 'Autumn'"):
        read_table(path, Reading(sheet="Autum"))


def test_typed_numbers_in_a_sheet_are_never_thousands(tmp_path):
    cells = [1.234, "2,5", "3,75", *(i + 0.125 for i in range(1, 12))]
    pd.DataFrame({"x": cells, "y": "1,5"}).to_excel(tmp_path / "book.xlsx", index=False)
    assert read_table(tmp_path / "book.xlsx").values[:4, 0].tolist() == [1.234, 2.5, 3.75, 1.125]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "0 rows"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n1,3\n2,2\n", "Row 4 has 3 cells"),
        ("a,b\n" + "1,5,2\n3,25,7\n" * 9, "Row 2 has 3 cells"),
        ("a,b\n" + "1,2\n" * 20 + "\nc,d\n" + "3,4\n" * 9, "second table.*row 23"),
        ('a,b\n1,"open\n' + "2,x\n" * 9, "never closed"),
        ("a,b\n1,2\n".encode("utf-16-le"), "--encoding"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1\x15\x04 cut short", "damaged"),
        (gzip.compress(b"a,b\n" + b"1,2\n" * 99, mtime=0)[:-12], "damaged"),
        (b"\x89HDF\r\n\x1a\n", "saved session"),
        ('[{"a": 1}]', "JSON"),
    ],
)
def test_a_broken_file_names_the_cause(content, message, write):
    with pytest.raises(TransectError, match=message):
        read_table(write(content))


def test_a_path_is_only_a_local_file(write, tmp_path):
    write("a,b\n1,2\n", "results.csv")
    with pytest.raises(TransectError, match=r"does not exist\. Did you mean 'results\.csv'"):
        read_table(tmp_path / "result.csv")
    with pytest.raises(TransectError, match="does not exist"):
        read_table("~$results.xlsx")
    with pytest.raises(TransectError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(TransectError, match="is an address"):
        read_table(tmp_path.joinpath("results.csv").as_uri())


def test_a_short_row_is_named(plots, write):
    table = read_table(write(with_line(csv(plots), 4, "Brno,2024-02-02,3.5")))
    assert "Too few cells in row 5" in " ".join(table.notes)
    assert np.isnan(table.values[3]).tolist() == [False, False, False, True, True]


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_TEXT_BYTES"])
def test_a_table_past_a_limit_is_refused(limit, plots, write, monkeypatch):
    monkeypatch.setattr(limits, limit, 4)
    for source in (plots, write(gzip.compress(csv(plots).encode()))):
        with pytest.raises(TransectError, match="limit"):
            read_table(source)


def test_a_workbook_is_refused_before_it_is_unpacked(plots, tmp_path, monkeypatch):
    path = tmp_path / "book.xlsx"
    plots.to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    book.active["XFD1000000"] = 1
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(TransectError, match="stray cells"):
        read_table(tmp_path / "stray.xlsx")
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", unpacked - 1)
    with pytest.raises(TransectError, match="unpacks"):
        read_table(path)


def test_a_zip_packed_by_an_unknown_method_names_the_remedy(plots, write):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("plots.csv", csv(plots))
        archive.infolist()[0].compress_type = 9  # Deflate64
    with pytest.raises(TransectError, match="Unpack the table first"):
        read_table(write(packed.getvalue()))


def test_a_row_of_totals_is_named(plots, write):
    table = read_table(write(csv(plots) + f",,,,{plots['mass'].sum()}\n"))
    assert "Skipped row 32: it adds up the rows above it." in table.notes


@pytest.mark.parametrize(
    "rows",
    [
        [(2**i, 3 * 2**i) for i in range(14)],
        [*((i % 5, i % 3) for i in range(20)), (40, 1)],
        [*((i % 5, i % 3) for i in range(20)), (90, 70)],
        [(i % 19 == 0, i in (7, 19)) for i in range(20)],
    ],
    ids=["doubling", "one sum by chance", "outliers", "rare events"],
)
def test_a_large_last_row_is_still_data(rows, write):
    table = read_table(write("dose,y\n" + "".join(f"{a:d},{b:d}\n" for a, b in rows)))
    assert len(table.lines) == len(rows)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("ending", "encoding"), [("\n", "cp1252"), ("\r", "utf-8")])
def test_a_long_file_may_stop_being_plain_late(ending, encoding, pack, write, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK", 50_000)
    sites = ["Bern", "Basel"] * 15_000 + ["Zürich"] * 9
    rows = [f"{site},{i}.5" for i, site in enumerate(sites)]
    text = "\n".join(["site,mass", *rows[:20_000], ending.join(rows[20_000:])])
    table = read_table(write(pack(text.encode(encoding))))
    assert [table.columns[0].plain(code) for code in table.values[:, 0]] == sites
    assert np.array_equal(table.values[:, 1], np.arange(len(sites)) + 0.5)


def test_a_column_named_as_nominal_keeps_its_common_levels_among_many_rare_ones(write):
    rows = "".join(f"k{i if i % 5 > 1 else i % 5},{i % 11}.5\n" for i in range(3000))
    table = read_table(write("part,y\n" + rows), Reading(kind="part=nominal"))
    assert table.column("part").levels == ("k0", "k1", "(other)")
