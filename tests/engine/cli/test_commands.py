import dataclasses
import io
import json
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import transect
from transect.cli.flags import ReadingFlags
from transect.table.reading import Reading


@pytest.fixture
def table(oven, tmp_path):
    oven.to_csv(tmp_path / "bread.csv", index=False)
    return "bread.csv"


def test_explore_prints_the_json_that_info_and_python_give(command, table, oven_file):
    made = command("explore", table, "--json")
    assert made.status == 0
    assert "bread.h5" in made.err
    assert json.loads(made.out) == json.loads(command("info", "bread.h5", "--json").out)
    assert json.loads(made.out)["targets"] == transect.load(oven_file).summary()["targets"]


def test_a_second_run_gets_a_numbered_file_and_replaces_nothing(command, table):
    Path("bread.h5").write_text("precious")
    done = command("explore", table, "--no-view", "--members", 3, "--set", "game.layers=1")
    assert "crust rises" in done.out
    assert transect.load("bread-2.h5").analysis().model.options["layers"] == 1
    refused = command("explore", table, "-o", "bread.h5")
    assert (refused.status, "--force" in refused.err) == (1, True)
    assert command("explore", table, "-o", table, "--force").status == 1
    assert Path("bread.h5").read_text() == "precious"


def test_with_no_display_explore_writes_the_report_and_view_points_to_it(
    program, no_display, tmp_path
):
    run = {"cwd": tmp_path, "env": no_display, "capture_output": True, "text": True}
    done = subprocess.run([program, "explore", "example:clusters"], **run)
    assert done.returncode == 0, done.stderr
    assert "no display" in done.stderr
    assert "What was found" in (tmp_path / "clusters.html").read_text()
    refused = subprocess.run([program, "view", "clusters.h5"], **run)
    assert refused.returncode == 1
    assert "transect report" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explore", "nothing.csv"], "nothing.csv"),
        (["explore", "bread.csv", "--target", "crsut"], "Did you mean 'crust'"),
        (["explore", "bread.csv", "--set", "layers"], "COMPONENT.OPTION=VALUE"),
        (["explore", "bread.csv", "--members", "many"], "--members"),
        (["explore", "bread.csv", "-o", "no/where.h5"], "folder does not exist"),
        (["explore", "bread.csv", "-o", "."], "not an ordinary file"),
        (["explore", "bread.csv", "-o", "x" * 300], "too long"),
        (["explore", "example:irsi"], "Did you mean 'iris'"),
        (["--no-plugins", "explore", "bread.csv"], "No plugins are loaded"),
        (["info", "bread.csv"], "not a Transect session"),
        (["render", "oven.h5", "-o", "a.jpg"], ".png"),
        (["render", "oven.h5", "-o", "a.png", "--at", "tray=clay"], "clay"),
        (["render", "oven.h5", "-o", "a.png", "--finding", "99"], "no finding 99"),
        (["replay", "oven.h5", "-o", "a.avi"], ".mp4"),
        (["report", "oven.h5", "-o", "oven.h5"], "being read"),
        (["predict", "oven.h5", "example:iris"], "heat"),
        (["predict", "oven.h5", "bread.csv", "--no-plugins"], "'game'"),
        (["plugins", "show", "gam"], "Did you mean 'game'"),
    ],
)
def test_bad_input_gets_a_message(command, table, oven_copy, arguments, message):
    outcome = command(*arguments)
    assert outcome.status in (1, 2)
    assert message in outcome.err
    assert not outcome.out


def test_no_page_or_table_takes_the_place_of_a_session(command, table, oven_file, oven_copy):
    before = oven_copy.read_bytes()
    for arguments in (["report", oven_file], ["predict", oven_file, table], ["select", table]):
        assert "is a session" in command(*arguments, "-o", oven_copy).err
    with pytest.raises(transect.TransectError, match="is a session"):
        transect.load(oven_copy).report(oven_copy)
    assert oven_copy.read_bytes() == before


def test_every_option_of_the_reader_has_a_flag():
    assert {field.name for field in dataclasses.fields(ReadingFlags)} == set(Reading.model_fields)


def test_predict_and_the_formula_give_the_sessions_predictions(command, table, oven, oven_file):
    expected = transect.load(oven_file).predict(oven)
    written = pd.read_csv(io.StringIO(command("predict", oven_file, table).out))
    pd.testing.assert_frame_equal(written, expected)
    assert command("formula", oven_file, "--format", "python", "-o", "crust.py").status == 0
    predict = runpy.run_path("crust.py")["predict"]
    by_formula = [predict(row) for row in oven[:20].to_dict("records")]
    assert np.abs(by_formula - expected.prediction[:20]).max() < 1e-3 * oven.crust.std()


def test_search_replaces_the_findings_and_keeps_the_timeline(command, oven_copy):
    steps = len(transect.load(oven_copy).timeline)
    outcome = command("search", oven_copy, "--along", "steam", "--strategy", "simple", "--json")
    (target,) = json.loads(outcome.out)["targets"]
    assert {finding["input"] for finding in target["findings"]} == {"steam"}
    saved = transect.load(oven_copy)
    assert saved.searched().strategy == "simple"
    assert len(saved.searched().histories[0].fitness) > 10
    assert len(saved.timeline) > steps


def test_render_draws_where_it_is_told(command, oven_file):
    for tray in ("steel", "glass"):
        command(
            "render",
            oven_file,
            "-o",
            f"{tray}.png",
            "--x",
            "heat",
            "--y",
            "steam",
            "--at",
            f"tray={tray}",
        )
    steel, glass = (
        np.asarray(Image.open(f"{tray}.png").convert("L")) for tray in ("steel", "glass")
    )
    assert steel.mean() > glass.mean() + 5  # the colour scale grows lighter with the crust
    command("render", oven_file, "-o", "a.pdf", "--step", 1, "--no-plugins")
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")


def test_check_passes_and_then_names_the_steps_of_altered_weights(command, oven_copy):
    assert command("replay", oven_copy, "--check").status == 0
    bare = command("replay", oven_copy, "--check", "--no-plugins")
    assert (bare.status, "Step 1 cannot be recomputed" in bare.err) == (1, True)
    with h5py.File(oven_copy, "r+") as file:
        stored = json.loads(file["document"][()].tobytes())["analyses"][0]["model"]["stored"]
        floats = [
            each["$array"]
            for each in stored["arrays"].values()
            if "float" in each["$array"]["type"]
        ]
        place = max(floats, key=lambda each: np.prod(each["shape"]))
        weights = slice(place["start"], place["start"] + np.prod(place["shape"]))
        file[f"arrays/{place['dataset']}"][weights] *= 1.05
    altered = command("replay", oven_copy, "--check")
    assert altered.status == 1
    assert "Step 1 " in altered.err
    assert "no longer gives" in altered.err


@pytest.mark.parametrize("arguments", [None, ["--help"], ["plugins"]])
def test_importing_and_listing_load_nothing_heavy(arguments):
    script = "import sys, transect\n"
    script += f"from transect.cli import run\nrun({arguments})\n" if arguments else ""
    script += "print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    heavy = {"PyQt5", "vispy", "numba", "sklearn", "matplotlib", "pandas", "numpy"}
    assert not heavy & set(loaded.stdout.split())


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("model", ["game", "mlp"])
def test_ctrl_c_leaves_no_file_and_no_process(program, tmp_path, model):
    import psutil

    arguments = [program, "explore", "--members", "500", "--model", model, "--no-view"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Fitting" in line)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert "Traceback" not in process.stderr.read()
    _, alive = psutil.wait_procs(children, timeout=10)
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
    assert not list(tmp_path.iterdir())
