"""The mutual information of words with eras, when units exchange their eras within strata."""

import numpy as np

from topiccheck.kernels.compiler import compiled
from topiccheck.kernels.primitives import random_bits

LANES = 20  # permutations that share one pass over the table; the default 100 fills five passes
POINT, FRACTION = np.uint64(60), np.uint64(2**60 - 1)


@compiled
def _shuffle(eras: np.ndarray, strata: np.ndarray, states: np.ndarray, shuffled: np.ndarray) -> None:
    """Fill shuffled[unit, lane] by Fisher and Yates. One 60-bit fraction orders a stratum of up to 15 units."""
    for stratum in range(len(strata) - 1):
        first, size = np.uint64(strata[stratum]), strata[stratum + 1] - strata[stratum]
        for lane in range(LANES):
            states[lane], bits = random_bits(states[lane])
            for i in range(size):
                bits = (bits & FRACTION) * np.uint64(i + 1)
                unit, other = first + np.uint64(i), first + (bits >> POINT)
                shuffled[unit, lane] = shuffled[other, lane]
                shuffled[other, lane] = eras[unit]


@compiled
def permute(
    starts: np.ndarray,
    units: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
    eras: np.ndarray,
    strata: np.ndarray,
    n_log_n: np.ndarray,
    seeds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """float64 [permutation], the MI in nats, and float64 [word], each word's part of it on average.

    starts, units and counts are the uint32 arrays of a CSR table of words by units. sizes is its int64 column sums.
    eras is uint16 [unit]. Stratum s is the units strata[s]:strata[s + 1]. n_log_n reaches the largest row sum.
    seeds is uint64 [permutation].
    """
    n_words, n_units, n_eras, n_tokens = len(starts) - 1, len(eras), eras.max() + 1, sizes.sum()
    shuffled = np.zeros((n_units, LANES), np.uint16)
    cells = np.zeros((n_eras, LANES), np.uint32)
    surprise = np.empty((n_eras, LANES))  # -log P(era)
    states, wanted = np.zeros(LANES, np.uint64), np.empty(LANES)
    part, total = np.empty(LANES), np.empty(LANES)
    mi, word_parts, unit_parts = np.empty(len(seeds)), np.zeros(n_words), np.zeros(n_units)

    for done in range(0, len(seeds), LANES):
        n_wanted = min(LANES, len(seeds) - done)
        for lane in range(LANES):
            states[lane], wanted[lane], total[lane] = seeds[done + lane % n_wanted], lane < n_wanted, 0.0
        _shuffle(eras, strata, states, shuffled)

        # N * MI = N * H(era) - N * H(era | word). The first term is a sum over units.
        for unit in range(n_units):
            size = sizes[unit]
            for lane in range(LANES):
                cells[shuffled[unit, lane], lane] += size
        for era in range(n_eras):
            for lane in range(LANES):
                surprise[era, lane] = np.log(n_tokens / max(cells[era, lane], 1))
                total[lane] += cells[era, lane] * surprise[era, lane]
                cells[era, lane] = 0
        for unit in range(n_units):
            summed = 0.0
            for lane in range(n_wanted):
                summed += surprise[shuffled[unit, lane], lane]
            unit_parts[unit] += summed

        for word in range(n_words):
            start, end = starts[word], starts[word + 1]
            if end - start == 1:  # a word of one unit is always in one era
                continue
            word_total = 0
            for entry in range(start, end):
                user, count = units[entry], counts[entry]
                word_total += count
                for lane in range(LANES):
                    cells[shuffled[user, lane], lane] += count
            part[:] = -n_log_n[word_total]
            if end - start >= n_eras:
                for era in range(n_eras):
                    for lane in range(LANES):
                        part[lane] += n_log_n[cells[era, lane]]
                        cells[era, lane] = 0
            else:  # among many groups, go back to the few that were touched
                for entry in range(start, end):
                    user = units[entry]
                    for lane in range(LANES):
                        touched = shuffled[user, lane]
                        part[lane] += n_log_n[cells[touched, lane]]
                        cells[touched, lane] = 0
            summed = 0.0
            for lane in range(LANES):
                total[lane] += part[lane]
                summed += part[lane] * wanted[lane]
            word_parts[word] += summed
        for lane in range(n_wanted):
            mi[done + lane] = max(total[lane] / n_tokens, 0.0)

    for word in range(n_words):
        for entry in range(starts[word], starts[word + 1]):
            word_parts[word] += counts[entry] * unit_parts[units[entry]]
        word_parts[word] /= n_tokens * len(seeds)
    return mi, word_parts
