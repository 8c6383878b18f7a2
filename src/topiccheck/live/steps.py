"""What each button does to a study. A step is a change to what is stored, so it keeps what others have changed."""

import json
from dataclasses import asdict, replace
from typing import Any

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.judgements.coding import Coding
from topiccheck.judgements.divided import require_topic
from topiccheck.live.snapshot import numbering
from topiccheck.notes import Progress
from topiccheck.workflows.asking.ask import ADDING_UP, ask


def judgements(study: Study) -> dict[str, Any]:
    """All that a step can change, as JSON values. Names and themes have a text for each topic."""
    topics, themes = study.findings.topics, study.findings.themes
    theme_of = {int(topic): row.theme for row in themes.itertuples() for topic in row.topics.split()}
    coding = asdict(replace(study.coding, draws=(), marks={}))
    values = {name: getattr(study.options, name) for name in ("divide", "set_aside", "unit", "effects")}
    values |= {"names": topics["name"].tolist(), "themes": [theme_of.get(topic, "") for topic in topics["topic"]]}
    return json.loads(json.dumps(values | {"coding": {name: own for name, own in coding.items() if own}}))


def with_judgements(study: Study, values: dict[str, Any], progress: Progress) -> Study:
    """With some of them replaced."""
    given: dict[str, Any] = {
        name: ["none", *(value or ())] if name in ADDING_UP else value for name, value in values.items()
    }
    if "themes" in given:
        given["themes"] = [[topic, theme] for topic, theme in enumerate(given["themes"]) if theme] or None
    if "coding" in given:
        study = replace(study, coding=Coding(study.coding.draws, marks=study.coding.marks, **given.pop("coding")))
    return ask(study, given, progress)


def take_step(study: Study, step: dict[str, Any], progress: Progress) -> tuple[Study, str]:
    """The new study, and what was done. `numbering` and `seen` say what the page showed when the user acted."""
    if step["numbering"] != numbering(study):
        raise InputError(
            "The topics were changed in another tab or by a command, so nothing was saved. Reload the page."
        )
    now, topic, value = judgements(study), step.get("topic"), " ".join(str(step.get("value") or "").split())
    topics = step.get("topics") or ([] if topic is None else [topic])
    for one in topics:
        require_topic("topic", one if one >= 0 else len(now["names"]), len(now["names"]))
    divided, aside = now["divide"] or [], now["set_aside"] or []
    values: dict[str, Any]
    match step["action"]:
        case "name":
            values = {"names": _relabelled(now["names"], topics, step["seen"], value, "name")}
            done = f"Named topic {topic} “{value}”" if value else f"Removed the name of topic {topic}"
        case "join":
            values = {"themes": _relabelled(now["themes"], topics, step["seen"], value, "theme")}
            which = f"topic{'s' if len(topics) > 1 else ''} {', '.join(map(str, topics))}"
            done = f"Put {which} in the theme “{value}”" if value else f"Removed the theme of {which}"
        case "divide":
            values, done = {"divide": [*divided, topic]}, f"Divided topic {topic} into {topic} and {len(now['names'])}"
        case "undivide":
            values, done = {"divide": divided[:-1]}, "Joined the parts of the last division again"
        case "set-aside":
            values, done = {"set_aside": sorted({*aside, *topics})}, f"Set topic {topic} aside"
        case "restore":
            values, done = {"set_aside": [one for one in aside if one != topic]}, f"Brought topic {topic} back"
        case "unit":
            values, done = {"unit": value}, f"Made “{value}” the unit"
        case "effects":
            values, done = {"effects": value}, f"Asked the formula “{value}”"
        case other:
            raise InputError(f'There is no step "{other}".')
    return with_judgements(study, values, progress), done


def _relabelled(stored: list[str], topics: list[int], seen: list[str], value: str, kind: str) -> list[str]:
    """A name or theme that the user has not seen is never replaced."""
    for topic, shown in zip(topics, seen, strict=True):
        if stored[topic] not in (shown, value, ""):
            raise InputError(
                f"Topic {topic} was given the {kind} “{stored[topic]}” in another tab or by a command, and keeps it. "
                f"Try again to replace it{f' with “{value}”' if value else ''}."
            )
    return [value if topic in topics else label for topic, label in enumerate(stored)]
