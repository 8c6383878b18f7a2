"""The drift tables on the true assignments of generated corpora."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from topiccheck.checks.drift import counts as drift_counts
from topiccheck.corpus.types import Tokens, Variable

from support.generated import dated_corpus, lda_corpus
from support.information import cross, drift_of, plain_mi, plain_parts, plain_q
from support.notes import codes

CHANGED = dated_corpus(change=0.1, empty=5)


def grouping(codes):
    codes = np.asarray(codes, np.int32)
    return Variable("group", [f"g{g}" for g in range(codes.max() + 1)], codes, codes, np.arange(len(codes)))


def with_documents(corpus, words, years):
    """Put documents of topic 0 in front, given as lists of word ids."""
    lengths = [*map(len, words), *corpus.tokens.lengths]
    added = np.concatenate(words).astype(np.int32)
    tokens = Tokens(np.append(added, corpus.tokens.words), np.append(0, np.cumsum(lengths)), corpus.tokens.n_words)
    return replace(
        corpus,
        tokens=tokens,
        assignments=np.append(0 * added, corpus.assignments),
        years=np.append(years, corpus.years),
    )


def test_the_papers_columns_agree_with_plain_counts_and_skip_undated_documents():
    time = CHANGED.time(5)
    undated = np.arange(800) % 7 == 0
    time = replace(time, **{name: np.where(undated, -1, getattr(time, name)) for name in ("codes", "moment")})
    found, period = drift_of(CHANGED, time), np.repeat(time.codes, CHANGED.tokens.lengths)
    for row in found.drift.itertuples():
        own = (CHANGED.assignments == row.topic) & (period >= 0)
        counts = cross(CHANGED.tokens.words[own], period[own])
        assert (row.tokens, row.mi, row.q) == pytest.approx((own.sum(), plain_mi(counts), plain_q(counts)))
        assert row.mi_rep_mean == pytest.approx(found.arrays["mi_rep/year"][row.topic].mean())
        assert row.excess == pytest.approx(row.era_mi - found.arrays["era_mi_perm/year"][row.topic].mean())
        words = found.drift_words[found.drift_words["topic"] == row.topic]
        worst = pd.Series(plain_parts(counts), CHANGED.vocabulary[: len(counts)]).nlargest(10)
        assert words.set_index("word")["mi"].nlargest(10).to_dict() == pytest.approx(worst.to_dict())
        assert words["excess"].is_monotonic_decreasing
        assert 20 <= len(words) <= 30


def test_a_planted_change_is_flagged_with_its_words_and_their_eras():
    found = drift_of(CHANGED)
    assert list(found.drift["level"]) == ["drifts", "steady", "steady", "steady", "steady"]
    peaks = found.drift_words.head(10).set_index("word")["peak"].astype(int)
    assert set(peaks.index) == CHANGED.changed_words
    assert peaks[list(CHANGED.old_words)].max() < peaks[list(CHANGED.new_words)].min()

    eras = drift_of(corpus := dated_corpus(change=0.4)).eras.query("topic == 0")
    assert set(corpus.old_words) <= set(eras["words"].iloc[0].split())
    assert set(corpus.new_words) <= set(eras["words"].iloc[3].split())


def test_without_change_p_values_are_uniform_though_the_papers_check_flags_everything():
    rows = pd.concat(drift_of(dated_corpus(seed, documents=300, topics=8, swing=2)).drift for seed in range(40))
    assert stats.kstest(rows["p_value"], "uniform").pvalue > 0.01
    assert stats.binomtest((rows["p_value"] <= 0.05).sum(), len(rows), 0.05).pvalue > 0.01
    assert not rows["level"].isin(["drifts", "strong"]).any()
    assert (rows["mi_p"] <= 0.05).mean() > 0.95


def test_without_bursts_the_papers_check_does_not_flag_everything():
    rows = drift_of(lda_corpus(documents=1500, topics=30, words=20, beta=5), lda_corpus(documents=1500).time(10)).drift
    assert stats.kstest(rows["mi_p"], "uniform").pvalue > 0.01
    assert stats.kstest(rows["q_p"], "uniform").pvalue > 0.01


def test_one_drifting_topic_among_a_hundred_is_found():
    rows = drift_of(dated_corpus(documents=4000, topics=100, words_per_topic=20, change=0.15)).drift
    assert list(rows["topic"][rows["level"].isin(["drifts", "strong"])]) == [0]
    assert rows["fdr"].to_numpy() == pytest.approx(stats.false_discovery_control(rows["p_value"]))


def test_the_grade_depends_on_neither_the_topics_size_nor_the_period():
    excesses = []
    for documents, tokens in ((125, 5000), (5000, 200_000)):
        corpus = dated_corpus(documents=documents, topics=2, years=120, change=0.08, swing=0)
        by_year, by_decade = (drift_of(corpus, corpus.time(years), replications=40).drift.iloc[0] for years in (1, 10))
        assert by_year["tokens"] == pytest.approx(tokens, rel=0.15)
        assert by_year["level"] == "drifts"
        assert by_year["excess":].equals(by_decade["excess":])
        assert by_year["mi"] > by_decade["mi"]
        excesses.append(by_year["excess"])
    assert excesses[0] == pytest.approx(excesses[1], rel=0.3)
    assert excesses[1] == pytest.approx(0.08 * np.log(2), rel=0.1)


@pytest.mark.parametrize(
    ("options", "level"),
    [
        ({"strong_threshold": 0.05}, "strong"),
        ({"drift_threshold": 0.08}, "steady"),
        ({"fdr_threshold": 0.002}, "drifts"),
        ({"fdr_threshold": 0}, "unclear"),
    ],
)
def test_levels_follow_the_thresholds(options, level):
    found = drift_of(CHANGED, replications=20, **options)
    assert found.drift["level"][0] == level
    assert codes(found) == ["fdr-too-low"] * (level == "unclear")


def test_one_long_speech_leads_the_papers_ranking_but_not_ours():
    found = drift_of(with_documents(CHANGED, [[299] * 400], [1910])).drift_words.query("topic == 0")
    assert found.nlargest(1, "mi")["word"].item() == CHANGED.vocabulary[299]
    assert set(found["word"][:10]) == CHANGED.changed_words


def test_whole_units_are_permuted():
    """Every document is given four times, as the paragraphs of one message might repeat its words."""
    corpus = dated_corpus(documents=200, topics=1)
    words = np.concatenate([np.tile(part, 4) for part in np.split(corpus.tokens.words, corpus.tokens.starts[1:-1])])
    tokens = Tokens(words, np.append(0, np.repeat(corpus.tokens.lengths, 4).cumsum()), corpus.tokens.n_words)
    corpus = replace(corpus, tokens=tokens, assignments=0 * words, years=np.repeat(corpus.years, 4))
    right = drift_of(corpus, replace(corpus.time(), unit=np.arange(800) // 4)).drift.iloc[0]
    assert right["units"] == 200
    assert drift_of(corpus).drift["p_value"][0] < 0.01 < right["p_value"]


def test_a_peak_is_neither_a_tiny_period_nor_an_outlying_one():
    new_word = CHANGED.tokens.n_words - 1
    corpus = with_documents(CHANGED, [[new_word] * 3, [new_word] * 60], [1899, 2025])
    time = replace(corpus.time(), outlying=np.arange(42) == 41)
    found = drift_of(corpus, time)
    assert 1919 <= int(found.drift_words.set_index(["topic", "word"])["peak"][0, corpus.new_words[-1]]) <= 1939
    assert found.eras["last"][3] == "1939"


def test_eras_share_a_topics_tokens_about_equally_and_split_no_date():
    found = drift_of(CHANGED)
    for topic, eras in found.eras.groupby("topic"):
        assert eras["tokens"].sum() == found.drift["tokens"][topic]
        assert (eras["tokens"] / eras["tokens"].sum()).to_numpy() == pytest.approx([0.25] * 4, abs=0.06)
        assert (eras["last"][:-1].to_numpy() < eras["first"][1:].to_numpy()).all()


def test_groups_take_the_place_of_eras():
    many = np.arange(800) // 4
    found = drift_of(CHANGED, grouping(many))
    assert found.drift["fdr"][0] <= 0.05
    assert found.drift["excess"].idxmax() == 0
    sizes = np.bincount(np.repeat(many, CHANGED.tokens.lengths)[CHANGED.assignments == 0])
    assert list(found.eras.query("topic == 0")["tokens"]) == sorted(sizes)[:-7:-1]
    assert found.eras["first"][0] == f"g{sizes.argmax()}"
    assert list(drift_of(CHANGED, grouping(np.arange(800) // 400)).drift["level"]) == ["drifts"] + ["steady"] * 4
    assert set(drift_of(CHANGED, grouping(np.arange(800) % 3)).drift["level"]) == {"steady"}


@pytest.mark.parametrize(
    ("corpus", "variable"),
    [
        (dated_corpus(documents=19), None),
        (dated_corpus(documents=1), None),
        (dated_corpus(documents=60, years=1), None),
        (dated_corpus(documents=60), grouping(np.arange(60))),
        (dated_corpus(documents=60), grouping(np.full(60, -1))),
    ],
    ids=["few units", "one document", "one date", "a group for each document", "no values"],
)
def test_what_cannot_be_tested_has_no_figure(corpus, variable):
    rows = drift_of(corpus, variable, n_topics=6).drift
    assert list(rows["level"]) == ["untestable"] * 6
    assert rows[["excess", "p_value", "fdr"]].isna().all(axis=None)
    assert rows["tokens"][5] == 0
    assert rows.loc[5, "mi":"q_p"].isna().all()


def test_one_period_leaves_only_the_calibrated_check():
    row = drift_of(CHANGED, CHANGED.time(100)).drift.iloc[0]
    assert (row["mi"], row["mi_rep_mean"], row["q"]) == pytest.approx((0, 0, 0), abs=1e-9)
    assert row[["mi_p", "q_p"]].isna().all()
    assert row["level"] == "drifts"


def test_results_depend_on_the_seed_alone(monkeypatch):
    fractions = []
    one = drift_of(CHANGED, progress=lambda stage, fraction: fractions.append(fraction))
    monkeypatch.setattr(drift_counts, "CHUNK_TOKENS", 1)
    other = drift_of(CHANGED, jobs=3)
    assert one.drift.equals(other.drift)
    assert one.drift_words.equals(other.drift_words)
    assert (one.drift["excess"] != drift_of(CHANGED, seed=2).drift["excess"]).all()
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@given(st.integers(0, 999), st.integers(1, 60), st.integers(1, 4), st.integers(1, 6), st.integers(1, 30))
def test_small_corpora_give_consistent_rows(seed, documents, topics, words, groups):
    corpus = lda_corpus(seed, documents=documents, topics=topics, words=words, length=3, beta=1, empty=documents // 5)
    codes = np.random.default_rng(seed).integers(-1, groups, documents)
    rows = drift_of(corpus, grouping(codes), replications=10).drift
    assert rows["tokens"].sum() == corpus.tokens.lengths[codes >= 0].sum()
    assert (rows["p_value"].between(0, 1, "right") == (rows["level"] != "untestable")).all()
    assert (np.isfinite(rows[["mi", "q", "mi_rep_sd", "q_rep_sd"]]).all(axis=1) == (rows["tokens"] > 0)).all()
