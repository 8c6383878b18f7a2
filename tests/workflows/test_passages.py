import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.checks.topics.passages import choose
from topiccheck.cli.commands import app

from support.studies import speeches

FRAME = speeches(length=80).assign(id=lambda frame: [f"s{row}" for row in frame.index])
FRAME["text"] += " \x1b[2J End."
TEXTS = FRAME.set_index("id")["text"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("result")
    tc.audit(FRAME, topics=3, runs=4, iterations=60, replications=10, time="year", by="party", jobs=1, out=out)
    return out


def test_passages_are_whole_and_have_their_documents_shares(folder):
    result, table = tc.load(folder), pd.read_csv(folder / "passages.csv")
    assert list(table)[:5] == ["topic", "id", "period", "share", "text"]
    assert table["text"].tolist() == TEXTS[table["id"]].tolist()
    documents = result.documents.set_index("id")
    np.testing.assert_allclose(table["share"], [documents[f"topic_{r.topic}"][r.id] for r in table.itertuples()], 1e-6)
    assert table.groupby("kind")["share"].mean().idxmax() == "typical"
    shares = documents.filter(regex=r"^topic_\d").to_numpy()
    assert documents["main_topic"].tolist() == shares.argmax(axis=1).tolist()


def test_ordinary_passages_are_drawn_in_proportion_to_the_topic_s_tokens():
    shares, weights, rng = np.array([0.9, 0.1, 0.5, 0]), np.array([10, 30, 16, 50]), np.random.default_rng(0)
    drawn = np.bincount([choose(shares, weights, 1, "ordinary", rng)[0] for _ in range(4000)], minlength=4)
    np.testing.assert_allclose(drawn / 4000, [0.45, 0.15, 0.4, 0], atol=0.025)


@pytest.mark.parametrize(("period", "years"), [(1801, {1801}), ("1801-1802", {1801, 1802}), ("..1801", {1800, 1801})])
@pytest.mark.parametrize("group", ["party=whig", "Whig", {"party": "Whig"}])
def test_any_period_and_group_can_be_read(folder, period, years, group):
    result = tc.load(folder)
    inside = result.documents[FRAME["year"].isin(years) & (FRAME["party"] == "Whig")]
    assert (
        result.read(1, period=period, group=group, count=3)["id"].tolist()
        == inside.nlargest(3, "topic_1")["id"].tolist()
    )


@pytest.mark.parametrize(
    ("flags", "said"),
    [("--topic 7", "0 to 2"), ("--topic 0 --period 1900", "1800 to 1803"), ("--topic 0 --group party=x", "Tory")],
)
def test_a_mistake_says_what_there_is(folder, flags, said):
    done = CliRunner().invoke(app, ["passages", str(folder), *flags.split()])
    assert (done.exit_code, said in done.stderr) == (2, True)


def test_the_command_prints_text_as_text_or_writes_a_table(folder, tmp_path):
    command = ["passages", str(folder), "--topic", "0", "--count", "2"]
    assert CliRunner().invoke(app, command).stdout.count("\\x1b[2J End.") == 2
    CliRunner().invoke(app, [*command, "--out", str(tmp_path / "read.csv")])
    assert pd.read_csv(tmp_path / "read.csv")["text"].tolist() == tc.load(folder).read(0, count=2)["text"].tolist()


def test_texts_are_read_only_when_needed_and_can_be_left_out(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    result = tc.load(copy)
    travelled = pickle.loads(pickle.dumps(result))
    (copy / "store" / "texts.zip").unlink()
    assert travelled.read(0)["text"].str.endswith("End.").all()
    with pytest.raises(tc.InputError, match="--no-texts"):
        result.read(0)
    assert CliRunner().invoke(app, ["report", str(copy), "--no-texts"]).exit_code == 0
    copy = shutil.copytree(folder, tmp_path / "other")
    assert CliRunner().invoke(app, ["report", str(copy), "--no-texts"]).exit_code == 0
    assert not (copy / "store" / "texts.zip").exists()
    assert not any(b"End." in path.read_bytes() for path in copy.rglob("*") if path.suffix in (".csv", ".npz"))
    assert tc.load(copy).read(0)["text"].str.endswith("…").all()


def test_the_runs_shares_average_to_the_reported_ones(folder):
    result = tc.load(folder)
    mean = sum(result.run_shares(run).fillna(0) for run in range(4)) / 4
    pd.testing.assert_frame_equal(
        mean, result.documents.set_index("id")[mean.columns], atol=1e-4, check_index_type=False
    )
    with pytest.raises(tc.InputError, match="0 to 3"):
        result.run_shares(4)
