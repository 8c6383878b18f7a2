import numpy as np
import pandas as pd
import pytest

import topiccheck as tc
from topiccheck.options import Options
from topiccheck.questions.evidence import evidence_sentence
from topiccheck.questions.question import Question

from support.generated import made_up_words
from support.inputs import build
from support.seasons import own_words

WORDS = np.array(made_up_words(own_words(6).shape[1]))


def speeches(lean, seed=0, n_speakers=14, each=12):
    """Speakers take turns. `lean` of a speech is on its speaker's own mix of subjects, and parties are tossed."""
    random, speaker = np.random.default_rng(seed), np.arange(n_speakers).repeat(each)
    shares = lean * random.dirichlet([1] * 6, n_speakers)[speaker] + (1 - lean) * random.dirichlet(
        [1] * 6, len(speaker)
    )
    texts = [" ".join(WORDS.repeat(row)) for row in random.multinomial(120, shares @ own_words(6))]
    party = random.permutation(np.arange(n_speakers) % 2).astype(str)[speaker]
    year, room = 1900 + random.permutation(len(speaker)), random.integers(12, size=len(speaker))
    return pd.DataFrame({"text": texts, "speaker": speaker, "party": party, "year": year, "room": room}), shares


def units(frame, **options):
    return Question(build(frame.to_dict("list")), Options(**options)).units


def names(frame, **options):
    return {variable: unit.name for variable, unit in units(frame, **options).items()}


def test_each_variable_has_its_own_unit():
    found = units(speeches(0.5)[0], time="year", by=("party",))
    assert evidence_sentence(found) == 'The evidence is 168 texts for "year", and 14 speakers for "party".'


def test_speakers_whose_texts_do_not_resemble_each_other_are_no_unit():
    assert np.mean([names(speeches(0, seed)[0], by=("party",)) == {"party": "text"} for seed in range(10)]) >= 0.9


def test_irrelevant_columns_change_no_unit():
    frame, random = speeches(0.5)[0], np.random.default_rng(1)
    more = {f"other{n}": random.integers(n + 2, size=14)[frame["speaker"]] for n in range(10)}
    assert names(frame.assign(**more), by=("party",)) == {"party": "speaker"}


@pytest.mark.parametrize(("formula", "of_year"), [("party + year", "text"), ("party * year", "speaker")])
def test_an_interaction_takes_the_coarser_unit(formula, of_year):
    assert names(speeches(0.5)[0], effects=formula) == {"party": "speaker", "year": of_year}


def test_a_named_unit_overrides_the_choice():
    assert names(speeches(0.5)[0], time="year", by=("party",), unit="room") == {"year": "room", "party": "room"}


def test_a_tossed_party_gives_the_figures_of_its_true_unit_and_each_table_names_it():
    frame, shares = speeches(0.5)
    chosen, named = (tc.check(shares, corpus=frame, by="party", unit=unit) for unit in (None, "speaker"))
    pd.testing.assert_frame_equal(chosen.effects, named.effects)
    assert {*chosen.effects["unit"], *chosen.predictions["unit"], *chosen.contrasts["unit"]} == {"speaker"}
    as_texts = tc.check(shares, corpus=frame, by="party", unit="id").effects
    assert (chosen.effects.eval("high - low") > 1.3 * as_texts.eval("high - low")).all()


@pytest.mark.parametrize("ages", [[*range(40, 53), -99], [*range(40, 53), 40], range(40, 54)])
def test_a_number_that_belongs_to_each_speaker_does_not_take_their_place(ages):
    frame = speeches(0.5)[0]
    frame.insert(0, "age", np.array(ages)[frame["speaker"]])
    assert names(frame.assign(speaker="Mr " + frame["speaker"].astype(str)), by=("party",)) == {"party": "speaker"}


def test_two_eras_have_one_unit_whether_a_column_or_a_formula_makes_them():
    frame = speeches(0.5)[0].assign(year=1800 + np.arange(168))
    assert names(frame.assign(era=frame["year"] >= 1884), time="year", by=("era",))["era"] == "speaker"
    sentence = evidence_sentence(units(frame, time="year", effects="I(year >= 1884)"))
    assert sentence.endswith('14 speakers for "year" in the formula.')


def books(n_books, seed=0):
    """Paragraphs of books that each have a year and a slight leaning. Five in a row are on one subject."""
    random, book = np.random.default_rng(seed), np.arange(n_books).repeat(300)
    subjects = random.dirichlet([0.3] * 6, len(book) // 5).repeat(5, axis=0)
    shares = 0.1 * random.dirichlet([1] * 6, n_books)[book] + 0.9 * subjects
    texts = [" ".join(WORDS.repeat(row)) for row in random.multinomial(30, shares @ own_words(6))]
    return pd.DataFrame({"text": texts, "book": book, "year": 1980 + 4 * book, "side": book % 2})


def test_a_few_books_that_came_in_paragraphs_are_the_evidence():
    found = units(books(8), time="year", by=("side",))
    assert [unit.count for unit in found.values()] == [8, 8]


def test_a_few_waves_of_answers_that_do_not_run_on_are_not():
    answers = books(8).groupby("book").sample(frac=1, random_state=0).rename(columns={"book": "wave"})
    assert names(answers, time="year") == {"year": "text"}


def checked(frame, shares, **question):
    return tc.check(shares, meta=frame.drop(columns=["text", "room"]), corpus=frame[["text"]], runs=1, **question)


def test_a_condition_that_leaves_one_speaker_on_each_side_leaves_no_evidence_about_parties():
    frame, shares = speeches(0.5)
    frame["pair"] = frame["speaker"].isin(frame.groupby("party")["speaker"].first())
    by_groups, by_formula = (checked(frame, shares, **{option: "party"}) for option in ("by", "effects"))
    for result in by_groups, by_formula:
        assert result.summary["units"]["party"] == {"unit": "speaker", "count": 14}
    two = by_groups.ask(where="pair=True")
    assert two.summary["units"]["party"] == {"unit": "speaker", "count": 2}
    assert two.contrasts["low"].isna().all()
    with pytest.raises(tc.InputError, match="2 speakers cannot"):
        by_formula.ask(where="pair=True")


def test_a_condition_that_leaves_few_dates_keeps_them_as_the_evidence():
    frame, shares = speeches(0.5)
    frame = frame.assign(year=1980 + 3 * frame["speaker"], kept=frame["speaker"] < 8).drop(columns="speaker")
    result = checked(frame, shares, time="year")
    assert result.ask(where="kept=True").summary["units"]["year"] == {"unit": "year", "count": 8}


def test_a_question_takes_over_only_the_work_that_still_holds():
    frame = speeches(0.8)[0]
    corpus, options = build(frame.to_dict("list")), Options(by="party")
    first = Question(corpus, options)
    assert first.units["party"].name == "speaker"
    assert first.again(corpus, Options(by="party")) is first
    with_formula = first.again(corpus, Options(by="party", effects="party + year"))
    assert with_formula.variables is first.variables
    assert with_formula.designs[0].terms["column"].tolist() == ["", "party", "year"]
    assert first.again(corpus, Options(by="party", unit="room")).units["party"].name == "room"
    assert first.again(build(frame[["text", "party"]].to_dict("list")), options).units["party"].name == "text"
