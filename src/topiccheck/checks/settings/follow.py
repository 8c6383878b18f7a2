"""A saved result's topics and themes in another fit of its texts: which topics stand for each, and what they show."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from topiccheck.checks.catalogue import completed
from topiccheck.checks.declare import Case
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import run_checks
from topiccheck.checks.study import Study
from topiccheck.checks.topics.suggestions import sum_case
from topiccheck.ensemble.align import Pairs, to_correlation
from topiccheck.ensemble.divide import with_divisions
from topiccheck.errors import InputError
from topiccheck.models.distributions import Distributions

LEAST_GAIN = 0.01  # in correlation, for which one more topic joins a sum
MATCHING = (
    "A topic’s counterpart in another fit began as the topic whose shares correlated best with it over the documents. "
    f"Further topics were added to that one while each raised the correlation by {LEAST_GAIN} or more."
)
CHECKS = ("topics.words", "trends.curves", "trends.effects")

Group = tuple[int, ...]


def follow(saved: Study, members: Sequence[Sequence[int]], case: Case) -> Findings:
    """What another fit, perhaps of a sample, finds for each measure. members[measure] are the saved topics in it.

    The case has been through `divided_alike`. In every table, `topic` is the measure.
    The table of topics also has its `counterparts` and their `correlation`.
    """
    groups, correlations = zip(*counterparts(*_common_shares(saved, case), members), strict=True)
    parts = []
    for together in _without_overlap(groups):
        found = run_checks(sum_case(case, together), CHECKS)
        pairs = [(together.index(group), measure) for measure, group in enumerate(groups) if group in together]
        measures = pd.DataFrame(pairs, columns=["sum", "topic"])
        tables = {name: table.rename(columns={"topic": "sum"}) for name, table in found.tables.items() if len(table)}
        parts.append({name: measures.merge(table).drop(columns="sum") for name, table in tables.items()})
    tables = {name: pd.concat(part[name] for part in parts).sort_values("topic", kind="stable") for name in parts[0]}
    tables = {name: table.reset_index(drop=True) for name, table in tables.items()}
    listed = [" ".join(map(str, group)) for group in groups]
    tables["topics"] = tables["topics"].assign(counterparts=listed, correlation=correlations)
    return completed(Findings(tables, summary=saved.findings.summary | found.summary))


def _common_shares(saved: Study, case: Case) -> tuple[Distributions, Distributions]:
    _, old, new = np.intersect1d(saved.corpus.rows, case.corpus.rows, assume_unique=True, return_indices=True)
    return saved.ensemble.reported.doc_topic.take_rows(old), case.ensemble.reported.doc_topic.take_rows(new)


def divided_alike(saved: Study, case: Case) -> Case:
    """Where the user divided a topic, and one topic of the other fit stands for both parts, it is divided too."""
    divided = saved.ensemble.divided
    first_new = saved.ensemble.reported.n_topics - len(divided)
    for step, topic in enumerate(divided):
        whole = [topic]
        for new, source in enumerate(divided[step:], first_new + step):
            whole += [new] if source in whole else []
        ((group, _),) = counterparts(*_common_shares(saved, case), [whole])
        if len(group) == 1:
            with suppress(InputError):  # it cannot be divided, so it stands for each part as it is
                wanted = (*case.ensemble.divided, *group)
                again = with_divisions(case.ensemble, case.corpus.tokens, wanted, case.options.seed, case.workers)
                case = replace(case, ensemble=again)
    return case


def counterparts(
    saved: Distributions, other: Distributions, members: Sequence[Sequence[int]]
) -> Iterator[tuple[Group, float]]:
    """For each measure, the other model's topics whose sum is most like it, and their correlation over the documents.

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
