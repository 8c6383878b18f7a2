"""Every chart by name, for the page and for Python."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from topiccheck.checks.findings import Findings
from topiccheck.checks.measures import CHECKED, Measure, find_measure, measures
from topiccheck.corpus.columns import plain as folded
from topiccheck.errors import InputError
from topiccheck.report.charts import curves as curve_charts
from topiccheck.report.charts import drift as drift_charts
from topiccheck.report.charts import effects as effect_charts
from topiccheck.report.charts import framing as framing_chart
from topiccheck.report.charts import model as model_charts
from topiccheck.report.charts import predictions as predicted
from topiccheck.report.charts import verdict_map as map_chart
from topiccheck.report.charts.figure import Figure, as_keys, layout_name
from topiccheck.report.charts.marks import with_own_colours
from topiccheck.report.charts.spec import Spec, as_altair
from topiccheck.report.variables import groupings, time_variable, variables


def _time(findings: Findings) -> list[str]:
    return [name for name in variables(findings) if name == time_variable(findings)]


def _framed(findings: Findings) -> list[str]:
    return groupings(findings) + _time(findings)


def _effect_columns(findings: Findings) -> list[str | None]:
    return [None, *dict.fromkeys([*effect_charts.effect_table(findings)["column"], *effect_charts.numbers(findings)])]


@dataclass(frozen=True)
class Kind:
    build: Callable[[Findings, str | None], Figure | None]  # None where the findings cannot support it
    needs: str
    of_topic: bool = False
    variables: Callable[[Findings], Iterable[str | None]] = variables  # its possible variables, the default first


_WHOLE_MODEL: Measure = {"topic": 0, "kind": "topic", "caption": "", "tag": ""}
_DRIFT = "the documents' words, and --time or --by with at least two periods or groups"
KINDS = {
    "map": Kind(map_chart.verdict_map, "at least two runs, or a drift check"),
    "correlation": Kind(model_charts.correlation, "at least two runs"),
    "convergence": Kind(model_charts.convergence, "runs that topiccheck fitted itself"),
    "replications_mi": Kind(partial(drift_charts.replications, statistic="mi"), _DRIFT),
    "replications_q": Kind(partial(drift_charts.replications, statistic="q"), _DRIFT),
    "words_and_topics_mi": Kind(partial(drift_charts.words_and_topics, statistic="mi"), _DRIFT),
    "words_and_topics_q": Kind(partial(drift_charts.words_and_topics, statistic="q"), _DRIFT),
    "curves": Kind(curve_charts.curves, "--time", True, _time),
    "group_curves": Kind(curve_charts.group_curves, "both --time and --by", True, groupings),
    "part_curves": Kind(curve_charts.part_curves, "--time, and a topic with two clear parts", True, _time),
    "effects": Kind(effect_charts.effects, "--by or --effects", True, _effect_columns),
    "predictions": Kind(predicted.predictions, "--by or --effects", True, predicted.views),
    "gaps": Kind(predicted.gaps, '--effects where a number interacts, as "party * year"', True, predicted.gap_views),
    "subject_eras": Kind(effect_charts.subject_eras, "--time, and a subject with a random sample", True, _time),
    "framing": Kind(framing_chart.framing, "the documents' words, and two groups or eras of 3 units", True, _framed),
    "words": Kind(model_charts.words, "a model with its words", True),
    "handover": Kind(curve_charts.handover, "a topic that is part of a handover", True, _time),
    "drift": Kind(drift_charts.calibrated, f"{_DRIFT}, with enough documents to test the topic", True),
    "drift_mi": Kind(partial(drift_charts.replicated, statistic="mi"), _DRIFT, True),
    "drift_q": Kind(partial(drift_charts.replicated, statistic="q"), _DRIFT, True),
    "drift_words": Kind(drift_charts.drift_words, f"{_DRIFT}, and a topic with mismatching words", True),
}
_REMARKS = {
    "learned": "A learned curve has no band. It leaves out the learner’s error, and shows nothing beyond chance.",
    "model-labelled": "No person has tested the language model’s codes behind this. It shows nothing beyond chance.",
    "corrected": "A corrected figure estimates what coding every passage would give, from a random sample.",
}


def subject_labels(measure: Measure, chart_name: str) -> dict[str, str]:
    """Return the `tag`, `caption` and `remark` that say whether a chart of a coded subject is learned or corrected."""
    if measure["kind"] != "subject":
        return {}
    basis = "learned" if chart_name.endswith("curves") else "corrected"
    basis = "model-labelled" if measure.get("basis") == "model-labelled" else basis
    name = f"{measure['subject']} ({basis})"
    return {"tag": name, "caption": f"Subject: {name}", "remark": _REMARKS[basis]}


def chart(
    findings: Findings,
    name: str,
    topic: int | str | Iterable[int | str] | None = None,
    variable: str | None = None,
    plain: bool = False,
    panels: bool = False,
) -> Any:
    """One of the report's charts, for Altair. `topic` is the number or name of a measure, or a list of them."""
    return as_altair(_spec(findings, name, topic, variable, plain, panels))


def _spec(findings: Findings, name: str, topic: Any, variable: str | None, plain: bool, panels: bool) -> Spec:
    if name not in KINDS:
        raise InputError(f'There is no chart "{name}". The charts are: {", ".join(KINDS)}.')
    kind = KINDS[name]
    if topic is not None and not kind.of_topic:
        raise InputError(f'The chart "{name}" shows all topics at once. Leave out topic.')
    chosen = _chosen(findings, name, topic) if kind.of_topic else [_WHOLE_MODEL]
    chosen = [one | subject_labels(one, name) for one in chosen]
    variable = _variable(findings, name, variable)
    if name == "effects" and (curves := predicted.formula_curves(findings, variable)):
        dots = kind.build(findings, variable)
        if topic is not None or dots is None:  # with all topics at once, there is room only for the dots
            drawn = [_drawn(one, chosen, len(chosen), plain, panels) for one in curves]
            drawn += [_drawn(dots, chosen, min(len(chosen), 2), plain, panels)] if dots else []
            return drawn[0] if len(drawn) == 1 else with_own_colours({"vconcat": drawn, "spacing": 30})
    figure = kind.build(findings, variable)
    if figure and any(one["kind"] != "topic" and name not in (*CHECKED["theme"], "subject_eras") for one in chosen):
        raise InputError(f'The chart "{name}" is of topics only. For a theme or a subject, use curves or effects.')
    if figure is None or any(figure.columns(one["topic"]) is None for one in chosen):
        coded = " A subject also needs enough codes: its page says what it lacks." * any(
            "remark" in one for one in chosen
        )
        raise InputError(f'This result cannot give the chart "{name}", which needs {kind.needs}.{coded}')
    if not figure.layouts:
        each = [figure.filled(figure.records(one["topic"]), one["caption"], plain=plain) for one in chosen]
        named = [one | {"title": measure["tag"]} for one, measure in zip(each, chosen, strict=True)]
        return each[0] if len(each) == 1 else {"vconcat": named if plain else each}
    crowd = min(len(chosen), 2) if name == "effects" else len(chosen)  # there a topic is a row, so needs no panel
    return _drawn(figure, chosen, crowd, plain, panels)


def _drawn(figure: Figure, chosen: list[Measure], crowd: int, plain: bool, panels: bool) -> Spec:
    tags, remarks = as_keys(one["tag"] for one in chosen), {one["remark"] for one in chosen if "remark" in one}
    figure = replace(figure, key=" ".join([figure.key, *remarks]))
    rows = [row for at, one in enumerate(chosen) for row in figure.records(one["topic"], subject=tags[at], order=at)]
    drawn = figure.filled(rows, chosen[0]["caption"] if len(chosen) == 1 else "", layout_name(crowd, panels), plain)
    if plain and remarks and len(chosen) == 1:  # with no legend and no key, nothing else would say that it is learned
        drawn["title"] = chosen[0]["tag"]
    return drawn


def _chosen(findings: Findings, name: str, topic: int | str | Iterable[int | str] | None) -> list[Measure]:
    every = measures(findings)
    if topic is None and name in ("effects", "predictions", "gaps"):
        return every[: len(findings.topics)]
    given = list(topic) if isinstance(topic, Iterable) and not isinstance(topic, str) else [topic]
    if topic is None or not given:
        raise InputError(f'The chart "{name}" shows one topic or several. Say which, as in chart("{name}", topic=0).')
    return [every[number] for number in dict.fromkeys(find_measure(every, one)["topic"] for one in given)]


def _variable(findings: Findings, name: str, given: str | None) -> str | None:
    allowed = list(KINDS[name].variables(findings))
    if given is None or not any(allowed):
        return next(iter(allowed), None)
    if not (same := [one for one in allowed if one and folded(one) == folded(str(given))]):
        raise InputError(f'The chart "{name}" has no variable "{given}". It has: {", ".join(filter(None, allowed))}.')
    return given if given in same else same[0]
