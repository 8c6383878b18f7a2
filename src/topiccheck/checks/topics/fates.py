"""In words, what happens to a topic in the runs that do not find it again."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.topics.stability import FOUND, SPLITS


@declare("stability", reads=["stable_threshold"], after=["topics.names", "topics.words", "topics.figures"])
def check(case: Case) -> Findings:
    topics, fates, titles = case.found.topics, case.found.arrays.get("fates"), case.titles
    described = [
        "" if fates is None or stability >= case.options.stable_threshold else commonest_fate(fates[topic], titles)
        for topic, stability in enumerate(topics["stability"])
    ]
    return Findings(topics=topics[["topic"]].assign(fate=described))


def commonest_fate(fates: np.ndarray, titles: Sequence[str]) -> str:
    """From one topic's fates[pair of runs]. titles[topic] is how a sentence names that topic."""
    kinds = Counter(np.minimum(fates[fates != FOUND], 0).tolist())
    if not kinds:
        return "shifts to somewhat different documents"
    kind = kinds.most_common(1)[0][0]
    if kind == 0:
        return f"merges with {titles[int(np.bincount(fates[fates >= 0]).argmax())]}"
    return "splits in two" if kind == SPLITS else "vanishes"
