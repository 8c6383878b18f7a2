"""A study: a fit, a question and a log of judgements, together with what the checks found for those three."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from topiccheck.checks.findings import CheckAnswer, Findings
from topiccheck.checks.stored import Stored
from topiccheck.checks.subset import Subset
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.divide import undivided
from topiccheck.ensemble.types import Ensemble
from topiccheck.fingerprint import fingerprint
from topiccheck.judgements.coding import Coding, coding_of
from topiccheck.judgements.log import Entry, Log
from topiccheck.judgements.other_fit import LEADING, Words, split_words
from topiccheck.judgements.reader import ModelCodes, model_codes_of, model_in_use, suggestions_of
from topiccheck.judgements.same_passages import Passages
from topiccheck.judgements.state import Judgements
from topiccheck.judgements.topics import Topics
from topiccheck.models.distributions import Distributions
from topiccheck.notes import Note
from topiccheck.options import Options
from topiccheck.questions.question import Question


@dataclass(frozen=True)
class Fit:
    """The corpus and the runs. Its topics never change: a new fit is another one, with another name.

    What takes long to derive is kept with it: the log's divisions, which can be undone exactly, and any embeddings.
    """

    name: str  # by which the log knows its topics
    settings: dict[str, Any]  # the options that made it, with the choices made for the user filled in
    corpus: Corpus
    ensemble: Ensemble
    labels: list[str]  # [fitted topic]: the name that it came with, from keywords or another tool, or ""
    about: dict[str, Any] = field(default_factory=dict)  # what summary.json says of it, such as its title
    notes: tuple[Note, ...] = ()  # they hold for any question
    holdout_shares: Distributions | None = None  # [held-out document, topic], under the reported model
    embeddings: dict[str, np.ndarray] = field(default_factory=dict)  # [document, dimension], by the option's value
    stored: Stored = field(default_factory=Stored)

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.corpus)

    @cached_property
    def words(self) -> Words | None:
        """Return each topic's most probable words, or None if the model has no words."""
        if (topic_word := self.ensemble.reported.topic_word) is None:
            return None
        tops = (np.argsort(-row, kind="stable")[:LEADING] for _, block in topic_word.blocks() for row in block)
        return [split_words(" ".join(self.corpus.vocabulary[word].replace(" ", "_") for word in top)) for top in tops]


def name_of_fit(ensemble: Ensemble) -> str:
    """Return a name that is the same whenever a fit finds exactly the same topics."""
    return fingerprint(undivided(ensemble).reported.doc_topic)[:16]


@dataclass(frozen=True)
class Study:
    fit: Fit
    asked: dict[str, Any]  # the options of the question
    log: Log = field(default_factory=Log)
    # The rest is derived, and can be made again.
    findings: Findings = field(default_factory=Findings)
    answers: dict[str, CheckAnswer] = field(default_factory=dict)  # each check's part of the findings
    seen: frozenset[str] = frozenset()  # the ids of the log's entries that the findings were made from
    resolved: Question | None = field(default=None, compare=False)  # an earlier question, whose work may still hold

    @property
    def corpus(self) -> Corpus:
        return self.fit.corpus

    @property
    def ensemble(self) -> Ensemble:
        return self.fit.ensemble

    @cached_property
    def options(self) -> Options:
        return Options(**self.fit.settings, **self.asked)

    @cached_property
    def question(self) -> Question:
        return self.resolved.again(self.corpus, self.options) if self.resolved else Question(self.corpus, self.options)

    @cached_property
    def topics(self) -> Topics:
        return Topics(self.log, self.fit.name, self.fit.labels)

    @cached_property
    def coding(self) -> Coding:
        return coding_of(self.log, self.fit.passages)

    @cached_property
    def model_codes(self) -> ModelCodes:
        return model_codes_of(self.log, self.fit.passages, self.coding, model_in_use(self.log))

    @property
    def judgements(self) -> Judgements:
        names = self.topics.names if any(self.topics.names) else []
        of_the_reader = self.model_codes, suggestions_of(self.topics)
        return Judgements(names, self.topics.themes, self.topics.set_aside, self.coding, *of_the_reader)

    def with_entries(self, *entries: Entry) -> "Study":
        return replace(self, log=self.log.extended(entries), resolved=self.question)

    @cached_property
    def narrowed(self) -> "Study":
        """Return the study with only the documents that the question's --where keeps."""
        if not self.options.subset:
            return self
        subset = Subset.of(self.question)
        fit = replace(self.fit, corpus=subset.question.corpus, ensemble=subset.narrow(self.ensemble, self.question))
        return replace(self, fit=fit, asked=self.asked | {"subset": ()}, resolved=subset.question)
