"""What a model source is given to fit."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from transect.plugin.registry import Registry
from transect.records import Array
from transect.table.columns import Column
from transect.tasks import Runner, task_rng

M = TypeVar("M")


@dataclass(frozen=True)
class Sample:
    """The rows of one member's bag, each once, in the table's order."""

    member: int
    x: Array
    """(rows, inputs) in the table's units, NaN where missing."""
    y: Array
    """(rows,): the number, or the index of the class. A rare class may be absent."""
    weights: Array
    """(rows,): how often each was drawn."""
    groups: Array
    """(rows,): rows with one label belong on one side of any further split."""
    rng: np.random.Generator


@dataclass(frozen=True)
class Training:
    """The rows for one target, and which of them each member may see."""

    inputs: tuple[Column, ...]
    target: Column
    x: Array
    y: Array
    bags: Array
    """(members, rows): how often each row was drawn. At 0, the member must not learn from it."""
    groups: Array
    seed: int
    runner: Runner
    registry: Registry
    purpose: str = ""
    """For the progress bar, where this is not the main fit."""

    def each_member(self, fit: Callable[[Sample], M]) -> list[M]:
        """Call `fit` on each bag in parallel. It may be pickled and run on another machine."""
        return self.runner.map(
            functools.partial(_fit_member, fit, self.seed),
            range(len(self.bags)),
            shared=(self.x, self.y, self.bags, self.groups),
            label=f"Fitting {self.target.name} {self.purpose}".strip(),
        )


def _fit_member(fit: Callable[[Sample], M], seed: int, shared: tuple[Array, ...], member: int) -> M:
    x, y, bags, groups = shared
    rows = np.flatnonzero(bags[member])
    weights = bags[member, rows].astype(float)
    rng = task_rng(seed, "member", member)
    return fit(Sample(member, x[rows], y[rows], weights, groups[rows], rng))
