"""Texts that repeat an earlier one, word for word or nearly: reprinted stories, or a paper in two databases."""

from collections import Counter

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted
from topiccheck.corpus.types import Tokens
from topiccheck.kernels.copies import BAND, BANDS, find_originals
from topiccheck.notes import Note

RESEMBLANCE = 0.6  # the share of their runs of three counted words that near copies have in common
SHORTEST = 8  # counted words. Shorter texts must be the same to the letter, since "not" is a stop word.
COLUMN, REASON = "copy_of", "copy"


def originals(tokens: Tokens, fingerprints: list[int], source: np.ndarray, papers: list[tuple[str, str]]) -> np.ndarray:
    """int64 [row]: the earlier row that it repeats, or itself.

    Every part of a repeated text is a copy, wherever the cuts fell. papers has each text's DOI and input, if the
    texts are references. Within one database, the abstracts of a conference may share a DOI.
    """
    rows = np.arange(tokens.n_documents)
    codes = pd.factorize(np.array(fingerprints, np.int64))[0]
    same = np.where(tokens.lengths > 0, np.unique(codes, return_index=True)[1][codes], rows)
    original = _near_originals(tokens, same == rows)[same]
    first = np.searchsorted(source, np.arange(source[-1] + 2))
    whole = Tokens(tokens.words, tokens.starts[first], tokens.n_words)
    texts = np.arange(whole.n_documents)
    earlier = _near_originals(whole, np.ones(len(texts), bool)) if len(texts) < len(rows) else texts
    dois = [(doi.lower().partition(";")[0].rpartition("doi.org/")[2], origin) for doi, origin in papers]
    times, seen = Counter(dois), dict[str, int]()
    for text, paper in enumerate(dois):
        if paper[0] and times[paper] == 1 and whole.starts[text + 1] > whole.starts[text]:
            earlier[text] = min(earlier[text], seen.setdefault(paper[0], text))
    late = (earlier[source] != source) & (original == rows) & (tokens.lengths > 0)
    part = first[earlier[source]] + rows - first[source]  # the part in the same place, or the last
    original[late] = np.minimum(part, first[earlier[source] + 1] - 1)[late]
    while (original[original] != original).any():
        original = original[original]
    return original


def _near_originals(tokens: Tokens, wanted: np.ndarray) -> np.ndarray:
    original = np.arange(tokens.n_documents)
    wanted = wanted & (tokens.lengths >= SHORTEST)
    if wanted.sum() > 1:
        factors = np.random.default_rng(0).integers(2**32, size=BANDS * BAND, dtype=np.uint32) | 1
        find_originals(tokens.words, tokens.starts, wanted, factors, RESEMBLANCE, original)
    return original


def name_copies(table: pd.DataFrame, original: np.ndarray, dropped: bool, notes: list[Note]) -> None:
    """The table gets the column copy_of, if there are any."""
    copies, ids = np.flatnonzero(original != np.arange(len(original))), table["id"].to_numpy()
    if not len(copies):
        return
    table[COLUMN] = np.where(original != np.arange(len(original)), ids[original], "")
    examples = ", ".join(f"{ids[row][-60:]} repeats {ids[original[row]][-60:]}" for row in copies[:3])
    found = f"{counted(len(copies), 'duplicated document')}, with the same text as an earlier one or nearly so"
    where = f"({examples}). The column {COLUMN} of documents.csv names them all."
    if dropped:
        notes.append(Note.choice("copies-dropped", f"Left out {found} {where}"))
    else:
        remedy = "Copies can make a topic of their own, and --drop-copies models one of each."
        notes.append(Note.warning("copies-kept", f"Kept {found} {where} {remedy}"))
