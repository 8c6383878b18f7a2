"""The figures behind a verdict, each as it was when its topic was made, so that a division changes no other verdict.

These figures compare all topics at once, so each would move a little when another topic is divided. A fitted topic is
therefore judged among the fitted topics, and a part among the topics that there were just after its division.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import run_checks
from topiccheck.ensemble.divide import before_last_division
from topiccheck.stages import Stages

FIGURES = ("topics.stability", "topics.reproducibility", "topics.continuity", "topics.focus")


@declare("verdicts", reads=[], runs=FIGURES)
def check(case: Case) -> Findings:
    """The array "fitted_focus" has the focus of the topics before any division, which sets the bar for all."""
    steps = [(run_checks(then, FIGURES), numbers) for then, numbers in _back_in_time(case)]
    (latest, _), (fitted, _) = steps[0], steps[-1]
    rows, arrays = [], dict[str, np.ndarray]()
    for found, numbers in reversed(steps):
        present = np.flatnonzero(numbers >= 0)
        rows.append(found.topics.iloc[numbers[present]].assign(topic=present))
        arrays |= found.arrays
    topics = pd.concat(rows).drop_duplicates("topic", keep="first").sort_values("topic", ignore_index=True)
    arrays["fitted_focus"] = fitted.topics["focus"].to_numpy()
    return Findings(topics=topics, arrays=arrays, summary=latest.summary, notes=latest.notes)


def _back_in_time(case: Case) -> Iterator[tuple[Case, np.ndarray]]:
    """Yield the case as it is, and then as it was before each division, from the last to the first.

    With each comes numbers[topic]: the number that one of today's topics had then, or -1 if it was made later.
    Answers are kept under the count of divisions, so that one more division finds those of the earlier ones. A step
    that made none of the wanted topics has `wanted` 0, so that a check can spare itself their figures.
    """
    case = replace(case, stage=Stages(case.progress))  # or the seconds would be counted twice
    numbers = np.arange(case.ensemble.reported.n_topics)

    def step(made: np.ndarray) -> Case:
        wanted = None if made[: case.wanted].any() else 0
        return replace(case, scope=f"{len(case.ensemble.divisions)} divisions/", wanted=wanted)

    while case.ensemble.divisions:
        ensemble, earlier_numbers = before_last_division(case.ensemble, case.corpus.weights)
        before = np.where(numbers >= 0, earlier_numbers[numbers], -1)
        yield step((numbers >= 0) & (before < 0)), numbers
        numbers = before
        case = replace(case, ensemble=ensemble, compared=[])  # the runs' pairs are large, so only one set is kept
    yield step(numbers >= 0), numbers
