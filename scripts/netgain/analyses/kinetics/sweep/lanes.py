"""Teaches numba the type `Lanes`: sixteen single-precision numbers on which the processor works at once.

They behave like one number under + - * /, `abs` and `math.sqrt`, and a plain number beside them stands for sixteen
copies. Comparing them gives sixteen answers, for `where`. So the moves are written as if for one subject.

numba could vectorise plain loops over subjects instead, but those take far longer to compile and to run. Each
function here gives LLVM instructions, which LLVM fits to whatever registers the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable, typeof_impl

from netgain.analyses.kinetics.sweep.arrays import LANES

_ELEMENTS = {"floats": ir.FloatType(), "shorts": ir.IntType(16), "answers": ir.IntType(1)}
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FRACTION_BITS = 23
_EXPONENT_BIAS = 127


class _Vector(types.Type):
    """numba's name for sixteen of one of the `_ELEMENTS`."""

    def can_convert_from(self, _typing: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if self == _FLOATS and isinstance(other, types.Number) else None


_FLOATS = _Vector("floats")
_SHORTS = _Vector("shorts")
_ANSWERS = _Vector("answers")


@register_model(_Vector)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_ELEMENTS[vector.name], LANES))


class _LaneArray(np.ndarray):
    """An array whose every item is the bytes of sixteen numbers."""


_ITEMS = {np.dtype(number): np.dtype((np.void, LANES * number().itemsize)) for number in (np.float32, np.int16)}


def as_lanes(value: Any) -> Any:
    """An array of float32 or int16, (..., 16), as the compiled moves take it: (...) of `Lanes`.

    So too for those in a named tuple. Anything else stays as it is.
    """
    if isinstance(value, tuple):
        return type(value)(*map(as_lanes, value))
    if isinstance(value, np.ndarray) and value.dtype in _ITEMS:
        return value.view(_ITEMS[value.dtype], _LaneArray)[..., 0]
    return value


@typeof_impl.register(_LaneArray)
def _type_of(array: _LaneArray, _context: Any) -> types.Array:
    item = _FLOATS if array.dtype == _ITEMS[np.dtype(np.float32)] else _SHORTS
    return types.Array(item, array.ndim, "C" if array.flags.c_contiguous else "A", aligned=False)


@lower_cast(types.Number, _Vector)
def _copies(context: Any, builder: ir.IRBuilder, source: types.Type, target: _Vector, value: ir.Value) -> ir.Value:
    blank = context.get_value_type(target)(ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, source, types.float32), cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, _INTEGERS(None))


@lower_cast(_SHORTS, _FLOATS)
def _widened(context: Any, builder: ir.IRBuilder, _source: _Vector, target: _Vector, value: ir.Value) -> ir.Value:
    return builder.sitofp(value, context.get_value_type(target))


def _define(function: Callable[..., Any], count: int, instructions: Callable[..., ir.Value], result: _Vector) -> None:
    """Let `function` take `count` arguments of which some are `Lanes`. `instructions` gets them all as `Lanes`."""

    def result_type(first: types.Type, second: types.Type | None = None) -> _Vector | None:
        return result if isinstance(first, _Vector) or isinstance(second, _Vector) else None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        pairs = zip(values, signature.args, strict=True)
        return instructions(builder, *(context.cast(builder, value, kind, _FLOATS) for value, kind in pairs))

    type_callable(function)(lambda _typing: result_type)
    lower_builtin(function, *[_Vector] * count)(lower)
    if count == 2:
        lower_builtin(function, _Vector, types.Number)(lower)
        lower_builtin(function, types.Number, _Vector)(lower)


def _llvm(name: str) -> Callable[..., ir.Value]:
    """A call of one of LLVM's own functions of a vector."""

    def call(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
        signature = ir.FunctionType(value.type, [value.type])
        function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
        return builder.call(function, [value])

    return call


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, getattr(ir.IRBuilder, _instruction), _FLOATS)
    _define(getattr(operator, f"i{_name}"), 2, getattr(ir.IRBuilder, _instruction), _FLOATS)
_define(operator.lt, 2, lambda builder, a, b: builder.fcmp_ordered("<", a, b), _ANSWERS)
_define(operator.gt, 2, lambda builder, a, b: builder.fcmp_ordered(">", a, b), _ANSWERS)
_define(operator.neg, 1, ir.IRBuilder.fneg, _FLOATS)
_define(abs, 1, _llvm("fabs"), _FLOATS)
_define(math.sqrt, 1, _llvm("sqrt"), _FLOATS)
_define(math.floor, 1, _llvm("floor"), _FLOATS)


# An intrinsic gets the types of its arguments. It returns its signature, and a function that gives its instructions.
# Callers leave out the first argument, which mypy cannot know.
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


@intrinsic
def where(_typing: Any, _answers: Any, _yes: Any, _no: Any) -> Any:
    """As `np.where`."""
    return _FLOATS(_ANSWERS, _FLOATS, _FLOATS), lambda _context, builder, _signature, values: builder.select(*values)


@intrinsic
def anywhere(_typing: Any, _answers: Any) -> Any:
    """Whether any of the sixteen answers is yes."""

    def lower(_context: Any, builder: ir.IRBuilder, _signature: Any, values: list[ir.Value]) -> ir.Value:
        return cgutils.is_true(builder, builder.bitcast(values[0], ir.IntType(LANES)))

    return types.boolean(_ANSWERS), lower


@intrinsic
def total(_typing: Any, _lanes: Any) -> Any:
    """The sum of the sixteen, as a number in double precision."""

    def lower(_context: Any, builder: ir.IRBuilder, _signature: Any, values: list[ir.Value]) -> ir.Value:
        single = ir.FloatType()
        signature = ir.FunctionType(single, [single, values[0].type])
        function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.fpext(builder.call(function, [single(0), *values], fastmath=["fast"]), ir.DoubleType())

    return types.float64(_FLOATS), lower


@intrinsic
def polynomial(_typing: Any, _x: Any, coefficients: Any) -> Any:
    """As `np.polyval` for a tuple of `coefficients`, of which the highest power's comes first."""

    def lower(context: Any, builder: ir.IRBuilder, _signature: Any, values: list[ir.Value]) -> ir.Value:
        x, packed = values
        terms = [context.cast(builder, c, coefficients.dtype, _FLOATS) for c in cgutils.unpack_tuple(builder, packed)]
        result = terms[0]
        for term in terms[1:]:
            result = builder.fadd(builder.fmul(result, x), term)
        return result

    return _FLOATS(_FLOATS, coefficients), lower


@intrinsic
def power_of_two(_typing: Any, _n: Any) -> Any:
    """2^n for a whole n within ±126, made by writing n into a float's exponent."""

    def lower(_context: Any, builder: ir.IRBuilder, _signature: Any, values: list[ir.Value]) -> ir.Value:
        exponent = builder.add(builder.fptosi(values[0], _INTEGERS), _INTEGERS(_EXPONENT_BIAS))
        return builder.bitcast(builder.shl(exponent, _INTEGERS(_FRACTION_BITS)), values[0].type)

    return _FLOATS(_FLOATS), lower


@intrinsic
def split_exponent(_typing: Any, _x: Any) -> Any:
    """(m, n) such that x = m 2^n and m is within a factor √2 of 1, read off the bits of a positive x."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        bits = builder.bitcast(values[0], _INTEGERS)
        root_half = _INTEGERS(int(np.float32(math.sqrt(0.5)).view(np.int32)))
        n = builder.ashr(builder.sub(bits, root_half), _INTEGERS(_FRACTION_BITS))
        m = builder.sub(bits, builder.shl(n, _INTEGERS(_FRACTION_BITS)))
        pair = [builder.bitcast(m, values[0].type), builder.sitofp(n, values[0].type)]
        return context.make_tuple(builder, signature.return_type, pair)

    return types.UniTuple(_FLOATS, 2)(_FLOATS), lower


@intrinsic
def one_by_one(_typing: Any, array: Any) -> Any:
    """Undoes `as_lanes`: a view of the same numbers, with the lane on one more axis."""

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        source = context.make_array(array)(context, builder, values[0])
        view = context.make_array(signature.return_type)(context, builder)
        shape = [*cgutils.unpack_tuple(builder, source.shape), cgutils.intp_t(LANES)]
        strides = [*cgutils.unpack_tuple(builder, source.strides), cgutils.intp_t(4)]
        data = builder.bitcast(source.data, view.data.type)
        context.populate_array(view, data=data, shape=shape, strides=strides, itemsize=4, meminfo=None)
        return view._getvalue()

    return types.Array(types.float32, array.ndim + 1, array.layout)(array), lower


@intrinsic
def copy(_typing: Any, out: Any, array: Any) -> Any:
    """out[...] = array, for contiguous arrays of one size. numba takes seconds to compile that assignment."""

    def lower(context: Any, builder: ir.IRBuilder, _signature: Any, values: list[ir.Value]) -> None:
        target, source = (context.make_array(out)(context, builder, value) for value in values)
        cgutils.raw_memcpy(builder, target.data, source.data, source.nitems, source.itemsize)

    return (types.none(out, array), lower) if out == array and out.layout == "C" else None
