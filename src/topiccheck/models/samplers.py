"""The exact Gibbs kernels behind one interface, and the choice between them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.kernels import counts, lanes, masked, sparse, sparse_lanes
from topiccheck.kernels.vectors import WIDTH
from topiccheck.models.assign import blocks, count_rows, rows_matrix, word_starts

LANES = 8
BLOCK_TOKENS = 2**18  # between two calls from Python, for progress and Ctrl-C


class Sampler(ABC):
    """The state of a batch of runs. z holds a uint16 [token] for each run, and streams a uint32 [4]."""

    capacity = LANES

    def __init__(self, tokens: Tokens, n_topics: int, z: Sequence[np.ndarray], streams: Sequence[np.ndarray]) -> None:
        self.tokens, self.n_topics, self.word_starts = tokens, n_topics, word_starts(tokens)
        self.width = 1 << (len(z) - 1).bit_length()
        self.lane_runs = np.minimum(np.arange(self.width), len(z) - 1)  # spare lanes repeat the last run
        self.streams = np.stack([streams[run] for run in self.lane_runs], axis=1)
        self._load([z[run] for run in self.lane_runs])

    @abstractmethod
    def _load(self, z: list[np.ndarray]) -> None:
        """Build the tables from each lane's assignments."""

    @classmethod
    @abstractmethod
    def memory(cls, tokens: Tokens, n_topics: int, width: int) -> int:
        """Bytes for the tables."""

    @abstractmethod
    def sweep(self, alpha: np.ndarray, beta: np.ndarray) -> Iterator[float]:
        """Resample every token with alpha [run, topic] and beta [run], yielding the fraction done."""

    @abstractmethod
    def forget_history(self) -> None:
        """Put the documents' lists in the order that a sampler resumed from this state would give them."""

    @abstractmethod
    def assignments(self, run: int) -> np.ndarray:
        """uint16 [token]."""

    @abstractmethod
    def word_counts(self, run: int) -> csr_array:
        """int32 [word, topic]."""

    def stream(self, run: int) -> np.ndarray:
        return self.streams[:, run].copy()

    def _smoothing(self, beta: np.ndarray) -> np.ndarray:
        return np.outer([1, self.tokens.n_words], beta[self.lane_runs]).astype(np.float32).reshape(-1)

    def _by_word(self, values: np.ndarray) -> np.ndarray:
        return counts.to_word_order(self.tokens.words, self.word_starts, values)


class DenseLanes(Sampler):
    """Several runs in one pass over every topic: the fastest for up to about 150 topics."""

    padding = lanes.BLOCK  # of the topics, to a multiple of this
    narrow_limit = 2**16  # a word this frequent has 32-bit counts

    def _load(self, z: list[np.ndarray]) -> None:
        self.z, self.blocks = np.stack(z, axis=1), blocks(self.tokens.starts, BLOCK_TOKENS)
        self.shape = (-(-self.n_topics // self.padding) * self.padding, self.width)
        is_wide, size = np.diff(self.word_starts) >= self.narrow_limit, self.shape[0] * self.width
        self.offsets = np.where(is_wide, ~((np.cumsum(is_wide) - 1) * size), np.arange(len(is_wide)) * size)
        self.narrow = _aligned_zeros((len(is_wide) if self.narrow_limit else 0, *self.shape), np.uint16)
        self.wide = _aligned_zeros((is_wide.sum(), *self.shape), np.uint32)
        self.tables = (self.offsets, self.narrow.reshape(-1), self.wide.reshape(-1), np.zeros(size, np.int64))
        lanes.fill(self.tokens.words, self.z, *self.tables)

    @classmethod
    def memory(cls, tokens: Tokens, n_topics: int, width: int) -> int:
        cells = tokens.n_words * (n_topics + cls.padding)
        return width * (2 * len(tokens.words) + (2 if cls.narrow_limit else 4) * cells)

    def sweep(self, alpha: np.ndarray, beta: np.ndarray) -> Iterator[float]:
        padded = np.zeros(self.shape, np.float32)
        padded[: self.n_topics] = alpha[self.lane_runs].T
        for starts in self.blocks:
            self._resample(starts, padded.reshape(-1), self._smoothing(beta), self.streams.reshape(-1))
            yield starts[-1] / len(self.z)

    def _resample(self, starts: np.ndarray, alpha: np.ndarray, smoothing: np.ndarray, streams: np.ndarray) -> None:
        corpus = (self.tokens.words, starts, self.z.reshape(-1))
        lanes.sweep((0,) * self.width, self.n_topics, *corpus, *self.tables, alpha, smoothing, streams)

    def forget_history(self) -> None:
        """It keeps no lists."""

    def assignments(self, run: int) -> np.ndarray:
        return self.z[:, run].copy()

    def word_counts(self, run: int) -> csr_array:
        parts = lanes.word_counts(self.offsets, self.narrow, self.wide, np.diff(self.word_starts), run)
        return rows_matrix(*parts, self.n_topics)


class DenseSingle(DenseLanes):
    """One run, with the vector across the topics: the fastest for a single run of few topics."""

    capacity, padding, narrow_limit = 1, WIDTH, 0

    def _resample(self, starts: np.ndarray, alpha: np.ndarray, smoothing: np.ndarray, streams: np.ndarray) -> None:
        corpus = (self.tokens.words, starts, self.z.reshape(-1))
        masked.sweep(self.n_topics, *corpus, *self.tables[2:], alpha, smoothing, streams.view(np.uint64))


class SparseLanes(Sampler):
    """Several runs in one pass over each document's own topics: the fastest for many topics."""

    def _load(self, z: list[np.ndarray]) -> None:
        group, self.blocks = sparse_lanes.GROUP, blocks(self.word_starts, BLOCK_TOKENS)
        self.stride = -(-self.n_topics // group) * group
        self.first_slots = (group + np.arange(self.width) * self.stride).astype(np.uint16)
        self.totals = np.zeros(group + self.width * self.stride, np.int64)
        rows = np.minimum(self.tokens.lengths, self.n_topics) + 2
        self.heads = np.cumsum(rows) - rows
        self.token_heads = self._by_word(np.repeat(self.heads.astype(np.uint32), self.tokens.lengths))
        self.entries = _aligned_zeros((rows.sum(), self.width), np.uint32)
        self.z = np.empty((len(self.tokens.words), self.width), np.uint16)
        for lane, first in enumerate(self.first_slots):
            self.z[:, lane] = self._by_word(z[lane]) + first
            self.totals[first : first + self.n_topics] = counts.histogram(z[lane], self.n_topics)
        self.forget_history()

    @classmethod
    def memory(cls, tokens: Tokens, n_topics: int, width: int) -> int:
        rows = int(np.minimum(tokens.lengths, n_topics).sum()) + 2 * tokens.n_documents
        return 4 * width * rows + (8 + 2 * width) * len(tokens.words)

    def sweep(self, alpha: np.ndarray, beta: np.ndarray) -> Iterator[float]:
        padded = np.zeros(len(self.totals), np.float32)
        padded[self.first_slots[:, None] + np.arange(self.n_topics)] = alpha[self.lane_runs]
        tables = (self.token_heads, self.z.reshape(-1), self.entries.reshape(-1), self.totals)
        priors = (padded, self._smoothing(beta))
        for starts in self.blocks:
            sparse_lanes.sweep((0,) * self.width, self.n_topics, starts, *tables, *priors, self.streams.reshape(-1))
            yield starts[-1] / len(self.z)

    def forget_history(self) -> None:
        corpus = (self.tokens.words, self.tokens.starts, self.word_starts)
        sparse_lanes.fill(*corpus, self.heads, self.z, self.entries, len(self.totals))

    def assignments(self, run: int) -> np.ndarray:
        return counts.to_corpus_order(self.tokens.words, self.word_starts, self.z[:, run] - self.first_slots[run])

    def word_counts(self, run: int) -> csr_array:
        return count_rows(self.word_starts, self.z[:, run] - self.first_slots[run], self.n_topics)


class SparseSingle(Sampler):
    """One run, with the vector across a document's topics: the fastest for a single run of many topics."""

    capacity = 1

    def _load(self, z: list[np.ndarray]) -> None:
        room = np.minimum(self.tokens.lengths, self.n_topics) // WIDTH * WIDTH + WIDTH + 1
        self.heads, self.blocks = np.cumsum(room) - room, blocks(self.word_starts, BLOCK_TOKENS)
        if room.sum() >= 2**32:
            raise InputError("The corpus has too many documents for one run. Join short documents, or use a sample.")
        self.token_heads = self._by_word(np.repeat(self.heads.astype(np.uint32), self.tokens.lengths))
        self.entries = np.zeros(room.sum(), np.uint32)
        self.z, self.totals = self._by_word(z[0]), counts.histogram(z[0], self.n_topics).astype(float)
        self.forget_history()

    @classmethod
    def memory(cls, tokens: Tokens, n_topics: int, width: int) -> int:
        return 14 * len(tokens.words) + 60 * tokens.n_documents

    def sweep(self, alpha: np.ndarray, beta: np.ndarray) -> Iterator[float]:
        priors, stream = (alpha[0], beta[0], beta[0] * self.tokens.n_words), self.streams.reshape(-1).view(np.uint64)
        for starts in self.blocks:
            sparse.sweep(starts, self.token_heads, self.z, self.entries, self.totals, *priors, stream)
            yield starts[-1] / len(self.z)

    def forget_history(self) -> None:
        self.entries[:] = 0
        sparse.fill(self.tokens.starts, self.heads, self.assignments(0), self.entries, self.n_topics)

    def assignments(self, run: int) -> np.ndarray:
        return counts.to_corpus_order(self.tokens.words, self.word_starts, self.z)

    def word_counts(self, run: int) -> csr_array:
        return count_rows(self.word_starts, self.z, self.n_topics)


def choose_sampler(tokens: Tokens, n_topics: int, runs: int) -> type[Sampler]:
    """The fastest kernel, judged from the corpus and the options alone, so that no result depends on the machine."""
    single = DenseSingle if n_topics <= 48 else SparseSingle
    if runs < 4:
        return single
    lengths = tokens.lengths.astype(float)
    # Long documents use more topics each, so their lists pay off later.
    if n_topics <= max(48, 28 * np.log((lengths**2).sum() / lengths.sum())):
        return DenseLanes
    # Four sparse lanes, which two cores would halve again, are slower than four runs alone.
    return SparseLanes if runs > 4 and lengths.max() < sparse_lanes.ONE else single


def _aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Zeros that begin on a cache line."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
