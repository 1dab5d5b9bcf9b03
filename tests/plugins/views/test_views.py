import numpy as np
import pytest
from scenes import Formula, cube, finding, of_type, scene_of, search_with, with_options

from transect.plugin import Node
from transect.regions.results import History, Share
from transect.scene import pointer
from transect.scene.layout import lay_out

VIEWS = ("profiles", "slice", "matrix", "search", "network", "ranking")


def words(frame):
    return " ".join(
        [frame.title, frame.subtitle, frame.message, *frame.notes, *(k.label for k in frame.keys)]
    )


def history(inputs=3):
    """Along input 0: three generations of three chromosomes, the last one short."""
    at = np.full((3, 3, inputs), 0.5)
    at[1, 1, -1] = 0.25
    interval = np.broadcast_to([[0.1, 0.3], [0.2, 0.8], [0.6, 0.9]], (3, 3, 2))
    fitness = np.array([[1.0, 2, 3], [2, 6, 4], [5, 3, np.nan]])
    return History(input=0, output=0, at=at, interval=interval, fitness=fitness)


def shares(*inputs):
    return tuple(
        Share(input=i, permutation=0.5 ** (n + 1), fitness=0.25, usage=None)
        for n, i in enumerate(inputs)
    )


@pytest.mark.parametrize("view", ["profiles", "slice", "matrix"])
def test_every_held_value_is_on_the_figure(view):
    scene = scene_of(cube(100, "abcde"))
    at = {"a": 0.111, "b": 0.222, "c": 0.333, "d": 0.444, "e": 0.555}
    state = with_options(scene.start(view, at=at), **({"panels": 2} if view == "profiles" else {}))
    frame = scene.frame(state, coarse=True)
    shown = frame.subtitle + "".join(f" {p.x.label} = {p.x.reading}" for p in frame.panels)
    for name in "cde" if view == "slice" else at:
        assert f"{name} = {at[name]}" in shown


@pytest.mark.parametrize("show", ["mean", "disagreement"])
def test_the_colour_scale_stays_put_unless_it_is_stretched(show):
    scene = scene_of(function=lambda p: p[:, 0] + 10 * p[:, 2])

    def bars(**options):
        states = [with_options(scene.start("slice", at={"c": c}), **options) for c in (0.1, 0.9)]
        return [scene.frame(state, coarse=True).bar.axis for state in states]

    first, second = bars(show=show)
    assert first == second
    assert [axis.low for axis in bars(stretch=True)] == pytest.approx([1, 9], abs=0.1)


def test_disagreement_is_the_gap_between_members():
    scene = scene_of()
    frame = scene.frame(with_options(scene.start("slice"), show="disagreement"))
    image = of_type(frame.panels[0].marks, "image")[0]
    assert np.abs(image.rgba - frame.bar.colours(0.6).astype(int)).max() <= 3
    assert frame.title.startswith("Disagreement on z")


def test_a_lone_model_with_no_held_out_rows_claims_no_agreement_or_error():
    scene = scene_of(offsets=[0], held_out=False)
    profiles = scene.frame(scene.start())
    assert not {"members", "interval"} & set(profiles.components)
    assert "interval" not in profiles.title
    assert "lone model" in words(profiles) and "No rows were held out" in words(profiles)
    plane = scene.frame(with_options(scene.start("slice"), show="disagreement"))
    assert plane.bar.axis.label == "z" and "lone model" in words(plane)
    assert "No rows were held out" in scene.frame(scene.start("ranking")).message


@pytest.mark.parametrize("classes", ["", "pq"])
def test_every_view_works_with_one_input(classes):
    function = (
        (lambda p: np.column_stack([p[:, 0], 1 - p[:, 0]])) if classes else (lambda p: p[:, 0])
    )
    search = search_with(along=(0,), histories=(history(1),), ranking=shares(0))
    scene = scene_of(cube(80, "a"), function, classes=classes, search=search)
    frames = [scene.frame(scene.start(view)) for view in VIEWS]
    assert [len(frame.panels) for frame in frames] == [1, 1, 1, 6, 0, 2]
    assert not any(frame.failed_layers for frame in frames)


def test_a_wide_table_shows_its_top_ranked_inputs_and_the_chosen_finding():
    names = [f"x{i}" for i in range(30)]
    found = finding(input=7, at=(0.5,) * 30)
    search = search_with(ranking=shares(*range(29, -1, -1)), findings=(found,))
    scene = scene_of(cube(100, names), search=search)

    def inputs(state):
        return [panel.x.input for panel in scene.frame(state, coarse=True).panels]

    assert inputs(scene.start()) == names[:17:-1]
    assert inputs(with_options(scene.start(), page=99)) == names[5::-1]
    assert inputs(with_options(scene.start(finding=0), panels=1)) == ["x7"]
    matrix = inputs(scene.start("matrix"))
    assert (len(matrix), set(matrix)) == (12 * 13 // 2, set(names[18:]))


def test_a_finding_is_shaded_only_on_its_own_profile():
    scene = scene_of(search=search_with(findings=(finding(),)))

    def shaded(state):
        first = scene.frame(state).panels[1].marks[0]
        return first.colour.startswith("#e69f00") and first.corners[0, :2, 0].tolist()

    there = scene.start(finding=0)
    assert shaded(there) == [0.2, 0.6]
    assert not shaded(there.replace(at=there.at | {"c": 0.1}))
    assert "z falls with b." in scene.frame(there).notes


def test_each_cell_of_the_matrix_is_the_slice_of_its_column_and_row():
    scene = scene_of()
    frame = scene.frame(with_options(scene.start("matrix"), mirror=True, resolution=9))
    assert len(frame.panels) == 9
    for panel in (panel for panel in frame.panels if panel.row != panel.column):
        cut = scene.slice("abc"[panel.column], "abc"[panel.row], resolution=9)
        assert np.array_equal(of_type(panel.marks, "image")[0].rgba, frame.bar.colours(cut.mean))


def test_a_dragged_matrix_keeps_48_samples_and_is_refined_when_settled():
    scene = scene_of(cube(100, "abcdefghijkl"))
    frames = [scene.frame(scene.start("matrix"), draft=draft) for draft in (True, False)]
    sides = [of_type(frame.panels[1].marks, "image")[0].rgba.shape[0] for frame in frames]
    assert sides[1] > sides[0] == 48


def test_the_search_view_shows_the_chosen_generation():
    scene = scene_of(search=search_with(histories=(history(),)))
    frame = scene.frame(with_options(scene.start("search"), generation=1))
    panels = {panel.title.split()[0]: panel for panel in frame.panels}
    assert "generation 1 of 2" in frame.title
    assert "3 chromosomes" in frame.subtitle and "c = 0.25" in frame.subtitle
    assert "least = 2,  mean = 4,  best = 6" in frame.subtitle
    mean, best, _ = of_type(panels["Progress"].marks, "line")
    assert (mean.xy[:, 1].tolist(), best.xy[:, 1].tolist()) == ([2, 4, 4], [3, 6, 5])
    assert panels["Population"].marks[-1].xy[:2].tolist() == [[0.2, 6], [0.8, 6]]
    assert of_type(panels["Fitness"].marks, "points")[0].xy[0] == pytest.approx([0.2, 0.6])
    shades = of_type(panels["Diversity"].marks, "image")[0].rgba[::-1, :, 0]
    assert np.array_equal(shades, shades.T) and shades.diagonal().min() > shades[0, 1]
    assert "2 chromosomes" in scene.frame(scene.start("search")).subtitle


def test_the_landscape_peaks_where_the_response_moves():
    scene = scene_of(
        function=lambda p: 5 * np.clip(p[:, 0], 0.6, 1), search=search_with(histories=(history(),))
    )

    def height(start):
        frame = scene.frame(with_options(scene.start("search"), cut=start))
        cut = next(panel for panel in frame.panels if panel.title.startswith("Cut")).marks[-1].xy
        return np.interp(0.3, *cut[:-1].T)

    assert height(0.1) == 0 < height(0.65)


def test_a_view_says_what_it_lacks():
    scene = scene_of()
    assert "Nothing has been searched" in scene.frame(scene.start("search")).message
    assert "no network" in scene.frame(scene.start("network")).message
    searched = scene.with_search(search_with(histories=(history(),)))
    assert "Choose one of: a" in searched.frame(searched.start("search", x="b")).message


def test_the_network_draws_each_link_from_its_source_to_its_reader(monkeypatch):
    nodes = [Node(label=name, layer=0) for name in "abc"] + [
        Node(label="sine", layer=1, sources=(0, 2), weights=(1.0, 0.1)),
        Node(label="linear", layer=1, sources=(3, 0), weights=(1.0, 0.4)),
        Node(label="z", layer=1, sources=(4,)),
    ]
    monkeypatch.setattr(Formula, "graph", lambda self, member: nodes, raising=False)
    scene = scene_of()
    frame = scene.frame(with_options(scene.start("network"), member=2))
    (panel,) = frame.panels
    places = [(np.mean(a.extent[:2]), np.mean(a.extent[2:])) for a in panel.areas]
    curves = np.concatenate([line.xy for line in of_type(panel.marks, "line")]).reshape(5, -1, 2)

    def node(place):
        return int(np.flatnonzero(np.isclose(places, place).all(axis=1))[0])

    assert {(node(c[0]), node(c[-2])) for c in curves} == {(0, 3), (2, 3), (3, 4), (0, 4), (4, 5)}
    assert (curves[:, 0, 0] < curves[:, -2, 0]).all()
    assert [panel.y.levels[round(y)] for _, y in places[:3]] == ["a", "b", "c"]
    assert "member 2 of 4" in frame.title and "inputs read: 2 of 3" in frame.subtitle


def test_the_ranking_has_a_bar_for_each_known_share():
    scene = scene_of(search=search_with(ranking=shares(2, 0, 1)))
    frame = scene.frame(scene.start("ranking"))
    panel = frame.panels[0]
    permutation, fitness = of_type(panel.marks, "polygon")
    lengths = {
        panel.y.levels[round(bar[:, 1].mean())]: bar[:, 0].max() for bar in permutation.corners
    }
    assert lengths == {"c": 50, "a": 25, "b": 12.5}
    assert fitness.corners[..., 0].max() == 25
    assert "usage" not in words(frame)


@pytest.mark.parametrize("test_rows", [0, 50])
def test_a_held_out_prediction_leads_to_its_row(test_rows):
    table = cube(150)
    scene = scene_of(table, offsets=[0] * 6, test_rows=test_rows)
    state = scene.start("ranking")
    frame = scene.frame(state)
    sheet = lay_out(frame, 900, 600)
    (plot,), (dots,) = sheet.plots, of_type(frame.panels[0].marks, "points")
    assert len(dots.xy) == (test_rows or 150)
    across, up = (dots.xy[7] - [plot.x[0], plot.y[0]]) / [np.ptp(plot.x), np.ptp(plot.y)]
    place = (plot.box.left + across * plot.box.width, plot.box.bottom - up * plot.box.height)
    at = pointer.click(scene, state, frame, sheet, place).at
    assert at["a"] - 10 * at["b"] + at["c"] == pytest.approx(dots.xy[7, 1])


def test_the_confusion_matrix_has_true_classes_down_the_side():
    scene = scene_of(function=lambda p: p * [1, 2, 3], classes="pqr", offsets=[0] * 6, noise=0.5)
    (panel,) = scene.frame(scene.start("ranking")).panels
    true, predicted = scene.fitted.y, (scene.fitted.x * [1, 2, 3]).argmax(axis=1)
    cells = {
        (panel.y.levels[int(t.y)], panel.x.levels[int(t.x)]): int(t.text)
        for t in of_type(panel.marks, "text")
    }
    assert sum(cells.values()) == 400
    for (row, column), count in cells.items():
        assert count == np.sum((true == "pqr".index(row)) & (predicted == "pqr".index(column)))


def test_ordered_rows_show_their_errors_over_time():
    scene = scene_of(offsets=[0] * 6, order="rows")
    panel = scene.frame(scene.start("ranking")).panels[-1]
    x = scene.fitted.x
    errors = scene.fitted.y - (x[:, 0] - 10 * x[:, 1] + x[:, 2])
    assert of_type(panel.marks, "points")[0].xy == pytest.approx(
        np.column_stack([np.arange(1, 401), errors])
    )


def test_findings_bars_lie_under_every_curve_in_no_class_colour_and_keep_the_chosen_one():
    found = tuple(finding(low=0.1 * i, high=0.7, text=f"finding {i}") for i in range(4))
    scene = scene_of(
        function=lambda p: p * [1, 2, 3], classes="pqr", search=search_with(findings=found)
    )
    frame = scene.frame(scene.start(finding=3))
    (panel,) = (panel for panel in frame.panels if panel.areas)
    assert [area.tip for area in panel.areas] == ["finding 3", "finding 0"]
    assert max(area.extent[3] for area in panel.areas) < 0
    colours = {key.label: key.colour for key in frame.keys}
    assert colours["finding"] not in {colours[name] for name in "pqr"}
