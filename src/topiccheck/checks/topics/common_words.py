"""Words that lead most topics, and so tell none of them apart."""

import pandas as pd

from topiccheck.checks.declare import WORDS, Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.corpus.columns import listing
from topiccheck.notes import Note

LEADING = 10  # the words that a reader is shown
_LEAST_TOPICS = 3
_LEAST_WEIGHT = 0.1  # of the topic's first word. A topic with few words fills its ten with ones that it hardly has.


@declare("stability", needs=[WORDS], reads=[], after=["topics.words"])
def check(case: Case) -> Findings:
    common = common_words(case.found.topic_words)
    if common.empty:
        return Findings()
    n_topics = case.found.topic_words["topic"].nunique()
    named = listing((f"{word} ({count} of {n_topics})" for word, count in common.items()), LEADING)
    text = (
        f"Some words lead most topics, and so tell none apart: {named}. If they are forms of address or the like, "
        f'fit again without them: --more-stopwords "{listing(common.index[:LEADING], LEADING).replace(", ", ",")}".'
    )
    return Findings(notes=(Note.warning("common-words", text),))


def common_words(topic_words: pd.DataFrame) -> pd.Series:
    """The words that are among the first ten of more than half of the topics, and of how many."""
    leading = topic_words.groupby("topic").head(LEADING)
    heavy = leading["probability"] >= _LEAST_WEIGHT * leading.groupby("topic")["probability"].transform("max")
    counts = leading["word"][heavy].value_counts()
    return counts[(counts > topic_words["topic"].nunique() / 2) & (counts >= _LEAST_TOPICS)]
