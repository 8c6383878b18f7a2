"""Exact collapsed Gibbs sampling of several LDA runs at once, one in each lane of a vector.

The runs share one pass through the tokens. No step works across lanes, and a lane has its own priors and
random stream, so a run's result depends neither on its lane nor on how many lanes there are.

Tables are [topic][lane], flat, with the topics padded to a multiple of BLOCK. A token's weight for topic k is
coef[k] * (n_wk + beta), where coef[k] = (n_dk + alpha_k) / (n_k + V beta). Counts are integers, so they stay
exact at any size. A word's row of n_wk is 16 bits wide, unless the word is too frequent for that.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import Vectors, emit_prefetch

BLOCK = 4  # topics whose weights are summed apart from the rest, so that the sums overlap in time
AHEAD = 2  # tokens between fetching a word's row and using it
I16, I32, I64, F32 = ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType()


class _DocumentLoop:
    """Writes the machine code that resamples one document."""

    def __init__(self, builder: ir.IRBuilder, width: int, n_topics: ir.Value, arrays: dict[str, ir.Value]) -> None:
        self.b, self.v, self.width, self.n_topics, self.arrays = (
            builder,
            Vectors(builder, width),
            width,
            n_topics,
            arrays,
        )
        self.n_blocks = builder.udiv(builder.add(n_topics, I64(BLOCK - 1)), I64(BLOCK))
        self.beta, self.v_beta = (self.v.load(arrays["smoothing"], I64(i)) for i in range(2))
        self.stream = [cgutils.alloca_once_value(builder, self.v.load(arrays["stream"], I64(i))) for i in range(4)]

    def emit(self, first: ir.Value, end: ir.Value, last: ir.Value) -> None:
        b = self.b
        self.move(first, self.stored_slots(first), -1)
        with cgutils.for_range_slice(b, first, end, I64(1)) as (i, _):
            later = b.add(i, I64(AHEAD))
            upcoming = self.row(b.select(b.icmp_signed("<", later, last), later, last))[1]
            total = cgutils.alloca_once_value(b, self.v.constant(F32, 0))
            self.with_row(i, lambda row: self.weigh(row, upcoming, total))
            # Taking out the next token does not wait for this draw, so it goes first and runs in the draw's shadow.
            following = b.add(i, I64(1))
            with b.if_then(b.icmp_signed("<", following, end), likely=True):
                self.move(following, self.stored_slots(following), -1)
            topics = self.choose(b.fmul(self.uniform(), b.load(total)))
            for lane, topic in enumerate(topics):
                b.store(b.trunc(topic, I16), self.at("z", self.slot(i, lane)))
            self.move(i, [self.slot(topic, lane) for lane, topic in enumerate(topics)], 1)
        for index, part in enumerate(self.stream):
            self.v.store(b.load(part), self.arrays["stream"], I64(index))

    def at(self, name: str, index: ir.Value) -> ir.Value:
        return self.b.gep(self.arrays[name], [index])

    def slot(self, index: ir.Value, lane: int) -> ir.Value:
        return self.b.add(self.b.mul(index, I64(self.width)), I64(lane))

    def stored_slots(self, i: ir.Value) -> list[ir.Value]:
        topics = [self.b.zext(self.b.load(self.at("z", self.slot(i, lane))), I64) for lane in range(self.width)]
        return [self.slot(topic, lane) for lane, topic in enumerate(topics)]

    def row(self, i: ir.Value) -> tuple[ir.Value, ir.Value]:
        """Where token i's word has its counts: the signed offset, and the address if the row is narrow."""
        offset = self.b.load(self.at("offsets", self.b.zext(self.b.load(self.at("words", i)), I64)))
        return offset, self.at("narrow", offset)

    def with_row(self, i: ir.Value, emit: Any) -> None:
        offset, narrow = self.row(i)
        with self.b.if_else(self.b.icmp_signed(">=", offset, I64(0)), likely=True) as (usual, frequent):
            with usual:
                emit(narrow)
            with frequent:
                emit(self.at("wide", self.b.not_(offset)))

    def move(self, i: ir.Value, slots: list[ir.Value], change: int) -> None:
        """Add token i to one topic in each lane, or take it out."""
        b, v = self.b, self.v

        def count_word(row: ir.Value) -> None:
            for slot in slots:
                cell = b.gep(row, [slot])
                b.store(b.add(b.load(cell), row.type.pointee(change)), cell)

        pairs = []
        for slot in slots:
            pairs.append(b.add(b.load(self.at("pairs", slot)), I64(change * (2**32 + 1))))
            b.store(pairs[-1], self.at("pairs", slot))
        halves = b.bitcast(v.join(pairs), ir.VectorType(I32, 2 * self.width))
        in_document, in_corpus = (v.floats(v.pick(halves, range(half, 2 * self.width, 2))) for half in range(2))
        alpha = v.join([b.load(self.at("alpha", slot)) for slot in slots])
        coef = b.fdiv(b.fadd(in_document, alpha), b.fadd(in_corpus, self.v_beta))
        for lane, slot in enumerate(slots):
            b.store(b.extract_element(coef, I32(lane)), self.at("coef", slot))
        self.with_row(i, count_word)

    def weigh(self, row: ir.Value, upcoming: ir.Value, total: ir.Value) -> None:
        """Fill `running` with the sums inside each block, and `before` with the sum of the blocks before it."""
        b, v = self.b, self.v
        with cgutils.for_range(b, self.n_blocks) as loop:
            start = b.mul(loop.index, I64(BLOCK))
            for line in range(0, BLOCK * self.width, 32):
                emit_prefetch(b, b.gep(upcoming, [self.slot(start, line)]))
            partial = None
            for step in range(BLOCK):
                k = b.add(start, I64(step))
                words, coef = b.fadd(v.floats(v.load(row, k)), self.beta), v.load(self.arrays["coef"], k)
                partial = b.fmul(words, coef) if partial is None else v.multiply_add(words, coef, partial)
                if step < BLOCK - 1:
                    v.store(partial, self.arrays["running"], k)
            v.store(b.load(total), self.arrays["before"], loop.index)
            b.store(b.fadd(b.load(total), partial), total)

    def uniform(self) -> ir.Value:
        """xoshiro128+ in each lane. Its top 24 bits make a number in [0, 1)."""
        b, same = self.b, lambda value: self.v.constant(I32, value)
        s0, s1, s2, s3 = (b.load(part) for part in self.stream)
        bits = b.lshr(b.add(s0, s3), same(8))
        s2, s3 = b.xor(s2, s0), b.xor(s3, s1)
        rotated = b.or_(b.shl(s3, same(11)), b.lshr(s3, same(21)))
        following = (b.xor(s0, s3), b.xor(s1, s2), b.xor(s2, b.shl(s1, same(9))), rotated)
        for part, value in zip(self.stream, following, strict=True):
            b.store(value, part)
        return b.fmul(self.v.floats(bits), self.v.constant(F32, 2.0**-24))

    def choose(self, target: ir.Value) -> list[ir.Value]:
        """Each lane's topic at which the summed weights pass its target: first the block, then by bisection."""
        b, v = self.b, self.v
        block = cgutils.alloca_once_value(b, v.constant(I32, 0))
        base = cgutils.alloca_once_value(b, v.constant(F32, 0))
        with cgutils.for_range_slice(b, I64(1), self.n_blocks, I64(1)) as (index, _):
            before = v.load(self.arrays["before"], index)
            passed = b.fcmp_ordered("<=", before, target)
            b.store(b.sub(b.load(block), b.sext(passed, v.type(I32))), block)
            b.store(b.select(passed, before, b.load(base)), base)
        rest = b.bitcast(b.fsub(target, b.load(base)), v.type(I32))  # floats from 0 up compare as integers
        running, highest = b.bitcast(self.arrays["running"], I32.as_pointer()), b.sub(self.n_topics, I64(1))
        topics = []
        for lane in range(self.width):
            topic = b.mul(b.zext(b.extract_element(b.load(block), I32(lane)), I64), I64(BLOCK))
            for half in (2**power for power in reversed(range(BLOCK.bit_length() - 1))):
                middle = b.load(b.gep(running, [self.slot(b.add(topic, I64(half - 1)), lane)]))
                passed = b.icmp_unsigned("<=", middle, b.extract_element(rest, I32(lane)))
                topic = b.add(topic, b.mul(b.zext(passed, I64), I64(half)))
            topics.append(b.select(b.icmp_unsigned("<", topic, highest), topic, highest))  # rounding may reach padding
        return topics


_ARRAYS = (
    "words",
    "z",
    "offsets",
    "narrow",
    "wide",
    "pairs",
    "alpha",
    "smoothing",
    "stream",
    "coef",
    "running",
    "before",
)


@intrinsic
def _resample(typing: Any, lanes: Any, n_topics: Any, first: Any, end: Any, last: Any, arrays: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        values = zip(_ARRAYS, arrays, cgutils.unpack_tuple(builder, args[5]), strict=True)
        data = {name: context.make_array(kind)(context, builder, value).data for name, kind, value in values}
        _DocumentLoop(builder, len(lanes), args[1], data).emit(*args[2:5])
        return context.get_dummy_value()

    return types.void(lanes, types.int64, types.int64, types.int64, types.int64, arrays), emit


@compiled
def sweep(
    lanes: tuple[int, ...],
    n_topics: int,
    words: np.ndarray,
    starts: np.ndarray,
    z: np.ndarray,
    offsets: np.ndarray,
    narrow: np.ndarray,
    wide: np.ndarray,
    totals: np.ndarray,
    alpha: np.ndarray,
    smoothing: np.ndarray,
    stream: np.ndarray,
) -> None:
    """Resample the documents that `starts` delimits. The length of `lanes` fixes the width when compiling.

    z is uint16 [token][lane]. A word's row begins at narrow[offsets[word]], or at wide[~offsets[word]] where that
    is negative. totals is int64 n_k. alpha is float32, 0 in the padding. smoothing is float32 [beta, V beta][lane],
    and stream is uint32 [4][lane].
    """
    width, size = len(lanes), len(alpha)
    pairs = totals << 32  # n_k in the high half and n_dk in the low, so that one addition moves both
    scratch = np.empty(3 * size + 16, np.float32)
    aligned = scratch[(-scratch.ctypes.data // 4) % 16 :]
    coef, running, before = aligned[:size], aligned[size : 2 * size], aligned[2 * size :]
    v_beta = np.empty(size, np.float32)
    for slot in range(size):
        v_beta[slot] = smoothing[width + slot % width]
    arrays = (words, z, offsets, narrow, wide, pairs, alpha, smoothing, stream, coef, running, before)
    for d in range(len(starts) - 1):
        if starts[d] == starts[d + 1]:
            continue
        for i in range(starts[d], starts[d + 1]):
            for lane in range(width):
                pairs[np.uint64(z[np.uint64(i * width + lane)] * width + lane)] += 1
        for slot in range(size):
            in_document, in_corpus = np.float32(np.int32(pairs[slot])), np.float32(np.int32(pairs[slot] >> 32))
            coef[slot] = (in_document + alpha[slot]) / (in_corpus + v_beta[slot])
        _resample(lanes, n_topics, starts[d], starts[d + 1], len(words) - 1, arrays)
        for slot in range(size):
            pairs[slot] &= -(2**32)
    for slot in range(size):
        totals[slot] = pairs[slot] >> 32


@compiled
def fill(
    words: np.ndarray, z: np.ndarray, offsets: np.ndarray, narrow: np.ndarray, wide: np.ndarray, totals: np.ndarray
) -> None:
    """Add the tokens z[token, lane] to the tables."""
    width = z.shape[1]
    for i in range(len(words)):
        offset = offsets[words[i]]
        for lane in range(width):
            slot = np.uint64(z[i, lane] * width + lane)
            totals[slot] += 1
            if offset >= 0:
                narrow[np.uint64(offset) + slot] += 1
            else:
                wide[np.uint64(~offset) + slot] += 1


@compiled
def word_counts(
    offsets: np.ndarray, narrow: np.ndarray, wide: np.ndarray, frequencies: np.ndarray, lane: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One lane of the tables [word, topic, lane], as the data, indices and indptr of a sparse matrix."""
    n_topics, room = narrow.shape[1], 1
    for frequency in frequencies:
        room += min(frequency, n_topics)
    data, indices, indptr = np.empty(room, np.int32), np.empty(room, np.int32), np.zeros(len(offsets) + 1, np.int64)
    filled, n_wide = np.uint64(0), 0
    for word in range(len(offsets)):
        for k in range(n_topics):
            count = wide[n_wide, k, lane] if offsets[word] < 0 else narrow[word, k, lane]
            data[filled], indices[filled] = count, k
            filled += np.uint64(count > 0)
        n_wide += offsets[word] < 0
        indptr[word + 1] = filled
    return data[:filled], indices[:filled], indptr
