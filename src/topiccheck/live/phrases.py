"""What the search shows of a phrase itself: how often it is used, when and by whom."""

import numpy as np

from topiccheck.corpus.copies import REASON
from topiccheck.live.pages import template
from topiccheck.report.charts.occurrences import occurrences
from topiccheck.report.page.drawings import drawing_with_kind
from topiccheck.report.page.shell import render_fragment
from topiccheck.workflows.asking.occurrences import RATE_PER, UNFINISHED, Tally

MOST_LISTED = 12  # groups


def phrase_view(tally: Tally, phrase: str, counts: np.ndarray, whole: bool, by: str) -> str:
    """counts[row] are its uses. `by` is the grouping that the reader chose, or "" for all the text."""
    study, periods, by = tally.study, tally.dated[1], by * (by in tally.grouped)
    if study.corpus.texts is None or not (counts := counts * tally.kept).any():
        return ""
    table = tally.table(counts, [by])
    figure = occurrences(study.findings, table, periods, phrase)
    used = periods["period"].iloc[np.unique(tally.dated[0][(counts > 0) & (tally.dated[0] >= 0)])]
    groups = table.groupby("group")[["count", "words"]].sum()
    groups = groups.assign(rate=RATE_PER * groups["count"] / groups["words"]).sort_values("count", ascending=False)
    return render_fragment(
        template("phrase.html"),
        phrase=phrase,
        uses=int(counts.sum()),
        texts=len(np.unique(study.corpus.source[counts > 0])),
        copied=int(counts[study.corpus.table["dropped"] == REASON].sum()),
        undated=int(counts[tally.dated[0] < 0].sum()) * (len(periods) > 0),
        used=used.tolist(),
        unfinished="" if whole else UNFINISHED.format(phrase),
        subset=study.options.subset,
        groupings=list(tally.grouped),
        by=by,
        groups=groups[:MOST_LISTED].reset_index().to_dict("records") if by else [],
        drawing=figure and drawing_with_kind(figure),
    )
