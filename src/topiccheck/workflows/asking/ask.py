"""A new question about a finished study, or new judgements. Nothing is fitted."""

from dataclasses import replace
from typing import Any

from topiccheck.checks.study import Study
from topiccheck.corpus.columns import listing
from topiccheck.corpus.later_meta import with_meta
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.notes import Progress, announce
from topiccheck.options import ASKABLE, JUDGING, QUESTIONS, GivenModel, Options, declared_in, flag, in_groups
from topiccheck.stages import Stages
from topiccheck.workflows.asking.examine import examine
from topiccheck.workflows.asking.judge import Step, after_clearing
from topiccheck.workflows.asking.no_texts import without_texts
from topiccheck.workflows.reader.consult import accepts_names, consult, reader_of
from topiccheck.workflows.reader.sending import Receipts

_IN_WORDS = {
    "effects": "formula",
    "subset": "condition",
    "by": "grouping",
    "time": "column of dates",
    "per": "thing that counts equally",
    "decimal": "decimal mark",
    "not_missing": "values that are not missing",
}


def ask(study: Study, given: dict[str, Any], progress: Progress | None = None, kept: Receipts | None = None) -> Study:
    """Return the study with the options of `topiccheck report` applied. None, "none" or "" clears an option.

    A language model's answers go into `kept` as they arrive.
    """
    Options().updated(dict.fromkeys(given), ASKABLE)  # names a misspelt option
    if not study.ensemble.anchored and (idle := [name for name in declared_in(GivenModel) if name in given]):
        raise InputError(f"{flag(idle[0])} judges only a model that was given to check. Leave it out.")
    reader = reader_of(given)
    said = [note for note in study.findings.notes if note.kind != "warning"]  # a warning is worth saying again
    before, study = study.asked, _with_question(study, {name: given[name] for name in given if name not in JUDGING})
    with open_workers(study.options) as workers:
        step = Step(study, workers, asked_before=_replaced(before, study.asked))
        step.said += [_change_in_words(name, study.asked[name]) for name in step.asked_before]
        step.judge_topics({name: value for name, value in given.items() if name != "names" or not accepts_names(given)})
        step.add_codes(given)
        consult(step, reader, given, kept or Receipts(), progress)
        return examine(step.study, workers, Stages(progress), step.remarks, said)


def _with_question(study: Study, given: dict[str, Any]) -> Study:
    """Return the study with its question changed. `where` is stored as `subset`, since the fit has its own `where`."""
    values = {"subset" if name == "where" else name: after_clearing(name, value)[1] for name, value in given.items()}
    if values.get("time", study.options.time) != study.options.time:
        values = {"period": None} | values
    options, corpus = study.options.updated(values), study.corpus
    if "meta" in given:
        corpus, notes = with_meta(corpus, options)
        announce(notes)
    if options.no_texts and not study.options.no_texts:
        corpus, study = without_texts(corpus), replace(study, answers={})  # or passages would linger in the answers
        announce(corpus.notes[len(study.corpus.notes) :])
    fit = study.fit if corpus is study.corpus else replace(study.fit, corpus=corpus)
    asked = study.asked | {name: getattr(options, name) for name in values}
    return replace(study, fit=fit, asked=asked, resolved=study.question)


def _replaced(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Return the earlier values of the options that have changed, for Undo to put back."""
    return {name: before[name] for name in in_groups(QUESTIONS) if before[name] != after[name]}


def _change_in_words(name: str, value: Any) -> str:
    what = _IN_WORDS.get(name, name)
    shown = listing(value) if isinstance(value, tuple) else value
    return f"Made “{shown}” the {what}" if shown else f"Removed the {what}"
