"""The one type that any fitted model becomes, whichever tool made it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from topiccheck.corpus.types import Tokens
from topiccheck.models.family import family
from topiccheck.models.shares import Shares


@dataclass(frozen=True)
class Run:
    """One fitted model. What its source did not supply is None."""

    doc_topic: Shares  # [document, topic]
    topic_word: Shares | None = None  # [topic, word]
    assignments: np.ndarray | None = None  # uint16 [token]: each token's topic in one state
    alpha: np.ndarray | None = None  # float64 [topic]: the pseudo-count that each topic adds to a document
    beta: float | None = None  # the pseudo-count that each word adds to a topic
    model: str = "lda"  # the family whose inference reads new documents
    trace: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))  # rows of (sweep, log-likelihood per token)

    @property
    def n_topics(self) -> int:
        return self.doc_topic.shape[1]

    def infer(self, tokens: Tokens, seed: int, **effort: Any) -> "Run":
        """The same topics, held fixed, with the shares and assignments of other documents.

        A document's result depends on its own words and the seed alone. Needs topic_word and alpha.
        """
        return family(self.model).infer(self, tokens, seed, **effort)
