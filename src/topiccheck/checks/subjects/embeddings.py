"""--embeddings: a vector for each document, from a sentence model or from the user. A result keeps them."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from topiccheck.checks.declare import Case
from topiccheck.checks.subjects.features import unit_rows
from topiccheck.corpus.columns import listing
from topiccheck.corpus.types import Corpus
from topiccheck.corpus.uncounted import counted_passages
from topiccheck.errors import InputError, import_extra
from topiccheck.fingerprint import fingerprint
from topiccheck.notes import Progress
from topiccheck.options import Options

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ARRAY = "<array"  # how the recorded name of the user's own vectors begins
REVISION = re.compile(r"@([0-9a-f]{40})$")  # ends the recorded name of a model from the hub
# What some families of models need before each text, by a pattern of their names. Others say so in their own files.
PREFIXES = {r"\be5-(small|base|large)(?!-instruct)": "query: ", r"\bnomic-embed-text": "classification: "}
MOST_TOKENS = 512  # in one piece. Some models read more, at a cost that grows with the square.
BLOCK = 256  # documents between two reports of progress


def with_embeddings(case: Case) -> Case:
    """Return the case with its vectors in `embeddings`, and their name as the option. They are computed only once."""
    given = case.options.embeddings
    if given is None and case.embeddings:  # so that naming the model again makes its vectors anew
        return replace(case, embeddings={})
    if given is None or (isinstance(given, str) and given in case.embeddings):
        return case
    name, vectors = resolve_embeddings(given, case.corpus, case.options)
    if vectors is None:
        name = next((known for known in case.embeddings if name in (known, REVISION.sub("", known))), name)
        if (vectors := case.embeddings.get(name)) is None:
            with case.stage("embeddings"):
                vectors = embed(name, case.corpus, case.options.jobs, case.progress)
            name = _with_revision(name)
    return replace(case, options=replace(case.options, embeddings=name), embeddings={name: vectors})


def require_embeddings(corpus: Corpus, options: Options) -> None:
    """Refuse before a fit what would fail after it."""
    if options.embeddings is not None:
        name, vectors = resolve_embeddings(options.embeddings, corpus, options)
        if vectors is None:
            _model_for(name, corpus)


def resolve_embeddings(given: Any, corpus: Corpus, options: Options) -> tuple[str, np.ndarray | None]:
    """Return a name for the embeddings that holds in any working folder, and the vectors if they were given."""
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
    """Return float16 [document, dimension], in rows of length 1: the mean over all the pieces of each text."""
    model, count, blocks = _model_for(name, corpus), len(corpus.rows), []
    import torch

    prefix, threads = _prefix(name, model), torch.get_num_threads()
    torch.set_num_threads(jobs or threads)
    try:
        for start in range(0, count, BLOCK):
            if progress:
                progress("Reading with the sentence model", start / count)
            texts = counted_passages(corpus, np.arange(start, min(start + BLOCK, count)))
            each = [_pieces(" ".join(text.split()), model, prefix) for text in texts]
            pieces = [piece for own in each for piece in own]
            vectors = model.encode(pieces, prompt=prefix, batch_size=16, show_progress_bar=False)
            blocks.append(unit_rows(np.add.reduceat(vectors, np.cumsum([0, *map(len, each[:-1])]))).astype(np.float16))
    finally:
        torch.set_num_threads(threads)
    return np.vstack(blocks)


def _prefix(name: str, model: Any) -> str:
    own = [model.prompts.get(kind) for kind in (model.default_prompt_name, "classification", "Classification")]
    known = [prefix for pattern, prefix in PREFIXES.items() if re.search(pattern, name, re.IGNORECASE)]
    return next(filter(None, own + known), "")


def _pieces(text: str, model: Any, prefix: str) -> list[str]:
    """Return the text in pieces of about equal length, none of which has more tokens than the model reads."""
    if not callable(model.tokenizer):  # a model of fixed word vectors reads any length
        return [text]
    size, most = len(model.tokenizer(prefix + text, verbose=False)["input_ids"]), model.max_seq_length or MOST_TOKENS
    if size <= min(most, MOST_TOKENS) or len(text) < 2:
        return [text]
    count = size // min(most, MOST_TOKENS) + 1
    cuts = [len(text) * number // count for number in range(1, count)]
    near = min(20, len(text) // count // 2)  # characters, within which a cut moves on to the end of a word
    cuts = [0, *(cut + max(text.find(" ", cut, cut + near) - cut, 0) for cut in cuts), len(text)]
    return [piece for start, end in pairwise(cuts) for piece in _pieces(text[start:end], model, prefix)]


def _with_revision(name: str) -> str:
    """Return the name of a model from the hub with the revision that was loaded, so that new texts get the same."""
    from huggingface_hub import try_to_load_from_cache

    if os.path.isdir(name) or REVISION.search(name):
        return name
    repositories = [name] if "/" in name else [f"sentence-transformers/{name}", name]
    files = (try_to_load_from_cache(one, file) for one in repositories for file in ("modules.json", "config.json"))
    return next((f"{name}@{Path(file).parent.name}" for file in files if isinstance(file, str)), name)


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
    repository, revision = [*REVISION.split(name), None][:2]
    with suppress(Exception):  # a model that was used before needs no network, and does not change under the user
        return library.SentenceTransformer(repository, revision=revision, local_files_only=True)
    try:
        return library.SentenceTransformer(repository, revision=revision)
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
    return unit_rows(vectors).astype(np.float16)
