"""One model from many runs: the mean of their aligned topics and shares."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.align import Pairs, align_to_first, align_together
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.models.assign import blocks
from topiccheck.models.distributions import BLOCK_CELLS, Distributions
from topiccheck.models.family import infer
from topiccheck.models.run import Run

SWEEPS = 20
PART_TOKENS = 2**22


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
    topics = _mean_topics(runs, matches)
    assignments = _assign_tokens(topics, tokens, seed, workers)
    model = replace(topics, doc_topic=_mean_shares(runs, matches), assignments=assignments)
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
        doc_topic=Distributions.from_matrix(np.empty((0, n_topics))),
        topic_word=Distributions(observed, smoothing, np.ones(observed.shape[1])),
        alpha=np.mean(alphas, axis=0),
        beta=float(np.mean(betas)) if betas else None,
        family=runs[0].family,
    )


def _mean_shares(runs: Sequence[Run], matches: np.ndarray) -> Distributions:
    """Each document's mean shares in the aligned runs. The parts that their priors add follow the mean prior."""
    parts = [(run.doc_topic, match) for run, match in zip(runs, matches, strict=True)]
    n_documents, n_topics = runs[0].doc_topic.shape
    step, pieces = max(1, BLOCK_CELLS // n_topics), []
    for first in range(0, n_documents, step):
        total = sum(part.observed[first : first + step].toarray()[:, match] for part, match in parts)
        pieces.append(sparse.csr_array(total / len(runs)))
    prior = np.mean([part.prior[match] for part, match in parts], axis=0)
    smoothing = np.mean([part.row_weight * part.prior.sum() for part, _ in parts], axis=0)
    return Distributions(sparse.vstack(pieces, format="csr"), smoothing / prior.sum(), prior)


def _assign_tokens(topics: Run, tokens: Tokens, seed: int, workers: Workers) -> np.ndarray:
    """uint16 [token]: the topics after a few sweeps with the topics' words held fixed."""
    size = min(PART_TOKENS, len(tokens.words) // workers.size + 1)
    shared = workers.share(topics), workers.share(tokens)
    parts = [(*shared, starts, seed) for starts in blocks(tokens.starts, size)]
    return np.concatenate(list(workers.map(_assign_part, parts)))


def _assign_part(topics: Run, tokens: Tokens, starts: np.ndarray, seed: int) -> np.ndarray:
    part = Tokens(tokens.words[starts[0] : starts[-1]], starts - starts[0], tokens.n_words)
    assignments = infer(topics, part, seed, sweeps=SWEEPS).assignments
    assert assignments is not None
    return assignments
