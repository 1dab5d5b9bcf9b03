"""`transect view`, `render`, `replay` and `report`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from transect.cli import flags
from transect.cli.terminal import TerminalProgress, note, say
from transect.errors import TransectError
from transect.files import check_writable, free_name

View = Annotated[
    str | None,
    Parameter(help="profiles, slice, matrix, search, network, ranking, or a plugin's view."),
]
Pixels = Annotated[int, Parameter(help="In pixels, from 200 to 8000.")]


def view(
    session: Annotated[
        Path | None, Parameter(help="A session. Without one, the start screen.")
    ] = None,
    /,
    *,
    view: View = None,
    target: flags.Target = None,
    settings: flags.Settings = (),
    screenshot: Annotated[
        Path | None, Parameter(help="Save the window as a picture, and exit.")
    ] = None,
    opening: flags.OpeningFlags = flags.USUAL_OPENING,
) -> None:
    """Open the viewer."""
    from transect.viewer import open_viewer

    if screenshot:
        flags.check_output(screenshot, session)
        check_writable(screenshot)
    opened = opening.load(session) if session else None
    _need_display("`transect report` and `transect render` need none.")
    state = None
    if opened and (view or target or settings):
        state = opened.state(view or "profiles", target=target, options=flags.options(settings))
    open_viewer(opened, state=state, screenshot=screenshot)


def render(
    session: flags.SessionFile,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    view: View = None,
    x: str | None = None,
    y: str | None = None,
    at: Annotated[tuple[str, ...], Parameter(consume_multiple=False, show_default=False)] = (),
    finding: int | None = None,
    step: int | None = None,
    target: flags.Target = None,
    settings: flags.Settings = (),
    width: Pixels = 1000,
    height: Pixels = 680,
    opening: flags.OpeningFlags = flags.USUAL_OPENING,
) -> None:
    """Draw one view as PNG, SVG or PDF.

    Parameters
    ----------
    output
        The file. Its ending chooses the format.
    x
        The input across a slice. With --x or --y, the view is the slice unless you name another.
    y
        The input up a slice.
    at
        NAME=VALUE: where to hold an input.
    finding
        Draw at this finding, counted from 1.
    step
        Draw this step of the timeline, counted from 1, as it was stored. It needs no model.
    """
    from transect.export.figures import save_figure

    _check_size(width, height)
    flags.check_output(output, session)
    opened = opening.load(session)
    if step is not None:
        frame = opened.timeline[_index("step", step, len(opened.timeline))].frame
    else:
        findings = opened.searched(target or opened.targets[0]).findings
        state = opened.state(
            view or ("slice" if x or y else "profiles"),
            target=target,
            x=x,
            y=y,
            at=flags.places(at, [column.name for column in opened.inputs]),
            finding=None if finding is None else _index("finding", finding, len(findings)),
            options=flags.options(settings),
        )
        frame = opened.frame(state)
    save_figure(frame, output, width=width, height=height)
    for layer, error in frame.failed_layers.items():
        note(f"The layer {layer} failed, and was left out: {error}")
    note(f"Wrote {output}.")


def replay(
    session: flags.SessionFile,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    check: bool = False,
    width: Pixels = 1280,
    height: Pixels = 720,
    opening: flags.OpeningFlags = flags.USUAL_OPENING,
) -> int:
    """Play a session's timeline in the viewer.

    Parameters
    ----------
    output
        Write an .mp4, a .gif or a folder of PNGs instead. This needs no display.
    check
        Recompute each step from the model, and fail if any differs from its stored picture.
    """
    opened = opening.load(session)
    if not opened.timeline:
        raise TransectError(f"{session} has no steps. Record some in the viewer.")
    if check:
        from transect.session.checking import check_steps

        problems = {n: problem for n, problem in enumerate(check_steps(opened), 1) if problem}
        for number, problem in problems.items():
            note(f"Step {number} {problem}")
        say(f"{len(opened.timeline) - len(problems)} of {len(opened.timeline)} steps are the same.")
        if problems or not output:
            return 1 if problems else 0
    for sentence in opened.missing:
        note(f"{sentence} The stored frames are shown.")
    if output:
        from transect.export.movie import write_movie

        _check_size(width, height)
        flags.check_output(output, session)
        write_movie(opened, output, width=width, height=height, progress=TerminalProgress())
        note(f"Wrote {output}.")
    else:
        from transect.viewer import open_viewer

        _need_display("`transect replay -o FILE` and `transect report` need none.")
        open_viewer(opened, replay=True)
    return 0


def report(
    session: flags.SessionFile,
    /,
    *,
    output: Annotated[
        Path | None, Parameter(alias="-o", help="The page. Default: the session's name, here.")
    ] = None,
    opening: flags.OpeningFlags = flags.USUAL_OPENING,
) -> None:
    """Write one HTML page that works offline."""
    page = output or free_name(session.stem, ".html")
    flags.check_output(page, session)
    opened = opening.load(session)
    opened.report(page)
    for sentence in opened.missing:
        note(sentence)
    note(f"Wrote {page}.")


def _need_display(instead: str) -> None:
    from transect.viewer import display_problem

    if problem := display_problem():
        raise TransectError(f"{problem} {instead}")


def _check_size(width: int, height: int) -> None:
    if not 200 <= min(width, height) <= max(width, height) <= 8000:
        raise TransectError("--width and --height must be from 200 to 8000 pixels.")


def _index(what: str, number: int, count: int) -> int:
    if not 1 <= number <= count:
        raise TransectError(f"There is no {what} {number}: the session has {count}, from 1.")
    return number - 1
