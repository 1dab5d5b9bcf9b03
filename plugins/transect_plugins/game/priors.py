"""How large weights are expected to be, and how the data revise that.

The revision is MacKay's: a role's typical variance is its summed squared weights over the number
of them that the data determine. Each weight's own variance then leans towards its own size, so
that idle connections fade while a sharp one may stay sharp.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from transect.plugin import Array
from transect_plugins.game.draft import BIAS, DIRECT, INNER, LOCAL, READ_OUT, Draft


class Belief(NamedTuple):
    """About the weights in one role."""

    number: float
    classes: float
    """The typical variance before any data, for each kind of target."""
    firmness: float
    """How many well-determined weights it takes to move the typical variance half way."""
    conformity: float
    """The same, for moving one weight's variance away from the typical one."""


# Many sharp units that each add little generalise better than the few strong ones that the
# evidence alone would choose, so those two roles are held firmly.
BELIEFS = {
    BIAS: Belief(100, 100, 1e9, 1e9),
    DIRECT: Belief(0.1, 0.5, 0.3, 10),
    READ_OUT: Belief(0.03, 0.2, 1000, 30),
    INNER: Belief(1.8, 1.5, 1000, 3),
    LOCAL: Belief(1, 40, 100, 30),
}


def typical(classes: int) -> Array:
    """(roles,): the variances to start with."""
    usual = np.ones(max(BELIEFS) + 1)
    usual[list(BELIEFS)] = [each.classes if classes else each.number for each in BELIEFS.values()]
    return usual


def revised(draft: Draft, determined: Array) -> Draft:
    """determined (links,) says from 0 to 1 how far the data, not the prior, set each weight."""
    squares = np.square(draft.net.weight * draft.spread)
    variance, usual = draft.variance.copy(), typical(len(draft.net.outputs) > 1)
    for role, (_, _, firmness, conformity) in BELIEFS.items():
        group = draft.role == role
        own, count = squares[group], determined[group]
        usual[role] = (own.sum() + firmness * usual[role]) / (count.sum() + firmness)
        if role == DIRECT:
            own, count = (_by_input(draft, group, each) for each in (own, count))
        variance[group] = (own + conformity * usual[role]) / (count + conformity)
    return replace(draft, variance=variance, typical=usual)


def thinned(draft: Draft, determined: Array, doubt: Array, strictness: float) -> Draft:
    """Without the direct links of the inputs whose effect could be chance among so many.

    doubt (links,) is each weight's posterior variance. At a strictness of 1, about one idle input
    in all is expected to stay.
    """
    direct = draft.role == DIRECT
    signal = _by_input(draft, direct, draft.net.weight[direct] ** 2 / doubt[direct])
    chance = _by_input(draft, direct, determined[direct])
    margin = 2 * np.log(draft.inputs / 3) * np.sqrt(chance * np.minimum(chance, 1))
    kept = ~direct
    kept[direct] = signal > strictness * (chance + margin)
    return draft.with_links(kept)


def _by_input(draft: Draft, links: Array, values: Array) -> Array:
    """For each of the links, the sum of `values` over all of them that come from its input."""
    family = np.arange(draft.nodes) + draft.columns.max(initial=0)
    family[1 : len(draft.columns) + 1] = draft.columns
    family = family[draft.net.source[links]]
    return np.bincount(family, values)[family]
