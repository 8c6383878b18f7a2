import codecs
import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccheck.errors import InputError
from topiccheck.store.spreadsheet import write_csv


def written(frame, folder):
    write_csv(frame, folder / "table.csv")
    with open(folder / "table.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-x", "@SUM(A1)", "\t=1", "\r=1", "-2+3", "-", "-5\n=1", "-inf"])
def test_a_formula_stays_text_in_cells_and_headers(text, dtype, tmp_path):
    frame = pd.DataFrame({text: pd.Series([text, "a=b", None], dtype=dtype), "n": [1, 2, 3]})
    assert written(frame, tmp_path) == [["'" + text, "n"], ["'" + text, "1"], ["a=b", "2"], ["", "3"]]
    assert frame.iloc[0, 0] == text


def test_numbers_stay_numbers_unless_they_are_ids_or_words(tmp_path):
    cells = ["-5", "+1.5e3", "-.25"]
    frame = pd.DataFrame({"id": cells, "word": cells, "level": cells, "excess": [-0.5, np.nan, -1e-9]}, index=[7, 7, 2])
    write_csv(frame, tmp_path / "table.csv")
    read = pd.read_csv(tmp_path / "table.csv")
    assert read["id"].tolist() == read["word"].tolist() == ["'-5", "'+1.5e3", "'-.25"]
    assert read["level"].tolist() == [-5, 1500, -0.25]
    np.testing.assert_array_equal(read["excess"], frame["excess"])


@pytest.mark.parametrize("number", ["-5.", "-1,5", "-1,000.25", "-12%"])
def test_a_number_in_another_spelling_is_left_alone(number, tmp_path):
    assert written(pd.DataFrame({"level": [number]}), tmp_path)[1] == [number]


def test_accents_have_the_mark_that_excel_needs(tmp_path):
    write_csv(pd.DataFrame({"é": ["море", "\ud83d"]}, dtype=object), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes() == codecs.BOM_UTF8 + "é\r\nморе\r\n\\ud83d\r\n".encode()


@given(st.lists(st.text('ab ,;"\n\r\t=-@é', max_size=5), min_size=1, max_size=5))
def test_any_text_comes_back(tmp_path_factory, texts):
    rows = written(pd.DataFrame({"id": texts, "n": 1}), tmp_path_factory.mktemp("csv"))[1:]
    assert [row[0].removeprefix("'") for row in rows] == texts
    assert not any(row[0].startswith(tuple("=-@\t\r")) for row in rows)


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def refuse(source, target):
        raise PermissionError(13, "Access is denied", str(target))

    (tmp_path / "table.csv").write_text("old")
    monkeypatch.setattr("os.replace", refuse)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(InputError, match="Excel"):
        write_csv(pd.DataFrame({"n": [1]}), tmp_path / "table.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
