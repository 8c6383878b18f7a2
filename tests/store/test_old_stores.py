"""Stores that released versions wrote, and what those versions read from them. Never write either again."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.judgements.kept import kept_findings

from support.notes import codes
from support.studies import assert_same, speeches

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIXTURE = FIXTURES / "format-1"
RENAMED = {"excerpts": "passages"}
each_store = pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-*")), ids=lambda folder: folder.name)
each_older_store = pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-[123]*")), ids=lambda one: one.name)


def expected(folder):
    return json.loads(gzip.decompress((folder / "expected.json.gz").read_bytes()))


def assert_table(table, known, tolerance=1e-12):
    """It may have gained columns."""
    known = pd.DataFrame(**known)
    table = pd.DataFrame(**json.loads(table[known.columns].to_json(orient="split", index=False, double_precision=15)))
    pd.testing.assert_frame_equal(table, known, check_dtype=False, atol=tolerance, rtol=tolerance)


def assert_holds(value, known):
    if isinstance(known, dict):
        for key, item in known.items():
            assert_holds(value[key], item)
    else:
        assert value == known


@each_store
def test_it_gives_what_its_release_gave(folder):
    result, known = tc.load(folder), expected(folder)
    for name, table in known["tables"].items():
        assert_table(getattr(result, name), table)
    for name, table in known["report_tables"].items():
        assert_table((result._study.findings.tables | result._study.fit.stored.tables)[RENAMED.get(name, name)], table)
    for name, (shape, total) in known["arrays"].items():
        array = result._study.findings.arrays[name]
        assert (list(array.shape), np.nansum(array, dtype=float)) == (shape, pytest.approx(total))
    assert_holds(result.summary, known["summary"])
    assert_table(tc.stability(result).pairs, known["run_pairs"], 1e-6)


@each_store
def test_it_reads_new_texts_as_its_release_did(folder):
    known = expected(folder)
    assert_table(tc.load(folder).apply(known["texts"]), known["applied"], 1e-6)


def test_format_1_answers_a_new_question_and_reads_new_documents():
    result = tc.load(FIXTURE)
    assert (result.summary["documents_dropped"], result.summary["vocabulary"]) == (1, 15)
    documents = result.documents.query("dropped == '' and not holdout")
    curves = result.ask(period="decade").curves
    np.testing.assert_allclose(
        curves["share"], np.average(documents.filter(like="topic_"), 0, documents["tokens"]), 1e-6
    )
    [navy] = result.topic_words.query("word == 'navy' and probability > 0.1")["topic"]
    assert result.apply(["navy fleet ship sailor " * 10])[f"topic_{navy}"].item() > 0.8


def test_format_2_keeps_its_whole_texts_and_verdicts_when_it_is_written_out_again(tmp_path):
    old, copy = tc.load(FIXTURES / "format-2"), shutil.copytree(FIXTURES / "format-2", tmp_path / "old")
    assert CliRunner().invoke(app, ["report", str(copy)]).exit_code == 0
    new, kept = tc.load(copy), ["topic", "name", "words", "verdict", "reason"]
    pd.testing.assert_frame_equal(new.topics[kept], old.topics[kept])
    assert new._study.corpus.passages([0, 1, 2]) == expected(FIXTURES / "format-2")["whole_texts"]


def test_format_3_keeps_its_codes_and_its_division_through_a_new_question(tmp_path):
    old, copy = tc.load(FIXTURES / "format-3"), shutil.copytree(FIXTURES / "format-3", tmp_path / "old")
    assert CliRunner().invoke(app, ["report", str(copy), "--effects", "party"]).exit_code == 0
    new, kept = tc.load(copy), ["topic", "name", "words", "verdict", "reading"]
    pd.testing.assert_frame_equal(new.topics[kept], old.topics[kept])
    codes = {one: list(subjects) or ["none"] for one, subjects in new._study.coding.codes["rule"].items()}
    assert codes == {one: [subject] for one, subject in expected(FIXTURES / "format-3")["codes"].items()}
    joined = new.ask(divide=None, names=None, themes=None, set_aside=None).topics
    assert joined["share"][0] == pytest.approx(old.topics["share"][[0, 2]].sum())


def test_format_4_keeps_both_coders_the_models_codes_its_division_and_its_finding_through_a_new_question(tmp_path):
    old, copy = tc.load(FIXTURES / "format-4"), shutil.copytree(FIXTURES / "format-4", tmp_path / "old")
    assert CliRunner().invoke(app, ["report", str(copy), "--effects", "party"]).exit_code == 0
    new, kept = tc.load(copy), ["topic", "name", "words", "verdict", "reading"]
    pd.testing.assert_frame_equal(new.topics[kept], old.topics[kept])
    for table in "disagreements", "reader_agreement":
        assert_table(getattr(new, table), expected(FIXTURES / "format-4")["tables"][table], 1e-6)
    for coder, given in expected(FIXTURES / "format-4")["codes"].items():
        assert {one: set(own) for one, own in new._study.coding.codes[coder].items()} == {
            one: set(own) for one, own in given.items()
        }
    assert [(one.kind, one.name) for one in kept_findings(new._study.topics).values()] == [("topic", "Navy")]
    assert (len(new.topics), len(new.ask(divide=None, names=None, themes=None).topics)) == (3, 2)


@each_older_store
def test_it_is_written_in_the_newest_format_with_all_its_tables(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "old")
    assert CliRunner().invoke(app, ["report", str(copy)]).exit_code == 0
    assert json.loads((copy / "store/topiccheck.json").read_bytes()) == {"format_version": 4}
    assert_same(tc.load(folder)._study, tc.load(copy)._study)
    assert len(pd.read_csv(copy / "trends.csv")) == len(tc.load(copy).trends) > 0
    assert tc.load(copy).chart("curves", topic=0).to_dict()
    assert len(tc.load(copy).read(0, count=1)) == 1


@each_older_store
def test_an_unrelated_question_changes_neither_its_period_nor_its_verdicts(folder, tmp_path):
    old, copy = tc.load(folder), shutil.copytree(folder, tmp_path / "old")
    assert CliRunner().invoke(app, ["report", str(copy), "--time", "year"]).exit_code == 0
    for new in tc.load(copy), tc.load(copy).ask(effects="party"), old.ask(by=None, effects=None):
        kept = ["topic", "name", "words", "share", "stability", "verdict"]
        pd.testing.assert_frame_equal(new.topics[kept], old.topics[kept], atol=1e-6, check_dtype=False)
        assert new.summary["options"]["period"] == old.summary["options"]["period"]
        assert new.topics[["reproducibility", "continuity", "focus"]].notna().all(axis=None)
        pd.testing.assert_frame_equal(new.trends, old.trends)
    # The codes were read again by today's rule, so only the subjects may have moved, and by little.
    applied, known = tc.load(copy).apply(expected(folder)["texts"]), expected(folder)["applied"]
    subjects = old.subjects["subject"].tolist()
    assert_table(applied, pd.DataFrame(**known).drop(columns=subjects).to_dict("split", index=False), 1e-6)
    assert (applied[subjects].round().to_numpy() == pd.DataFrame(**known)[subjects].round().to_numpy()).all()


def test_stored_verdicts_give_way_to_a_question_that_they_rest_on():
    old = tc.load(FIXTURES / "format-1-full")
    kept, judged = old.ask(names={0: "Renamed"}), old.ask(unit=None)
    assert "stored-verdicts" in set(codes(kept)) - set(codes(judged))
    assert kept.topics["reason"].tolist() == old.topics["reason"].tolist() != judged.topics["reason"].tolist()


def test_verdicts_that_an_old_division_had_moved_stay_until_it_is_taken_back(tmp_path):
    old = tc.load(FIXTURES / "format-3")
    old.ask(effects="party").save(tmp_path)
    further, whole = tc.load(tmp_path).ask(divide=0), old.ask(divide=None)
    assert further.topics["verdict"][1:3].tolist() == old.topics["verdict"][1:].tolist()
    assert further.themes["verdict"].tolist() == old.themes["verdict"].tolist()
    assert "stored-verdicts" in set(codes(further)) - set(codes(whole))
    assert further.topics["reproducibility"][1] == whole.topics["reproducibility"][1]
    assert (further.topics["verdict"][1], whole.topics["verdict"][1]) == ("sound", "caution")


@pytest.mark.parametrize(("name", "release"), [("format-2", "0.1.0"), ("format-3", "0.2.0 or earlier")])
def test_the_methods_of_a_new_question_still_name_the_release_that_made_the_fit(name, release, tmp_path):
    tc.load(FIXTURES / name).ask(period="decade").save(tmp_path)
    both = f"topiccheck {tc.__version__} (the runs were fitted with version {release})"
    assert (tmp_path / "report.html").read_text("utf-8").count(both) >= 2  # in the paragraph and in its appendix
    assert tc.load(tmp_path).summary["fitted_with"] == release


def test_a_fit_of_this_release_names_it_once(tmp_path):
    result = tc.audit(speeches(), topics=3, runs=2, iterations=20, out=tmp_path)
    assert result.summary["fitted_with"] == tc.__version__
    assert f"with topiccheck {tc.__version__}. " in (tmp_path / "report.html").read_text("utf-8")


def test_format_3_without_its_codes_is_damaged(tmp_path):
    copy = shutil.copytree(FIXTURES / "format-3", tmp_path / "old")
    (copy / "store/coding.json").unlink()
    with pytest.raises(tc.InputError, match=r"damaged.*coding\.json"):
        tc.load(copy)


def test_format_3_keeps_the_work_on_a_sheet_of_the_live_page(tmp_path):
    """Its codes had joined the result under "rule". Since then the coder has changed one of them, and her name."""
    copy = shutil.copytree(FIXTURES / "format-3", tmp_path / "old")
    before = tc.load(copy)._study.coding
    first, second = before.draws[0].ids[:2]
    work = {first: before.codes["rule"][first], second: ["Whaling"]}
    record = {"coder": "Ann", "subjects": [{"name": "Whaling", "definition": "Whales", "key": "w"}], "words": []}
    record |= {"codes": list(work.items()), "view": "passages", "at": {"passages": 1, "words": 0}, "pending": 0}
    kept = {"revision": 3, "record": record, "used": {"coder": "rule", "subjects": [], "words": False}}
    (copy / f"store/coder-{before.draws[0].name}.json").write_text(json.dumps(kept))
    tc.load(copy).save(copy)
    after = tc.load(copy)._study.coding
    assert after.codes == {
        "Ann": work,
        "rule": {one: own for one, own in before.codes["rule"].items() if one not in work},
    }
    assert after.definitions["Whaling"] == "Whales"
    assert set(map(tuple, after.unasked["rule"].values())) == {("Whaling",)}


def test_format_3_asked_a_subject_from_the_sheet_or_the_row_where_it_plainly_began(tmp_path):
    copy = shutil.copytree(FIXTURES / "format-3", tmp_path / "old")
    assert not tc.load(copy)._study.coding.unasked
    record = json.loads((copy / "store/coding.json").read_bytes())
    ids, given = record["draws"][0]["ids"], record["codes"]["rule"]
    record["draws"] = [record["draws"][0] | {"ids": part} for part in (ids[:40], ids[40:])]
    for name, places in {"Rare": [25], "Late": range(30, 40), "Next": [43]}.items():
        for place in places:
            given[ids[place]].append(name)
    (copy / "store/coding.json").write_text(json.dumps(record))
    coding = tc.load(copy)._study.coding
    assert coding.codes == {"rule": {one: sorted(own) for one, own in given.items()}}
    assert coding.unasked["rule"] == {one: ["Late", "Next"][place >= 30 :] for place, one in enumerate(ids[:40])}
