"""CSV in which text stays text: no spreadsheet runs a name or a level as a formula."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

from transect.table.columns import Table


def write_csv(file: BinaryIO, blocks: Iterable[Mapping[str, Any]]) -> None:
    """Write blocks of rows as UTF-8. Each maps the same names to arrays, as a DataFrame does."""
    for number, block in enumerate(blocks):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if number == 0:
            writer.writerow(map(_inert, block))
        writer.writerows(zip(*(map(_inert, block[name]) for name in block), strict=True))
        file.write(text.getvalue().encode())


def write_table(file: BinaryIO, table: Table) -> None:
    """Write a table in its user's words and units."""
    cells = zip(table.columns, table.values.T, strict=True)
    write_csv(file, [{c.name: [c.plain(v) if v == v else "" for v in vs] for c, vs in cells}])


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
