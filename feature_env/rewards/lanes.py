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
from itertools import zip_longest
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from ..compiling import part

LANES = 16
Lanes: TypeAlias = Any  # for annotations: the type exists only in compiled code

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@part
def padded(count: int, multiple: int = LANES) -> int:
    """Round `count` up to whole vectors."""
    return -(-count // multiple) * multiple


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    return _repeated(builder, context.cast(builder, value, kind, types.float32))


def _repeated(builder: Any, number: Any) -> Any:
    undefined = ir.VectorType(number.type, LANES)(ir.Undefined)
    first = builder.insert_element(undefined, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lanewise(emit: Callable[..., Any], *kinds: Any, result: Any = _lanes) -> Any:
    """Type an operation whose arguments are vectors, or numbers to repeat in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    return result(*kinds), generate


def _address(context: Any, builder: Any, signature: Any, values: Any, to: Any = _VECTOR) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), to.as_pointer())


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


def _broadcast(typing: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, ir.FloatType())
        return _as_vector(context, builder, builder.load(address), types.float32)

    return (_lanes(array, types.intp), generate) if _is_block(array) else None


def _prefetch(typing: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        for_reading_into_level_2 = [ir.IntType(32)(flag) for flag in (0, 2, 1)]
        _llvm_call(builder, "prefetch.p0", ir.VoidType(), address, *for_reading_into_level_2)

    return (types.void(array, types.intp), generate) if _is_block(array) else None


def _lane_numbers(typing: Any) -> Any:
    return _lanewise(lambda builder: _VECTOR([float(lane) for lane in range(LANES)]))


def _splat(typing: Any, number: Any) -> Any:
    return _lanewise(lambda builder, vector: vector, number)


def _if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _lanewise(emit, a, b, then, otherwise)


def _with_low_bits(typing: Any, vector: Any, count: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count, number = (_repeated(builder, builder.trunc(n, ir.IntType(32))) for n in values[1:])
        high = builder.and_(
            builder.bitcast(values[0], _INTEGERS), builder.shl(_INTEGERS(-1), count)
        )
        return builder.bitcast(builder.or_(high, number), _VECTOR)

    return _lanes(_lanes, types.int64, types.int64), generate


def _total(typing: Any, vector: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        for shift in (8, 4, 2, 1):
            rotation = _INTEGERS([(lane + shift) % LANES for lane in range(LANES)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, rotation))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _lanewise(emit, vector, result=types.float32)


def _totals(typing: Any, vectors: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        evens, odds = (_INTEGERS(list(range(first, 2 * LANES, 2))) for first in (0, 1))
        sums = cgutils.unpack_tuple(builder, values[0])
        for _ in range(4):  # each round adds neighbouring lanes, and packs two vectors into one
            pairs = zip_longest(sums[::2], sums[1::2], fillvalue=_VECTOR(None))
            sums = [
                builder.fadd(*(builder.shuffle_vector(a, b, half) for half in (evens, odds)))
                for a, b in pairs
            ]
        return sums[0]

    return (_lanes(vectors), generate) if len(vectors) <= LANES else None


def _llvm_call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values
    )


def _sqrt(typing: Any, vector: Any) -> Any:
    return _lanewise(lambda builder, x: _llvm_call(builder, "sqrt.v16f32", _VECTOR, x), vector)


def _exp(typing: Any, vector: Any) -> Any:
    def emit(builder: Any, x: Any) -> Any:
        # e^x = 2^whole * 2^rest: the first is built from its bits, the second is a Taylor series.
        power = builder.fmul(x, _VECTOR(1.4426950408889634))
        for beyond, bound in (("<", _VECTOR(-60.0)), (">", _VECTOR(60.0))):
            power = builder.select(builder.fcmp_ordered(beyond, power, bound), bound, power)
        whole = _llvm_call(builder, "rint.v16f32", _VECTOR, power)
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
broadcast = intrinsic(_broadcast)  # broadcast(array, position): that value in every lane
prefetch = intrinsic(_prefetch)  # prefetch(array, position): start to bring it into the cache
lane_numbers = intrinsic(_lane_numbers)  # lane_numbers(): 0, 1, ... 15
splat = intrinsic(_splat)  # splat(number): that number in every lane
if_less = intrinsic(_if_less)  # if_less(a, b, then, otherwise), lane by lane
with_low_bits = intrinsic(_with_low_bits)  # (vector, count, number): its last `count` bits replaced
total = intrinsic(_total)  # total(vector): the sum of the lanes
totals = intrinsic(_totals)  # totals((a, b, ...)): total(a), total(b), ... and then zeros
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
