"""One model from many runs: the mean of their aligned topics, with the documents read again under it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, pairwise

import numpy as np
from scipy import sparse

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.align import Pairs, align_to_first, align_together
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.models.run import Run
from topiccheck.models.shares import Shares


def build_ensemble(
    runs: Sequence[Run], tokens: Tokens | None, seed: int, workers: Workers, anchored: bool = False
) -> tuple[Ensemble, Pairs]:
    """Report the runs' consensus, its topics from the largest down. If anchored or alone, report the first run."""
    anchored = anchored or len(runs) == 1
    pairs = compare_runs(runs, anchored)
    if anchored:
        return Ensemble(runs[0], tuple(runs), align_to_first(pairs), anchored=True), pairs
    assert tokens is not None
    matches, weights = align_together(pairs), tokens.lengths.astype(float)
    sizes = sum(run.doc_topic.mean(weights)[match] for run, match in zip(runs, matches, strict=True))
    matches = matches[:, np.argsort(-np.asarray(sizes), kind="stable")]
    model = _read_documents(_mean_topics(runs, matches), tokens, seed, workers)
    return Ensemble(model, tuple(runs), matches, anchored=False), pairs


def compare_runs(runs: Sequence[Run], anchored: bool) -> Pairs:
    """Each run with itself and with every other, or if anchored with the first."""
    every = combinations_with_replacement(range(len(runs)), 2) if len(runs) > 1 else ()
    return Pairs.of([run.doc_topic for run in runs], [(a, b) for a, b in every if a in (0, b) or not anchored])


def _mean_topics(runs: Sequence[Run], matches: np.ndarray) -> Run:
    """The aligned runs' mean word distributions and priors, as a run without documents."""
    n_topics = matches.shape[1]
    words = [run.topic_word.take_rows(match) for run, match in zip(runs, matches, strict=True) if run.topic_word]
    alphas = [run.alpha[match] for run, match in zip(runs, matches, strict=True) if run.alpha is not None]
    betas = [run.beta for run in runs if run.beta is not None]
    smoothing = np.mean([part.row_weight * part.prior.mean() for part in words], axis=0)  # the same for every word
    observed = sum((part.observed for part in words[1:]), words[0].observed) / np.float32(len(words))
    return Run(
        doc_topic=Shares.from_matrix(np.empty((0, n_topics))),
        topic_word=Shares(observed, smoothing, np.ones(observed.shape[1])),
        alpha=np.mean(alphas, axis=0),
        beta=float(np.mean(betas)) if betas else None,
        model=runs[0].model,
    )


def _read_documents(topics: Run, tokens: Tokens, seed: int, workers: Workers) -> Run:
    """Infer every document, a part of the corpus on each worker. A large corpus needs and gets fewer sweeps."""
    sweeps = int(np.clip(2e8 // len(tokens.words), 12, 200))
    cuts = np.searchsorted(tokens.starts, np.linspace(0, len(tokens.words), workers.size + 1)[1:-1])
    shared, bounds = workers.share(tokens), pairwise(np.unique([0, *cuts, tokens.n_documents]))
    parts = list(workers.map(_read_part, [(topics, shared, a, b, seed, sweeps) for a, b in bounds]))
    doc_topic = Shares(
        sparse.vstack([shares.observed for shares, _ in parts], format="csr"),
        np.concatenate([shares.row_weight for shares, _ in parts]),
        parts[0][0].prior,
    )
    return replace(topics, doc_topic=doc_topic, assignments=np.concatenate([z for _, z in parts]))


def _read_part(topics: Run, tokens: Tokens, first: int, end: int, seed: int, sweeps: int) -> tuple[Shares, np.ndarray]:
    starts = tokens.starts[first : end + 1]
    part = topics.infer(
        Tokens(tokens.words[starts[0] : starts[-1]], starts - starts[0], tokens.n_words), seed, sweeps=sweeps
    )
    assert part.assignments is not None
    return part.doc_topic, part.assignments
