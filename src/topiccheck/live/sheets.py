"""The queue of passages in the live page. Each draw is added to its end, as a sheet with the next number from 1."""

import threading
from pathlib import Path
from typing import Any

from topiccheck.checks.study import Study
from topiccheck.errors import InputError
from topiccheck.judgements.log import Entry
from topiccheck.judgements.page_work import entries_of, work_for_page
from topiccheck.judgements.same_passages import checksum
from topiccheck.live.pages import template
from topiccheck.live.saved import Saved
from topiccheck.report.page.coder import passages_to_code, render_coder
from topiccheck.workflows.asking.sample import sample

COUNT, COUNT_FOR_A_TOPIC = 400, 100
_ONE_AT_A_TIME = threading.Lock()  # or two tabs could both draw a sheet


def coder_page(study: Study, folder: Path, sheet: int) -> str:
    """Return the live page with the whole queue, which begins at this sheet if there is one."""
    earlier = {passage for draw in study.coding.draws[: max(sheet - 1, 0)] for passage in draw.ids}
    start = sum(passage in earlier for passage in queue_of(study))
    key = checksum(repr((str(folder), study.coding.draws[0].name)))
    return render_coder(study, queue_of(study), "sheet", template("live_coder.html"), key=key, start=start)


def queue_of(study: Study) -> list[str]:
    if not (queue := study.fit.passages.modelled(study.coding.queue)):
        raise InputError("No passages have been drawn from this result. Press “Code a sample” in its report.")
    return queue


def keep_work(saved: Saved, coder: str, edits: list[dict[str, Any]], known: int) -> dict[str, Any]:
    """Add the edits to the log. Return the coder's work, and the passages beyond the `known` ones of the queue."""
    refusals = []

    def entries(study: Study) -> list[Entry]:
        new, refused = entries_of(edits, study.topics, [*study.topics.names, *study.topics.themes])
        refusals.extend(refused)
        return new

    study = saved.add(entries)
    new = study.fit.passages.modelled(study.coding.queue)[known:]
    more = {"refusals": refusals, "passages": passages_to_code(study, new) if new else []}
    return work_for_page(study.log, study.fit.passages, study.coding, coder) | more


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
