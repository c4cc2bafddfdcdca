"""Eight float32 values as one Numba value, so that the loops are vector code by construction.

LLVM maps it to one AVX register, or to two on SSE and NEON. `+`, `*` and `/` work lane by lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, global_constant
from numba.extending import intrinsic, models, overload, register_model

from ccgtool.loops import LANES

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(64)
_FLOATS = types.CPointer(types.float32)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *values)` callable from compiled code."""

    def define(emit: Callable[..., Any]) -> Any:
        typed = signature, lambda _context, builder, _signature, values: emit(builder, *values)
        by_arity = [
            lambda _, a: typed,
            lambda _, a, b: typed,
            lambda _, a, b, c: typed,
            lambda _, a, b, c, d: typed,
        ]
        return intrinsic(by_arity[len(signature.args) - 1])

    return define


def _call(builder: Any, name: str, returns: Any, *values: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(get_or_insert_function(builder.module, kind, name), values, **flags)


def _address(builder: Any, floats: Any, strip: Any) -> Any:
    first = builder.gep(floats, [builder.mul(strip, _INT(LANES))])
    return builder.bitcast(first, _VECTOR.as_pointer())


@_instruction(_lanes(_FLOATS, types.int64))
def load(builder: Any, floats: Any, strip: Any) -> Any:
    return builder.load(_address(builder, floats, strip), align=4)


@_instruction(types.void(_FLOATS, types.int64, _lanes))
def store(builder: Any, floats: Any, strip: Any, value: Any) -> None:
    builder.store(value, _address(builder, floats, strip), align=4)


def _prefetch(_context: Any, pointer: Any, at: Any) -> Any:
    """Start to bring an item of any array into the cache."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        address = builder.bitcast(builder.gep(values[0], [values[1]]), ir.IntType(8).as_pointer())
        for_reading, to_keep, as_data = map(ir.IntType(32), (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, to_keep, as_data)

    return types.void(pointer, types.int64), emit


prefetch: Any = intrinsic(_prefetch)


@_instruction(_lanes(types.float32))
def fill(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@_instruction(types.float32(_lanes))
def total(builder: Any, value: Any) -> Any:
    name, zero = f"llvm.vector.reduce.fadd.v{LANES}f32", ir.FloatType()(-0.0)
    return _call(builder, name, ir.FloatType(), zero, value, fastmath=("reassoc",))


@_instruction(types.float32(_lanes))
def largest(builder: Any, value: Any) -> Any:
    name = f"llvm.vector.reduce.fmax.v{LANES}f32"
    return _call(builder, name, ir.FloatType(), value, fastmath=("nnan",))


def _advance(_context: Any, pointer: Any, count: Any) -> Any:
    """The pointer `count` items further on."""
    return pointer(pointer, types.int64), lambda _c, builder, _s, at: builder.gep(at[0], [at[1]])


advance: Any = intrinsic(_advance)


@_instruction(_lanes(_lanes, _lanes))
def larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_instruction(_lanes(_lanes, _lanes))
def smaller(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@_instruction(_lanes(_lanes, _lanes, _lanes))
def where_above(builder: Any, value: Any, floor: Any, result: Any) -> Any:
    """`result` in the lanes where `value` is above its floor, and zero in the others."""
    return builder.select(builder.fcmp_ordered(">", value, floor), result, _VECTOR(None))


@_instruction(types.int64(_lanes, _lanes))
def above(builder: Any, value: Any, floor: Any) -> Any:
    """One bit for each lane that is above its floor."""
    bits = builder.bitcast(builder.fcmp_ordered(">", value, floor), ir.IntType(LANES))
    return builder.zext(bits, _INT)


@_instruction(types.int64(types.CPointer(types.int32), _FLOATS, types.int64, _lanes))
def compact(builder: Any, cells: Any, floats: Any, first_cell: Any, value: Any) -> Any:
    """Store the positive lanes side by side, with their cell numbers, and return how many.

    It writes all LANES places, and has no branch: a table gives the order for each pattern.
    """
    ints, octets = (ir.VectorType(ir.IntType(bits), LANES) for bits in (32, 8))
    orders = [
        sorted(range(LANES), key=lambda lane: ~mask >> lane & 1) for mask in range(1 << LANES)
    ]
    content = ir.Constant.literal_array([octets(order) for order in orders])
    table = global_constant(builder, "orders", content)
    positive = builder.fcmp_ordered(">", value, _VECTOR(None))
    mask = builder.zext(builder.bitcast(positive, ir.IntType(LANES)), _INT)
    order = builder.zext(builder.load(builder.gep(table, [_INT(0), mask])), ints)
    packed, firsts = _VECTOR(None), ints(None)
    for lane in map(_INT, range(LANES)):
        chosen = builder.extract_element(value, builder.extract_element(order, lane))
        packed = builder.insert_element(packed, chosen, lane)
        firsts = builder.insert_element(firsts, builder.trunc(first_cell, ints.element), lane)
    builder.store(packed, builder.bitcast(floats, _VECTOR.as_pointer()), align=4)
    builder.store(builder.add(order, firsts), builder.bitcast(cells, ints.as_pointer()), align=4)
    return builder.ctpop(mask)


def _define_operator(function: Any, name: str) -> None:
    @_instruction(_lanes(_lanes, _lanes))
    def apply(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, name)(left, right, flags=("contract",))

    @overload(function)
    def on_lanes(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
