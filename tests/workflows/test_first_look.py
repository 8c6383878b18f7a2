"""Provisional topics: early, once, in the right words, and with no effect on the result."""

import logging

import pytest

import topiccheck as tc
from topiccheck.ensemble import schedule
from topiccheck.models import in_blocks
from topiccheck.models.family import family

from support.addresses import SUBJECTS, addresses
from support.generated import lda_corpus
from support.lda import Memory, assert_same_runs, fit, settings

OPTIONS = {"split": "paragraph", "topics": 4, "runs": 4, "jobs": 1}


@pytest.mark.parametrize(("model", "large"), [("lda", 10**6), ("lda", 1), ("gap", 10**6)])
def test_the_subjects_show_within_the_first_tenth_of_the_work(monkeypatch, caplog, model, large):
    monkeypatch.setattr(in_blocks, "LARGE", large)
    done, words_so_far = [], family(model).words_so_far

    def watched(tokens, chosen, state):
        marks, work = family(model).pace(tokens, chosen)
        done.append(state.sweep <= marks[work <= work[-1] / 10][-1] if large == 1 else state.sweep <= 100)
        return words_so_far(tokens, chosen, state)

    monkeypatch.setattr(family(model), "words_so_far", watched)
    with caplog.at_level(logging.INFO, "topiccheck"):
        tc.audit(addresses(), model=model, **OPTIONS)
    (record,) = (one for one in caplog.records if getattr(one, "code", "") == "provisional-topics")
    assert (done, len(record.topics)) == ([True], 4)
    assert all(" ".join(words) in record.getMessage() for words in record.topics)
    shown = {name for name, own in SUBJECTS.items() for words in record.topics if set(words[:3]) <= set(own.split())}
    assert len(shown) >= 3


def test_a_look_changes_no_run_and_a_resumed_fit_gives_one_too(monkeypatch):
    tokens, chosen, saved, looks = lda_corpus(documents=40, length=20).tokens, settings(iterations=200), Memory(), []
    assert_same_runs(fit(tokens, chosen, first_look=looks.append), fit(tokens, chosen))
    monkeypatch.setattr(schedule, "STRETCHES", (-1,))
    saved.room = 40
    with pytest.raises(OSError):  # noqa: PT011
        fit(tokens, chosen, checkpoints=saved)
    saved.room = Memory.room
    fit(tokens, chosen, checkpoints=saved, first_look=looks.append)
    assert [look.sum() for look in looks] == [len(tokens.words)] * 2
