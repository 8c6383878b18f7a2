from dataclasses import replace

import numpy as np
import pytest

import topiccheck as tc
from topiccheck.checks.topics import convergence
from topiccheck.ensemble import schedule, settling
from topiccheck.models import in_blocks
from topiccheck.models.family import State
from topiccheck.report.prose.methods import write_methods

from support.generated import lda_corpus
from support.lda import Memory, assert_same_runs, fit, settings

TOKENS = lda_corpus(documents=150, length=40).tokens
OPEN = replace(settings(runs=11, iterations=1000, optimize_every=20), open_ended=True)
TEXTS = [" ".join(f"w{word}" for word in words) for words in np.split(TOKENS.words, TOKENS.starts[1:-1])]


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr(in_blocks, "LARGE", 1000)


def test_a_climb_is_measured_up_to_the_sweep_that_is_asked_about():
    sweeps = np.arange(20, 1001, 20)
    runs = [State(0, 1000, {"trace": np.column_stack([sweeps, np.minimum(sweeps, 500) * 3e-4])})]
    assert settling.mean_climb([runs[0].arrays["trace"][:22]])[0] == pytest.approx(0.033)
    assert [settling.had_settled(runs, sweep) for sweep in (450, 750)] == [False, True]


def test_settled_runs_end_early_and_are_those_of_that_length(monkeypatch):
    monkeypatch.setattr(settling, "CLIMB", 0.05)
    runs = fit(TOKENS, OPEN, 3)
    assert {run.trace[-1, 0] for run in runs} == {500}
    assert_same_runs(runs, fit(TOKENS, replace(OPEN, iterations=500, open_ended=False)))


@pytest.mark.parametrize("change", [{"open_ended": False}, {"exact": True}, {"start": ((0, 1),)}])
def test_a_given_length_an_exact_sampler_and_keywords_go_to_the_end(monkeypatch, change):
    monkeypatch.setattr(settling, "CLIMB", np.inf)
    assert fit(TOKENS, replace(OPEN, runs=1, **change))[0].trace[-1, 0] == 1000


def test_runs_that_never_settle_go_to_the_end(monkeypatch):
    monkeypatch.setattr(settling, "CLIMB", -np.inf)
    assert_same_runs(fit(TOKENS, OPEN), fit(TOKENS, replace(OPEN, open_ended=False)))


@pytest.mark.parametrize("room", [5, 14, 25, 37])
def test_a_resumed_fit_has_the_same_length_and_runs(monkeypatch, room):
    monkeypatch.setattr(schedule, "had_settled", lambda runs, sweep: sweep > 600)
    saved, seen = Memory(), []
    saved.room = room
    with pytest.raises(OSError):  # noqa: PT011
        fit(TOKENS, OPEN, checkpoints=saved)
    saved.room = Memory.room
    resumed = fit(TOKENS, OPEN, 2, checkpoints=saved, progress=lambda stage, done: seen.append(done))
    assert_same_runs(resumed, fit(TOKENS, replace(OPEN, iterations=700, open_ended=False)))
    assert (seen, seen[-1]) == (sorted(seen), 1)


def test_a_result_says_which_sampler_it_had_and_for_how_long(monkeypatch, tmp_path):
    monkeypatch.setattr(settling, "CLIMB", np.inf)
    options = {"topics": 5, "runs": 4, "pretokenized": True}
    tc.audit(TEXTS, **options, out=tmp_path)
    for result in tc.load(tmp_path), tc.load(tmp_path).ask(names={0: "First"}):
        assert (result.summary["sampler"], result.summary["options"]["iterations"]) == ("shifted blocks", 500)
        assert all(part in write_methods(result._study).text for part in ("500 iterations", "not exact", "Suwa"))
    exact = tc.audit(TEXTS, **options, exact=True)
    assert (exact.summary["sampler"], exact.summary["options"]["iterations"]) == ("exact", 1000)
    assert "The sampler was exact." in write_methods(exact._study).text
    compared = tc.compare(TEXTS, **options)
    assert (compared.summary["settings_in_blocks"], compared.summary["options"]["iterations"]) == (1, 1000)


@pytest.mark.parametrize(("exact", "converged"), [(False, True), (True, False)])
def test_only_a_fit_in_blocks_may_end_with_the_larger_climb(monkeypatch, exact, converged):
    monkeypatch.setattr(convergence, "mean_climb", lambda traces: (0.015, 0.001))
    result = tc.audit(TEXTS, topics=5, runs=2, iterations=60, pretokenized=True, exact=exact)
    assert result.summary["converged"] is result.ask(names={0: "First"}).summary["converged"] is converged
