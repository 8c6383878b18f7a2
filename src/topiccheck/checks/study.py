"""A finished audit or check: what was asked, of which documents, with which runs, and what was found."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from topiccheck.checks.findings import Answer, Findings
from topiccheck.checks.subset import Subset
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.types import Ensemble
from topiccheck.judgements.coding import Coding
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.question import Question


@dataclass(frozen=True)
class Study:
    options: Options  # with the choices made for the user filled in
    corpus: Corpus
    ensemble: Ensemble
    findings: Findings
    holdout_shares: Distributions | None = None  # [held-out document, topic], under the reported model
    input_notes: tuple[Note, ...] = ()  # about the fit, so they hold for any question
    answers: dict[str, Answer] = field(default_factory=dict)  # each check's part of the findings
    coding: Coding = field(default_factory=Coding, compare=False)  # it has a file of its own
    embeddings: dict[str, np.ndarray] = field(default_factory=dict, compare=False)  # as in Case

    @cached_property
    def question(self) -> Question:
        return Question(self.corpus, self.options)

    @cached_property
    def narrowed(self) -> "Study":
        """With only the documents of the curves and effects, which a question's --where may have made fewer."""
        if not self.options.subset:
            return self
        subset = Subset.of(self.question)
        within, ensemble = subset.question, subset.narrow(self.ensemble, self.question)
        return replace(self, options=within.options, corpus=within.corpus, ensemble=ensemble)
