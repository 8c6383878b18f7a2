"""Two topics within one: LDA by collapsed variational updates (CVB0, Asuncion and others, 2009)."""

import numpy as np

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import uniform


@compiled
def update_parts(
    words: np.ndarray, starts: np.ndarray, n_words: int, first: np.ndarray, priors: tuple[float, float], sweeps: int
) -> float:
    """Improve first[token], its chance of being in the first part, and give the log-likelihood above one topic's.

    `priors` are the tokens that a document and a word get in advance, which the parts share by their sizes.
    """
    in_first, uses = np.zeros(n_words), np.zeros(n_words)
    for i in range(len(words)):
        in_first[words[i]] += first[i]
        uses[words[i]] += 1
    (alpha, beta), fit = priors, 0.0
    for sweep in range(sweeps):
        p = (first.sum() + 1) / (len(words) + 2)
        q = 1 - p
        for d in range(len(starts) - 1):
            own, others = first[starts[d] : starts[d + 1]].sum(), starts[d + 1] - starts[d] - 1
            for i in range(starts[d], starts[d + 1]):
                word = words[i]
                here, elsewhere = own - first[i], in_first[word] - first[i]
                one = (here + alpha * p) * (elsewhere + beta * p) * q
                two = (others - here + alpha * q) * (uses[word] - 1 - elsewhere + beta * q) * p
                first[i] = one / (one + two)
                in_first[word] = elsewhere + first[i]
                if sweep == sweeps - 1:
                    fit += np.log((one + two) / (p * q * (others + alpha) * (uses[word] - 1 + beta)))
    return fit


@compiled
def draw_own(
    words: np.ndarray,
    starts: np.ndarray,
    shares: tuple[np.ndarray, np.ndarray, np.ndarray],
    phi: np.ndarray,
    wanted: np.ndarray,
    seed: int,
) -> np.ndarray:
    """bool [token]: whether a topic that is drawn by theta[document, k] * phi[word, k] is one of wanted[k].

    `shares` is theta as the indptr, indices and data of sparse rows.
    """
    indptr, topics, theta = shares
    own, state = np.zeros(len(words), np.bool_), np.uint64(seed)
    for d in range(len(starts) - 1):
        places = [at for at in range(indptr[d], indptr[d + 1]) if wanted[topics[at]]]
        if not places:
            continue
        for i in range(starts[d], starts[d + 1]):
            row, inside, total = phi[words[i]], 0.0, 0.0
            for at in places:
                inside += theta[at] * row[topics[at]]
            state, draw = uniform(state)
            for at in range(indptr[d], indptr[d + 1]):
                total += theta[at] * row[topics[at]]
                if draw * total >= inside:
                    break
            own[i] = draw * total < inside
    return own
