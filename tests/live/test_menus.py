"""A question from the menus gives the figures of its formula, in a sentence that is right for each case."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.checks.measures import measures
from topiccheck.checks.trends.answers import Effect
from topiccheck.errors import InputError
from topiccheck.questions.menus import Columns, Inquiry
from topiccheck.report.prose.wording import points
from topiccheck.workflows.asking.inquire import Inquirer

from support.addresses import SUBJECTS, addresses, audited, topic_of
from support.live import InProcess, Refused

FIGURES = ["estimate", "low", "high", "fdr"]


@pytest.fixture(scope="module")
def result():
    texts = addresses()
    more = {"id": texts["id"], "age in years": 40 + texts["id"] * 7 % 31, "house": ["upper", "lower", "both"] * 8}
    return audited().ask(meta=pd.DataFrame(more))


@pytest.fixture(scope="module")
def answer(result):
    inquirer, every = Inquirer(result._study), measures(result._study.findings)
    return lambda subject, inquiry: inquirer.answer(every[topic_of(result, subject)], inquiry)


@pytest.mark.parametrize(
    ("inquiry", "formula", "table", "rows"),
    [
        (Inquiry("groups", "party", "Whig", "Tory"), "party", "contrasts", "column == 'party'"),
        (Inquiry("groups", "party", "Whig", "Tory", "", ("year",)), "party + s(year)", "contrasts", "group == 'Whig'"),
        (Inquiry("groups", "house", "upper", "lower"), "house", "contrasts", "group == 'upper' & reference == 'lower'"),
        (Inquiry("change", allowing=("party",)), "year + party", "effects", "term == 'year'"),
        (Inquiry("gap", "party", "Whig", "Tory"), "party * year", "gaps", "change == change"),
        (Inquiry("after", date="1992"), "I(year >= 1992)", "contrasts", "column == 'year'"),
        (Inquiry("number", "age in years"), "`age in years`", "effects", "column == 'age in years'"),
    ],
)
def test_each_question_gives_the_figures_of_its_formula(result, answer, inquiry, formula, table, rows):
    own = getattr(result.ask(effects=formula), table).query(f"topic == {topic_of(result, 'health')}").query(rows)
    [expected] = own[["change", "change_low", "change_high", "change_fdr"] if table == "gaps" else FIGURES].to_numpy()
    given = answer("health", inquiry)
    assert list(vars(given.effect).values()) == pytest.approx(list(expected))
    assert "{} percentage points".format(*map(points, expected[:1])) in given.sentence
    assert "95% interval {} to {}".format(*map(points, expected[1:3])) in given.sentence
    assert re.search(rf"on the evidence of \d+ {own['unit'].iloc[0]}s;", given.sentence)


def test_turning_the_pair_round_turns_the_figures_round(answer):
    for kind in ("groups", "gap"):
        one, other = (answer("war", Inquiry(kind, "party", *pair)) for pair in (("Whig", "Tory"), ("Tory", "Whig")))
        assert (other.effect.estimate, other.effect.low) == (-one.effect.estimate, -one.effect.high)


def test_the_sentence_claims_only_what_the_figure_shows(answer):
    assert " falls overall from 1980 to 2003" in answer("farming", Inquiry("change")).sentence
    assert " is lower from 1992 on than before then" in answer("farming", Inquiry("after", date="1992")).sentence
    pair = answer("war", Inquiry("groups", "house", "upper", "lower"))
    assert pair.evidence == "16 texts"  # of 24, since the third group is no part of it
    for effect, joint_fdr, claim, remark in [
        (Effect(-0.02, -0.03, -0.01, 0.01), 0.01, "is lower for “upper” than for “lower”", "Taken together"),
        (Effect(-0.02, -0.03, -0.01, 0.01), 0.2, "no clear difference", "so many pairs"),
        (Effect(0.02, 0.01, 0.03, 0.2), 0.01, "no clear difference", "so many topics"),
        (Effect(0.02, -0.01, 0.05, 0.4), 0.01, "no clear difference", "how large it could be"),
    ]:
        vars(changed := replace(pair)).update(effect=effect, _joint_fdr=joint_fdr)
        assert claim in changed.sentence
        assert remark in changed.remarks[0]
    for inquiry, cause in [
        (Inquiry("groups", "house", "upper", "attic"), "two groups"),
        (Inquiry("after", date="2003"), "a single one"),
    ]:
        assert re.fullmatch(f"There is no figure.*{cause}.*", answer("war", inquiry).sentence)


@pytest.mark.parametrize(
    ("direction", "fdr", "said"),
    [("falls", 0.01, ""), ("falls", 0.2, "its share falls"), ("unclear", 0.01, "no clear change"), ("level", 0.2, "")],
)
def test_a_straight_line_says_where_the_curve_comes_to_another_conclusion(answer, direction, fdr, said):
    line = answer("farming", Inquiry("change"))
    line = replace(line, measure=line.measure | {"direction": direction})
    vars(line).update(effect=Effect(-0.02, -0.03, -0.01, fdr))
    assert [said in remark for remark in line.remarks if "smooth curve" in remark] == [True] * bool(said)


@pytest.mark.parametrize(
    "inquiry",
    [Inquiry("groups", "party", allowing=("president",)), Inquiry("after", date="1900"), Inquiry("number", "x")],
)
def test_a_refusal_is_in_the_words_of_the_menus(answer, inquiry):
    with pytest.raises(InputError) as refusal:
        answer("war", inquiry)
    assert not re.search(r"--|\(|\[", str(refusal.value))


def test_any_two_of_very_many_groups_are_compared(result, answer, monkeypatch):
    expected = answer("war", inquiry := Inquiry("groups", "house", "upper", "lower"))
    for module in ("checks.trends.predictions", "workflows.asking.inquire"):
        monkeypatch.setattr(f"topiccheck.{module}.MAX_PAIRED", 2)
    assert vars(Inquirer(result._study).answer(expected.measure, inquiry).effect) == pytest.approx(
        vars(expected.effect)
    )


def test_a_theme_and_a_subject_get_their_own_figures(result):
    sheet = (result := result.ask(themes={topic_of(result, one): "Land" for one in ("war", "farming")})).sample(120)
    about = sheet["text"].map(lambda text: sum(word in SUBJECTS["health"] for word in text.split()) > 10)
    result = result.ask(codes=sheet.assign(subjects=np.where(about, "care", "none")))
    inquirer, (*_, theme, subject) = Inquirer(result._study), measures(result._study.findings)
    expected = result.ask(effects="I(year >= 1992)")
    for measure, table in [(theme, expected.theme_contrasts), (subject, expected.subject_contrasts)]:
        given = inquirer.answer(measure, Inquiry("after", date="1992"))
        assert list(vars(given.effect).values()) == pytest.approx(table[FIGURES].iloc[0].tolist())
    assert "corrected share of the subject “care”" in given.sentence
    unsampled = audited().ask(codes=sheet.assign(subjects=np.where(about, "care", "none")))  # it never drew these
    learned = Inquirer(unsampled._study).answer(measures(unsampled._study.findings)[-1], Inquiry("change"))
    assert re.fullmatch("There is no figure for the subject “care”.*random sample.*", learned.sentence)


def test_a_finished_study_gets_dates_and_groups_and_is_asked_in_the_page(tmp_path):
    audited().ask(time=None, by=None).save(tmp_path)
    server = InProcess(tmp_path)
    server.job("columns", b"id,house\n" + b"".join(b"%d,%c\n" % (n, 97 + n % 2) for n in range(1, 25)), name="more.csv")
    assert 'value="house"' in server.job("own/settings", {})
    server.step("settings", settings={"time": ["year"], "by": ["house"], "per": ["text"], "where": ["year>1981; "]})
    options = tc.load(tmp_path).summary["options"]
    assert [options[name] for name in ("time", "by", "per", "subset")] == ["year", ["house"], "text", ["year>1981"]]
    with pytest.raises(Refused, match="comma"):
        server.step("settings", settings={"decimal": ["dash"]})
    asked = {"about": [f"topic-{topic_of(audited(), 'farming')}"], "kind": ["change"]}
    assert "falls overall from 1982 to 2003" in html.unescape(server.job("own/ask", asked))
    assert "has no answer" in server.job("own/ask", {"kind": ["after"], "date": ["2050"]})
    assert tc.load(tmp_path).summary["options"]["effects"] is None


@pytest.mark.parametrize(
    ("typed", "read"),
    [("20 November 1815", "1815-11-20"), ("Nov. 1815", "1815-11"), (" 1815 ", "1815"), ("soon", "soon")],
)
def test_a_date_may_be_typed_in_words(typed, read):
    assert Inquiry("after", date=typed).fitted_to(Columns("date", [], [])).date == read


def test_naming_a_topic_keeps_the_doubts_about_it(answer):
    given = answer("war", Inquiry("change"))
    doubts = {"name": "War", "verdict": "sound", "general": True, "close_call": True}
    doubted = replace(given, measure=given.measure | doubts)
    assert re.search("close call.*rhetoric or procedure", doubted.validation)
    assert "rhetoric" not in replace(given, measure=doubted.measure | {"reading": "confirmed"}).validation
