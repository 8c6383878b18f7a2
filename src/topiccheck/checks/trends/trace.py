"""The shares of each period, from which the curves and their tests start."""

from dataclasses import replace

import numpy as np

from topiccheck.checks.trends.units import sum_by_period
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions

TIE = 1e-12  # nats: closer values differ by rounding alone


def run_shares(ensemble: Ensemble, weights: np.ndarray, time: Variable) -> np.ndarray:
    """float32 [run, topic, period]: each run's own shares, which are NaN where it lacks the topic."""
    each = (ensemble.gather(at, period_shares(run.doc_topic, weights, time)) for at, run in enumerate(ensemble.runs))
    return np.array([shares.astype(np.float32) for shares in each])


def between_runs(runs: np.ndarray) -> np.ndarray:
    """The variance of runs[run, ...] between the runs that are not NaN, and 0 where fewer than two are."""
    count = np.count_nonzero(~np.isnan(runs), axis=0)
    mean = np.nansum(runs, axis=0, dtype=float) / np.maximum(count, 1)
    return sum(np.nan_to_num(run - mean) ** 2 for run in runs) / np.maximum(count - 1, 1)


def support(runs: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Return a factor from 0 to 1 that shrinks a topic's test statistic when few runs show its change.

    It is the mutual information of the runs' median shares over that of their mean shares. One run that merges a flat
    topic with a moving one is enough to make the mean move, but not the median. runs is [run, topic, period].
    """
    median, mean = (
        mutual_information(np.nan_to_num(average(runs, axis=0).T), tokens) for average in (np.nanmedian, np.nanmean)
    )
    return np.minimum(median / np.maximum(mean, TIE), 1)


def mutual_information(shares: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """[topic]: MI in nats of the period with "this topic or another", from shares[period, topic] and tokens[period]."""
    counts, total = shares * tokens[:, None], tokens.sum()
    within = tokens @ _entropy(np.minimum(shares.astype(float), 1)) / total
    return np.maximum(_entropy(np.minimum(counts.sum(axis=0) / total, 1)) - within, 0)


def _entropy(share: np.ndarray) -> np.ndarray:
    """Return the binary entropy in nats. scipy.special.entr would take several times as long."""
    rest = 1 - share
    return -share * np.log(np.maximum(share, 1e-300)) - rest * np.log(np.maximum(rest, 1e-300))


def narrowed(time: Variable, inside: np.ndarray) -> Variable:
    """Return the variable with only the dated documents that are `inside`, and only the periods that hold any."""
    assert time.positions is not None
    assert time.ends is not None
    inside = inside & (time.codes >= 0)
    present = np.unique(time.codes[inside])
    codes, labels = np.where(inside, np.searchsorted(present, time.codes), -1), [time.labels[at] for at in present]
    return replace(time, labels=labels, codes=codes, positions=time.positions[present], ends=time.ends[present])


def period_shares(doc_topic: Distributions, weights: np.ndarray, variable: Variable) -> np.ndarray:
    """[topic, period]: the weighted mean of the documents' shares."""
    tokens = period_totals(weights, variable)
    sums = sum_by_period(doc_topic.observed, variable.codes, len(tokens), weights).T
    sums += np.outer(doc_topic.prior, period_totals(weights * doc_topic.row_weight, variable))
    return np.minimum(sums / np.where(tokens > 0, tokens, np.nan), 1)


def period_totals(weights: np.ndarray | None, variable: Variable) -> np.ndarray:
    """[period]: the sum of weights[document], or the number of documents."""
    return np.bincount(variable.codes + 1, weights, len(variable.labels) + 1)[1:]
