"""What a check does with a given model: which runs it adds, and what it tells the user about that."""

from typing import Any

import numpy as np

from topiccheck import limits
from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.interop.tools import labels
from topiccheck.interop.types import Foreign
from topiccheck.models.family import Settings, family
from topiccheck.models.missing_words import in_topics, with_words
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import ITERATIONS, Options, flag

_VOCABULARY_OPTIONS = {"stopwords", "min_count", "max_vocabulary", "cleanup"}


def require_size(first: Foreign, corpus: Corpus, n_models: int, options: Options) -> None:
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


def choose_settings(
    first: Foreign, corpus: Corpus, n_models: int, options: Options, given: set[str]
) -> tuple[Settings, Options]:
    """Our runs repeat the way in which the model was fitted, as nearly as we know it. `given` options come first.

    A learned alpha holds the sizes of the model's own topics, and would steer our runs toward them. So they start
    from its mean, and learn their own.
    """
    run, model = first.run, options.model if "model" in given else first.run.family
    alpha: Any
    alpha, beta = family(model).default_priors(run.n_topics)
    every = options.optimize_every
    if run.alpha is not None and model == run.family:
        fixed = not first.optimized
        alpha = tuple(run.alpha.tolist()) if fixed and np.ptp(run.alpha) > 0 else float(run.alpha.mean())
        every = 0 if fixed and "optimize_every" not in given else every
        beta = run.beta or beta
    alpha, beta = options.alpha or alpha, options.beta or beta
    n_runs = n_models if corpus.tokens is None or _unlike_ours(first, given) else max(n_models, options.runs)
    record = {"alpha": float(np.clip(np.mean(alpha), 1e-6, 1e4)), "beta": float(np.clip(beta, 1e-6, 1e4))}
    chosen = {"model": model, "topics": run.n_topics, "runs": n_runs, "optimize_every": every, "holdout": 0}
    options = options.updated(record | chosen)
    size = run.n_topics, n_runs, options.iterations or ITERATIONS
    return Settings(model, *size, alpha, beta, every, options.seed, (), options.exact), options


def _unlike_ours(first: Foreign, given: set[str]) -> bool:
    """Runs of LDA would disagree with any clustering, however well it repeats. They are fitted only on request."""
    return first.source in labels.SOURCES and "runs" not in given


def fitting_note(first: Foreign, settings: Settings, n_runs: int, options: Options) -> Note:
    """`options` are as the user gave them."""
    own = first.run.alpha is not None and settings.model == first.run.family and not (options.alpha or options.beta)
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
    return Note.choice("runs-added", text)


def unused_notes(first: Foreign, corpus: Corpus, n_models: int, options: Options, given: set[str]) -> list[Note]:
    """What was asked for and could not be done."""
    notes = []
    if n_models == 1 and _unlike_ours(first, given):
        text = (
            "One fit cannot show which of its topics come back. Give a list of fits with different seeds, or let "
            "tc.audit(texts, model=function) make them."
        )
        notes.append(Note.omitted("one-fit", text))
    elif corpus.tokens is None and n_models < options.runs and (n_models == 1 or "runs" in given):
        text = "No runs were added, since the documents' words are unknown. Give them with --corpus."
        notes.append(Note.omitted("runs-need-corpus", text))
    if options.holdout:
        text = "--holdout was not applied, since the model has seen every document. An audit can set some aside."
        notes.append(Note.omitted("holdout-ignored", text))
    if first.documents.vocabulary and (unused := sorted(given & _VOCABULARY_OPTIONS)):
        text = f"Ignored {listing(map(flag, unused))}, since the model has its own vocabulary."
        notes.append(Note.warning("vocabulary-options-ignored", text))
    return notes


def label_notes(first: Foreign) -> list[Note]:
    if first.labels is None or (first.source == labels.BERTOPIC and not first.labels[0].isdecimal()):
        return []  # BERTopic's names are the user's own, for the same numbers
    pairs = listing((f"{topic} is {label}" for topic, label in enumerate(first.labels)), 3)
    text = f"Topic numbers count from 0, also in --names, unlike the labels in {first.name}: {pairs}."
    return [Note.choice("topics-renumbered", f"{text} Its own labels are in the column name until you give another.")]


def with_assignments(run: Run, corpus: Corpus, seed: int) -> tuple[Run, list[Note]]:
    if run.assignments is not None or corpus.tokens is None:
        return run, []
    text = (
        "The model does not record each token's topic, so one was drawn in proportion to the document's share of a "
        "topic times that topic's probability of the word. The drift checks use those."
    )
    if run.topic_word is None:
        text = "The model came without its topics' words, so they were found from the texts and their shares."
    return with_words(run, corpus.tokens, seed), [Note.choice("assignments-drawn", text)]


def outlier_notes(run: Run, corpus: Corpus) -> list[Note]:
    outside = 1 - np.average(in_topics(run.doc_topic), weights=corpus.weights)
    text = (
        f"{outside:.0%} of the text is in no topic (the outliers), so the topics' shares add up to {1 - outside:.0%}."
    )
    return [Note.choice("outliers", text)] if outside > 0 else []
