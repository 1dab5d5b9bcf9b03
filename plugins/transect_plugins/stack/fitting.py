"""Fits every level of a member inside that member's own bag.

Sharing the earlier levels among the members would be cheaper, but they would have learned from a
member's out-of-bag rows, and every held-out figure would be too good.
"""

from __future__ import annotations

import functools
import itertools
from typing import TYPE_CHECKING

import numpy as np

from transect.plugin import (
    Array,
    Column,
    InlineRunner,
    ModelSource,
    Registry,
    Sample,
    Training,
    draw_bags,
)
from transect_plugins.stack.schemes import Scheme, Schemes, find_source, level_inputs

if TYPE_CHECKING:
    from transect_plugins.stack import Stack


def fit_schemes(options: Stack, training: Training) -> Schemes:
    """One scheme for each bag."""
    registry, inputs, target = training.registry, training.inputs, training.target
    names = [[name.strip() for name in level.split("+")] for level in options.levels]
    sources = [[find_source(registry, name, None) for name in level] for level in names]
    fit = functools.partial(_fit_scheme, sources, options.folds, inputs, target, registry)
    schemes = Schemes(sources, training.each_member(fit))
    parts = zip(itertools.chain(*names), itertools.chain(*schemes.members[0]), strict=True)
    notes = (f"{name} in the stack: {note}" for name, part in parts for note in part.notes)
    schemes.notes = tuple(dict.fromkeys(notes))
    return schemes


def _fit_scheme(
    sources: list[list[ModelSource]],
    folds: int,
    inputs: tuple[Column, ...],
    target: Column,
    registry: Registry,
    sample: Sample,
) -> Scheme:
    scheme: Scheme = []
    outputs: list[Array] = []
    for level in sources:
        seen, x = level_inputs(inputs, target, len(outputs)), np.hstack([sample.x, *outputs])
        seed = int(sample.rng.integers(2**31))
        last = len(scheme) == len(sources) - 1
        bags = sample.weights.astype(np.uint8)[None]
        if not last and sample.groups.min() < sample.groups.max():
            classes = sample.y if target.levels else None
            bags = bags * (draw_bags(sample.groups, folds, seed, classes) > 0)
        training = Training(
            seen, target, x, sample.y, bags, sample.groups, seed, InlineRunner(), registry
        )
        scheme.append([source.fit(training) for source in level])
        if not last:
            # With too few groups to hold out every row, such a row gets the mean of all.
            unseen = (bags == 0) | (bags > 0).all(axis=0)
            shares = (unseen / unseen.sum(axis=0))[..., None]
            outputs = [(part.predict(x).members * shares).sum(axis=0) for part in scheme[-1]]
    return scheme
