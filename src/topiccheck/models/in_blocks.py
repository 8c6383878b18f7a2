"""Samplers that spread one batch of runs over many threads, and the choice between them and the exact ones.

A sweep takes the diagonals of a Partition in turn. Each block begins from the topics' totals as they were at the start
of its diagonal, and each group of words has its own random stream. So the threads change no result.
"""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from topiccheck.corpus.types import Tokens
from topiccheck.kernels import dense_blocks, sparse_lanes
from topiccheck.kernels.counts import read_lane, write_lanes
from topiccheck.kernels.dense_blocks import COLUMNS
from topiccheck.kernels.vectors import LANES
from topiccheck.models.assign import count_rows, rows_matrix
from topiccheck.models.partition import Partition, count_groups
from topiccheck.models.samplers import Sampler, SparseLanes, aligned_zeros, dense_limit, round_up, topics_in

LARGE = 500_000  # tokens, from which a corpus is sampled in blocks


class InBlocks(Sampler):
    scheme = "blocks"
    partition: Partition

    @abstractmethod
    def _diagonal(self, turn: int) -> None:
        """Resample each group of words in the group of documents that lies `turn` further on."""

    def _diagonals(self) -> Iterator[float]:
        for turn in range(len(self.partition)):
            self._diagonal(turn)
            yield (turn + 1) / len(self.partition)

    def _seed(self, work: np.ndarray, strands: int) -> None:
        """Give each group's record new random streams, and move the runs' own streams on."""
        generators = [np.random.default_rng(stream) for stream in self.streams.T]
        drawn = np.stack([one.integers(1, 2**32, (len(work) + 1, 4 * strands), np.uint32) for one in generators], -1)
        work["stream"][:, : drawn[0].size] = drawn[1:].reshape(len(work), -1)
        self.streams = drawn[0, :4]


class DenseBlocks(InBlocks):
    """Several runs in one pass over every topic."""

    capacity, strands, scheme = LANES, 2, "shifted blocks"

    def _load(self, z: list[np.ndarray]) -> None:
        self.partition = partition = Partition.of(self.tokens)
        n_rows, topics = -(-self.n_topics // COLUMNS), np.arange(self.n_topics)
        cells, n_slots = topics % n_rows * COLUMNS + topics // n_rows, n_rows * COLUMNS * self.width
        self.slots = (cells * self.width + np.arange(self.width)[:, None]).astype(np.uint16)  # [lane, topic]
        self.topics = topics_in(self.slots, n_slots)
        self._arrange()
        self.z = np.tile(self.slots[:, 0], (len(self.words), 1))
        write_lanes(self.z, self.places, tuple(z), self.slots)
        lengths, frequencies = np.split(self.tokens.lengths, partition.cuts[1:-1]), np.diff(self.word_starts)
        self.doc_topic = [self._table(own, n_slots) for own in lengths]
        self.word_topic = [self._table(frequencies[members], n_slots) for members in partition.members]
        self.tallies = np.zeros((*self.begins.shape, n_slots), np.int32)
        self.work = aligned_zeros((len(partition),), dense_blocks.WORK)
        for turn in range(len(partition)):
            self.spread(partial(self._fill, turn), len(partition))

    def _fill(self, turn: int, group: int) -> None:
        dense_blocks.fill(*self._block(turn, group))

    def _arrange(self) -> None:
        """Lay out each block's tokens in strands. Fillers make them even, and are counted in a table's row 0."""
        partition = self.partition
        sizes = round_up(np.column_stack([partition.sizes[:, own].sum(1) for own in partition.members]), self.strands)
        self.ends = np.cumsum(sizes).reshape(sizes.shape)
        self.begins = self.ends - sizes
        self.places = partition.places(
            partition.label_words(range(len(partition))), self.begins, self.ends, self.strands
        )
        self.documents, self.words = np.zeros((2, sizes.sum() + dense_blocks.AHEAD), np.uint32)
        rows = np.concatenate([np.arange(1, b - a + 1, dtype=np.uint32) for a, b in pairwise(partition.cuts)])
        self.documents[self.places] = np.repeat(rows, self.tokens.lengths)
        rows = partition.label_words([np.arange(1, len(own) + 1) for own in partition.members])
        self.words[self.places] = rows[self.tokens.words]
        self.word_rows = np.argsort(np.concatenate(partition.members))

    @staticmethod
    def _table(sizes: np.ndarray, n_slots: int) -> np.ndarray:
        return aligned_zeros((len(sizes) + 1, n_slots), np.uint16 if sizes.max(initial=0) < 2**16 else np.uint32)

    def _block(self, turn: int, group: int) -> tuple[tuple[int, int], np.ndarray, tuple[np.ndarray, ...]]:
        block = (group + turn) % len(self.partition), group
        arrays = self.documents, self.words, self.z, self.doc_topic[block[0]], self.word_topic[group]
        return (self.begins[block], self.ends[block]), self.tallies[block], arrays

    @classmethod
    def memory(cls, tokens: Tokens, n_topics: int, width: int) -> int:
        rows = tokens.n_documents * (1 + (tokens.lengths.max() >= 2**16)) + 2 * tokens.n_words
        return (12 + 2 * width) * len(tokens.words) + 2 * width * int(rows) * (n_topics + COLUMNS)

    @property
    def totals(self) -> np.ndarray:
        """n_k [slot]."""
        return self.tallies.sum(axis=(0, 1)) - sum(table[0].astype(int) for table in self.doc_topic)

    def sweep(self, alpha: np.ndarray, beta: np.ndarray) -> Iterator[float]:
        self.factors, self.v_beta = np.zeros((2, len(self.topics))), np.ones(len(self.topics))
        self.factors[0, self.slots], self.factors[1, self.slots] = 1, alpha[self.lane_runs]
        self.v_beta[self.slots] = self.tokens.n_words * beta[self.lane_runs, None]
        self.work["beta"][:, : self.width] = beta[self.lane_runs]
        self._seed(self.work, self.strands)
        return self._diagonals()

    def _diagonal(self, turn: int) -> None:
        shape = (0,) * self.width, (0,) * self.strands, self.n_topics
        weights = (self.factors / (self.totals + self.v_beta)).astype(np.float32)

        def resample(group: int) -> None:
            where, tally, arrays = self._block(turn, group)
            dense_blocks.sweep(*shape, where, self.work[group : group + 1], weights, tally, arrays)

        self.spread(resample, len(self.partition))

    def assignments(self, run: int) -> np.ndarray:
        return read_lane(self.z, run, self.places, self.topics)

    def word_counts(self, run: int) -> csr_array:
        parts = (dense_blocks.count_words(table[1:], self.slots[run]) for table in self.word_topic)
        return vstack([rows_matrix(*part, self.n_topics) for part in parts], "csr")[self.word_rows]


class DenseBlocksSingle(DenseBlocks):
    """One run, with more strands to fill the time that other runs would."""

    capacity, strands = 1, dense_blocks.STRANDS


class SparseBlocks(InBlocks, SparseLanes):
    """Several runs in one pass over each document's own topics. A block follows its own changes to the totals."""

    def _arrange(self) -> None:
        """Sort the tokens by group of words, then by group of documents, then by word."""
        self.partition = partition = Partition.of(self.tokens)
        self.cuts, self.spans, filled = partition.cuts, [], 0
        begins = np.empty_like(partition.sizes)
        for members in partition.members:
            sizes = partition.sizes[:, members]
            begins[:, members] = filled + np.cumsum(sizes).reshape(sizes.shape) - sizes
            self.spans.append(np.stack([begins[:, members].T, (begins[:, members] + sizes).T], axis=-1).copy())
            filled += sizes.sum()
        keys = np.arange(self.tokens.n_words, dtype=np.uint32)
        self.places = partition.places(keys, begins, begins + partition.sizes)
        self.places_by_word = self._by_word(self.places)

    def sweep(self, alpha: np.ndarray, beta: np.ndarray) -> Iterator[float]:
        self._set_priors(alpha, beta)
        self._seed(self.work, 1)
        return self._diagonals()

    def _diagonal(self, turn: int) -> None:
        pairs = self.work["pairs"][:, : self.pairs.size]
        before = self.pairs.copy()
        self.spread(partial(self._resample_group, turn), len(self.partition))
        pairs[:] = before + (pairs - before).sum(axis=0)

    def _resample_group(self, turn: int, group: int) -> None:
        self._resample(group, self.spans[group], (group + turn) % len(self.partition))

    def word_counts(self, run: int) -> csr_array:
        return count_rows(self.word_starts, read_lane(self.z, run, self.places_by_word, self.topics), self.n_topics)

    @classmethod
    def memory(cls, tokens: Tokens, n_topics: int, width: int) -> int:
        return (
            super().memory(tokens, n_topics, width) + 4 * len(tokens.words) + 24 * count_groups(tokens) * tokens.n_words
        )


def choose_in_blocks(tokens: Tokens, n_topics: int, runs: int) -> type[InBlocks] | None:
    """The fastest sampler in blocks, or None where an exact one serves. The machine has no say in it."""
    if len(tokens.words) < LARGE:
        return None
    # The dense kernel keeps a row for each document, which must not be far longer than the document.
    if n_topics <= 8 * len(tokens.words) / tokens.n_documents:
        if runs >= 4 and n_topics <= dense_limit(tokens):
            return DenseBlocks
        if runs < 4 and n_topics <= 3 * dense_limit(tokens):
            return DenseBlocksSingle
    return SparseBlocks if tokens.lengths.max() <= sparse_lanes.LONGEST else None
