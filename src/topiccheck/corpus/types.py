"""A corpus as the later layers see it. A row is an input document or a split part; a document is a modelled row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.corpus.texts import Texts
from topiccheck.notes import Note

SKETCHED_WORDS, SKETCH_DIRECTIONS = 1000, 48
SPAN_COLUMNS = ("row", "start", "end", "block", "words")  # start and end are characters of the row's text


@dataclass(frozen=True)
class Tokens:
    """Documents as word ids. Document d is words[starts[d]:starts[d + 1]]."""

    words: np.ndarray  # int32 [token]
    starts: np.ndarray  # int64 [document + 1]
    n_words: int

    @property
    def n_documents(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def sketch(self) -> np.ndarray:
        """float32 [document, direction]: its counts of the frequent words, mixed at random into a few directions.

        Documents that use the same words stay alike in it. It is the same for the same corpus.
        """
        counts = np.bincount(self.words, minlength=self.n_words)
        frequent = np.argsort(-counts, kind="stable")[:SKETCHED_WORDS]
        mixing = np.zeros((self.n_words, SKETCH_DIRECTIONS), np.float32)
        mixing[frequent] = np.random.default_rng(0).normal(size=(len(frequent), SKETCH_DIRECTIONS))
        mixing /= np.sqrt(counts + 1, dtype=np.float32)[:, None]
        return self.matrix(np.float32) @ mixing

    def select(self, keep: np.ndarray) -> "Tokens":
        """The documents where keep[document] is true."""
        if keep.all():
            return self
        starts = np.concatenate([[0], np.cumsum(self.lengths[keep])])
        return Tokens(self.words[np.repeat(keep, self.lengths)], starts, self.n_words)

    def emptied(self, which: np.ndarray) -> "Tokens":
        """The same documents, with no words where which[document] is true."""
        return Tokens(self.select(~which).words, np.append(0, np.cumsum(self.lengths * ~which)), self.n_words)

    def matrix(self, dtype: type) -> sparse.csr_array:
        """Return [document, word] with a separate 1 for each token. It shares `words`, so never sort it in place."""
        ones: np.ndarray = np.ones(len(self.words), dtype)
        return sparse.csr_array(
            (ones, self.words, self.starts.astype(np.int32)), shape=(self.n_documents, self.n_words)
        )

    def counts(self) -> sparse.csr_array:
        """float32 [document, word]."""
        counts = replace(self, words=self.words.copy()).matrix(np.float32)
        counts.sum_duplicates()
        return counts


@dataclass(frozen=True)
class Corpus:
    """Every input row, and the words of those that are modelled."""

    table: pd.DataFrame  # [row]: id, tokens, dropped (a reason or ""), then the input's other columns, as text
    source: np.ndarray  # int64 [row]: the input document that the row is, or is a part of
    rows: np.ndarray  # int64 [document], rising: the row of each document that models are fitted on
    tokens: Tokens | None  # those documents; None for a model that came without its words
    vocabulary: list[str]
    excerpts: list[str] | None = None  # [document]: how its text begins
    holdout_rows: np.ndarray | None = None  # int64, rising: the rows set aside by --holdout
    holdout: Tokens | None = None  # their words
    notes: tuple[Note, ...] = ()
    texts: Texts | None = None  # [row]
    rules: dict[str, Any] | None = None  # how texts were cut into words, as plain values.
    added: tuple[str, ...] = ()  # the table's columns that came from a question's --meta
    uncounted: np.ndarray | None = None  # int64 [span, SPAN_COLUMNS], in order: where repeated blocks stand

    def select(self, keep: np.ndarray) -> "Corpus":
        """Return the corpus with only the documents where keep[document] is true. The table keeps all its rows."""
        excerpts = self.excerpts and list(compress(self.excerpts, keep))
        return replace(self, rows=self.rows[keep], tokens=self.tokens and self.tokens.select(keep), excerpts=excerpts)

    def passages(self, documents: Sequence[int] | np.ndarray) -> list[str]:
        """Their whole texts, or as much of them as the result has kept."""
        if self.texts is not None:
            return self.texts.take(self.rows[np.asarray(documents, int)])
        return [self.excerpts[document] if self.excerpts else "" for document in documents]

    @cached_property
    def _originals(self) -> np.ndarray:
        """int64 [document]: equal for a text and its copies, and -1 for a text that has none."""
        copy_of = self.table["copy_of"]
        codes = pd.factorize(copy_of.where(copy_of != "", self.table["id"]))[0][self.rows]
        return np.where(np.bincount(codes)[codes] > 1, codes, -1)

    def without_repeats(self, shares: np.ndarray, documents: np.ndarray | slice = slice(None)) -> np.ndarray:
        """shares[document], with 0 for all but the highest among copies of one text, so that none is shown twice."""
        if "copy_of" not in self.table:
            return shares
        originals, kept = self._originals[documents], shares.copy()
        copies = np.flatnonzero(originals >= 0)
        order = copies[np.argsort(-shares[copies], kind="stable")]
        kept[np.delete(order, np.unique(originals[order], return_index=True)[1])] = 0
        return kept

    @property
    def weights(self) -> np.ndarray:
        """float64 [document]: its number of tokens, or 1 where that is unknown."""
        return np.ones(len(self.rows)) if self.tokens is None else self.tokens.lengths.astype(float)


@dataclass(frozen=True)
class Unit:
    """The documents that count as one piece of evidence about some variable."""

    name: str  # the column that says so, or "text" or "day"
    codes: np.ndarray  # int64 [document]. One unit may span dates and groups.
    count: int  # among the documents that have a value of the variable
    in_words: str  # such as "14 presidents"
    of_dates: bool = False  # the units are dates, each with several texts on average


@dataclass(frozen=True)
class Variable:
    """The --time column or one --by column, over the documents. -1 marks a document with no value."""

    name: str
    labels: list[str]  # the periods that hold documents in order, or the groups
    codes: np.ndarray  # int32 [document]: index into labels
    moment: np.ndarray  # int32 [document]: the rank of its date among the distinct dates, or its group
    unit: np.ndarray  # int32 [document], from 0: a unit never spans two moments
    # The rest is None for a grouping.
    moment_labels: list[str] | None = None  # [moment]: each date, as precisely as it was given
    positions: np.ndarray | None = None  # float64 [period]: its start, in decimal years
    outlying: np.ndarray | None = None  # bool [period]: far from all the others, so charts leave it off their axis
    period_length: str | int | None = None  # the --period in force
    ends: np.ndarray | None = None  # float64 [period]: its end, in decimal years
    moment_positions: np.ndarray | None = None  # float64 [moment]: the middle of each date, in decimal years
    evidence: Unit | None = None  # the whole units, before they are split at each moment to make `unit`
    fine: "Variable | None" = None  # the same dates in the finest periods that a chart can show, or in --period

    @property
    def whole(self) -> np.ndarray:
        """[document]: its unit, which may span several moments."""
        return self.unit if self.evidence is None else self.evidence.codes

    @property
    def unit_name(self) -> str:
        return "text" if self.evidence is None else self.evidence.name

    @property
    def is_time(self) -> bool:
        return self.positions is not None
