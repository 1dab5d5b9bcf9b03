"""Writing a file so that it is either the old one or the whole new one."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from transect.errors import TransectError

_HDF5 = b"\x89HDF\r\n\x1a\n"


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a place where no file can go, which is best known before any long work."""
    try:
        final = Path(path).expanduser().resolve()
        if not final.parent.is_dir():
            problem = "its folder does not exist. Make it first"
        elif final.exists() and not final.is_file():
            problem = "it is not an ordinary file. Name a file"
        elif not os.access(final.parent, os.W_OK):
            problem = "its folder is read-only. Choose another place"
        else:
            return
    except OSError as error:
        problem = f"{error.strerror}. Choose another name"
    raise TransectError(f"Cannot write {path}: {problem}.")


def check_exportable(path: str | os.PathLike[str]) -> None:
    """As `check_writable`, for a page or a table, which must never take the place of a session."""
    check_writable(path)
    if is_hdf5(path):
        raise TransectError(f"{path} is a session or other HDF5 file. Choose another name.")


def is_hdf5(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts as a session does, whatever its name."""
    with contextlib.suppress(OSError), Path(path).expanduser().open("rb") as file:
        return file.read(len(_HDF5)) == _HDF5
    return False


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, with the same suffix. It takes the place of `path` on success."""
    check_writable(path)
    final = Path(path).expanduser().resolve()
    draft = final.with_name(f".transect-{secrets.token_hex(4)}{final.suffix}")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    except OSError as error:
        raise TransectError(
            f"Cannot write {path}: {error.strerror or error}. Any earlier file there is unchanged. "
            "Free some space, close the programs that hold it, or choose another place."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def free_name(stem: str, *suffixes: str) -> Path:
    """A name in the current folder with the first suffix, numbered until it is free with each."""
    name, number = stem, 1
    while any(Path(name + suffix).exists() for suffix in suffixes):
        number += 1
        name = f"{stem}-{number}"
    return Path(name + suffixes[0])
