import json

import pandas as pd
import pytest

from topiccheck.errors import InputError

from support.inputs import build, delimited, json_lines, said, saved, words

SCIENCE = (
    'PT\tTI\tID\tAB\tPY\tUT\nJ\tOne\tSHIPS\tnavy fleet\t1990\tWOS:{0}1\t\nJ\t"Two\tSHIPS\tcorn laws\t1991\tWOS:{0}2\t\n'
)
REFERENCES = {
    "a.ris": "TY  - JOUR\nAU  - Grey\nAU  - Fox\nAB  - navy\nfleet\nPY  - 1990///\nER  - \n\n"
    "TY  - BOOK\nN2  - corn\nN2  - laws\nY1  - 1991\n",
    "ris.txt": "Provider: A\n\nTY  - JOUR\nAB  - navy fleet\nPY  - 1990\nTY  - JOUR\nAB  - corn laws\nPY  - 1991",
    "plain.txt": "FN Web of Science\nVR 1.0\nPT J\nAU Grey\n   Fox\nID SHIPS\nAB navy\n   fleet\nPY 1990\n"
    "UT WOS:1\nER\n\nPT J\nID SHIPS\nAB corn laws\nPY 1991\nUT WOS:2\nER\n\nEF\n",
    "a.nbib": "PMID- 1\nAB  - navy\n      fleet\nPY  - 1990\n\nPMID- 2\nAB  - corn laws\nPY  - 1991\n",
    "endnote.txt": "%0 Book\n%X navy fleet\n%D 1990\n\n%0 Book\n%X corn laws\n%D 1991\n",
    "tabs.txt": SCIENCE.format(0),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_references_give_a_document_each(tmp_path, name):
    path = saved(tmp_path, name, REFERENCES[name].replace("\n", "\r\n").encode("utf-8-sig"))
    assert words(path, text="AB") == ["navy fleet", "corn laws"]
    assert build(path, text="AB").table["PY"].tolist() == ["1990", "1991"]
    with pytest.raises(InputError, match='no column "text"'):
        build(path)


def test_a_folder_of_web_of_science_exports_is_one_table(tmp_path):
    for number in (1, 2):
        saved(tmp_path, f"savedrecs ({number}).txt", SCIENCE.format(number))
    assert build(tmp_path, text="AB").table["id"].tolist() == ["WOS:11", "WOS:12", "WOS:21", "WOS:22"]


def test_bibtex_loses_its_latex_and_no_entry(tmp_path):
    entries = (
        '@comment{x}\n@article{grey,\n Abstract = {A na\\"{\\i}ve 5% \\href{x}{navy} {NATO}},\n year = 1990}\n'
        '@book{grey, abstract = "corn laws", year = {1991}}\n'
    )
    path = saved(tmp_path, "a.bib", entries)
    assert words(path, text="abstract") == ["naïve navy nato", "corn laws"]
    assert build(path, text="abstract").table["year"].tolist() == ["1990", "1991"]
    with pytest.raises(InputError, match="line 6: this BibTeX entry"):
        build(saved(tmp_path, "a.bib", entries + "@book{fox, abstract = {gold,\n" + entries), text="abstract")


ABSTRACTS = [
    "Navy fleet. © 2011 Elsevier Ltd. All rights reserved.",
    "Navy fleet. (C) 2011 Elsevier B.V. All rights reserved.",
    "Navy fleet. Copyright © 2015 John Wiley & Sons, Ltd.",
    "Navy fleet. (PsycINFO Database Record (c) 2016 APA, all rights reserved)",
    "Navy fleet © 1999 IEEE.",
    "© 2016 Elsevier B.V.Navy fleet.",
    "© 2016, Springer-Verlag Berlin Heidelberg. Navy fleet.",
    "[No abstract available]",
    "Copyright reform. Copyright protects Excel© users (c) publishers.",
]


def test_abstracts_lose_copyright_lines_and_placeholders():
    corpus = build({"Abstract": ABSTRACTS}, text="abstract")
    assert [text.rstrip(". ") for text in corpus.passages(range(8))] == ["Navy fleet"] * 7 + [ABSTRACTS[-1][:-1]]
    assert corpus.table["dropped"][7] == "empty"
    assert "from 8 abstracts" in said(corpus.notes, "choice")


def test_other_texts_keep_them_with_a_warning():
    corpus = build({"text": ABSTRACTS})
    assert "elsevier" in corpus.vocabulary
    assert "copyright line" in said(corpus.notes)


@pytest.mark.parametrize("n_extra", [0, 1, 2])
@pytest.mark.parametrize("form", ["csv", "xlsx", "frame"])
def test_the_further_headers_of_a_survey_are_not_respondents(tmp_path, n_extra, form):
    extra = [["Antwort-ID", "Was meinen Sie?"], ['{"ImportId":"_recordId"}', '{"ImportId":"QID1_TEXT"}']][:n_extra]
    header, rows = ["ResponseId", "Q1"], [*extra, ["R_1a", "navy"], ["R_2b", "corn"]]
    data = pd.DataFrame(rows, columns=header)
    if form == "xlsx":
        data.to_excel(data := tmp_path / "survey.xlsx", index=False)
    elif form == "csv":
        data = saved(tmp_path, "survey.csv", delimited(header=header, rows=rows))
    assert words(data, text="Q1") == ["navy", "corn"]


POSTS = [
    {
        "id": 1,
        "user": {"name": "grey", "place": {"town": "Bath"}},
        "post": {"lang": "en", "body": "the navy needs ships"},
    },
    {"id": 2, "user": {"name": "fox", "place": None}, "post": {"body": "corn laws"}},
]


@pytest.mark.parametrize("form", ["jsonl", "parquet", "frame"])
def test_nested_fields_have_dotted_names(tmp_path, form):
    data = pd.DataFrame(POSTS)
    if form == "parquet":
        data.to_parquet(data := tmp_path / "posts.parquet")
    elif form == "jsonl":
        data = saved(tmp_path, "posts.jsonl", json_lines(POSTS))
    assert words(data, text="post.body") == ["navy needs ships", "corn laws"]
    table = build(data, text="post.body").table
    assert table[["user.name", "user.place.town"]].to_numpy().tolist() == [["grey", "Bath"], ["fox", ""]]
    assert json.loads(table["user"][0]) == POSTS[0]["user"]
    for text in ("post", "text"):
        with pytest.raises(InputError, match=r"Try --text post\.body"):
            build(data, text=text)


def test_keys_that_are_data_do_not_each_become_a_column():
    table = build([{"text": "navy", "counts": {f"w{n}": 1}} for n in range(300)], by="counts.w299").table
    assert "counts.w299" in table
    assert len(table.columns) < 110


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([["The navy sailed home.", "Ships sank."], ["Corn."], []], ["navy sailed home ships sank", "corn"]),
        ([["new york", "navy", "U.S."], ["corn"]], ["new_york navy U.S.", "corn"]),
        ([[["navy", "ships"], ["corn"]], [["gold"]]], ["navy ships corn", "gold"]),
    ],
)
def test_a_list_is_sentences_or_words(tmp_path, cells, expected):
    assert words(cells) == words(saved(tmp_path, "a.jsonl", json_lines({"text": cell} for cell in cells))) == expected


def test_a_list_of_objects_is_read_by_its_field():
    records = [{"parts": [{"n": 1, "text": "The navy sailed home."}, {"n": 2, "text": "Its ships were lost."}]}]
    assert words(records, text="parts.text") == ["navy sailed home ships lost"]
    with pytest.raises(InputError, match=r"Try --text parts\.text"):
        build(records, text="parts")


def test_an_object_is_never_a_text():
    with pytest.raises(InputError, match="holds a set"):
        build([{"navy"}, {"corn"}])
    assert "written-out objects" in said(build([str({"body": "navy"}), str("café corn".encode())]).notes)
