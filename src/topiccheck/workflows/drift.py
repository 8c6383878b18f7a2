"""tc.drift: both drift checks on token assignments from any tool."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from topiccheck.checks.drift.levels import check_drift
from topiccheck.ensemble.workers import open_workers
from topiccheck.interop.assignments import read_assignments, read_variable
from topiccheck.notes import announce
from topiccheck.options import RUNNING, Options, in_groups

THRESHOLDS = ["drift_threshold", "strong_threshold", "fdr_threshold"]
ALLOWED = ["period", "date_format", "replications", *THRESHOLDS, *in_groups(RUNNING)]


@dataclass(frozen=True)
class Drift:
    """What tc.drift found."""

    drift: pd.DataFrame  # a row per topic, as in drift.csv
    drift_words: pd.DataFrame  # each topic's mismatching words, as in drift_words.csv

    def __repr__(self) -> str:
        return self.drift[["topic", "tokens", "excess", "fdr", "level"]].to_string(index=False, max_rows=60)


def drift(
    words: Any, topics: Any, documents: Any, by: Any, *, unit: Any = None, grouping: bool = False, **options: Any
) -> Drift:
    """Check whether each topic keeps its words over time, or across groups.

    Args:
        words: Each token's word, as a string or a number.
        topics: Each token's topic, as a name or a number. A token whose topic is -1 is left out.
        documents: Each token's document, as an id or a number from 0.
        by: Each document's date, year or group: a list in the order of the documents' numbers, a dict or Series by
            their ids, or a value for each token.
        unit: What each document hangs together with, such as its sitting, given like `by`.
        grouping: Take `by` as groups with no order. Values without any digit are always groups.
        **options: period, date_format, replications, the drift and FDR thresholds, and seed, jobs, scheduler and
            executor, as in tc.audit.
    """
    settings = Options(time="by", unit=None if unit is None else "unit").updated(options, ALLOWED)
    tokens, topic, topic_names, vocabulary, columns = read_assignments(words, topics, documents, by, unit)
    variable = read_variable(columns, tokens, grouping, settings)
    with open_workers(settings) as workers:
        found = check_drift(tokens, topic, len(topic_names), vocabulary.tolist(), [variable], settings, workers)
    announce(found.notes)
    return Drift(*(frame.assign(topic=topic_names[list(frame["topic"])]) for frame in (found.drift, found.drift_words)))
