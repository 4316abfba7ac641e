"""Vectors for kernels, whose lanes the processor works on at once (SIMD).

The compiler vectorises simple loops by itself, but does not keep a block of sums in registers. A
`Lanes` value stays there. It takes `+ * /`, `==` and `<=` with its like or with a number, and
LLVM splits it over whatever registers the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
# The float32 values that one register holds; on ARM, which has registers to spare, two of them.
REGISTER = 16 if "+avx512f" in _FEATURES else 8
# By a float's bits: those of its fraction, its exponent's bias, and the terms of Taylor's series
# that give it all its digits.
_FLOATS = {32: (23, 127, 8), 64: (52, 1023, 13)}
MOST_DECAY = 60  # exp(-60) adds nothing to any sum, and much smaller floats are slow to multiply

Vector = Any
_operation: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic(prefer_literal=True)


class Lanes(types.Type):  # type: ignore[misc]
    """Numba's type for `count` numbers or truth values."""

    def __init__(self, item: Any, count: int) -> None:
        self.item, self.count = item, count
        super().__init__(f"Lanes({item}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        item = manager.lookup(lanes.item).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(item, lanes.count))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    """A vector as it is, and a number in every lane."""
    if isinstance(kind, Lanes):
        return value
    blank = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    number = context.cast(builder, value, kind, lanes.item)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    zeros = ir.Constant(ir.VectorType(ir.IntType(32), lanes.count), None)
    return builder.shuffle_vector(first, blank, zeros)


def _call(builder: Any, name: str, returns: Any, *arguments: Any, **options: Any) -> Any:
    """Call one of LLVM's own functions, whose last argument is a vector of floats."""
    vector = arguments[-1].type
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, kind, full_name)
    return builder.call(function, arguments, **options)


def _define(symbol: Any, emit: Callable[[Any, Any, Any], Any], compares: bool = False) -> None:
    """Teach Numba an operator whose left side is a vector."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, sides: Any, _: Any) -> Any:
            lanes = sides[0]
            if not isinstance(lanes, Lanes):
                return None
            return (Lanes(types.boolean, lanes.count) if compares else lanes)(*sides)

    def build(context: Any, builder: Any, signature: Any, sides: Any) -> Any:
        lanes, kind = signature.args
        return emit(builder, sides[0], _as_lanes(context, builder, sides[1], kind, lanes))

    infer_global(symbol)(Typing)
    lower_builtin(symbol, Lanes, Lanes)(build)
    lower_builtin(symbol, Lanes, types.Number)(build)


_FUSABLE = ("contract",)  # a product and a sum may become one instruction
_define(operator.add, lambda builder, left, right: builder.fadd(left, right, flags=_FUSABLE))
_define(operator.mul, lambda builder, left, right: builder.fmul(left, right, flags=_FUSABLE))
_define(operator.truediv, lambda builder, left, right: builder.fdiv(left, right))
_define(operator.eq, lambda builder, left, right: builder.icmp_signed("==", left, right), True)
_define(operator.le, lambda builder, left, right: builder.fcmp_ordered("<=", left, right), True)


@_operation
def load(_: Any, start: Any, count: Any) -> Any:
    """The `count` items from a pointer on. `count` is a constant."""
    lanes = Lanes(start.dtype, count.literal_value)

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        place = builder.bitcast(arguments[0], context.get_value_type(lanes).as_pointer())
        return builder.load(place, align=1)

    return lanes(start, count), build


@_operation
def store(_: Any, start: Any, lanes: Any) -> Any:
    """Write the lanes from a pointer on."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        place = builder.bitcast(arguments[0], arguments[1].type.as_pointer())
        builder.store(arguments[1], place, align=1)

    return (types.void(start, lanes), build) if start.dtype == lanes.item else None


@_operation
def repeated(_: Any, number: Any, count: Any) -> Any:
    """One number in `count` lanes. `count` is a constant."""
    lanes = Lanes(types.unliteral(number), count.literal_value)

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _as_lanes(context, builder, arguments[0], number, lanes)

    return lanes(number, count), build


@_operation
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Each lane from one of two vectors."""
    return chosen(mask, chosen, chosen), lambda _, builder, __, given: builder.select(*given)


@_operation
def as_float64(_: Any, lanes: Any) -> Any:
    """Floats widened. Lanes of int32 are taken for the bits of float32 values."""
    wide = Lanes(types.float64, lanes.count)

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if lanes == wide:
            return arguments[0]
        floats = builder.bitcast(arguments[0], ir.VectorType(ir.FloatType(), lanes.count))
        return builder.fpext(floats, context.get_value_type(wide))

    return wide(lanes), build


@_operation
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        item = arguments[0].type.element
        given = item(0), arguments[0]
        return _call(builder, "vector.reduce.fadd", item, *given, fastmath=("reassoc",))

    return lanes.item(lanes), build


@_operation
def root(_: Any, lanes: Any) -> Any:
    """The square root of each lane's size, since rounding may leave a zero slightly negative."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        return _call(builder, "sqrt", vector, _call(builder, "fabs", vector, arguments[0]))

    return lanes(lanes), build


@_operation
def decay(_: Any, lanes: Any) -> Any:
    """exp(-x) for x that is not negative, as 2ⁿ exp(r) with r within ±0.35."""
    fraction_bits, bias, n_terms = _FLOATS[lanes.item.bitwidth]
    whole = ir.VectorType(ir.IntType(lanes.item.bitwidth), lanes.count)

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        x, vector = arguments[0], arguments[0].type

        def every(number: float) -> Any:
            return vector([number] * lanes.count)

        def times_plus(*three: Any) -> Any:
            return _call(builder, "fmuladd", vector, *three)

        most = every(MOST_DECAY)
        x = builder.select(builder.fcmp_ordered("<", x, most), x, most)
        # Adding so large a number rounds to a whole one, and leaves n + bias in the lowest bits.
        rounder = every(2.0**fraction_bits + bias)
        rounded = times_plus(x, every(-1 / math.log(2)), rounder)
        r = times_plus(builder.fsub(rounded, rounder), every(-math.log(2)), builder.fneg(x))
        series = every(1 / math.factorial(n_terms - 1))
        for term in reversed(range(n_terms - 1)):
            series = times_plus(series, r, every(1 / math.factorial(term)))
        power = builder.shl(builder.bitcast(rounded, whole), whole([fraction_bits] * lanes.count))
        return builder.fmul(series, builder.bitcast(power, vector))

    return lanes(lanes), build
