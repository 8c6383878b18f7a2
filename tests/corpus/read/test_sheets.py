"""Workbooks, and the files of Stata, SPSS and R."""

import contextlib
import datetime
import gzip
import math
import random
import struct

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from topiccheck.errors import InputError

from support.inputs import build, passages, saved
from support.notes import note

TEXT = "the navy needs ships and sailors"


def workbook(folder, merged=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def test_every_sheet_with_the_texts_is_read(tmp_path):
    sheets = {
        "about": [["An export"]],
        "one": [["id", "text"], [7, "navy"]],
        "two": [["Title"], ["Text", "id"], ["corn", 8]],
    }
    corpus = build(workbook(tmp_path, **sheets))
    assert corpus.table[["id", "sheet"]].to_numpy().tolist() == [["7", "one"], ["8", "two"]]
    assert "about" in note(corpus, "sheets-read")


@pytest.mark.parametrize("first_row", [["id", "speech"], [8, TEXT]])
def test_a_sheet_that_goes_on_under_another_header_is_asked_about(tmp_path, first_row):
    with pytest.raises(InputError, match='sheet "two"'):
        build(workbook(tmp_path, one=[["id", "text"], [7, TEXT]], two=[first_row, [9, TEXT]]))


def test_dates_before_1900_and_merged_cells(tmp_path):
    days = [datetime.date(1840, 3, 1), datetime.datetime(1899, 5, 3, 14, 30), datetime.date(1950, 5, 3)]
    rows = [["party", "date", "text"], *(["Whig", day, "navy"] for day in days)]
    table = build(workbook(tmp_path, "A2:A4", one=rows)).table
    assert table["date"].tolist() == ["1840-03-01", "1899-05-03T14:30:00", "1950-05-03"]
    assert table["party"].tolist() == ["Whig"] * 3


TEXTS, DAY = ["café navy", "corn", "gold", "rum", "tea", "coal"], datetime.date(1805, 5, 3)
SEX, SCALE = [1, 2, 1, 2, 1, -9], [1, 2, 3, 4, 5, 6]
LABELS = {"sex": {1: "female", 2: "male", -9: "refused"}, "scale": {1: "left", 6: "right"}}


def stata(path):
    frame = pd.DataFrame({"text": TEXTS, "sex": [*SEX[:-1], "a"], "scale": SCALE, "date": DAY})
    pyreadstat.write_dta(frame, path, variable_value_labels=LABELS, missing_user_values={"sex": ["a"]})


def spss(path):
    frame = pd.DataFrame({"text": TEXTS, "sex": SEX, "scale": SCALE, "date": DAY})
    pyreadstat.write_sav(frame, path, variable_value_labels=LABELS, missing_ranges={"sex": [-9]})


def r_vector(values, **attributes):
    """In R's own serialisation: strings, numbers, or a list of vectors that are written already."""

    def string(text):
        return struct.pack(">ii", 0x8009, len(text.encode())) + text.encode()

    kind, write = {str: (16, string), bytes: (19, bytes)}.get(type(values[0]), (14, lambda x: struct.pack(">d", x)))
    flags = kind | 0x200 * bool(attributes) | 0x100 * ("class" in attributes)
    pairs = b"".join(struct.pack(">ii", 0x402, 1) + string(name) + value for name, value in attributes.items())
    return (
        struct.pack(">ii", flags, len(values))
        + b"".join(map(write, values))
        + (pairs and pairs + struct.pack(">i", 254))
    )


def r(path):
    def labelled(values, labels, **more):
        codes = r_vector(list(labels), names=r_vector(list(labels.values())))
        return r_vector(values, labels=codes, **more, **{"class": r_vector(["haven_labelled", "vctrs_vctr", "double"])})

    columns = {
        "text": r_vector(TEXTS),
        "sex": labelled(SEX, LABELS["sex"], na_values=r_vector([-9])),
        "scale": labelled(SCALE, LABELS["scale"]),
        "date": r_vector([(DAY - datetime.date(1970, 1, 1)).days] * 6, **{"class": r_vector(["Date"])}),
        "seen": r_vector([0] * 5 + [math.nan], tzone=r_vector(["UTC"]), **{"class": r_vector(["POSIXct", "POSIXt"])}),
    }
    kinds = {"class": r_vector(["tbl_df", "tbl", "data.frame"]), "row.names": r_vector(list("abcdef"))}
    frame = r_vector(list(columns.values()), names=r_vector(list(columns)), **kinds)
    path.write_bytes(gzip.compress(b"X\n" + struct.pack(">iii", 2, 0x40000, 0x20300) + frame, mtime=0))


PROGRAMS = {"a.dta": stata, "a.sav": spss, "a.rds": r}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_statistical_file_gives_labels_and_no_missing_value(tmp_path, name):
    PROGRAMS[name](tmp_path / name)
    corpus = build(tmp_path / name)
    assert passages(corpus) == TEXTS
    assert corpus.table["sex"].tolist() == ["female", "male", "female", "male", "female", ""]
    assert corpus.table["scale"].tolist() == list("123456")
    assert set(corpus.table["date"]) == {"1805-05-03"}
    assert build({"text": TEXTS}, meta=tmp_path / name).table["sex"].equals(corpus.table["sex"])


def test_statas_months_are_dates(tmp_path):
    frame = pd.DataFrame({"text": ["navy"], "month": pd.to_datetime(["2018-03-01"])})
    frame.to_stata(tmp_path / "a.dta", convert_dates={"month": "tm"}, write_index=False)
    assert build(tmp_path / "a.dta").table["month"].tolist() == ["2018-03"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_file_that_is_cut_short_is_refused_or_has_every_row(tmp_path, name):
    PROGRAMS[name](tmp_path / name)
    whole = (tmp_path / name).read_bytes()
    for length in random.Random(name).sample(range(30, len(whole)), 25):
        with contextlib.suppress(InputError):
            assert passages(build(saved(tmp_path, name, whole[:length]))) == TEXTS


def test_sheets_that_each_count_from_one_are_told_apart(tmp_path):
    sheets = {name: [["id", "text"], [1, f"{name} {TEXT}"], [2, f"{name} corn"]] for name in ("Lords", "Commons")}
    assert build(workbook(tmp_path, **sheets)).table["id"].tolist() == ["Lords:1", "Lords:2", "Commons:1", "Commons:2"]


def test_a_scale_with_labelled_ends_and_middle_stays_numbers(tmp_path):
    frame = pd.DataFrame({"text": TEXT, "scale": [1, 2, 3, 4, 5, 9], "party": [1, 2, 3, 4, 5, 6]})
    labels = {"scale": {1: "left", 3: "centre", 5: "right", 9: "refused"}, "party": dict(enumerate("abcd", 1))}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    table = build(tmp_path / "a.sav").table
    assert (table["scale"].tolist(), table["party"].tolist()) == ([*"12345", "refused"], list("abcd56"))
