import pytest

import topiccheck as tc
from topiccheck.report.compare_charts import KINDS

from support.generated import lda_corpus
from support.resources import package, program

COLUMN = """</script><b>"year's" [a.b]"""
CORPUS = lda_corpus(5, documents=150, topics=3, words=80, length=30)
DATA = CORPUS.frame().rename(columns={"year": COLUMN}).assign(kind=CORPUS.doc_topic.argmax(axis=1))
QUICK = {"model": "gap", "iterations": 30, "replications": 10}


@pytest.fixture(scope="module")
def comparison():
    return tc.compare(DATA, topics=[2, 3], vocabulary=[100, 70], time=COLUMN, label="kind", runs=2, **QUICK)


def test_the_page_draws_every_chart_offline(comparison, tmp_path):
    comparison.save(tmp_path)
    with package("playwright.sync_api").sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        page, trouble = playwright.chromium.launch(executable_path=program("chromium"), args=quiet).new_page(), []
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_function(
            "[...document.querySelectorAll('.chart')].every(c => c.querySelector('.role-mark path'))"
        )
        text = page.inner_text("main")
        assert page.locator(".chart svg").count() == len(KINDS)
    assert trouble == []
    assert f"Topics that vary with {COLUMN}" in text
    assert "Do not compare perplexity across vocabularies" in text
    assert comparison.recommendation in text


def test_a_chart_holds_the_tables_figures_and_can_be_saved(comparison, tmp_path):
    chart = comparison.chart("perplexity")
    drawn = {(row["line"], row["x"]): row["value"] for row in chart.datasets["rows"]}
    assert drawn == pytest.approx(comparison.table.set_index(["series", "topics"])["perplexity"].to_dict(), abs=0.01)
    chart.save(tmp_path / "perplexity.svg")
    assert "70% of words" in (tmp_path / "perplexity.svg").read_text("utf-8")


def test_the_smallest_comparison_says_what_it_lacks(tmp_path):
    smallest = tc.compare(DATA, topics=3, runs=1, holdout=0, out=tmp_path, **QUICK)
    assert "There is nothing to draw" in (tmp_path / "report.html").read_text("utf-8")
    assert "Only one number of topics" in smallest._repr_html_()
    for name in KINDS:
        with pytest.raises(tc.InputError, match="which needs"):
            smallest.chart(name)
    with pytest.raises(tc.InputError, match="The charts are"):
        smallest.chart("map")
