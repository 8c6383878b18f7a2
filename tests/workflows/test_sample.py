"""From a result to a sheet, and from the sheet, however it was saved, back to stored codes."""

import random
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.checks.subjects.draw import random_sample
from topiccheck.cli.commands import app
from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.log import Entry
from topiccheck.workflows.asking.codes import add_codes

from support import resources
from support.notes import note
from support.studies import speeches

QUICK = {"topics": 3, "runs": 2, "iterations": 30, "jobs": 1}
NAMES = ["Navy", "Corn", "Théâtre"]
IDS = [f"{number:04}" for number in range(40)] + [f"{10**17 + number}" for number in range(40)]
IDS += [f"{day}-{month}" for day in range(1, 11) for month in range(1, 4)] + [f"-x{number}" for number in range(10)]
TEXTS = speeches().assign(id=IDS)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited") / "result"
    tc.audit(TEXTS, out=folder, names=NAMES, **QUICK)
    return folder


@pytest.fixture
def folder(audited, tmp_path):
    return Path(shutil.copytree(audited, tmp_path / "result"))


@pytest.fixture(scope="module")
def study(audited):
    return tc.load(audited)._study


def filled(sheet):
    cells = ["Navy", "Corn; Théâtre", "none", "Théâtre", "Corn"]
    return sheet.assign(subjects=[cells[row % 5] for row in range(len(sheet))])


def codes_of(sheet):
    return {row.id: [] if row.subjects == "none" else row.subjects.split("; ") for row in sheet.itertuples()}


SHEET = filled(TEXTS[["id", "text"]])


def read(study, given, coding=None):
    """The coding that a study has once it is given these codes, after any that it had."""
    study = study.with_entries(Entry(tuple((coding or Coding()).as_changes())))
    return study.with_entries(
        Entry(tuple(add_codes(study.log, NAMES, given, study.fit.passages, study.options)))
    ).coding


def stored(folder):
    return tc.load(folder)._study.coding


def saved(frame, path, **how):
    path.parent.mkdir(exist_ok=True)
    frame.to_csv(path, index=False, **how)
    return path


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_a_sheet_is_blind_and_a_later_draw_extends_it(folder, tmp_path):
    assert run("sample", folder, "--out", tmp_path / "a.csv", "--count", 30).exit_code == 0
    first = pd.read_csv(tmp_path / "a.csv", dtype=str, keep_default_na=False)
    assert list(first) == ["id", "text", "subjects", "asked"]
    assert set(first["asked"]) == {"Corn; Navy; Théâtre"}
    assert set(first["subjects"]) == {""}
    second = tc.load(folder).sample(count=200, topic="navy")
    draws = stored(folder).draws
    assert [draw.ids for draw in draws] == [first["id"].str.lstrip("'").tolist(), second["id"].tolist()]
    assert sorted(draws[0].ids + draws[1].ids) == sorted(IDS)
    assert draws[1].topics == (0,)


def test_a_draw_from_python_reaches_the_store(tmp_path):
    result = tc.audit(TEXTS, **QUICK)
    first = result.sample(count=10)
    result.save(tmp_path)
    second = result.ask(by="party").sample(count=10)
    third = result.sample(count=10)
    drawn = [draw.ids for draw in stored(tmp_path).draws]
    assert drawn == [sheet["id"].tolist() for sheet in (first, second, third)]
    assert len({passage for ids in drawn for passage in ids}) == 30


@pytest.mark.parametrize("taken", ["a.csv", "a.html"])
def test_nothing_overwrites_a_sheet(folder, tmp_path, taken):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(InputError, match="exists"):
        tc.load(folder).sample(out=tmp_path / "a.csv")
    assert (tmp_path / taken).read_text() == "mine"
    assert not stored(folder).draws


def test_passages_keep_a_users_column(folder, tmp_path):
    command = ("passages", folder, "--topic", 0, "--out", tmp_path / "mine.csv")
    assert run(*command).exit_code == run(*command).exit_code == 0
    table = pd.read_csv(tmp_path / "mine.csv")
    for place in (2, len(table.columns)):
        mine = table.copy()
        mine.insert(place, "note", "keep")
        mine.to_csv(tmp_path / "mine.csv", index=False, encoding="utf-8-sig", lineterminator="\r\n")
        assert run(*command).exit_code == 2
        assert "note" in pd.read_csv(tmp_path / "mine.csv")


def as_excel_saves(passage):
    if passage.isdigit():
        return str(int(passage)) if len(passage) < 12 else "1E+17"
    return "#NAME?" if passage.startswith("-") else f"{passage.split('-')[0]}-Jan"


def test_a_sheet_is_read_however_it_was_saved(study, tmp_path):
    draw = random.Random(1)
    for turn in range(25):
        sheet = SHEET.sample(frac=1, random_state=turn)
        expected = codes_of(sheet[:70])
        sheet.iloc[70:, 2] = draw.choice(["", " "])
        sheet["subjects"] = sheet["subjects"].map(draw.choice([str, str.upper, lambda cell: cell.replace(" ", "")]))
        sheet["id"] = sheet["id"].map(draw.choice([str, as_excel_saves]))
        sheet = sheet[draw.sample(list(sheet), 3)].rename(columns=draw.choice([str, str.title]))
        how = {"sep": draw.choice(",;\t"), "lineterminator": draw.choice(["\n", "\r\n", "\r"])}
        path = saved(
            sheet, tmp_path / "ann.csv", encoding=draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]), **how
        )
        assert read(study, path).codes == {"ann": expected}, turn


def test_subjects_outside_their_column_are_read_or_asked_about(study, tmp_path):
    cells, ticks = SHEET["subjects"].str.split("; ", expand=True), SHEET["subjects"].str.get_dummies("; ")
    for sheet in (
        SHEET.assign(**{"subjects": cells[0], "": cells[1], "note": "hard"}),
        SHEET.assign(**{"subjects": cells[0], "Subject 2": cells[1]}),
        SHEET.assign(subjects="").join(ticks.map({0: "", 1: "X"}.get)),
        SHEET[["id"]].join(ticks.drop(columns="none")),
    ):
        assert read(study, saved(sheet, tmp_path / "ann.csv")).codes == {"ann": codes_of(SHEET)}
    assert read(study, {"ann": SHEET.assign(unsure="x")}).codes == {"ann": codes_of(SHEET)}
    with pytest.raises(tc.InputError, match='subjects under "Ben"'):
        read(study, {"ann": SHEET.assign(Ben="Corn")})


def test_paragraphs_in_a_sheet_are_not_taken_for_rows(study, tmp_path, caplog):
    sheet = SHEET.assign(text=SHEET["text"] + "\n\nWell, then, so.\n\nYes, yes, yes.\n\nNo, no, no.")
    assert read(study, saved(sheet, tmp_path / "ann.csv")).codes == {"ann": codes_of(SHEET)}
    assert "quotation" not in caplog.text


def test_a_workbook_and_a_table_without_texts_are_read(study, tmp_path):
    resources.package("openpyxl")
    SHEET[:40].assign(id=range(40)).drop(columns="text").to_excel(tmp_path / "ann.xlsx", index=False)
    assert read(study, tmp_path / "ann.xlsx").codes == {"ann": codes_of(SHEET[:40])}


def test_a_damaged_table_raises_only_input_errors(study, tmp_path):
    draw, whole = random.Random(2), saved(SHEET[:12], tmp_path / "ann.csv").read_bytes()
    for _ in range(60):
        at = draw.randrange(len(whole))
        (tmp_path / "ann.csv").write_bytes(whole[:at] + draw.choice([b'"', b";", b",", b"\n", b""]) + whole[at + 9 :])
        try:
            assert read(study, tmp_path / "ann.csv").coded <= set(IDS)
        except InputError:
            continue


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ("Nvay", "Navy"),
        ("cornn", "Corn"),
        ("non", "none"),
        ("?", "none"),
        ("0", "none"),
        ("Navy and Corn", "Navy; Corn"),
        ("corn navy", "Corn; Navy"),
    ],
)
def test_a_mistyped_subject_gets_a_question(study, cell, meant):
    with pytest.raises(InputError, match=rf'passage 0003\): did you mean "{meant}"'):
        read(study, SHEET.assign(subjects=SHEET["subjects"].mask(SHEET["id"] == "0003", cell)))


def test_known_subjects_may_have_commas_between_them(study):
    commas, semicolons = (
        read(study, SHEET.assign(subjects=SHEET["subjects"].mask(SHEET["id"] == "0003", cell)))
        for cell in ("Navy, Corn", "Navy; Corn")
    )
    assert commas.codes == semicolons.codes


def test_a_coder_can_add_subjects(study):
    cells = ["Cord (new)", "cord", "War 1", "War 2", "Trade, foreign"]
    coding = read(study, SHEET[:5].assign(subjects=cells))
    assert list(coding.definitions) == ["Cord", "Trade, foreign", "War 1", "War 2"]
    defined = read(study, pd.DataFrame({"Subject": ["cord"], "Definition": ["Rope"]}), coding)
    assert (defined.definitions["Cord"], defined.codes) == ("Rope", coding.codes)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (SHEET.assign(text=speeches(seed=5)["text"]), "another corpus"),
        (SHEET.assign(id=SHEET["id"] + "x").drop(columns="text"), "another corpus"),
        (SHEET.assign(subjects=""), "no codes yet"),
        (SHEET.assign(subjects="none; Navy"), "its subjects, or none"),
        (SHEET.drop(columns="subjects"), "needs id and subjects"),
        (pd.concat([SHEET, SHEET.assign(subjects="Navy")]), "twice"),
    ],
)
def test_a_wrong_sheet_is_refused(study, sheet, message):
    with pytest.raises(InputError, match=message):
        read(study, sheet)


def test_coders_are_told_apart(study, tmp_path, caplog):
    caplog.set_level("INFO", "topiccheck")
    other = SHEET.assign(subjects="Navy")
    first = read(study, saved(SHEET[:50], tmp_path / "ann" / "sheet.csv"))
    further = read(study, saved(SHEET[20:], tmp_path / "downloads" / "sheet (1).csv"), first)
    assert further.codes == {"sheet": codes_of(SHEET)}
    second = read(study, saved(other, tmp_path / "ben" / "sheet.csv"), further)
    assert second.codes == {"sheet": codes_of(SHEET), "ben/sheet": codes_of(other)}
    assert "ben/sheet" in note(caplog, "another-coder")
    both = {"Ann": codes_of(SHEET), "Ben": codes_of(other)}
    assert read(study, {"Ann": SHEET, "Ben": other}).codes == both
    assert read(study, pd.concat([SHEET.assign(coder="Ann"), other.assign(coder="Ben")])).codes == both
    assert list(read(study, [SHEET, SHEET]).codes) == ["coder 1", "coder 2"]


def test_a_sheet_that_was_given_twice_gives_no_alpha(audited):
    result = tc.load(audited).ask(codes=[SHEET, SHEET])
    assert result.subjects["agreement"].isna().all()
    assert "coder 2" in note(result, "coders-alike")


def test_changed_or_cleared_codes_come_back_with_undo(folder, tmp_path):
    sheet = filled(tc.load(folder).sample(count=20))
    assert run("report", folder, "--codes", saved(sheet, tmp_path / "ann.csv")).exit_code == 0
    corrected = sheet.assign(subjects=["Corn", *[""] * 19])
    assert "changes the codes" in run("report", folder, "--codes", saved(corrected, tmp_path / "ann.csv")).output
    now = {"ann": codes_of(sheet) | {sheet["id"][0]: ["Corn"]}}
    assert stored(folder).codes == now
    assert run("report", folder, "--codes", "none").exit_code == 0
    assert not stored(folder).codes
    for earlier in (now, {"ann": codes_of(sheet)}):
        assert run("undo", folder).exit_code == 0
        assert stored(folder).codes == earlier


def test_codes_and_chances_outlive_a_new_fit(folder, tmp_path, caplog):
    sheet = saved(filled(tc.load(folder).sample(out=tmp_path / "a.csv", count=60, topic=1)), tmp_path / "ann.csv")
    tc.load(folder).ask(codes=sheet).save(folder)
    before, elsewhere = stored(folder), tc.audit(TEXTS, **QUICK | {"seed": 3})
    for result in (
        elsewhere.ask(codes=sheet),
        elsewhere.ask(codes=folder),
        tc.audit(TEXTS, out=folder, **QUICK, seed=2),
    ):
        coding = result._study.coding
        assert coding.codes == before.codes
        assert coding.draws[0].chances.tolist() == before.draws[0].chances.tolist()
        assert len(random_sample(coding.draws, coding.coded).ids) == 60
    assert not tc.audit(speeches(seed=5).assign(id=IDS), out=folder, **QUICK)._study.coding.codes
    assert "60 passages" in note(caplog, "codes-of-other-texts")
    assert tc.audit(TEXTS, out=folder, **QUICK)._study.coding.codes == before.codes
