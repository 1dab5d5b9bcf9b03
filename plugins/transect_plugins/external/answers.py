"""Turning what a model returned into responses, or saying what is wrong with it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from transect.plugin import Array, Column, TransectError, to_frame
from transect_plugins.external.callers import Caller


def responses(caller: Caller, answer: Any, target: Column, rows: int) -> Array:
    """(rows, outputs): a number, or a probability for each of the target's classes."""
    # Sorting, merging or grouping reorders a pandas answer, and its index says which row is which.
    if isinstance(answer, pd.Series | pd.DataFrame) and _is_shuffled(answer.index):
        answer = answer.sort_index()
    try:
        values = np.asarray(answer)
    except ValueError:
        raise TransectError(
            f"{caller.name} returned rows of different lengths. It must return an array."
        ) from None
    if values.ndim not in (1, 2) or len(values) != rows:
        raise _wrong_shape(caller, values, rows, "one answer for each row")
    values = values.reshape(rows, -1)
    if not target.levels:
        if values.shape[1] != 1:
            raise _wrong_shape(caller, values, rows, "one number for each row")
        return _finite(caller, values, f" If {target.name} is a class, say so with --kind.")

    count = len(target.levels)
    if values.shape[1] == 1:
        chance = count == 2 and values.dtype.kind == "f" and not ((values < 0) | (values > 1)).any()
        if not chance or caller.classes is not None:
            return np.eye(count)[class_indices(caller, values[:, 0], target)]
        return _finite(caller, np.hstack([1 - values, values]))
    labels = answer.columns if isinstance(answer, pd.DataFrame) else caller.classes
    places = np.arange(count) if labels is None else class_indices(caller, labels, target)
    if values.shape[1] != len(places):
        raise _wrong_shape(caller, values, rows, f"a probability for each of {count} classes")
    probabilities = np.zeros((rows, count))
    probabilities[:, places] = _finite(caller, values)
    if probabilities.min() < -1e-4 or probabilities.max() > 1 + 1e-4:
        raise TransectError(f"{caller.name} returned scores outside 0 to 1. Return probabilities.")
    return probabilities


def class_indices(
    caller: Caller, labels: Sequence[Any] | Array | pd.Index, target: Column
) -> Array:
    """Each label's place among the target's classes."""
    originals = to_frame([target], np.arange(len(target.levels), dtype=float)[:, None]).iloc[:, 0]
    places: dict[Any, int] = {level.casefold(): i for i, level in enumerate(target.levels)}
    places |= {
        label: i for spelling in (target.levels, originals) for i, label in enumerate(spelling)
    }
    codes, distinct = pd.factorize(np.asarray(labels), use_na_sentinel=False)
    found = [places.get(label, places.get(str(label).casefold())) for label in distinct]
    if None in found:
        raise TransectError(
            f"{caller.name} gives the class '{distinct[found.index(None)]}', and {target.name} has "
            f"only {', '.join(target.levels)}. Give the table the labels that the model was fitted "
            f"on, or if {target.name} is a number, add --kind {target.name}=number."
        )
    return np.array(found, int)[codes]


def _is_shuffled(index: pd.Index) -> bool:
    """Whether it numbers the rows from 0, as the model's frame did, but in another order."""
    if index.dtype.kind != "i" or index.is_monotonic_increasing:
        return False
    return np.array_equal(np.sort(index), np.arange(len(index)))


def _finite(caller: Caller, values: Array, hint: str = "") -> Array:
    try:
        numbers = values.astype(float, copy=False)
    except (TypeError, ValueError):
        raise TransectError(
            f"{caller.name} returned '{values.flat[0]}', not a number.{hint}"
        ) from None
    if not np.isfinite(numbers).all():
        raise TransectError(
            f"{caller.name} returned NaN or infinity. It must give a number wherever each input "
            "lies within its range in the table."
        )
    return numbers


def _wrong_shape(caller: Caller, values: Array, rows: int, wanted: str) -> TransectError:
    return TransectError(
        f"{caller.name} returned an array of shape {values.shape} for {rows} rows. "
        f"It must return {wanted}."
    )
