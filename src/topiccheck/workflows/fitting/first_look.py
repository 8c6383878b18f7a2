"""Provisional topics, shown early in a fit so that a word that does not belong costs the user little time."""

import numpy as np
from scipy import sparse

from topiccheck.notes import logger

CODE = "provisional-topics"
MOST_TOPICS, WORDS = 100, 8


def announce_topics(vocabulary: list[str], weights: sparse.csr_array) -> None:
    """Log the top words of the largest topics in weights [topic, word]. The record has them as a list too.

    They get no numbers or sizes, since those would not be the result's.
    """
    sizes, topics = weights.sum(axis=1), []
    for topic in np.argsort(-sizes, kind="stable")[: min(MOST_TOPICS, np.count_nonzero(sizes))]:
        row = weights[[topic]]
        topics.append([vocabulary[word] for word in row.indices[np.argsort(-row.data, kind="stable")[:WORDS]]])
    lines = [
        "Some provisional topics, from early in one run. They are unchecked, and will change:",
        *(f"  {' '.join(words)}" for words in topics),
        "To leave words out, stop with Ctrl-C, and start again with --more-stopwords WORD,WORD.",
    ]
    logger.info("\n".join(lines), extra={"code": CODE, "topics": topics})
