"""Which runs of twelve words belong to blocks, such as menus and footers, and which to reprints or to chance.

A block stands in many texts, beside words of their own. A story that many papers print stands alone.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from topiccheck.corpus.text.characters import character_table, code_points
from topiccheck.corpus.types import Tokens
from topiccheck.corpus.vocabulary import blocks as in_batches
from topiccheck.kernels import blocks as kernel

FEWEST_TEXTS = 5
_BY_CHANCE = 4  # a run is no block if it overlaps one that this many times as many texts have


@dataclass(frozen=True)
class Runs:
    """Some of the runs in a set of texts, in order. Each field is int64 [run]."""

    text: np.ndarray
    start: np.ndarray  # its first word, among those of all the texts
    end: np.ndarray
    hash: np.ndarray

    def select(self, keep: np.ndarray) -> "Runs":
        return self if keep.all() else Runs(self.text[keep], self.start[keep], self.end[keep], self.hash[keep])

    @cached_property
    def kind(self) -> np.ndarray:
        """int64 [run], from 0: equal for runs of the same words."""
        return pd.factorize(self.hash)[0]

    def in_texts(self, weights: np.ndarray | int = 1) -> np.ndarray:
        """[run]: the sum of weights[run] over the texts that have the same run, each text taken once."""
        return np.bincount(self.kind, weights * kernel.first_in_text(self.kind, self.text))[self.kind]


def word_codes(text: str) -> tuple[np.ndarray, np.ndarray]:
    """uint32 [word], and int32 [word, 2]: where each starts and ends. All numbers and dates have one code."""
    return kernel.word_codes(code_points(text), _kinds())


def in_words(codes: np.ndarray) -> float:
    """Return the length of these codes in words. A Chinese character counts as half a word."""
    return int((codes & kernel.WEIGHT_BITS).sum()) / kernel.WORD


def coded(texts: Iterable[str]) -> Tokens:
    """The codes of each text's words."""
    codes, starts = bytearray(), [0]
    for text in texts:
        codes += word_codes(text)[0].data
        starts.append(len(codes) // 4)
    return Tokens(np.frombuffer(codes, np.uint32), np.array(starts), 0)


def lengths_in_words(texts: Tokens) -> np.ndarray:
    """Return each text's length in words, as in_words counts it."""
    totals = (
        np.append(0, np.cumsum(batch.words & kernel.WEIGHT_BITS, dtype=np.int64))[batch.starts]
        for _, batch in in_batches(texts)
    )
    return np.concatenate([np.diff(total) for total in totals]) / kernel.WORD


def every_hash(texts: Tokens) -> Iterator[np.ndarray]:
    """Yield the hashes of all the runs, a batch of texts at a time."""
    for _, batch in in_batches(texts):
        hashes, lengths = kernel.run_hashes(batch.words, batch.starts)
        yield hashes[lengths > 0]


def find_runs(texts: Tokens, wanted: np.ndarray) -> Runs:
    """Return every run in the texts that has one of these hashes."""
    runs = _tallied(texts, _tally([wanted], 64 * len(wanted)), 1)
    return runs.select(pd.Index(runs.hash).isin(wanted))


def block_hashes(texts: Tokens, times: np.ndarray) -> np.ndarray:
    """int64, rising: the hashes of the runs that belong to blocks.

    times[text] says how many texts it stands for: all that are the same as it, or 0 if it takes no part.
    """
    n_texts = int(np.count_nonzero(times))
    fewest = min(max(n_texts // 2, 3), FEWEST_TEXTS)
    texts = texts.emptied(times == 0)
    runs = _tallied(texts, _tally(every_hash(texts), len(texts.words)), fewest)
    spread = runs.in_texts()
    runs, spread = runs.select(spread >= fewest), spread[spread >= fewest]
    # The word before a footer is the same in a few of its texts by chance, and is still their own.
    by_chance = kernel.highest_overlapping(runs.start, runs.end, spread) >= _BY_CHANCE * spread
    is_beside = _has_own_words(texts, runs, spread, n_texts)
    beside, alone = runs.in_texts(is_beside * times[runs.text]), runs.in_texts(~is_beside * times[runs.text])
    return np.sort(pd.unique(runs.hash[(runs.in_texts(is_beside & ~by_chance) >= fewest) & (beside > alone)]))


def _has_own_words(texts: Tokens, runs: Runs, spread: np.ndarray, n_texts: int) -> np.ndarray:
    """Return bool [run]: whether its text has words of its own, beyond a reprint's byline and scanning errors.

    That needs a quarter of the text in one unrepeated stretch, or half of it in several. Less is enough if many texts
    have the run (spread[run] counts them), since few stories are reprinted as often as a menu is.
    """
    lengths, before = np.maximum(texts.lengths, 1), np.maximum(np.append(0, runs.end)[:-1], texts.starts[runs.text])
    repeated = np.bincount(runs.text, runs.end - np.maximum(runs.start, before), texts.n_documents)
    last_end = texts.starts[:-1].copy()
    np.maximum.at(last_end, runs.text, runs.end)
    longest = texts.starts[1:] - last_end
    np.maximum.at(longest, runs.text, runs.start - before)
    share = longest / lengths
    is_common = (spread >= max(20, n_texts / 10)) & ((spread >= 50) | (share[runs.text] >= 1 / 10))
    enough = np.select([is_common, spread >= 20], [4, 30], 150)  # words in a row
    plainly = (share >= 1 / 4) | (repeated <= lengths / 2)
    return plainly[runs.text] | ((share * lengths_in_words(texts))[runs.text] >= enough)


def _tally(batches: Iterable[np.ndarray], n_slots: int) -> np.ndarray:
    """Count the hashes in a small table, to save memory. Collisions may make a count too high, but never too low."""
    counts = np.zeros(2 ** int(n_slots).bit_length(), np.uint8)
    for hashes in batches:
        kernel.tally(hashes, counts)
    return counts


def _tallied(texts: Tokens, counts: np.ndarray, least: int) -> Runs:
    found = []
    for place, batch in in_batches(texts):
        hashes, lengths = kernel.run_hashes(batch.words, batch.starts)
        first = kernel.tallied(hashes, lengths, counts, least)
        found.append((first + place.start, first + place.start + lengths[first], hashes[first]))
    start, end, hashes = map(np.concatenate, zip(*found, strict=True))
    return Runs(np.searchsorted(texts.starts, start, "right") - 1, start, end, hashes)


@cache
def _kinds() -> np.ndarray:
    thai, kana, han = r"\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff", r"\p{Hiragana}\p{Katakana}\u30fc", r"\p{Han}"
    return character_table(
        {
            kernel.THAI: rf"(?V1)[[{thai}]&&[\p{{L}}\p{{M}}]]",
            kernel.KANA: f"[{kana}]",
            kernel.HAN: f"[{han}]",
            kernel.LETTER: rf"(?V1)[[\p{{L}}\p{{M}}]--[{thai}{kana}{han}]]",
            kernel.DIGIT: r"\p{Nd}",
            kernel.STOP: "[.!?]",
            kernel.BREAK: "[\n\r\u2028\u2029。！？]",
        }
    )
