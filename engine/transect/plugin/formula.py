"""Arithmetic as a value, and models written out with it as text, LaTeX or Python.

Terms combine with `+ - * /`, whole powers and the functions here. A `Formula` names them line by
line. Column names and levels never enter a term: they stand once, quoted, in the legend.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from transect.table.columns import Column

Style = Literal["text", "latex", "python"]


@dataclass(frozen=True)
class Term:
    """An operation on other terms. A "number" holds a float, and a "symbol" its name."""

    op: str
    args: tuple[Any, ...]

    def __add__(self, other: Term | float) -> Term:
        return call("add", self, other)

    def __radd__(self, other: float) -> Term:
        return call("add", other, self)

    def __sub__(self, other: Term | float) -> Term:
        return call("subtract", self, other)

    def __rsub__(self, other: float) -> Term:
        return call("subtract", other, self)

    def __mul__(self, other: Term | float) -> Term:
        return call("multiply", self, other)

    def __rmul__(self, other: float) -> Term:
        return call("multiply", other, self)

    def __truediv__(self, other: Term | float) -> Term:
        return call("divide", self, other)

    def __rtruediv__(self, other: float) -> Term:
        return call("divide", other, self)

    def __neg__(self) -> Term:
        return call("negative", self)

    def __abs__(self) -> Term:
        return maximum(self, -self)

    def __pow__(self, power: int) -> Term:
        if power != int(power):
            raise ValueError("a power must be whole; use sqrt, or exp and log, for others")
        if power < 1:
            return 1 / self**-power if power else number(1)
        return self if power == 1 else self ** (power - 1) * self

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value; use minimum, maximum or step instead of `if`")


def number(value: Term | float) -> Term:
    return value if isinstance(value, Term) else Term("number", (float(value),))


def symbol(name: str) -> Term:
    """A variable: letters, then digits and underscores, such as `h2_14`."""
    if not re.fullmatch(r"[a-z]+[0-9_]*", name):
        raise ValueError(f"{name!r} is not a symbol")
    return Term("symbol", (name,))


def call(op: str, *args: Term | float) -> Term:
    return Term(op, tuple(map(number, args)))


def exp(x: Term | float) -> Term:
    return call("exp", x)


def log(x: Term | float) -> Term:
    return call("log", x)


def sqrt(x: Term | float) -> Term:
    return call("sqrt", x)


def sin(x: Term | float) -> Term:
    return call("sin", x)


def cos(x: Term | float) -> Term:
    return call("cos", x)


def tanh(x: Term | float) -> Term:
    return call("tanh", x)


def step(x: Term | float) -> Term:
    """1 where x is above 0, else 0."""
    return call("step", x)


def minimum(a: Term | float, b: Term | float) -> Term:
    return call("minimum", a, b)


def maximum(a: Term | float, b: Term | float) -> Term:
    return call("maximum", a, b)


def clip(x: Term, low: float, high: float) -> Term:
    return call("clip", x, low, high)


def total(terms: Iterable[Term | float]) -> Term:
    """A sum of any length."""
    return call("add", *(list(terms) or [0.0]))


def weighted(weights: Iterable[float], terms: Iterable[Term], bias: float = 0.0) -> Term:
    """bias + the sum of weight * term, without the zeros."""
    pairs = zip(weights, terms, strict=True)
    products = [term if w == 1 else float(w) * term for w, term in pairs if w]
    return total([bias, *products] if bias else products)


class Formula:
    """The lines that compute an ensemble. `x` holds a symbol for each input."""

    def __init__(self, inputs: Sequence[Column], target: Column) -> None:
        self.inputs, self.target = inputs, target
        self.x = [symbol(f"x{i + 1}") for i in range(len(inputs))]
        self.lines: list[tuple[Term, Term]] = []

    def let(self, name: str, term: Term | float) -> Term:
        """Add the line `name = term`, and return the symbol."""
        self.lines.append((symbol(name), number(term)))
        return self.lines[-1][0]

    def softmax(self, name: str, scores: Sequence[Term]) -> list[Term]:
        """Probabilities from a score for each class. `name` is a prefix for the lines it adds."""
        top = scores[0]
        for score in scores[1:]:
            top = self.let(f"{name}_{len(self.lines)}", maximum(top, score))
        odds = [self.let(f"{name}_{len(self.lines)}", exp(score - top)) for score in scores]
        whole = self.let(f"{name}_{len(self.lines)}", total(odds))
        return [each / whole for each in odds]

    def write(self, style: Style, members: Sequence[Sequence[Term]]) -> str:
        """The whole document, ending in the mean of members[member][output]."""
        from transect.plugin.notation import write

        means = [total(outputs) / len(members) for outputs in zip(*members, strict=True)]
        names = [f"p{k + 1}" for k in range(len(means))] if self.target.levels else ["y"]
        results = list(zip(map(symbol, names), means, strict=True))
        return write(style, self.inputs, self.target, self.lines + results)
