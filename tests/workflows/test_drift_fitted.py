"""The calibrated check on estimated assignments, which add a trace of dependence of their own."""

import pandas as pd
import pytest

import topiccheck as tc

from support.generated import dated_corpus

FLAGGED = ["drifts", "strong"]
MODELS = pytest.mark.parametrize(
    "model", [{"runs": 1}, {"runs": 4}, {"runs": 4, "model": "gap"}], ids=["one run", "consensus", "gap"]
)


def audit(corpus, model):
    return tc.audit(
        corpus.frame(), time="year", topics=corpus.n_topics, iterations=100, replications=20, jobs=1, **model
    )


@MODELS
def test_at_most_two_percent_of_topics_are_flagged_without_a_change(model):
    rows = pd.concat(audit(dated_corpus(seed, documents=600, topics=10), model).drift for seed in range(5))
    assert (rows["level"] != "untestable").all()
    assert rows["level"].isin(FLAGGED).mean() <= 0.02


@MODELS
def test_a_planted_change_is_flagged_and_its_words_are_named(model):
    corpus = dated_corpus(change=0.15)
    result = audit(corpus, model)
    topic = corpus.topic_like(0, result.word_probabilities.to_numpy(), result.word_probabilities.columns)
    assert list(result.drift["topic"][result.drift["level"].isin(FLAGGED)]) == [topic]
    assert set(result.drift_words.query(f"topic == {topic}")["word"][:10]) == corpus.changed_words
