"""Which words to keep, and tokens renumbered to match. Work goes by blocks, so no step holds a wide copy."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from topiccheck.corpus.types import Tokens

_BLOCK_TOKENS = 1 << 22
_MIN_COUNTS = ((5_000_000, 10), (500_000, 5), (50_000, 3), (5_000, 2), (0, 1))  # from this many tokens, this count


def default_min_count(n_tokens: int) -> int:
    return next(count for size, count in _MIN_COUNTS if n_tokens >= size)


def count_words(tokens: Tokens, keep: np.ndarray) -> np.ndarray:
    """int64 [word]: occurrences in the documents where keep[document] is true."""
    counts, lengths = np.zeros(tokens.n_words, np.int64), tokens.lengths
    for first, last in _blocks(tokens):
        words = tokens.words[tokens.starts[first] : tokens.starts[last]]
        counts += np.bincount(words[np.repeat(keep[first:last], lengths[first:last])], minlength=tokens.n_words)
    return counts


def by_frequency(words: Sequence[str], counts: np.ndarray, min_count: int) -> list[int]:
    """The ids of the words seen often enough, most frequent first and then by spelling."""
    return sorted(np.flatnonzero(counts >= min_count).tolist(), key=lambda word: (-counts[word], words[word]))


def keep_words(tokens: Tokens, kept: Sequence[int] | np.ndarray) -> Tokens:
    """Word kept[i] becomes word i, and all others go."""
    new_ids = np.full(tokens.n_words, -1, np.int32)
    new_ids[kept] = np.arange(len(kept))
    return renumber(tokens, new_ids, len(kept))


def renumber(tokens: Tokens, new_ids: np.ndarray, n_words: int) -> Tokens:
    """new_ids is int32 [word], with -1 for a word to leave out."""
    words, starts = np.empty_like(tokens.words), np.zeros_like(tokens.starts)
    for first, last in _blocks(tokens):
        block = new_ids[tokens.words[tokens.starts[first] : tokens.starts[last]]]
        places = np.flatnonzero(block >= 0)
        ends = np.searchsorted(places, tokens.starts[first + 1 : last + 1] - tokens.starts[first])
        starts[first + 1 : last + 1] = starts[first] + ends
        words[starts[first] : starts[last]] = block[places]
    words.resize(starts[-1], refcheck=False)
    return Tokens(words, starts, n_words)


def _blocks(tokens: Tokens) -> Iterator[tuple[int, int]]:
    cuts = np.searchsorted(tokens.starts, np.arange(0, len(tokens.words), _BLOCK_TOKENS))
    return pairwise(np.unique([0, *cuts, tokens.n_documents]).tolist())
