"""Reads the datasets of a file that cannot be trusted.

This runs as a process of its own, so that whatever a damaged file does to the HDF5 library cannot
harm the caller. It writes a line of JSON to standard output, with each array's type and size or
with what is wrong, and then the arrays' bytes.
"""

import json
import sys
from pathlib import Path

import h5py
import numpy as np

FORMAT = b"transect-session"
VERSION = 1
MOST_BYTES = 16 << 30
MOST_DOCUMENT_BYTES = 128 << 20
MOST_DATASETS = 10_000
_FILTERS = {h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_FLETCHER32}


class Refused(Exception):
    """The message finishes a sentence that starts with the file's name."""


def allowance(file_bytes: int) -> int:
    """How many bytes a file of this size may unpack to."""
    return min(MOST_BYTES, (512 << 20) + 200 * file_bytes)


def read_datasets(path: Path) -> dict[str, np.ndarray]:
    """The document and the numbered arrays, by name."""
    if not h5py.is_hdf5(path):
        raise Refused("is not a Transect session. `transect explore TABLE` makes one")
    with h5py.File(path, "r", locking=False) as file:
        if np.asarray(file.attrs.get("format", b"")).tobytes() != FORMAT:
            raise Refused("is an HDF5 file, but not a Transect session")
        if (version := int(file.attrs["version"])) > VERSION:
            raise Refused(
                f"has session format {version}, and this Transect reads up to {VERSION}. "
                "Upgrade Transect"
            )
        group = _member(file, "arrays", h5py.Group)
        if len(group) > MOST_DATASETS:
            raise Refused("is damaged: it has too many arrays")
        datasets = {str(n): _dataset(group, str(n)) for n in range(len(group))}
        datasets["document"] = _dataset(file, "document")
        if (
            sum(dataset.nbytes for dataset in datasets.values()) > allowance(path.stat().st_size)
            or datasets["document"].nbytes > MOST_DOCUMENT_BYTES
        ):
            raise Refused("is damaged: it claims more data than a session of its size can hold")
        return {name: dataset[()] for name, dataset in datasets.items()}


def _member(group: h5py.Group, name: str, kind: type) -> h5py.HLObject:
    link = group.get(name, getlink=True)
    if link is not None and not isinstance(link, h5py.HardLink):
        raise Refused("is refused: it links to data elsewhere")
    if not isinstance(member := group[name], kind):
        raise Refused(f"is damaged: '{name}' is of the wrong kind")
    return member


def _dataset(group: h5py.Group, name: str) -> h5py.Dataset:
    dataset = _member(group, name, h5py.Dataset)
    layout = dataset.id.get_create_plist()
    if layout.get_layout() == h5py.h5d.VIRTUAL or layout.get_external_count():
        raise Refused("is refused: it links to data elsewhere")
    if {layout.get_filter(i)[0] for i in range(layout.get_nfilters())} - _FILTERS:
        raise Refused("is refused: it needs an unknown filter")
    if dataset.dtype.kind not in "biuf" or dataset.ndim != 1:
        raise Refused(f"is damaged: '{name}' is not a list of numbers")
    # HDF5 gives zeros for a chunk that is missing from its index, which has no checksum.
    if dataset.chunks and dataset.id.get_num_chunks() != -(-dataset.size // dataset.chunks[0]):
        raise Refused(f"is damaged: a part of '{name}' is missing")
    return dataset


def _main(path: Path) -> None:
    if sys.platform == "linux":
        import resource

        # A chunk can inflate far past its declared size before HDF5 notices.
        most = (1 << 30) + 3 * allowance(path.stat().st_size)
        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(
            resource.RLIMIT_DATA, (most if ceiling < 0 else min(most, ceiling), ceiling)
        )
    try:
        datasets = read_datasets(path)
        answer: dict[str, object] = {
            "arrays": {k: (v.dtype.str, v.size) for k, v in datasets.items()}
        }
    except Refused as refusal:
        datasets, answer = {}, {"refused": str(refusal)}
    except Exception as error:
        datasets, answer = {}, {"damaged": str(error) or type(error).__name__}
    sys.stdout.buffer.writelines(
        [json.dumps(answer).encode() + b"\n", *(v.data for v in datasets.values())]
    )


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
