"""Exact collapsed Gibbs sampling of one LDA run, word by word, in time that barely grows with K.

With q[k] = (n_wk + beta) / (n_k + V beta), a token's weight for topic k is n_dk q[k] + alpha_k q[k]. The first
term is summed over the topics that the document uses, eight at a time. The second has a running total, with a
subtotal for each GROUP topics so that a draw from it is short. No word-topic table is stored.

A document's list in `entries` is its length, then (count << TOPIC_BITS) | topic for each topic in use, then zeros.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import prefetch, uniform
from topiccheck.kernels.vectors import I32, I64, WIDTH, Columns, Vectors, at_least, locate, pointers

TOPIC_BITS = 12
MASK, ONE = (1 << TOPIC_BITS) - 1, 1 << TOPIC_BITS
GROUP = 32


@intrinsic
def _weigh(typing: Any, arrays: Any, first: Any, rows: Any, old: Any) -> Any:
    """Write the running sums of n_dk q[k], less one token of topic `old`. Return the sum and old's place."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, args: Any) -> Any:
        v = Vectors(b, WIDTH)
        entries, q, running = pointers(context, b, arrays, args[0])
        entries, old = b.gep(entries, [args[1]]), v.spread(b.trunc(args[3], I32))
        # Places count down, so that the highest match is the first: the zeros after the list look like topic 0.
        places, found = cgutils.alloca_once_value(b, b.not_(v.numbers())), v.variable(I32)

        def weights(index: ir.Value) -> ir.Value:
            row = v.load(entries, index)
            own = b.sext(b.icmp_unsigned("==", b.and_(row, v.constant(I32, MASK)), old), v.type(I32))
            b.store(at_least(b, b.load(found), b.and_(own, b.load(places))), found)
            b.store(b.sub(b.load(places), v.constant(I32, WIDTH)), places)
            counts, step = b.lshr(row, v.constant(I32, TOPIC_BITS)), b.neg(own)
            of_topics = v.gather(q, [b.and_(entry, I64(MASK)) for entry in v.scalars(entries, index)])
            return b.fmul(v.floats(b.sub(at_least(b, counts, step), step)), of_topics)

        mass = Columns(b, running, args[2]).add_up(weights)
        place = b.not_(v.fold(lambda one, other: at_least(b, one, other), b.load(found)))
        return context.make_tuple(b, signature.return_type, [mass, b.zext(place, I64)])

    result = types.Tuple((types.float32, types.uint64))
    return result(arrays, types.uint64, types.uint64, types.uint64), emit


@compiled
def sweep(
    word_starts: np.ndarray,
    heads: np.ndarray,
    z: np.ndarray,
    entries: np.ndarray,
    totals: np.ndarray,
    alpha: np.ndarray,
    beta: float,
    v_beta: float,
    stream: np.ndarray,
) -> None:
    """Resample the words that word_starts delimits.

    Tokens are sorted by word. z is uint16 [token], and entries[heads[token]] begins its document's list.
    totals is float64 n_k, and stream is uint64 [1].
    """
    n_topics, last, state = len(alpha), len(z) - 1, stream[0]
    one, in_word, q = np.uint64(1), np.zeros(n_topics), np.zeros(n_topics, np.float32)
    prior = np.zeros(n_topics)  # alpha_k q[k]
    subtotal = np.zeros((n_topics + GROUP - 1) // GROUP)
    running = np.zeros(n_topics + 3 * WIDTH, np.float32)

    def refresh(k: np.uint64) -> float:
        value = (in_word[k] + beta) / (totals[k] + v_beta)
        change = alpha[k] * value - prior[k]
        q[k], prior[k] = value, alpha[k] * value
        subtotal[k // np.uint64(GROUP)] += change
        return change

    def move(k: np.uint64, change: int) -> float:
        in_word[k] += change
        totals[k] += change
        return refresh(k)

    total = 0.0
    for k in range(n_topics):
        total += refresh(np.uint64(k))
    for w in range(len(word_starts) - 1):
        begin, end = np.uint64(word_starts[w]), np.uint64(word_starts[w + 1])
        if begin == end:
            continue
        frequent = end - begin > n_topics  # then it is cheaper to visit each topic than each token
        for i in range(begin, end):
            in_word[z[i]] += 1
        for i in range(n_topics if frequent else np.int64(end - begin)):
            total += refresh(np.uint64(i if frequent else z[begin + np.uint64(i)]))
        total += move(np.uint64(z[begin]), -1)
        for i in range(begin, end):
            ahead = np.int64(heads[np.uint64(np.minimum(np.int64(i) + 8, last))])
            for line in range(3):
                prefetch(entries, ahead + 16 * line)
            head = np.uint64(heads[i])
            first, used = head + one, np.uint64(entries[head])
            rows = (used + np.uint64(WIDTH - 1)) // np.uint64(WIDTH)
            mass, old_at = _weigh((entries, q, running), first, rows, np.uint64(z[i]))
            state, draw = uniform(state)
            target = np.float32(draw) * (mass + np.float32(total))
            if target < mass:
                at = min(locate(running, rows, target), used - one)
                new = np.uint64(entries[first + at] & MASK)
            else:
                state, draw = uniform(state)
                rest, group = draw * total, 0
                while group < len(subtotal) - 1 and rest >= subtotal[np.uint64(group)]:
                    rest -= subtotal[np.uint64(group)]
                    group += 1
                new, stop = np.uint64(group * GROUP), np.uint64(min(group * GROUP + GROUP, n_topics) - 1)
                while new < stop and rest >= prior[new]:
                    rest -= prior[new]
                    new += one
                at = np.uint64(0)
                while at < used and np.uint64(entries[first + at] & MASK) != new:
                    at += one
                if at == used:
                    entries[first + at] = new
                    used += one
            # Taking out the next token does not wait for this draw, so it goes first and runs in the draw's shadow.
            if i + one < end:
                total += move(np.uint64(z[i + one]), -1)
            total += move(new, 1)
            z[i] = new
            entries[first + at] += ONE
            left = entries[first + old_at] - ONE
            entries[first + old_at] = left
            if left < ONE:
                used -= one
                entries[first + old_at] = entries[first + used]
                entries[first + used] = 0
            entries[head] = used
        for i in range(n_topics if frequent else np.int64(end - begin)):
            topic = np.uint64(i if frequent else z[begin + np.uint64(i)])
            in_word[topic] = 0
            total += refresh(topic)
    stream[0] = state


@compiled
def fill(starts: np.ndarray, heads: np.ndarray, z: np.ndarray, entries: np.ndarray, n_topics: int) -> None:
    """Write each document's list at entries[heads[document]], from z in the corpus's order. entries is zero."""
    place = np.zeros(n_topics, np.uint32)
    for d in range(len(starts) - 1):
        head, used = np.uint64(heads[d]), np.uint32(0)
        for k in z[starts[d] : starts[d + 1]]:
            fresh = place[k] == 0
            used = np.uint32(used + fresh)
            place[k] += used * np.uint32(fresh)
            entries[head + place[k]] = (entries[head + place[k]] | k) + ONE
        entries[head] = used
        for entry in entries[head + np.uint64(1) : head + used + np.uint64(1)]:
            place[entry & MASK] = 0
