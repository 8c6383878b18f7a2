"""The corpus as a whole: how words and topics are tied to time, and how much of the change the topics carry."""

import numpy as np

from topiccheck.checks.declare import TOKENS, VARIABLE, VARIABLES, Case, Table, declare
from topiccheck.checks.drift.calibrated import MIN_UNITS, permute_units
from topiccheck.checks.drift.counts import PassageTokens, WordCounts, map_topics, split_by_topic
from topiccheck.checks.drift.eras import UnitIndex, cut_eras
from topiccheck.checks.drift.published import draw_seeds, published_columns, replicate_margins
from topiccheck.checks.drift.topic import CORPUS_PERMUTING, CORPUS_REPLICATING, stream
from topiccheck.checks.findings import Findings, merge
from topiccheck.corpus.types import Tokens, Variable
from topiccheck.ensemble.workers import Workers
from topiccheck.models.missing_words import tokens_in_topics
from topiccheck.options import Options
from topiccheck.questions.groups import comparable

DRAWS_PER_TASK = 50_000_000
CLEAR_SDS = 3  # an excess of this many permutation SDs is distinguishable from zero
CHANGE = Table("corpus_change", "variable level statistic observed rep_mean rep_sd", "Mimno and Blei's Figure 1.")


@declare(
    "drift",
    "Comparing words with topics",
    needs=[VARIABLE, TOKENS],
    tables=[CHANGE],
    reads=[*VARIABLES, "replications"],
)
def check(case: Case) -> Findings:
    variables = map(comparable, case.variables)
    return merge(*(check_corpus_change(*case.state, one, case.options, case.workers) for one in variables))


def check_corpus_change(
    tokens: Tokens, assignments: np.ndarray, n_topics: int, variable: Variable, options: Options, workers: Workers
) -> Findings:
    """Mimno and Blei's Figure 1, and the share of the change that lies between topics. assignments is [token]."""
    tokens, assignments = tokens_in_topics(tokens, assignments, n_topics)
    documents, units = np.arange(tokens.n_documents), UnitIndex.of(variable)
    as_topics = PassageTokens(Tokens(assignments.astype(np.int32), tokens.starts, n_topics), documents)
    topics_by_unit = as_topics.count_by(units.of_document)
    del as_topics
    if not len(topics_by_unit.codes):
        return Findings(corpus_change=CHANGE.of(), summary={"change_carried": {variable.name: None}})

    by_period = {
        "words": PassageTokens(tokens, documents).count_by(variable.codes),
        "topics": topics_by_unit.merge(units.period[topics_by_unit.codes]),
    }
    rows = []
    for number, (level, table) in enumerate(by_period.items()):
        seeds = draw_seeds(stream(options.seed, CORPUS_REPLICATING, number), options.replications)
        columns = published_columns(table, _replicate(table, seeds, workers))
        for name in ("mi", "q"):
            rows.append((variable.name, level, name, *(columns[name + end] for end in ("", "_rep_mean", "_rep_sd"))))
    carried = _change_carried(topics_by_unit, split_by_topic(tokens, assignments, n_topics), units, options, workers)
    return Findings(corpus_change=CHANGE.of(rows), summary={"change_carried": {variable.name: carried}})


def _replicate(table: WordCounts, seeds: np.ndarray, workers: Workers) -> np.ndarray:
    """float64 [2, replication]. Holding the documents' lengths fixed holds the periods' sizes fixed."""
    step = max(1, DRAWS_PER_TASK // table.sizes.sum())
    tasks = ((table.totals, table.sizes, seeds[start : start + step]) for start in range(0, len(seeds), step))
    return np.hstack(list(workers.map(replicate_margins, tasks)))


def _change_carried(
    topics_by_unit: WordCounts, topics: list[PassageTokens], units: UnitIndex, options: Options, workers: Workers
) -> float | None:
    """E1 / (E1 + E2): the excesses of the two terms of MI((w,k),t) = MI(k,t) + sum_k P(k) MI(w,t|k)."""
    if len(topics_by_unit.codes) < MIN_UNITS:
        return None
    eras = np.zeros(len(units.moment), np.int32)
    eras[topics_by_unit.codes] = cut_eras(topics_by_unit, units)
    arguments = workers.share(units.of_document), workers.share(eras), options.seed, options.replications
    within = np.array(list(map_topics(workers, _within_topic, enumerate(topics), *arguments)))
    between = _weighted_excess(len(topics), topics_by_unit, eras, options.seed, options.replications)
    excess = np.maximum([between[0], within[:, 0].sum()], 0)
    sd = np.array([between[1], np.linalg.norm(within[:, 1])])
    return float(excess[0] / excess.sum()) if (excess > CLEAR_SDS * sd).any() else None


def _within_topic(
    topic: int, passages: PassageTokens, unit: np.ndarray, eras: np.ndarray, seed: int, replications: int
) -> tuple[float, float]:
    return _weighted_excess(topic, passages.count_by(unit), eras, seed, replications)


def _weighted_excess(
    key: int, by_unit: WordCounts, eras: np.ndarray, seed: int, replications: int
) -> tuple[float, float]:
    """A table's excess over the corpus-wide eras[unit] and its permutation SD, both times its tokens."""
    permuted = permute_units(by_unit, eras[by_unit.codes], stream(seed, CORPUS_PERMUTING, key), replications)
    n_tokens = by_unit.sizes.sum()
    return (n_tokens * permuted.excess, n_tokens * permuted.sd) if permuted else (0.0, 0.0)
