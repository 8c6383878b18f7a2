"""The one type that any fitted model becomes, whichever tool made it."""

from dataclasses import dataclass, field, replace

import numpy as np

from topiccheck.corpus.types import Tokens
from topiccheck.models.distributions import Distributions


@dataclass(frozen=True)
class Run:
    """One fitted model. What its source did not supply is None."""

    doc_topic: Distributions  # [document, topic]
    topic_word: Distributions | None = None  # [topic, word]
    assignments: np.ndarray | None = None  # uint16 [token]: each token's topic in one state
    alpha: np.ndarray | None = None  # float64 [topic]: the pseudo-count that each topic adds to a document
    beta: float | None = None  # the pseudo-count that each word adds to a topic
    family: str = "lda"  # whose inference reads new documents
    trace: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # rows of (sweep, log-likelihood per token)

    @property
    def n_topics(self) -> int:
        return self.doc_topic.shape[1]

    def select(self, keep: np.ndarray, tokens: Tokens | None = None) -> "Run":
        """Return the run for the documents where keep[document] is true. Its assignments need all their `tokens`."""
        known = self.assignments
        assignments = None if known is None or tokens is None else known[np.repeat(keep, tokens.lengths)]
        return replace(self, doc_topic=self.doc_topic.take_rows(np.flatnonzero(keep)), assignments=assignments)
