import bz2
import contextlib
import datetime
import gzip
import io
import json
import lzma
import random
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccheck.corpus.read.tables import read_table
from topiccheck.errors import InputError
from topiccheck.options import Options
from topiccheck.questions.variables import read_variables

from support.inputs import HEADER, RECORDS, ROWS, WORDS, binary, build, delimited, json_lines, saved, texts, words
from support.notes import codes, note

CLEAN = delimited()
SAVED = {
    "clean.csv": CLEAN,
    "semicolons.csv": delimited(";"),
    "bars.csv": delimited("|"),
    "tabs.tsv": delimited("\t"),
    "tabs.csv": delimited("\t"),
    "no_extension": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "windows.csv": CLEAN.encode("cp1252"),
    "utf16.csv": CLEAN.encode("utf-16"),
    "utf16_unmarked.csv": CLEAN.encode("utf-16-le"),
    "unicode_text.txt": delimited("\t", "\r\n").encode("utf-16"),
    "title.csv": "Speeches, with their text\n\n" + delimited(";"),
    "title_is_the_key.csv": "Text,,,\n" + CLEAN,
    "fenced.csv": f"```csv\n{CLEAN}```\n",
    "separator_hint.csv": "sep=;\n" + delimited(";"),
    "blank_rows.csv": delimited(rows=[[], ROWS[0], [""] * 4, *ROWS[1:], []]),
    "padded_names.csv": delimited(header=["ID", "date", "party", " Text "]),
    "empty_columns.csv": delimited(header=[*HEADER, "", ""], rows=[[*row, "", ""] for row in ROWS]),
    "two_files_joined.csv": delimited(rows=[*ROWS[:2], HEADER, *ROWS[2:]]),
    "packed.csv.gz": gzip.compress(CLEAN.encode("utf-16"), mtime=0),
    "packed.csv.bz2": bz2.compress(CLEAN.encode()),
    "packed.jsonl.xz": lzma.compress(json_lines().encode()),
    "lines.jsonl": json_lines(),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "stream.json": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"count": 4, "data": RECORDS}),
    "pages.jsonl": json_lines([{"data": RECORDS[:1], "next": 2}, {"data": RECORDS[1:]}]),
    "halves.json": json.dumps({"train": RECORDS[:2], "test": RECORDS[2:]}),
    "by_id.json": pd.DataFrame(RECORDS).set_index("id").to_json(orient="index"),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "columns.json": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "book.xlsx": binary("to_excel", startrow=2, startcol=1),
    "table.parquet": binary("to_parquet"),
}


def assert_is_the_clean_table(corpus):
    assert texts(corpus.tokens, corpus.vocabulary) == WORDS
    assert list(corpus.table.columns) == ["id", "tokens", "dropped", "date", "party"]
    assert corpus.table[HEADER[:3]].to_numpy().tolist() == [row[:3] for row in ROWS]


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_corpus(tmp_path, name):
    assert_is_the_clean_table(build(saved(tmp_path, name, SAVED[name])))


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_serves_as_metadata(tmp_path, name):
    bare = pd.DataFrame(RECORDS)[["id", "text"]][::-1]
    corpus = build(bare, meta=saved(tmp_path, name, SAVED[name]), time="date")
    assert corpus.table[HEADER[:3]].to_numpy().tolist() == [row[:3] for row in ROWS[::-1]]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.Table.from_pylist, list])
def test_frames_give_the_same_corpus(make):
    assert_is_the_clean_table(build(make(RECORDS)))


@pytest.mark.parametrize("name", ["windows.csv", "packed.csv.gz", "lines.jsonl"])
def test_standard_input(monkeypatch, name):
    content = SAVED[name]
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(content if isinstance(content, bytes) else content.encode()))
    )
    assert_is_the_clean_table(build("-"))


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.from_pandas])
def test_typed_cells_become_text(convert):
    frame = pd.DataFrame(
        {
            "year": [1805.0, np.nan],
            "day": pd.to_datetime(["1805-05-03", None]),
            "old": [datetime.date(1605, 11, 5), None],
            "party": pd.Categorical([None, "Whig"]),
        }
    )
    cells = read_table(convert(frame), Options(), None).to_numpy().tolist()
    assert cells == [["1805", "1805-05-03", "1605-11-05", ""], ["", "", "", "Whig"]]


LONG = "the ships of the line were then in the harbour " * 25_000


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_after_a_cell_of_a_megabyte(tmp_path, encoding):
    content = f'id,text\n1,"{LONG}"\n2,naïve café owners\n'.encode(encoding)
    long, late = words(saved(tmp_path, "late.csv", content), min_count=1, split="none")
    assert (long.count("ships"), late) == (25_000, "naïve café owners")


@pytest.mark.parametrize(
    ("encoding", "text", "shown"),
    [
        ("cp1252", "It cost £5 said the naïve clerk", "£5, naïve"),
        ("cp1250", "Rząd podjął decyzję o zwiększeniu wydatków na szkoły", "Rząd, podjął"),
        ("cp1251", "флоту нужны корабли и матросы", "флоту, нужны"),
    ],
)
def test_a_guessed_encoding_is_a_warning_that_shows_words(tmp_path, encoding, text, shown):
    path = saved(tmp_path, "old.csv", f"id,text\n1,{text}\n".encode(encoding))
    assert shown in note(build(path), "encoding-guessed")
    assert "encoding-guessed" not in codes(build(path, encoding=encoding))
    for unicode in ("utf-8", "utf-16"):
        assert "encoding-guessed" not in codes(
            build(saved(tmp_path, "new.csv", f"id,text\n1,{text}\n".encode(unicode))).notes
        )


def test_bytes_in_a_frame_obey_the_encoding():
    cells = {"text": ["naïve café".encode("cp1252")], "town": ["Köln".encode("cp1252")]}
    assert words(pd.DataFrame(cells), encoding="cp1252") == words(cells["text"], encoding="cp1252") == ["naïve café"]
    assert build(pl.DataFrame(cells), encoding="cp1252").table["town"].tolist() == ["Köln"]
    with pytest.raises(InputError, match=r"not valid UTF-8.*encoding="):
        build(pd.DataFrame(cells))


def test_the_encoding_can_be_named(tmp_path):
    assert words(saved(tmp_path, "mac.csv", "text\nété".encode("mac-roman")), encoding="mac-roman") == ["été"]
    assert_is_the_clean_table(build(saved(tmp_path, "bom.csv", SAVED["bom.csv"]), encoding="UTF8"))
    with pytest.raises(InputError, match="line 3, is not valid utf-8"):
        build(saved(tmp_path, "windows.csv", SAVED["windows.csv"]), encoding="utf-8")
    for name in ("klingon", "hex"):
        with pytest.raises(InputError, match="is not an encoding"):
            build(tmp_path / "bom.csv", encoding=name)


def test_a_key_that_first_appears_late(tmp_path):
    path = saved(
        tmp_path, "late.jsonl", json_lines([{"id": "a"}] + [{"text": "navy"}] * 300 + [{"Text": "x", "year": 1805}])
    )
    table = build(path).table
    assert table["year"].tolist() == [""] * 301 + ["1805"]
    assert table["dropped"][0] == "empty"


def test_quotation_marks_between_unquoted_tabs_are_text(tmp_path):
    path = saved(tmp_path, "raw.tsv", 'id\ttext\n1\t"Hear, cried Grey\n2\tships\n3\tsailors"\n4\t"Order" order\n')
    assert words(path) == ["hear cried grey", "ships", "sailors", "order order"]


def test_commas_in_a_single_column_are_text(tmp_path):
    assert words(saved(tmp_path, "one.csv", 'text\nships, sailors\n"corn; bread"\n')) == ["ships sailors", "corn bread"]


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_a_text_that_lists_the_column_name_is_no_header(tmp_path, separator):
    content = delimited(separator, header=["id", "speech"], rows=[["a", "press, speech, worship"], ["b", "corn"]])
    assert words(saved(tmp_path, "a.csv", content), text="speech") == ["press speech worship", "corn"]


def test_a_header_is_found_without_a_key(tmp_path):
    table = read_table(saved(tmp_path, "shares.csv", "My model\n\n;a;b\nx;0,5;0,5\ny;0,1;0,9\n"), Options(), None)
    assert table.to_dict("list") == {"column_1": ["x", "y"], "a": ["0,5", "0,1"], "b": ["0,5", "0,9"]}


def test_a_row_that_a_line_break_cut_in_two_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 4"):
        build(
            saved(tmp_path, "cut.csv", "year,text,party\n1805,navy,whig\n1806,corn\nand bread,tory\n1807,gold,whig\n")
        )


def test_short_rows_and_repeated_names_are_kept(tmp_path):
    corpus = build(saved(tmp_path, "odd.csv", "text,note,Note\nnavy,a,b\ncorn\n"))
    assert corpus.table[["note", "Note_2"]].to_numpy().tolist() == [["a", "b"], ["", ""]]
    assert "(line 3)" in note(corpus, "short-rows")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,date,speech\n1,1805,ships of the line", "has: id, date, speech. Try --text speech"),
        ("a.csv", "id,kind,body\n1,text,ships of the line", 'no column "text"'),
        ("a.txt", "id\tspeech\n1\tships of the line\n", "Try --text speech"),
        ("a.csv", 'id,text\n1,"two\nlines"\n2,ships, sailors\n', "line 4, has 3 cells"),
        ("a.csv", 'id,text\n1,navy\n2,"ships\n3,corn\n', "line 3: a quotation mark"),
        ("a.csv", 'id,text\n1,"ships\n2,"corn"\n', "line 2: a quotation mark"),
        ("a.csv", "text,Text\nships,corn\n", 'two columns named "Text"'),
        ("a.csv", "id,text\nx,ships\ny,corn\nx,bread\n", "more than one row: x"),
        ("a.csv", "id,text\n", "has no documents"),
        ("a.csv", "", "has no documents"),
        ("a.csv.gz", SAVED["packed.csv.gz"][:-9], "cut short"),
        ("a.jsonl", json_lines()[:-9], "line 4, is not valid JSON"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.xlsx", SAVED["book.xlsx"][:500], "not a workbook"),
        ("a.parquet", SAVED["table.parquet"][:500], "not a whole Parquet file"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        build(saved(tmp_path, name, content))


CELLS = st.text('ab1 ,;|\t"\néЖ', max_size=8).map(str.strip)


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_a_csv_writer_wrote_comes_back(tmp_path_factory, cells, separator, line_end, encoding):
    rows = [[f"r{number}", *pair] for number, pair in enumerate(cells)]
    content = delimited(separator, line_end, ["id", "text", "note"], rows).encode(encoding)
    path = saved(tmp_path_factory.getbasetemp(), "any.csv", content)
    assert read_table(path, Options(), "text").to_numpy().tolist() == rows


COUNTS = {
    "uci.txt": "3\n4\n4\n1 1 2\n1 4 1\n3 2 5\n3 3 1\n",
    "counts.ldac": "2 0:2 3:1\n0\n2 1:5 2:1\n",
    "counts.mtx": "%%MatrixMarket matrix coordinate real general\n3 4 3\n1 1 2\n1 4 1.0\n3 2 5\n",
}
MUTATED = ["clean.csv", "unicode_text.txt", "packed.csv.gz", "packed.csv.bz2", "lines.jsonl", "pandas.json"]


@pytest.mark.parametrize("name", [*MUTATED, "indented.json", "book.xlsx", "table.parquet", *COUNTS])
def test_a_mutated_file_gives_a_corpus_or_an_input_error(tmp_path, name):
    whole = saved(tmp_path, name, (SAVED | COUNTS)[name]).read_bytes()
    draw, options = random.Random(name), Options(time="date", by="party")
    for _ in range(40):
        content = bytearray(whole)
        for _ in range(draw.randint(1, 3)):
            place = draw.randrange(len(content) + 1)
            new = draw.choice([b"", draw.randbytes(1), b'"', b"\n", b",", b"-", b"0", b"9" * 12, b"[", b"\0"])
            content[place : place + draw.choice([0, 1, 1, 1, 5, len(content)])] = new
        with contextlib.suppress(InputError):
            corpus = build(saved(tmp_path, name, bytes(content)))
            assert corpus.table["tokens"].sum() == len(corpus.tokens.words)
            assert 0 <= corpus.tokens.words.min() <= corpus.tokens.words.max() < len(corpus.vocabulary)
            read_variables(corpus, options)
