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
from topiccheck.kernels.primitives import emit_prefetch
from topiccheck.kernels.vectors import F32, I16, I32, I64, Vectors, at_most, pointers

BLOCK = 4  # topics whose weights are summed apart from the rest, so that the sums overlap in time
AHEAD = 2  # tokens between fetching a word's row and using it


class _DocumentLoop:
    """Writes the machine code that resamples one document."""

    def __init__(self, builder: ir.IRBuilder, width: int, n_topics: ir.Value, arrays: list[ir.Value]) -> None:
        self.b, self.v, self.width, self.n_topics = builder, Vectors(builder, width), width, n_topics
        self.words, self.z, self.offsets, self.narrow, self.wide, self.pairs, self.alpha = arrays[:7]
        smoothing, self.stream, self.coef, self.running, self.before = arrays[7:]
        self.beta, self.v_beta = (self.v.load(smoothing, I64(part)) for part in range(2))
        self.n_blocks = builder.udiv(builder.add(n_topics, I64(BLOCK - 1)), I64(BLOCK))

    def emit(self, first: ir.Value, end: ir.Value, last: ir.Value) -> None:
        b = self.b
        self.move(first, self.stored_slots(first), -1)
        with cgutils.for_range_slice(b, first, end, I64(1)) as (i, _):
            upcoming = self.row(at_most(b, b.add(i, I64(AHEAD)), last))[1]
            total = self.v.variable(F32)
            self.with_row(i, lambda row: self.weigh(row, upcoming, total))
            # Taking out the next token does not wait for this draw, so it goes first and runs in the draw's shadow.
            following = b.add(i, I64(1))
            with b.if_then(b.icmp_signed("<", following, end), likely=True):
                self.move(following, self.stored_slots(following), -1)
            topics = self.choose(b.fmul(self.v.uniform(self.stream), b.load(total)))
            for lane, topic in enumerate(topics):
                b.store(b.trunc(topic, I16), self.b.gep(self.z, [self.slot(i, lane)]))
            self.move(i, [self.slot(topic, lane) for lane, topic in enumerate(topics)], 1)

    def slot(self, index: ir.Value, lane: int) -> ir.Value:
        return self.b.add(self.b.mul(index, I64(self.width)), I64(lane))

    def stored_slots(self, i: ir.Value) -> list[ir.Value]:
        topics = [self.b.zext(self.b.load(self.b.gep(self.z, [self.slot(i, lane)])), I64) for lane in range(self.width)]
        return [self.slot(topic, lane) for lane, topic in enumerate(topics)]

    def row(self, i: ir.Value) -> tuple[ir.Value, ir.Value]:
        """Where token i's word has its counts: the signed offset, and the address if the row is narrow."""
        offset = self.b.load(self.b.gep(self.offsets, [self.b.zext(self.b.load(self.b.gep(self.words, [i])), I64)]))
        return offset, self.b.gep(self.narrow, [offset])

    def with_row(self, i: ir.Value, emit: Any) -> None:
        offset, narrow = self.row(i)
        with self.b.if_else(self.b.icmp_signed(">=", offset, I64(0)), likely=True) as (usual, frequent):
            with usual:
                emit(narrow)
            with frequent:
                emit(self.b.gep(self.wide, [self.b.not_(offset)]))

    def move(self, i: ir.Value, slots: list[ir.Value], change: int) -> None:
        """Add token i to one topic in each lane, or take it out."""
        b, v = self.b, self.v

        def count_word(row: ir.Value) -> None:
            for slot in slots:
                cell = b.gep(row, [slot])
                b.store(b.add(b.load(cell), row.type.pointee(change)), cell)

        in_document, in_corpus = map(v.floats, v.add_to_pairs(self.pairs, slots, change * (2**32 + 1)))
        coef = b.fdiv(b.fadd(in_document, v.gather(self.alpha, slots)), b.fadd(in_corpus, self.v_beta))
        v.scatter(coef, self.coef, slots)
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
                words, coef = b.fadd(v.floats(v.load(row, k)), self.beta), v.load(self.coef, k)
                partial = b.fmul(words, coef) if partial is None else v.multiply_add(words, coef, partial)
                if step < BLOCK - 1:
                    v.store(partial, self.running, k)
            v.store(b.load(total), self.before, loop.index)
            b.store(b.fadd(b.load(total), partial), total)

    def choose(self, target: ir.Value) -> list[ir.Value]:
        """Each lane's topic at which the summed weights pass its target: first the block, then by bisection."""
        b, v = self.b, self.v
        block, base = v.variable(I32), v.variable(F32)
        with cgutils.for_range_slice(b, I64(1), self.n_blocks, I64(1)) as (index, _):
            before = v.load(self.before, index)
            passed = b.fcmp_ordered("<=", before, target)
            b.store(b.sub(b.load(block), b.sext(passed, v.type(I32))), block)
            b.store(b.select(passed, before, b.load(base)), base)
        rest = b.bitcast(b.fsub(target, b.load(base)), v.type(I32))  # floats from 0 up compare as integers
        running, highest = b.bitcast(self.running, I32.as_pointer()), b.sub(self.n_topics, I64(1))
        topics = []
        for lane in range(self.width):
            topic = b.mul(b.zext(b.extract_element(b.load(block), I32(lane)), I64), I64(BLOCK))
            for half in (2**power for power in reversed(range(BLOCK.bit_length() - 1))):
                middle = b.load(b.gep(running, [self.slot(b.add(topic, I64(half - 1)), lane)]))
                passed = b.icmp_unsigned("<=", middle, b.extract_element(rest, I32(lane)))
                topic = b.add(topic, b.mul(b.zext(passed, I64), I64(half)))
            topics.append(at_most(b, topic, highest))  # rounding may reach the padding
        return topics


@intrinsic
def _resample(typing: Any, lanes: Any, n_topics: Any, first: Any, end: Any, last: Any, arrays: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        _DocumentLoop(builder, len(lanes), args[1], pointers(context, builder, arrays, args[5])).emit(*args[2:5])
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
