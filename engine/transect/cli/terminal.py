"""Progress and notes on standard error, and results on standard output."""

from __future__ import annotations

import contextlib
import json
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from transect.progress import Progress

if TYPE_CHECKING:
    from transect.session.session import Session

RANKED = 10
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class TerminalProgress(Progress):
    """A bar on a terminal, and a line for each stage in a log."""

    @contextlib.contextmanager
    def bar(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        if not sys.stderr.isatty():
            self.note(f"{label}...")
            yield lambda: None
            return
        from rich import console, progress

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        ) as bars:
            task = bars.add_task(printable(label), total=total)
            yield lambda: bars.advance(task)

    def note(self, text: str) -> None:
        note(text)


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def note(text: str) -> None:
    """Say something that is no part of the result."""
    print(_wrapped(text, "", sys.stderr.isatty()), file=sys.stderr, flush=True)


def say(text: str = "", lead: str = "") -> None:
    """Print a paragraph of the result. Later lines are indented as far as `lead` reaches."""
    print(_wrapped(text, lead, sys.stdout.isatty()))


def print_json(document: Any) -> None:
    """A figure that is not a number becomes null."""
    strict = json.loads(json.dumps(document), parse_constant=lambda _: None)
    print(json.dumps(strict, indent=2))


def print_session(session: Session, as_json: bool) -> None:
    """The summary, with its notes on standard error."""
    summary = session.summary()
    for text in summary["notes"]:
        note(f"Note: {text}")
    if as_json:
        print_json(summary)
        return
    from transect.session.wording import CAUTION, describe_model, describe_table
    from transect.trust.scores import describe_scores

    say(describe_table(summary))
    for target in summary["targets"]:
        say()
        say(describe_model(target))
        for sentence in describe_scores(session.table.column(target["name"]), target["held_out"]):
            say(sentence, "  ")
        _print_findings(target)
        _print_ranking(target)
    say()
    say(CAUTION)


def _print_findings(target: dict[str, Any]) -> None:
    main = [finding for finding in target["findings"] if finding["main"]]
    say()
    say("Findings" if main else "No findings.")
    for number, finding in enumerate(main, 1):
        say(finding["text"], f"{number:>3}. ")
    if rest := len(target["findings"]) - len(main):
        say(f"{rest} more in the viewer, the report and --json.", "     ")
    for remark in target["remarks"]:
        say(remark, "  ")
    if not target["complete"]:
        say("The search was stopped early, so it may have missed some.", "  ")


def _print_ranking(target: dict[str, Any]) -> None:
    from rich.cells import cell_len, set_cell_size

    from transect.session.wording import known_rankings

    kinds, ranking = known_rankings(target), target["ranking"]
    if not kinds:
        return
    shown = ranking[:RANKED]
    width = min(40, max(8, *(cell_len(share["input"]) for share in shown)))
    print("\n" + "Ranking".ljust(width + 2) + "".join(f"{kind:>13}" for kind in kinds))
    for share in shown:
        cells = ("-" if share[kind] is None else f"{share[kind]:.0%}" for kind in kinds)
        name = set_cell_size(printable(share["input"]), width)
        print(f"  {name}" + "".join(f"{cell:>13}" for cell in cells))
    if len(ranking) > RANKED:
        print(f"  and {len(ranking) - RANKED} more")


def _wrapped(text: str, lead: str, terminal: bool) -> str:
    if not terminal:
        return lead + printable(text)
    width = min(110, shutil.get_terminal_size().columns)
    indents: dict[str, Any] = {"initial_indent": lead, "subsequent_indent": " " * len(lead)}
    return textwrap.fill(
        printable(text), width, break_on_hyphens=False, break_long_words=False, **indents
    )
