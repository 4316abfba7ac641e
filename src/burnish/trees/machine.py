"""The few machine operations that kernels need and Numba has no spelling for.

The kernels index bare pointers, which carry no reference count and no test for a negative index.
A pointer does not keep its array alive, so it is only ever taken of a kernel's own argument.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Pointer = Any
_operation: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


@_operation
def pointer(_: Any, array: Any) -> Any:
    """The address of a contiguous array's first item."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return (types.CPointer(array.dtype)(array), build) if array.layout == "C" else None


@_operation
def ahead(_: Any, start: Any, items: Any) -> Any:
    """The address so many items further on."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [arguments[1]])

    return start(start, types.int64), build


@_operation
def either(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """One of two integers, by a move that the compiler may not turn into a branch."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), build


@_operation
def float_bits(_: Any, number: Any) -> Any:
    """The 32 bits of a float32, as an int64 that is not negative."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(32)), ir.IntType(64))

    return types.int64(types.float32), build


@_operation
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, or 64."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), build


@_operation
def add_in_any_order(_: Any, total: Any, term: Any) -> Any:
    """One step of a sum that the compiler may spread over vector lanes."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=("reassoc", "nsz"))

    return types.float64(types.float64, types.float64), build


@_operation
def add_and_count(_: Any, cell: Any, pair: Any) -> Any:
    """Add (pair[0], pair[1], 1, 0) to a cell of four doubles, in one instruction."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        two, four = (ir.VectorType(ir.DoubleType(), lanes) for lanes in (2, 4))
        place = builder.bitcast(arguments[0], four.as_pointer())
        given = builder.load(builder.bitcast(arguments[1], two.as_pointer()), align=8)
        lanes = ir.Constant(ir.VectorType(ir.IntType(32), 4), [0, 1, 2, 3])
        term = builder.shuffle_vector(given, ir.Constant(two, [1.0, 0.0]), lanes)
        builder.store(builder.fadd(builder.load(place, align=8), term), place, align=8)

    return types.void(cell, pair), build
