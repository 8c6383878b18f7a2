"""A new question about a finished study. Nothing is fitted, and only the checks whose inputs changed run again."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case
from topiccheck.checks.stored import JUDGING, keep_verdicts
from topiccheck.checks.study import Study
from topiccheck.corpus.later_meta import with_meta
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.judgements.divided import follow_divisions
from topiccheck.notes import Progress, announce
from topiccheck.options import ASKABLE, RULES, GivenModel, Options, declared_in, flag
from topiccheck.questions.question import Question
from topiccheck.stages import Stages
from topiccheck.workflows.asking.examine import examine, resolve
from topiccheck.workflows.asking.no_texts import without_texts

ADDING_UP = ("divide", "set_aside")  # each question adds to those that are stored
ABOUT_THE_FIT = ("title", "source", "reported", "words_from", "words_by_options", "sampler")


def ask(study: Study, given: dict[str, Any], progress: Progress | None = None) -> Study:
    corpus, summary, divided = study.corpus, study.findings.summary, study.ensemble.divided
    if not study.ensemble.anchored and (idle := [name for name in declared_in(GivenModel) if name in given]):
        raise InputError(f"{flag(idle[0])} judges only a model that was given to check. Leave it out.")
    divide, n_fitted = _updated(study.options, given).divide or (), study.ensemble.reported.n_topics - len(divided)
    stored, notes = follow_divisions(study.options, divided, tuple(divide), n_fitted)
    options = _updated(stored, given)
    if "codes" in given:  # they add to the stored coding, which "none" empties
        options = replace(options, codes="none" if given["codes"] is None else given["codes"])
    if "meta" in given:
        corpus, joined = with_meta(corpus, options)
        announce(joined)
    if options.no_texts and not study.options.no_texts:
        corpus = without_texts(corpus)
        announce(corpus.notes[len(study.corpus.notes) :])
    question = Question(corpus, options)
    announce(resolve(question))
    stage = Stages(progress, {key: spent for key, spent in summary["seconds"].items() if key in ("read", "fit")})
    earlier = study.answers if corpus.texts is study.corpus.texts else {}  # or passages would linger in them
    with open_workers(options) as workers:
        case = Case(question, study.ensemble, options, workers, stage, coding=study.coding, earlier=earlier)
        case = replace(case, embeddings=study.embeddings)
        described = {key: summary[key] for key in ABOUT_THE_FIT if key in summary}
        new = examine(case, study.input_notes, study.holdout_shares, saved=True, **described)
    announce(notes)
    new.findings.summary["seconds"] = summary["seconds"] | stage.seconds  # a check that did not run keeps its time
    return replace(new, findings=keep_verdicts(study.findings, new.findings)) if JUDGING.isdisjoint(given) else new


def _updated(stored: Options, given: dict[str, Any]) -> Options:
    """None, "none" or "" clears an option. Here `where` is the option `subset`, since the fit keeps its own."""
    values: dict[str, Any] = {"period": None} if "time" in given else {}
    for name, value in given.items():
        if name in RULES and RULES[name].repeats and value is not None:
            items = list(value) if isinstance(value, list | tuple | range | np.ndarray | pd.Series) else [value]
            value = list(getattr(stored, name) or ()) if name in ADDING_UP else []
            for item in items:
                value = [] if _clears(item) else [*value, item]
            value = value or None
        values[name] = None if _clears(value) else value
    options = stored.updated(values, ASKABLE)
    return replace(options, where=stored.where, subset=options.where) if "where" in given else options


def _clears(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() in ("", "none")
