"""Canny's Gamma-Poisson model, fitted by EM to a mode of its posterior.

Counts F [document, word] are Poisson with mean Y = X B. Each x_dk is Gamma with shape 1 + alpha and scale b, and each
row of B is Dirichlet(1 + beta). A scale that all topics share multiplies X by 1 / (1 + 1/b) and changes nothing else,
so we keep X without that factor: a document's expected count in each topic, plus alpha.
"""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from topiccheck.corpus.types import Tokens
from topiccheck.kernels import poisson
from topiccheck.models.assign import draw_assignments, word_table
from topiccheck.models.distributions import BLOCK_CELLS, Distributions
from topiccheck.models.family import Settings, Spread, State, Tick, in_turn
from topiccheck.models.priors import LOWEST
from topiccheck.models.run import Run

TITLE = "Gamma-Poisson"

TRACE_EVERY = 10
# A run ends once TRACE_EVERY iterations raise the log posterior by less than this for each token. A random start is
# near a saddle, where the rise is slow too, so no run ends before MIN_ITERATIONS.
TOLERANCE = 1e-5
MIN_ITERATIONS = 100
INFERENCE_STEPS = 100  # at least: EM that stops sooner leaves the shares too even
NEGLIGIBLE = 0.05  # tokens: smaller expected counts are pooled, to keep a run sparse
BLOCK_WORK = 2**25  # non-zero counts times topics, between two ticks


def default_priors(topics: int) -> tuple[float, float]:
    return 0.1, 0.01


def batch_size(tokens: Tokens, settings: Settings) -> int:
    return 1


def threads(tokens: Tokens, settings: Settings) -> int:
    return 1


def pace(tokens: Tokens, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    sweeps = np.array([0, settings.iterations])
    return sweeps, sweeps


def words_so_far(tokens: Tokens, settings: Settings, state: State) -> sparse.csr_array:
    sizes = state.arrays["doc_topic"].sum(axis=0)
    return sparse.csr_array((state.arrays["word_topic"] * sizes).T[: settings.topics])


def memory(tokens: Tokens, settings: Settings) -> tuple[int, int]:
    """X is dense while a run is fitted, and a pause holds a second copy of it."""
    n_tokens, width = len(tokens.words), settings.topics + poisson.WIDTH
    cells = tokens.n_documents * width, tokens.n_words * width
    finished = 8 * sum(min(count, n_tokens) for count in cells)
    return 16 * n_tokens + 8 * cells[0] + 16 * cells[1] + finished, finished


def advance(
    tokens: Tokens, settings: Settings, states: Sequence[State], tick: Tick, spread: Spread = in_turn
) -> list[State] | list[Run]:
    (state,) = states
    counts, topics = tokens.counts(), settings.topics
    alpha = np.full(topics, settings.alpha, float)
    priors = poisson.padded(alpha), poisson.padded(np.full(topics, settings.beta))
    start, draw = settings.seeds(state.run).spawn(2)
    arrays = {name: array.copy() for name, array in state.arrays.items()} or _start(counts, topics, start)
    doc_topic, word_topic = arrays["doc_topic"], arrays["word_topic"]
    gathered = np.zeros_like(word_topic)

    for sweep in range(state.sweep + 1, settings.iterations + 1):
        pause = False
        for rows, block in _blocks(counts, topics):
            poisson.update_documents(*block, doc_topic[rows], word_topic, priors[0], 1, gathered)
            pause |= tick(sweep - 1 + rows.stop / tokens.n_documents)
        totals = poisson.update_words(word_topic, gathered, priors[1])
        if sweep % TRACE_EVERY == 0 or sweep == settings.iterations:
            value = _log_posterior(counts, doc_topic, word_topic, alpha, settings.beta) / len(tokens.words)
            trace = arrays["trace"] = np.vstack([arrays["trace"], [sweep, value]])
            if sweep == settings.iterations or (sweep >= MIN_ITERATIONS and value - trace[-2, 1] < TOLERANCE):
                break
        if pause:
            return [State(state.run, sweep, arrays)]

    word_topic *= totals
    topic_word = _pooled(word_topic.T[:topics], np.full(tokens.n_words, settings.beta))
    run = Run(_pooled(doc_topic[:, :topics], alpha), topic_word, None, alpha, settings.beta, "gap", arrays["trace"])
    if settings.runs > 1:  # the consensus has assignments of its own
        return [run]
    return [dataclasses.replace(run, assignments=draw_assignments(run, tokens, int(draw.generate_state(1)[0])))]


def infer(run: Run, tokens: Tokens, seed: int, sweeps: int = INFERENCE_STEPS) -> Run:
    """With the topics held fixed, a document's posterior has one mode, which the same update approaches."""
    assert run.topic_word is not None
    assert run.alpha is not None
    word_topic, alpha = poisson.padded(word_table(run.topic_word)), np.maximum(run.alpha, LOWEST)
    steps, parts = max(sweeps, INFERENCE_STEPS), []
    for rows, block in _blocks(tokens.counts(), run.n_topics):
        doc_topic = poisson.padded(np.ones((rows.stop - rows.start, run.n_topics)))
        poisson.update_documents(*block, doc_topic, word_topic, poisson.padded(alpha), steps, word_topic[:0])
        parts.append(_pooled(doc_topic[:, : run.n_topics], alpha))
    inferred = dataclasses.replace(run, doc_topic=Distributions.stacked(parts))
    return dataclasses.replace(inferred, assignments=draw_assignments(inferred, tokens, seed))


def _start(counts: sparse.csr_array, topics: int, seeds: np.random.SeedSequence) -> dict[str, np.ndarray]:
    """Even shares, and topics that are the corpus's word frequencies times exponential noise."""
    words = np.random.default_rng(seeds).standard_exponential((counts.shape[1], topics), np.float32) + 0.01
    words *= counts.sum(axis=0)[:, None] + 1
    words /= words.sum(axis=0, dtype=float)
    even = np.broadcast_to(1, (counts.shape[0], topics))
    return {"doc_topic": poisson.padded(even), "word_topic": poisson.padded(words), "trace": np.empty((0, 2))}


def _blocks(counts: sparse.csr_array, topics: int) -> Iterator[tuple[slice, tuple[np.ndarray, np.ndarray, np.ndarray]]]:
    """Consecutive documents, and their counts as the kernels take them."""
    step = max(1, min(BLOCK_CELLS, BLOCK_WORK * counts.shape[0] // max(counts.nnz, 1)) // topics)
    for first in range(0, counts.shape[0], step):
        last = min(first + step, counts.shape[0])
        yield slice(first, last), (counts.indptr[first : last + 1], counts.indices, counts.data)


def _log_posterior(
    counts: sparse.csr_array, doc_topic: np.ndarray, word_topic: np.ndarray, alpha: np.ndarray, beta: float
) -> float:
    """Up to a constant: each row of X sums to its document's length plus the alphas, so only its shares matter."""
    topics = len(alpha)
    total = beta * np.log(word_topic[:, :topics]).sum(dtype=float)
    for rows, block in _blocks(counts, topics):
        shares = (doc_topic[rows] / doc_topic[rows].sum(axis=1, keepdims=True, dtype=float)).astype(np.float32)
        total += poisson.log_likelihood(*block, shares, word_topic)
        total += np.log(shares[:, :topics]).sum(axis=0, dtype=float) @ alpha
    return total


def _pooled(weights: np.ndarray, prior: np.ndarray) -> Distributions:
    """Normalise rows of expected counts plus the prior. A row's negligible counts are spread as the prior is."""
    parts = []
    step = max(1, BLOCK_CELLS // weights.shape[1])
    for first in range(0, len(weights), step):
        block = weights[first : first + step].astype(float)
        kept = np.where(block - prior >= NEGLIGIBLE, block - prior, 0) / block.sum(axis=1, keepdims=True)
        parts.append(
            Distributions(sparse.csr_array(kept.astype(np.float32)), (1 - kept.sum(axis=1)) / prior.sum(), prior)
        )
    return Distributions.stacked(parts)
