"""From what the user gave, or a session stored, to a model that can be called."""

import contextlib
import os
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from transect.plugin import Stored, TransectError
from transect_plugins.external import archives
from transect_plugins.external.callers import Caller, Function
from transect_plugins.external.committee import Committee
from transect_plugins.external.graphs import Graph

_PICKLES = {".pkl", ".pickle", ".joblib", ".sav", ".p"}


def open_model(given: Any, trust: bool) -> Committee | None:
    """None if it is nothing that we know."""
    callers = _callers(given, trust)
    return Committee(callers) if callers else None


def restore_model(stored: Stored) -> Committee:
    """The models that `Bound.store` kept."""
    callers: list[Caller] = []
    for index, kind in enumerate(stored.json_data["formats"]):
        packed = stored.arrays[str(index)].tobytes()
        if kind == "onnx":
            callers.append(Graph(packed, "The ONNX model"))
            if not callers[-1].pack():
                raise TransectError("it uses ONNX operators that a session may not hold")
        else:
            with _same_versions():
                callers.append(_estimator(archives.unpack_stored(packed)))
    return Committee(callers, bool(stored.json_data.get("split", True)))


def _callers(given: Any, trust: bool) -> list[Caller] | None:
    if isinstance(given, list | tuple):
        each = [_callers(item, trust) for item in given]
        return [caller for some in each for caller in some or ()] if all(each) else None
    if isinstance(given, str):
        return _callers(_objects_only(_import(given)), trust)
    if isinstance(given, Path):
        return _from_file(given, trust)
    if isinstance(given, type):
        raise TransectError(f"{given.__name__} is a class. Give a fitted instance of it.")
    if isinstance(given, Caller):
        return [given]
    if hasattr(given, "predict"):
        return [_estimator(given)]
    if type(given).__name__ == "ModelProto":
        return [Graph(given.SerializeToString(), "The ONNX model")]
    return [Function(given)] if callable(given) else None


def _from_file(path: Path, trust: bool) -> list[Caller] | None:
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    try:
        with _same_versions():
            if ".onnx" in suffixes:
                loaded = Graph(path.read_bytes(), path.name)
            elif ".skops" in suffixes:
                loaded = archives.unpack(path.read_bytes(), path.name, trust)
            elif suffixes & _PICKLES:
                loaded = _unpickle(path, trust)
            else:
                return None
    except TransectError:
        raise
    except (ImportError, AttributeError) as error:
        raise TransectError(
            f"{path.name} needs something that is not installed here: {error}. Install the "
            "libraries that it was made with, or give its own code as --model module:object."
        ) from error
    except Exception as error:
        raise TransectError(
            f"Cannot read the model {path.name}: {type(error).__name__}: {error}"
        ) from error
    return _callers(_objects_only(loaded), trust)


def _unpickle(path: Path, trust: bool) -> Any:
    if not trust:
        raise TransectError(
            f"{path.name} is a pickle, and loading one can run any code. If you trust whoever "
            "made it, add --trust. ONNX and skops files need no trust."
        )
    import joblib

    _import_from_here()
    return joblib.load(path)


def _import(name: str) -> Any:
    _import_from_here()
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:
        raise TransectError(
            f"Cannot load the model {name}: {type(error).__name__}: {error}. "
            "Write module:object, for a module in this folder or an installed one."
        ) from error


def _import_from_here() -> None:
    """As `python -m` does, but last, so that no file here shadows a library."""
    if (here := os.fspath(Path.cwd())) not in sys.path:
        sys.path.append(here)


def _objects_only(loaded: Any) -> Any:
    """Text inside a model's file must not be followed as the name of more code to load."""
    if isinstance(loaded, list | tuple):
        return [_objects_only(each) for each in loaded]
    return None if isinstance(loaded, str | Path) else loaded


def _estimator(model: Any) -> Caller:
    from transect_plugins.external.estimators import Estimator

    return Estimator(model)


@contextlib.contextmanager
def _same_versions() -> Iterator[None]:
    """If loading fails after scikit-learn warned of another version, name that version."""
    with warnings.catch_warnings(record=True, action="always") as heard:
        try:
            yield
        except Exception as error:
            for version in (getattr(w.message, "original_sklearn_version", None) for w in heard):
                if version:
                    raise TransectError(
                        f"The model was saved by scikit-learn {version}, and does not load in the "
                        f"version here ({error}). Install scikit-learn=={version}."
                    ) from error
            raise
    for each in {str(w.message): w for w in heard}.values():
        warnings.warn(each.message, stacklevel=3)
