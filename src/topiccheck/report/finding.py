"""An answer as the page and the Word document show it: a sentence, what qualifies it, and one chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from topiccheck.checks.measures import Measure
from topiccheck.notes import Note
from topiccheck.report.charts.answers import answer_figure
from topiccheck.report.charts.figure import Figure
from topiccheck.report.prose.answers import Answer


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
        warnings = [note for note in answer.findings.notes if note.affects in ("differences", "intervals")]
        left_out = [note for note in answer.question.design_notes if note.kind == "omitted"]
        figure = answer_figure(answer)
        return cls(answer.sentence, answer.remarks, answer.validation, figure, answer, [*warnings, *left_out])

    @property
    def measure(self) -> Measure | None:
        return self.answer.measure if self.answer else None
