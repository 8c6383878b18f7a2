import tarfile

import pandas as pd
import polars as pl
import pytest

from topiccheck.errors import InputError
from topiccheck.options import Options
from topiccheck.questions.variables import read_groups

from support.inputs import build, saved, texts, words
from support.notes import note
from support.resources import corpus_path


@pytest.fixture
def folder(tmp_path):
    for name, content in {
        "navy/1.txt": "ships and sailors".encode("utf-16"),
        "navy/2": "the café owners".encode("cp1252"),
        "trade/3.txt": "sugar",
        "trade/.DS_Store": b"\0\0\0\1Bud1",
        "trade/scan.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "out/store/topiccheck.json": "{}",
        "out/report.html": "<p>an earlier result",
    }.items():
        saved(tmp_path / "my téxts", name, content)
    return tmp_path / "my téxts"


def test_a_folder_gives_paths_as_ids_and_subfolders_as_a_column(folder):
    corpus = build(folder)
    assert corpus.table["id"].tolist() == ["navy/1.txt", "navy/2", "trade/3.txt"]
    assert corpus.table["folder"].tolist() == ["navy", "navy", "trade"]
    assert texts(corpus.tokens, corpus.vocabulary) == ["ships sailors", "café owners", "sugar"]
    assert "not plain text: trade/scan.png" in note(corpus, "files-left-out")


@pytest.mark.parametrize(
    "keys", ["trade/3.txt navy/1.txt navy/2", "3.txt 1.txt 2", "3 1 2", r"C:\t\trade\3.txt C:\t\navy\1.txt C:\t\navy\2"]
)
@pytest.mark.parametrize("column", ["id", "File"])
def test_metadata_joins_by_path_name_or_stem(folder, keys, column):
    meta = saved(folder, "meta.csv", pd.DataFrame({column: keys.split(), "year": [3, 1, 2]}).to_csv(index=False))
    assert build(folder, meta=meta).table["year"].tolist() == ["1", "2", "3"]


def test_stray_control_characters_do_not_make_a_text_binary(tmp_path):
    saved(tmp_path, "letter", b"From: grey@\x08\x08 (navy)\x1a")
    assert words(tmp_path) == ["grey navy"]
    saved(tmp_path, "letter", b"From: grey@\x80\x08\x80\x08 (navy)")
    assert words(tmp_path, encoding="cp1252") == ["grey navy"]


def test_a_name_in_two_folders_does_not_join(folder):
    saved(folder, "trade/1.txt", "cotton")
    with pytest.raises(InputError, match="each fit several documents"):
        build(folder, meta={"id": ["1", "2", "3"], "year": [1, 2, 3]})


def test_the_newsgroups_read_as_distributed(tmp_path):
    groups = ("alt.atheism", "comp.graphics")
    with tarfile.open(corpus_path("raw/20news-18828.tar.xz"), "r|xz") as archive:
        files = 0
        for member in archive:
            if member.isfile():
                files += 1
                saved(tmp_path / groups[files % 2], str(files), archive.extractfile(member).read())
            if files == 1500:
                break
    corpus = build(tmp_path, drop_copies=False)
    assert len(corpus.rows) == 1500
    assert tuple(read_groups(corpus, "folder", Options())[1]) == groups


def test_several_inputs_with_different_columns(tmp_path):
    saved(tmp_path, "a.csv", "id,Year,text\nx,1805,ships\n")
    saved(tmp_path, "b.jsonl", '{"id": "y", "year": 1806, "party": "Whig", "text": "corn"}')
    for data in (tmp_path, str(tmp_path / "*.*"), [str(tmp_path / "a.csv"), str(tmp_path / "b.jsonl")]):
        table = build(data, by="file").table
        assert table[["id", "Year", "party"]].to_numpy().tolist() == [["x", "1805", ""], ["y", "1806", "Whig"]]
        assert [name[-5:] for name in table["file"]] == ["a.csv", "jsonl"]


def test_ids_that_collide_between_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.csv": "ships", "b.csv": "corn", "again.csv": "ships"}.items():
        saved(tmp_path, name, f"id,text\n1,{text}\n")
    assert build(["a.csv", "b.csv"]).table["id"].tolist() == ["a.csv:1", "b.csv:1"]
    assert build(["a.csv", "again.csv"]).table["copy_of"].tolist() == ["", "a.csv:1"]
    with pytest.raises(InputError, match="more than one row: 1"):
        build(["a.csv", "again.csv"], drop_copies=False)
    with pytest.raises(InputError, match=r"c\.csv does not exist"):
        build(["a.csv", "c.csv"])


def test_plain_text_files(tmp_path):
    first = saved(tmp_path, "a.txt", "ships, text, sailors\ntext\n\ncorn\n")
    assert words(first) == ["ships text sailors", "text", "corn"]
    assert words(first, split="paragraph") == ["ships text sailors text", "corn"]
    assert words([first, saved(tmp_path, "b.txt", "gold")]) == ["ships text sailors text corn", "gold"]


@pytest.mark.parametrize("make", [list, tuple, iter, pd.Series, pl.Series])
def test_sequences_of_texts(make):
    table = build(make(["ships", None, "corn laws"])).table
    assert table.to_dict("list") == {"id": ["1", "2", "3"], "tokens": [1, 0, 2], "dropped": ["", "empty", ""]}


def test_a_named_index_is_a_column():
    frame = pd.DataFrame({"id": ["x", "y"], "text": ["ships", "corn"]}).set_index("id")
    assert build(frame).table["id"].tolist() == build(frame["text"]).table["id"].tolist() == ["x", "y"]


@pytest.mark.parametrize("data", [None, 7, [], pd.DataFrame()])
def test_what_is_no_corpus_is_refused(data):
    with pytest.raises(InputError, match=r"not a corpus|no documents"):
        build(data)
