"""The user's names for topics, and those set aside. They are a check of their own, so that they change little else."""

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case, declare
from topiccheck.checks.findings import Findings


@declare("stability", reads=["names", "set_aside"])
def check(case: Case) -> Findings:
    topics, aside = np.arange(case.ensemble.reported.n_topics), case.judgements.set_aside
    columns = {"topic": topics, "name": case.judgements.names or "", "set_aside": np.isin(topics, aside)}
    return Findings(topics=pd.DataFrame(columns))
