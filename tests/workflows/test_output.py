import errno
import json
import os
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from topiccheck.errors import InputError
from topiccheck.models.family import Settings, State
from topiccheck.options import Options
from topiccheck.store.archive import load_study
from topiccheck.workflows.output import open_output

from support.studies import assert_same, random_study, visible_files

OLD, NEW = random_study(1, names=["a", "b", "c"]), random_study(2)
OLD = replace(OLD, findings=replace(OLD.findings, framing=pd.DataFrame({"variable": ["year"], "topic": [0]})))
FIT = NEW.corpus.tokens, Settings("lda", 3, 2, 50, 0.1, 0.01, 20, 1)


@pytest.fixture(autouse=True)
def plain_page(monkeypatch):
    monkeypatch.setattr("topiccheck.report.page.audit.render_report", lambda study: f"é {study.findings.summary}")


@pytest.fixture
def out(tmp_path):
    return publish(OLD, tmp_path / "out")


@pytest.fixture
def new_files(tmp_path):
    return visible_files(publish(NEW, tmp_path / "clean"))


def publish(study, folder, *inputs):
    with open_output(folder, *inputs) as output:
        output.publish(study)
    return folder


def before_each(monkeypatch, names, action):
    """Call action(*arguments) before each of these functions of os."""
    for name in names:
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *args, real=real, **kwargs: (action(*args), real(*args, **kwargs))[1])


def test_what_is_written(new_files):
    tables = {f"{stem}.csv" for stem in ("topics", "documents", "topic_words", "drift", "drift_words")}
    assert set(new_files) == tables | {"passages.csv", "summary.json", "report.html"}
    summary = json.loads(new_files["summary.json"], parse_constant=pytest.fail)
    assert (summary["stability"], summary["notes"]) == (
        None,
        [{"kind": "warning", "code": "far-apart", "text": "Dates are far apart."}],
    )


def test_our_stale_files_go_and_the_users_stay(out, new_files):
    assert (out / "framing.csv").exists()
    (out / "notes.txt").write_bytes(b"mine")
    assert visible_files(publish(NEW, out)) == new_files | {"notes.txt": b"mine"}


def test_the_store_alone_gives_the_same_files_again(out, tmp_path):
    shutil.copytree(out / "store", tmp_path / "copy" / "store")
    assert visible_files(publish(load_study(tmp_path / "copy"), tmp_path / "copy")) == visible_files(out)


@pytest.mark.parametrize("name", ["topics.csv", "report.html", "store", "store/study.npz"])
def test_a_users_own_file_is_found_before_any_work(name, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(InputError, match="not topiccheck's own"):
        open_output(tmp_path).__enter__()
    assert (sorted(tmp_path.rglob("*")), (tmp_path / name).read_text()) == (before, "mine")


@pytest.mark.parametrize("name", ["topics.csv", "report.html", "framing.csv"])
def test_an_edited_file_is_the_users(name, out):
    (out / name).write_bytes((out / name).read_bytes().swapcase())
    with pytest.raises(InputError, match=f"{name} has been changed"):
        open_output(out).__enter__()


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
@pytest.mark.parametrize("name", ["topics.csv", "store"])
def test_a_link_is_the_users(name, out, tmp_path):
    (out / name).rename(tmp_path / name)
    (out / name).symlink_to(tmp_path / name)
    with pytest.raises(InputError, match="Move or rename"):
        open_output(out).__enter__()


def test_an_input_is_never_replaced_even_if_we_wrote_it(out):
    for given in (
        str(out / "documents.csv"),
        ["a text", out / "documents.csv"],
        Options(names=out / "topics.csv"),
        out,
    ):
        with pytest.raises(InputError, match="is an input"):
            publish(NEW, out, given)
    (out / "speeches.csv").write_text("text")
    publish(NEW, out, out / "speeches.csv", ["a text" * 1000, "\0"], pd.DataFrame())
    assert (out / "speeches.csv").read_text() == "text"


def test_a_file_edited_during_the_fit_is_kept_and_so_is_the_result(out, new_files):
    with open_output(out) as output:
        (out / "topics.csv").write_bytes(b"mine")
        before = visible_files(out)
        with pytest.raises(InputError, match=r"has been changed.*topiccheck report"):
            output.publish(NEW)
    assert_same(NEW, load_study(out))
    assert visible_files(out) == before
    (out / "topics.csv").rename(out / "mine.csv")
    with open_output(out):
        assert visible_files(out) == new_files | {"mine.csv": b"mine"}


def test_a_file_held_by_excel_leaves_the_old_result_whole(out, new_files, monkeypatch):
    def held(source, target):
        if source == out / "topics.csv":
            raise PermissionError(errno.EACCES, "The file is being used by another process", str(source))

    before = visible_files(out)
    with monkeypatch.context() as patch:
        patch.setattr("time.sleep", lambda seconds: None)
        before_each(patch, ["replace"], held)
        with pytest.raises(InputError, match=r"topics\.csv is read-only, or open in .* Excel.*topiccheck report"):
            publish(NEW, out)
    assert visible_files(out) == before
    assert_same(NEW, load_study(out))
    assert visible_files(out) == new_files


def test_a_file_held_for_a_moment_is_waited_for(out, new_files, monkeypatch):
    def held(source, target):
        if source == out / "topics.csv" and next(refusals, False):
            raise PermissionError(errno.EACCES, "The file is being used by another process", str(source))

    refusals = iter([True, True])
    before_each(monkeypatch, ["replace"], held)
    assert visible_files(publish(NEW, out)) == new_files
    assert next(refusals, None) is None


@pytest.mark.parametrize("room", [0, 1, 4, 12])
def test_a_full_disk_loses_nothing(room, out, monkeypatch):
    def write(descriptor):
        if not next(writes, False):
            raise OSError(errno.ENOSPC, "No space left on device")

    before, writes = visible_files(out), iter([True] * room)
    with open_output(out) as output:
        output.checkpoints(*FIT).save(0, State(0, 10))
        before_each(monkeypatch, ["fsync"], write)
        with pytest.raises(InputError, match=r"the disk is full.*same command"):
            output.publish(NEW)
    assert visible_files(out) == before
    assert_same(OLD, load_study(out))
    with open_output(out) as output:
        assert output.checkpoints(*FIT).load(0).sweep == 10


def test_a_kill_at_any_step_of_publishing_leaves_one_result(out, new_files, tmp_path, monkeypatch):
    """A copy of the folder before each change to it is what a kill at that moment would leave."""
    old_files, copies = visible_files(out), []
    with monkeypatch.context() as patch:
        steps = ["replace", "unlink", "rmdir", "fsync"]
        before_each(patch, steps, lambda *_: copies.append(shutil.copytree(out, tmp_path / str(len(copies)))))
        publish(NEW, out)
    outcomes = []
    for number, copy in enumerate(copies):
        shown = visible_files(copy).items()
        assert shown <= old_files.items() or shown <= new_files.items()
        if number % 2:
            with open_output(copy):
                assert visible_files(copy) in (old_files, new_files)
        outcomes.append(load_study(copy).options.seed)
        assert visible_files(copy) == {1: old_files, 2: new_files}[outcomes[-1]]
    assert outcomes == sorted(outcomes)
    assert min(outcomes.count(1), outcomes.count(2)) > 10


def test_a_second_command_is_refused_while_a_reader_is_not(out, monkeypatch):
    monkeypatch.setattr("topiccheck.store.folder.PATIENCE", 0.1)
    with open_output(out) as first:
        with pytest.raises(InputError, match="Another topiccheck command"):
            publish(OLD, out)
        assert_same(OLD, load_study(out))
        first.publish(NEW)
    assert_same(NEW, load_study(out))


def test_a_command_that_fails_early_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="no text"), open_output(tmp_path / "a" / "b"):
        raise InputError("no text")
    assert not list(tmp_path.iterdir())


def test_publishing_removes_only_the_checkpoints_that_it_used(out):
    other = FIT[0], replace(FIT[1], seed=2)
    with open_output(out) as output:
        output.checkpoints(*other).save(0, State(0, 30))
    with open_output(out) as output:
        assert output.checkpoints(*FIT).load(0) is None
        output.checkpoints(*FIT).save(0, State(0, 10))
        output.publish(NEW)
    with open_output(out) as output:
        assert output.checkpoints(*FIT).load(0) is None
        assert output.checkpoints(*other).load(0).sweep == 30
        output.publish(NEW)
    assert not (out / "store" / "checkpoints").exists()
