import pytest

from topiccheck.report.methods import methods_paragraph, references

from support.findings import made_up_findings


def cited(findings):
    return {entry.split(",")[0] for entry in references(findings)}


def test_the_paragraph_states_the_settings_and_results():
    options = {"iterations": 750, "seed": 9, "min_count": 5, "stable_threshold": 0.85, "replications": 200}
    findings = made_up_findings(options=options)
    paragraph = methods_paragraph(findings)
    for fact in [
        "1,300 documents (250,000 tokens of 4,000 distinct words)",
        "words seen fewer than 5 times",
        "With 6 topics, we made 4 runs of latent Dirichlet allocation",
        "each of 750 iterations (seed 9)",
        "re-estimated every 20 iterations",
        "was 0.71",
        "reached 0.85",
        "200 replications",
        "in each year",
        "rated 2 topics sound",
    ]:
        assert fact in paragraph
    assert cited(findings) == {"Benjamini", "Blei", "de Waal", "Kuhn", "Mimno"}


def test_it_claims_and_cites_only_what_was_done():
    options = {"model": "gap", "stopwords": "none"}
    findings = made_up_findings(runs=1, time=None, by=None, extras=False, options=options)
    paragraph = methods_paragraph(findings)
    assert "1 run of the Gamma-Poisson model" in paragraph
    for claim in ["Gibbs", "re-estimated", "consensus", "stop words", "replications", "intervals", "perplexity"]:
        assert claim not in paragraph
    assert cited(findings) == {"Canny"}


def test_drift_is_not_said_to_be_tested_within_one_period():
    assert "replications" not in methods_paragraph(made_up_findings(periods=1, by=None))


def test_a_given_model_is_not_said_to_be_ours():
    paragraph = methods_paragraph(made_up_findings(words=False))
    assert "fitted beforehand" in paragraph
    assert "the model and its 3 other runs" in paragraph
    assert "we made" not in paragraph


@pytest.mark.parametrize(
    ("years", "name"),
    [(1 / 366, "day"), (28 / 365, "month"), (90 / 365, "quarter"), (10, "decade"), (11, "period of 11 years")],
)
def test_the_period_is_named_from_the_dates(years, name):
    dates = [(str(step), 1800 + step * years, step, False) for step in (0, 1)]
    assert f"in each {name}," in methods_paragraph(made_up_findings(dates=dates, by=None))
