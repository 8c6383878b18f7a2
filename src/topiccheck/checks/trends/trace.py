"""The shares of each period or group, from which trends, curves and their tests all start."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from topiccheck.checks.trends.units import UnitCounts, gather_units, sum_by_period
from topiccheck.corpus.types import Variable
from topiccheck.ensemble.types import Ensemble
from topiccheck.models.distributions import Distributions


@dataclass(frozen=True)
class Trace:
    variable: Variable
    tokens: np.ndarray  # [period]
    share: np.ndarray  # [period, topic]
    runs: np.ndarray  # float32 [run, topic, period], NaN where a run lacks the topic
    units: UnitCounts

    def table(self, **columns: np.ndarray) -> pd.DataFrame:
        """A row per topic and period, in that order. Each further column is [period] or [period, topic]."""
        topic, period = np.indices(self.share.T.shape).reshape(2, -1)
        own = {"documents": period_totals(None, self.variable), "share": self.share, "units": self.units.per_period}
        values = {name: one[period] if one.ndim == 1 else one.T.ravel() for name, one in (own | columns).items()}
        return pd.DataFrame({"topic": topic, "period": pd.array(self.variable.labels, "str")[period], **values})


def trace_shares(ensemble: Ensemble, weights: np.ndarray, variable: Variable, unit: np.ndarray) -> Trace:
    """weights and unit are [document]."""
    doc_topic = ensemble.reported.doc_topic
    runs = [
        ensemble.gather(number, period_shares(run.doc_topic, weights, variable)).astype(np.float32)
        for number, run in enumerate(ensemble.runs)
    ]
    units = gather_units(doc_topic, weights, variable.codes, unit, len(variable.labels))
    share = period_shares(doc_topic, weights, variable).T
    return Trace(variable, period_totals(weights, variable), share, np.array(runs), units)


def narrowed(time: Variable, inside: np.ndarray) -> Variable:
    """With only the dated documents where inside[document] is true, and only the periods that hold any."""
    assert time.positions is not None
    assert time.ends is not None
    inside = inside & (time.codes >= 0)
    present = np.unique(time.codes[inside])
    codes, labels = np.where(inside, np.searchsorted(present, time.codes), -1), [time.labels[at] for at in present]
    return replace(time, labels=labels, codes=codes, positions=time.positions[present], ends=time.ends[present])


def period_shares(doc_topic: Distributions, weights: np.ndarray, variable: Variable) -> np.ndarray:
    """[topic, period]: the weighted mean of the documents' shares."""
    tokens = period_totals(weights, variable)
    sums = sum_by_period(doc_topic.observed, variable.codes, len(tokens), weights).T
    sums += np.outer(doc_topic.prior, period_totals(weights * doc_topic.row_weight, variable))
    return np.minimum(sums / np.where(tokens > 0, tokens, np.nan), 1)


def period_totals(weights: np.ndarray | None, variable: Variable) -> np.ndarray:
    """[period]: the sum of weights[document], or the number of documents."""
    return np.bincount(variable.codes + 1, weights, len(variable.labels) + 1)[1:]
