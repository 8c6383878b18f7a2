"""Drawing tokens' topics from a model that has none."""

import numpy as np

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import random_bits, uniform


@compiled
def draw_topics(
    words: np.ndarray, starts: np.ndarray, theta: np.ndarray, phi: np.ndarray, seed: int, z: np.ndarray
) -> None:
    """Draw z[token] in proportion to theta[document, k] * phi[word, k], or to phi alone where that is all zero."""
    running = np.empty(phi.shape[1])
    for d in range(len(starts) - 1):
        state, previous = np.uint64(seed), -1
        for word in words[starts[d] : starts[d + 1]]:
            state = random_bits(state ^ np.uint64(word))[1]
        for i in range(starts[d], starts[d + 1]):
            if words[i] != previous:
                previous, mass = words[i], 0.0
                for k in range(len(running)):
                    mass += (theta[d, k] + 1e-100) * phi[previous, k]
                    running[k] = mass
            state, draw = uniform(state)
            z[i] = np.searchsorted(running[:-1], draw * running[-1], side="right")
