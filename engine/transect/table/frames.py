"""Tables whose columns already have types: pandas, Polars, Arrow, NumPy and Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from transect.errors import TransectError
from transect.records import Array
from transect.table import arrays, limits, words
from transect.table.arrays import Texts
from transect.table.cells import Block, Heading, Source
from transect.table.columns import Scalar
from transect.table.numbers import unambiguous

_BATCH_CELLS = 2_000_000


def open_frame(table: Any) -> Source:
    """A table that is already in memory. Its rows are numbered from 0, as `iloc` does."""
    if hasattr(table, "collect") and not isinstance(table, pd.DataFrame):
        table = table.collect()  # Polars' LazyFrame
    try:
        if isinstance(table, pd.DataFrame | pd.Series):
            frame = pd.DataFrame(table)
        elif hasattr(table, "__arrow_c_stream__"):
            frame = _from_arrow(pa.table(table))
        elif isinstance(table, dict) and not any(map(np.ndim, table.values())):
            frame = pd.DataFrame([table])
        else:
            frame = pd.DataFrame(table).infer_objects()
    except (ValueError, TypeError, pa.ArrowException) as error:
        raise TransectError(
            f"This {type(table).__name__} cannot be read as a table ({error}). "
            "Give a path, a pandas or Polars frame, or an array of rows and columns."
        ) from None
    limits.check_width(frame.shape[1])
    source = _source("table", frame, lambda names: [frame], len(frame))
    if not hasattr(table, "columns") and isinstance(frame.columns, pd.RangeIndex):
        for position, heading in enumerate(source.headings):
            heading.name = source.names[position] = f"x{position}"
            heading.named = False
    return source


def open_parquet(file: IO[bytes], name: str) -> Source:
    """A Parquet file, read a batch at a time."""
    parquet = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
    stored = parquet.schema_arrow
    limits.check_width(len(stored))
    schema = pa.schema([each for each in stored if not each.name.startswith("__index_level_")])

    def batches(wanted: Sequence[int]) -> Iterator[pd.DataFrame]:
        size = max(_BATCH_CELLS // max(len(wanted), 1), 1000)
        names = [schema.names[position] for position in wanted]
        for batch in parquet.iter_batches(size, columns=names, use_threads=False):
            yield _from_arrow(pa.table(batch).select(names)).set_axis(list(wanted), axis=1)

    return _source(name, _from_arrow(schema.empty_table()), batches, parquet.metadata.num_rows)


def _from_arrow(table: pa.Table) -> pd.DataFrame:
    """Each column gets one pandas type, whether or not this batch has a null in it."""
    fields = [each.with_type(_plain_type(each.type)) for each in table.schema]
    return table.cast(pa.schema(fields)).to_pandas(date_as_object=False, ignore_metadata=True)


def _plain_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int32(), _plain_type(kind.value_type), kind.ordered)
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.float64() if pa.types.is_decimal(kind) else kind


def _source(name: str, sample: pd.DataFrame, batches: Any, rows: int) -> Source:
    series = [column for _, column in sample.items()]
    headings = [_heading(label, column.dtype) for label, column in sample.items()]
    for level, label in enumerate(sample.index.names):
        if label is not None and label not in sample.columns:
            series.append(sample.index.get_level_values(level).to_series())
            headings.append(_heading(label, series[-1].dtype))
            headings[-1].aside = True

    def blocks(wanted: Sequence[int]) -> Iterator[Block]:
        start = 0
        for batch in batches(wanted):
            columns = series if batch is sample else batch
            cells = [_cells(columns[position], headings[position]) for position in wanted]
            yield Block(cells, np.arange(start, start + len(batch)))
            start += len(batch)

    return Source(name, headings, blocks, rows=rows, is_frame=True)


def _heading(label: Any, dtype: Any) -> Heading:
    parts = label if isinstance(label, tuple) else (label,)
    heading = Heading(words.tidy(" ".join(map(str, parts))) or "unnamed")
    if label != heading.name:
        heading.origin["label"] = tuple(map(_scalar, label)) if parts is label else _scalar(label)
    if isinstance(dtype, pd.CategoricalDtype):
        heading.origin["ordered"] = bool(dtype.ordered)
        heading.origin["categories"] = ()
        dtype = dtype.categories.dtype
    elif dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
        heading.time = True
        heading.unit = "UTC" if getattr(dtype, "tz", None) else ""
    elif dtype.kind == "m":
        heading.unit = "s"
    heading.origin["dtype"] = str(dtype.subtype if isinstance(dtype, pd.SparseDtype) else dtype)
    return heading


def _cells(column: pd.Series, heading: Heading) -> Texts | Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        texts = _remember(column.cat.categories, heading, every=True)
        heading.origin["categories"] = tuple(heading.values.values())
        return _decoded(texts, column.cat.codes.to_numpy())
    if heading.time:
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.to_timestamp()
        micros = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy("M8[us]")
        return np.where(np.isnat(micros), np.nan, micros.astype(np.int64) / 1e6)
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    try:
        codes, found = pd.factorize(column)
    except (TypeError, pa.ArrowException):  # cells that hold lists
        codes, found = pd.factorize(column.map(str))
    return _decoded(_remember(found, heading, every=False), codes)


def _remember(values: Iterable[Any], heading: Heading, *, every: bool) -> list[str]:
    """The text for each value. The heading keeps the values that are not simply their text."""
    texts = []
    for value in map(_scalar, values):
        texts.append(unambiguous(value) if isinstance(value, float) and not every else str(value))
        if every or not isinstance(value, str):
            heading.values[texts[-1]] = value
    return texts


def _decoded(texts: list[str], codes: Array) -> Texts:
    return arrays.take(arrays.texts([*texts, None]), np.where(codes < 0, len(texts), codes))


def _scalar(value: Any) -> Scalar:
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    return value if isinstance(value, bool | int | float | str) else str(value)
