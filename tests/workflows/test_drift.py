import datetime

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc

from support.generated import dated_corpus
from support.information import drift_of

CORPUS = dated_corpus(documents=200, topics=2, change=0.2, empty=3)
WORDS, TOPICS, YEARS = np.array(CORPUS.vocabulary)[CORPUS.tokens.words], CORPUS.assignments, CORPUS.years
DOCUMENTS = np.repeat(np.arange(200), CORPUS.tokens.lengths)
IDS = np.array([f"d{d:03}" for d in range(200)])
GIVEN = {"words": WORDS, "topics": TOPICS, "documents": DOCUMENTS, "by": YEARS, "replications": 20, "jobs": 1}
SHUFFLE = np.random.default_rng(0).permutation(len(WORDS))


def test_worked_values():
    words = np.repeat(["iron", "wooden", "ship"] * 2, [1, 8, 10, 9, 2, 10])
    found = tc.drift(words, [0] * 40, [0] * 19 + [1] * 21, by=[1850, 1870])
    assert (found.drift["mi"].item(), found.drift["q"].item()) == pytest.approx((0.138952, 9.924812), abs=1e-6)
    assert list(found.drift_words["word"]) == ["iron", "wooden", "ship"]
    assert list(found.drift_words["mi"]) == pytest.approx([0.082321, 0.056005, 0.000626], abs=1e-6)
    assert list(found.drift_words["peak"][:2]) == ["1870", "1850"]
    assert "untestable" in repr(found)


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"words": CORPUS.tokens.words, "topics": TOPICS.astype(float), "by": YEARS.astype(float)},
        {"words": list(WORDS), "topics": pd.Categorical(TOPICS), "by": list(map(str, YEARS))},
        {"words": WORDS[SHUFFLE], "topics": TOPICS[SHUFFLE], "documents": DOCUMENTS[SHUFFLE]},
        {"documents": IDS[DOCUMENTS], "by": dict(zip(IDS[::-1], YEARS[::-1], strict=True))},
        {"documents": IDS[DOCUMENTS], "by": pd.Series(YEARS[DOCUMENTS])},
        {"by": pd.Series(YEARS).rename_axis("document")[::-1]},
        {"by": [datetime.date(year, 5, 3) for year in YEARS], "unit": IDS},
        {"by": pd.to_datetime(YEARS.astype(str)), "unit": IDS},
        {"words": [*WORDS, "the"], "topics": [*TOPICS, -1], "documents": [*DOCUMENTS, 0]},
    ],
    ids=[
        "arrays",
        "numbers",
        "lists",
        "shuffled",
        "dict",
        "by-token",
        "series",
        "dates",
        "timestamps",
        "removed",
    ],
)
def test_every_form_of_input_gives_the_audits_table(form):
    found = tc.drift(**GIVEN | form, period=5)
    expected = drift_of(CORPUS, CORPUS.time(5), replications=20).drift
    pd.testing.assert_frame_equal(
        found.drift, expected.assign(variable="by", unit="unit" if "unit" in form else "text")
    )
    assert list(found.drift["level"]) == ["strong", "steady"]


def test_topics_keep_their_names():
    found = tc.drift(**GIVEN | {"topics": np.array(["navy", "corn"])[TOPICS]})
    assert found.drift.set_index("topic")["level"].to_dict() == {"navy": "strong", "corn": "steady"}
    assert set(found.drift_words.query("topic == 'navy'")["word"][:10]) == CORPUS.changed_words


def test_groups_and_units():
    late = YEARS >= 1920
    named = tc.drift(**GIVEN | {"by": np.where(late, "Whig", "Tory")})
    numbered = tc.drift(**GIVEN | {"by": late.astype(int)}, grouping=True)
    assert named.drift.equals(numbered.drift)
    assert named.drift_words.set_index(["topic", "word"])["peak"][0, CORPUS.new_words[0]] == "Whig"
    assert list(tc.drift(**GIVEN, unit=YEARS).drift["units"]) == [40, 40]


def test_documents_without_a_date_are_left_out():
    found = tc.drift(**GIVEN | {"by": np.where(np.arange(200) < 50, np.nan, YEARS)})
    assert found.drift["tokens"].sum() == (DOCUMENTS >= 50).sum()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"words": WORDS[1:]}, "a value for every token"),
        ({"words": []}, "not empty"),
        ({"words": [["a", "b"], ["c"]]}, "flat"),
        ({"words": [None, *WORDS[1:]]}, "no value at position 0"),
        ({"topics": np.ones((len(WORDS), 2))}, "one dimension"),
        ({"topics": TOPICS + 0.5}, "fractions"),
        ({"topics": np.arange(len(WORDS))}, "order of the arguments"),
        ({"documents": DOCUMENTS + 1}, "none for the document 200"),
        ({"documents": IDS[DOCUMENTS]}, "none for the document 'd000'"),
        ({"by": "year"}, "by must be a list"),
        ({"by": pd.Series(YEARS)[::-1]}, "index of by or its positions"),
        ({"by": pd.Series(YEARS, [0] * 200)}, "more than one value"),
        ({"by": np.arange(len(WORDS))}, "differs within a document"),
        ({"by": ["S1V1", "S1V2"] * 100}, "grouping=True"),
        ({"grouping": True, "period": 5}, "period needs dates"),
        ({"replications": 0}, "replications"),
        ({"runs": 4}, "not an option"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(tc.InputError, match=message):
        tc.drift(**GIVEN | mistake)
