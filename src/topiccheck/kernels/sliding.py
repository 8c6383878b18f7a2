"""Choosing the tokens of a sliding sample, and handing topics on from one sample to the next.

Every token has a position on a circle of 2**16 points. A sample is an arc of it, given as its start and its length.
"""

import numpy as np

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import uniform

CIRCLE = 2**16


@compiled
def scatter(starts: np.ndarray, density: int, seed: int) -> np.ndarray:
    """Return each token's position. A document of `density` tokens or more is scattered round the whole circle.

    A shorter one covers an arc in proportion to its length, so a sample mostly holds all of its tokens or none.
    """
    positions, state = np.empty(starts[-1], np.uint16), np.uint64(seed)
    for document in range(len(starts) - 1):
        state, first = uniform(state)
        arc = min(1.0, (starts[document + 1] - starts[document]) / density)
        for token in range(starts[document], starts[document + 1]):
            state, along = uniform(state)
            positions[token] = int((first + arc * along) * CIRCLE) % CIRCLE
    return positions


@compiled
def take_arc(positions: np.ndarray, start: int, length: int) -> np.ndarray:
    """Return the tokens in the arc, in rising order."""
    tokens, found = np.empty(len(positions) + 1, np.uint32), np.uint64(0)  # only the part that is written takes memory
    for token in range(len(positions)):
        tokens[found] = token
        found += np.uint64(((positions[token] - start) & (CIRCLE - 1)) < length)
    return tokens[:found].copy()


@compiled
def choose_donors(words: np.ndarray, n_words: int, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Return, for each token of the new sample, the place in the old sample of the token whose topic it takes.

    That is the token itself if it was there, or else the nearest earlier token of the same word. Where there is none,
    it is the nearest earlier token of any word, which mostly lies in the same document.
    """
    donors, latest, passed = np.empty(len(new), np.uint32), np.full(n_words, -1, np.int32), 0
    for place, token in enumerate(new):
        while passed < len(old) and old[passed] <= token:
            latest[words[old[passed]]] = passed
            passed += 1
        same_word = latest[words[token]]
        donors[place] = same_word if same_word >= 0 else max(passed - 1, 0)
    return donors
