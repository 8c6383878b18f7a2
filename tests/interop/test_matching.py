"""Documents are matched rightly, or refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc

from support.generated import dated_corpus
from support.notes import codes, note
from support.peers import planted, state_text, true_shares

TRUTH = planted()
FRAME = TRUTH.frame()
TABLE = pd.DataFrame(true_shares(TRUTH)).add_prefix("topic_").assign(id=FRAME["id"])
RENUMBERED = replace(TRUTH, assignments=(TRUTH.assignments + 1) % 4)
OTHER = TABLE.assign(topic_0=TABLE["topic_1"], topic_1=TABLE["topic_0"])
SHUFFLE = np.random.default_rng(0).permutation(len(FRAME))


def states(tmp_path, *texts):
    for number, text in enumerate(texts):
        (tmp_path / f"state{number}").write_text(text)
    return [tmp_path / f"state{number}" for number in range(len(texts))]


def test_tables_match_by_id_or_by_the_ends_of_paths():
    for ids in (OTHER["id"], "file:/C:/my%20texts/" + OTHER["id"] + ".txt"):
        np.testing.assert_allclose(
            tc.check([TABLE, OTHER.assign(id=ids).iloc[SHUFFLE]]).topics["stability"], 1, atol=1e-6
        )


def test_states_without_ids_match_by_their_words(tmp_path):
    result = tc.check(states(tmp_path, state_text(TRUTH), state_text(RENUMBERED, order=SHUFFLE)), meta=FRAME, runs=1)
    np.testing.assert_allclose(result.topics["stability"], 1, atol=1e-6)
    first, second = (run.topic_word.dense() for run in result._study.ensemble.runs)
    np.testing.assert_allclose(np.roll(first, 1, axis=0), second)
    assert result.documents["tokens"].tolist() == TRUTH.tokens.lengths.tolist()


def test_a_shuffled_corpus_gives_each_document_its_own_columns(tmp_path):
    (state,) = states(tmp_path, state_text(TRUTH))
    documents = tc.check(state, corpus=FRAME.iloc[SHUFFLE], runs=1).documents.set_index("id").loc[FRAME["id"]]
    assert documents["year"].astype(int).tolist() == TRUTH.years.tolist()
    assert documents["topic_0"].corr(TABLE.set_index("id")["topic_0"]) > 0.99


def test_models_of_other_corpora_are_refused(tmp_path):
    words = TRUTH.tokens.words.copy()
    words[TRUTH.tokens.starts[9]] += 1
    changed = replace(RENUMBERED, tokens=replace(TRUTH.tokens, words=words))
    elsewhere = replace(TRUTH, vocabulary=[word + "s" for word in TRUTH.vocabulary])
    for other, message in [
        (changed, r"other words in 1 document: 10 \(counting from 1\)"),
        (elsewhere, "share only 0 words"),
        (dated_corpus(documents=50, topics=4, words_per_topic=30), "has 50 documents and .* has 401"),
    ]:
        with pytest.raises(tc.InputError, match=message):
            tc.check(states(tmp_path, state_text(TRUTH), state_text(other)), runs=1)
    for models, message in [
        ([TABLE, OTHER.replace({"d7": "x"})], r"models\[1\] has 1 document that models\[0\] lacks: x"),
        ([TABLE, OTHER.drop(7)], r"models\[0\] has 1 document that models\[1\] lacks: d7"),
        ([TABLE.drop(7), OTHER], r"models\[1\] has 1 document that models\[0\] lacks: d7"),
        ([true_shares(TRUTH), true_shares(TRUTH)[1:]], "has 402 documents and .* has 403"),
    ]:
        with pytest.raises(tc.InputError, match=message):
            tc.check(models)


def test_metadata_that_does_not_match_is_refused(tmp_path):
    named, unnamed = states(tmp_path, state_text(TRUTH, FRAME["id"].tolist()), state_text(TRUTH))
    for state, meta, message in [
        (named, FRAME.drop(7), "no row for 1 document: d7"),
        (unnamed, FRAME[FRAME["text"] != ""], "has 401 documents and the --meta table has 395"),
        (unnamed, FRAME.iloc[[*SHUFFLE[SHUFFLE < 401], 401, 402]], "not those of the documents"),
    ]:
        with pytest.raises(tc.InputError, match=message):
            tc.check(state, meta=meta, runs=1)


def test_shuffled_rows_without_ids_get_a_warning():
    shares = true_shares(TRUTH)[TRUTH.tokens.lengths > 0]
    assert "unrelated-model" in codes(tc.check([shares, shares[::-1]]))
    assert "unrelated-model" not in codes(tc.check([shares, shares[:, ::-1]]))


def test_a_corpus_may_hold_documents_that_the_model_dropped():
    result = tc.check(TABLE.drop([5, 6]).iloc[::-1], corpus=FRAME, runs=1)
    assert result.documents["id"].tolist() == FRAME["id"].tolist()
    assert result.documents["dropped"][[4, 5, 6]].tolist() == ["", "empty", "empty"]
    assert "2 documents" in note(result, "documents-counted-empty")


def test_a_corpus_whose_ids_count_its_rows_still_joins_by_id():
    numbers = np.arange(1, len(FRAME) + 1)
    documents = tc.check(TABLE.assign(id=numbers).iloc[SHUFFLE], corpus=FRAME.assign(id=numbers), runs=1).documents
    assert documents["year"].astype(int).tolist() == TRUTH.years[SHUFFLE].tolist()


def test_texts_that_lack_the_models_words_get_a_warning():
    stems = [word[:-1] if number % 2 else word for number, word in enumerate(TRUTH.vocabulary)]
    for words, warned in ((TRUTH.vocabulary, False), (stems, True)):
        result = tc.check(TABLE, corpus=FRAME, topic_words=pd.DataFrame(TRUTH.topic_word, columns=words), runs=1)
        assert ("unseen-words" in codes(result)) == warned


def test_texts_need_not_be_cut_as_the_model_cut_them_but_further_models_must(tmp_path):
    state, other = states(tmp_path, state_text(TRUTH), state_text(RENUMBERED, order=[0, 2, 2, *range(3, 403)]))
    texts = FRAME.assign(text=FRAME["text"].str.replace(r"^\w+ ", "", regex=True))
    for corpus in (texts, texts[:401]):
        documents = tc.check(state, corpus=corpus, runs=1).documents
        assert documents["tokens"].tolist() == TRUTH.tokens.lengths[: len(corpus)].tolist()
        with pytest.raises(tc.InputError, match="other words in 1 document: 2 "):
            tc.check([state, other], corpus=corpus, runs=1)


def test_tables_whose_shared_column_is_in_another_order_are_refused():
    years = np.arange(1900, 1920)
    shares = pd.DataFrame(np.random.default_rng(1).dirichlet([1, 1], 20)).add_prefix("topic_").assign(year=years)
    with pytest.raises(tc.InputError, match='column "year"'):
        tc.check(shares, meta={"year": years[::-1]})
