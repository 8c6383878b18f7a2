"""Which row of one source is which document of another. Whatever cannot be told is refused."""

import re
from dataclasses import replace
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np

from topiccheck.corpus.columns import counted, find_column, listing, questions
from topiccheck.corpus.ids import filled, repeated
from topiccheck.corpus.read.tables import read_table, source_name
from topiccheck.errors import InputError
from topiccheck.interop.types import Documents
from topiccheck.models.assign import blocks
from topiccheck.options import Options

_DIFFERING = 0.1  # the share of documents that two ways of cutting words may leave with different shared words
_REMEDIES = {
    "none": "Give both a row for each of the same documents, or the same ids.",
    "trailing": (
        "A MALLET state has no lines for empty documents at its end. If those are the cause, give the model's "
        "doc-topics file after the state, or its texts as --corpus."
    ),
    "any": (
        "tomotopy keeps no row for an empty document. If those are the cause, give all the documents as --corpus, "
        "or remove the empty ones' rows."
    ),
}


def roster_of_meta(first: Documents, options: Options) -> Documents:
    """Every row that there is, where the first model has no ids and may lack rows that --meta has."""
    may_lack = first.omits != "none" or (first.written is not None and not first.written.all())
    if options.meta is None or first.ids is not None or not may_lack:
        return first
    meta = read_table(options.meta, options, next(iter(questions(options)), options.id or "id"))
    if len(meta) == len(first):
        return first
    texts = find_column(meta.columns, options.text_columns[0])
    blank = np.zeros(len(meta), bool) if texts is None else (meta[texts] == "").to_numpy()
    return Documents(source_name(options.meta, "the --meta table"), blank)


def place_rows(documents: Documents, roster: Documents) -> np.ndarray:
    """int64 [row]: its row in the roster, or -1 for an empty document that has none. By id, else by position."""
    if documents is roster:
        return np.arange(len(roster))
    prints = _fingerprints(documents, roster)
    if documents.ids is not None and roster.ids is not None:
        places = _by_id(documents, roster)
    elif prints is not None and (twins := _by_words(documents, *prints)) is not None:
        places = twins
    else:
        places = _by_position(documents, roster)
    if prints is not None:
        _require_same_words(documents, roster, (places >= 0) & (prints[0] != prints[1][places]))
    return places


def _by_id(documents: Documents, roster: Documents) -> np.ndarray:
    """As written, else as paths by ever more of their last parts: MALLET's state has paths where others have URIs."""
    assert documents.ids is not None
    assert roster.ids is not None
    missing: list[str] = []
    for depth in (0, 1, 2, 3, 4, 100):
        ours, theirs = ([_tail(name, depth) for name in ids] for ids in (documents.ids, roster.ids))
        rows = {name: row for row, name in enumerate(theirs) if name}
        places = np.array([rows.get(name, -1) for name in ours])
        lost = [
            name or "one without an id" for name in np.array(documents.ids, object)[(places < 0) & ~documents.empty]
        ]
        if not lost and not repeated(ours) and not repeated(theirs):
            return places
        missing = min(missing, lost, key=lambda names: len(names) or np.inf)
    raise InputError(
        f"{documents.name} has {counted(len(missing), 'document')} that {roster.name} lacks: {listing(missing, 10)}. "
        f"The ids of {roster.name} begin {listing(roster.ids, 3)}. Give the same documents, under the same ids."
    )


def _tail(name: str, depth: int) -> str:
    if depth == 0:
        return name
    path = normalize("NFC", unquote(name) if name.startswith("file:") else name).replace("\\", "/")
    return re.sub(r"\.[A-Za-z]{1,4}$", "", "/".join(path.split("/")[-depth:]))


def _by_position(documents: Documents, roster: Documents) -> np.ndarray:
    n_rows = len(documents)
    if n_rows == len(roster) or (documents.omits == "trailing" and 0 < len(roster) - n_rows <= _trailing(roster)):
        return np.arange(n_rows)
    if documents.written is not None and len(documents.written) >= len(roster):
        rows = np.flatnonzero(documents.written)
        if rows[-1] < len(roster):
            return rows
    if documents.omits != "trailing" and n_rows == (~roster.empty).sum():
        return np.flatnonzero(~roster.empty)
    if documents.omits == "any" and roster.tokens is not None and (~documents.empty).sum() == (~roster.empty).sum():
        places = np.full(n_rows, -1)  # some of its rows lost every word to min_cf
        places[~documents.empty] = np.flatnonzero(~roster.empty)
        return places
    raise InputError(
        f"{documents.name} has {counted(n_rows, 'document')} and {roster.name} has {len(roster):,}, with no shared ids "
        f"to match them by. {_REMEDIES[documents.omits if n_rows < len(roster) else roster.omits]}"
    )


def _trailing(roster: Documents) -> int:
    return len(roster) - 1 - int(np.flatnonzero(~roster.empty).max(initial=-1))


def _fingerprints(a: Documents, b: Documents) -> tuple[np.ndarray, np.ndarray] | None:
    """uint64 [row] for each: a checksum of the words that both vocabularies have, in any order. 0 if it has none."""
    if a.tokens is None or b.tokens is None:
        return None
    shared = sorted(set(a.vocabulary or ()) & set(b.vocabulary or ()))
    keys = dict(zip(shared, np.random.default_rng(0).integers(1, 2**63, len(shared)).tolist(), strict=True))
    if 2 * len(shared) < min(a.tokens.n_words, b.tokens.n_words):
        raise InputError(
            f"{a.name} and {b.name} share only {counted(len(shared), 'word')}, so they are not of one corpus. "
            "Give models of the same documents."
        )
    prints = []
    for documents, tokens in ((a, a.tokens), (b, b.tokens)):
        key = np.array([keys.get(word, 0) for word in documents.vocabulary or ()], np.uint64)
        sums = []
        for starts in blocks(tokens.starts, 2**20):
            running = np.insert(key[tokens.words[starts[0] : starts[-1]]].cumsum(), 0, 0)
            sums.append(np.diff(running[starts - starts[0]]))
        prints.append(np.concatenate(sums))
    return prints[0], prints[1]


def _by_words(documents: Documents, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray | None:
    """Where both hold exactly the same documents, each finds its twin, wherever empty ones were left out."""
    a, b = (np.flatnonzero(prints)[np.argsort(prints[prints > 0], kind="stable")] for prints in (ours, theirs))
    if not np.array_equal(ours[a], theirs[b]) or len(a) != (~documents.empty).sum():
        return None
    places = np.full(len(documents), -1)
    places[a] = b
    return places


def _require_same_words(documents: Documents, roster: Documents, differ: np.ndarray) -> None:
    """Texts were cut into words by us, and so are held only to the looser test of interop.evidence."""
    if documents.excerpts is not None or roster.excerpts is not None:
        return
    exact = set(documents.vocabulary or ()) == set(roster.vocabulary or ())
    if differ.sum() > (0 if exact else _DIFFERING * len(documents)):
        names = np.array(filled(documents.ids, len(documents)), object)[differ]
        raise InputError(
            f"{documents.name} and {roster.name} are not of one corpus. They have other words in "
            f"{counted(len(names), 'document')}: {listing(names)}{'' if documents.ids else ' (counting from 1)'}. "
            "Give the same documents, in the same order or under the same ids."
        )


def with_ids(roster: Documents, documents: Documents, places: np.ndarray) -> Documents:
    """A roster without ids takes those of the first source that has some."""
    if roster.ids is not None or documents.ids is None:
        return roster
    ids = dict(zip(places.tolist(), documents.ids, strict=True))
    return replace(roster, ids=[ids.get(row, "") for row in range(len(roster))])
