"""Remaking a result from its replication folder, and comparing the tables. The folder's script calls this."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.build import encode_corpus
from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.text.rules import Rules
from topiccheck.corpus.texts import keep_texts
from topiccheck.corpus.types import Corpus, Tokens
from topiccheck.ensemble.consensus import compare_runs
from topiccheck.errors import InputError
from topiccheck.judgements.log import Entry, Log
from topiccheck.notes import Progress
from topiccheck.options import Options
from topiccheck.store.disk import explain_disk, file_checksum
from topiccheck.store.packing import unpack
from topiccheck.store.spreadsheet import ENCODING
from topiccheck.workflows.asking.codes import log_of_file
from topiccheck.workflows.asking.examine import versions
from topiccheck.workflows.fitting.fitter import Plan, open_fitter
from topiccheck.workflows.fitting.other_words import cut_texts

RECORD = "replication.json"
DOCUMENTS = "documents.jsonl"
WORDS = "words.json"
CODING = "coding.json"
ANSWERS = "reader.json"
EMBEDDINGS = "embeddings.npz"
TOKENS = "tokens.npz"  # only where they cannot be made again
MODEL = "model.npz"  # likewise
TABLES = "tables"
REMADE = "remade"
RELATIVE, ABSOLUTE = 1e-4, 1e-6  # by how much two figures may differ, as rounding on another machine makes them
_OF_READING = ("text", "encoding", "split", "verbatim", "pretokenized")


def remake(folder: Path, inputs: Sequence[Path] = (), progress: Progress | None = None) -> tuple[bool, list[str]]:
    """Whether every table came out the same, and the lines that say so."""
    with explain_disk(folder):
        record = json.loads((folder / RECORD).read_bytes())
        if missing := [name for name in record["files"] if not (folder / name).is_file()]:
            raise InputError(f"The folder lacks {listing(missing)}. Copy it again, whole.")
        edited = [name for name, known in record["files"].items() if file_checksum(folder / name) != known]
    lines = [f"Changed since the folder was made: {listing(edited, 20)}."] if edited else []
    options = Options(**record["options"])
    with open_fitter(folder / REMADE, progress, options) as fitter:
        corpus = _corpus(folder, record, options, inputs)
        more: dict[str, Any] = {"about": record["described"]}
        if EMBEDDINGS in record["files"]:
            more["embeddings"] = {options.embeddings: unpack(folder / EMBEDDINGS)["vectors"]}
        log = log_of_file(folder / CODING) if CODING in record["files"] else Log()
        if ANSWERS in record["files"]:  # a language model's, which is never asked again here
            answers = json.loads((folder / ANSWERS).read_bytes())
            log = log.extended([Entry(tuple((tuple(key), value) for key, value in answers))])
        if MODEL in record["files"]:
            ensemble = unpack(folder / MODEL)
            fitted = ensemble, compare_runs(ensemble.runs)
            fitter.result(Plan(corpus, options, **more), lambda plan: (plan, fitted), lambda: (log, None))
            lines.append(f"The model was read from {MODEL}, and not fitted again.")
        else:
            fitter.result(Plan.of(corpus, options, **more), earlier=lambda: (log, None))
    names = sorted({path.name for part in (TABLES, REMADE) for path in (folder / part).glob("*.csv")})
    differences = {name: _difference(folder / TABLES / name, folder / REMADE / name) for name in names}
    lines += [f"{name}: {difference or 'matches'}" for name, difference in differences.items()]
    if not (different := sum(map(bool, differences.values()))):
        return True, [*lines, f"All {len(names)} tables match."]
    lines += _causes(record, refitted_otherwise=bool(differences["topic_words.csv"]) and MODEL not in record["files"])
    return False, [*lines, f"The tables do not match: {different} of {len(names)} differ."]


def _causes(record: dict[str, Any], refitted_otherwise: bool) -> Iterator[str]:
    for name, now in versions().items():
        if (then := record["versions"].get(name)) != now:
            yield f"This is {name} {now}, and the study used {then}."
    if refitted_otherwise:
        yield (
            "The fit itself differs, so names and themes may now stand at the wrong topics. Another kind of processor "
            "can round differently, and then finds another, equally valid model."
        )


def checksums(tokens: Tokens, vocabulary: list[str], excerpts: list[str] | None) -> Iterator[str]:
    """Yield a checksum of each document's words and excerpt, which is all that a result without texts has of it."""
    words = np.array(vocabulary, object)
    for document, own in enumerate(_documents(tokens)):
        text = "\n".join([excerpts[document] if excerpts else "", " ".join(words[own])])
        yield hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def _documents(tokens: Tokens) -> list[np.ndarray]:
    return np.split(tokens.words, tokens.starts[1:-1]) if tokens.n_documents else []


def _corpus(folder: Path, record: dict[str, Any], options: Options, inputs: Sequence[Path]) -> Corpus:
    with open(folder / DOCUMENTS, "rb") as file:
        documents = [json.loads(line) for line in file if line.strip()]
    words = json.loads((folder / WORDS).read_bytes())
    vocabulary, rules = words["vocabulary"], words["rules"]
    rows, held = (np.flatnonzero([one["use"] == use for one in documents]) for use in ("model", "holdout"))
    texts = [one["text"] for one in documents] if "text" in documents[0] else None
    spans = [[row, *span] for row, one in enumerate(documents) for span in one.get("uncounted", ())]
    uncounted = np.array(spans, np.int64) if spans else None
    if TOKENS in record["files"]:
        parts = unpack(folder / TOKENS)
    else:
        if inputs:
            cut = _read_again(list(inputs), options, vocabulary, Rules.of(rules), [documents[row] for row in rows])
        elif texts is not None:
            cut = cut_texts(texts, vocabulary, rules, uncounted)
        else:
            name = record["described"].get("title") or "INPUT"
            raise InputError(f"This folder lacks the texts. Name their file: python replicate.py {name}")
        tokens, excerpts = find_documents(cut, [documents[row] for row in rows])
        holdout = find_documents(cut, [documents[row] for row in held])[0] if len(held) else None
        parts = {"tokens": tokens, "excerpts": excerpts, "holdout": holdout}
    return Corpus(
        table=pd.DataFrame([one["columns"] for one in documents]),
        source=np.array([one["source"] for one in documents], np.int64),
        rows=rows,
        vocabulary=vocabulary,
        holdout_rows=held if len(held) else None,
        texts=None if texts is None else keep_texts(texts),
        rules=rules,
        added=tuple(record["added_columns"]),
        uncounted=uncounted,
        **parts,
    )


def _read_again(
    inputs: list[Path], options: Options, vocabulary: list[str], rules: Rules, wanted: list[dict[str, Any]]
) -> Corpus:
    """Return the inputs as the study read them.

    Whether it took labels such as "Ann:" for speakers depended on its first question, so the checksums must tell.
    """
    reading = Options(**{name: getattr(options, name) for name in _OF_READING}, no_texts=True)
    cut = encode_corpus(inputs, reading, vocabulary, rules)
    with suppress(InputError):
        find_documents(cut, wanted)
        return cut
    with suppress(InputError):
        in_turns = encode_corpus(inputs, replace(reading, by=("speaker",)), vocabulary, rules)
        find_documents(in_turns, wanted)
        return in_turns
    return cut


def find_documents(cut: Corpus, wanted: list[dict[str, Any]]) -> tuple[Tokens, list[str]]:
    """The words and the excerpts of the documents that have these checksums, wherever they stand in the input."""
    assert cut.tokens is not None
    places = {
        checksum: (document, excerpts[document] if excerpts else "")
        for excerpts in (None, cut.excerpts)  # a held-out document has no excerpt, nor a later part under --no-texts
        for document, checksum in enumerate(checksums(cut.tokens, cut.vocabulary, excerpts))
    }
    if lacking := [one["columns"]["id"] for one in wanted if one["checksum"] not in places]:
        raise InputError(
            f"The texts do not match the study's: {counted(len(lacking), 'document')} changed or missing "
            f"({listing(lacking)}). Use the texts as they were."
        )
    found = [places[one["checksum"]] for one in wanted]
    chosen, every = [document for document, _ in found], _documents(cut.tokens)
    starts = np.concatenate([[0], np.cumsum(cut.tokens.lengths[chosen])])
    tokens = replace(cut.tokens, words=np.concatenate([every[document] for document in chosen]), starts=starts)
    return tokens, [start for _, start in found]


def _difference(expected: Path, remade: Path) -> str:
    """How two tables differ, or ""."""
    if not (expected.exists() and remade.exists()):
        return "was not made again" if expected.exists() else "is not among the study's tables"
    if file_checksum(expected) == file_checksum(remade):
        return ""
    try:
        old, new = (pd.read_csv(path, dtype=str, na_filter=False, encoding=ENCODING) for path in (expected, remade))
    except ValueError:
        return "cannot be read as it was written"
    if old.shape != new.shape or list(old) != list(new):
        return "has other rows or columns"
    for column in old:
        before, after = (pd.to_numeric(table[column], errors="coerce").to_numpy(float) for table in (old, new))
        close = np.isclose(before, after, RELATIVE, ABSOLUTE) & (before % 1 + after % 1 > 0)  # counts and ids are exact
        if len(rows := np.flatnonzero((old[column] != new[column]) & ~close)):
            cells = listing([old[column][rows[0]]]), listing([new[column][rows[0]]])
            return f'differs in "{column}", first in line {rows[0] + 2}: {cells[0]} has become {cells[1]}'
    return ""
