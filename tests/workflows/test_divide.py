import gzip

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.store.tables import public_tables

from support.joined import joined_corpus
from support.notes import note

TRUTH = joined_corpus(documents=400, topics=3)
FIT = {"topics": 3, "runs": 4, "iterations": 80, "replications": 10, "jobs": 1}


def shares(table):
    return table.filter(regex=r"^topic_\d").to_numpy()


def tables(result):
    return {name: table.to_csv() for name, table in public_tables(result._study.findings).items()}


@pytest.fixture(scope="module")
def whole():
    """A function gives every run the planted topics, of which one joins two subjects."""

    def model(texts, seed):  # runs that were the same to the last digit would count as one
        return TRUTH.shares() * np.random.default_rng(seed).uniform(0.9999, 1, TRUTH.shares().shape)

    return tc.audit(TRUTH.frame(), model=model, runs=4, jobs=1)


@pytest.fixture(scope="module")
def topic(whole):
    return int(whole.parts["topic"][0])


@pytest.fixture(scope="module")
def divided(whole, topic):
    return whole.ask(divide=topic)


def test_the_parts_are_the_subjects_and_add_up_to_the_topic(whole, divided, topic):
    before, after = shares(whole.documents), shares(divided.documents)
    np.testing.assert_allclose(after[:, topic] + after[:, 3], before[:, topic], atol=1e-7)
    np.testing.assert_array_equal(np.delete(after, [topic, 3], axis=1), np.delete(before, topic, axis=1))
    correlations = np.corrcoef(after[:, [topic, 3]].T, TRUTH.subject_shares().T)[:2, 2:]
    assert sorted(correlations.argmax(axis=1)) == [0, 1]
    assert correlations.max(axis=1).min() > 0.97
    np.testing.assert_allclose(divided.topics["share"][[topic, 3]], whole.parts["share"])
    np.testing.assert_allclose(divided.word_probabilities.sum(axis=1), 1, atol=1e-5)
    assert set(divided.topics["verdict"]) == {"sound"}


def test_the_halves_of_one_subject_are_not_sound_unless_added_together_again(divided):
    again = divided.ask(divide=3, themes={"Whole": [3, 4]})
    assert "sound" not in set(again.topics["verdict"][3:])
    assert again.topics["reason"][3:].str.contains("comes from dividing topic 3").all()
    assert again.themes["verdict"].item() == "sound"


def test_a_saved_division_is_undone_exactly_and_asking_later_is_as_asking_at_once(tmp_path):
    audit = tc.audit(TRUTH.frame(), **FIT, holdout=0.1, time="year", out=tmp_path)
    for flags in ("--divide 0", "--divide 3 --divide 1"):
        assert CliRunner().invoke(app, ["report", str(tmp_path), *flags.split()]).exit_code == 0
    later = tc.load(tmp_path)
    assert tables(later) == tables(tc.audit(TRUTH.frame(), **FIT, holdout=0.1, time="year", divide=[0, 3, 1]))
    np.testing.assert_allclose(shares(later.documents).sum(axis=1), 1, atol=1e-5)
    assert CliRunner().invoke(app, ["report", str(tmp_path), "--divide", "none"]).exit_code == 0
    assert tables(tc.load(tmp_path)) == tables(audit)


def test_apply_and_export_follow_a_division(divided, tmp_path):
    applied, own = shares(divided.apply(TRUTH.frame())), shares(divided.documents)
    assert np.diag(np.corrcoef(applied.T, own.T)[:4, 4:]).min() > 0.95
    divided.export("mallet", tmp_path)
    with gzip.open(next(tmp_path.glob("*state*.gz")), "rt", encoding="utf-8") as state:
        topics = [int(line.split()[-1]) for line in state if not line.startswith("#")]
    np.testing.assert_allclose(np.bincount(topics) / len(topics), divided.topics["share"], atol=0.02)


def test_a_given_model_is_divided_if_its_texts_came_with_it():
    planted = TRUTH.shares()
    result = tc.check([planted, planted[:, ::-1]], corpus=TRUTH.frame(), runs=2, jobs=1).ask(divide=0)
    assert result.topics["verdict"].tolist() == ["sound"] * 4
    np.testing.assert_allclose(result.run_shares(1), shares(result.documents), atol=0.15)
    np.testing.assert_allclose(shares(result.ask(divide=None).documents), planted, atol=1e-7)
    with pytest.raises(tc.InputError, match="--divide needs the documents' words"):
        tc.check([planted, planted]).ask(divide=0)


def test_a_run_that_has_the_two_subjects_apart_confirms_both_parts():
    planted = TRUTH.shares()
    apart = np.column_stack([planted[:, 1:], TRUTH.subject_shares()])
    joined = tc.check([planted, apart], corpus=TRUTH.frame(), runs=2, jobs=1)
    assert joined.topics["verdict"][0] != "sound"
    assert joined.ask(divide=0).topics["reproducibility"].min() > 0.95


def test_names_and_themes_follow_a_division_and_its_undoing(whole, topic):
    other = (topic + 1) % 3
    named = whole.ask(names={topic: "Welfare"}, themes={"Home": [topic, other]})
    divided = named.ask(divide=topic)
    assert divided.topics["name"][[topic, 3]].tolist() == ["Welfare (part 1)", "Welfare (part 2)"]
    assert divided.themes["share"].item() == pytest.approx(named.themes["share"].item())
    assert tables(divided.ask(divide=None)) == tables(named)


def test_undoing_one_division_loses_no_name_and_leaves_the_others_their_own(whole, caplog):
    names = ["Health", "Army", "Third", "Pensions", "Navy"]
    kept = whole.ask(divide=[0, 1], names=names, set_aside=4, themes={"Old age": [3]}).ask(divide=["none", 1])
    assert kept.topics["name"].tolist() == ["Health + Pensions", "Army", "Third", "Navy"]
    assert (kept.topics["set_aside"].tolist(), len(kept.themes)) == ([False, False, False, True], 0)
    assert "Old age" in note(caplog, "left-theme")
    turned = kept.ask(divide=["none", 2, 1])
    assert turned.topics["name"][1:].tolist() == ["Army", "Third (part 1)", "Third (part 2)", "Navy"]


@pytest.mark.parametrize("option", ["divide", "set_aside"])
def test_a_topic_that_does_not_exist_is_refused_before_any_fit(whole, option, monkeypatch):
    monkeypatch.setattr("topiccheck.workflows.fitting.fitter.fit_ensemble", None)
    for asking in (whole.ask, lambda **given: tc.audit(TRUTH.frame(), **FIT, **given)):
        with pytest.raises(tc.InputError, match="must be a topic from 0 to 2, but is 3"):
            asking(**{option: 3})


def test_a_topic_set_aside_keeps_its_rows_and_figures_and_gets_no_advice(whole):
    aside = whole.ask(set_aside=0).ask(set_aside=2)
    assert aside.topics["set_aside"].tolist() == [True, False, True]
    same = whole.topics.columns.difference(["set_aside", "reason", "next_step"])
    pd.testing.assert_frame_equal(aside.topics[same], whole.topics[same])
    assert aside.topics["reason"][0].endswith("You have set it aside.")
    assert tables(aside.ask(set_aside="none")) == tables(whole)
