import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import transect
from transect import TransectError
from transect.plugin import Registry
from transect.scene.layout import lay_out
from transect.session import hdf5, storage
from transect.session.checking import check_steps
from transect.session.container import read_tree, write_tree

ARCHIVE = Path(__file__).with_name("archive")


def document(path):
    with h5py.File(path) as file:
        return json.loads(file["document"][()].tobytes())


def test_a_loaded_session_predicts_identically(oven, tmp_path):
    session = transect.explore(oven, members=3)
    session.save(tmp_path / "a.h5")
    (tmp_path / "a.h5").rename(tmp_path / "moved.h5")
    loaded = transect.load(tmp_path / "moved.h5")
    pd.testing.assert_frame_equal(loaded.predict(oven), session.predict(oven), check_exact=True)
    assert loaded.summary() == session.summary()


@settings(max_examples=3, derandomize=True, deadline=None)
@given(
    st.lists(
        arrays.arrays(
            st.sampled_from(["?", "u1", "i8", "f4", "f8"]),
            arrays.array_shapes(min_dims=0, min_side=0),
        ),
        min_size=20,
        max_size=20,
    )
)
def test_any_arrays_survive_the_file(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("tree") / "tree.h5"
    write_tree(path, {"a/b": [each.T for each in values], "$array": {"$array": 1.5}})
    tree = read_tree(path)
    assert tree["$array"] == {"$array": 1.5}
    for read, written in zip(tree["a/b"], values, strict=True):
        np.testing.assert_array_equal(read, written.T, strict=True)


def test_a_file_holds_only_the_columns_used_and_no_path(oven, tmp_path):
    table, test = tmp_path / "t.csv", tmp_path / "test.csv"
    oven[:200].assign(salary=123456.789).to_csv(table, index=False)
    oven[200:].to_csv(test, index=False)
    transect.explore(table, "crust", inputs="heat,steam", holdout=test, members=3).save(
        tmp_path / "s.h5"
    )
    text = json.dumps(document(tmp_path / "s.h5"))
    assert not any(word in text for word in ("salary", "stone", tmp_path.name))
    assert not any(
        (values == 123456.789).any() for values in hdf5.read_datasets(tmp_path / "s.h5").values()
    )


def test_another_session_is_never_replaced_unasked(oven_file, oven_copy):
    before, other = oven_copy.read_bytes(), transect.load(oven_file)
    with pytest.raises(TransectError, match="already exists"):
        other.save(oven_copy)
    assert oven_copy.read_bytes() == before
    mine = transect.load(oven_copy)
    other.timeline.delete(0)
    other.save(oven_copy, force=True)
    with pytest.raises(TransectError, match="was changed since"):
        mine.save()


@pytest.mark.skipif(sys.platform != "linux", reason="uses resource limits and signals")
@pytest.mark.parametrize(
    ("trouble", "status"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))", 1),
        ("os.fsync = lambda _: os.kill(os.getpid(), 9)", -signal.SIGKILL),
    ],
    ids=["full disk", "kill"],
)
def test_a_failed_save_leaves_the_earlier_file_whole(oven_copy, trouble, status):
    before = oven_copy.read_bytes()
    script = "import os, resource, sys, transect\ns = transect.load(sys.argv[1])\n"
    script += f"s.timeline.delete(0)\n{trouble}\ns.save()"
    run = subprocess.run([sys.executable, "-c", script, oven_copy], capture_output=True, text=True)
    assert run.returncode == status
    assert oven_copy.read_bytes() == before
    if status == 1:
        assert "TransectError: Cannot write" in run.stderr
        assert list(oven_copy.parent.iterdir()) == [oven_copy]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not replace an open file")
def test_a_file_that_another_program_has_locked_is_read_and_saved(oven_copy):
    with h5py.File(oven_copy, "r", locking=True):
        session = transect.load(oven_copy)
        session.timeline.caption(0, "changed")
        session.save()
    assert transect.load(oven_copy).timeline[0].caption == "changed"


def test_without_plugins_a_session_opens_and_saving_keeps_its_model(oven, oven_file, tmp_path):
    bare = transect.load(oven_file, registry=Registry())
    assert "'game'" in bare.missing[0]
    assert "slice" in bare.missing[1]
    assert lay_out(bare.timeline[-1].frame, 800, 500).plots[0].marks
    bare.save(tmp_path / "again.h5")
    again = transect.load(tmp_path / "again.h5")
    assert again.predict(oven).equals(transect.load(oven_file).predict(oven))


def test_steps_check_out_even_after_another_search(oven_copy):
    session = transect.load(oven_copy)
    session.search(strategy="crowding", along="steam")
    session.record("ranking")
    session.save()
    assert list(check_steps(transect.load(oven_copy))) == [None] * len(session.timeline)


def test_a_step_with_an_altered_picture_is_named(oven_copy):
    session = transect.load(oven_copy)
    step = session.timeline.delete(-1)
    moved = session.frame(step.state.replace(at=step.state.at | {"tray": 0.0}))
    session.timeline.add(step.replace(frame=step.frame.replace(panels=moved.panels)))
    assert list(check_steps(session))[-2:] == [None, "differs in panel 1 (heat)."]


def rewrite_array(file, **how):
    del file["arrays/0"]
    file.create_dataset("arrays/0", **how)


def link_outside(file):
    del file["arrays/0"]
    file["arrays/0"] = h5py.ExternalLink("other.h5", "/secret")


def make_virtual(file):
    del file["arrays/0"]
    layout = h5py.VirtualLayout((4,), "f8")
    layout[:] = h5py.VirtualSource("other.h5", "secret", (4,))
    file.create_virtual_dataset("arrays/0", layout)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.attrs.modify("version", hdf5.VERSION + 1), "Upgrade Transect"),
        (lambda f: f.attrs.pop("format"), "not a Transect session"),
        (link_outside, "links to data elsewhere"),
        (make_virtual, "links to data elsewhere"),
        (
            lambda f: rewrite_array(f, shape=(4,), dtype="f8", external=[("other", 0, 32)]),
            "elsewhere",
        ),
        (lambda f: rewrite_array(f, data=np.ones(99), compression="lzf"), "unknown filter"),
        (lambda f: rewrite_array(f, shape=(10**12,), dtype="f8"), "claims more data"),
        (lambda f: rewrite_array(f, shape=(10**6,), dtype="f8", chunks=(1000,)), "is missing"),
        (lambda f: rewrite_array(f, data=[b"text"]), "not a list of numbers"),
        (lambda f: rewrite_array(f, data=np.ones(3)), "damaged"),
    ],
)
def test_a_newer_or_tampered_file_is_refused(oven_copy, change, message):
    with h5py.File(oven_copy, "r+") as file:
        change(file)
    with pytest.raises(TransectError, match=message):
        transect.load(oven_copy)


def test_a_foreign_file_is_refused(tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    with pytest.raises(TransectError, match="is not a Transect session"):
        transect.load(tmp_path / "table.csv")


def test_damaged_bytes_give_a_message_or_the_same_session(oven_file, tmp_path):
    whole, expected = np.fromfile(oven_file, np.uint8), transect.load(oven_file).summary()

    def attempt(seed):
        rng, data = np.random.default_rng(seed), whole.copy()
        if seed % 5 == 0:
            data = data[: rng.integers(len(data))]
        else:  # the file's structure lies mostly at its start
            data[rng.integers(len(data) if seed % 2 else 3000, size=3)] = rng.integers(256, size=3)
        data.tofile(tmp_path / f"{seed}.h5")
        try:
            return transect.load(tmp_path / f"{seed}.h5").summary()
        except TransectError:
            return None

    outcomes = list(ThreadPoolExecutor(2).map(attempt, range(20)))
    assert all(outcome in (None, expected) for outcome in outcomes)
    assert outcomes.count(None) >= 10


def places(node):
    """Every (container, key) of a tree."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places(value)


def wrong(value, rng):
    if isinstance(value, np.ndarray) and value.size and value.ndim:
        options = [value[:-1], value[None], value.astype(np.int8), value * 0 + 100, value[..., :1]]
        options.append(np.full(value.shape, np.nan))
    else:
        options = [None, -1, 10**6, "text", [], {}, float("nan")]
    return options[rng.integers(len(options))]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_damaged_document_gives_a_message_and_never_a_crash(oven, oven_file, monkeypatch):
    tree, refused = read_tree(oven_file), 0
    tree["steps"] = tree["steps"][-1:]
    monkeypatch.setattr(storage, "read_tree", lambda _: tree)
    spots, rng = list(places(tree)), np.random.default_rng(0)
    holding_arrays = [spot for spot in spots if isinstance(spot[0][spot[1]], np.ndarray)]
    for attempt in range(200):
        pool = spots if attempt % 2 else holding_arrays
        container, key = pool[rng.integers(len(pool))]
        right = container[key]
        container[key] = wrong(right, rng)
        try:
            session = transect.load(oven_file)
            session.summary()
            for step in session.timeline:
                lay_out(step.frame, 640, 400)
            list(check_steps(session))
            session.predict(oven[:3])
        except TransectError:
            refused += 1
        container[key] = right
    assert refused > 80


@pytest.mark.parametrize("version", range(1, hdf5.VERSION + 1))
def test_a_file_of_each_format_version_opens_whole(version):
    """`archive/make.py` wrote each pair. They are never written again."""
    session = transect.load(ARCHIVE / f"version-{version}.h5")
    then = json.loads((ARCHIVE / f"version-{version}.json").read_text())
    assert not session.missing
    assert [step.caption for step in session.timeline] == then["captions"]
    assert all(lay_out(step.frame, 800, 500).plots for step in session.timeline)
    for target in session.summary()["targets"]:
        name = target["name"]
        assert [finding["text"] for finding in target["findings"]] == then["findings"][name]
        now = session.predict(pd.DataFrame(then["rows"]), target=name)
        pd.testing.assert_frame_equal(now, pd.DataFrame(then["predictions"][name]), atol=1e-3)
