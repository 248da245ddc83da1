"""Short vectors that live in registers, for numba.

LLVM will not find a register-tiled loop by itself. These operations spell one out in portable vector instructions,
with no compiler to install. They work only inside compiled functions; arrays are flat, and are not bounds-checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_jitable, register_model

LANES = 16


def has_feature(name: str) -> bool:
    """Say whether numba compiles for a processor with an instruction set, named as in LLVM: `avx2`, for example."""
    features = cpu_target.target_context.codegen().magic_tuple()[2]
    return f"+{name}" in features.split(",")


@register_jitable
def padded(size: int) -> int:
    """Round a size up to a multiple of LANES."""
    return (size + LANES - 1) // LANES * LANES


class Vector(types.Type):
    """This is numba's type for a vector of `pieces` times LANES numbers."""

    def __init__(self, dtype: Any, pieces: int) -> None:
        self.dtype, self.pieces = dtype, pieces
        super().__init__(f"Vector({dtype}, {pieces})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        piece = ir.VectorType(manager.lookup(vector.dtype).get_value_type(), LANES)
        super().__init__(manager, vector, ir.ArrayType(piece, vector.pieces))


def _pieces(builder: Any, vector: Any) -> list[Any]:
    return [builder.extract_value(vector, i) for i in range(vector.type.count)]


def _addresses(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, vector: Any) -> list[Any]:
    start = builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])
    first = builder.bitcast(start, vector.type.element.as_pointer())
    return [builder.gep(first, [ir.IntType(64)(i)]) for i in range(vector.type.count)]


@intrinsic(prefer_literal=True)
def zeros(_: Any, array: Any, size: Any) -> Any:
    """Make a vector of zeros, of the array's element type. `size` is a constant multiple of LANES."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    vector = Vector(array.dtype, size.literal_value // LANES)
    return vector(array, size), lambda context, *_: ir.Constant(context.get_value_type(vector), None)


@intrinsic
def width(_: Any, vector: Any) -> Any:
    """Count the vector's entries."""
    return types.intp(vector), lambda context, *_: context.get_constant(types.intp, vector.pieces * LANES)


@intrinsic
def load(_: Any, like: Any, array: Any, offset: Any) -> Any:
    """Read a vector of the same type as `like` from `array[offset:]`."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, array, args[1], args[2], args[0])
        return cgutils.pack_array(builder, [builder.load(address, align=1) for address in addresses])

    return like(like, array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write the vector to `array[offset:]`."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        addresses = _addresses(context, builder, array, *args)
        for piece, address in zip(_pieces(builder, args[2]), addresses, strict=True):
            builder.store(piece, address, align=1)

    return types.void(array, types.intp, vector), generate


@intrinsic
def splat(_: Any, like: Any, value: Any) -> Any:
    """Make a vector of the same type as `like`, with `value` in every entry."""

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        empty = ir.Constant(args[0].type.element, None)
        first = builder.insert_element(empty, args[1], ir.IntType(32)(0))
        piece = builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))
        return cgutils.pack_array(builder, [piece] * like.pieces)

    return like(like, like.dtype), generate


def _piecewise(operation: Callable[..., Any]) -> Callable[..., Any]:
    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        columns = zip(*(_pieces(builder, vector) for vector in args), strict=True)
        return cgutils.pack_array(builder, [operation(builder, *pieces) for pieces in columns])

    return generate


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    """Add two vectors of floats."""
    return a(a, b), _piecewise(lambda builder, a, b: builder.fadd(a, b))


@intrinsic
def subtract(_: Any, a: Any, b: Any) -> Any:
    """Subtract one vector of floats from another."""
    return a(a, b), _piecewise(lambda builder, a, b: builder.fsub(a, b))


@intrinsic
def multiply(_: Any, a: Any, b: Any) -> Any:
    """Multiply two vectors of floats."""
    return a(a, b), _piecewise(lambda builder, a, b: builder.fmul(a, b))


@intrinsic
def divide(_: Any, a: Any, b: Any) -> Any:
    """Divide one vector of floats by another."""
    return a(a, b), _piecewise(lambda builder, a, b: builder.fdiv(a, b))


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Compute a * b + c, in one instruction where the processor has it."""
    fused = ["contract"]
    return a(a, b, c), _piecewise(
        lambda builder, a, b, c: builder.fadd(builder.fmul(a, b, flags=fused), c, flags=fused)
    )


@intrinsic
def multiply_add_pairs(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Multiply the two 16-bit integers in each 32-bit entry of `a` and `b`, and add both products to `c`.

    LLVM knows this pattern as x86's `pmaddwd`, or `vpdpwssd`, which do twice the work of a float instruction.
    """

    def operation(builder: Any, a: Any, b: Any, c: Any) -> Any:
        halves, wide = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
        products = builder.mul(*(builder.sext(builder.bitcast(x, halves), wide) for x in (a, b)))
        even, odd = (
            builder.shuffle_vector(products, products, ir.Constant(c.type, list(range(first, 2 * LANES, 2))))
            for first in (0, 1)
        )
        return builder.add(builder.add(even, odd), c)

    return a(a, b, c), _piecewise(operation)


def _integer_operation(name: str) -> Callable[..., Any]:
    def operation(builder: Any, a: Any, b: Any) -> Any:
        signature = ir.FunctionType(a.type, [a.type, a.type])
        full_name = f"llvm.{name}.v{LANES}i{a.type.element.width}"
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, full_name), [a, b])

    return _piecewise(operation)


@intrinsic
def add_saturating(_: Any, a: Any, b: Any) -> Any:
    """Add unsigned integers, stopping at the largest that their type holds."""
    return a(a, b), _integer_operation("uadd.sat")


@intrinsic
def subtract_saturating(_: Any, a: Any, b: Any) -> Any:
    """Subtract unsigned integers, stopping at 0."""
    return a(a, b), _integer_operation("usub.sat")


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """Take the larger of each pair of floats or of unsigned integers."""
    return a(a, b), _piecewise(_larger) if isinstance(a.dtype, types.Float) else _integer_operation("umax")


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def picked(builder: Any, first: Any, places: list[int], second: Any = None) -> Any:
    """Within an intrinsic, take the entries at those places of one LLVM vector, or of two laid end to end."""
    indices = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), places)
    return builder.shuffle_vector(first, first if second is None else second, indices)


@intrinsic
def running_maximum(_: Any, vector: Any) -> Any:
    """Compute `np.maximum.accumulate` of a vector of LANES floats."""

    def operation(builder: Any, piece: Any) -> Any:
        for half in (1, 2, 4, 8):  # The second half of each block takes the last entry of its first half.
            places = [place // half * half - 1 if place & half else place for place in range(LANES)]
            piece = _larger(builder, piece, picked(builder, piece, places))
        return piece

    return vector(vector), _piecewise(operation)


@intrinsic
def last_everywhere(_: Any, vector: Any) -> Any:
    """Repeat the last entry of a vector of LANES numbers."""
    return vector(vector), _piecewise(lambda builder, piece: picked(builder, piece, [LANES - 1] * LANES))


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Add up the entries of a vector of LANES floats."""

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        (piece,) = _pieces(builder, args[0])
        for half in (8, 4, 2, 1):
            piece = builder.fadd(piece, picked(builder, piece, [place ^ half for place in range(LANES)]))
        return builder.extract_element(piece, ir.IntType(32)(0))

    return vector.dtype(vector), generate


@intrinsic
def as_floats(_: Any, vector: Any) -> Any:
    """Convert a vector of integers to float32."""
    floats = ir.VectorType(ir.FloatType(), LANES)
    return Vector(types.float32, vector.pieces)(vector), _piecewise(lambda builder, a: builder.sitofp(a, floats))


@intrinsic
def as_pairs(_: Any, a: Any, b: Any) -> Any:
    """Cut two vectors of floats from 0 to 32,767 to integers, and pair them for `multiply_add_pairs`."""
    integers = ir.VectorType(ir.IntType(32), LANES)

    def operation(builder: Any, a: Any, b: Any) -> Any:
        high = builder.shl(builder.fptosi(b, integers), ir.Constant(integers, [16] * LANES))
        return builder.or_(builder.fptosi(a, integers), high)

    return Vector(types.int32, a.pieces)(a, b), _piecewise(operation)


@intrinsic(prefer_literal=True)
def shifted_left(_: Any, vector: Any, bits: Any) -> Any:
    """Shift the bit pattern of each float32 entry left by a constant."""
    if not isinstance(bits, types.IntegerLiteral):
        return None
    integers = ir.VectorType(ir.IntType(32), LANES)

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        shift = ir.Constant(integers, [bits.literal_value] * LANES)
        shifted = [builder.shl(builder.bitcast(piece, integers), shift) for piece in _pieces(builder, args[0])]
        return cgutils.pack_array(builder, [builder.bitcast(piece, args[0].type.element) for piece in shifted])

    return vector(vector, bits), generate


@intrinsic
def if_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Compute `np.where(a > b, then, otherwise)` for floats."""
    return a(a, b, then, otherwise), _piecewise(
        lambda builder, a, b, then, otherwise: builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)
    )


@intrinsic
def nonzero_bits(_: Any, vector: Any) -> Any:
    """Make an integer whose bit i is set where entry i of a vector of LANES floats is not zero."""

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        (piece,) = _pieces(builder, args[0])
        flags = builder.fcmp_unordered("!=", piece, ir.Constant(piece.type, None))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(vector), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Find the place of the lowest bit that is set. There must be one."""
    return types.int64(types.int64), lambda _context, builder, _, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def entry(_: Any, array: Any, offset: Any) -> Any:
    """Read `array[offset]`, without the test for a negative index."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]]))

    return array.dtype(array, types.intp), generate
