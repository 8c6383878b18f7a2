import numpy as np
import pytest

from topiccheck.checks.topics.convergence import check_convergence

from support.generated import lda_corpus
from support.lda import fit, settings
from support.notes import codes, note


@pytest.mark.parametrize(("iterations", "converged"), [(1, False), (10, False), (600, True)])
def test_warns_only_while_the_likelihood_climbs(iterations, converged):
    runs = fit(lda_corpus().tokens, settings(iterations=iterations))
    found = check_convergence(runs)
    assert found.summary == {"converged": converged}
    assert codes(found) == ["not-converged"] * (not converged)
    assert converged or str(iterations) in note(found, "not-converged")
    np.testing.assert_array_equal(found.traces.groupby("run")["sweep"].max(), [iterations] * 4)
