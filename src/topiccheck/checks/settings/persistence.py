"""Which topics persist as the number of topics grows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import scipy

from topiccheck.ensemble.align import compare_columns
from topiccheck.models.distributions import Distributions

PERSISTS = 0.7  # the correlation over documents from which two topics count as one


def trace_lineages(models: Sequence[Distributions]) -> list[pd.DataFrame]:
    """For each model [document, topic], in rising order of K, a row per topic.

    parent is the most correlated topic of the model before, and parent_correlation says how closely. A lineage is a
    chain of topics, at most one in each model, whose neighbours correlate at PERSISTS or more.
    """
    lineage = np.arange(models[0].shape[1])
    begun = len(lineage)
    frames = [pd.DataFrame({"lineage": lineage, "parent": pd.NA, "parent_correlation": np.nan})]
    for smaller, larger in pairwise(models):
        correlation = compare_columns(smaller, larger)[1]
        links = np.where(correlation >= PERSISTS, correlation, 0)
        old, new = scipy.optimize.linear_sum_assignment(links, maximize=True)
        linked = links[old, new] > 0
        previous, lineage = lineage, np.full(larger.shape[1], -1)
        lineage[new[linked]] = previous[old[linked]]
        fresh = np.flatnonzero(lineage < 0)
        lineage[fresh] = begun + np.arange(len(fresh))
        begun += len(fresh)
        columns = {"parent": correlation.argmax(axis=0), "parent_correlation": correlation.max(axis=0)}
        frames.append(pd.DataFrame({"lineage": lineage, **columns}))
    return [frame.astype({"parent": "Int64", "parent_correlation": float}) for frame in frames]
