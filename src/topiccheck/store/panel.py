"""Shares for a panel: themes for each document, and topics and themes for each whole text that was cut."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.learned import MARK
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.align import indicator
from topiccheck.models.distributions import Distributions
from topiccheck.store.tables import share_columns, share_sources


@dataclass(frozen=True)
class Panel:
    """Rows with their shares, which take little memory until they are asked for as a frame."""

    table: pd.DataFrame  # [row]: id, tokens, then any other columns
    rows: np.ndarray  # rising: those that have shares
    shares: Distributions  # [one of `rows`, topic]
    themes: dict[str, list[int]]  # each theme's topics
    subjects: pd.DataFrame  # [row]: a column for each learned subject

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        doc_topic: Distributions,
        holdout: Distributions | None,
        themes: dict[str, list[int]],
        subjects: pd.DataFrame | None = None,
    ) -> "Panel":
        """A row per input document or part. `subjects` is as subject_documents.csv, or empty."""
        rows, parts = zip(*share_sources(corpus, doc_topic, holdout), strict=True)
        if len(parts) > 1:
            observed = sparse.vstack([part.observed for part in parts], format="csr")
            stacked = Distributions(observed, np.concatenate([part.row_weight for part in parts]), doc_topic.prior)
            doc_topic = stacked.take_rows(np.argsort(np.concatenate(rows)))
        table = corpus.table.drop(columns="dropped").reset_index(drop=True)
        subjects = (
            (table[["id"]] if subjects is None else subjects)
            .drop(columns="id")
            .reset_index(drop=True)
            .reindex(table.index)
        )
        return cls(table, np.sort(np.concatenate(rows)), doc_topic, themes, subjects)

    @classmethod
    def of_study(cls, study: Study) -> "Panel":
        fit = (study.corpus, study.ensemble.reported.doc_topic, study.fit.holdout_shares)
        return cls.of(*fit, study.topics.themes, study.findings.subject_documents)

    def by_text(self, source: np.ndarray) -> "Panel":
        """A row per whole text: the mean of its parts, weighted by their tokens. source[row] is its text.

        It keeps the columns in which the parts of each text agree.
        """
        _, first, text = np.unique(source, return_index=True, return_inverse=True)
        tokens, others = self.table["tokens"].to_numpy(float)[self.rows], self.table.drop(columns=["id", "tokens"])
        totals = np.bincount(text[self.rows], tokens, len(first))
        shares = self.shares.sum_rows(text[self.rows], len(first), tokens / np.maximum(totals[text[self.rows]], 1))
        codes = {name: pd.factorize(column)[0] for name, column in others.items()}
        agreed = [name for name, own in codes.items() if np.array_equal(own, own[first][text])]
        table = self.table[["id", "tokens", *agreed]].iloc[first].reset_index(drop=True)
        table = table.assign(id=table["id"].str.replace(r"#\d+$", "", regex=True), tokens=totals.astype(int))
        weights = self.subjects.notna().mul(self.table["tokens"], axis=0)
        subjects = (self.subjects * weights).groupby(text).sum() / weights.groupby(text).sum()
        return Panel(table, np.flatnonzero(totals), shares.take_rows(np.flatnonzero(totals)), self.themes, subjects)

    def theme_columns(self) -> pd.DataFrame:
        """theme_NAME for each theme: the sum of its topics' shares."""
        names, theme = list(self.themes), np.full(self.shares.shape[1], -1)
        for number, topics in enumerate(self.themes.values()):
            theme[topics] = number
        members, shares = indicator(theme, len(names)), self.shares
        sums = Distributions(shares.observed @ members, shares.row_weight, shares.prior @ members)
        return self._spread(sums, [f"theme_{name}" for name in names]).astype(float).round(8)

    def theme_frame(self) -> pd.DataFrame:
        return pd.concat([self.table[["id", "tokens"]], self.theme_columns()], axis=1)

    def after_topics(self) -> pd.DataFrame:
        return beside(
            pd.concat([self.theme_columns(), self.table.drop(columns=["id", "tokens"])], axis=1), self.subjects
        )

    def frame(self) -> pd.DataFrame:
        topics = self._spread(self.shares, share_columns(self.shares))
        return pd.concat([self.table[["id", "tokens"]], topics, self.after_topics()], axis=1)

    def _spread(self, shares: Distributions, columns: list[str]) -> pd.DataFrame:
        return pd.DataFrame(shares.dense(), self.rows, columns).reindex(self.table.index)


def beside(table: pd.DataFrame, *others: pd.DataFrame) -> pd.DataFrame:
    """The columns of `table` keep their names."""
    return pd.concat([table, *(one.rename(columns={name: name + MARK for name in table}) for one in others)], axis=1)
