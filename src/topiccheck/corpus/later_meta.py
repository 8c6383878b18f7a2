"""--meta on a saved result: further columns for documents that are modelled already."""

from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.corpus.columns import clear_of_ours, find_column, listing
from topiccheck.corpus.metadata import join_meta
from topiccheck.corpus.read.tables import read_table
from topiccheck.corpus.types import Corpus
from topiccheck.notes import Note
from topiccheck.options import Options, is_split


def with_meta(corpus: Corpus, options: Options) -> tuple[Corpus, list[Note]]:
    """A column that an earlier question added is replaced by one of its name. Without a table, they all go."""
    if options.meta is None:
        return replace(corpus, table=corpus.table.drop(columns=list(corpus.added)), added=()), []
    notes: list[Note] = []
    meta = read_table(options.meta, options, options.id or "id", [])
    own = corpus.table.drop(columns=[name for name in corpus.added if find_column(meta.columns, name)])
    ids, text_of = own["id"], np.arange(len(own))
    id_column = find_column(meta.columns, "id")
    if is_split(options.split) and not (id_column and meta[id_column].isin(ids).any()):  # a row for each whole text
        ids, text_of = ids.str.replace(r"#\d+$", "", regex=True), corpus.source
    _, first, text_of = np.unique(text_of, return_index=True, return_inverse=True)
    before = own.drop(columns=["id", "tokens", "dropped"]).iloc[first].reset_index(drop=True)
    joined = join_meta(ids.iloc[first].tolist(), before, options, notes)[1]
    new = [name for name in joined if name not in before and not find_column(options.text_columns, name)]
    columns = clear_of_ours(joined[new]).iloc[text_of].set_axis(own.index)
    notes.append(
        Note.choice("meta-added", f"Added the columns {listing(columns, 20)}." if new else "--meta has no new column.")
    )
    table = pd.concat([own.drop(columns=[name for name in columns if name in own]), columns], axis=1)
    added = [name for name in table if name in corpus.added or name in columns]
    return replace(corpus, table=table, added=tuple(added)), notes
