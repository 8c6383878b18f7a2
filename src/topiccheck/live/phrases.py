"""What the search shows of a phrase itself: how often it is used, when and by whom."""

from urllib.parse import urlencode

import numpy as np

from topiccheck.judgements.kept import PHRASE, Kept, id_of
from topiccheck.live.pages import template
from topiccheck.report.page.drawings import drawing_with_kind
from topiccheck.report.page.shell import render_fragment
from topiccheck.workflows.asking.occurrences import Tally

MOST_LISTED = 12  # groups


def phrase_view(tally: Tally, phrase: str, counts: np.ndarray, whole: bool, by: str) -> str:
    """Return the view's HTML. counts[row] are the phrase's uses. `by` is the chosen grouping, or "" for none."""
    if tally.study.corpus.texts is None or not counts[tally.kept].any():
        return ""
    by *= by in tally.grouped
    finding = tally.finding(phrase, by, counts, whole)
    return render_fragment(
        template("phrase.html"),
        phrase=phrase,
        finding=finding,
        drawing=finding.figure and drawing_with_kind(finding.figure),
        groupings=list(tally.grouped),
        by=by,
        groups=tally.of_groups(counts, by)[:MOST_LISTED].to_dict("records") if by else [],
        is_kept=id_of(tally.study.topics, Kept(PHRASE, phrase, {"by": by})),
        asked=urlencode({"q": phrase, "by": by}),
    )
