"""A vector register of float32 values as one numba value, with + - * / on all of them at once.

The loop vectoriser cannot keep a tile of sums in registers, which is most of the speed of a
small matrix product. The kernels' tiles fit sixteen registers, so WIDTH is the processor's own.
"""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mcs_cli.core.arrays import Array

_FEATURES = config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
WIDTH = 16 if "+avx512f" in _FEATURES else 8
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_MANTISSA_BITS = ir.Constant(_INTEGERS, 23)
_EXPONENT_BIAS = ir.Constant(_INTEGERS, 127)

Lanes = Any


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def aligned_zeros(size: int) -> Array:
    """A float32 array that starts on a cache line, so that no load straddles two."""
    spare = np.zeros(size + 16, np.float32)
    start = -_address_of(spare) % 64 // 4
    return spare[start : start + size]


def _address_of(array: Any) -> int:
    """array.ctypes is several times slower."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array))


def _spread(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _LANES:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(ir.Constant(_FLOATS, None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTEGERS, None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **flags: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, shape, name)
    return builder.call(function, arguments, **flags)


def _define(function: Any, emit: Callable[..., Any], arity: int, result: Any = _LANES) -> Any:
    """Give `function` a meaning on lanes. Plain numbers among its arguments fill all lanes."""
    ours = function.__module__ == __name__

    def typed(*operands: Any) -> Any:
        return result if ours or _LANES in operands else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair) for pair in pairs))

    operand_types: list[tuple[Any, ...]]
    if arity == 1:
        type_callable(function)(lambda context: lambda a: typed(a))
        operand_types = [(_LANES,), (types.Number,)]
    else:
        type_callable(function)(lambda context: lambda a, b: typed(a, b))
        operand_types = [(_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)]
    for operands in operand_types:
        lower_builtin(function, *operands)(lower)
    return function


def _operation(emit: Callable[..., Any], result: Any = _LANES) -> Any:
    return _define(emit, emit, emit.__code__.co_argcount - 1, result)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in ("", "i"):
        _define(getattr(operator, _prefix + _name), getattr(ir.IRBuilder, _instruction), 2)


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """The lanes at an offset into an array's data. Bounds are the caller's duty."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4, typ=_FLOATS)

    return _LANES(array, types.intp), emit


@intrinsic
def load_one(typing: Any, array: Any, offset: Any) -> Any:
    """One element of an array, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, signature, arguments))
        return _spread(context, builder, value, types.float32)

    return _LANES(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return types.void(array, types.intp, _LANES), emit


@_operation
def fill(builder: Any, number: Any) -> Any:
    return number


@_operation
def larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation
def smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_operation
def at_least(builder: Any, a: Any, b: Any) -> Any:
    """1 where a >= b, and 0 elsewhere."""
    return builder.uitofp(builder.fcmp_ordered(">=", a, b), _FLOATS)


@_operation
def floor(builder: Any, a: Any) -> Any:
    return _call(builder, f"llvm.floor.v{WIDTH}f32", _FLOATS, [a])


@_operation
def power_of_two(builder: Any, whole: Any) -> Any:
    biased = builder.add(builder.fptosi(whole, _INTEGERS), _EXPONENT_BIAS)
    return builder.bitcast(builder.shl(biased, _MANTISSA_BITS), _FLOATS)


@_operation
def exponent(builder: Any, positive: Any) -> Any:
    """floor(log2(x))."""
    biased = builder.lshr(builder.bitcast(positive, _INTEGERS), _MANTISSA_BITS)
    return builder.sitofp(builder.sub(biased, _EXPONENT_BIAS), _FLOATS)


@_operation
def add_neighbours(builder: Any, a: Any, b: Any) -> Any:
    """a0 + a1, a2 + a3, ..., and then the same of b."""
    even, odd = (ir.Constant(_INTEGERS, [*range(first, 2 * WIDTH, 2)]) for first in (0, 1))
    return builder.fadd(builder.shuffle_vector(a, b, even), builder.shuffle_vector(a, b, odd))


def _total(builder: Any, a: Any) -> Any:
    name, zero = f"llvm.vector.reduce.fadd.v{WIDTH}f32", ir.FloatType()(-0.0)
    return _call(builder, name, ir.FloatType(), [zero, a], fastmath=("reassoc",))


def _below(builder: Any, a: Any, b: Any) -> Any:
    """A number whose bit i says whether a < b in lane i."""
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


total = _operation(_total, types.float32)
below = _operation(_below, types.int64)


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.uint64(types.int64), emit
