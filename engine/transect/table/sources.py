"""Opening whatever a user calls a table. The content tells the format, never the extension."""

import bz2
import contextlib
import gzip
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from transect.errors import TransectError
from transect.table import words
from transect.table.cells import Source
from transect.table.delimited import open_text
from transect.table.reading import Reading

_PACKED: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_OTHER_FORMATS = {
    rb"\x89HDF": "an HDF5 file, such as a saved session",
    rb"%PDF": "a PDF document",
    rb"SQLite format": "a database",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": "HTML or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


@contextlib.contextmanager
def open_source(table: Any, reading: Reading, expected: Collection[str] = ()) -> Iterator[Source]:
    """Open a local path, '-' for standard input, an open file or a table in memory.

    `expected` holds names that its header should have.
    """
    if not (isinstance(table, str | os.PathLike) or hasattr(type(table), "read")):
        from transect.table.frames import open_frame

        yield open_frame(table)
        return
    with contextlib.ExitStack() as stack:
        file, name = _open_file(table, stack)
        with _damage_named(name):
            source = _open_format(file, name, reading, expected, stack)
        source.name = Path(re.sub(r"(?i)\.(gz|bz2|xz|zip)$", "", name)).stem
        read = source.blocks

        def blocks(wanted: Any) -> Iterator[Any]:
            with _damage_named(name):
                yield from read(wanted)

        source.blocks = blocks
        yield source


@contextlib.contextmanager
def _damage_named(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise TransectError(f"{name} is damaged or cut short ({error}). Export it again.") from None


def _open_file(table: Any, stack: contextlib.ExitStack) -> tuple[IO[bytes], str]:
    """A file that can be read twice, and its name. A stream is copied to disk first."""
    stream: Any
    if table == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise TransectError("Nothing is piped to standard input. Pipe a table, or name a file.")
        stream, name = sys.stdin.buffer, "table"
    elif hasattr(table, "read"):
        stream, name = table, "table"
    else:
        path = Path(os.path.expanduser(table))  # noqa: PTH111 (pathlib's fails on ~$book.xlsx)
        stream, name = stack.enter_context(_open_path(path, str(table))), path.name
        if stream.seekable():
            return stream, name
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 (the stack closes it)
    if isinstance(stream.read(0), str):
        copy.writelines(line.encode() for line in stream)
    else:
        shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy, name


def _open_path(path: Path, typed: str) -> IO[bytes]:
    if re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", typed):
        raise TransectError(f"'{typed}' is an address. Download the table, and name the file.")
    try:
        if path.is_dir():
            raise TransectError(f"'{typed}' is a folder. Name a table inside it.")
        return path.open("rb")
    except FileNotFoundError:
        beside = sorted(each.name for each in path.parent.glob("*") if each.is_file())
        remedy = words.suggestion(path.name, beside) or "Check the name and the folder."
        raise TransectError(f"The file '{typed}' does not exist. {remedy}") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise TransectError(
            f"Cannot open '{typed[:200]}': {cause}. Name a readable file."
        ) from None


def _open_format(
    file: IO[bytes],
    name: str,
    reading: Reading,
    expected: Collection[str],
    stack: contextlib.ExitStack,
) -> Source:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    start = file.read(64)
    file.seek(0)
    packed = _unpacked(file, start, name)
    if packed is None and start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from transect.table.workbooks import open_workbook

        return open_workbook(file, name, reading, expected)
    if start.startswith(b"PAR1\x15"):
        from transect.table.frames import open_parquet

        return open_parquet(file, name)
    if start.startswith(b"\x93NUMPY"):
        return _open_array(file, name)
    for pattern, what in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise TransectError(f"{name} is {what}. Give a table as CSV, xlsx, ods or Parquet.")
    if packed is not None:
        file, size = stack.enter_context(packed), 0
    return open_text(file, name, size, reading, expected)


def _unpacked(file: IO[bytes], start: bytes, name: str) -> Any:
    """The text inside a compressed file, or None if it is not one."""
    for magic, opener in _PACKED.items():
        if re.match(magic, start):
            return opener(file)
    if not start.startswith(b"PK\x03\x04"):
        return None
    archive = zipfile.ZipFile(file)
    if {"[Content_Types].xml", "mimetype", "xl/workbook.xml"} & set(archive.namelist()):
        return None
    parts = [p for p in archive.infolist() if not (p.is_dir() or p.filename.startswith("__MACOSX"))]
    if len(parts) != 1 or parts[0].flag_bits & 1:
        raise TransectError(
            f"{name} holds several files or has a password. Unpack the table first."
        )
    try:
        return archive.open(parts[0])
    except NotImplementedError:  # such as Deflate64, which Windows uses for large files
        raise TransectError(
            f"{name} is packed by a method that cannot be read here. Unpack the table first."
        ) from None


def _open_array(file: IO[bytes], name: str) -> Source:
    import numpy as np

    from transect.table.frames import open_frame

    try:
        return open_frame(np.load(file, allow_pickle=False))
    except (ValueError, MemoryError) as error:
        raise TransectError(f"{name} cannot be read ({error}). Save it as CSV.") from None
