"""Reading a live scikit-learn LDA or NMF, alone or anywhere in a pipeline."""

from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from topiccheck.corpus.columns import as_text, listing
from topiccheck.corpus.excerpts import excerpt
from topiccheck.corpus.read.counts import is_matrix, matrix_tokens, name_words
from topiccheck.corpus.texts import keep_texts
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.from_arrays import require_topics, scaled_rows
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import Options

KINDS = {"LatentDirichletAllocation": "lda", "NMF": "gap", "MiniBatchNMF": "gap"}  # and the nearest of our models


class _Seen(NamedTuple):
    data: Any  # [document, word]: what the topic model is given
    counts: Any  # the same before any weighting, as far as that is known
    words: list[str] | None
    texts: list[str] | None


def read_sklearn(model: Any, name: str, corpus: Any, options: Options) -> Foreign:
    steps = _steps(model)
    place = max((n for n, step in enumerate(steps) if type(step).__name__ in KINDS), default=None)
    if place is None or not hasattr(steps[place], "components_"):
        own = "model.labels_" if hasattr(model, "labels_") else "a label or a row of shares for each document"
        raise InputError(f"{name} is not a fitted {' or '.join(KINDS)}. Give one, or {own} with corpus=texts.")
    fitted, kind, notes = steps[place], type(steps[place]).__name__, []
    require_topics(len(fitted.components_), name)
    if later := [type(step).__name__ for step in steps[place + 1 :]]:
        text = f"Took the shares from the {kind} in {name}, before its {listing(later)}."
        notes.append(Note.choice("pipeline-step", text))
    n_words = fitted.components_.shape[1]
    try:
        seen = _follow(steps[:place], model, name, corpus, options)
        if seen.data.shape[1] != n_words:
            raise InputError(
                f"{name} has {n_words:,} words, and the corpus has {seen.data.shape[1]:,}. Give what it was fitted on."
            )
        weights = fitted.transform(seen.data)
    except InputError:
        raise
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        raise InputError(f"{name} cannot transform the corpus ({error}). Give what it was fitted on.") from error

    matrix, words, tokens = sparse.csr_array(seen.counts), seen.words, None
    if (matrix.data % 1 == 0).all():
        tokens = matrix_tokens(matrix, "The corpus")
    else:
        text = (
            "The corpus holds weights such as tf-idf, not counts, so the tokens are unknown. To check drift and "
            "stability, give the whole Pipeline, vectorizer included, and corpus=texts."
        )
        notes.append(Note.omitted("corpus-of-weights", text))
    if words is None:
        text = "The words have no names. Give word_list=vectorizer.get_feature_names_out()."
        notes.append(Note.warning("words-unnamed", text))
    topic_word, sizes = scaled_rows(fitted.components_, lambda row: name)
    if KINDS[kind] == "gap":  # only the product W H is determined, so W alone does not give shares
        weights = np.asarray(weights) * sizes
        text = f"A share in {name} is the topic's part of the document's row of W × H."
        notes.append(Note.choice("nmf-shares", text))
    doc_topic, totals = scaled_rows(np.asarray(weights), lambda row: name)
    run = Run(doc_topic, topic_word, family=KINDS[kind])
    if KINDS[kind] == "lda":
        alpha = np.full(len(sizes), float(fitted.doc_topic_prior_))
        run = replace(run, alpha=alpha, beta=float(fitted.topic_word_prior_))
    vocabulary = words or [f"word_{word}" for word in range(n_words)]
    empty = (totals == 0) | (matrix.sum(axis=1) == 0)
    documents = Documents(name, empty, None, tokens, vocabulary)
    if seen.texts is not None:
        documents = replace(documents, excerpts=list(map(excerpt, seen.texts)), texts=keep_texts(seen.texts))
    return Foreign(f"scikit-learn {kind}", documents, run, notes=tuple(notes))


def _steps(model: Any) -> list[Any]:
    """In the order in which they work, however pipelines and searches are nested."""
    if hasattr(model, "best_estimator_"):
        return _steps(model.best_estimator_)
    if hasattr(model, "steps"):
        return [inner for _, step in model.steps for inner in _steps(step)]
    branches = [branch for branch in getattr(model, "transformers_", ()) if branch[1] != "drop"]
    if len(branches) == 1:  # a ColumnTransformer that takes the texts from a frame
        return [itemgetter(branches[0][2]), *_steps(branches[0][1])]
    return [] if model is None or model == "passthrough" else [model]


def _follow(steps: list[Any], model: Any, name: str, corpus: Any, options: Options) -> _Seen:
    """Take the corpus through the steps before the topic model, and keep track of the counts of the words."""
    from sklearn.feature_extraction.text import CountVectorizer

    first = next((n for n, step in enumerate(steps) if isinstance(step, CountVectorizer)), None)
    if first is not None:
        if corpus is None or isinstance(corpus, str) or is_matrix(corpus):
            raise InputError(f"{name} has a vectorizer. Give the texts that it was fitted on as corpus=texts.")
        data, texts = corpus, _texts(corpus)
        for step in steps[:first]:
            data = getattr(step, "transform", step)(data)
            texts = texts or _texts(data)
        if hasattr(data, "columns"):
            raise InputError(f"{name} takes texts, not a whole table. Give their column, as corpus=frame['text'].")
        data, vectorizer, steps = list(data), steps[first], steps[first + 1 :]
        counts = CountVectorizer.transform(vectorizer, data)  # a TfidfVectorizer would go on to weigh them
        data, word_list = vectorizer.transform(data), vectorizer.vocabulary_
    else:
        data, counts, texts = corpus, corpus.to_numpy() if hasattr(corpus, "columns") else corpus, None
        word_list = getattr(model, "feature_names_in_", None) if options.word_list is None else options.word_list
        if steps and corpus is not None and not is_matrix(counts):
            raise _untraceable(name, steps[0])
        if isinstance(counts, list) or not is_matrix(counts):
            raise InputError(f"{name} does not keep its documents. Give the matrix that it was fitted on as corpus=X.")
    no_tokens = Tokens(np.empty(0, np.int32), np.zeros(1, np.int64), counts.shape[1])
    words = name_words(no_tokens, word_list, options.encoding)[1]
    for step in steps:
        data = step.transform(data)
        if hasattr(step, "get_support"):
            kept = step.get_support(indices=True)
            counts, words = sparse.csr_array(counts)[:, kept], words and [words[word] for word in kept]
        elif data.shape[1] != counts.shape[1]:
            raise _untraceable(name, step)
    return _Seen(data, counts, words, texts)


def _texts(data: Any) -> list[str] | None:
    if hasattr(data, "columns") or not all(isinstance(text, str | list) for text in data):
        return None
    return list(map(as_text, data))


def _untraceable(name: str, step: Any) -> InputError:
    return InputError(
        f"The words cannot be followed through the {type(step).__name__} in {name}. Give its shares, and the topics' "
        "words are found from the texts: tc.check(model.transform(texts), corpus=texts)."
    )
