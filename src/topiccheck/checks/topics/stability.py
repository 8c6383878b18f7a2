"""Whether each topic comes back in other runs (de Waal and Barnard), and what happens to it when it does not."""

from itertools import pairwise

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.agreement import pair_scores
from topiccheck.ensemble.align import Pairs, to_correlation
from topiccheck.ensemble.types import Ensemble
from topiccheck.notes import Note

FOUND_AGAIN = 0.7  # the correlation from which two topics count as the same
MARGIN = 0.1  # by which two topics together must correlate better than one, to count as a split or a merger
FOUND, SPLITS, VANISHES = -1, -2, -3  # a fate from 0 up is the topic that this one merges with


@declare("stability", "Checking stability", reads=[])
def check(case: Case) -> Findings:
    return check_stability(case.ensemble, case.pairs)


def check_stability(ensemble: Ensemble, pairs: Pairs) -> Findings:
    """The array "correlation" is between two runs' versions, and "fates" is [topic, ordered pair of runs]."""
    matches, topics = ensemble.matches, np.arange(ensemble.reported.n_topics)
    if not ensemble.compared:
        table = pd.DataFrame({"topic": topics, "stability": np.nan})
        note = Note.omitted(
            "one-run", "Stability was not checked, since there is one run. Use --runs 2 or more, or more models."
        )
        return Findings(topics=table, summary={"stability": None}, notes=(note,))

    versions = topic_stability(ensemble, pairs)
    table = pd.DataFrame({"topic": topics, "stability": versions.mean(axis=0)})
    arrays = {"versions_correlation": versions} if ensemble.anchored else {}
    if ensemble.sums is not None:  # the rest speaks of single topics
        return Findings(topics=table, arrays=arrays)
    both_ways = ensemble.compared + [(b, a) for a, b in ensemble.compared if not ensemble.anchored]
    seen = np.stack([np.where(matches[a] >= 0, _fates(pairs, a, b, matches[a]), VANISHES) for a, b in both_ways], 1)
    first_two = pairs.correlation(0, 1)[np.ix_(matches[0], matches[1])] * np.outer(*(matches[:2] >= 0))
    return Findings(
        topics=table,
        arrays=arrays | {"correlation": first_two.astype(np.float32), "fates": seen.astype(np.int16)},
        summary={"stability": float(pair_scores(pairs, pairs, ensemble.compared).mean())},
    )


def topic_stability(ensemble: Ensemble, pairs: Pairs) -> np.ndarray:
    """[compared pair of runs, reported topic]: the correlation between its two matches, with 0 for a missing one."""
    matched = np.concatenate([ensemble.matched(run) for run in range(len(ensemble.runs))])
    adder = pairs.adder(matched, ensemble.reported.n_topics)
    adders = [adder[first:last] for first, last in pairwise(pairs.offsets)]

    def covariance(a: int, b: int) -> np.ndarray:
        return adders[b].T.multiply(adders[a].T @ pairs.covariance(a, b)).sum(axis=1)

    variances = [covariance(run, run) for run in range(len(adders))]
    return np.array([to_correlation(covariance(a, b), variances[a], variances[b]) for a, b in ensemble.compared])


def _fates(pairs: Pairs, a: int, b: int, order: np.ndarray) -> np.ndarray:
    """[reported topic]: what becomes in run b of run a's version of it, which is order[topic]."""
    topics, correlation = np.arange(len(order)), pairs.correlation(a, b)[order]
    across, within_a, within_b = pairs.covariance(a, b)[order], pairs.covariance(a, a), pairs.covariance(b, b)
    best = correlation.argmax(axis=1)
    alone = correlation[topics, best]

    def spread_of_sum(within: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(within[first, first] + within[second, second] + 2 * within[first, second], 1e-30))

    others = correlation.copy()
    others[topics, best] = -np.inf
    second, partner = others.argmax(axis=1), (correlation[:, best] - 3 * np.eye(len(order))).argmax(axis=0)
    split = (across[topics, best] + across[topics, second]) / spread_of_sum(within_b, best, second)
    merged = (across[topics, best] + across[partner, best]) / spread_of_sum(within_a, order, order[partner])
    split, merged = split / pairs.spreads[a][order], merged / pairs.spreads[b][best]
    # A topic merges only if it adds to what its partner explains alone. Otherwise any lost topic would seem to.
    merged[merged < correlation[partner, best] + MARGIN / 4] = 0
    needed = np.maximum(FOUND_AGAIN, alone + MARGIN)
    cases = [(merged >= needed) & (merged >= split), split >= needed, alone >= FOUND_AGAIN]
    return np.select(cases, [partner, SPLITS, FOUND], VANISHES)
