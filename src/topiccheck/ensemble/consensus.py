"""One model from many runs: their pooled topics are clustered, and each cluster is added up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.align import Pairs, best_match, indicator
from topiccheck.ensemble.pool import pool
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import Workers
from topiccheck.models.assign import blocks
from topiccheck.models.distributions import BLOCK_CELLS, Distributions
from topiccheck.models.family import infer
from topiccheck.models.missing_words import with_words
from topiccheck.models.run import Run

SWEEPS = 20
PART_TOKENS = 2**22


def build_ensemble(
    runs: Sequence[Run], tokens: Tokens | None, seed: int, workers: Workers, anchored: bool = False, started: int = 0
) -> tuple[Ensemble, Pairs]:
    """Report the runs' consensus, or if anchored or alone, the first run.

    The `started` topics that began from keywords come first, and the others from the largest down.
    """
    pairs = compare_runs(runs)
    if tokens is not None and not anchored and len(runs) == 1 and runs[0].topic_word is None:
        runs = [with_words(runs[0], tokens, seed)]
    if anchored or len(runs) == 1:
        others = [best_match(pairs.correlation(0, run)) for run in range(1, len(runs))]
        return Ensemble(runs[0], tuple(runs), np.stack([np.arange(runs[0].n_topics), *others]), anchored=True), pairs
    assert tokens is not None
    n_topics, weights = _number_of_topics(pairs), tokens.lengths.astype(float)
    pooled = pool(pairs, np.arange(len(runs)), n_topics, started)
    adder = pairs.adder(pooled, n_topics)
    nearness = pairs.with_sums(adder)
    nearness /= np.sqrt(np.maximum(adder.multiply(nearness).sum(axis=0), 1e-30))  # in place, since it is large
    nearness /= np.concatenate(pairs.spreads)[:, None]
    if all(means.sum() > 0.999 for means in pairs.means):  # else the model lets text be in no topic, and so do we
        for item in np.flatnonzero(pooled < 0):
            pooled[item] = started + nearness[item, started:].argmax()
    sizes = np.concatenate([run.doc_topic.mean(weights) for run in runs]) @ indicator(pooled, n_topics)
    order = np.concatenate([np.arange(started), started + np.argsort(-sizes[started:], kind="stable")])
    pooled, cuts = np.append(np.argsort(order), -1)[pooled], pairs.offsets[1:-1]
    matches = np.stack([best_match(part[:, order].T) for part in np.split(nearness, cuts)])
    del nearness
    model = _add_up(runs, np.split(pooled, cuts), n_topics, weights)
    if model.topic_word is None:
        model = with_words(model, tokens, seed)
    else:
        model = replace(model, assignments=_assign_tokens(topics_alone(model), tokens, seed, workers))
    return Ensemble(model, tuple(runs), matches, False, pooled), pairs


def _number_of_topics(pairs: Pairs) -> int:
    """The runs' own. Where each chose its number, that of the clusters which most of the runs have."""
    sizes, runs = np.diff(pairs.offsets), np.arange(len(pairs.means))
    if np.ptp(sizes) == 0:
        return int(sizes[0])
    has = indicator(runs.repeat(sizes), len(runs)).T @ indicator(pool(pairs, runs, sizes.max()), sizes.max())
    return max(int(((has > 0).sum(axis=0) > len(runs) / 2).sum()), min(2, sizes.min()))


def compare_runs(runs: Sequence[Run]) -> Pairs:
    return Pairs.of([run.doc_topic for run in runs])


def sum_topics(ensemble: Ensemble, sums: np.ndarray, weights: np.ndarray) -> Ensemble:
    """The set in which each reported topic has been added to sums[topic]. weights is [document]."""
    n_sums, model = int(sums.max()) + 1, ensemble.reported
    summed = _add_up([model], [sums], n_sums, weights)
    if model.assignments is not None:
        summed = replace(summed, assignments=np.append(sums, n_sums).astype(np.uint16)[model.assignments])
    return replace(ensemble, reported=summed, sums=sums, unsummed=model)


def _add_up(runs: Sequence[Run], members: Sequence[np.ndarray], n_topics: int, weights: np.ndarray) -> Run:
    """The mean over the runs of the sum of each topic's members. Their words are mixed by their sizes."""
    adders = [indicator(own, n_topics) / np.float32(len(runs)) for own in members]
    alphas = [run.alpha @ adder for run, adder in zip(runs, adders, strict=True) if run.alpha is not None]
    betas = [run.beta for run in runs if run.beta is not None]
    return Run(
        doc_topic=_add_shares([run.doc_topic for run in runs], adders),
        topic_word=_mix_words(runs, adders, weights),
        alpha=sum(alphas[1:], alphas[0]) if alphas else None,
        beta=float(np.mean(betas)) if betas else None,
        family=runs[0].family,
    )


def _add_shares(shares: Sequence[Distributions], adders: Sequence[sparse.csr_array]) -> Distributions:
    """The parts that the runs' priors add follow the mean prior."""
    parts, step = list(zip(shares, adders, strict=True)), max(1, BLOCK_CELLS // adders[0].shape[1])
    pieces = [
        sparse.csr_array(sum((part.observed[first : first + step] @ adder).toarray() for part, adder in parts))
        for first in range(0, shares[0].shape[0], step)
    ]
    prior = np.sum([part.prior @ adder for part, adder in parts], axis=0)
    smoothing = np.mean([part.row_weight * part.prior.sum() for part in shares], axis=0)
    return Distributions(sparse.vstack(pieces, format="csr"), smoothing / (prior.sum() or 1), prior)


def _mix_words(runs: Sequence[Run], adders: Sequence[sparse.csr_array], weights: np.ndarray) -> Distributions | None:
    if not (words := [run.topic_word for run in runs if run.topic_word is not None]):
        return None
    sizes = [np.maximum(run.doc_topic.mean(weights), 1e-12) for run in runs]
    total = np.sum([size @ adder for size, adder in zip(sizes, adders, strict=True)], axis=0)
    mixers = [
        adder.multiply(size[:, None]).multiply(1 / total).T.tocsr() for size, adder in zip(sizes, adders, strict=True)
    ]
    parts = list(zip(mixers, words, strict=True))
    observed = (mixer.astype(np.float32) @ part.observed for mixer, part in parts)
    smoothing = np.sum([mixer @ part.row_weight * part.prior.sum() for mixer, part in parts], axis=0)
    shape = words[0].prior / (words[0].prior.sum() or 1)  # the runs' priors differ only in their size
    return Distributions(sum(observed, next(observed)).tocsr(), smoothing, shape)


def topics_alone(run: Run) -> Run:
    """The run without its documents, which a task on new documents need not carry to a worker."""
    return replace(run, doc_topic=run.doc_topic.take_rows(slice(0)), assignments=None)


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
