import numpy as np
import pandas as pd
import pytest

from topiccheck.checks.settings.recommend import recommend


@pytest.mark.parametrize(
    ("perplexity", "stable", "expected", "words"),
    [
        ([900, 800, 799, 805], [4, 9, 10, 8], 10, "No larger number"),
        ([900, 800, 700, 600], [4, 9, 9, 7], 10, "No larger number"),
        ([900, 800, 790, 600], [4, 9, 8, 15], 40, "largest tried"),
        ([900, 901, 902, 903], [4, 9, 15, 20], 5, "smallest tried"),
        ([900, 800, 700, 600], [0, 0, 0, 0], 5, "weak advice"),
        (np.nan, [4, 9, 15, 15], 20, "gives more stable topics."),
        ([900, 800, 700, 699], np.nan, 20, "gives a perplexity over 1% lower."),
        (np.nan, np.nan, None, "Raise --runs"),
    ],
)
def test_more_topics_must_bring_both_gains(perplexity, stable, expected, words):
    series = pd.DataFrame({"topics": [5, 10, 20, 40], "perplexity": perplexity, "stable_topics": stable})
    topics, sentence = recommend(series[::-1])
    assert topics == expected
    assert words in sentence
