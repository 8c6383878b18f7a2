"""Writing the arguments of pyLDAvis.prepare as one JSON object."""

import json
import re
from typing import IO

import numpy as np

from topiccheck.corpus.types import Corpus
from topiccheck.models.distributions import Distributions
from topiccheck.models.missing_words import in_topics, tokens_in_topics
from topiccheck.models.run import Run

MAX_CELLS = 5_000_000  # documents times topics
# pyLDAvis takes topic 0 to mean that none is selected, so its numbers must start at 1.
_AXES = {"xlab": "PC1 (circle n is topiccheck's topic n - 1)", "ylab": "PC2"}
MARK = re.compile(re.escape(json.dumps({"plot_opts": _AXES})[:-1].encode()))
_SMALLEST = 1e-12  # pyLDAvis takes logarithms


def write_pyldavis(corpus: Corpus, run: Run, file: IO[bytes]) -> None:
    """pyLDAvis uses the documents only to size the topics, so those of a large corpus are pooled into one."""
    assert run.topic_word is not None
    inside = in_topics(run.doc_topic)
    used = np.flatnonzero(inside > 0)
    doc_topic, lengths = run.doc_topic.take_rows(used), (corpus.weights * inside)[used]
    mean = doc_topic.mean(corpus.weights[used]) * (corpus.weights[used].sum() / lengths.sum())
    if len(lengths) * run.n_topics > MAX_CELLS:
        doc_topic, lengths = Distributions.from_matrix(mean[None]), lengths.sum(keepdims=True)
    if corpus.tokens is None or run.assignments is None:
        frequency = run.topic_word.mean(mean) * lengths.sum()
    else:
        tokens, _ = tokens_in_topics(corpus.tokens, run.assignments, run.n_topics)
        frequency = np.bincount(tokens.words, minlength=len(corpus.vocabulary))
    arguments = {
        "plot_opts": _AXES,
        "sort_topics": False,
        "vocab": corpus.vocabulary,
        "term_frequency": frequency.tolist(),
        "doc_lengths": np.maximum(lengths.round(), 1).astype(int).tolist(),
    }
    file.write(json.dumps(arguments)[:-1].encode())
    for key, shares in (("topic_term_dists", run.topic_word), ("doc_topic_dists", doc_topic)):
        file.write(f', "{key}": ['.encode())
        for rows, block in shares.blocks():
            np.maximum(block, _SMALLEST, out=block)
            block /= block.sum(axis=1, keepdims=True)
            file.write(b"," * (rows.start > 0) + json.dumps(block.tolist())[1:-1].encode())
        file.write(b"]")
    file.write(b"}\n")
