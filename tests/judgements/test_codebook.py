"""One codebook: subjects that are added, renamed, merged and nested, and what each row of a sheet was asked."""

import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.ensemble.workers import open_workers
from topiccheck.judgements.coding import Coding, coding_of
from topiccheck.judgements.log import Entry, Log
from topiccheck.judgements.topics import NAME
from topiccheck.workflows.asking.judge import Step, undo
from topiccheck.workflows.asking.sample import sample

from support.live import InProcess, Refused
from support.notes import codes, note
from support.studies import speeches

NAMES = ["Navy", "Corn", "Stage"]


@pytest.fixture(autouse=True)
def all_notes(caplog):
    caplog.set_level("INFO", "topiccheck")


@pytest.fixture(scope="module")
def result():
    return tc.audit(speeches(), names=NAMES, topics=3, runs=2, iterations=30, jobs=1)


@pytest.fixture(scope="module")
def drawn(result):
    """A sheet of twelve passages, with Navy, Corn and none in turn, and the study that drew it."""
    sheet, study = sample(result._study, None, None, 12, None, None)
    return sheet.assign(subjects=["Navy", "Corn", "none"] * 4, coder="Ann"), study


def after(study, *steps):
    """Each step is a table for --codes, or a dict of options. No figure is worked out."""
    for given in steps:
        with open_workers(study.options) as workers:
            step, options = Step(study, workers), given if isinstance(given, dict) else {"codes": given}
            step.judge_topics(options)
            step.add_codes(options)
            study = step.study
    return study


def table(*rows):
    return pd.DataFrame([(*row, "", "")[:3] for row in rows], columns=["subject", "former names", "broader"])


def answers(study, subject, coder="Ann"):
    """In the order drawn: y for yes, n for no, ? for not asked, and a dot for a passage that is not coded."""
    coding = study.coding
    assert subject in coding.definitions

    def letter(one):
        if one not in coding.codes[coder]:
            return "."
        return "y" if subject in coding.codes[coder][one] else "n" if subject in coding.asked(coder, one) else "?"

    return "".join(map(letter, coding.queue))


def with_cells(sheet, cells):
    return sheet.assign(subjects=[cells.get(row, cell) for row, cell in enumerate(sheet["subjects"])])


@pytest.mark.parametrize("columns", [["id", "subjects", "coder"], ["id", "text", "subjects", "asked", "coder"]])
def test_a_subject_is_asked_from_the_row_where_it_was_first_typed(drawn, columns, caplog):
    sheet, study = drawn
    sheet = with_cells(sheet, {5: "Tax", 9: "Navy; Tax", 11: "Stage"})
    study = after(study, sheet[columns].sort_values("subjects"))
    assert (answers(study, "Tax"), answers(study, "Stage")) == ("?????ynnnynn", "nnnnnnnnnnny")
    assert '"Tax" (5)' in note(caplog, "subjects-begun-later")
    said = after(study, sheet.assign(asked=sheet["asked"] + "; Tax"))
    assert answers(said, "Tax") == "nnnnnynnnynn"
    assert after(said, sheet).log.entries == said.log.entries  # the older sheet takes nothing away


def test_a_subject_that_a_corrected_sheet_drops_is_dropped(drawn):
    sheet, study = drawn
    study = after(study, with_cells(sheet, {9: "Tax"}), sheet)
    assert (answers(study, "Tax"), answers(study, "Navy")) == ("?????????nnn", "ynnynnynnynn")


def test_columns_of_ticks_ask_only_their_own_subjects(drawn):
    sheet, study = drawn
    ticks = sheet.assign(subjects="", Navy=["1", "0", "0"] * 4, Tax=[""] * 4 + ["0"] * 7 + ["1"])
    study = after(study, ticks)
    assert [answers(study, one) for one in ("Navy", "Tax", "Corn")] == ["ynn" * 4, "????nnnnnnny", "?" * 12]


def test_a_table_that_was_not_drawn_was_asked_all_its_own_subjects(result):
    coding = after(result._study, pd.DataFrame({"id": list("123"), "subjects": ["none", "Navy", "Tax"]})).coding
    assert (list(coding.definitions), coding.unasked) == (["Navy", "Tax"], {})


def test_a_sheet_from_before_a_rename_lands_on_its_subject_even_if_another_has_the_old_name(drawn):
    sheet, study = drawn
    change = table(("Fleet", "Navy", "Navy"), ("Navy",))
    study = after(study, change, change, sheet)
    assert study.topics.names == ["Fleet", "Corn", "Stage"]
    assert (answers(study, "Fleet"), answers(study, "Navy")) == ("ynn" * 4, "y??" * 4)
    assert study.coding.parents == {"Fleet": "Navy"}


def test_two_subjects_can_swap_names(drawn):
    sheet, study = drawn
    swap = table(("Corn", "Navy"), ("Navy", "Corn"))
    assert answers(after(study, sheet, swap, swap), "Corn") == "ynn" * 4


def test_an_old_table_of_subjects_splits_none_that_was_renamed_since(drawn):
    study = after(drawn[1], table(("Fleet", "Navy")), pd.DataFrame({"subject": ["Navy"], "definition": ["Ships"]}))
    assert study.coding.definitions == {"Corn": "", "Fleet": "Ships", "Stage": ""}


@pytest.mark.parametrize("sheet_first", [True, False])
def test_a_merged_subject_is_a_no_only_where_all_its_parts_were_asked(drawn, sheet_first):
    sheet, study = drawn
    sheet, merge = with_cells(sheet, {5: "Docks"}), table(("Navy", "Docks"))
    merged = after(study, sheet, merge) if sheet_first else after(study, table(("Docks",)), merge, sheet)
    assert answers(merged, "Navy") == "y??y?yynnynn"
    assert list(merged.judgements.subjects) == ["Corn", "Navy", "Stage"]
    if sheet_first:
        assert answers(undo(merged), "Docks") == "?????ynnnnnn"


def test_a_broad_subject_stays_known_where_a_narrower_one_was_not_asked(drawn):
    sheet, study = drawn
    nested = after(study, with_cells(sheet, {5: "Docks"}), table(("Docks", "", "Navy")))
    assert (answers(nested, "Navy"), answers(nested, "Docks")) == ("ynnynyynnynn", "?????ynnnnnn")
    assert answers(after(nested, table(("Navy", "Docks"))), "Navy") == "ynnynyynnynn"
    assert answers(after(nested, table(("Docks", "", "none"))), "Navy") == "ynn" * 4
    with pytest.raises(tc.InputError, match="a part of it"):
        after(nested, table(("Navy", "", "Docks")))
    again = coding_of(Log((Entry(tuple(nested.coding.as_changes())),)), study.fit.passages)
    assert vars(again) | {"draws": ()} == vars(nested.coding) | {"draws": ()} != vars(Coding())


@pytest.mark.parametrize("sheet_first", [True, False])
def test_codes_stay_with_their_subject_when_its_topic_is_renamed(drawn, sheet_first, caplog):
    """That holds for a sheet which is still out with its coder, too."""
    sheet, study = drawn
    renamed = after(study, *[sheet, {"names": {0: "Crime"}}][:: 1 if sheet_first else -1])
    assert (answers(renamed, "Navy"), renamed.topics.names[0]) == ("ynn" * 4, "Crime")
    assert list(renamed.judgements.subjects) == ["Corn", "Crime", "Navy", "Stage"]
    assert "“Navy”" in note(caplog, "subjects-kept")
    study = after(study, sheet)
    assert answers(after(study, {"names": {0: "NAVY"}}), "NAVY") == "ynn" * 4
    for names in ({0: "Corn", 1: "Navy"}, {0: ""}, {2: "Navy"}):
        assert after(study, {"names": names}).coding.codes == study.coding.codes
    assert after(study, {"names": {2: "Navy"}}, {"names": {0: "Fleet"}}).coding.codes == study.coding.codes


def test_a_topic_that_takes_a_former_name_is_offered_to_coders(drawn):
    sheet, study = drawn
    study = after(study, table(("Fleet", "Navy")), {"names": {2: "Navy"}}, sheet)
    assert (answers(study, "Fleet"), answers(study, "Navy")) == ("ynn" * 4, "?" * 12)
    assert sample(study, None, None, 3, None, None)[0]["asked"][0] == "Corn; Fleet; Navy; Stage"


def test_a_draw_that_aims_at_a_topic_asks_about_its_removed_subject_again(drawn, tmp_path):
    tc.Result(drawn[1]).save(tmp_path)
    server = InProcess(tmp_path)
    assert not server.edit_subject("remove", "Stage")
    server.job("draw", {"count": 3})
    assert list(server.subject_ids()) == ["Corn", "Navy"]
    server.job("draw", {"count": 3, "topics": [2]})
    assert list(server.subject_ids()) == NAMES[1::-1] + NAMES[2:]


def test_the_topics_of_merged_subjects_become_a_theme_unless_they_are_in_another(drawn):
    study, merge = drawn[1], table(("Navy", "Corn"))
    assert after(study, merge).topics.themes == {"Navy": [0, 1]}
    assert undo(after(study, merge)).topics.themes == {}
    assert after(study, {"themes": {1: "Land", 2: "Land"}}, merge).topics.themes == {"Land": [1, 2]}


def test_a_sheet_without_one_tick_is_asked_about(result):
    sheet, study = sample(result._study, None, None, 30, None, None)
    sheet = sheet.assign(subjects="none", coder="Ann")
    with pytest.raises(tc.InputError, match=r"any of the 30 coded passages.*empty means none"):
        after(study, sheet)
    meant = after(study, with_cells(sheet, {29: "empty means none"}))
    assert answers(meant, "Navy") == "n" * 30
    assert after(meant, sheet).log.entries == meant.log.entries


def test_the_page_keeps_one_copy_of_a_sheet_and_none_of_one_that_is_refused_or_adds_nothing(drawn, tmp_path):
    sheet, study = drawn
    tc.Result(study).save(tmp_path)
    server, content = InProcess(tmp_path), sheet.to_csv(index=False).encode()
    with pytest.raises(Refused):
        server.job("sheet", b"a,b\n1,2\n", name="ann.csv")
    done = [server.job("sheet", content, name=name)["done"] for name in ("ann.csv", "ann.csv", "again.csv")]
    assert list(map(bool, done)) == [True, False, False]
    assert [[path.name for path in folder.iterdir()] for folder in tmp_path.glob("codes*")] == [["ann.csv"]]


def test_a_name_that_is_typed_with_pauses_renames_an_unused_subject_once(result):
    study, last = after(result._study, pd.DataFrame({"subject": NAMES[:2], "definition": ["Ships", "Grain"]})), ""
    for typed in ("", "Corn", "Corn ships"):
        step = Step(study, None)
        step.replace_last(last)
        step.label(NAME, {0: typed})
        study, last = step.study, step.study.log.entries[-1].id
    assert study.coding.definitions == {"Corn": "Grain", "Corn ships": "Ships"}
    assert undo(study).topics.names == NAMES


@pytest.mark.parametrize("order", [None, "subjects"])
def test_empty_rows_among_the_coded_are_asked_about(drawn, order, caplog):
    sheet, study = drawn
    sheet = sheet.assign(subjects=["", "Navy", "", "", "Corn", "", "", "Navy", "", "", "", ""])

    def given(cells):
        marked = with_cells(sheet, cells)
        return after(study, marked.sort_values(order, ascending=False) if order else marked)

    with pytest.raises(tc.InputError, match=r"4 empty rows.*empty means none.*empty means unread"):
        given({})
    assert answers(given({9: "Empty means none"}), "Navy") == "nynnnnnynn.."
    assert "empty-rows-none" in codes(caplog)
    assert answers(given({2: "empty means unread"}), "Navy") == ".y..n..y...."


def test_rows_left_at_the_end_a_stray_one_and_those_coded_before_are_no_cause_to_ask(drawn):
    sheet, study = drawn
    study = after(study, with_cells(sheet, dict.fromkeys([2, 8, 9, 10, 11], "")).iloc[[0, 8, 9, 10, 11, *range(1, 8)]])
    assert answers(study, "Navy") == "yn.ynnyn...."
    assert (
        answers(after(study, sheet.assign(subjects=["Corn", *[""] * 7, "Navy", "", "", ""])), "Navy") == "nn.ynnyny..."
    )


def test_a_copy_that_clears_the_codes_takes_no_subject_from_codes_that_it_never_saw(drawn):
    sheet, study = drawn
    study = after(study, sheet)
    both = after(study, sheet.assign(coder="Ben")).with_entries(*after(study, {"codes": "none"}).log.entries)
    assert (list(both.coding.codes), answers(both, "Navy", "Ben")) == (["Ben"], "ynn" * 4)


def test_codes_from_the_page_outlive_the_undo_of_a_step_that_made_their_subject(drawn, tmp_path):
    sheet, study = drawn
    tc.Result(after(study, with_cells(sheet, {0: "Tax"}))).save(tmp_path)
    server, (first, second) = InProcess(tmp_path), sheet["id"][:2]
    server.code("Ben", {first: ["Tax"]})
    assert server.edit_subject("remove", "Tax")
    assert not server.edit_subject("remove", "Stage")
    assert not server.edit_subject("merge", "Corn", "Navy")
    assert server.ask("state")["names"] == ["Navy", "Navy", "Stage"]
    server.code("Ben", {second: ["Navy"]})
    undone = undo(undo(tc.load(tmp_path)._study))
    assert undone.coding.codes == {"Ben": {first: ["Tax"], second: ["Navy + Corn"]}}
    assert (undone.topics.names, list(undone.judgements.subjects)) == (NAMES, ["Corn", "Navy", "Navy + Corn", "Tax"])
