"""The sliding sample of a large corpus: which tokens it holds, and that nothing but the seed changes the fit."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import topiccheck as tc
from topiccheck.corpus.types import Tokens
from topiccheck.ensemble import schedule
from topiccheck.ensemble.align import best_match, compare_columns
from topiccheck.ensemble.workers import open_workers
from topiccheck.kernels.sliding import choose_donors
from topiccheck.models import in_blocks, lda, sliding
from topiccheck.models.distributions import Distributions
from topiccheck.models.family import State
from topiccheck.options import Options
from topiccheck.report.prose.methods import write_methods
from topiccheck.workflows.fitting.refit import refit
from topiccheck.workflows.sharing.remake import remake

from support.cluster import loopback_cluster
from support.generated import lda_corpus
from support.lda import IN_BLOCKS, Memory, assert_same_runs, fit, settings, tokens_of, use

TOKENS = lda_corpus(documents=150, length=40).tokens
TEXTS = [" ".join(f"w{word}" for word in words) for words in np.split(TOKENS.words, TOKENS.starts[1:-1])]
AUDIT = {"topics": 5, "runs": 4, "pretokenized": True}


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(in_blocks, "LARGE", 1000)


def numbered(lengths):
    """A corpus in which each token's word is its own number."""
    return Tokens(np.arange(sum(lengths), dtype=np.int32), np.cumsum([0, *lengths]), sum(lengths))


@pytest.mark.parametrize("iterations", [1, 60, 61, 99, 333, 1000, 1001, 7777])
def test_every_sweep_has_one_sample_and_the_last_have_the_whole_corpus(iterations):
    arcs = sliding.plan_arcs(numbered([100] * 4000), 5, iterations)
    assert [sweep for arc in arcs for sweep in arc.sweeps] == list(range(1, iterations + 1))
    assert [arc.share for arc in arcs] == sorted(arc.share for arc in arcs)
    assert (arcs[-1].share, len(arcs[-1].sweeps)) == (1, max(min(iterations, 60), round(0.06 * iterations)))


def test_a_sample_is_larger_where_there_are_few_tokens_for_each_topic():
    tokens = numbered([100] * 4000)
    shares = [sliding.plan_arcs(tokens, topics, 1000)[0].share for topics in (5, 20, 500)]
    assert shares == [1 / 16, 11_469 / 2**16, 1 / 4]  # the second is 20 * 3,500 of 400,000 tokens, rounded


def test_samples_overlap_by_half_keep_their_topics_and_reach_every_token():
    tokens = numbered([20_000] * 5 + [10] * 30_000)
    arcs = sliding.plan_arcs(tokens, 2, 1000)
    sample, visits = sliding.Sample(tokens, arcs, 7, 0), np.zeros(len(tokens.words), int)
    for _, arc in pairwise(arcs[:-1]):
        before = sample.tokens.words
        (donors,) = sample.slide([before])
        words = sample.tokens.words
        stayed = np.isin(words, before)
        assert len(words) == pytest.approx(arc.share * len(tokens.words), rel=0.2)
        assert stayed.mean() == pytest.approx(0.5, abs=0.1)
        np.testing.assert_array_equal(donors[stayed], words[stayed])
        documents = np.searchsorted(tokens.starts, words, side="right") - 1
        np.testing.assert_array_equal(sample.tokens.lengths, np.unique(documents, return_counts=True)[1])
        np.testing.assert_allclose(sample.tokens.lengths[:5], arc.share * 20_000, rtol=0.15)
        assert np.median(sample.tokens.lengths[5:]) == 10
        visits[words] += 1
    assert visits.min() >= 4


def test_a_new_token_takes_the_topic_of_the_last_old_token_of_its_word():
    words, old = np.array([0, 1, 2, 1, 0, 3, 1, 1], np.int32), np.array([1, 2, 4, 6], np.uint32)
    assert old[choose_donors(words, 4, old, np.arange(8, dtype=np.uint32))].tolist() == [1, 1, 2, 1, 4, 4, 6, 6]


@pytest.mark.usefixtures("large")
def test_only_runs_of_one_batch_and_seed_share_samples():
    def first_sample(run, seed):
        return lda._sample(TOKENS, settings(runs=16, iterations=1000, seed=seed), State(run)).tokens.words.tobytes()

    assert first_sample(0, 1) == first_sample(7, 1)
    assert len({first_sample(run, seed) for run in (0, 8) for seed in (1, 2)}) == 4


@pytest.mark.parametrize("kind", IN_BLOCKS)
@pytest.mark.parametrize("start", [(), ((0, 1, 2),)])
def test_threads_pauses_and_a_resume_change_no_run(monkeypatch, kind, start):
    use(kind, monkeypatch)
    chosen = replace(settings(runs=10 if kind.capacity > 1 else 2, iterations=135), start=start)
    unbroken, saved, seen = fit(TOKENS, chosen), Memory(), []
    assert_same_runs(fit(TOKENS, chosen, runs=range(1, chosen.runs)), unbroken[1:])
    monkeypatch.setattr(schedule, "STRETCHES", (-1,))
    saved.room = 3 * chosen.runs + 1
    with pytest.raises(OSError):  # noqa: PT011
        fit(TOKENS, chosen, checkpoints=saved)
    saved.room = Memory.room
    resumed = fit(TOKENS, chosen, 3, checkpoints=saved, progress=lambda stage, done: seen.append(done))
    assert_same_runs(resumed, unbroken)
    assert (seen, seen[-1]) == (sorted(seen), 1)


def test_a_cluster_fits_the_same_runs():
    """The workers have processes of their own, so this corpus must really be large."""
    words = np.random.default_rng(0).integers(300, size=in_blocks.LARGE, dtype=np.int32)
    tokens, chosen = Tokens(words, np.arange(0, len(words) + 1, 500), 300), settings(topics=3, runs=2, iterations=85)
    assert lda.scheme(tokens, chosen) == "sliding shifted blocks"
    with loopback_cluster() as cluster:
        cluster.scale_to(2)
        with open_workers(Options(scheduler=cluster.address)) as workers:
            looks = []
            runs = schedule.fit_runs(tokens, chosen, workers, first_look=looks.append)
    assert_same_runs(runs, fit(tokens, chosen))
    assert len(looks) == 1


@pytest.mark.usefixtures("large")
@pytest.mark.parametrize("lengths", [[3000, 1], [1] * 1200, [4000, 4000]])
def test_a_sample_may_hold_very_few_documents_or_words(lengths):
    tokens = tokens_of([np.arange(length) % 7 for length in lengths], 9)
    for run in fit(tokens, settings(topics=2, iterations=200)):
        np.testing.assert_allclose(run.doc_topic.dense().sum(axis=1), 1, rtol=1e-5)
        assert np.isfinite(run.trace).all()


@pytest.mark.usefixtures("large")
def test_keywords_hold_their_topics_through_the_samples():
    truth = lda_corpus(documents=900, words=500)
    start = tuple(tuple(np.argsort(-truth.topic_word[topic])[:5].tolist()) for topic in (3, 1))
    for run in fit(truth.tokens, replace(settings(iterations=400), start=start)):
        correlation = compare_columns(run.doc_topic, Distributions.from_matrix(truth.doc_topic))[1]
        assert best_match(correlation)[:2].tolist() == [3, 1]
        assert correlation[[0, 1], [3, 1]].min() > 0.85


@pytest.mark.usefixtures("large")
def test_the_samples_do_not_inflate_the_alpha_of_short_documents(monkeypatch):
    """The true alphas add up to 1."""
    tokens = lda_corpus(documents=1500, length=20, topics=10, words=3000, alpha=0.1, beta=0.3).tokens
    chosen = settings(topics=10, iterations=1000, optimize_every=20)
    assert 0.7 < np.mean([run.alpha.sum() for run in fit(tokens, chosen)]) < 1.6
    monkeypatch.setattr(sliding, "ALPHA_USED", ())
    assert np.mean([run.alpha.sum() for run in fit(tokens, chosen)]) > 2.5


@pytest.mark.usefixtures("large")
def test_an_alpha_that_the_user_fixed_is_used_in_full(monkeypatch):
    tokens, chosen = lda_corpus().tokens, settings(iterations=400, optimize_every=0)
    runs = fit(tokens, chosen)
    monkeypatch.setattr(sliding, "ALPHA_USED", ())
    assert_same_runs(fit(tokens, chosen), runs)


@pytest.mark.usefixtures("large")
def test_a_result_says_which_sampler_it_had(tmp_path):
    tc.audit(TEXTS, **AUDIT, out=tmp_path)
    for result in tc.load(tmp_path), tc.load(tmp_path).ask(names={0: "First"}):
        assert (result.summary["sampler"], result.summary["options"]["iterations"]) == ("sliding shifted blocks", 1000)
        assert all(part in write_methods(result._study).text for part in ("not exact", "sample of the tokens", "Suwa"))
    exact = tc.audit(TEXTS, **AUDIT, exact=True)
    assert exact.summary["sampler"] == "exact"
    assert "The sampler was exact." in write_methods(exact._study).text
    assert tc.compare(TEXTS, **AUDIT, iterations=100).summary["settings_in_blocks"] == 1


@pytest.mark.parametrize("sampler", ["exact", "shifted blocks", "sliding shifted blocks"])
def test_a_replication_holds_the_model_unless_the_same_sampler_would_fit_it(monkeypatch, tmp_path, sampler):
    with monkeypatch.context() as then:
        then.setattr(in_blocks, "LARGE", 10**6 if sampler == "exact" else 1000)
        if sampler == "shifted blocks":
            then.setattr(lda, "plan_arcs", lambda *_: [sliding.Arc(range(1, 101))])
        assert tc.audit(TEXTS, **AUDIT, iterations=100, out=tmp_path / "result").summary["sampler"] == sampler
    monkeypatch.setattr(in_blocks, "LARGE", 1000)
    tc.load(tmp_path / "result").export("replication", tmp_path / "replication")
    assert (tmp_path / "replication" / "model.npz").exists() == ("sliding" not in sampler)
    assert remake(tmp_path / "replication")[0]
    assert refit(tmp_path / "result").summary["options"]["iterations"] == (100 if "sliding" in sampler else 1000)
