"""Reading a live gensim model, which has neither documents nor assignments of its own."""

import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.corpus.read.counts import is_matrix, name_words
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.interop.documents import read_corpus
from topiccheck.interop.tools.gensim_pairs import pair_matrix
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.from_arrays import require_topics, scaled_rows
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import Options

KINDS = ("LdaModel", "LdaMulticore")
_STEPS = 200  # at least: gensim's default of 50 leaves some documents' shares unsettled
_CHUNK = 2000


def read_gensim(model: Any, name: str, corpus: Any, unweighted: Any, options: Options) -> Foreign:
    """If the corpus is tfidf[bow], `unweighted` is bow. The shares come from the one, the tokens from the other."""
    if (kind := type(model).__name__) not in KINDS:
        raise InputError(
            f"{name} is gensim's {kind}, and only its {' and '.join(KINDS)} are read whole. If it is a topic model, "
            "give its shares: tc.check(model[bow], corpus=bow, word_list=dictionary)."
        )
    if corpus is None:
        raise InputError(
            f"{name} is a gensim model, which does not keep its documents. Give what it was fitted on, as corpus=bow "
            "or corpus=tfidf[bow]."
        )
    require_topics(model.num_topics, name)
    vocabulary = [str(model.id2word.get(word, word)) for word in range(model.num_terms)]
    weights, notes = _weights(corpus, vocabulary, options), []
    if weights is None or unweighted is not None:
        documents = read_corpus(corpus if weights is None else list(unweighted), vocabulary, options)
    else:
        documents = Documents(name, np.diff(weights.indptr) == 0, vocabulary=vocabulary)
        text = (
            "The corpus holds weights, not counts, so the tokens are unknown. To check drift and stability too, give "
            "corpus=tfidf[bow] as it is, without making a list of it."
        )
        notes.append(Note.omitted("corpus-of-weights", text))
    if weights is None:
        assert documents.tokens is not None
        weights = documents.tokens.counts()
        notes += _other_weights(model, documents.tokens.lengths, name)
    parts = _infer(model, weights, options.seed), model.get_topics()
    doc_topic, topic_word = (scaled_rows(part, lambda row: name)[0] for part in parts)
    run = Run(doc_topic, topic_word, alpha=np.asarray(model.alpha, float), beta=float(np.mean(model.eta)))
    return Foreign(f"gensim {kind}", documents, run, optimized=bool(model.optimize_alpha), notes=tuple(notes))


def _weights(corpus: Any, vocabulary: list[str], options: Options) -> sparse.csr_array | None:
    """[document, the model's word], if the corpus holds weights such as tf-idf. None for counts or texts."""
    if not is_matrix(corpus):
        return None
    matrix = sparse.csr_array(corpus) if hasattr(corpus, "shape") else pair_matrix(corpus, "The corpus", 0)
    if (matrix.data % 1 == 0).all():
        return None
    scaled_rows(matrix, lambda row: f"The corpus, row {row},")  # only to refuse a negative weight
    listed = vocabulary if options.word_list is None else options.word_list
    _, words = name_words(Tokens(np.empty(0, np.int32), np.zeros(1), matrix.shape[1]), listed, options.encoding, True)
    places = pd.Index(vocabulary).get_indexer((words or [])[: matrix.shape[1]])
    return matrix @ sparse.eye_array(len(vocabulary) + 1, format="csr")[places][:, :-1]  # -1: a word that it lacks


def _other_weights(model: Any, lengths: np.ndarray, name: str) -> list[Note]:
    """The model's statistics add up to a blend of the mean document lengths in the chunks that it was fitted on."""
    state = getattr(model, "state", None)
    if state is None or not state.numdocs:
        return []
    fitted, size = state.sstats.sum() / state.numdocs, model.chunksize or len(lengths)
    means = [lengths[first : first + size].mean() for first in range(0, len(lengths), size)]
    if 0.7 * min(means) <= fitted <= max(means) / 0.7:
        return []
    text = (
        f"The documents that {name} was fitted on weighed {fitted:.3g} on average, and these have {lengths.mean():.3g} "
        "tokens. If it was fitted on tf-idf, these shares are not the model's own: give corpus=tfidf[bow] instead."
    )
    return [Note.warning("fitted-on-weights", text)]


def _infer(model: Any, weights: sparse.csr_array, seed: int) -> np.ndarray:
    """The variational parameters [document, topic], since get_document_topics leaves out the small shares."""
    model = copy.copy(model)  # inference draws its start from the model's generator, which is the user's
    model.random_state = np.random.RandomState(np.random.MT19937(seed))
    model.iterations = max(model.iterations, _STEPS)
    parts = []
    for first in range(0, weights.shape[0], _CHUNK):
        chunk = weights[first : first + _CHUNK].tolil()
        bags = [list(zip(words, times, strict=True)) for words, times in zip(chunk.rows, chunk.data, strict=True)]
        parts.append(model.inference(bags)[0])
    return np.vstack(parts)
