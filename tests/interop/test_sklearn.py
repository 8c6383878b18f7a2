import numpy as np
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer

import topiccheck as tc

from support.peers import planted, shares_of

FRAME = planted().frame().query("text != ''")[:80]
TEXTS, LATE = FRAME["text"].tolist(), FRAME["year"] > FRAME["year"].median()


def shouting(texts):
    return [text.upper() for text in texts]


def lda():
    return LatentDirichletAllocation(3, max_iter=2, random_state=0)


BEFORE = {
    "a cleaning step": lambda: [FunctionTransformer(shouting), CountVectorizer(lowercase=False)],
    "a selector": lambda: [CountVectorizer(), SelectKBest(chi2, k=90)],
    "nesting": lambda: [make_pipeline(make_pipeline(CountVectorizer()), "passthrough", TfidfTransformer())],
    "a frame": lambda: [ColumnTransformer([("words", CountVectorizer(), "text")])],
}


@pytest.mark.parametrize("kind", BEFORE)
def test_a_pipeline_gives_the_shares_and_counts_of_its_topic_model(kind):
    data = FRAME if kind == "a frame" else TEXTS
    pipeline = make_pipeline(*BEFORE[kind](), lda(), Normalizer(), LogisticRegression()).fit(data, LATE)
    result = tc.check(pipeline, corpus=data, runs=1)
    np.testing.assert_allclose(shares_of(result), pipeline[:-2].transform(data), atol=1e-6)
    words = result.word_probabilities.columns.str.lower()
    assert len(words) == pipeline[-3].n_features_in_
    assert result.documents["tokens"].tolist() == [sum(word in words for word in text.split()) for text in TEXTS]
    if kind == "a selector":
        assert words.tolist() == pipeline[:2].get_feature_names_out().tolist()


def test_the_advice_for_hashed_words_works():
    model = make_pipeline(HashingVectorizer(n_features=256, alternate_sign=False), NMF(3, max_iter=999)).fit(TEXTS)
    with pytest.raises(tc.InputError, match=r"HashingVectorizer.*tc.check\(model.transform\(texts\), corpus=texts\)"):
        tc.check(model, corpus=TEXTS)
    assert all(tc.check(model.transform(TEXTS), corpus=TEXTS, runs=1).topics["words"])
