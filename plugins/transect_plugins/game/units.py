"""The types of unit that compete for a place in a network."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from transect.plugin import Component, formula

if TYPE_CHECKING:
    from transect.plugin import Registry


class Unit(Component):
    """A type of GAME unit: one expression of one or two weighted sums of the unit's sources.

    The value, the derivatives, the compiled steps and the written formula all come from it.
    """

    kind = "unit"
    hook = "transect_game_units"

    @abstractmethod
    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        """The output, built with `transect.plugin.formula`. It need not use v.

        It must be finite for any u and v, and should bend where they lie between -2 and 2.
        """

    def check(self, registry: Registry) -> None:
        from transect_plugins.game.conformance import check_unit

        check_unit(self)


class Linear(Unit):
    """u: adds up what the other units found."""

    name = "linear"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        return u


class Polynomial(Unit):
    """u v: a square, or an interaction. Layers of them give higher powers."""

    name = "polynomial"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        return 0.5 * u * v


class Sigmoid(Unit):
    """tanh(u): a soft step."""

    name = "sigmoid"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        return formula.tanh(u)


class Gaussian(Unit):
    """exp(-u^2 - v^2): a local bump."""

    name = "gaussian"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        return formula.exp(-(u**2 + v**2))


class Sine(Unit):
    """sin(u): a wave."""

    name = "sine"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        return formula.sin(u)


class Exponential(Unit):
    """exp(u), up to a ceiling: growth or decay."""

    name = "exponential"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        return formula.exp(formula.minimum(u, 3) - 2)


class Rational(Unit):
    """u / (1 + v^2): a slope that holds only near v = 0."""

    name = "rational"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        return u / (1 + v**2)


class Ramp(Unit):
    """(u + sqrt(1 + u^2)) / 2: flat, then a straight rise."""

    name = "ramp"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        return 0.5 * (u + formula.sqrt(1 + u**2))


class Logarithm(Unit):
    """asinh(u): diminishing returns."""

    name = "logarithm"

    def expression(self, u: formula.Term, v: formula.Term) -> formula.Term:
        # Taken of |u|, since u + sqrt(1 + u^2) cancels to nothing far below 0.
        return (2 * formula.step(u) - 1) * formula.log(abs(u) + formula.sqrt(1 + u**2))


BUILT_IN = (Linear, Polynomial, Sigmoid, Gaussian, Sine, Exponential, Rational, Ramp, Logarithm)
