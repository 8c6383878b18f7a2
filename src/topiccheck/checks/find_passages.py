"""Finding the passages of any topic or theme, in any period and group."""

from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.checks.topics.passages import choose, period_of
from topiccheck.errors import InputError
from topiccheck.questions.lookup import find_subject
from topiccheck.questions.question import Question
from topiccheck.questions.units import column_values
from topiccheck.questions.where import in_groups, in_period


def read_passages(study: Study, topic: Any, period: Any, group: Any, count: int, ordinary: bool) -> pd.DataFrame:
    """A row per passage: its id, period, groups, share and text."""
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"--count must be a whole number of at least 1, but is {count!r}.")
    corpus, options = study.corpus, study.options
    question = Question(corpus, options)
    time = question.time
    topics = _topics(study, topic)
    own = study.ensemble.reported.doc_topic.take_columns(topics)
    inside = in_period(question, period) & in_groups(question, group)
    random, kind = np.random.default_rng([options.seed, *topics]), "ordinary" if ordinary else "typical"
    documents = choose(own.observed.sum(axis=1) * inside, corpus.weights, count, kind, random)
    rows = corpus.rows[documents]
    columns = {
        "id": corpus.table["id"].to_numpy()[rows],
        "period": [period_of(time and time.fine, document) for document in documents],
        **{by: column_values(corpus.table, corpus.source, by, "--by").to_numpy()[rows] for by in options.by},
    }
    return pd.DataFrame(columns | {"share": own.dense(documents).sum(axis=1), "text": corpus.passages(documents)})


def _topics(study: Study, wanted: Any) -> np.ndarray:
    """The topic of this number or name, or the topics of this theme."""
    topics, themes = study.findings.topics, study.findings.themes
    members = [*map(str, topics["topic"]), *themes["topics"]]
    return np.array(members[find_subject(wanted, topics["name"].tolist(), themes["theme"].tolist())].split(), int)
