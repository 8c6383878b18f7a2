import dataclasses

import numpy as np
import pytest

import topiccheck as tc
from topiccheck.checks.parts.apart import _move_apart

from support import browser
from support.generated import dated_corpus
from support.joined import joined_corpus


def checked(truth, **options):
    """The planted topics as a model, with a second run that has them in another order."""
    shares = truth.shares()
    return tc.check([shares, shares[:, ::-1]], corpus=truth.frame(), runs=2, replications=10, jobs=1, **options)


@pytest.fixture(scope="module")
def opposed():
    return checked(joined_corpus(gap=0.3), time="year", by="group")


@pytest.mark.parametrize("planted", [{}, {"early": 0.25, "late": 0.25}, {"shared": 0.3}, {"mixed": True}])
def test_only_the_topic_that_joins_two_subjects_is_pointed_out(planted):
    truth = joined_corpus(**planted)
    result = checked(truth)
    assert result.parts[["topic", "part"]].to_numpy().tolist() == [[0, 1], [0, 2]]
    assert result.parts["share"].is_monotonic_decreasing
    assert result.parts["share"].sum() == pytest.approx(result.topics["share"][0])
    second = set(truth.whole.vocabulary[-60:])
    assert sorted(np.mean([word in second for word in words.split()]) for words in result.parts["own_words"]) == [0, 1]


def test_parts_that_keep_in_step_hide_nothing():
    topic = checked(joined_corpus(), time="year", by="group").topics.iloc[0]
    assert (topic["two_parts"], topic["hides"], topic["next_step"], topic["verdict"]) == (True, "", "", "sound")
    assert "same subject" not in topic["reason"]


def test_opposite_effects_that_cancel_get_the_warning_and_dividing_recovers_both(opposed):
    topic, truth = opposed.topics.iloc[0], joined_corpus(gap=0.3)
    assert "differ by group in opposite ways" in topic["reason"]
    assert "--divide 0" in topic["next_step"]
    assert opposed.effects.query("topic == 0")["fdr"].item() > 0.05
    subjects, weights = truth.subject_shares(), truth.whole.tokens.lengths
    a, b = (np.average(subjects, 0, weights * (truth.group == group)) for group in "ab")
    effects = opposed.ask(divide=0).effects.query("topic in (0, 5)")
    np.testing.assert_allclose(sorted(effects["estimate"]), sorted(b - a), rtol=0.15)
    assert (effects["fdr"] < 0.001).all()


def test_subjects_that_move_apart_are_told_from_a_change_of_wording():
    moving = checked(joined_corpus(early=0.25, late=0.75), time="year").topics.iloc[0]
    assert "move apart over time" in moving["reason"]
    assert "--divide 0" in moving["next_step"]
    worded = tc.audit(dated_corpus(change=0.25).frame(), time="year", topics=5, runs=2, iterations=100, jobs=1).topics
    [topic] = worded[worded["two_parts"]].itertuples()
    assert "they are only an early and a late wording" in topic.reason
    assert "--divide" not in topic.next_step


def test_parts_in_a_constant_ratio_seldom_seem_to_move_apart():
    """Whole units lean one way, and are of very different sizes."""
    time, rng = dated_corpus(documents=300, years=30).time(), np.random.default_rng(0)

    def moves(slope):
        first = rng.beta(2, 2, 30) * (1 - slope) + slope * np.linspace(0, 1, 30)
        tokens = np.column_stack([first, 1 - first]) * rng.lognormal(0, 1, (30, 1))
        return _move_apart(tokens[time.moment], dataclasses.replace(time, unit=time.moment))

    assert np.mean([moves(0) for _ in range(300)]) <= 0.03
    assert np.mean([moves(0.6) for _ in range(50)]) >= 0.9


def test_the_page_shows_each_parts_words_curve_and_passages(opposed, tmp_path):
    opposed.save(tmp_path)
    with browser.chromium() as chromium, browser.visiting(chromium, tmp_path / "report.html") as page:
        page.goto((tmp_path / "report.html").as_uri())
        browser.go(page, "topic-0")
        browser.assert_whole(page)
        assert browser.figure(page, "part_curves").is_visible()
        for part in opposed.parts.itertuples():
            section = page.locator(f"{browser.VIEW} section", has_text=f"Part {part.part}:")
            assert ", ".join(part.own_words.split()) in section.inner_text()
            assert part.own_words.split()[0] in section.locator("blockquote").first.inner_text()
