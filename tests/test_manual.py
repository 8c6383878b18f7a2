"""The README and the tutorial are run as written, but with few iterations. The reference must name what exists."""

import gzip
import inspect
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.models import lda

from support.generated import dated_corpus
from support.resources import package

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    advance = lda.advance
    monkeypatch.setattr(
        lda, "advance", lambda tokens, chosen, *rest: advance(tokens, replace(chosen, iterations=8), *rest)
    )
    monkeypatch.chdir(tmp_path)
    package("sotu")

    def run(page, before=lambda code, names: None):
        names = {}
        for language, code in re.findall(r"```(python|sh)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
            before(code, names)
            if language == "python":
                exec(code, names)
            for line in re.findall(r'^python -c "(.*)"$', code, re.MULTILINE):
                exec(line, {})
            for command in re.findall(r"^topiccheck (.*)", code, re.MULTILINE):
                done = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
                assert done.exit_code == 0, done.stderr

    return run


def test_the_readme(run_page, tmp_path):
    truth = dated_corpus(documents=300)
    frame = truth.frame().rename(columns={"text": "speech", "year": "date"}).assign(party=["red", "blue"] * 150)
    frame.to_csv("speeches.csv", index=False)
    document = np.repeat(np.arange(300), truth.tokens.lengths)
    with gzip.open("mallet-state.gz", "wt") as state:
        state.write("#doc source pos typeindex type topic\n#alpha : " + "0.3 " * 5 + "\n#beta : 0.01\n")
        for i, (d, word, topic) in enumerate(zip(document, truth.tokens.words, truth.assignments, strict=True)):
            state.write(f"{d} NA {i - truth.tokens.starts[d]} {word} {truth.vocabulary[word]} {topic}\n")
    run_page("README.md")
    written = {path.parent.name for path in tmp_path.glob("*/report.html")}
    assert written == {"topiccheck-demo", "audit", "how-many-topics", "my-model"}
    assert "congress" in " ".join(pd.read_csv("topiccheck-demo/topics.csv")["words"])
    assert "<svg" in Path("trend.svg").read_text("utf-8")


def test_the_tutorial(run_page):
    def code_the_sheet(code, names):
        if "coded.csv" in code:
            sheet = pd.read_csv("sheet.csv")
            about = sheet["text"].str.contains("health|medical", case=False)
            sheet.assign(subjects=np.where(about, "health", "none")).to_csv("coded.csv", index=False)

    run_page("docs/tutorial.md", code_the_sheet)
    assert "<svg" in Path("figure.svg").read_text("utf-8")
    [answer] = pd.read_csv("answer.csv").itertuples()
    assert (answer.name, {answer.group, answer.reference}) == ("Health", {"Republican", "Democratic"})
    assert answer.low < answer.estimate < answer.high
    [reading] = pd.read_csv("reading.csv").itertuples()
    assert reading.subject == "Health"
    assert 0 < reading.low < reading.corrected < reading.high
    assert Path("replication/replicate.py").exists()


def test_the_reference_names_every_public_thing():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    commands = typer.main.get_command(app).commands
    parameters = [one for command in commands.values() for one in command.params]
    flags = {flag for one in parameters for flag in (*one.opts, *one.secondary_opts) if flag.startswith("--")}
    assert set(re.findall(r"--[a-z][a-z-]+", reference)) == flags | {"--version"}
    members = [name for name, _ in inspect.getmembers(tc.Result) if not name.startswith("_")]
    for name in [*commands, *tc.__all__, *members]:
        assert re.search(rf"`(tc\.|topiccheck )?{name}\b", reference), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
