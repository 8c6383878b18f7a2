"""The sheets of the live page. There is one for each draw, numbered from 1 in the order drawn."""

import threading
from dataclasses import replace
from typing import Any

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.judgements.live_sheet import LiveSheet
from topiccheck.live.saved import Saved
from topiccheck.workflows.asking.sample import sample

COUNT, COUNT_FOR_A_TOPIC = 400, 100
_ONE_AT_A_TIME = threading.Lock()  # or two tabs could both pass for up to date, or both draw a sheet


def live_sheet(study: Study, number: int) -> LiveSheet:
    if not 0 < number <= len(study.coding.draws):
        raise InputError(f"This result has no sheet {number}.")
    return LiveSheet(study.log, study.fit.passages, study.coding.draws[number - 1])


def keep_work(saved: Saved, number: int, sent: dict[str, Any]) -> dict[str, Any]:
    """A tab that has not seen the latest work gets that back as `record`, and replaces nothing.

    A tab that closes cannot wait to hear the revision of its last work, so it sends that work along as `before`.
    """
    with _ONE_AT_A_TIME:
        sheet = live_sheet(saved.stored(), number)
        if sheet.revision() != sent["revision"] and (not sent.get("before") or sheet.changes_to(sent["before"])):
            return {"revision": sheet.revision(), "record": sheet.record()}
        return {"revision": replace(sheet, log=saved.add(sheet.changes_to(sent["record"])).log).revision()}


def sheets_of(study: Study) -> list[dict[str, Any]]:
    coded = study.coding.coded
    return [
        {"number": number, "topics": draw.topics, "size": len(draw.ids), "coded": len(coded.intersection(draw.ids))}
        for number, draw in enumerate(study.coding.draws, 1)
    ]


def sheet_for(saved: Saved, topics: list[int], count: int | None) -> int:
    """Add `count` passages that aim at these topics to the queue, and return the number of their draw.

    Without a count, an unfinished draw with the same aim will do, and a new one takes at most half of a small corpus.
    """
    with _ONE_AT_A_TIME:
        study = saved.now().study
        if count is None:
            for sheet in reversed(sheets_of(study)):
                if list(sheet["topics"]) == topics and sheet["coded"] < sheet["size"]:
                    return sheet["number"]
            count = min(COUNT_FOR_A_TOPIC if topics else COUNT, max(30, len(study.corpus.rows) // 2))
        return len(sample(study, saved.folder, None, count, topics, None)[1].coding.draws)
