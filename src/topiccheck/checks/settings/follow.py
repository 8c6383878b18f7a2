"""A saved result's topics and themes in another fit of its texts: which topics stand for each, and what they show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from topiccheck.checks.declare import Case
from topiccheck.checks.run import run_checks
from topiccheck.checks.study import Study
from topiccheck.checks.topics.suggestions import sum_case
from topiccheck.ensemble.align import Pairs, to_correlation
from topiccheck.models.distributions import Distributions

CURVE = "curve"  # the finding that is no effect
LEAST_GAIN = 0.01  # in correlation, for which one more topic joins a sum
MATCHING = (
    "A topic’s counterpart in another fit began as the topic whose shares correlated best with it over the documents. "
    f"Further topics were added to that one while each raised the correlation by {LEAST_GAIN} or more."
)
CHECKS = ("topics.words", "trends.curves", "trends.effects")
FIGURES = ["estimate", "low", "high", "p_value", "fdr"]
_OF_A_CURVE = dict(zip(["change", "change_low", "change_high", "curve_p", "curve_fdr"], FIGURES, strict=True))

Group = tuple[int, ...]


@dataclass(frozen=True)
class Followed:
    """One fit. In each table, `topic` counts the saved topics and then the saved themes."""

    topics: pd.DataFrame  # topic counterparts correlation words share
    estimates: pd.DataFrame  # topic finding direction, and FIGURES
    curves: pd.DataFrame  # topic period position share smooth low high

    @classmethod
    def of(cls, topics: pd.DataFrame, curves: pd.DataFrame, effects: pd.DataFrame) -> "Followed":
        """From the tables of those names. A curve's estimate is its change from end to end."""
        changes = topics.reindex(columns=["topic", "direction", *_OF_A_CURVE]).rename(columns=_OF_A_CURVE)
        changes = changes[changes["topic"].isin(curves["topic"])].assign(finding=CURVE)
        effects = effects[effects["column"] != ""]
        named = zip(effects["term"], effects["reference"], strict=True)
        effects = effects.assign(finding=[f"{term} against {other}" if other else term for term, other in named])
        columns = ["topic", "finding", "direction", *FIGURES]
        parts = [part for part in (changes, effects.assign(direction="")) if len(part)] or [changes]
        return cls(
            topics.reindex(columns=["topic", "counterparts", "correlation", "words", "share"]),
            pd.concat([part[columns] for part in parts], ignore_index=True),
            curves[["topic", "period", "position", "share", "smooth", "low", "high"]],
        )


def follow(saved: Study, members: Sequence[Sequence[int]], case: Case) -> Followed:
    """members[subject] are the saved topics that it adds up. `case` is the other fit, perhaps of a sample."""
    _, old, new = np.intersect1d(saved.corpus.rows, case.corpus.rows, assume_unique=True, return_indices=True)
    shares = saved.ensemble.reported.doc_topic.take_rows(old), case.ensemble.reported.doc_topic.take_rows(new)
    groups, correlations = zip(*counterparts(*shares, members), strict=True)
    tables: dict[str, list[pd.DataFrame]] = {"topics": [], "curves": [], "effects": []}
    for together in _without_overlap(groups):
        found = run_checks(sum_case(case, together), CHECKS)
        pairs = [(together.index(group), subject) for subject, group in enumerate(groups) if group in together]
        subjects = pd.DataFrame(pairs, columns=["sum", "topic"])
        for name, parts in tables.items():
            parts.append(subjects.merge(found.tables[name].rename(columns={"topic": "sum"})))
    topics, curves, effects = (
        pd.concat(parts).sort_values("topic", kind="stable", ignore_index=True) for parts in tables.values()
    )
    listed = [" ".join(map(str, group)) for group in groups]
    return Followed.of(topics.assign(counterparts=listed, correlation=correlations), curves, effects)


def counterparts(
    saved: Distributions, other: Distributions, members: Sequence[Sequence[int]]
) -> Iterator[tuple[Group, float]]:
    """For each subject, the other model's topics whose sum is most like it, and their correlation over the documents.

    Both are [document, topic]. The sum begins with the closest topic, and takes the best further one while that helps.
    """
    pairs = Pairs.of([saved, other], np.float64)
    within_saved, between, within = pairs.covariance(0, 0), pairs.covariance(0, 1), pairs.covariance(1, 1)
    for own in map(list, members):
        target, variance = between[own].sum(axis=0), within_saved[np.ix_(own, own)].sum()
        chosen, best = list[int](), 0.0
        while len(chosen) < max(1, len(target) - 1):  # all of them would add up to a constant
            with_one_more = within[np.ix_(chosen, chosen)].sum() + 2 * within[chosen].sum(axis=0) + np.diag(within)
            correlation = to_correlation(target[chosen].sum() + target, variance, with_one_more)
            correlation[chosen] = -np.inf
            if chosen and correlation.max() < best + LEAST_GAIN:
                break
            chosen.append(int(correlation.argmax()))
            best = float(correlation.max())
        yield tuple(sorted(chosen)), best


def _without_overlap(groups: Sequence[Group]) -> list[list[Group]]:
    """The distinct groups, in sets within which none shares a topic, since the checks take shares that add up to 1."""
    sets: list[tuple[set[int], list[Group]]] = []
    for group in dict.fromkeys(groups):
        if not any(taken.isdisjoint(group) for taken, _ in sets):
            sets.append((set(), []))
        taken, together = next(one for one in sets if one[0].isdisjoint(group))
        taken.update(group)
        together.append(group)
    return [together for _, together in sets]
