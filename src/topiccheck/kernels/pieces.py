"""The pieces of a text, between its spaces, looked up in a hash table."""

import numpy as np

from topiccheck.kernels.compiler import compiled


@compiled
def copy_known(
    text: np.ndarray, at: int, table: np.ndarray, pool: np.ndarray, out: np.ndarray, filled: int
) -> tuple[int, int, int, int, int]:
    """Append to out[:filled] the ids of each piece of text[at:], until one is not in the table.

    text is uint8. table is int64 [slot, 2], with a power of two of slots, some of them empty. A slot holds a piece's
    FNV-1a hash, or 0, and then the place in the pool of the piece's own record: its numbers of bytes and of ids, the
    bytes, and the ids. Returns the unknown piece's start, end, slot and hash, and the new `filled`. At the end of the
    text, the start is its length.
    """
    mask = len(table) - 1
    while at < len(text):
        end, code = at, -3750763034362895579
        while end < len(text) and text[end] != 32 and not 9 <= text[end] <= 13:
            code = (code ^ text[end]) * 1099511628211
            end += 1
        if end > at:
            slot, code, same = (code ^ code >> 32) & mask, code | 1, False
            while not same:
                if table[slot, 0] == 0:
                    return at, end, slot, code, filled
                record = table[slot, 1]
                same = table[slot, 0] == code and pool[record] == end - at
                for place in range(end - at if same else 0):
                    same &= pool[record + 2 + place] == text[at + place]
                slot = (slot + 1) & mask
            for place in range(pool[record + 1]):
                out[filled] = pool[record + 2 + end - at + place]
                filled += 1
        at = end + 1
    return len(text), len(text), 0, 0, filled
