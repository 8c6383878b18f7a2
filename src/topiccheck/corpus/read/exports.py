"""What survey tools add to their exports, which nobody wrote as a document."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from topiccheck.corpus.columns import Record, counted, find_column
from topiccheck.notes import Note


def without_survey_headers(records: Iterable[Record], name: str, notes: list[Note]) -> Iterator[Record]:
    """Qualtrics and SurveyMonkey put the questions, and codes for them, in rows under the header."""
    rest = iter(records)
    first = list(islice(rest, 3))
    skipped = max((number + 1 for number in range(min(2, len(first))) if _is_survey_header(first[number:])), default=0)
    if skipped:
        text = f"Skipped {counted(skipped, 'row')} under the header of {name}, where a survey describes its questions."
        notes.append(Note.choice("survey-header", f"{text} --verbatim keeps them."))
    yield from first[skipped:]
    yield from rest


def _is_survey_header(records: list[Record]) -> bool:
    cells = [cell for cell in records[0].values() if isinstance(cell, str)]
    if any(cell in ("Open-Ended Response", "ResponseID") or cell.startswith('{"ImportId"') for cell in cells):
        return True
    if (records[0].get("StartDate"), records[0].get("EndDate")) == ("Start Date", "End Date"):
        return True
    column = find_column(records[0], "ResponseId")  # its description may be in any language
    own, *later = (str(record.get(column or "", "")) for record in records)
    return bool(re.fullmatch(r"(?!R_|nan)\D+", own)) and any(cell.startswith("R_") for cell in later)
