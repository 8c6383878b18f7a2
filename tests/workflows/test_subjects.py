"""From a coded sample to tested topics, learned subjects and corrected figures, where the subjects are planted."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.checks import run
from topiccheck.checks.subjects import embeddings
from topiccheck.cli.commands import app
from topiccheck.report.page.audit import Page

from support.generated import made_up_words
from support.notes import codes, note
from support.resources import package

AREAS = ["corn", "navy", "church", "railways", "poor law"]
SIZE = 1200


def planted(seed=0, size=SIZE, own=0.4):
    """Each passage has one area, whose own words are `own` of it. The reds speak twice as much of corn."""
    random, words = np.random.default_rng(seed), np.array(made_up_words(2400)[::10]).reshape(6, 40)
    party = random.choice(["blue", "red"], size)
    area = np.where((party == "red") & (random.random(size) < 0.25), 0, random.integers(5, size=size))
    rows = (
        np.where(random.random(count) < own, one, 5)
        for one, count in zip(area, random.integers(10, 40, size), strict=True)
    )
    texts = [" ".join(words[row, random.integers(40, size=len(row))]) for row in rows]
    columns = {"text": texts, "party": party, "year": 1830 + np.arange(size) % 20, "area": np.array(AREAS)[area]}
    return pd.DataFrame({"id": [f"p{number}" for number in range(size)]} | columns)


TEXTS = planted()
AREA = TEXTS.set_index("id")["area"]


def filled(sheet):
    return sheet.assign(subjects=AREA[sheet["id"]].to_numpy())


def full_coding(documents):
    """[area]: its share of the tokens."""
    return documents.groupby("area")["tokens"].sum() / documents["tokens"].sum()


@pytest.fixture(scope="module")
def audit():
    return tc.audit(TEXTS, topics=6, runs=2, iterations=80, replications=10, time="year", by="party", jobs=1)


@pytest.fixture(scope="module")
def topic_of(audit):
    shares = audit.documents.filter(regex=r"^topic_\d+$")
    return {area: int(shares.corrwith(audit.documents["area"] == area).argmax()) for area in AREAS}


@pytest.fixture(scope="module")
def coded(audit):
    result = audit.ask()
    sheet = filled(result.sample(300))
    return result.ask(codes=sheet)


def test_learned_subjects_follow_the_truth_and_corrected_figures_hold_the_full_coding(coded):
    learned, documents = coded.subject_documents.set_index("id"), coded.documents
    assert sorted(learned) == sorted(AREAS)
    assert min(learned[area].corr(area == AREA) for area in AREAS) > 0.95
    subjects, true = coded.subjects.set_index("subject"), full_coding(documents)
    assert true.between(subjects["low"][true.index], subjects["high"][true.index]).all()
    assert (subjects["high"] - subjects["low"]).max() < 0.04  # the codes alone would give 0.08
    red, blue = (full_coding(documents[documents["party"] == party])["corn"] for party in ("red", "blue"))
    for table in (coded.subject_effects, coded.subject_contrasts):
        row = table.set_index("subject").loc["corn"]
        assert 0 < row["corrected_low"] < red - blue < row["corrected_high"]
        assert row["corrected"] == pytest.approx(red - blue, abs=0.03)
    first = documents[documents["year"].astype(int) == 1830]
    curve = coded.subject_curves.query("subject == 'navy'")
    assert curve["share"].iloc[0] == pytest.approx(np.average(learned["navy"][first["id"]], weights=first["tokens"]))


@pytest.mark.parametrize("formula", ["party", "party + year", "party * s(year, df=3)"])
def test_a_subjects_page_shows_its_corrected_differences(coded, formula):
    result = coded.ask(effects=formula)
    page = Page(result._study)
    views = {name: page.view(name) for name in page.views}
    place = result.subjects["subject"].tolist().index("corn")
    table = views[f"subject-{place}"].partition("data-corrected")[2].partition("</table>")[0]
    [contrast] = result.subject_contrasts.query("subject == 'corn'")["corrected"]
    assert re.search(rf"party: red against blue.*<b>\+{100 * contrast:.1f}\d?</b>", table), table
    assert ("year, in points" in table) == (formula == "party + year")


def test_a_wrong_name_and_a_joined_theme_are_not_confirmed(coded, topic_of):
    names = {topic_of["corn"]: "Corn", topic_of["navy"]: "church", topic_of["poor law"]: "paupers"}
    result = coded.ask(names=names, themes={"railways": [topic_of["railways"], topic_of["church"]]})
    topics = result.topics.set_index("name")
    assert topics["reading"][list(names.values())].tolist() == ["confirmed", "not confirmed", "not confirmed"]
    assert 'about "navy" instead' in topics["reading_reason"]["church"]
    assert 'about "poor law"' in topics["reading_reason"]["paupers"]
    assert result.themes["reading"].tolist() == ["not confirmed"]
    assert 'about "church" instead' in result.themes["reading_reason"][0]
    assert result.topics["verdict"].tolist() == coded.topics["verdict"].tolist()
    subjects = result.subjects.set_index("subject")
    assert subjects.loc[["corn", "church", "navy"], "topic"].tolist() == [
        topic_of[one] for one in ("corn", "navy", "navy")
    ]
    assert subjects.loc[["corn", "navy", "railways"], "named"].tolist() == [True, False, True]
    assert subjects["precision_low"]["corn"] > 0.8 > subjects["precision_high"]["railways"]


def test_a_rename_does_not_learn_again_even_after_loading(coded, monkeypatch, tmp_path):
    coded.save(tmp_path)
    ran, real = [], run._run
    monkeypatch.setattr(run, "_run", lambda check, case: (ran.append(check.run.__module__), real(check, case))[1])
    assert CliRunner().invoke(app, ["report", str(tmp_path)]).exit_code == 0
    renamed = tc.load(tmp_path).ask(names={0: "navy"})
    assert [name for name in ran if ".subjects." in name] == ["topiccheck.checks.subjects.validation"]
    pd.testing.assert_frame_equal(renamed.subject_documents, coded.subject_documents)
    columns = "subject coded topic correlation precision recall agreement accuracy share corrected low high"
    assert list(pd.read_csv(tmp_path / "subjects.csv"))[:12] == columns.split()


def test_subjects_are_read_charted_and_applied_to_new_texts(coded, topic_of):
    assert set(AREA[coded.read("navy", count=20)["id"]]) == {"navy"}
    result = coded.ask(names={topic_of["corn"]: "navy"})
    assert set(AREA[result.read("navy")["id"]]) == {"corn"}
    assert set(AREA[result.read("navy (learned)")["id"]]) == {"navy"}
    assert "navy (learned)" in result.chart("curves", topic=["navy", "navy (learned)"]).to_json()
    new = planted(1, 100)
    shares = coded.apply(new.assign(corn="kept"))
    assert set(shares["corn"]) == {"kept"}
    shares = shares.drop(columns="corn").rename(columns={"corn (learned)": "corn"})
    assert (shares[AREAS].idxmax(axis=1) == new["area"]).mean() > 0.95


def test_where_and_weights_change_what_is_corrected(coded):
    table = TEXTS[["id"]].assign(weight=np.where(TEXTS["area"] == "navy", 3, 1))
    result = coded.ask(meta=table, weights="weight", where="year>=1840")
    documents = result.documents.assign(tokens=lambda rows: rows["tokens"] * table["weight"])
    assert result.subjects.set_index("subject")["corrected"]["navy"] == pytest.approx(
        full_coding(documents)["navy"], abs=0.02
    )
    late = documents[documents["year"].astype(int) >= 1840]
    red, blue = (full_coding(late[late["party"] == party])["navy"] for party in ("red", "blue"))
    assert result.subject_effects.set_index("subject")["corrected"]["navy"] == pytest.approx(red - blue, abs=0.03)


def test_codes_that_were_not_drawn_teach_but_correct_nothing(audit):
    result = audit.ask(codes=filled(TEXTS[["id"]][:200]))
    assert result.subjects["accuracy"].min() > 0.9
    assert result.subjects["correlation"].min() > 0.7
    assert result.subjects[["corrected", "low", "high"]].isna().all(axis=None)
    assert result.subject_effects["corrected"].isna().all()
    assert "topiccheck sample" in note(result, "not-corrected")


def test_too_few_codes_are_not_enough(audit, topic_of, tmp_path):
    result = audit.ask(names={topic_of["corn"]: "corn"})
    sheet = filled(result.sample(20))
    result = result.ask(codes=sheet)
    assert result.topics["reading"][topic_of["corn"]] == "not enough"
    assert result.subjects["coded"].sum() == 20
    assert result.subjects[["correlation", "precision", "share", "corrected"]].isna().all(axis=None)
    assert result.subject_documents.empty
    assert "20 passages" in note(result, "too-few-codes")
    result.save(tmp_path)


@pytest.mark.parametrize("kept", [["corn"], []])
def test_a_coder_may_look_for_one_subject_and_even_find_none(audit, topic_of, kept, tmp_path):
    result = audit.ask(names={topic_of["navy"]: "navy"})
    sheet = filled(result.sample(150, topic=topic_of["corn"]))
    result = result.ask(codes=sheet.assign(subjects=sheet["subjects"].where(sheet["subjects"].isin(kept), "none")))
    assert result.subjects["subject"].tolist() == kept
    assert result.topics["reading"][topic_of["navy"]] == "not enough"
    np.testing.assert_allclose(
        result.subjects["corrected"].astype(float), full_coding(result.documents)[kept], atol=0.04
    )
    result.save(tmp_path)


def test_labels_given_to_check_are_corrected_and_their_uneven_errors_found():
    labels = TEXTS["area"].mask((TEXTS["area"] == "corn") & (TEXTS["party"] == "red") & (TEXTS.index % 3 > 0), "navy")
    result = tc.check(labels.tolist(), corpus=TEXTS, by="party", runs=1, replications=10, jobs=1)
    sheet = filled(result.sample(300))
    result = result.ask(codes=sheet)
    corn, true = result.subjects.set_index("subject").loc["corn"], full_coding(result.documents)["corn"]
    assert corn["topic_share"] < corn["low"] < true < corn["high"]
    assert "more of it in blue than in red" in corn["uneven"]
    assert set(result.subject_errors.query("differs")["subject"]) == {"corn", "navy"}


@pytest.fixture(scope="module")
def wordless():
    """The words say nothing of the areas, but the vectors do."""
    texts = planted(size=400, own=0)
    vectors = pd.get_dummies(texts["area"]).to_numpy(float) + np.random.default_rng(0).normal(0, 0.1, (400, 5))
    result = tc.audit(texts, topics=2, runs=2, iterations=10, jobs=1)
    sheet = result.sample(150)
    return (
        result.ask(codes=sheet.assign(subjects=texts.set_index("id")["area"][sheet["id"]].to_numpy())),
        texts,
        vectors,
    )


def test_an_array_of_embeddings_teaches_and_is_kept(wordless, tmp_path, caplog):
    result, texts, vectors = wordless
    assert "poorly-learned" in codes(result)
    result.ask(embeddings=vectors).save(tmp_path)
    result = tc.load(tmp_path).ask(divide=0)
    assert result.subjects["accuracy"].min() > 0.9
    assert (result.apply(texts[:20], embeddings=vectors[:20])[AREAS].idxmax(axis=1) == texts["area"][:20]).all()
    assert "corn" not in result.apply(texts[:20])
    assert "subjects-not-applied" in codes(caplog)
    assert result.ask(embeddings=vectors[::-1]).subjects["accuracy"].max() < 0.5
    for wrong, message in ((vectors[1:], "each of the 400 documents"), (vectors * np.nan, "p0"), ([["a"]], "numbers")):
        with pytest.raises(tc.InputError, match=message):
            result.ask(embeddings=wrong)


def test_a_missing_extra_is_said_before_the_fit(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    stages = []
    with pytest.raises(tc.InputError, match=r"\[embeddings\]"):
        tc.audit(TEXTS, embeddings="auto", progress=lambda stage, done: stages.append(stage))
    assert not [stage for stage in stages if "Fit" in stage]


def test_a_sentence_model_in_a_folder_reads_each_text_once(wordless, tmp_path, monkeypatch):
    library, (result, texts, _) = package("sentence_transformers"), wordless
    tokenizers = package("tokenizers")
    # A real model of the smallest kind, in which only the last word, which names the area, has a direction.
    vocabulary = {word: place for place, word in enumerate(["?", "corn", "navy", "church", "railways", "law"])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    weights = np.eye(6, dtype=np.float32)[:, 1:].copy()
    static = package("sentence_transformers.sentence_transformer.modules").StaticEmbedding(tokenizer, weights)
    library.SentenceTransformer(modules=[static]).save(str(tmp_path / "model"))
    texts = texts.assign(text=texts["text"] + " " + texts["area"])
    stages, options = [], {"topics": 2, "runs": 2, "iterations": 10, "more_stopwords": [*list(vocabulary)[1:], "poor"]}
    result = tc.audit(
        texts, **options, embeddings=tmp_path / "model", progress=lambda stage, done: stages.append(stage)
    )
    assert "Reading with the sentence model" in stages
    result.save(tmp_path / "result")
    with monkeypatch.context() as patch:
        patch.setattr(embeddings, "embed", None)
        result = tc.load(tmp_path / "result").ask(
            codes=texts[:100].rename(columns={"area": "subjects"})[["id", "subjects"]]
        )
    assert result.subjects["accuracy"].min() > 0.9
    assert "sentence embeddings (model)" in result.summary["subjects"]["method"]
    assert (result.apply(texts[-20:])[AREAS].idxmax(axis=1).to_numpy() == texts["area"][-20:]).all()
    (tmp_path / "empty").mkdir()
    with pytest.raises(tc.InputError, match="Cannot load the sentence model"):
        result.ask(embeddings=tmp_path / "empty")


def test_a_name_runs_no_check_of_shares_and_a_theme_none_of_topics_or_subjects(coded, monkeypatch):
    themed, ran, real = coded.ask(themes={"Land": [0, 1]}), [], run._run

    def record(check, case):
        ran.append((check.run.__module__.removeprefix("topiccheck.checks."), case.ensemble.sums is not None))
        return real(check, case)

    monkeypatch.setattr(run, "_run", record)
    themed.ask(names={2: "Sea"})
    assert ("topics.verdicts", False) in ran
    assert not [name for name, _ in ran if name.startswith(("trends.", "themes_and", "subjects.corrected"))]
    other = themed.ask(themes={"Trade": [2, 3], "Soil": [4, 5]})
    assert {of_sums for name, of_sums in ran if name.startswith(("trends.", "subjects.corrected"))} == {True}
    for table in ("curves", "effects", "subject_curves", "subject_effects"):
        pd.testing.assert_frame_equal(getattr(other, table), getattr(coded, table))
