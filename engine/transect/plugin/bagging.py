"""An ensemble whose members are records of arrays, so that a source need only fit and predict."""

import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, Self, TypeVar

import numpy as np

from transect.plugin import formula
from transect.plugin.coding import Coding
from transect.plugin.ensemble import Ensemble, Prediction, Stored
from transect.plugin.training import Sample, Training
from transect.records import Array, Record
from transect.table.columns import Column

BLOCK = 4096
"""Points predicted at a time, so that a member's inner values stay in the cache."""
LEAST_PROBABILITY = 1e-4


class Member(Record):
    """One model, from coded inputs to a coded target. A subclass adds fields that are arrays."""

    coding: Coding
    scale: Coding
    """Of the target, from `Coding.learn_target`. It bounds a number, and classes ignore it."""

    @abstractmethod
    def respond(self, features: Array) -> Array:
        """(points, outputs) at features (points, features): the coded number, or class weights."""

    @abstractmethod
    def sound(self, outputs: int) -> bool:
        """Whether the shapes and indices of arrays from a file fit together. Values are finite."""


M = TypeVar("M", bound=Member)


@dataclasses.dataclass(frozen=True)
class Coded:
    """A member's rows, ready to fit."""

    coding: Coding
    scale: Coding
    x: Array
    """(rows, features)"""
    y: Array
    """(rows, outputs): the coded number, or an indicator for each class."""
    weights: Array
    groups: Array
    rng: np.random.Generator

    @classmethod
    def of(cls, sample: Sample, inputs: Sequence[Column], target: Column, most: int) -> Self:
        """At most so many of a sample's rows, drawn at random."""
        rows = np.sort(sample.rng.permutation(len(sample.y))[:most])
        x, y = sample.x[rows], sample.y[rows]
        coding, scale = Coding.learn(inputs, x), Coding.learn_target(y)
        truth = np.eye(len(target.levels))[y.astype(int)] if target.levels else None
        return cls(
            coding,
            scale,
            coding.apply(x),
            scale.apply(y[:, None]) if truth is None else truth,
            sample.weights[rows],
            sample.groups[rows],
            sample.rng,
        )

    def split(self, share: float) -> tuple[Array, Array]:
        """Rows to fit and rows to judge by, in whole groups. A lone group must serve as both."""
        labels = self.rng.permutation(np.unique(self.groups))
        count = min(max(round(share * len(labels)), 1), len(labels) - 1)
        judging = np.isin(self.groups, labels[:count])
        return np.flatnonzero(~judging), np.flatnonzero(judging if count else ~judging)


class Bagged(Ensemble, Generic[M]):
    """The mean of its members. Numbers stay near the target's range, and classes sum to 1."""

    def __init__(self, members: Sequence[M], inputs: Sequence[Column], target: Column) -> None:
        self.members, self.inputs, self.target = tuple(members), tuple(inputs), target

    @classmethod
    def fit(cls, training: Training, fit: Callable[[Coded], M], most: int) -> Self:
        """One member for each bag, from at most so many of its rows."""
        inputs, target = training.inputs, training.target
        fitted = cls(training.each_member(_Coder(fit, inputs, target, most)), inputs, target)
        if np.count_nonzero(training.bags, axis=1).max() > most:
            fitted.notes = (f"Each member for {target.name} learned from {most:,} sampled rows.",)
        return fitted

    @property
    def size(self) -> int:
        return len(self.members)

    def predict(self, points: Array) -> Prediction:
        members = np.empty((self.size, len(points), max(len(self.target.levels), 1)))
        for start in range(0, len(points), BLOCK):
            block = np.asfortranarray(points[start : start + BLOCK])
            for member, out in zip(self.members, members[:, start : start + BLOCK], strict=True):
                response = member.respond(member.coding.apply(block))
                if self.target.levels:
                    weights = response.clip(LEAST_PROBABILITY, 1)
                    out[:] = weights / weights.sum(axis=1, keepdims=True)
                else:
                    out[:] = member.scale.decode(response)
        return Prediction(members, members.mean(axis=0))

    def output_terms(self, member: M, response: Sequence[formula.Term]) -> list[formula.Term]:
        """What `predict` makes of a member's response, for a formula."""
        if not self.target.levels:
            return [member.scale.decode_term(response[0])]
        weights = [formula.clip(each, LEAST_PROBABILITY, 1) for each in response]
        return [each / formula.total(weights) for each in weights]

    def store(self) -> Stored:
        arrays: dict[str, Array] = {}
        for i, member in enumerate(self.members):
            for name, value in member:
                key = f"{i}.{name}"
                arrays |= value.arrays(f"{key}.") if isinstance(value, Coding) else {key: value}
        return Stored(arrays=arrays, json_data={"members": self.size})

    @classmethod
    def restore(
        cls, kind: type[M], stored: Stored, inputs: Sequence[Column], target: Column
    ) -> Self:
        """Undo `store`. Raises ValueError if the arrays make no sense."""
        size = stored.json_data.get("members")
        if not isinstance(size, int) or size < 1:
            raise ValueError("the model has no members")
        members = []
        for i in range(size):
            fields: dict[str, Any] = {
                name: stored.arrays.get(f"{i}.{name}")
                for name in kind.model_fields.keys() - Member.model_fields.keys()
            }
            member = kind(
                coding=Coding.from_arrays(stored.arrays, len(inputs), f"{i}.coding."),
                scale=Coding.from_arrays(stored.arrays, 1, f"{i}.scale."),
                **fields,
            )
            # Past 1e30, a product of a few stored values could overflow.
            real = all(a.dtype.kind in "if" and (np.abs(a) < 1e30).all() for a in fields.values())
            if not (real and member.scale.size == 1 and member.sound(max(len(target.levels), 1))):
                raise ValueError(f"the arrays of member {i + 1} do not fit together")
            members.append(member)
        return cls(members, inputs, target)


@dataclasses.dataclass(frozen=True)
class _Coder(Generic[M]):
    fit: Callable[[Coded], M]
    inputs: tuple[Column, ...]
    target: Column
    most: int

    def __call__(self, sample: Sample) -> M:
        return self.fit(Coded.of(sample, self.inputs, self.target, self.most))
