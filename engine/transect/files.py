"""Writing a file so that it is either the old one or the whole new one."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from transect.errors import TransectError


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path to write to, with the same suffix. It takes the place of `path` on success."""
    final = Path(path).expanduser().resolve()
    if not final.parent.is_dir():
        raise TransectError(f"Cannot write {path}: its folder does not exist. Make it first.")
    if final.exists() and not final.is_file():
        raise TransectError(f"Cannot write {path}: it is not an ordinary file. Name a file.")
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
