"""Ordinary commands, and ordinary accidents, that must not cost the user a name or a code."""

import errno
import os
import shutil
import signal
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.judgements.log import Entry, Log
from topiccheck.live.saved import OUT_OF_DATE
from topiccheck.store.log import LOG_FILE, read_log

from support.addresses import SUBJECTS, addresses, topic_of
from support.live import InProcess, opened
from support.notes import codes, note
from support.studies import table_files, visible_files

FIT = {"split": "paragraph", "by": "party", "topics": 4, "runs": 2, "iterations": 100, "jobs": 1}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """A study in which each topic has its subject's name, two form a theme, and one is set aside."""
    result = tc.audit(addresses(), **FIT)
    number = {subject: topic_of(result, subject) for subject in SUBJECTS}
    result = result.ask(
        names={topic: subject for subject, topic in number.items()},
        themes={"Home": [number["health"], number["farming"]]},
        set_aside=number["thanks"],
    )
    result.sample(60)
    result.save(folder := tmp_path_factory.mktemp("judged") / "study")
    return folder


@pytest.fixture
def folder(judged, tmp_path):
    return shutil.copytree(judged, tmp_path / "study")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def drawn(folder, sheet=0):
    return tc.load(folder)._study.coding.draws[sheet].ids


def sheet_of(passages, coder):
    return pd.DataFrame(
        {"id": passages, "subjects": (["war", "health"] * len(passages))[: len(passages)], "coder": coder}
    )


def assert_judged_as_before(result):
    topics = result.topics
    assert [topics["name"][topic_of(result, subject)] for subject in SUBJECTS] == list(SUBJECTS)
    assert topics["name"][topics["set_aside"]].tolist() == ["thanks"]
    assert set(topics["name"][list(map(int, result.themes["topics"].item().split()))]) == {"health", "farming"}


def test_the_same_audit_again_keeps_every_judgement(folder):
    tc.load(folder).ask(divide=0).ask(names={4: "A part"}).save(folder)
    before = table_files(folder)
    tc.audit(addresses(), out=folder, **FIT)
    assert table_files(folder) == before


def test_an_audit_that_divides_does_not_divide_twice_when_it_is_run_twice(tmp_path):
    for _ in range(2):
        assert len(tc.audit(addresses(), out=tmp_path, divide=1, **FIT).topics) == 5


@pytest.mark.parametrize(
    "change", [{"seed": 7}, {"more_stopwords": ["army", "wheat", "doctor"]}, {"split": 20}], ids=lambda one: min(one)
)
def test_a_new_fit_inherits_the_judgements_of_the_topics_that_it_has_too(folder, change):
    result = tc.audit(addresses(), out=folder, **FIT | change)
    assert_judged_as_before(result)
    assert "judgements-unmatched" not in codes(result)


def test_a_name_whose_topic_is_gone_is_listed_and_returns_with_its_topic(folder):
    without = tc.audit(addresses(), out=folder, **FIT | {"topics": 3, "more_stopwords": SUBJECTS["health"].split()})
    assert sorted(without.topics["name"]) == ["farming", "thanks", "war"]
    assert without.themes.empty  # with one of its topics, it would be another measure under the same name
    assert all(name in note(without, "judgements-unmatched") for name in ('"health"', '"Home"'))
    again = tc.audit(addresses(), out=folder, **FIT | {"seed": 5})
    assert again.topics["name"][topic_of(again, "health")] == "health"


def test_two_topics_that_a_new_fit_merges_give_it_neither_name(folder):
    result = tc.audit(addresses(), out=folder, **FIT | {"topics": 3})
    weights = result.word_probabilities[[words.split()[0] for words in SUBJECTS.values()]].set_axis(
        list(SUBJECTS), axis=1
    )
    held = [[subject for subject in SUBJECTS if row[subject] > 0.02] for _, row in weights.iterrows()]
    assert max(map(len, held)) == 2
    assert result.topics["name"].tolist() == [own[0] if len(own) == 1 else "" for own in held]


def test_a_refit_in_the_live_page_brings_the_names_and_codes_along(folder):
    server = InProcess(folder)
    server.code("Ann", {drawn(folder)[0]: ["war"]})
    again = server.ask("fit/again", {"option": "iterations", "value": "150"})
    assert server.fitted(again)["state"] == "done"
    assert_judged_as_before(tc.load(folder / again))
    assert server.work("Ann", result=again) == server.work("Ann")
    server.code("Ann", {drawn(folder)[1]: ["health"]})
    assert len(tc.load(folder / again)._study.coding.codes["Ann"]) == 2


def test_a_file_of_names_changes_only_the_topics_that_it_names(folder, tmp_path):
    before = tc.load(folder).topics["name"].tolist()
    (names := tmp_path / "names.csv").write_text("2, Renamed\n")
    assert run("report", folder, "--names", names).exit_code == 0
    after = [*before[:2], "Renamed", before[3]]
    for empty in ("", "topic,name\n", "topic,name\n0,\n"):
        names.write_text(empty)
        assert run("report", folder, "--names", names).exit_code == 2
        assert tc.load(folder).topics["name"].tolist() == after
    assert tc.load(folder).ask(names={2: ""}).topics["name"].tolist() == [*before[:2], "", before[3]]
    assert run("report", folder, "--names", "none").exit_code == 0
    assert set(tc.load(folder).topics["name"]) == {""}
    assert run("undo", folder).exit_code == 0
    assert tc.load(folder).topics["name"].tolist() == after


def test_a_result_from_before_a_division_gives_its_names_to_the_right_topics(folder):
    stale = tc.load(folder)
    tc.load(folder).ask(divide=0, names={4: "Of 0"}).save(folder)
    stale.ask(divide=1, names={4: "Of 1"}).save(folder)
    assert tc.load(folder).topics["name"][4:].tolist() == ["Of 0", "Of 1"]


def test_a_stale_result_says_what_it_replaces_and_what_stays_undone(folder, caplog):
    stale = tc.load(folder).ask(names={2: "Foreign"})
    tc.load(folder).ask(names={2: "War"}).save(folder)
    stale.save(folder)
    assert 'Replaced "War" with "Foreign"' in caplog.text
    assert run("undo", folder).exit_code == 0
    stale.save(folder)
    assert "stay undone: Named topic 2 “Foreign”" in caplog.text


def test_a_stale_result_replaces_a_setting_only_in_a_step_that_can_be_undone(folder, caplog):
    stale = tc.load(folder)
    tc.load(folder).ask(per="text", where="year>=1990").save(folder)
    changed = tc.load(folder).contrasts
    for _ in range(2):
        stale.save(folder)
    assert caplog.text.count("as this result has them: --per, --where") == 1
    pd.testing.assert_frame_equal(tc.load(folder).contrasts, stale.contrasts)
    assert not changed.equals(stale.contrasts)
    pd.testing.assert_frame_equal(tc.load(folder).undo().contrasts, changed)


def test_a_stale_result_names_the_added_columns_that_it_lacks(folder, caplog):
    stale = tc.load(folder)
    stale.ask(meta=pd.DataFrame({"id": range(1, 25), "side": "left"})).save(folder)
    assert "lacks columns" not in caplog.text
    stale.save(folder)
    assert "lacks columns that were added in the folder: side" in caplog.text


def test_leaving_out_the_texts_names_the_folders_that_still_have_them(folder, judged):
    assert "still in" not in run("report", shutil.copytree(judged, folder.parent / "plain"), "--no-texts").output
    shutil.copytree(judged, folder / "fit-2")
    (folder / "texts").mkdir()
    assert "still in these folders within the result's: texts, fit-2." in run("report", folder, "--no-texts").output


def test_parts_that_are_joined_and_divided_again_have_their_names(folder):
    joined = tc.load(folder).ask(divide=0, names={0: "Crime", 4: ""}).ask(divide=None)
    assert joined.ask(divide=[1, 0]).topics["name"][[0, 5]].tolist() == ["Crime", ""]


def test_a_comparison_and_a_result_never_replace_each_other(folder, tmp_path):
    before, quick = visible_files(folder), {"topics": [2, 3], "runs": 2, "iterations": 10, "split": "paragraph"}
    comparison = tc.compare(addresses(), out=tmp_path / "comparison", **quick)
    for replacing in (
        lambda: tc.compare(addresses(), out=folder, **quick),
        lambda: tc.compare(folder, out=folder),
        lambda: comparison.save(folder),
        lambda: tc.audit(addresses(), out=tmp_path / "comparison", **FIT),
        lambda: tc.load(folder).save(tmp_path / "comparison"),
    ):
        with pytest.raises(tc.InputError, match="would replace"):
            replacing()
    assert visible_files(folder) == before
    assert (tmp_path / "comparison" / "compare.csv").exists()


def test_coding_in_the_page_keeps_what_the_same_coder_imported(folder):
    server, passages = InProcess(folder), drawn(folder)
    server.code("Ann", {passages[0]: ["farming"]})
    server.job("use", {})
    tc.load(folder).ask(codes=sheet_of(passages[10:50], "Ann")).save(folder)
    server.code("Ann", {passages[1]: ["farming"]})
    server.job("use", {})
    assert tc.load(folder).summary["validation"]["coders"] == {"Ann": 42}


def test_a_coder_keeps_their_codes_under_a_corrected_name_and_never_takes_anothers(folder):
    server, passages = InProcess(folder), drawn(folder)
    tc.load(folder).ask(codes=sheet_of(passages[:4], "Ann")).save(folder)
    before = tc.load(folder)._study.coding.codes
    server.code("Bne", {passages[0]: ["farming"]}, {"a | b": "a"})
    assert server.work("Bne", {"kind": "coder", "name": "ann"})["refusals"]
    assert server.work("Bne", {"kind": "coder", "name": "Ben"})["coder"] == "Ben"
    server.code("ben", {}, {"c | d": "d"})
    coding = tc.load(folder).ask(codes=sheet_of(passages[1:2], "Bne"))._study.coding
    assert coding.codes == before | {"Ben": {passages[0]: ["farming"], passages[1]: ["war"]}}
    assert coding.odd_words == {"Ben": {"a | b": "a", "c | d": "d"}}


@pytest.mark.parametrize("ending", ["SIGHUP", "SIGKILL"])
def test_a_closed_terminal_leaves_a_whole_report(folder, ending):
    if not hasattr(signal, ending):
        pytest.skip(f"this system has no {ending}")
    before = (folder / "report.html").read_text("utf-8")
    with opened(folder) as server:
        server.step("name", topic=0, value="Just typed")
        server.process.send_signal(getattr(signal, ending))
        server.process.wait()
    report = (folder / "report.html").read_text("utf-8")
    assert tc.load(folder).topics["name"][0] == "Just typed"
    assert report == before + OUT_OF_DATE if ending == "SIGKILL" else "Just typed" in report


@pytest.mark.parametrize("name", ["judgements.sqlite", "model.npz", "study.npz", "texts.zip", "topiccheck.json"])
def test_a_folder_that_lacks_a_part_of_its_store_is_damaged(folder, name):
    (folder / "store" / name).unlink()
    with pytest.raises(tc.InputError, match="damaged"):
        tc.load(folder)
    if name == "judgements.sqlite":  # a new log would hide the one that is still to be synced
        with pytest.raises(tc.InputError, match="damaged"):
            tc.audit(addresses(), out=folder, **FIT)
    else:
        assert_judged_as_before(tc.audit(addresses(), out=folder, **FIT))


def test_a_log_that_is_older_than_the_tables_or_was_altered_is_damaged(folder, judged):
    tc.load(folder).ask(names={0: "Newer"}).save(folder)
    with closing(sqlite3.connect(folder / LOG_FILE)) as database, database:
        database.execute("UPDATE entries SET entry = replace(entry, 'Newer', 'Never')")
    with pytest.raises(tc.InputError, match=r"damaged.*altered"):
        tc.load(folder)
    shutil.copyfile(judged / LOG_FILE, folder / LOG_FILE)
    with pytest.raises(tc.InputError, match=r"damaged.*older"):
        tc.load(folder)


def test_codes_that_were_saved_on_a_full_disk_are_used(folder, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    coded = tc.load(folder).ask(codes=sheet_of(drawn(folder), "Ann"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(tc.InputError, match="the disk is full"):
            coded.save(folder)
    pd.testing.assert_frame_equal(tc.load(folder).subjects, coded.subjects)
    assert run("report", folder).exit_code == 0
    assert len(pd.read_csv(folder / "subjects.csv")) == len(coded.subjects) == 2


def test_the_log_is_only_added_to_and_says_who_did_what_and_when(folder):
    before = read_log(folder).entries
    tc.load(folder).ask(names=None, themes=None).undo().save(folder)
    *kept, clearing, undoing = read_log(folder).entries
    assert (tuple(kept), undoing.undoes) == (before, clearing.id)
    assert (clearing.who, clearing.when[:2]) == (Entry().who, "20")
    assert Log((*kept, clearing)).values("name") == {} != Log((*kept, clearing, undoing)).values("name")
