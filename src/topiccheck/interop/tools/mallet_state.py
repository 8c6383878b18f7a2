"""Reading a MALLET state: a line for each token, with its document, word and topic."""

import codecs
import io
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from topiccheck import limits
from topiccheck.corpus.columns import listing
from topiccheck.corpus.ids import repeated
from topiccheck.corpus.read.decoding import decoded
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.interop.types import Documents, Foreign
from topiccheck.kernels import state_lines
from topiccheck.models.from_arrays import require_topics, run_of_state
from topiccheck.notes import Note
from topiccheck.options import Options

HEADER = b"#doc source pos typeindex type topic"
CHUNK_BYTES = 2**22
_LONGEST_LINE = 2**17  # room for an alpha line of the most topics
_MAX_EMPTY_DOCUMENTS = 1_000_000
_REMEDY = "Copy the file again, or write it again with MALLET's --output-state."
_FAULTS = {
    state_lines.MALFORMED: 'is not the next line of the form "doc source pos typeindex type topic"',
    state_lines.DOCUMENT: "has a document number that came before",
    state_lines.POSITION: "does not follow the position before it, so lines are missing or repeated",
    state_lines.TOPIC: "has a topic beyond the model's last",
    state_lines.WORD_INDEX: f"has a word beyond the limit of {limits.MAX_VOCABULARY:,}",
    state_lines.WORD: "gives its typeindex another word than an earlier line does",
}


@dataclass(frozen=True)
class _Body:
    words: bytearray = field(default_factory=bytearray)  # int32 [token]: typeindex
    topics: bytearray = field(default_factory=bytearray)  # uint16 [token]
    numbers: list[int] = field(default_factory=list)  # [document with tokens]
    firsts: list[int] = field(default_factory=list)  # its first token
    sources: list[bytes] = field(default_factory=list)
    spellings: dict[int, bytes] = field(default_factory=dict)  # by typeindex


def read_state(stream: IO[bytes], name: str, options: Options) -> Foreign:
    """Documents keep MALLET's numbers, so an empty one, which has no lines, keeps its place."""
    priors, line = _read_header(stream, name)
    alpha, beta, notes = priors.get("alpha"), priors.get("beta"), []
    body = _read_body(stream, name, line, len(alpha) if alpha is not None else options.topics or limits.MAX_TOPICS)
    z = np.frombuffer(body.topics, np.uint16)
    if alpha is None or beta is None:
        n_topics = len(alpha) if alpha is not None else options.topics or int(z.max()) + 1
        if (alpha is None and options.alpha is None) or (beta is None and options.beta is None):
            raise InputError(
                f"{name} does not state its priors, as is usual for SimpleLDA, and its shares depend on them. Give "
                "--alpha (for one topic) and --beta, as the model was fitted with them."
            )
        alpha = np.full(n_topics, options.alpha) if alpha is None else alpha
        beta = np.array([options.beta]) if beta is None else beta
        text = f"Took {name} to have {n_topics} topics, alpha {alpha.mean():.3g} and beta {beta[0]:.3g}."
        notes.append(Note.choice("priors-given", text))

    indices = sorted(body.spellings)
    names = _decode([*map(body.spellings.__getitem__, indices), *body.sources], name, options)
    vocabulary, sources = names[: len(indices)], ["" if s in ("NA", "null") else s for s in names[len(indices) :]]
    if twice := repeated(vocabulary):
        raise InputError(f"{name} gives two typeindex numbers to the word {listing(twice)}. {_REMEDY}")
    tokens = _tokens(body, indices, name)
    ids = None
    if repeated(sources):
        text = f"Documents of {name} share their sources, so those do not serve as ids."
        notes.append(Note.choice("sources-not-ids", text))
    elif any(sources):
        ids = [""] * tokens.n_documents
        for number, source in zip(body.numbers, sources, strict=True):
            ids[number] = source
    documents = Documents(name, tokens.lengths == 0, ids, tokens, vocabulary, omits="trailing")
    run = run_of_state(tokens, z, alpha, float(beta[0]))
    return Foreign("MALLET state", documents, run, optimized=bool(np.ptp(alpha) > 0), notes=tuple(notes))


def _read_header(stream: IO[bytes], name: str) -> tuple[dict[str, np.ndarray], int]:
    """The priors, and the number of the first line after them, where the stream is left."""
    priors, number = {}, 1
    while (line := stream.readline(_LONGEST_LINE)).removeprefix(codecs.BOM_UTF8).startswith(b"#"):
        key, _, values = line.decode("latin-1").partition(":")
        if (key := key.strip("# ")) in ("alpha", "beta"):
            try:
                priors[key] = prior = np.array(values.split(), float)
            except ValueError:
                prior = np.empty(0)
            # Optimisation can take the alpha of an unused topic to 0.
            if not ((prior >= 0) & (prior < 1e9)).all() or prior.sum() < 1e-30 or (key == "beta" and len(prior) > 1):
                raise InputError(f"{name}, line {number}, does not give {key} as positive numbers. {_REMEDY}")
            require_topics(len(prior), name)
        number += 1
    stream.seek(-len(line), io.SEEK_CUR)
    return priors, number


def _read_body(stream: IO[bytes], name: str, line: int, n_topics: int) -> _Body:
    body = _Body()
    carried = np.array([-1, 0, 0]), np.empty(_LONGEST_LINE, np.uint8), np.zeros(limits.MAX_VOCABULARY, np.int64)
    while chunk := stream.read(CHUNK_BYTES) + stream.readline(_LONGEST_LINE):
        n_lines = chunk.count(b"\n")
        if not chunk.endswith(b"\n"):
            raise InputError(f"{name} is cut short in line {line + n_lines:,}. {_REMEDY}")
        words, topics = np.empty(n_lines, np.int32), np.empty(n_lines, np.uint16)
        documents, types = np.empty((n_lines, 4), np.int64), np.empty((n_lines, 3), np.int64)
        fault, at, n_tokens, n_documents, n_types = state_lines.parse_lines(
            np.frombuffer(chunk, np.uint8), n_topics, *carried, words, topics, documents, types
        )
        if fault != state_lines.FINE:
            line += chunk.count(b"\n", 0, at)
            content = chunk[at : chunk.index(b"\n", at)].decode(errors="replace").strip()
            raise InputError(f'{name}, line {line:,}: "{listing([content])}" {_FAULTS[fault]}. {_REMEDY}')
        for number, first, start, end in documents[:n_documents].tolist():
            body.numbers.append(number)
            body.firsts.append(len(body.topics) // 2 + first)
            body.sources.append(chunk[start:end])
        body.spellings.update((index, chunk[start:end]) for index, start, end in types[:n_types].tolist())
        body.words.extend(words[:n_tokens].tobytes())
        body.topics.extend(topics[:n_tokens].tobytes())
        line += n_lines
        if len(body.topics) // 2 > limits.MAX_TOKENS:
            raise InputError(f"{name} has more than {limits.MAX_TOKENS:,} tokens, the limit. Use a smaller model.")
    if not body.numbers:
        raise InputError(f"{name} is cut short in line {line}, before its first token. {_REMEDY}")
    return body


def _decode(names: list[bytes], name: str, options: Options) -> list[str]:
    """MALLET writes in the encoding of the machine that it runs on."""
    joined = b"\n".join(names).replace(b"\r", b" ")
    with decoded(io.BytesIO(joined), f"The list of words in {name}", options.encoding) as text:
        lines = text.read().split("\n")
    if len(lines) != len(names):
        raise InputError(f"The words in {name} are not {text.encoding} text. Name their encoding with --encoding.")
    return lines


def _tokens(body: _Body, indices: list[int], name: str) -> Tokens:
    words, last = np.frombuffer(body.words, np.int32), body.numbers[-1]
    if last > len(body.numbers) + _MAX_EMPTY_DOCUMENTS:
        raise InputError(f"{name} numbers {len(body.numbers):,} documents up to {last:,}. {_REMEDY}")
    if indices[-1] >= len(indices):  # MALLET's alphabet has words that these documents lack
        new_ids = np.zeros(indices[-1] + 1, np.int32)
        new_ids[indices] = np.arange(len(indices))
        words = new_ids[words]
    lengths = np.zeros(last + 2, np.int64)
    lengths[np.add(body.numbers, 1)] = np.diff([*body.firsts, len(words)])
    return Tokens(words, lengths.cumsum(), len(indices))
