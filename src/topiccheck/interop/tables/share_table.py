"""Reading documents' shares from a matrix, or from a table that may have ids and metadata beside them."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck import limits
from topiccheck.corpus.columns import counted, listing, plain, questions
from topiccheck.corpus.ids import is_shuffled, repeated
from topiccheck.errors import InputError
from topiccheck.interop.tables.cells import ModelTable, TableColumn, numbered, topic_order
from topiccheck.interop.tables.table_rows import counts_rows, id_column, is_ours, read_ids, read_metadata
from topiccheck.interop.tools import topicgpt
from topiccheck.interop.tools.gensim_pairs import pair_matrix, written_pairs
from topiccheck.interop.tools.labels import BERTOPIC, LABELS, outlier_column, own_labels, read_labels
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.distributions import Distributions
from topiccheck.models.from_arrays import require_topics, scaled_rows
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import Options

VALUE_TITLES = ("share", "gamma", "theta", "beta", "probability", "prob", "proportion", "weight", "score", "value")
_DOCUMENT_INFO = (
    *("document", "name", "customname", "representation", "representative_docs"),
    *("top_n_words", "probability", "representative_document"),
)
_LABEL_TITLES = ("topic", "dominant_topic", "dominant topic", "cluster", "label", "topics", "labels")
_DOMINANT_INFO = ("topic_perc_contrib", "perc_contribution", "keywords", "topic_keywords")  # beside gensim's labels
_TOLERANCE = 0.03  # by which rounded shares may miss 1


class ShareTable(NamedTuple):
    weights: Any  # [row, topic], as written
    labels: list[str]  # [topic]
    key: TableColumn | None  # the ids
    rest: ModelTable  # a row per document, and the columns that are not topics
    notes: list[Note]


def read_matrix(matrix: Any, name: str) -> Foreign:
    weights = as_matrix(matrix, name)
    require_topics(weights.shape[1], name)
    doc_topic, totals = scaled_rows(weights, lambda row: f"{name}, row {row},")
    notes = _scaling_notes(totals, ModelTable(name, []))
    return Foreign("document-by-topic matrix", Documents(name, totals == 0), Run(doc_topic), notes=tuple(notes))


def as_matrix(values: Any, name: str) -> Any:
    try:
        matrix = values if sparse.issparse(values) else np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a matrix of numbers, with rows of one length.") from error
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"{name} must be a matrix with rows and columns, but its shape is {matrix.shape}.")
    return matrix


def find_shares(table: ModelTable, options: Options) -> ShareTable:
    key, topic, value = id_column(table, options), table.find("topic"), table.find(*VALUE_TITLES)
    topics, notes = _topic_columns(table, key, options)
    if paired := _paired_shares(table, key, options):
        return paired
    if key and topic and value and not (len(topics) > 1 and _sum_to_one(topics)):  # a row per document and topic
        weights, rows, labels = pivot(table, key, topic, value)
        if is_shuffled(TableColumn(key.title, key.cells[rows]).texts()):  # the pairs may be sorted in any way
            order = np.argsort(key.numbers[rows])
            weights, rows = weights[order], rows[order]
        others = [
            TableColumn(column.title, column.cells[rows]) for column in table.columns if column not in (topic, value)
        ]
        rest = ModelTable(table.name, others, None if table.lines is None else table.lines[rows])
        return ShareTable(weights, labels, rest.find(key.title), rest, [])
    if not topics:
        titles = listing([column.title for column in table.columns if column.title], 10) or "no header"
        raise InputError(
            f"{table.name} is not a model that can be read. As a table, it has {titles}, but no columns of "
            "shares. Give a MALLET state or doc-topics file, a tomotopy model, or a table with a column per topic."
        )
    if notes and not _sum_to_one(topics):  # some columns of numbers were taken, and others were not
        raise InputError(
            f"No columns of {table.name} sum to 1, so it is not clear which of its numbers are the topics, perhaps "
            f"{listing(column.title for column in topics)}. Name the topics' columns topic_0, topic_1 and so on."
        )
    rest = replace(table, columns=[column for column in table.columns if column not in topics])
    weights, labels = table.matrix(topics), [column.title for column in topics]
    if is_ours(table) and ((outside := 1 - weights.sum(axis=1)) > _TOLERANCE).any():  # we write no column for outliers
        weights, labels = np.column_stack([outside.clip(0), weights]), ["-1", *labels]
    return ShareTable(weights, labels, key, rest, notes)


def _paired_shares(table: ModelTable, key: TableColumn | None, options: Options) -> ShareTable | None:
    """gensim's pairs of a topic and its share, saved in one column or spread over several."""
    pairs = {
        column: found for column in table.columns if not column.is_numeric and (found := written_pairs(column.texts()))
    }
    if not pairs:
        return None
    documents = [[pair for cell in row for pair in cell] for row in zip(*pairs.values(), strict=True)]
    weights = pair_matrix(documents, table.name, options.topics or 0)
    rest = replace(table, columns=[column for column in table.columns if column not in pairs])
    return ShareTable(weights, list(map(str, range(weights.shape[1]))), None if key in pairs else key, rest, [])


def read_shares(table: ModelTable, options: Options) -> Foreign:
    if len(table.columns) > 2 * limits.MAX_TOPICS:  # whatever metadata it has
        require_topics(len(table.columns), table.name)
    if clusters := read_label_table(table, options):
        return clusters
    weights, labels, key, table, notes = find_shares(table, options)
    order = topic_order(labels)
    doc_topic, totals = scaled_rows(weights[:, order], table.place)
    notes += _scaling_notes(totals, table)
    doc_topic, labels = without_outliers(doc_topic, [labels[column] for column in order])
    require_topics(len(labels), table.name)
    ids, columns = read_ids(key, table, notes), read_metadata(key, table, len(totals))
    documents = Documents(table.name, totals == 0, ids, columns=columns, written=None if key else table.written)
    return Foreign("document-by-topic table", documents, Run(doc_topic), labels=own_labels(labels), notes=tuple(notes))


def without_outliers(doc_topic: Distributions, labels: list[str]) -> tuple[Distributions, list[str]]:
    """The share of topic -1 is text in no topic, so its rows then sum to less than 1."""
    if (outside := outlier_column(labels)) is None:
        return doc_topic, labels
    kept = np.delete(np.arange(len(labels)), outside)
    return doc_topic.take_columns(kept), [labels[column] for column in kept]


def read_label_table(table: ModelTable, options: Options) -> Foreign | None:
    """A row for each document with its one topic, such as BERTopic's get_document_info. None for any other table."""
    topic = table.find(*_LABEL_TITLES)
    if not table.find("topic") and (assigned := topicgpt.assigned_topics(table)):
        responses, prompts, texts = map(table.find, topicgpt.COLUMNS)
        topic = TableColumn("responses", np.array(assigned, object))
        return _of_labels(table, topic, [responses, prompts, texts], options, LABELS, texts.texts() if texts else None)
    if table.find("topic") and table.find("count") and table.find("representation"):
        raise InputError(f"{table.name} is BERTopic's list of topics. Give model.get_document_info(texts) instead.")
    if topic and (texts := table.find("document")) and table.find("top_n_words", "representation"):
        theirs = [table.find(title) for title in _DOCUMENT_INFO]
        return _of_labels(table, topic, theirs, options, BERTOPIC, texts.texts())
    key = id_column(table, options) if len(table.columns) > 1 else None
    free = [column for column in table.columns if column is not key]
    topic = topic or (free[0] if len(free) == 1 and not numbered(free[0].title.removeprefix("0")) else None)
    if topic is None or topic.is_fractional or (key and table.find(*VALUE_TITLES) and repeated(key.texts())):
        return None
    if _paired_shares(table, key, options):
        return None
    shares = [column for column in _topic_columns(table, key, options)[0] if column is not topic]
    if len(_numbered_series(shares, table.name)) > 1 or sum(column.is_fractional for column in shares) > 1:
        return None
    if (len(shares) > 1 and _sum_to_one(shares)) or not (topic.is_numeric or table.find(*_LABEL_TITLES)):
        return None
    theirs = [table.find(title) for title in _DOMINANT_INFO if plain(topic.title).startswith("dominant")]
    return _of_labels(table, topic, [table.find(*VALUE_TITLES), *theirs], options, LABELS, None)


def _of_labels(
    table: ModelTable,
    topic: TableColumn,
    unused: list[TableColumn | None],
    options: Options,
    source: str,
    texts: list[str] | None,
) -> Foreign:
    read = read_labels(topic.texts(), table.name, options.verbatim)
    notes = list(read.notes)
    if len(table.columns) > 2:
        text = f'Took the topics from the column "{listing([topic.title])}" of {table.name}.'
        notes.append(
            Note.choice("label-column", text + ' To use another, name it "topic".' * (plain(topic.title) != "topic"))
        )
    rest = replace(table, columns=[column for column in table.columns if column not in (topic, *unused)])
    key = id_column(rest, options) if rest.columns else None
    documents = replace(read.documents, ids=read_ids(key, rest, notes), columns=read_metadata(key, rest, len(table)))
    return replace(read, source=source, documents=documents, notes=tuple(notes), texts=texts)


def pivot(
    table: ModelTable, row: TableColumn, column: TableColumn, value: TableColumn
) -> tuple[sparse.csr_array, np.ndarray, list[str]]:
    """A long table as a matrix, with the table's first row for each of its rows, and its columns' labels."""
    (rows, _), (columns, labels) = (pd.factorize(np.array(part.texts(), object)) for part in (row, column))
    if len(again := np.flatnonzero(pd.Series(rows * len(labels) + columns).duplicated())):
        cells = listing([row.cells[again[0]], column.cells[again[0]]])
        raise InputError(f"{table.place(again[0])} repeats {cells}. Keep one row for each pair.")
    values = table.matrix([value])[:, 0]
    scaled_rows(values[:, None], table.place)  # only to name the line of a negative value
    return sparse.csr_array((np.nan_to_num(values), (rows, columns))), np.unique(rows, return_index=True)[1], [*labels]


def _topic_columns(
    table: ModelTable, key: TableColumn | None, options: Options
) -> tuple[list[TableColumn], list[Note]]:
    """The first likely set of columns that sums to 1. Failing that, the numbered ones, or those with fractions."""
    asked = set(map(plain, questions(options)))
    free = [column for column in table.columns if column is not key and plain(column.title) not in asked]
    series = _numbered_series(free, table.name)
    numeric = [column for column in free if column.is_numeric and not (len(table) > 2 and counts_rows(column))]
    small = [column for column in numeric if column.numbers[np.isfinite(column.numbers)].max() <= 1.001]
    fractions = [column for column in numeric if column.is_fractional or not np.nan_to_num(column.numbers).any()]
    fractions = fractions if any(column.is_fractional for column in fractions) else []
    likely = [series, small, [column for column in fractions if column in small], fractions, numeric]
    chosen = next(filter(_sum_to_one, likely), series or fractions or (numeric if len(numeric) > 1 else []))
    left = [column.title or "one without a title" for column in numeric if column not in chosen]
    if chosen is series or not left:
        return chosen, []
    text = (
        f"Took {counted(len(chosen), 'column')} of {table.name} as topics, and not {listing(left)}. "
        "If that is wrong, name the topics' columns topic_0, topic_1 and so on."
    )
    return chosen, [Note.choice("topic-columns", text)]


def _numbered_series(columns: list[TableColumn], name: str) -> list[TableColumn]:
    """Columns such as V1, V2 and V3: those named for topics if there are some, else the longest such series."""
    groups = defaultdict(list)
    for column in columns:
        if (parts := numbered(column.title)) and (column.is_numeric or np.isnan(column.numbers).all()):
            groups[parts[0]].append(column)
    ranks = {prefix: (len(group) > 1 and "topic" in prefix, len(group)) for prefix, group in groups.items()}
    prefix = max(ranks, key=ranks.__getitem__, default="")
    series = groups[prefix] if len(groups[prefix]) > 1 or "topic" in prefix else []
    if twice := repeated([column.title for column in series]):
        raise InputError(f"{name} has two columns named {listing(twice)}. Rename or remove one.")
    return series


def _sum_to_one(columns: list[TableColumn]) -> bool:
    """Whether nearly all rows with anything in them sum to 1, or to 100 percent."""
    totals = np.asarray(sum(np.nan_to_num(column.numbers, posinf=0, neginf=0).clip(0, 1e9) for column in columns))
    totals = totals[totals > 0]
    return len(totals) > 0 and any((np.abs(totals / whole - 1) < _TOLERANCE).mean() >= 0.8 for whole in (1, 100))


def _scaling_notes(totals: np.ndarray, table: ModelTable) -> list[Note]:
    used = totals > 0
    if not used.any():
        raise InputError(f"{table.name} has no shares above 0. Give a row of shares for each document.")
    usual = np.median(totals[used])
    whole = 100 if abs(usual / 100 - 1) < _TOLERANCE else 1
    odd = np.flatnonzero(used & (np.abs(totals / whole - 1) >= _TOLERANCE))
    if not len(odd):
        return []
    if len(odd) > used.sum() / 5:
        span = f"{totals[used].min():.3g} to {totals[used].max():.3g}"
        return [Note.warning("shares-scaled", f"The rows of {table.name} sum to {span}. Each was scaled to sum to 1.")]
    if totals[row := odd[totals[odd].argmax()]] > 1.5 * whole:
        raise InputError(
            f"{table.place(row)} sums to {totals[row]:.4g}, and other rows sum to {whole}. "
            "Mend it, or remove it if it is a row of totals."
        )
    others = f", and {counted(len(odd) - 1, 'other row')} of it missed {whole} too" * (len(odd) > 1)
    text = f"{table.place(odd[0])} sums to {totals[odd[0]]:.3g}{others}. Rows were scaled to sum to 1."
    return [Note.warning("shares-scaled", text)]
