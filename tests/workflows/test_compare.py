import html
import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.build import build_corpus
from topiccheck.ensemble import schedule, waves
from topiccheck.ensemble.grid import reduce_corpus
from topiccheck.models import gap
from topiccheck.options import Options

from support.generated import dated_corpus, lda_corpus
from support.notes import codes

CORPUS = lda_corpus(5, documents=200, topics=4, words=150, length=50, alpha=0.1)
DATA = CORPUS.frame().assign(kind=CORPUS.doc_topic.argmax(axis=1))
QUICK = {"runs": 3, "iterations": 60}


@pytest.fixture(scope="module")
def grid():
    return tc.compare(DATA, topics="4, 2", model=["lda", "gap"], vocabulary=[100, 50], label="kind", **QUICK)


def test_a_row_for_each_setting(grid):
    table = grid.table
    fixed = "model topics vocabulary documents stability stability_holdout agreement perplexity"
    assert list(table.columns[:8]) == fixed.split()
    assert table[["model", "topics", "vocabulary"]].to_numpy().tolist() == [
        [model, topics, kept] for model in ("lda", "gap") for topics in (4, 2) for kept in (100, 50)
    ]
    planted = table[table["topics"] == 4]
    assert planted["agreement"].iloc[0] == 1
    assert planted["agreement"].iloc[1:].between(0.8, 0.9999).all()
    assert (planted[["label_correlation", "label_accuracy"]] > 0.7).all(axis=None)
    assert (table["recommended"] == (table["topics"] == 4)).all()
    assert grid.topics.groupby(["series", "topics"]).size().tolist() == [2, 4] * 4


def test_a_smaller_vocabulary_lowers_perplexity_and_brings_a_warning(grid):
    whole, half = (grid.table.query(f"vocabulary == {kept}")["perplexity"].to_numpy() for kept in (100, 50))
    assert (half < whole).all()
    assert "perplexity-across-vocabularies" in codes(grid)


def test_a_setting_scores_as_its_audit_does():
    data, options = dated_corpus(1, documents=400, change=0.3).frame(), {"topics": 5, "time": "year", **QUICK}
    row, result = tc.compare(data, **options).table.iloc[0], tc.audit(data, holdout=0.2, **options)
    for name in ("stability", "stability_holdout"):
        assert row[name] == pytest.approx(result.summary[name])
    assert row["stability_sd"] == pytest.approx(tc.stability(result).pairs["score"].std(), abs=1e-5)
    drift = result.drift
    assert row["drifting_topics_year"] == drift["level"].isin(["drifts", "strong"]).sum() > 0
    assert row["mi_sds_year"] == pytest.approx(((drift["mi"] - drift["mi_rep_mean"]) / drift["mi_rep_sd"]).mean())


def test_settings_do_not_agree_by_sharing_a_start():
    noise = lda_corpus(0, documents=200, topics=1, words=200, length=30, beta=5).frame()
    table = tc.compare(noise, topics=6, model="gap", alpha=[0.1, 0.1001], runs=1, iterations=30, holdout=0).table
    assert table["agreement"][1] < 0.5


@pytest.mark.parametrize("planted", [5, 10, 25])
def test_the_planted_number_of_topics_or_the_next_is_recommended(planted):
    sizes = [3, 5, 7, 10, 15, 25, 40]
    data = lda_corpus(planted, documents=400, topics=planted, words=400, length=50, alpha=0.1).frame()
    found = tc.compare(data, topics=sizes, runs=4, iterations=80)
    (topics,) = found.table.query("recommended")["topics"]
    assert topics in sizes[sizes.index(planted) :][:2]
    assert found.recommendation.startswith(f"Use {topics} topics")


def test_parts_of_a_corpus_are_nested_and_keep_their_words():
    corpus = build_corpus(DATA, Options(holdout=0.2, min_count=1))[0]
    large, small = reduce_corpus(corpus, 80, 80, 1), reduce_corpus(corpus, 10, 50, 1)
    assert set(small.vocabulary) < set(large.vocabulary)
    assert set(small.rows) < set(large.rows)
    assert (len(large.rows), len(large.vocabulary)) == (128, round(0.8 * len(corpus.vocabulary)))
    for rows, tokens in ((small.rows, small.tokens), (small.holdout_rows, small.holdout)):
        texts = [[word for word in text.split() if word in small.vocabulary] for text in DATA["text"][rows]]
        assert texts == [list(part) for part in np.split(np.array(small.vocabulary)[tokens.words], tokens.starts[1:-1])]
        assert all(texts)


def test_settings_share_the_workers_and_give_the_same_figures():
    options = {"topics": [3, 4], "documents": [100, 70], "by": "kind", "runs": 2, "iterations": 20}
    fractions = []
    with ThreadPoolExecutor(3) as threads:
        spread = tc.compare(DATA, executor=threads, jobs=3, progress=lambda *seen: fractions.append(seen), **options)
    pd.testing.assert_frame_equal(spread.table, tc.compare(DATA, jobs=1, **options).table)
    overall = [fraction for stage, fraction in fractions if stage == "Comparing"]
    assert overall == sorted(overall)
    assert overall[-1] == 1


def test_an_interrupted_comparison_resumes(tmp_path, monkeypatch):
    options = {"topics": [3, 4], "model": "gap", "runs": 2, "iterations": 10, "jobs": 1}
    unbroken, advance, sweeps = tc.compare(DATA, **options), gap.advance, []

    def failing_once(tokens, settings, states, *rest):
        sweeps.append(states[0].sweep)
        if len(sweeps) == 35:
            raise KeyboardInterrupt
        return advance(tokens, settings, states, *rest)

    monkeypatch.setattr(schedule, "STRETCHES", (-1.0,))  # a checkpoint after every iteration
    monkeypatch.setattr(gap, "advance", failing_once)
    with pytest.raises(KeyboardInterrupt):
        tc.compare(DATA, out=tmp_path, **options)
    assert not (tmp_path / "compare.csv").exists()
    pd.testing.assert_frame_equal(tc.compare(DATA, out=tmp_path, **options).table, unbroken.table)
    assert len(sweeps) <= 42  # 40 iterations, the failed one, and one that was not yet saved


def test_saved_files(grid, tmp_path):
    grid.save(tmp_path)
    expected = pd.read_csv(io.StringIO(grid.table.to_csv(index=False)))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "compare.csv"), expected)
    assert len(pd.read_csv(tmp_path / "compare_topics.csv")) == len(grid.topics)
    assert json.loads((tmp_path / "compare.json").read_text())["options"]["topics"] == [4, 2]
    assert grid.recommendation in html.unescape((tmp_path / "report.html").read_text("utf-8"))


def test_without_a_list_three_numbers_are_tried():
    found = tc.compare(DATA, runs=2, iterations=5)
    assert len(found.table) == 3
    assert any(note.text.startswith("Trying") for note in found.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": [3, 0]}, "--topics must be"),
        ({"topics": "3,many"}, "--topics must be"),
        ({"topics": []}, "--topics lists nothing"),
        ({"topics": [3, 100], "documents": [100, 50]}, "only 80 documents"),
        ({"model": "lda,nmf"}, "--model must be"),
        ({"alpha": [0.1, -1]}, "--alpha must be"),
        ({"vocabulary": [1.0, 0.8]}, "percent kept"),
        ({"documents": [100, 101]}, "percent kept"),
        ({"vocabulary": [100, 1]}, "too little to model"),
        ({"topics": range(2, 50), "documents": range(50, 100)}, "more than 1,000 settings"),
        ({"label": "absent"}, "absent"),
        ({"names": ["a"]}, "not an option"),
    ],
)
def test_every_setting_is_checked_before_any_is_fitted(options, message, monkeypatch):
    monkeypatch.setattr(waves, "fit_ensemble", lambda *arguments: pytest.fail("fitted"))
    with pytest.raises(tc.InputError, match=message):
        tc.compare(DATA, **options)
