"""Adds one layer to a network: new units, and outputs that add them to the old outputs."""

import numpy as np

from transect.plugin import Array
from transect_plugins.game.backward import Lesson
from transect_plugins.game.draft import BIAS, INNER, READ_OUT, Draft, Link, NewUnit
from transect_plugins.game.evolution import Evolution
from transect_plugins.game.forward import evaluate
from transect_plugins.game.refit import Refitter, chances
from transect_plugins.game.source import Game
from transect_plugins.game.tape import SUMS, Tape
from transect_plugins.game.trials import Candidates, Residue

FEW_INPUTS = 10
"""Among more, a source may fit by chance, so each must earn the log of the excess."""
TRIAL_ROWS = 2048
WIDTH = (6, 0.4)
"""A layer keeps up to so many units, plus this share of those that the network already has."""
MOST_WEIGHTS = 500
"""A network that has so many in its units' sums gets no further layer."""
UNITS, OUTPUTS = 0.15, 0.4
"""How often earlier units, and the answer so far, are tried as sources for each input tried."""
LEAST_SPREAD = 0.2
"""A source that varies less is not scaled up to 1, since its few large values would dominate."""
LEAST_BEND = 0.01
"""Keeps one confidently wrong row from outweighing all others in a trial."""


def add_layer(draft: Draft, refitter: Refitter, options: Game) -> Draft | None:
    """The new units do not move the outputs yet. None if there is nothing to add."""
    tape, lesson, rng = refitter.tape, refitter.lesson, refitter.rng
    if len(tape.types) == 1 or np.sum(draft.role == INNER) > MOST_WEIGHTS:
        return None
    if refitter.rows > TRIAL_ROWS:
        some = np.sort(rng.choice(refitter.rows, TRIAL_ROWS, replace=False))
        lesson = Lesson(*(each.take(some, 1) for each in lesson))
    pool = evaluate(draft.net, tape, lesson.given)
    residue = _residue(pool, pool[draft.net.outputs], lesson, draft.noise)
    centre, spread = pool.mean(1), pool.std(1)
    varies = spread > 1e-4
    centre[0], spread = 0, np.where(varies, np.maximum(spread, LEAST_SPREAD), 1)
    pool -= centre[:, None]
    pool /= spread[:, None]
    units = len(lesson.given) + np.flatnonzero(draft.net.kind[len(lesson.given) :])
    appeal = _appeal(draft, residue, units) * varies
    if not appeal.any() or not residue.errors.any():
        return None
    price = max(np.log(draft.inputs / FEW_INPUTS), 0)
    decay = (1 / draft.typical[INNER], 1 / draft.typical[READ_OUT])
    found = Evolution(tape, residue, appeal, decay, price, rng).survivors(
        options.population, options.generations, round(WIDTH[0] + WIDTH[1] * len(units))
    )
    if not len(found.kind):
        return None
    added = [Link(draft.nodes + i, 0, READ_OUT) for i in range(len(found.kind))]
    outputs = [[Link(old, 1), *added] for old in draft.net.outputs]
    return draft.with_outputs(outputs, _unscaled(found, tape, centre, spread))


def _unscaled(found: Candidates, tape: Tape, centre: Array, spread: Array) -> list[NewUnit]:
    """The candidates, reading their sources as they are and not standardised."""
    units = []
    for kind, _, source, weight in zip(*found, strict=True):
        read, sums = source[source > 0], []
        for each in weight[: tape.types[kind, SUMS]]:
            raw = each[1 : len(read) + 1] / spread[read]
            links = (Link(i, w, INNER, spread[i]) for i, w in zip(read, raw, strict=True))
            sums.append([Link(0, each[0] - raw @ centre[read], BIAS), *links])
        units.append(NewUnit(kind, *sums))
    return units


def _residue(pool: Array, outputs: Array, lesson: Lesson, noise: float) -> Residue:
    root = np.sqrt(lesson.counts / np.float32(noise))
    if len(outputs) == 1:
        return Residue(pool, root, (lesson.wanted - outputs) * root)
    p = chances(outputs)
    bend = np.sqrt(p * (1 - p) + LEAST_BEND)
    learning = slice(int(len(p) == 2), None)
    return Residue(pool, (bend * root)[learning], ((lesson.wanted - p) / bend * root)[learning])


def _appeal(draft: Draft, residue: Residue, units: Array) -> Array:
    """(nodes,): how often each should be tried as a source.

    An input is tried in equal parts for its own sake, by how much the network uses it, and by how
    well its square explains the errors. So a few that matter are found among hundreds.
    """
    net = draft.net
    inputs = np.arange(1, draft.inputs)
    strength = np.abs(net.weight * draft.spread) * (draft.role > BIAS)
    use = np.bincount(net.source, strength, draft.nodes)
    squares = np.square(residue.pool[inputs])
    squares -= squares.mean(1, keepdims=True)
    bends = np.square(squares @ residue.errors.T).sum(1) / (np.square(squares).sum(1) + 1e-9)
    appeal = np.zeros(draft.nodes)
    for evidence in (np.ones(len(inputs)), use[inputs], bends.astype(float) ** 2):
        appeal[inputs] += evidence / (evidence.sum() + 1e-30) / 3
    appeal[units] = UNITS / max(len(units), 1)
    appeal[net.outputs] = OUTPUTS / len(net.outputs)
    return appeal
