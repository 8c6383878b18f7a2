"""Plain versions of Mimno and Blei's statistics on dense [word, period] counts, and ways into the drift checks."""

import numpy as np
from scipy import sparse, stats

from topiccheck.checks.drift.counts import WordCounts
from topiccheck.checks.drift.levels import check_drift
from topiccheck.ensemble.workers import open_workers
from topiccheck.options import Options


def plain_parts(counts):
    """[word]: its terms of equation 2."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    ratio = np.divide(counts, expected, out=np.ones(counts.shape), where=counts > 0)
    return (counts / counts.sum() * np.log(ratio)).sum(axis=1)


def plain_mi(counts):
    return plain_parts(counts).sum()


def plain_q(counts):
    """Equation 3, empty cells included."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return ((counts - expected)[expected > 0] ** 2 / expected[expected > 0]).sum()


def cross(rows, columns):
    """Dense counts of the pairs."""
    counts = np.zeros((rows.max() + 1, columns.max() + 1), int)
    np.add.at(counts, (rows, columns), 1)
    return counts


def as_table(counts):
    words, codes = np.flatnonzero(counts.sum(axis=1)), np.flatnonzero(counts.sum(axis=0))
    return WordCounts(sparse.csr_array(counts[np.ix_(words, codes)].astype(np.int32)), words, codes)


def follows(draws, values, probabilities):
    """The chi-square p-value of draws against an enumerated distribution. Every draw must be one of its values."""
    distinct, which = np.unique(np.round(values, 8), return_inverse=True)
    nearest = np.abs(draws[:, None] - distinct).argmin(axis=1)
    np.testing.assert_allclose(draws, distinct[nearest], atol=1e-7)
    expected = np.bincount(which, probabilities) * len(draws)
    return stats.chisquare(np.bincount(nearest, minlength=len(distinct)), expected).pvalue


def drift_of(corpus, variable=None, n_topics=None, progress=None, **options):
    """The findings for a generated corpus's true assignments."""
    options = Options(**{"jobs": 1} | options)
    model = corpus.tokens, corpus.assignments, n_topics or corpus.n_topics, corpus.vocabulary
    with open_workers(options) as workers:
        return check_drift(*model, [variable or corpus.time()], options, workers, progress)
