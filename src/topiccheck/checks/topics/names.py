"""The user's names for topics, and those set aside. They are a check of their own, so that they change little else."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings
from topiccheck.judgements.divided import require_topic


@declare("stability", reads=["names", "set_aside"])
def check(case: Case) -> Findings:
    topics, aside = np.arange(case.ensemble.reported.n_topics), case.options.set_aside or ()
    for topic in aside:
        require_topic("set_aside", topic, len(topics))
    columns = {"topic": topics, "name": case.options.names or "", "set_aside": np.isin(topics, aside)}
    return Findings(topics=pd.DataFrame(columns))
