"""From a coded sample to tested topics, learned subjects and corrected figures, where the subjects are planted."""

import re
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import topiccheck as tc
from topiccheck.checks import run
from topiccheck.checks.subjects import embeddings
from topiccheck.checks.subjects.planning import work_left
from topiccheck.cli.commands import app
from topiccheck.cli.summary import print_result
from topiccheck.judgements.coding import Coding
from topiccheck.report.page.audit import Page, render_report
from topiccheck.report.prose.methods import write_methods
from topiccheck.workflows.asking.examine import up_to_date

from support.generated import made_up_words
from support.notes import codes, note
from support.resources import package

AREAS = ["corn", "navy", "church", "railways", "poor law"]
SIZE = 1200


def planted(seed=0, size=SIZE, own=0.4):
    """Each passage has one area, whose own words are `own` of it. The reds speak twice as much of corn."""
    random, words = np.random.default_rng(seed), np.array(made_up_words(2400)[::10]).reshape(6, 40)
    party = random.choice(["blue", "red"], size)
    area = np.where((party == "red") & (random.random(size) < 0.25), 0, random.integers(5, size=size))
    rows = (
        np.where(random.random(count) < own, one, 5)
        for one, count in zip(area, random.integers(10, 40, size), strict=True)
    )
    texts = [" ".join(words[row, random.integers(40, size=len(row))]) for row in rows]
    columns = {"text": texts, "party": party, "year": 1830 + np.arange(size) % 20, "area": np.array(AREAS)[area]}
    return pd.DataFrame({"id": [f"p{number}" for number in range(size)]} | columns)


TEXTS = planted()
AREA = TEXTS.set_index("id")["area"]


def filled(sheet):
    return sheet.assign(subjects=AREA[sheet["id"]].to_numpy())


def full_coding(documents):
    """[area]: its share of the tokens."""
    return documents.groupby("area")["tokens"].sum() / documents["tokens"].sum()


@pytest.fixture(scope="module")
def audit():
    return tc.audit(TEXTS, topics=6, runs=2, iterations=80, replications=10, time="year", by="party", jobs=1)


@pytest.fixture(scope="module")
def topic_of(audit):
    shares = audit.documents.filter(regex=r"^topic_\d+$")
    return {area: int(shares.corrwith(audit.documents["area"] == area).argmax()) for area in AREAS}


@pytest.fixture(scope="module")
def coded(audit):
    result = audit.ask()
    sheet = filled(result.sample(300))
    return result.ask(codes=sheet)


def test_learned_subjects_follow_the_truth_and_corrected_figures_hold_the_full_coding(coded):
    learned, documents = coded.subject_documents.set_index("id"), coded.documents
    assert sorted(learned) == sorted(AREAS)
    assert min(learned[area].corr(area == AREA) for area in AREAS) > 0.95
    subjects, true = coded.subjects.set_index("subject"), full_coding(documents)
    assert true.between(subjects["low"][true.index], subjects["high"][true.index]).all()
    assert (subjects["high"] - subjects["low"]).max() < 0.04  # the codes alone would give 0.08
    red, blue = (full_coding(documents[documents["party"] == party])["corn"] for party in ("red", "blue"))
    for table in (coded.subject_effects, coded.subject_contrasts):
        row = table.set_index("subject").loc["corn"]
        assert 0 < row["corrected_low"] < red - blue < row["corrected_high"]
        assert row["corrected"] == pytest.approx(red - blue, abs=0.03)
    first = documents[documents["year"].astype(int) == 1830]
    curve = coded.subject_curves.query("subject == 'navy'")
    assert curve["share"].iloc[0] == pytest.approx(np.average(learned["navy"][first["id"]], weights=first["tokens"]))


@pytest.mark.parametrize("formula", ["party", "party + year", "party * s(year, df=3)"])
def test_a_subjects_page_shows_its_corrected_differences(coded, formula):
    result = coded.ask(effects=formula)
    page = Page(result._study)
    views = {name: page.view(name) for name in page.views}
    place = result.subjects["subject"].tolist().index("corn")
    table = views[f"subject-{place}"].partition("data-corrected")[2].partition("</table>")[0]
    [contrast] = result.subject_contrasts.query("subject == 'corn'")["corrected"]
    assert re.search(rf"party: red against blue.*<b>\+{100 * contrast:.1f}\d?</b>", table), table
    assert ("year, in points" in table) == (formula == "party + year")


def with_coding(result, coding):
    """The study, with the findings that it would have if its log added up to this coding."""
    study = replace(result._study, seen=frozenset(["another"]))
    vars(study)["coding"] = coding
    examined = up_to_date(study)
    vars(examined)["coding"] = coding
    return examined


def test_a_narrower_subject_changes_no_figure_of_the_broader_one(coded):
    coding = coded._study.coding
    [(coder, before)] = coding.codes.items()
    after = {
        one: [*own, "oats"] if own == ["corn"] and one.endswith(tuple("02468")) else own for one, own in before.items()
    }
    found = with_coding(coded, replace(coding, codes={coder: after}, parents={"oats": "corn"})).findings
    figures, subjects = (
        ["share", "corrected", "low", "high", "change", "change_low"],
        found.subjects.set_index("subject"),
    )
    np.testing.assert_allclose(subjects.loc[coded.subjects["subject"], figures], coded.subjects[figures], atol=1e-5)
    true = full_coding(coded.documents.assign(area=AREA.mask(np.arange(SIZE) % 2 == 1, "").to_numpy()))["corn"]
    assert subjects["low"]["oats"] < true < subjects["high"]["oats"]
    assert subjects["corrected"].sum() > 1.1


@pytest.mark.parametrize("gone_back", [0, 40])
def test_a_subject_that_was_added_part_way_rests_on_the_passages_that_were_asked_in_turn(coded, gone_back):
    coding = coded._study.coding
    ids = coding.draws[0].ids
    met = next(row for row in range(180, 300) if AREA[ids[row]] == "corn")
    picked = [one for one in ids[60:150] if AREA[one] == "corn"][::2]
    unasked = dict.fromkeys(set(ids[gone_back:met]) - set(picked), ("corn",))
    given = {one: [] if one in unasked and AREA[one] == "corn" else [AREA[one]] for one in ids}
    study = with_coding(coded, Coding(coding.draws, {"ann": given}, unasked={"ann": unasked}))
    subjects, true = study.findings.subjects.set_index("subject"), full_coding(coded.documents)["corn"]
    assert subjects["sampled"][["corn", "navy"]].tolist() == [gone_back + 300 - met - 1, 300]
    assert subjects["low"]["corn"] < true < subjects["high"]["corn"] < true + 0.07
    assert subjects["corrected"]["corn"] == pytest.approx(true, abs=0.02)
    assert re.search(
        r'(\d+) of the \1 asked are about "corn" \(100%', " ".join(study.findings.topics["reading_reason"])
    )
    assert f"corn ({len(unasked)})" in work_left(study)
    assert f"“corn” on {300 - len(unasked)}" in dict(write_methods(study).appendix)["Validation"]


def test_a_broad_subject_that_was_added_later_does_not_count_the_yeses_that_it_inherits(coded):
    draws, parts = coded._study.coding.draws, AREAS[:4]
    given = {one: [AREA[one], "state"] if AREA[one] in parts else [] for one in draws[0].ids}
    unasked = {one: ["state"] for one in draws[0].ids[:200] if not given[one]}
    found = with_coding(coded, Coding(draws, {"ann": given}, unasked={"ann": unasked})).findings
    state, true = found.subjects.set_index("subject").loc["state"], full_coding(coded.documents)[parts].sum()
    assert 99 <= state["sampled"] < 130
    assert state["low"] < true < state["high"]
    assert state["share"] == pytest.approx(true, abs=0.03)


def test_a_subject_that_was_asked_of_one_passage_gets_no_figure(coded):
    coding = coded._study.coding
    [(coder, given)], last = coding.codes.items(), coding.draws[0].ids[-1]
    unasked = {one: ["oats"] for one in given if one != last}
    study = with_coding(coded, replace(coding, codes={coder: given | {last: ["oats"]}}, unasked={coder: unasked}))
    subjects = study.findings.subjects.set_index("subject")
    assert subjects.loc["oats", ["share", "corrected"]].isna().all()
    assert subjects["corrected"].count() == len(AREAS)
    page = Page(study)
    assert all(page.view(name) for name in page.views)


def test_rows_left_blank_for_none_confirm_nothing(audit, topic_of):
    result = audit.ask(themes={"corn": [topic_of["corn"], topic_of["navy"]]})
    ids, draws = result.sample(200)["id"], result._study.coding.draws
    whole = {one: ["corn"] if AREA[one] == "corn" else [] for one in ids}
    found = with_coding(result, Coding(draws, {"ann": whole})).findings
    assert (found.themes["reading"][0], found.subjects["precision"][0] < 0.7) == ("not confirmed", True)
    study = with_coding(result, Coding(draws, {"ann": {one: own for one, own in whole.items() if own}}))
    assert study.findings.themes["reading"][0] == "not enough"
    assert study.findings.subjects[["precision", "recall", "share", "corrected"]].isna().all(axis=None)
    assert next(one for one in ids if not whole[one]) in work_left(study)


def test_a_stray_skipped_passage_costs_no_figure(audit):
    result = audit.ask()
    sheet = filled(result.sample(150))
    whole, skipping = (result.ask(codes=rows).subjects for rows in (sheet, sheet.drop([40, 60])))
    assert (whole["sampled"] - skipping["sampled"]).tolist() == [2] * len(AREAS)
    assert ((skipping["corrected"] - whole["corrected"]).abs() < (whole["high"] - whole["low"]) / 4).all()


def test_a_learner_that_is_misled_by_one_partys_words_shows_no_difference():
    """Both parties speak of corn as often, but the blues in words that they also use for the navy."""
    random, words = np.random.default_rng(0), np.array(made_up_words(800)[::10]).reshape(4, 20)
    party, corn = np.tile(["blue", "red"], 1000), np.arange(2000) % 8 < 2
    kind = np.where(party == "red", corn * 1, 2)
    texts = pd.DataFrame({"text": [" ".join(random.choice(words[one], 15)) for one in kind], "party": party})
    result = tc.audit(texts.assign(id=range(2000)), topics=3, runs=2, iterations=20, by="party", jobs=1)
    sheet = result.sample(150)
    picked = np.setdiff1d(np.flatnonzero(~corn & (party == "blue")), sheet["id"].astype(int))[:300]
    ids = np.r_[sheet["id"].astype(int), picked]  # these further noes teach the learner that blues lack it
    result = result.ask(codes=pd.DataFrame({"id": ids, "subjects": np.where(corn[ids], "corn", "none")}))
    [row] = result.subject_contrasts.itertuples()
    assert row.learned > 0.15
    assert row.low < 0 < row.high
    assert (row.estimate, row.fdr > 0.05, result.subject_joint_tests["fdr"][0] > 0.05) == (row.corrected, True, True)
    chart = result.chart("effects", topic="corn").to_dict()
    [dot] = next(iter(chart["datasets"].values()))
    assert (dot["estimate"], dot["beyond_chance"]) == (pytest.approx(row.corrected, rel=1e-3), False)
    assert dot["subject"].strip() == "corn (corrected)"


def test_a_subject_rises_only_by_its_corrected_eras_and_its_learned_curve_claims_nothing(coded):
    late = np.where((TEXTS["area"] == "navy") & (TEXTS.index % 3 > 0), 1849, TEXTS["year"])
    result = coded.ask(meta=TEXTS[["id"]].assign(when=late), time="when", unit="id")
    subjects, documents = result.subjects.set_index("subject"), result.documents
    assert subjects["direction"]["navy"] == "rises"
    assert set(coded.subjects["direction"]) == {"unclear"}
    for era in result.subject_eras.query("subject == 'navy'").itertuples():
        inside = documents["when"].between(era.period[:4], era.period[-4:])
        assert era.low < full_coding(documents[inside])["navy"] < era.high
    assert result.subject_curves[["low", "high"]].isna().all(axis=None)
    assert (set(result.subject_curves["event"]), set(result.subject_curves["basis"])) == ({""}, {"learned"})
    assert result.chart("curves", topic="navy", plain=True).title == "navy (learned)"
    assert "navy (corrected)" in result.chart("subject_eras", topic="navy").to_json()


def test_the_methods_count_what_was_coded_and_give_each_subjects_alpha(audit, topic_of):
    result = audit.ask(names={topic_of["corn"]: "corn"})
    ann = filled(result.sample(400))[:120]
    ben = ann[:60].assign(subjects=["navy; corn"] * 10 + ann["subjects"][10:60].tolist())
    result = result.ask(codes={"ann": ann, "ben": ben})
    ticks = [sheet["subjects"][:60].str.contains("corn") * 1 for sheet in (ann, ben)]
    alpha = package("krippendorff").alpha(ticks, level_of_measurement="nominal")
    text = dict(write_methods(result._study).appendix)["Validation"]
    sentence = result.topics["reading_sentence"][topic_of["corn"]]
    assert f"{alpha:.2f} for “corn”" in text
    assert sentence in text
    assert ("120 " in sentence, f"{alpha:.2f}" in sentence, "400" in text) == (True, True, False)


def test_a_draw_says_how_wide_its_difference_will_be_and_gives_a_small_group_more(audit, topic_of, caplog):
    caplog.set_level("INFO", "topiccheck")
    result = audit.ask(meta=TEXTS[["id"]].assign(wing=np.where(TEXTS.index % 10, "large", "small")), by="wing")
    sheet = filled(result.sample(200, topic=[topic_of["corn"], topic_of["navy"]]))
    assert 0.2 < (sheet["id"].str[-1] == "0").mean() < 0.4
    said = float(re.search(r'"wing" will have a margin of about ±([\d.]+)', note(caplog, "sample-precision"))[1])
    assert f"±{said}" in work_left(result._study)
    noisy = sheet["subjects"].where(np.random.default_rng(0).random(200) < 0.7, "none")
    row = result.ask(codes=sheet.assign(subjects=noisy)).subject_contrasts.set_index("subject").loc["corn"]
    assert 50 * (row["high"] - row["low"]) == pytest.approx(said, rel=0.4)


def test_a_wrong_name_and_a_joined_theme_are_not_confirmed(coded, topic_of):
    names = {topic_of["corn"]: "Corn", topic_of["navy"]: "church", topic_of["poor law"]: "paupers"}
    result = coded.ask(names=names, themes={"railways": [topic_of["railways"], topic_of["church"]]})
    topics = result.topics.set_index("name")
    assert topics["reading"][list(names.values())].tolist() == ["confirmed", "not confirmed", "not enough"]
    assert 'about "navy" instead' in topics["reading_reason"]["church"]
    assert 'about "poor law"' in topics["reading_reason"]["paupers"]
    assert result.themes["reading"].tolist() == ["not confirmed"]
    assert 'about "church" instead' in result.themes["reading_reason"][0]
    assert result.topics["verdict"].tolist() == coded.topics["verdict"].tolist()
    subjects = result.subjects.set_index("subject")
    assert subjects.loc[["corn", "church", "navy"], "topic"].tolist() == [
        topic_of[one] for one in ("corn", "navy", "navy")
    ]
    assert subjects.loc[["corn", "navy", "railways"], "named"].tolist() == [True, False, True]
    assert subjects["precision_low"]["corn"] > 0.8 > subjects["precision_high"]["railways"]


def test_a_rename_does_not_learn_again_even_after_loading(coded, monkeypatch, tmp_path):
    coded.save(tmp_path)
    ran, real = [], run._run
    monkeypatch.setattr(run, "_run", lambda check, case: (ran.append(check.run.__module__), real(check, case))[1])
    assert CliRunner().invoke(app, ["report", str(tmp_path)]).exit_code == 0
    renamed = tc.load(tmp_path).ask(names={0: "navy"})
    assert [name for name in ran if ".subjects." in name] == ["topiccheck.checks.subjects.validation"]
    pd.testing.assert_frame_equal(renamed.subject_documents, coded.subject_documents)
    columns = "subject coded topic correlation precision recall agreement accuracy share corrected low high"
    assert list(pd.read_csv(tmp_path / "subjects.csv"))[:12] == columns.split()


def test_subjects_are_read_charted_and_applied_to_new_texts(coded, topic_of):
    assert set(AREA[coded.read("navy", count=20)["id"]]) == {"navy"}
    result = coded.ask(names={topic_of["corn"]: "navy"})
    assert set(AREA[result.read("navy")["id"]]) == {"corn"}
    assert set(AREA[result.read("navy (learned)")["id"]]) == {"navy"}
    assert "navy (learned)" in result.chart("curves", topic=["navy", "navy (learned)"]).to_json()
    new = planted(1, 100)
    shares = coded.apply(new.assign(corn="kept"))
    assert set(shares["corn"]) == {"kept"}
    shares = shares.drop(columns="corn").rename(columns={"corn (learned)": "corn"})
    assert (shares[AREAS].idxmax(axis=1) == new["area"]).mean() > 0.95


def test_where_and_weights_change_what_is_corrected(coded):
    table = TEXTS[["id"]].assign(weight=np.where(TEXTS["area"] == "navy", 3, 1))
    result = coded.ask(meta=table, weights="weight", where="year>=1840")
    documents = result.documents.assign(tokens=lambda rows: rows["tokens"] * table["weight"])
    assert result.subjects.set_index("subject")["corrected"]["navy"] == pytest.approx(
        full_coding(documents)["navy"], abs=0.02
    )
    late = documents[documents["year"].astype(int) >= 1840]
    red, blue = (full_coding(late[late["party"] == party])["navy"] for party in ("red", "blue"))
    assert result.subject_effects.set_index("subject")["corrected"]["navy"] == pytest.approx(red - blue, abs=0.03)


def test_codes_that_were_not_drawn_teach_but_correct_nothing(audit):
    result = audit.ask(codes=filled(TEXTS[["id"]][:200]))
    assert result.subjects["accuracy"].min() > 0.9
    assert result.subjects["correlation"].min() > 0.7
    assert result.subjects[["corrected", "low", "high"]].isna().all(axis=None)
    assert result.subject_effects[["corrected", "estimate", "low", "fdr"]].isna().all(axis=None)
    assert result.subject_effects.set_index("subject")["learned"]["corn"] > 0.1
    assert result.subject_joint_tests["fdr"].isna().all()
    assert set(result.subjects["direction"]) == {""}
    page = Page(result._study)
    assert all(page.view(name) for name in page.views)
    assert "topiccheck sample" in note(result, "not-corrected")


@pytest.mark.parametrize("change", [{"subject": ["corn", "navy"], "broader": "state"}, {"former names": ["navy; sea"]}])
def test_codes_that_were_not_drawn_do_not_test_a_subject_by_the_yeses_that_it_inherits(audit, topic_of, change):
    """A new broader subject, or a merge with a new one, has a yes where a part had one, and is otherwise not asked."""
    result = audit.ask(codes=[filled(TEXTS[["id"]][:300]), pd.DataFrame({"subject": ["sea"], "definition": "Ships"})])
    result = result.ask(codes=pd.DataFrame({"subject": "state"} | change))
    result = result.ask(themes={"state": [topic_of["navy"], topic_of["church"], topic_of["railways"]]})
    state = result.subjects.set_index("subject").loc["state"]
    assert state["coded"] == state["asked"] > 30
    assert state[["precision", "recall"]].isna().all()
    assert "state" not in " ".join(result.topics["reading_reason"])


def test_a_merged_subject_is_not_tested_where_one_table_was_asked_only_some_of_its_parts(audit, topic_of, tmp_path):
    """That table gives it yeses and no noes, which would raise the precision of a theme that is half about it."""
    whole, part = filled(TEXTS[["id"]][:100]), filled(TEXTS[["id"]][100:400])
    result = audit.ask(codes=[whole, part.assign(subjects=part["subjects"].replace("corn", "none"))])
    result = result.ask(codes=pd.DataFrame({"subject": ["state"], "former names": "navy; corn"}))
    themes = {"state": [topic_of["navy"], topic_of["church"]]}
    result.save(tmp_path)
    for one in (result.ask(themes=themes), audit.ask(codes=tmp_path, themes=themes)):
        state = one.subjects.set_index("subject").loc["state"]
        assert 100 < state["asked"] < 400
        assert state[["precision", "recall"]].isna().all()


def test_the_topics_of_a_merged_subject_are_tested_together(coded, topic_of):
    corn, navy = topic_of["corn"], topic_of["navy"]
    named = coded.ask(names={corn: "corn", navy: "navy"})
    merged = named.ask(codes=pd.DataFrame({"subject": ["navy"], "former names": "corn"}))
    row = merged.subjects.set_index("subject").loc["navy"]
    assert (row["theme"], row["reading"], row["recall"] > 0.8) == ("navy", "confirmed", True)
    assert merged.topics["reading"][[corn, navy]].tolist() == ["", ""]
    assert "by itself" in Page(merged._study).view(f"topic-{corn}")
    apart = merged.ask(themes="none")
    table = render_report(apart._study).partition('id="subjects"')[2].partition("</table>")[0]
    assert f'"#topic-{corn}"' in table
    assert "Also <a" in table
    assert "share this name" in apart.topics["reading_reason"][corn]


def test_the_terminal_gives_corrected_shares_and_no_step_that_is_done(coded, topic_of, tmp_path, capsys):
    result = coded.ask(
        names={topic_of["corn"]: "corn", topic_of["navy"]: "navy"}, themes={"navy": [topic_of["navy"], 5]}
    )
    print_result(result, tmp_path)
    said, corn = capsys.readouterr().out, result.subjects.set_index("subject").loc["corn"]
    shown = re.search(r"([\d.]+)%  corn \(([\d.]+)% to ([\d.]+)%\)", said).groups()
    assert list(map(float, shown)) == pytest.approx(list(100 * corn[["corrected", "low", "high"]]), abs=0.5)
    assert "test the names" not in said


def test_too_few_codes_are_not_enough(audit, topic_of, tmp_path):
    result = audit.ask(names={topic_of["corn"]: "corn"})
    sheet = filled(result.sample(20))
    result = result.ask(codes=sheet)
    assert result.topics["reading"][topic_of["corn"]] == "not enough"
    assert result.subjects["coded"].sum() == 20
    assert result.subjects[["correlation", "precision", "share", "corrected"]].isna().all(axis=None)
    assert result.subject_documents.empty
    assert "20 passages" in note(result, "too-few-codes")
    result.save(tmp_path)


@pytest.mark.parametrize("kept", [["corn"], []])
def test_a_coder_may_look_for_one_subject_and_even_find_none(audit, topic_of, kept, tmp_path):
    result = audit.ask(names={topic_of["navy"]: "navy"})
    sheet = filled(result.sample(150, topic=topic_of["corn"]))
    found = sheet["subjects"].where(sheet["subjects"].isin(kept), "none")
    result = result.ask(codes=sheet.assign(subjects=found if kept else [*found[:-1], "empty means none"]))
    assert result.subjects["subject"].tolist() == kept
    assert result.topics["reading"][topic_of["navy"]] == "not enough"
    np.testing.assert_allclose(
        result.subjects["corrected"].astype(float), full_coding(result.documents)[kept], atol=0.04
    )
    result.save(tmp_path)


def test_labels_given_to_check_are_corrected_and_their_uneven_errors_found():
    labels = TEXTS["area"].mask((TEXTS["area"] == "corn") & (TEXTS["party"] == "red") & (TEXTS.index % 3 > 0), "navy")
    result = tc.check(labels.tolist(), corpus=TEXTS, by="party", runs=1, replications=10, jobs=1)
    sheet = filled(result.sample(300))
    result = result.ask(codes=sheet)
    corn, true = result.subjects.set_index("subject").loc["corn"], full_coding(result.documents)["corn"]
    assert corn["topic_share"] < corn["low"] < true < corn["high"]
    assert "more of it in blue than in red" in corn["uneven"]
    assert (corn["precision"], corn["reading"]) == (1, "not confirmed")
    assert set(result.subject_errors.query("differs")["subject"]) == {"corn", "navy"}


@pytest.fixture(scope="module")
def wordless():
    """The words say nothing of the areas, but the vectors do."""
    texts = planted(size=400, own=0)
    vectors = pd.get_dummies(texts["area"]).to_numpy(float) + np.random.default_rng(0).normal(0, 0.1, (400, 5))
    result = tc.audit(texts, topics=2, runs=2, iterations=10, jobs=1)
    sheet = result.sample(150)
    return (
        result.ask(codes=sheet.assign(subjects=texts.set_index("id")["area"][sheet["id"]].to_numpy())),
        texts,
        vectors,
    )


def test_an_array_of_embeddings_teaches_and_is_kept(wordless, tmp_path, caplog):
    result, texts, vectors = wordless
    assert "subjects-not-learned" in codes(result)
    assert result.subject_documents[AREAS].isna().all(axis=None)
    assert result.apply(texts[:5])[AREAS].isna().all(axis=None)
    assert result.subjects["corrected"].notna().all()
    result.ask(embeddings=vectors).save(tmp_path)
    result = tc.load(tmp_path).ask(divide=0)
    assert result.subjects["accuracy"].min() > 0.9
    assert (result.apply(texts[:20], embeddings=vectors[:20])[AREAS].idxmax(axis=1) == texts["area"][:20]).all()
    assert "corn" not in result.apply(texts[:20])
    assert "subjects-not-applied" in codes(caplog)
    assert result.ask(embeddings=vectors[::-1]).subjects["accuracy"].max() < 0.5
    for wrong, message in ((vectors[1:], "each of the 400 documents"), (vectors * np.nan, "p0"), ([["a"]], "numbers")):
        with pytest.raises(tc.InputError, match=message):
            result.ask(embeddings=wrong)


def test_a_missing_extra_is_said_before_the_fit(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    stages = []
    with pytest.raises(tc.InputError, match=r"\[embeddings\]"):
        tc.audit(TEXTS, embeddings="auto", progress=lambda stage, done: stages.append(stage))
    assert not [stage for stage in stages if "Fit" in stage]


def test_a_sentence_model_in_a_folder_reads_each_text_once(wordless, tmp_path, monkeypatch):
    library, (result, texts, _) = package("sentence_transformers"), wordless
    tokenizers = package("tokenizers")
    # A real model of the smallest kind, in which only the last word, which names the area, has a direction.
    vocabulary = {word: place for place, word in enumerate(["?", "corn", "navy", "church", "railways", "law"])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    weights = np.eye(6, dtype=np.float32)[:, 1:].copy()
    static = package("sentence_transformers.sentence_transformer.modules").StaticEmbedding(tokenizer, weights)
    library.SentenceTransformer(modules=[static]).save(str(tmp_path / "model"))
    texts = texts.assign(text=texts["text"] + " " + texts["area"])
    stages, options = [], {"topics": 2, "runs": 2, "iterations": 10, "more_stopwords": [*list(vocabulary)[1:], "poor"]}
    result = tc.audit(
        texts, **options, embeddings=tmp_path / "model", progress=lambda stage, done: stages.append(stage)
    )
    assert "Reading with the sentence model" in stages
    result.save(tmp_path / "result")
    with monkeypatch.context() as patch:
        patch.setattr(embeddings, "embed", None)
        result = tc.load(tmp_path / "result").ask(
            codes=texts[:100].rename(columns={"area": "subjects"})[["id", "subjects"]]
        )
    assert result.subjects["accuracy"].min() > 0.9
    assert "sentence embeddings (model)" in result.summary["subjects"]["method"]
    assert (result.apply(texts[-20:])[AREAS].idxmax(axis=1).to_numpy() == texts["area"][-20:]).all()
    (tmp_path / "empty").mkdir()
    with pytest.raises(tc.InputError, match="Cannot load the sentence model"):
        result.ask(embeddings=tmp_path / "empty")


def test_a_sentence_model_reads_all_of_a_text_in_any_script_and_gets_its_prefix(tmp_path):
    library, transformers = package("sentence_transformers"), package("transformers")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", ":", "海", "軍", "米"]
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    (folder := tmp_path / "e5-small").mkdir()
    (folder / "vocab.txt").write_text("\n".join(vocabulary), "utf-8")
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=16, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    texts = ["海" * 199 + "軍", "海" * 200, "海" * 90 + "米" + "海" * 109, "海軍"]
    corpus = SimpleNamespace(
        rows=np.arange(4), texts=texts, uncounted=None, passages=lambda rows: [texts[row] for row in rows]
    )
    vectors = embeddings.embed(str(folder), corpus)
    assert len(np.unique(vectors[:3], axis=0)) == 3
    expected = library.SentenceTransformer(str(folder)).encode("query: 海軍", normalize_embeddings=True)
    np.testing.assert_allclose(vectors[3], expected, atol=1e-3)


def test_a_name_runs_no_check_of_shares_and_a_theme_none_of_topics_or_subjects(coded, monkeypatch):
    themed, ran, real = coded.ask(themes={"Land": [0, 1]}), [], run._run

    def record(check, case):
        ran.append((check.run.__module__.removeprefix("topiccheck.checks."), case.ensemble.sums is not None))
        return real(check, case)

    monkeypatch.setattr(run, "_run", record)
    themed.ask(names={2: "Sea"})
    assert ("topics.verdicts", False) in ran
    assert not [name for name, _ in ran if name.startswith(("trends.", "themes_and", "subjects.corrected"))]
    other = themed.ask(themes={"Trade": [2, 3], "Soil": [4, 5]})
    assert {of_sums for name, of_sums in ran if name.startswith(("trends.", "subjects.corrected"))} == {True}
    for table in ("curves", "effects", "subject_curves", "subject_effects"):
        pd.testing.assert_frame_equal(getattr(other, table), getattr(coded, table))
