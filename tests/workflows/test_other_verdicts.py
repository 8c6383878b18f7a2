"""Dividing one topic changes no other verdict, nor any figure that one rests on."""

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks import run

from support.joined import joined_corpus

TRUTH = joined_corpus(documents=200, topics=5)
TEXTS = TRUTH.frame().assign(printed=np.arange(200) * 7 % 30 + 1950)
FIT = {"topics": 6, "runs": 4, "iterations": 30, "replications": 10, "jobs": 1, "time": "year"}
FIGURES = ["verdict", "close_call", "stability", "reproducibility", "reproducibility_noise", "focus"]
FIGURES += ["continuity", "continuity_noise", "early_words", "late_words"]


@pytest.fixture(scope="module")
def consensus():
    first_words = [TRUTH.whole.vocabulary[word] for word in np.argsort(-TRUTH.whole.topic_word[1])[:3]]
    return tc.audit(TEXTS, **FIT, keywords={"First": first_words})


@pytest.fixture(scope="module")
def given():
    """One model is reported, and another has the two subjects of its topic 0 apart."""
    planted = TRUTH.shares()
    apart = np.column_stack([planted[:, 1:], TRUTH.subject_shares()])
    return tc.check([planted, apart], corpus=TEXTS, runs=2, time="year", replications=10, jobs=1)


def assert_only_this_changed(topic, before, after):
    columns = [*FIGURES, *before.topics.filter(like="keywords")]
    others = before.topics.index.drop(topic)
    pd.testing.assert_frame_equal(
        after.topics.loc[others, columns], before.topics.loc[others, columns], check_exact=True
    )
    assert after.topics["focus"][topic] != before.topics["focus"][topic]
    assert after.summary["thresholds"] == before.summary["thresholds"]
    if len(before.themes):  # both parts stay in their topic's theme, so no theme changes
        pd.testing.assert_frame_equal(after.themes[FIGURES], before.themes[FIGURES], check_exact=True)


@pytest.mark.parametrize(("model", "seed"), [("consensus", 0), ("consensus", 1), ("given", 2)])
def test_no_other_verdict_changes_whatever_is_divided_and_asked_later(model, seed, request, tmp_path):
    random, result = np.random.default_rng(seed), request.getfixturevalue(model)
    first, second, third = random.permutation(len(result.topics))[:3].tolist()
    results = [result.ask(themes={"Pair": [first, second], "Single": [third]})]
    divided = [0, int(random.integers(1, len(result.topics))), len(result.topics)]  # the last is a part
    for topic in divided:
        results.append(results[-1].ask(divide=topic))
        assert_only_this_changed(topic, *results[-2:])

    results[-1].save(tmp_path)
    loaded = tc.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.undo().topics, results[-2].topics, check_exact=True)
    later = loaded.ask(time="printed")
    assert not later.topics["continuity"].equals(loaded.topics["continuity"])
    assert_only_this_changed(divided[-1], results[-2].ask(time="printed"), later)


@pytest.mark.parametrize("themes", [{"Alone": [6], "Others": [2, 3]}, {"Across": [1, 6], "Others": [2, 3]}])
def test_a_theme_with_one_part_is_judged_with_that_part_and_stays_as_it_is(consensus, themes):
    before = consensus.ask(divide=0).ask(themes=themes)
    row = before.themes.set_index("theme").loc[next(iter(themes))]
    shares = before.documents.filter(regex=r"^topic_\d").iloc[:, next(iter(themes.values()))].sum(axis=1)
    weights = before.documents["tokens"]
    overall = np.average(shares, weights=weights)
    assert row["focus"] == pytest.approx((np.average(shares, weights=weights * shares) - overall) / (1 - overall), 1e-4)
    assert_only_this_changed(4, before, before.ask(divide=4))


def test_one_more_division_does_not_work_out_the_earlier_figures_again(consensus, monkeypatch, tmp_path):
    consensus.ask(divide=0).save(tmp_path)
    counts, real = [], run._run

    def counted(check, case):
        if check is run.check_named("topics.reproducibility") and case.ensemble.sums is None:
            counts.append(len(case.ensemble.divisions))
        return real(check, case)

    monkeypatch.setattr(run, "_run", counted)
    tc.load(tmp_path).ask(divide=1).ask(time="printed")
    assert counts == [2]
