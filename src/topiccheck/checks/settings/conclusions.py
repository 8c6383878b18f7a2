"""Whether a saved result's findings hold in other fits of its texts."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from topiccheck.checks.settings.persistence import PERSISTS
from topiccheck.ensemble.align import to_correlation

SAVED = "saved result"
CURVE = "curve"  # the finding that is no effect
LEVEL = 0.05  # a finding that was chosen beforehand needs no correction for the number of topics
LEAST_SIZE = 0.5  # of the saved finding's
SAME_SHAPE = 0.8  # the correlation of two smooth curves over the periods

HOLDS, WEAKER, GONE, REVERSED, LOST = "holds", "weaker", "gone", "reversed", "topic not found"
ROBUST, UNCERTAIN, NOT_ROBUST, NO_FINDING, ASIDE = "robust", "uncertain", "not robust", "no finding", "set aside"
CONCLUSIONS = (ROBUST, UNCERTAIN, NOT_ROBUST)
RULE = (
    f"A finding holds in another fit if a topic or a sum of topics there correlates with its own at {PERSISTS} or "
    f"more over the documents, and shows it with the same sign, at least {LEAST_SIZE:.0%} of its size and p ≤ {LEVEL}. "
    f"A curve must also correlate with the saved curve at {SAME_SHAPE} or more. A finding is robust if it holds in "
    "every fit. It is not robust if in any fit its topic is not found, its sign turns, or it fails on size and also "
    "on p or the curve’s correlation. Otherwise it is uncertain."
)
_OF_A_CURVE = {
    "change": "estimate",
    "change_low": "low",
    "change_high": "high",
    "curve_p": "p_value",
    "curve_fdr": "fdr",
}


@dataclass(frozen=True)
class Followed:
    """One fit. In each table, `topic` counts the saved topics and then the saved themes."""

    topics: pd.DataFrame  # topic counterparts correlation words share
    estimates: pd.DataFrame  # topic finding key direction estimate low high fdr clear. Fits agree in the key.
    curves: pd.DataFrame  # topic period position share smooth low high line

    @classmethod
    def of(cls, topics: pd.DataFrame, curves: pd.DataFrame, effects: pd.DataFrame, saved: pd.DataFrame) -> "Followed":
        """A curve's estimate is its change from end to end. `saved` are the saved result's curves.

        The `line` that is compared is the smooth curve, but the share itself in the saved result's events.
        """
        changes = topics.reindex(columns=["topic", "direction", *_OF_A_CURVE]).rename(columns=_OF_A_CURVE)
        changes = changes[changes["topic"].isin(curves["topic"])]
        changes = changes.assign(finding=CURVE, key=CURVE, clear=changes["p_value"] <= LEVEL)
        effects = effects[effects["topic"] < len(topics)]  # a learned subject is not followed
        effects = effects[~effects["conditional"].astype(bool)]
        clear = (effects["low"] > 0) | (effects["high"] < 0)
        effects = effects.assign(finding=effects["effect"], direction="", clear=clear)
        columns = ["topic", "finding", "key", "direction", "estimate", "low", "high", "fdr", "clear"]
        parts = [part[columns] for part in (changes, effects) if len(part)] or [changes[columns]]
        curves = curves[curves["topic"] < len(topics)]
        curves = curves[["topic", "period", "position", "share", "smooth", "low", "high"]]
        events = saved[saved["event"] != ""].set_index(["topic", "period"]).index
        in_event = curves.set_index(["topic", "period"]).index.isin(events)
        return cls(
            topics.reindex(columns=["topic", "counterparts", "correlation", "words", "share"]),
            pd.concat(parts, ignore_index=True),
            curves.assign(line=curves["smooth"].mask(in_event, curves["share"])),
        )


def judge(saved: Followed, fits: Mapping[str, Followed], fdr_threshold: float) -> pd.DataFrame:
    """A row per measure, finding and fit, the saved one first. Only what the saved result showed has an `outcome`."""
    claimed = saved.estimates["fdr"] <= fdr_threshold
    own = saved.estimates.assign(fit=SAVED, correlation=1.0, size=1.0, outcome=np.where(claimed, HOLDS, ""))
    parts = [own.assign(shape=np.where(own["finding"] == CURVE, 1.0, np.nan))]
    for name, fit in fits.items():
        table = own[["topic", "finding", "key"]].merge(fit.estimates.drop(columns="finding"), how="left")
        table["fit"] = name
        table["correlation"] = table["topic"].map(fit.topics.set_index("topic")["correlation"])
        table["size"], table["shape"] = table["estimate"] / own["estimate"].where(own["estimate"] != 0), np.nan
        if (curves := table["finding"] == CURVE).any():
            likeness = _compare_curves(saved.curves, fit.curves).reindex(table["topic"][curves])
            table.loc[curves, ["size", "shape"]] = likeness.to_numpy()
        parts.append(table.assign(outcome=np.where(claimed, _outcomes(table), "")))
    columns = [
        "topic",
        "finding",
        "fit",
        "outcome",
        "estimate",
        "low",
        "high",
        "clear",
        "direction",
        "size",
        "shape",
        "correlation",
    ]
    return pd.concat(parts).sort_index(kind="stable").sort_values("topic", kind="stable", ignore_index=True)[columns]


def _compare_curves(saved: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """[measure]: the slope of the other line on the saved one, and their correlation."""
    rows, others = {}, dict(list(other.dropna(subset="line").groupby("topic")))
    for topic, own in saved.dropna(subset="line").groupby("topic"):
        if topic in others and len(own) > 1:
            theirs = np.interp(own["position"], others[topic]["position"], others[topic]["line"])
            (variance, both), (_, their_variance) = np.cov(own["line"].astype(float), theirs)
            rows[topic] = both / (variance or np.nan), to_correlation(both, variance, their_variance)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["size", "shape"], dtype=float)


def _outcomes(table: pd.DataFrame) -> np.ndarray:
    """A term that the fit could not estimate, as for a group that a sample left too small, counts as weaker."""
    clear, size = table["clear"].eq(True), table["size"]
    alike, large = clear & ~(table["shape"] < SAME_SHAPE), size >= LEAST_SIZE
    cases = {
        LOST: table["correlation"] < PERSISTS,
        REVERSED: clear & (size < 0),
        HOLDS: alike & large,
        WEAKER: alike | large | size.isna(),
    }
    return np.select(list(cases.values()), list(cases), GONE)


def conclude(estimates: pd.DataFrame, aside: Collection[int]) -> pd.DataFrame:
    """A row per measure and finding, from the rows of `judge`. The topics in `aside` get no conclusion."""
    rows = [_conclusion(*own.to_dict("records")) for _, own in estimates.groupby(["topic", "finding"], sort=False)]
    unjudged = {"conclusion": ASIDE, "holds": pd.NA, "reason": "You set this topic aside."}
    return pd.DataFrame(row | unjudged if row["topic"] in aside else row for row in rows)


def _conclusion(saved: dict[str, Any], *others: dict[str, Any]) -> dict[str, Any]:
    outcomes = [fit["outcome"] for fit in others]
    found = [fit for fit in others if fit["correlation"] >= PERSISTS]
    sizes = pd.Series([fit["estimate"] for fit in (saved, *found)], dtype=float)
    if not saved["outcome"]:
        conclusion, reason = NO_FINDING, "The saved result shows nothing clear here."
    else:
        conclusion = (
            ROBUST if set(outcomes) == {HOLDS} else UNCERTAIN if set(outcomes) <= {HOLDS, WEAKER} else NOT_ROBUST
        )
        causes = defaultdict(list)
        for fit in others:
            if fit["outcome"] != HOLDS:
                causes[_why_not(fit)].append(fit["fit"])
        said = (f"With {' or '.join(names)}, {cause}." for cause, names in causes.items())
        reason = " ".join(said) or "It holds in every fit."
    return {
        **{name: saved[name] for name in ("topic", "finding")},
        "conclusion": conclusion,
        **{name: saved[name] for name in ("direction", "estimate", "low", "high")},
        "lowest": sizes.min(),
        "highest": sizes.max(),
        "holds": outcomes.count(HOLDS) if saved["outcome"] else pd.NA,
        "fits": len(others),
        "reason": reason,
    }


def _why_not(fit: dict[str, Any]) -> str:
    if fit["outcome"] == LOST:
        cause = "no topic or sum of topics is close enough to this one"
    elif fit["outcome"] == REVERSED:
        cause = "it is reversed"
    elif pd.isna(fit["size"]):
        cause = "it cannot be estimated"
    elif fit["outcome"] == GONE:
        cause = "it is gone"
    elif fit["size"] < LEAST_SIZE:
        cause = "it is under half as large"
    elif fit["shape"] < SAME_SHAPE:
        cause = "the curve has another shape"
    else:
        cause = "it points the same way, but could be chance"
    return cause
