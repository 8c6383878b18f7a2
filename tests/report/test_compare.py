import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.report.charts.compare import KINDS
from topiccheck.report.page.lineage import family_rows

from support.generated import lda_corpus

COLUMN = """</script><b>"year's" [a.b]"""
CORPUS = lda_corpus(5, documents=150, topics=3, words=80, length=30)
DATA = CORPUS.frame().rename(columns={"year": COLUMN}).assign(kind=CORPUS.doc_topic.argmax(axis=1))
QUICK = {"model": "gap", "iterations": 30, "replications": 10}


@pytest.fixture(scope="module")
def comparison():
    return tc.compare(DATA, topics=[2, 3], vocabulary=[100, 70], time=COLUMN, label="kind", runs=2, **QUICK)


def test_topics_stand_beside_the_topic_that_they_came_from():
    parents = {"parent": [None, None, 1, 1, 0], "parent_correlation": [np.nan, np.nan, 0.6, 0.8, 0.2]}
    rows = family_rows(pd.DataFrame({"topics": [2, 2, 3, 3, 3], "topic": [0, 1, 0, 1, 2], **parents}))
    shown = [[cell and (cell["topics"], cell["topic"], cell["span"]) for cell in row] for row in rows]
    assert shown == [[(2, 0, 1), None], [(2, 1, 2), (3, 1, 1)], [(3, 0, 1)], [None, (3, 2, 1)]]


def test_a_chart_holds_the_tables_figures_and_can_be_saved(comparison, tmp_path):
    chart = comparison.chart("perplexity")
    drawn = {(row["line"], row["x"]): row["value"] for row in chart.data["values"]}
    assert drawn == pytest.approx(comparison.table.set_index(["series", "topics"])["perplexity"].to_dict(), abs=0.01)
    chart.save(tmp_path / "perplexity.svg")
    assert "70% of words" in (tmp_path / "perplexity.svg").read_text("utf-8")


def test_the_smallest_comparison_says_what_it_lacks(tmp_path):
    smallest = tc.compare(DATA, topics=3, runs=1, holdout=0, out=tmp_path, **QUICK)
    assert "There is nothing to draw" in (tmp_path / "report.html").read_text("utf-8")
    assert "Only one number of topics" in smallest._repr_html_()
    for name in KINDS.keys() - {"coherence_exclusivity"}:
        with pytest.raises(tc.InputError, match="which needs"):
            smallest.chart(name)
    with pytest.raises(tc.InputError, match="The charts are"):
        smallest.chart("map")
