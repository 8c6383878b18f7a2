"""Whether each topic keeps its words over time and across groups: the drift tables, with a level for each topic."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from topiccheck.checks.declare import TOKENS, VARIABLE, VARIABLES, Case, Need, Table, declare
from topiccheck.checks.drift.counts import PassageTokens, map_topics, split_by_topic
from topiccheck.checks.drift.eras import UnitIndex
from topiccheck.checks.drift.topic import TopicDrift, check_topic
from topiccheck.checks.findings import Findings
from topiccheck.checks.trends.chance import false_discovery_rates
from topiccheck.corpus.types import Tokens, Variable
from topiccheck.ensemble.workers import Workers
from topiccheck.notes import Note, Progress
from topiccheck.options import Options
from topiccheck.questions.groups import comparable

FIRST_LIMIT = 1000  # permutations for a topic that stands out, before it is known whether it needs more
LOWEST_FDR = 0.001  # the work to show a false discovery rate grows with its inverse, so it stops here
REFERENCES_KEPT = 100  # in the arrays "mi_rep/VARIABLE", "q_rep/VARIABLE" and "era_mi_perm/VARIABLE", [topic, draw]
DRIFT = Table(
    "drift",
    "variable topic tokens mi mi_rep_mean mi_rep_sd mi_p q q_rep_mean q_rep_sd q_p "
    "excess p_value fdr level units era_mi era_mi_perm_mean era_mi_perm_sd unit",  # excess = era_mi - era_mi_perm_mean
    "Both drift checks, for each variable and topic.",
    "always",
)
DRIFT_WORDS = Table("drift_words", "variable topic word mi excess peak", "Mismatching words, worst first.", "always")
ERAS = Table("eras", "variable topic era first last tokens words")  # top words in each era, or in the largest groups
_NO_TOKENS = "Drift was not checked. It needs the documents' words (--corpus) and the topics' (--topic-words)."


@declare(
    "drift",
    needs=[VARIABLE, Need(TOKENS.met, Note.omitted("no-drift", _NO_TOKENS))],
    tables=[DRIFT, DRIFT_WORDS, ERAS],
    reads=[*VARIABLES, "replications", "drift_threshold", "strong_threshold", "fdr_threshold"],
)
def check(case: Case) -> Findings:
    """For sums of topics, such as themes, only the drift levels are shown, so Mimno and Blei's check is skipped."""
    variables, published = list(map(comparable, case.variables)), case.ensemble.sums is None
    return check_drift(
        *case.state, case.corpus.vocabulary, variables, case.options, case.workers, case.progress, published
    )


def check_drift(
    tokens: Tokens,
    assignments: np.ndarray,
    n_topics: int,
    vocabulary: Sequence[Any],
    variables: Sequence[Variable],
    options: Options,
    workers: Workers,
    progress: Progress | None = None,
    published: bool = True,
) -> Findings:
    """Mimno and Blei's check and the calibrated one, for each variable and topic. assignments is [token]."""
    topics = split_by_topic(tokens, assignments, n_topics)
    tokens_done, n_tokens = 0, sum(len(topic.tokens.words) for topic in topics)

    def advance(topic: int) -> None:
        nonlocal tokens_done
        tokens_done += len(topics[topic].tokens.words)
        if progress:
            progress("Checking drift", tokens_done / max(n_tokens * len(variables), 1))

    rows, words, eras, arrays = [], [], [], {}
    for variable in variables:
        results = _check_topics(topics, variable, options, workers, published, advance)
        dates = variable.moment_labels or variable.labels
        for topic, (result, fdr) in enumerate(zip(results, _false_discovery_rates(results), strict=True)):
            key = (variable.name, topic)
            row = {"variable": variable.name, "topic": topic, **result.columns, "fdr": fdr, "unit": variable.unit_name}
            rows.append(row | {"level": _level(row, options)})
            for word, mi, excess, peak in result.words:
                words.append((*key, vocabulary[word], mi, excess, variable.labels[peak] if peak >= 0 else ""))
            for number, era in enumerate(result.eras):
                top = " ".join(str(vocabulary[word]) for word in era.words)
                eras.append((*key, number, dates[era.first], dates[era.last], era.tokens, top))
        for name in ("mi_rep", "q_rep", "era_mi_perm"):
            missing = np.full(options.replications, np.nan)
            draws = [result.references.get(name, missing)[:REFERENCES_KEPT] for result in results]
            arrays[f"{name}/{variable.name}"] = np.array(draws)

    tables = {"drift": DRIFT.of(rows), "drift_words": DRIFT_WORDS.of(words), "eras": ERAS.of(eras)}
    return Findings(tables, arrays, notes=_warnings(options))


def _check_topics(
    topics: list[PassageTokens],
    variable: Variable,
    options: Options,
    workers: Workers,
    published: bool,
    advance: Callable[[int], None],
) -> list[TopicDrift]:
    """Check every topic, then permute further for any that fails the FDR only for want of permutations."""
    arguments = workers.share(UnitIndex.of(variable)), options.seed, options.replications, published
    results, limit = [], FIRST_LIMIT
    for topic, result in enumerate(map_topics(workers, check_topic, enumerate(topics), *arguments, limit)):
        results.append(result)
        advance(topic)
    while True:
        failing = np.flatnonzero(_false_discovery_rates(results) > max(options.fdr_threshold, LOWEST_FDR))
        again = {int(topic): topics[topic] for topic in failing if not results[topic].settled}
        if not again:
            return results
        limit *= 4
        for topic, result in zip(
            again, map_topics(workers, check_topic, again.items(), *arguments, limit), strict=True
        ):
            results[topic] = result


def _false_discovery_rates(results: list[TopicDrift]) -> np.ndarray:
    """[topic]: Benjamini and Hochberg's adjusted p-values over the topics that could be tested, else NaN."""
    rates = np.array([result.columns.get("p_value", np.nan) for result in results])
    return false_discovery_rates(rates).round(12)  # a rate of exactly 0.05 must not fail by a rounding error


def _level(row: dict[str, Any], options: Options) -> str:
    if "excess" not in row:
        return "untestable"
    if row["fdr"] > options.fdr_threshold:
        return "unclear" if row["excess"] + 2 * row["era_mi_perm_sd"] >= options.drift_threshold else "steady"
    if row["excess"] >= options.strong_threshold:
        return "strong"
    return "drifts" if row["excess"] >= options.drift_threshold else "steady"


def _warnings(options: Options) -> tuple[Note, ...]:
    if options.fdr_threshold >= LOWEST_FDR:
        return ()
    text = f"Permutations stop at a false discovery rate of {LOWEST_FDR}, so a topic that drifts may be called unclear."
    return (Note.warning("fdr-too-low", f"{text} Raise --fdr-threshold to {LOWEST_FDR} or more."),)
