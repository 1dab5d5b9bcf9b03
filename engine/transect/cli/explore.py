"""`transect explore` and `transect search`."""

import contextlib
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from transect.cli import flags
from transect.cli.terminal import TerminalProgress, note, print_session
from transect.examples import DEFAULT
from transect.files import check_writable, free_name
from transect.progress import Progress


def explore(
    table: Annotated[str, Parameter(allow_leading_hyphen=False)] = DEFAULT,
    /,
    *,
    target: str | None = None,
    inputs: str | None = None,
    exclude: str | None = None,
    along: str | None = None,
    order: str | None = None,
    group: str | None = None,
    holdout: str | None = None,
    model: str = "game",
    refit: int | None = None,
    trust: flags.Trust = False,
    strategy: str = "niching",
    members: int = 10,
    seed: flags.Seed = 0,
    settings: flags.Settings = (),
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    force: flags.Force = False,
    no_view: bool = False,
    as_json: flags.Json = False,
    no_plugins: flags.NoPlugins = False,
    reading: flags.ReadingFlags = flags.USUAL_READING,
) -> None:
    """Fit, search, print the findings, save the session and open the viewer.

    Parameters
    ----------
    table
        A file, - for standard input, or example:NAME (concrete, iris, spirals, clusters, balls).
    target
        The columns to model, as A,B. Default: the last one.
    inputs
        The columns to model them from, or 'auto' for the dominant ones. Default: all the others.
    exclude
        Columns to leave out.
    along
        Search along only these inputs.
    order
        A column that puts the rows in time order, 'rows' if they are in it, or 'none'.
    group
        A column, such as a batch or a subject, whose rows are held out together.
    holdout
        A table of test rows on which to score the model.
    model
        game, gmdh, mlp, fuzzy, stack, a model file, or module:object.
    refit
        Fit this many copies of your own model, for agreement and held-out figures.
    strategy
        niching, crowding or simple.
    members
        How many models to fit.
    output
        The session file. Default: the table's name, in this folder.
    no_view
        Open no window.
    """
    from transect.session import exploring
    from transect.session.storage import KnownFiles

    if output:
        check_writable(output)
        flags.check_output(output, table, holdout, model)
        KnownFiles().check_replaceable(output, force)
    with contextlib.redirect_stdout(sys.stderr):  # a user's model may print
        session = exploring.explore(
            table,
            target,
            inputs=inputs,
            exclude=exclude,
            along=along,
            order=order,
            group=group,
            holdout=holdout,
            model=model,
            refit=refit,
            trust=trust,
            strategy=strategy,
            members=members,
            seed=seed,
            options=flags.options(settings),
            jobs=jobs,
            scheduler=scheduler,
            progress=TerminalProgress(),
            registry=flags.registry(no_plugins),
            **reading.keywords(),
        )
    path = output or free_name(session.table.name, ".h5", ".html")
    try:
        session.save(path, force=force)
    finally:
        print_session(session, as_json)
    note(f"Saved the session to {path}.")
    if as_json or no_view:
        return

    from transect.viewer import display_problem, open_viewer

    if problem := display_problem():
        page = free_name(str(path.with_suffix("")), ".html")
        session.report(page)
        note(f"{problem}\nWrote the report to {page} instead.")
    else:
        sys.stdout.flush()
        open_viewer(session)


def search(
    session: flags.SessionFile,
    /,
    *,
    target: Annotated[str | None, Parameter(help="Search only this target.")] = None,
    along: str | None = None,
    strategy: str | None = None,
    seed: int | None = None,
    settings: flags.Settings = (),
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
    opening: flags.OpeningFlags = flags.USUAL_OPENING,
) -> int:
    """Search a session again. What is not given stays as it was, and Ctrl-C keeps what was found.

    Parameters
    ----------
    along
        Search along only these inputs.
    strategy
        niching, crowding or simple.
    seed
        The search's seed.
    output
        Save to this file, and leave the session as it is.
    """
    opened = opening.load(session)
    if output:
        check_writable(output)
        opened.files.check_replaceable(output, force)
    before = {name: opened.searched(name) for name in opened.targets}
    progress = TerminalProgress()
    with _stopping_gently(progress), progress.explaining_compiles():
        opened.search(
            target=target,
            strategy=strategy,
            options=flags.options(settings),
            along=along,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    for name, earlier in before.items():
        if opened.searched(name) is not earlier:
            opened.record_findings(name)
    path = output or session
    if progress.cancelled.is_set() and not output:
        # A part of a search must not take the place of a whole one.
        path = free_name(f"{session.with_suffix('')}-stopped", ".h5")
    opened.save(path, force=force)
    print_session(opened, as_json)
    note(f"Saved the session to {path}.")
    return 130 if progress.cancelled.is_set() else 0


@contextlib.contextmanager
def _stopping_gently(progress: Progress) -> Iterator[None]:
    """The first Ctrl-C asks the work to stop, and a second one interrupts it."""

    def stop(*_: object) -> None:
        progress.cancelled.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
