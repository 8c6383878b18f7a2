"""What users are shown of the words that were not counted: a table of the blocks, and a note."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.excerpts import excerpt
from topiccheck.corpus.spans import QUOTED, blanked
from topiccheck.corpus.types import SPAN_COLUMNS, Corpus
from topiccheck.notes import EXAMPLES, Note

CODE, REASON = "blocks-removed", "repeated block"
_QUOTING = " The largest begins "


def counted_texts(texts: Iterable[str], rows: Iterable[int], uncounted: np.ndarray | None) -> list[str]:
    """Return the texts of these rows without their blocks. `uncounted` is that field of the corpus."""
    if uncounted is None:
        return list(texts)
    of_row, found = uncounted[:, 0].copy(), []
    for text, row in zip(texts, rows, strict=True):
        spans = uncounted[of_row.searchsorted(row) : of_row.searchsorted(row, "right"), 1:4].tolist()
        found.append(re.sub("  +", " ", blanked(text, spans)).strip() if spans else text)
    return found


def counted_passages(corpus: Corpus, documents: np.ndarray) -> list[str]:
    """Their texts without the blocks, for a model that reads the texts themselves."""
    spans = corpus.uncounted if corpus.texts else None
    return counted_texts(corpus.passages(documents), corpus.rows[documents], spans)


def block_table(corpus: Corpus, rows: np.ndarray | None = None) -> pd.DataFrame:
    """Return a row for each block, the largest first, and one for all quoted lines. Only the `rows` are counted.

    The column `text` shows how a typical instance begins, or is empty if the corpus has not kept its texts.
    """
    spans = pd.DataFrame(np.zeros((0, len(SPAN_COLUMNS)), int) if corpus.uncounted is None else corpus.uncounted)
    spans = spans.set_axis(SPAN_COLUMNS, axis=1)
    spans = spans if rows is None else spans[rows[spans["row"]]]
    by_block = spans.assign(source=corpus.source[spans["row"]]).groupby("block")
    table = by_block.agg(texts=("source", "nunique"), words=("words", "sum"))
    usual = spans.loc[(spans["words"] - by_block["words"].transform("median")).abs().groupby(spans["block"]).idxmin()]
    texts = corpus.texts.take(usual["row"]) if corpus.texts else [""] * len(usual)
    begins = [excerpt(text[start:end]) for text, start, end in zip(texts, usual["start"], usual["end"], strict=True)]
    table = table.assign(kind=np.where(table.index == QUOTED, "quoted", "repeated"), text=begins)
    return table.sort_values("words", ascending=False, kind="stable", ignore_index=True)[
        ["kind", "texts", "words", "text"]
    ]


def block_notes(corpus: Corpus, n_counted: float) -> list[Note]:
    """`n_counted` is the number of words outside the blocks, stop words included."""
    table = block_table(corpus)
    if table.empty:
        return []
    repeated, quoted = (table[table["kind"] == kind] for kind in ("repeated", "quoted"))
    what = [f"{counted(len(repeated), 'block')} that many texts repeat"] if len(repeated) else []
    what += [f"the lines that {counted(quoted['texts'].sum(), 'text')} quote after >"] if len(quoted) else []
    share = table["words"].sum() / (table["words"].sum() + n_counted)
    text = (
        f"Did not count {', nor '.join(what)}: {f'{share:.0%}' if share >= 0.01 else 'under 1%'} of the words. "
        "An audit lists them in blocks.csv, and --cleanup none puts them back."
    )
    largest = repeated["text"].head(1)
    return [Note.choice(CODE, text + (f'{_QUOTING}"{listing(largest)}".' if largest.any() else ""))]


def handle_notes(count: int, is_cut: bool) -> list[Note]:
    having = counted(count, "passage" if is_cut else "text")
    text = f"Did not count the handles, such as @name, in {having}. --cleanup none puts them back."
    return [Note.choice("handles-removed", text, "handles left out (--cleanup)")] if count else []


def without_quotation(note: Note) -> Note:
    """Return the note without any quotation from the texts, for where those may not be passed on."""
    return replace(note, text=note.text.partition(_QUOTING if note.code == CODE else EXAMPLES)[0])
