"""tc.compare of a saved result: its texts fitted again with one setting changed at a time."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from topiccheck.checks.declare import Case
from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import topics_and_themes
from topiccheck.checks.settings.conclusions import SAVED
from topiccheck.checks.settings.follow import divided_alike, follow
from topiccheck.checks.study import Study
from topiccheck.checks.topics.convergence import check_convergence, limit_for
from topiccheck.corpus.text.lemmas import has_lemmas
from topiccheck.ensemble.grid import read_axes, reduce_corpus
from topiccheck.errors import InputError
from topiccheck.models.family import FAMILIES
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import ASKABLE, RULES, RUNNING, Options, flag, in_groups
from topiccheck.questions.question import Question
from topiccheck.report.prose.appendix import fitted_topics
from topiccheck.store.folder import FORMAT_FILE, result_folder
from topiccheck.workflows.asking.examine import versions
from topiccheck.workflows.comparing.comparison import write_comparison
from topiccheck.workflows.comparing.robustness import Robustness
from topiccheck.workflows.fitting.fitter import Plan, open_fitter
from topiccheck.workflows.fitting.other_words import WORD_OPTIONS, why_no_other_words, with_other_words
from topiccheck.workflows.fitting.refit import fitting_options
from topiccheck.workflows.result import Result, load

SAMPLE = 80  # the percent of the documents, or of the words, that a default fit keeps
OF_EVERY_FIT = [*in_groups(RUNNING), "runs", "iterations", "optimize_every", "exact"]
_NAMES = {
    "model": "the model {}",
    "topics": "{} topics",
    "vocabulary": "{}% of the words",
    "documents": "{}% of the documents",
    "alpha": "alpha {}",
    "beta": "beta {}",
}


def saved_result(data: Any) -> Result | None:
    """Return the input if it is a Result, or the result in the folder that it names, or else None."""
    source = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    if isinstance(source, str | os.PathLike) and os.path.exists(result_folder(source) / FORMAT_FILE):
        return load(source)
    return source if isinstance(source, Result) else None


def compare_saved(
    result: Result,
    lists: dict[str, Any],
    given: dict[str, Any],
    out: str | os.PathLike[str] | None,
    progress: Progress | None,
    each_fit: Callable[[str, Case], None] = lambda name, case: None,
) -> Robustness:
    """Follow the result's findings through other fits. `lists` has the values, or None, for each axis of a comparison.

    `given` has the other options. `each_fit` is called with each fit before that is dropped from memory.
    """
    given = {name: value for name, value in given.items() if value is not None}
    study = _with_question(result, given)
    options = fitting_options(study).updated({name: given[name] for name in OF_EVERY_FIT if name in given})
    changes, notes = _changes(study, options, lists, {name: given[name] for name in WORD_OPTIONS if name in given})
    members = [measure["members"] for measure in topics_and_themes(study.findings)]
    units = {name: one["unit"] for name, one in study.findings.summary["units"].items()}  # the same in every fit
    with open_fitter(out, progress, options, comparing=True) as fitter:
        plans = [
            _plan(study, options, change).with_seed(options.seed + at) for at, change in enumerate(changes.values(), 1)
        ]
        cases = fitter.cases(plans, [Question(plan.corpus, options, units) for plan in plans])
        announce(notes)
        rows, followed = [_saved_row(study)], dict[str, Findings]()
        for (name, change), plan, case in zip(changes.items(), plans, cases, strict=True):
            followed[name] = follow(study, members, divided := divided_alike(study, case))
            each_fit(name, divided)
            rows.append({"fit": name} | _row(change, plan, case))
        summary = {
            "title": study.findings.summary.get("title", ""),
            "documents": len(study.corpus.rows),
            "options": options.record(),
            "versions": versions(),
        }
        robustness = Robustness.of(study.findings, pd.DataFrame(rows), followed, summary, notes)
        announce(robustness.notes[len(notes) :])
        fitter.output.publish_files(partial(write_comparison, robustness))
    return robustness


def _with_question(result: Result, given: dict[str, Any]) -> Study:
    """Return the study with any new question, examined as the other fits will be. The saved result is not changed."""
    questions = {name: value for name, value in given.items() if name not in (*OF_EVERY_FIT, *WORD_OPTIONS)}
    Options().updated(dict.fromkeys(questions))  # names a misspelt option
    if fixed := [name for name in questions if name not in ASKABLE]:
        raise InputError(f"{flag(fixed[0])} cannot change for a saved result. Leave it out, or compare from the texts.")
    study = result.ask(**questions)._study
    if study.findings.curves.empty and study.findings.effects.empty:
        raise InputError(
            "This result has no curves or effects to follow. Add --time or --by, or ask for --effects with "
            "topiccheck report first."
        )
    return study


def _changes(
    study: Study, options: Options, lists: dict[str, Any], words: dict[str, Any]
) -> tuple[dict[str, dict[str, Any]], list[Note]]:
    """Return what each fit changes, under that fit's name, and the notes."""
    notes, chosen = [], not words and all(value is None for value in lists.values())
    if chosen:
        lists, words = _usual_changes(study, options, lists)
    saved = {"vocabulary": 100, "documents": 100} | vars(options)
    changes: dict[str, Any] = {}
    for name, values in read_axes(lists).items():
        for value in values if lists[name] is not None else ():
            changes |= {"another seed": {}} if value == saved[name] else {_NAMES[name].format(value): {name: value}}
    if words:
        changes[_name_of_rules(words)] = words
    if chosen:
        text = (
            f"Fitting again with: {'; '.join(changes)}. List your own with --topics, --documents or options for words."
        )
        notes.append(Note.choice("fits-tried", text))
    if "source" in study.findings.summary or study.options.model not in FAMILIES:
        text = f"The saved model came from another tool, and the other fits are topiccheck's ({options.model})."
        notes.append(Note.warning("another-model", f"{text} So they differ from it in the model too."))
    return changes, notes


def _usual_changes(study: Study, options: Options, lists: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the default changes: two thirds and 1.5 times the topics, fewer documents, and lemmas or fewer words."""
    assert options.topics is not None
    least, most = max(2, len(options.keywords or ()) + 1), len(study.corpus.rows)
    sizes = [min(max(least, round(factor * options.topics)), most) for factor in (2 / 3, 3 / 2)]
    lists = lists | {"topics": sizes, "documents": SAMPLE}
    if not why_no_other_words(study) and any(map(has_lemmas, str(options.language).split(","))):
        return lists, {"lemmas": not options.lemmas}
    return lists | {"vocabulary": SAMPLE}, {}


def _name_of_rules(words: dict[str, Any]) -> str:
    if list(words) == ["lemmas"]:
        return "lemmas" if words["lemmas"] else "no lemmas"
    shown = {name: f" {value}" for name, value in words.items() if RULES[name].kind in (int, str)}
    return " ".join(flag(name) + shown.get(name, "") for name in words)


def _plan(study: Study, options: Options, change: dict[str, Any]) -> Plan:
    corpus = with_other_words(study, change) if change.keys() & WORD_OPTIONS else study.corpus
    corpus = replace(corpus, holdout=None, holdout_rows=None)
    corpus = reduce_corpus(corpus, change.get("vocabulary", 100), change.get("documents", 100), options.seed)
    return Plan.of(corpus, options.updated({key: own for key, own in change.items() if key in _NAMES and key in RULES}))


def _saved_row(study: Study) -> dict[str, Any]:
    summary = study.findings.summary
    row = {"fit": SAVED, "model": summary.get("source", study.options.model), "topics": fitted_topics(study.findings)}
    row |= {"vocabulary": 100, "documents": 100} | {
        name: getattr(study.options, name) for name in ("alpha", "beta", "seed")
    }
    return row | {"runs": summary["runs"], "converged": summary.get("converged")}


def _row(change: dict[str, Any], plan: Plan, case: Case) -> dict[str, Any]:
    row = {name: getattr(plan.settings, name) for name in ("model", "topics")}
    row |= {name: change.get(name, 100) for name in ("vocabulary", "documents")}
    row |= {name: getattr(plan.settings, name) for name in ("alpha", "beta", "seed", "runs")}
    return row | check_convergence(case.ensemble.runs, limit_for(case.found.summary)).summary
