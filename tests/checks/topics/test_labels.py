import numpy as np
import pytest

from topiccheck.checks.topics import labels
from topiccheck.models.distributions import Distributions
from topiccheck.options import Options

from support.notes import codes
from support.resources import package

OPTIONS = Options(label="kind")


def planted(n_topics, n_labels, strength=2.0, documents=600):
    """Label l favours topic n_topics - 1 - l."""
    rng = np.random.default_rng(0)
    codes = rng.integers(n_labels, size=documents)
    weights = rng.gamma(0.5 + strength * (np.arange(n_topics)[::-1] == codes[:, None]))
    return weights / weights.sum(axis=1, keepdims=True), codes


def check(shares, codes):
    return labels.check_labels(Distributions.from_matrix(shares), codes, list("abcdef"), OPTIONS)


@pytest.mark.parametrize(
    ("n_topics", "n_labels", "names"), [(3, 3, ["c", "b", "a"]), (4, 2, ["", "", "b", "a"]), (2, 5, ["b", "a"])]
)
def test_topics_find_their_labels_also_when_the_numbers_differ(n_topics, n_labels, names):
    shares, codes = planted(n_topics, n_labels)
    found = check(shares, codes)
    assert list(found.topics["label"]) == names
    expected = [
        np.corrcoef(shares[:, topic], codes == "abcde".index(name))[0, 1] if name else np.nan
        for topic, name in enumerate(names)
    ]
    np.testing.assert_allclose(found.topics["label_correlation"], expected, atol=1e-5)
    assert found.summary["label_correlation"] == pytest.approx(np.nanmean(expected), abs=1e-5)


def test_unlabelled_documents_and_unused_labels_are_left_out():
    shares, codes = planted(3, 3)
    found = check(shares, np.where(np.arange(600) < 100, -1, 2 * codes))
    assert found.summary == check(shares[100:], codes[100:]).summary
    assert list(found.topics["label"]) == ["e", "c", "a"]


def test_the_classifier_is_cross_validated_ridge_regression():
    linear, selection = package("sklearn.linear_model"), package("sklearn.model_selection")
    shares, codes = planted(6, 4, strength=0.7)
    folds = labels.split_folds(len(codes), OPTIONS.seed)
    ridge = linear.Ridge(labels.RIDGE, fit_intercept=False)
    theirs = selection.cross_val_predict(ridge, shares, np.eye(4)[codes], cv=selection.PredefinedSplit(folds)).argmax(1)
    np.testing.assert_array_equal(labels.predict_labels(Distributions.from_matrix(shares), codes, folds), theirs)
    assert check(shares, codes).summary["label_accuracy"] == np.mean(theirs == codes)


def test_many_topics_cannot_memorise_meaningless_labels():
    summary = check(*planted(150, 2, strength=0, documents=200)).summary
    assert summary["label_accuracy"] < 0.62
    assert 0.5 <= summary["label_accuracy_baseline"] < 0.6


def test_one_label_is_explained():
    found = check(planted(3, 3)[0], np.zeros(600, int))
    assert found.summary == {}
    assert codes(found) == ["too-few-labels"]
