"""Documents that repeat an earlier one, by the resemblance of Broder (1997) and bands of its minimum hashes."""

import numpy as np

from topiccheck.kernels.compiler import compiled

RUN = 3  # words in a row that are compared
BANDS, BAND = 20, 3  # documents with a resemblance r meet with probability 1 - (1 - r**3)**20, which is 0.99 at 0.6


@compiled
def run_hash(words: np.ndarray, at: int) -> int:
    code = 0
    for place in range(at, at + RUN):
        code = (code + words[place] + 1) * -7046029254386353131
        code ^= code >> 32 & 0xFFFFFFFF
    return code | 1


@compiled
def resemblance(words: np.ndarray, first: int, n_first: int, second: int, n_second: int) -> float:
    """The share of two documents' runs that both have. They begin at these places, and have this many runs."""
    size = 4
    while size < 2 * n_first:
        size *= 2
    codes, counts, shared = np.zeros(size, np.int64), np.zeros(size, np.int64), 0
    for run in range(n_first + n_second):
        code = run_hash(words, first + run if run < n_first else second + run - n_first)
        slot = code >> 8 & size - 1
        while codes[slot] != 0 and codes[slot] != code:
            slot = slot + 1 & size - 1
        if run < n_first:
            codes[slot] = code
            counts[slot] += 1
        elif counts[slot] > 0:
            counts[slot] -= 1
            shared += 1
    return shared / (n_first + n_second - shared)


@compiled
def find_originals(
    words: np.ndarray, starts: np.ndarray, wanted: np.ndarray, factors: np.ndarray, least: float, original: np.ndarray
) -> None:
    """Set original[document] to an earlier original that it resembles by at least `least`, if it meets one.

    Only documents where wanted[document] is true take part. factors is uint32 [BANDS * BAND], all odd. A band's key
    leads to one document, so each is compared with at most BANDS others.
    """
    size = 4
    while size < 1.5 * len(wanted):
        size *= 2
    table, lowest = np.zeros((BANDS, size), np.int32), np.zeros(len(factors), np.uint32)  # documents count from 1
    keys, slots = np.zeros((len(wanted), BANDS), np.int32), np.zeros(BANDS, np.int64)
    for document in range(len(wanted)):
        if not wanted[document]:
            continue
        start, n_runs = starts[document], starts[document + 1] - starts[document] - RUN + 1
        for one in range(len(factors)):
            lowest[one] = 0xFFFFFFFF
        for at in range(start, start + n_runs):
            code = np.uint32(run_hash(words, at) >> 16 & 0xFFFFFFFF)
            for one in range(len(factors)):
                lowest[one] = min(lowest[one], np.uint32(code * factors[one]))
        tried = -1
        for band in range(BANDS):
            key = np.int64(0)
            for one in range(band * BAND, (band + 1) * BAND):
                key = (key + np.int64(lowest[one])) * -7046029254386353131
            keys[document, band] = key = key >> 33 & 0x7FFFFFFF
            slot = key & size - 1
            while table[band, slot] and keys[table[band, slot] - 1, band] != key:
                slot = slot + 1 & size - 1
            slots[band], other = slot, table[band, slot] - 1
            if other >= 0 and other != tried:
                tried, n_others = other, starts[other + 1] - starts[other] - RUN + 1
                alike = min(n_runs, n_others) >= least * max(n_runs, n_others)
                if alike and resemblance(words, starts[other], n_others, start, n_runs) >= least:
                    original[document] = other
                    break
        if original[document] == document:
            for band in range(BANDS):
                table[band, slots[band]] = document + 1
