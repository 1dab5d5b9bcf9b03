"""Grows one member, a layer at a time, until rows that it is not fitted to stop gaining."""

from dataclasses import dataclass, replace

import numpy as np

from transect.plugin import Array, Coding, Column, Sample
from transect_plugins.game import preface, priors
from transect_plugins.game.backward import Lesson
from transect_plugins.game.draft import BIAS, DIRECT, LOCAL, Draft, Link
from transect_plugins.game.forward import blocks, evaluate
from transect_plugins.game.lanes import padded
from transect_plugins.game.layer import add_layer
from transect_plugins.game.network import Network, given_nodes
from transect_plugins.game.refit import Refitter
from transect_plugins.game.source import Game
from transect_plugins.game.tape import Tape

JUDGING_SHARE = 0.2
PATIENCE = 2
"""Growth stops after so many layers in a row that cut the judged error by less than GAIN."""
GAIN = 0.005
SLACK = 0.1
"""The deepest network within this share of the least judged error is kept: averaging the members
removes much of the variance that depth adds, and none of the bias that it takes away."""
START_ROUNDS, LAYER_ROUNDS, FINAL_ROUNDS = 4, 2, 3
"""Of fitting the weights and revising their priors."""
MANY_INPUTS = 30
STRETCHES = 6


@dataclass(frozen=True)
class Grower:
    """What every member of an ensemble is grown from."""

    options: Game
    tape: Tape
    names: tuple[str, ...]
    """Of the tape's types."""
    inputs: tuple[Column, ...]
    target: Column

    @property
    def classes(self) -> int:
        """0 for a number."""
        return len(self.target.levels)

    def __call__(self, sample: Sample) -> Network:
        """Each row of the bag counts once, however often it was drawn."""
        rng = sample.rng
        rows = np.sort(rng.permutation(len(sample.y))[: self.options.rows])
        x, y, groups = sample.x[rows], sample.y[rows], sample.groups[rows]
        coding = Coding.learn(self.inputs, x)
        target = None if self.classes else Coding.learn_target(y, self.target)
        wanted = target.apply(y[:, None]).T if target else y == np.arange(self.classes)[:, None]
        starts, given = self._starts(coding, x, rng)
        judging = _judging_rows(groups, rng)  # a bag of one group is both fitted and judged
        fitting, judge, everything = (
            Refitter(self.tape, _lesson(given, wanted, chosen), groups[chosen], rng)
            for chosen in (~judging | judging.all(), judging, np.ones_like(judging))
        )
        draft, deeper = self._best(starts, fitting, judge)
        draft = everything.settle(draft, FINAL_ROUNDS)
        if deeper:
            draft = self._with_layer(draft, everything) or draft
        values = evaluate(draft.net, self.tape, everything.lesson.given)[:, : len(y)]
        return Network.finished(draft, coding, target, values)

    def _starts(
        self, coding: Coding, x: Array, rng: np.random.Generator
    ) -> tuple[list[Draft], Array]:
        """A constant, a linear network and perhaps a local one; and the nodes that they read."""
        features = given_nodes(coding, x)
        blank = Draft.of_features(coding.column, priors.typical(self.classes))
        blank = preface.restate(blank, self.names, coding, features[:, : len(x)])
        inputs, landmarks = blank.nodes, 0
        blank = replace(blank, inputs=inputs)
        if self.classes and self.options.layers:
            blank, landmarks = preface.with_landmarks(
                blank, self.names, features[1:, : len(x)], self.classes, rng
            )
        given = evaluate(blank.net, self.tape, features)[:, : len(x)]
        spreads = np.where(np.arange(inputs) > coding.size, given[:inputs].std(1), 1)
        constant = [Link(0, 0, BIAS)]
        linear = constant + [Link(i, 0, DIRECT, spreads[i]) for i in range(1, inputs)]
        local = [Link(i, 0, LOCAL) for i in range(blank.nodes - landmarks, blank.nodes)]
        choices = [constant, linear, *([linear + local] if local else [])]
        outputs = max(self.classes, 1)
        return [blank.with_outputs([links] * outputs) for links in choices], given

    def _best(self, starts: list[Draft], fitting: Refitter, judge: Refitter) -> tuple[Draft, bool]:
        """The network that the judging rows prefer, grown from one of the starts.

        Also whether layers clearly paid, so that the judging rows can bear one more.
        """
        flat, linear, *local = (fitting.settle(start, START_ROUNDS) for start in starts)
        if linear.inputs > MANY_INPUTS:
            linear = min(linear, fitting.thin(linear), key=judge.error)
        errors, drafts = self._deepen(linear, fitting, judge)
        if local and judge.error(local[0]) < (1 + SLACK) * min(errors):
            rival = self._deepen(local[0], fitting, judge)
            errors, drafts = min((errors, drafts), rival, key=lambda grown: min(grown[0]))
        deepest = max(i for i, error in enumerate(errors) if error <= (1 + SLACK) * min(errors))
        if not _beats(drafts[np.argmin(errors)], flat, judge):
            return flat, False
        paid = (1 + SLACK) * min(errors) < errors[0]
        return drafts[deepest], paid and deepest < self.options.layers

    def _deepen(
        self, start: Draft, fitting: Refitter, judge: Refitter
    ) -> tuple[list[float], list[Draft]]:
        """The judged error and the network after each layer, from none on."""
        errors, drafts, stale = [judge.error(start)], [start], 0
        while len(drafts) <= self.options.layers and stale < PATIENCE:
            grown = self._with_layer(drafts[-1], fitting)
            if grown is None:
                break
            drafts.append(grown)
            errors.append(judge.error(drafts[-1]))
            stale = 0 if errors[-1] < (1 - GAIN) * min(errors[:-1]) else stale + 1
        return errors, drafts

    def _with_layer(self, draft: Draft, refitter: Refitter) -> Draft | None:
        grown = add_layer(draft, refitter, self.options)
        return grown and refitter.settle(refitter.read_out(grown), LAYER_ROUNDS)


def _beats(draft: Draft, flat: Draft, judge: Refitter) -> bool:
    """Whether it does better than a constant on the judging rows.

    A few long blocks of a series can favour it by chance, so there its gain must exceed the
    standard error that comes from cutting those rows into stretches.
    """
    gains = np.sum(np.square(judge.errors(flat)) - np.square(judge.errors(draft)), axis=0)
    if not judge.groups.max() < STRETCHES < judge.rows // 2:
        return bool(gains.mean() > 0)
    means = [stretch.mean() for stretch in np.array_split(gains, STRETCHES)]
    return bool(np.mean(means) > np.std(means, ddof=1) / np.sqrt(STRETCHES))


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
    return rng.permutation(len(labels))[group] < np.ceil(JUDGING_SHARE * len(labels))
