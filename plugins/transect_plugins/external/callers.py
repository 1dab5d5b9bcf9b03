"""One model of the user's, behind a form that is the same for every library."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from transect.plugin import Array, TransectError

ONE_AT_A_TIME = threading.RLock()
"""Held while code runs that nobody promised to be thread-safe."""


class Caller(ABC):
    """It takes a DataFrame, and gives whatever the model gives."""

    name: str
    inputs: Sequence[str] | None = None
    """Its columns' names. Without them, it gets all inputs in the table's order."""
    width: int | None = None
    """How many columns it takes by position, where it knows no names."""
    task: Literal["regression", "classification"] | None = None
    classes: Sequence[Any] | None = None
    """The labels of its columns of probabilities."""
    hint = ""
    """Added to the message of an error that it raises."""
    parts = 1
    """How many members it is made of."""

    @abstractmethod
    def call(self, frame: pd.DataFrame) -> Any:
        """Numbers, labels or probabilities, one row for each of the frame's."""

    def call_parts(self, frame: pd.DataFrame) -> tuple[Array, Any]:
        """With several parts: their answers, one part after another, and the model's own."""
        raise NotImplementedError

    def labels(self, frame: pd.DataFrame) -> Any | None:
        """The classes that it chooses, where those may not be the most probable ones."""
        return None

    def refit(self, frame: pd.DataFrame, y: pd.Series, seed: int) -> "Caller":
        """A copy, fitted to other rows."""
        raise TransectError(
            f"{self.name} is no estimator, so it cannot be refitted. Leave out --refit."
        )

    def pack(self) -> tuple[str, bytes] | None:
        """A format's name and the model in it, if that is safe to load from any file."""
        return None


class Function(Caller):
    """Any callable from a DataFrame to an array."""

    hint = " It is called with a DataFrame of the inputs."

    def __init__(self, function: Callable[[pd.DataFrame], Any]) -> None:
        self._function = function
        self.name = getattr(function, "__name__", type(function).__name__)
        if self.name == "<lambda>":
            self.name = "an unnamed function"
        # Such as `classifier.predict_proba`, whose columns are in its owner's order.
        owner = getattr(function, "__self__", None)
        if (classes := getattr(owner, "classes_", None)) is not None:
            self.task, self.classes = "classification", np.ravel(classes).tolist()
        if (names := getattr(owner, "feature_names_in_", None)) is not None:
            self.inputs = column_names(names)

    def call(self, frame: pd.DataFrame) -> Any:
        with ONE_AT_A_TIME:
            return self._function(frame)


def column_names(names: Iterable[Any]) -> list[str] | None:
    """None for those that LightGBM makes up for the columns of an array."""
    texts = [str(name) for name in names]
    return None if all(re.fullmatch(r"Column_\d+", text) for text in texts) else texts
