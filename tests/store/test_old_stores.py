"""Stores that released versions wrote, and what those versions read from them. Never write either again."""

import dataclasses
import gzip
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.cli.commands import app
from topiccheck.store import packing
from topiccheck.store.records import to_record
from topiccheck.store.tables import public_table

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIXTURE = FIXTURES / "format-1"
RENAMED = {"excerpts": "passages"}
each_store = pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-*")), ids=lambda folder: folder.name)


def expected(folder):
    return json.loads(gzip.decompress((folder / "expected.json.gz").read_bytes()))


def assert_table(table, known, tolerance=1e-12):
    """It may have gained columns."""
    known = pd.DataFrame(**known)
    table = pd.DataFrame(**json.loads(table[known.columns].to_json(orient="split", index=False, double_precision=15)))
    pd.testing.assert_frame_equal(table, known, check_dtype=False, atol=tolerance, rtol=tolerance)


def assert_holds(value, known):
    if isinstance(known, dict):
        for key, item in known.items():
            assert_holds(value[key], item)
    else:
        assert value == known


@each_store
def test_it_gives_what_its_release_gave(folder):
    result, known = tc.load(folder), expected(folder)
    for name, table in known["tables"].items():
        assert_table(
            getattr(result, name) if hasattr(result, name) else public_table(result._study.findings, name), table
        )
    for name, table in known["report_tables"].items():
        assert_table(result._study.findings.tables[RENAMED.get(name, name)], table)
    for name, (shape, total) in known["arrays"].items():
        array = result._study.findings.arrays[name]
        assert (list(array.shape), np.nansum(array, dtype=float)) == (shape, pytest.approx(total))
    assert_holds(result.summary, known["summary"])
    assert_table(tc.stability(result).pairs, known["run_pairs"], 1e-6)


@each_store
def test_it_reads_new_texts_as_its_release_did(folder):
    known = expected(folder)
    assert_table(tc.load(folder).apply(known["texts"]), known["applied"], 1e-6)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("format-*/store/*.npz")), ids=lambda path: path.parts[-3])
def test_every_stored_field_reaches_the_study(path):
    """The file is read here without the store's own decoder."""
    archive = zipfile.ZipFile(path)
    tables = []

    def compare(node, value):
        kind, content = next(iter(node.items())) if isinstance(node, dict) else (None, node)
        if kind == "table":
            tables.append(value)
        if kind == "again":
            pd.testing.assert_frame_equal(value, tables[content])
        elif kind == "array":
            np.testing.assert_array_equal(value, np.load(archive.open(content)))
        elif kind == "float":
            np.testing.assert_equal(value, float(content))
        elif isinstance(content, list):
            for pair in zip(content, value, strict=True):
                compare(*pair)
        elif kind == "column":
            compare(content["values"], packing._fields(value)[1]["values"])
        elif kind is not None:
            fields = (to_record if dataclasses.is_dataclass(value) else packing._fields)(value)[1]
            for name, item in content.items():
                compare(item, fields[RENAMED.get(name, name) if kind == "findings" else name])
        else:
            assert value == node

    compare(json.loads(archive.read("contents.json")), packing.unpack(path))


def test_format_1_answers_a_new_question_and_reads_new_documents():
    result = tc.load(FIXTURE)
    assert (result.summary["documents_dropped"], result.summary["vocabulary"]) == (1, 15)
    documents = result.documents.query("dropped == '' and not holdout")
    curves = result.ask(period="decade").curves
    np.testing.assert_allclose(
        curves["share"], np.average(documents.filter(like="topic_"), 0, documents["tokens"]), 1e-6
    )
    [navy] = result.topic_words.query("word == 'navy' and probability > 0.1")["topic"]
    assert result.apply(["navy fleet ship sailor " * 10])[f"topic_{navy}"].item() > 0.8


def test_format_2_keeps_its_whole_texts_and_verdicts_when_it_is_written_out_again(tmp_path):
    old, copy = tc.load(FIXTURES / "format-2"), shutil.copytree(FIXTURES / "format-2", tmp_path / "old")
    assert CliRunner().invoke(app, ["report", str(copy)]).exit_code == 0
    new, kept = tc.load(copy), ["topic", "name", "words", "verdict", "reason"]
    pd.testing.assert_frame_equal(new.topics[kept], old.topics[kept])
    assert new._study.corpus.passages([0, 1, 2]) == expected(FIXTURES / "format-2")["whole_texts"]


def test_format_3_keeps_its_codes_and_its_division_through_a_new_question(tmp_path):
    old, copy = tc.load(FIXTURES / "format-3"), shutil.copytree(FIXTURES / "format-3", tmp_path / "old")
    assert CliRunner().invoke(app, ["report", str(copy), "--effects", "party"]).exit_code == 0
    new, kept = tc.load(copy), ["topic", "name", "words", "verdict", "reading"]
    pd.testing.assert_frame_equal(new.topics[kept], old.topics[kept])
    codes = {one: list(subjects) or ["none"] for one, subjects in new._study.coding.codes["rule"].items()}
    assert codes == {one: [subject] for one, subject in expected(FIXTURES / "format-3")["codes"].items()}
    joined = new.ask(divide=None, names=None, themes=None, set_aside=None).topics
    assert joined["share"][0] == pytest.approx(old.topics["share"][[0, 2]].sum())


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-1*")), ids=lambda folder: folder.name)
def test_report_adds_the_new_measures_and_keeps_topics_and_verdicts(folder, tmp_path):
    old, copy = tc.load(folder), shutil.copytree(folder, tmp_path / "old")
    assert CliRunner().invoke(app, ["report", str(copy)]).exit_code == 0
    for new in tc.load(copy), tc.load(copy).ask(names={0: "Renamed"}):
        kept = ["topic", "words", "share", "stability", "verdict", "reason"]
        pd.testing.assert_frame_equal(new.topics[kept], old.topics[kept], atol=1e-6)
        assert new.topics[["reproducibility", "continuity", "focus", "verdict_today"]].notna().all(axis=None)
    assert new.ask(time="year").topics["verdict"].tolist() == new.topics["verdict_today"].tolist()
    assert_table(new.apply(expected(folder)["texts"]), expected(folder)["applied"], 1e-6)
    assert old.read(0, count=1)["text"].item() in old._study.corpus.excerpts
