"""Reading MALLET's doc-topics: a line for each document, with every share, or with pairs of topic and share."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import IO

import numpy as np
from scipy import sparse

from topiccheck import limits
from topiccheck.corpus.columns import listing
from topiccheck.corpus.ids import repeated
from topiccheck.corpus.read.files import peek
from topiccheck.errors import InputError
from topiccheck.interop.documents import spread_texts, spread_tokens
from topiccheck.interop.match.evidence import same_fit
from topiccheck.interop.types import Documents, Foreign
from topiccheck.models.from_arrays import require_topics, scaled_rows
from topiccheck.models.run import Run
from topiccheck.notes import Note
from topiccheck.options import Options

SOURCE = "MALLET doc-topics"
# Without a header: number 0, a name, and shares with all of Java's digits or an exponent.
_START = re.compile(r"\s*#doc\b|0\t[^\t\n]*(?:\t\d\.\d+(?:E-\d+)?)+\t?(?:\n|$)")
_SPACED = re.compile(r"(\S+) (.*?)((?: \d+ \d[.,]\d+(?:E-\d+)?)*) *")  # before version 2.0.7
_REMEDY = "Copy the file again, or write it again with MALLET's --output-doc-topics."


def holds_doc_topics(text: IO[str]) -> bool:
    """A table without a header begins alike, but where MALLET has a name it has a share."""
    start = peek(text, 1 << 17)
    return bool(_START.match(start)) and not re.match(r"0\t\d\.\d+(?:E-\d+)?\t", start)


def read_doc_topics(text: IO[str], name: str, options: Options) -> Foreign:
    """The header tells nothing, since infer-topics writes that of pairs over whole rows. The first row decides."""
    ids: list[str] = []
    lines, topics, shares, ends = [], array("i"), array("d"), [0]
    paired, width = None, 0
    for line, number, document, cells in _rows(text, name):
        if paired is None and cells:
            paired, width = cells[0].isdecimal(), len(cells)
        if number != str(len(ids)):
            raise InputError(f'{name}, line {line:,}, begins with "{listing([number])}", not {len(ids)}. {_REMEDY}')
        try:
            values = [float(cell.replace(",", ".")) for cell in (cells[1::2] if paired else cells)]
            columns = list(map(int, cells[::2]) if paired else range(width))
        except ValueError:
            values, columns = [], [-1]
        if len(set(columns)) != len(values) or not all(0 <= column < limits.MAX_TOPICS for column in columns):
            require_topics(width // 2 if paired else width, name)
            form = "pairs of topic and share" if paired else f"{width} shares"
            raise InputError(f"{name}, line {line:,}, does not hold a number, a name and {form}. {_REMEDY}")
        ids.append(document)
        lines.append(line)
        topics.extend(columns)
        shares.extend(values)
        ends.append(len(shares))
    if not shares:
        raise InputError(f"{name} has no shares. {_REMEDY}")
    shape = len(ids), max(max(topics) + 1, (options.topics or 0) if paired else 0)
    weights = sparse.csr_array((np.frombuffer(shares), np.frombuffer(topics, np.int32), ends), shape=shape)
    doc_topic, totals = scaled_rows(weights, lambda row: f"{name}, line {lines[row]:,},")
    wrong = np.flatnonzero((totals > 1.01) | ((totals < 0.99) & (not paired)))
    if len(wrong):
        raise InputError(f"{name}, line {lines[wrong[0]]:,}, has shares that sum to {totals[wrong[0]]:.3g}. {_REMEDY}")
    notes = []
    if totals.min() < 0.99:
        warning = (
            f"{name} lists only each document's larger shares, which were scaled to sum to 1. "
            "For exact figures, write it without --doc-topics-threshold and --doc-topics-max."
        )
        notes.append(Note.warning("shares-cut-off", warning))
    if unnamed := bool(repeated(ids)):
        message = f"Documents of {name} share their names, so those do not serve as ids."
        notes.append(Note.choice("names-not-ids", message))
    return Foreign(SOURCE, Documents(name, totals == 0, None if unnamed else ids), Run(doc_topic), notes=tuple(notes))


def join_states(models: list[Foreign]) -> list[Foreign]:
    """A state and the doc-topics of the same fit are one model, which takes the place of the first of them."""
    for (a, state), (b, table) in permutations(enumerate(models), 2):
        if state.documents.omits == "trailing" and table.source == SOURCE and (joined := _joined(state, table)):
            return join_states([joined if n == min(a, b) else one for n, one in enumerate(models) if n != max(a, b)])
    return models


def _joined(state: Foreign, table: Foreign) -> Foreign | None:
    """The state with what it lacks: the documents' names, and any empty documents at the end."""
    tokens, rows, n_rows = state.documents.tokens, np.arange(len(state.documents)), len(table.documents)
    assert tokens is not None
    # MALLET counts two tokens for any shorter document, so there its doc-topics differ from its state.
    if len(rows) > n_rows or not same_fit(state.run.doc_topic, table.run.doc_topic, rows[tokens.lengths > 1]):
        return None
    tokens = spread_tokens(tokens, rows, n_rows)
    ids = table.documents.ids or (state.documents.ids and spread_texts(state.documents.ids, rows, n_rows))
    documents = replace(state.documents, empty=tokens.lengths == 0, ids=ids, tokens=tokens, omits="none")
    run = replace(state.run, doc_topic=state.run.doc_topic.take_rows(np.minimum(np.arange(n_rows), rows[-1])))
    note = Note.choice(
        "doc-topics-name-state",
        f"{table.name} is the same fit as {state.name}, so it serves only to name the documents.",
    )
    return replace(state, documents=documents, run=run, notes=(*state.notes, note))


def _rows(text: IO[str], name: str) -> Iterator[tuple[int, str, str, list[str]]]:
    """Each line's number, and its document's number, name and other cells."""
    for line, content in enumerate(text, 1):
        if content.strip() and not content.startswith("#"):
            spaced = None if "\t" in content else _SPACED.fullmatch(content.rstrip("\n"))
            cells = [spaced[1], spaced[2], *spaced[3].split()] if spaced else content.rstrip().split("\t")
            if len(cells) < 2:
                raise InputError(f"{name} is cut short or damaged in line {line:,}. {_REMEDY}")
            yield line, cells[0].strip(), cells[1].strip(), cells[2:]
