"""Models that put each document in one topic or in none: BERTopic, k-means, or any list of labels."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck import limits
from topiccheck.corpus.columns import as_text
from topiccheck.errors import InputError
from topiccheck.interop.tables.cells import numbered, topic_order
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run

SOURCES = LABELS, BERTOPIC = "list of labels", "BERTopic"


def is_labels(values: Any) -> bool:
    """Whether this is a flat sequence of whole numbers or names."""
    if not isinstance(values, list | tuple) and len(getattr(values, "shape", ())) != 1:
        return False
    cells = values.tolist() if hasattr(values, "tolist") else values
    return len(cells) > 0 and all(map(_is_label, cells))


def _is_label(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value)) or float(value).is_integer()
    return value is None or value is pd.NA or isinstance(value, str | int | np.integer | np.bool_)


def read_labels(values: Any, name: str) -> Foreign:
    """A blank label is in no topic, like -1. An index of text names the documents."""
    codes, distinct = pd.factorize(np.array([as_text(value) for value in values], object))
    labels = list(distinct)
    outside = outlier_column(labels)
    kept = sorted((code for code, label in enumerate(labels) if label and code != outside), key=labels.__getitem__)
    kept = [kept[place] for place in topic_order([labels[code] for code in kept])]
    if not kept:
        raise InputError(f"{name} puts every document in no topic. Fit it again with smaller clusters allowed.")
    if len(kept) > limits.MAX_TOPICS or (len(kept) == len(codes) > 2):
        raise InputError(
            f"{name} has {len(kept):,} different labels for {len(codes):,} documents, which is too many for topics. "
            "Give the number or name of each document's topic."
        )
    shares = sparse.eye_array(len(labels), format="csr")[codes][:, kept]
    named = isinstance(values, pd.Series) and not pd.api.types.is_integer_dtype(values.index)
    documents = Documents(name, np.zeros(len(codes), bool), list(map(as_text, values.index)) if named else None)
    own = own_labels([labels[code] for code in kept])
    return Foreign(LABELS, documents, Run(Distributions.from_matrix(shares)), labels=own)


def read_bertopic(model: Any, name: str) -> Foreign:
    """Its labels, which follow people's coding better than its probabilities do. c-TF-IDF gives no probabilities."""
    if getattr(model, "topics_", None) is None:
        raise InputError(f"{name} is a BERTopic model that has not been fitted. Call its fit(texts) first.")
    read = replace(read_labels(model.topics_, name), source=BERTOPIC)
    custom = getattr(model, "custom_labels_", None)
    if custom is None or read.labels is not None or len(custom) < read.run.n_topics:
        return read
    return replace(read, labels=list(map(as_text, custom[-read.run.n_topics :])))  # the outliers' label comes first


def outlier_column(labels: list[str]) -> int | None:
    """Which label is -1, as in "-1", "Topic -1" or "-1_the_of", where no other is negative."""
    negative = {place: parts[1] for place, parts in enumerate(map(numbered, labels)) if parts and parts[1] < 0}
    return next(iter(negative)) if list(negative.values()) == [-1] else None


def own_labels(labels: list[str]) -> list[str] | None:
    """None where they say no more than our numbers, which count from 0."""
    from_zero = [(parts and parts[1:]) for parts in map(numbered, labels)] == [(k, "") for k in range(len(labels))]
    return None if from_zero or not any(labels) else labels
