"""Parsing the lines of a MALLET state: `doc source pos typeindex type topic`. Source and type may hold spaces."""

import numpy as np

from topiccheck.kernels.compiler import compiled

FINE, MALFORMED, DOCUMENT, POSITION, TOPIC, WORD_INDEX, WORD = range(7)  # what stopped the parsing
_NEWLINE, _RETURN, _SPACE, _ZERO = 10, 13, 32, 48


@compiled
def _number(text: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """The digits at `start` and where the next field begins, or -1 unless a space or `end` follows them."""
    value, at = 0, start
    while at < end and _ZERO <= text[at] <= _ZERO + 9 and at - start < 12:
        value = 10 * value + int(text[at]) - _ZERO
        at += 1
    return (value if at > start and (at == end or text[at] == _SPACE) else -1), at + 1


@compiled
def _first_position(text: np.ndarray, source: int, end: int) -> int:
    """Where `0 typeindex type` begins in a document's first line, or -1.

    A file's name holds numbers more often than a word does, so the last place that fits is taken, except after NA.
    """
    found = -1
    for at in range(source + 1, end - 4):
        if text[at - 1] == _SPACE and text[at] == _ZERO and text[at + 1] == _SPACE:
            index, word = _number(text, at + 2, end)
            if index >= 0 and word < end:
                found = at
                if at == source + 3 and text[source] == ord("N") and text[source + 1] == ord("A"):
                    break
    return found


@compiled
def parse_lines(
    text: np.ndarray,
    n_topics: int,
    cursor: np.ndarray,
    prefix: np.ndarray,
    spellings: np.ndarray,
    words: np.ndarray,
    topics: np.ndarray,
    documents: np.ndarray,
    types: np.ndarray,
) -> tuple[int, int, int, int, int]:
    """Parse whole lines. Returns what stopped it, the byte of that line, and the tokens, documents and types found.

    Carried from one call to the next: cursor (document, its next position, length of prefix), prefix (the bytes that
    its lines begin with) and spellings [typeindex] (a checksum, 0 until seen).
    Filled: words and topics [token], documents [(number, first token, source's start, end)] and
    types [(typeindex, spelling's start, end)].
    """
    document, expected, width = cursor[0], cursor[1], cursor[2]
    n_tokens = n_documents = n_types = following = 0
    fault = FINE
    while following < len(text):
        start = end = following
        while end < len(text) and text[end] != _NEWLINE:
            end += 1
        following = end + 1
        while end > start and (text[end - 1] == _RETURN or text[end - 1] == _SPACE):
            end -= 1
        if end == start:
            continue
        last = end - 1
        while last > start and text[last] != _SPACE:
            last -= 1

        same = 0
        while same < width and start + same < last and text[start + same] == prefix[same]:
            same += 1
        if width == 0 or same < width:
            number, source = _number(text, start, last)
            width = _first_position(text, source, last) - start
            if number < 0 or not 0 < width <= len(prefix):
                fault = MALFORMED
                break
            if number <= document:
                fault = DOCUMENT
                break
            document, expected = number, 0
            for at in range(width):
                prefix[at] = text[start + at]
            documents[n_documents, 0], documents[n_documents, 1] = number, n_tokens
            documents[n_documents, 2], documents[n_documents, 3] = source, start + width - 1
            n_documents += 1

        position, at = _number(text, start + width, last)
        index, word = _number(text, at, last)
        topic, _ = _number(text, last + 1, end)
        if position < 0 or index < 0 or topic < 0 or word >= last:
            fault = MALFORMED
        elif position != expected:
            fault = POSITION
        elif topic >= n_topics:
            fault = TOPIC
        elif index >= len(spellings):
            fault = WORD_INDEX
        if fault != FINE:
            break
        checksum = 1
        for at in range(word, last):
            checksum = (checksum * 263 + int(text[at])) & 0x3FFFFFFFFFFFF
        if spellings[index] == 0:
            spellings[index] = checksum + 1
            types[n_types, 0], types[n_types, 1], types[n_types, 2] = index, word, last
            n_types += 1
        elif spellings[index] != checksum + 1:
            fault = WORD
            break
        words[n_tokens], topics[n_tokens] = index, topic
        n_tokens += 1
        expected += 1
    cursor[0], cursor[1], cursor[2] = document, expected, width
    return fault, (start if fault != FINE else 0), n_tokens, n_documents, n_types
