"""The page on which a language model is chosen and put to work. Each request names its address, which is not kept."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from topiccheck.checks.study import Study
from topiccheck.checks.subjects.draw import draw_passages, passage_ids
from topiccheck.ensemble.workers import open_workers
from topiccheck.errors import InputError
from topiccheck.judgements.codebook import Codebook
from topiccheck.judgements.page_work import subjects_for_page
from topiccheck.judgements.reader import model_codes_of, model_in_use, suggestions_of
from topiccheck.live.jobs import Job, Jobs
from topiccheck.live.pages import template
from topiccheck.live.saved import Saved
from topiccheck.live.snapshot import numbering
from topiccheck.notes import Progress
from topiccheck.report.page.shell import render_fragment
from topiccheck.stages import Stages
from topiccheck.workflows.asking.ask import ask
from topiccheck.workflows.asking.examine import examine
from topiccheck.workflows.asking.judge import Step
from topiccheck.workflows.reader.consult import (
    Naming,
    Reading,
    coded_by_people,
    draw_for_reader,
    use_codes,
    using,
    with_subjects,
)
from topiccheck.workflows.reader.readers import ModelReader
from topiccheck.workflows.reader.sending import Receipts
from topiccheck.workflows.reader.server import Server

TRIAL = 5  # passages
SENDING = ("name", "try", "code")  # the actions that send texts


class Readings:
    """A study has one job at a time that sends texts, so a second press or a second tab pays for nothing twice."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._latest, self._lock = jobs, dict[Saved, Job](), threading.Lock()

    def job(self, saved: Saved, action: str, asked: dict[str, Any]) -> Job | None:
        """Return the job for this action. "watch" and "stop" give the one that is sending, if any."""
        if action not in (*SENDING, "watch", "stop"):
            return self._jobs.start(lambda _: _OTHER_ACTIONS[action](saved, asked))
        with self._lock:
            if (job := self._latest.get(saved)) and job.is_alive():
                if action == "stop":
                    job.stop()
                return job
            if action in SENDING:
                self._latest[saved] = self._jobs.start(partial(_send, saved, action, asked))
            return self._latest[saved] if action in SENDING else None


def reader_page(study: Study) -> str:
    most = len(study.narrowed.corpus.rows)
    return render_fragment(template("reader.html"), parcels={}, count=_count(study, {}), most=most)


def _send(saved: Saved, action: str, asked: dict[str, Any], progress: Progress) -> None:
    """`notice` is what the page said would be sent, when the user pressed the button."""
    study, reader, kept = saved.stored(), ModelReader(str(asked["model"]), str(asked["url"])), Receipts(saved.folder)
    if (work := _work(study, reader, action, asked)).notice != asked["notice"]:
        raise InputError("Nothing was sent, since the study has changed. Read what would be sent now, and press again.")
    try:
        work.send(kept, progress)
    finally:  # after Stop or a failure, the figures use what has been answered
        if action == "code" and (kept.entries or not work.notice):
            _take(saved, lambda step: use_codes(step, reader.name, draw_for_reader(study, _count(study, asked))))


def _work(study: Study, reader: ModelReader, action: str, asked: dict[str, Any]) -> Naming | Reading:
    if action == "name":
        return Naming.of(study, reader, [topic for topic, name in enumerate(study.topics.names) if not name])
    drawn = draw_for_reader(study, _count(study, asked))
    return Reading.of(study, reader, _trial(study) if action == "try" else [*drawn, *coded_by_people(study)])


def _count(study: Study, asked: dict[str, Any]) -> int:
    return len(draw_for_reader(study, study.options.updated({"read": asked.get("count") or None}).read))


def _trial(study: Study) -> list[str]:
    """The user sees the model's codes of these, so they are not in the coders' queue, nor soon to be drawn for it."""
    order, for_people = draw_for_reader(study, len(study.corpus.rows)), study.coding.drawn
    with suppress(InputError):  # none is left to draw
        for_people |= set(draw_passages(study, len(order) // 2, earlier=study.coding.draws).ids)
    return [passage for passage in order if passage not in for_people][:TRIAL]


def _view(saved: Saved, asked: dict[str, Any]) -> str:
    """Return the parts of the page that follow the study, with what each button would send. This sends nothing."""
    study, reader, notices, tried = with_subjects(saved.stored()), None, {}, []
    if asked.get("url") and asked.get("model"):
        reader = ModelReader(str(asked["model"]), str(asked["url"]))
        notices = {action: _work(study, reader, action, asked).notice for action in SENDING}
        said, trial = model_codes_of(study.log, study.fit.passages, study.coding, reader.name), _trial(study)
        texts = study.corpus.passages(passage_ids(study.corpus).get_indexer(trial))
        for passage, text in zip(trial, texts, strict=True) if not notices["try"] else ():
            row = said.ticked[said.ids.index(passage)] if passage in said.ids else np.array([np.nan])
            tried.append((text, None if np.isnan(row).all() else np.array(list(said.definitions))[row == 1].tolist()))
    return render_fragment(
        template("reader_parts.html"),
        study=study,
        reader=reader,
        notices=notices,
        tried=tried,
        suggestions=suggestions_of(study.topics),
        subjects=subjects_for_page(Codebook(study.log)),
        numbering=numbering(study),
        in_use=model_in_use(study.log),
        is_used=reader and not using(study, reader.name, draw_for_reader(study, _count(study, asked))),
        read=int(study.model_codes.drawn.any(axis=1).sum()),
        unread=len(study.coding.coded.difference(study.model_codes.ids)),
    )


def _accept(saved: Saved, asked: dict[str, Any]) -> None:
    """A name that the user has given meanwhile is never replaced."""

    def accept(step: Step) -> None:
        if asked["numbering"] != numbering(step.before):
            raise InputError("The topics were changed in another tab, so nothing was accepted. Reload the page.")
        unnamed = [topic for topic, name in enumerate(step.before.topics.names) if not name]
        step.accept_names([topic for topic in unnamed if asked["topic"] in (None, topic)], asked["topic"] is not None)

    _take(saved, accept)


def _take(saved: Saved, act: Callable[[Step], None]) -> None:
    def change(study: Study) -> Study:
        with open_workers(study.options) as workers:
            act(step := Step(study, workers))
            return examine(step.study, workers, Stages(None))

    saved.change(change)


_OTHER_ACTIONS: dict[str, Callable[[Saved, dict[str, Any]], Any]] = {
    "models": lambda _, asked: Server(str(asked["url"])).models(),
    "view": _view,
    "accept": _accept,
    "drop": lambda saved, _: saved.change(lambda study: ask(study, {"reader": None})),
}
