from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import topiccheck as tc
from topiccheck.checks.trends.framing import compare_wordings
from topiccheck.checks.trends.units import UnitCounts

from support.wordings import planted_wordings

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_without_scatter_between_units_the_interval_is_the_exact_one_for_two_counts():
    counts = np.tile(np.array([[3, 1], [1, 0]], np.float32), (1000, 1))
    units = UnitCounts(sparse.csr_array(counts), np.tile([100.0, 50], 1000), np.arange(2000) % 2, 2, np.arange(2000))
    used, unused = compare_wordings(units).itertuples()
    low, high = stats.binomtest(3000, 4000).proportion_ci()
    assert (used.rate, used.reference_rate, used.ratio) == pytest.approx((0.03, 0.02, 1.5))
    assert (used.low, used.high) == pytest.approx((low / (1 - low) / 2, high / (1 - high) / 2), rel=1e-3)
    assert 50 < unused.low < unused.ratio == unused.high == np.inf


@pytest.mark.parametrize(("n_units", "spread"), [(16, 0.5), (60, 2)])
def test_a_few_speakers_favourite_words_are_not_discoveries(n_units, spread):
    random = np.random.default_rng(0)
    tables = [compare_wordings(planted_wordings(n_units, spread, 1, random)[0]) for _ in range(40)]
    assert np.mean([(table["fdr"] <= 0.05).any() for table in tables]) <= 0.05
    rows = pd.concat(tables)
    assert ((rows["low"] > 1) == (rows["p_value"] < 0.05)).all()
    assert rows.eval("low <= ratio <= high").all()


def test_planted_words_are_found_and_their_intervals_hold_the_truth():
    units, ratio = planted_wordings(200, 0.5, 0.5, np.random.default_rng(1), planted=10)
    rows = compare_wordings(units)
    truth = ratio[rows["word"]] ** (1 - 2 * rows["group"])
    assert (rows["fdr"][truth > 1] <= 0.05).sum() == 10
    assert ((rows["low"] <= truth) & (truth <= rows["high"])).mean() >= 0.93
    unused = replace(units, counts=sparse.csr_array(units.counts.toarray() * (np.arange(100) > 0)))
    assert 0 not in compare_wordings(unused)["word"].tolist()


@pytest.fixture(scope="module")
def result():
    """On the sea, red says "navy" and blue "fleet", and "steam" follows "sail". One speaker alone says "kraken"."""
    random, rows = np.random.default_rng(2), []
    sea, land = (np.array([f"{stem}{letter}" for letter in "abcdefgh"]) for stem in ("sea", "land"))
    for text in range(240):
        party, year, speaker = ("red", "blue")[text // 2 % 2], 1900 + text // 8, max(text // 2 % 60, text // 2 % 2)
        speaker = 0 if party == "red" and text % 16 < 8 else speaker
        own = ["navy" if party == "red" else "fleet", "sail" if year < 1915 else "steam"] + ["kraken"] * (speaker == 0)
        words = random.choice(land if text % 2 else [*sea, *own], 60)
        rows.append({"text": " ".join(words), "party": party, "year": year, "speaker": speaker})
    options = {"topics": 2, "runs": 2, "iterations": 40, "replications": 10, "jobs": 1}
    texts = pd.DataFrame(rows).eval("weight = 1 + 9 * (speaker == 0)")
    return tc.audit(texts, time="year", by="party", unit="speaker", **options)


def discoveries(table):
    return set(table.query("fdr <= 0.01")[["group", "word"]].itertuples(index=False, name=None))


def test_an_audit_finds_each_partys_and_eras_words_but_not_one_speakers(result):
    planted = {("red", "navy"), ("blue", "fleet"), ("1900..1914", "sail"), ("1915..1929", "steam")}
    assert discoveries(result.framing) == planted
    assert ("red", "kraken") in discoveries(result.ask(unit=None).framing)
    themed = result.ask(themes={"All": [0, 1]})
    assert discoveries(themed.theme_framing) == planted
    assert "navy " in {row["word"] for row in themed.chart("framing", topic="All").data["values"]}


def test_counts_are_the_topics_tokens_and_survey_weights_move_the_rates(result):
    corpus, model = result._study.corpus, result._study.ensemble.reported
    tokens = corpus.table.loc[corpus.rows.repeat(corpus.tokens.lengths), ["party"]]
    tokens = tokens.assign(word=np.array(corpus.vocabulary)[corpus.tokens.words], topic=model.assignments)
    counts = tokens.value_counts()
    plain, weighted = (result.ask(weights=one).framing.query("variable == 'party'") for one in (None, "weight"))
    for _, row in pd.concat([plain, weighted]).iterrows():
        assert row["count"] == counts[row["group"], row["word"], row["topic"]]
    before, after = (one.query("word == 'kraken'")["rate"].max() for one in (plain, weighted))
    assert after > 3 * before


def test_units_of_one_length_count_by_their_survey_weights():
    random, group = np.random.default_rng(3), np.arange(20) % 2
    counts, weights = random.integers(1, 9, (20, 3)).astype(np.float32), random.uniform(0.5, 2, 20)
    plain, weighted = (
        UnitCounts(sparse.csr_array(counts * one[:, None].astype(np.float32)), 50 * one, group, 2, np.arange(20))
        for one in (np.ones(20), weights)
    )
    for row in compare_wordings(plain, weighted).itertuples():
        own = group == row.group
        assert row.rate == pytest.approx(np.average(counts[own, row.word] / 50, weights=weights[own]), rel=1e-5)


def test_groups_of_too_few_units_are_not_compared(result):
    assert set(result.ask(unit="party").framing["variable"]) == set()
