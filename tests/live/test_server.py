"""The server of the live page: what it refuses, and that it loses nothing."""

import itertools
import os
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest

import topiccheck as tc
from topiccheck.live.address import listen
from topiccheck.live.app import Served, make_app
from topiccheck.live.folders import PLAN_FILE, read_plan, write_json
from topiccheck.live.uploads import LARGEST_REQUEST, MOST_BYTES
from topiccheck.store.folder import claim

from support.addresses import addresses, audited, topic_of
from support.live import Refused, opened

CHOICES = {"text": "text", "time": "year", "by": ["party"], "split": "paragraph", "topics": "4", "runs": "2"}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The folder of studies, beside a result that the user did not choose."""
    audited().save((beside := tmp_path_factory.mktemp("live")) / "private")
    (beside / "studies").mkdir()
    return beside / "studies"


@pytest.fixture(scope="module")
def server(root):
    with opened(root) as running:
        yield running


@pytest.fixture
def study(root, request):
    """The name of a result of this test's own."""
    shutil.copytree(root.parent / "private", root / (name := re.sub(r"\W", "", request.node.name)[-40:]))
    return name


@pytest.mark.skipif("WINELOADER" in os.environ, reason="Wine does not say which process owns a socket")
def test_it_listens_on_this_machine_only(server):
    listening = [one for one in psutil.Process(server.process.pid).net_connections() if one.status == "LISTEN"]
    assert [tuple(one.laddr) for one in listening] == [("127.0.0.1", urlsplit(server.address).port)]


def test_every_address_needs_the_token_our_host_and_our_origin(server, root):
    rules = list(make_app(Served(root), "").url_map.iter_rules())
    assert len(rules) > 15
    for rule, method in ((one, method) for one in rules for method in one.methods - {"HEAD"}):
        path = re.sub(r"<any\((\w+).*>", r"\1", rule.rule[1:]).replace("<name>", "topics.csv")
        for cause, asked in [
            ("token", {"token": None}),
            ("token", {"token": "é" * 48}),
            ("host", {"headers": {"Host": "localhost.example.org"}}),
            ("origin", {"headers": {"Origin": "http://example.org"}}),
            ("origin", {"headers": {"Origin": "http://127.0.0.1:1"}}),
            ("origin", {"headers": {"Origin": "null"}}),
        ]:
            status, said, _ = server.send(path, method=method, **asked)
            assert (status, cause in said.decode()) == (403, True), (path, method, asked)
    assert server.send("", headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"})[0] == 200  # a tunnel


def test_an_address_outlives_a_restart_unless_its_port_was_taken(tmp_path):
    def address(root):
        listening, token = listen(root, 0)
        with listening:
            return listening.getsockname()[1], token

    port, token = address(tmp_path)
    assert address(tmp_path) == (port, token)
    assert address(tmp_path / "another")[1] != token
    assert not list(tmp_path.iterdir())
    with socket.create_server(("127.0.0.1", port)):
        moved = address(tmp_path)
    assert moved[0] != port
    assert moved[1] != token
    assert address(tmp_path) == moved


def test_it_reads_nothing_outside_its_folder(server, root, study):
    assert server.send("file/topics.csv", result=study)[1] == (root / study / "topics.csv").read_bytes()
    for name in ("../private", str(root.parent / "private"), f"{study}/../../private"):
        with pytest.raises(Refused, match="outside the folder"):
            server.ask("state", result=name)
    (root / study / "diary.txt").write_text("mine")
    assert server.send("file/diary.txt", result=study)[0] == 404
    assert server.send("file/..%2F..%2Fprivate%2Ftopics.csv", result=study)[0] == 404


def test_it_follows_no_link_out_of_its_folder(server, root):
    try:
        (root / "link").symlink_to(root.parent / "private", target_is_directory=True)
    except OSError:
        pytest.skip("this account may not make links")
    with pytest.raises(Refused, match=r"outside the folder|has no study"):
        server.ask("state", result="link")


def test_what_is_typed_never_names_a_file(server, root):
    (secret := root.parent / "words.txt").write_text("army\n")
    new = server.upload({"typed.csv": addresses().to_csv(index=False).encode()})
    with pytest.raises(Refused, match="stopwords"):
        server.job("outlook", CHOICES | {"stopwords": str(secret)}, result=new)
    assert "army" in dict(server.job("outlook", CHOICES | {"more_stopwords": str(secret)}, result=new)["words"])
    assert "army" not in dict(server.job("outlook", CHOICES | {"more_stopwords": "army"}, result=new)["words"])


def test_an_upload_keeps_to_its_limits_and_its_folder(server, root):
    before = set(root.parent.rglob("*"))
    for files, cause in [
        ([["large.csv", MOST_BYTES + 1]], "up to 2 GB"),
        ([["../out.csv", 1]], "not the name of a file"),
        ([["/out.csv", 1]], "not the name of a file"),
        ([["a.csv", 1], ["A.csv", 1]], "one name"),
    ]:
        with pytest.raises(Refused, match=cause):
            server.ask("upload", {"files": files})
    assert set(root.parent.rglob("*")) == before
    new = server.ask("upload", {"files": [["..\\..\\small.csv", 3]]})
    with pytest.raises(Refused, match="More was sent"):
        server.ask("piece", b"four", result=new, file=0, start=0)
    assert server.send("piece", b"", {"Content-Length": LARGEST_REQUEST + 1}, result=new, file=0, start=0)[0] == 413
    server.ask("piece", b"abc", result=new, file=0, start=0)
    assert all(path.is_relative_to(root / new) for path in set(root.parent.rglob("*")) - before)


def test_each_step_is_saved_at_once_and_can_be_undone(server, root, study):
    def tables():
        return {path.name: path.read_bytes() for path in (root / study).glob("*.csv")}

    steps = [
        ("name", {"topic": 0, "value": "=First"}),
        ("join", {"topics": [0, 1], "value": "Both"}),
        ("divide", {"topic": 2}),
        ("set-aside", {"topic": 3}),
        ("unit", {"value": "president"}),
        ("effects", {"value": "party + year"}),
    ]
    states = [tables()]
    for action, step in steps:
        server.step(action, result=study, **step)
        states.append(tables())
        assert states[-1] != states[-2]
    asked = {"names": {0: "=First"}, "themes": {"Both": [0, 1]}, "unit": "president", "effects": "party + year"}
    expected, saved = audited().ask(divide=2, set_aside=3, **asked), tc.load(root / study)
    for table in ("topics", "themes", "effects"):
        pd.testing.assert_frame_equal(getattr(saved, table), getattr(expected, table))
    server.job("report", {}, result=study)
    assert "Theme: Both" in (root / study / "report.html").read_text("utf-8")
    for earlier in reversed(states[:-1]):
        server.job("undo", {"id": server.ask("state", result=study)["undo"]["id"]}, result=study)
        assert {name: tables()[name] for name in earlier} == earlier
    assert server.ask("state", result=study)["undo"] is None
    for later in states[1:]:
        server.job("redo", {"id": server.ask("state", result=study)["redo"]["id"]}, result=study)
        assert {name: tables()[name] for name in later} == later
    server.job("undo", {"id": server.ask("state", result=study)["undo"]["id"]}, result=study)
    assert server.step("name", result=study, topic=1, value="A later step")["redo"] is None


def test_a_second_tab_and_a_command_lose_no_judgement(server, root, study):
    stale = server.ask("state", result=study)
    mine = server.step("name", result=study, topic=0, value="From a tab")
    server.step("name", stale, study, topic=1, value="From another")
    with pytest.raises(Refused, match="“From a tab” in another tab"):
        server.step("name", stale, study, topic=0, value="Over it")
    with pytest.raises(Refused, match="nothing was undone"):
        server.job("undo", {"id": mine["undo"]["id"]}, result=study)
    server.job("report", {}, result=study)
    with ThreadPoolExecutor() as beside, claim(root / study):  # a step waits for a command that is writing
        meanwhile = beside.submit(server.step, "name", result=study, topic=3, value="Meanwhile")
        assert not wait([meanwhile], 0.5).done
    assert meanwhile.result()["names"][3] == "Meanwhile"
    server.step("name", result=study, topic=3, value="")
    tc.load(root / study).ask(names=["From a tab", "From another", "From a command", ""]).save(root / study)
    server.step("name", stale, study, topic=3, value="Last")
    assert tc.load(root / study).topics["name"].tolist() == ["From a tab", "From another", "From a command", "Last"]
    server.step("divide", result=study, topic=0)
    with pytest.raises(Refused, match="nothing was saved"):
        server.step("set-aside", stale, study, topic=0)


def test_a_draw_adds_as_many_passages_as_were_asked_for(server, root, study):
    aimed = {"topics": [0, 2], "count": 12}
    asked = [aimed, aimed, {"topics": [0, 2]}]
    assert [server.job("draw", one, result=study) for one in asked] == [1, 2, 2]
    assert [(len(draw.ids), draw.topics) for draw in tc.load(root / study)._study.coding.draws] == [(12, (0, 2))] * 2


def test_an_edit_that_is_sent_again_replaces_no_later_one(server, root, study):
    server.job("draw", {}, result=study)
    server.code("Ann", {"1#1": ["war"]}, result=study)
    war = server.subject_ids(study)["war"]
    early = {"id": "early", "kind": "code", "passage": "1#2", "mark": "", "answers": {war: True}}
    server.work("Ann", early, early | {"id": "late", "answers": {war: False}}, result=study)
    assert dict(server.work("Ann", early, result=study)["codes"]) == {"1#1": {war: True}, "1#2": {war: False}}
    assert server.work("Ben", result=study)["codes"] == []
    with pytest.raises(Refused, match="Reload"):
        server.work("Ann", {"kind": "code"}, result=study)


# Counts the moves of files from the one that commits a save.
DYING = """
import os
def replace(source, target, replace=os.replace, moves=[]):
    if moves or str(target).endswith("ready"):
        moves.append(target)
    return os._exit(9) if len(moves) == {} else replace(source, target)
os.replace = replace
"""


def test_a_kill_during_a_save_loses_nothing(tmp_path):
    """The server ends with no cleaning up: before its tables are committed, and twice while they are put in place."""
    audited().ask(names=["Kept", "", "", ""]).save(folder := tmp_path / "dying")
    names = ["Kept", "", "", ""]
    for topic, moves in enumerate((1, 3, 9), 1):
        with opened(folder, before=DYING.format(moves)) as server:
            assert server.ask("state")["names"] == names
            with pytest.raises(OSError):  # noqa: PT011 (each system has its own for a lost connection)
                server.step("name", topic=topic, value=f"Name {topic}")
            assert server.process.wait() == 9
        before, names[topic] = list(names), f"Name {topic}"
        assert tc.load(folder).topics["name"].tolist() == names
        assert pd.read_csv(folder / "topics.csv")["name"].fillna("").tolist() == (names if moves > 1 else before)


def test_a_stopped_fit_goes_on_and_a_new_one_replaces_nothing(server, root):
    new = server.upload({"stopped.csv": addresses().to_csv(index=False).encode()})
    server.ask("fit/audit", CHOICES | {"iterations": "3000"}, result=new)
    server.ask("fit", method="DELETE", result=new)
    assert server.fitted(new)["state"] == "stopped"
    server.ask("fit/resume", {}, result=new)
    assert server.fitted(new)["state"] == "done"
    unbroken = tc.audit(addresses(), **CHOICES, iterations=3000)
    pd.testing.assert_frame_equal(tc.load(root / new).topics, unbroken.topics)
    with pytest.raises(Refused, match="fitted already"):
        server.ask("fit/audit", CHOICES, result=new)

    first = (root / new / "topics.csv").read_bytes()
    again = server.ask("fit/again", {"option": "more-stopwords", "value": "army"}, result=new)
    assert server.fitted(again)["state"] == "done"
    assert "army" in set(unbroken.topic_words["word"]) - set(tc.load(root / again).topic_words["word"])
    assert (root / new / "topics.csv").read_bytes() == first


def test_a_new_fit_of_a_study_can_start_again_without_more_words(server, root, study):
    again = server.ask("fit/again", {"option": "iterations", "value": "1000000"}, result=study)
    server.ask("fit/without", {"words": "army,tonight"}, result=again)
    server.ask("fit", method="DELETE", result=again)
    assert server.fitted(again)["state"] == "stopped"
    write_json(root / again / PLAN_FILE, read_plan(root / again) | {"value": "50"})
    server.ask("fit/without", {"words": "army,farmer"}, result=again)
    assert server.fitted(again)["state"] == "done"
    before, after = (set(tc.load(root / name).topic_words["word"]) for name in (study, again))
    assert {"army", "tonight", "farmer"} <= before - after
    for finished, why in ((again, "has ended"), (study, "cannot be left out")):
        with pytest.raises(Refused, match=why):
            server.ask("fit/without", {"words": "war"}, result=finished)


def test_it_gives_the_passages_of_the_command(server, study):
    topic = topic_of(audited(), "health")
    for kind, (period, group) in itertools.product(("typical", "ordinary"), [(None, None), ("2002", "Tory")]):
        asked = {"periods": [period], "groups": [["party", group]]} if period else {}
        found = server.ask("read/passages", {"measure": topic, "kind": kind, "count": 4, **asked}, result=study)
        read = audited().read(topic, period=period, group=group, ordinary=kind == "ordinary", count=4)
        assert [one["id"] for one in found["passages"]] == read["id"].tolist()
