"""Reading tomotopy's models, live or saved.

A saved model is parsed here and not by tomotopy, whose loader unpickles a part of the file and trusts every length
in it. The file is a row of named fields: "TPTK", a version, a size, the name's length, how many more follow, the
name and the value. Those of the model come first, then its counts, then each document's fields.
"""

import struct
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from topiccheck import limits
from topiccheck.corpus.ids import repeated
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.distributions import Distributions
from topiccheck.models.from_arrays import require_topics, run_of_state, scaled_rows
from topiccheck.models.run import Run

LIVE_KINDS = ("LDAModel", "DMRModel", "CTModel", "PTModel")
_TAG = b"TPTK"
_FIELD = struct.Struct("<4sIQII")
# A file's class, by a field that only it has, or else by its first bytes.
_BY_FIELD = {"degreeByF": "GDMRModel", "KL": "MGLDAModel", "K2": "PAModel or HPAModel"}
_BY_MARK = {
    **{b"CTM": "CTModel", b"DMR": "DMRModel", b"DTM": "DTModel", b"PTM": "PTModel", b"hLDA": "HLDAModel"},
    **{b"LLDA": "LLDAModel", b"PLDA": "PLDAModel", b"SLDA": "SLDAModel"},
}

Fields = dict[str, memoryview]


def is_saved(start: bytes) -> bool:
    return _TAG + b"\1\0\1\0" in start[:32]


def read_live(model: Any, name: str) -> Foreign:
    kind = type(model).__name__
    if not hasattr(model, "docs"):
        raise InputError(f"{name} is tomotopy's {kind}. Give the trained model, and its documents as corpus=.")
    if kind not in LIVE_KINDS:
        raise InputError(
            f"{name} is tomotopy's {kind}, and only its {', '.join(LIVE_KINDS)} are read whole. Check it like this:\n\n"
            f"    {_check_line(kind)}"
        )
    # What convert_to_lda makes has had no sweep of its own, but has the priors that the HDP learned.
    if not len(model.docs) or not len(model.used_vocabs) or not (model.global_step or np.ptp(model.alpha) > 0):
        raise InputError(f"{name} has no trained documents. Train it, and if you save it, keep full=True.")
    require_topics(model.k, name)
    parts = [(np.asarray(doc.words), np.asarray(doc.topics), doc.uid) for doc in model.docs]
    documents, z, _ = _documents(name, parts, list(model.used_vocabs), model.k)
    doc_topic, topic_word = (
        scaled_rows(np.array(rows), lambda row: name)[0]
        for rows in ([doc.get_topic_dist() for doc in model.docs], list(map(model.get_topic_word_dist, range(model.k))))
    )
    alpha = np.asarray(model.alpha, float) if kind == "LDAModel" else None
    run = Run(doc_topic, topic_word, z, alpha, float(model.eta))
    return Foreign(f"tomotopy {kind}", documents, run, optimized=model.optim_interval > 0)


def word_lists(corpus: Any) -> list[list[str]]:
    """A tomotopy Corpus, or a model's docs. Its documents make Python fail if asked for an attribute that they lack."""
    return [[word for word in document if word is not None] for document in corpus]


def _check_line(kind: str) -> str:
    if kind in LIVE_KINDS:
        return "tc.check(model)"
    if kind == "HDPModel":
        return "tc.check(model.convert_to_lda()[0])"
    if kind == "HLDAModel":  # whose get_topic_dist is over the levels of a document's path, and not over topics
        return "tc.check([[(k, 1.0) for k in doc.topics if k >= 0] for doc in model.docs], corpus=model.docs)"
    return "tc.check([doc.get_topic_dist() for doc in model.docs], corpus=model.docs)"


def _refuse_kind(data: memoryview, at: int, name: str) -> NoReturn:
    """Loading a file with another class than its own ends Python, so the class is named only where it is certain."""
    fields: Fields = {}
    while data[at : at + 4] == _TAG:
        more, at = _fields(data, at)
        fields |= more
    mark = bytes(data[:5]).partition(b"\0")[0]
    kinds = next((kinds for field, kinds in _BY_FIELD.items() if field in fields), None) or _BY_MARK.get(mark)
    kinds = kinds or ("HDPModel" if mark == b"LDA" and set(fields) == {"gamma"} else None)
    if kinds is None or " " in kinds:
        raise InputError(
            f"{name} is a tomotopy {kinds or 'model of another kind than LDAModel'}. If you trust the file, load it in "
            f"Python with the class that saved it, and no other. Then:\n\n    {_check_line('')}"
        )
    raise InputError(
        f"{name} is a tomotopy {kinds}, and only an LDAModel is read from a file. If you trust the file, check it in "
        f"Python:\n\n    import tomotopy, topiccheck as tc\n    model = tomotopy.{kinds}.load({name!r})\n"
        f"    result = {_check_line(kinds)}"
    )


def read_saved(data: bytes, name: str) -> Foreign:
    try:
        with np.errstate(all="ignore"):
            return _parse(memoryview(data), name)
    except InputError:
        raise
    except (struct.error, KeyError, ValueError) as error:
        raise InputError(f"{name} is a tomotopy model that is cut short or damaged. Copy or save it again.") from error


def _parse(data: memoryview, name: str) -> Foreign:
    model, at = _fields(data, bytes(data[:32]).index(_TAG))
    more, at = _fields(data, at)
    model |= more
    if data[:4] != b"LDA\0" or data[at : at + 4] == _TAG:
        _refuse_kind(data, at, name)
    (n_topics,), (n_words,) = struct.unpack("<H", model["K"]), struct.unpack("<Q", model["realV"])
    require_topics(n_topics, name)
    alpha = np.frombuffer(model["alphas"], "<f4", offset=8).astype(float)
    (beta,) = struct.unpack("<f", model["eta"])
    _expect(len(alpha) == n_topics and (alpha >= 0).all() and 0 < alpha.sum() < np.inf and 0 < beta < np.inf)
    totals, at = _matrix(data, at, 1, n_topics)
    word_topic, at = _matrix(data, at, n_words, n_topics)
    (n_documents,), at = struct.unpack_from("<I", data, at), at + 4
    if n_documents == 0:
        raise InputError(f"{name} was saved without its documents. Save it again with full=True.")
    parts, weights = [], []
    for _ in range(n_documents):
        text, at = _fields(data, at)
        state, at = _fields(data, at)
        uid = str(text["docUid"][4:], "utf-8") if "docUid" in text else ""
        parts.append((_vector(text["words"], "<u4"), _vector(state["Zs"], "<i2"), uid))
        weights.append(_vector(state["wordWeights"], "<f4"))
    _expect(at == len(data))

    documents, z, kept = _documents(name, parts, _words(model["dict"], n_words), n_topics)
    assert documents.tokens is not None
    run = run_of_state(documents.tokens, z, alpha, beta)
    if data[5:8] == b"one":
        _expect(np.array_equal(np.bincount(z, minlength=n_topics), totals.view("<i4")[0]))
    else:  # with term weights, a token counts for its weight
        weight = np.concatenate(weights)
        _expect(len(weight) == len(kept))
        entries = weight[kept], z.astype(np.int32), documents.tokens.starts.copy()  # summing rewrites them
        sums = sparse.csr_array(entries, run.doc_topic.shape)
        sums.sum_duplicates()
        word_topic = np.maximum(word_topic, 0)  # rounding leaves some a little below
        _expect(bool((sums.data >= 0).all() and np.isfinite(sums.data).all() and np.isfinite(word_topic).all()))
        topic_word = Distributions.from_counts(sparse.csr_array(word_topic.T), np.full(n_words, beta))
        run = replace(run, doc_topic=Distributions.from_counts(sums, alpha), topic_word=topic_word)
    optimized = any(model["optimInterval"]) if "optimInterval" in model else bool(np.ptp(alpha) > 0)
    return Foreign("tomotopy LDAModel", documents, run, optimized)


def _documents(
    name: str, parts: Sequence[tuple[np.ndarray, np.ndarray, str]], vocabulary: list[str], n_topics: int
) -> tuple[Documents, np.ndarray, np.ndarray]:
    """From each document's words, topics and id. Also the kept tokens' topics, and bool [token] of which they are.

    A word that min_cf or rm_top removed stays in its document, with an id beyond the vocabulary and topic -1.
    """
    words, topics, ids = zip(*parts, strict=True)
    _expect(list(map(len, words)) == list(map(len, topics)))
    every = np.concatenate(words)
    kept = every < len(vocabulary)
    z = np.concatenate(topics)[kept]
    _expect(len(z) > 0 and z.min() >= 0 and z.max() < n_topics)
    if len(vocabulary) > limits.MAX_VOCABULARY or len(z) > limits.MAX_TOKENS:
        raise InputError(
            f"{name} is past the limit of {limits.MAX_VOCABULARY:,} words or {limits.MAX_TOKENS:,} tokens."
        )
    starts = np.cumsum([0, *(np.count_nonzero(part < len(vocabulary)) for part in words)])
    tokens = Tokens(every[kept].astype(np.int32), starts, len(vocabulary))
    named = list(ids) if any(ids) and not repeated(ids) else None
    return Documents(name, tokens.lengths == 0, named, tokens, vocabulary, omits="any"), z.astype(np.uint16), kept


def _expect(condition: object) -> None:
    if not condition:
        raise ValueError("the parts of the model do not fit together")


def _fields(data: memoryview, at: int) -> tuple[Fields, int]:
    """One group of fields, and where it ends."""
    fields, following = {}, 1
    while following:
        tag, _, size, name_size, following = _FIELD.unpack_from(data, at)
        value, end = at + _FIELD.size + name_size, at + 8 + size
        _expect(tag == _TAG and value <= end <= len(data))
        fields[str(data[at + _FIELD.size : value - 1], "ascii")] = data[value:end]
        at = end
    return fields, at


def _vector(value: memoryview, kind: str) -> np.ndarray:
    return np.frombuffer(value, kind, offset=4)


def _matrix(data: memoryview, at: int, n_rows: int, n_columns: int) -> tuple[np.ndarray, int]:
    """Four-byte cells, stored column by column, so this is the transpose of tomotopy's matrix."""
    _expect(struct.unpack_from("<II", data, at) == (n_columns, n_rows))
    cells = np.frombuffer(data, "<f4", n_rows * n_columns, at + 8)
    return cells.reshape(n_rows, n_columns), at + 8 + cells.nbytes


def _words(value: memoryview, n_words: int) -> list[str]:
    words, at = [], 8
    for _ in range(n_words):
        (size,) = struct.unpack_from("<I", value, at)
        words.append(str(value[at + 4 : at + 4 + size], "utf-8"))
        at += 4 + size
    _expect(at <= len(value) and len(set(words)) == n_words)
    return words
