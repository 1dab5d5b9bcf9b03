"""Unit types as steps of arithmetic, which the compiled kernels run on many rows at once.

No code is generated for a type, so a plugin's unit needs no compiling and cannot go stale, and
a session file holds only numbers.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from transect.plugin import Array, TransectError, formula
from transect_plugins.game.units import Unit

Term = formula.Term
U, V = formula.symbol("u"), formula.symbol("v")
ZERO, ONE = formula.number(0), formula.number(1)

BINARY = ("add", "subtract", "multiply", "divide", "minimum", "maximum")
UNARY = ("negative", "exp", "log", "sqrt", "sin", "cos", "tanh", "step")
OPS = ("number", *BINARY, *UNARY)
"""A step's code is its place here. Session files hold these codes, so only append."""
FIRST, VALUE_END, END, VALUE, BY_U, BY_V, SUMS = range(7)
"""The columns of `Tape.types`: three places on the tape, three registers, and 1 or 2."""
LINEAR = 0
"""The type that every tape starts with."""
_MOST_STEPS = 10_000
_MOST_STEPS_A_TYPE = 200

_PARTIALS: dict[str, Callable[..., tuple[Term, ...]]] = {
    "add": lambda f, a, b: (ONE, ONE),
    "subtract": lambda f, a, b: (ONE, formula.number(-1)),
    "multiply": lambda f, a, b: (b, a),
    "divide": lambda f, a, b: (1 / b, -(f * (1 / b))),
    "minimum": lambda f, a, b: (formula.step(b - a), 1 - formula.step(b - a)),
    "maximum": lambda f, a, b: (formula.step(a - b), 1 - formula.step(a - b)),
    "negative": lambda f, a: (formula.number(-1),),
    "exp": lambda f, a: (f,),
    "log": lambda f, a: (1 / a,),
    "sqrt": lambda f, a: (0.5 / formula.maximum(f, 1e-10),),
    "sin": lambda f, a: (formula.cos(a),),
    "cos": lambda f, a: (-formula.sin(a),),
    "tanh": lambda f, a: (1 - f * f,),
    "step": lambda f, a: (ZERO,),
}


class Tape(NamedTuple):
    """Step i writes register i. Registers 0 and 1 hold u and v."""

    steps: Array
    """(steps, 3) int64: the operation and the two registers that it reads."""
    numbers: Array
    """(steps,) float32: the value of each "number" step."""
    types: Array
    """(types, 7) int64"""

    @classmethod
    def record(cls, units: Sequence[Unit]) -> Self:
        """The tape for these types."""
        recorder = _Recorder()
        types = []
        for unit in units:
            try:
                types.append(recorder.add(plain(unit.expression(U, V))))
            except (TypeError, ValueError) as error:
                raise TransectError(
                    f"The unit '{unit.name}' is not an expression of u and v: {error}. "
                    "Build it with the functions of transect.plugin.formula."
                ) from None
        return cls(
            np.array(recorder.steps, np.int64),
            np.array(recorder.numbers, np.float32),
            np.array(types, np.int64),
        )

    def check(self) -> None:
        """Raise ValueError unless the kernels can run it without leaving their arrays."""
        steps, numbers, types = self
        size = numbers.size
        if not (
            (steps.dtype, numbers.dtype, types.dtype) == (np.int64, np.float32, np.int64)
            and (steps.shape, numbers.shape, types.shape[1:]) == ((size, 3), (size,), (7,))
            and 2 <= size <= _MOST_STEPS
            and np.isfinite(numbers).all()
            and len(types) > 0
            and min(steps.min(), types.min()) >= 0
            and steps[:, 0].max() < len(OPS)
            and (steps[2:, 1:].max(1) < np.arange(2, size)).all()
            and types[:, :VALUE].min() >= 2
            and (types[:, VALUE_END] - types[:, FIRST]).max() <= _MOST_STEPS_A_TYPE
            and all(steps[first:end, 0].all() for first, end in types[:, :END])
            and types[:, :VALUE].max() <= size
            and types[:, VALUE:SUMS].max() < size
            and types[:, SUMS].max() <= 2
        ):
            raise ValueError("the unit types make no sense")

    def term(self, kind: int, u: Term, v: Term, let: Callable[[Term], Term]) -> Term:
        """One type's value, for a formula. `let` names a part that is needed more than once."""
        first, end = self.types[kind, [FIRST, VALUE_END]]
        steps = [(OPS[op], a, b) for op, a, b in self.steps[first:end].tolist()]
        operands = [(a, b) if op in BINARY else (a,) for op, a, b in steps]
        reads = Counter(register for each in operands for register in each)
        known = {0: u, 1: v}

        def read(register: int) -> Term:
            if register in known:
                return known[register]
            return formula.number(float(str(self.numbers[register])))

        for i, ((op, _, _), each) in enumerate(zip(steps, operands, strict=True), first):
            term = formula.call(op, *map(read, each))
            known[i] = let(term) if reads[i] > 1 else term
        return read(self.types[kind, VALUE])


class _Recorder:
    def __init__(self) -> None:
        self.steps = [(0, 0, 0), (0, 0, 0)]
        self.numbers = [0.0, 0.0]
        self.registers: dict[Term, int] = {}

    def add(self, value: Term) -> list[int]:
        """A row of `Tape.types`. The constants come before its steps, and are loaded only once."""
        slopes = [derivative(value, U), derivative(value, V)]
        if slopes[0] == ZERO:
            raise ValueError("it has no slope along u")
        self.registers = {U: 0, V: 1}
        for term in (value, *slopes):
            self._constants(term)
        first = len(self.steps)
        result = self._emit(value)
        value_end = len(self.steps)
        if value_end - first > _MOST_STEPS_A_TYPE:
            raise ValueError(f"it takes more than {_MOST_STEPS_A_TYPE} operations")
        by_u, by_v = map(self._emit, slopes)
        return [first, value_end, len(self.steps), result, by_u, by_v, 1 + _reads(value, V)]

    def _constants(self, term: Term) -> None:
        if term.op == "number":
            self._emit(term)
        elif term.op != "symbol":
            for each in term.args:
                self._constants(each)

    def _emit(self, term: Term) -> int:
        if term not in self.registers:
            constant = term.op == "number"
            read = [0] if constant else [self._emit(each) for each in term.args]
            self.registers[term] = len(self.steps)
            self.steps.append((OPS.index(term.op), read[0], read[-1]))
            self.numbers.append(term.args[0] if constant else 0.0)
        return self.registers[term]


def derivative(term: Term, by: Term) -> Term:
    """The chain rule, without the products by 0 and 1."""
    if term.op in ("number", "symbol"):
        return ONE if term == by else ZERO
    parts = []
    for each, outer in zip(term.args, _PARTIALS[term.op](term, *term.args), strict=True):
        inner = derivative(each, by)
        if ZERO not in (inner, outer):
            parts.append(outer if inner == ONE else inner if outer == ONE else outer * inner)
    return formula.total(parts) if len(parts) == 2 else parts[0] if parts else ZERO


def plain(term: Term) -> Term:
    """The same value from the operations in OPS alone."""
    if not isinstance(term, Term):
        raise TypeError(f"it gave {term!r}")
    if term.op == "number" or term in (U, V):
        return term
    if term.op not in (*OPS, "clip"):
        raise ValueError(f"it uses '{term.args[0] if term.op == 'symbol' else term.op}'")
    args = [plain(each) for each in term.args]
    if term.op == "clip":
        return formula.minimum(formula.maximum(args[0], args[1]), args[2])
    return sum(args[1:], args[0]) if term.op == "add" else formula.call(term.op, *args)


def _reads(term: Term, what: Term) -> bool:
    return term == what or any(_reads(each, what) for each in term.args if isinstance(each, Term))
