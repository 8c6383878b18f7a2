"""The pieces of a text, between its spaces, numbered by a hash table."""

import numpy as np

from topiccheck.kernels.compiler import compiled


@compiled
def number_pieces(
    text: np.ndarray, at: int, table: np.ndarray, pool: np.ndarray, starts: np.ndarray, n_known: int
) -> tuple[np.ndarray, np.ndarray, int, int]:
    """Return the number and the place of each piece of text[at:], and the new `at` and `n_known`.

    text is uint8, and ends with a space. Piece p stands with its own space in pool[starts[p]:starts[p + 1]], to which
    new pieces are added. The work stops early if `starts` is full. table is int32, with a power of two of slots and
    more than `starts` has. A slot holds a piece's number, or -1.
    """
    numbers, places = np.empty((len(text) - at) // 2, np.int32), np.empty((len(text) - at) // 2, np.int64)
    count, mask = 0, len(table) - 1
    while at < len(text) and n_known < len(starts) - 1:
        end, code, byte = at, -3750763034362895579, text[at]  # FNV-1a
        while byte > 32 or (byte != 32 and not 9 <= byte <= 13):
            code = (code ^ byte) * 1099511628211
            end += 1
            byte = text[end]
        if end > at:
            slot = (code ^ code >> 32) & mask
            for _ in range(len(table)):
                if table[slot] < 0:
                    break
                known, place = starts[table[slot]], 0
                while at + place < end and pool[known + place] == text[at + place]:
                    place += 1
                if at + place == end and pool[known + place] == 32:
                    break
                slot = (slot + 1) & mask
            if table[slot] < 0:
                table[slot], start = n_known, starts[n_known]
                for place in range(end - at):
                    pool[start + place] = text[at + place]
                pool[start + end - at], starts[n_known + 1] = 32, start + end - at + 1
                n_known += 1
            numbers[count], places[count] = table[slot], at
            count += 1
        at = end + 1
    return numbers[:count], places[:count], at, n_known
