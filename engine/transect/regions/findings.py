"""From the chromosomes that a search leaves to findings that are checked and distinct."""

import numpy as np

from transect.genetic import distinct, euclidean
from transect.records import Array
from transect.regions.checks import NEAREST, Witnesses, confirms, tells_apart, witnesses
from transect.regions.context import contexts
from transect.regions.evidence import Evidence
from transect.regions.line import Line
from transect.regions.region import Region, moved, parting, regions_at, shared
from transect.regions.results import Finding, History
from transect.regions.sentences import sentence
from transect.regions.trial import Trial

LEAST_HEIGHT, TRUSTED = 0.03, 0.05  # in standard deviations of the target
LEAST_FITNESS = 0.03  # as a share of the best along the same input
SAME_RATE = 2.5  # a ratio of slopes
STAND_IN = 0.4  # of a region's fitness: the least for another that tells its story in its place
MOST_COUNTED = 4000  # rows, in choosing between those
MOST_MAIN = 6
MINOR = 0.01  # of the greatest importance


def find(line: Line, history: History, trial: Trial, evidence: Evidence) -> list[Finding]:
    """The findings along one input, the fittest first."""
    checked = line.fitted.held_out is not None
    ats = _candidates(line, history, checked)
    regions = _clear(line, ats, trial)
    rows: dict[Region, Witnesses] = {}
    if checked:
        # An input that is tied to others has little room in the core, and may need the fringe.
        rows = _confirmed(line, regions, trial, evidence) or _confirmed(
            line, _clear(line.widened(), ats, trial), trial, evidence
        )
        regions = list(rows)
    kept = _distinct(line, regions, rows)
    if not kept:
        return []
    if checked:
        kept = _best_attested(line, kept, rows)
    rivals = [next((a for a in kept[:i] if shared(a, b)), None) for i, b in enumerate(kept)]

    def backed(region: Region, other: Region) -> bool:
        if checked:
            (rows[other],) = witnesses(trial, line, evidence.importance, [other], NEAREST[2])
        return _differ(line, region, other, rows)

    found = []
    told = contexts(line, kept, rivals, evidence.ranked("real", "grouped", "unchecked"), backed)
    for region, context in zip(kept, told, strict=True):
        low, high = line.xs[region.samples[region.ends]]
        start, end = region.curve[region.ends]
        near = line.rows_near(line.fitted.x, region.at, low, high)
        found.append(
            Finding(
                input=line.index,
                low=low,
                high=high,
                at=tuple(region.at.tolist()),
                output=region.output,
                start=start,
                end=end,
                shape=region.shape,
                spread=region.spread,
                rows_near=near,
                fitness=region.fitness,
                checked=checked,
                main=False,
                text=sentence(line, region, context, near),
                depends_on=context.decisive,
            )
        )
    return found


def rank(findings: list[Finding], evidence: Evidence) -> tuple[Finding, ...]:
    """The fittest first, with the main ones marked.

    Those are the best along the most important inputs, then along the inputs with the fittest
    findings, and then any in which one of these acts in another way or on another stretch.
    """
    by_fitness = sorted(findings, key=lambda finding: (-finding.fitness, finding.input))
    leads = {finding.input: finding for finding in reversed(by_fitness)}
    chief = [j for j in evidence.ranked().tolist() if j in leads][: MOST_MAIN // 2]
    main = [leads[j] for j in dict.fromkeys([*chief, *(each.input for each in by_fitness)])]
    # Unchecked, every quirk of the model is a finding.
    least = MINOR * evidence.importance[list(leads)].max(initial=0)
    main = [each for each in main if each.checked or evidence.importance[each.input] >= least]
    del main[MOST_MAIN:]
    for finding in by_fitness:
        alike = [each for each in main if each.input == finding.input]
        new = all(_story(each) != _story(finding) or _apart(each, finding) for each in alike)
        if len(main) < MOST_MAIN and alike and new and finding.fitness > alike[0].fitness / 5:
            main.append(finding)
    return tuple(each.replace(main=any(each is m for m in main)) for each in by_fitness)


def _story(finding: Finding) -> tuple[int, str, bool]:
    return finding.output, finding.shape, finding.shape == "differs" and finding.end > finding.start


def _apart(a: Finding, b: Finding) -> bool:
    return a.shape != "differs" and (a.high < b.low or b.high < a.low)


def _candidates(line: Line, history: History, checked: bool) -> Array:
    """(profiles, inputs): the last generation, and plainer places that may stand in for it."""
    ats = _spaced(line, history, -1, 10 if checked else 24)
    if checked:
        plain = _spaced(line, history, 0, 2), line.space.central[:3], line.space.rows[:7]
        ats = line.space.existing(np.concatenate([ats, *plain]))
    ats[:, line.index] = 0
    return ats[np.sort(np.unique(ats, axis=0, return_index=True)[1])]


def _spaced(line: Line, history: History, generation: int, count: int) -> Array:
    """The fittest of a generation, without the near copies of which a population is full."""
    known = ~np.isnan(history.fitness[generation])
    ats = history.at[generation, known]
    genes = line.space.genes(ats)[:, line.others]
    distances = np.array([euclidean(genes, each) for each in genes])
    return ats[distinct(history.fitness[generation, known], distances, 0.05, count)]


def _clear(line: Line, ats: Array, trial: Trial) -> list[Region]:
    """The regions whose change is worth telling, and larger than the members' doubt of it."""
    deviation = np.sqrt(trial.variance)
    regions = regions_at(line, ats, TRUSTED * deviation if line.fitted.held_out else None)
    return [r for r in regions if r.height > max(LEAST_HEIGHT * deviation, r.blur)]


def _confirmed(
    line: Line, regions: list[Region], trial: Trial, evidence: Evidence
) -> dict[Region, Witnesses]:
    """The regions that held-out rows back. A faint effect gets a second look, with more rows."""
    passed: dict[Region, Witnesses] = {}
    if not regions:
        return passed
    for most, some in ((NEAREST[2], regions), (NEAREST[-1], regions[:8])):
        rows = witnesses(trial, line, evidence.importance, some, most)
        passed = {r: each for r, each in zip(some, rows, strict=True) if confirms(each, line, r)}
        if passed or len(trial.x) <= most:
            break
    return passed


def _distinct(line: Line, regions: list[Region], rows: dict[Region, Witnesses]) -> list[Region]:
    """The regions that each tell a new story."""
    kept: list[Region] = []
    for region in regions:
        if len(kept) == line.options.most or region.fitness < LEAST_FITNESS * regions[0].fitness:
            break
        if all(_differ(line, earlier, region, rows) for earlier in kept):
            kept.append(region)
    return kept


def _best_attested(line: Line, kept: list[Region], rows: dict[Region, Witnesses]) -> list[Region]:
    """Each story, told at the confirmed place that has the most rows near.

    The fittest place is the one where the model most overstates the change.
    """
    table = line.space.rows[:MOST_COUNTED]
    near = {r: line.rows_near(table, r.at, *line.xs[r.samples[r.ends]]) for r in rows}
    by_rows = sorted(rows, key=lambda region: -near[region])
    told = list(kept)
    for i, fittest in enumerate(kept):
        others = told[:i] + told[i + 1 :]
        for region in by_rows[: by_rows.index(fittest)]:
            if (
                (region.shape, region.output) == (fittest.shape, fittest.output)
                and region.fitness > STAND_IN * fittest.fitness
                and not _differ(line, fittest, region, rows)
                and all(_differ(line, other, region, rows) for other in others)
            ):
                told[i] = region
                break
    return told


def _differ(line: Line, a: Region, b: Region, rows: dict[Region, Witnesses]) -> bool:
    if (overlap := shared(a, b)) is None:
        if not _continues(line, a, b):
            return True
        # A model that is described as it is can be asked whether the held values matter here.
        whole = np.arange(len(b.samples))
        return not rows and parting(line, moved(line, b, a.at), b, whole, whole) is not None
    in_a, in_b = overlap
    output = parting(line, a, b, in_a, in_b)
    if output is None or not rows:
        return output is not None
    xs, of_a, of_b = line.xs[a.samples[in_a]], a.mean[in_a, output], b.mean[in_b, output]
    return tells_apart(rows[a], xs, of_a, of_b, output) and tells_apart(
        rows[b], xs, of_b, of_a, output
    )


def _continues(line: Line, a: Region, b: Region) -> bool:
    """Whether regions on different stretches of different profiles show one steady trend."""
    if (a.shape, a.output) != (b.shape, b.output) or a.shape not in ("rises", "falls"):
        return False
    slow, fast = sorted(each.height / np.ptp(line.xs[each.samples]) for each in (a, b))
    return fast < SAME_RATE * slow and (a.at != b.at)[line.others].any()
