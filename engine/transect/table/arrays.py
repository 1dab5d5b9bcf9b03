"""Between Arrow and NumPy through their buffers.

`pyarrow.array`, `pyarrow.scalar` and `to_numpy` each import pandas, which takes longer than reading
a small file does.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transect.records import Array

Texts: TypeAlias = pa.Array
"""Strings, null where a cell is empty."""


def texts(cells: Sequence[str | None]) -> Texts:
    """Python strings as Arrow's."""
    encoded = [cell.encode(errors="replace") if cell else b"" for cell in cells]
    lengths = np.fromiter(map(len, encoded), np.int32, len(encoded))
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    buffers = (np.packbits(lengths > 0, bitorder="little"), offsets, b"".join(encoded))
    return pa.Array.from_buffers(pa.string(), len(encoded), list(map(pa.py_buffer, buffers)))


def numbers(values: Array) -> pa.Array:
    """NumPy's floats as Arrow's, with NaN as null."""
    buffers = (
        np.packbits(~np.isnan(values), bitorder="little"),
        np.ascontiguousarray(values, float),
    )
    return pa.Array.from_buffers(pa.float64(), len(values), list(map(pa.py_buffer, buffers)))


def take(cells: Texts, rows: Array) -> Texts:
    """The cells at these positions."""
    positions = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return cells.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, positions]))


def mask(flags: pa.Array) -> Array:
    """Arrow's booleans as NumPy's, with null as False."""
    known = pc.and_kleene(flags, flags.is_valid()) if flags.null_count else flags
    return _bits(known.buffers()[1], known)


def floats(numbers: pa.Array) -> Array:
    """Numbers, or texts in plain notation, as float64 with null as NaN.

    The result may be read-only. Other texts raise ArrowInvalid.
    """
    if numbers.type != pa.float64():
        numbers = numbers.cast(pa.float64(), safe=False)
    values = _view(numbers, np.float64)
    if numbers.null_count:
        values = np.where(_bits(numbers.buffers()[0], numbers), values, np.nan)
    return values


def empty_as_null(cells: Texts) -> Texts:
    """Strings straight from Arrow's reader, with null for each empty one."""
    _, offsets, data = cells.buffers()
    filled = np.diff(np.frombuffer(offsets, np.int32, len(cells) + 1)) > 0
    valid = pa.py_buffer(np.packbits(filled, bitorder="little"))
    return pa.Array.from_buffers(pa.string(), len(cells), [valid, offsets, data])


def matches(cells: Texts, pattern: str) -> Array:
    """(rows,) bool: whether each cell holds the pattern."""
    return mask(pc.match_substring_regex(cells, pattern))


def distinct(cells: Texts) -> tuple[list[str], Array]:
    """The different texts, with '' for null, and for each cell the position of its own."""
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    return [text or "" for text in encoded.dictionary.to_pylist()], _view(encoded.indices, np.int32)


def sample(cells: Texts, size: int = 200) -> list[str]:
    """Some cells that are not empty, spread evenly over the column."""
    known = cells.drop_null() if cells.null_count else cells
    if len(known) > size:
        known = take(known, np.linspace(0, len(known) - 1, size).astype(int))
    return known.to_pylist()


def _bits(buffer: pa.Buffer, array: pa.Array) -> Array:
    bits = np.unpackbits(np.frombuffer(buffer or b"", np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def _view(array: pa.Array, dtype: type) -> Array:
    if not len(array):
        return np.empty(0, dtype)
    start = array.offset * np.dtype(dtype).itemsize
    return np.frombuffer(array.buffers()[1], dtype, len(array), start)
