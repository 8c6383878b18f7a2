import collections
import json
import re

import pandas as pd
import pytest

from topiccheck.errors import InputError

from support.inputs import build, delimited, json_lines, saved, words
from support.notes import codes, note

SCIENCE = (
    'PT\tTI\tID\tAB\tPY\tUT\nJ\tOne\tSHIPS\tnavy fleet\t1990\tWOS:{0}1\t\nJ\t"Two\tSHIPS\tcorn laws\t1991\tWOS:{0}2\t\n'
)
REFERENCES = {
    "a.ris": "TY  - JOUR\nAU  - Grey\nAU  - Fox\nAB  - navy\nfleet\nPY  - 1990///\nER  - \n\n"
    "TY  - BOOK\nN2  - corn\nN2  - laws\nY1  - 1991\n",
    "ris.txt": "Provider: A\n\nTY  - JOUR\nAB  - navy fleet\nPY  - 1990\nTY  - JOUR\nAB  – corn laws\nPY  - 1991",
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
    assert "8 abstracts" in note(corpus, "notices-removed")


def test_other_texts_keep_them_with_a_warning():
    corpus = build({"text": ABSTRACTS})
    assert "elsevier" in corpus.vocabulary
    assert "notices-kept" in codes(corpus)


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
    written = [str({"body": "navy"}), str("café corn".encode())]
    with pytest.raises(InputError, match="--verbatim"):
        build(written)
    assert "body" in build(written, verbatim=True).vocabulary


@pytest.mark.parametrize(
    "text",
    [
        "We study the novel. Published by Penguin in 1960, it caused a trial.",
        "We used (a) 1990 surveys. (c) 2010 census returns show poverty.",
        "Copyright 2019 reform in Europe changed liability. We study it.",
        "We study notices. © 2020 Elsevier Ltd. This line was the commonest of them.",
        "The results: ships sank.",
    ],
)
def test_what_only_looks_like_a_notice_stays(text):
    assert build({"abstract": [text]}, text="abstract").passages([0]) == [text]


def test_references_as_the_databases_write_them(tmp_path):
    ebsco = "Copyright of A & B is the property of C Ltd and its content may not be copied or emailed. Users may print."
    ris = (
        f"1.\nTY  - JOUR\nID  - 7\nY1  - 2019/04//Apr-Jun, 2019\nAB  - METHODS: Navy. [ABSTRACT FROM AUTHOR]\n"
        f"AB  - {ebsco}\nER  -\nNL  - Ovid's line\n\n2.\nTY  - JOUR\nID  - 7\nY1  - 2020///Fal 2020\nAB  - Corn.\n"
        "N2  - Corn.\nER  -\nNL  - Again\n"
    )
    saved(tmp_path, "citation-export.ris", ris)
    saved(tmp_path, "eric.nbib", "OWN - ERIC\nISSN - 1\nDP  - 2012 Sep-Oct\nAB  - Gold.\n\nOWN - ERIC\nAB  - Bread.\n")
    saved(tmp_path, "codebook.csv", "column,meaning\nAB,abstract\n")
    saved(tmp_path, "search.txt", "Our search terms")
    corpus = build(tmp_path, text="abstract", time="year")
    assert corpus.passages(range(4)) == ["Navy.", "Corn.", "Gold.", "Bread."]
    assert corpus.table["year"].tolist() == ["2019/04", "2020", "2012", ""]
    assert "N2" not in corpus.table
    assert "codebook.csv, search.txt" in note(corpus, "files-not-tables")
    assert '"METHODS:"' in note(corpus, "headings-removed")


def test_latex_keeps_the_words_of_any_command(tmp_path):
    entry = r"@book{a, abstract = {\texttt{navy} \mbox{corn} \enquote{gold} \cite{key} $6 million \textendash{} bread}}"
    assert words(saved(tmp_path, "a.bib", entry), text="abstract") == ["navy corn gold million bread"]


def test_several_columns_make_one_text():
    table = {"Title": ["Navy", ""], "Abstract": ["Ships. © 2020 Elsevier Ltd.", "Corn"], "year": [1, 2]}
    corpus = build(table, text=["title", "abstract"])
    assert corpus.passages([0, 1]) == ["Navy\n\nShips.", "Corn"]
    with pytest.raises(InputError, match=r'no column "abstrct".*Try --text Abstract'):
        build(table, text=["title", "abstrct"])


def test_comments_do_not_stand_in_for_a_post(tmp_path):
    posts = [{"comments": [{"text": "nice"}, {"text": "thanks"}]}, {"text": "navy"}]
    assert build(saved(tmp_path, "a.jsonl", json_lines(posts))).table["dropped"].tolist() == ["empty", ""]
    with pytest.raises(InputError, match=r"row 2.*levels deep"):
        build(saved(tmp_path, "a.jsonl", '{"text": "navy"}\n{"text": ' + "[" * 400 + "]" * 400 + "}"))


LONG = pd.DataFrame({"doc": ["a", "a", "b"], "word": ["navy", "corn", "gold"], "n": [2, 1, 1]})
COUNTS = [{"navy": 2, "corn": 1}, {"gold": 1}]


@pytest.mark.parametrize(("data", "text"), [(LONG, "text"), (LONG, "word"), ({"text": COUNTS}, "text")])
def test_word_counts_get_a_recipe_that_works(data, text):
    with pytest.raises(InputError, match="counts of words") as refusal:
        build(data, text=text)
    recipe = re.search("of them with (.*), and pass", str(refusal.value))[1]
    made = eval(recipe, {"table": LONG, "counts": COUNTS, "collections": collections})
    assert words(made, pretokenized=True) == ["navy navy corn", "gold"]


def test_a_column_for_each_word_gets_one_too():
    with pytest.raises(InputError, match="as a matrix") as refusal:
        build(COUNTS)
    recipe = str(refusal.value).partition("as a matrix: ")[2].rstrip(".")
    assert eval(recipe, {"table": pd.DataFrame(COUNTS), "audit": words}) == ["navy navy corn", "gold"]
