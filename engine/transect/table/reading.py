"""The one way in for every table. Importing this module loads no table library."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from transect.errors import TransectError, unknown

if TYPE_CHECKING:
    from transect.table.columns import Table

KINDS = ("number", "integer", "time", "binary", "nominal", "ordinal")
SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".gz", ".bz2", ".xz", ".zip"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".npy"),
)
"""For file dialogs. The reader itself goes by a file's content."""


class AmbiguousError(TransectError):
    """The table can be read in several ways. Setting `option` to one of `choices` settles it."""

    def __init__(self, message: str, option: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.option, self.choices = option, tuple(choices)


class Reading(BaseModel):
    """What a user can say about a file, to settle what it leaves open."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True
    )

    sheet: str | None = Field(
        default=None, description="The workbook's sheet, by name or number from 1."
    )
    header: int | None = Field(
        default=None,
        ge=0,
        le=10_000,
        description="The row that holds the column names, or 0 if none does.",
    )
    delimiter: str | None = Field(
        default=None, description="What separates the cells: one character, 'tab' or 'space'."
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark.")
    dates: Literal["dmy", "mdy", "ymd"] | None = Field(
        default=None, description="The order of day, month and year in dates such as 03/04/2024."
    )
    encoding: str | None = Field(
        default=None, description="The text encoding, such as windows-1250."
    )
    missing: tuple[str, ...] = Field(
        default=(), description="More spellings of a missing value, such as -999."
    )
    outliers: Literal["keep", "missing"] = Field(
        default="keep", description="Whether wild values are kept, or count as missing."
    )
    kind: dict[str, str] = Field(
        default={},
        description="COLUMN=KIND, where KIND is number, integer, time, binary, nominal, ordinal"
        " or ordinal:low,medium,high.",
    )

    @classmethod
    def given(cls, **options: Any) -> Self:
        """The options from a user, who gets a plain message for a bad one. None means not set."""
        for option in options.keys() - cls.model_fields.keys():
            raise unknown("option", option, cls.model_fields)
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            raise TransectError(
                f"--{first['loc'][0]} cannot be {first['input']!r}: {first['msg']}."
            ) from None

    @field_validator("missing", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str | int | float) else value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise unknown("encoding", str(name), ("utf-8", "utf-16-le", "windows-1252")) from None
        return name

    @field_validator("kind", mode="before")
    @classmethod
    def _known_kinds(cls, kinds: Any) -> Any:
        """Also takes 'COLUMN=KIND' texts, and a list of levels for an ordinal column."""
        if isinstance(kinds, str | list | tuple):
            texts = [kinds] if isinstance(kinds, str) else map(str, kinds)
            kinds = dict(map(_split_kind, texts))
        if not isinstance(kinds, dict):
            return kinds
        return {str(column): _checked_kind(kind) for column, kind in kinds.items()}


def _split_kind(text: str) -> tuple[str, str]:
    """Either side may hold '=': a name such as '=1+1', or a level such as '<=5'."""
    head, colon, levels = text.partition("=ordinal:")
    column, _, kind = (head, "", f"ordinal:{levels}") if colon else text.rpartition("=")
    if not column:
        raise TransectError(f"--kind takes COLUMN=KIND, such as {text}=nominal.")
    return column, kind


def _checked_kind(kind: Any) -> str:
    if isinstance(kind, list | tuple):
        return "ordinal:" + "\n".join([*map(str, kind), ""])
    name, colon, levels = str(kind).partition(":")
    name = name.strip().lower()
    name = {"date": "time", "category": "nominal", "class": "nominal"}.get(name, name)
    if name not in KINDS:
        raise unknown("kind", name, KINDS)
    if colon and name != "ordinal":
        raise TransectError(f"Only an ordinal column takes an order. Write ordinal:{levels}.")
    return name + colon + levels


def read_table(source: Any, reading: Reading | None = None) -> Table:
    """Every usable column of a path, of '-' for standard input, or of a table in memory."""
    from transect.table.roles import read_survey

    return read_survey(source, reading).table


def sheet_names(path: Any) -> list[str]:
    """The sheets of a workbook, or none for any other file."""
    from transect.table.workbooks import open_book

    try:
        with Path(path).open("rb") as file:
            return list(open_book(file, "The file").sheet_names)
    except (OSError, TransectError):
        return []
