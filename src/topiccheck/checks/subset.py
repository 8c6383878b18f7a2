"""The same topics in fewer documents, for the curves and effects of a question with --where."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from topiccheck.corpus.columns import counted
from topiccheck.corpus.copies import counted_as
from topiccheck.ensemble.types import Ensemble
from topiccheck.errors import InputError
from topiccheck.notes import Note
from topiccheck.questions.question import Question
from topiccheck.questions.where import rows_to_keep

_KNOWN: "WeakKeyDictionary[Question, Subset]" = WeakKeyDictionary()  # so that all checks share one narrowed question


@dataclass(frozen=True)
class Subset:
    question: Question  # of the kept documents. Without conditions, it is the whole question.
    kept: np.ndarray  # bool [document]
    rows: np.ndarray  # bool [row]: it meets the conditions, whether or not it is modelled
    notes: list[Note]

    @classmethod
    def of(cls, whole: Question) -> "Subset":
        if not whole.options.subset:
            return cls(whole, np.ones(len(whole.corpus.rows), bool), np.ones(len(whole.corpus.table), bool), [])
        if whole not in _KNOWN:
            _KNOWN[whole] = cls._where(whole)
        return _KNOWN[whole]

    @classmethod
    def _where(cls, whole: Question) -> "Subset":
        corpus, options, notes = whole.corpus, whole.options, list[Note]()
        rows = rows_to_keep(corpus.table, corpus.source, replace(options, where=options.subset), notes)
        # A text whose copies differ in a column has no one value there, so it stays only if all of them would.
        kept = ~np.isin(corpus.rows, counted_as(corpus.table)[~rows])
        if kept.sum() < 2:
            raise InputError("--where leaves fewer than two of the modelled documents. Ask for more.")
        notes[-1] = Note.choice(  # in place of the note on how many rows were kept
            "where",
            f"Curves, effects and passages are of the {kept.sum():,} of {counted(len(kept), 'document')} with "
            f"{' and '.join(options.subset)}. Topics and verdicts are those of all. --where none undoes this.",
        )
        try:
            units = whole.units
        except InputError:  # a formula may suit only the kept documents
            units = whole.again(corpus, replace(options, effects=None)).units
        units_of_all = {variable: unit.name for variable, unit in units.items()}
        narrowed = Question(corpus.select(kept), replace(options, subset=()), whole.settled, units_of_all)
        return cls(narrowed, kept, rows, notes)

    def narrow(self, ensemble: Ensemble, whole: Question) -> Ensemble:
        """Return the ensemble for the kept documents. Only the reported model keeps its tokens' topics."""
        if self.question is whole:
            return ensemble
        runs = tuple(run.select(self.kept) for run in ensemble.runs)
        return replace(ensemble, reported=ensemble.reported.select(self.kept, whole.corpus.tokens), runs=runs)
