"""A SIMD vector of float32 for Numba, so that a kernel reads as the formula for one pair and runs on many.

Lanes have arithmetic and comparisons, with each other and with numbers. LLVM maps them to whatever
vector instructions the processor has. Nothing is reordered, so a result never depends on its lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16  # for formulas: two AVX2 registers, which hide each other's latency
BLOCK = 8  # for the rows of a table, which are padded to a multiple of it

Lanes = Any  # for annotations; the values exist only inside kernels

intrinsic: Any = extending.intrinsic  # Numba's annotations miss that the first argument is not the caller's

_INDEX = ir.IntType(32)
_INTEGERS = ir.VectorType(_INDEX, LANES)
_FLUSH_INPUTS_AND_RESULTS = 0x8040  # bits of x86's MXCSR register


class _Vector(types.Type):
    def __init__(self, count: int, is_mask: bool = False) -> None:
        self.count, self.llvm = count, ir.VectorType(ir.IntType(1) if is_mask else ir.FloatType(), count)
        super().__init__(f"{'Mask' if is_mask else 'Vector'}{count}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


def _count(kinds: Any) -> int:
    """The number of lanes among some arguments, or 0 if none has any."""
    return max(kind.count if isinstance(kind, _Vector) else 0 for kind in kinds)


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments of a call, with each number repeated across the lanes."""
    floats = _Vector(signature.return_type.count).llvm

    def spread(value: Any, kind: Any) -> Any:
        number = context.cast(builder, value, kind, types.float32)
        first = builder.insert_element(ir.Constant(floats, None), number, _INDEX(0))
        return _shuffle(builder, first, first, [0] * floats.count)

    arguments = zip(values, signature.args, strict=True)
    return [value if isinstance(kind, _Vector) else spread(value, kind) for value, kind in arguments]


def _operator(function: Any, emit: Callable[..., Any], is_mask: bool = False) -> None:
    type_callable(function)(lambda _: lambda a, b: _Vector(count, is_mask) if (count := _count([a, b])) else None)
    for kinds in [(_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)]:
        lower_builtin(function, *kinds)(lambda *call: emit(call[1], *_vectors(*call)))


for _name, _emit in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _operator(getattr(operator, _name), getattr(ir.IRBuilder, _emit))
    _operator(getattr(operator, f"i{_name}"), getattr(ir.IRBuilder, _emit))
for _name, _sign in {"lt": "<", "gt": ">", "eq": "=="}.items():
    _operator(getattr(operator, _name), lambda b, x, y, sign=_sign: b.fcmp_ordered(sign, x, y), is_mask=True)
type_callable(operator.neg)(lambda _: lambda a: a if isinstance(a, _Vector) else None)
lower_builtin(operator.neg, _Vector)(lambda _, builder, __, values: builder.fneg(values[0]))


def _lanewise(emit: Callable[..., Any]) -> Any:
    """A function for kernels, of lanes or numbers, from one that emits its instructions."""

    def definition(_: Any, *kinds: Any) -> Any:
        result = _Vector(_count(kinds) or LANES)

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            unpacked = cgutils.unpack_tuple(builder, values[0])
            return emit(builder, *_vectors(context, builder, result(*kinds), unpacked))

        return result(types.StarArgTuple(kinds)), generate

    return intrinsic(definition)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        floats = values[0].type
        kind = ir.FunctionType(floats, [floats] * len(values))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{floats.count}f32")
        return builder.call(function, values)

    return emit


def _power_of_two(builder: Any, exponent: Any) -> Any:
    biased = builder.add(builder.fptosi(exponent, _INTEGERS), _INTEGERS(127))
    return builder.bitcast(builder.shl(biased, _INTEGERS(23)), exponent.type)


def _exponent(builder: Any, x: Any) -> Any:
    biased = builder.lshr(builder.bitcast(x, _INTEGERS), _INTEGERS(23))
    return builder.sitofp(builder.sub(biased, _INTEGERS(127)), x.type)


spread = _lanewise(lambda _, x: x)
where = _lanewise(ir.IRBuilder.select)
# Both pass on a NaN in their second argument, so a bound goes first.
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
absolute = _lanewise(_llvm("fabs"))
sqrt = _lanewise(_llvm("sqrt"))
nearest_integer = _lanewise(_llvm("rint"))
multiply_add = _lanewise(_llvm("fmuladd"))
power_of_two = _lanewise(_power_of_two)  # of a whole number from -126 to 127
exponent = _lanewise(_exponent)  # floor(log2(x)) of a positive number


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, pointee: Any) -> Any:
    """A pointer to array[index], unchecked."""
    array = context.make_array(kind)(context, builder, array)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, array, index), pointee.as_pointer())


def _loader(kind: _Vector) -> Any:
    def load(_: Any, array: Any, row: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, array, values[0], values[1:], kind.llvm), align=4)

        return kind(array, types.intp, types.intp), generate

    return intrinsic(load)


load = _loader(_Vector(LANES))  # array[row, column : column + LANES]
load_block = _loader(_Vector(BLOCK))  # array[row, column : column + BLOCK]


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """Writes the lanes to array[row], from `column` on."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, array, values[0], values[1:3], value.llvm), align=4)

    return types.void(array, types.intp, types.intp, value), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Starts to bring array[row, column] into the cache."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1:], ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])

    return types.void(array, types.intp, types.intp), generate


def _control_register(builder: Any, instruction: str, value: Any) -> Any:
    """Runs stmxcsr or ldmxcsr on a word that holds `value`, and gives that word. Only x86 has them, or needs them."""
    word = cgutils.alloca_once_value(builder, value)
    if binding.get_process_triple().startswith("x86"):
        address = builder.bitcast(word, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{instruction}"), [address])
    return builder.load(word)


@intrinsic
def flush_subnormals(_: Any) -> Any:
    """This thread clamps subnormal numbers, which are slow, to zero. Give the result to `restore_arithmetic`."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        before = _control_register(builder, "stmxcsr", _INDEX(0))
        _control_register(builder, "ldmxcsr", builder.or_(before, _INDEX(_FLUSH_INPUTS_AND_RESULTS)))
        return before

    return types.int32(), generate


@intrinsic
def restore_arithmetic(_: Any, before: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        _control_register(builder, "ldmxcsr", values[0])

    return types.void(types.int32), generate


@intrinsic
def transpose_eight(_: Any, source: Any, rows: Any, column: Any, target: Any, top: Any, left: Any) -> Any:
    """target[top : top + 8, left : left + 8] = source[rows, column : column + 8].T, for a tuple of 8 rows."""
    eight = _Vector(BLOCK).llvm
    rounds = [
        (2, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
        (1, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
        (4, [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
    ]

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        block = [
            builder.load(_address(context, builder, source, values[0], [row, values[2]], eight), align=4)
            for row in cgutils.unpack_tuple(builder, values[1])
        ]
        for gap, low, high in rounds:
            for i in (i for i in range(8) if not i & gap):
                a, b = block[i], block[i + gap]
                block[i], block[i + gap] = _shuffle(builder, a, b, low), _shuffle(builder, a, b, high)
        for i, vector in enumerate(block):
            index = [builder.add(values[4], values[4].type(i)), values[5]]
            builder.store(vector, _address(context, builder, target, values[3], index, eight), align=4)

    index = types.intp
    return types.void(source, types.UniTuple(index, 8), index, target, index, index), generate
