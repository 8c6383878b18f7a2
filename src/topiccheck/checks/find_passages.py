"""Finding the passages of any topic, theme or learned subject, in any period and group."""

from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.learned import learned_handles, passage_shares
from topiccheck.checks.topics.passages import choose, period_of
from topiccheck.errors import InputError
from topiccheck.models.distributions import Distributions
from topiccheck.questions.lookup import find_subject
from topiccheck.questions.units import column_values
from topiccheck.questions.where import in_groups, in_period


def read_passages(study: Study, topic: Any, period: Any, group: Any, count: int, ordinary: bool) -> pd.DataFrame:
    """A row per passage: its id, period, groups, share and text."""
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"--count must be a whole number of at least 1, but is {count!r}.")
    corpus, options, findings, question = study.corpus, study.options, study.findings, study.question
    time = question.time
    others = [*findings.themes["theme"], *learned_handles(findings)]
    own, topics = shares_of(study, find_subject(topic, findings.topics["name"].tolist(), others))
    inside = in_period(question, period) & in_groups(question, group)
    random, kind = np.random.default_rng([options.seed, *topics]), "ordinary" if ordinary else "typical"
    shares = own.observed.sum(axis=1) * inside
    documents = choose(shares if ordinary else corpus.without_repeats(shares), corpus.weights, count, kind, random)
    rows = corpus.rows[documents]
    columns = {
        "id": corpus.table["id"].to_numpy()[rows],
        "period": [period_of(time and time.fine, document) for document in documents],
        **{by: column_values(corpus.table, corpus.source, by, "--by").to_numpy()[rows] for by in options.by},
    }
    return pd.DataFrame(columns | {"share": own.dense(documents).sum(axis=1), "text": corpus.passages(documents)})


def shares_of(study: Study, subject: int) -> tuple[Distributions, np.ndarray]:
    """The columns that add up to a subject, and their numbers. Subjects are topics, themes, then learned ones."""
    findings = study.findings
    members = [*map(str, findings.topics["topic"]), *findings.themes["topics"]]
    if subject < len(members):
        topics = np.array(members[subject].split(), int)
        return study.ensemble.reported.doc_topic.take_columns(topics), topics
    learned = np.array([subject - len(members)])
    return Distributions.from_matrix(passage_shares(findings, study.corpus)[:, learned]), learned
