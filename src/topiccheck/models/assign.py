"""Between tokens' topics and the counts or shares that go with them."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from topiccheck import kernels
from topiccheck.corpus.types import Tokens
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run


def rows_matrix(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, columns: int) -> sparse.csr_array:
    """A kernel's rows as a matrix, keeping 32-bit indices wherever they suffice."""
    indptr = indptr.astype(np.int32) if indptr[-1] < 2**31 else indptr
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, columns))


def blocks(starts: np.ndarray, size: int) -> list[np.ndarray]:
    """Cut the boundaries of rows into consecutive pieces of about `size` tokens."""
    cuts = np.searchsorted(starts, np.arange(size, starts[-1], size))
    return [starts[a : b + 1] for a, b in pairwise(np.unique([0, *cuts, len(starts) - 1]))]


def word_starts(tokens: Tokens) -> np.ndarray:
    """int64 [word + 1]: where each word begins once the tokens are sorted by word."""
    return np.concatenate([[0], np.cumsum(kernels.counts.histogram(tokens.words, tokens.n_words))])


def count_rows(starts: np.ndarray, z: np.ndarray, n_topics: int) -> sparse.csr_array:
    """int32 [row, topic], where row r holds the tokens z[starts[r]:starts[r + 1]]."""
    return rows_matrix(*kernels.counts.count_rows(starts, z, n_topics), n_topics)


def word_table(topic_word: Distributions) -> np.ndarray:
    """float32 [word, topic]. A word that no topic gives any probability is equally likely in all."""
    table = np.empty(topic_word.shape[::-1], np.float32)
    for topics, block in topic_word.blocks():
        table[:, topics] = block.T
    table[~table.any(axis=1)] = 1e-12
    return table


def kernel_seed(seed: int) -> int:
    """Any seed, scrambled into the range of a kernel's argument."""
    return int(np.random.default_rng(seed).integers(2**63))


def draw_assignments(run: Run, tokens: Tokens, seed: int) -> np.ndarray:
    """uint16 [token]: a topic for each token, in proportion to theta_dk * phi_kw."""
    assert run.topic_word is not None
    phi, z, stream = word_table(run.topic_word), np.empty(len(tokens.words), np.uint16), kernel_seed(seed)
    for rows, theta in run.doc_topic.blocks():
        kernels.draw.draw_topics(tokens.words, tokens.starts[rows.start : rows.stop + 1], theta, phi, stream, z)
    return z
