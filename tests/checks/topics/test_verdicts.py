import re

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks.topics.grades import VERDICTS, Grade
from topiccheck.checks.topics.verdicts import beside_threshold

from support.generated import dated_corpus, lda_corpus, made_up_words

QUICK = {"runs": 8, "iterations": 150, "replications": 20, "jobs": 1}


@pytest.mark.parametrize(
    ("value", "noise", "verdict", "close"),
    [
        (0.97, 0.01, "sound", False),
        (0.91, 0.03, "sound", True),
        (0.88, 0.03, "caution", True),
        (0.75, 0.05, "caution", False),
        (0.55, 0.1, "caution", True),
        (0.4, 0.1, "unreliable", False),
        (np.nan, np.nan, "caution", False),
    ],
)
def test_a_figure_within_its_noise_of_a_threshold_is_a_close_call_and_never_condemns(value, noise, verdict, close):
    grade = Grade("reproducibility", value, noise, (0.6, 0.9))
    assert (VERDICTS[grade.grade], grade.close) == (verdict, close)


def test_a_figure_never_rounds_across_its_threshold():
    assert [beside_threshold(value, 0.8, 2) for value in (0.7996, 0.8004, 0.75)] == ["0.7996", "0.80", "0.75"]


def test_a_subject_whose_wording_changes_is_sound_and_says_how():
    truth = dated_corpus(change=0.25)
    topics = tc.audit(truth.frame(), time="year", topics=5, **QUICK).topics
    assert set(topics["verdict"]) == {"sound"}
    [changed] = topics[topics["wording_changes"]].itertuples()
    assert set(changed.early_words.split()[:5]) == set(truth.old_words)
    assert set(changed.late_words.split()[:5]) == set(truth.new_words)
    assert "a finding and not a fault" in changed.reason
    assert changed.late_words.split()[0] in changed.reason


def joined_subjects():
    """Four lasting subjects. Two others share only some filler words, and one ends where the other begins."""
    rng, words = np.random.default_rng(0), np.array(made_up_words(245))
    rows = []
    for year in np.repeat(np.arange(1900, 1940), 15):
        subject = rng.integers(5)
        if subject == 4 and year >= 1920:
            subject = 5
        own = words[40 * subject + rng.integers(40, size=40)]
        if subject >= 4:
            own[:5] = words[240 + rng.integers(5, size=5)]
        rows.append((year, " ".join([*own, *words[rng.integers(160, size=8)]])))
    return pd.DataFrame(rows, columns=["year", "text"])


@pytest.fixture(scope="module")
def joined():
    return tc.audit(joined_subjects(), time="year", topics=5, **QUICK | {"iterations": 300})


def test_a_fit_that_joins_an_early_and_a_late_subject_is_not_sound(joined):
    topics = joined.topics.sort_values("continuity")
    assert topics["verdict"].iloc[0] != "sound"
    assert (topics["continuity"] > 0.85).tolist() == [False] + [True] * 4
    worst = topics.iloc[0]
    assert worst["reason"].startswith("Its subject")
    assert worst["reason"].endswith(worst["next_step"])
    early, late = re.search(r"--period (\S+), then (\S+)\)", worst["next_step"]).groups()
    assert joined.read(worst["topic"], period=early)["period"].max() < "1920"
    assert joined.read(worst["topic"], period=late)["period"].min() >= "1920"


def test_shuffled_dates_give_no_change_of_subject():
    frame = joined_subjects()
    frame["year"] = np.random.default_rng(1).permutation(frame["year"])
    assert tc.audit(frame, time="year", topics=5, **QUICK).topics["continuity"].min() > 0.9


@pytest.mark.parametrize("topics", [2, 6])
def test_shuffled_words_give_no_sound_topic(topics):
    words = np.random.default_rng(0).permutation(" ".join(lda_corpus().texts()).split())
    table = tc.audit([" ".join(part) for part in np.array_split(words, 300)], topics=topics, **QUICK).topics
    assert "sound" not in set(table["verdict"])
    assert table["next_step"].str.contains("--").all()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"runs": 1}, "--runs 16"),
        ({"time": "year", "unit": "era"}, "finer --unit"),
    ],
)
def test_what_cannot_be_measured_calls_for_caution_and_names_its_remedy(options, said):
    frame = lda_corpus().frame().assign(year=lambda frame: frame["year"] // 10 * 10, era=lambda frame: frame["year"])
    topics = tc.audit(frame, topics=5, **QUICK | options).topics
    assert set(topics["verdict"]) == {"caution"}
    assert topics["next_step"].str.contains(said).all()


def test_a_given_model_is_judged_as_it_is_and_told_of_the_consensus():
    truth, rng = lda_corpus(documents=600), np.random.default_rng(0)
    others = [0.9 * truth.doc_topic + 0.1 * rng.dirichlet(np.ones(5), 600) for _ in range(6)]
    mine = truth.doc_topic.copy()
    mine[:115, :2] = mine[:115, 1::-1]
    topics = tc.check([mine, *others]).topics
    np.testing.assert_array_equal(topics["reproducibility"], topics["stability"])
    assert topics["verdict"].tolist() == ["caution"] * 2 + ["sound"] * 3
    assert (topics["consensus_reproducibility"] > 0.95).all()
    assert "The consensus of these runs has a topic like it" in topics["reason"][0]
