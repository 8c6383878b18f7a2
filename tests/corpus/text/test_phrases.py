import random

import numpy as np
import pytest

from topiccheck.corpus.text.phrases import Phrases
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError

from support.generated import lda_corpus
from support.inputs import build, texts, words
from support.notes import note


def plainly_joined(text, phrases):
    joined = []
    while text:
        longest = max((phrase for phrase in phrases if text[: len(phrase)] == phrase), key=len, default=text[:1])
        joined.append("_".join(longest))
        text = text[len(longest) :]
    return " ".join(joined)


@pytest.mark.parametrize("seed", range(20))
def test_joining_agrees_with_a_plain_loop(seed):
    draw = random.Random(seed)
    documents = ["".join(draw.choices("abcd", k=draw.randrange(12))) for _ in range(9)]
    phrases = ["".join(draw.choices("abc", k=draw.randint(2, 4))) for _ in range(5)]
    ids = np.array(["abcd".index(letter) for letter in "".join(documents)], np.int32)
    tree = Phrases(phrases)
    joined = tree.join(Tokens(ids, np.cumsum([0, *map(len, documents)]), 4), tree.letters("abcd"))
    assert texts(joined, [*"abcd", *tree.joined]) == [plainly_joined(text, phrases) for text in documents]


def test_planted_phrases_are_found_and_the_words_of_one_topic_are_not():
    draw, documents = random.Random(1), []
    planted = ["corn laws", "House of Commons", "East India Company", "Chancellor of the Exchequer"]
    for text in lda_corpus(documents=150).texts():
        parts = text.split()
        for extra in (draw.choice(planted), "bread and butter", "peace, war"):
            parts.insert(draw.randrange(len(parts) + 1), extra)
        documents.append(" ".join(parts))
    corpus = build(documents, find_phrases=True)
    assert {word for word in corpus.vocabulary if "_" in word} == {p.lower().replace(" ", "_") for p in planted}
    assert not {"corn", "east_india", "exchequer"} & set(corpus.vocabulary)
    assert "4 phrases" in note(corpus, "phrases-found")


def test_the_users_phrases_come_before_found_ones():
    assert set(words(["repeal, corn laws"] * 6 + ["indian corn laws"], phrases=["indian corn"], find_phrases=True)) == {
        "repeal corn_laws",
        "indian_corn laws",
    }


def test_held_out_documents_teach_no_phrase():
    frame = {"text": ["corn laws, ships"] * 6 + ["slave trade, ships"] * 6, "sitting": [1] * 6 + [2] * 6}
    assert len(build(frame, find_phrases=True, holdout=0.5, unit="sitting").rules["found_phrases"]) == 1


def test_lemmas_join_the_forms_of_a_word_but_leave_phrases_as_they_are():
    text = "Children said the meetings and a meeting taxed taxes under the Corn Laws, laws"
    assert words([text], lemmas=True, phrases=["corn laws"]) == ["child say meeting meeting tax tax corn_laws law"]
    assert words([text], lemmas=True, more_stopwords="say,tax") == ["child meeting meeting corn law law"]


def test_a_noun_does_not_vanish_into_an_auxiliary():
    assert words(["el estado de los estados y sus leyes"], lemmas=True) == ["estado estado ley"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (["船"], {"language": "zh", "lemmas": True}, "no dictionary of lemmas for Chinese"),
        (np.eye(3, dtype=int), {"lemmas": True}, "Leave out --lemmas"),
        (np.eye(3, dtype=int), {"find_phrases": True}, "lost the order"),
    ],
)
def test_what_cannot_be_done_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        build(data, **options)
