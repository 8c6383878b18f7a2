import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.workflows.sharing.remake import remake

from support.studies import speeches, table_files

QUICK = {"topics": 3, "runs": 2, "iterations": 20, "replications": 10, "jobs": 1}
FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """A result with every kind of judgement, whose files are gone, and its replication folder."""
    folder = tmp_path_factory.mktemp("study")
    data = speeches(150).assign(id=[f"s{row}" for row in range(150)])
    data.loc[5, "text"] = ""
    data.to_csv(folder / "speeches.csv", index=False)
    (folder / "stop.txt").write_text("sailor\n", "utf-8")
    data[["id"]].assign(age=np.arange(150) % 40).to_csv(folder / "ages.csv", index=False)
    options = QUICK | {
        "topics": 2,
        "time": "year",
        "by": "party",
        "holdout": 0.1,
        "more_stopwords": folder / "stop.txt",
    }
    result = tc.audit(folder / "speeches.csv", out=folder / "result", **options)
    sheet = result.sample(60)
    sheet["subjects"] = np.where(sheet["text"].str.count("ship|navy|fleet") > 5, "Navy", "none")
    sheet.to_csv(folder / "sheet.csv", index=False)
    result = result.ask(divide=0).ask(
        names={0: "Navy"},
        themes={"Rest": [1, 2]},
        set_aside=2,
        codes=folder / "sheet.csv",
        meta=folder / "ages.csv",
        effects="party + age",
        where="age>2",
        embeddings=np.random.default_rng(0).normal(size=(150, 4)),
    )
    result.save(folder / "result")
    for name in ("speeches.csv", "stop.txt", "ages.csv", "sheet.csv"):
        (folder / name).unlink()
    tc.load(folder / "result").export("replication", folder / "replication")
    return folder


def test_a_moved_folder_remakes_the_tables_with_every_judgement(judged, tmp_path):
    moved = shutil.copytree(judged / "replication", tmp_path / "else where")
    done = subprocess.run([sys.executable, moved / "replicate.py"], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert b"tables match" in done.stdout
    assert table_files(moved / "tables") == table_files(judged / "result")
    remade, original = tc.load(moved / "remade"), tc.load(judged / "result")
    for name in ("topics", "themes", "effects", "documents", "subjects"):
        pd.testing.assert_frame_equal(getattr(remade, name), getattr(original, name), check_dtype=False, atol=1e-6)
    assert (len(remade.topics), remade.topics["name"][0], remade.summary["options"]["set_aside"]) == (3, "Navy", [2])
    assert (len(remade._study.coding.coded), len(remade.subjects)) == (60, 1)


def test_the_folder_names_no_place_on_this_machine(judged):
    place = json.dumps(os.fspath(judged))[1:-1]
    for path in (judged / "replication").rglob("*"):
        if path.is_file() and path.suffix not in (".zip", ".npz"):
            assert place not in path.read_text("utf-8"), path.name


def test_a_changed_figure_is_found(judged, tmp_path):
    folder = shutil.copytree(judged / "replication", tmp_path / "copy")
    table = pd.read_csv(folder / "tables" / "effects.csv")
    table.loc[1, "estimate"] += 0.001
    table.to_csv(folder / "tables" / "effects.csv", index=False, encoding="utf-8-sig")
    matches, lines = remake(folder)
    assert not matches
    assert "tables/effects.csv" in lines[0]
    assert any(line.startswith('effects.csv: differs in "estimate", first in line 3') for line in lines)
    assert "1 of" in lines[-1]


def test_texts_that_may_not_be_shared_are_checked_by_their_checksums(tmp_path):
    data, source, folder = speeches(), tmp_path / "speeches.csv", tmp_path / "replication"
    data.to_csv(source, index=False)
    tc.audit(source, no_texts=True, split=15, where="year>1800", **QUICK).export("replication", folder)
    assert " ".join(data["text"].iloc[-1].split()[:5]) not in (folder / "documents.jsonl").read_text("utf-8")
    with pytest.raises(tc.InputError, match=r"replicate\.py speeches\.csv"):
        remake(folder)
    assert remake(folder, [source])[0]
    data.loc[119, "text"] = data["text"][0]
    data.to_csv(source, index=False)
    with pytest.raises(tc.InputError, match="changed or missing"):
        remake(folder, [source])


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("{0}. © 2001 Elsevier Ltd. All rights reserved.", {"verbatim": True}),
        ("{0} c++ U.S.", {"pretokenized": True}),
        ("Ann: {0}\nBob: ship {0}", {"where": "speaker!=Bob"}),
    ],
    ids=["verbatim", "pretokenized", "speakers"],
)
def test_texts_that_may_not_be_shared_are_read_again_as_the_study_read_them(written, options, tmp_path):
    source, folder = tmp_path / "abstracts.csv", tmp_path / "replication"
    pd.DataFrame({"abstract": speeches(30)["text"].map(written.format)}).to_csv(source, index=False)
    tc.audit(source, text="abstract", no_texts=True, **options, **QUICK).export("replication", folder)
    assert remake(folder, [source])[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda: tc.audit(speeches(), keywords={"Navy": ["ship", "navy fleet"]}, **QUICK),
        lambda: tc.audit(speeches(), tokenizer=str.split, model="gap", **QUICK),
        lambda: tc.check(np.random.default_rng(0).dirichlet([1] * 3, 120), meta=speeches(), by="party", runs=1),
        lambda: tc.load(FIXTURES / "format-1"),
        lambda: tc.load(FIXTURES / "format-2"),
        lambda: tc.load(FIXTURES / "format-3"),
    ],
    ids=["keywords", "own tokenizer", "another tool's model", "format 1", "format 2", "format 3"],
)
def test_other_kinds_of_result_are_remade(make, tmp_path):
    make().export("replication", tmp_path)
    matches, lines = remake(tmp_path)
    assert matches, lines


def test_only_the_release_that_made_a_fit_makes_it_again(judged, tmp_path):
    tc.load(FIXTURES / "format-3").export("replication", tmp_path)
    assert [(folder / "model.npz").exists() for folder in (tmp_path, judged / "replication")] == [True, False]


def test_an_export_replaces_only_an_earlier_one(judged, tmp_path):
    result, folder = tc.load(judged / "result"), shutil.copytree(judged / "replication", tmp_path / "copy")
    result.export("replication", folder)
    (folder / "README.md").write_text("My own words.", "utf-8")
    with pytest.raises(tc.InputError, match=r"README\.md"):
        result.export("replication", folder)
    assert (folder / "README.md").read_text("utf-8") == "My own words."
