"""Shorthand for kernels that write their own vector code. LLVM maps it to whatever the CPU has."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 8  # of a vector across the topics of one run
LANES = 8  # the most runs in a vector across runs
I16, I32, I64, F32, F64 = ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType(), ir.DoubleType()


class Vectors:
    """Operations on vectors of one width."""

    def __init__(self, builder: ir.IRBuilder, width: int) -> None:
        self.b, self.width = builder, width

    def type(self, element: ir.Type) -> ir.Type:
        return ir.VectorType(element, self.width)

    def constant(self, element: ir.Type, value: float) -> ir.Value:
        return ir.Constant(self.type(element), [value] * self.width)

    def numbers(self) -> ir.Value:
        """Each lane's own number."""
        return ir.Constant(self.type(I32), list(range(self.width)))

    def variable(self, element: ir.Type) -> ir.Value:
        """A place for a vector that changes in a loop, set to zero here."""
        return cgutils.alloca_once_value(self.b, self.constant(element, 0))

    def load(self, pointer: ir.Value, index: ir.Value) -> ir.Value:
        """The index-th vector after the pointer."""
        return self.b.load(self._address(pointer, index), align=1)

    def store(self, value: ir.Value, pointer: ir.Value, index: ir.Value) -> None:
        self.b.store(value, self._address(pointer, index), align=1)

    def _address(self, pointer: ir.Value, index: ir.Value) -> ir.Value:
        return self.b.gep(self.b.bitcast(pointer, self.type(pointer.type.pointee).as_pointer()), [index])

    def join(self, scalars: Sequence[ir.Value]) -> ir.Value:
        vector = ir.Constant(self.type(scalars[0].type), ir.Undefined)
        for lane, scalar in enumerate(scalars):
            vector = self.b.insert_element(vector, scalar, I32(lane))
        return vector

    def spread(self, scalar: ir.Value) -> ir.Value:
        return self.join([scalar] * self.width)

    def split(self, vector: ir.Value) -> list[ir.Value]:
        return [self.b.extract_element(vector, I32(lane)) for lane in range(self.width)]

    def scalars(self, pointer: ir.Value, index: ir.Value) -> list[ir.Value]:
        """The lanes of the index-th vector of unsigned integers, each loaded by itself."""
        b = self.b
        first = b.gep(pointer, [b.mul(index, I64(self.width))])
        return [b.zext(load_alone(b, b.gep(first, [I64(lane)])), I64) for lane in range(self.width)]

    def gather(self, pointer: ir.Value, indices: Sequence[ir.Value]) -> ir.Value:
        return self.join([self.b.load(self.b.gep(pointer, [index])) for index in indices])

    def scatter(self, vector: ir.Value, pointer: ir.Value, indices: Sequence[ir.Value]) -> None:
        for value, index in zip(self.split(vector), indices, strict=True):
            self.b.store(value, self.b.gep(pointer, [index]))

    def change(self, pointer: ir.Value, indices: Sequence[ir.Value], step: int) -> None:
        """Add a number to the integer at each index."""
        for index in indices:
            cell = self.b.gep(pointer, [index])
            self.b.store(self.b.add(self.b.load(cell), pointer.type.pointee(step)), cell)

    def pick(self, vector: ir.Value, lanes: Iterable[int]) -> ir.Value:
        """These lanes of the vector. A lane past its end gives 0."""
        mask = ir.Constant(self.type(I32), list(lanes))
        return self.b.shuffle_vector(vector, ir.Constant(vector.type, None), mask)

    def bits(self, flags: ir.Value) -> ir.Value:
        """A vector of flags as an integer, with a bit for each lane."""
        return self.b.zext(self.b.bitcast(flags, ir.IntType(self.width)), I64)

    def count(self, counts: ir.Value, flags: ir.Value) -> ir.Value:
        """The counts, with 1 added where the flag holds."""
        return self.b.sub(counts, self.b.sext(flags, counts.type))

    def floats(self, counts: ir.Value) -> ir.Value:
        """Integers from 0 to 2^31 - 1 as float32."""
        return self.b.sitofp(self.b.zext(counts, self.type(I32)), self.type(F32))

    def multiply_add(self, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        kind = ir.FunctionType(a.type, [a.type] * 3)
        function = cgutils.get_or_insert_function(self.b.module, kind, f"llvm.fmuladd.v{self.width}f32")
        return self.b.call(function, [a, b, c])

    def fold(self, combine: Callable[[ir.Value, ir.Value], ir.Value], vector: ir.Value) -> ir.Value:
        """Combine the lanes into one, in a fixed order."""
        size = self.width
        while size := size // 2:
            vector = combine(*(Vectors(self.b, size).pick(vector, range(start, start + size)) for start in (0, size)))
        return self.b.extract_element(vector, I32(0))

    def add_to_pairs(self, pairs: ir.Value, slots: Sequence[ir.Value], low: int, high: int) -> list[list[ir.Value]]:
        """Add to each pairs[slot], two 32-bit counts in one integer. Returns their halves before and after."""
        order = [0, 1, 4, 5, 2, 3, 6, 7] if self.width == 8 else range(self.width)  # AVX shuffles within halves
        doubles = self.b.bitcast(pairs, F64.as_pointer())
        before = self.halves(self.join([load_alone(self.b, self.b.gep(doubles, [slots[n]])) for n in order]), order)
        self.change(pairs, slots, low + high * 2**32)
        return [before, [self.b.add(n, self.constant(I32, step)) for n, step in zip(before, (low, high), strict=True)]]

    def halves(self, pairs: ir.Value, order: Sequence[int] | None = None) -> list[ir.Value]:
        """The low and the high counts of a vector of pairs."""
        counts = self.b.bitcast(pairs, ir.VectorType(I32, 2 * self.width))
        return [self.pick(counts, [2 * n + half for n in order or range(self.width)]) for half in range(2)]

    def uniform(self, stream: ir.Value) -> ir.Value:
        """A number in [0, 1) in each lane, from the top 24 bits of xoshiro128+. stream is uint32 [4][lane]."""
        b = self.b
        s0, s1, s2, s3 = (self.load(stream, I64(part)) for part in range(4))
        bits = b.lshr(b.add(s0, s3), self.constant(I32, 8))
        s2, s3 = b.xor(s2, s0), b.xor(s3, s1)
        shifted = b.xor(s2, b.shl(s1, self.constant(I32, 9)))
        rotated = b.or_(b.shl(s3, self.constant(I32, 11)), b.lshr(s3, self.constant(I32, 21)))
        for part, value in enumerate((b.xor(s0, s3), b.xor(s1, s2), shifted, rotated)):
            self.store(value, stream, I64(part))
        return b.fmul(self.floats(bits), self.constant(F32, 2.0**-24))


class Columns:
    """A draw from one run's weights, which lie in rows of WIDTH. The sums run down the columns, to save shuffles.

    `running` is float32 [n_rows + 2][WIDTH]: zeros, the sums down to each row, and the running sum of the columns.
    """

    def __init__(self, builder: ir.IRBuilder, running: ir.Value, n_rows: ir.Value) -> None:
        self.b, self.v, self.running, self.n_rows = builder, Vectors(builder, WIDTH), running, n_rows

    def add_up(self, weights: Callable[[ir.Value], ir.Value]) -> ir.Value:
        """Write the sums of weights(row), for at least one row. Returns the whole sum."""
        b, v, sums = self.b, self.v, self.v.variable(F32)
        with repeat(b, self.n_rows) as row:
            b.store(b.fadd(weights(row), b.load(sums)), sums)
            v.store(b.load(sums), self.running, b.add(row, I64(1)))
        ends = b.load(sums)
        for lanes in ((8, 0, 1, 2, 8, 4, 5, 6), (8, 8, 0, 1, 8, 8, 4, 5), (8, 8, 8, 8, 3, 3, 3, 3)):
            ends = b.fadd(ends, v.pick(ends, lanes))
        v.store(ends, self.running, b.add(self.n_rows, I64(1)))
        return b.extract_element(ends, I32(WIDTH - 1))

    def locate(self, target: ir.Value) -> tuple[ir.Value, ir.Value]:
        """The weight that holds the target, and how far into it that lies. Rounding may give a weight of 0."""
        b, v, passed = self.b, self.v, self.v.variable(I32)
        sums, ends = (v.load(self.running, b.add(self.n_rows, I64(step))) for step in range(2))
        column = at_most(b, b.ctpop(v.bits(b.fcmp_ordered("<=", ends, v.spread(target)))), I64(WIDTH - 1))
        rest = b.fsub(v.spread(target), b.fsub(ends, sums))
        with repeat(b, self.n_rows) as row:
            below = b.fcmp_ordered("<=", v.load(self.running, b.add(row, I64(1))), rest)
            b.store(v.count(b.load(passed), below), passed)
        row = at_most(b, b.zext(b.extract_element(b.load(passed), column), I64), b.sub(self.n_rows, I64(1)))
        index = b.add(b.mul(row, I64(WIDTH)), column)
        return index, b.fsub(b.extract_element(rest, column), b.load(b.gep(self.running, [index])))


@intrinsic
def locate(typing: Any, running: Any, n_rows: Any, target: Any) -> Any:
    """The index that Columns.locate gives, for a kernel that is written in Python."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        data = context.make_array(running)(context, builder, args[0]).data
        return Columns(builder, data, args[1]).locate(args[2])[0]

    return types.uint64(running, types.uint64, types.float32), emit


@contextmanager
def repeat(builder: ir.IRBuilder, count: ir.Value) -> Iterator[ir.Value]:
    """A loop over range(count), for a count of at least 1. It is short, so LLVM is told not to unroll it."""
    before, body, module = builder.block, builder.append_basic_block("repeat"), builder.module
    builder.branch(body)
    builder.position_at_end(body)
    index = builder.phi(I64)
    index.add_incoming(I64(0), before)
    yield index
    following, after = builder.add(index, I64(1), flags=["nuw", "nsw"]), builder.append_basic_block("repeated")
    index.add_incoming(following, builder.block)
    hints = ir.MDValue(module, [], name=str(len(module.metadata)))
    hints.operands = (hints, module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")]))
    builder.cbranch(builder.icmp_unsigned("!=", following, count), body, after).set_metadata("llvm.loop", hints)
    builder.position_at_end(after)


def at_most(builder: ir.IRBuilder, value: ir.Value, limit: ir.Value) -> ir.Value:
    """The smaller of two unsigned integers, or vectors of them."""
    return builder.select(builder.icmp_unsigned("<", value, limit), value, limit)


def at_least(builder: ir.IRBuilder, value: ir.Value, limit: ir.Value) -> ir.Value:
    """The larger of two unsigned integers, or vectors of them."""
    return builder.select(builder.icmp_unsigned(">", value, limit), value, limit)


def load_alone(builder: ir.IRBuilder, pointer: ir.Value) -> ir.Value:
    """Load one number here. LLVM would take a plain load out of a vector, or keep it in a register, which is slower."""
    load = builder.load(pointer)
    load.__class__ = _VolatileLoad
    return load


class _VolatileLoad(ir.LoadInstr):
    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        buf[-1] = buf[-1].replace("load", "load volatile", 1)


def pointers(context: Any, builder: ir.IRBuilder, kind: Any, arrays: ir.Value) -> list[ir.Value]:
    """The addresses of the data of a tuple of arrays."""
    values = zip(kind, cgutils.unpack_tuple(builder, arrays), strict=True)
    return [context.make_array(array)(context, builder, value).data for array, value in values]


def fields(context: Any, builder: ir.IRBuilder, kind: Any, record: ir.Value) -> SimpleNamespace:
    """The addresses of the arrays in a record. They lie at fixed distances, so one register reaches them all."""
    start, found = builder.bitcast(record, ir.IntType(8).as_pointer()), {}
    for name in kind.fields:
        element = context.get_data_type(kind.typeof(name).dtype)
        found[name] = builder.bitcast(builder.gep(start, [I64(kind.offset(name))]), element.as_pointer())
    return SimpleNamespace(**found)
