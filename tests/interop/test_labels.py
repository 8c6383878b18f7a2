"""Models that give each document one topic or none, and models without words."""

import gzip
import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.interop.recognise import read_inputs
from topiccheck.models.distributions import Distributions
from topiccheck.models.missing_words import with_words
from topiccheck.models.run import Run
from topiccheck.options import Options

from support.generated import lda_corpus
from support.notes import codes, note
from support.peers import QUICK, planted, shares_of, true_shares

TRUTH = planted()
USED = TRUTH.tokens.lengths > 0
FRAME, SHARES = TRUTH.frame()[USED].reset_index(drop=True), true_shares(TRUTH)[USED]
LABELS = np.where(SHARES.max(axis=1) > 0.55, SHARES.argmax(axis=1), -1)
ONE_HOT = (LABELS[:, None] == np.arange(4)).astype(float)
INFO = pd.DataFrame(  # the columns of BERTopic 0.17's get_document_info
    {"Document": FRAME["text"], "Topic": LABELS, "Name": [f"{label}_the_of" for label in LABELS]}
).assign(
    Representation=[["the", "of"]] * len(LABELS),
    Representative_Docs=[["a", "b"]] * len(LABELS),
    Top_n_words="the - of",
    Probability=np.where(LABELS < 0, 0, 0.7),
    Representative_document=False,
)
FORMS = {
    "an array": LABELS,
    "a list": LABELS.tolist(),
    "blanks for outliers": pd.Series(LABELS).where(LABELS >= 0),
    "BERTopic's names": INFO["Name"].tolist(),
    "a fitted BERTopic": SimpleNamespace(topics_=LABELS.tolist()),
    "get_document_info": INFO,
    "a table": FRAME[["id", "year"]].assign(topic=LABELS),
    "shares with a column -1": pd.get_dummies(LABELS).astype(float),
}


@pytest.mark.parametrize("given", FORMS.values(), ids=FORMS)
def test_an_outlier_is_in_no_topic(given):
    np.testing.assert_array_equal(shares_of(tc.check(given)), ONE_HOT)
    other = np.where(np.arange(len(LABELS)) % 7, LABELS, -1)
    expected = np.mean([np.corrcoef(topic == LABELS, other == topic)[0, 1] for topic in range(4)])
    assert tc.stability([given, other]).score == pytest.approx(expected, abs=1e-5)
    if not isinstance(given, pd.Series):  # in a reference, a blank is a document that nobody labelled
        assert tc.stability([other], reference=given).score == pytest.approx(expected, abs=1e-5)
    assert tc.check([given, other.tolist()]).summary["stability"] == pytest.approx(expected, abs=1e-5)


def test_labels_in_files(tmp_path):
    INFO.to_csv(tmp_path / "info.csv")
    pd.Series(LABELS).to_csv(tmp_path / "series.csv")
    np.savetxt(tmp_path / "plain.txt", LABELS)
    np.save(tmp_path / "array.npy", LABELS)
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(shares_of(tc.check(path)), ONE_HOT)


def read(content, **options):
    model = read_inputs(content, None, None, Options(**options))[0][0]
    return model.labels, model.run.doc_topic.dense().tolist(), model


def test_a_label_in_several_spellings_is_one_topic():
    written = pd.Series(["farming", "Farming.", "**Farming**", "Farming", "Farming", "Navy", "None"])
    labels, shares, model = read(written)
    assert (labels, shares) == (["Farming", "Navy"], [[1, 0]] * 5 + [[0, 1], [0, 0]])
    assert "farming as Farming" in note(model, "labels-respelt")
    assert len(read(written, verbatim=True)[0]) == 6


@pytest.mark.parametrize("join", ["; ".join, ", ".join, "|".join, "\n".join, json.dumps, repr, list])
@pytest.mark.parametrize("saved_as", ["frame", "jsonl"])
def test_several_labels_share_a_document(tmp_path, join, saved_as):
    cells = [["Corn laws", "Money"], ["Navy", "Money"], ["Navy"], ["Corn laws"], ["Navy"]]
    frame = pd.DataFrame({"id": list("abcde"), "label": list(map(join, cells))})
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    labels, shares, _ = read(frame if saved_as == "frame" else tmp_path / "a.jsonl")
    assert (labels, shares[:3]) == (["Corn laws", "Money", "Navy"], [[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]])


def test_a_name_with_commas_is_one_label():
    names = ["Health", "Health, Safety and Work", "Law, Crime, and Family", "tax, bank", "tax, trade"]
    assert read(names * 2)[0] == names


def test_topicgpts_topics_are_those_of_its_responses():
    responses = ['[1] Navy: It says "[1] ships".', "[1] Corn: Bread.\n    [2] Wheat: Too.\n[1] Navy: Yes.", "Error"]
    frame = pd.DataFrame({"id": list("abc"), "text": ["ships", "bread", "gold"], "label": "x", "responses": responses})
    labels, shares, model = read(frame)
    assert (labels, shares) == (["Corn", "Navy"], [[0, 1], [0.5, 0.5], [0, 0]])
    assert "responses" in note(model, "label-column")


def test_gensims_tables(tmp_path):
    pairs = [[(0, np.float32(0.75)), (2, np.float32(0.25))], [(1, 1.0), None], [(0, 0.5), (1, 0.5)]]
    spread, listed = pd.DataFrame(pairs), pd.DataFrame({"topics": [list(filter(None, own)) for own in pairs]})
    for frame in (spread, listed):
        frame.to_csv(tmp_path / "a.csv")
        assert read(frame)[1] == read(tmp_path / "a.csv")[1] == [[0.75, 0, 0.25], [0, 1, 0], [0.5, 0.5, 0]]
    dominant = {"Document_No": [0, 1, 2], "Dominant_Topic": [1.0, 0.0, 1.0], "Topic_Perc_Contrib": [0.9, 0.5, 0.7]}
    pd.DataFrame(dominant).to_csv(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv")[:2] == (None, [[0, 1], [1, 0], [0, 1]])


def test_row_numbers_are_ids():
    long = pd.DataFrame({"document": [3, 1, 2, 3, 4], "topic": [1, 1, 2, 2, 2], "gamma": [0.5, 1, 1, 0.5, 1]})
    meta = {"year": [1901, 1902, 1903, 1904]}
    documents = tc.check(long, meta=meta).documents
    assert documents[["id", "year", "topic_0"]].to_numpy(float).tolist() == [
        [1, 1901, 1],
        [2, 1902, 0],
        [3, 1903, 0.5],
        [4, 1904, 0],
    ]
    with pytest.raises(tc.InputError, match="row numbers in another order"):
        tc.check(pd.DataFrame({"id": [3, 1, 2, 4], "topic": [0, 1, 0, 1]}), meta=meta)


SORTED = {
    "gensim's labels": pd.DataFrame({"Dominant_Topic": LABELS}).rename_axis("Document_No"),
    "pandas' index": pd.DataFrame({"topic": LABELS}),
    "R's row names": pd.DataFrame({"label": [f"Topic {label}" for label in LABELS]}, np.arange(len(LABELS)) + 1),
    "shares": pd.DataFrame(SHARES).add_prefix("topic_"),
}


@pytest.mark.parametrize("table", SORTED.values(), ids=SORTED)
def test_a_sorted_table_gives_each_text_its_own_topics(tmp_path, table):
    expected, order = SHARES if table.shape[1] > 1 else ONE_HOT, np.argsort(table.iloc[:, 0].to_numpy(), kind="stable")
    table.iloc[order].to_csv(path := tmp_path / "sorted.csv")
    for rows in (np.arange(len(table)), order):  # the corpus as it was fitted, and sorted along with the table
        result = tc.check(path, corpus=FRAME["text"][rows].tolist(), runs=1, jobs=1)
        np.testing.assert_allclose(shares_of(result), expected[rows], atol=1e-4)
        assert ("rows-sorted" in codes(result)) == (rows is not order)
    with pytest.raises(tc.InputError, match="row numbers in another order"):
        tc.check(path, corpus=FRAME["text"].sample(frac=1, random_state=1).tolist())


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "excel.csv"])
def test_one_column_of_labels_may_hold_spaces_lists_and_blanks(tmp_path, name):
    cells = ["Corn laws; Navy", "", "Corn laws", "Navy; Corn laws", "Corn laws; Navy"]
    pd.DataFrame({"label": cells}).to_csv(tmp_path / "a.csv", index=False)
    pd.DataFrame({"label": cells}).to_excel(tmp_path / "a.xlsx", index=False)
    (tmp_path / "excel.csv").write_text("\n".join(["label", *cells, "", ""]))
    assert read(tmp_path / name)[:2] == (["Corn laws", "Navy"], [[0.5, 0.5], [0, 0], [1, 0], [0.5, 0.5], [0.5, 0.5]])


def test_a_language_models_lead_ins_are_no_part_of_a_label():
    written = ["Navy", "1. Navy", "Topic: Navy", "Tea & Rum", "tea and rum", "Corn", "Corn, Navy"]
    labels, shares, _ = read(pd.Series(written))
    assert labels == ["Corn", "Navy", "Tea & Rum"]
    assert shares == [[0, 1, 0]] * 3 + [[0, 0, 1]] * 2 + [[1, 0, 0], [0.5, 0.5, 0]]


@pytest.fixture(scope="module")
def result():
    return tc.check(INFO, meta=FRAME[["year"]], time="year", **QUICK)


def test_words_and_drift_come_from_the_texts_of_each_topic(result):
    assert result.summary["runs"] == 1
    assert "one-fit" in codes(result)
    tokens = result.documents["tokens"].to_numpy()
    np.testing.assert_array_equal(result.drift["tokens"], tokens @ ONE_HOT)
    np.testing.assert_allclose(result.topics["share"], tokens @ ONE_HOT / tokens.sum(), atol=1e-6)
    assert f"{tokens[LABELS < 0].sum() / tokens.sum():.0%} of the text" in note(result, "outliers")
    for topic, words in enumerate(result.topics["words"]):
        counts = FRAME["text"][topic == LABELS].str.split().explode().value_counts()
        assert counts[words.split()[0]] == counts.max()
    assert result.drift["excess"].idxmax() == 0


def test_our_own_table_keeps_its_outliers(result):
    np.testing.assert_array_equal(shares_of(tc.check(result.documents)), ONE_HOT)


def test_texts_in_the_metadata_serve_and_a_wrong_order_is_noticed(result):
    assert tc.check(LABELS, meta=FRAME).topics["words"].equals(result.topics["words"])
    assert "topics-unrelated-to-words" not in codes(result)
    assert "topics-unrelated-to-words" in codes(tc.check(np.roll(LABELS, 1), corpus=FRAME))


def test_exports_leave_the_outliers_out(result, tmp_path, caplog):
    result.export("mallet", tmp_path)
    lines = gzip.decompress((tmp_path / "state.gz").read_bytes()).decode().splitlines()[3:]
    assert {(int(line.split()[0]), int(line.split()[-1])) for line in lines} == {
        (row, label) for row, label in enumerate(LABELS) if label >= 0
    }
    result.export("pyldavis", tmp_path / "model.json")
    written = json.loads((tmp_path / "model.json").read_text())
    assert sum(written["doc_lengths"]) == sum(written["term_frequency"]) == len(lines)
    applied = result.apply(FRAME).filter(like="topic_").to_numpy()
    assert (applied.argmax(axis=1) == LABELS)[LABELS >= 0].mean() > 0.95
    assert caplog.text.count("not on the model itself") == 3


def test_mixed_shares_give_back_the_planted_words():
    truth = lda_corpus(documents=600, alpha=0.5)
    found = with_words(Run(Distributions.from_matrix(truth.doc_topic[:, :4])), truth.tokens, 1)  # the fifth is no topic
    assert np.minimum(found.topic_word.dense(), truth.topic_word[:4]).sum(axis=1).min() > 0.92
    assert np.mean(found.assignments == 4) == pytest.approx(np.mean(truth.assignments == 4), abs=0.01)


def test_weights_that_are_no_probabilities_are_accepted():
    counts = TRUTH.tokens.counts().toarray()[USED]
    by_topic = ONE_HOT.T @ counts
    weights = by_topic / by_topic.sum(axis=1, keepdims=True) * np.log1p(by_topic.sum() / 4 / (1 + by_topic.sum(axis=0)))
    weights[weights < np.quantile(weights, 0.9, axis=1, keepdims=True)] = 0
    result = tc.check(LABELS, corpus=counts, topic_words=weights)
    assert "shares-fit-loosely" not in codes(result)
    with pytest.raises(tc.InputError, match="leave out --topic-words"):
        tc.check(LABELS, corpus=counts, topic_words=np.roll(weights, 1, axis=0))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([-1] * 9, "every document in no topic"),
        (np.arange(50), "too many for topics"),
        (SimpleNamespace(topics_=None), "has not been fitted"),
        (pd.DataFrame({"Topic": [-1, 0], "Count": [3, 4], "Representation": ["a", "b"]}), "get_document_info"),
    ],
)
def test_what_is_no_clustering_is_named(given, message):
    with pytest.raises(tc.InputError, match=message):
        tc.check(given)
