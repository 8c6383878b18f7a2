import json
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.live.preview import outlook
from topiccheck.workflows.fitting import fitter

from support.generated import dated_corpus

FRAME = dated_corpus(documents=200, topics=3).frame().assign(party=["red", "blue"] * 100)
QUICK = ["--topics", "3", "--runs", "4", "--iterations", "40"]


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("texts.csv", index=False)


def test_audit_writes_what_the_library_returns(tmp_path):
    done = run("audit", "texts.csv", "--out", "out", "--time", "year", "--by", "party", *QUICK)
    assert done.exit_code == 0
    assert "Of 3 topics" in done.stdout
    assert "seed 1" in done.stderr
    expected = tc.audit("texts.csv", time="year", by="party", topics=3, runs=4, iterations=40)
    for table in ("topics", "topic_words", "drift", "drift_words", "predictions"):
        written = (
            pd.read_csv(
                f"out/{table}.csv",
                dtype=dict.fromkeys(["peak", "curve_peak", "event", "early_until", "late_from"], str),
            )
            .select_dtypes("number")
            .dropna(axis=1, how="all")
        )
        pd.testing.assert_frame_equal(written, getattr(expected, table)[list(written)], check_dtype=False)
    summary = json.loads((tmp_path / "out/summary.json").read_text("utf-8"))
    assert {"documents", "documents_dropped", "tokens", "vocabulary", "stability", "options", "versions"} < set(summary)
    assert summary["seconds"]["fit"] > 0


def test_the_other_commands_work_from_a_result(tmp_path):
    assert run("audit", "texts.csv", "--out", "out", "--quiet", "--time", "none", *QUICK).stdout == ""
    (tmp_path / "names.csv").write_text("topic,name\n0,\x1b[31m[bold]War\n1,b\n2,c\n")
    shown = run("report", "out", "--names", "names.csv", "--time", "year", "--drift-threshold", "0.07").stdout
    assert "\\x1b[31m[bold]War" in shown
    assert len(pd.read_csv("out/drift.csv")) == 3
    assert run("apply", "out", "texts.csv", "--out", "new.csv").exit_code == 0
    new, old = (pd.read_csv(name)["topic_0"] for name in ("new.csv", "out/documents.csv"))
    assert new.corr(old) > 0.98
    assert run("export", "out", "--format", "mallet", "--out", "mallet").exit_code == 0
    assert run("check", "out/documents.csv", "new.csv", "--out", "checked").exit_code == 0
    assert pd.read_csv("checked/topics.csv")["stability"].min() > 0.98


def test_compare_takes_lists():
    done = run("compare", "texts.csv", "--out", "out", "--topics", "2,3", "--runs", "4", "--iterations", "30")
    assert done.exit_code == 0
    assert pd.read_csv("out/compare.csv")["topics"].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv"),
        (["texts.csv", "--text", "speech"], "It has: id, year, text, party"),
        (["texts.csv", "--text", "year"], "word"),
        (["texts.csv", "--time", "party"], "red"),
        (["texts.csv", "--label", "colour"], "colour"),
        (["texts.csv", "--names", "missing.csv"], "missing.csv"),
        (["texts.csv", "--topics", "many"], "--topics must be a whole number"),
        (["texts.csv", "--topics", "300"], "only 200 documents"),
        (["texts.csv", "--model", "lsa"], "lda or gap"),
    ],
)
def test_bad_input_exits_2_before_fitting(monkeypatch, tmp_path, arguments, message):
    monkeypatch.setattr(fitter, "fit_ensemble", None)
    done = run("audit", *arguments, "--out", "out")
    assert done.exit_code == 2
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def imports_of(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "topiccheck", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    return imported


@pytest.mark.parametrize("arguments", [["--help"], ["audit", "--help"]])
def test_help_imports_nothing_heavy(arguments):
    assert not imports_of(*arguments) & {"numba", "pandas", "numpy"}


def test_naming_a_topic_imports_no_compiler_and_no_chart_library(tmp_path):
    run("audit", "texts.csv", "--out", "out", "--quiet", *QUICK)
    (tmp_path / "names.csv").write_text("topic,name\n0,War\n")
    assert not imports_of("report", "out", "--names", "names.csv") & {"numba", "altair", "sklearn"}


def test_a_second_audit_compiles_nothing(monkeypatch):
    arguments = ["audit", "texts.csv", "--out", "out", "--time", "year", *QUICK]
    run(*arguments)
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    script = (
        "from numba.core import event; from topiccheck.cli.commands import app\n"
        "with event.install_recorder('numba:compile') as compiled: app(standalone_mode=False)\n"
        "print('compiled', len(compiled.buffer))"
    )
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert "data loaded" in done.stdout
    assert done.stdout.endswith("compiled 0\n")


def test_the_command_takes_the_columns_that_the_start_page_suggests(tmp_path):
    shown = outlook(tmp_path / "texts.csv", tmp_path / "new", {"time": "auto", "by": ["auto"]}, lambda *_: None)
    assert shown["columns"] == {"time": "year", "by": ["party"]}
    assert run("audit", "texts.csv", "--out", "out", *QUICK).exit_code == 0
    options = tc.load("out").summary["options"]
    assert {name: options[name] for name in ("time", "by")} == shown["columns"]


def test_a_user_who_names_a_column_gets_no_other(tmp_path):
    assert run("audit", "texts.csv", "--out", "out", "--time", "year", *QUICK).exit_code == 0
    assert tc.load("out").summary["options"]["by"] == []
    assert "--time none" in outlook(tmp_path / "texts.csv", tmp_path / "new", {"time": ""}, lambda *_: None)["command"]


def test_the_first_output_fits_a_screen_and_says_nothing_twice():
    frame = dated_corpus(documents=600, topics=20, length=40).frame().assign(party=["red", "blue"] * 300)
    frame.to_csv("many.csv", index=False)
    done = run("audit", "many.csv", "--out", "out", "--topics", "20", "--iterations", "30")
    lines = (done.stderr + done.stdout).splitlines()
    assert lines[0].startswith("Read 600 texts from many.csv")
    assert any(line.startswith("Warning: The runs") for line in lines)
    assert len(set(lines)) == len(lines)
    assert sum(len(line) // 100 + 1 for line in lines) <= 32
    assert lines[-1].endswith("topiccheck open out")
