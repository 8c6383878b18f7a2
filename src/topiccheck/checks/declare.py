"""How a check says what it needs and which tables it makes. Files, attributes and notes follow from that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from topiccheck.checks.findings import Findings
from topiccheck.corpus.types import Corpus, Tokens, Variable
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.notes import Progress
from topiccheck.options import Options


@dataclass(frozen=True)
class Table:
    name: str  # in the store, as an attribute, and as the stem of its file
    columns: str  # outside scripts rely on these and their order. Any others follow them.
    doc: str = ""  # with one, the table is an attribute of Result
    file: Literal["always", "with rows", "never"] = "never"

    def of(self, rows: Any = None) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=self.columns.split())


@dataclass(frozen=True)
class Case:
    """What a check examines: a set of topics of any origin, their corpus, and what earlier checks found."""

    corpus: Corpus
    variables: Sequence[Variable]
    ensemble: Ensemble
    pairs: Pairs
    options: Options
    workers: Workers
    progress: Progress | None = None
    found: Findings = field(default_factory=Findings)

    @property
    def time(self) -> Variable | None:
        return next((variable for variable in self.variables if variable.is_time), None)

    @property
    def state(self) -> tuple[Tokens, np.ndarray, int]:
        """For a check that needs TOKENS: those, each one's topic, and the number of topics."""
        tokens, model = self.corpus.tokens, self.ensemble.reported
        assert tokens is not None
        assert model.assignments is not None
        return tokens, model.assignments, model.n_topics

    @property
    def titles(self) -> list[str]:
        """[topic]: how a sentence names it."""
        known = (row.name or ", ".join(row.words.split()[:3]) for row in self.found.topics.itertuples())
        return [f"topic {topic} ({name})" if name else f"topic {topic}" for topic, name in enumerate(known)]


@dataclass(frozen=True)
class Need:
    met: Callable[[Case], object]
    otherwise: str = ""  # the note that says what was not checked, and what would let it be


VARIABLE = Need(lambda case: case.variables)
TIME = Need(lambda case: case.time, "Change over time was not checked. Name a column of dates or years with --time.")
WORDS = Need(lambda case: case.ensemble.reported.topic_word)
TOKENS = Need(
    lambda case: case.corpus.tokens and case.ensemble.reported.assignments is not None,
    "Drift was not checked. It needs the documents' words (--corpus) and the topics' (--topic-words).",
)


@dataclass(frozen=True)
class Check:
    run: Callable[[Case], Findings]  # a `topics` table in its findings becomes columns of topics.csv
    stage: str  # under which summary.json counts its seconds
    title: str | None = None  # for the progress bar, unless the check reports its own
    needs: Sequence[Need] = ()  # the first that is not met leaves its note, and the tables stay empty
    tables: Sequence[Table] = ()


def declare(stage: str, title: str | None = None, **what: Any) -> Callable[[Callable[[Case], Findings]], Check]:
    return partial(Check, stage=stage, title=title, **what)
