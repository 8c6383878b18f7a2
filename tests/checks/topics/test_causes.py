"""What decides a verdict besides the figures themselves: their noise, focus, and a sound sum."""

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks.declare import Case
from topiccheck.checks.run import run_checks
from topiccheck.corpus.types import Corpus
from topiccheck.ensemble.types import Ensemble
from topiccheck.ensemble.workers import open_workers
from topiccheck.models.distributions import Distributions
from topiccheck.models.run import Run
from topiccheck.options import Options
from topiccheck.questions.question import Question

from support.generated import lda_corpus

TRUTH = lda_corpus(topics=6)


def examined(truth, ensemble, checks, **options):
    rows, options = np.arange(len(truth.years)), Options(jobs=1, **options)
    table = pd.DataFrame({"id": rows, "tokens": truth.tokens.lengths, "dropped": "", "year": truth.years})
    corpus = Corpus(table.astype({"id": str, "year": str}), rows, rows, truth.tokens, truth.vocabulary)
    with open_workers(options) as workers:
        return run_checks(Case(Question(corpus, options), ensemble, options, workers), checks).topics


def blurred(rng):
    """A run in which topics 0 and 1 trade some passages, and the more so in some runs."""
    shares, traded = TRUTH.doc_topic.copy(), rng.random(300) < rng.uniform(0, 0.5)
    shares[traded, :2] = shares[traded, 1::-1]
    return Run(Distributions.from_matrix(shares))


@pytest.mark.parametrize("anchored", [False, True])
def test_the_noise_of_reproducibility_is_about_its_spread_between_audits(anchored):
    rng, rows = np.random.default_rng(0), []
    for _ in range(30):
        runs = (Run(Distributions.from_matrix(TRUTH.doc_topic)) if anchored else blurred(rng),)
        runs += tuple(blurred(rng) for _ in range(7))
        pooled = None if anchored else np.tile(np.arange(6), 8)
        ensemble = Ensemble(runs[0], runs, np.tile(np.arange(6), (8, 1)), anchored, pooled)
        rows.append(examined(TRUTH, ensemble, ["topics.stability", "topics.reproducibility"]))
    topics = pd.concat(rows).groupby("topic")
    noise, spread = topics["reproducibility_noise"].mean(), topics["reproducibility"].std()
    assert (noise[:2] / spread[:2]).between(0.5, 2).all()
    assert noise[2:].max() < 1e-4


def test_the_noise_of_continuity_is_about_its_spread_between_corpora_in_which_nothing_changes():
    rows = []
    for seed in range(10):
        truth = lda_corpus(seed, documents=120, length=30)
        run = Run(Distributions.from_matrix(truth.doc_topic), assignments=truth.assignments.astype(np.uint16))
        rows.append(
            examined(truth, Ensemble(run, (run,), np.arange(5)[None], True), ["topics.continuity"], time="year")
        )
    topics = pd.concat(rows)
    errors = (topics["continuity"] - 1) / topics["continuity_noise"]
    assert abs(errors.mean()) < 0.5
    assert 0.7 < errors.std() < 1.6


def test_a_topic_that_every_run_finds_thinly_in_all_passages_gets_caution_for_that_alone():
    thin = np.random.default_rng(0).uniform(0.15, 0.25, (300, 1))
    shares = np.hstack([TRUTH.doc_topic * (1 - thin), thin])
    topics = tc.check([shares, shares[:, ::-1]]).topics
    assert topics["focus"][6] == pytest.approx(thin.var() / (thin.mean() * (1 - thin.mean())))
    assert topics["reproducibility"].min() > 0.999
    assert topics["verdict"].tolist() == ["sound"] * 6 + ["caution"]
    assert topics["reason"][6].startswith("It lies thinly over many passages")
    assert "--topic 6 --ordinary" in topics["next_step"][6]


def test_two_topics_that_each_run_divides_in_its_own_way_are_advised_to_be_added_together():
    def run(seed):
        first = np.random.default_rng(seed).beta(0.5, 0.5, (300, 1)) * TRUTH.doc_topic[:, :1]
        return np.hstack([TRUTH.doc_topic[:, 1:], first, TRUTH.doc_topic[:, :1] - first])

    result = tc.check([run(seed) for seed in range(6)])
    assert (result.topics["verdict"] == "sound").tolist() == [True] * 5 + [False] * 2
    assert result.suggested_themes[["topics", "verdict"]].to_numpy().tolist() == [["5 6", "sound"]]
    assert result.topics["next_step"][5].startswith("Its sum with topic 6 is sound")
    assert result.topics["next_step"][6].startswith("Its sum with topic 5 is sound")
    assert result.ask(themes={"One": [5, 6]}).themes["verdict"].item() == "sound"
    assert "Its sum" not in result.ask(set_aside=6).topics["reason"][5]
