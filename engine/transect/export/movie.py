"""The timeline as an MP4, a GIF or a folder of pictures."""

import contextlib
import itertools
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from transect.errors import Cancelled, TransectError
from transect.export.figures import pixels, save_figure
from transect.files import replacing
from transect.progress import Progress
from transect.records import Array
from transect.scene.frame import Frame
from transect.session.session import Session
from transect.session.timeline import Step, between

RATE = 12
"""Pictures a second."""
MOVING = 9
"""Pictures from one step to the next."""
_ENCODING = {
    ".mp4": "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white -c:v libx264 -crf 18 -preset veryfast "
    "-pix_fmt yuv420p -movflags +faststart",
    # A palette for each picture, since one for the whole movie would keep all of it in memory.
    ".gif": "-vf mpdecimate=hi=0:lo=0:frac=0,split[a][b];[a]palettegen=stats_mode=single[p];"
    "[b][p]paletteuse=new=1:dither=none -fps_mode vfr -final_delay 300",
}


def write_movie(
    session: Session,
    path: str | Path,
    *,
    width: int = 1280,
    height: int = 720,
    progress: Progress | None = None,
) -> None:
    """The path's ending chooses the format. With none, it is a folder with a PNG for each step."""
    path = Path(path).expanduser()
    steps, progress = session.timeline[:], progress or Progress()
    if not steps:
        raise TransectError("The timeline has no steps. Record some first.")
    with progress.bar("Drawing the steps", len(steps)) as count:

        def advance() -> None:
            if progress.cancelled.is_set():
                raise Cancelled
            count()

        if path.is_dir() or not path.suffix:
            _write_folder(steps, path, width, height, advance)
        elif path.suffix.lower() in _ENCODING:
            _encode(_pictures(session, steps, width, height, advance), path, width, height)
        else:
            raise TransectError(f"Cannot write {path.name}. Name an .mp4, a .gif or a folder.")


def captioned(frame: Frame, caption: str) -> Frame:
    """The frame with a step's caption as its title."""
    if not caption:
        return frame
    heading = [text for text in (frame.title, frame.subtitle) if text and text != caption]
    notes = tuple(note for note in frame.notes if note != caption)
    return frame.replace(title=caption, subtitle=". ".join(heading), notes=notes)


def _write_folder(
    steps: list[Step], folder: Path, width: int, height: int, advance: Callable[[], None]
) -> None:
    paths = [folder / f"step-{number:04}.png" for number in range(1, len(steps) + 1)]
    if set(folder.glob("step-*.png")) - set(paths):
        raise TransectError(f"{folder} holds the steps of a longer timeline. Name another folder.")
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise TransectError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for step, path in zip(steps, paths, strict=True):
        save_figure(captioned(step.frame, step.caption), path, width, height, scale=1)
        advance()


def _pictures(
    session: Session, steps: list[Step], width: int, height: int, advance: Callable[[], None]
) -> Iterator[Array]:
    """Inputs slide from step to step where the model is at hand. Otherwise pictures dissolve."""
    last: tuple[Step, Array] | None = None
    for step in steps:
        picture = pixels(captioned(step.frame, step.caption), width, height)
        if last:
            slides = _can_slide(session, last[0], step)
            for t in np.arange(1, MOVING + 1) / (MOVING + 1):
                if slides:
                    frame = session.frame(between(last[0].state, step.state, t, session.inputs))
                    yield pixels(captioned(frame, step.caption), width, height)
                else:
                    yield (last[1] * (1 - t) + picture * t).round().astype(np.uint8)
        seconds = min(6, 1.5 + len(step.caption) / 40)  # time to read the caption
        yield from itertools.repeat(picture, round(RATE * seconds))
        last = step, picture
        advance()


def _can_slide(session: Session, a: Step, b: Step) -> bool:
    same = (a.state.view, a.state.target) == (b.state.view, b.state.target)
    loaded = all(name in session.registry for name in b.frame.components)
    return same and a.state.at != b.state.at and loaded and session.has_model(b.state.target)


def _encode(pictures: Iterator[Array], path: Path, width: int, height: int) -> None:
    import imageio_ffmpeg

    source = f"-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {RATE} -i -"
    command = [
        imageio_ffmpeg.get_ffmpeg_exe(),
        *f"{source} {_ENCODING[path.suffix.lower()]}".split(),
    ]
    with replacing(path) as draft, tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen([*command, f"file:{draft}"], stdin=subprocess.PIPE, stderr=log)
        assert ffmpeg.stdin
        try:
            with contextlib.suppress(BrokenPipeError), ffmpeg.stdin:
                for picture in pictures:
                    ffmpeg.stdin.write(picture.tobytes())
            if ffmpeg.wait():
                log.seek(0)
                raise OSError(log.read().decode(errors="replace").strip()[-300:])
        finally:
            ffmpeg.kill()
            ffmpeg.wait()
