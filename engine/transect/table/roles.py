"""Which columns are targets and which are inputs, and which rows a job can use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

import numpy as np

from transect.errors import TransectError
from transect.records import Array
from transect.table import limits, words
from transect.table.assembling import Assembly
from transect.table.categories import LIKE_AN_ID, with_classes
from transect.table.cells import Source, pick, rows_named
from transect.table.columns import Table, matching_columns
from transect.table.drafts import Role, Typed
from transect.table.ordering import group_labels, sort_rows
from transect.table.reading import Reading
from transect.table.sources import open_source

Names = str | int | Sequence[Any] | None
"""A list of names or labels, or one text with commas between them."""
Order = Literal["auto", "rows", "none"]
Task = Literal["regression", "classification"]

_KIND_FOR = {None: "", "regression": "number", "classification": "nominal"}


@dataclass(frozen=True)
class Study:
    """A table with a role for each column."""

    table: Table
    """The inputs, then the targets. With several targets, one of them may be NaN in a row."""
    targets: tuple[str, ...]
    inputs: tuple[str, ...]
    order: Order
    groups: Array | None
    """(rows,) integer labels."""


def read_study(
    source: Any,
    reading: Reading | None = None,
    *,
    target: Names = None,
    inputs: Names = None,
    exclude: Names = None,
    order: Names = None,
    group: Names = None,
    verbatim: bool = False,
    task: Task | None = None,
    classes: Sequence[Any] = (),
) -> Study:
    """The columns and rows that a job uses. No other column is looked at.

    `verbatim` is for a user's own model, whose inputs stay as they are. `task` settles the
    targets' kind, unless the reading does. `classes` are those that the model knows, of which the
    table may lack some.
    """
    reading = reading or Reading()
    with open_source(source, reading) as opened:
        targets, chosen, excluded, groups = (
            _positions(opened, names) for names in (target, inputs, exclude, group)
        )
        keys, ordering = _order(opened, order)
        _check_roles(opened, targets, chosen, excluded, groups)
        spare = _others(opened, [*targets, *chosen, *excluded, *groups])
        wanted = {*targets, *chosen, *keys, *groups, *(() if targets and chosen else spare)}
        assembly = Assembly(opened, reading, sorted(wanted))
    _check_rows(len(assembly.lines), "")
    targets = targets or [_last_usable(assembly, spare, keys, _KIND_FOR[task])]
    outputs = _keep_rows(assembly, targets, keys, _KIND_FOR[task])
    outputs = [with_classes(typed, classes) for typed in outputs]
    labels = group_labels(assembly, groups)
    if chosen:
        role: Role = "verbatim" if verbatim else "input"
        columns = assembly.finish(chosen, lambda i: assembly.required(i, role, "an input"))
    else:
        columns = _usable(assembly, [i for i in spare if i not in targets], outputs, verbatim)
    return Study(
        assembly.table([*columns, *outputs]),
        tuple(typed.column.name for typed in outputs),
        tuple(typed.column.name for typed in columns),
        ordering,
        labels,
    )


def read_survey(
    source: Any,
    reading: Reading | None = None,
    *,
    outputs: Names = None,
    exclude: Names = None,
    order: Names = None,
    group: Names = None,
) -> Study:
    """Every usable column in the file's order, but for those that order or group the rows.

    No row is dropped and no target is assumed: `targets` holds the `outputs`, if any.
    """
    reading = reading or Reading()
    with open_source(source, reading) as opened:
        targets, excluded, groups = (_positions(opened, each) for each in (outputs, exclude, group))
        keys, ordering = _order(opened, order)
        _check_roles(opened, targets, [], excluded, groups)
        used = sorted({*targets, *_others(opened, [*excluded, *keys, *groups])})
        assembly = Assembly(opened, reading, sorted({*used, *keys, *groups}))
    if not len(assembly.lines):
        _check_rows(0, "")
    sort_rows(assembly, keys)
    labels = group_labels(assembly, groups)
    typed = assembly.finish(
        used,
        lambda i: (
            assembly.required(i, "input", "an output")
            if i in targets
            else assembly.typed(i, "spare")
        ),
    )
    table = assembly.table([each for each in typed if each])
    named = tuple(opened.names[position] for position in targets)
    return Study(table, named, tuple(n for n in table.names if n not in named), ordering, labels)


def _order(source: Source, order: Names) -> tuple[list[int], Order]:
    """The columns to sort by, and what is then known of the rows' order."""
    if order is None or (isinstance(order, str) and order in get_args(Order)):
        return [], cast(Order, order or "auto")
    return _positions(source, order), "rows"


def listed(names: Names, known: Sequence[str]) -> list[Any]:
    """Names one by one. One may itself hold commas, so the longest that is `known` is taken."""
    if not isinstance(names, str):
        return [] if names is None else list(names) if np.iterable(names) else [names]
    most = 1 + max((name.count(",") for name in known), default=0)
    parts, found = names.split(","), []
    while parts:
        ends = range(min(len(parts), most), 1, -1)
        end = next((end for end in ends if matching_columns(",".join(parts[:end]), known)), 1)
        found.append(",".join(parts[:end]))
        del parts[:end]
    return [name for name in found if name.strip()]


def _positions(source: Source, names: Names) -> list[int]:
    if isinstance(names, tuple) and any(h.origin.get("label") == names for h in source.headings):
        names = [names]
    return list(dict.fromkeys(map(source.find, listed(names, source.names))))


def _others(source: Source, taken: list[int]) -> list[int]:
    named = set(taken)
    return [i for i, heading in enumerate(source.headings) if i not in named and not heading.aside]


def _check_roles(
    source: Source, targets: list[int], inputs: list[int], excluded: list[int], groups: list[int]
) -> None:
    for one, other, clash in (
        (targets, inputs, "both the target and an input. Take it out of --inputs"),
        (targets, excluded, "both the target and excluded. Take it out of --exclude"),
        (targets, groups, "both the target and the group. Group by another column"),
        (inputs, excluded, "both an input and excluded. Take it out of --inputs or --exclude"),
    ):
        for position in sorted(set(one) & set(other)):
            raise TransectError(f"'{source.names[position]}' cannot be {clash}.")


def _check_rows(count: int, which: str) -> None:
    if count < limits.MIN_ROWS:
        raise TransectError(
            f"Too few rows: the table has {words.counted(count, 'row')} of data{which}, and it "
            f"takes at least {limits.MIN_ROWS} to fit and test a model. Add rows, or check that "
            "this is the right file."
        )


def _last_usable(assembly: Assembly, spare: list[int], keys: list[int], kind: str) -> int:
    for position in reversed(spare):
        typed = None if position in keys else assembly.typed(position, "spare", kind)
        if typed and not typed.column.time:
            last = "last" if position == len(assembly.source.names) - 1 else "last usable"
            assembly.notes.append(
                f"The target is '{typed.column.name}', the {last} column. "
                "Name another with --target."
            )
            return position
    raise TransectError(
        f"No column is left to be the target{_reasons(assembly)}. Name one with --target, "
        "or check --delimiter if the table should have more columns."
    )


def _keep_rows(assembly: Assembly, targets: list[int], keys: list[int], kind: str) -> list[Typed]:
    """Drop the rows that have no target and sort the rest. Returns the targets."""
    outputs = [assembly.required(position, "target", "the target", kind) for position in targets]
    for typed in outputs:
        name, classes = typed.column.name, len(typed.column.levels)
        _check_rows(int(np.isfinite(typed.values).sum()), f" with a value of '{name}'")
        if classes > limits.MAX_CLASSES:
            raise TransectError(
                f"The target '{name}' has {classes:,} classes, and the limit is "
                f"{limits.MAX_CLASSES}. Merge some of them, or choose another target."
            )
    known = np.any([np.isfinite(typed.values) for typed in outputs], axis=0)
    if not known.all():
        lines = assembly.lines[~known]
        assembly.notes.append(
            f"Skipped {words.counted(len(lines), 'row')} with no target: {rows_named(lines)}."
        )
        assembly.keep(np.flatnonzero(known))
    sort_rows(assembly, keys)
    return [Typed(each.column, pick(each.values, assembly.rows), each.notes) for each in outputs]


def _usable(
    assembly: Assembly, spare: list[int], outputs: list[Typed], verbatim: bool
) -> list[Typed]:
    """The inputs, when the user names none."""
    columns = []
    if len(spare) > 1:
        for typed in outputs:
            assembly.is_copy(-1, typed)
        assembly.left_out.pop(-1, None)
    role: Role = "verbatim" if verbatim else "spare" if len(spare) > 1 else "input"
    each = assembly.finish(spare, lambda position: assembly.typed(position, role))
    for position, found in zip(spare, each, strict=True):
        many = max(limits.MAX_LEVELS, len(assembly.lines) // 2)
        if found and verbatim and len(found.column.levels) > many:
            assembly.left_out[position], found = LIKE_AN_ID, None
        if found and (verbatim or not assembly.is_copy(position, found)):
            columns.append(found)
    if not columns:
        raise TransectError(
            f"No column is left to be an input{_reasons(assembly)}. Name some with --inputs, "
            "or check --delimiter if the table should have more columns."
        )
    return columns


def _reasons(assembly: Assembly) -> str:
    reasons = [
        f"'{assembly.source.names[i]}' {why}" for i, why in sorted(assembly.left_out.items())
    ]
    return f": {words.listed(reasons)}" if reasons else ""
