"""Real models of one corpus with a planted drift, from each tool."""

import gzip
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.ensemble import fit

from support.notes import codes, note
from support.peers import QUICK, mallet, planted, shares_of, state_text, true_shares
from support.resources import package

TRUTH = planted()
FRAME = TRUTH.frame()
META = FRAME[["id", "year"]]
WORDS = [text.split() for text in FRAME["text"]]
EMPTY = TRUTH.tokens.lengths == 0
ASKED = QUICK | {"time": "year", "runs": 1}


def assert_finds_the_drift(result, topic_word, vocabulary):
    """`topic_word` comes from the tool itself, so the number that it gives is the tool's own."""
    drifting = TRUTH.topic_like(0, np.asarray(topic_word), list(vocabulary))
    flagged = result.drift[result.drift["level"].isin(["drifts", "strong"])]
    assert flagged["topic"].tolist() == [drifting]
    assert set(result.drift_words.query("topic == @drifting")["word"][:5]) <= TRUTH.changed_words
    documents = result.documents.set_index("id").reindex(FRAME["id"])
    assert documents["year"][~EMPTY].astype(int).tolist() == TRUTH.years[~EMPTY].tolist()
    assert documents["tokens"].fillna(0).tolist() == TRUTH.tokens.lengths.tolist()
    assert np.corrcoef(documents[f"topic_{drifting}"][~EMPTY], true_shares(TRUTH)[~EMPTY, 0])[0, 1] > 0.9
    assert result.summary["reported"] == "given"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """MALLET on a file, which leaves NA sources, and on a folder, whose paths have spaces and come in any order."""
    folder = tmp_path_factory.mktemp("mallet")
    (folder / "texts.tsv").write_text("".join(f"{row.id}\tX\t{row.text}\n" for row in FRAME.itertuples()))
    (folder / "part 0 1").mkdir()
    for row in FRAME.itertuples():
        (folder / "part 0 1" / f"{row.id}.txt").write_text(row.text)
    mallet("import-file --input texts.tsv --output file.mallet --keep-sequence", folder)
    mallet('import-dir --input "part 0 1" --output dir.mallet --keep-sequence', folder)
    for seed, kind in enumerate(("file", "dir"), 1):
        mallet(
            f"train-topics --input {kind}.mallet --num-topics 4 --alpha 1 --num-iterations 150 --optimize-interval 20 "
            f"--optimize-burn-in 50 --random-seed {seed} --output-state {kind}.gz --output-doc-topics {kind}.txt "
            f"--topic-word-weights-file {kind}-words.txt --inferencer-filename {kind}.inferencer "
            f"--word-topic-counts-file {kind}-counts.txt --output-topic-keys {kind}-keys.txt",
            folder,
        )
    mallet("infer-topics --input file.mallet --inferencer file.inferencer --output-doc-topics inferred.txt", folder)
    return folder


def mallet_words(path):
    weights = pd.read_csv(path, sep="\t", header=None).pivot(index=0, columns=1, values=2)
    return weights.div(weights.sum(axis=1), axis=0), weights.columns


def test_a_state_with_paths_joins_shuffled_metadata(trained):
    result = tc.check(trained / "dir.gz", meta=META.sample(frac=1, random_state=0), **ASKED)
    result.documents["id"] = result.documents["id"].str.extract(r"(d\d+)\.txt|$")[0].fillna(result.documents["id"])
    assert_finds_the_drift(result, *mallet_words(trained / "dir-words.txt"))


def test_a_state_with_na_sources_takes_names_from_its_doc_topics(trained):
    result = tc.check([trained / "file.gz", trained / "file.txt"], meta=META.sample(frac=1, random_state=0), **ASKED)
    assert_finds_the_drift(result, *mallet_words(trained / "file-words.txt"))
    assert result.summary["runs"] == 1
    assert result.summary["source"] == "MALLET state"


def test_a_state_with_na_sources_joins_by_position(trained):
    assert_finds_the_drift(
        tc.check(trained / "file.gz", meta=FRAME, **ASKED), *mallet_words(trained / "file-words.txt")
    )
    with pytest.raises(tc.InputError, match=r"has 401 documents and the --meta table has 403.*doc-topics"):
        tc.check(trained / "file.gz", meta=META, **ASKED)


def test_doc_topics_with_weights_and_texts_give_drift(trained):
    result = tc.check(trained / "file.txt", topic_words=trained / "file-words.txt", corpus=FRAME, **ASKED)
    assert_finds_the_drift(result, *mallet_words(trained / "file-words.txt"))


@pytest.mark.parametrize("kind", ["file", "dir"])
def test_shares_of_a_state_equal_mallets_own(trained, kind):
    result = tc.check(trained / f"{kind}.gz", runs=1)
    theirs = pd.read_csv(trained / f"{kind}.txt", sep="\t", header=None).iloc[: len(result.documents), 2:].to_numpy()
    compared = result.documents["tokens"] > 1  # MALLET counts two tokens for any shorter document
    assert compared.sum() > 390
    np.testing.assert_allclose(shares_of(result)[compared], theirs[compared], rtol=0, atol=1e-6)
    words, _ = mallet_words(trained / f"{kind}-words.txt")
    np.testing.assert_allclose(result.word_probabilities[words.columns], words, atol=1e-6)


def test_mallet_fits_in_other_orders_are_runs_of_one_another(trained):
    for other in ("dir.gz", "dir.txt", "inferred.txt"):
        result = tc.check([trained / "file.gz", trained / "file.txt", trained / other], runs=1)
        assert result.summary["runs"] == 2
        assert result.topics["stability"].min() > 0.9


@pytest.mark.parametrize("order", [1, -1])
def test_a_state_with_empty_files_goes_with_another_fits_doc_topics(trained, order):
    result = tc.check([trained / "dir.gz", trained / "file.txt"][::order], runs=1)
    assert result.summary["documents"] == (~EMPTY).sum()
    assert result.topics["stability"].min() > 0.9


def test_mallets_word_counts_give_the_topics_words(trained):
    found = tc.check(trained / "file.txt", topic_words=trained / "file-counts.txt").word_probabilities
    words, _ = mallet_words(trained / "file-words.txt")
    np.testing.assert_allclose(found[words.columns], words, atol=1e-3)  # those are smoothed


def test_mallets_other_files_name_the_right_one(trained):
    for name in ("keys", "counts", "words"):
        with pytest.raises(tc.InputError, match=r"nothing about the documents. Give the file from --output-state"):
            tc.check(trained / f"file-{name}.txt")
    with pytest.raises(tc.InputError, match=r"only each topic's first words.*--word-topic-counts-file"):
        tc.check(trained / "file.txt", topic_words=trained / "file-keys.txt")


def test_mallets_binary_file_gets_the_commands(trained):
    with pytest.raises(tc.InputError, match="--output-state"):
        tc.check(trained / "file.inferencer")


def fit_gensim(words, seed):
    gensim = package("gensim")
    dictionary = gensim.corpora.Dictionary(words)
    bow = [dictionary.doc2bow(document) for document in words]
    return gensim.models.LdaModel(bow, 4, dictionary, passes=12, iterations=20, random_state=seed, eval_every=None), bow


def test_gensim():
    model, bow = fit_gensim(WORDS, 1)
    state = pickle.dumps(model.random_state)
    result = tc.check(model, corpus=bow, meta=META, **ASKED)
    assert_finds_the_drift(result, model.get_topics(), model.id2word.values())
    assert "assignments-drawn" in codes(result)
    assert {"corpus-of-weights", "fitted-on-weights"}.isdisjoint(codes(result))
    assert pickle.dumps(model.random_state) == state
    np.testing.assert_array_equal(shares_of(tc.check(model, corpus=WORDS, runs=1)), shares_of(result))
    theirs = [[share for _, share in model.get_document_topics(bag, minimum_probability=0)] for bag in bow[1:50]]
    assert np.nanmedian(np.abs(shares_of(result)[1:50] - theirs)) < 1e-3
    with pytest.raises(tc.InputError, match="corpus=bow"):
        tc.check(model)


def test_gensim_on_tfidf_gives_its_own_shares():
    gensim = package("gensim")
    dictionary = gensim.corpora.Dictionary(WORDS[:150])
    bow = [dictionary.doc2bow(words) for words in WORDS[:150]]
    weighted, used = gensim.models.TfidfModel(bow)[bow], ~EMPTY[:150]
    model = gensim.models.LdaModel(weighted, 4, dictionary, passes=4, random_state=1, eval_every=None)
    theirs = np.array([[share for _, share in pairs] for pairs in model.get_document_topics(weighted, 0)])
    whole, listed, counted = (tc.check(model, corpus=given, runs=1) for given in (weighted, list(weighted), bow))
    for result in (whole, listed):
        assert np.median(np.abs(shares_of(result) - theirs)[used].max(axis=1)) < 1e-3
    assert whole.documents["tokens"].tolist() == TRUTH.tokens.lengths[:150].tolist()
    assert "corpus-of-weights" in codes(listed)
    assert "fitted-on-weights" in codes(counted)
    assert {"corpus-of-weights", "fitted-on-weights"}.isdisjoint(codes(whole))


def test_gensims_lists_of_topics_and_shares():
    model, bow = fit_gensim(WORDS[:120], 1)
    pairs, expected = list(model[bow]), np.zeros((120, 4))
    for row, document in zip(expected, pairs, strict=True):
        row[[topic for topic, _ in document]] = [share for _, share in document]
    expected /= expected.sum(axis=1, keepdims=True)
    for given in (pairs, pd.Series(pairs), [[[k, float(share)] for k, share in row] for row in pairs]):
        np.testing.assert_allclose(shares_of(tc.check(given)), expected, atol=1e-6)
    assert tc.stability([model[bow], pairs]).score > 0.99
    other, _ = fit_gensim(WORDS[:120], 2)
    result = tc.check([model[bow], list(other[bow])], corpus=bow, word_list=model.id2word, runs=1)
    assert (result.summary["runs"], result.summary["topics"]) == (2, 4)


def test_gensim_models_with_other_dictionaries_read_one_corpus():
    (model, bow), (other, _) = fit_gensim(WORDS[:80], 1), fit_gensim(WORDS[79::-1], 2)
    assert list(model.id2word.values()) != list(other.id2word.values())
    second = tc.check([model, other], corpus=bow, runs=1)._study.ensemble.runs[1]
    alone = shares_of(tc.check(other, corpus=WORDS[:80], runs=1))
    np.testing.assert_allclose(second.doc_topic.dense(), alone[~EMPTY[:80]], atol=1e-3)


def test_sklearn_lda():
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer()
    counts = vectorizer.fit_transform(FRAME["text"])
    model = LatentDirichletAllocation(4, max_iter=12, max_doc_update_iter=30, random_state=0).fit(counts)
    words = vectorizer.get_feature_names_out()
    result = tc.check(model, corpus=counts, word_list=words, meta=META, **ASKED)
    assert_finds_the_drift(result, model.components_ / model.components_.sum(axis=1, keepdims=True), words)
    np.testing.assert_allclose(shares_of(result)[~EMPTY], model.transform(counts)[~EMPTY])
    with pytest.raises(tc.InputError, match="has 130 words, and the corpus has 129"):
        tc.check(model, corpus=counts[:, 1:])


def test_sklearn_nmf_on_tfidf():
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(TfidfVectorizer(), NMF(4, init="nndsvda", random_state=0)).fit(FRAME["text"])
    result = tc.check(pipeline, corpus=FRAME["text"], meta=META, **ASKED | {"runs": 2, "iterations": 100})
    weights = pipeline[1].components_
    assert_finds_the_drift(result, weights / weights.sum(axis=1, keepdims=True), pipeline[0].get_feature_names_out())
    assert result.summary["options"]["model"] == "gap"
    assert "Gamma-Poisson" in note(result, "runs-added")

    pipeline[1].components_ = weights * np.array([[1], [10], [0.1], [1]])  # the same model, with W scaled the other way
    bare = tc.check(pipeline[1], corpus=pipeline[0].transform(FRAME["text"]), meta=META, **ASKED)
    np.testing.assert_allclose(shares_of(bare), shares_of(result), atol=0.01)
    assert bare.drift.empty
    assert "corpus-of-weights" in codes(bare)


def test_tomotopy_live_and_saved(tmp_path):
    model = package("tomotopy").LDAModel(k=4, seed=1)
    for words in WORDS:
        model.add_doc(words)
    model.train(150, workers=1)
    model.save(str(tmp_path / "model"))
    topic_word = [model.get_topic_word_dist(topic) for topic in range(4)]
    assert_finds_the_drift(tc.check(model, corpus=WORDS, meta=META, **ASKED), topic_word, model.used_vocabs)
    assert_finds_the_drift(tc.check(tmp_path / "model", meta=FRAME, **ASKED), topic_word, model.used_vocabs)
    assert_finds_the_drift(tc.check(tmp_path / "model", corpus=FRAME, **ASKED), topic_word, model.used_vocabs)
    with pytest.raises(tc.InputError, match=r"has 395 documents and the --meta table has 403.*--corpus"):
        tc.check(model, meta=META, **ASKED)


def test_a_spoiled_topic_is_unstable_however_well_our_runs_agree():
    shares = true_shares(TRUTH)
    shares[~EMPTY, 2] = np.random.default_rng(0).permutation(shares[~EMPTY, 2]) / 5 + 1e-3
    result = tc.check(shares, corpus=TRUTH.tokens.counts(), runs=5, iterations=100, jobs=1)
    assert result.topics["stability"][2] < 0.6
    assert result.topics["verdict"][2] == "unreliable"
    assert result.topics["stability"].drop(2).min() > 0.7
    ours = [run.doc_topic.dense() for run in result._study.ensemble.runs[1:]]
    assert len(ours) == 4
    assert min(np.corrcoef(ours[0].T, other.T)[:4, 4:].max(axis=1).min() for other in ours[1:]) > 0.9


@pytest.fixture
def state(tmp_path):
    (tmp_path / "state").write_bytes(gzip.compress(state_text(TRUTH, FRAME["id"].tolist()).encode()))
    return tmp_path / "state"


@pytest.mark.parametrize(
    ("alphas", "options", "expected"),
    [
        ("0.3 0.3 0.3 0.3", {}, (0.3, 0.01, 0)),
        ("0.1 0.2 0.3 0.6", {}, (0.3, 0.01, 20)),
        ("0.3 0.3 0.3 0.3", {"alpha": 2, "beta": 0.5, "optimize_every": 20}, (2, 0.5, 20)),
    ],
)
def test_our_runs_repeat_the_way_the_model_was_fitted(tmp_path, monkeypatch, alphas, options, expected):
    (tmp_path / "state").write_text(state_text(TRUTH).replace("0.3 0.3 0.3 0.3", alphas))
    calls, fit_runs = [], fit.fit_runs
    monkeypatch.setattr(fit, "fit_runs", lambda *arguments: calls.append(arguments) or fit_runs(*arguments))
    assert tc.check(tmp_path / "state", runs=1, **options).summary["stability"] is None
    assert not calls
    assert tc.check(tmp_path / "state", runs=3, iterations=5, jobs=1, **options).summary["runs"] == 3
    settings = calls[0][1]
    assert (settings.alpha, settings.beta, settings.optimize_every) == pytest.approx(expected)


def test_a_further_model_may_have_other_topics_and_a_copy_is_no_run():
    shares = true_shares(TRUTH)
    merged = np.column_stack([shares[:, 3], shares[:, 0], shares[:, 1] + shares[:, 2]])
    result = tc.check([shares, merged, shares.copy()])
    assert result.summary["runs"] == 2
    assert all(name in note(result, "same-model") for name in ("models[2]", "models[0]"))
    np.testing.assert_allclose(result.topics["stability"][[0, 3]], 1, atol=2e-6)  # sums in float32
    assert result.topics["stability"][[1, 2]].min() == 0


def test_what_a_table_cannot_support_is_left_out_with_its_remedy():
    result = tc.check(true_shares(TRUTH), meta=META, time="year", holdout=0.2, **QUICK)
    omitted = " ".join(note["text"] for note in result.summary["notes"] if note["kind"] == "omitted")
    assert all(remedy in omitted for remedy in ("--corpus", "--topic-words", "--holdout"))
    assert result.drift.empty
    assert not result.curves.empty


def test_the_command_checks_saves_and_reloads(state, tmp_path):
    META[::-1].to_csv(tmp_path / "meta.csv", index=False)
    command = ["check", str(state), "--out", str(tmp_path / "out"), "--meta", str(tmp_path / "meta.csv")]
    done = CliRunner().invoke(app, [*command, "--time", "year", "--runs", "2", "--iterations", "60", "--jobs", "1"])
    assert done.exit_code == 0, done.output
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["source"] == "MALLET state"
    assert tc.load(tmp_path / "out").topics["wording_changes"].tolist() == [True, False, False, False]
    assert CliRunner().invoke(app, [*command, "--topics", "7"]).exit_code == 2
