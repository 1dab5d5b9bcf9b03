"""The whole search of one target: test the inputs, search along each, and word what was found."""

import dataclasses
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from transect.errors import Cancelled, TransectError
from transect.genetic import Generation
from transect.plugin.components import SearchStrategy
from transect.plugin.ensemble import HasUsage
from transect.records import Array
from transect.regions.evidence import Evidence, weigh
from transect.regions.findings import find, rank
from transect.regions.history import record
from transect.regions.line import Line
from transect.regions.options import RegionOptions
from transect.regions.pairs import best_pairs
from transect.regions.results import Finding, History, Search, Share
from transect.regions.sentences import remarks
from transect.regions.space import Space
from transect.regions.trial import Trial
from transect.tasks import Runner, checkpoint, task_rng
from transect.trust.fitted import Fitted

MOST_SEARCHED = 16  # inputs searched in full; the rest get a glance at a few rows
MOST_GLANCED = 64
GLANCE = 8
MOST_FREE = 24  # held inputs that a search varies; the rest keep the values of a row
# Profiles for one input: a base, and more for each input that is varied. Held-out rows cannot
# place a region finely, whereas a model that is described as it is can be read to any precision.
BUDGET_CHECKED, BUDGET_UNCHECKED = (200, 70), (900, 360)


class Outcome(NamedTuple):
    """The search along one input."""

    history: History
    findings: list[Finding] | None
    """None until it is over."""


class Board:
    """The latest outcome for each input, which is what a stopped search keeps."""

    def __init__(self, show: Callable[[list[Outcome]], None] | None = None) -> None:
        self._show, self._lock = show, threading.Lock()
        self._generations: dict[int, tuple[Line, list[Generation]]] = {}
        self._outcomes: dict[int, Outcome] = {}
        self._open = True

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A worker in another process gets a board that nobody reads."""
        return Board, ()

    def post(self, line: Line, generations: list[Generation], final: Outcome | None = None) -> None:
        with self._lock:
            if not self._open:
                return
            self._generations[line.index] = line, list(generations)
            if final or self._show:
                self._outcomes[line.index] = final or Outcome(record(line, generations), None)
            if self._show:
                self._show(list(self._outcomes.values()))

    def close(self) -> list[tuple[Line, Outcome]]:
        with self._lock:
            self._open = False
        return [
            (line, self._outcomes.get(j) or Outcome(record(line, generations), None))
            for j, (line, generations) in self._generations.items()
        ]


@dataclass(frozen=True)
class Job:
    """What the searches along all inputs share."""

    fitted: Fitted
    strategy: SearchStrategy
    options: RegionOptions
    seed: int
    space: Space
    trial: Trial
    evidence: Evidence
    in_full: frozenset[int]
    board: Board = dataclasses.field(default_factory=Board)

    def findings(self, line: Line, history: History) -> list[Finding]:
        if self.evidence.verdicts[line.index] not in ("real", "unchecked"):
            return []
        return find(line, history, self.trial, self.evidence)


def search_regions(
    fitted: Fitted,
    strategy: SearchStrategy,
    options: RegionOptions | None = None,
    *,
    along: Sequence[int] | None = None,
    seed: int = 0,
    runner: Runner | None = None,
    on_update: Callable[[Search], None] | None = None,
) -> Search:
    """Search along the inputs with the indices `along`, or all of them.

    `on_update` gets the search so far after each generation, from any thread but one at a time,
    and may block to pause it. A cancelled search returns what it has, with `complete` false.
    """
    options, runner = options or RegionOptions(), runner or Runner()
    chosen = range(len(fitted.inputs)) if along is None else along
    blank = Search(
        strategy=strategy.name,
        strategy_options=strategy.model_dump(mode="json"),
        region_options=options.model_dump(mode="json"),
        seed=seed,
        along=tuple(dict.fromkeys(int(j) for j in chosen)),
        complete=False,
    )
    name = fitted.target.name
    try:
        shared = fitted, options.effort
        ((space, trial, evidence),) = runner.map(
            _weigh, [seed], shared=shared, label=f"Testing {name}"
        )
    except Cancelled:
        return blank

    wanted = [int(j) for j in evidence.ranked() if j in blank.along]
    passed = [j for j in wanted if evidence.verdicts[j] in ("real", "unchecked")]
    picked = len(wanted) < min(len(fitted.inputs), MOST_SEARCHED)
    in_full = wanted if options.thorough or picked else passed[:MOST_SEARCHED]
    job = Job(fitted, strategy, options, seed, space, trial, evidence, frozenset(in_full))
    if on_update:
        board = Board(lambda outcomes: on_update(_gather(blank, job, outcomes)))
        job = dataclasses.replace(job, board=board)
    searched = list(dict.fromkeys([*in_full, *passed[:MOST_GLANCED], *wanted[:MOST_GLANCED]]))
    try:
        outcomes = runner.map(_search_along, searched, shared=job, label=f"Searching {name}")
        blank = blank.replace(complete=True)
    except Cancelled:
        outcomes = [
            Outcome(history, job.findings(line, history) if found is None else found)
            for line, (history, found) in job.board.close()
        ]
    return _conclude(_gather(blank, job, outcomes), job, outcomes)


def _weigh(shared: tuple[Fitted, float], seed: int) -> tuple[Space, Trial, Evidence]:
    fitted, effort = shared
    rng, space = task_rng(seed, "evidence"), Space(fitted, seed)
    trial = Trial(fitted, effort, rng)
    return space, trial, weigh(trial, space, rng)


def _search_along(job: Job, index: int) -> Outcome:
    line = Line(job.fitted, job.space, index, job.options)
    rng = task_rng(job.seed, "regions", job.fitted.inputs[index].name)
    # With no test to go by, even an input that leaves the mean alone may decide the agreement.
    checked = job.fitted.held_out is not None
    free = job.evidence.ranked("real", "grouped", "unsure") if checked else job.evidence.ranked()
    free = free[free != index][:MOST_FREE]
    base, each = BUDGET_CHECKED if checked else BUDGET_UNCHECKED
    budget = max(4 * GLANCE, round(job.options.effort * (base + each * len(free))))
    generations: list[Generation] = []
    if index in job.in_full:
        for generation in job.strategy.evolve(line.problem(budget, free), rng):
            generations.append(_checked(generation, job))
            job.board.post(line, generations)
            checkpoint()
    else:
        problem = line.problem(GLANCE, free)
        generations.append(problem.evaluate(problem.first(GLANCE, rng), solve=True))
    if not generations:
        raise TransectError(f"The strategy {job.strategy.name} yielded no generation.")
    history = record(line, generations)
    outcome = Outcome(history, job.findings(line, history))
    job.board.post(line, generations, outcome)
    return outcome


def _checked(generation: Any, job: Job) -> Generation:
    """A copy, since a strategy may go on to change its arrays in place."""
    genes, fitness = (np.array(each, float) for each in generation)
    width = len(job.fitted.inputs) + 1
    if fitness.ndim != 1 or not len(fitness) or genes.shape != (len(fitness), width):
        raise TransectError(
            f"The strategy {job.strategy.name} must yield genes (chromosomes, {width}) with their "
            f"fitness (chromosomes,), and gave {genes.shape} with {fitness.shape}."
        )
    return Generation(genes, fitness)


def _gather(search: Search, job: Job, outcomes: list[Outcome]) -> Search:
    """The search with the findings, histories and rankings that exist so far."""
    evidence, ensemble = job.evidence, job.fitted.ensemble
    histories = {outcome.history.input: outcome.history for outcome in outcomes}
    best = np.full(len(job.fitted.inputs), np.nan)
    for j, history in histories.items():
        best[j] = np.nanmax(history.fitness)
    usage = ensemble.usage() if isinstance(ensemble, HasUsage) else np.full(len(best), np.nan)
    shares = [_shares(each) for each in (evidence.importance, best, usage)]
    return search.replace(
        findings=rank([each for outcome in outcomes for each in outcome.findings or ()], evidence),
        histories=tuple(histories[j] for j in evidence.ranked() if j in histories),
        ranking=tuple(
            Share(input=j, permutation=shares[0][j], fitness=shares[1][j], usage=shares[2][j])
            for j in evidence.ranked().tolist()
        ),
    )


def _conclude(search: Search, job: Job, outcomes: list[Outcome]) -> Search:
    evidence = job.evidence
    found = {finding.input for finding in search.findings}
    without = [j for j in search.along if j not in found]
    # An input that passed its test is not without effect just because the search never got to it.
    reached = {outcome.history.input for outcome in outcomes} if search.complete else set()
    passed = evidence.ranked("real", "unchecked").tolist()
    unfinished = [j for j in passed if j in without and j not in reached]
    without = [j for j in without if j not in unfinished]
    shown = evidence.ranked("real", "unchecked", "grouped")
    if len(shown) < 2:
        shown = np.array(list(dict.fromkeys([*shown, *evidence.ranked()]))[:2])
    return search.replace(
        no_effect=tuple(without),
        remarks=tuple(remarks(job.fitted, evidence, without, unfinished)),
        pairs=best_pairs(job.fitted, job.space, shown, search.findings),
    )


def _shares(values: Array) -> list[float | None]:
    total = np.nansum(values)
    return [None if np.isnan(v) or total <= 0 else float(v / total) for v in values]
