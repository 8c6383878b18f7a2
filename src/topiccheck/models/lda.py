"""Latent Dirichlet allocation by collapsed Gibbs sampling. Implements models.family.Family."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from topiccheck.corpus.types import Tokens
from topiccheck.kernels.fold_in import fold_in
from topiccheck.models.assign import blocks, count_rows, kernel_seed, rows_matrix, word_table
from topiccheck.models.distributions import Distributions
from topiccheck.models.family import Settings, Spread, State, Tick, in_turn
from topiccheck.models.in_blocks import InBlocks, choose_in_blocks
from topiccheck.models.partition import count_groups
from topiccheck.models.priors import LOWEST, Tally
from topiccheck.models.run import Run
from topiccheck.models.samplers import Sampler, choose_sampler
from topiccheck.models.sliding import Arc, Sample, plan_arcs, plan_priors

TITLE = "latent Dirichlet allocation"
PAUSE_EVERY = 5  # sweeps between the points where a run can pause, and where its lists are made compact
KEYWORDS_USED = 0.8
KEYWORD_ALPHA = 0.05  # at most. It and beta are not learned, so that common words go to the free topics.
STEER_EVERY, STEER_UNTIL = 20, 0.75  # after this part of the sweeps, a keyword is free to leave its topic
LOADING = 4  # building a sampler's tables takes about as long as so many sweeps
SETTLING = 9  # until this sweep the lists shrink so fast that they are made compact after each


@dataclass(frozen=True)
class SweepPlan:
    """The sweeps after which something besides sampling happens."""

    optimize: Collection[int]
    trace: range
    steer: range  # the keywords' tokens go back to their topics, or a small subject would be lost as the topics form
    sample: range  # the states whose counts are averaged into the result

    @classmethod
    def of(cls, settings: Settings, arcs: Sequence[Arc]) -> "SweepPlan":
        last, every = settings.iterations, settings.optimize_every
        burn_in = max(1, min(100, last // 5))
        samples = min(10, -(-last // 50))
        step = 20 * max(1, last // 2000) if last >= 100 else max(1, last // 8)
        plan = cls(
            optimize=range(-(-burn_in // every) * every, last + 1, every) if every else range(0),
            steer=range(STEER_EVERY, int(STEER_UNTIL * last) + 1, STEER_EVERY) if settings.start else range(0),
            trace=range(last % step or step, last + 1, step),
            sample=range(last - 5 * (samples - 1), last + 1, 5),
        )
        return plan if len(arcs) == 1 else plan._with_samples(arcs)

    def _with_samples(self, arcs: Sequence[Arc]) -> "SweepPlan":
        """Adapt the plan to a fit that begins on samples of the corpus.

        The result and the likelihoods come from the later half of the sweeps over the whole corpus. Tokens that are new
        to a sample lie scattered over the topics, which would inflate alpha. So the priors are estimated only just
        before a sample moves on, and half as often as usual. On the whole corpus, each likelihood also estimates them.
        """
        whole = arcs[-1].sweeps
        later = whole[len(whole) // 2 :]
        trace = later[:: -5 * max(1, len(later) // 30)][::-1]
        due = set(sorted(self.optimize)[::-2])
        ends = [arc.sweeps[-1] for arc in arcs[:-1] if not due.isdisjoint(arc.sweeps)]
        at_last = [*filter(whole.__contains__, self.optimize), *trace] if self.optimize else []
        return SweepPlan({*ends, *at_last}, trace, self.steer, later[::-5][: len(self.sample)][::-1])


def default_priors(topics: int) -> tuple[float, float]:
    return 5 / topics, 0.01


def batch_size(tokens: Tokens, settings: Settings) -> int:
    return _kind(tokens, settings).capacity


def threads(tokens: Tokens, settings: Settings) -> int:
    return count_groups(tokens) if issubclass(_kind(tokens, settings), InBlocks) else 1


def scheme(tokens: Tokens, settings: Settings) -> str:
    sliding = "sliding " if len(_arcs(tokens, settings)) > 1 else ""
    return sliding + _kind(tokens, settings).scheme


def pace(tokens: Tokens, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    arcs = _arcs(tokens, settings)
    work = np.cumsum([0, *(arc.share * (len(arc.sweeps) + LOADING) for arc in arcs)])
    return np.array([0, *(arc.sweeps[-1] for arc in arcs)]), work


def words_so_far(tokens: Tokens, settings: Settings, state: State) -> sparse.csr_array:
    words = _sample(tokens, settings, state).tokens.words
    ones = np.ones(len(words), np.float32)
    return sparse.csr_array((ones, (state.arrays["z"], words)), shape=(settings.topics, tokens.n_words))


def memory(tokens: Tokens, settings: Settings) -> tuple[int, int]:
    kind, n_tokens = _kind(tokens, settings), len(tokens.words)
    used = np.minimum(
        tokens.lengths * min(2, len(SweepPlan.of(settings, _arcs(tokens, settings)).sample)), settings.topics
    ).sum()
    run = 8 * (int(used) + min(n_tokens // 2, tokens.n_words * settings.topics)) + 12 * tokens.n_documents
    width = min(kind.capacity, 1 << (settings.runs - 1).bit_length())
    return kind.memory(tokens, settings.topics, width) + 4 * n_tokens * width + 2 * run, run


def advance(
    tokens: Tokens, settings: Settings, states: Sequence[State], tick: Tick, spread: Spread = in_turn
) -> list[State] | list[Run]:
    arcs, runs, started = _arcs(tokens, settings), range(len(states)), len(settings.start)
    plan, sample, kind = SweepPlan.of(settings, arcs), _sample(tokens, settings, states[0]), _kind(tokens, settings)
    used, added = plan_priors(tokens, settings.topics, arcs)
    optimize = {sweep for sweep in plan.optimize if not added[sweep]}
    estimated = (np.arange(settings.topics) >= started) & bool(optimize)  # a fixed alpha cannot come out too high

    def load(z: list[np.ndarray], streams: list[np.ndarray]) -> Sampler:
        return kind(sample.tokens, settings.topics, z, streams, spread)

    begun = [state.arrays or _start(sample.tokens, settings, state.run) for state in states]
    sampler = load([arrays["z"] for arrays in begun], [arrays["stream"] for arrays in begun])
    alpha, beta = np.stack([arrays["alpha"] for arrays in begun]), np.concatenate([arrays["beta"] for arrays in begun])
    traces = [arrays["trace"] for arrays in begun]
    del begun
    sums: list[list[sparse.csr_array]] = [[] for _ in runs]

    def take_stock(sweep: int, run: int) -> None:
        z, words = sampler.assignments(run), sampler.word_counts(run)
        if sweep in optimize or sweep in plan.trace:
            tally = Tally.of(sample.tokens, z, words)
            if sweep in optimize:
                alpha[run, started:] = tally.best_alpha(alpha[run])[started:]
                beta[run] = beta[run] if started else tally.best_beta(beta[run])
            if sweep in plan.trace:
                traces[run] = np.vstack([traces[run], [sweep, tally.log_likelihood(alpha[run], beta[run])]])
        if sweep in plan.sample:
            state = [count_rows(tokens.starts, z, settings.topics), words.astype(np.int64)]
            sums[run] = [a + b for a, b in zip(sums[run], state, strict=True)] if sums[run] else state
        tick(sweep)

    for sweep in range(states[0].sweep + 1, settings.iterations + 1):
        slides, steers = sweep not in sample.arc.sweeps, sweep - 1 in plan.steer
        if slides or steers:
            z, streams = [sampler.assignments(run) for run in runs], [sampler.stream(run) for run in runs]
            del sampler
            z = sample.slide(z) if slides else z
            if steers:
                z = [_with_keywords(z[run], sample.tokens, settings, states[run].run) for run in runs]
            sampler = load(z, streams)
            del z
        for fraction in sampler.sweep(alpha * np.where(estimated, used[sweep], 1), beta + added[sweep]):
            pause = tick(sweep - 1 + fraction)
        if sweep in optimize or sweep in plan.trace or sweep in plan.sample:
            spread(partial(take_stock, sweep), len(runs))
        if pause and sweep % PAUSE_EVERY == 0 and sweep < plan.sample.start:
            return [
                State(states[run].run, sweep, _arrays(sampler, run, alpha[run], beta[run], traces[run])) for run in runs
            ]
        if (sweep % PAUSE_EVERY == 0 or sweep < SETTLING) and sweep < settings.iterations:
            sampler.forget_history()

    finished = []
    for run in runs:
        documents, words = (_mean(total, len(plan.sample)) for total in sums.pop(0))
        finished.append(
            Run(
                doc_topic=Distributions.from_counts(documents, alpha[run].copy()),
                topic_word=Distributions.from_counts(words.T.tocsr(), np.full(tokens.n_words, beta[run])),
                assignments=sampler.assignments(run) if settings.runs == 1 else None,  # else the consensus has its own
                alpha=alpha[run].copy(),
                beta=float(beta[run]),
                trace=traces[run],
            )
        )
    return finished


def infer(run: Run, tokens: Tokens, seed: int, sweeps: int = 200) -> Run:
    """Gibbs sampling with the topics' words held fixed. Shares average the last three quarters of the sweeps."""
    assert run.topic_word is not None
    assert run.alpha is not None
    phi = word_table(run.topic_word)
    prior = phi * np.maximum(run.alpha, LOWEST).astype(np.float32)
    np.cumsum(prior, axis=1, out=prior)
    stream, samples = kernel_seed(seed), sweeps - sweeps // 4
    z, counts = [np.empty(0, np.uint16)], [sparse.csr_array((0, run.n_topics), dtype=np.float32)]
    for starts in blocks(tokens.starts, 2**22 // sweeps):
        topics, data, indices, indptr = fold_in(tokens.words, starts, phi, prior, stream, sweeps, samples)
        z.append(topics)
        counts.append(rows_matrix(data, indices, indptr, run.n_topics))
    doc_topic = Distributions.from_counts(sparse.vstack(counts, format="csr"), run.alpha)
    return replace(run, doc_topic=doc_topic, assignments=np.concatenate(z))


def _kind(tokens: Tokens, settings: Settings) -> type[Sampler]:
    job = tokens, settings.topics, settings.runs
    return (None if settings.exact else choose_in_blocks(*job)) or choose_sampler(*job)


def _arcs(tokens: Tokens, settings: Settings) -> list[Arc]:
    """An exact sampler visits the whole corpus in every sweep."""
    if issubclass(_kind(tokens, settings), InBlocks):
        return plan_arcs(tokens, settings.topics, settings.iterations)
    return [Arc(range(1, settings.iterations + 1))]


def _sample(tokens: Tokens, settings: Settings, state: State) -> Sample:
    """Return the sample of a run's latest sweep. The runs that can be fitted in one batch share their samples."""
    seeds = settings.seeds(state.run // batch_size(tokens, settings)).spawn(2)[1]
    return Sample(tokens, _arcs(tokens, settings), int(seeds.generate_state(1)[0]), state.sweep)


def _start(tokens: Tokens, settings: Settings, run: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(settings.seeds(run))
    z = random.integers(settings.topics, size=len(tokens.words), dtype=np.uint16)
    alpha = np.maximum(np.broadcast_to(settings.alpha, settings.topics), LOWEST)
    alpha[: len(settings.start)] = np.minimum(alpha[: len(settings.start)], KEYWORD_ALPHA)
    return {
        "z": _with_keywords(z, tokens, settings, run) if settings.start else z,
        "stream": random.integers(1, 2**32, size=4, dtype=np.uint32),
        "alpha": alpha,
        "beta": np.array([max(settings.beta, LOWEST)]),
        "trace": np.empty((0, 2)),
    }


def _with_keywords(z: np.ndarray, tokens: Tokens, settings: Settings, run: int) -> np.ndarray:
    """The assignments with the tokens of this run's keywords in their topics."""
    random = np.random.default_rng(settings.seeds(run).spawn(1)[0])
    home = _keyword_homes(settings.start, tokens.n_words, random)[tokens.words]
    return np.where(home >= 0, home, z).astype(np.uint16)


def _keyword_homes(start: Sequence[Sequence[int]], n_words: int, random: np.random.Generator) -> np.ndarray:
    """int16 [word]: the topic that its tokens begin in, or -1.

    Each run takes its own part of a topic's keywords. From one start, the runs would agree by construction.
    """
    home = np.full(n_words, -1, np.int16)
    for topic in random.permutation(len(start)):
        home[random.permutation(start[topic])[: max(1, int(KEYWORDS_USED * len(start[topic])))]] = topic
    return home


def _arrays(sampler: Sampler, run: int, alpha: np.ndarray, beta: float, trace: np.ndarray) -> dict[str, np.ndarray]:
    z, stream = sampler.assignments(run), sampler.stream(run)
    return {"z": z, "stream": stream, "alpha": alpha, "beta": np.array([beta]), "trace": trace}


def _mean(total: sparse.csr_array, samples: int) -> sparse.csr_array:
    data = np.divide(total.data, samples, dtype=np.float32)
    return sparse.csr_array((data, total.indices.copy(), total.indptr), shape=total.shape)
