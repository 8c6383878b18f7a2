"""Random numbers, prefetching and vectors: the only code that kernels in other files may call."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

INT32 = ir.IntType(32)


def emit_prefetch(builder: ir.IRBuilder, pointer: ir.Value) -> None:
    byte = ir.IntType(8).as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [byte, INT32, INT32, INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(pointer, byte), INT32(0), INT32(3), INT32(1)])


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading array[index] into the cache. An index past the end is harmless."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        emit_prefetch(builder, builder.gep(data, [args[1]]))
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


@njit(inline="always")
def random_bits(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """SplitMix64: the next state, and 64 random bits. Any uint64 is a good state."""
    state = np.uint64(state) + np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, bits ^ (bits >> np.uint64(31))


@njit(inline="always")
def uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """The next state, and a number in [0, 1)."""
    state, bits = random_bits(state)
    return state, np.int64(bits >> np.uint64(11)) * 2.0**-53


class Vectors:
    """Shorthand for writing machine code on vectors of one width. LLVM maps them to whatever the CPU has."""

    def __init__(self, builder: ir.IRBuilder, width: int) -> None:
        self.builder, self.width = builder, width

    def type(self, element: ir.Type) -> ir.Type:
        return ir.VectorType(element, self.width)

    def constant(self, element: ir.Type, value: float) -> ir.Value:
        return ir.Constant(self.type(element), [value] * self.width)

    def load(self, pointer: ir.Value, index: ir.Value) -> ir.Value:
        """The index-th vector after the pointer."""
        return self.builder.load(self._address(pointer, index), align=1)

    def store(self, value: ir.Value, pointer: ir.Value, index: ir.Value) -> None:
        self.builder.store(value, self._address(pointer, index), align=1)

    def _address(self, pointer: ir.Value, index: ir.Value) -> ir.Value:
        return self.builder.gep(self.builder.bitcast(pointer, self.type(pointer.type.pointee).as_pointer()), [index])

    def join(self, scalars: list[ir.Value]) -> ir.Value:
        vector = ir.Constant(self.type(scalars[0].type), ir.Undefined)
        for lane, scalar in enumerate(scalars):
            vector = self.builder.insert_element(vector, scalar, INT32(lane))
        return vector

    def gather(self, pointer: ir.Value, indices: ir.Value) -> ir.Value:
        b = self.builder
        lanes = (b.zext(b.extract_element(indices, INT32(lane)), ir.IntType(64)) for lane in range(self.width))
        return self.join([b.load(b.gep(pointer, [index])) for index in lanes])

    def pick(self, vector: ir.Value, lanes: Iterable[int]) -> ir.Value:
        """These lanes of the vector. A lane past its end gives 0."""
        mask = ir.Constant(self.type(INT32), list(lanes))
        return self.builder.shuffle_vector(vector, ir.Constant(vector.type, None), mask)

    def floats(self, counts: ir.Value) -> ir.Value:
        """Integers from 0 to 2^31 - 1 as float32."""
        return self.builder.sitofp(self.builder.zext(counts, self.type(INT32)), self.type(ir.FloatType()))

    def multiply_add(self, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        kind = ir.FunctionType(a.type, [a.type] * 3)
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.fmuladd.v{self.width}f32")
        return self.builder.call(function, [a, b, c])
