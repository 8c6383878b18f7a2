"""In words, what happens to a topic in the runs that do not find it again."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.stability import FOUND, SPLITS


@declare("stability", reads=[], after=["topics.names", "topics.words", "topics.stability"])
def check(case: Case) -> Findings:
    topics = case.found.topics
    return Findings(topics=topics[["topic"]].assign(fate=describe_fates(case.found, case.titles)))


def describe_fates(stability: Findings, titles: Sequence[str]) -> list[str]:
    """[topic]. titles[topic] is how a fate names that topic."""
    levels, fates = stability.topics["stability_level"], stability.arrays.get("fates")
    return [
        "" if fates is None or level == "stable" else _commonest(fates[topic], titles)
        for topic, level in enumerate(levels)
    ]


def _commonest(fates: np.ndarray, titles: Sequence[str]) -> str:
    kinds = Counter(np.minimum(fates[fates != FOUND], 0).tolist())
    if not kinds:
        return "shifts to somewhat different documents"
    kind = kinds.most_common(1)[0][0]
    if kind == 0:
        return f"merges with {titles[int(np.bincount(fates[fates >= 0]).argmax())]}"
    return "splits in two" if kind == SPLITS else "vanishes"
