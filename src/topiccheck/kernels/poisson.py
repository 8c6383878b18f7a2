"""Canny's updates for the Gamma-Poisson model, over the non-zero counts alone.

Counts are the three arrays of a CSR matrix [document, word]. doc_topic [document, topic] and word_topic [word, topic]
are float32 and C-contiguous, and columns of zeros pad their topics to a multiple of WIDTH.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import INT32, prefetch

WIDTH = 8
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
TABLE = types.float32[:, ::1]
AHEAD = 12  # words between asking for a row and using it
LINE = 16  # floats in a cache line


def _vectors(context: Any, builder: ir.IRBuilder, table: ir.Value, row: ir.Value) -> tuple[ir.Value, ir.Value]:
    """A pointer to table[row] as whole vectors, and their number. A view of the row would cost a reference count."""
    array = context.make_array(TABLE)(context, builder, table)
    width = builder.extract_value(array.shape, 1)
    start = builder.gep(array.data, [builder.mul(row, width)])
    return builder.bitcast(start, VECTOR.as_pointer()), builder.udiv(width, width.type(WIDTH))


@intrinsic
def _dot(typing: Any, a: Any, i: Any, b: Any, j: Any) -> Any:
    """a[i] @ b[j], summed in an order that is the same on every processor."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        (left, size), (right, _) = _vectors(context, builder, *args[:2]), _vectors(context, builder, *args[2:])
        slot = cgutils.alloca_once_value(builder, VECTOR(None))
        with cgutils.for_range(builder, size) as loop:
            x, y = (builder.load(builder.gep(row, [loop.index]), align=4) for row in (left, right))
            builder.store(builder.fadd(builder.load(slot), builder.fmul(x, y)), slot)
        total = builder.load(slot)
        for step in (4, 2, 1):
            partner = ir.VectorType(INT32, WIDTH)([lane ^ step for lane in range(WIDTH)])
            total = builder.fadd(total, builder.shuffle_vector(total, total, partner))
        return builder.extract_element(total, INT32(0))

    return types.float32(TABLE, types.int64, TABLE, types.int64), emit


@intrinsic
def _add_scaled(typing: Any, target: Any, i: Any, source: Any, j: Any, factor: Any) -> Any:
    """target[i] += factor * source[j]."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> Any:
        (into, size), (out_of, _) = _vectors(context, builder, *args[:2]), _vectors(context, builder, *args[2:4])
        scale = builder.insert_element(VECTOR(None), args[4], INT32(0))
        scale = builder.shuffle_vector(scale, scale, ir.VectorType(INT32, WIDTH)(None))
        with cgutils.for_range(builder, size) as loop:
            place = builder.gep(into, [loop.index])
            term = builder.fmul(scale, builder.load(builder.gep(out_of, [loop.index]), align=4))
            builder.store(builder.fadd(builder.load(place, align=4), term), place, align=4)
        return context.get_dummy_value()

    return types.void(TABLE, types.int64, TABLE, types.int64, types.float32), emit


@compiled
def update_documents(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    doc_topic: np.ndarray,
    word_topic: np.ndarray,
    alpha: np.ndarray,
    steps: int,
    gathered: np.ndarray,
) -> None:
    """Repeat x_dk <- x_dk sum_w (F_dw / Y_dw) B_kw + alpha_k for each document, `steps` times.

    Then add (F_dw / Y_dw) x_dk, with the new x, to gathered[w, k], unless gathered has no rows.
    """
    width = word_topic.shape[1]
    pull = np.empty((1, width), np.float32)
    for document in range(len(starts) - 1):
        for _ in range(steps):
            pull[:] = 0
            for entry in range(starts[document], starts[document + 1]):
                coming = np.int64(words[min(entry + AHEAD, len(words) - 1)]) * width
                for offset in range(0, width, LINE):
                    prefetch(word_topic, coming + offset)
                    prefetch(gathered, coming + offset)
                word = words[entry]
                _add_scaled(pull, 0, word_topic, word, counts[entry] / _dot(doc_topic, document, word_topic, word))
            for topic in range(width):
                doc_topic[document, topic] = doc_topic[document, topic] * pull[0, topic] + alpha[topic]
        if len(gathered):
            for entry in range(starts[document], starts[document + 1]):
                word = words[entry]
                ratio = counts[entry] / _dot(doc_topic, document, word_topic, word)
                _add_scaled(gathered, word, doc_topic, document, ratio)


@compiled
def update_words(word_topic: np.ndarray, gathered: np.ndarray, beta: np.ndarray) -> np.ndarray:
    """B_kw <- B_kw gathered_wk + beta_k, normalised over the words. Clears gathered, and returns the topics' totals."""
    n_words, width = word_topic.shape
    totals = np.zeros(width)
    for word in range(n_words):
        row, pull = word_topic[word], gathered[word]
        for topic in range(width):
            row[topic] = row[topic] * pull[topic] + beta[topic]
            totals[topic] += row[topic]
            pull[topic] = 0
    scale = np.zeros(width)
    for topic in range(width):
        if totals[topic] > 0:
            scale[topic] = 1 / totals[topic]
    for word in range(n_words):
        row = word_topic[word]
        for topic in range(width):
            row[topic] *= scale[topic]
    return totals


@compiled
def log_likelihood(
    starts: np.ndarray, words: np.ndarray, counts: np.ndarray, doc_topic: np.ndarray, word_topic: np.ndarray
) -> float:
    """sum_dw F_dw log Y_dw."""
    total = 0.0
    for document in range(len(starts) - 1):
        for entry in range(starts[document], starts[document + 1]):
            total += counts[entry] * np.log(np.float64(_dot(doc_topic, document, word_topic, words[entry])))
    return total


def padded(values: np.ndarray) -> np.ndarray:
    """A float32 copy whose last axis is filled with zeros to a multiple of WIDTH."""
    *rows, topics = values.shape
    table = np.zeros((*rows, topics + -topics % WIDTH), np.float32)
    table[..., :topics] = values
    return table
