"""Exact collapsed Gibbs sampling of one LDA run of few topics, with the topics across a vector.

A lone run spends its time waiting on the chain from one token's draw to the next token's weights. Here that chain has
no branch and no single count: each pass over the topics adds the last token and takes out this one by masks, and
computes every weight (n_dk + alpha_k) (n_wk + beta) / (n_k + V beta) afresh.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import prefetch, uniform
from topiccheck.kernels.vectors import I32, WIDTH, Columns, Vectors, locate, pointers

AHEAD = 4  # tokens between fetching a word's row and using it


@intrinsic
def _weigh(typing: Any, arrays: Any, row: Any, n_vectors: Any, old: Any, previous: Any, beta: Any) -> Any:
    """Move a token of the document from topic `old` to `previous`. Write the running weights, and return their sum."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, args: Any) -> Any:
        v = Vectors(b, WIDTH)
        word_topic, in_document, elsewhere, alpha, running = pointers(context, b, arrays, args[0])
        row, (old, previous, beta) = b.gep(word_topic, [args[1]]), (v.spread(value) for value in args[3:])
        topics = cgutils.alloca_once_value(b, v.numbers())

        def weights(index: ir.Value) -> ir.Value:
            leaves, joins = (b.sext(b.icmp_signed("==", b.load(topics), k), v.type(I32)) for k in (old, previous))
            b.store(b.add(b.load(topics), v.constant(I32, WIDTH)), topics)
            count = b.sub(b.add(v.load(in_document, index), leaves), joins)  # a mask is -1 where it holds
            v.store(count, in_document, index)
            in_word = b.fadd(v.floats(b.add(v.load(row, index), leaves)), beta)
            above, below = (b.fadd(v.floats(count), v.load(table, index)) for table in (alpha, elsewhere))
            return b.fdiv(b.fmul(above, in_word), below)

        return Columns(b, running, args[2]).add_up(weights)

    return types.float32(arrays, types.uint64, types.uint64, types.int32, types.int32, types.float32), emit


@compiled
def sweep(
    n_topics: int,
    words: np.ndarray,
    starts: np.ndarray,
    z: np.ndarray,
    word_topic: np.ndarray,
    totals: np.ndarray,
    alpha: np.ndarray,
    smoothing: np.ndarray,
    stream: np.ndarray,
) -> None:
    """Resample the documents that `starts` delimits.

    word_topic is uint32 [word][topic], with the topics padded to a multiple of WIDTH. totals is int64 n_k. alpha is
    float32, 0 in the padding. smoothing is float32 [beta, V beta], and stream is uint64 [1].
    """
    size, state, beta, last = len(alpha), stream[0], smoothing[0], len(words) - 1
    in_document, elsewhere = np.empty(size, np.int32), np.empty(size, np.float32)
    running = np.zeros(size + 2 * WIDTH, np.float32)
    arrays, n_vectors = (word_topic, in_document, elsewhere, alpha, running), np.uint64(size // WIDTH)
    for d in range(len(starts) - 1):
        in_document[:] = 0
        for k in z[starts[d] : starts[d + 1]]:
            in_document[k] += 1
        for k in range(size):
            totals[k] -= in_document[k]
            elsewhere[k] = np.float32(np.int32(totals[k])) + smoothing[1]
        new = np.int32(-1)
        for i in range(np.uint64(starts[d]), np.uint64(starts[d + 1])):
            ahead = words[np.uint64(np.minimum(np.int64(i) + AHEAD, last))] * size
            for line in range(size // 16 + 2):
                prefetch(word_topic, ahead + 16 * line)
            row, old = np.uint64(words[i] * size), z[i]
            state, draw = uniform(state)
            total = _weigh(arrays, row, n_vectors, np.int32(old), new, beta)
            new = np.int32(min(locate(running, n_vectors, np.float32(draw) * total), np.uint64(n_topics - 1)))
            word_topic[row + old] -= 1
            word_topic[row + np.uint64(new)] += 1
            z[i] = new
        for k in range(size):
            totals[k] += in_document[k] + (k == new)  # no later pass adds the last token
    stream[0] = state


@compiled
def fill(words: np.ndarray, z: np.ndarray, word_topic: np.ndarray) -> None:
    """Count the tokens in word_topic[word, topic]."""
    for i in range(len(words)):
        word_topic[words[i], z[i]] += 1
