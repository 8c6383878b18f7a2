"""The passages that show a topic: the most typical, and ordinary ones, since the top few flatter it."""

import numpy as np

from topiccheck.checks.declare import OVER_TIME, Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.corpus.types import Variable

EACH = 5
SHORT = 20  # tokens. A document this short counts half, since a few words reach a high share by chance.
PASSAGES = Table("passages", "topic id period share text kind", "Typical and ordinary passages, whole.", "always")


@declare("passages", tables=[PASSAGES], reads=[*OVER_TIME, "no_texts"], subset=True)
def check(case: Case) -> Findings:
    """With dates, the typical passages are the best of each fifth of the topic's tokens over time."""
    doc_topic, corpus, time = case.ensemble.reported.doc_topic, case.corpus, case.time and case.time.fine
    columns, weights, rows = doc_topic.observed.tocsc(), corpus.weights, []
    for topic in range(doc_topic.shape[1])[: case.wanted]:
        span = slice(*columns.indptr[topic : topic + 2])
        documents, own = columns.indices[span], columns.data[span].astype(float)
        random = np.random.default_rng([case.options.seed, topic])
        single = corpus.without_repeats(own, documents)
        typical = list(choose(single, weights[documents], EACH, "typical", random))
        if time is not None:
            spread = _over_time(single, weights[documents], np.where(single > 0, time.codes[documents], -1))
            typical = list(dict.fromkeys(spread + typical))[:EACH]
        others = own.copy()
        others[typical] = 0
        for kind, chosen in (
            ("typical", typical),
            ("ordinary", choose(others, weights[documents], EACH, "ordinary", random)),
        ):
            for at in sorted(chosen, key=lambda at: time.codes[documents[at]]) if time else chosen:
                share = own[at] + doc_topic.row_weight[documents[at]] * doc_topic.prior[topic]
                rows.append((topic, documents[at], period_of(time, documents[at]), share, "", kind))
    table = PASSAGES.of(rows)
    documents = table["id"].to_numpy(int)
    ids = corpus.table["id"].to_numpy()[corpus.rows[documents]]
    return Findings(passages=table.assign(id=ids, text=corpus.passages(documents)))


def choose(shares: np.ndarray, weights: np.ndarray, n: int, kind: str, random: np.random.Generator) -> np.ndarray:
    """Up to n places in shares[document], the best first. weights[document] is its tokens.

    Ordinary passages are drawn in proportion to the topic's tokens in them, so they are what its curve is made of.
    """
    if kind == "typical":
        score = shares * weights / (weights + SHORT)
    else:
        score = shares * weights / random.standard_exponential(len(shares))
    some = np.flatnonzero(score > 0)
    if len(some) > n:  # so that only the best few are sorted
        some = some[score[some] >= np.partition(score[some], -n)[-n]]
    return some[np.argsort(-score[some], kind="stable")[:n]]


def period_of(time: Variable | None, document: int) -> str:
    return time.labels[time.codes[document]] if time is not None and time.codes[document] >= 0 else ""


def _over_time(shares: np.ndarray, weights: np.ndarray, period: np.ndarray) -> list[int]:
    mass = np.bincount(period + 1, shares * weights)[1:]
    part = np.append(EACH * (np.cumsum(mass) - mass / 2) // max(mass.sum(), 1e-300), -1)[period]
    score = shares * weights / (weights + SHORT)
    return [int(np.where(part == one, score, -1).argmax()) for one in range(EACH) if (part == one).any()]
