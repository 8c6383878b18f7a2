"""The check: the audit's questions, asked of models that were fitted elsewhere."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from topiccheck import limits
from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.names import read_names
from topiccheck.corpus.types import Corpus
from topiccheck.corpus.variables import read_groups, read_variables
from topiccheck.ensemble.consensus import build_ensemble
from topiccheck.ensemble.schedule import fit_runs
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.interop.assemble import assemble
from topiccheck.interop.recognise import read_inputs
from topiccheck.interop.types import Foreign
from topiccheck.models.assign import draw_assignments
from topiccheck.models.family import Settings, family
from topiccheck.models.run import Run
from topiccheck.notes import Note, Progress, announce
from topiccheck.options import Options, flag
from topiccheck.workflows.audit import title_of
from topiccheck.workflows.capacity import require_memory
from topiccheck.workflows.examine import examine, with_summary
from topiccheck.workflows.output import open_output
from topiccheck.workflows.result import Result
from topiccheck.workflows.stages import Stages

_VOCABULARY_OPTIONS = {"stopwords", "min_count", "max_vocabulary", "cleanup"}


def check(
    models: Any,
    *,
    corpus: Any = None,
    topic_words: Any = None,
    out: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Say which topics of a model from another tool can be trusted.

    models: one model or a list. The first is reported, and the others are its further runs. Each is the path of a
        MALLET state or doc-topics file, a saved tomotopy model or a table; a live gensim, scikit-learn or tomotopy
        model; or a matrix or data frame of documents by topics.
    corpus: the documents, as counts, texts or lists of words, where the model does not hold them.
    topic_words: a table or matrix of the topics' words, where the model does not hold them.
    out, progress, options: as for audit.
    """
    given = {name for name, value in options.items() if value is not None}
    asked, stage = Options().updated(options), Stages(progress)
    family(asked.model)
    if asked.split:
        raise InputError("--split cannot change the documents of a fitted model. Leave it out, or use audit.")
    with open_output(out, models, corpus, topic_words, asked) as output, open_workers(asked) as workers:
        with stage("read", "Reading"):
            foreign, documents = read_inputs(models, corpus, topic_words, asked)
            first = foreign[0]
            matched, runs = assemble(foreign, documents, asked)
            del foreign, documents
            variables, questions = read_variables(matched, asked)
            if asked.label is not None:
                read_groups(matched, asked.label)
            _require_size(first, matched, len(runs), asked)
            settings, chosen = _choose_settings(first, matched, len(runs), asked, given)
            chosen, naming = _with_names(first, chosen)
            runs[0], drawing = _with_assignments(runs[0], matched, asked.seed)
            notes = [*questions, *naming, *drawing, *_unused_notes(first, matched, len(runs), asked, given)]
            if missing := range(len(runs), settings.runs):
                require_memory(matched, settings, workers)
                notes.append(_fitting_note(first, settings, len(missing), asked))
        announce([*matched.notes, *notes])
        if missing:
            assert matched.tokens is not None
            with stage("fit"):
                checkpoints = output.checkpoints(matched.tokens, settings)
                runs += fit_runs(matched.tokens, settings, workers, progress, checkpoints, missing)
        with stage("consensus", "Aligning the runs"):
            ensemble, pairs = build_ensemble(runs, matched.tokens, asked.seed, workers, anchored=True)
        study = examine(matched, variables, ensemble, pairs, chosen, workers, progress, notes, stage.seconds)
        study = with_summary(study, source=first.source, reported="given", title=title_of(first.name))
        with stage("write", "Writing" if out else None):
            output.publish(study)
    return Result(study)


def _require_size(first: Foreign, corpus: Corpus, n_models: int, options: Options) -> None:
    n_topics = first.run.n_topics
    if options.topics not in (None, n_topics):
        raise InputError(f"--topics is {options.topics}, but {first.name} has {n_topics}. Leave it out.")
    if n_topics > len(corpus.rows):
        raise InputError(
            f"{first.name} has {n_topics:,} topics and only {len(corpus.rows):,} documents, so the checks would mean "
            "nothing. A table needs a row for each document and a column for each topic."
        )
    if n_models > limits.MAX_RUNS:
        raise InputError(f"There are {n_models:,} models, and the limit is {limits.MAX_RUNS}. Give fewer.")


def _choose_settings(
    first: Foreign, corpus: Corpus, n_models: int, options: Options, given: set[str]
) -> tuple[Settings, Options]:
    """Our runs repeat the way in which the model was fitted, as nearly as we know it. `given` options come first.

    A learned alpha holds the sizes of the model's own topics, and would steer our runs toward them. So they start
    from its mean, and learn their own.
    """
    run, model = first.run, options.model if "model" in given else first.run.model
    alpha: Any
    alpha, beta = family(model).default_priors(run.n_topics)
    every = options.optimize_every
    if run.alpha is not None and model == run.model:
        fixed = not first.optimized
        alpha = tuple(run.alpha.tolist()) if fixed and np.ptp(run.alpha) > 0 else float(run.alpha.mean())
        every = 0 if fixed and "optimize_every" not in given else every
        beta = run.beta or beta
    alpha, beta = options.alpha or alpha, options.beta or beta
    n_runs = n_models if corpus.tokens is None else max(n_models, options.runs)
    settings = Settings(model, run.n_topics, n_runs, options.iterations, alpha, beta, every, options.seed)
    record = {"alpha": float(np.clip(np.mean(alpha), 1e-6, 1e4)), "beta": float(np.clip(beta, 1e-6, 1e4))}
    chosen = {"model": model, "topics": run.n_topics, "runs": n_runs, "optimize_every": every, "holdout": 0}
    return settings, options.updated(record | chosen)


def _fitting_note(first: Foreign, settings: Settings, n_runs: int, options: Options) -> Note:
    """`options` are as the user gave them."""
    own = first.run.alpha is not None and settings.model == first.run.model and not (options.alpha or options.beta)
    priors = f"alpha {np.mean(settings.alpha):.3g}{' on average' * isinstance(settings.alpha, tuple)}"
    priors += f" and beta {settings.beta:.3g}{', as in the model' * own}"
    learned = settings.optimize_every and settings.model == "lda"
    text = (
        f"Fitting {counted(n_runs, 'run')} of {family(settings.model).TITLE} with {settings.topics} topics (seed "
        f"{settings.seed}), to see which topics come back. "
        + (f"Each starts from {priors}, and learns its own priors." if learned else f"The priors are {priors}.")
    )
    if own and first.optimized:
        text += " That alpha is the mean over the topics, so that their learned sizes do not steer the runs."
    if first.run.assignments is None:
        text += (
            " They may differ from the model in method as well as in seed. For the stability of its own method, "
            "give several of its fits and --runs 1."
        )
    return Note("choice", text)


def _unused_notes(first: Foreign, corpus: Corpus, n_models: int, options: Options, given: set[str]) -> list[Note]:
    """What was asked for and could not be done."""
    notes = []
    if corpus.tokens is None and n_models < options.runs and (n_models == 1 or "runs" in given):
        text = "No runs were added, since the documents' words are unknown. Give them with --corpus."
        notes.append(Note("omitted", text))
    if options.holdout:
        text = "--holdout was not applied, since the model has seen every document. An audit can set some aside."
        notes.append(Note("omitted", text))
    if first.documents.vocabulary and (unused := sorted(given & _VOCABULARY_OPTIONS)):
        notes.append(Note("warning", f"Ignored {listing(map(flag, unused))}, since the model has its own vocabulary."))
    return notes


def _with_names(first: Foreign, options: Options) -> tuple[Options, list[Note]]:
    names = first.labels if options.names is None else read_names(options.names, first.run.n_topics, options)
    if first.labels is None:
        return replace(options, names=names), []
    pairs = listing((f"{topic} is {label}" for topic, label in enumerate(first.labels)), 3)
    kept = " Its own labels are in the column name." if options.names is None else " So do those of --names."
    text = f"Topic numbers count from 0, unlike the labels in {first.name}: {pairs}.{kept}"
    return replace(options, names=names), [Note("choice", text)]


def _with_assignments(run: Run, corpus: Corpus, seed: int) -> tuple[Run, list[Note]]:
    if run.assignments is not None or run.topic_word is None or corpus.tokens is None:
        return run, []
    text = (
        "The model does not record each token's topic, so one was drawn in proportion to the document's share of a "
        "topic times that topic's probability of the word. The drift checks use those."
    )
    return replace(run, assignments=draw_assignments(run, corpus.tokens, seed)), [Note("choice", text)]
