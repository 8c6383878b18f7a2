"""Whatever is passed on is unpacked here down to its bytes, and searched for what the study did not use."""

import json
import os
import re
import stat

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.live.snapshot import Snapshot
from topiccheck.notes import Note
from topiccheck.questions.resemblance import Resemblance
from topiccheck.report.passed_on import notes_to_pass_on
from topiccheck.workflows.sharing.remake import remake

from support.live import InProcess
from support.notes import codes
from support.studies import speeches
from support.unpacking import unpacked

QUICK = {"topics": 3, "runs": 2, "iterations": 20, "replications": 10, "jobs": 1}
ACCOUNT = "account-of-the-author"


def found(path, values):
    content = unpacked(path)
    return [value for value in values if value in content or json.dumps(value)[1:-1] in content]


def survey():
    """Each text has a number of its own, which is no counted word."""
    data = speeches(150)
    rows = range(len(data))
    return data.assign(
        text=[f"{text} &amp; 77{row:03}77" for row, text in enumerate(data["text"])],
        email=[f"person{row}@example.org" for row in rows],
        respondent=[f"Surname{row}x" for row in rows],
        title=[f"Heading{row}x" for row in rows],
        box=[f"Box{row}x" for row in rows],
        age=[20 + row % 40 for row in rows],
    )


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("private"), survey()
    data.assign(id=[f"{folder / 'texts'}{os.sep}{row}.txt" for row in data.index]).to_csv(
        folder / "in.csv", index=False
    )
    (folder / "texts").mkdir()
    (folder / "stop.txt").write_text("sailor\n", "utf-8")
    options = {"time": "year", "effects": "party + age", "cite": "box", "more_stopwords": folder / "stop.txt"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("getpass.getuser", lambda: ACCOUNT)
        result = tc.audit(folder / "in.csv", out=folder / "result", **QUICK, **options)
        result = result.ask(where="age>=30", names={0: "Navy"})
        result.sample(40, out=folder / "sheet.csv")
        result.save(folder / "result")
        result.export("replication", folder / "replication")
    return folder


@pytest.mark.parametrize("name", ["result/report.html", "sheet.html", "replication"])
def test_what_is_passed_on_has_no_unused_column_no_row_left_out_and_no_local_path(study, name):
    data = survey()
    young = data.index[data["age"] < 30]
    private = [*data["email"], *data["respondent"], str(study), ACCOUNT, *data["title"][young], *data["box"][young]]
    assert found(study / name, [*private, *(f" 77{row:03}77" for row in young)]) == []
    assert len(found(study / name, [f" 77{row:03}77" for row in data.index])) >= 40


def test_the_pages_of_comparisons_have_no_unused_column_and_no_local_path(study):
    sizes = {"runs": 2, "iterations": 20, "jobs": 1}
    tc.compare(study / "in.csv", topics=[2, 3], more_stopwords=study / "stop.txt", out=study / "sizes", **sizes)
    tc.compare(study / "result", topics=[2], out=study / "robustness", **sizes)
    for name in ("sizes", "robustness"):
        assert found(study / name / "report.html", ["@example.org", "Surname", str(study), ACCOUNT]) == []
    assert found(study / "sizes" / "report.html", ["in.csv"])


@pytest.mark.parametrize(
    ("written", "passed_on"),
    [
        ("Read /home/ann lee/My texts/a.csv, and /tmp/b/c.txt.", "Read a.csv, and c.txt."),
        ("In C:\\Users\\Ann Lee\\a.csv and D:\\x\\b.csv (~/data/c.csv).", "In a.csv and b.csv (c.csv)."),
        (
            'Add "%d/%m/%Y" for 1/2/2003, "</b>" or https://a.org/b/c.',
            'Add "%d/%m/%Y" for 1/2/2003, "</b>" or https://a.org/b/c.',
        ),
    ],
)
def test_a_note_names_a_file_without_its_folders(written, passed_on):
    assert notes_to_pass_on([Note.choice("any", written)])[0].text == passed_on


def test_the_columns_that_cite_a_passage_are_passed_on(study):
    for name in ("result/report.html", "replication"):
        assert found(study / name, ["Heading15x", "Box15x"]) == ["Heading15x", "Box15x"]
    with pytest.raises(tc.InputError, match="--cite box"):
        tc.load(study / "result").ask(cite="boxx")


def test_the_user_still_has_everything(study):
    private = ["person0@example.org", " 7700077", ACCOUNT]
    assert found(study / "result" / "store", private) == private
    assert found(study / "result" / "documents.csv", private) == private[:1]
    assert ["email", private[0]] in Snapshot(tc.load(study / "result")._study).rows(0, 0)[0]["details"]


def test_the_replication_gives_the_same_tables_and_its_own_store_is_clean(study):
    matches, lines = remake(study / "replication")
    assert matches, lines
    assert found(study / "replication" / "remade" / "store", ["@example.org", "Surname", ACCOUNT]) == []
    for name in ("effects.csv", "curves.csv", "topics.csv"):
        assert (study / "replication" / "tables" / name).read_bytes() == (study / "result" / name).read_bytes()


def test_codes_from_the_mailed_page_find_passages_whose_ids_lost_their_folder(study, tmp_path):
    task = json.loads(re.search(r'id="task">(.*?)</script>', (study / "sheet.html").read_text("utf-8"))[1])
    pd.DataFrame(task["passages"])[["id", "text"]].assign(subjects="Navy").to_csv(tmp_path / "back.csv", index=False)
    coding = tc.load(study / "result").ask(codes=tmp_path / "back.csv")._study.coding
    assert coding.coded == set(pd.read_csv(study / "sheet.csv")["id"])


def test_a_sample_of_the_kept_rows_corrects_their_effects_and_no_figure_of_all_rows(tmp_path):
    result = tc.audit(survey(), by="party", **QUICK).ask(where="age>=30")
    sheet = result.sample(100)
    sheet["subjects"] = np.where(sheet["text"].str.count("ship|navy|fleet") > 5, "Navy", "none")
    result = result.ask(codes=sheet)
    result.save(tmp_path)
    assert "nan%" not in unpacked(tmp_path / "report.html")
    assert result.subject_effects["corrected"].notna().any()
    assert result.subjects["corrected"].isna().all()
    assert "sample-of-subset" in codes(result)
    assert "not-corrected" in codes(result.ask(where=None))


def test_a_condition_that_comes_after_the_draw_keeps_its_rows_out_of_the_mailed_page(tmp_path):
    data = survey()
    result = tc.audit(data, out=tmp_path / "result", **QUICK)
    result.sample(60, out=tmp_path / "sheet.csv")
    result.ask(where="age>=30").save(tmp_path / "result")
    page = InProcess(tmp_path / "result").ask("coder", offline="")
    drawn = [row for row in data.index if f" 77{row:03}77" in (tmp_path / "sheet.csv").read_text("utf-8")]
    assert [row for row in data.index if f" 77{row:03}77" in page] == [row for row in drawn if data["age"][row] >= 30]
    assert (data["age"][drawn] < 30).any()


def test_under_a_condition_the_dates_are_given_with_the_documents_that_it_keeps(tmp_path):
    data = survey()
    middle, last = int(data["year"].median()), data["year"].max()
    tc.audit(data, time="year", **QUICK).ask(where=f"year>={middle}").save(tmp_path)
    report, kept = unpacked(tmp_path / "report.html"), (data["year"] >= middle).sum()
    assert set(re.findall(r"(\d+) documents dated (\d+) to (\d+)", report)) == {(str(kept), str(middle), str(last))}
    assert "We analysed 150 documents (" in report


def by_authors(seed=0):
    """Each of 24 authors has a party, and favourite words. Teams of two are coarser, and desks are unrelated."""
    random, words = np.random.default_rng(seed), np.array([f"w{a}{b}ord" for a in "abcdef" for b in "ghijklmn"])
    tastes, rows = random.dirichlet([0.5] * len(words), 24), []
    for author in random.permutation(np.repeat(np.arange(24), 6)):
        text = " ".join(random.choice(words, 40, p=tastes[author]))
        email = "" if random.random() < 0.03 else f"writer{author * 7 % 24}@example.org"
        rows.append((text, email, f"Team{author // 2}x", f"Desk{random.integers(12)}x", "ab"[author // 12]))
    return pd.DataFrame(rows, columns=["text", "email", "team", "desk", "party"])


def test_a_column_that_was_chosen_as_the_unit_is_passed_on_as_numbers(tmp_path):
    result = tc.audit(by_authors(), by="party", out=tmp_path / "result", **QUICK)
    assert result.summary["units"]["party"]["unit"] == "email"
    result.export("replication", tmp_path / "replication")
    for name in ("result/report.html", "replication"):
        assert found(tmp_path / name, ["@example.org", "Team1x", "Desk1x"]) == []
    matches, lines = remake(tmp_path / "replication")
    assert matches, lines
    assert tc.load(tmp_path / "replication" / "remade").summary["units"] == result.summary["units"]
    result.ask(unit="email").export("replication", tmp_path / "asked")
    assert found(tmp_path / "asked", ["writer7@example.org"])


def test_a_unit_stays_the_same_where_it_was_chosen_by_way_of_a_finer_one(monkeypatch, tmp_path):
    def only_after_a_finer_unit(self, groups, finer):
        return 0.5, 9.0 * (groups.max() > 12 or finer.max() < 100)

    monkeypatch.setattr(Resemblance, "within", only_after_a_finer_unit)
    monkeypatch.setattr(Resemblance, "width", lambda self, groups: 1 / groups.max())
    result = tc.audit(by_authors(), by="party", **QUICK)
    assert result.summary["units"]["party"]["unit"] == "team"
    result.export("replication", tmp_path)
    assert found(tmp_path, ["@example.org", "Team1x"]) == []
    assert {"email", "team", "desk"} & set(pd.read_csv(tmp_path / "tables" / "documents.csv")) == {"email", "team"}
    assert remake(tmp_path)[0]


def test_speakers_who_were_not_asked_about_are_not_named(tmp_path):
    texts = speeches(60)["text"]
    for number in range(6):
        turns = [
            f"00:0{at}.000 --> 00:0{at}.900\n<v {('Quenby', 'Zillah')[at % 2]}>{texts[10 * number + at]}"
            for at in range(10)
        ]
        (tmp_path / "talks").mkdir(exist_ok=True)
        (tmp_path / "talks" / f"{number}.vtt").write_text("\n\n".join(["WEBVTT", *turns]), "utf-8")
    result = tc.audit(tmp_path / "talks", split="paragraph", out=tmp_path / "result", **QUICK)
    assert set(result.documents["speaker"]) == {"Quenby", "Zillah"}
    assert found(tmp_path / "result" / "report.html", ["Quenby", "Zillah"]) == []


@pytest.mark.parametrize("later", [False, True])
def test_no_texts_keeps_300_characters_of_a_whole_text_however_it_was_cut(later, tmp_path):
    data = speeches(40)
    data["text"] = [
        " ".join(f"{word} {row}x{at}x" for at, word in enumerate(text.split() * 2))
        for row, text in enumerate(data["text"])
    ]
    data.to_csv(tmp_path / "in.csv", index=False)
    result = tc.audit(tmp_path / "in.csv", split=12, no_texts=not later, min_count=2, **QUICK)
    result = result.ask(no_texts=True)
    result.save(tmp_path / "result")
    result.export("replication", tmp_path / "replication")
    marks = set(re.findall(r" (\d+x\d+x)", unpacked(tmp_path / "result") + unpacked(tmp_path / "replication")))
    allowed = {mark for text in data["text"] for mark in re.findall(r"\d+x\d+x", text[:305])}
    assert len(allowed) / 2 < len(marks)
    assert marks <= allowed
    assert remake(tmp_path / "replication", [tmp_path / "in.csv"])[0]
    with pytest.raises(tc.InputError, match="--no-texts"):
        result.sample(10)


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions.")
def test_files_keep_their_permissions_when_they_are_rewritten(tmp_path):
    result = tc.audit(speeches(), out=tmp_path / "result", **QUICK)
    result.export("replication", tmp_path / "replication")
    result.export("pyldavis", tmp_path / "vis.json")
    modes = {path: 0o700 if path.is_dir() else 0o600 for path in tmp_path.rglob("*") if path.suffix != ".lock"}
    for path, mode in modes.items():
        path.chmod(mode)
    result = tc.audit(speeches(), out=tmp_path / "result", seed=2, **QUICK)
    result.export("replication", tmp_path / "replication")
    result.export("pyldavis", tmp_path / "vis.json")
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes if path.exists()}.items() <= modes.items()
