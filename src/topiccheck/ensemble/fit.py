"""The one way from a corpus and options to runs and their consensus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np

from topiccheck.corpus.keywords import starting_words
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.align import Pairs
from topiccheck.ensemble.consensus import build_ensemble
from topiccheck.ensemble.schedule import Checkpoints, FirstLook, fit_runs
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.errors import InputError
from topiccheck.models import lda
from topiccheck.models.family import Settings, family
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import ITERATIONS, Options, is_split
from topiccheck.stages import Stages

ROUND_NUMBERS = np.array([2, 3, 5, 10, 15, 20, 30, 40, 50, 75, 100])


def fit_ensemble(
    tokens: Tokens | None,
    settings: Settings,
    workers: Workers,
    stage: Stages,
    checkpoints: Checkpoints | None = None,
    given: Sequence[Run] = (),
    first_look: FirstLook | None = None,
) -> tuple[Ensemble, Pairs]:
    """Fit the runs that `given` leaves missing. The first given run is reported, or without any, the consensus."""
    runs = list(given)
    if missing := range(len(runs), settings.runs):
        assert tokens is not None
        with stage("fit"):
            runs += fit_runs(tokens, settings, workers, stage.progress, checkpoints, missing, first_look)
    with stage("consensus", "Pooling the runs"):
        return build_ensemble(runs, tokens, settings.seed, workers, bool(given), len(settings.start))


def settings_of(options: Options) -> Settings:
    if options.topics is None:
        raise InputError("topics must be a whole number, but is None.")
    alpha, beta = family(options.model).default_priors(options.topics)
    size = options.topics, options.runs, options.iterations or ITERATIONS
    priors = options.alpha or alpha, options.beta or beta
    return Settings(options.model, *size, *priors, options.optimize_every, options.seed, exact=options.exact)


def as_fitted(
    tokens: Tokens | None, settings: Settings, fitted: Sequence[Run], options: Options
) -> tuple[Options, dict[str, Any]]:
    """The options with the length that the runs had, and what the summary says of the release and its sampler."""
    if tokens is None or not fitted:
        return options, {}
    about = {"fitted_with": version("topiccheck")}
    if settings.model != "lda":
        return options, about
    return replace(options, iterations=settings.iterations), about | {"sampler": lda.scheme(tokens, settings)}


def has_other_sampler(tokens: Tokens | None, options: Options, about: Mapping[str, Any]) -> bool:
    """Whether these options would choose another sampler than the one that a result names in `about`."""
    if tokens is None or options.model != "lda":
        return False
    return about.get("sampler", "exact") != lda.scheme(tokens, settings_of(options))


def choose_settings(corpus: Corpus, options: Options) -> tuple[Settings, Options, list[Note]]:
    """Fill in what the user left open about the model."""
    assert corpus.tokens is not None
    topics, n_tokens, n_documents, notes = options.topics, len(corpus.tokens.words), len(corpus.rows), []
    keywords = options.keywords or []
    more = "more texts" if is_split(options.split) else "more texts, or cut these into parts with --split sentences"
    if n_documents < 2:
        raise InputError(f"Only one document is left to model. Give {more}.")
    if topics is None:
        aim = min(n_tokens ** (1 / 3) / 2.5, n_documents / 5)
        topics = int(ROUND_NUMBERS[np.abs(np.log(ROUND_NUMBERS / aim)).argmin()])
        topics = max(topics, len(keywords) + max(3, len(keywords) // 3)) if keywords else topics
        text = f"Using {topics} topics, from the corpus's size. Set --topics, or try topiccheck compare."
        notes.append(Note.choice("number-of-topics", text, f"{topics} topics (--topics)"))
    if topics > n_documents:
        raise InputError(
            f"--topics is {topics:,}, but there are only {n_documents:,} documents, so stability would mean nothing. "
            f"Lower --topics, or give {more}."
        )
    if n_documents < 30:
        text = f"With only {n_documents} documents, runs can agree by chance. Give {more}."
        notes.append(Note.warning("few-documents", text))
    if topics == 1:
        text = "One topic has the same share in every document, so its stability is 0. Raise --topics."
        notes.append(Note.warning("one-topic", text))
    settings = settings_of(replace(options, topics=topics))
    if keywords:
        if options.model != "lda":
            raise InputError("--keywords works with --model lda only. Leave out one of them.")
        if topics < len(keywords):
            raise InputError(
                f"--topics is {topics}, but it counts the {len(keywords)} keyword topics as well as the free ones. "
                f"Try --topics {len(keywords) + max(3, len(keywords) // 3)}."
            )
        start, warnings = starting_words(keywords, corpus)
        settings, notes = replace(settings, start=start), notes + warnings
        if topics == len(keywords):
            text = "No topic is free of keywords, so those topics must take in every other subject. Raise --topics."
            notes.append(Note.warning("no-free-topic", text))
    text = f"Using seed {options.seed}. Another --seed gives an independent audit."
    notes.append(Note.choice("seed", text, f"seed {options.seed}"))
    return settings, replace(options, topics=topics, alpha=float(np.mean(settings.alpha)), beta=settings.beta), notes
