"""A phrase's own curve is a plain count in the texts as they were given, however they were cut."""

import re

import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.corpus.search import Index
from topiccheck.errors import InputError

from support.addresses import addresses, audited
from support.live import InProcess


def plain_count(texts, phrase, keys):
    uses = texts["text"].str.count(r"(?i)\b" + phrase.replace(" ", r"\s+") + r"\b")
    counts = texts.assign(count=uses, texts=uses > 0, words=texts["text"].str.count(r"\w+"))
    return counts.groupby(keys)[["count", "texts", "words"]].sum()


@pytest.fixture(scope="module")
def texts():
    """One has no date, one is too short to model, and one is a copy."""
    given = addresses().astype({"year": str})
    more = [("", "Whig", given["text"][0][:900]), ("2004", "Tory", "The, and the."), ("2004", "Whig", given["text"][1])]
    more = pd.DataFrame(more, columns=["year", "party", "text"])
    return pd.concat([given, more], ignore_index=True).drop(columns=["id", "president"])


@pytest.fixture(scope="module")
def result(texts):
    return tc.audit(texts, split=17, time="year", period="year", by="party", topics=2, runs=1, iterations=10, jobs=1)


@pytest.mark.parametrize("phrase", ["army", "the", "wheat harvest", "army army", "social security", "zebra"])
def test_occurrences_equal_a_plain_count(result, texts, phrase):
    table = result.occurrences(phrase)
    for by, keys, own in [("", ["year"], ["period"]), ("party", ["party", "year"], ["group", "period"])]:
        expected, found = plain_count(texts, phrase, keys), table[table["by"] == by].set_index(own)
        assert found[list(expected)].to_dict("index") == expected.to_dict("index")
        assert found["rate"].to_dict() == pytest.approx((1e6 * expected["count"] / expected["words"]).to_dict())


def test_occurrences_follow_the_question(result, texts):
    table = result.ask(where="party=Tory", time=None, by=None).occurrences("army")
    assert table["count"].tolist() == [plain_count(texts, "army", ["party"])["count"]["Tory"]]


def test_an_unfinished_word_is_counted_as_the_search_finds_it_and_is_named(result, caplog):
    assert result.occurrences("hospit")["count"].tolist() == result.occurrences("hospital")["count"].tolist()
    assert len([record for record in caplog.records if record.levelname == "WARNING"]) == 1


def test_what_cannot_be_counted_is_refused(result):
    for phrase in ("", " ?", ["army"]):
        with pytest.raises(InputError):
            result.occurrences(phrase)
    with pytest.raises(InputError):
        result.ask(no_texts=True).occurrences("army")


def test_uses_in_a_row_and_across_a_line_end_all_count():
    assert Index(["tax tax, tax", "t-\nax tax-\ntax syntax"]).uses("tax")[0].tolist() == [3, 3]


def test_a_search_gives_the_phrases_own_curve_and_a_period_gives_its_uses(tmp_path):
    audited().save(tmp_path)
    server = InProcess(tmp_path)
    assert "is used 1 time in 1 text, in 1983" in server.ask("read/search", {"phrase": "social security"})["curve"]
    found = server.ask("read/search", {"phrase": "army", "period": "1990", "by": "party", "group": "Tory", "count": 99})
    paragraphs = addresses().set_index("year")["text"][1990].split("\n\n")
    assert [one["text"] for one in found["passages"]] == [one for one in paragraphs if re.search(r"\barmy", one)] != []
    assert server.ask("read/search", {"phrase": "army", "period": "1990", "by": "party", "group": "Whig"})["total"] == 0
