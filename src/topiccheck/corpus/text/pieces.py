"""Texts to ids, piece by piece. Each distinct piece is analysed once."""

from collections.abc import Callable

import numpy as np

from topiccheck.kernels.pieces import copy_known

SLOTS = 2**20


class PieceTable:
    """Remembers what `analyse` gives for each stretch between ASCII spaces: at most an id for each character."""

    def __init__(self, analyse: Callable[[str], list[int]]) -> None:
        self._analyse = analyse
        self._table, self._pool = np.zeros((SLOTS, 2), np.int64), np.empty(1024, np.int32)
        self._pieces = self._used = 0

    def ids(self, text: str) -> np.ndarray:
        """int32 [token]."""
        encoded = text.encode(errors="surrogatepass")
        data, out, at, filled = np.frombuffer(encoded, np.uint8), np.empty(len(text), np.int32), 0, 0
        while True:
            at, end, slot, code, filled = copy_known(data, at, self._table, self._pool, out, filled)
            if at == len(data):
                return out[:filled]
            if self._pieces >= 0.7 * SLOTS:  # start afresh, so that memory stays bounded
                self._table[:], self._pieces, self._used = 0, 0, 0
                continue
            ids = self._analyse(encoded[at:end].decode(errors="surrogatepass"))
            record = [end - at, len(ids), *encoded[at:end], *ids]
            if self._used + len(record) > len(self._pool):
                self._pool = np.resize(self._pool, 2 * (self._used + len(record)))
            self._pool[self._used : self._used + len(record)] = record
            self._table[slot] = code, self._used
            self._pieces, self._used = self._pieces + 1, self._used + len(record)
