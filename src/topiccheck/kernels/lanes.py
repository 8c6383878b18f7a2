"""Exact collapsed Gibbs sampling of several LDA runs at once, one in each lane of a vector.

The runs share one pass through the tokens. No step works across lanes, and a lane has its own priors and
random stream, so a run's result depends neither on its lane nor on how many lanes there are.

Tables are [topic][lane], flat, with the topics padded to a multiple of BLOCK, and a slot is a place in them. A token's
weight for topic k is coef[k] * (n_wk + beta), where coef[k] = (n_dk + alpha_k) / (n_k + V beta). Counts are integers,
so they stay exact at any size.

A word's row of n_wk has counts of 1, 2 or 4 bytes, since the time for many topics goes into fetching rows. rows[word]
is the byte of `table` at which it begins, plus 0, 1 or 2 for those three sizes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import emit_prefetch
from topiccheck.kernels.vectors import F32, I16, I32, I64, LANES, Vectors, at_most, fields, pointers, repeat

BLOCK = 4  # topics whose weights are summed apart from the rest, so that the sums overlap in time
AHEAD = 3  # tokens between fetching a word's row and using it
MOST_TOPICS = 252
WORK = np.dtype(
    [
        ("pairs", np.int64, LANES * MOST_TOPICS),  # n_k in the high half and n_dk in the low
        ("alpha", np.float32, LANES * MOST_TOPICS),  # 0 in the padding
        ("smoothing", np.float32, 2 * LANES),  # [beta, V beta][lane]
        ("stream", np.uint32, 4 * LANES),  # [4][lane]
        ("drawn", np.uint32, 2 * LANES),
        ("coef", np.float32, LANES * MOST_TOPICS),
        ("running", np.float32, LANES * MOST_TOPICS),
    ]
)


class _DocumentLoop:
    """Writes the machine code that resamples one document."""

    def __init__(self, builder: ir.IRBuilder, width: int, n_topics: ir.Value, work: Any, arrays: Any) -> None:
        self.b, self.v, self.width, self.n_topics, self.work = builder, Vectors(builder, width), width, n_topics, work
        self.words, self.z, self.rows, self.table, self.kept = arrays
        self.n_blocks = builder.udiv(builder.add(n_topics, I64(BLOCK - 1)), I64(BLOCK))

    def emit(self, first: ir.Value, end: ir.Value, last: ir.Value, place: ir.Value) -> None:
        b, v, pairs = self.b, self.v, self.work.pairs
        kept, is_kept = b.gep(self.kept, [place]), b.icmp_signed(">=", place, I64(0))
        padded = b.mul(self.n_blocks, I64(BLOCK))
        with b.if_else(is_kept) as (by_topic, by_token):
            with by_topic, repeat(b, padded) as k:
                v.store(b.or_(v.load(pairs, k), b.zext(v.load(kept, k), v.type(I64))), pairs, k)
            with by_token, cgutils.for_range_slice(b, first, end, I64(1)) as (i, _):
                v.change(pairs, v.scalars(self.z, i), 1)
        with repeat(b, padded) as k:
            v.store(self.coef(v.halves(v.load(pairs, k)), v.load(self.work.alpha, k)), self.work.coef, k)
        self.resample(first, end, last)
        with b.if_then(is_kept), repeat(b, padded) as k:
            v.store(b.trunc(v.load(pairs, k), v.type(I16)), kept, k)
        with repeat(b, padded) as k:
            v.store(b.and_(v.load(pairs, k), v.constant(I64, -(2**32))), pairs, k)

    def resample(self, first: ir.Value, end: ir.Value, last: ir.Value) -> None:
        b, v = self.b, self.v
        self.move(first, -1)
        with cgutils.for_range_slice(b, first, end, I64(1)) as (i, _):
            near, far = (at_most(b, b.add(i, I64(step)), last) for step in (AHEAD, 2 * AHEAD))
            emit_prefetch(b, self.entry(far))
            total, upcoming, fraction = v.variable(F32), self.row(near), v.uniform(self.work.stream)
            self.with_row(i, lambda row: self.weigh(row, upcoming, total))
            slots = self.choose(b.fmul(fraction, b.load(total)))
            v.store(slots, self.work.drawn, I64(0))  # quicker to load from than z
            # Taking out the next token does not wait for this draw, so it goes first and runs in the draw's shadow.
            following = b.add(i, I64(1))
            with b.if_then(b.icmp_signed("<", following, end), likely=True):
                self.move(following, -1)
            self.move(i, 1)
            v.store(b.trunc(slots, v.type(I16)), self.z, i)

    def entry(self, i: ir.Value) -> ir.Value:
        """The address of token i's word in `rows`."""
        return self.b.gep(self.rows, [self.b.zext(self.b.load(self.b.gep(self.words, [i])), I64)])

    def row(self, i: ir.Value) -> tuple[ir.Value, ir.Value]:
        """Where token i's word has its counts: their address, and 0, 1 or 2 for their size."""
        b = self.b
        row = b.load(self.entry(i))
        return b.gep(self.table, [b.and_(row, I64(-4))]), b.and_(row, I64(3))

    def with_row(self, i: ir.Value, emit: Callable[[ir.Value], None]) -> None:
        """Write `emit` once for each size of count."""
        b, (address, size) = self.b, self.row(i)
        with b.if_else(b.icmp_unsigned("==", size, I64(1))) as (usual, other):
            with usual:
                emit(b.bitcast(address, I16.as_pointer()))
            with other, b.if_else(b.icmp_unsigned("==", size, I64(0)), likely=True) as (rare, frequent):
                with rare:
                    emit(address)
                with frequent:
                    emit(b.bitcast(address, I32.as_pointer()))

    def coef(self, counts: list[ir.Value], alpha: ir.Value) -> ir.Value:
        b, v = self.b, self.v
        in_document, in_corpus = map(v.floats, counts)
        return b.fdiv(b.fadd(in_document, alpha), b.fadd(in_corpus, v.load(self.work.smoothing, I64(1))))

    def move(self, i: ir.Value, change: int) -> None:
        """Add token i to the slots that were drawn for it, or take it out of those in z."""
        v, work = self.v, self.work

        def emit(row: ir.Value) -> None:
            slots = v.scalars(self.z, i) if change < 0 else v.scalars(work.drawn, I64(0))
            counts, alpha = v.add_to_pairs(work.pairs, slots, change, change)[1], v.gather(work.alpha, slots)
            v.change(row, slots, change)
            v.scatter(self.coef(counts, alpha), work.coef, slots)

        self.with_row(i, emit)

    def weigh(self, row: ir.Value, upcoming: tuple[ir.Value, ir.Value], total: ir.Value) -> None:
        """For each block, write to `running` the sum of the blocks before it, and then the sums inside it."""
        b, v, work = self.b, self.v, self.work
        beta, stride = v.load(work.smoothing, I64(0)), b.shl(I64(BLOCK * self.width), upcoming[1])
        with repeat(b, self.n_blocks) as block:
            emit_prefetch(b, b.gep(upcoming[0], [b.mul(block, stride)]))
            partial = b.load(total)
            for step in range(BLOCK):
                k = b.add(b.mul(block, I64(BLOCK)), I64(step))
                v.store(partial, work.running, k)
                words, coef = b.fadd(v.floats(v.load(row, k)), beta), v.load(work.coef, k)
                partial = v.multiply_add(words, coef, partial) if step else b.fmul(words, coef)
            b.store(b.fadd(b.load(total), partial), total)

    def choose(self, target: ir.Value) -> ir.Value:
        """Each lane's slot at which the summed weights pass its target: first the block, then the topic in it."""
        b, v = self.b, self.v
        begun, sums = v.variable(I32), [v.variable(F32) for _ in range(BLOCK)]
        with repeat(b, self.n_blocks) as block:
            values = [v.load(self.work.running, b.add(b.mul(block, I64(BLOCK)), I64(step))) for step in range(BLOCK)]
            reached = b.fcmp_ordered("<=", values[0], target)
            b.store(v.count(b.load(begun), reached), begun)
            for value, chosen in zip(values, sums, strict=True):
                b.store(b.select(reached, value, b.load(chosen)), chosen)
        topic = b.mul(b.sub(b.load(begun), v.constant(I32, 1)), v.constant(I32, BLOCK))
        rest = b.fsub(target, b.load(sums[0]))
        for partial in sums[1:]:
            topic = v.count(topic, b.fcmp_ordered("<=", b.load(partial), rest))
        highest = v.spread(b.trunc(b.sub(self.n_topics, I64(1)), I32))  # rounding may reach the padding
        return b.add(b.mul(at_most(b, topic, highest), v.constant(I32, self.width)), v.numbers())


@intrinsic
def _resample(typing: Any, lanes: Any, n_topics: Any, where: Any, work: Any, arrays: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, args: Any) -> Any:
        tables = fields(context, b, work, args[3]), pointers(context, b, arrays, args[4])
        _DocumentLoop(b, len(lanes), args[1], *tables).emit(*cgutils.unpack_tuple(b, args[2]))
        return context.get_dummy_value()

    return types.void(lanes, types.int64, types.UniTuple(types.int64, 4), work, arrays), emit


@compiled
def sweep(
    lanes: tuple[int, ...],
    n_topics: int,
    work: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
    arrays: tuple[np.ndarray, ...],
) -> None:
    """Resample the documents that `starts` delimits. The length of `lanes` fixes the width when compiling.

    work is one record of WORK. arrays is words, z, rows, table and kept. z holds uint16 slots [token][lane]. Between
    sweeps, a document has its uint16 n_dk at kept[places[document]:]. Where its place is -1, it is counted anew.
    """
    for d in range(len(starts) - 1):
        if starts[d] < starts[d + 1]:
            _resample(lanes, n_topics, (starts[d], starts[d + 1], len(arrays[0]) - 1, places[d]), work[0], arrays)


@compiled
def fill(starts: np.ndarray, places: np.ndarray, arrays: Any) -> None:
    """Count the tokens in the empty `table` and `kept`. The arguments are those of sweep, with z as [token, lane]."""
    words, z, rows, table, kept = arrays
    halves, wholes = table.view(np.uint16), table.view(np.uint32)
    for d in range(len(starts) - 1):
        for i in range(starts[d], starts[d + 1]):
            size = rows[words[i]] & 3
            first = np.uint64((rows[words[i]] - size) >> size)
            for slot in z[i]:
                if size == 0:
                    table[first + slot] += 1
                elif size == 1:
                    halves[first + slot] += 1
                else:
                    wholes[first + slot] += 1
                if places[d] >= 0:
                    kept[np.uint64(places[d]) + slot] += 1


@compiled
def word_counts(
    rows: np.ndarray, table: np.ndarray, room: int, n_topics: int, width: int, lane: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One lane of n_wk, which has fewer than `room` counts above 0, as the data, indices and indptr of a matrix."""
    data, indices, indptr = np.empty(room, np.int32), np.empty(room, np.int32), np.zeros(len(rows) + 1, np.int64)
    halves, wholes, filled = table.view(np.uint16), table.view(np.uint32), np.uint64(0)
    for word in range(len(rows)):
        size = rows[word] & 3
        first = ((rows[word] - size) >> size) + lane
        for k in range(n_topics):
            at = np.uint64(first + k * width)
            count = table[at] if size == 0 else halves[at] if size == 1 else wholes[at]
            data[filled], indices[filled] = count, k
            filled += np.uint64(count > 0)
        indptr[word + 1] = filled
    return data[:filled], indices[:filled], indptr
