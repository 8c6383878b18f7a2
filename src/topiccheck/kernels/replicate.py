"""Mimno and Blei's replications: redraw every word, keep each period's size, and recompute MI and Q."""

import numpy as np

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import random_bits

_SMALL = np.arange(4096.0)
N_LOG_N = _SMALL * np.log(np.maximum(_SMALL, 1))
HALF, LOW = np.uint64(32), np.uint64(2**32 - 1)
BLOCK = 1024  # words are drawn a block ahead of counting them, so that neither loop waits for the other


@compiled
def _n_log_n(n: np.uint32) -> float:
    return N_LOG_N[n] if n < len(N_LOG_N) else n * np.log(n)


@compiled
def _alias_table(totals: np.ndarray) -> np.ndarray:
    """uint32 [slot, 3], by Vose's method: two words, and the threshold from which 32 random bits pick the second."""
    n_words, full = len(totals), totals.sum()
    mass = totals * n_words
    table = np.zeros((n_words, 3), np.uint32)
    stack = np.empty(n_words, np.int64)  # light slots from the front, heavy ones from the back
    light, heavy = 0, n_words
    for word in range(n_words):
        table[word, 0] = table[word, 1] = word
        if mass[word] < full:
            stack[light] = word
            light += 1
        else:
            heavy -= 1
            stack[heavy] = word
    while light:
        slot, donor = stack[light - 1], stack[heavy]
        table[slot, 1], table[slot, 2] = donor, int(mass[slot] / full * 2.0**32)
        mass[donor] -= full - mass[slot]
        if mass[donor] < full:
            stack[light - 1] = donor
            heavy += 1
        else:
            light -= 1
    return table


@compiled
def replicate(totals: np.ndarray, sizes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """float64 [2, replication]: MI (equation 2) and Q (equation 3), each from the replication's own margins.

    totals is int64 [word], N(w). sizes is int64 [period], N(t), all positive. seeds is uint64 [replication].
    Only one period's counts exist at a time, and only its occupied cells are visited.
    """
    n_words, n_tokens = len(totals), sizes.sum()
    table = _alias_table(totals)
    drawn = np.empty(BLOCK, np.uint32)
    cells = np.zeros(n_words, np.uint32)
    occupied = np.empty(n_words + 1, np.uint32)
    margins = np.zeros((n_words, 2))  # N(w), and the sum over periods of N(w,t)^2 / N(t)
    fixed = n_tokens * np.log(n_tokens)
    for size in sizes:
        fixed -= _n_log_n(np.uint32(size))

    statistics = np.empty((2, len(seeds)))
    for replication in range(len(seeds)):
        state, information = seeds[replication], fixed
        for size in sizes:
            n_occupied = np.uint64(0)
            for done in range(0, size, BLOCK):
                block = min(BLOCK, size - done)
                for i in range(block):
                    state, bits = random_bits(state)
                    slot = ((bits >> HALF) * np.uint64(n_words)) >> HALF
                    drawn[i] = table[slot, np.uint64((bits & LOW) >= table[slot, 2])]  # a branch here triples the time
                for i in range(block):
                    word = drawn[i]
                    count = cells[word]
                    cells[word] = count + 1
                    occupied[n_occupied] = word
                    n_occupied += np.uint64(count == 0)
            per_token = 1 / size
            for word in occupied[:n_occupied]:
                information += _n_log_n(cells[word])
                n = float(cells[word])
                cells[word] = 0
                margins[word, 0] += n
                margins[word, 1] += n * n * per_token
        squares = 0.0
        for column in range(n_words):
            information -= _n_log_n(np.uint32(margins[column, 0]))
            squares += margins[column, 1] / max(margins[column, 0], 1.0)
            margins[column, 0] = margins[column, 1] = 0.0
        statistics[0, replication] = max(information / n_tokens, 0.0)
        statistics[1, replication] = max(n_tokens * (squares - 1), 0.0)
    return statistics
