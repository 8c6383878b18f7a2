"""Exact collapsed Gibbs sampling of several LDA runs at once, word by word, in time that barely grows with K.

This is the method of sparse.py with a run in each lane of a vector, as in lanes.py. With q[k] = (n_wk + beta) /
(n_k + V beta), a token's weight for topic k is n_dk q[k] + alpha_k q[k]. The first term is summed over a list of the
topics that the document uses. The second has a running total, and a subtotal for each GROUP topics.

Tables are [lane][topic], flat, and a slot is a place in them. They begin with GROUP unused slots, so that no topic has
slot 0, and each lane is padded to a multiple of GROUP. A document's list in `entries` is a row that begins with its
number of rows, then rows of (n_dk << 16) | slot in each lane, then at least one row of holes. A hole is an entry
of 0. A new entry takes its lane's first hole, so no lane depends on how long the others' lists are.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import emit_prefetch, prefetch
from topiccheck.kernels.vectors import F32, F64, I16, I32, I64, WIDTH, Vectors, at_most, load_alone, pointers

GROUP = 32
ONE = 1 << 16  # one token in an entry. A document must be shorter than this.
AHEAD = 2  # tokens between fetching a document's list and using it
BOTH = 2**32 + 1  # one token in both halves of a pair: n_wk in the low one and n_k in the high


class _WordLoop:
    """Writes the machine code that resamples the tokens of one word."""

    def __init__(self, builder: ir.IRBuilder, width: int, n_topics: ir.Value, arrays: list[ir.Value]) -> None:
        self.b, self.v, self.width, self.n_topics = builder, Vectors(builder, width), width, n_topics
        self.heads, self.z, self.entries, self.pairs, self.alpha, smoothing, self.stream = arrays[:7]
        self.q, self.subtotals, self.total, self.running, self.scratch = arrays[7:]
        self.beta, self.v_beta = (self.v.load(smoothing, I64(part)) for part in range(2))
        self.n_groups = builder.udiv(builder.add(n_topics, I64(GROUP - 1)), I64(GROUP))

    def resample(self, first: ir.Value, end: ir.Value, last: ir.Value) -> None:
        b, v = self.b, self.v
        self.move(self.stored_slots(first), -BOTH)
        with cgutils.for_range_slice(b, first, end, I64(1)) as (i, _):
            head, upcoming, distant = (self.list_of(b.add(i, I64(step)), last) for step in (0, AHEAD, 4 * AHEAD))
            emit_prefetch(b, distant)
            rows, n_rows = b.gep(head, [I64(self.width)]), b.zext(b.load(head), I64)
            mass = self.weigh(rows, n_rows, b.zext(v.load(self.z, i), v.type(I32)), upcoming)
            prior = b.fptrunc(v.load(self.total, I64(0)), v.type(F32))
            target = b.fmul(v.uniform(self.stream), b.fadd(mass, prior))
            self.draw(i, head, n_rows, target, b.fmul(v.uniform(self.stream), prior))
            following = b.add(i, I64(1))
            with b.if_then(b.icmp_signed("<", following, end), likely=True):
                self.move(self.stored_slots(following), -BOTH)
            self.move(self.stored_slots(i), BOTH)

    def count(self, first: ir.Value, end: ir.Value, change: int) -> None:
        """Add the word's tokens to n_wk, or take them out."""
        with cgutils.for_range_slice(self.b, first, end, I64(1)) as (i, _):
            self.move(self.stored_slots(i), change)

    def list_of(self, i: ir.Value, last: ir.Value) -> ir.Value:
        b = self.b
        row = b.load(b.gep(self.heads, [at_most(b, i, last)]))
        return b.gep(self.entries, [b.mul(b.zext(row, I64), I64(self.width))])

    def stored_slots(self, i: ir.Value) -> list[ir.Value]:
        b, row = self.b, self.b.gep(self.z, [self.b.mul(i, I64(self.width))])
        return [b.zext(b.load(b.gep(row, [I64(lane)])), I64) for lane in range(self.width)]

    def move(self, slots: list[ir.Value], change: int) -> None:
        """Add `change` to the pair of one slot in each lane, and bring q and the totals up to date."""
        b, v = self.b, self.v

        def ratio(in_word: ir.Value, in_corpus: ir.Value) -> ir.Value:
            return b.fdiv(b.fadd(v.floats(in_word), self.beta), b.fadd(v.floats(in_corpus), self.v_beta))

        counts, step = v.add_to_pairs(self.pairs, slots, change), int(np.sign(change))
        steps = (step, step if abs(change) == BOTH else 0)
        q, before = ratio(*counts), ratio(*(b.sub(n, v.constant(I32, s)) for n, s in zip(counts, steps, strict=True)))
        v.scatter(q, self.q, slots)
        alpha = v.gather(self.alpha, slots)
        gain = b.fsub(*(b.fpext(b.fmul(alpha, value), v.type(F64)) for value in (q, before)))
        v.store(b.fadd(v.load(self.total, I64(0)), gain), self.total, I64(0))
        for slot, value in zip(slots, v.split(gain), strict=True):
            cell = b.gep(self.subtotals, [b.udiv(slot, I64(GROUP))])
            b.store(b.fadd(b.load(cell), value), cell)

    def weigh(self, rows: ir.Value, n_rows: ir.Value, old: ir.Value, upcoming: ir.Value) -> ir.Value:
        """Take the token out of the list, and write the running sums of n_dk q[k]. Returns the whole sum."""
        b, v, mass = self.b, self.v, self.v.variable(F32)
        halves = b.bitcast(rows, I16.as_pointer())
        with cgutils.for_range(b, n_rows) as loop:
            start = b.mul(loop.index, I64(self.width))
            emit_prefetch(b, b.gep(upcoming, [b.add(start, I64(16))]))
            slots = [load_alone(b, b.gep(halves, [b.shl(b.add(start, I64(n)), I64(1))])) for n in range(self.width)]
            q, row = v.gather(self.q, [b.zext(slot, I64) for slot in slots]), v.load(rows, loop.index)
            row = b.sub(row, self.one_where(row, old))
            counts = b.lshr(row, v.constant(I32, 16))
            holes = b.icmp_unsigned("==", counts, v.constant(I32, 0))
            v.store(b.select(holes, v.constant(I32, 0), row), rows, loop.index)
            b.store(v.multiply_add(v.floats(counts), q, b.load(mass)), mass)
            v.store(b.load(mass), self.running, loop.index)
        return b.load(mass)

    def one_where(self, row: ir.Value, slots: ir.Value) -> ir.Value:
        b, v = self.b, self.v
        found = b.icmp_unsigned("==", b.and_(row, v.constant(I32, ONE - 1)), slots)
        return b.select(found, v.constant(I32, ONE), v.constant(I32, 0))

    def draw(self, i: ir.Value, head: ir.Value, n_rows: ir.Value, target: ir.Value, prior_target: ir.Value) -> None:
        """Choose token i's slots and add it to the list. A target past the list's sum draws from the prior."""
        b, v, place = self.b, self.v, self.v.variable(I32)
        rows = b.gep(head, [I64(self.width)])
        with cgutils.for_range(b, n_rows) as loop:
            passed = b.fcmp_ordered("<=", v.load(self.running, loop.index), target)
            b.store(b.sub(b.load(place), b.sext(passed, v.type(I32))), place)

        def cells() -> list[ir.Value]:
            starts = (b.mul(row, I64(self.width)) for row in v.indices(b.load(place)))
            return [b.add(start, I64(lane)) for lane, start in enumerate(starts)]

        # The row after the last holds only holes, so a target past the sum finds slot 0.
        new = cgutils.alloca_once_value(b, b.and_(v.gather(rows, cells()), v.constant(I32, ONE - 1)))
        past = b.icmp_unsigned("==", b.load(new), v.constant(I32, 0))
        with b.if_then(b.icmp_unsigned("!=", v.bits(past), I64(0))):
            self.each_lane(past, lambda lane: self.draw_from_prior(lane, prior_target, new))
            b.store(self.find_rows(rows, n_rows, b.load(new)), place)
            beyond = v.bits(b.icmp_unsigned("==", b.load(place), v.join([b.trunc(n_rows, I32)] * self.width)))
            b.store(b.trunc(b.add(n_rows, b.zext(b.icmp_unsigned("!=", beyond, I64(0)), I64)), I32), head)
        v.store(b.trunc(b.load(new), v.type(I16)), self.z, i)
        for cell, slot in zip(cells(), v.split(b.load(new)), strict=True):
            b.store(b.add(b.or_(b.load(b.gep(rows, [cell])), slot), I32(ONE)), b.gep(rows, [cell]))

    def each_lane(self, flags: ir.Value, emit: Callable[[ir.Value], None]) -> None:
        b, left = self.b, cgutils.alloca_once_value(self.b, self.v.bits(flags))
        with cgutils.for_range(b, b.ctpop(b.load(left))):
            emit(b.cttz(b.load(left), ir.IntType(1)(1)))
            b.store(b.and_(b.load(left), b.sub(b.load(left), I64(1))), left)

    def draw_from_prior(self, lane: ir.Value, target: ir.Value, slots: ir.Value) -> None:
        """Set this lane of `slots` to where the sum of alpha_k q[k] passes its target. The group is found first."""
        b, v, across = self.b, self.v, Vectors(self.b, WIDTH)

        def search(load: Callable[[ir.Value], ir.Value], size: ir.Value, rest: ir.Value) -> tuple[ir.Value, ir.Value]:
            """How many of `size` values it takes to pass `rest`, less one, and what those leave of it."""
            total, running = across.variable(F32), b.gep(self.scratch, [I64(WIDTH)])  # with a 0 before it
            n_vectors = b.udiv(b.add(size, I64(WIDTH - 1)), I64(WIDTH))
            with cgutils.for_range(b, n_vectors) as loop:
                across.accumulate(load(loop.index), total, running, loop.index)
            found = at_most(b, across.count_below(running, n_vectors, rest), b.sub(size, I64(1)))
            return found, b.fsub(rest, b.load(b.gep(running, [b.sub(found, I64(1))])))

        first = b.add(b.mul(lane, self.n_groups), I64(1))
        subtotals = b.gep(self.subtotals, [first])
        group, rest = search(
            lambda index: b.fptrunc(across.load(subtotals, index), across.type(F32)),
            self.n_groups,
            b.extract_element(target, lane),
        )
        start = b.mul(b.add(first, group), I64(GROUP))
        alpha, q = b.gep(self.alpha, [start]), b.gep(self.q, [start])
        place = search(lambda index: b.fmul(across.load(alpha, index), across.load(q, index)), I64(GROUP), rest)[0]
        highest = b.sub(b.sub(self.n_topics, I64(1)), b.mul(group, I64(GROUP)))  # rounding may reach the padding
        slot = b.trunc(b.add(start, at_most(b, place, highest)), I32)
        here = b.icmp_unsigned(
            "==", v.join([I32(n) for n in range(self.width)]), v.join([b.trunc(lane, I32)] * self.width)
        )
        b.store(b.select(here, v.join([slot] * self.width), b.load(slots)), slots)

    def find_rows(self, rows: ir.Value, n_rows: ir.Value, new: ir.Value) -> ir.Value:
        """Each lane's row for a token: the one with its slot, else the first hole, else the row after the last."""
        b, v, zero = self.b, self.v, self.v.constant(I32, 0)
        place = cgutils.alloca_once_value(b, v.join([b.trunc(b.add(n_rows, I64(ONE)), I32)] * self.width))
        index = v.variable(I32)
        with cgutils.for_range(b, n_rows) as loop:
            row = v.load(rows, loop.index)
            other = b.icmp_unsigned("!=", b.and_(row, v.constant(I32, ONE - 1)), new)
            rank = b.select(b.icmp_unsigned("==", row, zero), v.constant(I32, ONE), v.constant(I32, -1))
            rank = b.or_(b.and_(rank, b.sext(other, v.type(I32))), b.load(index))
            b.store(at_most(b, rank, b.load(place)), place)
            b.store(b.add(b.load(index), v.constant(I32, 1)), index)
        return b.and_(b.load(place), v.constant(I32, ONE - 1))


@intrinsic
def _word(typing: Any, lanes: Any, n_topics: Any, first: Any, end: Any, last: Any, rare: Any, arrays: Any) -> Any:
    """Resample one word. If it is rare, also count its tokens in n_wk before, and take them out after."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, args: Any) -> Any:
        loop = _WordLoop(b, len(lanes), args[1], pointers(context, b, arrays, args[6]))
        counted = b.select(args[5], args[3], args[2])
        loop.count(args[2], counted, 1)
        loop.resample(*args[2:5])
        loop.count(args[2], counted, -1)
        return context.get_dummy_value()

    return types.void(lanes, types.int64, types.int64, types.int64, types.int64, types.boolean, arrays), emit


@compiled
def _refresh(
    pairs: np.ndarray, alpha: np.ndarray, smoothing: np.ndarray, q: np.ndarray, subtotals: np.ndarray, total: np.ndarray
) -> None:
    """Compute q and the totals afresh from the counts."""
    width = len(total)
    n_groups = (len(pairs) // GROUP - 1) // width
    for lane in range(width):
        beta, v_beta, first = smoothing[lane], smoothing[width + lane], 1 + lane * n_groups
        for slot in range(np.uint64(first * GROUP), np.uint64((first + n_groups) * GROUP)):
            q[slot] = (np.float32(np.int32(pairs[slot])) + beta) / (np.float32(np.int32(pairs[slot] >> 32)) + v_beta)
        total[lane] = 0
        for group in range(first, first + n_groups):
            subtotal = 0.0
            for slot in range(np.uint64(group * GROUP), np.uint64((group + 1) * GROUP)):
                subtotal += alpha[slot] * q[slot]
            subtotals[group] = subtotal
            total[lane] += subtotal


@compiled
def sweep(
    lanes: tuple[int, ...],
    n_topics: int,
    word_starts: np.ndarray,
    heads: np.ndarray,
    z: np.ndarray,
    entries: np.ndarray,
    totals: np.ndarray,
    alpha: np.ndarray,
    smoothing: np.ndarray,
    stream: np.ndarray,
) -> None:
    """Resample the words that word_starts delimits. The length of `lanes` fixes the width when compiling.

    Tokens are sorted by word. z holds uint16 slots [token][lane], and heads[token] is the row of `entries` at which
    its document's list begins. totals is int64 n_k. alpha is float32, 0 in the padding. smoothing is float32
    [beta, V beta][lane], and stream is uint32 [4][lane].
    """
    width, pairs = len(lanes), totals << 32
    q, subtotals, total = np.zeros(len(pairs), np.float32), np.zeros(len(pairs) // GROUP + 8), np.zeros(width)
    running, scratch = np.empty((n_topics + 1) * width, np.float32), np.zeros(n_topics // GROUP + 2 * GROUP, np.float32)
    arrays = (heads, z, entries, pairs, alpha, smoothing, stream, q, subtotals, total, running, scratch)
    _refresh(pairs, alpha, smoothing, q, subtotals, total)
    for w in range(len(word_starts) - 1):
        first, end = word_starts[w], word_starts[w + 1]
        rare = end - first <= n_topics // 2 + GROUP  # then it is cheaper to visit each token than each topic
        if not rare:
            for slot in z[first * width : end * width]:
                pairs[slot] += 1
            _refresh(pairs, alpha, smoothing, q, subtotals, total)
        if end > first:
            _word(lanes, n_topics, first, end, len(heads) - 1, rare, arrays)
        if not rare:
            for slot in range(len(pairs)):
                pairs[slot] &= -(2**32)
            _refresh(pairs, alpha, smoothing, q, subtotals, total)
    for slot in range(len(pairs)):
        totals[slot] = pairs[slot] >> 32


@compiled
def fill(
    words: np.ndarray,
    starts: np.ndarray,
    word_starts: np.ndarray,
    heads: np.ndarray,
    z: np.ndarray,
    entries: np.ndarray,
    n_slots: int,
) -> None:
    """Write each document's list at entries[heads[document]] afresh. z is [token sorted by word, lane]."""
    width, cursor = z.shape[1], word_starts.copy()
    place, used = np.zeros(n_slots, np.uint32), np.zeros(width, np.uint32)
    for d in range(len(starts) - 1):
        rows = entries[heads[d] :]
        rows[: rows[0, 0] + 1] = 0
        used[:] = 0
        for i in range(starts[d], starts[d + 1]):
            prefetch(z, cursor[np.uint64(words[min(i + 8, len(words) - 1)])] * width)
            token = np.uint64(cursor[np.uint64(words[i])])
            cursor[np.uint64(words[i])] += 1
            for lane in range(width):
                slot = z[token, lane]
                fresh = np.uint32(place[slot] == 0)
                used[lane] += fresh
                place[slot] += used[lane] * fresh
                rows[place[slot], lane] = (rows[place[slot], lane] | slot) + ONE
        rows[0, 0] = used.max()
        for row in range(1, rows[0, 0] + 1):
            for lane in range(width):
                place[rows[row, lane] & (ONE - 1)] = 0
