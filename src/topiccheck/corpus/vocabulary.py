"""Which words to keep, and tokens renumbered to match. Work goes by blocks, so no step holds a wide copy."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from topiccheck.corpus.types import Tokens

_BLOCK_TOKENS = 1 << 19
_MIN_COUNTS = ((5_000_000, 10), (500_000, 5), (50_000, 3), (5_000, 2), (0, 1))  # from this many tokens, this count


def default_min_count(n_tokens: int) -> int:
    return next(count for size, count in _MIN_COUNTS if n_tokens >= size)


def count_words(tokens: Tokens, keep: np.ndarray | None = None) -> np.ndarray:
    """int64 [word]: occurrences in all documents, or in those where keep[document] is true."""
    counts, first = np.zeros(tokens.n_words, np.int64), 0
    for _, block in blocks(tokens):
        np.add.at(counts, (block if keep is None else block.select(keep[first : first + block.n_documents])).words, 1)
        first += block.n_documents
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

    def renumbered(block: Tokens) -> Tokens:
        words = new_ids[block.words]
        places = np.flatnonzero(words >= 0)
        return Tokens(words[places], np.searchsorted(places, block.starts), n_words)

    return concatenate((renumbered(block) for _, block in blocks(tokens)), n_words)


def expand(tokens: Tokens, table: Tokens) -> Tokens:
    """Word w becomes the words of the table's document w."""
    ends = np.zeros(len(tokens.words) + 1, np.int32)
    lengths = table.lengths.astype(np.int32)[tokens.words]
    np.cumsum(lengths, out=ends[1:])
    places = np.repeat(table.starts.astype(np.int32)[tokens.words] - ends[:-1], lengths)
    places += np.arange(len(places), dtype=np.int32)
    return Tokens(table.words[places], ends[tokens.starts].astype(np.int64), table.n_words)


def blocks(tokens: Tokens) -> Iterator[tuple[slice, Tokens]]:
    """Whole documents, each time with their place among the tokens."""
    cuts = np.searchsorted(tokens.starts, np.arange(0, len(tokens.words), _BLOCK_TOKENS))
    for first, last in pairwise(np.unique([0, *cuts, tokens.n_documents]).tolist()):
        place = slice(tokens.starts[first], tokens.starts[last])
        yield place, Tokens(tokens.words[place], tokens.starts[first : last + 1] - place.start, tokens.n_words)


def concatenate(parts: Iterable[Tokens], n_words: int) -> Tokens:
    words, starts = bytearray(), [np.zeros(1, np.int64)]
    for part in parts:
        starts.append(part.starts[1:] + len(words) // 4)
        words += part.words.astype(np.int32, copy=False).data
    return Tokens(np.frombuffer(words, np.int32), np.concatenate(starts), n_words)
