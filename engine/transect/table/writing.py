"""CSV in which text stays text: no spreadsheet runs a name or a level as a formula."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transect.records import Array
from transect.table import arrays
from transect.table.arrays import Texts
from transect.table.columns import Column, Table

_RUNS = re.compile(r"\s*[=+@＝＋＠－-]|[\t\r]")
_HARMLESS = re.compile(r"[+-]+|[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_BLOCK_CELLS = 1_000_000


def write_csv(file: BinaryIO, blocks: Iterable[Mapping[str, Any]]) -> None:
    """Write blocks of rows as UTF-8. Each maps the same names to arrays, as a DataFrame does."""
    comma, newline, nothing = arrays.texts([",", "\n", None])
    joining = pc.JoinOptions(null_handling="replace", null_replacement="")
    for number, block in enumerate(blocks):
        if number == 0:
            file.write((",".join(_field(str(name)) for name in block) + "\n").encode())
        fields = [_fields(np.asarray(block[name])) for name in block]
        if len(fields[0]):
            rows = pc.binary_join_element_wise(*fields, comma, options=joining)
            ended = pc.binary_join_element_wise(rows, nothing, newline, options=joining)
            file.write(ended.buffers()[2][: pc.sum(pc.binary_length(ended)).as_py()])


def write_table(file: BinaryIO, table: Table) -> None:
    """Write a table in its user's words and units."""
    size = max(_BLOCK_CELLS // len(table.columns), 1)
    write_csv(
        file,
        (
            {
                column.name: _plain(column, table.values[start : start + size, position])
                for position, column in enumerate(table.columns)
            }
            for start in range(0, max(len(table.values), 1), size)
        ),
    )


def _plain(column: Column, cells: Array) -> Array:
    if not (column.levels or column.time):
        return cells
    found, codes = np.unique(cells, return_inverse=True)
    return np.array([None if np.isnan(v) else column.plain(v) for v in found], object)[codes]


def _fields(cells: Array) -> Texts:
    if cells.dtype.kind == "f":
        return arrays.numbers(cells).cast(pa.string())
    if cells.dtype.kind in "biuU":
        found, codes = np.unique(cells, return_inverse=True)
    else:
        places: dict[Any, int] = {}
        codes = np.array([places.setdefault(cell, len(places)) for cell in cells], int)
        found = np.array(list(places), object)
    texts = [None if cell is None or cell != cell else _field(str(cell)) for cell in found.tolist()]
    return arrays.take(arrays.texts(texts), codes)


def _field(text: str) -> str:
    if _RUNS.match(text) and not _HARMLESS.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search('[,;"\t\r\n]', text) else text
