"""A new fit of the texts that a saved result holds, with no need of the original input."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from topiccheck.checks.declare import Case
from topiccheck.checks.study import Study
from topiccheck.corpus.keywords import keyword_phrases, read_keywords
from topiccheck.ensemble.capacity import require_memory
from topiccheck.ensemble.fit import as_fitted, choose_settings, fit_ensemble
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.judgements.same_passages import carry_over
from topiccheck.models.family import FAMILIES, family
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import MODEL, RUNNING, Options, in_groups
from topiccheck.questions.question import Question
from topiccheck.stages import Stages
from topiccheck.store.folder import STUDY_FILE, result_folder
from topiccheck.workflows.asking.examine import examine, resolve
from topiccheck.workflows.fitting.other_words import WORD_OPTIONS, recut, why_not_recut, word_options
from topiccheck.workflows.output import open_output
from topiccheck.workflows.result import Result

CHANGEABLE = [*WORD_OPTIONS, *(name for name in in_groups(MODEL, RUNNING) if name != "holdout")]
_OF_ONE_FIT = ("names", "themes", "divide", "set_aside")


def refit(
    result: Result, out: str | os.PathLike[str] | None = None, progress: Progress | None = None, **changes: Any
) -> Result:
    """An audit of the same documents and question, with other options for the words or the model.

    Codes belong to passages, so they carry over. Names, themes and divisions belong to the old topics, and do not.
    """
    require_no_result(out)
    study, stage = result._study, Stages(progress)
    options = fitting_options(study).updated(changes, CHANGEABLE)
    with open_output(out, options) as output, open_workers(options) as workers:
        with stage("read"):
            if changes.get("keywords") is not None:
                options = replace(options, keywords=read_keywords(options.keywords, options))
            words = {name: value for name, value in changes.items() if name in WORD_OPTIONS}
            if keyword_phrases(options.keywords or []) and not why_not_recut(study):
                words["keywords"] = options.keywords
            corpus = recut(study, words) if words else study.corpus
            options = replace(options, **word_options(replace(study, options=options, corpus=corpus)))
            question = Question(corpus, options)
            announce(resolve(question))
        settings, options, notes = choose_settings(corpus, options)
        require_memory(corpus, settings, workers)
        coding, carried = carry_over(study.coding, corpus)
        if any(getattr(study.options, name) for name in _OF_ONE_FIT):
            notes.append(Note("choice", "The topics are new, so names, themes and divisions stay with the old result."))
        announce([*notes, *carried])
        fitted = fit_ensemble(corpus.tokens, settings, workers, stage, output.checkpoints(corpus.tokens, settings))
        options, described = as_fitted(corpus.tokens, settings, fitted[0].runs, options)
        case = Case.of_fit(question, fitted, options, workers, stage=stage, coding=coding)
        kept = np.isin(study.corpus.rows, corpus.rows)
        case = replace(case, embeddings={name: vectors[kept] for name, vectors in study.embeddings.items()})
        new = examine(case, notes, title=study.findings.summary.get("title", ""), **described)
        output.publish(new)
    return Result(new, output.folder)


def fitting_options(study: Study) -> Options:
    """The result's own. Priors that were the defaults follow the number of topics, and a foreign model becomes LDA."""
    if study.corpus.tokens is None:
        raise InputError("Fitting again needs the documents' words. Check the model again with --corpus.")
    topics = study.ensemble.reported.n_topics - len(study.ensemble.divided)
    options = replace(study.options, topics=topics).updated(dict.fromkeys(_OF_ONE_FIT))
    if options.model not in FAMILIES:
        return replace(options, model="lda", alpha=None, beta=None)
    usual = zip(("alpha", "beta"), family(options.model).default_priors(topics), strict=True)
    return options.updated({name: None for name, prior in usual if np.isclose(getattr(options, name) or prior, prior)})


def require_no_result(out: str | os.PathLike[str] | None) -> None:
    if out is not None and os.path.exists(result_folder(out) / STUDY_FILE):
        raise InputError(f"{out} holds a result, which this would replace. Choose another --out.")
