"""Gibbs sampling of documents' topics while the topics' words are held fixed.

A token's weight for topic k is n_dk phi_wk + alpha_k phi_wk. The first term is summed over the topics that the
document uses, and the second is drawn from a table.
"""

import numpy as np

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import random_bits, uniform


@compiled
def fold_in(
    words: np.ndarray, starts: np.ndarray, phi: np.ndarray, prior: np.ndarray, seed: int, sweeps: int, samples: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Sample each document on a random stream made from the seed and its own words.

    phi is float32 [word, topic], and prior holds the running sums of alpha * phi along the topics. Returns each
    token's last topic, and the mean counts [document, topic] of the last `samples` sweeps as data, indices and indptr.
    """
    n_topics, room = phi.shape[1], 1
    for d in range(len(starts) - 1):
        room += min((starts[d + 1] - starts[d]) * samples, n_topics)
    z = np.empty(starts[-1] - starts[0], np.uint16)
    data, indices, indptr = np.empty(room, np.float32), np.empty(room, np.int32), np.zeros(len(starts), np.int64)
    counts, summed = np.zeros(n_topics, np.float32), np.zeros(n_topics)
    in_use, running = np.empty(n_topics, np.uint16), np.empty(n_topics, np.float32)
    listed, filled = np.zeros(n_topics, np.bool_), 0
    for d in range(len(starts) - 1):
        document, topics = words[starts[d] : starts[d + 1]], z[starts[d] - starts[0] : starts[d + 1] - starts[0]]
        state, used = np.uint64(seed), 0
        for word in document:
            state = random_bits(state ^ np.uint64(word))[1]
        for sweep in range(sweeps + 1):  # sweep 0 starts from the prior alone
            for i in range(len(document)):
                word, mass, weighed = np.uint64(document[i]), np.float32(0), used if sweep else 0
                if sweep:
                    counts[topics[i]] -= 1
                for j in range(weighed):
                    mass += counts[in_use[j]] * phi[word, in_use[j]]
                    running[j] = mass
                state, draw = uniform(state)
                target = draw * (np.float64(mass) + prior[word, n_topics - 1])
                if target < mass:
                    at = 0
                    for j in range(weighed):
                        at += running[j] <= target
                    new = in_use[at]
                else:
                    new = np.uint16(np.searchsorted(prior[word, : n_topics - 1], target - mass, side="right"))
                    if not listed[new]:
                        listed[new], in_use[used] = True, new
                        used += 1
                topics[i] = new
                counts[new] += 1
            kept = 0
            for k in in_use[:used]:
                in_use[kept], listed[k] = k, counts[k] > 0
                kept += listed[k]
            used = kept
            if sweep > sweeps - samples:
                for k in in_use[:used]:
                    indices[filled] = k
                    filled += summed[k] == 0
                    summed[k] += counts[k]
        indptr[d + 1] = filled
        for j in range(indptr[d], filled):
            k = indices[j]
            data[j] = summed[k] / samples
            summed[k], counts[k], listed[k] = 0, 0, False
    return z, data[:filled].copy(), indices[:filled].copy(), indptr
