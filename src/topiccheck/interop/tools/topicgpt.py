"""TopicGPT's assignments: a language model's answer for each document, with a line for each of its topics."""

import re

from topiccheck.interop.tables.cells import ModelTable

COLUMNS = ("responses", "prompted_docs", "text")
_LINE = re.compile(r"\[(\d)\] ?([^:\n\[\]]{1,100}):")  # [1] Trade: The document speaks of tariffs.


def assigned_topics(table: ModelTable) -> list[str] | None:
    """Each document's topics of the top level, with semicolons between them. None for another tool's table."""
    if not (column := table.find("responses")):
        return None
    answers = [_LINE.findall(answer) for answer in column.texts()]
    if sum(map(bool, answers)) < len(answers) / 2:
        return None
    top = min(level for answer in answers for level, _ in answer)
    return ["; ".join(topic for level, topic in answer if level == top) for answer in answers]
