"""The stored rules cut a text as it was cut for the fit, whoever uses them."""

import json

import pytest

from topiccheck.build import build_corpus, encode_corpus
from topiccheck.corpus.text.choose import plain_rules
from topiccheck.corpus.text.description import describe
from topiccheck.corpus.text.lookup import locate, vocabulary_words
from topiccheck.corpus.text.rules import Rules
from topiccheck.options import Options

from support.inputs import build, texts

TEXTS = [
    "The <b>Corn Laws</b> of the govern-\nment were well-\nknown, as well as known taxes. See https://t.co/x9 now",
    "Lorsqu'il parle de l'État, c'est pour les droits qu'elle a dans la caf&eacute; de l'Etat, état.",
    "His Majesty’s ships said that the war was not over. 我们的政府需要船只和水手",
] * 6


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lemmas": True, "find_phrases": True, "phrases": ["corn laws"], "more_stopwords": "said"},
        {"pretokenized": True},
    ],
)
def test_stored_rules_give_the_fitted_words_and_their_places(options):
    corpus, chosen = build_corpus(TEXTS, Options(**options))
    rules, fitted = json.loads(json.dumps(corpus.rules)), texts(corpus.tokens, corpus.vocabulary)
    assert rules == corpus.rules
    again = encode_corpus(TEXTS[:3], chosen, corpus.vocabulary, Rules.of(rules))
    assert texts(again.tokens, corpus.vocabulary) == fitted[:3]
    if not chosen.pretokenized:
        assert [" ".join(place[2] for place in locate(text, rules, set(corpus.vocabulary))) for text in TEXTS] == fitted


def test_places_cover_the_words_as_they_are_written():
    rules = build(TEXTS, lemmas=True, phrases=["corn laws"]).rules
    wanted = {"corn_laws", "government", "tax", "état", "café", "政府", "ship", "co"}
    marked = [[text[start:end] for start, end, _ in locate(text, rules, wanted)] for text in TEXTS[:3]]
    assert marked == [
        ["Corn Laws", "govern-\nment", "taxes"],
        ["État", "caf&eacute;", "Etat", "état"],
        ["ships", "政府"],
    ]
    assert locate("The King's ships, l'État", None, {"king", "état"}) == [(4, 8, "king"), (20, 24, "état")]
    assert locate("the U.S. navy", build(["the U.S. navy"], pretokenized=True).rules, {"U.S."}) == [(4, 8, "U.S.")]


def test_keywords_become_words_of_the_vocabulary():
    corpus = build(TEXTS, lemmas=True, phrases=["corn laws"])
    asked = ["Taxes", "Corn Laws", "ships of war", "droits", "ETAT", "the", "unheard"]
    found = [vocabulary_words(keyword, corpus.rules, corpus.vocabulary) for keyword in asked]
    assert found == [["tax"], ["corn_laws"], ["ship", "war"], ["droit"], ["état"], [], []]
    assert vocabulary_words("nhs", None, ["NHS", "care"]) == ["NHS"]


def test_the_description_names_what_was_done():
    text = describe(build(TEXTS, lemmas=True, find_phrases=True, more_stopwords=["said"]).rules)
    for part in ("French", "English", "1 word of our choice (said)", "simplemma", "found in the corpus", "ICU"):
        assert part in text
    plain = describe(build(["corn 政府 船只"], stopwords=["the", "of"]).rules)
    assert "our own list of 2 stop words" in plain
    assert not any(part in plain for part in ("simplemma", "phrase", "ICU"))
    assert describe(None) == ""


def test_a_format_1_store_keeps_its_own_way_of_cutting():
    text = "Straße govern-\nment https://t.co aujourd'hui كَتَبَ"
    vocabulary = ["strasse", "govern", "ment", "https", "co", "aujourd", "hui", "كَتَبَ", "straße", "government", "كتب"]
    options = Options(language="fr")
    corpus = encode_corpus([text], options, vocabulary, plain_rules(options))
    assert texts(corpus.tokens, vocabulary) == [" ".join(vocabulary[:8])]


@pytest.mark.parametrize("street", ["straße", "strasse"])
def test_another_tools_vocabulary_is_matched_in_its_own_spelling(street):
    vocabulary = ["the", street, "1805", "https", "x"]
    corpus = encode_corpus(["The Straße, 1805: https://x.org"], Options(), vocabulary)
    assert texts(corpus.tokens, vocabulary) == [" ".join(vocabulary)]
