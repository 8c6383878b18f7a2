"""Reading a live gensim model, which has neither documents nor assignments of its own."""

import copy
from typing import Any

import numpy as np

from topiccheck.errors import InputError
from topiccheck.interop.documents import read_corpus
from topiccheck.interop.runs import require_topics, scaled_rows
from topiccheck.interop.types import Foreign
from topiccheck.models.run import Run
from topiccheck.options import Options

KINDS = ("LdaModel", "LdaMulticore")
_STEPS = 200  # at least: gensim's default of 50 leaves some documents' shares unsettled
_CHUNK = 2000


def read_gensim(model: Any, name: str, corpus: Any, options: Options) -> Foreign:
    """Shares are the normalised variational parameters, since get_document_topics leaves out the small ones."""
    if (kind := type(model).__name__) not in KINDS:
        raise InputError(
            f"{name} is gensim's {kind}, and only its {' and '.join(KINDS)} are read whole. "
            "Give a matrix with a row of shares for each document."
        )
    if corpus is None:
        raise InputError(f"{name} is a gensim model, which does not keep its documents. Give them as corpus=bow.")
    require_topics(model.num_topics, name)
    vocabulary = [str(model.id2word.get(word, word)) for word in range(model.num_terms)]
    documents = read_corpus(corpus, vocabulary, options)
    assert documents.tokens is not None
    counts = documents.tokens.counts()
    model = copy.copy(model)  # inference draws its start from the model's generator, which is the user's
    model.random_state = np.random.RandomState(np.random.MT19937(options.seed))
    model.iterations = max(model.iterations, _STEPS)
    weights = []
    for first in range(0, counts.shape[0], _CHUNK):
        chunk = counts[first : first + _CHUNK].tolil()
        bags = [list(zip(words, times, strict=True)) for words, times in zip(chunk.rows, chunk.data, strict=True)]
        weights.append(model.inference(bags)[0])
    doc_topic, topic_word = (
        scaled_rows(part, lambda row: name)[0] for part in (np.vstack(weights), model.get_topics())
    )
    run = Run(doc_topic, topic_word, alpha=np.asarray(model.alpha, float), beta=float(np.mean(model.eta)))
    return Foreign(f"gensim {kind}", documents, run, optimized=bool(model.optimize_alpha))
