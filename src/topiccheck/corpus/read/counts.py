"""Corpora that come as counts: matrices, and UCI, LDA-C and Matrix Market files."""

import re
from array import array
from collections.abc import Iterator, Mapping
from typing import IO, Any

import numpy as np
from scipy import sparse

from topiccheck import limits
from topiccheck.corpus.columns import as_text, listing
from topiccheck.corpus.read.files import peek
from topiccheck.corpus.read.lists import read_entries
from topiccheck.corpus.read.tables import is_path, source_name
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError

_MARKET = re.compile(r"\s*%%MatrixMarket", re.IGNORECASE)
_UCI = re.compile(r"\s*(?:\d+ *\n\s*){3}\d+[ \t]+\d+[ \t]+\d")
_LDA_C = re.compile(r"\s*(?:0\s*\n)*\d+[ \t]+\d+:\d")
_MAX_EMPTY_DOCUMENTS = 1_000_000


def is_matrix(data: Any) -> bool:
    """Whether `data` is a matrix of documents by words, or lists of (word id, count) as gensim has them."""
    if isinstance(data, list):
        first = next((document[0] for document in data if isinstance(document, list) and document), None)
        return isinstance(first, tuple) and len(first) == 2 and isinstance(first[0], int | np.integer)
    return sparse.issparse(data) or (isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf")


def holds_counts(text: IO[str]) -> bool:
    start = peek(text, 4000)
    return any(form.match(start) for form in (_MARKET, _UCI, _LDA_C))


def matrix_tokens(matrix: Any, name: str = "The matrix") -> Tokens:
    """Each document's words in the order of their ids, each as often as it was counted."""
    try:
        counts = sparse.csr_array(_from_pairs(matrix) if isinstance(matrix, list) else matrix)
        n_words = counts.shape[1]
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"{name} is not a matrix of counts. Give documents as rows and words as columns.") from error
    _require_vocabulary(n_words, name)
    counts = counts if counts.has_sorted_indices else counts.sorted_indices()
    values = counts.data.astype(np.uint8) if counts.dtype == bool else counts.data
    wrong = np.flatnonzero(~((values >= 0) & (values == np.floor(values)) & np.isfinite(values)))
    if len(wrong):
        raise InputError(
            f"{name} holds {values[wrong[0]]:g} in document {np.searchsorted(counts.indptr, wrong[0], 'right')}, which "
            "is not a count. Give whole numbers of words, not weights such as tf-idf."
        )
    if values.sum(dtype=float) > limits.MAX_TOKENS:
        raise InputError(f"{name} counts more than {limits.MAX_TOKENS:,} tokens, the limit. Use a sample.")
    values = values.astype(np.int32)
    ends = np.zeros(len(values) + 1, np.int32)
    np.cumsum(values, out=ends[1:])
    return Tokens(np.repeat(counts.indices.astype(np.int32), values), ends[counts.indptr].astype(np.int64), n_words)


def parse_counts(text: IO[str], name: str) -> tuple[Tokens, bool]:
    """The documents, and whether there may be further words: LDA-C does not state their number."""
    start = peek(text, 4000)
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip() and line.lstrip()[0] != "%")
    if _LDA_C.match(start):
        return matrix_tokens(_lda_c(lines, name), name), True
    banner = start.lower().split()[1:5]
    if _MARKET.match(start) and (banner[1:2] != ["coordinate"] or banner[3:] != ["general"]):
        raise InputError(f'{name}, line 1: write the counts as a sparse matrix, of the kind "coordinate ... general".')
    return matrix_tokens(_triplets(lines, name), name), False


def name_words(
    tokens: Tokens, word_list: Any, encoding: str | None, open_ended: bool = False
) -> tuple[Tokens, list[str] | None]:
    """Pair counts with their words. Only open-ended counts may have a longer list."""
    if word_list is None:
        return tokens, None
    if isinstance(word_list, Mapping):  # word to id as in scikit-learn, or id to word as in gensim
        pairs = [(b, a) if isinstance(a, str) else (a, b) for a, b in word_list.items()]
        word_list = [word for _, word in sorted(pairs)]
    words = read_entries(word_list, encoding) if is_path(word_list) else list(map(as_text, word_list))
    name = source_name(word_list, "The word list")
    if len(words) == tokens.n_words + 1 and words[0].lower() in ("word", "words", "term", "vocabulary", "x", "0"):
        words = words[1:]
    if len(words) < tokens.n_words or (len(words) > tokens.n_words and not open_ended):
        raise InputError(
            f"{name} has {len(words):,} words, but the counts have {tokens.n_words:,}. "
            "Give the list that was saved with them: one word a line, and no header."
        )
    _require_vocabulary(len(words), name)
    return Tokens(tokens.words, tokens.starts, len(words)), words


def _require_vocabulary(n_words: int, name: str) -> None:
    if n_words > limits.MAX_VOCABULARY:
        raise InputError(f"{name} has {n_words:,} words, and the limit is {limits.MAX_VOCABULARY:,}. Drop rare ones.")


def _from_pairs(documents: list[Any]) -> sparse.csr_array:
    pairs = np.array([pair for document in documents for pair in document], float).reshape(-1, 2)
    ends = np.cumsum([0, *map(len, documents)])
    return sparse.csr_array((pairs[:, 1], pairs[:, 0].astype(np.int64), ends))


def _bad_line(name: str, number: int, line: str, form: str) -> InputError:
    return InputError(f'{name}, line {number}: "{listing([line.strip()])}" is not {form}. Export the counts again.')


def _lda_c(lines: Iterator[tuple[int, str]], name: str) -> sparse.csr_array:
    """A line is a document: the number of its distinct words, then word:count, with words from 0."""
    cells, ends = array("I"), [0]
    for number, line in lines:
        try:
            size, *pairs = map(int, line.replace(":", " ").split())
            cells.extend(pairs)
        except (ValueError, OverflowError):
            size, pairs = -1, []
        if len(pairs) != 2 * size or line.count(":") != size:
            raise _bad_line(name, number, line, "a number followed by that many word:count pairs")
        ends.append(len(cells) // 2)
    words, values = np.frombuffer(cells, np.uint32).reshape(-1, 2).T
    return sparse.csr_array((values, words, ends), shape=(len(ends) - 1, int(words.max(initial=0)) + 1))


def _triplets(lines: Iterator[tuple[int, str]], name: str) -> sparse.coo_array:
    """Three sizes (documents, words, entries), then a line for each entry: document, word and count, from 1."""
    sizes: list[int] = []
    for number, line in lines:
        if not re.fullmatch(r"\s*(?:[0-9]{1,12}\s+)+", line + " "):
            raise _bad_line(name, number, line, "the number of documents, words or entries")
        sizes += map(int, line.split())
        if len(sizes) >= 3:
            break
    if len(sizes) != 3 or sizes[0] > sizes[2] + _MAX_EMPTY_DOCUMENTS:
        raise InputError(f"{name} does not begin with its numbers of documents, words and entries. Export it again.")
    n_documents, n_words, n_entries = sizes
    _require_vocabulary(n_words, name)
    documents, words, values = array("i"), array("i"), array("d")
    for number, line in lines:
        try:
            document, word, value = line.split()
            documents.append(int(document) - 1)
            words.append(int(word) - 1)
            values.append(float(value))
            fits = 0 <= documents[-1] < n_documents and 0 <= words[-1] < n_words
        except (ValueError, OverflowError):
            fits = False
        if not fits:
            form = f"a document from 1 to {n_documents:,}, a word from 1 to {n_words:,} and a count"
            raise _bad_line(name, number, line, form)
    if len(values) != n_entries:
        raise InputError(f"{name} announces {n_entries:,} entries but has {len(values):,}. Copy or export it again.")
    return sparse.coo_array((values, (documents, words)), shape=(n_documents, n_words))
