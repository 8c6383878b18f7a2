import numpy as np
import pytest

import topiccheck as tc
from topiccheck.checks.topics import convergence
from topiccheck.ensemble import settling
from topiccheck.models import in_blocks

from support.generated import lda_corpus

TOKENS = lda_corpus(documents=150, length=40).tokens
TEXTS = [" ".join(f"w{word}" for word in words) for words in np.split(TOKENS.words, TOKENS.starts[1:-1])]


@pytest.mark.parametrize(("sweeps", "span"), [(np.arange(20, 441, 20), 110), (np.arange(975, 1001, 5), 15)])
def test_a_climb_is_that_of_the_last_quarter_or_of_the_later_half_of_a_short_trace(sweeps, span):
    assert settling.mean_climb([np.column_stack([sweeps, sweeps * 3e-4])])[0] == pytest.approx(span * 3e-4)


def test_a_recovery_that_has_died_away_is_no_reason_to_fit_again():
    sweeps = np.arange(975, 1001, 5)
    recovering = [-8.7450, -8.6550, -8.6142, -8.5935, -8.5819, -8.5750]  # a default audit of Hansard's passages
    climbing = np.linspace(recovering[0], recovering[-1], len(sweeps))
    climbs = [settling.mean_climb([np.column_stack([sweeps, values])])[0] for values in (recovering, climbing)]
    assert climbs[0] < convergence.LIMITS["sliding"] < climbs[1]


@pytest.mark.parametrize(("exact", "converged"), [(False, True), (True, False)])
def test_only_a_fit_in_blocks_may_end_with_the_larger_climb(monkeypatch, exact, converged):
    monkeypatch.setattr(in_blocks, "LARGE", 1000)
    monkeypatch.setattr(convergence, "mean_climb", lambda traces: (0.015, 0.001))
    result = tc.audit(TEXTS, topics=5, runs=2, iterations=60, pretokenized=True, exact=exact)
    assert result.summary["converged"] is result.ask(names={0: "First"}).summary["converged"] is converged


@pytest.mark.parametrize(("iterations", "converged"), [(300, False), (None, True)])
def test_a_fit_that_began_on_samples_must_have_the_usual_length(monkeypatch, iterations, converged):
    monkeypatch.setattr(in_blocks, "LARGE", 1000)
    assert tc.audit(TEXTS, topics=5, runs=4, iterations=iterations, pretokenized=True).summary["converged"] is converged
