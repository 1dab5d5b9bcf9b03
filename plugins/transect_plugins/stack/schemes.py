"""Fitted schemes: how a point passes through the levels, and how the levels are stored."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from transect.plugin import (
    Array,
    Column,
    Ensemble,
    ModelSource,
    Prediction,
    Record,
    Registry,
    Stored,
    TransectError,
)

Scheme = list[list[Ensemble]]
"""One member: for each level, an ensemble from each of its sources."""


class _Part(Record):
    """A source in a level, as it is stored."""

    name: str
    version: int
    options: dict[str, Any]
    json_data: list[dict[str, Any]]
    """For each member."""


class _Layout(Record):
    levels: list[list[_Part]]


def find_source(registry: Registry, name: str, options: dict[str, Any] | None) -> ModelSource:
    """A source that can be a level."""
    source = registry.make(ModelSource, name, options)
    if not source.fits or name == "stack":
        raise TransectError(f"'{name}' cannot be a level of a stack. Name a model such as gmdh.")
    return source


def level_inputs(inputs: Sequence[Column], target: Column, before: int) -> tuple[Column, ...]:
    """What a level sees after one with so many sources: the inputs, then those sources' outputs."""
    low, high, typical = (0, 1, 0.5) if target.levels else (target.low, target.high, target.typical)
    fed = [
        Column(name=f"output {i + 1}", kind="number", low=low, high=high, typical=typical)
        for i in range(before * max(len(target.levels), 1))
    ]
    return (*inputs, *fed)


class Schemes(Ensemble):
    """A bag of schemes. A member answers with the mean of its last level."""

    def __init__(self, sources: list[list[ModelSource]], members: list[Scheme]) -> None:
        self.sources, self.members = sources, members

    @property
    def size(self) -> int:
        return len(self.members)

    def predict(self, points: Array) -> Prediction:
        answers = []
        for scheme in self.members:
            outputs: list[Array] = []
            for level in scheme:
                seen = np.hstack([points, *outputs])
                outputs = [part.predict(seen).mean for part in level]
            answers.append(np.mean(outputs, axis=0, dtype=float))
        return Prediction(np.array(answers), np.mean(answers, axis=0))

    def store(self) -> Stored | None:
        arrays: dict[str, Array] = {}
        levels = []
        for i, sources in enumerate(self.sources):
            parts = []
            for j, source in enumerate(sources):
                json_data = []
                for m, scheme in enumerate(self.members):
                    if (stored := scheme[i][j].store()) is None:
                        return None
                    arrays |= {f"{m}.{i}.{j}.{key}": a for key, a in stored.arrays.items()}
                    json_data.append(stored.json_data)
                options = source.model_dump(mode="json")
                parts.append(
                    _Part(
                        name=source.name,
                        version=source.version,
                        options=options,
                        json_data=json_data,
                    )
                )
            levels.append(parts)
        return Stored(arrays=arrays, json_data=_Layout(levels=levels).model_dump())

    @classmethod
    def restore(
        cls, stored: Stored, inputs: Sequence[Column], target: Column, registry: Registry
    ) -> Self:
        """Undo `store`. Each source checks its own arrays."""
        levels = _Layout.model_validate(stored.json_data).levels
        sizes = {len(part.json_data) for level in levels for part in level}
        if not all(levels) or len(sizes) != 1 or not min(sizes):
            raise ValueError("the levels of the stack do not fit together")
        arrays: dict[str, dict[str, Array]] = {}
        for key, array in stored.arrays.items():
            member, level_key, part_key, name = key.split(".", 3)
            arrays.setdefault(f"{member}.{level_key}.{part_key}", {})[name] = array

        sources = [[find_source(registry, p.name, p.options) for p in level] for level in levels]
        members: list[Scheme] = [[[] for _ in levels] for _ in range(min(sizes))]
        for i, level in enumerate(levels):
            seen = level_inputs(inputs, target, len(levels[i - 1]) if i else 0)
            for j, (part, source) in enumerate(zip(level, sources[i], strict=True)):
                if part.version != source.version:
                    raise ValueError(f"a level needs version {part.version} of {part.name}")
                for m, scheme in enumerate(members):
                    own = Stored(arrays=arrays.get(f"{m}.{i}.{j}", {}), json_data=part.json_data[m])
                    scheme[i].append(source.restore(own, seen, target, registry))
        return cls(sources, members)
