"""What a report says of a study is true of it: its methods, its citations, its notes and its commands."""

import re
import shlex
from functools import cache

import numpy as np
import pandas as pd
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.checks.measures import measures
from topiccheck.cli.commands import app
from topiccheck.report.charts.catalogue import KINDS
from topiccheck.report.charts.drift import drift_words
from topiccheck.report.page.audit import Page
from topiccheck.report.page.differences import build_differences
from topiccheck.report.page.passages import rank_passages
from topiccheck.report.prose.diagnosis import _remedy
from topiccheck.report.prose.methods import write_methods
from topiccheck.report.prose.wording import percent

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


def test_under_a_condition_each_drifting_word_is_drawn_and_each_era_has_its_passages():
    whole = audited()
    first_year = int(whole.topics["early_until"][0]) + 1  # so no kept text has the date at which the early era ends
    study = whole.ask(where=f"year>={first_year}")._study
    words = drift_words(study.findings, "year").rows
    assert words.notna().all(axis=None)
    assert words["row"].tolist() == drift_words(whole._study.findings, "year").rows["row"].tolist()
    ranking, table = rank_passages(study, measures(study.findings)[0]), study.corpus.table
    years = table["year"].astype(int).to_numpy()[study.narrowed.corpus.rows[ranking.documents]]
    assert ranking.eras.tolist() == np.where(years >= int(whole.topics["late_from"][0]), 1, -1).tolist()


def test_charts_and_methods_say_which_texts_count_and_how():
    plain = tc.audit(addresses().assign(people=[1, 2, 3] * 8), time="year", by="party", **QUICK)
    asked = plain.ask(where="year>=1983", per="text", weights="people", effects="party * year")
    variables = {"curves": "year", "gaps": "year by party", "effects": None}
    for name in ("curves", "group_curves", "effects", "predictions", "gaps", "framing"):
        chart, usual = (KINDS[name].build(one._study.findings, variables.get(name, "party")) for one in (asked, plain))
        assert all(words in chart.key for words in ("“year>=1983”", "A long text counts no more", "by “people”"))
        assert usual is None or not re.search("Only the texts|long text|weighted", usual.key)
    assert "share of the tokens in" in write_methods(plain._study).text
    assert "mean share of the whole texts, weighted by “people”, in" in write_methods(asked._study).text


def test_a_group_whose_name_contains_that_of_the_dates_does_not_allow_for_them():
    result = tc.audit(addresses().rename(columns={"year": "date", "party": "candidate"}), time="date", **QUICK)
    for formula, ignores in [("candidate", True), ("candidate + s(date)", False), ("candidate * date", False)]:
        findings = result.ask(effects=formula)._study.findings
        assert build_differences(findings, measures(findings)).ignores_dates == ignores


def test_a_predicted_share_below_zero_keeps_its_figures():
    assert list(map(percent, (-0.0034, 0.0, 0.0034))) == ["−0.34%", "0%", "0.34%"]
