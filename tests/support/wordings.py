"""Two groups' words on one topic, where the true ratios are known."""

import numpy as np
from scipy import sparse

from topiccheck.checks.trends.units import UnitCounts


def planted_wordings(n_units, spread, habits, random, planted=0, bursts=1, paired=False, n_words=100):
    """The units, and [word]: the true ratio of the first group's rate to the second's, which `planted` words differ in.

    Units' lengths are log-normal with SD `spread`, and sum to 40,000 tokens. Each unit has its own liking for each
    word: a log-normal factor with SD `habits`. It says a word `bursts` times on end, on average. If paired, each unit
    speaks in both groups.
    """
    group, ratio = np.arange(n_units) % 2, np.ones(n_words)
    ratio[random.choice(n_words, planted, replace=False)] = np.resize([4, 1 / 4], planted)
    lengths = random.lognormal(0, spread, n_units)
    lengths = np.ceil(40_000 * lengths / lengths.sum())
    whole, zipf = np.arange(n_units) // (2 if paired else 1), 1 / np.arange(5, n_words + 5)
    liking = random.lognormal(-(habits**2) / 2, habits, (n_units, n_words))[whole]
    rates = 0.4 * zipf / zipf.sum() * ratio ** (0.5 - group[:, None]) * liking
    counts = random.poisson(lengths[:, None] * rates / bursts)
    counts += random.poisson(counts * (bursts - 1))
    sizes = np.maximum(lengths, counts.sum(axis=1))
    return UnitCounts(sparse.csr_array(counts.astype(np.float32)), sizes, group, 2, whole), ratio
