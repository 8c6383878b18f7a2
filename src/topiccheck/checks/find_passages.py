"""Finding the passages of any measure, in any period and group."""

from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.measures import Measure, find_measure, measures
from topiccheck.checks.study import Study
from topiccheck.checks.subjects.learned import learned_names, passage_shares
from topiccheck.checks.topics.passages import choose, period_of
from topiccheck.errors import InputError
from topiccheck.models.distributions import Distributions
from topiccheck.questions.units import column_values
from topiccheck.questions.where import in_groups, in_period


def read_passages(study: Study, topic: Any, period: Any, group: Any, count: int, ordinary: bool) -> pd.DataFrame:
    """A row per passage: its id, period, groups, share and text."""
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"--count must be a whole number of at least 1, but is {count!r}.")
    corpus, options, findings, question = study.corpus, study.options, study.findings, study.question
    time = question.time
    own, topics = shares_of(study, find_measure(measures(findings), topic))
    inside = in_period(question, period) & in_groups(question, group)
    random, kind = np.random.default_rng([options.seed, *topics]), "ordinary" if ordinary else "typical"
    shares = own.observed.sum(axis=1) * inside
    documents = choose(shares if ordinary else corpus.without_repeats(shares), corpus.weights, count, kind, random)
    rows = corpus.rows[documents]
    columns = {
        "id": corpus.table["id"].to_numpy()[rows],
        "period": [period_of(time and time.fine, document) for document in documents],
        **{by: column_values(corpus.table, corpus.source, by, "--by", options).to_numpy()[rows] for by in options.by},
    }
    return pd.DataFrame(columns | {"share": own.dense(documents).sum(axis=1), "text": corpus.passages(documents)})


def shares_of(study: Study, measure: Measure) -> tuple[Distributions, np.ndarray]:
    """The columns of shares that add up to a measure, and their numbers."""
    findings, topics = study.findings, np.array(measure["members"])
    if len(topics):
        return study.ensemble.reported.doc_topic.take_columns(topics), topics
    learned = np.array([learned_names(findings).index(measure["subject"])])
    return Distributions.from_matrix(passage_shares(findings, study.corpus)[:, learned]), learned
