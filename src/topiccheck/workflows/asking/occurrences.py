"""A word's or a phrase's own curve. It is a plain count in the texts, and rests on no model."""

import threading
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from topiccheck.checks.study import Study
from topiccheck.corpus import copies
from topiccheck.corpus.columns import counted
from topiccheck.corpus.dates import periods
from topiccheck.corpus.search import Index
from topiccheck.corpus.types import Corpus
from topiccheck.errors import InputError
from topiccheck.notes import Note, announce
from topiccheck.questions.units import column_values, group_codes
from topiccheck.questions.variables import outlying_dates
from topiccheck.report.charts.occurrences import occurrences
from topiccheck.report.finding import Finding
from topiccheck.report.page.sources import Sources
from topiccheck.report.passed_on import kept_rows
from topiccheck.report.prose.wording import listed, number, quoted

RATE_PER = 1_000_000  # words
_MOST_NAMED = 6  # groups
_UNFINISHED = "No text has “{}” as whole words, so its last word may go on."
_BATCH = 4000  # texts that are unpacked at a time


class AllTexts:
    """The index of a result's texts, which no question changes. It is made once, by whoever first needs it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._index: Index | None = None

    def index(self, corpus: Corpus) -> Index:
        with self._lock:
            if self._index is None:
                rows, sources = np.arange(len(corpus.table)), Sources(corpus, None, [], [])
                batches = (sources.texts(rows[start : start + _BATCH]) for start in rows[::_BATCH])
                self._index = Index((text for batch in batches for text in batch), corpus.source)
            return self._index


class Tally:
    """Adds uses up by period and group. It takes every row that the question keeps, also those too short to model."""

    def __init__(self, study: Study, texts: AllTexts) -> None:
        self.study, self.texts = study, texts

    @cached_property
    def kept(self) -> np.ndarray:
        """For each row, whether the question keeps it."""
        return kept_rows(self.study)

    @cached_property
    def dated(self) -> tuple[np.ndarray, pd.DataFrame]:
        """Each row's period or -1, and the periods, which are as long as those of the topics' curves."""
        dates, time = self.study.question.dates, self.study.narrowed.question.time
        if dates is None or time is None:
            return np.full(len(self.kept), -1), pd.DataFrame(columns=["period", "outlying"])
        length, date = (time.fine or time).period_length or "year", dates.codes
        known = self.kept & (date >= 0) & periods.fits(dates, length)[date]
        numbers, place = np.unique(periods.period_numbers(dates, length)[date[known]], return_inverse=True)
        codes, own = np.full(len(date), -1), periods.describe(numbers, length, dates.calendar)
        codes[known] = place
        usual = np.bincount(place, ~outlying_dates(self.study.corpus, dates)[date[known]])
        axis = {"start": own.positions, "position": (own.positions + own.ends) / 2, "end": own.ends}
        return codes, pd.DataFrame({"period": own.labels, **axis, "outlying": usual == 0})

    @cached_property
    def grouped(self) -> dict[str, tuple[np.ndarray, list[str]]]:
        """For each grouping, each row's group or -1, and the groups' labels."""
        corpus, options = self.study.corpus, self.study.options
        return {
            by.name: group_codes(column_values(corpus.table, corpus.source, by.name, "--by", options))
            for by in self.study.question.groupings
        }

    def within(self, period: str, by: str, group: str) -> np.ndarray:
        """Return bool [row]: whether it is of this period and this group, where "" stands for any."""
        wanted = [(self.dated[0], self.dated[1]["period"], period), (*self.grouped.get(by, (-1, [])), group)]
        inside = self.kept
        for codes, labels, label in wanted:
            inside = inside & np.isin(codes, np.flatnonzero(np.array(labels, object) == label)) if label else inside
        return inside

    def table(self, counts: np.ndarray, groupings: Sequence[str]) -> pd.DataFrame:
        """Return the rows of `occurrences` for counts[row]. The grouping "" is all the text."""
        corpus, parts = self.study.corpus, []
        using = np.where(counts > 0, corpus.source, np.nan)
        rows = pd.DataFrame({"count": counts, "texts": using, "words": self.texts.index(corpus).words})
        for by in groupings:
            codes, labels = self.grouped.get(by, (np.zeros(len(counts), int), [""]))
            own = rows.assign(group=codes, period=self.dated[0])[self.kept & (codes >= 0)]
            cells = own.groupby(["group", "period"])
            sums = cells.agg({"count": "sum", "texts": "nunique", "words": "sum"}).assign(documents=cells.size())
            sums = sums[sums["words"] > 0].reset_index()
            names = {"group": labels, "period": [*self.dated[1]["period"], ""]}
            parts.append(sums.assign(by=by, **{name: np.array(names[name], object)[sums[name]] for name in names}))
        table = pd.concat(parts, ignore_index=True)
        table["rate"] = RATE_PER * table["count"] / table["words"]
        return table[["by", "group", "period", "count", "rate", "texts", "words", "documents"]]

    def uses(self, phrase: str) -> tuple[np.ndarray, bool]:
        """Return the phrase's count in each row, and whether it was found as whole words."""
        if self.study.corpus.texts is None:
            raise InputError("This result has not kept its texts, so nothing can be counted in them.")
        if not isinstance(phrase, str) or not any(map(str.isalnum, phrase)):
            raise InputError(f'Give one word or phrase, as in occurrences("climate change"), and not {phrase!r}.')
        return self.texts.index(self.study.corpus).uses(phrase)

    def occurrences(self, phrase: str) -> pd.DataFrame:
        counts, whole = self.uses(phrase)
        announce([] if whole else [Note.warning("unfinished-word", _UNFINISHED.format(phrase))])
        return self.table(counts, ["", *self.grouped])

    def of_groups(self, counts: np.ndarray, by: str) -> pd.DataFrame:
        """Return the `count` and `rate` of each `group` over all its dates, from the most uses down."""
        sums = self.table(counts, [by]).groupby("group", as_index=False)[["count", "words"]].sum()
        return sums.assign(rate=RATE_PER * sums["count"] / sums["words"]).sort_values("count", ascending=False)

    def finding(self, phrase: str, by: str, counts: np.ndarray, whole: bool) -> Finding:
        """Return a sentence, and a curve for each group of `by`, or for all the text if that is no grouping."""
        (period, axis), corpus, counts = self.dated, self.study.corpus, counts * self.kept
        by, subset = by * (by in self.grouped), self.study.options.subset
        texts = counted(len(np.unique(corpus.source[counts > 0])), "text")
        texts += f" with {quoted(subset)}" if subset else ""
        drawn = np.append(~axis["outlying"].to_numpy(bool), False)[period]
        used = axis["period"].iloc[np.unique(period[drawn & (counts > 0)])].tolist()
        when = f", first in {used[0]} and last in {used[-1]}" if len(used) > 1 else f", in {used[0]}" if used else ""
        remarks = [] if whole else [_UNFINISHED.format(phrase)]
        if by:
            largest = self.of_groups(counts, by)[:_MOST_NAMED]
            rates = (f"{number(row.rate, 1)} for “{row.group}”" for row in largest.itertuples())
            remarks.append(f"Its uses per million words are {listed(rates)}. No difference between them was tested.")
        if copied := counts[corpus.table["dropped"] == copies.REASON].sum():
            remarks.append(f"The count includes {counted(copied, 'use')} in copies of earlier passages.")
        if len(axis) and (undated := counts[~drawn].sum()):
            remarks.append(f"The curve lacks {counted(undated, 'use')} with a missing, vague or outlying date.")
        return Finding(
            f"“{phrase}” is used {counted(counts.sum(), 'time')} in {texts}{when}.",
            remarks,
            "This is a plain count in the texts, which rests on no topic model.",
            occurrences(self.study.findings, self.table(counts, [by]), axis, phrase),
        )
