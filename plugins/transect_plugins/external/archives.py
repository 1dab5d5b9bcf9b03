"""Estimators in skops archives, which load without running code.

A session stores only estimators that predict in NumPy or by walking trees. The tree walkers check
no bounds, so every tree is checked here before it is used.
"""

import importlib.util
import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from transect.plugin import Array, TransectError

MOST_BYTES = 1 << 30
_MOST_TERMS = 100_000
_ACCEPTED = (
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.neural_network._stochastic_optimizers.",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn._loss.",
    "numpy.dtype",
)
"""Prefixes of the types that we trust beyond those that skops trusts by itself."""
_STORED = (
    *_ACCEPTED,
    "builtins.",
    "numpy.",
    *(
        f"sklearn.{module}."
        for module in (
            "compose",
            "cross_decomposition",
            "dummy",
            "decomposition._pca",
            "ensemble._bagging",
            "ensemble._forest",
            "ensemble._gb",
            "ensemble._hist_gradient_boosting",
            "impute._base",
            "linear_model",
            "neural_network",
            "pipeline",
            "preprocessing",
            "tree",
        )
    ),
)


def pack(model: Any) -> bytes | None:
    """The archive for a session, or None if `unpack_stored` would refuse it."""
    if not importlib.util.find_spec("skops") or not type(model).__module__.startswith("sklearn."):
        return None
    import skops.io

    try:
        packed = skops.io.dumps(model)
        unpack_stored(packed)
    except Exception:
        return None
    return packed


def unpack_stored(packed: bytes) -> Any:
    """An estimator from a session file."""
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        if sum(item.file_size for item in archive.infolist()) > min(len(packed), MOST_BYTES):
            raise TransectError("its archive unpacks to more than it should")
        types: set[str] = set()

        def collect(node: dict[str, Any]) -> None:
            if "__loader__" in node:
                types.add(f"{node['__module__']}.{node['__class__']}")

        json.loads(archive.read("schema.json"), object_hook=collect)
    if others := sorted(name for name in types if not name.startswith(_STORED)):
        raise TransectError(f"it holds {others[0]}, which a session may not")
    model = unpack(packed, "it", trust=False)
    for part, _ in _parts(model, None):
        if getattr(part, "memory", None) is not None:
            raise TransectError("its pipeline names a folder")
        if type(part).__name__ == "PolynomialFeatures" and _many_terms(part):
            raise TransectError("its polynomial has too many terms")
    return model


def unpack(packed: bytes, name: str, trust: bool) -> Any:
    """An estimator from an archive. Types that we do not know need `trust`."""
    try:
        import skops.io
    except ImportError:
        raise TransectError(f"Reading {name} needs Transect's extra `skops`. Install it.") from None
    extra = skops.io.get_untrusted_types(data=packed)
    unknown = [each for each in extra if not each.startswith(_ACCEPTED)]
    if unknown and not trust:
        raise TransectError(
            f"{name} holds {', '.join(unknown)}, which could run code. "
            "If you trust whoever made it, add --trust."
        )
    model = skops.io.loads(packed, trusted=extra)
    if not trust and not all(_sound(part, width) for part, width in _parts(model, None)):
        raise TransectError(
            f"{name} holds trees that cannot be checked. If you made it, add --trust."
        )
    return model


def _parts(value: Any, width: int | None) -> Iterator[tuple[Any, int | None]]:
    """Every object within, with the number of columns that its owners will give it."""
    if isinstance(value, np.ndarray):
        inside = list(value.flat) if value.dtype.hasobject else []
    elif isinstance(value, dict | list | tuple):
        inside = list(value.values() if isinstance(value, dict) else value)
    else:
        own = getattr(value, "n_features_in_", None)
        if type(value).__module__.startswith(("sklearn.tree", "sklearn.ensemble")) and own:
            width = min(own, width or own)
        elif own:
            width = None
        yield value, width
        inside = [] if callable(value) else list(getattr(value, "__dict__", {}).values())
    for each in inside:
        yield from _parts(each, width)


def _sound(part: Any, width: int | None) -> bool:
    kind = type(part).__name__
    if kind == "Tree":
        if not 0 < part.node_count <= part.capacity or part.n_outputs < 1 or part.max_n_classes < 1:
            return False
        left = part.children_left
        return _walkable(left != -1, left, part.children_right, part.feature, width)
    if kind == "TreePredictor":
        nodes = part.nodes
        if not len(nodes) or nodes["is_categorical"].any():
            return False
        inner = nodes["is_leaf"] == 0
        return _walkable(inner, nodes["left"], nodes["right"], nodes["feature_idx"], width)
    if kind.startswith("GradientBoosting") and hasattr(part, "estimators_"):
        # Its compiled loop takes each stage for a tree, and writes a column for each.
        start = part._raw_predict_init(np.zeros((1, part.n_features_in_), np.float32))
        trees = {type(stage.tree_).__name__ for stage in part.estimators_.flat}
        return trees == {"Tree"} and start.shape == (1, part.estimators_.shape[1])
    return True


def _walkable(inner: Array, left: Array, right: Array, feature: Array, width: int | None) -> bool:
    """Whether every branch leads on to a later node, and reads a column that is there."""
    here = np.flatnonzero(inner)
    children = np.stack([left[here], right[here]])
    onward = np.all((children > here) & (children < len(inner)))
    return bool(onward and np.all((feature[here] >= 0) & (feature[here] < (width or 0))))


def _many_terms(polynomial: Any) -> bool:
    degree = int(max(np.max(polynomial.degree), getattr(polynomial, "_max_degree", 0)))
    return degree > 20 or getattr(polynomial, "_n_out_full", 0) > _MOST_TERMS
