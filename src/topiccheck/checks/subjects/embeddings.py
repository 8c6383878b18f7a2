"""--embeddings: a vector for each document, from a sentence model or from the user. A result keeps them."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from topiccheck.checks.declare import Case
from topiccheck.corpus.columns import listing
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError, import_extra
from topiccheck.fingerprint import fingerprint
from topiccheck.notes import Progress
from topiccheck.options import Options

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ARRAY = "<array"  # how the recorded name of the user's own vectors begins
CHARACTERS = 4  # about, in one of a model's tokens
PIECES = 4  # of a text that is longer than a model reads, spread evenly over it
BLOCK = 256  # documents between two reports of progress


def with_embeddings(case: Case) -> Case:
    """The option becomes a name, under which `case.embeddings` has the vectors. They are made only once."""
    given = case.options.embeddings
    if given is None or (isinstance(given, str) and given in case.embeddings):
        return case
    name, vectors = resolve_embeddings(given, case.corpus, case.options)
    if vectors is None and (vectors := case.embeddings.get(name)) is None:
        with case.stage("embeddings"):
            vectors = embed(name, case.corpus, case.options.jobs, case.progress)
    return replace(case, options=replace(case.options, embeddings=name), embeddings={name: vectors})


def require_embeddings(corpus: Corpus, options: Options) -> None:
    """Refuse before a fit what would fail after it."""
    if options.embeddings is not None:
        name, vectors = resolve_embeddings(options.embeddings, corpus, options)
        if vectors is None:
            _model_for(name, corpus)


def resolve_embeddings(given: Any, corpus: Corpus, options: Options) -> tuple[str, np.ndarray | None]:
    """A name that holds in any working folder, and the vectors if they were given."""
    if isinstance(given, str | os.PathLike):
        name = os.fspath(given).strip()
        if name.lower() in ("auto", "default"):
            return ENGLISH if (options.language or "en") == "en" else MULTILINGUAL, None
        if os.path.isdir(folder := os.path.expanduser(name)):
            return os.path.abspath(folder), None
        if not name.lower().endswith(".npy"):
            return name, None
    vectors = _own_vectors(given, corpus)
    return f"{ARRAY} {fingerprint(vectors)[:12]}>", vectors


def embed(name: str, corpus: Corpus, jobs: int | None = None, progress: Progress | None = None) -> np.ndarray:
    """float16 [document, dimension], in rows of length 1."""
    model, count, blocks = _model_for(name, corpus), len(corpus.rows), []
    import torch

    width, threads = CHARACTERS * min(model.max_seq_length or 512, 512), torch.get_num_threads()
    torch.set_num_threads(jobs or threads)
    try:
        for start in range(0, count, BLOCK):
            if progress:
                progress("Reading with the sentence model", start / count)
            pieces = [_pieces(text, width) for text in corpus.passages(np.arange(start, min(start + BLOCK, count)))]
            vectors = model.encode([piece for own in pieces for piece in own], batch_size=16, show_progress_bar=False)
            blocks.append(_unit_rows(np.add.reduceat(vectors, np.cumsum([0, *map(len, pieces[:-1])]))))
    finally:
        torch.set_num_threads(threads)
    return np.vstack(blocks)


def _pieces(text: str, width: int) -> list[str]:
    text = " ".join(text.split())
    count = int(np.clip(np.ceil(len(text) / width), 1, PIECES))
    length = min(width, len(text) // count + 1)
    return [text[start : start + length] for start in np.linspace(0, len(text), count, endpoint=False, dtype=int)]


def _model_for(name: str, corpus: Corpus) -> Any:
    if name.startswith("<"):
        raise InputError("The embeddings were an array of your own. Give such an array again, with embeddings=.")
    if corpus.texts is None:
        raise InputError(
            "A sentence model reads whole texts, which this result lacks. Audit the texts without --no-texts, or "
            "check the model with --corpus. In Python, embeddings= also takes an array."
        )
    return _load(name)


@lru_cache(maxsize=1)
def _load(name: str) -> Any:
    library = import_extra("sentence_transformers", "embeddings", "--embeddings")
    try:
        return library.SentenceTransformer(name)
    except Exception as error:  # the hub, the network and the files each have errors of their own
        cause = listing(str(error).strip().splitlines()[:1])
        raise InputError(
            f'Cannot load the sentence model "{name}" ({cause}). --embeddings takes auto, a name on the Hugging Face '
            f"hub such as {ENGLISH}, or a model's folder. A model's first use needs the internet."
        ) from error


def _own_vectors(given: Any, corpus: Corpus) -> np.ndarray:
    try:
        read = np.load(Path(given).expanduser()) if isinstance(given, str | os.PathLike) else given
        vectors = np.asarray(read, np.float32)
    except (OSError, EOFError, ValueError, TypeError) as error:
        raise InputError(f"--embeddings must name a model, or be an array of numbers ({listing([error])}).") from error
    if vectors.ndim != 2 or not vectors.shape[1] or len(vectors) not in (len(corpus.table), len(corpus.rows)):
        raise InputError(
            f"The embeddings have the shape {vectors.shape}. They need a row of numbers for each of the "
            f"{len(corpus.table):,} documents or parts, in the order of documents.csv."
        )
    vectors = vectors[corpus.rows] if len(vectors) == len(corpus.table) else vectors
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        document = corpus.table["id"].iloc[corpus.rows[finite.argmin()]]
        raise InputError(f"The embedding of document {listing([document])} has a value that is not a number.")
    return _unit_rows(vectors)


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)).astype(np.float16)
