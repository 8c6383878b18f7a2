import io
import random
import zipfile

import docx
import pytest

from topiccheck.corpus.read.file_names import name_columns
from topiccheck.errors import InputError

from support.inputs import ROWS, WORDS, build, delimited, saved, texts, words
from support.notes import note


def pdf(*lines):
    """One page. PDFium rebuilds the table of objects that this lacks."""
    shown = " T* ".join(f"({line}) Tj" for line in lines)
    page = f"BT /F 12 Tf 14 TL 20 700 Td {shown} ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def word_file():
    document = docx.Document()
    document.add_paragraph("corn ").add_run("laws")
    document.add_table(1, 1).cell(0, 0).text = "bread"
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


MIXED = {
    "a/1.pdf": pdf("the govern-", "ment navy"),
    "a/2.docx": word_file(),
    "b/3.txt": "gold",
    "b/3.pdf": pdf("gold"),
    "b/broken.pdf": b"%PDF-1.4\nnothing",
    "b/scan.pdf": pdf(),
    "__MACOSX/a/._1.pdf": b"\0\5\26\7",
}


@pytest.mark.parametrize("packed", [False, True])
def test_pdf_and_word_files_in_a_folder_or_an_archive(tmp_path, packed):
    for name, content in MIXED.items():
        saved(tmp_path / "letters", name, content)
    archive = saved(tmp_path, "letters.zip", zipped({f"letters/{name}": content for name, content in MIXED.items()}))
    corpus = build(archive if packed else tmp_path / "letters")
    assert texts(corpus.tokens, corpus.vocabulary) == ["government navy", "corn laws bread", "gold"]
    assert corpus.table["id"].tolist() == ["a/1.pdf", "a/2.docx", "b/3.txt", "b/scan.pdf"]
    assert all(cause in note(corpus, "files-left-out") for cause in ("name: b/3.pdf", "password: b/broken.pdf"))
    assert "b/scan.pdf" in note(corpus, "no-text-in-file")


def test_a_word_file_is_cut_at_its_paragraphs(tmp_path):
    assert words(saved(tmp_path, "a.docx", word_file()), split="paragraph") == ["corn laws", "bread"]


def test_an_archive_of_tables(tmp_path):
    content = zipped(
        {"1.csv": delimited(rows=ROWS[:2]), "2.tsv": delimited("\t", rows=ROWS[2:]), "README": "", "a.png": ""}
    )
    assert words(saved(tmp_path, "data.zip", content)) == WORDS
    with pytest.raises(InputError, match="cut short or damaged"):
        build(saved(tmp_path, "data.zip", content[:200]))


def test_the_one_table_in_an_archive_of_texts_serves_as_metadata(tmp_path):
    path = saved(tmp_path, "all.zip", zipped({"a.txt": "navy", "b.txt": "corn", "years.csv": "id,year\nb,2\na,1"}))
    assert build(path, meta=path).table["year"].tolist() == ["1", "2"]


NOT_TEXT = {
    "photo.jpg": b"\xff\xd8\xff\xe0\0\x10JFIF\0" + b"Adobe Photoshop camera " * 50,
    "renamed.txt": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + b"comment " * 50,
    "noise": random.Random(1).randbytes(3000),
    "letter.txt": rb"{\rtf1\ansi{\fonttbl\f0 Helvetica;} navy}",
    "figure.svg": b'<?xml version="1.0"?>\n<svg><path fill="none" stroke="black"/></svg>',
    "old.doc": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + b"navy " * 500,
    "slides.pptx": zipped({"[Content_Types].xml": "<Types/>"}),
}


@pytest.mark.parametrize("encoding", [None, "latin-1"])
@pytest.mark.parametrize("name", NOT_TEXT)
def test_a_file_that_is_not_text_is_never_modelled(tmp_path, name, encoding):
    with pytest.raises(InputError, match=name):
        build(saved(tmp_path, name, NOT_TEXT[name]), encoding=encoding)
    saved(tmp_path, "a.txt", "BMW corn")
    corpus = build(tmp_path, encoding=encoding)
    assert corpus.table["id"].tolist() == ["a.txt"]
    assert f"not plain text: {name}" in note(corpus, "files-left-out")


@pytest.mark.parametrize(
    ("name", "parts", "dates"),
    [
        ("AUT_25_1970.txt", "AUT|25|1970", {"year": "1970"}),
        ("1805-05-03-Grey.txt.gz", "1805-05-03|Grey", {"year": "1805", "date": "1805-05-03"}),
        ("times_18050503.pdf", "times|18050503", {"year": "1805", "date": "1805-05-03"}),
        ("Annual report 1999.docx", "", {"year": "1999"}),
        ("1914_1918", "1914|1918", {}),
        ("51060", "", {}),
    ],
)
def test_the_parts_of_a_name(name, parts, dates):
    numbered = {f"name_{number}": part for number, part in enumerate(parts.split("|"), 1) if part}
    assert name_columns(name, dated=True) == numbered | dates


def test_names_give_columns_but_leave_the_year_to_the_metadata(tmp_path):
    names = ["AUT_25_1970", "BEL_26_1971", "NEW_ZEALAND_26_1971"]
    paths = [saved(tmp_path, f"{name}.txt", "navy") for name in names]
    for data in (tmp_path, paths):
        assert build(data).table[["name_1", "year"]].to_numpy().tolist()[:2] == [["AUT", "1970"], ["BEL", "1971"]]
    with pytest.raises(InputError, match="NEW_ZEALAND"):
        build(tmp_path, by="name_2")
    assert build(tmp_path, meta={"id": names, "year": [1, 2, 3]}).table["year"].tolist() == ["1", "2", "3"]


def test_names_in_an_archive_are_utf_8_without_the_flag_and_hidden_files_are_named(tmp_path):
    content = zipped({"./cafXX.txt": "navy", "./.draft.txt": "corn"}).replace(b"cafXX", "café".encode())
    corpus = build(saved(tmp_path, "a.zip", content))
    assert corpus.table["id"].tolist() == ["café.txt"]
    assert ".draft.txt" in note(corpus, "hidden-files")


@pytest.mark.parametrize("names", [["a.txt"], ["a.csv"], ["word/document.xml", "[Content_Types].xml"]])
def test_an_archive_of_filler_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, names):
    path = saved(tmp_path, "a.zip", zipped(dict.fromkeys(names, "navy " * 100_000)))
    monkeypatch.setattr("topiccheck.limits.LARGE_MEMBER", 400_000)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(InputError, match="over 100 times its packed size"):
        build(path)


def test_a_file_too_long_for_a_document_is_refused_unless_it_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr("topiccheck.limits.MAX_DOCUMENT_CHARACTERS", 100)
    saved(tmp_path, "a.txt", "navy " * 30)
    with pytest.raises(InputError, match="more than 100 characters"):
        build(tmp_path, split="none")
    for split in (10, None):
        assert build(tmp_path, split=split).table["tokens"].sum() == 30
