"""Whether another audit would report each topic: how well it agrees between two halves of the runs."""

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.ensemble.align import Pairs, to_correlation
from topiccheck.ensemble.pool import pool

MOST_SPLITS, FEWEST_SPLITS = 40, 6
SPLIT_WORK = 2**31  # pairs of pooled topics, over all splits
NOISE = 0.7  # between audits, the figure varies about this many times as much as between splits


@declare("verdicts", "Comparing halves of the runs", reads=[], after=["topics.stability"])
def check(case: Case) -> Findings:
    """The array "halves/N", after N divisions, is [split, pooled topic]: its cluster, the second half's coming last.

    A single model is one run, so its figure is its stability, and the consensus of all runs is described beside it.
    """
    ensemble, pairs = case.ensemble, case.pairs
    n_topics, n_runs, n_clusters = ensemble.reported.n_topics, len(ensemble.runs), ensemble.matches.shape[1]
    table = pd.DataFrame({"topic": np.arange(n_topics), "reproducibility": np.nan, "reproducibility_noise": np.nan})
    if n_runs < 2:
        return Findings(topics=table)
    name = f"halves/{len(ensemble.divisions)}"
    halves = case.found.arrays.get(name)  # sums of topics are given those of their topics
    if halves is None:
        halves = split_runs(pairs, n_clusters, len(case.options.keywords or ()), case.options.seed)
    members = np.concatenate([ensemble.members(run) for run in range(n_runs)])
    parts = np.ones(n_topics, int) if ensemble.sums is None else np.bincount(ensemble.sums)
    if ensemble.anchored:
        members[pairs.offsets[1] :] = -1
    between, with_reported = score_halves(pairs, pairs.adder(members, n_topics), parts, halves, n_clusters)
    if ensemble.anchored:
        versions = case.found.arrays["versions_correlation"]
        table["reproducibility"] = case.found.topics["stability"]
        table["reproducibility_noise"] = _spread(versions) / np.sqrt(len(versions))
        table["consensus_correlation"], table["consensus_reproducibility"] = with_reported.mean(0), between.mean(0)
    else:
        scores = np.minimum(between, with_reported)
        table["reproducibility"], table["reproducibility_noise"] = scores.mean(axis=0), NOISE * _spread(scores)
    return Findings(topics=table, arrays={name: halves})


def split_runs(pairs: Pairs, n_topics: int, started: int, seed: int) -> np.ndarray:
    random, n_runs = np.random.default_rng([seed, int.from_bytes(b"half")]), len(pairs.means)
    wanted = np.clip(SPLIT_WORK // pairs.offsets[-1] ** 2, FEWEST_SPLITS, MOST_SPLITS)
    drawn = (random.permutation(n_runs) < n_runs // 2 for _ in range(wanted))
    rows = []
    for side in dict.fromkeys(tuple(side == side[0]) for side in drawn):  # few runs have few splits
        first, second = (pool(pairs, np.flatnonzero(np.array(side) == one), n_topics, started) for one in (1, 0))
        rows.append(np.where(second >= 0, second + n_topics, first))
    return np.array(rows, np.int16)


def score_halves(
    pairs: Pairs, reported: sparse.csr_array, parts: np.ndarray, halves: np.ndarray, n_clusters: int
) -> tuple[np.ndarray, np.ndarray]:
    """[split, topic]: how its versions in the two halves correlate with each other, and the lesser with the topic.

    reported[pooled topic, topic] adds up the topics. A topic's version is the half's nearest cluster, and for a sum of
    parts[topic] topics, the sum of up to so many clusters. Without the second figure, a topic that both halves lack
    would pass for the neighbour that they both have.
    """
    with_topics = pairs.with_sums(reported)
    variance, scores = reported.multiply(with_topics).sum(axis=0), []
    for labels in halves:
        adder = pairs.adder(labels, 2 * n_clusters)
        among, across = adder.T @ pairs.with_sums(adder), (adder.T @ with_topics).T
        first, second = (_versions(across, among, parts, side) for side in np.split(np.arange(2 * n_clusters), 2))
        own = [one.multiply(one @ among).sum(axis=1) for one in (first, second)]
        near = [to_correlation(one.multiply(across).sum(axis=1), v, variance) for one, v in zip((first, second), own)]  # noqa: B905
        scores.append((to_correlation(second.multiply(first @ among).sum(axis=1), *own), np.minimum(*near)))
    between, with_reported = np.swapaxes(scores, 0, 1)
    return between, with_reported


def _versions(across: np.ndarray, among: np.ndarray, parts: np.ndarray, side: np.ndarray) -> sparse.csr_array:
    """[topic, cluster]: 1 at the clusters of this side that, added one by one, bring their sum nearer to the topic."""
    chosen = np.zeros(across.shape, np.float32)
    topics, best = np.arange(len(across)), np.full(len(across), -np.inf)
    for step in range(parts.max()):
        so_far = chosen[topics]
        pull = sparse.csr_array(so_far) @ among
        covariance = (so_far * across[topics]).sum(axis=1, keepdims=True) + across[np.ix_(topics, side)]
        variance = (so_far * pull).sum(axis=1, keepdims=True) + 2 * pull[:, side] + np.diag(among)[side]
        nearness = np.where(so_far[:, side], -np.inf, covariance / np.sqrt(np.where(variance > 0, variance, np.inf)))
        better = nearness.max(axis=1) > best[topics]
        best[topics] = nearness.max(axis=1)
        chosen[topics[better], side[nearness.argmax(axis=1)[better]]] = 1
        topics = topics[better & (parts[topics] > step + 1)]
    return sparse.csr_array(chosen)


def _spread(scores: np.ndarray) -> np.ndarray:
    """[topic]: the standard deviation of scores[draw, topic]. One draw is as uncertain as it is short of 1."""
    return scores.std(axis=0, ddof=1) if len(scores) > 1 else 1 - scores[0]
