"""`transect info`, `transect predict` and `transect formula`."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal

from cyclopts import Parameter

from transect.cli import flags
from transect.cli.terminal import note, print_session
from transect.files import check_exportable, replacing

Output = Annotated[Path | None, Parameter(alias="-o", help="The file. Default: standard output.")]


def info(
    session: flags.SessionFile,
    /,
    *,
    as_json: flags.Json = False,
    opening: flags.OpeningFlags = flags.USUAL_OPENING,
) -> None:
    """Print a session's summary."""
    from transect.session.models import why_absent

    opened = opening.load(session)
    print_session(opened, as_json)
    for name in () if opening.model else opened.targets:
        if why := why_absent(opened.analysis(name).model, name, opened.registry):
            note(why)


def predict(
    session: flags.SessionFile,
    table: Annotated[str, Parameter(help="The rows to predict: a file, or - for standard input.")],
    /,
    *,
    target: flags.Target = None,
    output: Output = None,
    opening: flags.OpeningFlags = flags.USUAL_OPENING,
    reading: flags.ReadingFlags = flags.USUAL_READING,
) -> None:
    """Predict the rows of a table, as CSV: one row for each, in order."""
    from transect.table.writing import write_csv

    notes: dict[str, None] = {}

    def columns() -> Iterator[dict[str, Any]]:
        for block in opening.load(session).predict_blocks(
            table, target=target, **reading.keywords()
        ):
            notes.update(dict.fromkeys(block.notes))
            yield block.columns

    with _writing(output, session, table) as file:
        write_csv(file, columns())
    for text in list(notes)[:20]:
        note(f"Note: {text}")


def formula(
    session: flags.SessionFile,
    /,
    *,
    format: Annotated[
        Literal["text", "latex", "python"],
        Parameter(help="The Python form needs only NumPy, and has predict(row)."),
    ] = "text",
    target: flags.Target = None,
    output: Output = None,
    opening: flags.OpeningFlags = flags.USUAL_OPENING,
) -> None:
    """Write the model out as text, LaTeX or Python."""
    text = opening.load(session).formula(format, target=target)
    with _writing(output, session) as file:
        file.write(text.rstrip("\n").encode() + b"\n")


@contextlib.contextmanager
def _writing(output: Path | None, *sources: Path | str) -> Iterator[BinaryIO]:
    if output is None:
        result = sys.stdout.buffer
        with contextlib.redirect_stdout(sys.stderr):  # a user's model may print
            yield result
        return
    flags.check_output(output, *sources)
    check_exportable(output)
    with replacing(output) as draft, draft.open("wb") as file:
        yield file
