"""`transect select`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from transect.cli import flags
from transect.cli.terminal import TerminalProgress, note, print_json, printable, say

if TYPE_CHECKING:
    from transect.selection import Selection

SETS_PRINTED = 25


def select(
    table: str,
    /,
    *,
    outputs: str | None = None,
    exclude: str | None = None,
    order: str | None = None,
    group: str | None = None,
    threshold: float = 0.75,
    method: str = "genetic",
    rules: bool = False,
    export: Path | None = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    force: bool = False,
    everything: Annotated[bool, Parameter(name="--all")] = False,
    seed: flags.Seed = 0,
    settings: flags.Settings = (),
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.Json = False,
    no_plugins: flags.NoPlugins = False,
    reading: flags.ReadingFlags = flags.USUAL_READING,
) -> None:
    """Find which columns of a wide table predict which.

    Parameters
    ----------
    table
        A file, - for standard input, or example:NAME.
    outputs
        The columns to predict, as A,B. Default: any column.
    exclude
        Columns to leave out.
    order
        A column that puts the rows in time order, 'rows' if they are in it, or 'none'.
    group
        A column, such as a batch or a subject, whose rows are held out together.
    threshold
        The least multiple correlation R to report.
    method
        genetic, or paper for the search as published.
    rules
        Learn IF-THEN rules for each set.
    export
        Write a training table for each set into this folder.
    output
        Write an HTML page.
    force
        Let --export replace different tables of the same names.
    everything
        Print every set, with those that repeat another.
    """
    from transect.files import check_exportable
    from transect.selection import finding

    if output:
        flags.check_output(output, table)
        check_exportable(output)
    selection = finding.select(
        table,
        outputs,
        exclude=exclude,
        order=order,
        group=group,
        threshold=threshold,
        method=method,
        rules=rules,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        options=flags.options(settings),
        progress=TerminalProgress(),
        registry=flags.registry(no_plugins),
        **reading.keywords(),
    )
    for text in selection.notes:
        if as_json or text != selection.verdict:
            note(f"Note: {text}")
    if as_json:
        print_json(selection.summary())
    else:
        count = len(selection.sets) if everything else min(len(selection.distinct), SETS_PRINTED)
        _print_sets(selection, count)
        _print_rules(selection, count)
    if output:
        selection.write_page(output)
        note(f"Wrote {output}.")
    if export and (paths := selection.export(export, force=force)):
        note(f"Wrote a table for each set to {export}. Try: transect explore {paths[0]}")


def _print_sets(selection: Selection, count: int) -> None:
    from rich.cells import cell_len, set_cell_size

    from transect.selection.wording import aside, figure
    from transect.table.words import listed

    say(selection.verdict)
    if not count:
        return
    shown = selection.sets[:count]
    width = min(30, max(6, *(cell_len(each.output) for each in shown)))
    print(f"\n   #  {'output':{width}}      R  held out  strength   inputs")
    for index, each in enumerate(shown):
        name = set_cell_size(printable(each.output), width)
        figures = f"{figure(each.r):>5}  {figure(each.r_held_out):>8}  {each.strength:9}"
        inputs = listed(each.inputs) + (f"  ({aside(each)})" if aside(each) else "")
        say(inputs, f"{index + 1:>4}  {name}  {figures}  ")
    if count < len(selection.sets):
        say(f"{len(selection.sets) - count} more with --all.", " " * 6)


def _print_rules(selection: Selection, count: int) -> None:
    from transect.selection.wording import rules_scoring, share

    for number, each in enumerate(selection.sets[:count], 1):
        if each.rules is None:
            continue
        say()
        say(f"Rules for {each.output}, from set {number}. {rules_scoring(selection, each)}")
        if each.rules:
            print("  coverage  accuracy")
        for rule in each.rules:
            say(rule.text, f"{share(rule.coverage):>10}{share(rule.accuracy):>10}  ")
