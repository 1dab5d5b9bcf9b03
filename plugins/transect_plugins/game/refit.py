"""Fits all of a network's weights together."""

from dataclasses import replace

import numpy as np

from transect.plugin import Array, checkpoint
from transect_plugins.game import priors
from transect_plugins.game.backward import (
    MEMORY,
    Lesson,
    Metric,
    Scratch,
    descend,
    invert_root,
    sensitivities,
)
from transect_plugins.game.draft import DIRECT, FIXED, Draft, owners
from transect_plugins.game.forward import blocks, evaluate
from transect_plugins.game.lanes import padded
from transect_plugins.game.tape import LINEAR, Tape

MOST_COUPLED = 700
"""Weights whose curvature is taken in full. The cost grows with its cube."""
CURVATURE_ROWS = 3072
BUDGET = 20
"""Evaluations of the loss for each one of the curvature."""
ENOUGH = 0.3
"""A gain in log-likelihood that is not worth another step."""
LEAST_NOISE = 1e-6


def chances(scores: Array) -> Array:
    """Probabilities from scores, with the classes along axis 0."""
    odds = np.exp(scores - scores.max(0))
    return odds / odds.sum(0)


class Refitter:
    """Fits drafts to one set of rows."""

    def __init__(self, tape: Tape, lesson: Lesson, groups: Array, rng: np.random.Generator) -> None:
        self.groups = np.unique(groups, return_inverse=True)[1]
        self.tape, self.lesson, self.rng = tape, lesson, rng
        self.numeric = len(lesson.wanted) == 1
        self.rows = len(groups)

    def outputs(self, draft: Draft) -> Array:
        """(outputs, rows)"""
        return evaluate(draft.net, self.tape, self.lesson.given, draft.net.outputs)

    def errors(self, draft: Draft) -> Array:
        """(outputs, rows), of the number or of the probabilities."""
        outputs = self.outputs(draft)[:, : self.rows]
        return (outputs if self.numeric else chances(outputs)) - self.lesson.wanted[:, : self.rows]

    def error(self, draft: Draft) -> float:
        """The mean squared error."""
        return float(np.square(self.errors(draft)).sum()) / self.rows

    def read_out(self, draft: Draft) -> Draft:
        """With only the weights into linear units fitted, which starts new units off."""
        free = (draft.net.kind[owners(draft.net)] == LINEAR) & (draft.role != FIXED)
        return self._descend(draft, self._metric(draft, free), 5)

    def settle(self, draft: Draft, rounds: int) -> Draft:
        """Alternate between the weights and their priors."""
        for _ in range(rounds):
            metric = self._metric(draft, draft.role != FIXED)
            draft = self._weigh_evidence(self._descend(draft, metric, BUDGET), metric)
        return draft

    def thin(self, draft: Draft) -> Draft:
        """With the idle inputs dropped by degrees, since near copies hide each other's effect."""
        for strictness in (0.1, 0.25, 0.5, 0.75, 1):
            metric = self._metric(draft, draft.role != FIXED)
            draft = self._weigh_evidence(self._descend(draft, metric, BUDGET), metric, strictness)
        return self.settle(draft, 2)

    def _descend(self, draft: Draft, metric: Metric, budget: int) -> Draft:
        checkpoint()
        net = draft.net._replace(weight=draft.net.weight.copy())
        lesson = self.lesson._replace(counts=self.lesson.counts / np.float32(draft.noise))
        spare = blocks(2 * MEMORY + 7, padded(len(net.weight) + 2 * MEMORY))
        room = Scratch.of(draft.net, self.tape)
        descend(net, self.tape, lesson, draft.decay, metric, room, spare, budget, ENOUGH, True)
        return replace(draft, net=net)

    def _metric(self, draft: Draft, free: Array) -> Metric:
        """The inverse of the Gauss-Newton curvature of the weights marked in free (links,)."""
        checkpoint()
        links = np.flatnonzero(free)
        if len(links) > MOST_COUPLED:
            loose = np.where(draft.role[links] == DIRECT, draft.variance[links], np.inf)
            links = np.sort(links[np.argsort(loose, kind="stable")[-MOST_COUPLED:]])
        size, slot = len(links), np.full(len(free), -1)
        slot[links] = np.arange(size)
        given, pulls = self._probes(draft)
        rows = given.shape[1]
        out = blocks(size + 1, max(rows, padded(len(free))))
        room = Scratch.of(draft.net, self.tape)
        sensitivities(draft.net, self.tape, given, pulls, slot, room, out, True)
        jacobian, decay = out[:size, :rows], draft.decay
        curvature, root = blocks(size, padded(size)), blocks(size, padded(size))
        np.matmul(jacobian, jacobian.T, out=curvature[:, :size])
        np.fill_diagonal(curvature, curvature.diagonal() * (1 + 1e-5) + decay[links])
        invert_root(curvature, root, size)
        diagonal = (free & (slot < 0)) / (out[-1, : len(free)] + decay + np.float32(1e-9))
        return Metric(links, root, diagonal)

    def _probes(self, draft: Draft) -> tuple[Array, Array]:
        """Rows (nodes, probes) and pulls (outputs, probes) whose squares sum to the curvature."""
        given, _, counts = self.lesson
        if self.numeric:
            pulls = np.sqrt(counts / draft.noise)
        else:
            p = chances(self.outputs(draft))
            if len(p) == 2:
                pulls = np.sqrt(counts * p[0] * p[1]) * [[-1], [1]]
            else:
                copies = min(len(p), max(CURVATURE_ROWS // p.shape[1], 1))
                turn = np.arange(copies * p.shape[1]) // p.shape[1]
                given, counts, p = (np.tile(each, copies) for each in (given, counts, p))
                signs = self.rng.choice([-1, 1], p.shape)
                pulls = np.sqrt(counts * p) * signs * (np.arange(len(p))[:, None] % copies == turn)
                pulls -= p * pulls.sum(0)
        if (rows := given.shape[1]) > CURVATURE_ROWS:
            some = np.sort(self.rng.choice(rows, CURVATURE_ROWS, replace=False))
            given, pulls = given.take(some, 1), pulls.take(some, 1) * np.sqrt(rows / len(some))
        return given, pulls.astype(np.float32)

    def _weigh_evidence(self, draft: Draft, metric: Metric, strictness: float = 0) -> Draft:
        doubt = metric.diagonal.astype(float)
        doubt[metric.links] = np.einsum("ij,ij->j", metric.root, metric.root)[: len(metric.links)]
        determined = np.clip(1 - draft.decay * doubt, 0, 1) * (draft.role != FIXED)
        errors = self.errors(draft)
        noise = self._dependence(draft, errors)
        if self.numeric:
            spare = max(self.rows - determined.sum(), 0.1 * self.rows)
            noise *= max(float(np.square(errors).sum()) / spare, LEAST_NOISE)
        draft = replace(priors.revised(draft, determined), noise=noise)
        return priors.thinned(draft, determined, doubt, strictness) if strictness else draft

    def _dependence(self, draft: Draft, errors: Array) -> float:
        """How many rows tell as much as one independent row would: 1 unless groups err together.

        It compares the variance of each input's slope summed by groups with that summed by rows.
        """
        groups = self.groups.max() + 1
        if groups == self.rows or groups == 1 or draft.inputs == 1:
            return 1.0
        values = self.lesson.given[1 : min(draft.inputs, 50), : self.rows]
        slopes = (values - values.mean(1, keepdims=True)) * errors[-1]
        sums = np.array([np.bincount(self.groups, each) for each in slopes])
        ratios = np.square(sums).sum(1) / (np.square(slopes).sum(1) + 1e-30)
        return max(float(ratios.mean()) * groups / (groups - 1), 1.0)
