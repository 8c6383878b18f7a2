"""The probability of documents under LDA's topics, a word at a time (Wallach et al. 2009, algorithm 3).

Two changes to that algorithm. Particles carry weights and are resampled, which makes the estimate of p(w_d) unbiased.
And each word redraws only a few of the earlier words' topics, which makes the cost linear in a document's length.
"""

import numpy as np

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import uniform

REDRAWS = 4  # earlier topics that a particle redraws before each word
WINDOW = 1024  # a particle remembers the topics of this many words; older ones stay in its counts as they are


@compiled
def _draw(weights: np.ndarray, word: np.ndarray, running: np.ndarray, chance: float) -> tuple[int, float]:
    """A topic in proportion to weights x word, and the sum of those products."""
    total = 0.0
    for topic in range(len(weights)):
        total += weights[topic] * word[topic]
        running[topic] = total
    low, high = 0, len(weights) - 1
    while low < high:
        middle = (low + high) // 2
        if running[middle] > chance * total:
            high = middle
        else:
            low = middle + 1
    return low, total


@compiled
def _survivors(weight: np.ndarray, chance: float) -> np.ndarray:
    """Systematic resampling: each particle is copied in proportion to its weight. The weights sum to 1."""
    chosen = np.empty(len(weight), np.int64)
    particle, reached = 0, weight[0]
    for place in range(len(weight)):
        while reached < (place + chance) / len(weight) and particle < len(weight) - 1:
            particle += 1
            reached += weight[particle]
        chosen[place] = particle
    return chosen


@compiled
def log_probabilities(
    words: np.ndarray, starts: np.ndarray, word_topic: np.ndarray, alpha: np.ndarray, particles: int, seeds: np.ndarray
) -> np.ndarray:
    """float64 [document]: log p(w_d). word_topic is float32 [word, topic], and seeds is uint64 [document]."""
    result = np.zeros(len(seeds))
    running = np.empty(len(alpha))
    counts = np.empty((particles, len(alpha)))  # with alpha added
    topics = np.zeros((particles, WINDOW), np.uint16)  # word n is at n % WINDOW
    weight = np.empty(particles)
    prior_total = alpha.sum()
    for document in range(len(seeds)):
        state, text = seeds[document], words[starts[document] : starts[document + 1]]
        for particle in range(particles):
            weight[particle] = 1 / particles
            for topic in range(len(alpha)):
                counts[particle, topic] = alpha[topic]
        for n in range(len(text)):
            total = 0.0
            for particle in range(particles):
                own = counts[particle]
                for _ in range(min(n, REDRAWS)):
                    state, chance = uniform(state)
                    earlier = n - 1 - int(chance * min(n, WINDOW))
                    own[topics[particle, earlier % WINDOW]] -= 1
                    state, chance = uniform(state)
                    topic, mass = _draw(own, word_topic[text[earlier]], running, chance)
                    topics[particle, earlier % WINDOW] = topic
                    own[topic] += 1
                state, chance = uniform(state)
                topic, mass = _draw(own, word_topic[text[n]], running, chance)
                topics[particle, n % WINDOW] = topic
                own[topic] += 1
                weight[particle] *= mass
                total += weight[particle]
            result[document] += np.log(total / (n + prior_total))
            squares = 0.0
            for particle in range(particles):
                weight[particle] /= total
                squares += weight[particle] ** 2
            if squares * particles > 2:  # fewer than half of the particles count
                state, chance = uniform(state)
                chosen = _survivors(weight, chance)
                counts, topics = counts[chosen], topics[chosen]
                weight[:] = 1 / particles
    return result
