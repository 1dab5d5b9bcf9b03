"""A training table for each set."""

import io
import re
from pathlib import Path

from transect.errors import TransectError
from transect.files import replacing
from transect.plugin.selection import FeatureSet
from transect.selection.results import Selection
from transect.table.writing import write_table


def export_tables(selection: Selection, folder: Path, force: bool) -> list[Path]:
    """Write `01-OUTPUT.csv` and so on. Nothing is written if one would replace a different file."""
    digits = max(2, len(str(len(selection.sets))))
    paths = [
        folder / f"{number:0{digits}}-{_file_name(each.output)}.csv"
        for number, each in enumerate(selection.sets, 1)
    ]

    def content(each: FeatureSet) -> bytes:
        file = io.BytesIO()
        write_table(file, selection.training_table(each))
        return file.getvalue()

    try:
        for path, each in zip(paths, selection.sets, strict=True):
            if not force and path.exists() and path.read_bytes() != content(each):
                raise TransectError(
                    f"{path} holds something else. Choose another folder, or add --force."
                )
        folder.mkdir(parents=True, exist_ok=True)
        for path, each in zip(paths, selection.sets, strict=True):
            with replacing(path) as temporary:
                temporary.write_bytes(content(each))
    except OSError as error:
        raise TransectError(
            f"Cannot write tables into {folder}: {error.strerror}. Choose another folder."
        ) from None
    return paths


def _file_name(name: str) -> str:
    return re.sub(r"\W+", "_", name)[:40].strip("_") or "set"
