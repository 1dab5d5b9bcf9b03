"""The built-in unit types as straight runs of instructions, written from their expressions.

A tape goes to memory between its steps. Over a plane that costs as much as the arithmetic, so a
type whose expression is that of a built-in one skips the tape.
"""

import functools
from typing import Any

import numpy as np

from transect.plugin import Array, formula
from transect_plugins.game import lanes
from transect_plugins.game.tape import Tape, U, V
from transect_plugins.game.units import BUILT_IN


def _expressions(tape: Tape) -> list[formula.Term]:
    return [tape.term(kind, U, V, lambda term: term) for kind in range(len(tape.types))]


def _write(term: formula.Term, u: Any, v: Any) -> Any:
    if term.op in ("symbol", "number"):
        return u if term == U else v if term == V else u.of(term.args[0])
    args = [_write(each, u, v) for each in term.args]
    return lanes.OPERATIONS[term.op](args[0], args[-1])


_FUSED = _expressions(Tape.record([kind() for kind in BUILT_IN]))
fused = lanes.switch([functools.partial(_write, term) for term in _FUSED])
"""For kernels: (index, u, v) -> the unit's value."""


def fused_indices(tape: Tape) -> Array:
    """(types,): each type's index for `fused`, or -1."""
    return np.array([_FUSED.index(t) if t in _FUSED else -1 for t in _expressions(tape)], np.int64)
