"""Grows one member, a layer at a time, until rows that it is not fitted to stop gaining."""

from dataclasses import dataclass

import numpy as np

from transect.plugin import Array, Coding, Column, Sample
from transect_plugins.game import refit
from transect_plugins.game.backward import Lesson
from transect_plugins.game.draft import BIAS, DIRECT, FIXED, INNER, READ_OUT, Draft, Link, NewUnit
from transect_plugins.game.evolution import Evolution
from transect_plugins.game.forward import blocks, evaluate
from transect_plugins.game.lanes import padded
from transect_plugins.game.network import Network, given_nodes
from transect_plugins.game.preface import with_preface
from transect_plugins.game.refit import Refitter, chances
from transect_plugins.game.source import Game
from transect_plugins.game.tape import LINEAR, SUMS, Tape
from transect_plugins.game.trials import Candidates, Residue

JUDGING_SHARE = 0.2
TRIAL_ROWS = 2048
PATIENCE = 2
ROUNDS = 2
FINAL = 3
SLACK = 1.0
WIDTH = (3, 0.3)
MOST_WEIGHTS = 600
EXTRA = 0
RUNNING = 0.15
UNITS = 0.15
TRIAL_DECAY = 1.0
GAIN = 0.005
LOG = []


@dataclass(frozen=True)
class Grower:
    """What every member of an ensemble is grown from."""

    options: Game
    tape: Tape
    logarithm: int | None
    """The row of that type in the tape, if it may be used."""
    inputs: tuple[Column, ...]
    classes: int
    """0 for a number."""

    def __call__(self, sample: Sample) -> Network:
        rng = sample.rng
        rows = np.sort(rng.permutation(len(sample.y))[: self.options.rows])
        x, y, groups = sample.x[rows], sample.y[rows], sample.groups[rows]
        coding = Coding.learn(self.inputs, x)
        target = None if self.classes else Coding.learn_target(y)
        wanted = target.apply(y[:, None]).T if target else y == np.arange(self.classes)[:, None]
        features = given_nodes(coding, x)
        scale = refit.CLASS_SCALE if self.classes else 1
        typical = [
            1,
            100,
            scale * refit.PRIOR[DIRECT],
            scale * refit.PRIOR[READ_OUT],
            refit.PRIOR[INNER],
        ]
        blank = Draft.of_features(coding.size, typical)
        blank = with_preface(blank, self.tape, self.logarithm, coding, features, len(y))
        given = evaluate(blank.net, self.tape, features)[:, : len(y)]
        everything = Refitter(self.tape, _lesson(given, wanted, np.ones(len(y), bool)), rng)
        judging = _judging_rows(groups, rng)
        fitting = Refitter(self.tape, _lesson(given, wanted, ~judging), rng)
        judge = Refitter(self.tape, _lesson(given, wanted, judging), rng)

        spreads = np.where(np.arange(len(given)) > coding.size, given.std(1), 1)
        flat = fitting.settle(self._with_outputs(blank, np.zeros(0)), 2)
        drafts = [flat, fitting.settle(self._with_outputs(blank, spreads[1:]), 4)]
        errors = [_error(judge, draft) for draft in drafts]
        stale = 0
        while len(drafts) - 2 < self.options.layers and stale < PATIENCE:
            grown = self._grow(drafts[-1], fitting)
            if grown is None:
                break
            drafts.append(grown)
            errors.append(_error(judge, grown))
            stale = 0 if errors[-1] < (1 - GAIN) * min(errors[:-1]) else stale + 1
        best = int(np.argmin(errors))
        if best:
            best = np.flatnonzero(np.array(errors) <= errors[best] * (1 + SLACK))[-1]
        draft = everything.settle(drafts[best], FINAL)
        for _ in range(EXTRA if best > 1 else 0):
            draft = self._grow(draft, everything) or draft
        LOG.append(
            (best, len(drafts), len(draft.role), draft.typical[2:].round(2), np.round(errors, 3))
        )
        values = evaluate(draft.net, self.tape, everything.lesson.given)[:, : len(y)]
        return Network.finished(draft, coding, target, values, wanted, self.tape)

    def _with_outputs(self, blank: Draft, spreads: Array) -> Draft:
        """With a linear unit for each output, which reads the nodes that have a spread."""
        links = [Link(0, 0, BIAS, 0.5), *(Link(i, 0, DIRECT, s) for i, s in enumerate(spreads, 1))]
        units = [NewUnit(LINEAR, links)] * max(self.classes, 1)
        if self.classes == 2:
            units[0] = NewUnit(LINEAR, [])
        return blank.with_layer(units, len(units))

    def _grow(self, draft: Draft, refitter: Refitter) -> Draft | None:
        """With one more layer, or None if no unit is worth its weights."""
        if len(self.tape.types) == 1 or np.sum(draft.role > DIRECT) > MOST_WEIGHTS:
            return None
        rng, lesson = refitter.rng, refitter.lesson
        if lesson.given.shape[1] > TRIAL_ROWS:
            some = np.sort(rng.choice(refitter.rows, TRIAL_ROWS, replace=False))
            lesson = Lesson(*(each.take(some, 1) for each in lesson))
        pool = evaluate(draft.net, self.tape, lesson.given)
        residue = _residue(pool, pool[draft.net.outputs], lesson, draft.noise)
        centre, spread = pool.mean(1), pool.std(1)
        usable = spread > 1e-4
        if not usable.any() or not residue.errors.any():
            return None
        centre[0], spread = 0, np.where(usable, np.maximum(spread, 0.2), 1)
        pool -= centre[:, None]
        pool /= spread[:, None]
        appeal = _appeal(draft, residue, len(lesson.given)) * usable
        decay = (TRIAL_DECAY / draft.typical[INNER], 1 / draft.typical[READ_OUT])
        found = Evolution(self.tape, residue, appeal + 1e-9 * usable, decay, rng).survivors(
            self.options.population,
            self.options.generations,
            round(WIDTH[0] + WIDTH[1] * np.count_nonzero(draft.net.kind[len(lesson.given) :])),
        )
        if not len(found.kind):
            return None
        grown = self._joined(draft, found, centre, spread)
        return refitter.settle(refitter.read_out(grown), ROUNDS)

    def _joined(self, draft: Draft, found: Candidates, centre: Array, spread: Array) -> Draft:
        """With the new units, and outputs that add them to the old outputs."""
        units = []
        for kind, _, source, weight in zip(*found, strict=True):
            read = source[source > 0]
            sums = []
            for each in weight[: self.tape.types[kind, SUMS]]:
                raw = each[1 : len(read) + 1] / spread[read]
                links = (Link(i, w, INNER, spread[i]) for i, w in zip(read, raw, strict=True))
                sums.append([Link(0, each[0] - raw @ centre[read], BIAS), *links])
            units.append(NewUnit(kind, *sums))
        added = [Link(draft.nodes + i, 0, READ_OUT) for i in range(len(units))]
        outputs = [NewUnit(LINEAR, [Link(old, 1, FIXED), *added]) for old in draft.net.outputs]
        if self.classes == 2:
            outputs[0] = NewUnit(LINEAR, [])
        return draft.with_layer(units + outputs, len(outputs))


def _lesson(given: Array, wanted: Array, chosen: Array) -> Lesson:
    """The chosen rows, padded with the first of them, which then count for nothing."""
    rows = np.flatnonzero(chosen)
    repeated = np.resize(rows, padded(len(rows)))
    lesson = Lesson(*(blocks(n, len(repeated)) for n in (len(given), len(wanted), 1)))
    lesson.given[:], lesson.wanted[:] = given[:, repeated], wanted[:, repeated]
    lesson.counts[:, : len(rows)] = 1
    return lesson


def _judging_rows(groups: Array, rng: np.random.Generator) -> Array:
    """(rows,) bool: whole groups, about JUDGING_SHARE of them."""
    labels, group = np.unique(groups, return_inverse=True)
    return rng.permutation(len(labels))[group] < max(round(JUDGING_SHARE * len(labels)), 1)


def _error(judge: Refitter, draft: Draft) -> float:
    """The mean squared error, of the number or of the probabilities."""
    outputs = judge.outputs(draft)
    errors = (outputs if judge.numeric else chances(outputs)) - judge.lesson.wanted
    return float(np.sum(errors**2 * judge.lesson.counts)) / judge.rows


def _residue(pool: Array, outputs: Array, lesson: Lesson, noise: float) -> Residue:
    if len(outputs) == 1:
        stiffness = np.sqrt(lesson.counts / np.float32(noise))
        return Residue(pool, stiffness, (lesson.wanted - outputs) * stiffness)
    p = chances(outputs)
    bend = np.sqrt(p * (1 - p) + BEND)
    root = np.sqrt(lesson.counts)
    stiffness, errors = bend * root, (lesson.wanted - p) / bend * root
    return Residue(pool, *((stiffness[1:], errors[1:]) if len(p) == 2 else (stiffness, errors)))


BEND = 0.01


def _appeal(draft: Draft, residue: Residue, given: int) -> Array:
    """(nodes,): how promising each is as a source."""
    net = draft.net
    use = np.bincount(
        net.source, np.abs(net.weight * draft.spread) * (draft.role > BIAS), draft.nodes
    )
    squares = np.square(residue.pool[1:given])
    squares -= squares.mean(1, keepdims=True)
    bends = np.square(squares @ residue.errors.T).sum(1) / (np.square(squares).sum(1) + 1e-9)
    appeal = np.zeros(draft.nodes)
    for evidence in (np.ones(given - 1), use[1:given], bends**2):
        appeal[1:given] += evidence / (evidence.sum() + 1e-30) / 3
    units = given + np.flatnonzero(net.kind[given:])
    appeal[units] = UNITS / max(len(units), 1)
    appeal[net.outputs] = RUNNING / len(net.outputs)
    return appeal
