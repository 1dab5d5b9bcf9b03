"""A tree of JSON values and arrays, to and from one HDF5 file. See docs/session-format.md."""

import hashlib
import io
import json
import math
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np

from transect.errors import TransectError
from transect.files import replacing
from transect.records import Array

_ALONE = 4 << 20
"""Bytes from which an array is a dataset of its own, and not compressed."""
_CHUNK = 1 << 20


def write_tree(path: Path, tree: dict[str, Any]) -> None:
    """Replace `path` atomically."""
    import h5py

    from transect.session import hdf5

    packer = _Packer()
    document = json.dumps(tree, default=packer.refer, separators=(",", ":")).encode()
    # HDF5 copes badly with a failed write, so it writes to memory and Python writes to the disk.
    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v108", "v108")) as file:
        file.attrs["format"] = np.bytes_(hdf5.FORMAT)
        file.attrs["version"] = hdf5.VERSION
        file.create_group("arrays")
        named = {f"arrays/{n}": parts for n, parts in enumerate(packer.datasets)}
        for name, parts in (named | {"document": [np.frombuffer(document, np.uint8)]}).items():
            data = parts[0] if len(parts) == 1 else np.concatenate(parts)
            squeeze = name == "document" or parts[0].nbytes < _ALONE
            file.create_dataset(
                name,
                data=data,
                chunks=(min(len(data), _CHUNK // data.itemsize),),
                fletcher32=True,
                shuffle=squeeze and data.itemsize > 1,
                compression=1 if squeeze else None,
            )
    unpacked = len(document) + sum(part.nbytes for parts in packer.datasets for part in parts)
    if (
        unpacked > hdf5.allowance(image.getbuffer().nbytes)
        or len(document) > hdf5.MOST_DOCUMENT_BYTES
    ):
        raise TransectError(
            f"The session is too large to save ({unpacked >> 20:,} MB). "
            "Delete some steps of the timeline, or use fewer rows."
        )
    with replacing(path) as draft:
        draft.write_bytes(image.getbuffer())


def read_tree(path: Path) -> dict[str, Any]:
    """What `write_tree` was given, with tuples as lists."""
    if not path.is_file():
        raise TransectError(f"There is no session file {path}. `transect explore TABLE` makes one.")
    if not os.access(path, os.R_OK):
        raise TransectError(f"You have no permission to read {path}.")
    datasets = _read_apart(path)

    def resolve(node: dict[str, Any]) -> Any:
        place = node.get("$array")
        if not isinstance(place, dict) or "dataset" not in place:
            return node
        start, shape = place["start"], place["shape"]
        if min([start, *shape]) < 0:
            raise ValueError("an array has a negative size")
        if not math.prod(shape):
            return np.empty(shape, _plain_type(np.dtype(place["type"])))
        flat = datasets[str(place["dataset"])][start : start + math.prod(shape)]
        return flat.reshape(shape)

    try:
        return json.loads(datasets["document"].tobytes(), object_hook=resolve)
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError) as error:
        raise damaged(path, f"{type(error).__name__}: {error}") from None


def _read_apart(path: Path) -> dict[str, Array]:
    """The file's datasets, from `hdf5.py` in a process of its own."""
    # With -P and our own path, it imports what we would, and nothing from the current folder.
    command = [sys.executable, "-P", str(Path(__file__).with_name("hdf5.py")), str(path.absolute())]
    places = os.pathsep.join(filter(None, sys.path))
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": places}
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, **pipes) as reader:
        assert isinstance(reader.stdout, io.BufferedReader)
        limit = threading.Timer(60 + path.stat().st_size / 5e6, reader.kill)
        limit.start()
        try:
            stopped: dict[str, Any] = {"damaged": "the HDF5 library stopped or hung on it"}
            answer = json.loads(reader.stdout.readline() or "null") or stopped
            datasets = {
                k: np.empty(size, kind) for k, (kind, size) in answer.get("arrays", {}).items()
            }
            if any(reader.stdout.readinto(each.data) < each.nbytes for each in datasets.values()):
                answer = stopped
        finally:
            limit.cancel()
            reader.kill()
    if "refused" in answer:
        raise TransectError(f"{path} {answer['refused']}.")
    if "damaged" in answer:
        raise damaged(path, answer["damaged"])
    return datasets


def damaged(path: Path, detail: str) -> TransectError:
    """The error for a session file that cannot be read."""
    return TransectError(
        f"{path} is damaged or incomplete ({detail[:200]}). Copy it again, or restore a backup."
    )


def _plain_type(dtype: np.dtype) -> np.dtype:
    if dtype.kind not in "biuf":
        raise TypeError(f"a session holds only numbers and booleans in arrays, not {dtype}")
    return dtype


class _Packer:
    """Gives each distinct array a place. Small ones of a type share a dataset, since a timeline
    has thousands and HDF5 spends kilobytes on each dataset."""

    def __init__(self) -> None:
        self.datasets: list[list[Array]] = []
        self._lengths: list[int] = []
        self._dataset_for: dict[object, int] = {}
        self._places: dict[object, tuple[int, int]] = {}

    def refer(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a session cannot hold a {type(value).__name__}")
        flat = np.ascontiguousarray(value, _plain_type(value.dtype)).reshape(-1)
        dataset, start = self._place(flat) if flat.size else (None, 0)
        place = {"dataset": dataset, "start": start, "shape": value.shape, "type": value.dtype.name}
        return {"$array": place}

    def _place(self, flat: Array) -> tuple[int, int]:
        content = flat.dtype, hashlib.sha256(flat.view(np.uint8).data).digest()
        if content not in self._places:
            home = content if flat.nbytes >= _ALONE else flat.dtype
            dataset = self._dataset_for.setdefault(home, len(self.datasets))
            if dataset == len(self.datasets):
                self.datasets.append([])
                self._lengths.append(0)
            self._places[content] = dataset, self._lengths[dataset]
            self.datasets[dataset].append(flat)
            self._lengths[dataset] += len(flat)
        return self._places[content]
