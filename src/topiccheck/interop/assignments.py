"""Token assignments from any tool, given as plain lists."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from topiccheck import limits
from topiccheck.corpus.read.tables import read_table
from topiccheck.corpus.types import Corpus, Tokens, Variable
from topiccheck.errors import InputError
from topiccheck.notes import announce
from topiccheck.options import Options
from topiccheck.questions.groups import comparable, small_groups, small_groups_note
from topiccheck.questions.variables import read_variables


def read_assignments(
    words: Any, topics: Any, documents: Any, by: Any, unit: Any
) -> tuple[Tokens, np.ndarray, pd.Index, pd.Index, pd.DataFrame]:
    """The tokens, their topics, the topics' names, the vocabulary, and the documents' columns."""
    word, vocabulary = _encode("words", words)
    topic, topic_names = _encode("topics", topics)
    document, ids = _encode("documents", documents)
    if not len(word) == len(topic) == len(document):
        lengths = f"{len(word):,}, {len(topic):,} and {len(document):,}"
        raise InputError(f"words, topics and documents each need a value for every token, but have {lengths}.")
    topic, topic_names = _number_topics(topic, topic_names)
    given = {"by": by} if unit is None else {"by": by, "unit": unit}
    columns = pd.DataFrame({name: _by_document(name, values, document, ids) for name, values in given.items()})

    if (topic < 0).any():
        word, document, topic = word[topic >= 0], document[topic >= 0], topic[topic >= 0]
    if (document[1:] < document[:-1]).any():
        order = np.argsort(document, kind="stable")
        word, document, topic = word[order], document[order], topic[order]
    tokens = Tokens(word, np.searchsorted(document, np.arange(len(ids) + 1, dtype=np.int32)), len(vocabulary))
    return tokens, topic, topic_names, vocabulary, columns.assign(id=ids)


def _series(name: str, values: Any) -> pd.Series:
    try:
        if isinstance(values, str) or not len(values):
            raise TypeError
        return pd.Series(values if isinstance(values, pd.Series | list | tuple | Mapping) else np.asarray(values))
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a list or array of one dimension, and not empty.") from None


def _encode(name: str, values: Any) -> tuple[np.ndarray, pd.Index]:
    """int32 [token]: an index into the distinct values, which come sorted."""
    series = _series(name, values)
    if len(series) > limits.MAX_TOKENS:
        raise InputError(f"{name} has {len(series):,} tokens, and the limit is {limits.MAX_TOKENS:,}. Use a sample.")
    try:
        codes, distinct = series.factorize(sort=True)
    except TypeError:
        raise InputError(f"{name} must be flat, with one string or number for each token. Join its lists.") from None
    if codes.min() < 0:
        raise InputError(f"{name} has no value at position {codes.argmin():,}. Leave that token out.")
    distinct = pd.Index(distinct.tolist())
    if distinct.dtype.kind == "f" and (distinct % 1 == 0).all():
        distinct = distinct.astype(np.int64)
    return codes.astype(np.int32), distinct


def _number_topics(topic: np.ndarray, names: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Take the topic -1 out of the names, so that its tokens have the code -1."""
    if names.dtype.kind == "f":
        raise InputError("topics must give each token's topic as a whole number or a name, but holds fractions.")
    if names[0] == -1:
        topic, names = topic - 1, names[1:]
    if not 0 < len(names) <= limits.MAX_TOPICS:
        raise InputError(
            f"topics has {len(names):,} different topics, and needs from 1 to {limits.MAX_TOPICS:,}. "
            "Check the order of the arguments: words, topics, documents."
        )
    return topic, names


def _by_document(name: str, values: Any, document: np.ndarray, ids: pd.Index) -> pd.Series:
    """[document]: its value, by id, position or token. Where that could be read in two ways, it is refused."""
    series = _series(name, values)
    if len(series) == len(document) > len(ids):
        by_token = series.set_axis(document)
        if (by_token.groupby(level=0).nunique(dropna=False) > 1).any():
            raise InputError(f"{name} has a value for each token, but differs within a document. Give one a document.")
        return by_token[~by_token.index.duplicated()].sort_index()
    if series.index.has_duplicates:
        raise InputError(
            f"{name} has more than one value for the document {series.index[series.index.duplicated()][0]}."
        )
    places = series.index.get_indexer(ids)
    if (places < 0).any():
        raise InputError(
            f"{name} has {len(series):,} values, but none for the document {ids[places < 0].tolist()[0]!r}. "
            "Give a dict or Series by the documents' ids, or a list if they are numbered from 0."
        )
    unnamed_index = isinstance(values, pd.Series) and series.index.name is None
    if unnamed_index and ids.dtype.kind == "i" and ids[-1] < len(series) and (places != ids).any():
        raise InputError(
            f"The documents' numbers could mean the index of {name} or its positions, which differ. "
            f"Pass {name}.to_dict() for the index, or {name}.to_numpy() for the positions."
        )
    return series.iloc[places].reset_index(drop=True)


def read_variable(columns: pd.DataFrame, tokens: Tokens, grouping: bool, options: Options) -> Variable:
    """Read dates, periods and units as an audit does."""
    table = read_table(columns, options, None).assign(tokens=tokens.lengths, dropped="")
    if grouping or not table["by"].str.contains(r"\d").any():
        if options.period is not None:
            raise InputError("period needs dates, but by holds groups. Leave period out.")
        options = options.updated({"time": None, "by": "by"})
    rows = np.arange(len(table))
    try:
        variables, notes = read_variables(Corpus(table, rows, rows, tokens, []), options)
    except InputError as error:
        raise InputError(f"{error} If by holds groups, pass grouping=True." if options.time else error) from None
    (variable,) = variables
    if not variable.is_time:
        small = small_groups(variable.codes, variable.unit, len(variable.labels))
        notes += small_groups_note(variable.name, variable.labels, small, variable.evidence)
    announce(notes)
    return comparable(variable)
