"""Another tool's model as it was read, before its documents are matched with any others."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from topiccheck.corpus.texts import Texts
from topiccheck.corpus.types import Tokens
from topiccheck.models.run import Run
from topiccheck.notes import Note


@dataclass(frozen=True)
class Documents:
    """What one source knows of the documents, in its own order. A row may be an empty document."""

    name: str  # the source, in a message
    empty: np.ndarray  # bool [row]: known to have no words, or no shares
    ids: list[str] | None = None  # [row]; "" where the source has none
    tokens: Tokens | None = None  # [row]
    vocabulary: list[str] | None = None
    columns: pd.DataFrame | None = None  # [row]: metadata, as text
    excerpts: list[str] | None = None  # [row]
    texts: Texts | None = None  # [row]
    rules: dict[str, Any] | None = None  # by which we cut those into its tokens
    choices: tuple[Note, ...] = ()  # that we made about its words
    omits: Literal["none", "trailing", "any"] = "none"  # which empty documents have no row
    written: np.ndarray | None = None  # bool [row of a table, blank ones too]: which of them are the rows here

    def __len__(self) -> int:
        return len(self.empty)


@dataclass(frozen=True)
class Foreign:
    source: str  # what kind of model, such as "MALLET state"
    documents: Documents
    run: Run  # doc_topic has every row of documents, and topic_word its vocabulary
    optimized: bool = False  # whether alpha was learned from these documents
    labels: list[str] | None = None  # [topic]: its own names, unless it counts from 0
    notes: tuple[Note, ...] = ()
    texts: list[str] | None = None  # [row]: those that came with it, which serve where no corpus is given

    @property
    def name(self) -> str:
        return self.documents.name
