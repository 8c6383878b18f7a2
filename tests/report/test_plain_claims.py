"""What a report says of a study is true of it: its methods, its citations, its notes and its commands."""

import re
import shlex
from functools import cache

import pandas as pd
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.report.page.audit import Page
from topiccheck.report.prose.diagnosis import _remedy
from topiccheck.report.prose.methods import write_methods

from support.addresses import addresses, audited

QUICK = {"topics": 3, "runs": 2, "iterations": 10, "replications": 10, "jobs": 1}
NOTICE = "Copyright 1999 Confidential Press. All rights reserved."


@cache
def untidy():
    """Some texts have markup, all have a notice, and one is there twice."""
    texts = addresses()
    texts["text"] = "<p>Secret " + texts["text"] + f"</p> {NOTICE}"
    return tc.audit(pd.concat([texts, texts[:1]]).drop(columns="id", errors="ignore"), no_texts=True, **QUICK)


def test_the_methods_add_up_after_divisions_themes_and_setting_aside():
    result = audited().ask(divide=[0, 4], themes={"Both": [1, 2]}, set_aside=[3, 5])
    text, verdicts = write_methods(result._study).paragraph, result.topics["verdict"]
    fitted, divided, left = (
        int(re.search(rf"{before} (\d+)", text)[1]) for before in ("sampling with", "gave", "left")
    )
    rated = re.search(r"rated (\d+) topics? sound, (\d+) in need of caution and (\d+)", text).groups()
    assert list(map(int, rated)) == [(verdicts == one).sum() for one in ("sound", "caution", "unreliable")]
    assert (fitted, divided, left, len(verdicts)) == (4, 6, 4, 6)
    assert text.index("divided") < text.index("rated") < text.index("aside")


def test_the_methods_name_only_the_cleaning_that_was_needed_and_give_no_orders():
    clean, cleaned = (write_methods(result._study).text for result in (audited(), untidy()))
    for claim in ("markup", "counted once", "1 repeated document"):
        assert claim in cleaned
        assert claim not in clean
    assert "still improving" in cleaned
    assert not re.search(r"--[a-z]|Try |handles", cleaned)


def test_without_texts_no_note_quotes_one():
    notes = {note.code: note.text for note in untidy()._study.findings.notes}
    assert {"notices-kept", "markup-removed"} <= notes.keys()
    assert not re.search("Confidential|<p>", " ".join(notes.values()))


def test_a_citation_has_none_of_our_own_columns():
    study = untidy()._study
    assert "copy_of" in study.corpus.table
    rows = study.corpus.table.index.to_numpy()
    passages = Page(study).sources.passages(rows, [""] * len(rows))
    assert {name for passage in passages for name, _ in passage["details"]} == {"year", "president", "party"}


def test_the_command_that_checks_prints_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = tc.audit(addresses(), by="party", out="result", **QUICK)
    findings = result._study.findings
    findings.summary.update(converged=True, runs=16)  # so that no longer fit is advised instead
    command = re.search(r"topiccheck (.*)\.", _remedy("reproducibility", findings)[0])[1]
    done = CliRunner().invoke(app, shlex.split(command.replace("DIR", "result")))
    assert done.exit_code == 0, done.output
    assert (tmp_path / "result-compare" / "report.html").exists()
