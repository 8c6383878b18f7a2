import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import topiccheck as tc

from support.peers import planted, true_shares


@pytest.mark.filterwarnings("ignore:Topic models need counts")
@parametrize_with_checks([tc.TopicTransformer(2, runs=2, iterations=5, jobs=1)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", ["lda", "gap"])
def test_a_pipeline_finds_the_planted_topics(model):
    truth = planted()
    texts, largest = truth.texts(), true_shares(truth).argmax(axis=1)
    topics = tc.TopicTransformer(4, model=model, runs=3, iterations=100, jobs=1)
    pipeline = make_pipeline(CountVectorizer(), topics, LogisticRegression()).fit(texts[::2], largest[::2])
    assert pipeline.score(texts[1::2], largest[1::2]) > 0.9
    words = pipeline[0].get_feature_names_out()
    assert {truth.topic_like(topic, topics.components_, words) for topic in range(4)} == {0, 1, 2, 3}
    np.testing.assert_allclose(topics.components_.sum(axis=1), 1, atol=1e-5)
    assert topics.stability_.shape == (4,)
    shares = pipeline[:2].transform(["", texts[1]])
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert pipeline[:2].get_feature_names_out().tolist() == ["topic_0", "topic_1", "topic_2", "topic_3"]


def test_weights_and_bad_parameters_are_named():
    with pytest.warns(UserWarning, match="tf-idf"):
        tc.TopicTransformer(2, runs=1, iterations=2).fit(np.full((4, 3), 0.5))
    with pytest.raises(tc.InputError, match="runs must be"):
        tc.TopicTransformer(runs=0).fit(np.ones((4, 3)))


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_transformer_that_the_first_release_pickled_gives_the_same_shares():
    transformer, counts, shares = pickle.loads(
        (Path(__file__).parents[1] / "fixtures/transformer-0.1.0.pickle").read_bytes()
    )
    np.testing.assert_allclose(transformer.transform(counts), shares, atol=1e-5)
