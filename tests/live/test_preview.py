"""What the start page suggests, from the beginning of a file."""

import pandas as pd
import pytest

from topiccheck.build import build_corpus
from topiccheck.live.preview import ROWS_READ, first_rows, outlook
from topiccheck.options import Options

from support.addresses import audited
from support.inputs import build


@pytest.mark.parametrize("n_rows", [3, 2 * ROWS_READ])
@pytest.mark.parametrize("column", ["Passage", "text"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx", "a.parquet", "folder/a.csv"])
def test_the_texts_and_dates_of_a_table_are_found_under_any_name(tmp_path, name, column, n_rows):
    table = pd.DataFrame({"Jahr": [1800] * (n_rows - 1) + [1801], column: "The navy needs ships."})
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    writers = {
        ".csv": lambda: table.to_csv(path, index=False, sep=";"),
        ".jsonl": lambda: table.to_json(path, orient="records", lines=True),
        ".xlsx": lambda: table.to_excel(path, index=False),
        ".parquet": lambda: table.to_parquet(path),
    }
    writers[path.suffix]()
    found = first_rows(tmp_path / name.partition("/")[0])
    assert found["suggested"] == {"text": column}
    assert ("text" in found["columns"]) == (column == "text")


def test_references_give_their_abstracts_and_years(tmp_path):
    records = (
        f"TY  - JOUR\nN1  - {'A long note. ' * 9}\nAB  - Navy.\nPY  - {year}\nER  - \n\n" for year in (1990, 1991)
    )
    (tmp_path / "a.ris").write_text("".join(records), "utf-8")
    assert first_rows(tmp_path / "a.ris")["suggested"] == {"text": "AB"}
    assert build_corpus(tmp_path / "a.ris", Options(text="AB", time="auto"))[1].time == "PY"


def test_two_databases_are_both_read(tmp_path):
    (tmp_path / "scopus.csv").write_text("Title,Year,Abstract\nOne,1990,Navy.\nTwo,1991,Corn.\n", "utf-8")
    (tmp_path / "wos.txt").write_text("PT\tTI\tAB\tPY\nJ\tThree\tGold.\t1992\n", "utf-8")
    suggested = first_rows(tmp_path)["suggested"]
    assert build(tmp_path, text=suggested["text"], time="auto").table["Year"].tolist() == [
        "1990",
        "1991",
        "1992",
    ]


def test_transcripts_are_cut_into_turns(tmp_path):
    (tmp_path / "a.txt").write_text("Ann: Why?\nBo: Ships.\nAnn: And?\nBo: Corn.\n", "utf-8")
    (tmp_path / "b.txt").write_text("Ann: How?\nBo: Gold.\nAnn: And?\nBo: Coal.\n", "utf-8")
    assert outlook(tmp_path, tmp_path / "out", first_rows(tmp_path)["suggested"], None)["documents"] == 4


def test_the_outlook_shows_the_blocks_and_a_tick_puts_them_back(tmp_path):
    footer = "Subscribe to our newsletter for weekly updates from the harbour office, or read the privacy policy."
    own = ["navy ships sail", "corn laws hurt", "banks pay gold", "coal mines close", "schools teach less"]
    pd.DataFrame({"text": [f"{text} and {text}. {footer}" for text in own]}).to_csv(path := tmp_path / "a.csv")
    seen, put_back = (outlook(path, tmp_path / "out", {"cleanup": tick}, None) for tick in (False, True))
    assert [(block["texts"], block["text"]) for block in seen["blocks"]] == [(5, footer)]
    assert ("newsletter" in dict(seen["words"]), "newsletter" in dict(put_back["words"])) == (False, True)
    assert "--cleanup none" in put_back["command"]


def test_texts_may_hang_together_by_a_score_but_it_is_not_called_their_speaker(tmp_path):
    texts = audited()._study.corpus
    table = texts.table[["president", "party"]].assign(text=texts.texts.take(range(len(texts.table))))
    table["text"] += " " + (table["president"] + "isms ") * 8
    scored = table.assign(president=table["president"].factorize()[0] / 16 + 0.01)
    for frame, speakers in [(table, ["president"]), (scored, [])]:
        frame.to_csv(path := tmp_path / "a.csv", index=False)
        found = outlook(path, tmp_path, {"by": ["party"]}, lambda *_: None)
        assert (found["units"], found["speakers"]) == (["president"], speakers)
