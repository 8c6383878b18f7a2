import numpy as np
import pytest

import topiccheck as tc

from support.generated import lda_corpus

CORPUS = lda_corpus(4, documents=400, topics=4, words=120, length=120)
COMMON = {"topics": 4, "runs": 3, "iterations": 100, "holdout": 0.25, "min_count": 1}


@pytest.mark.parametrize("model", ["lda", "gap"])
def test_held_out_figures_approach_those_of_the_planted_model(model):
    result = tc.audit(CORPUS.frame(), model=model, time="year", **COMMON)
    summary, held = result.summary, result._study.corpus.holdout_rows
    counts = CORPUS.tokens.counts().toarray()[held]
    best = np.exp(-(counts * np.log(CORPUS.doc_topic[held] @ CORPUS.topic_word + 1e-300)).sum() / counts.sum())
    assert summary["documents_holdout"] == len(held) == 100
    assert summary["perplexity"] == pytest.approx(best, rel=0.06)
    assert summary["perplexity_left_to_right"] == (pytest.approx(best, rel=0.06) if model == "lda" else None)
    assert summary["stability_holdout"] == pytest.approx(summary["stability"], abs=0.03)
    np.testing.assert_allclose(result.topics["stability_holdout"], result.topics["stability"], atol=0.06)
    assert (
        tc.stability([result.documents.iloc[held].filter(like="topic_").to_numpy(), CORPUS.doc_topic[held]]).score
        > 0.95
    )


def test_a_few_held_out_documents_do_not_make_noise_look_stable():
    noise = lda_corpus(0, documents=300, topics=1, words=300, length=30, beta=5).frame()
    summary = tc.audit(noise, model="gap", topics=30, runs=4, iterations=30, holdout=0.02).summary
    assert summary["stability_holdout"] < 0.4  # aligning anew on these six documents would find agreement by chance
    assert "few-held-out" in [one["code"] for one in summary["notes"]]


def test_one_run_has_a_perplexity_but_no_stability():
    summary = tc.audit(CORPUS.frame(), **COMMON | {"runs": 1, "iterations": 10}).summary
    assert summary["stability_holdout"] is None
    assert summary["perplexity"] > 1
