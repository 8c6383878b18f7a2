"""The user's names for the topics. They are a check of their own, so that a new name changes little else."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings


@declare("stability", reads=["names"])
def check(case: Case) -> Findings:
    topics = np.arange(case.ensemble.reported.n_topics)
    return Findings(topics=pd.DataFrame({"topic": topics, "name": case.options.names or ""}))
