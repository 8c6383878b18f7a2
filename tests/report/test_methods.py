import re

import bibtexparser
import pytest

import topiccheck as tc
from topiccheck.report.prose.methods import write_methods
from topiccheck.report.prose.references import WORKS

from support.findings import made_up_study
from support.studies import speeches


def written(**settings):
    return write_methods(made_up_study(each=1, **settings)).text


def cited(paragraph):
    return {work.surnames[0] for work in WORKS if work.cited_in(paragraph)}


def test_the_paragraph_states_the_settings_and_results():
    options = {"iterations": 750, "seed": 9, "min_count": 5, "replications": 200}
    paragraph = written(options=options | {"where": ["year>=1800"]})
    for fact in [
        "1,300 documents dated 1800 to 1811 (250,000 tokens of 4,000 distinct words)",
        "words seen fewer than 5 times",
        "With 6 topics, we made 4 runs of latent Dirichlet allocation",
        "each of 750 iterations (seed 9)",
        "re-estimated every 20 iterations",
        "was 0.71",
        "rows with “year>=1800”",
        "pooled all their topics",
        "reproducibility is",
        "continuity is",
        "A topic is sound if it passes.",
        "The bar for focus was 0.2,",
        "Two documents are empty.",
        "2 topics into 1 theme",
        "We smoothed the shares.",
        "We regressed the shares.",
        "200 replications",
        "in each year",
        "rated 2 topics sound",
    ]:
        assert fact in paragraph
    assert cited(paragraph) == {"Benjamini", "Blei", "de Waal", "Kuhn", "Mimno", "Minka"}
    assert "Bayesian checking for topic models. Proceedings of the 2011 Conference" in paragraph
    assert "Mimno, D. and Blei, D. (n.d.). Measuring confidence" in paragraph


def test_the_paragraph_is_short_and_every_citation_has_a_reference():
    options = {"topics": 3, "runs": 2, "iterations": 10, "replications": 10, "jobs": 1, "time": "year", "by": "party"}
    result = tc.audit(speeches(), themes={"Land": [1, 2]}, set_aside=0, split="sentences", **options)
    methods = write_methods(result._study)
    assert 120 < len(methods.paragraph.split()) < 230
    for fact in ["1 theme", "set 1 topic aside", "had not converged", "“party”"]:
        assert fact in methods.paragraph
    for bar in ["reproducibility of 0.9 or more", "continuity of 0.85 or more", "reproducibility is below 0.6"]:
        assert bar in methods.text
    assert not re.search("plainly|owns|None|nan|sentences:", methods.text)
    for citation in re.findall(
        r"(?:de )?[A-Z][\w, ]+? \(?(?:19|20)\d\d(?=[);])", methods.text.partition("References")[0]
    ):
        assert any(work.cited_in(citation) for work in methods.works), citation
    library = bibtexparser.parse_string(methods.bibtex)
    assert len({entry.key for entry in library.entries}) == len(methods.works)
    assert f"version {tc.__version__}" in library.entries_dict["topiccheck"]["howpublished"]


def test_a_real_audit_names_its_units_and_how_its_words_were_cut():
    options = {"topics": 3, "runs": 2, "iterations": 10, "replications": 10, "jobs": 1, "model": "gap"}
    result = tc.audit(speeches(), time="year", tokenizer=str.split, phrases=["ship navy"], **options)
    paragraph = write_methods(result._study).text
    for fact in ["dated 1800 to 1803", '120 texts for "year"', "tokenizer of our own", "1 phrase"]:
        assert fact in paragraph


def test_it_claims_and_cites_only_what_was_done():
    options = {"model": "gap", "stopwords": "none"}
    paragraph = written(runs=1, time=None, by=None, extras=False, options=options)
    assert "1 run of the Gamma-Poisson model" in paragraph
    for claim in ["Gibbs", "re-estimated", "consensus", "stop words", "replications", "intervals", "perplexity"]:
        assert claim not in paragraph
    assert cited(paragraph) == {"Canny"}


def test_drift_is_not_said_to_be_tested_within_one_period():
    assert "replications" not in written(periods=1, by=None)


def test_a_given_model_is_not_said_to_be_ours():
    paragraph = written(words=False)
    assert "fitted beforehand" in paragraph
    assert "the model and its 3 other runs" in paragraph
    assert "we made" not in paragraph


@pytest.mark.parametrize(
    ("years", "name"),
    [
        (1 / 8784, "hour"),
        (1 / 366, "day"),
        (28 / 365, "month"),
        (90 / 365, "quarter"),
        (10, "decade"),
        (11, "period of 11 years"),
    ],
)
def test_the_period_is_named_from_the_dates(years, name):
    dates = [(str(step), 1800 + step * years, step, False) for step in (0, 1)]
    assert f"in each {name};" in written(dates=dates, by=None)
