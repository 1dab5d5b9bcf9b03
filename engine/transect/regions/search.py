"""The whole search of one target: test the inputs, search along each, and word what was found."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from transect.errors import Cancelled
from transect.plugin.components import SearchStrategy
from transect.plugin.ensemble import HasUsage
from transect.records import Array
from transect.regions.board import Board, Outcome
from transect.regions.evidence import Evidence, weigh
from transect.regions.findings import rank
from transect.regions.job import Job
from transect.regions.options import RegionOptions
from transect.regions.pairs import best_pairs
from transect.regions.results import Search, Share
from transect.regions.sentences import remarks
from transect.regions.space import Space
from transect.regions.trial import Trial
from transect.regions.unconfirmed import unconfirmed
from transect.tasks import Runner, task_rng
from transect.trust.fitted import Fitted

MOST_HISTORIES = 12  # past these, that of a glance with no finding is not kept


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

    job = Job(fitted, strategy, options, seed, blank.along, space, trial, evidence)
    if on_update:
        board = Board(lambda outcomes: on_update(_gather(blank, job, outcomes)))
        job = dataclasses.replace(job, board=board)
    try:
        outcomes = runner.map(Job.search_along, job.searched, shared=job, label=f"Searching {name}")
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


def _gather(search: Search, job: Job, outcomes: list[Outcome]) -> Search:
    """The search with the findings, histories and rankings that exist so far."""
    evidence, ensemble = job.evidence, job.fitted.ensemble
    histories = {outcome.history.input: outcome.history for outcome in outcomes}
    best = np.full(len(job.fitted.inputs), np.nan)
    for j, history in histories.items():
        best[j] = np.nanmax(history.fitness)
    usage = ensemble.usage() if isinstance(ensemble, HasUsage) else np.full(len(best), np.nan)
    shares = [_shares(each) for each in (evidence.importance, best, usage)]
    kept = {*job.in_full, *job.searched[:MOST_HISTORIES]}
    kept |= {outcome.history.input for outcome in outcomes if outcome.findings}
    return search.replace(
        findings=rank([each for outcome in outcomes for each in outcome.findings or ()], evidence),
        histories=tuple(histories[j] for j in evidence.ranked() if j in kept and j in histories),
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
    unfinished = [j for j in evidence.passed if j in without and j not in reached]
    without = [j for j in without if j not in unfinished]
    shown = evidence.ranked("real", "unchecked", "grouped")
    if len(shown) < 2:
        shown = np.array(list(dict.fromkeys([*shown, *evidence.ranked()]))[:2])
    return search.replace(
        no_effect=tuple(without),
        remarks=(*remarks(job.fitted, evidence, without, unfinished), *unconfirmed(job, without)),
        pairs=best_pairs(job.fitted, job.space, shown, search.findings),
    )


def _shares(values: Array) -> list[float | None]:
    total = np.nansum(values)
    return [None if np.isnan(v) or total <= 0 else float(v / total) for v in values]
