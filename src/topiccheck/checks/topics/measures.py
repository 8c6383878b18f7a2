"""A set of topics' figures and verdicts without the other checks, for weighing one set against another."""

from dataclasses import replace

import numpy as np

from topiccheck.checks.declare import Case
from topiccheck.checks.findings import Findings, merge
from topiccheck.checks.topics import continuity, focus, reproducibility, stability, words
from topiccheck.checks.topics.grades import VERDICTS, grade_topics


def measure(case: Case) -> Findings:
    for module in (words, stability, reproducibility, continuity, focus):
        if module is not continuity or case.time:
            case = replace(case, found=merge(case.found, module.check.run(case)))
    table = case.found.topics.assign(continuity=case.found.topics.get("continuity", np.nan))
    table["verdict"] = [VERDICTS[max(one.grade for one in grades)] for grades in grade_topics(case, table)]
    return Findings(topics=table, summary=case.found.summary)
