"""The command in a process of its own, as a shell starts it. CI also runs these with Windows' Python."""

import os
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest

import topiccheck as tc

from support.live import opened
from support.studies import speeches, table_files, visible_files

COMMAND = [sys.executable, "-m", "topiccheck"]
FIT = {"topics": 3, "runs": 2, "iterations": 40, "time": "year", "by": "party"}
FLAGS = [f"--{name}={value}" for name, value in FIT.items()]


def run(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    done = subprocess.run([*COMMAND, *arguments], env=inherited | environment, capture_output=True, timeout=900)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode()


@pytest.fixture
def texts(tmp_path):
    frame = speeches()
    return frame.assign(year=[1900 + row // 4 for row in range(len(frame))], party=["red", "blue"] * (len(frame) // 2))


def test_an_audit_and_a_new_question(texts, tmp_path):
    texts["text"] += [" реформа" * 10 * (row % 3 == 0) for row in range(len(texts))]  # 12 would be a repeated block
    texts[::2].assign(id=texts.index[::2]).to_csv(tmp_path / "part 1.csv", index=False)
    texts[1::2].assign(id=texts.index[1::2]).to_csv(tmp_path / "part 2.csv", index=False)
    assert "реформа" in run("audit", tmp_path / "part*.csv", "--out", tmp_path / "out", *FLAGS)
    run("report", "~/out", "--effects", "~ party + year", HOME=str(tmp_path), USERPROFILE=str(tmp_path))
    assert len(pd.read_csv(tmp_path / "out/documents.csv")) == len(texts)
    assert set(pd.read_csv(tmp_path / "out/effects.csv")["term"]) == {"Intercept", "party[T.red]", "year"}


def test_a_killed_audit_resumes(texts, tmp_path, caplog):
    texts.to_csv(source := tmp_path / "texts.csv")
    tc.audit(source, out=tmp_path / "unbroken", **FIT)
    hang = (
        "save = Checkpoints.save; Checkpoints.save = lambda *given: (save(*given), print(flush=True), time.sleep(900))"
    )
    code = [
        "import time",
        "from topiccheck.cli.commands import main",
        "from topiccheck.ensemble import schedule",
        "from topiccheck.store.checkpoints import Checkpoints",
        f"schedule.STRETCHES = (0.0,); {hang}; main()",
    ]
    command = [sys.executable, "-c", "; ".join(code), "audit", source, "--out", tmp_path / "killed", *FLAGS]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    caplog.set_level("INFO", "topiccheck")
    tc.audit(source, out=tmp_path / "killed", **FIT)
    assert "Resuming" in caplog.text
    assert table_files(tmp_path / "killed") == table_files(tmp_path / "unbroken")


def test_the_live_page_fits_a_file_and_saves_a_name(texts, tmp_path):
    with opened(cwd=tmp_path) as server:
        study = server.upload({"речи.csv": texts.to_csv(index=False).encode()})
        server.ask("fit/audit", FIT, result=study)
        assert server.fitted(study)["state"] == "done"
        server.step("name", result=study, topic=0, value="Флот")
        assert "Флот" in server.send("", result=study)[1].decode()
    assert tc.load(tmp_path / "topiccheck-studies" / "речи").topics["name"][0] == "Флот"


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace an open file")
def test_a_table_that_is_held_open(texts, tmp_path):
    named = tc.audit(texts, out=tmp_path, **FIT).ask(names=["Navy", "", ""])
    before = visible_files(tmp_path)
    with open(tmp_path / "topics.csv", "rb") as held:
        with pytest.raises(tc.InputError, match=r"topics\.csv is read-only, or open in another program"):
            named.save(tmp_path)
        assert visible_files(tmp_path) == before
        threading.Thread(target=lambda: (time.sleep(0.5), held.close())).start()
        assert tc.load(tmp_path).topics["name"][0] == "Navy"
    assert pd.read_csv(tmp_path / "topics.csv")["name"][0] == "Navy"
