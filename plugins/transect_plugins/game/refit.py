"""Fits all of a network's weights together, and sets their priors by the evidence.

The priors follow MacKay's rule: a group's variance is its summed squared weights over the number
of them that the data determine. Each weight's own variance then leans towards its own size, so
that idle connections fade while a sharp one may stay sharp.
"""

from dataclasses import replace

import numpy as np

from transect.plugin import Array, checkpoint
from transect_plugins.game.backward import (
    MEMORY,
    Lesson,
    Metric,
    Scratch,
    descend,
    invert_root,
    sensitivities,
)
from transect_plugins.game.draft import BIAS, DIRECT, FIXED, INNER, READ_OUT, Draft
from transect_plugins.game.forward import blocks, evaluate, workspace
from transect_plugins.game.lanes import padded
from transect_plugins.game.tape import Tape

MOST_COUPLED = 700
"""Weights whose curvature is taken in full. The cost grows with its cube."""
CURVATURE_ROWS = 3072
BUDGET = 20
ENOUGH = 0.3
NU = {DIRECT: 2.0, READ_OUT: 4.0, INNER: 2.0}
PRIOR = {DIRECT: 0.1, READ_OUT: 0.3, INNER: 0.5}
ANCHOR = {DIRECT: 0.1, READ_OUT: 1.0, INNER: 10.0}
CLASS_SCALE = 10.0
LEAST_NOISE = 1e-6
PRUNE = 0.0
DAMP = 1.0


def chances(scores: Array) -> Array:
    """Probabilities from scores, with the classes along axis 0."""
    odds = np.exp(scores - scores.max(0))
    return odds / odds.sum(0)


class Refitter:
    """Fits drafts to one set of rows."""

    def __init__(self, tape: Tape, lesson: Lesson, rng: np.random.Generator) -> None:
        self.tape, self.lesson, self.rng = tape, lesson, rng
        self.numeric = len(lesson.wanted) == 1
        self.rows = int(np.count_nonzero(lesson.counts))

    def outputs(self, draft: Draft) -> Array:
        """(outputs, rows)"""
        return evaluate(draft.net, self.tape, self.lesson.given, draft.net.outputs)

    def read_out(self, draft: Draft) -> Draft:
        """With only the weights into the outputs fitted, which starts new units off."""
        free = (draft.role == DIRECT) | (draft.role == READ_OUT)
        free |= (draft.role == BIAS) & (draft.spread < 1)
        return self._descend(draft, self._metric(draft, free), 5)

    def settle(self, draft: Draft, rounds: int) -> Draft:
        """Alternate between the weights and their priors."""
        for _ in range(rounds):
            metric = self._metric(draft, draft.role != FIXED)
            draft = self._weigh_evidence(self._descend(draft, metric, BUDGET), metric)
        return draft

    def _descend(self, draft: Draft, metric: Metric, budget: int) -> Draft:
        checkpoint()
        net = draft.net._replace(weight=draft.net.weight.copy())
        lesson = self.lesson._replace(counts=self.lesson.counts / np.float32(draft.noise))
        spare = blocks(2 * MEMORY + 7, padded(len(net.weight) + 2 * MEMORY))
        room = self._scratch(draft)
        descend(net, self.tape, lesson, draft.decay, metric, room, spare, budget, ENOUGH, True)
        return replace(draft, net=net)

    def _scratch(self, draft: Draft) -> Scratch:
        return Scratch(
            workspace(draft.nodes, self.tape), blocks(2 * draft.nodes), blocks(draft.nodes)
        )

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
        room = self._scratch(draft)
        sensitivities(draft.net, self.tape, given, pulls, slot, room, out, True)
        jacobian, decay = out[:size, :rows], draft.decay
        curvature = jacobian @ jacobian.T
        curvature.flat[:: size + 1] = curvature.diagonal() * (1 + 1e-5) + DAMP * decay[links]
        root = np.empty_like(curvature)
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

    def _weigh_evidence(self, draft: Draft, metric: Metric) -> Draft:
        doubt = metric.diagonal.astype(float)
        doubt[metric.links] = np.einsum("ij,ij->j", metric.root, metric.root)
        determined = np.clip(1 - DAMP * draft.decay * doubt, 0, 1) * (draft.role != FIXED)
        squares = np.square(draft.net.weight * draft.spread)
        variance, typical = draft.variance.copy(), draft.typical.copy()
        for role, nu in NU.items():
            group = draft.role == role
            prior = PRIOR[role] * (1 if self.numeric or role == INNER else CLASS_SCALE)
            pooled = squares[group].sum() + ANCHOR[role] * prior
            typical[role] = pooled / (determined[group].sum() + ANCHOR[role])
            variance[group] = (squares[group] + nu * typical[role]) / (determined[group] + nu)
        noise = 1.0
        if self.numeric:
            errors = (self.outputs(draft) - self.lesson.wanted)[0]
            counts = self.lesson.counts[0]
            spare = max(self.rows - determined.sum(), 0.1 * self.rows)
            noise = max(float(errors**2 @ counts / counts.max()) / spare, LEAST_NOISE)
        draft = replace(draft, variance=variance, typical=typical, noise=noise)
        if PRUNE:
            weak = (draft.net.weight**2 < PRUNE * doubt) & (draft.role == INNER)
            draft = draft.with_links(~weak)
        return draft
