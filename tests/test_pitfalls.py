"""Kinds of table that trip up inspection tools, each taken through the whole job."""

import csv
import html
import io
import json

import numpy as np
import pandas as pd
import pytest

import transect
from transect import TransectError

QUICK = {"members": 4}
ROWS = 200


@pytest.fixture(scope="module")
def plane():
    """y = 3 a - 2 b + noise, with a and b in [0, 1]."""
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.uniform(size=(ROWS, 2)).round(3), columns=["a", "b"])
    return frame.assign(y=(3 * frame.a - 2 * frame.b + rng.normal(0, 0.05, ROWS)).round(3))


@pytest.fixture(scope="module")
def clean(plane):
    return transect.explore(plane, **QUICK)


def result(session):
    return json.loads(json.dumps(session.summary(), allow_nan=False))["targets"][0]


def shapes(session):
    return {(finding["input"], finding["shape"]) for finding in result(session)["findings"]}


def notes(session):
    return " ".join(session.summary()["notes"])


def words_in(figure):
    return [text.get_text() for text in figure.findobj(lambda artist: hasattr(artist, "get_text"))]


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1000, 1.7e9), (1e3, 1e12), (1e12, 0)])
def test_extreme_scales_give_the_findings_of_ordinary_ones(scale, offset, plane, clean):
    scaled = plane.assign(a=plane.a * scale + offset, y=plane.y * scale + offset)
    session = transect.explore(scaled, kind={"a": "number", "y": "number"}, **QUICK)
    assert shapes(session) == shapes(clean) == {("a", "rises"), ("b", "falls")}
    assert result(session)["held_out"]["r2"] > 0.99
    finding = next(each for each in result(session)["findings"] if each["input"] == "a")
    slope = (finding["end"] - finding["start"]) / (finding["to"] - finding["from"])
    assert slope == pytest.approx(3, rel=0.1)
    column = session.table.column("a")
    for end in ("from", "to"):
        shown = column.format(finding[end])
        assert shown in finding["text"]
        assert abs(float(shown) - finding[end]) < scale / 100
    ticks = words_in(session.figure("slice", x="a", y="b"))
    assert len(set(ticks)) > 12


def test_dates_are_an_axis_in_dates(plane):
    start = pd.Timestamp("2024-01-01")
    dated = plane.assign(a=(start + pd.to_timedelta(plane.a * 360, "D")).dt.strftime("%d.%m.%Y"))
    session = transect.explore(dated, **QUICK)
    finding = next(each for each in result(session)["findings"] if each["input"] == "a")
    assert finding["shape"] == "rises"
    assert pd.Timestamp(finding["from"]).year == 2024
    assert "2024-" in finding["text"]
    assert any("2024" in text for text in words_in(session.figure("slice", x="a", y="b")))
    midsummer = session.predict(pd.DataFrame({"a": ["2024-06-29"], "b": [0.5]}))
    assert midsummer["prediction"][0] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("inputs", [None, "a,b,twin,rare"])
def test_degenerate_columns_are_harmless_or_named(inputs, plane):
    extra = {
        "fixed": 4.5,
        "twin": plane.a,
        "rare": [0.0] * (ROWS - 2) + [3.5, 8],
        "ID": range(ROWS),
    }
    session = transect.explore(plane.assign(**extra), "y", inputs=inputs, **QUICK)
    if inputs is None:
        assert [each["name"] for each in session.summary()["inputs"]] == ["a", "b", "rare"]
        assert all(f"Left out '{name}': it " in notes(session) for name in ("fixed", "twin", "ID"))
    assert ("b", "falls") in shapes(session)
    assert "rare" not in dict(shapes(session))
    assert np.isfinite(session.slice("a", "rare", resolution=8).mean).all()
    assert result(session)["held_out"]["r2"] > 0.99


def test_missing_and_infinite_cells_are_counted(plane, tmp_path):
    holed = plane.astype(object).assign(nothing="")
    holed.loc[:3, "a"] = ["", "NA", "?", "inf"]
    holed.loc[10:14, "y"] = ""
    holed.to_csv(tmp_path / "holed.csv", index=False)
    session = transect.explore(tmp_path / "holed.csv", "y", **QUICK)
    assert session.summary()["rows"] == ROWS - 5
    for part in ("4 in 'a'", "5 rows with no target", "'inf' (row 5)", "'nothing': it is empty"):
        assert part in notes(session)
    assert shapes(session) == {("a", "rises"), ("b", "falls")}
    assert np.isfinite(session.predict(tmp_path / "holed.csv")["prediction"]).sum() == ROWS


@pytest.mark.parametrize("column", ["a", "y"])
def test_one_mistyped_value_ruins_neither_axes_nor_model(column, plane):
    typo = plane.copy()
    typo.loc[50, column] = 5230
    session = transect.explore(typo, **QUICK)
    assert "'5230' (row 50)" in notes(session)
    assert session.summary()["rows"] == ROWS
    assert shapes(session) == {("a", "rises"), ("b", "falls")}
    answers = session.predict(plane)
    assert np.sqrt(np.mean((answers["prediction"] - plane.y) ** 2)) < 0.15
    assert np.median(answers["high"] - answers["low"]) < 0.6
    for panel in session.frame(session.state("profiles")).panels:
        assert max(panel.x.span, panel.y.span) < 10


@pytest.mark.parametrize("labels", [("low", "mid", "top"), (False, True), (2, 5, 9)])
def test_classes_keep_their_labels(labels, plane):
    classes = np.array(labels)[(plane.a * len(labels)).astype(int).clip(0, len(labels) - 1)]
    session = transect.explore(plane.assign(y=classes), **QUICK)
    answers = session.predict(plane)
    assert result(session)["task"] == "classification"
    assert [name for name in answers if name.startswith("p_")] == [f"p_{each}" for each in labels]
    assert np.mean(answers["prediction"] == classes) > 0.95


def test_fifteen_classes_keep_their_colours_in_every_view(plane):
    names = np.array([f"class {letter}" for letter in "abcdefghijklmno"])
    classes = names[(plane.a * 14).astype(int).clip(0, 13)]
    classes[0] = names[14]
    noise = np.random.default_rng(0).normal(size=ROWS)
    session = transect.explore(plane.assign(c=noise, y=classes), "y", members=2)
    states = [
        session.state("profiles"),
        session.state("matrix"),
        session.state("slice", x="a", y="b"),
        session.state("slice", x="b", y="c", at={"a": 0.1}),
    ]
    legends = [
        {key.label: key.colour for key in session.frame(state).keys if key.label in names}
        for state in states
    ]
    assert len(set(legends[0].values())) == 15
    assert all(legend == legends[0] for legend in legends)


def test_a_slice_is_neither_swapped_nor_flipped():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(size=(ROWS, 3)), columns=list("xyz"))
    session = transect.explore(frame.assign(f=frame.x - 10 * frame.y + frame.z), **QUICK)
    cut = session.slice("x", "y", at={"z": 0.25}, resolution=12)
    np.testing.assert_allclose(cut.mean, cut.x - 10 * cut.y[:, None] + 0.25, atol=0.25)
    state = session.state("slice", x="x", y="y")
    drawn = session.frame(state)
    assert (drawn.panels[0].x.input, drawn.panels[0].y.input) == ("x", "y")
    assert [state.at[name] for name in "xyz"] in frame.to_numpy().tolist()
    held = f"z {session.table.column('z').format(state.at['z'])}"
    shown = " ".join(words_in(session.figure("slice", x="x", y="y"))).replace(" = ", " ")
    assert held in shown


def test_names_stay_as_typed_and_never_run(plane, command, tmp_path):
    names = ["flow m3/h", "a.b", "$x_1$", "<b>", "=1+1", "Давление", "温度", "温度"]
    values = np.random.default_rng(0).uniform(size=(ROWS, len(names)))
    frame = pd.DataFrame(values, columns=names)
    frame["@class"] = np.where(values[:, 2] + values[:, 3] > 1, "=cmd()", "<i>no</i>")
    frame.to_csv(tmp_path / "names.csv", index=False)
    assert command("explore", "names.csv", "--json", "--members", 2, "-o", "s.h5").status == 0
    session = transect.load(tmp_path / "s.h5")
    assert [each["name"] for each in session.summary()["inputs"]] == [*names[:-1], "温度 (2)"]
    figure = session.figure("slice", x="$x_1$", y="<b>")
    label = next(t for t in figure.findobj(lambda a: hasattr(a, "get_text")) if "$" in t.get_text())
    assert not label.get_parse_math() or "\\$" in label.get_text()
    assert command("report", "s.h5", "-o", "r.html").status == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<i>no" not in page
    assert all(html.escape(name) in page for name in names)
    rows = list(csv.reader(io.StringIO(command("predict", "s.h5", "names.csv").out)))
    assert {row[0] for row in rows[1:]} == {"'=cmd()", "<i>no</i>"}


def test_only_the_seed_decides_the_result(plane, clean):
    np.random.seed(99)  # noqa: NPY002 (the global state is what must not matter)
    for jobs in (1, 2):
        assert transect.explore(plane, jobs=jobs, **QUICK).summary() == clean.summary()
    assert transect.explore(plane, seed=1, **QUICK).summary() != clean.summary()


@pytest.mark.parametrize("strategy", ["niching", "crowding", "simple"])
def test_a_search_at_its_limits_ends_soundly(strategy, plane):
    def search(model, frame=plane, **options):
        return transect.explore(frame, "y", model=model, strategy=strategy, options=options)

    def line(frame):
        return 3 * frame["a"].to_numpy()

    assert shapes(search([line, line], plane[["a", "y"]])) == {("a", "rises")}
    smallest = {"niches": 1} if strategy == "niching" else {"population": 2}
    assert shapes(search([line, line], **{strategy: smallest})) == {("a", "rises")}
    assert shapes(search([lambda frame: np.ones(len(frame))] * 2)) == set()
    with pytest.raises(TransectError, match=r"NaN|finite"):
        search([lambda frame: np.full(len(frame), np.nan)] * 2)


def test_an_export_gives_the_result_of_the_clean_file(oven, command, tmp_path):
    oven.to_csv(tmp_path / "clean.csv", index=False)
    export = oven.assign(tray=oven.tray + " ").to_csv(index=False, sep=";", decimal=",")
    text = f"Backofen März\n\n{export}Summe;;;;1\n".replace("\n", "\r\n")
    (tmp_path / "export.csv").write_bytes(text.encode("cp1252"))
    answers = []
    for name in ("clean", "export"):
        found = command("explore", f"{name}.csv", "--json", "--members", 2, "--target", "CRUST")
        predicted = command("predict", f"{name}.h5", f"{name}.csv")
        answers.append((json.loads(found.out)["targets"], predicted.out))
    assert answers[0] == answers[1]


def test_predict_answers_each_row_and_says_which_are_off_the_data(oven_file, command, tmp_path):
    rows = [
        "steel,200,0.5,0",
        "clay,200,0.5,0",
        "STONE,9000,0.5,0",
        "stone,hot,0.5,0",
        "glass,180,0.5,0",
    ]
    (tmp_path / "new.csv").write_text("\n".join(["tray,heat,steam,idle", *rows]))
    outcome = command("predict", oven_file, "new.csv")
    answers = pd.read_csv(io.StringIO(outcome.out))
    assert answers["on_data"].tolist() == [True, False, False, False, True]
    assert answers["prediction"][[0, 4]].tolist() == pytest.approx([105, 80], abs=2)
    assert "'clay' (row 3)" in outcome.err
