import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support.generated import dated_corpus

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def corpus(tmp_path):
    made = dated_corpus(documents=80, topics=3, words_per_topic=20, length=30)
    made.frame().assign(label=made.doc_topic.argmax(axis=1), volume=made.years // 10).to_csv(tmp_path / "corpus.csv")
    return tmp_path / "corpus.csv"


def run(script, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [script, *map(str, arguments), "--topics", "3", "--iterations", "5"])
    return runpy.run_path(str(EXAMPLES / script), run_name="__main__")


def test_de_waal_and_barnard(corpus, tmp_path, monkeypatch):
    script = run("de_waal_barnard.py", monkeypatch, corpus, "--out", tmp_path)
    tables = pd.read_csv(tmp_path / "tables.csv").set_index(["model", "measure"])
    assert tables.loc[[("lda", "documents"), ("gap", "documents"), ("lda", "labels")], "mean"].between(0, 1).all()
    assert list(pd.read_csv(tmp_path / "figure-6.csv")["vocabulary"]) == [100, 90, 80, 70, 60, 50, 40, 30]
    assert "test set" in (tmp_path / "figure-6.svg").read_text("utf-8")

    # Three runs number the same topics differently, and each topic scores the same in every pair.
    orders, scores = np.array([[0, 1, 2], [2, 0, 1], [1, 0, 2]]), [0.2, 0.9, 0.5]
    pairs = [{"first": a, "second": b, "topic": orders[a], "match": orders[b]} for a, b in [(0, 1), (0, 2), (1, 2)]]
    matches = pd.concat([pd.DataFrame(pair).assign(score=scores) for pair in pairs])
    np.testing.assert_allclose(script["repeatability"](matches), [1, 1, 1])


def test_mimno_and_blei(corpus, tmp_path, monkeypatch, capsys):
    run("mimno_blei.py", monkeypatch, corpus, "--out", tmp_path)
    drift = pd.read_csv(tmp_path / "drift-3.csv")
    assert f"{((drift['mi'] - drift['mi_rep_mean']) / drift['mi_rep_sd']).mean():.3f}" in capsys.readouterr().out
    assert "K = 3" in (tmp_path / "figure-1.svg").read_text("utf-8")
    assert (tmp_path / "figure-2.png").stat().st_size > 0
