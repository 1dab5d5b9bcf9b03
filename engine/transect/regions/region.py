"""A region with its curves: its shape, and whether it tells another story than a second one."""

import dataclasses
import functools
import itertools
from dataclasses import dataclass

import numpy as np

from transect.records import Array
from transect.regions.line import Curves, Line, best_intervals, spread_samples
from transect.regions.results import Shape

TURN = 0.15, 0.3  # of the height: a smaller reversal never counts, and a larger one always does
ROUNDING, PLAINLY_APART = 1e-3, 0.25  # of the height: how far two curves part
FANNING = 1.3  # times the members' usual deviation on the interval
MOST_CUT = 0.15  # of the samples, at each end
VALLEY = 0.5  # of a region's clearness: what is left of it between two separate regions


@dataclass(frozen=True, eq=False)
class Region:
    """Some samples of one profile. Curves are in the target's units."""

    at: Array
    samples: Array
    """Rising indices into the line's `xs`."""
    members: Array
    """(members, samples, outputs)"""
    mean: Array
    """(samples, outputs)"""
    output: int
    fitness: float
    unordered: bool

    @property
    def curve(self) -> Array:
        return self.mean[:, self.output]

    @functools.cached_property
    def height(self) -> float:
        return float(np.ptp(self.curve))

    @property
    def spread(self) -> float | None:
        """The mean gap from the lowest member to the highest."""
        gap = np.ptp(self.members[..., self.output], axis=0).mean()
        return float(gap) if len(self.members) > 1 else None

    @functools.cached_property
    def blur(self) -> float:
        """How far the members differ in the curve's form, whatever their level."""
        return float(centred_gap(self.members)[self.output])

    @property
    def ends(self) -> list[int]:
        """Where among `samples` the sentence begins and ends."""
        if self.unordered:
            return sorted([int(self.curve.argmin()), int(self.curve.argmax())])
        return [0, len(self.samples) - 1]

    @functools.cached_property
    def turns(self) -> list[int]:
        """The first sample, each peak or trough that the members agree on, and the last."""
        least = min(max(self.blur, TURN[0] * self.height), TURN[1] * self.height)
        return self.ends if self.unordered else turning_points(self.curve, least)

    @functools.cached_property
    def shape(self) -> Shape:
        if self.unordered:
            return "differs"
        if len(self.turns) > 3:
            return "waves"
        rising = self.curve[self.turns[1]] > self.curve[0]
        if len(self.turns) == 3:
            return "peaks" if rising else "dips"
        return "rises" if rising else "falls"

    @functools.cached_property
    def span(self) -> tuple[int, int]:
        """The first and last of `samples`. An ordered input has all those between."""
        return int(self.samples[0]), int(self.samples[-1])

    @property
    def legs(self) -> list[slice]:
        """The stretches from one turn to the next."""
        return [slice(first, last + 1) for first, last in itertools.pairwise(self.turns)]

    def sketch(self, count: int) -> Array:
        """A few places among `samples` that span the region."""
        if self.unordered:
            return np.resize(self.ends, count)
        return spread_samples(np.ones((1, len(self.samples)), bool), count)[0]


def centred(curves: Array) -> Array:
    """Curves (..., samples, outputs), each less its mean."""
    return curves - curves.sum(-2, keepdims=True) / curves.shape[-2]


def centred_gap(members: Array) -> Array:
    """(..., outputs): the mean gap between centred members (members, ..., samples, outputs)."""
    forms = centred(members)
    return (forms.max(0) - forms.min(0)).sum(-2) / members.shape[-2]


def turning_points(curve: Array, least: float) -> list[int]:
    """The ends of a curve, and between them each extreme that it then leaves by over `least`."""
    values = curve.tolist()
    turns, direction, top, bottom = [0], 0, 0, 0
    for i, value in enumerate(values):
        top = i if value > values[top] else top
        bottom = i if value < values[bottom] else bottom
        if direction >= 0 and values[top] - value > least:
            turns += [top] * abs(direction)
            direction, bottom = -1, i
        elif direction <= 0 and value - values[bottom] > least:
            turns += [bottom] * abs(direction)
            direction, top = 1, i
    return [*turns, len(values) - 1]


def shared(a: Region, b: Region) -> tuple[Array, Array] | None:
    """Where among the samples of each they overlap, or None if under half of the shorter."""
    if a.unordered:
        _, in_a, in_b = np.intersect1d(a.samples, b.samples, return_indices=True)
    else:
        both = np.arange(max(a.span[0], b.span[0]), min(a.span[1], b.span[1]) + 1)
        in_a, in_b = both - a.span[0], both - b.span[0]
    enough = max(2, min(len(a.samples), len(b.samples)) / 2)
    return (in_a, in_b) if len(in_a) >= enough else None


def parting(line: Line, a: Region, b: Region, in_a: Array, in_b: Array) -> int | None:
    """The output whose centred curves differ by more than the members do, if there is one.

    Where the members hardly differ, any two curves would. So a small difference counts only if
    the response fades, or the members part, between the two regions.
    """
    difference = centred(a.mean[in_a] - b.mean[in_b])
    blur = (centred_gap(a.members[:, in_a]) + centred_gap(b.members[:, in_b])) / 2
    share = np.ptp(difference, axis=0) / max(a.height, b.height)
    apart = (np.abs(difference).sum(0) > len(in_a) * blur) & (share > ROUNDING)
    output = next((output for output in (b.output, a.output) if apart[output]), None)
    if output is None or share[output] > PLAINLY_APART:
        return output
    halfway = line.space.points(line.space.genes((a.at + b.at) / 2)[None])[0]
    between = moved(line, b, np.where(line.space.unordered, b.at, halfway))
    floor = 0.01 * line.scale
    clear = [each.height / ((each.spread or 0) + floor) for each in (between, b)]
    return output if clear[0] < VALLEY * clear[1] else None


def moved(line: Line, region: Region, at: Array) -> Region:
    """The same samples of the profile at other held values."""
    samples = region.samples[None]
    members, mean, _ = line.curves(at[None], np.ones(samples.shape, bool), samples)
    return dataclasses.replace(region, at=at, members=members[:, 0], mean=mean[0])


def regions_at(line: Line, ats: Array, trusted: float | None) -> list[Region]:
    """The best interval of each profile, the fittest first.

    The first profile also gives the best in each of its other stretches of data.

    For regions that will be checked, `trusted` is a standard deviation across members that never
    counts as doubt. Their doubtful ends are cut off, and the largest leg of each curve that turns
    is added, to fall back on if the turn is not confirmed.
    """
    curves = line.curves(ats, line.supported(ats))
    outputs, mean, gap = line.response(curves)
    found = []
    for i, at in enumerate(ats):
        profile = Curves(curves.members[:, i], curves.mean[i], curves.known[i])
        region = functools.partial(_region, line, at, profile, int(outputs[i]))
        one = mean[[i]], gap[[i]], curves.known[[i]]
        if line.unordered:
            found.append(region(np.flatnonzero(profile.known), line.contrasts(*one)[1][0]))
            continue
        table = line.intervals(*one)
        stretch = np.cumsum(~profile.known)
        for _ in range(line.options.most if i == 0 else 1):
            ((first, last),), (score,) = best_intervals(table)
            if score <= 0:
                break
            samples = np.arange(first, last + 1)
            if trusted is not None:
                samples = samples[_sure_part(profile.members[:, samples, outputs[i]], trusted)]
            best = region(samples, table[0, samples[0], samples[-1]])
            found.append(best)
            if trusted is not None and len(best.legs) > 1:
                leg = best.samples[max(best.legs, key=lambda leg: np.ptp(best.curve[leg]))]
                found.append(region(leg, table[0, leg[0], leg[-1]]))
            table[0, stretch == stretch[first]] = 0
    found = [dataclasses.replace(r, at=_inside(line, r)) for r in found if r.fitness > 0]
    return sorted(found, key=lambda region: -region.fitness)


def _sure_part(members: Array, trusted: float) -> slice:
    """Samples of (members, samples) without the ends at which the members fan out.

    A sentence quotes the ends, which is where a fitted curve is worst.
    """
    doubt = members.std(0)
    sure = np.flatnonzero(doubt <= max(FANNING * np.sort(doubt)[len(doubt) // 2], trusted))
    most = int(MOST_CUT * len(doubt))
    return slice(min(sure[0], most), max(sure[-1] + 1, len(doubt) - most))


def _region(
    line: Line, at: Array, profile: Curves, output: int, samples: Array, fitness: float
) -> Region:
    members, mean = profile.members[:, samples], profile.mean[samples]
    return Region(at, samples, members, mean, output, float(fitness), line.unordered)


def _inside(line: Line, region: Region) -> Array:
    at = region.at.copy()
    middle = region.ends[0] if region.unordered else len(region.samples) // 2
    at[line.index] = line.xs[region.samples[middle]]
    return at
