"""Flags that several commands share."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from transect.errors import TransectError

if TYPE_CHECKING:
    from transect.plugin.registry import Registry
    from transect.session.session import Session

Json = Annotated[
    bool, Parameter(name="--json", help="Print one JSON document, and open no window.")
]
Force = Annotated[bool, Parameter(help="Replace an existing session file.")]
NoPlugins = Annotated[bool, Parameter(help="Load no plugins, built-in or not.")]
Trust = Annotated[bool, Parameter(help="Load a pickle or joblib model, which can run any code.")]
Target = Annotated[str | None, Parameter(help="The target, where the session has several.")]
Seed = Annotated[int, Parameter(help="The same seed gives the same result.")]
Jobs = Annotated[int | None, Parameter(help="How many cores to use. Default: all.")]
Scheduler = Annotated[str | None, Parameter(help="The address of a Dask scheduler to run on.")]
SessionFile = Annotated[Path, Parameter(help="A session file.")]
Settings = Annotated[
    tuple[str, ...],
    Parameter(
        name="--set",
        consume_multiple=False,
        show_default=False,
        help="COMPONENT.OPTION=VALUE. `transect plugins show NAME` lists the options.",
    ),
]


@Parameter(name="*", group="Reading the table")
@dataclasses.dataclass(frozen=True)
class ReadingFlags:
    """How to read a file that leaves something open.

    Parameters
    ----------
    sheet
        The workbook's sheet, by name or by number from 1.
    header
        The line that holds the column names, or 0 if none does.
    delimiter
        What separates the cells: one character, 'tab' or 'space'.
    decimal
        The decimal mark.
    dates
        The order of day, month and year in dates such as 03/04/2024.
    encoding
        The text encoding, such as windows-1250.
    missing
        Another spelling of a missing value, such as -999.
    outliers
        Whether a wild value is kept, or counts as missing.
    kind
        COLUMN=KIND: number, integer, time, binary, nominal, ordinal or ordinal:low,medium,high.
    """

    sheet: str | None = None
    header: int | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    encoding: str | None = None
    missing: Annotated[
        tuple[str, ...] | None, Parameter(allow_leading_hyphen=True, consume_multiple=False)
    ] = None
    outliers: Literal["keep", "missing"] | None = None
    kind: Annotated[tuple[str, ...] | None, Parameter(consume_multiple=False)] = None

    def keywords(self) -> dict[str, Any]:
        """Those that were given, as the Python functions take them."""
        return {name: value for name, value in vars(self).items() if value is not None}


@Parameter(name="*")
@dataclasses.dataclass(frozen=True)
class OpeningFlags:
    """How to open a session.

    Parameters
    ----------
    model
        Your own model again, where the session could not store it.
    """

    model: str | None = None
    trust: Trust = False
    no_plugins: NoPlugins = False

    def load(self, path: Path) -> Session:
        from transect.session.loading import load

        return load(path, model=self.model, trust=self.trust, registry=registry(self.no_plugins))


USUAL_READING = ReadingFlags()
USUAL_OPENING = OpeningFlags()


def registry(no_plugins: bool) -> Registry:
    """The installed plugins, or none."""
    from transect.plugin.registry import Registry, installed

    return Registry() if no_plugins else installed()


def places(texts: tuple[str, ...], inputs: list[str]) -> dict[str, str]:
    """The texts of `--at`, by input. A name or a level may itself hold an equals sign."""
    at = {}
    for text in texts:
        if "=" not in text:
            raise TransectError(f"Cannot read '{text}'. Write --at NAME=VALUE.")
        named = [name for name in inputs if text.startswith(f"{name}=")]
        name = max(named, key=len, default=text.partition("=")[0])
        at[name] = text[len(name) + 1 :]
    return at


def options(settings: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    """The texts of `--set`, by component and option."""
    nested: dict[str, dict[str, Any]] = {}
    for text in settings:
        name, equals, value = text.partition("=")
        component, dot, option = name.rpartition(".")
        if not (equals and dot):
            raise TransectError(f"Cannot read '{text}'. Write --set COMPONENT.OPTION=VALUE.")
        nested.setdefault(component, {})[option.replace("-", "_")] = value
    return nested


def check_output(output: Path, *sources: Path | str | None) -> None:
    """Refuse, before any work is done, to write over what is being read."""
    if output.exists() and any(Path(s).exists() and output.samefile(s) for s in sources if s):
        raise TransectError(f"{output} is one of the files being read. Choose another name for -o.")
