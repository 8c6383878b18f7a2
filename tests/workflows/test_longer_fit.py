import pandas as pd

import topiccheck as tc
from topiccheck.ensemble import fit
from topiccheck.workflows.fitting import fitter

from support.addresses import addresses
from support.notes import codes

FIT = {"split": "paragraph", "topics": 4, "runs": 2, "jobs": 1}


def test_a_default_fit_that_has_not_settled_is_made_longer_and_one_of_a_given_length_is_not(monkeypatch):
    monkeypatch.setattr(fit, "ITERATIONS", 3)
    monkeypatch.setattr(fitter, "LONGER_FIT", 300)
    default, short, long = (tc.audit(addresses(), **FIT, iterations=length) for length in (None, 3, 300))
    assert (default.summary["converged"], default.summary["options"]["iterations"]) == (True, 300)
    assert "not-converged" not in codes(default._study.findings)
    assert "not-converged" in codes(short._study.findings)
    pd.testing.assert_frame_equal(default.topics, long.topics)
