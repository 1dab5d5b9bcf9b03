from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import transect

SMALL = ("--width", 401, "--height", 300)


@pytest.fixture(scope="module")
def two_slices(oven_file, tmp_path_factory):
    session, path = transect.load(oven_file), tmp_path_factory.mktemp("movie") / "two.h5"
    while session.timeline:
        session.timeline.delete(0)
    for heat in (160, 240):
        session.record(
            "slice", x="steam", y="idle", at={"heat": heat}, options={"slice": {"resolution": 32}}
        )
    session.save(path)
    return path


def test_a_movie_slides_from_one_step_to_the_next(command, two_slices):
    assert command("replay", two_slices, "-o", "a.mp4", *SMALL).status == 0
    about, *pictures = imageio_ffmpeg.read_frames("a.mp4")
    assert about["size"] == (402, 300)
    greens = np.array([np.frombuffer(each, np.uint8)[1::3].mean() for each in pictures])
    passing = (greens > greens[0] + 2) & (greens < greens[-1] - 2)
    assert passing.sum() >= 5


def test_with_no_plugins_a_gif_and_pictures_come_from_the_stored_frames(command, two_slices):
    outcome = command("replay", two_slices, "-o", "steps", "--no-plugins", *SMALL)
    assert "'game'" in outcome.err
    stills = [
        np.asarray(Image.open(path).convert("RGB")) for path in sorted(Path("steps").iterdir())
    ]
    command("replay", two_slices, "-o", "a.gif", "--no-plugins", *SMALL)
    moving = [
        np.asarray(each.convert("RGB"), float)
        for each in ImageSequence.Iterator(Image.open("a.gif"))
    ]
    assert (len(stills), len(moving) > 5) == (2, True)
    assert np.abs(moving[0] - stills[0]).mean() < 3 < np.abs(moving[0] - stills[1]).mean()
    assert np.abs(moving[-1] - stills[1]).mean() < 3
