"""Whether each topic that began from keywords has kept them."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.corpus.columns import listing
from topiccheck.corpus.keywords import RARE, find_keywords, keyword_names
from topiccheck.notes import Note

KEYWORDS = Table(
    "keywords",
    "topic keyword count status probability held main_topic",
    "Each keyword, the part of its tokens that its topic holds, and the topic that holds the most.",
    "with rows",
)


@declare("verdicts", needs=[Need(lambda case: case.options.keywords)], tables=[KEYWORDS])
def check(case: Case) -> Findings:
    model, rows = case.ensemble.reported, []
    assert model.topic_word is not None
    keywords = find_keywords(case.options.keywords, case.corpus)
    probabilities = model.topic_word.take_columns(np.array([one.word for one in keywords])).dense().T
    tokens = probabilities * model.doc_topic.mean(case.corpus.weights)
    for one, probability, own in zip(keywords, probabilities, tokens, strict=True):
        if one.count:
            status = "in two topics" if one.shared else "rare" if one.count < RARE else "found"
            figures = probability[one.topic], own[one.topic] / own.sum(), own.argmax()
        else:
            status, figures = "absent", (np.nan, np.nan, None)
        rows.append((one.topic, one.text, one.count, status, *figures))
    table = KEYWORDS.of(rows).astype({"main_topic": "Int64"})
    used = table[table["count"] > 0]
    topics = pd.DataFrame({"topic": np.arange(model.n_topics)})
    words = used["keyword"].str.replace(" ", "_").groupby(used["topic"]).agg(" ".join)
    topics["keywords"] = words.reindex(topics.index, fill_value="")
    topics["keywords_kept"] = (used["main_topic"] == used["topic"]).astype(float).groupby(used["topic"]).mean()
    names = zip(keyword_names(case.options.keywords), topics["keywords_kept"], strict=False)
    wandered = [name for name, kept in names if kept <= 0.5]
    text = f"These topics have wandered from their keywords: {listing(wandered, 20)}. keywords.csv says where to."
    return Findings(topics=topics, keywords=table, notes=(Note("warning", text),) * bool(wandered))
