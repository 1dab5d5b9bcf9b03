"""What `transect.plugin.check_component` asks of a unit type."""

import numpy as np

from transect.plugin import Array, formula
from transect_plugins.game.backward import Scratch, sensitivities
from transect_plugins.game.draft import UNBOUNDED, Draft, Link, NewUnit
from transect_plugins.game.forward import blocks, evaluate
from transect_plugins.game.tape import OPS, Tape, U, V, plain
from transect_plugins.game.units import Linear, Unit

_IN_NUMPY = {op: getattr(np, op) for op in OPS if hasattr(np, op)} | {
    "step": lambda x: 1.0 * (x > 0)
}
_NUDGE = 1e-6


def check_unit(unit: Unit) -> None:
    """Compare the compiled value and slopes with NumPy's. Raises AssertionError on a fault."""
    tape, term = Tape.record([Linear(), unit]), plain(unit.expression(U, V))
    far = [-1e3, -30, -1, 0, 1, 30, 1e3]
    with np.errstate(all="ignore"):
        if not np.isfinite(_value(term, *np.meshgrid(far, far))).all():
            raise AssertionError(f"The unit '{unit.name}' must be finite for any u and v.")

    given = blocks(3, 256)
    given[0], given[1:] = 1, np.random.default_rng(0).uniform(-3, 3, (2, 256))
    u, v = given[1:].astype(float)
    sums = [Link(0, 0), Link(1, 1)], [Link(0, 0), Link(2, 1)]
    net = Draft.of_features(np.arange(2), np.ones(1)).with_layer([NewUnit(1, *sums)], 1).net
    by_link, room = blocks(5, 256), Scratch.of(net, tape)
    sensitivities(net, tape, given, given[:1], np.arange(4), room, by_link, True)
    pairs = {
        "value": (evaluate(net, tape, given)[-1], _value(term, u, v).clip(*UNBOUNDED)),
        "slope along u": (by_link[0], (_value(term, u + _NUDGE, v) - _value(term, u, v)) / _NUDGE),
        "slope along v": (by_link[2], (_value(term, u, v + _NUDGE) - _value(term, u, v)) / _NUDGE),
    }
    for what, (compiled, expected) in pairs.items():
        if not np.allclose(compiled, expected, rtol=1e-3, atol=1e-4):
            raise AssertionError(
                f"In single precision, the {what} of the unit '{unit.name}' differs from its "
                "expression's. Avoid differences of large numbers."
            )


def _value(term: formula.Term, u: Array, v: Array) -> Array:
    if term.op == "number":
        return np.full(u.shape, term.args[0])
    if term.op == "symbol":
        return u if term == U else v
    return _IN_NUMPY[term.op](*(_value(each, u, v) for each in term.args))
