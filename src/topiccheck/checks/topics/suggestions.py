"""Topics that are better added together, and the verdict that their sum would get."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from topiccheck.checks.declare import Case, Need, Table, declare
from topiccheck.checks.findings import Findings
from topiccheck.checks.run import VERDICT_CHECKS, run_checks
from topiccheck.checks.topics.grades import grade_topics
from topiccheck.checks.trends.handover import distinctive_words, overlaps
from topiccheck.ensemble.align import to_correlation
from topiccheck.ensemble.consensus import sum_topics

TRADED = 0.45  # the part of two topics' variation between runs that cancels in their sum
UNSETTLED = 0.1  # and that variation, as a part of one topic's variation over the documents
TOGETHER = 0.6  # the correlation over documents
SHARED_WORDS = 0.3  # the overlap of their distinctive words
LARGEST = 4
SUGGESTED = Table(
    "suggested_themes",
    "topics why words share verdict reproducibility continuity focus not_sound",
    "Topics that split, merge or hand over, with the verdict that their sum would get.",
    "with rows",
)


@declare(
    "verdicts",
    needs=[Need(lambda case: case.ensemble.reported.n_topics > 2)],
    tables=[SUGGESTED],
    reads=[],
    after=["topics.convergence", "topics.figures", "trends.handover"],
    runs=VERDICT_CHECKS[1:],
)
def check(case: Case) -> Findings:
    groups = _join(_links(case), case.ensemble.reported.n_topics)
    if not groups:
        return Findings()
    table = run_checks(sum_case(case, list(groups)), VERDICT_CHECKS).topics
    table = table[: len(groups)].assign(topics=[" ".join(map(str, group)) for group in groups], why=groups.values())
    weak = [any(one.grade for one in grades) for grades in grade_topics(case, case.found.topics)]
    table["not_sound"] = [" ".join(str(topic) for topic in group if weak[topic]) for group in groups]
    return Findings(suggested_themes=table.reindex(columns=SUGGESTED.columns.split()))


def sum_case(case: Case, groups: list[tuple[int, ...]], names: list[str] | None = None) -> Case:
    """The case whose first topics are the sums of these groups. The other topics follow as they are."""
    sums = np.full(case.ensemble.reported.n_topics, -1)
    for number, group in enumerate(groups):
        sums[list(group)] = number
    n_alone = np.count_nonzero(sums < 0)
    sums[sums < 0] = len(groups) + np.arange(n_alone)
    arrays = {name: array for name, array in case.found.arrays.items() if name.startswith("halves/")}
    ensemble = sum_topics(case.ensemble, sums, case.corpus.weights)
    summed = case.of("sums", ensemble, names and names + [""] * n_alone)
    found = Findings(arrays=arrays, summary={"converged": case.found.summary.get("converged")})
    return replace(summed, found=found, wanted=len(groups))


def _links(case: Case) -> list[tuple[int, int, str]]:
    """Pairs of topics and why they belong together, the best grounds first."""
    model, handovers = case.ensemble.reported, case.found.handovers
    links = [(a, b, "One hands over to the other.") for a, b in handovers[["early_topic", "late_topic"]].to_numpy()]
    between_runs, over_documents = _covariances(case)
    errors, variances = np.diag(between_runs), np.diag(over_documents)
    unsettled = errors > UNSETTLED * variances
    traded = -2 * between_runs / np.maximum(errors[:, None] + errors, 1e-30) * (unsettled[:, None] | unsettled)
    links += _above(traded, TRADED, "The runs divide the same passages between them in different ways.")
    correlation = to_correlation(over_documents, variances[:, None], variances)
    links += _above(correlation, TOGETHER, "They occur in the same passages.")
    if model.topic_word is not None:
        links += _above(overlaps(distinctive_words(model.topic_word)), SHARED_WORDS, "They share their words.")
    return links


def _covariances(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """[topic, topic]: the covariance of the runs' departures from their mean shares, and that of the mean shares."""
    ensemble, pairs, n_runs = case.ensemble, case.pairs, len(case.ensemble.runs)
    members = np.concatenate([ensemble.members(run) for run in range(n_runs)])
    adder = pairs.adder(members, ensemble.reported.n_topics)
    parts: list[sparse.csr_array] = [adder[pairs.offsets[run] : pairs.offsets[run + 1]] for run in range(n_runs)]
    within = sum(part.T @ pairs.covariance(run, run) @ part for run, part in enumerate(parts)) / n_runs
    of_mean = adder.T @ pairs.with_sums(adder) / n_runs**2
    return within - of_mean, of_mean


def _above(scores: np.ndarray, least: float, why: str) -> list[tuple[int, int, str]]:
    first, second = np.nonzero(np.triu(scores >= least, 1))
    return [(first[at], second[at], why) for at in np.argsort(-scores[first, second], kind="stable")]


def _join(links: list[tuple[int, int, str]], n_topics: int) -> dict[tuple[int, ...], str]:
    """Groups that share no topic, and why. No group is so large that it is most of the model."""
    groups: dict[int, tuple[int, ...]] = {}
    reasons: dict[tuple[int, ...], list[str]] = {}
    for a, b, why in links:
        first, second = (groups.get(int(topic), (int(topic),)) for topic in (a, b))
        if first != second and len(joined := tuple(sorted(first + second))) <= min(LARGEST, max(2, n_topics // 2)):
            reasons[joined] = [*reasons.pop(first, []), *reasons.pop(second, []), why]
            groups |= dict.fromkeys(joined, joined)
    return {group: " ".join(dict.fromkeys(why)) for group, why in sorted(reasons.items())}
