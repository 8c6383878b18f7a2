"""What each button does to a study. A step changes only what it names, so it keeps what others have changed."""

from typing import Any

from topiccheck.checks.study import Study
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.judgements.topics import NAME, THEME
from topiccheck.live.findings import take_finding
from topiccheck.live.settings import changed_settings
from topiccheck.live.snapshot import numbering
from topiccheck.notes import Progress
from topiccheck.stages import Stages
from topiccheck.workflows.asking.ask import ask
from topiccheck.workflows.asking.examine import examine
from topiccheck.workflows.asking.judge import Step


def take_step(study: Study, asked: dict[str, Any], progress: Progress) -> Study:
    """Return the study after the step. The request's `numbering` and `seen` say what the page showed at the time."""
    if asked["numbering"] != numbering(study):
        raise InputError(
            "The topics were changed in another tab or by a command, so nothing was saved. Reload the page."
        )
    action, value = asked["action"], " ".join(str(asked.get("value") or "").split())
    if action == "settings":
        return ask(study, changed_settings(asked["settings"]), progress)
    if action in ("unit", "effects"):
        return ask(study, {action: value}, progress)
    with open_workers(study.options) as workers:
        step = Step(study, workers)
        match action:
            case "name" | "join":
                kind, topics = NAME if action == "name" else THEME, asked.get("topics") or [asked["topic"]]
                step.replace_last(asked.get("continues", ""))  # what was saved at a pause in typing the same words
                step.label(kind, dict.fromkeys(topics, value))
                _require_seen(study, kind, dict(zip(topics, asked["seen"], strict=True)), value)
            case "divide":
                step.divide(asked["topic"])
            case "undivide":
                for whole in study.topics.wholes[-1:]:
                    step.join(whole)
            case "set-aside" | "restore":
                step.set_aside([asked["topic"]], aside=action == "set-aside")
            case "keep" | "remove-finding":
                take_finding(step, action, value)
            case _:
                raise InputError(f'There is no step "{action}".')
        return examine(step.study, workers, Stages(progress))


def _require_seen(study: Study, kind: str, seen: dict[int, str], value: str) -> None:
    """Refuse to replace a name or theme that someone else gave after this page was drawn."""
    stored = study.topics.names if kind == NAME else study.topics.theme_of
    for topic, shown in seen.items():
        if stored[topic] not in (shown, value, ""):
            raise InputError(
                f"Topic {topic} was given the {kind} “{stored[topic]}” in another tab or by a command, and keeps it. "
                f"Try again to replace it{f' with “{value}”' if value else ''}."
            )
