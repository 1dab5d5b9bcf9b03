"""A numba type for the float32 values of LANES rows at once.

LLVM keeps one in vector registers, so a weighted sum costs a load and a multiply-add for each
source, and every row goes through the same instructions wherever it stands in a batch.
"""

import hashlib
import math
import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 64

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest whole number in the low bits
_SHARED = ("lanes", "tape", "units", "fused", "forward", "backward")
_SOURCES = hashlib.sha256(
    b"".join(Path(__file__).with_name(f"{n}.py").read_bytes() for n in _SHARED)
).hexdigest()[:8]


def kernel(**options: Any) -> Callable[[Any], Any]:
    """`numba.njit`, cached under a name that changes with the files that kernels share.

    numba itself looks only at the file in which a function stands.
    """

    def compile_later(function: Any) -> Any:
        function.__qualname__ += f"_{_SOURCES}"
        return numba.njit(
            cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
        )(function)

    return compile_later


inner = kernel(_nrt=False, no_cpython_wrapper=True)
"""For a function that only kernels call. It allocates nothing, so it counts no references."""


def padded(rows: int) -> int:
    """The least multiple of LANES that holds so many rows."""
    return -(-rows // LANES) * LANES


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = Lanes()
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


class _Vector:
    """Writes the instructions for arithmetic on lanes."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value

    def of(self, other: Any) -> "_Vector":
        if isinstance(other, _Vector):
            return other
        value = other if isinstance(other, ir.Value) else _FLOATS([float(other)] * LANES)
        return _Vector(self.builder, value)

    def _with(self, instruction: Any, other: Any) -> "_Vector":
        return self.of(instruction(self.value, self.of(other).value, flags=("contract",)))

    def __add__(self, other: Any) -> "_Vector":
        return self._with(self.builder.fadd, other)

    def __sub__(self, other: Any) -> "_Vector":
        return self._with(self.builder.fsub, other)

    def __mul__(self, other: Any) -> "_Vector":
        return self._with(self.builder.fmul, other)

    def __truediv__(self, other: Any) -> "_Vector":
        return self._with(self.builder.fdiv, other)

    def choose(self, test: str, other: Any, yes: Any, no: Any) -> "_Vector":
        holds = self.builder.fcmp_ordered(test, self.value, self.of(other).value)
        return self.of(self.builder.select(holds, self.of(yes).value, self.of(no).value))

    def bits(self, *steps: tuple[str, int]) -> ir.Value:
        """Its bits as integers, after each (instruction, constant)."""
        value = self.builder.bitcast(self.value, _INTS)
        for instruction, constant in steps:
            value = getattr(self.builder, instruction)(value, _INTS([constant] * LANES))
        return value

    def from_bits(self, bits: ir.Value) -> "_Vector":
        return self.of(self.builder.bitcast(bits, _FLOATS))

    def polynomial(self, *coefficients: float) -> "_Vector":
        """From the highest power down."""
        value = self.of(coefficients[0])
        for coefficient in coefficients[1:]:
            value = value * self + coefficient
        return value


def _lanewise(write: Callable[..., _Vector], function: Any = None) -> Any:
    """A function that kernels can call on lanes, and on scalars, which fill every lane."""
    function = function or (lambda *_: None)
    count = write.__code__.co_argcount

    def typer(*args: Any) -> Any:
        return _LANES if _LANES in args else None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        pairs = zip(signature.args, args, strict=True)
        return write(*(_Vector(builder, _spread(context, builder, *p)) for p in pairs)).value

    type_callable(function)(
        lambda _: (lambda a: typer(a)) if count == 1 else (lambda a, b: typer(a, b))
    )
    lower_builtin(function, *[_LANES] * count)(lower)
    if count == 2:
        lower_builtin(function, _LANES, types.Number)(lower)
        lower_builtin(function, types.Number, _LANES)(lower)
    return function


def _spread(context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> ir.Value:
    if kind == _LANES:
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTS([0] * LANES))


def _minimum(a: _Vector, b: Any) -> _Vector:
    """b where a is NaN, as in `_maximum`: clipping leaves only finite values."""
    return a.choose("<", b, a, b)


def _maximum(a: _Vector, b: Any) -> _Vector:
    return a.choose(">", b, a, b)


def _exp(x: _Vector) -> _Vector:
    x = _minimum(_maximum(x, -25), 80)  # products of smaller values would be slow denormals
    shifted = x * math.log2(math.e) + _ROUNDER
    rest = x - (shifted - _ROUNDER) * math.log(2)
    power = x.from_bits(shifted.bits(("add", 127), ("shl", 23)))
    return rest.polynomial(*(1 / math.factorial(n) for n in range(6, -1, -1))) * power


def _log(x: _Vector) -> _Vector:
    root_half = 0x3F3504F3  # so that the mantissa lies between sqrt(1/2) and sqrt(2)
    x = _maximum(x, 1e-30)
    power = x.of(x.builder.sitofp(x.bits(("sub", root_half), ("ashr", 23)), _FLOATS))
    mantissa = x.from_bits(x.bits(("sub", root_half), ("and_", 2**23 - 1), ("add", root_half)))
    ratio = (mantissa - 1) / (mantissa + 1)
    return (ratio * ratio).polynomial(2 / 7, 2 / 5, 2 / 3, 2) * ratio + power * math.log(2)


def _sin(x: _Vector) -> _Vector:
    shifted = x * (1 / math.pi) + _ROUNDER
    turns = shifted - _ROUNDER
    rest = x - turns * 3.140625 - turns * (math.pi - 3.140625)
    series = ((-1) ** n / math.factorial(2 * n + 1) for n in range(5, -1, -1))
    value = (rest * rest).polynomial(*series) * rest
    return x.from_bits(x.builder.xor(value.bits(), shifted.bits(("shl", 31))))


def _sqrt(x: _Vector) -> _Vector:
    signature = ir.FunctionType(_FLOATS, [_FLOATS])
    root = cgutils.get_or_insert_function(x.builder.module, signature, f"llvm.sqrt.v{LANES}f32")
    return x.of(x.builder.call(root, [x.value]))


_lanewise(lambda a, b: a + b, operator.add)
_lanewise(lambda a, b: a + b, operator.iadd)
_lanewise(lambda a, b: a - b, operator.sub)
_lanewise(lambda a, b: a * b, operator.mul)
_lanewise(lambda a, b: a / b, operator.truediv)
minimum, maximum = _lanewise(_minimum), _lanewise(_maximum)
exp, log = _lanewise(_exp), _lanewise(_log)

OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "minimum": _minimum,
    "maximum": _maximum,
    "negative": lambda a, _: a.of(0) - a,
    "exp": lambda a, _: _exp(a),
    "log": lambda a, _: _log(a),
    "sqrt": lambda a, _: _sqrt(a),
    "sin": lambda a, _: _sin(a),
    "cos": lambda a, _: _sin(a + math.pi / 2),
    "tanh": lambda a, _: a.of(1) - a.of(2) / (_exp(a + a) + 1),
    "step": lambda a, _: a.choose(">", 0, 1, 0),
}
"""The instructions for each of a tape's operations, as `switch` takes them."""


def switch(cases: Sequence[Callable[[Any, Any], Any]]) -> Any:
    """For kernels, a function (index, a, b) of lanes that does what cases[index] writes."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        *blocks, done = (builder.append_basic_block() for _ in range(len(cases) + 1))
        jump = builder.switch(args[0], blocks[0])
        with builder.goto_block(done):
            result = builder.phi(_FLOATS)
        for index, (case, block) in enumerate(zip(cases, blocks, strict=True)):
            jump.add_case(args[0].type(index), block)
            builder.position_at_end(block)
            result.add_incoming(case(*(_Vector(builder, each) for each in args[1:])).value, block)
            builder.branch(done)
        builder.position_at_end(done)
        return result

    return intrinsic(lambda _, index, a, b: (_LANES(types.intp, _LANES, _LANES), write))


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    """A scalar in every lane."""
    return _LANES(scalar), lambda context, builder, _, args: _spread(
        context, builder, scalar, *args
    )


@intrinsic
def lane_sum(_: Any, value: Any) -> Any:
    def write(context: Any, builder: ir.IRBuilder, _: Any, args: Any) -> ir.Value:
        (value,) = args
        while (half := value.type.count // 2) > 0:
            mask = ir.VectorType(ir.IntType(32), half)
            halves = (mask(list(range(start, start + half))) for start in (0, half))
            value = builder.fadd(*(builder.shuffle_vector(value, value, each) for each in halves))
        return builder.extract_element(value, ir.IntType(32)(0))

    return types.float32(_LANES), write


def _address(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, args[0])
    pointer = cgutils.get_item_pointer(context, builder, kind, array, args[1:3])
    return builder.bitcast(pointer, _FLOATS.as_pointer())


def _is_block(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == _BLOCK


_BLOCK = (types.float32, 2, "C")


@intrinsic
def load(_: Any, array: Any, row: Any, start: Any) -> Any:
    """array[row, start : start + LANES], unchecked."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_FLOATS)

    return (_LANES(array, types.intp, types.intp), write) if _is_block(array) else None


@intrinsic
def store(_: Any, array: Any, row: Any, start: Any, value: Any) -> Any:
    """array[row, start : start + LANES] = value, unchecked."""

    def write(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return (types.void(array, types.intp, types.intp, _LANES), write) if _is_block(array) else None
