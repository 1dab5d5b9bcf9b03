from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scenes import Formula, cube, finding, of_type, scene_of, search_with

from transect import TransectError
from transect.plugin import FunctionLayer, View
from transect.regions.results import Pair, Share
from transect.scene import Drawing, LayerState, Line, slicer


@pytest.fixture
def scene():
    return scene_of()


def test_a_slice_is_indexed_by_y_then_x(scene):
    cut = scene.slice("a", "b", at={"c": 0.25}, resolution=7)
    assert cut.mean == pytest.approx(cut.x[None] - 10 * cut.y[:, None] + 0.25)
    assert cut.members[0] == pytest.approx(cut.mean - 0.3)
    assert cut.spread == pytest.approx(np.full((7, 7), 0.6))
    assert (cut.x[0], cut.x[-1]) == (scene.fitted.x[:, 0].min(), scene.fitted.x[:, 0].max())


def test_a_slice_is_the_same_when_asked_for_in_pieces(scene, monkeypatch):
    whole = scene.frame(scene.start("matrix"))
    monkeypatch.setattr(slicer, "_CELLS_PER_CALL", 3 * 4999)
    other = scene_of()
    np.testing.assert_equal(other.frame(other.start("matrix")).model_dump(), whole.model_dump())
    assert max(map(len, other.fitted.ensemble.calls)) == 4999


def test_a_slice_agrees_with_single_predictions_on_support_and_interval():
    table = cube(600)
    table["b"] = table["a"] + table["b"] * 0.1
    scene = scene_of(table)
    cut = scene.slice("b", "a", resolution=12)
    single = scene.fitted.predict(cut.points.reshape(-1, 3))
    assert 0 < cut.on_data.mean() < 1
    assert np.array_equal(cut.on_data.ravel(), single["on_data"])
    assert cut.bounds[1].ravel() == pytest.approx(single["high"])


def test_a_model_with_a_grid_of_its_own_is_asked_for_that(monkeypatch, scene):
    def grid(self, at, x, xs, y, ys):
        answer = self.predict(np.zeros((len(xs) * len(ys), 3)))
        return answer._replace(mean=np.tile(xs, len(ys))[:, None] * 100)

    monkeypatch.setattr(Formula, "grid", grid, raising=False)
    cut = scene.slice("c", "a", resolution=5)
    assert cut.mean[3] == pytest.approx(cut.x * 100)


def test_integers_and_levels_take_only_values_that_exist():
    rng = np.random.default_rng(0)
    table = {
        "n": rng.integers(1, 900, 300),
        "kind": rng.integers(0, 3, 300),
        "k": rng.integers(0, 5, 300),
    }
    scene = scene_of(table, columns={"kind": {"levels": ("p", "q", "r")}})
    assert scene.slice("k", "kind").mean.shape == (3, 5)
    for view in ("profiles", "slice", "matrix"):
        state = scene.start(view, at={"kind": "r"})
        scene.frame(state.replace(at=state.at | {"k": 2.5}, zoom={"input:n": (10.3, 400.7)}))
    asked = np.concatenate(scene.fitted.ensemble.calls)
    assert np.array_equal(asked, asked.round())


def test_the_held_values_default_to_a_real_row_without_gaps():
    table = cube()
    table["c"][::2] = np.nan
    scene = scene_of(table)
    assert list(scene.start().at.values()) in scene.fitted.x.tolist()


def test_the_axes_default_to_the_best_pair_and_a_finding_gives_its_place():
    search = search_with(
        findings=(finding(),),
        pairs=(Pair(x=2, y=0, at=(0.5, 0.5, 0.5), score=2), Pair(x=2, y=1, at=(0, 0, 0), score=1)),
    )
    scene = scene_of(search=search)
    best, found = scene.start("slice"), scene.start("slice", finding=0)
    assert (best.x, best.y) == ("c", "a")
    assert list(best.at.values()) in scene.fitted.x.tolist()
    assert (found.x, found.y, found.at) == ("b", "c", {"a": 0.25, "b": 0.4, "c": 0.75})
    assert scene.start("slice", y="c").x == "a"


def test_another_search_reorders_the_inputs_without_asking_the_model_again(scene):
    state = scene.start()
    scene.frame(state)
    ranking = tuple(Share(input=i, permutation=None, fitness=None, usage=None) for i in (2, 0, 1))
    scene.fitted.ensemble.calls.clear()
    frame = scene.with_search(search_with(ranking=ranking)).frame(state)
    assert [panel.x.label for panel in frame.panels] == ["c", "a", "b"]
    assert sum(map(len, scene.fitted.ensemble.calls)) == 1
    assert scene.search is None


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"view": "slise"}, "Did you mean 'slice'"),
        ({"x": "aa"}, "no input 'aa'"),
        ({"x": "a", "y": "a"}, "two different inputs"),
        ({"at": {"d": 1}}, "no input 'd'"),
        ({"at": {"a": float("nan")}}, "nan"),
        ({"at": {"a": "wet"}}, "wet"),
        ({"finding": 0}, "0 findings"),
    ],
)
def test_a_bad_start_names_its_cause(scene, given, words):
    with pytest.raises(TransectError, match=words):
        scene.start(**given)


def test_an_oversized_slice_is_refused_before_the_model_is_asked():
    scene = scene_of(offsets=np.zeros(30), held_out=False)
    scene.fitted.ensemble.calls.clear()
    for resolution, words in ((1, "from 2 to"), (2.5, "whole number"), (4000, "lower resolution")):
        with pytest.raises(TransectError, match=words):
            scene.slice("a", "b", resolution=resolution)
    assert sum(map(len, scene.fitted.ensemble.calls)) < 1000


def test_moving_along_a_slice_computes_nothing_and_moving_off_it_makes_one_call(scene):
    state, calls = scene.start("slice"), scene.fitted.ensemble.calls
    scene.frame(state)
    calls.clear()
    scene.frame(state.replace(at=state.at | {"a": 0.1, "b": 0.9}))
    assert calls == []
    scene.frame(state.replace(at=state.at | {"c": 0.123}))
    assert [len(call) for call in calls] == [256 * 256]


def test_the_cache_forgets_the_oldest_slices(scene, monkeypatch):
    monkeypatch.setattr(slicer, "_CACHE_BYTES", 6 << 20)
    states = [scene.start("slice", at={"c": c}) for c in (0.1, 0.2, 0.3)]
    for state in states:
        scene.frame(state)
    calls = scene.fitted.ensemble.calls
    calls.clear()
    scene.frame(states[2])
    assert not calls
    scene.frame(states[0])
    assert calls


def test_a_coarse_frame_asks_for_few_points(scene):
    scene.frame(scene.start("profiles"))
    for view in ("slice", "matrix"):
        scene.fitted.ensemble.calls.clear()
        scene.frame(scene.start(view, at={"c": 0.5}), coarse=True)
        assert 500 < sum(map(len, scene.fitted.ensemble.calls)) < 1300


def test_a_frame_depends_on_its_state_alone(scene):
    states = [scene.start(view, at={"c": c}) for view in ("profiles", "slice") for c in (0.2, 0.7)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(scene.frame, states * 2))
    for state, frame in zip(states, together[4:], strict=True):
        np.testing.assert_equal(scene_of().frame(state).model_dump(), frame.model_dump())


class Scribbler(FunctionLayer):
    name = "scribbler"

    def draw(self, cut):
        cut.mean[:] = 0


class Misshapen(FunctionLayer):
    name = "misshapen"

    def draw(self, cut):
        return Drawing(marks=[Line(xy=[cut.x, cut.x], colour="#000")])


class Silent(FunctionLayer):
    name = "silent"

    def draw(self, cut):
        return None


def test_layers_that_fail_are_named_and_harm_nothing(scene):
    troubled = scene_of(extra=[Scribbler, Misshapen, Silent])
    state = scene.start("slice")
    frame = troubled.frame(state)
    assert "read-only" in frame.failed_layers["scribbler"]
    assert frame.failed_layers["misshapen"].startswith(
        "Line.xy: needs numbers of shape (points, 2)"
    )
    assert "must return a Drawing" in frame.failed_layers["silent"]
    assert "The layer scribbler failed" in frame.notes[0]
    assert frame.components == ("slice", "response", "contours", "support", "spots")
    np.testing.assert_equal(frame.panels[0].model_dump(), scene.frame(state).panels[0].model_dump())


def test_layers_follow_their_settings(scene):
    settings = {
        "response": LayerState(opacity=0.5),
        "spots": LayerState(visible=False),
        "contours": LayerState(options={"levels": -1}),
    }
    frame = scene.frame(scene.start("slice").replace(layers=settings))
    assert set(of_type(frame.panels[0].marks, "image")[0].rgba[..., 3].ravel()) == {127}
    assert all(points.rows is None for points in of_type(frame.panels[0].marks, "points"))
    assert "contours.levels cannot be -1" in frame.failed_layers["contours"]
    assert frame.layers == ("response", "contours", "support", "spots")


def test_a_third_party_view_gets_layers_and_a_legend():
    class Twice(View):
        name = "twice"

        def draw(self, stage):
            cuts = stage.cuts([(0, 1), (1, 0)], resolution=8)
            return stage.frame([stage.panel(cut, column=i) for i, cut in enumerate(cuts)])

    scene = scene_of(extra=[Twice])
    frame = scene.frame(scene.start("twice"))
    first, second = (of_type(panel.marks, "image")[0].rgba for panel in frame.panels)
    assert np.array_equal(first, second.swapaxes(0, 1))
    assert frame.bar.axis.label == "z"


def test_places_keep_their_precision_on_a_narrow_axis(scene):
    table = cube()
    table["a"] = 1.7e9 + 60 * table["a"]
    timed = scene_of(table, lambda points: points[:, 1])
    kinds = [
        {mark.xy.dtype.name for mark in of_type(panel.marks, "points") if mark.rows is not None}
        for panel in timed.frame(timed.start()).panels
    ]
    assert kinds == [{"float64"}, {"float32"}, {"float32"}]
