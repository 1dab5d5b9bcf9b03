"""Tunes the terms and the rules' values by gradient, and removes what the rules do not need."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from transect.plugin import Array, Coded, checkpoint
from transect_plugins.fuzzy.growing import Tree
from transect_plugins.fuzzy.network import RuleBase, firing

if TYPE_CHECKING:
    from transect_plugins.fuzzy import Fuzzy

SHARPEST, FIRST_WIDTH, WIDEST = 0.01, 0.1, 1.0
"""Of a cut, in standard deviations of its input."""
STEPS = 40
SIMPLER = 0.004
"""The share of the target's variance that a shorter rule base may leave unexplained."""


class Draft(NamedTuple):
    """As in RuleBase."""

    features: Array
    places: Array
    widths: Array
    signs: Array
    values: Array

    def covered(self, x: Array) -> Array:
        """(rows, rules) bool, with every cut taken as sharp."""
        sides = np.where(x[:, self.features] > self.places, 1.0, -1.0)
        return sides @ self.signs.T == np.abs(self.signs).sum(axis=1)

    def keep(self, rules: Array) -> Draft:
        """Only these rules, and the cuts that they use."""
        cuts = self.signs[rules].any(axis=0)
        signs, values = self.signs[rules][:, cuts], self.values[rules]
        return Draft(self.features[cuts], self.places[cuts], self.widths[cuts], signs, values)


def learn(options: Fuzzy, rows: Coded) -> RuleBase:
    """Grow sharp rules, soften and tune them, then make them as short as the rows allow."""
    usable = rows.coding.level >= -1  # a flag for missing cells makes no readable condition
    features, places, signs = Tree(options, rows, usable).grow()
    draft = Draft(features, places, np.full(len(places), FIRST_WIDTH), signs, np.empty(0))
    weights = draft.covered(rows.x) * rows.weights[:, None]
    draft, loss = _tune(draft._replace(values=weights.T @ rows.y / weights.sum(0)[:, None]), rows)

    spare = SIMPLER * rows.y.var(axis=0).sum() + 6 * loss / len(rows.y)
    for feature in np.unique(features):
        while merged := [_tune(each, rows) for each in _merges(draft, feature)]:
            fewer, worse = min(merged, key=lambda each: each[1])
            if worse > loss + spare:
                break
            draft, loss = fewer, worse
    draft, _ = _tune(_drop_rules(_drop_conditions(draft, rows, spare), rows), rows)

    sizes = rows.weights @ draft.covered(rows.x)
    draft = draft.keep(np.argsort(-sizes, kind="stable")[: max(np.count_nonzero(sizes), 1)])
    typical = [_typical(rows, covered) for covered in draft.covered(rows.x).T]
    return RuleBase(
        coding=rows.coding, scale=rows.scale, typical=np.array(typical), **draft._asdict()
    )


def _tune(draft: Draft, rows: Coded) -> tuple[Draft, float]:
    """The places, widths and values with the least mean squared error, and that error."""
    checkpoint()
    x, share = rows.x[:, draft.features], (rows.weights / rows.weights.sum())[:, None]
    cuts = len(draft.features)

    def unpack(flat: Array) -> tuple[Array, Array, Array]:
        return flat[:cuts], np.exp(flat[cuts : 2 * cuts]), flat[2 * cuts :].reshape(-1, outputs)

    def loss(flat: Array) -> tuple[float, Array]:
        places, widths, values = unpack(flat)
        past = (x - places) / widths
        shares, passed = firing(past, draft.signs)
        response = shares @ values
        slope = 2 * share * (response - rows.y)
        by_rule = shares * (slope @ values.T - (slope * response).sum(axis=1, keepdims=True))
        by_past = by_rule @ np.maximum(draft.signs, 0) - passed * (by_rule @ np.abs(draft.signs))
        gradient = [-by_past.sum(0) / widths, -(by_past * past).sum(0), (shares.T @ slope).ravel()]
        return float((share * (response - rows.y) ** 2).sum()), np.concatenate(gradient)

    def pack(places: Array, widths: Array | float, values: Array) -> Array:
        parts = np.log(np.broadcast_to(widths, cuts)), np.broadcast_to(values, draft.values.shape)
        return np.concatenate([places, parts[0], parts[1].ravel()])

    # A cut between just two values, such as a level's, has nothing to tune.
    outputs, low, high = rows.y.shape[1], x.min(axis=0), x.max(axis=0)
    free = (rows.coding.level[draft.features] < 0) & ((x > low) & (x < high)).any(axis=0)
    middle = (low + high) / 2
    least = pack(np.where(free, low, middle), SHARPEST, rows.y.min(axis=0))
    most = pack(np.where(free, high, middle), np.where(free, WIDEST, SHARPEST), rows.y.max(axis=0))
    start = pack(draft.places, draft.widths, draft.values).clip(least, most)
    best = minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(least, most),
        options={"maxiter": STEPS},
    )
    places, widths, values = unpack(best.x)
    return Draft(draft.features, places, widths, draft.signs, values), float(best.fun)


def _merges(draft: Draft, feature: int) -> list[Draft]:
    """Each way for one of a feature's cuts to take over from its neighbour."""
    own = np.flatnonzero(draft.features == feature)
    own = own[np.argsort(draft.places[own])]
    merges = []
    for gone, stays in [*itertools.pairwise(own), *itertools.pairwise(own[::-1])]:
        signs = draft.signs.copy()
        possible = signs[:, gone] * signs[:, stays] >= 0
        signs[:, stays], signs[:, gone] = np.sign(signs[:, stays] + signs[:, gone]), 0
        if possible.any():
            merges.append(draft._replace(signs=signs).keep(possible))
    return merges


def _drop_conditions(draft: Draft, rows: Coded, spare: float) -> Draft:
    """Widen each rule to the rows whose own rule says about the same."""
    sharp = (rows.x[:, draft.features] - draft.places) / SHARPEST
    said = firing(sharp, draft.signs)[0] @ draft.values
    signs = draft.signs.copy()
    for rule, value in zip(signs, draft.values, strict=True):
        costs = rows.weights * ((said - value) ** 2).sum(axis=1) / rows.weights.sum()
        while len(asked := np.flatnonzero(rule)):
            without = rule * (np.arange(len(rule)) != asked[:, None])
            cost = costs @ draft._replace(signs=without).covered(rows.x)
            if cost.min() > spare:
                break
            rule[asked[cost.argmin()]] = 0
    return draft._replace(signs=signs)


def _drop_rules(draft: Draft, rows: Coded) -> Draft:
    """Without the rules whose rows others cover, the smallest first."""
    covered, kept = draft.covered(rows.x), np.ones(len(draft.signs), bool)
    for rule in np.argsort(covered.sum(axis=0), kind="stable"):
        kept[rule] = False
        alone = covered[:, rule] & ~covered[:, kept].any(axis=1)
        kept[rule] = alone.sum() > len(covered) // 200 or not kept.any()
    return draft.keep(kept)


def _typical(rows: Coded, covered: Array) -> float:
    y = rows.y[covered] if covered.any() else rows.y
    return float(y.sum(axis=0).argmax() if y.shape[1] > 1 else np.median(y))
