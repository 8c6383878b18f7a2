"""Whether the runs had stopped improving when they ended."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.ensemble.settling import mean_climb
from topiccheck.models.run import Run
from topiccheck.notes import Note

# How far the log-likelihood of a settled fit may still climb, in nats per token. Large corpora gain little from going
# lower. A fit that began on samples climbs by about 0.03 merely because its priors changed shortly before its end.
LIMITS = {"exact": 0.01, "blocks": 0.02, "sliding": 0.04}


@declare("stability", tables=[Table("traces", "run sweep log_likelihood")], reads=[])
def check(case: Case) -> Findings:
    return check_convergence(case.ensemble.runs, limit_for(case.found.summary))


def limit_for(about: Mapping[str, Any]) -> float:
    """Return how far the log-likelihood may still climb in a settled fit, for the sampler that `about` names."""
    sampler = about.get("sampler", "exact")
    return LIMITS["sliding" if "sliding" in sampler else "blocks" if "blocks" in sampler else "exact"]


def check_convergence(runs: Sequence[Run], limit: float = LIMITS["exact"]) -> Findings:
    traced = {number: run.trace for number, run in enumerate(runs) if len(run.trace)}
    if not traced:
        return Findings(summary={"converged": None})
    traces = pd.concat(
        [
            pd.DataFrame({"run": run, "sweep": t[:, 0].astype(int), "log_likelihood": t[:, 1]})
            for run, t in traced.items()
        ],
        ignore_index=True,
    )
    (climb, error), sweeps = mean_climb(list(traced.values())), int(traces["sweep"].max())
    if climb <= max(limit, 2 * error):
        return Findings(traces=traces, summary={"converged": True})
    how = (
        f"rose by {climb:.3f} per token toward their end (limit {limit})"
        if np.isfinite(climb)
        else "had no time to settle"
    )
    warning = (
        f"The runs were still improving when they ended after {sweeps:,} iterations: the log-likelihood {how}. "
        f"Topics and verdicts may change. Try --iterations {max(2 * sweeps, 1000)}."
    )
    return Findings(
        traces=traces, summary={"converged": False}, notes=(Note.warning("not-converged", warning, "verdicts"),)
    )
