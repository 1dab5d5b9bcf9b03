"""The search along one input, and how much is spent on it."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from transect.errors import TransectError
from transect.genetic import Generation, Problem
from transect.plugin.components import SearchStrategy
from transect.regions.board import Board, Outcome
from transect.regions.evidence import Evidence
from transect.regions.findings import find
from transect.regions.history import record
from transect.regions.line import Line
from transect.regions.options import RegionOptions
from transect.regions.results import Finding, History
from transect.regions.space import Space
from transect.regions.trial import Trial
from transect.tasks import checkpoint, task_rng
from transect.trust.fitted import Fitted

MOST_SEARCHED = 16  # inputs searched in full; the rest get a glance at a few rows
MOST_GLANCED = 64
GLANCE = 8  # profiles
MOST_FREE = 48  # held inputs that a search varies; the rest keep the values of a row
SLIGHT = 0.003  # of the greatest importance
# Profiles for one input: a base, and more for each input that is varied. Held-out rows cannot
# place a region finely, whereas a model that is described as it is can be read to any precision.
BUDGET_CHECKED, BUDGET_UNCHECKED = (120, 45), (900, 360)


@dataclass(frozen=True)
class Job:
    """What the searches along all inputs share."""

    fitted: Fitted
    strategy: SearchStrategy
    options: RegionOptions
    seed: int
    along: tuple[int, ...]
    space: Space
    trial: Trial
    evidence: Evidence
    board: Board = field(default_factory=Board)

    @property
    def thorough(self) -> bool:
        """Whether each input is searched in full, as it is where the user picked a few."""
        return self.options.thorough or len(self.along) < min(
            len(self.fitted.inputs), MOST_SEARCHED
        )

    @functools.cached_property
    def in_full(self) -> list[int]:
        """The inputs that the strategy searches along, the most important first."""
        if self.thorough:
            return [j for j in self.evidence.ranked().tolist() if j in self.along]
        return [
            j
            for j in self.evidence.passed
            if j in self.along and (self.fitted.held_out or self._weight(j) > SLIGHT)
        ][:MOST_SEARCHED]

    @property
    def searched(self) -> list[int]:
        """Those, then the inputs that get a glance."""
        ranked = dict.fromkeys(
            [*self.in_full, *self.evidence.passed, *self.evidence.ranked().tolist()]
        )
        return [j for j in ranked if j in self.along][: max(MOST_GLANCED, len(self.in_full))]

    def search_along(self, index: int) -> Outcome:
        line = Line(self.fitted, self.space, index, self.options)
        rng, problem = task_rng(self.seed, "regions", index), self._problem(line)
        generations: list[Generation] = []
        if index in self.in_full:
            for generation in self.strategy.evolve(problem, rng):
                generations.append(self._copied(generation))
                self.board.post(line, generations)
                checkpoint()
        else:
            count = GLANCE if len(self.along) <= MOST_SEARCHED else GLANCE // 2
            generations.append(problem.evaluate(problem.first(count, rng), solve=True))
        if not generations:
            raise TransectError(f"The strategy {self.strategy.name} yielded no generation.")
        history = record(line, generations)
        outcome = Outcome(history, self.findings(line, history))
        self.board.post(line, generations, outcome)
        return outcome

    def findings(self, line: Line, history: History) -> list[Finding]:
        if line.index not in self.evidence.passed:
            return []
        return find(line, history, self.trial, self.evidence)

    def _weight(self, index: int) -> float:
        importance = self.evidence.importance
        return float(importance[index] / importance.max()) if importance.any() else 0.0

    def _problem(self, line: Line) -> Problem:
        effort = self.options.effort
        if self.fitted.held_out:
            (base, each), free = BUDGET_CHECKED, self.evidence.ranked("real", "grouped", "unsure")
        else:
            # Even an input that leaves the mean alone may decide whether the members agree.
            (base, each), free = BUDGET_UNCHECKED, self.evidence.ranked()
            if len(free) > MOST_SEARCHED:
                free = free[
                    self.evidence.importance[free] > SLIGHT * self.evidence.importance.max()
                ]
            if not self.thorough:
                effort *= max(0.25, self._weight(line.index) ** 0.5)
        free = free[free != line.index][:MOST_FREE]
        budget = max(4 * GLANCE, round(effort * (base + each * len(free))))
        return line.problem(budget if line.index in self.in_full else GLANCE, free)

    def _copied(self, generation: Any) -> Generation:
        """A strategy may go on to change its arrays in place."""
        genes, fitness = (np.array(each, float) for each in generation)
        width = len(self.fitted.inputs) + 1
        if fitness.ndim != 1 or not len(fitness) or genes.shape != (len(fitness), width):
            raise TransectError(
                f"The strategy {self.strategy.name} must yield genes (chromosomes, {width}) with "
                f"their fitness (chromosomes,), and gave {genes.shape} with {fitness.shape}."
            )
        return Generation(genes, fitness)
