"""Shorthand for kernels that write their own vector code. LLVM maps it to whatever the CPU has."""

from collections.abc import Iterable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 8  # of a vector across the topics of one run
I16, I32, I64, F32, F64 = ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType(), ir.DoubleType()


class Vectors:
    """Operations on vectors of one width."""

    def __init__(self, builder: ir.IRBuilder, width: int) -> None:
        self.b, self.width = builder, width

    def type(self, element: ir.Type) -> ir.Type:
        return ir.VectorType(element, self.width)

    def constant(self, element: ir.Type, value: float) -> ir.Value:
        return ir.Constant(self.type(element), [value] * self.width)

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

    def split(self, vector: ir.Value) -> list[ir.Value]:
        return [self.b.extract_element(vector, I32(lane)) for lane in range(self.width)]

    def indices(self, vector: ir.Value) -> list[ir.Value]:
        return [self.b.zext(index, I64) for index in self.split(vector)]

    def gather(self, pointer: ir.Value, indices: Sequence[ir.Value]) -> ir.Value:
        return self.join([self.b.load(self.b.gep(pointer, [index])) for index in indices])

    def scatter(self, vector: ir.Value, pointer: ir.Value, indices: Sequence[ir.Value]) -> None:
        for value, index in zip(self.split(vector), indices, strict=True):
            self.b.store(value, self.b.gep(pointer, [index]))

    def pick(self, vector: ir.Value, lanes: Iterable[int]) -> ir.Value:
        """These lanes of the vector. A lane past its end gives 0."""
        mask = ir.Constant(self.type(I32), list(lanes))
        return self.b.shuffle_vector(vector, ir.Constant(vector.type, None), mask)

    def bits(self, flags: ir.Value) -> ir.Value:
        """A vector of flags as an integer, with a bit for each lane."""
        return self.b.zext(self.b.bitcast(flags, ir.IntType(self.width)), I64)

    def floats(self, counts: ir.Value) -> ir.Value:
        """Integers from 0 to 2^31 - 1 as float32."""
        return self.b.sitofp(self.b.zext(counts, self.type(I32)), self.type(F32))

    def multiply_add(self, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        kind = ir.FunctionType(a.type, [a.type] * 3)
        function = cgutils.get_or_insert_function(self.b.module, kind, f"llvm.fmuladd.v{self.width}f32")
        return self.b.call(function, [a, b, c])

    def accumulate(self, values: ir.Value, total: ir.Value, running: ir.Value, index: ir.Value) -> None:
        """Store the running sums of WIDTH more values, and add them all to each lane of the variable `total`."""
        for lanes in ((8, 0, 1, 2, 8, 4, 5, 6), (8, 8, 0, 1, 8, 8, 4, 5), (8, 8, 8, 8, 3, 3, 3, 3)):
            values = self.b.fadd(values, self.pick(values, lanes))
        self.store(self.b.fadd(values, self.b.load(total)), running, index)
        self.b.store(self.b.fadd(self.pick(values, [WIDTH - 1] * WIDTH), self.b.load(total)), total)

    def count_below(self, running: ir.Value, n_vectors: ir.Value, target: ir.Value) -> ir.Value:
        """How many of the running sums are at most the target."""
        b, count = self.b, cgutils.alloca_once_value(self.b, I64(0))
        with cgutils.for_range(b, n_vectors) as loop:
            below = self.bits(b.fcmp_ordered("<=", self.load(running, loop.index), self.join([target] * self.width)))
            b.store(b.add(b.load(count), b.ctpop(below)), count)
        return b.load(count)

    def add_to_pairs(self, pairs: ir.Value, slots: Sequence[ir.Value], change: int) -> list[ir.Value]:
        """Add a number to pairs[slot], two 32-bit counts in one integer. Returns the low and the high counts."""
        values = []
        for slot in slots:
            cell = self.b.gep(pairs, [slot])
            values.append(self.b.add(self.b.load(cell), I64(change)))
            self.b.store(values[-1], cell)
        halves = self.b.bitcast(self.join(values), ir.VectorType(I32, 2 * self.width))
        return [self.pick(halves, range(half, 2 * self.width, 2)) for half in range(2)]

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


def at_most(builder: ir.IRBuilder, value: ir.Value, limit: ir.Value) -> ir.Value:
    """The smaller of two unsigned integers, or vectors of them."""
    return builder.select(builder.icmp_unsigned("<", value, limit), value, limit)


def load_alone(builder: ir.IRBuilder, pointer: ir.Value) -> ir.Value:
    """Load one integer. With a plain load, LLVM would take it out of a vector at hand, which is slower."""
    return builder.load_atomic(pointer, "monotonic", pointer.type.pointee.width // 8)


def pointers(context: Any, builder: ir.IRBuilder, kind: Any, arrays: ir.Value) -> list[ir.Value]:
    """The addresses of the data of a tuple of arrays."""
    values = zip(kind, cgutils.unpack_tuple(builder, arrays), strict=True)
    return [context.make_array(array)(context, builder, value).data for array, value in values]


@intrinsic
def count_below(typing: Any, running: Any, n_vectors: Any, target: Any) -> Any:
    """Vectors.count_below, for a kernel that is written in Python."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        data = context.make_array(running)(context, builder, args[0]).data
        return Vectors(builder, WIDTH).count_below(data, *args[1:])

    return types.uint64(running, types.uint64, types.float32), emit
