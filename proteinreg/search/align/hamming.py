"""Counting the bits in which codes differ, for numba: one query row against a row of each of 64 targets.

The targets lie across a register, a byte of each, so that nothing is ever summed sideways.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from proteinreg.embedding.code_format import CODE_BYTES
from proteinreg.runtime import vectors as v
from proteinreg.search.align.lanes import TARGETS_AT_ONCE

ROWS_AT_ONCE = 4
# AVX2 cannot count bits, but it can look up 32 half-bytes in a table at once. Elsewhere LLVM picks the instructions.
BY_TABLE = v.has_feature("avx2") and not v.has_feature("avx512bitalg")
# A byte counts up to 255, which is enough for so many bytes of code.
_BYTES_PER_COUNT = 16
# For each byte of a query: the distance of its low half, and then of its high half, from each of the 16 half-bytes.
_HALVES = np.stack([np.arange(256) & 15, np.arange(256) >> 4], 1)
_TABLES = np.bitwise_count(_HALVES[..., None] ^ np.arange(16)).astype(np.uint8)


def _bytes(count: int) -> Any:
    return ir.VectorType(ir.IntType(8), count)


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    signature = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _by_population_count(builder: Any, targets: Any, byte: Any) -> Any:
    alone = builder.insert_element(ir.Constant(targets.type, None), byte, ir.IntType(32)(0))
    return _call(builder, "llvm.ctpop.v64i8", builder.xor(targets, v.picked(builder, alone, [0] * 64)))


def _by_table(builder: Any, targets: Any, byte: Any, tables: Any) -> Any:
    low = builder.and_(targets, ir.Constant(targets.type, [15] * 64))
    high = builder.lshr(targets, ir.Constant(targets.type, [4] * 64))
    both = builder.gep(tables, [builder.mul(builder.zext(byte, ir.IntType(64)), ir.IntType(64)(32))])
    counts = []
    for half, offset in ((low, 0), (high, 16)):
        address = builder.bitcast(builder.gep(both, [ir.IntType(64)(offset)]), _bytes(16).as_pointer())
        table = v.picked(builder, builder.load(address, align=1), [*range(16), *range(16)])
        left, right = (
            _call(builder, "llvm.x86.avx2.pshuf.b", table, v.picked(builder, half, list(range(first, first + 32))))
            for first in (0, 32)
        )
        counts.append(v.picked(builder, left, list(range(64)), right))
    return builder.add(*counts)


@intrinsic
def _count(_: Any, counts: Any, targets: Any, offset: Any, byte: Any, tables: Any) -> Any:
    """Add the distances of `byte` from the 64 bytes at `targets[offset:]` to the 64 bytes that `counts` holds."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        start = builder.gep(context.make_array(targets)(context, builder, args[1]).data, [args[2]])
        theirs = builder.load(builder.bitcast(start, _bytes(64).as_pointer()), align=1)
        if BY_TABLE:
            found = _by_table(builder, theirs, args[3], context.make_array(tables)(context, builder, args[4]).data)
        else:
            found = _by_population_count(builder, theirs, args[3])
        before = builder.extract_value(args[0], 0)
        after = builder.add(builder.bitcast(before, found.type), found)
        return cgutils.pack_array(builder, [builder.bitcast(after, before.type)])

    return counts(counts, targets, types.intp, types.uint8, tables), generate


@intrinsic
def _no_counts(_: Any) -> Any:
    vector = v.Vector(types.uint32, 1)
    return vector(), lambda context, *_: ir.Constant(context.get_value_type(vector), None)


@intrinsic
def _widened(_: Any, counts: Any) -> Any:
    """Return the 64 bytes of `counts` as 16-bit integers."""

    def generate(_context: Any, builder: Any, _: Any, args: Any) -> Any:
        narrow = builder.bitcast(builder.extract_value(args[0], 0), _bytes(64))
        pieces = (v.picked(builder, narrow, list(range(first, first + v.LANES))) for first in range(0, 64, v.LANES))
        wide = ir.VectorType(ir.IntType(16), v.LANES)
        return cgutils.pack_array(builder, [builder.zext(piece, wide) for piece in pieces])

    return v.Vector(types.uint16, 64 // v.LANES)(counts), generate


@njit(forceinline=True)
def distances(query: np.ndarray, first: int, targets: np.ndarray, column: int, out: np.ndarray) -> None:
    """Write the Hamming distances of ROWS_AT_ONCE rows of a query, from `first` on, to one column of targets.

    Args:
        query: uint8, of shape (rows, CODE_BYTES).
        targets: uint8, of shape (columns, CODE_BYTES, TARGETS_AT_ONCE).
        out: uint16, of shape (ROWS_AT_ONCE, TARGETS_AT_ONCE).
    """
    zero, width = v.zeros(out, TARGETS_AT_ONCE), query.shape[1]
    for start in range(0, width, _BYTES_PER_COUNT):
        a = b = c = d = _no_counts()
        for byte in range(start, start + _BYTES_PER_COUNT):
            mine, theirs = first * width + byte, (column * width + byte) * TARGETS_AT_ONCE
            a = _count(a, targets, theirs, v.entry(query, mine), _TABLES)
            b = _count(b, targets, theirs, v.entry(query, mine + width), _TABLES)
            c = _count(c, targets, theirs, v.entry(query, mine + 2 * width), _TABLES)
            d = _count(d, targets, theirs, v.entry(query, mine + 3 * width), _TABLES)
        for row, counts in enumerate((a, b, c, d)):
            so_far = v.load(zero, out, row * TARGETS_AT_ONCE) if start else zero
            v.store(out, row * TARGETS_AT_ONCE, v.add_saturating(so_far, _widened(counts)))


@intrinsic
def distance(_: Any, first: Any, i: Any, second: Any, j: Any) -> Any:
    """Return the Hamming distance of `first[i]` and `second[j]`, for contiguous codes that are viewed as uint64."""
    row = ir.VectorType(ir.IntType(64), CODE_BYTES // 8)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        rows = []
        for array_type, array, index in ((first, args[0], args[1]), (second, args[2], args[3])):
            start = builder.bitcast(context.make_array(array_type)(context, builder, array).data, row.as_pointer())
            rows.append(builder.load(builder.gep(start, [index]), align=1))
        counts = _call(builder, f"llvm.ctpop.v{row.count}i64", builder.xor(*rows))
        total = ir.FunctionType(ir.IntType(64), [row])
        name = f"llvm.vector.reduce.add.v{row.count}i64"
        return builder.call(cgutils.get_or_insert_function(builder.module, total, name), [counts])

    return types.int64(first, types.intp, second, types.intp), generate
