"""The topics that have two clear parts. This does not depend on the question, so it runs once for a set of topics."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.declare import TOKENS, Case, Table, declare
from topiccheck.checks.drift.counts import PassageTokens, map_topics, split_by_topic
from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.words import best_words, words_apart
from topiccheck.ensemble import parts
from topiccheck.ensemble.divide import divided_shares, reported_parts
from topiccheck.models.distributions import Distributions

LISTED, COMPARED = 10, 30  # of the most frequent words
PARTS = Table(
    "parts",
    "topic part words share agreement separation overlap own_words",
    "The two parts of each topic in which they are clear.",
    "with rows",
)
_METHOD = (
    "We looked for two parts within each topic by fitting two topics to its own tokens. "
    f"Each word counted once in a document. We called the parts clear if fits to {parts.FOLDS} overlapping samples "
    f"agreed on them (mean correlation of {parts.AGREEMENT:g} or more) and if, in the documents that each fit had not "
    f"seen, two words tended to belong to the same part (correlation of {parts.SEPARATION:g} or more, and "
    f"{parts.BEYOND_CHANCE:g} standard errors above zero). "
    f"The smaller part had to hold {parts.SMALLEST:.0%} of the topic."
)


@declare("parts", "Looking for two parts in each topic", needs=[TOKENS], tables=[PARTS], reads=[])
def check(case: Case) -> Findings:
    """The array "parts/T" is [2, passage]: the rows with a share of topic T, and how much of it is the first part."""
    tokens, assignments, n_topics = case.state
    own, corpus = split_by_topic(tokens, assignments, n_topics), case.corpus
    columns, rows, arrays = _columns(case.ensemble.reported.doc_topic), [], {}
    counts = cache(tokens.counts)
    for topic, found in enumerate(map_topics(case.workers, _search, enumerate(own), case.options.seed)):
        if not found.clear:
            continue
        share = columns(topic)
        cut = reported_parts(own[topic].tokens, own[topic].documents, found, counts(), share)
        shares = divided_shares(share, np.array([0]), cut.by_document, cut.size).mean(corpus.weights)
        documents = np.flatnonzero(np.diff(share.observed.indptr))
        words, own_words, overlap = _describe(own[topic], cut, corpus.vocabulary)
        figures = found.agreement, found.separation, overlap
        rows += [(topic, part + 1, words[part], shares[part], *figures, own_words[part]) for part in (0, 1)]
        arrays[f"parts/{topic}"] = np.array([corpus.rows[documents], cut.by_document[documents]])
        arrays[f"part_size/{topic}"] = np.array(cut.size)
    table, topics = PARTS.of(rows), np.arange(n_topics)
    marks = pd.DataFrame({"topic": topics, "two_parts": np.isin(topics, table["topic"])})
    return Findings(topics=marks, parts=table, arrays=arrays, summary={"parts": {"method": _METHOD}})


def part_shares(case: Case) -> Distributions:
    """[document, row of the table of parts], for a check that comes after this one. It may have fewer documents."""
    doc_topic, arrays, pieces = case.ensemble.reported.doc_topic, case.found.arrays, []
    columns = _columns(doc_topic)
    for topic in case.found.parts["topic"].unique():
        (rows, first), size = arrays[f"parts/{topic}"], float(arrays[f"part_size/{topic}"])
        by_row = np.full(len(case.corpus.table), size)
        by_row[rows.astype(int)] = first
        pieces.append(divided_shares(columns(topic), np.array([0]), by_row[case.corpus.rows], size))
    observed = sparse.hstack([piece.observed for piece in pieces], format="csr")
    return Distributions(observed, doc_topic.row_weight, np.concatenate([piece.prior for piece in pieces]))


def _columns(doc_topic: Distributions) -> Callable[[int], Distributions]:
    by_topic = doc_topic.observed.tocsc()
    return lambda topic: Distributions(by_topic[:, [topic]].tocsr(), doc_topic.row_weight, doc_topic.prior[[topic]])


def _search(topic: int, own: PassageTokens, seed: int) -> parts.Search:
    return parts.search(own.tokens, parts.stream(seed, topic))


def _describe(own: PassageTokens, cut: parts.Cut, vocabulary: list[str]) -> tuple[list[str], list[str], float]:
    """Each part's most frequent words, those that most set it apart, and how far both use the topic's leading words."""
    counts = np.array([np.bincount(own.tokens.words, part) for part in (cut.by_token, 1 - cut.by_token)])
    rates = counts / counts.sum(axis=1, keepdims=True)
    leading = rates[:, np.argsort(-rates.sum(axis=0), kind="stable")[:COMPARED]]
    overlap = float(leading.min(axis=0).sum() / leading.mean(axis=0).sum())
    return [best_words(own, vocabulary, LISTED) for own in rates], words_apart(rates, vocabulary, LISTED), overlap
