import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import topiccheck as tc
from topiccheck.report.prose.methods import write_methods

RANDOM = np.random.default_rng(1)
WORDS = np.array([f"w{number}" for number in range(90)]).reshape(3, 30)
ANSWERS = pd.DataFrame(
    {
        "text": [" ".join(RANDOM.choice(WORDS[row % 7 % 3], 900 if row == 0 else 9 + row % 40)) for row in range(90)],
        "party": np.resize(["con", "lab"], 90),
        "year": 2000 + np.arange(90) // 15,
        "weight": 1 + np.arange(90) % 5,
    }
)


@pytest.fixture(scope="module")
def by_word():
    fit = {"topics": 3, "runs": 1, "iterations": 20, "replications": 10, "jobs": 1}
    return tc.audit(ANSWERS, split=20, by="party", time="year", period="year", unit="id", **fit)


@pytest.mark.parametrize("weights", [None, "weight"])
def test_per_text_gives_the_means_of_whole_texts(by_word, weights):
    result = by_word.ask(weights=weights).ask(per="text")
    texts = ANSWERS.assign(share=result.text_shares["topic_0"], weight=ANSWERS["weight"] if weights else 1)
    means = texts.groupby("year").apply(lambda year: np.average(year["share"], weights=year["weight"]))
    np.testing.assert_allclose(result.curves.query("topic == 0")["share"], means, atol=1e-6)
    expected = smf.wls("share ~ party", texts, weights=texts["weight"]).fit().params
    np.testing.assert_allclose(result.effects.query("topic == 0")["estimate"], expected.iloc[1], atol=1e-6)


def test_the_methods_say_what_counted_and_the_default_comes_back(by_word):
    by_text = by_word.ask(per="text")
    assert "Each whole text counted equally" in write_methods(by_text._study).text
    assert "Each word counted equally" in write_methods(by_word._study).text
    assert not np.allclose(by_text.effects["estimate"], by_word.effects["estimate"], atol=0.01)
    pd.testing.assert_frame_equal(by_text.ask(per=None).effects, by_word.effects)


def test_the_intervals_per_text_are_those_of_statsmodels():
    shares = RANDOM.dirichlet(np.ones(3), 90)
    result = tc.check(shares, corpus=ANSWERS, by="party", unit="id", per="text", runs=1, jobs=1)
    expected = smf.ols("share ~ party", ANSWERS.assign(share=shares[:, 0])).fit(cov_type="HC2", use_t=True)
    np.testing.assert_allclose(
        result.effects.query("topic == 0")[["low", "high"]].iloc[0], expected.conf_int().iloc[1], atol=1e-3
    )
