import numpy as np
import pandas as pd
import pytest

import topiccheck as tc

from support.notes import note
from support.peers import planted, true_shares

TRUTH = planted()
WIDE = pd.DataFrame(TRUTH.topic_word, columns=["NA", "null", "1805", *TRUTH.vocabulary[3:]])
LONG = WIDE.rename_axis("topic").reset_index().melt("topic", var_name="word", value_name="probability")
TABLES = {
    "a row per topic": WIDE.to_csv(index=False),
    "with row names from 1": WIDE.set_axis(range(1, 5)).to_csv(),
    "with topics in another order": WIDE.iloc[[2, 0, 3, 1]].to_csv(),
    "with BERTopic's outliers": WIDE.reindex(range(-1, 4), fill_value=0.5).to_csv(),
    "logarithms": np.log(WIDE + 1e-300).to_csv(),
    "a row per word": WIDE.T.add_prefix("V").to_csv(sep=";", decimal=","),
    "long": LONG.sample(frac=1, random_state=0).to_csv(index=False),
    "tidytext": LONG.assign(topic=LONG["topic"] + 1).set_axis(["topic", "term", "beta"], axis=1).to_csv(),
    "MALLET's weights": LONG.assign(probability=LONG["probability"] * 900).to_csv(sep="\t", header=False, index=False),
}


@pytest.mark.parametrize("content", TABLES.values(), ids=TABLES)
def test_each_layout(tmp_path, content):
    (tmp_path / "words").write_text(content)
    found = tc.check(true_shares(TRUTH), topic_words=tmp_path / "words").word_probabilities
    np.testing.assert_allclose(found[WIDE.columns], WIDE, atol=1e-12)


def test_a_matrix_takes_its_words_from_the_word_list():
    result = tc.check(true_shares(TRUTH), topic_words=TRUTH.topic_word.T, word_list=TRUTH.vocabulary)
    np.testing.assert_allclose(result.word_probabilities[TRUTH.vocabulary], TRUTH.topic_word)


def test_what_does_not_fit_is_refused():
    shares, counts = true_shares(TRUTH), TRUTH.tokens.counts()
    for arguments, message in [
        ({"topic_words": WIDE[:3]}, "words of 3 topics"),
        ({"topic_words": WIDE - 0.001}, "negative weights.*Leave out"),
        ({"topic_words": LONG, "corpus": counts}, "Add --word-list"),
        ({"topic_words": WIDE.iloc[:, ::-1], "corpus": counts}, "do not fit the words"),
        ({"topic_words": WIDE, "corpus": counts[::-1]}, "do not fit the words"),
    ]:
        with pytest.raises(tc.InputError, match=message):
            tc.check(shares, runs=1, **arguments)


def test_top_words_alone_get_a_warning():
    top = LONG.sort_values("probability").groupby("topic").tail(10)
    assert "10 words" in note(tc.check(true_shares(TRUTH), topic_words=top), "top-words-only")
