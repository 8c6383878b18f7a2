"""A result as it is at one moment, with the answers to all that scripts/backing/source.js reads."""

import functools
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.fingerprint import fingerprint
from topiccheck.live.pages import template
from topiccheck.live.phrases import phrase_view
from topiccheck.report.page.audit import Page
from topiccheck.report.page.passages import FAINT, Ranking, rank_passages
from topiccheck.workflows.asking.inquire import Inquirer
from topiccheck.workflows.asking.occurrences import AllTexts, Tally

MOST_AT_ONCE = 400  # passages


class Snapshot:
    def __init__(self, study: Study, earlier: "Snapshot | None" = None) -> None:
        self.study, self.page, self.drawing = study, Page(study, template=template), threading.Lock()
        self.numbering = numbering(study)
        self.inquirer: Inquirer = Inquirer(study)
        # The version changes whenever a page that was drawn earlier would ask for the wrong measure or period.
        # A new name does not change it.
        options = study.options.record() | study.topics.as_options() | {"names": None}
        codes = study.coding.codes, study.coding.unasked, study.model_codes
        self.version = fingerprint([self.numbering, options, *codes])
        same_texts = earlier is not None and earlier.study.corpus.texts is study.corpus.texts is not None
        self._texts: AllTexts = earlier._texts if earlier and same_texts else AllTexts()
        if earlier and same_texts and earlier.version == self.version:
            self.inquirer = earlier.inquirer
            if "sources" in vars(earlier.page):
                self.page.sources = earlier.page.sources
        self.tally = Tally(study, self._texts)
        self._ranking = functools.lru_cache(8)(self._ranking_of)

    def prepare_search(self) -> None:
        self._texts.index(self.study.corpus).words  # noqa: B018

    def rows(self, first: int, last: int) -> list[dict[str, Any]]:
        first = max(first, 0)
        return self._at(np.arange(first, min(last + 1, first + MOST_AT_ONCE, len(self.study.corpus.table))))

    def passages(
        self, measure: int, kind: str, periods: Sequence[str], groups: Sequence[Sequence[str]], phrase: str, part: slice
    ) -> dict[str, Any]:
        """Answer as source.passages in offline/source.js does, but from all the documents."""
        sources, ranking, note = self.page.sources, self._ranking(measure), ""
        order = ranking.orders["ordinary" if kind == "ordinary" else "typical"]
        if kind in ("early", "late"):
            order = order[ranking.eras[order] == ("early", "late").index(kind)]
        by_name = {by.name: by for by in sources.groupings}
        wanted = [(by_name.get(name), [label]) for name, label in groups] + [(sources.time, periods)] * bool(periods)
        for variable, labels in wanted:
            if variable is None:
                raise InputError("This result has no such dates or groups. Reload the page.")
            codes = [code for code, label in enumerate(variable.labels) if label in labels]
            order = order[np.isin(variable.codes[ranking.documents[order]], codes)]
        rows = sources.corpus.rows[ranking.documents]
        if phrase and len(order):
            having = np.isin(rows[order], self._texts.index(self.study.corpus).rows_with(phrase, rows[order]))
            count = int(having.sum())
            note = (
                f"Of {len(order):,}, {f'{count:,}' if count else 'none'} {'have' if count > 1 else 'has'} “{phrase}”."
            )
            order = order[having] if count else order
        found = zip(self._at(rows[order[part]]), ranking.shares[order[part]], strict=True)
        return {
            "passages": [passage | {"percent": round(100 * float(share))} for passage, share in found],
            "more": part.stop < len(order),
            "note": note if len(order) else "No passage from there has any share of it.",
        }

    def search(self, phrase: str, part: slice, period: str = "", by: str = "", group: str = "") -> dict[str, Any]:
        """Answer as source.search in offline/source.js does, from all texts. The first part also has a `curve`."""
        (counts, whole), doc_topic = (
            self._texts.index(self.study.corpus).uses(phrase),
            self.study.ensemble.reported.doc_topic,
        )
        rows = np.flatnonzero(counts * self.tally.within(period, by, group))
        document = np.full(len(self.study.corpus.table), -1)
        document[self.study.corpus.rows] = np.arange(len(self.study.corpus.rows))
        weights = (counts * self.tally.kept)[self.study.corpus.rows].astype(float)
        sums = doc_topic.observed.T @ weights + (weights @ doc_topic.row_weight) * doc_topic.prior
        passages = self._at(rows[part])
        for passage in passages:
            shares = doc_topic.dense(document[[passage["row"]]])[0]
            if document[passage["row"]] >= 0 and shares.max() >= FAINT:
                passage |= {"topic": int(shares.argmax()), "percent": round(100 * float(shares.max()))}
        note = "This result kept only the start of each text." if self.study.corpus.texts is None else ""
        if outside := np.count_nonzero(counts[~self.tally.kept]):
            note += f" Your conditions leave out {outside:,} more."
        return {
            "curve": "" if part.start else phrase_view(self.tally, phrase, counts, whole, by),
            "passages": passages,
            "total": len(rows),
            "shares": (sums / max(weights.sum(), 1)).tolist(),
            "note": note.strip(),
        }

    def _at(self, rows: np.ndarray) -> list[dict[str, Any]]:
        return self.page.sources.passages(rows, self.page.sources.texts(rows))

    def _ranking_of(self, measure: int) -> Ranking:
        if not 0 <= measure < len(self.page.overview.measures):
            raise InputError(f"This result has no topic, theme or subject {measure}.")
        return rank_passages(self.study, self.page.overview.measures[measure])


def numbering(study: Study) -> str:
    """Return a fingerprint that stays the same for as long as each number stands for the same topic."""
    topics = study.findings.topics
    return fingerprint([topics["words"].tolist(), topics["share"].round(5).tolist()])
