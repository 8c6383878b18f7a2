import threading

import pytest

from topiccheck.ensemble import schedule
from topiccheck.models import lda

from support.generated import lda_corpus
from support.lda import assert_same_runs, fit, settings

TOKENS = lda_corpus(documents=40, length=20).tokens


class Memory(dict):
    """Checkpoints that fail after some saves."""

    room, load = 10**6, dict.get

    def save(self, run, value):
        self.room -= 1
        if self.room < 0:
            raise OSError
        self[run] = value


@pytest.mark.parametrize("room", [3, 13, 58])
def test_runs_saved_at_different_sweeps_resume_exactly(monkeypatch, room):
    monkeypatch.setattr(schedule, "STRETCHES", (-1,))
    chosen, saved, seen = settings(runs=11), Memory(), []
    saved.room = room
    with pytest.raises(OSError):  # noqa: PT011
        fit(TOKENS, chosen, checkpoints=saved)
    saved.room = Memory.room
    resumed = fit(TOKENS, chosen, 3, checkpoints=saved, progress=lambda stage, done: seen.append(done))
    assert_same_runs(resumed, fit(TOKENS, chosen))
    assert seen == sorted(seen)
    assert seen[-1] == 1


@pytest.mark.parametrize(("jobs", "sizes"), [(1, [8, 8]), (2, [8, 8]), (3, [8, 8]), (4, [4] * 4), (64, [1] * 16)])
def test_batches_narrow_to_keep_workers_busy(monkeypatch, jobs, sizes):
    seen, advance = [], lda.advance
    monkeypatch.setattr(lda, "advance", lambda *args: seen.append(len(args[2])) or advance(*args))
    fit(TOKENS, settings(runs=16, iterations=2), jobs)
    assert seen == sizes


def test_an_interruption_stops_the_threads():
    def interrupt(stage, done):
        raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        fit(TOKENS, settings(iterations=10**9), progress=interrupt)
    for thread in set(threading.enumerate()) - before:
        thread.join(120)
        assert not thread.is_alive()
