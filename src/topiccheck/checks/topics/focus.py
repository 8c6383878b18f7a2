"""Whether a topic is concentrated in some passages, or spread thinly over all of them."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.models.distributions import Distributions


@declare("verdicts", reads=[])
def check(case: Case) -> Findings:
    values = focus(case.ensemble.reported.doc_topic, case.corpus.weights)
    return Findings(topics=pd.DataFrame({"topic": np.arange(len(values)), "focus": values}))


def focus(doc_topic: Distributions, weights: np.ndarray) -> np.ndarray:
    """[topic]: (the mean of its share s over its own tokens - m) / (1 - m), where m is its share overall.

    It is 0 if every document has the same share of the topic, and 1 if a document is all of it or none.
    """
    overall = doc_topic.mean(weights)
    squares = sum(weights[rows] @ block**2 for rows, block in doc_topic.blocks()) / weights.sum()
    room = overall * (1 - overall)
    return np.clip((squares - overall**2) / np.where(room > 1e-7, room, np.inf), 0, 1)
