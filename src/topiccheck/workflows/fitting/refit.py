"""A new fit of the texts that a saved result holds, with no need of the original input."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from topiccheck.checks.study import Study
from topiccheck.corpus.keywords import keyword_phrases, read_keywords
from topiccheck.ensemble.fit import has_other_sampler
from topiccheck.errors import InputError
from topiccheck.models.family import FAMILIES, family
from topiccheck.notes import Progress
from topiccheck.options import ITERATIONS, MODEL, RUNNING, Options, in_groups
from topiccheck.store.archive import load_study, stored_work
from topiccheck.store.folder import has_result
from topiccheck.workflows.fitting.fitter import Plan, open_fitter
from topiccheck.workflows.fitting.other_words import WORD_OPTIONS, why_no_other_words, with_other_words, word_options
from topiccheck.workflows.result import Result

CHANGEABLE = [*WORD_OPTIONS, *(name for name in in_groups(MODEL, RUNNING) if name != "holdout")]


def refit(folder: Path, out: Path | None = None, progress: Progress | None = None, **changes: Any) -> Result:
    """Audit the documents of the result in `folder` again, with other options for the words or the model.

    The new result has the same question, and takes over the judgements.
    """
    if out is not None and has_result(out):
        raise InputError(f"{out} holds a result, which this would replace. Choose another --out.")
    study = load_study(folder)
    options = fitting_options(study).updated(changes, CHANGEABLE)
    with open_fitter(out, progress, options) as fitter:
        with fitter.stage("read"):
            plan = refit_plan(study, changes)
        return fitter.result(plan, earlier=lambda: stored_work(folder))


def refit_plan(study: Study, changes: dict[str, Any]) -> Plan:
    """Return the fit that these changes call for, or refuse them."""
    options = fitting_options(study).updated(changes, CHANGEABLE)
    if changes.get("keywords") is not None:
        options = replace(options, keywords=read_keywords(options.keywords, options))
    words = {name: value for name, value in changes.items() if name in WORD_OPTIONS}
    if keyword_phrases(options.keywords or []) and not why_no_other_words(study):
        words["keywords"] = options.keywords
    corpus = with_other_words(study, words) if words else study.corpus
    kept = np.isin(study.corpus.rows, corpus.rows)
    return Plan.of(
        corpus,
        replace(options, **word_options(options, corpus)),
        about={"title": study.fit.about.get("title", "")},
        embeddings={name: vectors[kept] for name, vectors in study.fit.embeddings.items()},
    )


def fitting_options(study: Study) -> Options:
    """Return the result's options for a new fit. Default priors are cleared, and another tool's model becomes LDA."""
    if study.corpus.tokens is None:
        raise InputError("Fitting again needs the documents' words. Check the model again with --corpus.")
    options = replace(study.options, topics=len(study.fit.labels))
    if options.model not in FAMILIES:
        return replace(options, model="lda", alpha=None, beta=None)
    if has_other_sampler(study.corpus.tokens, options, study.fit.about):  # then its number of sweeps may be too few
        options = replace(options, iterations=max(options.iterations or ITERATIONS, ITERATIONS))
    usual = zip(("alpha", "beta"), family(options.model).default_priors(len(study.fit.labels)), strict=True)
    return options.updated({name: None for name, prior in usual if np.isclose(getattr(options, name) or prior, prior)})
