"""The test of robustness as a part of a study: it also follows the kept findings, and goes into the study's log."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from topiccheck.checks.declare import Case
from topiccheck.checks.settings.conclusions import Followed, conclude, judge
from topiccheck.checks.settings.follow import follow
from topiccheck.checks.settings.persistence import PERSISTS
from topiccheck.checks.study import Study
from topiccheck.checks.trends.answers import Effect, effect_of
from topiccheck.ensemble.grid import AXES
from topiccheck.errors import InputError
from topiccheck.judgements.kept import ASK, TESTED, kept_findings
from topiccheck.judgements.log import Entry, Log
from topiccheck.notes import Progress
from topiccheck.questions.question import Question
from topiccheck.report.prose.answers import Answer
from topiccheck.report.prose.robustness import basis_of
from topiccheck.store.log import append_log
from topiccheck.workflows.asking.inquire import Inquirer
from topiccheck.workflows.asking.kept import answer_to
from topiccheck.workflows.comparing.compare_saved import compare_saved
from topiccheck.workflows.result import load


def record_robustness(folder: Path, out: Path, progress: Progress | None = None) -> None:
    """Test the study in `folder` as `compare` does, and write that comparison to `out`."""
    result = load(folder)
    study, others = result._presentable, defaultdict[str, dict[str, Followed]](dict)
    answers = _answers(study)

    def each_fit(name: str, case: Case) -> None:
        for one, answer in answers.items():
            others[one][name] = _in_other_fit(study, answer, case)

    given = {}
    if answers and study.findings.curves.empty and study.findings.effects.empty:  # a comparison needs some question
        given["effects"] = next(iter(answers.values())).question.options.effects
    tested = compare_saved(result, dict.fromkeys(AXES), given, out, progress, each_fit)
    record = {
        "basis": basis_of(study),
        "fits": tested.table["fit"].tolist()[1:],
        "unsettled": int(tested.table["converged"][1:].eq(False).sum()),
        "conclusions": tested.findings["conclusion"].value_counts().to_dict(),
        "findings": {one: _concluded(answer, others[one]) for one, answer in answers.items()},
    }
    append_log(folder, Log((Entry((((ASK, study.fit.name, TESTED), record),), fit=study.fit.name),)))


def _answers(study: Study) -> dict[str, Answer]:
    """Return those of the kept findings that have a figure, and are about a topic or theme."""
    inquirer, answers = Inquirer(study), {}
    for one, kept in kept_findings(study.topics).items():
        with suppress(InputError):  # the finding itself says why it has no figure
            if kept.kind in ("topic", "theme") and not (answer := answer_to(study, inquirer, kept)).is_withheld:
                answers[one] = answer
    return answers


def _in_other_fit(study: Study, answer: Answer, case: Case) -> Followed:
    options = replace(case.options, effects=answer.question.options.effects)
    units = {name: one["unit"] for name, one in answer.findings.summary["units"].items()}
    asked = replace(case, question=Question(case.corpus, options, units), options=options, answers={})
    try:
        found = follow(study, [answer.measure["members"]], asked)
    except InputError:  # a sample of the documents may leave too few of a group
        return _followed(Effect(), follow(study, [answer.measure["members"]], case).topics)
    return _followed(effect_of(found, 0, answer.inquiry, answer.time), found.topics)


def _followed(effect: Effect, topics: pd.DataFrame) -> Followed:
    row = {"topic": 0, "finding": "", "key": "", "direction": "", "clear": effect.excludes_zero} | asdict(effect)
    return Followed(topics, pd.DataFrame([row]), pd.DataFrame())


def _concluded(answer: Answer, others: dict[str, Followed]) -> dict[str, Any]:
    """Return a finding's conclusion with the figures that were tested, since a change in those puts it out of date."""
    threshold = answer.question.options.fdr_threshold if answer.is_clear else -1
    [row] = conclude(judge(_followed(answer.effect, pd.DataFrame()), others, threshold), ()).to_dict("records")
    kept = ("conclusion", "reason", "estimate", "low", "high", "lowest", "highest")
    lost = [name for name, fit in others.items() if fit.topics["correlation"].iloc[0] < PERSISTS]
    return {name: row[name] for name in kept} | {"clear": bool(answer.is_clear), "lost": lost}
