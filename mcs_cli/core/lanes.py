"""A vector register of float32 values as one numba value, with + - * / on all of them at once.

The loop vectoriser cannot keep a tile of sums in registers, which is most of the speed of a
small matrix product. The kernels' tiles fit sixteen registers, so WIDTH is the processor's own.

Apart from `aligned_zeros`, the public functions here can be called in compiled code only. Their
bodies run while a kernel is compiled, and emit LLVM instructions. A kernel leaves out their first
argument, as in `larger(a, b)`, and may give a plain number for lanes that all hold that number.
"""

# numba's classes and decorators have no types.
# mypy: allow-subclassing-any, allow-untyped-decorators

import ctypes
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mcs_cli.core.arrays import Array


def _processor_width() -> int:
    """How many float32 values fit a vector register of the processor that numba compiles for."""
    features = config.CPU_FEATURES
    if features is None:
        features = binding.get_host_cpu_features().flatten()
    return 16 if "+avx512f" in features else 8


WIDTH = _processor_width()
_CACHE_LINE_BYTES = 64
_FLOAT_BYTES = 4

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_MANTISSA_BITS = ir.Constant(_INTEGERS, 23)
_EXPONENT_BIAS = ir.Constant(_INTEGERS, 127)

Lanes = Any  # for kernels' annotations; no Python object stands for lanes
Emitter = Callable[..., Any]  # adds instructions to a builder, and returns their result
Arguments = tuple[ir.Value, ...]
Intrinsic = tuple[Signature, Emitter]


def aligned_zeros(size: int) -> Array:
    """A float32 array that starts on a cache line, so that no load straddles two."""
    padded = np.zeros(size + _CACHE_LINE_BYTES // _FLOAT_BYTES, np.float32)
    address = ctypes.addressof(ctypes.c_char.from_buffer(padded.data))  # faster than padded.ctypes
    bytes_to_next_line = -address % _CACHE_LINE_BYTES
    start = bytes_to_next_line // _FLOAT_BYTES
    return padded[start : start + size]


# Teaching numba the type and its operations


class _LanesType(types.Type):
    """The type that numba infers for lanes."""

    def __init__(self) -> None:
        super().__init__(name="Lanes")


class _LanesModel(models.PrimitiveModel):
    """Tells numba to hold lanes in an LLVM vector."""

    def __init__(self, manager: object, numba_type: types.Type) -> None:
        super().__init__(manager, numba_type, _FLOATS)


register_model(_LanesType)(_LanesModel)
_LANES = _LanesType()


def _as_lanes(
    context: BaseContext, builder: ir.IRBuilder, value: ir.Value, numba_type: types.Type
) -> ir.Value:
    """Lanes as they are, or a plain number copied to every lane."""
    if numba_type == _LANES:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    in_first_lane = builder.insert_element(ir.Constant(_FLOATS, None), number, ir.IntType(32)(0))
    all_from_first = ir.Constant(_INTEGERS, None)
    return builder.shuffle_vector(in_first_lane, in_first_lane, all_from_first)


def _define(function: Emitter, emit: Emitter, arity: int, result_type: types.Type = _LANES) -> None:
    """Have numba compile a call of `function` on one or two lanes into what `emit` builds."""
    is_ours = function.__module__ == __name__

    def infer_type(*operand_types: types.Type) -> types.Type | None:
        if is_ours or _LANES in operand_types:
            return result_type
        return None  # an operator on plain numbers keeps its usual meaning

    def lower(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments
    ) -> ir.Value:
        operands = []
        for value, numba_type in zip(arguments, signature.args, strict=True):
            operands.append(_as_lanes(context, builder, value, numba_type))
        return emit(builder, *operands)

    # numba reads the number of operands from the parameters of the function that infers the type.
    if arity == 1:
        type_callable(function)(lambda context: lambda a: infer_type(a))
        lower_builtin(function, _LANES)(lower)
        lower_builtin(function, types.Number)(lower)
    else:
        type_callable(function)(lambda context: lambda a, b: infer_type(a, b))
        lower_builtin(function, _LANES, _LANES)(lower)
        lower_builtin(function, _LANES, types.Number)(lower)
        lower_builtin(function, types.Number, _LANES)(lower)


def _operation(returns: types.Type) -> Callable[[Emitter], Emitter]:
    """A decorator that lets kernels call an emitter, with the operands after its builder."""

    def register(emit: Emitter) -> Emitter:
        arity = emit.__code__.co_argcount - 1
        _define(emit, emit, arity, returns)
        return emit

    return register


def _call_llvm(
    builder: ir.IRBuilder, name: str, returns: ir.Type, arguments: Arguments, **flags: object
) -> ir.Value:
    """Emit a call of one of LLVM's built-in functions."""
    function_type = ir.FunctionType(returns, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, arguments, **flags)


# Memory


def _element_address(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments
) -> ir.Value:
    """The address that a call's first two arguments name: an array, and an offset into its data."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def load(typing_context: object, array: types.Array, offset: types.Integer) -> Intrinsic:
    """The lanes at an offset into an array's data. Bounds are the caller's duty."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments
    ) -> ir.Value:
        address = _element_address(context, builder, signature, arguments)
        pointer = builder.bitcast(address, _FLOATS.as_pointer())
        return builder.load(pointer, align=_FLOAT_BYTES, typ=_FLOATS)

    return _LANES(array, types.intp), emit


@intrinsic
def load_one(typing_context: object, array: types.Array, offset: types.Integer) -> Intrinsic:
    """One element of an array, in every lane."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments
    ) -> ir.Value:
        address = _element_address(context, builder, signature, arguments)
        return _as_lanes(context, builder, builder.load(address), types.float32)

    return _LANES(array, types.intp), emit


@intrinsic
def store(
    typing_context: object, array: types.Array, offset: types.Integer, value: _LanesType
) -> Intrinsic:
    """Write lanes at an offset into an array's data. Bounds are the caller's duty."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments
    ) -> None:
        address = _element_address(context, builder, signature, arguments)
        pointer = builder.bitcast(address, _FLOATS.as_pointer())
        builder.store(arguments[2], pointer, align=_FLOAT_BYTES)

    return types.void(array, types.intp, _LANES), emit


# Arithmetic

_define(operator.add, ir.IRBuilder.fadd, arity=2)
_define(operator.iadd, ir.IRBuilder.fadd, arity=2)
_define(operator.sub, ir.IRBuilder.fsub, arity=2)
_define(operator.isub, ir.IRBuilder.fsub, arity=2)
_define(operator.mul, ir.IRBuilder.fmul, arity=2)
_define(operator.imul, ir.IRBuilder.fmul, arity=2)
_define(operator.truediv, ir.IRBuilder.fdiv, arity=2)
_define(operator.itruediv, ir.IRBuilder.fdiv, arity=2)


@_operation(returns=_LANES)
def fill(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    """A number in every lane."""
    return number


@_operation(returns=_LANES)
def larger(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """The larger of a and b, in each lane."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(returns=_LANES)
def smaller(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """The smaller of a and b, in each lane."""
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_operation(returns=_LANES)
def at_least(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """1 in the lanes where a >= b, and 0 elsewhere."""
    return builder.uitofp(builder.fcmp_ordered(">=", a, b), _FLOATS)


@_operation(returns=_LANES)
def floor(builder: ir.IRBuilder, a: ir.Value) -> ir.Value:
    """Each lane rounded down to a whole number."""
    return _call_llvm(builder, f"llvm.floor.v{WIDTH}f32", _FLOATS, (a,))


@_operation(returns=_LANES)
def power_of_two(builder: ir.IRBuilder, whole: ir.Value) -> ir.Value:
    """2 to the power of whole numbers, which are written straight into the exponent's bits."""
    biased = builder.add(builder.fptosi(whole, _INTEGERS), _EXPONENT_BIAS)
    return builder.bitcast(builder.shl(biased, _MANTISSA_BITS), _FLOATS)


@_operation(returns=_LANES)
def exponent(builder: ir.IRBuilder, positive: ir.Value) -> ir.Value:
    """floor(log2(x)) of positive numbers, which is read straight from the exponent's bits."""
    biased = builder.lshr(builder.bitcast(positive, _INTEGERS), _MANTISSA_BITS)
    return builder.sitofp(builder.sub(biased, _EXPONENT_BIAS), _FLOATS)


@_operation(returns=_LANES)
def add_neighbours(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """The lanes a0 + a1, a2 + a3, ..., followed by b0 + b1, b2 + b3, ..."""
    even_places = ir.Constant(_INTEGERS, list(range(0, 2 * WIDTH, 2)))
    odd_places = ir.Constant(_INTEGERS, list(range(1, 2 * WIDTH, 2)))
    evens = builder.shuffle_vector(a, b, even_places)
    odds = builder.shuffle_vector(a, b, odd_places)
    return builder.fadd(evens, odds)


@_operation(returns=types.float32)
def lane_sum(builder: ir.IRBuilder, a: ir.Value) -> ir.Value:
    """The sum of all lanes, added in whatever order is fastest."""
    name = f"llvm.vector.reduce.fadd.v{WIDTH}f32"
    start = ir.FloatType()(-0.0)
    return _call_llvm(builder, name, ir.FloatType(), (start, a), fastmath=("reassoc",))


@_operation(returns=types.int64)
def bits_below(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """A number whose bit i says whether a < b in lane i."""
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


@intrinsic
def lowest_bit(typing_context: object, bits: types.Integer) -> Intrinsic:
    """The place of the lowest bit that is set in a number, which must not be 0."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Arguments
    ) -> ir.Value:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.uint64(types.int64), emit
