import numpy as np
import pandas as pd
import pytest

from topiccheck.checks.settings.recommend import recommend

FALLING = [900, 800, 700, 600]


@pytest.mark.parametrize(
    ("sound", "share", "perplexity", "expected", "words"),
    [
        ([4, 9, 15, 18], [0.9, 0.9, 0.8, 0.4], FALLING, 20, "leaves 5 topics not sound, and 1 of those unreliable"),
        ([4, 9, 15, 18], [0.9, 0.9, 0.8, 0.4], FALLING, 20, "With 40 topics you get 18 sound topics, holding 40%"),
        ([4, 9, 15, 18], [0.9, 0.9, 0.8, 0.4], FALLING, 20, "perplexity of 600 against 700"),
        ([4, 9, 15, 16], [0.9, 0.9, 0.8, 0.8], np.nan, 20, "15 sound topics, holding 80% of the text"),
        ([4, 9, 15, 18], [0.9, 0.9, 0.8, 0.4], FALLING, 20, "scores 12.00, clearly ahead of 8.10 with 10 topics"),
        ([4, 5, 10, 9], [0.9, 0.89, 0.43, 0.2], FALLING, 10, "4.45 against 4.30 with 20 topics. That is a near tie"),
        ([4, 5, 10, 9], [0.9, 0.86, 0.445, 0.2], FALLING, 10, "4.30 against 4.45 with 20 topics. That is a near tie"),
        ([4, 9, 15, 30], [0.9, 0.9, 0.8, 0.8], FALLING, 40, "largest number tried"),
        ([5, 5, 4, 3], [1, 0.6, 0.3, 0.1], FALLING, 5, "smallest number tried"),
        (0, 0, [900, 800, 799, 805], 10, "weak advice"),
        (np.nan, np.nan, [900, 800, 700, 699], 20, "Raise --runs"),
        (np.nan, np.nan, np.nan, None, "Raise --runs"),
    ],
)
def test_the_choice_follows_what_can_be_used_and_gives_the_case_against(sound, share, perplexity, expected, words):
    figures = {"sound_topics": sound, "sound_share": share, "perplexity": perplexity, "unreliable_topics": 1}
    topics, sentence = recommend(pd.DataFrame({"topics": [5, 10, 20, 40], "converged": True} | figures)[::-1])
    assert topics == expected
    assert words in sentence
