"""Answering questions from the menus. The study keeps its own formula, since each question has one of its own."""

import functools
from dataclasses import replace

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import Measure
from topiccheck.checks.study import Study
from topiccheck.checks.trends.answers import compared_groups, with_pair
from topiccheck.checks.trends.predictions import MAX_PAIRED
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.questions.menus import GROUPS, Columns, Inquiry
from topiccheck.questions.question import Question
from topiccheck.report.prose.answers import Answer
from topiccheck.stages import Stages
from topiccheck.workflows.asking.examine import examine


class Inquirer:
    """Answers inquiries. One formula gives the figures of every measure, so those of the latest few are cached."""

    def __init__(self, study: Study) -> None:
        self.study, self._examined = study, functools.lru_cache(24)(self._examine)

    @functools.cached_property
    def columns(self) -> Columns:
        return Columns.of(self.study.narrowed.question)

    def answer(self, measure: Measure, inquiry: Inquiry) -> Answer:
        formula = inquiry.formula(self.columns)
        try:
            question, findings = self._examined(formula)
            inquiry = with_pair(findings, inquiry)
            # Of very many groups, the tables have only the pairs with the reference.
            if inquiry.kind == GROUPS and len(compared_groups(findings, inquiry)) > MAX_PAIRED:
                question, findings = self._examined(inquiry.formula(self.columns, names_reference=True))
        except InputError as error:
            if "--effects" not in str(error):  # it is about the cells of a column, and not about the formula
                raise
            if inquiry.allowing:
                self.answer(measure, replace(inquiry, allowing=()))  # the question itself may be at fault
            raise InputError(inquiry.why_refused) from error
        return Answer(inquiry, measure, question, findings)

    def _examine(self, formula: str) -> tuple[Question, Findings]:
        study = self.study
        asking = replace(study, asked=study.asked | {"effects": formula}, resolved=study.question)
        with open_workers(study.options) as workers:
            return asking.narrowed.question, examine(asking, workers, Stages(None), said=study.findings.notes).findings
