"""The HTML page: the sets, a picture of which columns predict which, and the search's progress."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from transect.export.pages import render_page
from transect.files import replacing
from transect.records import Array
from transect.selection import wording
from transect.selection.results import Dominant, Selection
from transect.table.words import listed

SETS_DRAWN = 25
INPUTS_DRAWN = 8


def write_page(selection: Selection, path: Path) -> None:
    """Write the page, which loads nothing else."""
    page = render_page(
        "selection.html",
        selection=selection,
        wording=wording,
        listed=listed,
        links=_links(selection.distinct[:SETS_DRAWN], selection.table.names),
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _links(sets: Sequence[Dominant], columns: list[str]) -> dict[str, Any] | None:
    """The inputs from top to bottom, and for each set its line and those of its inputs."""
    if not sets:
        return None
    # A node is its label and the set that it belongs to, if it stands for that set's other inputs.
    nodes: list[list[tuple[str, int | None]]] = [[(n, None) for n in s.inputs] for s in sets]
    for index, own in enumerate(nodes):
        if len(own) > INPUTS_DRAWN:
            own[2:] = [(f"{len(own) - 2} more columns", index)]
    inputs = list(dict.fromkeys(node for own in nodes for node in own))
    reads = np.array([[node in own for node in inputs] for own in nodes], float)
    starts = np.arange(len(sets)), np.array([columns.index(each.output) for each in sets])
    line, places = min(
        (_untangle(reads, start) for start in starts),
        key=lambda laid: (reads * np.abs(laid[0] - laid[1][:, None])).sum(),
    )
    return {
        "lines": float(max(len(inputs), places.max() + 1)),
        "inputs": [inputs[i][0] for i in np.argsort(line)],
        "sets": [
            {"set": each, "line": float(place), "sources": line[row > 0].tolist()}
            for each, place, row in zip(sets, places, reads, strict=True)
        ],
    }


def _untangle(reads: Array, places: Array) -> tuple[Array, Array]:
    """Lines for the inputs and the sets of reads (sets, inputs), each near its partners."""
    for _ in range(10):
        line = np.argsort(np.argsort(places @ reads / reads.sum(axis=0), kind="stable"))
        places = reads @ line / reads.sum(axis=1)
    order, steps = np.argsort(places, kind="stable"), np.arange(len(places))
    places[order] = np.maximum.accumulate(places[order] - steps) + steps  # a line or more apart
    return line, places
