"""ONNX models."""

import functools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from transect.plugin import Array, TransectError
from transect_plugins.external.callers import Caller

_STORED_OPERATORS = re.compile(
    "Abs|Add|And|ArgMax|BatchNormalization|Cast|Clip|Concat|Constant|Div|Dropout|Elu|Equal|Erf|Exp|"
    "Flatten|Gather|Gelu|Gemm|Greater|Identity|IsNaN|LayerNormalization|LeakyRelu|Less|Log|MatMul|"
    "Max|Mean|Min|Mul|Neg|Not|Or|Pow|Reciprocal|ReduceMax|ReduceMean|ReduceSum|Relu|Reshape|Selu|"
    "Sigmoid|Slice|Softmax|Softplus|Split|Sqrt|Squeeze|Sub|Sum|Tanh|Transpose|Unsqueeze|Where"
)
"""With those of ai.onnx.ml, what a session may hold. None loops or makes a tensor from a size."""
_TYPES = {"float": np.float32, "double": np.float64, "string": np.str_}


class Graph(Caller):
    """One tensor of all the columns by position, or one named input for each column."""

    def __init__(self, data: bytes, name: str) -> None:
        try:
            import onnx
            import onnxruntime  # noqa: F401
        except ImportError:
            raise TransectError(
                f"Reading {name} needs Transect's extra `onnx`. Install it."
            ) from None
        self._data, self.name = data, name
        model = onnx.load_model_from_string(data)
        if any(part.external_data for part in _within(model) if isinstance(part, onnx.TensorProto)):
            raise TransectError(f"{name} keeps weights in other files. Export it as a single file.")
        nodes = model.graph.node
        self.storable = not model.functions and all(
            node.domain == "ai.onnx.ml"
            or (not node.domain and _STORED_OPERATORS.fullmatch(node.op_type))
            for node in nodes
        )
        for attribute in (each for node in nodes for each in node.attribute):
            if attribute.name.startswith("classlabels_"):
                self.classes = [s.decode() for s in attribute.strings] or list(attribute.ints)
                self.task = "classification"
        if not self.task and any(node.op_type.endswith("Regressor") for node in nodes):
            self.task = "regression"
        if not model.graph.input:
            raise TransectError(f"{name} holds no ONNX model. Export it again.")
        weights = {each.name for each in model.graph.initializer}
        feeds = [each for each in model.graph.input if each.name not in weights]
        shapes = [[d.dim_value for d in each.type.tensor_type.shape.dim] for each in feeds]
        self._batch = shapes[0][0] if shapes[0] else 0
        if len(feeds) > 1:
            self.inputs = [each.name for each in feeds]
        else:
            self.width = int(np.prod(shapes[0][1:])) or None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    @functools.cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        return onnxruntime.InferenceSession(self._data, options, providers=["CPUExecutionProvider"])

    def call(self, frame: pd.DataFrame) -> Any:
        outputs = self._run(frame)
        # A classifier gives its labels, and then its probabilities as a tensor or as maps.
        answer = next(
            (each for each in outputs if each.dtype.kind in "fO" and not _is_text(each)), outputs[0]
        )
        return pd.DataFrame(answer.tolist()) if isinstance(answer.flat[0], dict) else answer

    def labels(self, frame: pd.DataFrame) -> Any | None:
        first, *others = self._run(frame)
        return first if others and (first.dtype.kind in "iub" or _is_text(first)) else None

    def pack(self) -> tuple[str, bytes] | None:
        return ("onnx", self._data) if self.storable else None

    def _run(self, frame: pd.DataFrame) -> list[Array]:
        feeds = {}
        for feed in self._session.get_inputs():
            kind = feed.type.removeprefix("tensor(").removesuffix(")")
            cells = frame[feed.name] if self.inputs else frame
            missing = "" if kind == "string" else np.nan
            values = cells.to_numpy(object if kind == "string" else float, na_value=missing)
            if kind not in _TYPES and np.isnan(values).any():
                raise ValueError(f"{feed.name} takes no missing value")
            shape = [size if isinstance(size, int) else -1 for size in feed.shape[1:]]
            feeds[feed.name] = values.astype(_TYPES.get(kind, kind)).reshape(len(frame), *shape)
        size = self._batch or len(frame)
        batches = []
        for start in range(0, len(frame), size):
            rows = np.minimum(np.arange(start, start + size), len(frame) - 1)  # pads a fixed batch
            batches.append(self._session.run(None, {k: v[rows] for k, v in feeds.items()}))
        return [np.concatenate(output)[: len(frame)] for output in zip(*batches, strict=True)]


def _is_text(output: Array) -> bool:
    return isinstance(output.flat[0], str)


def _within(message: Any) -> Iterator[Any]:
    """A protobuf message and all those nested in it."""
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for each in [value] if hasattr(value, "ListFields") else value:
                yield from _within(each)
