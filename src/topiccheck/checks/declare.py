"""How a check says what it reads and which tables it makes. Files, attributes, notes and reuse follow from that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from topiccheck.checks.findings import CheckAnswer, Findings
from topiccheck.corpus.columns import as_typed
from topiccheck.corpus.types import Corpus, Tokens, Variable
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.consensus import compare_runs
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.state import Judgements
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.notes import Note, Progress
from topiccheck.options import Options
from topiccheck.questions.question import Question
from topiccheck.stages import Stages

OVER_TIME = ("time", "period", "date_format", "unit")  # the options behind `case.time`
VARIABLES = (*OVER_TIME, "by")  # and behind `case.variables`


@dataclass(frozen=True)
class Table:
    name: str  # in the store, as an attribute, and as the stem of its file
    columns: str  # outside scripts rely on these and their order. Any others follow them.
    doc: str = ""  # with one, the table is an attribute of Result
    file: Literal["always", "with rows", "never"] = "never"

    def of(self, rows: Any = None) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=self.columns.split())

    def stacked(self, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
        """These frames end to end, with the declared columns and no others."""
        filled = [part for part in parts if len(part)] or [self.of()]
        return pd.concat(filled, ignore_index=True).reindex(columns=self.columns.split())


@dataclass(frozen=True)
class Case:
    """What a check examines: a set of topics of any origin, the question, and what earlier checks found."""

    question: Question
    ensemble: Ensemble
    options: Options
    workers: Workers
    stage: Stages = field(default_factory=lambda: Stages(None))
    found: Findings = field(default_factory=Findings)
    judgements: Judgements = field(default_factory=Judgements)
    embeddings: dict[str, np.ndarray] = field(default_factory=dict)  # [document, dimension], by the option's value
    wanted: int | None = None  # if set, checks may skip all but this many of the first topics
    scope: str = ""  # tells this set's answers from those of other sets
    earlier: Mapping[str, CheckAnswer] = field(default_factory=dict)  # from the last question, by scope and check
    answers: dict[str, CheckAnswer] = field(default_factory=dict)  # from this one, as they come
    compared: list[tuple[Any, Pairs]] = field(default_factory=list)  # runs, with their pairs once those are known

    @classmethod
    def of_fit(
        cls, question: Question, fitted: tuple[Ensemble, Pairs], options: Options, workers: Workers, **more: Any
    ) -> "Case":
        """Make the case for a new fit, reusing the comparisons between its runs that pooling them has made."""
        return cls(question, fitted[0], options, workers, compared=[(fitted[0].runs, fitted[1])], **more)

    def of(self, scope: str, ensemble: Ensemble, names: list[str] | None = None) -> "Case":
        """The same question about another set of shares, such as themes."""
        judged = replace(self.judgements, names=names or [], set_aside=[])
        return replace(self, scope=f"{self.scope}{scope}/", ensemble=ensemble, judgements=judged, found=Findings())

    def of_shares(self, scope: str, shares: Distributions) -> "Case":
        """Return the same question about shares that no model was run for, such as those of learned subjects."""
        run = Run(shares)
        return self.of(scope, Ensemble(run, (run,), np.arange(run.n_topics)[None], anchored=True))

    @property
    def themes(self) -> dict[str, list[int]]:
        return self.judgements.themes

    @property
    def coding(self) -> Coding:
        return self.judgements.coding

    @property
    def corpus(self) -> Corpus:
        return self.question.corpus

    @property
    def variables(self) -> Sequence[Variable]:
        return self.question.variables

    @property
    def time(self) -> Variable | None:
        return self.question.time

    @property
    def progress(self) -> Progress | None:
        return self.stage.progress

    @property
    def pairs(self) -> Pairs:
        for runs, pairs in self.compared:
            if runs is self.ensemble.runs:
                return pairs
        self.compared.append((self.ensemble.runs, compare_runs(self.ensemble.runs)))
        return self.compared[-1][1]

    @property
    def state(self) -> tuple[Tokens, np.ndarray, int]:
        """Return the tokens, each one's topic, and the number of topics. Only for a check that needs TOKENS."""
        tokens, model = self.corpus.tokens, self.ensemble.reported
        assert tokens is not None
        assert model.assignments is not None
        return tokens, model.assignments, model.n_topics

    @property
    def titles(self) -> list[str]:
        """Return how a sentence names each topic. The check must come after topics.words and topics.names."""
        known = (row.name or ", ".join(row.title.split()) for row in self.found.topics.itertuples())
        return [f"topic {topic} ({as_typed(name)})" if name else f"topic {topic}" for topic, name in enumerate(known)]


@dataclass(frozen=True)
class Need:
    met: Callable[[Case], object]
    otherwise: Note | None = None  # it says what was not checked, and what would let it be


VARIABLE = Need(lambda case: case.variables)
TIME = Need(
    lambda case: case.time,
    Note.omitted("no-time", "Change over time was not checked. Name a column of dates or years with --time."),
)
WORDS = Need(lambda case: case.ensemble.reported.topic_word)
TOKENS = Need(lambda case: case.corpus.tokens and case.ensemble.reported.assignments is not None)


@dataclass(frozen=True)
class Check:
    """It runs again only when the set of topics changes, or something in `reads`, or a check in `after`."""

    run: Callable[[Case], Findings]  # a `topics` table in its findings becomes columns of topics.csv
    stage: str  # under which summary.json counts its seconds
    title: str | None = None  # for the progress bar, unless the check reports its own
    needs: Sequence[Need] = ()  # the first that is not met leaves its note, and the tables stay empty
    tables: Sequence[Table] = ()
    reads: Sequence[str] | None = None  # options of the question, or fields of Judgements. With None, it always runs.
    after: Sequence[str] = ()  # the checks whose findings it sees in `case.found`
    runs: Sequence[str] = ()  # the checks that it runs on other sets of shares. It reads whatever they read.
    subset: bool = False  # it sees only the documents that a question's --where keeps


def declare(stage: str, title: str | None = None, **what: Any) -> Callable[[Callable[[Case], Findings]], Check]:
    return partial(Check, stage=stage, title=title, **what)
