"""Reading a live scikit-learn LDA or NMF, alone or at the end of a pipeline that begins with a vectorizer."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from topiccheck.corpus.read.counts import is_matrix, matrix_tokens, name_words
from topiccheck.corpus.reading import excerpt
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.interop.runs import require_topics, scaled_rows
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import Options

KINDS = {"LatentDirichletAllocation": "lda", "NMF": "gap", "MiniBatchNMF": "gap"}  # and the nearest of our models


def read_sklearn(model: Any, name: str, corpus: Any, options: Options) -> Foreign:
    steps = [step for _, step in model.steps] if hasattr(model, "steps") else [model]
    fitted, kind, notes = steps[-1], type(steps[-1]).__name__, []
    if kind not in KINDS or not hasattr(fitted, "components_"):
        raise InputError(f"{name} is not a fitted {' or '.join(KINDS)}. Give one, or a matrix of documents by topics.")
    require_topics(len(fitted.components_), name)
    n_words, excerpts = fitted.components_.shape[1], None
    if hasattr(steps[0], "vocabulary_"):
        corpus = None if corpus is None or isinstance(corpus, str) or sparse.issparse(corpus) else list(corpus)
        if not corpus or not all(isinstance(text, str | list) for text in corpus):
            raise InputError(f"{name} begins with a vectorizer. Give the list of its texts as corpus=texts.")
        matrix, word_list = _counts(steps[0], corpus), steps[0].vocabulary_
        excerpts = list(map(excerpt, corpus))
    else:
        matrix = corpus.to_numpy() if hasattr(corpus, "columns") else corpus
        word_list = getattr(model, "feature_names_in_", None) if options.word_list is None else options.word_list
        if isinstance(matrix, list) or not is_matrix(matrix):
            raise InputError(f"{name} does not keep its documents. Give the matrix that it was fitted on as corpus=X.")
    if matrix.shape[1] != n_words:
        raise InputError(
            f"{name} has {n_words:,} words, and the corpus has {matrix.shape[1]:,}. Give what it was fitted on."
        )
    try:
        weights = model.transform(corpus)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} cannot transform the corpus ({error}). Give what it was fitted on.") from error

    matrix, tokens = sparse.csr_array(matrix), None
    if (matrix.data % 1 == 0).all():
        tokens = matrix_tokens(matrix, "The corpus")
    else:
        text = (
            "The corpus holds weights such as tf-idf, not counts, so the tokens are unknown. To check drift and "
            "stability, give the whole Pipeline, vectorizer included, and corpus=texts."
        )
        notes.append(Note("omitted", text))
    _, words = name_words(Tokens(np.empty(0, np.int32), np.zeros(1, np.int64), n_words), word_list, options.encoding)
    if words is None:
        notes.append(Note("warning", "The words have no names. Give word_list=vectorizer.get_feature_names_out()."))
    topic_word, sizes = scaled_rows(fitted.components_, lambda row: name)
    if KINDS[kind] == "gap":  # only the product W H is determined, so W alone does not give shares
        weights = np.asarray(weights) * sizes
        notes.append(Note("choice", f"A share in {name} is the topic's part of the document's row of W × H."))
    doc_topic, totals = scaled_rows(np.asarray(weights), lambda row: name)
    run = Run(doc_topic, topic_word, family=KINDS[kind])
    if KINDS[kind] == "lda":
        alpha = np.full(len(sizes), float(fitted.doc_topic_prior_))
        run = replace(run, alpha=alpha, beta=float(fitted.topic_word_prior_))
    vocabulary = words or [f"word_{word}" for word in range(n_words)]
    empty = (totals == 0) | (matrix.sum(axis=1) == 0)
    documents = Documents(name, empty, None, tokens, vocabulary, excerpts=excerpts)
    return Foreign(f"scikit-learn {kind}", documents, run, notes=tuple(notes))


def _counts(vectorizer: Any, texts: list[Any]) -> Any:
    """A TfidfVectorizer is a CountVectorizer that goes on to weigh its counts."""
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer.transform(vectorizer, texts)
