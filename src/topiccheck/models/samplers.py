"""The two exact Gibbs kernels behind one interface, and the choice between them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse as matrices

from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.kernels import counts, lanes, sparse
from topiccheck.models.assign import blocks, count_rows, rows_matrix, word_starts

LANES = 8
BLOCK_TOKENS = 2**18  # between two calls from Python, for progress and Ctrl-C
NARROW_LIMIT = 2**16  # words this frequent need 32-bit counts in the lanes


class LaneSampler:
    """Up to LANES runs in one pass. z is a uint16 [token] for each run, and streams a uint32 [4]."""

    capacity = LANES

    def __init__(self, tokens: Tokens, n_topics: int, z: Sequence[np.ndarray], streams: Sequence[np.ndarray]) -> None:
        self.tokens, self.n_topics, self.blocks = tokens, n_topics, blocks(tokens.starts, BLOCK_TOKENS)
        width = 1 << (len(z) - 1).bit_length()
        self.lane_runs = np.minimum(np.arange(width), len(z) - 1)  # spare lanes repeat the last run
        self.z = np.stack([z[run] for run in self.lane_runs], axis=1)
        self.streams = np.stack([streams[run] for run in self.lane_runs], axis=1)
        shape = (-(-n_topics // lanes.BLOCK) * lanes.BLOCK, width)
        self.frequencies = counts.histogram(tokens.words, tokens.n_words)
        self.is_wide = self.frequencies >= NARROW_LIMIT
        size = shape[0] * width
        self.offsets = np.where(self.is_wide, ~((np.cumsum(self.is_wide) - 1) * size), np.arange(tokens.n_words) * size)
        self.narrow = _aligned_zeros((tokens.n_words, *shape), np.uint16)
        self.wide = _aligned_zeros((self.is_wide.sum(), *shape), np.uint32)
        self.totals = np.zeros(shape, np.int64)
        self.tables = (self.offsets, self.narrow.reshape(-1), self.wide.reshape(-1), self.totals.reshape(-1))
        lanes.fill(tokens.words, self.z, *self.tables)

    @staticmethod
    def memory(tokens: Tokens, n_topics: int, runs: int) -> int:
        return 2 * min(LANES, 2 * runs) * (len(tokens.words) + tokens.n_words * (n_topics + lanes.BLOCK))

    def sweep(self, alpha: np.ndarray, beta: np.ndarray) -> Iterator[float]:
        """Resample every token with alpha [run, topic] and beta [run], yielding the fraction done."""
        padded = np.zeros(self.totals.shape, np.float32)
        padded[: self.n_topics] = alpha[self.lane_runs].T
        smoothing = np.outer([1, self.tokens.n_words], beta[self.lane_runs]).astype(np.float32)
        priors, width = (padded.reshape(-1), smoothing.reshape(-1)), (0,) * len(self.lane_runs)
        for starts in self.blocks:
            corpus = (self.tokens.words, starts, self.z.reshape(-1))
            lanes.sweep(width, self.n_topics, *corpus, *self.tables, *priors, self.streams.reshape(-1))
            yield starts[-1] / len(self.z)

    def forget_history(self) -> None:
        """Nothing here depends on more than the state."""

    def assignments(self, run: int) -> np.ndarray:
        return self.z[:, run].copy()

    def stream(self, run: int) -> np.ndarray:
        return self.streams[:, run].copy()

    def topic_totals(self, run: int) -> np.ndarray:
        return self.totals[: self.n_topics, run]

    def word_counts(self, run: int) -> matrices.csr_array:
        """int32 [word, topic]."""
        return rows_matrix(
            *lanes.word_counts(self.offsets, self.narrow, self.wide, self.frequencies, run), self.n_topics
        )


class SparseSampler:
    """One run, in time that barely grows with the number of topics."""

    capacity = 1

    def __init__(self, tokens: Tokens, n_topics: int, z: Sequence[np.ndarray], streams: Sequence[np.ndarray]) -> None:
        self.tokens, self.n_topics, self.word_starts = tokens, n_topics, word_starts(tokens)
        self.blocks = blocks(self.word_starts, BLOCK_TOKENS)
        room = np.minimum(tokens.lengths, n_topics) // sparse.WIDTH * sparse.WIDTH + sparse.WIDTH + 1
        self.heads = np.cumsum(room) - room
        if room.sum() >= 2**32:
            raise InputError("The corpus has too many documents for one run. Join short documents, or use a sample.")
        self.token_heads = self._sorted(np.repeat(self.heads.astype(np.uint32), tokens.lengths))
        self.entries = np.zeros(room.sum(), np.uint32)
        self.z, self.state = self._sorted(z[0]), streams[0].copy()
        self.totals = counts.histogram(self.z, n_topics).astype(float)
        sparse.fill(tokens.starts, self.heads, z[0], self.entries, n_topics)

    @staticmethod
    def memory(tokens: Tokens, n_topics: int, runs: int) -> int:
        return 12 * len(tokens.words) + 60 * tokens.n_documents

    def _sorted(self, values: np.ndarray) -> np.ndarray:
        return counts.to_word_order(self.tokens.words, self.word_starts, values)

    def sweep(self, alpha: np.ndarray, beta: np.ndarray) -> Iterator[float]:
        """Resample every token with alpha [1, topic] and beta [1], yielding the fraction done."""
        priors = (alpha[0], beta[0], beta[0] * self.tokens.n_words)
        for starts in self.blocks:
            sparse.sweep(
                starts, self.token_heads, self.z, self.entries, self.totals, *priors, self.state.view(np.uint64)
            )
            yield starts[-1] / len(self.z)

    def forget_history(self) -> None:
        """Put the documents' lists in the order that a sampler resumed from this state would give them."""
        self.entries[:] = 0
        sparse.fill(self.tokens.starts, self.heads, self.assignments(0), self.entries, self.n_topics)

    def assignments(self, run: int) -> np.ndarray:
        return counts.to_corpus_order(self.tokens.words, self.word_starts, self.z)

    def stream(self, run: int) -> np.ndarray:
        return self.state.copy()

    def topic_totals(self, run: int) -> np.ndarray:
        return self.totals.astype(np.int64)

    def word_counts(self, run: int) -> matrices.csr_array:
        """int32 [word, topic]."""
        return count_rows(self.word_starts, self.z, self.n_topics)


Sampler = LaneSampler | SparseSampler


def choose_sampler(tokens: Tokens, n_topics: int, runs: int) -> type[Sampler]:
    """The faster kernel, judged from the corpus and the options alone, so that no result depends on the machine."""
    return LaneSampler if runs > 1 and n_topics <= 50 * min(runs, LANES) else SparseSampler


def _aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Zeros that begin on a cache line."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
