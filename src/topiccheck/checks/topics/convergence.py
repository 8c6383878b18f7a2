"""Whether the runs had stopped improving when they ended."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import linregress

from topiccheck.checks.declare import Case, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.models.run import Run
from topiccheck.notes import Note

CLIMB = 0.01  # nats per token over the last quarter of the sweeps: a fit that is still improving by 1%


@declare("stability", tables=[Table("traces", "run sweep log_likelihood")])
def check(case: Case) -> Findings:
    return check_convergence(case.ensemble.runs)


def check_convergence(runs: Sequence[Run]) -> Findings:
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
    climbs, errors = np.transpose([_climb(trace) for trace in traced.values()])
    climb, error, sweeps = climbs.mean(), np.sqrt((errors**2).sum()) / len(errors), int(traces["sweep"].max())
    if climb <= max(CLIMB, 2 * error):
        return Findings(traces=traces, summary={"converged": True})
    how = (
        f"rose by {climb:.3f} per token in their last quarter (limit {CLIMB})"
        if np.isfinite(climb)
        else "had no time to settle"
    )
    warning = (
        f"The runs were still improving when they ended after {sweeps:,} iterations: the log-likelihood {how}. "
        f"Topics and verdicts may change. Try --iterations {max(2 * sweeps, 1000)}."
    )
    return Findings(traces=traces, summary={"converged": False}, notes=(Note("warning", warning),))


def _climb(trace: np.ndarray) -> tuple[float, float]:
    """The rise of a straight line through the last quarter of the trace, and its standard error."""
    if len(trace) < 3:
        return np.inf, 0.0
    sweeps, values = trace[-max(3, int((trace[:, 0] >= 0.75 * trace[-1, 0]).sum())) :].T
    if np.ptp(values) == 0:
        return 0.0, 0.0
    line = linregress(sweeps, values)
    return line.slope * sweeps[-1] / 4, line.stderr * sweeps[-1] / 4
