"""Whether each topic that began from keywords has kept them, and is still about them."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.corpus.columns import listing
from topiccheck.corpus.keywords import RARE, find_keywords, keyword_names
from topiccheck.corpus.types import Tokens
from topiccheck.notes import Note

REACH = 20  # of a topic's tokens in a passage: the most that one use of a keyword speaks for
LEAST_BEARING = 0.3
KEYWORDS = Table(
    "keywords",
    "topic keyword count status probability held main_topic",
    "Each keyword, the part of its tokens that its topic holds, and the topic that holds the most.",
    "with rows",
)


@declare("verdicts", needs=[Need(lambda case: case.options.keywords)], tables=[KEYWORDS], reads=[])
def check(case: Case) -> Findings:
    model, rows = case.ensemble.reported, []
    assert model.topic_word is not None
    keywords = find_keywords(case.options.keywords, case.corpus)
    probabilities = model.topic_word.take_columns(np.array([one.word for one in keywords])).dense().T
    masses = probabilities * model.doc_topic.mean(case.corpus.weights)
    for one, probability, own in zip(keywords, probabilities, masses, strict=True):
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
    names, (tokens, assignments, _) = keyword_names(case.options.keywords), case.state
    bearing = [
        on_keywords(tokens, assignments == topic, [one.word for one in keywords if one.topic == topic])
        for topic in range(len(names))
    ]
    topics["on_keywords"] = pd.Series(bearing)
    lost = (topics["keywords_kept"] <= 0.5) | (topics["on_keywords"] < LEAST_BEARING)
    wandered = [names[topic] for topic in topics["topic"][lost]]
    text = (
        f"These topics have wandered from their keywords, so their names may mislead: {listing(wandered, 20)}. "
        "Read their passages, and see keywords.csv."
    )
    return Findings(topics=topics, keywords=table, notes=(Note("warning", text),) if wandered else ())


def on_keywords(tokens: Tokens, inside: np.ndarray, keywords: list[int]) -> float:
    """The part of the tokens where inside[token] is true that stand in a passage with one of these words among them.

    A word in passing does not speak for the whole of a long passage, but only for REACH tokens.
    """
    places = np.flatnonzero(inside)
    uses = places[np.isin(tokens.words[places], keywords)]
    own, used = (np.diff(np.searchsorted(one, tokens.starts)) for one in (places, uses))
    return float(np.minimum(own, REACH * used).sum() / max(len(places), 1))
