"""A SIMD vector of 16 float32 values, for use inside kernels.

Numba vectorises simple loops, but cannot keep several sums in registers across one. With this
type a kernel says so itself. LLVM maps it to whatever registers the processor has.

    sums = splat(0)
    for row in range(0, n_rows, LANES):
        sums = sums + load(a, row) * load(b, row)
    dot = total(sums)

`+ - * /` work between vectors, and between a vector and a number. Positions are flat offsets
into a C-contiguous float32 array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
Lanes: TypeAlias = Any  # for annotations: the type exists only in compiled code

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def padded(count: int, multiple: int = LANES) -> int:
    """Round `count` up to whole vectors."""
    return -(-count // multiple) * multiple


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lanewise(emit: Callable[..., Any], *kinds: Any, result: Any = _lanes) -> Any:
    """Type an operation whose arguments are vectors, or numbers to repeat in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    return result(*kinds), generate


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


def _is_block(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _load(typing: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (_lanes(array, types.intp), generate) if _is_block(array) else None


def _store(typing: Any, array: Any, position: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return (types.void(array, types.intp, _lanes), generate) if _is_block(array) else None


def _splat(typing: Any, number: Any) -> Any:
    return _lanewise(lambda builder, vector: vector, number)


def _if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _lanewise(emit, a, b, then, otherwise)


def _total(typing: Any, vector: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        for shift in (8, 4, 2, 1):
            rotation = _INTEGERS([(lane + shift) % LANES for lane in range(LANES)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, rotation))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _lanewise(emit, vector, result=types.float32)


def _llvm_call(builder: Any, name: str, vector: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, [vector])


def _sqrt(typing: Any, vector: Any) -> Any:
    return _lanewise(lambda builder, vector: _llvm_call(builder, "sqrt", vector), vector)


def _exp(typing: Any, vector: Any) -> Any:
    def emit(builder: Any, x: Any) -> Any:
        # e^x = 2^whole * 2^rest: the first is built from its bits, the second is a Taylor series.
        power = builder.fmul(x, _VECTOR(1.4426950408889634))
        for beyond, bound in (("<", _VECTOR(-60.0)), (">", _VECTOR(60.0))):
            power = builder.select(builder.fcmp_ordered(beyond, power, bound), bound, power)
        whole = _llvm_call(builder, "rint", power)
        rest = builder.fmul(builder.fsub(power, whole), _VECTOR(0.6931471805599453))
        series = _VECTOR(1 / 720)
        for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
            product = builder.fmul(series, rest, flags=["contract"])
            series = builder.fadd(product, _VECTOR(coefficient), flags=["contract"])
        exponent = builder.add(builder.fptosi(whole, _INTEGERS), _INTEGERS(127))
        return builder.fmul(series, builder.bitcast(builder.shl(exponent, _INTEGERS(23)), _VECTOR))

    return _lanewise(emit, vector)


load = intrinsic(_load)  # load(array, position): the 16 values from there on
store = intrinsic(_store)  # store(array, position, vector)
splat = intrinsic(_splat)  # splat(number): that number in every lane
if_less = intrinsic(_if_less)  # if_less(a, b, then, otherwise), lane by lane
total = intrinsic(_total)  # total(vector): the sum of the lanes
sqrt = intrinsic(_sqrt)
exp = intrinsic(_exp)  # within 1e-6 of the true value, and held between 2^-60 and 2^60


def _define_operator(instruction: str, *operations: Any) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract"])

    apply = intrinsic(lambda typing, a, b: _lanewise(emit, a, b))
    for operation in operations:
        overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if _lanes in (a, b) else None)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv, operator.itruediv)
