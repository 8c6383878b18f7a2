"""Hashes of words, and of runs of words, by which blocks that many texts repeat are known.

Results store the hashes of their blocks, so a change to any of them would keep `apply` from finding those again.
"""

import numpy as np

from topiccheck.kernels.compiler import compiled

# What a character is, in kinds[code point]. A character of a script without spaces stands for itself, and its kind is
# its weight: the sixths of a word that it is worth.
THAI, KANA, HAN, LETTER, DIGIT, STOP, BREAK = 1, 2, 3, 6, 7, 8, 9
WORD, WEIGHT_BITS = 6, 7  # a whole word's weight, and the low bits of a word's code that hold its weight
NUMBER = WORD  # the one code of all numbers and dates
RUN = 12 * WORD  # the weight of a run, and so of the shortest block


@compiled
def word_codes(text: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's code (uint32) and its start and end (int32 [word, 2]). `text` holds code points."""
    codes, places = np.empty(len(text), np.uint32), np.empty((len(text), 2), np.int32)
    at, count, sentence = 0, 0, 0  # `sentence` is the first word since the last stop or line break
    while at < len(text):
        start, kind = at, kinds[text[at]]
        at += 1
        if kind == 0:
            continue
        if kind >= STOP:
            if kind == BREAK or at == len(text) or kinds[text[at]] == 0:  # the point in 3.5 ends nothing
                sentence = count
            continue
        code, is_number = (2166136261 ^ text[start]) * 16777619, kind == DIGIT
        for place in range(at, len(text) if kind >= LETTER else at):
            character = text[np.uint64(place)]  # an unsigned index spares Numba its test for a negative one
            if kinds[character] | 1 != DIGIT:  # it is neither a DIGIT nor a LETTER
                break
            code, is_number, at = (code ^ character) * 16777619, is_number | (kinds[character] == DIGIT), place + 1
        first = date_start(text, codes, places, sentence, count, at) if is_number else count
        if first == count:
            places[count, 0] = start
        codes[first] = NUMBER if is_number else (code ^ code >> 29) << 3 | min(kind, WORD)
        places[first, 1], count = at, first + 1
    return codes[:count], places[:count]


@compiled
def date_start(text: np.ndarray, codes: np.ndarray, places: np.ndarray, sentence: int, count: int, end: int) -> int:
    """Return the first word of the date that ends with this number, which follows `count` words and ends at `end`.

    In any language, a month stands just before a number or between two, and a weekday before that with a comma.
    """
    for first in range(count - 1, max(sentence, count - 4) - 1, -1):
        if codes[first] == NUMBER:
            return first if end - places[first, 0] <= 50 else count
    if count - 2 >= sentence and text[places[count - 2, 1]] == 44:
        return count - 2
    return max(count - 1, sentence)


@compiled
def run_hashes(codes: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the hash (int64) and the number of words (uint8) of the run that begins at each word.

    The number is 0 if the text ends before the run does. The hash is a sum over the run's pairs of neighbouring words,
    so each step adds one pair and takes one away.
    """
    hashes, lengths, sums = np.zeros(len(codes), np.int64), np.zeros(len(codes), np.uint8), np.zeros(128, np.int64)
    for text in range(len(starts) - 1):
        first, weight, total, before = starts[text], 0, 0, 0
        for last in range(starts[text], starts[text + 1]):
            pair = (before << 32 | codes[last]) * -7046029254386353131
            total += (pair ^ pair >> 32 & 0xFFFFFFFF) * -4658895280553007687
            sums[last & 127], before = total, codes[last]
            weight += codes[last] & WEIGHT_BITS
            while weight >= RUN:
                hashes[first], lengths[first] = (total - sums[first & 127]) >> 16 & 2**48 - 1, last - first + 1
                weight -= codes[first] & WEIGHT_BITS
                first += 1
    return hashes, lengths


@compiled
def tally(hashes: np.ndarray, counts: np.ndarray) -> None:
    """Count each hash under its low bits, up to 255. counts is uint8, and its length is a power of two."""
    for one in hashes:
        slot = one & len(counts) - 1
        counts[slot] += counts[slot] < 255


@compiled
def tallied(hashes: np.ndarray, lengths: np.ndarray, counts: np.ndarray, least: int) -> np.ndarray:
    """Return, in rising order, the words that begin a run whose count is at least `least`."""
    found, n_found = np.empty(len(hashes) + 1, np.int64), 0
    for word in range(len(hashes)):
        found[n_found] = word
        n_found += (counts[hashes[word] & len(counts) - 1] >= least) & (lengths[word] > 0)
    return found[:n_found]


@compiled
def highest_overlapping(starts: np.ndarray, ends: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return, for each run, the highest value among the runs that overlap it. The runs must be in order."""
    highest = values.copy()
    for run in range(len(starts)):
        other = run + 1
        while other < len(starts) and starts[other] < ends[run]:
            highest[run], highest[other] = max(highest[run], values[other]), max(highest[other], values[run])
            other += 1
    return highest


@compiled
def first_in_text(kinds: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Return whether each run is the first of its kind in its text. Kinds count from 0, and `texts` must be sorted."""
    latest, first = np.full(len(kinds), -1), np.empty(len(kinds), np.bool_)
    for run in range(len(kinds)):
        first[run], latest[kinds[run]] = latest[kinds[run]] != texts[run], texts[run]
    return first
