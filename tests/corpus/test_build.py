import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccheck import limits
from topiccheck.build import build_corpus, corpus_from_tokens, encode_corpus
from topiccheck.corpus import vocabulary
from topiccheck.corpus.types import Tokens
from topiccheck.errors import InputError
from topiccheck.options import Options
from topiccheck.questions.variables import read_groups

from support.inputs import build, saved, texts
from support.notes import note


@given(st.lists(st.lists(st.sampled_from("pqrstuv"), max_size=6), max_size=8), st.integers(1, 3), st.integers(1, 3))
def test_the_vocabulary_agrees_with_plain_counting(documents, min_count, min_length):
    documents = [["p"] * 50, *documents]
    counts = Counter(word for document in documents for word in document)
    kept = sorted((word for word in counts if counts[word] >= min_count), key=lambda word: (-counts[word], word))[:4]
    expected = [[word for word in document if word in kept] for document in documents]
    rows = [row for row, document in enumerate(expected) if len(document) >= min_length]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vocabulary, "_BLOCK_TOKENS", 4)
        corpus = build(documents, min_count=min_count, min_length=min_length, max_vocabulary=4)
    assert corpus.rows.tolist() == rows
    assert texts(corpus.tokens, corpus.vocabulary) == [" ".join(expected[row]) for row in rows]
    assert corpus.vocabulary == [word for word in kept if any(word in expected[row] for row in rows)]
    assert (corpus.tokens.words.dtype, corpus.tokens.starts.dtype) == (np.int32, np.int64)


def test_empty_short_and_duplicated_documents_keep_their_rows_and_are_counted():
    long = "ships sail from every port with sugar and rum " * 20
    corpus = build([long, " ", "of the", "ships", long])
    assert corpus.table["dropped"].tolist() == ["", "empty", "no words in the vocabulary", "", "copy"]
    assert any("(empty): 2" in one.text for one in corpus.notes if one.code == "documents-dropped")
    assert "1 very short document" in note(corpus, "short-documents")
    assert "1 document " in note(corpus, "copies-dropped")
    assert 280 < len(corpus.excerpts[0]) <= 301
    assert long.startswith(corpus.excerpts[0].removesuffix("…") + " ")


def test_the_minimum_count_follows_the_size_and_is_reported():
    corpus, options = build_corpus(["ships " * 6000, "rare"], Options(split="none"))
    assert (options.min_count, options.min_length, corpus.vocabulary) == (2, 1, ["ships"])
    assert "--min-count 2" in note(corpus, "min-count")


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (["", None], {}, "every text is empty"),
        (["of the", "12"], {}, "only stop words"),
        (["ships corn"], {"min_count": 2}, "Lower --min-count"),
        (["ships corn"], {"min_length": 3}, "Lower --min-length"),
        (["ships corn"], {"holdout": 0.5}, "there is only one"),
        (["ships", "corn"], {"holdout": 0.5}, "share no word"),
        (["ships"], {"id": "key"}, 'no column "key"'),
    ],
)
def test_an_unusable_corpus_is_refused(documents, options, message):
    with pytest.raises(InputError, match=message):
        build(documents, **options)


def test_the_limits_on_length(monkeypatch):
    assert build(["ships " * 1_000_000], split="none").table["tokens"][0] == 1_000_000
    with pytest.raises(InputError, match=r"Document 2 has more than .* --split"):
        build(["corn", "ships " * (limits.MAX_DOCUMENT_TOKENS + 1)], split="none")
    monkeypatch.setattr(limits, "MAX_TOKENS", 3)
    with pytest.raises(InputError, match="more than 3 tokens"):
        build(["ships corn", "ships corn"])


def test_input_columns_named_like_ours_survive_and_can_be_asked_about():
    frame = {"key": ["a", "b", "c"], "text": ["ships"] * 3}
    frame |= {name: ["x", "x", "y"] for name in ("id", "Tokens", "dropped", "holdout", "topic_0")}
    corpus = build(frame, id="key")
    assert corpus.table["id"].tolist() == ["a", "b", "c"]
    assert corpus.table["tokens"].tolist() == [1, 1, 1]
    for name in ("id", "tokens", "dropped", "holdout", "topic_0"):
        assert corpus.table[f"{name}_input"].tolist() == ["x", "x", "y"]
        assert read_groups(corpus, name, Options())[1] == ["x", "y"]


@pytest.mark.parametrize("question", [{"unit": "date"}, {"time": "date"}])
def test_holdout_sets_whole_units_aside_and_takes_no_words_from_them(question):
    days = np.repeat(np.arange(1, 21), 3)
    frame = {"date": [f"1805-05-{day:02}" for day in days], "text": [f"ships day{day}" for day in days]}
    corpus, again, other = (build(frame, holdout=0.25, seed=seed, **question) for seed in (1, 1, 2))
    held = set(days[corpus.holdout_rows])
    assert len(held) == 5
    assert sorted([*corpus.rows, *corpus.holdout_rows]) == list(range(60))
    assert set(corpus.vocabulary) == {"ships"} | {f"day{day}" for day in set(days) - held}
    assert texts(corpus.holdout, corpus.vocabulary) == ["ships"] * 15
    assert again.holdout_rows.tolist() == corpus.holdout_rows.tolist() != other.holdout_rows.tolist()


def test_the_stored_options_encode_new_texts_without_their_files(tmp_path):
    files = {"phrases": saved(tmp_path, "p.txt", "corn laws"), "stopwords": saved(tmp_path, "s.txt", "ships")}
    corpus, options = build_corpus(["the corn laws, ships"], Options(**files))
    for path in files.values():
        path.unlink()
    stored = Options(**json.loads(json.dumps(options.record())))
    new = encode_corpus(["Ships and the Corn Laws", "gold"], stored, corpus.vocabulary)
    assert texts(new.tokens, new.vocabulary) == ["the corn_laws"]
    assert new.table["dropped"].tolist() == ["", "no words in the vocabulary"]


def from_model(ids, meta):
    tokens = Tokens(np.array([0, 1, 1], np.int32), np.array([0, 2, 2, 3]), 2)
    return corpus_from_tokens(tokens, ["ships", "corn"], ids, 3, Options(meta=pd.DataFrame(meta)))


@pytest.mark.parametrize("ids", [["a b", "c", "d"], ["file:/t/a%20b.txt", "file:/t/c.txt", r"C:\t\d.txt"]])
def test_a_model_joins_shuffled_metadata_by_id(ids):
    corpus = from_model(ids, {"id": ["d", "a b", "c"], "year": [3, 1, 2], "text": ["Corn", "Ships, corn", ""]})
    assert corpus.table.drop(columns="id").to_numpy().tolist() == [[2, "", "1"], [0, "empty", "2"], [1, "", "3"]]
    assert (corpus.rows.tolist(), corpus.excerpts) == ([0, 2], ["Ships, corn", "Corn"])


def test_a_row_without_an_id_gets_no_metadata():
    assert from_model(["a", "", "d"], {"id": ["d", "a", "c"], "year": [3, 1, 2]}).table["year"].tolist() == [
        "1",
        "",
        "3",
    ]


def test_a_model_without_ids_joins_by_position_and_takes_the_tables_ids():
    corpus = from_model(None, {"id": [30, 10, 20], "year": [5, 6, 7]})
    assert corpus.table[["id", "year"]].to_numpy().tolist() == [["30", "5"], ["10", "6"], ["20", "7"]]
    assert note(corpus, "meta-by-position")


@pytest.mark.parametrize(
    ("ids", "meta", "message"),
    [
        (None, {"year": [1, 2]}, "2 rows for 3 documents"),
        (["a", "b", "c"], {"id": ["a", "b", "x"]}, "no row for 1 document: c. Its ids without a document: x"),
        (["a", "b", "c"], {"id": ["a", "b", "c", "a"]}, "more than one row: a"),
        (["x/a", "x/b", "x/c"], {"id": ["y/a", "y/b", "y/c"]}, "no row for 3 documents"),
    ],
)
def test_metadata_that_does_not_match_is_refused(ids, meta, message):
    with pytest.raises(InputError, match=message):
        from_model(ids, meta)


def test_a_column_that_differs_in_the_metadata_is_kept_beside_the_inputs():
    corpus = build({"id": ["a"], "year": [1], "text": ["ships"]}, meta={"id": ["a", "b"], "Year": [2, 3]})
    assert corpus.table[["year", "Year_meta"]].to_numpy().tolist() == [["1", "2"]]
    assert note(corpus, "meta-spare-rows").endswith(": b.")
