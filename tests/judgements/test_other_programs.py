"""Codes that were given outside our own sheets."""

import pandas as pd
import pytest

from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.same_passages import Passages
from topiccheck.judgements.sheets import read_sheet
from topiccheck.options import Options

from support.inputs import build, saved

PARAGRAPHS = [
    "The navy needs ships, and the dockyards need timber from the Baltic.",
    "The corn laws raise the price of bread for the labouring poor.",
    "The bank will pay in gold again when the war is over.",
]
TEXTS = {"id": ["talks/ann.txt", "talks/ben.txt", "talks/cy.txt"], "text": ["\n\n".join(PARAGRAPHS), "Rum.", "Tea."]}
HIGHLIGHTS = [
    ("ann", "Navy", "needs ships"),
    ("ann", "Prices", "the dockyards need timber from the Baltic. The corn laws raise the price of bread"),
    ("ann", "Price", "price of bread"),
    ("ben.docx", "Navy", "Rum"),
]
TAGUETTE = pd.DataFrame(HIGHLIGHTS, columns=["document", "tag", "content"]).rename_axis("id").reset_index()
QUALCODER = pd.DataFrame(HIGHLIGHTS, columns=["File", "Codename", "Coded"]).assign(Coder="Grey", Id="ctid:1")


def codes(source, **options):
    sheets = read_sheet(source, "", Passages(build(TEXTS, **options)), Coding(), [], Options(), [])
    return {sheet.coder: sheet.codes for sheet in sheets}


@pytest.mark.parametrize(
    ("table", "coder"), [(TAGUETTE, ""), (QUALCODER, "Grey"), (QUALCODER.rename(columns={"File": "File/case"}), "Grey")]
)
def test_highlights_code_the_passages_that_they_touch(tmp_path, table, coder):
    path = saved(tmp_path, "export.csv", table.to_csv(index=False))
    assert codes(path) == {coder: {"talks/ann.txt": ["Navy", "Price", "Prices"], "talks/ben.txt": ["Navy"]}}
    assert codes(path, split="paragraph")[coder] == {
        "talks/ann.txt#1": ["Navy", "Prices"],
        "talks/ann.txt#2": ["Price", "Prices"],
        "talks/ann.txt#3": [],
        "talks/ben.txt#1": ["Navy"],
    }


def test_each_coder_of_an_export_has_their_own_codes():
    found = codes(QUALCODER.assign(Coder=["Grey", "Fox", "Fox", "Fox"]))
    assert [found[coder]["talks/ann.txt"] for coder in ("Grey", "Fox")] == [["Navy"], ["Price", "Prices"]]


def test_a_highlight_that_is_in_no_passage_is_refused():
    with pytest.raises(InputError, match=r"1 highlight.*sugar"):
        codes(TAGUETTE.replace("needs ships", "sugar"), split="paragraph")


def test_a_table_of_ones_and_zeros():
    table = pd.DataFrame({"id": TEXTS["id"], "Navy": [1, 1, 0], "Money": [1, 0, 0], "remark": ""})
    assert list(codes(table)[""].values()) == [["Money", "Navy"], ["Navy"], []]


def test_commas_part_subjects_where_the_sheet_shows_that_they_do():
    corpus = build(["navy"] * 5)
    cells = ["Navy, Money", "Corn, Money", "Navy", "Corn", "Law, crime and order"]
    [sheet] = read_sheet({"id": list("12345"), "subjects": cells}, "", Passages(corpus), Coding(), [], Options(), [])
    assert list(sheet.codes.values()) == [["Money", "Navy"], ["Corn", "Money"], ["Navy"], ["Corn"], [cells[-1]]]


def test_a_stray_quotation_mark_swallows_no_code(tmp_path):
    path = saved(tmp_path, "a.csv", 'id,subjects,text\n1,Navy,"navy\n2,Corn,navy\n3,Gold,navy"\n4,Navy,navy\n')
    with pytest.raises(InputError, match="line 2"):
        read_sheet(path, "", Passages(build(["navy"] * 4)), Coding(), [], Options(), [])
