"""The names that a language model has suggested. They stand apart from the user's, and no figure depends on them."""

import pandas as pd

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.judgements.reader import Suggestion


@declare("stability", reads=["suggestions"])
def check(case: Case) -> Findings:
    suggested, topics = case.judgements.suggestions, range(case.ensemble.reported.n_topics)
    each = [suggested.get(topic, Suggestion()) for topic in topics]
    table = pd.DataFrame({"topic": topics, "suggested_name": [one.name for one in each]})
    if suggested:
        table["suggested_definition"] = [one.definition for one in each]
        table["suggested_kind"] = [one.kind for one in each]
    return Findings(topics=table)
