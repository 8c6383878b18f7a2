"""Reading a folder while another program is putting a new result in place."""

import os
import shutil
from pathlib import Path

import pytest

import topiccheck as tc
from topiccheck.store import archive
from topiccheck.store.archive import load_log
from topiccheck.store.folder import claim, finish, has_result

from support.studies import speeches


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Two results with other texts and other numbers of topics."""
    root = tmp_path_factory.mktemp("results")
    for name, topics in ("old", 3), ("new", 4):
        tc.audit(speeches(seed=topics), topics=topics, runs=2, iterations=20, out=root / name)
    return root


@pytest.fixture
def busy(results, tmp_path):
    """A folder with the old result in place, whose lock a writer holds."""
    with claim(folder := shutil.copytree(results / "old", tmp_path / "study")):
        yield folder


def commit(results, folder):
    shutil.copytree(results / "new", folder / "store/ready")


def finish_once_seen(name, folder, monkeypatch):
    """Let the writer move its files just after a reader has seen that this one is still waiting."""
    exists = os.path.exists

    def exists_and_then_moves(path):
        if (found := exists(path)) and Path(path).parts[-3:] == ("ready", "store", name):
            monkeypatch.setattr(os.path, "exists", exists)
            finish(folder)
        return found

    monkeypatch.setattr(os.path, "exists", exists_and_then_moves)


def passages(result):
    return result.read(0, count=3)["text"].tolist()


@pytest.mark.parametrize("name", ["topiccheck.json", "study.npz", "model.npz", "texts.zip"])
def test_a_result_is_read_whichever_file_moves_as_it_is_opened(name, results, busy, monkeypatch):
    commit(results, busy)
    finish_once_seen(name, busy, monkeypatch)
    result = tc.load(busy)
    assert not (busy / "store/ready").exists()
    assert (len(result.topics), passages(result)) == (4, passages(tc.load(results / "new")))


@pytest.mark.parametrize(
    ("name", "holds"), [("study.npz", has_result), ("topiccheck.json", lambda folder: not load_log(folder).entries)]
)
def test_so_are_its_presence_and_its_log(name, holds, results, busy, monkeypatch):
    commit(results, busy)
    finish_once_seen(name, busy, monkeypatch)
    assert holds(busy)
    assert not (busy / "store/ready").exists()


def test_a_result_that_was_loaded_before_its_texts_moved_still_finds_them(results, busy):
    commit(results, busy)
    result = tc.load(busy)
    finish(busy)
    assert passages(result) == passages(tc.load(results / "new"))


def test_a_result_that_arrives_between_two_files_is_read_whole(results, busy, monkeypatch):
    unpack = archive.unpack

    def unpack_and_then_replace(path):
        monkeypatch.setattr(archive, "unpack", unpack)
        content = unpack(path)
        commit(results, busy)
        finish(busy)
        return content

    monkeypatch.setattr(archive, "unpack", unpack_and_then_replace)
    result = tc.load(busy)
    assert len(result.topics) == result.summary["topics"] == 4
