"""Writing the documents' shares a few megabytes at a time, with the digits made by NumPy."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.models.distributions import BLOCK_CELLS, Distributions
from topiccheck.notes import Note
from topiccheck.options import is_split
from topiccheck.store.disk import replacing
from topiccheck.store.folder import Draft
from topiccheck.store.panel import Panel
from topiccheck.store.spreadsheet import LINE_END, csv_lines, guarded, write_csv
from topiccheck.store.tables import described_rows, share_columns, share_sources, topic_names

WIDE_FILE, LONG_FILE = "documents.csv", "document_topics.csv"
TEXTS_FILE, THEMES_FILE = "text_shares.csv", "theme_documents.csv"
MAX_WIDE_CELLS = 50_000_000  # rows times topics: 550 MB of shares
SMALLEST_LISTED = 0.01

_END = LINE_END.encode()
_UNITS = 10**8  # a share is written with eight decimals
_FOUR_DIGITS = np.array([b"%04d" % number for number in range(10_000)])
_CELL = np.dtype([("whole", "S3"), ("high", "S4"), ("low", "S4")])


def write_documents(study: Study, folder: Path) -> list[Note]:
    """Write documents.csv, and for a very large study document_topics.csv, with a note that says so."""
    doc_topic = study.ensemble.reported.doc_topic
    columns = share_columns(doc_topic)
    table = described_rows(study.corpus, doc_topic, study.fit.holdout_shares)
    blocks = _share_blocks(share_sources(study.corpus, doc_topic, study.fit.holdout_shares), len(table), len(columns))
    if len(table) * len(columns) <= MAX_WIDE_CELLS:
        _write_wide(guarded(table), columns, blocks, folder / WIDE_FILE)
        return []
    write_csv(table, folder / WIDE_FILE)
    _write_long(guarded(table[["id"]]), topic_names(study.findings), len(columns), blocks, folder / LONG_FILE)
    text = (
        f"{len(table):,} documents by {len(columns):,} topics are too many shares for {WIDE_FILE}. {LONG_FILE} lists "
        f"each document's largest share and all others of {SMALLEST_LISTED:.0%} or more. The store keeps every share."
    )
    return [Note.choice("long-documents-table", text)]


def write_panels(study: Study, draft: Draft) -> list[Note]:
    """Write text_shares.csv for texts that were cut, and theme_documents.csv for themes, if they have changed."""
    fit = (study.corpus, study.ensemble.reported.doc_topic, study.fit.holdout_shares)
    if study.topics.themes and draft.lacks(THEMES_FILE, *fit, study.topics.themes):
        write_csv(Panel.of_study(study).theme_frame(), draft.path / THEMES_FILE)
    if not is_split(study.options.split):
        return []
    if len(np.unique(study.corpus.source)) * study.ensemble.reported.n_topics > MAX_WIDE_CELLS:
        text = f"There are too many shares for {TEXTS_FILE}. In Python, result.text_shares has them."
        return [Note.omitted("too-many-text-shares", text)]
    if draft.lacks(TEXTS_FILE, *fit, study.topics.themes, study.findings.subject_documents):
        texts = Panel.of_study(study).by_text(study.corpus.source)
        head, columns = guarded(texts.table[["id", "tokens"]]), share_columns(texts.shares)
        blocks = _share_blocks([(texts.rows, texts.shares)], len(head), len(columns))
        _write_wide(head, columns, blocks, draft.path / TEXTS_FILE, guarded(texts.after_topics()))
    return []


Blocks = Iterator[tuple[slice, np.ndarray]]


def _share_blocks(sources: list[tuple[np.ndarray, Distributions]], n_rows: int, n_topics: int) -> Blocks:
    """Consecutive input rows and their shares, float64 [row, topic]. A dropped row's are all 0."""
    step = min(max(1, BLOCK_CELLS // 4 // n_topics), 10_000)
    for start in range(0, n_rows, step):
        stop = min(start + step, n_rows)
        block = np.zeros((stop - start, n_topics))
        for rows, shares in sources:
            inside = slice(*np.searchsorted(rows, [start, stop]))
            block[rows[inside] - start] = shares.dense(inside)
        yield slice(start, stop), block


def _write_wide(
    table: pd.DataFrame, columns: list[str], blocks: Blocks, path: Path, after: pd.DataFrame | None = None
) -> None:
    """The shares stand between the columns of `table` and those of `after`."""
    blank, after = b"," * len(columns), table[[]] if after is None else after
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8 + csv_lines([[*table.columns, *columns, *after.columns]])[0] + _END)
        for rows, block in blocks:
            # Rounding the running total, and not each share, makes the written shares sum to exactly 1.
            running = block.cumsum(axis=1)
            known = running[:, -1] > 0
            running *= _UNITS / np.where(known, running[:, -1], 1)[:, None]
            cells = _cells(np.diff(np.rint(running).astype(np.int32), prepend=np.int32(0)))
            tails = [b"," + line for line in _lines(after[rows])] if len(after.columns) else [b""] * len(block)
            for head, shares, has_shares, tail in zip(_lines(table[rows]), cells, known, tails, strict=True):
                file.write(head + (shares.tobytes() if has_shares else blank) + tail + _END)


def _write_long(ids: pd.DataFrame, names: list[str], n_topics: int, blocks: Blocks, path: Path) -> None:
    numbers = np.array([b",%d" % topic for topic in range(n_topics)])
    named = [b"," + name for name in _lines(guarded(pd.DataFrame({"name": names})))]
    endings = np.array([name + _END for name in named or [b""] * n_topics])
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8 + b"id,topic,share" + (b",name" if names else b"") + _END)
        for rows, block in blocks:
            listed = block >= SMALLEST_LISTED
            largest = np.arange(len(block)), block.argmax(axis=1)
            listed[largest] = block[largest] > 0
            row, topic = np.divmod(np.flatnonzero(listed), n_topics)
            shares = _cells(np.rint(block[row, topic] * _UNITS).astype(np.int32))
            tails = (numbers[topic] + shares + endings[topic]).tolist()
            starts = np.searchsorted(row, np.arange(len(block) + 1)).tolist()
            for head, start, stop in zip(_lines(ids[rows]), starts, starts[1:], strict=False):
                file.write(head.join([b"", *tails[start:stop]]))


def _lines(table: pd.DataFrame) -> list[bytes]:
    return csv_lines(table.to_numpy(dtype=object, na_value="").tolist())


def _cells(units: np.ndarray) -> np.ndarray:
    """Each share, given in hundred-millionths, as the eleven bytes of a comma and the number."""
    cells = np.empty(units.shape, _CELL)
    cells["whole"] = np.where(units >= _UNITS, b",1.", b",0.")
    cells["high"] = _FOUR_DIGITS[units // 10_000 % 10_000]
    cells["low"] = _FOUR_DIGITS[units % 10_000]
    return cells.view(f"S{_CELL.itemsize}")
