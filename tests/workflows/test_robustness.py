"""compare of a saved result, and a new fit of its texts."""

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.workflows.fitting.refit import refit

from support.generated import made_up_words
from support.studies import speeches, table_files

QUICK = {"runs": 8, "iterations": 150, "replications": 10, "jobs": 1}
WORDS = np.array(made_up_words(140))


def planted(seed, documents=400):
    """Five subjects. Party b says more of subject 0, and subject 1 rises. Subject 2 is 1910's alone, or nearly.

    Both parties say as much of subject 4, but in partly different words, which only a sixth topic can set apart.
    """
    random = np.random.default_rng(seed)
    party, year = np.arange(documents) % 2, np.arange(documents) * 20 // documents
    prior = np.full((documents, 4), 0.2)
    prior[:, 0] *= np.where(party, 2, 0.5)
    prior[:, 1] *= 0.2 + year / 10
    prior[:, 2] *= np.where(year == 10, 15, 0.5)
    texts = []
    for own, side in zip(prior, party, strict=True):
        shares = random.dirichlet(own)
        last = random.beta(0.4, 1)
        subject = random.choice(5, 60, p=[*shares * (1 - last), last])
        partisan = (subject == 4) & (random.random(60) < 0.4)
        texts.append(" ".join(WORDS[20 * np.where(partisan, 5 + side, subject) + random.integers(20, size=60)]))
    return pd.DataFrame(
        {"text": texts, "party": np.array(["a", "b"])[party], "year": 1900 + year, "id": range(documents)}
    )


def topic_of(result, block):
    return int(result.word_probabilities[WORDS[20 * block : 20 * block + 20]].sum(axis=1).idxmax())


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    out = tmp_path_factory.mktemp("saved")
    result = tc.audit(planted(2), topics=6, time="year", by="party", unit="id", **QUICK)
    halves = [topic_of(result, 5), topic_of(result, 6)]
    result = result.ask(themes={"Both": halves}, names={topic_of(result, 0): "Zero"}, set_aside=topic_of(result, 3))
    result.save(out)
    return result, out


@pytest.fixture(scope="module")
def followed(saved, tmp_path_factory):
    out = tmp_path_factory.mktemp("followed")
    return tc.compare(saved[1], topics=[5, 8], documents=80, out=out, jobs=1), out


def conclusions(comparison, topic):
    return comparison.findings[comparison.findings["topic"] == topic].set_index("finding")["conclusion"]


def test_a_planted_finding_is_robust_and_one_of_a_single_number_of_topics_is_not(saved, followed):
    result, comparison = saved[0], followed[0]
    assert conclusions(comparison, topic_of(result, 0))["party: b against a"] == "robust"
    assert conclusions(comparison, topic_of(result, 1))["curve"] == "robust"
    assert conclusions(comparison, topic_of(result, 2))["curve"] == "robust"
    assert topic_of(result, 5) != topic_of(result, 6)
    for half in (5, 6):
        assert conclusions(comparison, topic_of(result, half))["party: b against a"] == "not robust"
    assert set(comparison.findings.query("name == 'Both'")["conclusion"]) == {"no finding"}
    assert set(conclusions(comparison, topic_of(result, 3))) == {"set aside"}


def test_the_saved_result_is_the_first_fit_and_stays_as_it_was(saved, followed, tmp_path):
    (result, folder), (comparison, out) = saved, followed
    assert comparison.table["fit"].tolist() == ["saved result", "5 topics", "8 topics", "80% of the documents"]
    own = comparison.estimates.query("fit == 'saved result' and finding != 'curve'").dropna(subset="topic")
    assert own["estimate"].tolist() == pytest.approx(result.effects["estimate"].tolist())
    assert {"robustness.csv", "robustness_estimates.csv", "robustness_curves.csv"} < table_files(out).keys()
    with pytest.raises(tc.InputError, match="holds a result"):
        tc.compare(folder, out=folder)


def test_one_chart_has_the_curve_and_the_effect_of_every_fit(followed, tmp_path):
    chart = followed[0].chart("robustness", topic="zero")
    drawn = pd.DataFrame(chart.data["values"])
    assert drawn.groupby("finding")["fit"].nunique().tolist() == [4, 4]
    estimates = followed[0].estimates.query("name == 'Zero' and finding != 'curve'")["estimate"]
    assert drawn["value"][drawn["x"].isna()].tolist() == pytest.approx(estimates.tolist(), abs=1e-3)
    chart.save(tmp_path / "chart.svg")
    assert "80% of the documents" in (tmp_path / "chart.svg").read_text("utf-8")


def test_a_divided_topic_is_divided_in_the_other_fits_too():
    result = tc.audit(planted(2), topics=5, by="party", **QUICK)
    result = result.ask(divide=topic_of(result, 4))
    assert conclusions(tc.compare(result, topics=5), 5)["party: b against a"] == "robust"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"split": 20}, "cannot change"), ({"topcs": 3}, "Did you mean topics"), ({"topics": 1000}, "only 400 documents")],
)
def test_what_cannot_be_followed_is_refused(saved, options, message):
    with pytest.raises(tc.InputError, match=message):
        tc.compare(saved[0], **options)


def test_fitting_again_with_more_stop_words_equals_an_audit_of_the_input(tmp_path):
    data, options = speeches(), QUICK | {"topics": 3, "iterations": 20, "by": "party", "holdout": 0.2}
    data.loc[7, "text"] = "ship ship"
    changes = {"more_stopwords": ["ship"], "keywords": {"Farms": ["corn", "wheat"]}}
    first = tc.audit(data, more_stopwords=["navy"], out=tmp_path / "first", **options)
    first.sample(20)
    again = refit(tmp_path / "first", tmp_path / "again", **changes)
    fresh = tc.audit(data, **options, **changes | {"more_stopwords": ["navy", "ship"]})
    assert not {"ship", "navy"} & set(again.word_probabilities)
    assert again.topics["name"].tolist() == ["Farms", "", ""]
    assert again.documents["dropped"][7] == fresh.documents["dropped"][7] != ""
    assert len(tc.load(tmp_path / "again")._study.coding.draws) == 1
    options["holdout"] = 0
    tc.audit(data, more_stopwords=["navy"], out=tmp_path / "first", **options)
    again = refit(tmp_path / "first", **changes)
    fresh = tc.audit(data, **options, **changes | {"more_stopwords": ["navy", "ship"]})
    for name in ("documents", "topics", "effects"):
        pd.testing.assert_frame_equal(getattr(again, name), getattr(fresh, name))
