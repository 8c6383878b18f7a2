"""Texts that repeat an earlier one, word for word or nearly: reprinted stories, or a paper in two databases."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from topiccheck import kernels
from topiccheck.corpus.columns import counted
from topiccheck.corpus.types import Tokens
from topiccheck.notes import Note

RESEMBLANCE = 0.6  # the share of their runs of three counted words that near copies have in common
# People give the same short answers, and parliaments and letters have set formulas. So a copy needs this many counted
# words, or the lower number if it is a whole text that is the same to the letter.
SHORTEST, SHORTEST_IDENTICAL = 20, 13
COLUMN, REASON = "copy_of", "copy"


def originals(
    tokens: Tokens, fingerprints: Sequence[int], source: np.ndarray, records: Sequence[tuple[str, str]] = ()
) -> np.ndarray:
    """int64 [row]: the earlier row that it repeats, or itself. Rows with the same text have the same fingerprint.

    Every part of a repeated text is a copy, wherever the cuts fell. `records` may give each text's input, after a key
    such as a DOI by which it is known in other inputs. Within one database, a conference's abstracts may share a DOI.
    """
    rows, first = np.arange(tokens.n_documents), np.searchsorted(source, np.arange(source[-1] + 2))
    whole, prints = Tokens(tokens.words, tokens.starts[first], tokens.n_words), np.array(fingerprints, np.int64)
    earlier = _repeated(whole, np.add.reduceat(prints, first[:-1]), SHORTEST_IDENTICAL)
    keys = [(key.lower().partition(";")[0].rpartition("doi.org/")[2], origin) for key, origin in records]
    times, seen = Counter(keys), dict[str, int]()
    for text, record in enumerate(keys):
        if record[0] and times[record] == 1 and whole.starts[text + 1] > whole.starts[text]:
            earlier[text] = min(earlier[text], seen.setdefault(record[0], text))
    original = _repeated(tokens, prints, SHORTEST) if len(earlier) < len(rows) else rows.copy()
    late = (earlier[source] != source) & (original == rows) & (tokens.lengths > 0)
    part = first[earlier[source]] + rows - first[source]  # the part in the same place, or the last
    original[late] = np.minimum(part, first[earlier[source] + 1] - 1)[late]
    while (original[original] != original).any():
        original = original[original]
    return original


def originals_of_words(tokens: Tokens) -> np.ndarray:
    """Find the originals among documents whose texts are unknown. Counts have no order, so only equal ones match."""
    rows, counts = np.arange(tokens.n_documents), tokens.counts()
    codes = np.random.default_rng(0).integers(2**63, size=tokens.n_words)
    prints = np.diff(np.append(0, codes[tokens.words].cumsum())[tokens.starts])  # overflow does a fingerprint no harm
    # Tokens that were made from counts have all of a document's uses of a word in a row.
    if np.count_nonzero(np.diff(tokens.words)) >= counts.nnz:
        return originals(tokens, prints.tolist(), rows)
    return _identical(prints, np.diff(counts.indptr) >= SHORTEST_IDENTICAL)


def _identical(fingerprints: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    _, first, codes = np.unique(fingerprints, return_index=True, return_inverse=True)
    return np.where(wanted, first[codes], np.arange(len(codes)))


def _repeated(tokens: Tokens, fingerprints: np.ndarray, shortest_identical: int) -> np.ndarray:
    same, near = _identical(fingerprints, tokens.lengths >= shortest_identical), np.arange(tokens.n_documents)
    wanted = (same == near) & (tokens.lengths >= SHORTEST)
    if wanted.sum() > 1:
        n_hashes = kernels.copies.BANDS * kernels.copies.BAND
        factors = np.random.default_rng(0).integers(2**32, size=n_hashes, dtype=np.uint32) | 1
        kernels.copies.find_originals(tokens.words, tokens.starts, wanted, factors, RESEMBLANCE, near)
    return near[same]


def mark_copies(table: pd.DataFrame, original: np.ndarray, drop: bool) -> list[Note]:
    """Name each copy's original in the column copy_of. With `drop`, also mark the copies as left out."""
    is_copy, ids = original != np.arange(len(original)), table["id"].to_numpy()
    if not is_copy.any():
        return []
    table[COLUMN] = np.where(is_copy, ids[original], "")
    examples = ", ".join(f"{ids[row][-60:]} repeats {ids[original[row]][-60:]}" for row in np.flatnonzero(is_copy)[:3])
    found = f"Found {counted(is_copy.sum(), 'document')} with an earlier one's text, or nearly so ({examples})."
    if not drop:
        return [Note.choice("copies-kept", f"{found} Each counts, and the column {COLUMN} names them all.")]
    table.loc[is_copy, "dropped"] = REASON
    text = f"{found} Each text counts once, and its copies get its shares in documents.csv. --keep-copies counts all."
    return [Note.choice("copies-dropped", text, f"{counted(is_copy.sum(), 'repeat')} left out (--keep-copies)")]


def counted_as(table: pd.DataFrame) -> np.ndarray:
    """int64 [row]: the row that stands for it in the model, which for a copy is its original."""
    rows = np.arange(len(table))
    if COLUMN in table and (is_copy := (table["dropped"] == REASON).to_numpy()).any():
        original = pd.Index(table["id"]).get_indexer(table[COLUMN])
        return np.where(is_copy & (original >= 0), original, rows)
    return rows
