"""Sheets of xlsx, xls, xlsb and ods files."""

import datetime
import functools
import itertools
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from typing import IO, Any

import python_calamine as calamine

from transect.errors import TransectError
from transect.table import limits, words
from transect.table.cells import Block, Source, block_of
from transect.table.columns import find_column
from transect.table.layout import HEAD_ROWS, find_layout
from transect.table.margins import laid_out
from transect.table.numbers import unambiguous
from transect.table.reading import Reading

_BLOCK_ROWS = 20_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>')


def open_workbook(
    file: IO[bytes], name: str, reading: Reading, expected: Collection[str]
) -> Source:
    """The sheet that is asked for, or else the first visible one that holds a table."""
    book = open_book(file, name)
    try:
        sheet, notes = _choose(book, reading.sheet)
    except calamine.CalamineError as error:
        raise TransectError(
            f"A sheet of {name} cannot be read ({error}). Save it as CSV."
        ) from None
    if sheet.start is None:
        raise TransectError(f"Sheet '{sheet.name}' is empty. Choose another with --sheet.")
    limits.check_width(sheet.width)
    rows = ([_text(cell) for cell in row] for row in sheet.iter_rows())
    head = list(itertools.islice(rows, max(HEAD_ROWS + sheet.start[0], (reading.header or 0) + 50)))
    layout = find_layout(head, reading.header, expected)
    layout.decimal = None if layout.decimal == "." else layout.decimal  # those points are ours

    def blocks(wanted: Sequence[int]) -> Iterator[Block]:
        numbered = itertools.islice(enumerate(itertools.chain(head, rows), 1), layout.first, None)
        filled = ((line, row) for line, row in numbered if any(row))
        while part := list(itertools.islice(filled, _BLOCK_ROWS)):
            yield block_of([row for _, row in part], [line for line, _ in part], wanted)

    return laid_out(name, layout, blocks, notes)


def open_book(file: IO[bytes], name: str) -> Any:
    """A workbook that is small enough to load."""
    try:
        if zipfile.is_zipfile(file):
            _check_size(zipfile.ZipFile(file), name)
        file.seek(0)
        return calamine.load_workbook(file)
    except calamine.PasswordError:
        raise TransectError(f"{name} has a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise TransectError(
            f"{name} is not a readable workbook ({error}). Save it again."
        ) from None


def _choose(book: Any, wanted: str | None) -> tuple[Any, list[str]]:
    names = book.sheet_names
    load = functools.partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is not None:
        if wanted not in names and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            wanted = names[int(wanted) - 1]
        return load(names[find_column(wanted, names, "sheet")]), []
    shown = [
        each.name
        for each in book.sheets_metadata
        if each.visible == calamine.SheetVisibleEnum.Visible
        and each.typ == calamine.SheetTypeEnum.WorkSheet
    ] or names
    small = []
    for sheet in map(load, shown):
        if sheet.height > limits.MIN_ROWS and sheet.width > 1:
            break
        small.append(sheet)
    else:
        sheet = max(small, key=lambda each: each.height * each.width)
    others = words.listed([f"'{each}'" for each in shown if each != sheet.name])
    return sheet, [f"Read sheet '{sheet.name}', not {others} (see --sheet)."] if others else []


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away can take all memory."""
    if sum(part.file_size for part in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
        raise TransectError(
            f"{name} unpacks to more than the limit of {limits.MAX_WORKBOOK_BYTES >> 30} GB. "
            "Save the sheet as CSV or Parquet."
        )
    for part in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
            continue
        rows = columns = 0
        with archive.open(part) as xml:
            while chunk := xml.read(1 << 22):
                if cells := _FILLED_CELL.findall(chunk):
                    rows = max(rows, int(cells[-1][1]))
                    columns = max(columns, *map(_column_number, {cell[0] for cell in cells}))
                if rows * columns > limits.MAX_WORKBOOK_CELLS:
                    raise TransectError(
                        f"A sheet of {name} reaches row {rows:,} and column {columns:,}, past the "
                        f"limit of {limits.MAX_WORKBOOK_CELLS:,} cells. Delete any stray cells far "
                        "from the table, or save it as CSV or Parquet."
                    )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return unambiguous(cell)
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(cell)
