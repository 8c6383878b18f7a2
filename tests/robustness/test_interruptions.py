import json
import subprocess
import sys

import pytest

import topiccheck as tc
from topiccheck.build import build_corpus
from topiccheck.ensemble import schedule
from topiccheck.models.samplers import DenseLanes, DenseSingle, SparseLanes, SparseSingle, choose_sampler
from topiccheck.options import Options

from support import killing
from support.studies import speeches, table_files

# Background jobs ignore the signal, and on Windows only a console can send it. So the command raises it itself.
PRESS_CTRL_C = """
import os, signal, sys, threading, time
from topiccheck.cli.commands import main

def press(once_this_exists):
    while not os.path.exists(once_this_exists):
        time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=press, args=[sys.argv.pop(1)], daemon=True).start()
main()
"""


@pytest.fixture
def source(tmp_path):
    speeches().to_csv(tmp_path / "speeches.csv")
    return tmp_path / "speeches.csv"


@pytest.mark.parametrize(
    ("kernel", "runs", "topics"),
    [(DenseLanes, 4, 4), (SparseLanes, 5, 118), (DenseSingle, 2, 4), (SparseSingle, 1, 110), ("gap", 2, 4)],
)
def test_many_kills_change_no_table(kernel, runs, topics, source, tmp_path):
    model = "gap" if kernel == "gap" else "lda"
    assert model == "gap" or choose_sampler(build_corpus(source, Options())[0].tokens, topics, runs) is kernel
    options = {"model": model, "runs": runs, "topics": topics, "iterations": 600 // runs}
    subprocess.run([sys.executable, killing.__file__, source, tmp_path, json.dumps(options)], check=True, timeout=900)
    assert len(table_files(tmp_path / "killed")) >= 6
    assert table_files(tmp_path / "killed") == table_files(tmp_path / "unbroken")
    assert not (tmp_path / "killed" / "store" / "checkpoints").exists()


def test_an_interrupted_audit_resumes_but_not_with_other_input(tmp_path, monkeypatch, caplog):
    def interrupt(stage, fraction):
        if stage == "Fitting" and fraction > 0.5:
            raise KeyboardInterrupt

    caplog.set_level("INFO", "topiccheck")
    monkeypatch.setattr(schedule, "STRETCHES", (0.0,))
    options = {"topics": 3, "runs": 2, "iterations": 100, "out": tmp_path, "jobs": 1}
    with pytest.raises(KeyboardInterrupt):
        tc.audit(speeches(), progress=interrupt, **options)
    tc.audit(speeches(seed=1), **options)
    assert "Resuming" not in caplog.text
    seen = []
    tc.audit(speeches(), progress=lambda *step: seen.append(step), **options)
    assert "Resuming" in caplog.text
    assert min(fraction for stage, fraction in seen if stage == "Fitting") >= 0.4


def test_ctrl_c_stops_the_command_without_a_traceback(source, tmp_path):
    command = [sys.executable, "-c", PRESS_CTRL_C, tmp_path / "stop", "audit", source]
    command += ["--out", tmp_path / "out", "--topics", "60", "--runs", "256", "--iterations", "1000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if "seed" in line)  # the last note before fitting
            with pytest.raises(tc.InputError, match="Another topiccheck command"):
                tc.audit(source, out=tmp_path / "out")
            (tmp_path / "stop").touch()
            said = process.communicate(timeout=300)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert "Traceback" not in said
