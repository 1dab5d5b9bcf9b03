"""The user's models as an ensemble."""

import contextlib
import functools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from transect.plugin import (
    Array,
    Column,
    Ensemble,
    OwnModel,
    Prediction,
    Sample,
    Stored,
    Training,
    TransectError,
    checkpoint,
    find_column,
    to_frame,
)
from transect_plugins.external.answers import class_indices, responses
from transect_plugins.external.callers import Caller

ROWS_A_CALL = 1 << 17


class Committee(OwnModel):
    """One model, whose members are its own parts if it has any, or several, each one member."""

    def __init__(self, callers: Sequence[Caller], split: bool = True) -> None:
        """Without `split`, a lone forest is one member: it is the only copy of `--refit 1`."""
        self.callers, self._split = callers, split
        names = list(dict.fromkeys(caller.name for caller in callers))
        self.name = ", ".join(names[:3]) + (" and others" if len(names) > 3 else "")
        tasks = {caller.task for caller in callers if caller.task}
        if len(tasks) > 1:
            raise TransectError(f"The list of {self.name} mixes regressors and classifiers.")
        self.task = tasks.pop() if tasks else None
        labels = (caller.classes for caller in callers if caller.classes is not None)
        self.classes = list(dict.fromkeys(label for some in labels for label in some))
        if all(caller.inputs for caller in callers):
            self.inputs = list(dict.fromkeys(n for caller in callers for n in caller.inputs or ()))

    def bind(self, inputs: Sequence[Column], target: Column) -> Ensemble:
        return Bound([Wired(caller, inputs, target) for caller in self.callers], self._split)

    def fit(self, training: Training) -> Ensemble:
        wired = [Wired(caller, training.inputs, training.target) for caller in self.callers]
        return Bound(training.each_member(functools.partial(_refit, wired)), split=False)


class Wired:
    """A model with its columns found among the table's."""

    def __init__(self, caller: Caller, inputs: Sequence[Column], target: Column) -> None:
        self.caller, self.inputs, self.target = caller, inputs, target
        names = [column.name for column in inputs]
        if caller.inputs is None and caller.width not in (None, len(inputs)):
            raise TransectError(
                f"{caller.name} takes {caller.width} unnamed columns, and there are {len(inputs)} "
                f"inputs ({', '.join(names)}). List its columns, in order, with --inputs."
            )
        self._read = [find_column(name, names) for name in caller.inputs or names]
        self._takes_missing: dict[int, bool] = {}

    def frame(self, points: Array) -> pd.DataFrame:
        """Its columns, under its names. A missing cell is filled only if it cannot take one."""
        gaps = np.flatnonzero(np.isnan(points).any(axis=0)).tolist()
        if refused := [i for i in gaps if not self._can_miss(i)]:
            points = points.copy()
            for i in refused:
                points[np.isnan(points[:, i]), i] = self.inputs[i].typical
        return self._frame(points)

    def predict(self, points: Array, split: bool) -> Prediction:
        frame, count = self.frame(points), self.caller.parts if split else 1
        with blamed_on(self.caller):
            parts, whole = (
                self.caller.call_parts(frame) if count > 1 else (None, self.caller.call(frame))
            )
        mean = responses(self.caller, whole, self.target, len(points))
        if parts is None:
            return Prediction(mean[None], mean)
        members = responses(self.caller, parts, self.target, count * len(points))
        return Prediction(members.reshape(count, *mean.shape), mean)

    def assumed(self) -> Iterator[str]:
        """What was taken for granted about the model, judging by one answer."""
        name, classes = self.caller.name, self.target.levels
        if self.caller.width:
            order = ", ".join(column.name for column in self.inputs)
            yield f"{name} has no column names, so it was given {order}, in that order."
        if not classes:
            return
        with blamed_on(self.caller):
            answer = self.caller.call(self.frame(np.array([[c.typical for c in self.inputs]])))
        if np.size(answer) > 1:
            if self.caller.classes is None and not isinstance(answer, pd.DataFrame):
                order = ", ".join(classes)
                yield f"The probabilities of {name} were taken as those of {order}, in that order."
        elif (
            self.caller.classes is None
            and len(classes) == 2
            and np.asarray(answer).dtype.kind == "f"
        ):
            yield f"The answer of {name} was taken to be the probability of {classes[1]}."
        else:
            yield f"{name} gives classes without probabilities, so its chances are only 0 or 100%."

    def _frame(self, points: Array) -> pd.DataFrame:
        frame = to_frame([self.inputs[i] for i in self._read], points.T[self._read].T)
        return frame.set_axis(list(self.caller.inputs), axis=1) if self.caller.inputs else frame

    def _can_miss(self, index: int) -> bool:
        if index not in self._takes_missing:
            point = np.array([[column.typical for column in self.inputs]])
            point[0, index] = np.nan
            try:
                responses(self.caller, self.caller.call(self._frame(point)), self.target, 1)
                self._takes_missing[index] = True
            except Exception:
                self._takes_missing[index] = False
        return self._takes_missing[index]


class Bound(Ensemble):
    """Calls the models in large batches, and checks what they return."""

    def __init__(self, models: Sequence[Wired], split: bool) -> None:
        self._models = models
        self._split = split and len(models) == 1
        self.notes = tuple(dict.fromkeys(note for model in models for note in model.assumed()))

    @property
    def size(self) -> int:
        return self._models[0].caller.parts if self._split else len(self._models)

    def predict(self, points: Array) -> Prediction:
        if self._split and self.size > 1 and 0 < len(points) <= ROWS_A_CALL:
            return self._models[0].predict(points, True)  # its arrays are ours, so need no copy
        outputs = len(self._models[0].target.levels) or 1
        members = np.empty((self.size, len(points), outputs))
        mean = np.zeros((len(points), outputs))
        for start in range(0, len(points), ROWS_A_CALL):
            rows = slice(start, start + ROWS_A_CALL)
            for index, model in enumerate(self._models):
                checkpoint()
                answer = model.predict(points[rows], self._split)
                members[index : index + len(answer.members), rows] = answer.members
                mean[rows] += answer.mean / len(self._models)
        return Prediction(members, mean)

    def choose(self, points: Array, mean: Array) -> Array:
        model, *others = self._models
        with blamed_on(model.caller):
            labels = None if others else model.caller.labels(model.frame(points))
        if labels is None:
            return super().choose(points, mean)
        return class_indices(model.caller, np.ravel(labels), model.target)

    def over(self, inputs: Sequence[Column]) -> Ensemble:
        return Bound(
            [Wired(each.caller, inputs, each.target) for each in self._models], self._split
        )

    def store(self) -> Stored | None:
        arrays, formats = {}, []
        for index, model in enumerate(self._models):
            if (packed := model.caller.pack()) is None:
                return None
            formats.append(packed[0])
            arrays[str(index)] = np.frombuffer(packed[1], np.uint8)
        return Stored(arrays=arrays, json_data={"formats": formats, "split": self._split})


@contextlib.contextmanager
def blamed_on(caller: Caller) -> Iterator[None]:
    """Name the model in any error that it raises."""
    try:
        yield
    except TransectError:
        raise
    except Exception as error:
        raise TransectError(
            f"The model {caller.name} raised {type(error).__name__}: "
            f"{str(error).rstrip('.')}.{caller.hint}"
        ) from error


def _refit(originals: Sequence[Wired], sample: Sample) -> Wired:
    original = originals[sample.member % len(originals)]
    y = to_frame([original.target], sample.y[:, None]).iloc[:, 0]
    with blamed_on(original.caller):
        copy = original.caller.refit(original.frame(sample.x), y, int(sample.rng.integers(2**31)))
    return Wired(copy, original.inputs, original.target)
