"""Sequences of words that count as one: where they stand, and which a corpus has."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from topiccheck.corpus.types import Tokens
from topiccheck.corpus.vocabulary import renumber

LEAST_NPMI = 0.5
LEAST_COUNT = 5
_LEAST_DOCUMENTS = 3
_ORDERED = 3  # times as common as its reverse. The words of one subject are often neighbours, but in either order.
# The only stop words inside a found phrase are "of" and "of the", in these languages and any that shares them.
_OF = "of de d du des di del della dell dei delle degli do da dos das van von der"
_THE = "the la l los las de het"


class Phrases:
    """A tree of phrases, with a branch for each next word, that is walked from all places in a text at once."""

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        self.phrases = [phrase for phrase in dict.fromkeys(map(tuple, phrases)) if len(phrase) > 1]
        self.joined = ["_".join(filter(None, phrase)) for phrase in self.phrases]
        self._letters: dict[str, int] = {}
        branches: dict[int, int] = {}  # from node << 32 | letter to the next node
        ends = []
        for phrase in self.phrases:
            node = 0
            for word in phrase:
                letter = self._letters.setdefault(word, len(self._letters))
                node = branches.setdefault(node << 32 | letter, len(branches) + 1)
            ends.append(node)
        self._branches, self._nodes = np.array([*sorted(branches.items()), (2**62, 0)]).T
        self._ending = np.full(len(branches) + 1, -1)
        self._ending[ends] = np.arange(len(ends))

    def letters(self, words: Iterable[str]) -> np.ndarray:
        """int32 [word]: its number in the tree, or -1."""
        return np.array([self._letters.get(word, -1) for word in words], np.int32)

    def find(self, letters: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first place, the end and the number of each phrase. The earliest wins, and then the longest."""
        first = np.flatnonzero((letters[:-1] >= 0) & (letters[1:] >= 0))
        limit = starts[np.searchsorted(starts, first, "right")]
        end, phrase = first.copy(), np.full(len(first), -1)
        alive, node, length = np.arange(len(first)), np.zeros(len(first), np.int64), 0
        while len(alive):
            wanted = node << 32 | letters[first[alive] + length]
            branch = np.searchsorted(self._branches, wanted)
            goes_on, length = self._branches[branch] == wanted, length + 1
            alive, node = alive[goes_on], self._nodes[branch[goes_on]]
            whole = self._ending[node] >= 0
            end[alive[whole]], phrase[alive[whole]] = first[alive[whole]] + length, self._ending[node[whole]]
            inside = first[alive] + length < limit[alive]
            alive, node = alive[inside], node[inside]
        found, kept, done = np.flatnonzero(phrase >= 0), [], 0
        for number, start, stop in zip(found.tolist(), first[found].tolist(), end[found].tolist(), strict=True):
            if start >= done:
                kept.append(number)
                done = stop
        return first[kept], end[kept], phrase[kept]

    def join(self, tokens: Tokens, letters: np.ndarray) -> Tokens:
        """Phrase p becomes word tokens.n_words + p. letters is [word]."""
        if not self.phrases:
            return tokens
        first, end, phrase = self.find(letters[tokens.words], tokens.starts)
        words = tokens.words.copy()
        words[first] = tokens.n_words + phrase
        rest = end - first - 1
        gone = np.repeat(end - np.cumsum(rest), rest) + np.arange(rest.sum())
        starts = tokens.starts - np.searchsorted(gone, tokens.starts)
        return Tokens(np.delete(words, gone), starts, tokens.n_words + len(self.phrases))


def matching_phrases(tokens: Tokens, words: list[str], patterns: Sequence[re.Pattern[str]]) -> list[str]:
    """The sequences of words that match these patterns in turn, the commonest first."""
    fits = [np.array([bool(word and pattern.fullmatch(word)) for word in words], bool) for pattern in patterns]
    places = np.flatnonzero(fits[0][tokens.words])
    places = places[places + len(fits) <= tokens.starts[np.searchsorted(tokens.starts, places, "right")]]
    for offset, fit in enumerate(fits):
        places = places[fit[tokens.words[places + offset]]]
    seen = tokens.words[places[:, None] + np.arange(len(fits))].tolist()
    return [phrase for phrase, _ in Counter(" ".join(words[word] for word in one) for one in seen).most_common()]


def find_phrases(tokens: Tokens, words: list[str], content: Sequence[bool], least: int) -> list[str]:
    """Pairs of content words that stick together, and then pairs of those, the commonest first.

    Several ids may have one word, which is a content word if all of them are.
    """
    ids = {word: number for number, word in enumerate(dict.fromkeys(words))}
    plain = tokens = renumber(tokens, np.array([ids[word] for word in words], np.int32), len(ids))
    empty = {word for word, full in zip(words, content, strict=True) if not full}
    units: list[tuple[str, ...]] = [(word,) for word in ids]
    for last in (False, True):
        pairs = _pairs(tokens, units, np.array([len(unit) > 1 or unit[0] not in empty for unit in units], bool), least)
        step = Phrases([str(unit) for unit in pair] for pair in pairs)
        tokens = tokens if last else step.join(tokens, step.letters(map(str, range(len(units)))))
        units += [sum((units[unit] for unit in pair), ()) for pair in pairs]
    # A phrase may have lost most of its places to longer ones. It would then take its words out of the vocabulary.
    found = Phrases(units[len(ids) :])
    counts = Counter(found.find(found.letters(ids)[plain.words], plain.starts)[2].tolist())
    return [" ".join(found.phrases[phrase]) for phrase, count in counts.most_common() if count >= least]


def _pairs(tokens: Tokens, units: list[tuple[str, ...]], content: np.ndarray, least: int) -> list[tuple[int, ...]]:
    """Neighbours a and b, with any "of" between them, whose log(p(a, b) / p(a) p(b)) / -log p(a, b) is high."""
    ids, size = tokens.words, len(units)
    places = np.flatnonzero(content[ids])
    counts = np.bincount(ids[places], minlength=size)
    row = np.searchsorted(tokens.starts, places, "right")
    of, the = (np.array([len(u) == 1 and u[0] in kind for u in units], bool) for kind in (_OF.split(), _THE.split()))
    common = counts[ids[places]] >= least
    gap = np.where((row[:-1] == row[1:]) & common[:-1] & common[1:], np.diff(places), 0)
    pairs = []
    for between in ([], [of], [of, the]):
        chosen = np.flatnonzero(gap == len(between) + 1)
        for offset, allowed in enumerate(between, 1):
            chosen = chosen[allowed[ids[places[chosen] + offset]]]
        keys = ids[places[chosen]].astype(np.int64) * size + ids[places[chosen + 1]]
        distinct, together = np.unique(keys, return_counts=True)
        a, b = np.divmod(distinct, size)
        reverse = np.minimum(np.searchsorted(distinct, b * size + a), len(distinct) - 1)
        ordered = together >= _ORDERED * together[reverse] * (distinct[reverse] == b * size + a)
        npmi = np.log(together * len(places) / (counts[a] * counts[b])) / np.log(len(places) / together)
        chosen = chosen[np.isin(keys, distinct[(together >= least) & ordered & (npmi >= LEAST_NPMI)])]
        seen = ids[places[chosen, None] + np.arange(len(between) + 2)]
        documents = Counter(pair for pair, _ in set(zip(map(tuple, seen.tolist()), row[chosen].tolist(), strict=True)))
        pairs += sorted(pair for pair, n in documents.items() if n >= min(_LEAST_DOCUMENTS, tokens.n_documents))
    return pairs
