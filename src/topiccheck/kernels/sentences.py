"""Where to cut a text into passages of whole sentences. A text is uint32 [character], its code points."""

import numpy as np

from topiccheck.kernels.compiler import compiled

# What a character is, as bits of kinds[code point].
SPACE, LETTER, SMALL, STOP, OPENING, CLOSING = 1, 2, 4, 8, 16, 32
# What a word ends.
NOTHING, SENTENCE, LINE = 0, 1, 2


@compiled
def word_starts(text: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Return where each stretch between spaces begins, followed by the text's length."""
    starts, count, before = np.empty(len(text) // 2 + 2, np.int64), 0, SPACE
    for at in range(len(text)):
        space = kinds[text[at]] & SPACE
        starts[count] = at
        count += before > space
        before = space
    starts[count] = len(text)
    return starts[: count + 1]


@compiled
def is_abbreviation(text: np.ndarray, start: int, end: int, kinds: np.ndarray, known: np.ndarray) -> bool:
    """Return whether text[start:end] is initials, such as U.S, or is `known`. Those are ASCII packed into an int64."""
    initials, packed = (end - start) % 2 == 1, 0
    for at in range(start, end):
        initials &= text[at] == 46 if (at - start) % 2 else kinds[text[at]] & LETTER > 0
        packed = packed << 8 | (text[at] | 32 if kinds[text[at]] & LETTER and text[at] < 128 else 255)
    listed = False
    for one in known:
        listed |= one == packed
    return initials or (listed and end - start < 8)


@compiled
def word_endings(text: np.ndarray, starts: np.ndarray, kinds: np.ndarray, abbreviations: np.ndarray) -> np.ndarray:
    """Return what each word ends: NOTHING, a SENTENCE, or a sentence and its LINE.

    A blank line ends a sentence. A stop does not if a small letter follows, unless the text has no capitals.
    """
    n_words, cased = len(starts) - 1, False
    for word in range(n_words):
        cased = cased or (starts[word] < len(text) and kinds[text[starts[word]]] & (LETTER | SMALL) == LETTER)
    endings = np.zeros(n_words, np.uint8)
    for word in range(n_words):
        start, end, feeds, line, blank = starts[word], starts[word + 1], 0, False, False
        while end > start and kinds[text[end - 1]] & SPACE:
            end -= 1
            if text[end] != 32 and word < n_words - 1:
                feeds += text[end] == 10
                line |= text[end] == 10 or text[end] == 13 or text[end] == 0x2029
                blank |= feeds > 1 or text[end] == 0x2029 or (end > start and text[end] == text[end - 1] == 13)
        while end > start and kinds[text[end - 1]] & CLOSING:
            end -= 1
        ends = blank
        if end > start and kinds[text[end - 1]] & STOP:
            after, last = starts[word + 1], starts[min(word + 2, n_words)]
            while after < last and kinds[text[after]] & OPENING:
                after += 1
            while start < end - 1 and kinds[text[start]] & OPENING:
                start += 1
            ends = blank or not (cased and after < last and kinds[text[after]] & SMALL)
            ends = ends and not (text[end - 1] == 46 and is_abbreviation(text, start, end - 1, kinds, abbreviations))
        if ends:
            endings[word] = LINE if line else SENTENCE
    return endings


@compiled
def nearest_ending(endings: np.ndarray, least: int, place: int, lowest: int, highest: int) -> int:
    """The cut from `lowest` to `highest` that is nearest to `place` and follows at least this ending, or else 0."""
    for distance in range(max(place - lowest, highest - place) + 1):
        for cut in (place - distance, place + distance):
            if lowest <= cut <= min(highest, len(endings)) and endings[cut - 1] >= least:
                return cut
    return 0


@compiled
def sentence_cuts(endings: np.ndarray, size: int, reach: int) -> np.ndarray:
    """Return the word with which each part of about `size` words begins, followed by the number of words.

    Each cut is the sentence end nearest to an even share of the rest. One that ends a line wins if it is at most half a
    part away, since a new paragraph often has a new subject. Where no sentence ends within `reach` words, the cut falls
    between words.
    """
    n_words = len(endings)
    cuts, count, half = np.zeros(n_words + 2, np.int64), 0, (size - 1) // 2
    while n_words - cuts[count] >= 1.5 * size:
        start = cuts[count]
        even = start + (n_words - start) // np.int64(np.rint((n_words - start) / size))
        cut = nearest_ending(endings, LINE, even, max(even - half, start + 1), even + half)
        cut = cut or nearest_ending(endings, SENTENCE, even, start + size // 4 + 1, start + reach)
        count += 1
        cuts[count] = cut or even
    if count == 0 or cuts[count] < n_words:
        count += 1
        cuts[count] = n_words
    return cuts[: count + 1]
