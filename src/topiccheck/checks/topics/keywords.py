"""Whether each topic that began from keywords has kept them, and is still about them."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.corpus.columns import listing
from topiccheck.corpus.keywords import RARE, find_keywords, keyword_names
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble.divide import undivided
from topiccheck.models.run import Run
from topiccheck.notes import Note

REACH = 20  # how many of a topic's tokens in a passage one use of a keyword can account for
LEAST_BEARING = 0.3
KEYWORDS = Table(
    "keywords",
    "topic keyword count status probability held main_topic",
    "Each keyword, the part of its tokens that its topic holds, and the topic that holds the most.",
    "with rows",
)


@declare("verdicts", needs=[Need(lambda case: case.options.keywords)], tables=[KEYWORDS], reads=[])
def check(case: Case) -> Findings:
    """Each part of a divided topic is compared with the keywords of the topic that it came from."""
    model, origins, rows, kept = case.ensemble.reported, case.ensemble.origins, [], []
    keywords, names = find_keywords(case.options.keywords, case.corpus), keyword_names(case.options.keywords)
    numbers = np.array([one.word for one in keywords])
    probabilities, masses = _held(model, numbers, case.corpus.weights)
    holders = _held(undivided(case.ensemble).reported, numbers, case.corpus.weights)[1].argmax(axis=1)
    for one, probability, own, holder in zip(keywords, probabilities, masses, holders, strict=True):
        if one.count:
            status = "in two topics" if one.shared else "rare" if one.count < RARE else "found"
            figures = probability[one.topic], own[one.topic] / own.sum(), own.argmax()
            kept.append((one.topic, one.text.replace(" ", "_"), holder == one.topic))
        else:
            status, figures = "absent", (np.nan, np.nan, None)
        rows.append((one.topic, one.text, one.count, status, *figures))
    used = pd.DataFrame(kept, columns=["topic", "word", "kept"]).groupby("topic")
    tokens, assignments, n_topics = case.state
    bearing = np.full(n_topics, np.nan)
    for topic in np.flatnonzero(origins < len(names)):
        words = [one.word for one in keywords if one.topic == origins[topic]]
        bearing[topic] = on_keywords(tokens, assignments == topic, words)
    topics = pd.DataFrame(
        {
            "topic": np.arange(n_topics),
            "keywords": used["word"].agg(" ".join).reindex(origins, fill_value="").to_numpy(),
            "keywords_kept": used["kept"].mean().reindex(origins).to_numpy(float),
            "on_keywords": bearing,
        }
    )
    lost = ((topics["keywords_kept"] <= 0.5) | (bearing < LEAST_BEARING)).groupby(origins).all()
    text = (
        "These topics have wandered from their keywords, so the keywords' names may mislead: "
        f"{listing([names[topic] for topic in lost.index[lost]], 20)}. Read their passages, and see keywords.csv."
    )
    table = KEYWORDS.of(rows).astype({"main_topic": "Int64"})
    return Findings(topics=topics, keywords=table, notes=(Note.warning("keywords-lost", text),) if lost.any() else ())


def _held(model: Run, words: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return [word, topic] twice: the word's probability in the topic, and that times the topic's share."""
    assert model.topic_word is not None
    probabilities = model.topic_word.take_columns(words).dense().T
    return probabilities, probabilities * model.doc_topic.mean(weights)


def on_keywords(tokens: Tokens, inside: np.ndarray, keywords: list[int]) -> float:
    """Return the fraction of a topic's tokens, where inside[token] is true, that share a passage with a keyword.

    One use of a keyword accounts for at most REACH tokens, so a passing mention does not count for a long passage.
    """
    places = np.flatnonzero(inside)
    uses = places[np.isin(tokens.words[places], keywords)]
    own, used = (np.diff(np.searchsorted(one, tokens.starts)) for one in (places, uses))
    return float(np.minimum(own, REACH * used).sum() / max(len(places), 1))
