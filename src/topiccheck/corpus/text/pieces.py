"""Texts to ids, piece by piece. Each distinct piece is analysed once."""

from array import array
from collections.abc import Callable

import numpy as np

from topiccheck import kernels
from topiccheck.corpus.types import Tokens
from topiccheck.corpus.vocabulary import expand

SLOTS = 2**20


class PieceTable:
    """Remembers what `analyse` gives for each stretch between ASCII spaces."""

    def __init__(self, analyse: Callable[[str], list[int]]) -> None:
        self._analyse = analyse
        self._forget()

    def _forget(self) -> None:
        self._table, self._pool = np.full(SLOTS, -1, np.int32), np.zeros(1, np.uint8)
        self._starts = np.zeros(int(0.7 * SLOTS) + 1, np.int64)
        self._ids, self._ends = array("i"), array("q", [0])  # what each piece gave, end to end

    def ids(self, texts: list[str]) -> Tokens:
        """Give many texts at a time, since each call costs as much as a few thousand words."""
        encoded = [text.encode(errors="surrogatepass") for text in texts]
        data, edges = np.frombuffer(b" ".join([*encoded, b""]), np.uint8), np.cumsum([0, *map(len, encoded)])
        edges += np.arange(len(edges))
        ids, starts, at = [np.zeros(0, np.int32)], np.zeros(len(edges), np.int64), 0
        while at < len(data):
            pieces, places, at = self._number(data, at)
            known = Tokens(np.array(self._ids, np.int32), np.array(self._ends), 0)
            found = expand(Tokens(pieces, np.searchsorted(places, edges), 0), known)
            ids.append(found.words)
            starts += found.starts
        return Tokens(np.concatenate(ids), starts, 0)

    def _number(self, data: np.ndarray, at: int) -> tuple[np.ndarray, np.ndarray, int]:
        if len(self._ends) == len(self._starts):  # start afresh, so that memory stays bounded
            self._forget()
        n_known = len(self._ends) - 1
        used = self._starts[n_known]
        if used + len(data) > len(self._pool):
            self._pool = np.resize(self._pool, 2 * (used + len(data)))
        pieces, places, at, n_known = kernels.pieces.number_pieces(
            data, at, self._table, self._pool, self._starts, n_known
        )
        for piece in self._pool[used : self._starts[n_known]].tobytes().decode(errors="surrogatepass").split(" ")[:-1]:
            self._ids.extend(self._analyse(piece))
            self._ends.append(len(self._ids))
        return pieces, places, at
