"""A user's names, themes and keywords stay with the topics that they were meant for."""

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks.topics.keywords import on_keywords
from topiccheck.corpus.types import Tokens
from topiccheck.judgements.names import read_labels
from topiccheck.options import Options

from support.generated import dated_corpus
from support.inputs import saved

TRUTH = dated_corpus(documents=200, topics=4)
FIT = {"topics": 4, "runs": 2, "iterations": 60, "jobs": 1}
STRANGE = pd.DataFrame({"topic": [0], "name": "Climate", "theme": "Nature", "words": "carbon warming emissions sea"})


@pytest.fixture(scope="module")
def result():
    return tc.audit(TRUTH.frame(), **FIT)


def warnings(result):
    return " ".join(note["text"] for note in result.summary["notes"] if note["kind"] == "warning")


def test_names_and_themes_of_another_fit_go_to_the_topics_with_their_words(result):
    other = result.topics.assign(topic=[9, 0, 1, 2], name=list("abcd"), theme=list("xxyy"))
    other = pd.concat([other, STRANGE.assign(topic=3)])
    for carried in (result.ask(names=other, themes=other), tc.audit(TRUTH.frame(), **FIT, names=other, themes=other)):
        assert carried.topics["name"].tolist() == list("abcd")
        assert carried.themes.set_index("theme")["topics"].to_dict() == {"x": "0 1", "y": "2 3"}
        assert '"b" to topic 1' in warnings(carried)
        assert 'left out: "Climate"' in warnings(carried)


def test_a_given_model_holds_names_against_its_words_too(result):
    other = result.topics.assign(name=list("abcd"))
    shares = result.documents.filter(regex=r"^topic_\d").to_numpy()[:, ::-1]
    assert tc.check(shares, corpus=TRUTH.frame(), runs=1, names=other).topics["name"].tolist() == list("dcba")


def test_a_file_for_other_topics_is_refused_unless_that_would_lose_a_fit(result):
    with pytest.raises(tc.InputError, match='left out: "Climate"'):
        result.ask(names=STRANGE)
    fitted = tc.audit(TRUTH.frame(), **FIT, names=STRANGE, themes=STRANGE)
    assert set(fitted.topics["name"]) == {""}
    assert 'left out: "Nature"' in warnings(fitted)


def test_the_fits_own_file_passes_in_silence_and_one_without_words_says_where_its_names_went(result, tmp_path):
    assert result.ask(names=result.topics.assign(name="mine")).summary["notes"] == result.summary["notes"]
    notes = result.ask(names=saved(tmp_path, "names.csv", "topic,name\n2,Navy\n")).summary["notes"]
    assert any(f'"Navy" to topic 2 ({result.topics["words"][2].split()[0]} ' in note["text"] for note in notes)


@pytest.mark.parametrize("line", ["0, 3: Welfare", "0 3: Welfare", "0 and 3 - Welfare", "Welfare: 0, 3", "0+3=Welfare"])
def test_a_line_may_put_several_topics_in_a_theme(tmp_path, line):
    assert read_labels(saved(tmp_path, "themes.txt", line), "theme", 4, Options()) == {0: "Welfare", 3: "Welfare"}


def test_a_number_that_may_be_a_topic_or_a_part_of_the_name_is_refused(tmp_path):
    with pytest.raises(tc.InputError, match="Put a colon after the topics"):
        read_labels(saved(tmp_path, "themes.txt", "0, 3 Welfare"), "theme", 4, Options())


def test_a_functions_series_is_read_by_its_index():
    labels = pd.Series(TRUTH.doc_topic.argmax(axis=1))
    one, other = (
        tc.audit(TRUTH.frame(), model=lambda texts, seed, given=given: given, runs=1).documents
        for given in (labels, labels.sort_values())
    )
    pd.testing.assert_frame_equal(one, other)


def test_a_keyword_may_be_a_phrase():
    texts = ["climate change warms the sea", "a change of tax", "the mild climate of the sea"] * 12
    table = tc.audit(texts, keywords={"warming": ["Climate change", "sea"]}, **FIT | {"topics": 2}).keywords
    assert table["count"].tolist() == [12, 24]


def test_a_keyword_speaks_for_only_so_much_of_a_passage():
    tokens = Tokens(np.array([0, 1, 1, 1] + [1] * 6 + [0] + [1] * 89, np.int32), np.array([0, 4, 10, 100]), 2)
    assert on_keywords(tokens, np.ones(100, bool), [0]) == (4 + 0 + 20) / 100


def test_a_topic_that_holds_its_keywords_but_is_mostly_something_else_is_not_sound_under_their_name():
    frame, main = TRUTH.frame(), np.argsort(-TRUTH.doc_topic[:, 0])[:4]
    frame.loc[main, "text"] += " climate carbon warming" * 3
    keywords = {"Climate": ["climate", "carbon", "warming"], "Kept": TRUTH.vocabulary[60:64]}
    keywords |= {"Third": TRUTH.vocabulary[120:124], "Fourth": TRUTH.vocabulary[180:184]}
    result = tc.audit(frame, keywords=keywords, **FIT | {"runs": 4})
    assert result.topics["keywords_kept"][0] == 1
    assert result.topics["verdict"].tolist() == ["caution", "sound", "sound", "sound"]
    assert "of its text bears on them" in result.topics["reason"][0]
    assert result.ask(names={0: "What it is"}).topics["verdict"][0] == "sound"
    assert result.ask(divide=0).topics["reason"][[0, 4]].str.contains("of its text bears on them").all()


def test_no_texts_leaves_no_whole_text_in_another_column_and_warns_of_short_texts():
    frame = TRUTH.frame()[lambda frame: frame["text"].str.len() > 400].assign(copy=lambda frame: frame["text"])
    quick = FIT | {"runs": 1, "iterations": 5}
    for kept in (tc.audit(frame, no_texts=True, **quick), tc.audit(frame, **quick).ask(no_texts=True)):
        assert kept.documents["copy"].str.len().max() <= 301
        assert "--no-texts" not in warnings(kept)
    short = frame.assign(text=frame["text"].str[:250])
    assert f"which is the whole of {len(frame)} texts" in warnings(tc.audit(short, no_texts=True, split=20, **quick))
