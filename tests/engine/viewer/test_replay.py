"""The timeline, tours, and sessions whose plugins are missing."""

import threading

import numpy as np
import pytest
from qtpy.QtCore import QPoint

import transect
from transect.plugin import Registry


@pytest.fixture
def story(session):
    while len(session.timeline):
        session.timeline.delete(0)
    for c in (0.1, 0.5, 0.9):
        session.record("slice", x="a", y="b", at={"c": c})
    session.save()
    return session


def heights(session):
    return [step.state.at["c"] for step in session.timeline]


def watch(explorer, name):
    seen = []
    explorer.document.changed.connect(lambda: seen.append(explorer.document.state.at[name]))
    return seen


def test_playing_glides_through_the_steps_and_records_nothing(user, story):
    explorer = user.start(story)
    seen = watch(explorer, "c")
    user.choose(explorer.transport.speed, "2×")
    user.click(explorer.transport.play)
    user.until(lambda: not explorer.player.playing)
    user.rest()
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0.1, 0.9)
    assert set(seen) - {0.1, 0.5, 0.9}
    assert explorer.picture.shown.frame is story.timeline[2].frame
    assert (heights(story), story.unsaved) == ([0.1, 0.5, 0.9], False)


def test_stepping_scrubbing_and_carrying_on_live(user, story):
    explorer = user.start(story)
    bar = explorer.transport
    for button, c in ((bar.forward, 0.5), (bar.forward, 0.9), (bar.back, 0.5)):
        user.click(button)
        user.until(lambda: not explorer.player.playing)
        assert user.state.at["c"] == c
    place = QPoint(round(bar.scrubber.pixel(0.4)), 9)
    user.press(bar.scrubber, place)
    assert 0.1 < user.state.at["c"] < 0.3
    user.release(bar.scrubber, place)
    assert user.state.at["c"] == 0.1
    user.type(explorer.controls.inputs.controls["c"].box, "0.25")
    assert heights(story) == [0.1, 0.5, 0.9, 0.25]
    assert bar.place.text() == "Step 4 of 4"


def test_steps_are_captioned_moved_deleted_and_put_back(user, story):
    explorer = user.start(story)
    steps = explorer.steps
    user.tab(explorer.left, "Timeline")
    user.card(steps.cards, 1)
    user.type(steps.caption, "<i>half</i> & half")
    assert explorer.transport.caption.text() == "<i>half</i> & half"
    user.click(steps.later)
    assert heights(story) == [0.1, 0.9, 0.5]
    user.card(steps.cards, 0)
    user.keys("Del")
    assert heights(story) == [0.9, 0.5]
    user.click(steps.restore)
    user.keys("Ctrl+S")
    again = transect.load(story.path)
    assert heights(again) == [0.1, 0.9, 0.5]
    assert again.timeline[2].caption == "<i>half</i> & half"


@pytest.mark.parametrize(
    ("start", "end", "order"), [(0, 2, [0.5, 0.9, 0.1]), (2, 1, [0.1, 0.9, 0.5])]
)
def test_a_step_is_dragged_to_another_place(user, story, start, end, order):
    explorer = user.start(story)
    user.tab(explorer.left, "Timeline")
    user.drag_item(explorer.steps.cards, start, end)
    user.until(lambda: story.unsaved)
    assert heights(story) == order
    assert user.state.at["c"] == order[end]
    assert explorer.steps.cards.item(end).text().startswith(f"{end + 1}. ")


def test_without_plugins_the_stored_frames_replay_and_the_window_says_why(user, story):
    user.start(story)
    user.card(user.window.explorer.findings.cards, 0)
    user.keys("Ctrl+Z")
    original = user.colour(0.3, 0.3)

    explorer = user.start(transect.load(story.path, registry=Registry()))
    assert "game" in user.window.notice.text.text()
    assert not explorer.right.isVisible()
    assert user.colour(0.3, 0.3) == pytest.approx(original, abs=4)
    user.click(explorer.picture)
    explorer.player.speed = 4
    user.click(explorer.transport.play)
    user.until(lambda: not explorer.player.playing)
    assert user.state.at["c"] == 0.9
    user.until(lambda: np.abs(user.colour(0.3, 0.3) - original).max() > 15)


def test_a_tour_runs_an_input_as_time_until_the_user_takes_over(user, story):
    explorer = user.start(story)
    seen, along = watch(explorer, "c"), user.window.menus.along
    along.popup(QPoint(100, 100))
    assert [action.isEnabled() for action in along.actions()] == [False, False, True, True]
    user.pick("c")
    user.until(lambda: len(set(seen)) > 3)
    assert seen == sorted(seen)
    assert seen[0] == story.table.column("c").low
    user.keys("Ctrl+1")
    assert not explorer.player.playing
    assert not explorer.transport.end_tour.isVisible()


def test_the_tour_of_errors_stops_on_real_rows(user, story, plant):
    explorer = user.start(story)
    user.window.menus.actions["To the largest errors"].trigger()
    assert (plant.a == user.state.at["a"]).any()
    assert "predicted" in explorer.transport.caption.text()
    user.click(explorer.transport.end_tour)
    assert heights(story) == [0.1, 0.5, 0.9]


def test_a_tour_ends_when_a_search_replaces_its_findings(user, session):
    explorer = user.start(session)
    panel = explorer.controls.searching
    panel.scope.edit("along", "shown")
    panel.start.click()
    user.window.menus.actions["Through the findings"].trigger()
    user.until(lambda: panel.run is None)
    assert explorer.player.tour is None
    assert user.state.finding is None


def test_a_bar_in_a_step_of_an_earlier_search_chooses_none_of_the_new_findings(user, session):
    session.search(along=["c"])
    explorer = user.start(session)
    explorer.player.seek(0)
    user.rest()
    area = explorer.picture.shown.frame.panels[0].areas[0]
    left, right, bottom, top = area.extent
    user.click(explorer.picture, user.place((left + right) / 2, (bottom + top) / 2))
    assert (user.state.at, user.state.finding) == (area.click.fields["at"], None)


def test_a_step_that_waits_through_a_search_points_at_none_of_its_findings(user, session):
    document, gate = user.start(session).document, threading.Event()
    assert user.state.finding == 0
    document.writer.submit(gate.wait)
    document.record()
    session.search(along=["c"])
    gate.set()
    user.rest()
    assert (session.timeline[-1].search, session.timeline[-1].state.finding) == (1, None)
