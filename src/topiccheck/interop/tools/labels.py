"""Models that put each document in one topic, in a few or in none: BERTopic, k-means, or any list of labels."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck import limits
from topiccheck.corpus.columns import as_text, counted, listing
from topiccheck.corpus.label_lists import label_key, split_labels
from topiccheck.errors import InputError
from topiccheck.interop.tables.cells import numbered, topic_order
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.notes import Note

SOURCES = LABELS, BERTOPIC = "list of labels", "BERTopic"
_NO_LABEL = ("", "none", "n/a", "null")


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


def read_labels(values: Any, name: str, verbatim: bool = False) -> Foreign:
    """A blank label is in no topic, like -1. Several in a cell share the document. An index of text gives the ids."""
    cells, notes = [re.sub(r"^(-?\d+)\.0$", r"\1", as_text(value)) for value in values], list[Note]()
    lists = [[cell] * bool(cell) for cell in cells] if verbatim else _tidied(cells, name, notes)
    rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    codes, distinct = pd.factorize(np.array([label for own in lists for label in own], object))
    labels = list(distinct)
    outside = outlier_column(labels)
    kept = sorted((code for code in range(len(labels)) if code != outside), key=labels.__getitem__)
    kept = [kept[place] for place in topic_order([labels[code] for code in kept])]
    if not kept:
        raise InputError(f"{name} puts every document in no topic. Fit it again with smaller clusters allowed.")
    if len(kept) > limits.MAX_TOPICS or (len(kept) >= len(cells) > 2):
        raise InputError(
            f"{name} has {len(kept):,} different labels for {len(cells):,} documents, which is too many for topics. "
            "Give the number or name of each document's topic."
        )
    shares = sparse.csr_array((1 / np.bincount(rows)[rows], (rows, codes)), (len(cells), len(labels)))[:, kept]
    named = isinstance(values, pd.Series) and not pd.api.types.is_integer_dtype(values.index)
    documents = Documents(name, np.zeros(len(cells), bool), list(map(as_text, values.index)) if named else None)
    own = own_labels([labels[code] for code in kept])
    return Foreign(LABELS, documents, Run(Distributions.from_matrix(shares)), labels=own, notes=tuple(notes))


def _tidied(cells: list[str], name: str, notes: list[Note]) -> list[list[str]]:
    """Each cell's labels, in the spelling that is most often used for each."""
    lists = split_labels(cells)
    uses = Counter(label for own in lists for label in own)
    keys, usual = {label: label_key(label) for label in uses}, dict.fromkeys(_NO_LABEL, "")
    for label in sorted(uses, key=lambda label: (len(label) - len(keys[label]), -uses[label], label)):
        usual.setdefault(keys[label], label)
    if changed := [f"{label} as {usual[key] or 'no topic'}" for label, key in keys.items() if usual[key] != label]:
        text = f"Read some labels in {name} as others: {listing(changed)}. --verbatim keeps them apart."
        notes.append(Note.choice("labels-respelt", text))
    lists = [list(filter(None, dict.fromkeys(usual[keys[label]] for label in own))) for own in lists]
    if several := [own for own in lists if len(own) > 1]:
        text = f"Shared {counted(len(several), 'document')} of {name} equally among their labels, such as"
        notes.append(Note.choice("several-labels", f"{text} {listing(several[0])}. --verbatim takes each cell as one."))
    return lists


def read_bertopic(model: Any, name: str) -> Foreign:
    """Read BERTopic's label for each document. Labels follow people's coding better than its probabilities do."""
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
    """Return the labels, or None if they say no more than our own numbers from 0."""
    from_zero = [(parts and parts[1:]) for parts in map(numbered, labels)] == [(k, "") for k in range(len(labels))]
    return None if from_zero or not any(labels) else labels
