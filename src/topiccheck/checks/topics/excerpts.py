"""The documents most typical of each topic, from different times."""

import numpy as np

from topiccheck.checks.declare import Case, Table, declare
from topiccheck.checks.findings import Findings

EXCERPTS = 4
SHORT = 20  # tokens. A document this short counts half, since a few words reach a high share by chance.
TABLE = Table("excerpts", "topic id period share text")


@declare("stability", tables=[TABLE])
def check(case: Case) -> Findings:
    """The best document in each quarter of the topic's tokens over time, or without dates the best four."""
    doc_topic, corpus, time = case.ensemble.reported.doc_topic, case.corpus, case.time
    columns, weights, ids = doc_topic.observed.tocsc(), corpus.weights, corpus.table["id"].to_numpy()[corpus.rows]
    trust, rows = weights / (weights + SHORT), []
    for topic in range(doc_topic.shape[1]):
        span = slice(columns.indptr[topic], columns.indptr[topic + 1])
        documents, shares = columns.indices[span], columns.data[span]
        score = shares * trust[documents]
        best = list(np.argsort(-score, kind="stable")[:EXCERPTS])
        if time is not None:
            period = time.codes[documents]
            mass = np.bincount(period + 1, shares * weights[documents], len(time.labels) + 1)[1:]
            quarter = np.append(EXCERPTS * (np.cumsum(mass) - mass / 2) // max(mass.sum(), 1e-300), -1)[period]
            spread = [np.where(quarter == q, score, -1).argmax() for q in range(EXCERPTS) if (quarter == q).any()]
            best = sorted(list(dict.fromkeys(spread + best))[:EXCERPTS], key=lambda at: period[at])
        for at in best:
            document = documents[at]
            label = time.labels[time.codes[document]] if time is not None and time.codes[document] >= 0 else ""
            share = float(shares[at] + doc_topic.row_weight[document] * doc_topic.prior[topic])
            rows.append((topic, ids[document], label, share, corpus.excerpts[document] if corpus.excerpts else ""))
    return Findings(excerpts=TABLE.of(rows))
