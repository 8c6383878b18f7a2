"""Writing a corpus and a state from which MALLET goes on training."""

import gzip
import re
from collections.abc import Iterator, Mapping
from typing import IO

import numpy as np

from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.interop.tools.mallet_state import HEADER
from topiccheck.models.assign import blocks
from topiccheck.models.missing_words import tokens_in_topics
from topiccheck.models.run import Run

CORPUS_FILE, STATE_FILE, README_FILE = "corpus.txt", "state.gz", "README.txt"
_MARK = "topiccheck"
# How each file begins if we wrote it. A gzip header holds a file's name from its eleventh byte.
MARKS = {
    CORPUS_FILE: re.compile(rb"[^\t]*\ttopiccheck\t"),
    STATE_FILE: re.compile(rb"\x1f\x8b.{8}topiccheck", re.DOTALL),
    README_FILE: re.compile(rb"Written by topiccheck\."),
}
_BLOCK_TOKENS = 2**18


def commands(n_topics: int) -> list[str]:
    return [
        f"mallet import-file --input {CORPUS_FILE} --output corpus.mallet --keep-sequence --preserve-case "
        r'--encoding UTF-8 --token-regex "\S+" --line-regex "(.*)\t(.*)\t(.*)"',
        f"mallet train-topics --input corpus.mallet --input-state {STATE_FILE} --num-topics {n_topics} "
        "--num-iterations 200 --output-state continued.gz --output-doc-topics doc-topics.txt",
    ]


def write_mallet(corpus: Corpus, run: Run, files: Mapping[str, IO[bytes]]) -> None:
    """A line of corpus.txt for every row, so that MALLET's document numbers count the rows of documents.csv."""
    assert corpus.tokens is not None
    assert run.assignments is not None
    assert run.alpha is not None
    tokens, assignments = tokens_in_topics(corpus.tokens, run.assignments, run.n_topics)
    words = _objects(_without_spaces(corpus.vocabulary))
    documents = np.full(len(corpus.table), -1)
    documents[corpus.rows] = np.arange(len(corpus.rows))
    for name, document in zip(corpus.table["id"], documents.tolist(), strict=True):
        text = words[tokens.words[slice(*tokens.starts[document : document + 2])]].tolist() if document >= 0 else []
        files[CORPUS_FILE].write(_encoded(f"{' '.join(name.split())}\t{_MARK}\t") + b" ".join(text) + b"\n")
    with gzip.GzipFile(f"{_MARK}-state", "wb", 4, files[STATE_FILE], mtime=0) as state:
        alpha = "".join(f"{value!r} " for value in run.alpha.tolist())
        state.write(HEADER + f"\n#alpha : {alpha}\n#beta : {run.beta!r}\n".encode())
        state.writelines(_state_lines(tokens, assignments, corpus.rows, words, run.n_topics))
    lines = [f"Written by {_MARK}. To go on training, run these commands in this folder:", *commands(run.n_topics)]
    files[README_FILE].write("\n\n".join(lines).encode() + b"\n")


def _state_lines(tokens: Tokens, z: np.ndarray, rows: np.ndarray, words: np.ndarray, n_topics: int) -> Iterator[bytes]:
    """MALLET numbers words as it first meets them, and refuses a state that does otherwise."""
    numbered, n_seen, first = np.full(tokens.n_words, None, object), 0, 0
    positions = _objects([f"{position} " for position in range(tokens.lengths.max())])
    topics = _objects([f" {topic}\n" for topic in range(n_topics)])
    for starts in blocks(tokens.starts, _BLOCK_TOKENS):
        part, lengths = slice(starts[0], starts[-1]), np.diff(starts)
        distinct, places = np.unique(tokens.words[part], return_index=True)
        for word in distinct[places.argsort()].tolist():
            if numbered[word] is None:
                numbered[word], n_seen = b"%d %s" % (n_seen, words[word]), n_seen + 1
        heads = _objects([f"{row} NA " for row in rows[first : first + len(lengths)]])
        position = np.arange(part.start, part.stop) - np.repeat(starts[:-1], lengths)
        fields = np.repeat(heads, lengths), positions[position], numbered[tokens.words[part]], topics[z[part]]
        yield b"".join(np.column_stack(fields).ravel().tolist())
        first += len(lengths)


def _without_spaces(vocabulary: list[str]) -> list[str]:
    """MALLET cannot read back a word with a space, though it writes them. Distinct words stay distinct."""
    taken, words = set(vocabulary), []
    for word in vocabulary:
        joined = re.sub(r"\s|^$", "_", word)
        while joined != word and joined in taken:
            joined += "_"
        taken.add(joined)
        words.append(joined)
    return words


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _objects(texts: list[str]) -> np.ndarray:
    return np.array(list(map(_encoded, texts)), object)
