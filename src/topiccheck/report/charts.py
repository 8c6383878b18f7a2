"""Every chart by name, for the page and for Python."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import altair as alt

from topiccheck.checks.findings import Findings
from topiccheck.errors import InputError
from topiccheck.report import drift_charts, model_charts, trend_charts
from topiccheck.report.figure import Figure
from topiccheck.report.subjects import time_variable, topic_captions, topic_names, variables


@dataclass(frozen=True)
class Kind:
    build: Callable[[Findings, str | None], Figure | None]  # None where the findings cannot support it
    needs: str
    of_topic: bool = False


_DRIFT = "the documents' words, and --time or --by with at least two periods or groups"
KINDS = {
    "map": Kind(model_charts.verdict_map, "at least two runs, or a drift check"),
    "correlation": Kind(model_charts.correlation, "at least two runs"),
    "convergence": Kind(model_charts.convergence, "runs that topiccheck fitted itself"),
    "replications_mi": Kind(partial(drift_charts.replications, statistic="mi"), _DRIFT),
    "replications_q": Kind(partial(drift_charts.replications, statistic="q"), _DRIFT),
    "words_and_topics_mi": Kind(partial(drift_charts.words_and_topics, statistic="mi"), _DRIFT),
    "words_and_topics_q": Kind(partial(drift_charts.words_and_topics, statistic="q"), _DRIFT),
    "words": Kind(model_charts.words, "a model with its words", True),
    "trend": Kind(trend_charts.trend, "--time or --by", True),
    "group_trends": Kind(trend_charts.group_trends, "both --time and --by", True),
    "handover": Kind(trend_charts.handover, "a topic that is part of a handover", True),
    "drift": Kind(drift_charts.calibrated, f"{_DRIFT}, with enough documents to test the topic", True),
    "drift_mi": Kind(partial(drift_charts.replicated, statistic="mi"), _DRIFT, True),
    "drift_q": Kind(partial(drift_charts.replicated, statistic="q"), _DRIFT, True),
    "drift_words": Kind(drift_charts.drift_words, f"{_DRIFT}, and a topic with mismatching words", True),
}


def chart(
    findings: Findings, name: str, topic: int | str | None = None, variable: str | None = None
) -> alt.TopLevelMixin:
    """One of the report's charts, with its title. `topic` is a number or the user's name for it."""
    if name not in KINDS:
        raise InputError(f'There is no chart "{name}". The charts are: {", ".join(KINDS)}.')
    kind = KINDS[name]
    if kind.of_topic and topic is None:
        raise InputError(f'The chart "{name}" shows one topic. Say which, as in chart("{name}", topic=0).')
    if topic is not None and not kind.of_topic:
        raise InputError(f'The chart "{name}" shows all topics at once. Leave out topic.')
    number = 0 if topic is None else _topic_number(findings, topic)
    figure = kind.build(findings, _variable(findings, name, variable))
    columns = figure and figure.columns(number)
    if not (figure and columns):
        raise InputError(f'This result cannot give the chart "{name}", which needs {kind.needs}.')
    return figure.filled(columns, topic_captions(findings)[number] if kind.of_topic else "")


def _topic_number(findings: Findings, topic: int | str) -> int:
    names = topic_names(findings)
    if topic and names.count(str(topic)) == 1 and isinstance(topic, str):
        return names.index(topic)
    if str(topic).isdecimal() and int(topic) < len(names):
        return int(topic)
    raise InputError(f"topic must be a number from 0 to {len(names) - 1} or one topic's name, but is {topic!r}.")


def _variable(findings: Findings, name: str, given: str | None) -> str | None:
    """By default the dates, else the first grouping. Group trends are always of a grouping."""
    allowed = [each for each in variables(findings) if name != "group_trends" or each != time_variable(findings)]
    if given is None or not allowed:
        return next(iter(allowed), None)
    if given not in allowed:
        raise InputError(f'The chart "{name}" has no variable "{given}". It has: {", ".join(allowed)}.')
    return given
