"""An answer as the page and the Word document show it: a sentence, what qualifies it, and one chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from topiccheck.checks.measures import Measure
from topiccheck.notes import Note
from topiccheck.report.charts.answers import answer_figure
from topiccheck.report.charts.figure import Figure
from topiccheck.report.prose.answers import Answer

# These notes are about a formula's terms, and are left out. Where one matters, the answer's own sentence says so.
_OF_TERMS = ("effects-of-one-unit", "uncentred-interaction", "simpler-spline", "absent-combinations")


@dataclass(frozen=True)
class Finding:
    sentence: str
    remarks: Sequence[str] = ()  # what a reader should know before quoting it
    validation: str = ""  # whether the measure itself can be trusted
    figure: Figure | None = None
    answer: Answer | None = None  # a phrase has none, nor has a question that can no longer be asked
    notes: Sequence[Note] = ()
    robustness: str = ""
    conclusion: str = ""  # of the test of robustness, if that still holds for it

    @classmethod
    def of(cls, answer: Answer) -> "Finding":
        warnings = [note for note in answer.findings.notes if note.affects == "differences"]
        notes = [
            note for note in dict.fromkeys([*warnings, *answer.question.design_notes]) if note.code not in _OF_TERMS
        ]
        return cls(answer.sentence, answer.remarks, answer.validation, answer_figure(answer), answer, notes)

    @property
    def measure(self) -> Measure | None:
        return self.answer.measure if self.answer else None
