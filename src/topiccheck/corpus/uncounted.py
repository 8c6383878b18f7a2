"""What users are shown of the words that were not counted: a table of the blocks, and a note."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import counted, listing
from topiccheck.corpus.scan import excerpt
from topiccheck.corpus.text.blocks import QUOTED, blanked
from topiccheck.corpus.types import SPAN_COLUMNS, Corpus
from topiccheck.notes import Note

CODE, REASON = "blocks-removed", "repeated block"
_QUOTING = " The largest begins "


def counted_texts(texts: Sequence[str], uncounted: np.ndarray | None) -> list[str]:
    """The texts of all rows, with spaces for what a corpus's `uncounted` names."""
    spans = defaultdict(list)
    for row, start, end, block, _ in [] if uncounted is None else uncounted.tolist():
        spans[row].append((start, end, block))
    return [blanked(text, spans.get(row, ())) for row, text in enumerate(texts)]


def block_table(corpus: Corpus, rows: np.ndarray | None = None) -> pd.DataFrame:
    """A row for each block, from the most words down, in the rows where rows[row] is true. Quoted lines make one row.

    Its text is how it begins where it has its usual length, or "" if the corpus has not kept its texts.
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
        "blocks.csv lists them, and --cleanup none puts them back."
    )
    largest = repeated["text"].head(1)
    return [Note.choice(CODE, text + (f'{_QUOTING}"{listing(largest)}".' if largest.any() else ""))]


def without_quotation(note: Note) -> Note:
    """Any note, for where the texts may not be passed on."""
    return replace(note, text=note.text.partition(_QUOTING)[0]) if note.code == CODE else note
