"""A language model's codes improve the predictions, and a person stays the judge. A function stands in for it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks.subjects.by_model import together
from topiccheck.checks.subjects.codes import Teaching
from topiccheck.checks.subjects.learner import Learned
from topiccheck.report.page.audit import Page, render_report
from topiccheck.report.page.coder import render_coder
from topiccheck.report.prose.methods import write_methods
from topiccheck.workflows.reader.consult import draw_for_reader

from support.language_model import CODEBOOK, DEFINITIONS, audited, subjects_of
from support.notes import codes
from support.resources import package
from support.studies import speeches

SIZE = 600
TEXTS = speeches(SIZE)
TRUTH = pd.DataFrame([{name: name in subjects_of(text) for name in DEFINITIONS} for text in TEXTS["text"]])
WHIGS = set(TEXTS["text"][TEXTS["party"] == "Whig"])


class Model:
    """It is right, but a biased one never finds the navy among the Whigs."""

    def __init__(self, biased=False, most=np.inf):
        self.biased, self.most, self.asked = biased, most, []

    def __call__(self, texts, definitions):
        if len(self.asked) >= self.most:
            raise KeyboardInterrupt
        self.asked += [(text, list(definitions)) for text in texts]
        return [[one for one in self._subjects(text) if one in definitions] for text in texts]

    def _subjects(self, text):
        missed = ["Navy"] if self.biased and text in WHIGS else []
        return [*(one for one in subjects_of(text) if one not in missed), *["Harbours"] * (text.count("harbour") > 3)]


def filled(sheet):
    return sheet.assign(subjects=["; ".join(subjects_of(text)) or "none" for text in sheet["text"]])


@pytest.fixture(scope="module")
def plain():
    result = audited(SIZE, time="year", codes=pd.DataFrame(CODEBOOK))
    return result.ask(names=[subjects_of(words.split()[0])[0] for words in result.topics["words"]])


@pytest.fixture
def study(plain):
    return plain.ask()


def test_a_models_codes_measure_but_never_confirm_or_correct(study):
    done = study.ask(reader=Model(), read=300)
    subjects = done.subjects.set_index("subject")
    assert subjects["share"].to_dict() == pytest.approx(TRUTH.mean().to_dict(), abs=0.02)
    assert set(subjects["basis"]) == set(done.subject_curves["basis"]) == {"model-labelled"}
    assert subjects[["corrected", "low", "high", "curve_p", "precision"]].isna().all(axis=None)
    assert done.subject_effects[["estimate", "low", "p_value", "fdr"]].isna().all(axis=None)
    assert done.subject_effects["learned"].notna().all()
    assert "reading" not in done.topics
    assert "validation" not in done.summary
    assert not done._study.coding.codes
    assert "model-labelled" in write_methods(done._study).paragraph
    assert "model-labelled" in done.chart("curves", topic="Navy (learned)", plain=True).to_json()
    assert "model-labelled" in Page(done._study).view("subject-0")
    assert 'data-section="reader"' in render_report(done._study)
    assert done.apply(["ship navy fleet sailor"] * 2)["Navy"].min() > 0.5
    sheet = done.sample(50)
    assert render_coder(done._study, sheet["id"].tolist(), "x") == render_coder(
        replace(done._study, log=done.ask(reader=None)._study.log), sheet["id"].tolist(), "x"
    )
    assert sheet.equals(study.sample(50))


def test_a_function_is_asked_again_once_its_code_or_its_prompt_is_edited(study):
    def share_of_navy(cell, notebook):
        exec(cell, notebook)
        return study.ask(reader=notebook["reader"], read=SIZE).subjects.set_index("subject")["share"]["Navy"]

    def share_of_texts(word, times):
        return pytest.approx((TEXTS["text"].str.count(word) > times).mean(), abs=0.03)

    notebook = {"calls": [], "WORD": "fleet"}
    cell = """def reader(texts, definitions):
        calls.extend(texts)
        return [["Navy"] * (text.count(WORD) > 2) for text in texts]"""
    assert (first := share_of_navy(cell, notebook)) == share_of_texts("fleet", 2)
    assert share_of_navy(f"\n\n{cell}  # the same again", notebook | {"text": "unrelated"}) == first
    assert len(notebook["calls"]) == SIZE
    assert share_of_navy(cell.replace("> 2", "> 0"), notebook) == share_of_texts("fleet", 0) != first
    assert share_of_navy(cell, notebook | {"WORD": "e"}) == share_of_texts("e", 2) != first
    assert len(notebook["calls"]) == 3 * SIZE


def test_a_model_that_misses_most_of_a_subject_does_not_drag_its_learned_share_down(study):
    def hasty(texts, definitions):
        return [subjects_of(text) * (len(text) % 8 == 0) for text in texts]

    alone = study.ask(codes=filled(study.sample(150)))
    with_model = alone.ask(reader=hasty, read=SIZE).subjects
    assert with_model["share"].tolist() == pytest.approx(alone.subjects["share"].tolist(), rel=0.15)


def test_a_name_that_nobody_was_asked_about_is_not_refuted(study):
    coded = study.ask(codes=filled(study.sample(150)))
    navy = int(coded.topics["topic"][coded.topics["name"] == "Navy"].iloc[0])
    row = coded.ask(names={navy: "Ships"}).topics.iloc[navy]
    assert row["reading"] == "not enough"
    assert row["reading_reason"].startswith('No coder was asked about "Ships".')
    assert 'are about "Navy"' in row["reading_reason"]
    offered = coded.ask(names={navy: "Ships"})
    assert offered.ask(codes=filled(offered.sample(60))).topics["reading"][navy] == "not confirmed"


def test_only_what_has_changed_is_asked_again(study):
    done = study.ask(reader=(model := Model()), read=60)
    assert done.undo().subjects.empty
    arts = int(done.topics["topic"][done.topics["name"] == "Arts"].iloc[0])
    assert "Crime" not in set(done.ask(names={arts: "Crime"}).subjects["subject"])
    renamed = done.undo().ask(codes=pd.DataFrame({"subject": ["Culture"], "former names": "Arts"}))
    again = renamed.ask(reader=model, read=60)
    assert len(model.asked) == 60
    assert again.subjects.set_index("subject")["share"]["Culture"] == pytest.approx(TRUTH["Arts"].mean(), abs=0.1)
    assert "Culture" in set(again.ask(names={arts: "Arts"}).subjects["subject"])  # though its old name is taken
    table = pd.DataFrame({"subject": ["Corn", "Harbours"], "definition": ["Farming", "Ports"]})
    changed = again.ask(codes=table)
    assert set(changed.subjects["subject"]) == {"Culture", "Navy"}
    assert "reader-lacks-subjects" in codes(changed)
    changed = changed.ask(reader=model)
    assert [asked for _, asked in model.asked[60:]] == [["Corn", "Harbours"]] * 60
    share = changed.subjects.set_index("subject")["share"]["Harbours"]  # which no topic has
    assert share == pytest.approx((TEXTS["text"].str.count("harbour") > 3).mean(), abs=0.08)
    changed.ask(reader=model, read=80)
    assert len(model.asked) == 60 + 60 + 20


@pytest.mark.parametrize("count", [100, SIZE])
def test_a_persons_sample_corrects_a_biased_model_and_shows_it(study, count):
    sheet = filled(study.sample(200))
    alone = study.ask(reader=(model := Model(biased=True)), read=count)
    done = alone.ask(codes=sheet)
    navy = done.subjects.set_index("subject").loc["Navy"]
    assert alone.subjects.set_index("subject")["share"]["Navy"] < navy["low"] < TRUTH["Navy"].mean() < navy["high"]
    effect = done.subject_contrasts.set_index("subject").loc["Navy"]
    parties = TRUTH["Navy"].groupby(TEXTS["party"]).mean()
    assert effect["low"] < parties[effect["group"]] - parties[effect["reference"]] < effect["high"]
    errors = done.reader_errors[done.reader_errors["differs"]]
    assert set(zip(errors["subject"], errors["variable"], strict=True)) == {("Navy", "party")}
    people = sheet["subjects"].str.contains("Navy").to_numpy()
    said = np.array(["Navy" in one for one in model(list(sheet["text"]), DEFINITIONS)])
    row = done.reader_agreement.set_index("subject").loc["Navy"]
    assert (row["passages"], row["people_only"], row["model_only"]) == (200, (people & ~said).sum(), 0)
    alpha = package("krippendorff").alpha(1 * np.array([people, said]), level_of_measurement="nominal")
    assert row["alpha"] == pytest.approx(alpha)
    assert f"{alpha:.2f}" in write_methods(done._study).text
    assert "data-uneven" in render_report(done._study)
    without = done.ask(reader=None)
    pd.testing.assert_series_equal(done.topics["reading_reason"], without.topics["reading_reason"])
    assert done.summary["validation"]["coders"] == without.summary["validation"]["coders"]


@pytest.mark.parametrize("aim", [None, "Navy"])
def test_with_two_coders_the_counts_give_the_figures_or_say_that_those_are_weighted(study, aim):
    study = study.ask(by=None)
    ann = filled(study.sample(100, topic=aim))
    navy = ann["subjects"].str.contains("Navy")
    differing = [*ann.index[navy][:3], *ann.index[~navy][:6]]
    ben = ann.assign(subjects=ann["subjects"].mask(ann.index.isin(differing), np.where(navy, "none", "Navy")))
    done, both = study.ask(codes={"Ann": ann, "Ben": ben}, reader=Model(), read=60), navy.sum() - 1.5
    row, subject = (table.set_index("subject").loc["Navy"] for table in (done.reader_agreement, done.subjects))
    assert (row["both"], row["model_only"], row["people_only"], subject["coded"]) == (both, 1.5, 3, both + 3)
    pairs = [[*navy, *navy], [*navy, *ben["subjects"].str.contains("Navy")]]
    alpha = package("krippendorff").alpha(1 * np.array(pairs), level_of_measurement="nominal")
    assert row["alpha"] == pytest.approx(alpha, abs=0.001)
    are_ratios = [row["precision"], row["recall"]] == pytest.approx([both / navy.sum(), both / (both + 3)], abs=1e-4)
    assert are_ratios == (aim is None) != row["weighted"]
    assert ("the counts are not" in render_report(done._study)) == bool(aim)
    topic = done.topics.set_index("name").loc["Navy"]
    own, found, missed = map(
        float, re.search(r"the (\d+) that .*, (\S+) had .* did (\S+)", topic["reading_sentence"]).groups()
    )
    assert f"Of its {own:g} coded passages, {found:g} are about" in topic["reading_reason"]
    assert found + missed == both + 3
    assert aim or [subject["precision"], subject["recall"]] == pytest.approx([found / own, found / (found + missed)])
    assert "we averaged their answers" in write_methods(done._study).text


def test_the_methods_count_only_what_people_coded_as_theirs(study):
    sheet = filled(study.sample(150))
    later = pd.DataFrame({"subject": ["Harbours"], "definition": "Ports"})
    done = study.ask(codes=sheet[:40]).ask(codes=later, reader=(model := Model()), read=50)
    text, own = write_methods(done._study).text, set(draw_for_reader(done._study, 50))
    assert "40 passages for 3 subjects, without seeing their topics or the language model’s codes" in text
    assert "“Harbours” on 0" not in text
    compared = len(set(sheet["id"][:40]) - own)
    assert f"{compared} other passages that we had coded" in text
    assert f"{len(model.asked) - 50 - compared} further passages" in text


def test_the_model_is_not_compared_on_a_broader_subject_that_it_was_never_asked_about(study):
    """It would seem never to miss that subject, since it has an answer only where it found a narrower one."""
    done = study.ask(codes=filled(sheet := study.sample(200)), reader=Model(), read=100)
    broader = pd.DataFrame({"subject": ["Navy", "Corn"], "broader": "State"})
    ticks = ["; ".join([*subjects_of(text), "State"]) for text in sheet["text"]]  # which people see in every passage
    done = done.ask(codes=broader).ask(codes={"coder 1": sheet.assign(subjects=ticks)})
    assert done.subjects.set_index("subject")["sampled"]["State"] == 200
    assert set(done.reader_agreement["subject"]) == set(DEFINITIONS)


def test_a_few_codes_leave_the_figures_the_models(study):
    done = study.ask(reader=Model(), read=100)
    few = done.ask(codes=filled(done.sample(10)))
    pd.testing.assert_frame_equal(few.subject_documents, done.subject_documents)
    assert set(few.subjects["basis"]) == {"model-labelled"}
    assert few.reader_agreement.empty
    assert "model-labelled" in render_report(few._study)


def test_a_subject_that_only_the_model_finds_is_corrected_to_nothing(study):
    sheet = filled(study.sample(100))
    sheet["subjects"] = sheet["subjects"].str.replace("; Navy|Navy; ", "", regex=True).replace("Navy", "none")
    navy = study.ask(reader=Model(), read=100, codes=sheet).subjects.set_index("subject").loc["Navy"]
    assert navy["low"] == 0
    assert navy[["share", "high"]].max() < 0.1 < TRUTH["Navy"].mean()


def test_no_prediction_depends_on_which_passages_people_code(plain):
    """Or the sample would show fewer errors than the other passages have. That holds for a smaller draw too."""

    def read_twice(study):
        """The second draw is smaller than the first, which so has Navy only in its start and in the person's sample."""
        begun = study.ask(reader=Model(), read=SIZE // 2)
        table = pd.DataFrame({"subject": ["Navy"], "definition": ["The sea"]})
        return begun.ask(codes=table, reader=Model(), read=100)._study

    sampled = plain.ask()
    sampled.sample(200)
    first, second = read_twice(plain.ask()), read_twice(sampled)
    assert second.findings.summary["reader"]["coded"] > first.findings.summary["reader"]["coded"] + 50
    navy = list(first.model_codes.definitions).index("Navy")
    counted = [set(np.array(one.model_codes.ids)[one.model_codes.drawn[:, navy]]) for one in (first, second)]
    assert len(counted[0]) == 100
    assert counted[0] <= counted[1]
    assert len(counted[1]) < 105  # the next few of the draw may happen to be in the person's sample


def test_a_passages_code_is_not_in_its_own_prediction():
    random = np.random.default_rng(0)
    by_model, by_people = random.random((2, 100, 1), np.float32)
    ticked = 1.0 * (random.random((60, 1)) < 0.25 + by_model[:60] / 2)

    def unseen(ticked):
        teaching = Teaching(["a"], ["a"], np.arange(60), ticked, np.ones((60, 1)))
        return together(Learned(None, by_people, by_people), by_model, teaching, 1).unseen

    flipped = ticked.copy()
    flipped[7] = 1 - flipped[7]
    assert unseen(flipped)[7] == unseen(ticked)[7]
    assert (unseen(flipped) != unseen(ticked)).mean() > 0.3


def test_an_interruption_in_a_notebook_loses_nothing(study):
    with pytest.raises(KeyboardInterrupt):
        study.ask(reader=Model(most=40), read=100)
    assert study.ask(reader=(model := Model()), read=100).summary["reader"]["coded"] == 100
    assert len(model.asked) == 60


def test_rows_that_the_question_leaves_out_are_not_sent(study):
    study.sample(50)
    study.ask(reader=(model := Model()), read=SIZE, where="party=Whig")
    assert {text for text, _ in model.asked} == WHIGS


def test_an_audit_reads_after_its_fit(tmp_path):
    options = {"codes": pd.DataFrame(CODEBOOK), "read": 40}
    audited(90, reader=(model := Model()), out=tmp_path, **options)
    assert set(pd.read_csv(tmp_path / "subjects.csv")["basis"]) == {"model-labelled"}
    again = audited(90, reader=model, out=tmp_path, seed=2, **options)
    assert again.summary["reader"]["coded"] == len(model.asked) == 40
    again.ask(reader=model, read=50)  # which is not saved, but for its answers
    assert tc.load(tmp_path).summary["reader"]["drawn"] == 40
    assert tc.load(tmp_path).ask(reader=model, read=50).summary["reader"]["drawn"] == len(model.asked) == 50


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reader": lambda texts, definitions: [[]]}, "for each"),
        ({"reader": lambda texts, definitions: None}, "for each"),
        ({"reader": Model(), "read": 0}, "only code"),
        ({"reader": Model(), "read": -1}, "--read"),
        ({"reader": Model(), "no_texts": True}, "whole texts"),
        ({"reader": 7}, "--reader"),
        ({"names": "suggested"}, "--reader"),
    ],
)
def test_a_mistake_is_named(study, options, cause):
    with pytest.raises(tc.InputError, match=cause):
        study.ask(**options)
