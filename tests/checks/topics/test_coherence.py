from itertools import combinations

import numpy as np
import pytest

from topiccheck.checks.topics.words import describe_words, npmi
from topiccheck.models.distributions import Distributions

from support.generated import lda_corpus
from support.lda import tokens_of


def test_agrees_with_the_plain_formulas():
    truth = lda_corpus(documents=101)
    found = describe_words(Distributions.from_matrix(truth.topic_word), truth.vocabulary, truth.tokens)
    documents = [set(words) for words in np.split(truth.tokens.words, truth.tokens.starts[1:-1])]

    def p(*words):
        return np.mean([set(words) <= document for document in documents])

    for phi, row in zip(truth.topic_word, found.topics.itertuples(), strict=True):
        top = np.argsort(-phi)[:10]
        scores = [np.log(p(a, b) / p(a) / p(b)) / -np.log(p(a, b)) for a, b in combinations(top, 2)]
        assert row.words.split() == [truth.vocabulary[word] for word in top]
        assert row.coherence == pytest.approx(np.mean(scores))
        assert row.exclusivity == pytest.approx((phi / truth.topic_word.sum(axis=0))[top].mean())
    assert len(found.topic_words) == 5 * 100


def test_the_ends_of_the_scale():
    tokens = tokens_of([[0, 1, 2], [0, 1, 3]], 4)
    assert npmi(tokens, np.array([[0, 1], [2, 3], [0, 2]])).tolist() == [1, -1, 0]
