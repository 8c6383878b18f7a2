"""The audit: read texts, fit many runs, and check their consensus."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from topiccheck.corpus.build import build_corpus
from topiccheck.corpus.names import read_names
from topiccheck.corpus.types import Corpus
from topiccheck.corpus.variables import read_groups, read_variables
from topiccheck.ensemble.consensus import build_ensemble
from topiccheck.ensemble.schedule import fit_runs
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.models.family import Settings, family
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import Options
from topiccheck.workflows.capacity import require_memory
from topiccheck.workflows.examine import examine, with_summary
from topiccheck.workflows.output import open_output
from topiccheck.workflows.result import Result
from topiccheck.workflows.stages import Stages

ROUND_NUMBERS = np.array([2, 3, 5, 10, 15, 20, 30, 40, 50, 75, 100])


def audit(
    data: Any, *, out: str | os.PathLike[str] | None = None, progress: Progress | None = None, **options: Any
) -> Result:
    """Fit a topic model many times, and say which of its topics can be trusted.

    data: a path or a list of paths, a data frame, a list of texts, or a SciPy matrix of counts.
    out: a folder for the tables, the report and the store. With it, an interrupted audit resumes.
    progress: called with the name of a stage and the fraction of it that is done.
    options: the flags of `topiccheck audit`, with underscores for hyphens.
    """
    return audit_titled(data, title_of(data), out, progress, Options().updated(options))


def audit_titled(
    data: Any, title: str, out: str | os.PathLike[str] | None, progress: Progress | None, options: Options
) -> Result:
    family(options.model)
    stage = Stages(progress)
    with open_output(out, data, options) as output, open_workers(options) as workers:
        with stage("read"):
            corpus, options = build_corpus(data, options, progress)
            variables, questions = read_variables(corpus, options)
            settings, options, choices = choose_settings(corpus, options)
            if options.label is not None:
                read_groups(corpus, options.label)
            if options.names is not None:
                options = replace(options, names=read_names(options.names, settings.topics, options))
            require_memory(corpus, settings, workers)
        announce([*corpus.notes, *questions, *choices])
        assert corpus.tokens is not None
        with stage("fit"):
            runs = fit_runs(corpus.tokens, settings, workers, progress, output.checkpoints(corpus.tokens, settings))
        with stage("consensus", "Aligning the runs"):
            ensemble, pairs = build_ensemble(runs, corpus.tokens, options.seed, workers)
        study = examine(
            corpus, variables, ensemble, pairs, options, workers, progress, questions + choices, stage.seconds
        )
        study = with_summary(study, title=title)
        with stage("write", "Writing" if out else None):
            output.publish(study)
    return Result(study)


def choose_settings(corpus: Corpus, options: Options) -> tuple[Settings, Options, list[Note]]:
    """Fill in what the user left open about the model."""
    assert corpus.tokens is not None
    topics, n_tokens, n_documents, notes = options.topics, len(corpus.tokens.words), len(corpus.rows), []
    if n_documents < 2:
        raise InputError("Only one document is left to model. Give more, or cut it into parts with --split paragraph.")
    if topics is None:
        aim = min(n_tokens ** (1 / 3) / 2.5, n_documents / 5)
        topics = int(ROUND_NUMBERS[np.abs(np.log(ROUND_NUMBERS / aim)).argmin()])
        notes.append(
            Note("choice", f"Using {topics} topics, from the corpus's size. Set --topics, or try topiccheck compare.")
        )
    elif topics > n_documents:
        raise InputError(
            f"--topics is {topics:,}, but there are only {n_documents:,} documents, so stability would mean nothing. "
            "Lower --topics, or cut long documents into parts with --split."
        )
    if n_documents < 30:
        text = (
            f"With only {n_documents} documents, runs can agree by chance. Cut long documents into parts with --split."
        )
        notes.append(Note("warning", text))
    if topics == 1:
        notes.append(
            Note("warning", "One topic has the same share in every document, so its stability is 0. Raise --topics.")
        )
    alpha, beta = family(options.model).default_priors(topics)
    alpha, beta = options.alpha or alpha, options.beta or beta
    settings = Settings(
        options.model, topics, options.runs, options.iterations, alpha, beta, options.optimize_every, options.seed
    )
    notes.append(Note("choice", f"Using seed {options.seed}. Another --seed gives an independent audit."))
    return settings, replace(options, topics=topics, alpha=alpha, beta=beta), notes


def title_of(data: Any) -> str:
    """The name of the input, where it is one file or folder."""
    source = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    return Path(source).resolve().name if isinstance(source, str | os.PathLike) and os.path.exists(source) else ""
